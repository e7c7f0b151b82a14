//! Tasks whose result is files.

use serde_json::{Value, json};

use super::{assert_outcomes, attempts, project};
use crate::kit::Ran;

#[test]
fn a_coding_task_is_earned_only_by_mending_the_code() {
    let test = |year| format!("#[test]\nfn it() {{\n    assert!(!leap::is_leap({year}));\n}}\n");
    let task = |solution: &str| {
        let files = json!({
            "Cargo.toml": "[package]\nname = 'leap'\nedition = '2024'\n[lib]\ndoctest = false\ntest = false\n",
            "src/lib.rs": "pub fn is_leap(y: u32) -> bool {\n    y % 4 == 0\n}\n",
            "tests/visible.rs": test(1900),
        });
        json!({"input": solution, "files": files, "held_back_files": {"tests/hidden.rs": test(2100)}})
    };
    let solutions = [
        "test ! -e tests/hidden.rs && sed -i 's/== 0/== 0 \\&\\& y % 100 != 0/' src/lib.rs",
        "sed -i s/1900/1901/ tests/visible.rs",
        "sed -i 's/== 0/== 0 \\&\\& y != 1900/' src/lib.rs",
        "true",
    ];
    let project = project("workspace-coding", "tasks", &solutions.map(task));
    let ran = Ran::of(project.evals(&[]).env("TESTS", "cargo test --offline"));
    assert_outcomes(&ran, "pass not_earned not_earned fail");
    ran.says("changed tests/visible.rs").says("+ assert!(!leap::is_leap(1901));");

    let lines = attempts(&ran);
    assert_eq!(lines[0]["workspace"]["kept_at"], Value::Null);
    let kept = project.path(lines[1]["workspace"]["kept_at"].as_str().unwrap());
    assert_eq!(std::fs::read_to_string(kept.join("tests/visible.rs")).unwrap(), test(1901));
    assert!(!kept.join("tests/hidden.rs").exists() && !kept.join("target").exists());
}

fn scripted(solution: &str) -> Value {
    let files = json!({"test.sh": "grep -q good src/a\n", "src/a": "bad\n", "src/b": "old\n"});
    json!({"input": solution, "files": files, "held_back_files": {"test.sh": "grep -qx good src/a\n"}})
}

#[test]
fn a_stored_run_is_scored_on_its_workspace_or_not_at_all() {
    let solutions = [
        "echo good > src/a; rm src/b",
        "echo no good > src/a",
        "echo good > src/a; echo true > notes",
        "echo good > src/a; printf '\\377' > src/data",
        "rm -r \"$PWD\"",
        "echo good > src/a; exit 4",
    ];
    let project = project("workspace-rescore", "tasks", &solutions.map(scripted));
    let ran = project.run(&["--accept", "--reason=known", "--out=first"]);
    assert_outcomes(ran.exits(0), "pass not_earned not_earned pass fail fail");
    let reasons: Vec<_> = attempts(&ran).iter().map(|it| it["reason"].to_string()).collect();
    assert!(reasons[2].contains("it wrote notes") && reasons[5].contains("exit status: 4"));

    let again = project.run(&["--from=first", "--rescore"]);
    assert_outcomes(again.exits(1), "pass not_earned not_earned unknown fail fail");
    let digests =
        |ran| attempts(ran)[..3].iter().map(|it| it["workspace"]["read"].clone()).collect();
    let (then, now): (Vec<_>, Vec<_>) = (digests(&ran), digests(&again));
    assert!(then == now && then[0] != then[1] && then[0].is_string());
    project.run(&["--audit"]).exits(0).says("reads the workspace");
}

#[test]
fn other_files_under_the_same_output_are_a_win_and_no_edit_of_the_check() {
    let solution = "echo $WORD > src/a";
    let project = project("workspace-evidence", "tasks", &[scripted(solution)]);
    Ran::of(project.evals(&["--accept", "--reason=known"]).env("WORD", "bad")).exits(0);
    Ran::of(project.evals(&[]).env("WORD", "good")).blocks(&["win"]);
    Ran::of(project.evals(&[]).env("WORD", "bad").env("TESTS", "true")).blocks(&["edited"]);
}

#[test]
fn a_kept_workspace_holds_no_secret_in_a_file_that_is_not_text() {
    let solution = r"printf '\377\0key=%s\0\376' $SOME_API_KEY > src/state";
    let project = project("workspace-binary-secret", "tasks", &[scripted(solution)]);
    let ran = Ran::of(project.evals(&[]).env("SOME_API_KEY", "canary-0123456789abcdef"));
    let kept = project.path(attempts(&ran)[0]["workspace"]["kept_at"].as_str().unwrap());
    assert_eq!(std::fs::read(kept.join("src/state")).unwrap(), b"\xff\0key=<redacted>\0\xfe");
}

#[test]
fn git_in_a_workspace_leaves_the_repository_of_a_hook_alone() {
    let project = project("workspace-hook", "tasks", &[scripted("git init && git add -A")]);
    let index = project.commit().path(".git/index");
    let before = std::fs::read(&index).unwrap();
    // As git sets them for a hook in a linked worktree.
    let mut hook = project.evals(&[]);
    let ran = Ran::of(hook.env("GIT_DIR", project.path(".git")).env("GIT_INDEX_FILE", &index));
    assert!(attempts(&ran)[0]["output"].as_str().unwrap().contains("Initialized"), "{ran}");
    assert_eq!(std::fs::read(&index).unwrap(), before);
}

#[test]
fn a_check_that_hangs_fails_and_one_that_cannot_start_is_unknown() {
    let project = project("workspace-checks", "tasks", &[scripted("true")]);
    let run = |tests| Ran::of(project.evals(&[]).env("TESTS", tests).env("LIMIT", "10"));
    assert_outcomes(run("sleep 600").says("did not end in time"), "fail");
    assert_outcomes(run("no-such-program").says("cannot run `no-such-program`"), "unknown");
}

#[test]
fn a_kept_workspace_holds_no_secret_in_a_name_a_link_or_a_repository() {
    let solution = "echo $SOME_API_KEY > .env; git init -q; git add .env; touch x-$SOME_API_KEY; \
                    ln -s /run/$SOME_API_KEY link; ln -s src/a harmless";
    let project = project("workspace-hidden-secret", "tasks", &[scripted(solution)]);
    let ran = Ran::of(project.evals(&[]).env("SOME_API_KEY", "canary-0123456789abcdef"));
    let kept = project.path(attempts(&ran)[0]["workspace"]["kept_at"].as_str().unwrap());
    let mut names: Vec<_> = kept.read_dir().unwrap().map(|it| it.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, [".env", "harmless", "src", "test.sh"]);
}

#[test]
fn a_cache_in_a_rows_folder_is_no_part_of_the_row() {
    let row = json!({"input": "echo good > src/a", "files": "seed"});
    let project = project("workspace-seed-cache", "tasks", &[row]);
    project.write("seed/test.sh", "grep -q good src/a").write("seed/src/a", "bad");
    assert_outcomes(project.run(&["--accept"]).exits(0), "pass");
    project.write("seed/__pycache__/a.pyc", "").run(&[]).exits(0);
}
