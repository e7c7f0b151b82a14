//! The gate on runs that are made up, with no files and no threads.

mod deciding;
mod simulation;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::Gate;
use crate::fingerprint::Fingerprint;
use crate::record::{Case, Cases, Ended, Header, NO_OPTIONS, Origin, Run, Selection};
use crate::score::Outcome;

/// Functions named `000000`, `000001` and so on.
fn cases(count: usize, attempts: u32) -> Arc<Cases> {
    let origin = Arc::new(Origin {
        name: String::new(),
        index: 0,
        code: Fingerprint::default(),
        options: NO_OPTIONS,
        is_async: false,
        file: String::new(),
        attempts,
        timeout: Duration::MAX,
    });
    let case = |index| Case {
        name: format!("{index:06}").into(),
        origin: Arc::clone(&origin),
        row: 0,
        line: 0,
        input: None,
        grading: None,
        labels: None,
    };
    Arc::new(Cases { list: (0..count).map(case).collect(), pinned: count, is_whole: true })
}

/// A whole run, with the attempts that `gate` asks for. `outcome` is given the case and the attempt.
fn run(cases: &Arc<Cases>, gate: &Gate, mut outcome: impl FnMut(usize, u32) -> Outcome) -> Run {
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
        nextest: None,
    };
    let mut run = Run::new(header, cases, Selection::default().apply(cases).unwrap());
    for case in 0..cases.len() {
        let mut declared = 0..cases[case].attempts();
        while let Some(index) = declared.next().or_else(|| gate.next_confirmation(&run, case)) {
            run.results[case].set(index, Ended::unrecorded(outcome(case, index)));
        }
    }
    run
}
