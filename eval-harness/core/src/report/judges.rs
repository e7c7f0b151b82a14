//! What the reports say of judges, and the report of `--calibrate`.

use std::fmt::Write;
use std::path::Path;

use serde::Serialize;

use super::tables::Table;
use super::{Screen, Step};
use super::{Summary, wording};
use crate::error::Result;
use crate::files;
use crate::record::Target;
use crate::record::{Fitness, JudgeStatus, Remedy, SampleKind, SampleResult};
use crate::text::{count, one_line, shorten_middle};

impl Summary<'_> {
    /// The judges that the run's attempts used.
    pub fn judges(&self) -> &[JudgeStatus] {
        &self.run.judges
    }

    /// A sentence for each judge, and one for each thing that is wrong with it.
    pub(crate) fn judge_lines(&self) -> Vec<String> {
        let lines = |judge: &JudgeStatus| {
            let held_out = judge.samples.iter().find(|it| it.sample == SampleKind::HeldOut);
            let figures = held_out
                .filter(|it| it.coverage > 0.0)
                .map(|it| format!("held out: {}", figures(it)));
            let details = figures.into_iter().chain(judge.problems.iter().cloned());
            let details = details.chain(held_out.into_iter().flat_map(caveats));
            let details = details.map(|line| format!("`{}`: {line}", judge.name));
            std::iter::once(headline(judge)).chain(details).collect::<Vec<_>>()
        };
        self.judges().iter().flat_map(lines).collect()
    }

    /// What must be said beside the decision: each judge that is unfit, or marked uncalibrated.
    pub(super) fn judge_warnings(&self) -> impl Iterator<Item = String> {
        let is_doubtful =
            |judge: &&JudgeStatus| judge.fitness != Fitness::Fit || judge.uncalibrated.is_some();
        self.judges().iter().filter(is_doubtful).map(headline)
    }

    /// For each judge's samples, the confusion table and the rows that it got wrong.
    pub(super) fn judge_tables(&self) -> Vec<Table> {
        let mut tables = Vec::new();
        for judge in self.judges() {
            for result in judge.samples.iter().filter(|result| result.coverage > 0.0) {
                let sample = format!("{}, {} sample", judge.name, result.sample);
                let row = |(label, passes, fails): (&str, usize, usize)| {
                    vec![label.to_owned(), passes.to_string(), fails.to_string()]
                };
                tables.push(Table {
                    title: format!("{sample}: {}", figures(result)),
                    head: &["Labelled", "Judged pass", "Judged fail"],
                    rows: confusion(result).map(row).into(),
                });
                let rows = result.disagreements.iter().chain(&result.unknown).map(|judged| {
                    let place = format!("{}:{}", result.file, judged.line);
                    let [input, output, reason] = [&judged.input, &judged.output, &judged.reason]
                        .map(|text| shorten_middle(text, 2000).into_owned());
                    let row = format!("{}: {}", judged.kind(), judged.row);
                    vec![row, place, input, output, judged.shown_label(), reason]
                });
                tables.push(Table {
                    title: format!("{sample}: disagreements"),
                    head: &["Row", "Line", "Input", "Output", "Label", "The judge's reason"],
                    rows: rows.collect(),
                });
            }
        }
        tables
    }
}

fn headline(judge: &JudgeStatus) -> String {
    let name = &judge.name;
    match (judge.fitness, judge.uncalibrated) {
        (Fitness::Fit, None) => format!("`{name}` is fit to gate"),
        (Fitness::Fit, Some(why)) => format!("`{name}` is fit, and marked uncalibrated: {why}"),
        (_, Some(why)) => format!("`{name}` is not fit, and gates as uncalibrated: {why}"),
        (_, None) => format!("`{name}` is not fit to gate"),
    }
}

fn figures(result: &SampleResult) -> String {
    let (figures, table) = (&result.figures, &result.figures.table);
    let shown = |kappa: Option<f64>| kappa.map_or("undefined".into(), |it| format!("{it:.5}"));
    let levels = result.levels.map(|levels| {
        format!(
            "; on {} with a level, weighted kappa {}, mean absolute error {:.2}",
            count(levels.rows, "row"),
            shown(levels.weighted_kappa),
            levels.mean_absolute_error,
        )
    });
    format!(
        "{} of {} agree, {}, {}, kappa {}{}",
        table.agreed(),
        table.judged(),
        count(table.false_accepts, "false accept"),
        count(table.false_rejects, "false reject"),
        shown(figures.kappa),
        levels.unwrap_or_default(),
    )
}

