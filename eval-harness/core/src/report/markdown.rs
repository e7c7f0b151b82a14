//! `summary.md`, sized for a comment on a pull request.

use std::fmt::Write;

use super::facts::Fact;
use super::tables::Table;
use super::{Summary, wording};
use crate::error::Result;
use crate::gate::Change;
use crate::gate::Rate;
use crate::text::{one_line, shorten_middle};

/// GitHub refuses a comment of more than 65,536 characters. The margin is for headings.
const LIMIT: usize = 60_000;
const ROWS: usize = 10;
/// Bytes from each end of a value, and of a sentence.
const VALUE_ENDS: usize = 60;
const SENTENCE_ENDS: usize = 200;

pub(super) fn markdown(summary: &Summary<'_>) -> Result<String> {
    let mut page = Page::default();
    page.line(&format!("## {}: {}\n", code(&summary.evidence.suite), summary.conclusion()));
    page.facts(&[summary.notices(), summary.rates(), summary.results()].concat());
    for step in summary.next() {
        page.line(&format!("**Next:** {}\n", prose(&step.advice)));
        if let Some(command) = step.command {
            // Indented, since no text can close such a block.
            page.line(&format!("    {}\n", one_line(&command)));
        }
    }
    page.table(&summary.rules());
    page.changes(summary)?;
    summary.label_tables().iter().for_each(|table| page.table(table));
    page.table(&summary.causes());
    page.table(&summary.failing_slices());

    let claims = summary.claims();
    for (title, lines) in [
        ("This run supports", claims.supports),
        ("It does not support", claims.does_not_support),
        ("Decide again if", claims.decide_again_if),
    ] {
        page.heading(title);
        page.list(lines.iter().map(|line| prose(line)));
    }

    page.text += "<details><summary>More figures, and the evidence</summary>\n\n";
    let estimate = |rate: &Option<Rate>| rate.as_ref().map(wording::estimate).unwrap_or_default();
    let slices = summary.slices().into_iter();
    let rows = slices.map(|(name, of)| vec![name.into(), estimate(&of.before), estimate(&of.now)]);
    let head = &["Slice", "Before", "Now"];
    page.table(&Table { title: "Slices".to_owned(), head, rows: rows.collect() });
    if !summary.judges().is_empty() {
        page.heading("Judges");
        page.list(summary.judge_lines().iter().map(|line| prose(line)));
        summary.judge_tables().iter().for_each(|table| page.table(table));
    }
    for (title, facts) in [
        ("Latency and cost", summary.measures()),
        ("Coverage", summary.covered()),
        ("Evidence", summary.grounds()),
    ] {
        page.heading(title);
        page.facts(&facts);
    }
    page.text += "</details>\n";
    if page.is_cut {
        page.text += "\nSome lines were left out to fit a comment: see `report.json`.\n";
    }
    Ok(page.text)
}

#[derive(Default)]
pub(super) struct Page {
    pub(super) text: String,
    is_cut: bool,
}

impl Page {
    pub(super) fn line(&mut self, line: &str) {
        self.is_cut |= self.text.len() + line.len() > LIMIT;
        if !self.is_cut {
            let _ = writeln!(self.text, "{line}");
        }
    }

    fn heading(&mut self, title: &str) {
        self.line(&format!("### {}\n", prose(title)));
    }

    pub(super) fn list(&mut self, items: impl Iterator<Item = String>) {
        items.for_each(|item| self.line(&format!("- {item}")));
        self.text.push('\n');
    }

    pub(super) fn facts(&mut self, facts: &[Fact]) {
        self.list(facts.iter().map(|(label, text)| format!("**{label}:** {}", prose(text))));
    }

    fn table(&mut self, table: &Table) {
        let rows = table.rows.iter().map(|row| row.iter().map(|cell| prose(cell)).collect());
        self.rows(&table.title, table.head, rows.take(ROWS).collect(), table.rows.len());
    }

    /// `rows` are the first of `all`, and are Markdown already.
    pub(super) fn rows(&mut self, title: &str, head: &[&str], rows: Vec<Vec<String>>, all: usize) {
        if all == 0 {
            return;
        }
        self.heading(title);
        self.line(&format!("| {} |\n|{}", head.join(" | "), " --- |".repeat(head.len())));
        for row in &rows {
            self.line(&format!("| {} |", row.join(" | ")));
        }
        if all > rows.len() {
            self.line(&format!("\nAnd {} more, in `report.json`.", all - rows.len()));
        }
        self.text.push('\n');
    }

    /// Wins have a table of their own, so that many losses do not hide them.
    fn changes(&mut self, summary: &Summary<'_>) -> Result<()> {
        let (wins, others): (Vec<_>, Vec<_>) =
            summary.worth_showing().partition(|comparison| comparison.changes == [Change::Win]);
        for (title, cases, room) in [("Cases to look at", others, ROWS), ("Wins", wins, ROWS / 2)] {
            let mut rows = Vec::new();
            for comparison in cases.iter().take(room) {
                let detail = summary.detail(comparison)?;
                let line = detail.example.as_ref();
                let now = line.and_then(|line| line.output_text()).unwrap_or_default();
                let mut why = detail.remarks.iter().map(|remark| prose(remark)).collect::<Vec<_>>();
                why.extend(line.filter(|line| !line.reason.is_empty()).map(|l| code(&l.reason)));
                rows.push(vec![
                    code(&detail.case.name),
                    prose(&detail.headline),
                    code(detail.before.unwrap_or_default()),
                    code(&now),
                    why.join("; "),
                ]);
            }
            self.rows(title, &["Case", "Change", "Before", "Now", "Why"], rows, cases.len());
        }
        let removed = &summary.names.removed;
        let rows = removed.iter().take(ROWS).map(|name| vec![code(name)]).collect();
        self.rows("Removed", &["Case"], rows, removed.len());
        Ok(())
    }
}

/// A sentence that may hold users' text. Any word that could be markup, a link, an emoji or a
/// mention is set as code.
pub(super) fn prose(text: &str) -> String {
    let is_inert = |word: &str| {
        word.bytes().all(|b| !b.is_ascii_punctuation() || b".,;%()+-=/'\"^?".contains(&b))
            && !word.contains("www.")
    };
    let text = shorten_middle(text, SENTENCE_ENDS);
    let text = one_line(&text);
    let words = text.split(' ').map(|word| {
        let body = word.trim_end_matches([',', '.', ':', ';']);
        let quoted = body.strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
        if is_inert(body) {
            word.into()
        } else {
            span(quoted.unwrap_or(body)) + &word[body.len()..]
        }
    });
    words.collect::<Vec<String>>().join(" ")
}

fn code(text: &str) -> String {
    span(one_line(&shorten_middle(text, VALUE_ENDS)).trim())
}

/// Parsers disagree on pipes and backticks within a code span in a table, but not on entities.
fn span(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    if !text.contains(['`', '|']) {
        return format!("`{text}`");
    }
    let mut span = "<code>".to_owned();
    for c in text.chars() {
        if c.is_ascii_punctuation() {
            let _ = write!(span, "&#{};", u32::from(c));
        } else {
            span.push(c);
        }
    }
    span + "</code>"
}
