//! The terminal: a test line for each case, and then the result.
//!
//! libtest-mimic writes what programs read: the list, JSON and the log file. The lines for people
//! are written here, since its list of failures cannot be shortened and would bury the decision.

use std::fmt::Write as _;
use std::io::{Stdout, Write};
use std::time::Instant;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use libtest_mimic::{Arguments, ColorSetting, Completion, FormatSetting, Trial};

use super::progress::Progress;
use super::setup::{Exit, Setup};
use crate::error::{Error, Result};
use crate::gate::{Comparison, Decision, Gate};
use crate::record::{GATE, IgnoredCases, Run};
use crate::report;
use crate::run::{Plan, catch_panic};
use crate::text::{count, one_line};

enum TestLine {
    Ok,
    /// It passes, and blocks until it is accepted. People see that on the line of `gate`.
    New(String),
    Failed(String),
    Ignored(String),
}

pub(super) struct Console {
    arguments: Arguments,
    started: Instant,
    has_colours: bool,
    /// The positions of the cases that have a line.
    shown: Vec<usize>,
    filtered_out: usize,
    name_width: usize,
    /// How many lines have said ok, failed and ignored.
    counts: [usize; 3],
    /// By position. `None` if the lines wait for the end of the run.
    is_ready: Option<Vec<bool>>,
    progress: Option<Progress>,
}

/// `--list`.
pub(super) fn list(setup: &Setup) -> Result<Exit> {
    let cases = Plan::load(&setup.target, setup.suite.defaults)?.cases;
    let scope = setup.options.selection.clone().apply(&cases)?;
    let only_ignored = scope.selection.ignored == IgnoredCases::Only;
    let names = scope.cases.iter().map(|&case| &*cases[case].name);
    let names = names
        .filter(|name| scope.selection.matches_name(name))
        .chain((!only_ignored).then_some(GATE));
    let trials = names.map(|name| Trial::test(name, || Ok(()))).collect();
    print(&Arguments { list: true, ..arguments(setup)? }, trials);
    Ok(Exit::Pass)
}

fn arguments(setup: &Setup) -> Result<Arguments> {
    let arguments = &setup.options.test_lines;
    if let Some(path) = &arguments.logfile {
        std::fs::File::create(path).map_err(|cause| Error::io("write", path.as_ref(), &cause))?;
    }
    Ok(arguments.clone())
}

fn print(arguments: &Arguments, trials: Vec<Trial>) {
    // libtest-mimic panics when the reader has gone, which is no fault of the suite.
    let _ = catch_panic(|| libtest_mimic::run(arguments, trials));
}

fn is_for_programs(arguments: &Arguments) -> bool {
    arguments.format == Some(FormatSetting::Json) || arguments.logfile.is_some()
}

impl Console {
    /// With `prints_early`, a case's line may come before the run has ended.
    pub(super) fn new(setup: &Setup, run: &Run, prints_early: bool) -> Result<Self> {
        let (Run { cases, scope, .. }, arguments) = (run, arguments(setup)?);
        let progress =
            (!setup.options.no_capture).then(|| Progress::start(run.running().count())).flatten();
        let prints_early = prints_early && progress.is_none() && !is_for_programs(&arguments);
        let shown: Vec<_> =
            scope.cases.iter().copied().filter(|&case| scope.shows(&cases[case])).collect();
        Ok(Self {
            has_colours: stdout(colours(&arguments)).current_choice() != ColorChoice::Never,
            arguments,
            started: Instant::now(),
            filtered_out: if cases.pin_holds() { cases.pinned - shown.len() } else { 0 },
            name_width: shown
                .iter()
                .map(|&case| cases[case].name.chars().count())
                .fold(GATE.len(), usize::max),
            shown,
            counts: [0; 3],
            is_ready: prints_early.then(|| cases.iter().map(|case| !scope.runs(case)).collect()),
            progress,
        })
    }

    /// Takes finished cases. They come in any order, and are printed in name order.
    pub(super) fn add(&mut self, gate: &Gate, run: &Run, finished: &[usize]) {
        if let Some(progress) = &mut self.progress {
            for comparison in finished.iter().map(|&position| gate.compare(run, position)) {
                progress.add(comparison.results, !comparison.changes.is_empty());
            }
        }
        let (printed, mut text) = (self.printed(), String::new());
        let Some(is_ready) = &mut self.is_ready else { return };
        finished.iter().for_each(|&position| is_ready[position] = true);
        let ready = self.shown[printed..].iter().take_while(|&&next| is_ready[next]).count();
        for line in printed..printed + ready {
            let comparison = gate.compare(run, self.shown[line]);
            self.write_line(&comparison.case.name, &TestLine::of(&comparison), &mut text);
        }
        print_lines(&text);
    }

