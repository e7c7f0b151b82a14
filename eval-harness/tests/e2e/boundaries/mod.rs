//! The edges of the comparison and the gate: for each condition, a run that it alone decides.

mod accepting;
mod figures;
mod replies;
mod verdicts;

use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::json;

use crate::kit::Puppet;

const OUTPUTS: &str = "tests/evals/outputs.jsonl";

/// A puppet whose rows are grouped by `source`, and that makes a recorded call where the
/// setting `prompts` has a letter for the attempt. Its scorer is spelt anew, so its code differs.
fn calling(name: &str, ids: &str) -> Puppet {
    const CALL: &str = r#"
    let prompts = SETTINGS["prompts"].as_str().unwrap_or_default();
    if let Some(prompt) = prompts.chars().nth(attempt.index()).filter(|c| *c != '-') {
        attempt.recorded(&prompt, || Ok::<_, Unknown>(prompt))?;
    }
    let said = match"#;
    static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
        Puppet::with_source("calling-puppet", "")
            .edit("tests/evals.rs", "let said = match", CALL)
            .edit(
                "tests/evals.rs",
                "|output, row| judge(output, row)",
                "|said, row| judge(said, row)",
            )
            .edit("tests/evals.rs", "system: act,", r#"system: act, group_by: "source","#)
            .build()
            .binary()
    });
    let puppet = Puppet::new(name, ids);
    for id in ids.split_whitespace() {
        puppet.patch(id, &json!({"source": id}));
    }
    puppet.install(&BINARY);
    puppet
}

fn each(ids: &str, script: &str) -> String {
    ids.split_whitespace().map(|id| format!("{id}={script} ")).collect()
}

/// An entry's reference counts, as "3/5".
fn tally(puppet: &Puppet, id: &str) -> String {
    let entry = puppet.entry(id);
    format!("{}/{}", entry["passes"], entry["attempts"])
}
