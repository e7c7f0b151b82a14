//! Doing a run's work, and comparing and printing each case as it finishes.

use std::sync::Arc;

use super::console::{Console, TestLine};
use super::progress::Progress;
use super::session::Session;
use super::source::{OpenRecord, Work};
use crate::compare::{Comparer, Comparison};
use crate::error::Result;
use crate::execute::{CaseResults, Executor};
use crate::gate::{Run, reasons_of};
use crate::outcome::Outcome;
use crate::plan::Scope;
use crate::policy::Policy;
use crate::record::{Ending, Event, Lines, Results, Writer};
use crate::report::{Rescored, headline};
use crate::text::one_line;

/// A run whose work is done.
pub(super) struct Execution {
    pub(super) run: Run,
    pub(super) console: Console,
    /// How many of the run's comparisons have had their test line.
    pub(super) printed: usize,
    pub(super) rescored: Option<Vec<Rescored>>,
}

/// Takes cases as they finish, in any order, and prints them in name order.
struct Collector<'a> {
    comparer: &'a Comparer,
    scope: &'a Scope,
    policy: &'a Policy,
    /// By position in the plan.
    compared: Vec<Option<Comparison>>,
    console: Console,
    printed: usize,
    progress: Option<Progress>,
    /// False while the lines must wait: for the new baseline, or for the progress line to go.
    prints: bool,
}

impl Execution {
    pub(super) fn perform(
        session: &Session,
        comparer: Arc<Comparer>,
        record: &OpenRecord,
        scope: Scope,
        mut results: Vec<Results>,
        work: Work,
    ) -> Result<Self> {
        let (flags, plan) = (&session.flags, &comparer.plan);
        let mut shown = scope.cases.clone();
        shown.retain(|&case| scope.shows(&plan.cases[case]));
        let progress =
            (!flags.libtest.no_capture).then(|| Progress::start(scope.cases.len())).flatten();
        let mut collector = Collector {
            comparer: &comparer,
            scope: &scope,
            policy: &session.suite.policy,
            compared: vec![None; plan.cases.len()],
            console: Console::new(&flags.libtest, plan, shown, session.expected_cases())?,
            printed: 0,
            prints: !flags.accept && progress.is_none(),
            progress,
        };

        let (mut to_run, mut listed) = (Vec::with_capacity(scope.cases.len()), Vec::new());
        for &case in &scope.cases {
            if scope.runs(&plan.cases[case]) {
                to_run.push((case, results.get_mut(case).map(std::mem::take).unwrap_or_default()));
            } else {
                listed.push((case, Results::default()));
            }
        }
        drop(results);
        collector.take(listed);

        let (calls, _recording) = session.calls(record)?;
        let context = session.context(&record.header.variant, calls);
        let execute =
            |collector: &mut Collector, writer: &Arc<Writer>, rescore: Option<Lines>, cases| {
                let executor = Executor {
                    plan: Arc::clone(plan),
                    guide: Arc::clone(&comparer) as _,
                    context: Arc::clone(&context),
                    writer: Arc::clone(writer),
                    in_flight: flags.libtest.test_threads,
                    rescore,
                };
                let ending = executor.run(cases, &mut |finished| collector.take(finished))?;
                // Under nextest, each case that was refused a call says so itself.
                let stopped = context.calls.stopped().filter(|_| !session.is_under_nextest());
                Result::Ok(
                    stopped.filter(|_| ending == Ending::Finished).map_or(ending, Ending::Stopped),
                )
            };
        let stored_ending =
            record.stored.as_ref().map_or(Ending::Finished, |stored| stored.ending.clone());
        let mut verdicts_before = None;
        let ending = match work {
            Work::None => {
                collector.take(to_run);
                stored_ending
            }
            Work::Run(writer) => {
                let ending = execute(&mut collector, &writer, None, to_run)?;
                // Under nextest this process is one of many, and its end is not the run's.
                if !session.is_under_nextest() {
                    if let Some(checkout) = &session.sources().checkout {
                        writer.event(&Event::Checkout(checkout.clone()))?;
                    }
                    writer.event(&Event::End(ending.clone()))?;
                }
                ending
            }
            Work::Rescore(writer, lines) => {
                verdicts_before = Some(verdicts(&to_run));
                let ending = execute(&mut collector, &writer, Some(lines), to_run)?;
                let ending = if ending == Ending::Finished { stored_ending } else { ending };
                writer.event(&Event::End(ending.clone()))?;
                ending
            }
        };

        context.calls.check()?;
        let Collector { mut compared, console, printed, .. } = collector;
        let rescored = verdicts_before.map(|verdicts| {
            let changed = |(case, attempt, before): (usize, u32, Outcome)| {
                let now = compared[case].as_ref()?.results.outcome(attempt);
                (now != before).then(|| Rescored {
                    case: plan.cases[case].name.to_string(),
                    attempt,
                    before,
                    now,
                })
            };
            verdicts.into_iter().filter_map(changed).collect()
        });
        let run = Run {
            comparisons: {
                // In place, since a second list would be the peak of a large run's memory.
                compared.retain(Option::is_some);
                compared.into_iter().map_while(|comparison| comparison).collect()
            },
            comparer,
            scope,
            expected_cases: session.expected_cases(),
            ending,
            is_stale: record.stored.as_ref().is_some_and(|stored| stored.is_stale),
        };
        Ok(Self { run, console, printed, rescored })
    }
}

fn verdicts(cases: &[CaseResults]) -> Vec<(usize, u32, Outcome)> {
    let mut verdicts = Vec::new();
    for (case, results) in cases {
        verdicts.extend(results.iter().map(|(attempt, ended)| (*case, attempt, ended.outcome)));
    }
    verdicts
}

impl Collector<'_> {
    fn take(&mut self, finished: Vec<CaseResults>) {
        for (case, results) in finished {
            let comparison = self.comparer.compare(
                case,
                results,
                self.scope.runs(&self.comparer.plan.cases[case]),
            );
            if let Some(progress) = &mut self.progress {
                progress.add(&comparison);
            }
            self.compared[case] = Some(comparison);
        }
        if let Some(progress) = &self.progress {
            progress.draw();
        }
        if self.prints {
            let mut lines = Vec::new();
            while let Some(Some(comparison)) =
                self.scope.cases.get(self.printed).map(|&case| &self.compared[case])
            {
                lines.extend(test_line(self.comparer, self.scope, comparison, self.policy));
                self.printed += 1;
            }
            self.console.print(lines);
        }
    }
}

/// `None` for an ignored case that is checked only on the gate's behalf.
pub(super) fn test_line(
    comparer: &Comparer,
    scope: &Scope,
    comparison: &Comparison,
    policy: &Policy,
) -> Option<TestLine> {
    let case = &comparer.plan.cases[comparison.case];
    if !scope.shows(case) {
        return None;
    }
    let headline = || one_line(&headline(comparer, comparison, policy)).into_owned();
    Some(if !reasons_of(case, comparison, policy).is_empty() {
        TestLine::Failed(headline())
    } else if comparison.counts.pass == 0 {
        TestLine::Ignored(headline())
    } else {
        TestLine::Ok
    })
}
