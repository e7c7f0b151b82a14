//! The shapes of project that users have.

use crate::kit::Project;

const LIBRARY_MANIFEST: &str = r#"
[package]
name = "NAME"
edition = "2024"

[features]
evals = ["dep:eval-harness"]

[dependencies]
eval-harness = { workspace = true, optional = true }
NEEDS

[dev-dependencies]
NAME = { path = ".", features = ["evals"] }
eval-harness.workspace = true

[[test]]
name = "evals"
harness = false
"#;

const LIBRARY: &str = r#"
fn private() -> &'static str { "secret" }

pub fn public() -> usize { private().len() }

#[cfg(feature = "evals")]
mod evals {
    use eval_harness::prelude::*;

    golden_set! { name: rows, file: "rows.jsonl", system: |_| super::private() }
}
"#;

fn main_of(arguments: &str) -> String {
    format!("fn main() -> std::process::ExitCode {{ eval_harness::suite!({arguments}).run() }}")
}

#[test]
fn in_a_workspace_the_count_is_the_same_under_p_and_workspace() {
    let project = Project::empty("workspace");
    project.manifest("[workspace]\nmembers = ['low-level', 'app']\nresolver = '3'\ndependencies.eval-harness.path = HARNESS");
    for (name, needs) in [("low-level", ""), ("app", "low-level.path = '../low-level'")] {
        project
            .write(
                &format!("{name}/Cargo.toml"),
                LIBRARY_MANIFEST.replace("NAME", name).replace("NEEDS", needs),
            )
            .write(&format!("{name}/src/lib.rs"), LIBRARY)
            .write(
                &format!("{name}/rows.jsonl"),
                format!(r#"{{"id": "{name}", "input": "x", "expected": "secret"}}"#),
            )
            .write(
                &format!("{name}/tests/evals.rs"),
                format!("use {} as _;\n{}", name.replace('-', "_"), main_of("expected_cases = 1")),
            );
    }
    project.edit("app/src/lib.rs", "private().len()", "private().len() + low_level::public()");
    project.write("app/src/main.rs", "fn main() { println!(\"{}\", app::public()) }");
    let app = |flags: &[&str]| {
        project.cargo(&[&["test", "-p", "app", "--test", "evals", "--"], flags].concat())
    };
    app(&[]).exits(1).says("cargo test -p app --test evals -- --accept");
    project.cargo(&["test", "--workspace", "--test", "evals", "--", "--accept"]).exits(0);
    app(&[]).exits(0).says("test evals::rows::app ... ok");

    project
        .cargo(&["tree", "--workspace", "--edges", "normal"])
        .exits(0)
        .never_says("eval-harness");
    let built = project.cargo(&["build", "-p", "app", "--message-format=json"]);
    let path = built
        .exits(0)
        .never_says("eval_harness")
        .stdout
        .rsplit_once("\"executable\":\"")
        .unwrap()
        .1
        .split('"')
        .next()
        .unwrap();
    assert!(!String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains("eval_harness"));

    project.edit(
        "app/Cargo.toml",
        "[dev-dependencies]",
        "[dev-dependencies]\nlow-level = { path = '../low-level', features = ['evals'] }",
    );
    project.edit("app/tests/evals.rs", "= 1", "= 2, crates = [low_level]");
    app(&["--accept"]).exits(0).says("test low_level::evals::rows::low-level ... ok");

    project.edit("app/tests/evals.rs", "use app as _;", "");
    app(&[]).exits(1).says("gone: evals::rows::app").says("use my_crate as _;");
    project.edit("app/tests/evals.rs", "= 2, crates = [low_level]", "= 0");
    app(&["--accept"]).exits(2).says("the suite has no cases").says("#[cfg(test)]");
}

#[test]
fn a_binary_only_crate_gives_its_modules_a_second_root() {
    let project = Project::empty("binary-only");
    project.manifest(
        "[package]\nname = 'binary-only'\nedition = '2024'\n[dev-dependencies]\neval-harness.path = HARNESS\n\
         [[test]]\nname = 'my-evals'\nharness = false\n[workspace]",
    );
    project
        .write("src/main.rs", "mod words;\nfn main() { println!(\"{}\", words::public()) }")
        .write("src/words.rs", LIBRARY.replace("feature = \"evals\"", "test"))
        .write(
            "tests/my-evals.rs",
            format!(
                "#![allow(dead_code)]\n#[path = \"../src\"]\nmod app {{ pub mod words; }}\n{}",
                main_of("expected_cases = 1")
            ),
        )
        .write("rows.jsonl", r#"{"id": "one", "input": "x", "expected": "secret"}"#);
    project.cargo(&["test"]).exits(1).says("cargo test --test my-evals -- --accept");
    project
        .cargo(&["test", "--test", "my-evals", "--", "--accept"])
        .exits(0)
        .never_says("--> src/");
    assert!(project.read("tests/my-evals/baseline.json").contains("app::words::evals::rows::one"));
}

#[test]
fn a_counted_pin_a_forgotten_run_or_a_forgotten_harness_line_is_never_green() {
    let project =
        Project::new("misdeclared", &main_of("expected_cases = std::env::args().count()"));
    project.cargo(&["check", "--test", "evals"]).exits(101).says("non-const");
    project.write("tests/evals.rs", "fn main() { eval_harness::suite!(expected_cases = 1); }");
    project.cargo(&["test", "--test", "evals"]).exits(2).says("the suite was never run");
    project.write("tests/evals.rs", main_of("expected_cases = 1")).edit(
        "Cargo.toml",
        "harness = false",
        "",
    );
    project.cargo(&["test", "--test", "evals"]).exits(101).says("set `harness = false`");
}