/// For each label, how many of its rows were judged to pass, and to fail.
fn confusion(result: &SampleResult) -> [(&'static str, usize, usize); 2] {
    let table = &result.figures.table;
    [("pass", table.both_pass, table.false_rejects), ("fail", table.false_accepts, table.both_fail)]
}

fn caveats(result: &SampleResult) -> Vec<String> {
    let blind =
        result.cannot_reveal.iter().map(|error| format!("this sample cannot reveal {error}"));
    let relabelled = Some(&result.relabelled).filter(|rows| !rows.is_empty());
    let relabelled =
        relabelled.map(|rows| format!("relabelled after judging: {}", rows.join(", ")));
    blind.chain(relabelled).collect()
}

/// What would make `judge` fit.
pub(super) fn step(judge: &JudgeStatus, target: &Target) -> Option<Step> {
    let advice = match judge.remedy? {
        Remedy::Declare => "give it to the suite with `.judge(&..)`",
        Remedy::RestoreRecord => "restore its record in `calibrations`",
        Remedy::NewSample => {
            "give it a `.held_out(..)` sample of labelled rows never judged before"
        }
        Remedy::Revise => "revise it on its development sample, and label a new held-out sample",
        Remedy::RestoreRows => "put back the held-out rows that it was wrong on",
        Remedy::MoreRows => "label more held-out rows",
        Remedy::Calibrate => "when its rubric, model and settings are final, test it",
    };
    let is_declared = judge.fitness != Fitness::Undeclared;
    let otherwise = if is_declared && judge.uncalibrated.is_none() {
        " (or mark it `.uncalibrated(\"why\")`)"
    } else {
        ""
    };
    let arguments = [&*judge.name, "--exact", "--calibrate", "--held-out", "--live"];
    let command = is_declared && judge.remedy != Some(Remedy::RestoreRecord);
    Some(Step {
        advice: format!("judge `{}`: {advice}{otherwise}", one_line(&judge.name)),
        command: command.then(|| target.command(&arguments.map(str::to_owned))),
    })
}

/// Writes `calibration.json` into `folder`, and returns the same for the terminal. `unasked` is why
/// a judge could not be asked about some row.
pub fn calibration(
    judges: &[JudgeStatus],
    unasked: Option<&str>,
    target: &Target,
    folder: &Path,
) -> Result<String> {
    #[derive(Serialize)]
    struct Report<'a> {
        version: u32,
        judges: &'a [JudgeStatus],
        unasked: Option<&'a str>,
    }
    files::overwrite(&folder.join("calibration.json"), |out| {
        serde_json::to_writer_pretty(&mut *out, &Report { version: 1, judges, unasked })?;
        writeln!(out)
    })?;

    let mut screen = Screen::default();
    for judge in judges {
        screen.line(format_args!("\njudge `{}`", judge.name));
        screen.field("model", judge.model.as_deref().unwrap_or_default());
        screen.field("digest", &judge.digest.to_string());
        judge.samples.iter().for_each(|result| sample(&mut screen, result));
        screen.line(format_args!("\n{}", one_line(&headline(judge))));
        judge.problems.iter().for_each(|problem| screen.field("because", problem));
        step(judge, target).into_iter().for_each(|step| screen.step(step));
    }
    screen.line("");
    unasked.into_iter().for_each(|why| screen.field("not asked", why));
    screen.field("reports", &target.shown(folder));
    Ok(screen.0)
}

fn sample(screen: &mut Screen, result: &SampleResult) {
    let (agreement, table) = (&result.figures, &result.figures.table);
    screen.line(format_args!("\n{} sample: {}", result.sample, one_line(result.file)));
    for judged in result.disagreements.iter().chain(&result.unknown) {
        screen.line(format_args!("  {}: {}", judged.kind(), one_line(&judged.row)));
        screen.field("at", &format!("{}:{}", result.file, judged.line));
        screen.field("input", &judged.input);
        screen.field("output", &judged.output);
        screen.field("label", &judged.shown_label());
        screen.field("reason", &judged.reason);
    }
    let rows = count(result.rows, "row");
    let coverage = wording::percent(result.coverage);
    screen.field("coverage", &format!("{coverage}, a verdict on {} of {rows}", table.judged()));
    if let Some((observed, by_chance)) = agreement.agreement.zip(agreement.by_chance) {
        let mut grid = format!("\n{:>28}{:>13}\n", "judged pass", "judged fail");
        for (label, passes, fails) in confusion(result) {
            let _ = writeln!(grid, "  labelled {label}{passes:>13}{fails:>13}");
        }
        screen.line(grid);
        screen.field("result", &figures(result));
        let (observed, by_chance) = (wording::percent(observed), wording::percent(by_chance));
        screen.field("agreement", &format!("{observed}, by chance {by_chance}"));
    }
    for (kind, rate) in
        [("accepts", agreement.false_accept_rate), ("rejects", agreement.false_reject_rate)]
    {
        if let Some(rate) = rate {
            screen.field("rate", &format!("false {kind}, 95% interval {}", wording::range(rate)));
        }
    }
    caveats(result).iter().for_each(|caveat| screen.field("note", caveat));
}
