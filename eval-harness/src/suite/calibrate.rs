//! `--calibrate`: running judges on their labelled rows. Nothing else writes their records.

use std::path::Path;
use std::sync::Arc;

use super::session::Session;
use super::{Decision, console};
use crate::attempt::{Attempt, Context};
use crate::calls::{Calls, Live, Store};
use crate::data::Shown;
use crate::error::{Error, Result};
use crate::execute::{Executor, Guide, is_interrupted};
use crate::files;
use crate::flags::Replies;
use crate::judge::Judge;
use crate::judge::calibration::{Calibration, Fitness, Labelled, Ledger, Role, Trial};
use crate::plan::{Case, Origin, Plan, Runner, Variant};
use crate::record::{Lines, Results, Writer};
use crate::registry::{Set, UNREGISTERED};
use crate::report;
use crate::score::Score;

impl Session {
    /// Passes if every selected judge is fit afterwards.
    pub(super) fn calibrate(&self) -> Result<Decision> {
        if self.is_under_nextest() {
            return Err(Error::new("--calibrate runs no cases, so nextest cannot run it")
                .help("use `cargo test` for it"));
        }
        let calibrations = self.selected_judges()?;
        let role = if self.flags.held_out { Role::HeldOut } else { Role::Development };
        let scratch = self.target.scratch().join(".calibration");
        let _lock = files::lock(&scratch.join("lock"))?;
        let mut ledger = Ledger::read(&self.target.committed())?;
        ledger.check_sound()?;
        // Before anything is paid for. Each is checked again in its turn, as one may spend the next's.
        Error::all(calibrations.iter().filter_map(|it| it.trial(role, &ledger).err()))?;

        let live = Live { max_cost: self.flags.max_cost, shared: None };
        let live = (self.flags.replies() == Replies::Live).then_some(live);
        // Apart from the cases' recordings, where accepting never prunes.
        let calls = Calls::new(&self.suite.calls, Store::under(&ledger.folder, ""), live)?;
        let context = self.context(&Variant::default(), calls);
        let mut unasked = None;
        for calibration in calibrations.iter().take_while(|_| !is_interrupted()) {
            if let Some(mut trial) = calibration.trial(role, &ledger)? {
                let asked = self.ask(calibration.judge, &mut trial, &context, &scratch);
                trial.finish(&mut ledger)?;
                unasked = unasked.or(asked?);
            }
        }
        context.calls.check()?;

        let standings: Vec<_> = calibrations.iter().map(|it| it.standing(&ledger)).collect();
        let folder = self.flags.out.as_ref().unwrap_or(&scratch);
        let unasked = context.calls.stopped().or(unasked);
        let text = report::calibration(&standings, unasked.as_deref(), &self.target, folder)?;
        console::show(self.flags.libtest.color, &text);
        let all_fit = standings.iter().all(|standing| standing.fitness == Fitness::Fit);
        Ok(Decision::pass_if(all_fit && unasked.is_none() && !is_interrupted()))
    }

    fn selected_judges(&self) -> Result<Vec<Calibration>> {
        let (selection, judges) = (self.flags.selection(), &self.suite.judges);
        let selected: Vec<_> = judges.iter().filter(|it| selection.matches_name(it.name)).collect();
        if selected.is_empty() {
            let names: Vec<_> = judges.iter().map(|judge| judge.name).collect();
            return Err(Error::new("there is no judge to calibrate").help(format_args!(
                "judges given to the suite's `.judge(..)`: [{}]",
                names.join(", ")
            )));
        }
        selected.into_iter().map(|judge| Calibration::read(judge, &self.target.root)).collect()
    }

    /// Runs the trial's rows as cases. Returns why the judge could not be asked about one, if so.
    fn ask(
        &self,
        judge: &'static Judge,
        trial: &mut Trial<'_>,
        context: &Arc<Context>,
        scratch: &Path,
    ) -> Result<Option<String>> {
        let plan = Arc::new(self.plan_of(judge, &trial.rows));
        let executor = Executor {
            guide: Arc::new(NoBaseline),
            context: Arc::clone(context),
            writer: Arc::new(Writer::create(scratch, &self.header(&plan)?)?),
            in_flight: self.flags.libtest.test_threads,
            rescore: None,
            plan,
        };
        let mut finished = Vec::new();
        let cases = (0..trial.rows.len()).map(|row| (row, Results::default())).collect();
        executor.run(cases, &mut |cases| finished.extend(cases))?;
        finished.sort_by_key(|(row, _)| *row);

        let (lines, mut unasked) = (Lines::new(scratch), None);
        for (row, results) in finished {
            let Some(ended) = results.get(0) else { continue };
            let line = lines.get(ended)?;
            // Where no reply came, nothing was seen, and the row is not spent.
            if line.outcome.is_unresolved() && line.calls.is_empty() {
                unasked.get_or_insert(format!("{}\n{}", line.reason, line.log));
                continue;
            }
            let reason = line.parts.into_iter().next().map_or(line.reason, |part| part.reason);
            trial.answer(row, line.outcome, reason, line.calls.iter().map(|it| it.key).collect());
        }
        Ok(unasked)
    }

    fn plan_of(&self, judge: &'static Judge, rows: &[Labelled]) -> Plan {
        let origin = Arc::new(Origin {
            name: judge.name.to_owned(),
            registration: &UNREGISTERED,
            file: String::new(),
            attempts: 1,
            timeout: self.suite.defaults.timeout,
            runner: Runner::Set(Box::new(Rows { judge, rows: rows.to_vec() })),
        });
        // Named by its text, a row keeps its recording when it is renamed.
        let case = |(index, row): (usize, &Labelled)| {
            Case::bare(format!("{}::{}", judge.name, row.text), &origin, index)
        };
        Plan { cases: rows.iter().enumerate().map(case).collect(), is_whole: false }
    }
}

/// A set whose outputs are given, and whose scorer is the judge.
struct Rows {
    judge: &'static Judge,
    rows: Vec<Labelled>,
}

impl Set for Rows {
    fn run(&self, row: usize, attempt: &Attempt) -> Score {
        attempt.trace().begin_scoring(Box::default());
        let row = &self.rows[row];
        let score = || self.judge.score(row.output(), row.task(), attempt);
        crate::attempt::catch_panic(score).unwrap_or_else(Score::unknown)
    }

    fn score(&self, row: usize, output: &str, attempt: &Attempt) -> serde_json::Result<Score> {
        Ok(self.judge.score(
            &serde_json::from_str::<String>(output)?,
            self.rows[row].task(),
            attempt,
        ))
    }

    fn shown(&self, _: usize) -> Shown {
        Shown::default()
    }
}

struct NoBaseline;

impl Guide for NoBaseline {
    fn moved_from(&self, _: usize) -> Option<Arc<str>> {
        None
    }

    fn next_confirmation(&self, _: usize, _: &Results) -> Option<u32> {
        None
    }
}