    /// Prints the lines that are left of `comparisons`, the line of `decision`, and `result`.
    pub(super) fn finish(
        mut self,
        comparisons: &[Comparison<'_>],
        decision: &Decision<'_>,
        result: &str,
    ) {
        self.progress = None;
        let left = self.shown[self.printed()..].to_vec();
        let left = comparisons.iter().filter(|it| left.binary_search(&it.position).is_ok());
        let gate = || {
            if decision.passes() {
                TestLine::Ok
            } else {
                TestLine::Failed(report::reasons(&decision.reasons))
            }
        };
        let lines = left.map(|it| (&*it.case.name, TestLine::of(it))).chain([(GATE, gate())]);
        if is_for_programs(&self.arguments) {
            let mut trials: Vec<_> = lines.map(|(name, line)| line.into_trial(name)).collect();
            // Nameless trials, skipped, give libtest-mimic its count of those filtered out.
            trials.extend((0..self.filtered_out).map(|_| Trial::test("", || Ok(()))));
            print(
                &Arguments { skip: vec![String::new()], exact: true, ..self.arguments.clone() },
                trials,
            );
            let _ =
                write!(AutoStream::new(std::io::stderr(), colours(&self.arguments)), "{result}");
            return;
        }
        let mut text = String::new();
        lines.for_each(|(name, line)| self.write_line(name, &line, &mut text));
        print_lines(&text);
        let ((_, style, word, _), [passed, failed, ignored]) = (gate().looks(), self.counts);
        let gap = if self.arguments.format == Some(FormatSetting::Terse) { "\n\n" } else { "\n" };
        let text = format!(
            "{gap}{result}\ntest result: {style}{word}{style:#}. {passed} passed; {failed} failed; \
             {ignored} ignored; 0 measured; {} filtered out; finished in {:.2}s\n\n",
            self.filtered_out,
            self.started.elapsed().as_secs_f64()
        );
        write_styled(&self.arguments, &text);
    }

    fn printed(&self) -> usize {
        self.counts.iter().sum()
    }

    fn write_line(&mut self, name: &str, line: &TestLine, text: &mut String) {
        if self.printed() == 0 {
            let _ = writeln!(text, "\nrunning {}", count(self.shown.len() + 1, "test"));
        }
        let ((kind, style, word, mark), width) = (line.looks(), self.name_width);
        let style = if self.has_colours { style } else { Style::new() };
        self.counts[kind] += 1;
        let _ = match line {
            _ if self.arguments.format == Some(FormatSetting::Terse) => {
                write!(text, "{style}{mark}{style:#}")
            }
            TestLine::Ignored(why) if !why.is_empty() => {
                writeln!(text, "test {name:width$} ... {style}{word} ({why}){style:#}")
            }
            _ => writeln!(text, "test {name:width$} ... {style}{word}{style:#}"),
        };
    }
}

impl TestLine {
    fn of(comparison: &Comparison<'_>) -> Self {
        let headline = || one_line(&report::headline(comparison)).into_owned();
        if comparison.is_new_pass() {
            Self::New(headline())
        } else if !comparison.reasons.is_empty() {
            Self::Failed(headline())
        } else if comparison.counts.pass == 0 {
            Self::Ignored(headline())
        } else {
            Self::Ok
        }
    }

    /// Its place in the counts, its colour, its word, and its mark in the terse format.
    fn looks(&self) -> (usize, Style, &'static str, char) {
        match self {
            Self::Ok => (0, AnsiColor::Green.on_default(), "ok", '.'),
            Self::New(_) => (0, AnsiColor::Green.on_default(), "ok (new)", '.'),
            Self::Failed(_) => (1, AnsiColor::Red.on_default(), "FAILED", 'F'),
            Self::Ignored(_) => (2, AnsiColor::Yellow.on_default(), "ignored", 'i'),
        }
    }

    fn into_trial(self, name: &str) -> Trial {
        Trial::ignorable_test(name, move || match self {
            Self::Ok => Ok(Completion::Completed),
            Self::New(why) | Self::Failed(why) => Err(why.into()),
            Self::Ignored(why) => {
                Ok(Completion::Ignored { reason: (!why.is_empty()).then_some(why) })
            }
        })
    }
}

/// Prints styled text.
pub(super) fn show(setup: &Setup, text: &str) {
    write_styled(&setup.options.test_lines, text);
}

fn write_styled(arguments: &Arguments, text: &str) {
    // A reader that has gone is no fault of the suite.
    let _ = stdout(colours(arguments)).write_all(text.as_bytes());
}

/// Test lines have colours only where those are wanted. Stripping them would take a write for each.
fn print_lines(text: &str) {
    let _ = stdout(ColorChoice::Always).write_all(text.as_bytes());
}

fn stdout(colours: ColorChoice) -> AutoStream<Stdout> {
    AutoStream::new(std::io::stdout(), colours)
}

fn colours(arguments: &Arguments) -> ColorChoice {
    match arguments.color.unwrap_or_default() {
        ColorSetting::Always => ColorChoice::Always,
        ColorSetting::Never => ColorChoice::Never,
        ColorSetting::Auto => ColorChoice::Auto,
    }
}
