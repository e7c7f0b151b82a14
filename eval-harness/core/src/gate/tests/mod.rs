//! The gate on runs that are made up, with no files and no threads.

mod deciding;
mod noise;
#[cfg(feature = "endpoint")]
mod protection;
mod scores;
mod simulation;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::{Baseline, Gate, Policy, Refusal, Wanted};
use crate::fingerprint::Fingerprint;
use crate::record::{Case, Cases, Ended, Header, NO_OPTIONS, Origin, Run, Selection};
use crate::score::Outcome;

/// Rows named `000000`, `000001` and so on.
fn cases(count: usize, attempts: u32, depth: u32) -> Arc<Cases> {
    let origin = Arc::new(Origin {
        name: String::new(),
        index: 0,
        code: Fingerprint::default(),
        options: NO_OPTIONS,
        is_async: false,
        file: String::new(),
        attempts,
        depth,
        timeout: Duration::MAX,
    });
    let case = |index| Case {
        name: format!("{index:06}").into(),
        origin: Arc::clone(&origin),
        row: 0,
        line: 0,
        input: Some(Fingerprint::default()),
        grading: None,
        labels: None,
    };
    Arc::new(Cases { list: (0..count).map(case).collect(), pinned: count, is_whole: true })
}

/// A whole run, with the attempts that `gate` asks for. `attempt` is given the case and the index.
fn run(cases: &Arc<Cases>, gate: &Gate, mut attempt: impl FnMut(usize, u32) -> Ended) -> Run {
    let header = Header {
        version: Header::VERSION,
        suite: String::new(),
        variant: Default::default(),
        binary: Fingerprint::default(),
        cases: Fingerprint::default(),
        cases_to_run: cases.len(),
        policy: Default::default(),
        timeout_ms: 0.0,
        labels: BTreeMap::new(),
        selection: Selection::default(),
        replies: Default::default(),
        only_scorers_are_fresh: false,
        nextest: None,
    };
    let mut run = Run::new(header, cases, Selection::default().apply(cases).unwrap());
    for case in 0..cases.len() {
        let mut declared = 0..cases[case].attempts();
        while let Some(index) = declared.next().or_else(|| gate.next_confirmation(&run, case)) {
            run.results[case].set(index, attempt(case, index));
        }
    }
    while let wanted @ [_, ..] = &*gate.further_attempts(&run) {
        make(&mut run, wanted, &mut attempt);
    }
    run
}

fn make(run: &mut Run, wanted: &[Wanted], mut attempt: impl FnMut(usize, u32) -> Ended) {
    for &(case, index) in wanted {
        run.results[case].set(index, attempt(case, index));
    }
}

/// The baseline after a run and its top-ups.
fn accept(
    cases: &Arc<Cases>,
    baseline: Option<&Baseline>,
    reason: Option<&str>,
    mut attempt: impl FnMut(usize, u32) -> Ended,
) -> Result<Baseline, Refusal> {
    let gate = gate(cases, baseline);
    let mut run = run(cases, &gate, &mut attempt);
    let top_ups = gate.decide(&run).top_ups(reason.is_some());
    make(&mut run, &top_ups.attempts, attempt);
    gate.decide(&run).accept(reason.map(str::to_owned).as_ref())
}

fn gate(cases: &Arc<Cases>, baseline: Option<&Baseline>) -> Gate {
    Gate::new(cases, baseline.cloned(), &Policy::default())
}

fn verdict(passes: bool) -> Ended {
    Ended::unrecorded(if passes { Outcome::Pass } else { Outcome::Fail })
}
