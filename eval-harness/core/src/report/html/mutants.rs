//! The page of `--mutate`.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::embed;
use super::shell::Page;
use crate::report::mutants::{Mutants, Span};

const PAGE: Page = Page {
    title: "Prompt coverage",
    style: include_str!("mutants.css"),
    body: include_str!("mutants.html"),
    scripts: &[include_str!("mutants.js")],
};

pub(in crate::report) fn write(report: &Mutants<'_>, out: &mut dyn Write) -> io::Result<()> {
    let line = |Span { text, mutant }: &Span| {
        let mutant = mutant.map(|index| &report.mutants[index]);
        let text = text.replace("\r\n", "\n");
        json!({"text": text, "mark": mutant.map(|it| it.mark()), "note": mutant.map(|it| it.note())})
    };
    let lines = |prompt: &Vec<Span>| prompt.iter().map(line).collect::<Value>();
    let data = json!({
        "suite": report.target.suite_name(),
        "passes": report.passes(),
        "verdict": report.verdict(),
        "facts": report.facts(),
        "next": report.next(),
        "prompts": report.prompts.iter().map(lines).collect::<Value>(),
    });
    PAGE.write(out, |out| out.write_all(&embed::json(&data)?))
}
