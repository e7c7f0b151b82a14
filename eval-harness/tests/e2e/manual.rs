//! The README and the manual say what the product does.

use std::collections::BTreeSet;

use crate::kit::{Project, Puppet};

const README: &str = include_str!("../../../README.md");
const REFERENCE: &str = include_str!("../../../docs/reference.md");

/// The code block of `page` that holds `text`.
fn block(page: &'static str, text: &str) -> &'static str {
    let found = page.split("```").skip(1).step_by(2).find(|block| block.contains(text));
    found.unwrap().split_once('\n').unwrap().1
}

#[test]
fn the_readmes_cases_beside_the_code_catch_a_regression() {
    let project = Project::empty("my-app");
    let manifest =
        block(README, "[features]").replace("\"../eval-harness/eval-harness\"", "HARNESS");
    project
        .manifest(&format!("[package]\nname = 'my-app'\nedition = '2024'\n{manifest}[workspace]"));
    project
        .write("src/lib.rs", block(README, "// src/lib.rs"))
        .write("tests/evals.rs", block(README, "// tests/evals.rs"));
    project.cargo(&["test", "--test", "evals", "--", "--accept"]).exits(0);

    project.edit("src/lib.rs", "contains(\"Refund\")", "contains('e')");
    let ran = project.cargo(&["test", "--test", "evals"]);
    ran.exits(1).says("regression: evals::tickets::hours\n at: src/lib.rs:19\n");
    ran.says("before: answer\n now: escalate")
        .says("-- --accept --from last --reason 'why this is right'");
}

#[test]
#[cfg(feature = "endpoint")]
fn the_tutorial_leads_to_the_output_that_it_and_the_readme_show() {
    use crate::endpoint::provider::{Provider, complete};
    use crate::kit::Ran;

    const TUTORIAL: &str = include_str!("../../../docs/tutorial.md");
    let replies =
        ["billing", "technical", "This is a billing matter.", "This is a technical matter."];
    let model = Provider::new(move |number, stream| complete(stream, replies[number]));
    let code = |name| block(TUTORIAL, name).replace("https://api.openai.com/v1", &model.url);
    let manifest = code("[dev-dependencies]").replace("git = \"URL\"", "path = HARNESS");
    let project = Project::empty("tutorial");
    project.manifest(&format!(
        "[package]\nname = 'help-desk'\nedition = '2024'\n[dependencies]\nserde_json = '1'\n\
         ureq = {{ version = '3', default-features = false }}\n{manifest}[workspace]"
    ));
    project
        .write("src/lib.rs", code("// src/lib.rs"))
        .write("tests/evals.rs", code("// tests/evals.rs"));
    project.write("tests/tickets.csv", code("id,input,expected")).build();
    let run = |flags: &[&str]| {
        let mut command = project.evals(flags);
        command.arg("--test-threads=1").env("NO_PROXY", "127.0.0.1").env_remove("OPENAI_API_KEY");
        Ran::of(command.envs(
            flags.contains(&"--live").then_some(("OPENAI_API_KEY", "sk-tutorial-0123456789")),
        ))
    };
    let shows = |ran: Ran, text| {
        for page in [TUTORIAL, README] {
            block(page, text).split("\n\n").for_each(|paragraph| _ = ran.exits(1).says(paragraph));
        }
    };
    run(&["--live", "--accept"]).exits(0);
    run(&[]).exits(0).says("gate: pass");

    project.edit("src/lib.rs", "one word", "a full sentence").build();
    shows(run(&[]), "changed: ");
    shows(run(&["--live"]), "gate: block");
    assert_eq!(model.requests().len(), 4);
}

#[test]
fn the_help_and_the_reference_name_the_same_flags_and_variables() {
    let help = Puppet::new("help", "a").run(&["--help"]);
    let options = |text: &str| -> BTreeSet<String> {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_');
        let is_option = |word: &&str| match word.strip_prefix("--") {
            Some(flag) => {
                flag.starts_with(char::is_alphabetic) && !["test", "help"].contains(&flag)
            }
            None => word.starts_with("EVAL_") || word.starts_with("RUST_TEST_"),
        };
        words.filter(is_option).map(str::to_owned).collect()
    };
    assert_eq!(options(&help.exits(0).stdout), options(REFERENCE));
}
