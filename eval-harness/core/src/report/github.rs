//! The job summary and the annotations of GitHub Actions.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, Write as _};
use std::iter;
use std::path::Path;

use super::Summary;
use crate::error::{Error, Result};
use crate::gate::Comparison;
use crate::text::{file_stem, one_line, shorten, shorten_middle};

/// GitHub drops a step's whole summary if it is larger.
const SUMMARY_BYTES: u64 = 1 << 20;
/// It shows so many annotations of each level for a step, and drops the rest without a word.
const EACH_LEVEL: usize = 10;
const MESSAGE_BYTES: usize = 4000;
const FIELD_ENDS: usize = 200;

/// A summary that cannot be added changes no verdict, so it earns only a warning.
pub(super) fn add_job_summary(summary: &Summary<'_>, markdown: &str, folder: &Path) {
    let ran_nothing = summary.decision.comparisons.is_empty() && summary.decision.passes();
    let github = summary.invocation.audience.github.as_ref();
    let Some(path) = github.and_then(|it| it.summary.as_ref()).filter(|_| !ran_nothing) else {
        return;
    };
    // A retry, or `gate` started late, finds the record complete too and writes the reports again.
    if let Some(run) = &summary.run.header.nextest {
        let mark = File::create_new(folder.join(format!(".summarized-{}", file_stem(run))));
        if mark.is_err_and(|cause| cause.kind() == io::ErrorKind::AlreadyExists) {
            return;
        }
    }
    append_summary(path, markdown);
}

pub(super) fn append_summary(path: &Path, markdown: &str) {
    let append = || {
        let mut file = File::options().create(true).append(true).open(path)?;
        if file.metadata()?.len() + markdown.len() as u64 >= SUMMARY_BYTES {
            return Err(io::Error::other("it would pass GitHub's limit of 1 MiB"));
        }
        file.write_all(format!("{markdown}\n").as_bytes())
    };
    if let Err(cause) = append() {
        let error = Error::io("add the job summary to", path, &cause).to_string();
        let _ = writeln!(io::stderr(), "\n{}", error.replacen("error", "warning", 1));
    }
}

/// The workflow commands that mark each change at its file and line; empty off GitHub Actions.
pub(super) fn annotations(summary: &Summary<'_>) -> Result<String> {
    let mut commands = Commands { summary, text: String::new() };
    if summary.invocation.audience.github.is_none() {
        return Ok(commands.text);
    }
    let suite = &summary.invocation.target.declaration;
    // Under nextest, a process that judges one case has nothing to add to that case's annotation.
    let speaks_for_suite = !summary.is_under_nextest() || summary.decision.comparisons.len() != 1;
    let has_gate = speaks_for_suite && !summary.decision.passes();
    let mut left_out = 0;
    for level in ["error", "warning", "notice"] {
        let room = EACH_LEVEL - usize::from(has_gate && level == "error");
        let cases: Vec<_> =
            summary.worth_showing().filter(|case| level_of(case) == level).collect();
        for comparison in cases.iter().take(room) {
            commands.case(level, comparison)?;
        }
        let removed = if level == "error" { &summary.names.removed[..] } else { &[] };
        for name in removed.iter().take(room.saturating_sub(cases.len())) {
            let (title, message) = (format!("removed: {name}"), "the baseline has it".to_owned());
            commands.add(level, (suite.file, suite.line), &title, &[message]);
        }
        left_out += (cases.len() + removed.len()).saturating_sub(room);
    }
    if has_gate {
        let rest = format!("{left_out} more cases have no annotation, and are in report.json");
        let broken = summary.decision.checks.iter().filter(|check| !check.holds);
        let lines = iter::once(summary.conclusion())
            .chain((left_out > 0).then_some(rest))
            .chain(summary.notices().into_iter().map(|(label, text)| format!("{label}: {text}")))
            .chain(broken.map(super::wording::check));
        let title = format!("gate: {}", summary.evidence.suite);
        commands.add("error", (suite.file, suite.line), &title, &lines.collect::<Vec<_>>());
    }
    Ok(commands.text)
}

/// An error got worse, a warning only waits to be accepted, and a notice does not block.
fn level_of(comparison: &Comparison<'_>) -> &'static str {
    let reasons = &comparison.reasons;
    if reasons.is_empty() {
        "notice"
    } else if comparison.needs_reason || reasons.iter().any(|r| !r.is_settled_by_accepting()) {
        "error"
    } else {
        "warning"
    }
}

struct Commands<'a> {
    summary: &'a Summary<'a>,
    text: String,
}

impl Commands<'_> {
    fn case(&mut self, level: &str, comparison: &Comparison<'_>) -> Result<()> {
        let detail = self.summary.detail(comparison)?;
        let (case, title) = (detail.case, format!("{}: {}", detail.headline, detail.case.name));
        let fields =
            detail.facts().into_iter().filter(|(label, _)| !matches!(*label, "at" | "log"));
        let lines =
            fields.map(|(label, text)| format!("{label}: {}", shorten_middle(&text, FIELD_ENDS)));
        let lines: Vec<_> = iter::once(title.clone()).chain(lines).collect();
        self.add(level, (&case.origin.file, case.line), &title, &lines);
        Ok(())
    }

    fn add(&mut self, level: &str, (file, line): (&str, u32), title: &str, lines: &[String]) {
        // GitHub's paths start at the repository, which may lie above the Cargo workspace.
        let path = self.summary.invocation.target.workspace.join(file);
        let github = self.summary.invocation.audience.github.as_ref();
        let in_repository = github.and_then(|it| path.strip_prefix(it.workspace.as_ref()?).ok());
        let file = in_repository.unwrap_or(Path::new(file)).to_string_lossy();
        let message: Vec<_> = lines.iter().map(|line| one_line(line)).collect();
        let _ = writeln!(
            self.text,
            "::{level} file={},line={line},title={}::{}",
            property(&file.replace(std::path::MAIN_SEPARATOR, "/")),
            property(&shorten(title, FIELD_ENDS)),
            data(&shorten(&message.join("\n"), MESSAGE_BYTES)),
        );
    }
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&one_line(text)).replace(':', "%3A").replace(',', "%2C")
}
