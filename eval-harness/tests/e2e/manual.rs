//! The README and the manual say what the product does.

use std::collections::BTreeSet;

use crate::kit::{Project, Puppet};

const README: &str = include_str!("../../../README.md");
const REFERENCE: &str = include_str!("../../../docs/reference.md");

/// The README's code block that holds `text`.
fn block(text: &str) -> &'static str {
    let found = README.split("```").skip(1).step_by(2).find(|block| block.contains(text));
    found.unwrap().split_once('\n').unwrap().1
}

#[test]
fn the_readme_leads_to_the_regression_that_it_shows() {
    let project = Project::empty("my-app");
    let manifest = block("[features]").replace("\"../eval-harness/eval-harness\"", "HARNESS");
    project
        .manifest(&format!("[package]\nname = 'my-app'\nedition = '2024'\n{manifest}[workspace]"));
    project
        .write("src/lib.rs", block("// src/lib.rs"))
        .write("tests/evals.rs", block("// tests/evals.rs"));
    project.cargo(&["test", "--test", "evals", "--", "--accept"]).exits(0);

    project.edit("src/lib.rs", "contains(\"Refund\")", "contains('e')");
    let ran = project.cargo(&["test", "--test", "evals"]);
    for paragraph in block("gate: block").split("\n\n") {
        ran.exits(1).says(paragraph);
    }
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
