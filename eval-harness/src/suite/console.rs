//! The test lines, printed by libtest-mimic on a thread of its own as the executor runs ahead.

use std::cell::RefCell;
use std::io::Write;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;
use std::{iter, thread};

use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
use libtest_mimic::{Arguments, ColorSetting, Completion, Failed, FormatSetting, Trial};

use crate::attempt::catch_panic;
use crate::error::{Error, Result};
use crate::flags::LibtestFlags;
use crate::plan::{GATE, IgnoredCases, Plan, Scope};

pub(super) enum TestLine {
    Ok,
    Ignored(String),
    Failed(String),
}

type Feed = iter::Flatten<mpsc::IntoIter<Vec<TestLine>>>;

thread_local! {
    static FEED: RefCell<Option<Feed>> = const { RefCell::new(None) };
}

pub(super) struct Console {
    arguments: Arguments,
    plan: Arc<Plan>,
    /// The cases that have a line.
    shown: Vec<usize>,
    filtered_out: usize,
    started: Instant,
    printer: Option<Printer>,
    passed: usize,
    failed: usize,
    ignored: usize,
}

struct Printer {
    lines: Sender<Vec<TestLine>>,
    /// Hangs up when the printer reaches the gate's line, or ends.
    done: Receiver<()>,
}

/// Prints the names that `scope` selects, as `--list` does.
pub(super) fn list(flags: &LibtestFlags, plan: &Plan, scope: &Scope) -> Result<()> {
    let only_ignored = scope.selection.ignored == IgnoredCases::Only;
    let names = scope.cases.iter().map(|&case| &*plan.cases[case].name);
    let names = names
        .filter(|name| scope.selection.matches_name(name))
        .chain((!only_ignored).then_some(GATE));
    let trials = names.map(|name| Trial::test(name, || Ok(()))).collect();
    let arguments = Arguments { list: true, ..arguments(flags)? };
    // libtest-mimic panics when the reader has gone, which is no fault of the suite.
    let _ = catch_panic(|| libtest_mimic::run(&arguments, trials));
    Ok(())
}

fn arguments(flags: &LibtestFlags) -> Result<Arguments> {
    if let Some(path) = &flags.logfile {
        std::fs::File::create(path).map_err(|cause| Error::io("write", path.as_ref(), &cause))?;
    }
    Ok(Arguments {
        test_threads: Some(1),
        color: Some(flags.color),
        format: Some(flags.format()),
        logfile: flags.logfile.clone(),
        ..Arguments::default()
    })
}

impl Console {
    pub(super) fn new(
        flags: &LibtestFlags,
        plan: &Arc<Plan>,
        shown: Vec<usize>,
        all: usize,
    ) -> Result<Self> {
        Ok(Self {
            arguments: arguments(flags)?,
            plan: Arc::clone(plan),
            filtered_out: all.saturating_sub(shown.len()),
            shown,
            started: Instant::now(),
            printer: None,
            passed: 0,
            failed: 0,
            ignored: 0,
        })
    }

    /// Whether the ending is printed here and not by libtest-mimic, whose list of failures cannot
    /// be shortened and would bury the decision when hundreds of cases change.
    fn owns_ending(&self) -> bool {
        self.arguments.format != Some(FormatSetting::Json) && self.arguments.logfile.is_none()
    }

    /// Prints the lines of the next cases.
    pub(super) fn print(&mut self, lines: Vec<TestLine>) {
        for line in &lines {
            self.count(line);
        }
        let printer = self.printer.take().unwrap_or_else(|| self.start());
        // The printer is gone if the pipe has closed. The run goes on for its files and status.
        let _ = printer.lines.send(lines);
        self.printer = Some(printer);
    }

    fn count(&mut self, line: &TestLine) {
        *match line {
            TestLine::Ok => &mut self.passed,
            TestLine::Ignored(_) => &mut self.ignored,
            TestLine::Failed(_) => &mut self.failed,
        } += 1;
    }

    fn start(&mut self) -> Printer {
        let (lines, feed) = mpsc::channel();
        let (reached, done) = mpsc::channel::<()>();
        let (plan, shown) = (Arc::clone(&self.plan), std::mem::take(&mut self.shown));
        let (mut arguments, owns_ending, filtered_out) =
            (self.arguments.clone(), self.owns_ending(), self.filtered_out);
        thread::spawn(move || {
            FEED.set(Some(feed.into_iter().flatten()));
            let mut trials: Vec<_> = shown
                .iter()
                .map(|&case| Trial::ignorable_test(&*plan.cases[case].name, next_line))
                .collect();
            if owns_ending {
                trials.push(Trial::test(GATE, move || {
                    drop(reached);
                    wait_for_exit()
                }));
            } else {
                trials.push(Trial::ignorable_test(GATE, next_line));
                // Nameless trials, skipped, give libtest-mimic its count of those filtered out.
                trials.extend((0..filtered_out).map(|_| Trial::test("", || Ok(()))));
                (arguments.skip, arguments.exact) = (vec![String::new()], true);
                let _ = catch_panic(|| libtest_mimic::run(&arguments, trials));
                return drop(reached);
            }
            let _ = catch_panic(|| libtest_mimic::run(&arguments, trials));
        });
        Printer { lines, done }
    }

    /// Prints the gate's line, then `result`, then libtest's closing line.
    pub(super) fn finish(mut self, gate: TestLine, result: &str) {
        let passes = matches!(gate, TestLine::Ok);
        self.print(vec![gate]);
        if let Some(printer) = &self.printer {
            let _ = printer.done.recv();
        }
        let setting = self.arguments.color.unwrap_or_default();
        if !self.owns_ending() {
            let _ = write!(AutoStream::new(std::io::stderr().lock(), colours(setting)), "{result}");
            return;
        }
        let (colour, word, mark) =
            if passes { (AnsiColor::Green, "ok", ".") } else { (AnsiColor::Red, "FAILED", "F") };
        let style = colour.on_default();
        let gate = if self.arguments.format == Some(FormatSetting::Terse) { mark } else { word };
        let Self { passed, failed, ignored, filtered_out, .. } = self;
        let ending = format!(
            "{style}{gate}{style:#}\n\n{result}\ntest result: {style}{word}{style:#}. {passed} passed; {failed} failed; \
             {ignored} ignored; 0 measured; {filtered_out} filtered out; finished in {:.2}s\n\n",
            self.started.elapsed().as_secs_f64()
        );
        show(setting, &ending);
    }
}

/// Prints styled text. A reader that has gone is no fault of the suite.
pub(super) fn show(setting: ColorSetting, text: &str) {
    let _ = AutoStream::new(std::io::stdout(), colours(setting)).write_all(text.as_bytes());
}

fn colours(setting: ColorSetting) -> ColorChoice {
    match setting {
        ColorSetting::Always => ColorChoice::Always,
        ColorSetting::Never => ColorChoice::Never,
        ColorSetting::Auto => ColorChoice::Auto,
    }
}

fn next_line() -> std::result::Result<Completion, Failed> {
    match FEED.with_borrow_mut(|feed| feed.as_mut()?.next()) {
        Some(TestLine::Ok) => Ok(Completion::Completed),
        Some(TestLine::Ignored(why)) if why.is_empty() => Ok(Completion::ignored()),
        Some(TestLine::Ignored(why)) => Ok(Completion::ignored_with(why)),
        Some(TestLine::Failed(why)) => Err(why.into()),
        // The run has ended in an error, which is all that should be printed now.
        None => wait_for_exit(),
    }
}

fn wait_for_exit() -> ! {
    loop {
        thread::park();
    }
}
