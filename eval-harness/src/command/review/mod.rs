//! `--review`: the changes of a stored run, one at a time.
//!
//! Each is accepted as soon as its key is pressed, as `--accept` would accept that part of the run.
//! So every rule of accepting holds, and nothing that was decided can be lost.

mod keys;
mod session;

use self::keys::Keys;
use self::session::Review;
use super::request::Source;
use super::run::{self, Running};
use super::setup::{Exit, Setup};
use super::source::{self, Opened};
use super::{accept, console};
use crate::error::Result;
use crate::gate::{Accepted, Gate, Reason, Refusal};
use crate::report::{self, Sources, Summary};

/// `reason`, if given, is the reason for every change that needs one.
pub(super) fn run(setup: &Setup, source: &Source, reason: Option<&String>) -> Result<Exit> {
    let keys = Keys::new()?;
    accept::take_turn(setup)?;
    let (plan, gate) = setup.load(false)?;
    if !plan.cases.pin_holds() {
        return run::run(setup, source, None);
    }
    let Opened { run, folder, .. } = source::open(setup, source, &plan.cases, false)?;
    let folder = folder.as_ref();
    let mut running =
        Running { setup, accept: None, plan, gate, run, folder, is_stored: true, context: None };
    running.settle()?;

    let decision = running.gate.decide(&running.run);
    // A case without a source holds back only itself.
    let forbids = |reason: &Reason| reason.forbids_accepting() && *reason != Reason::NoSource;
    let refusal = decision.reasons.keys().copied().find(forbids).map(Refusal::Because);
    let decision = decision.after(refusal.map(Accepted::Refused));
    // The reports are there to be read beside the review.
    let result = running.report(&decision, Some(run::sources(setup)))?;
    if decision.has(Reason::NotAccepted) {
        console::show(setup, &format!("\n{result}"));
        return Ok(Exit::Block);
    }

    let shown = running.shown();
    let summary = Summary::new(&decision, running.invocation(), Sources::default(), &shown);
    let (plan, run) = (running.plan.clone(), running.run.clone());
    let gate = Gate::new(&plan.cases, setup.baseline(false)?, &setup.suite.policy);
    let accepting = Running { plan, run, gate, context: None, ..running };
    let mut review = Review::new(&keys, &summary, accepting, reason);
    let reviewed = review.go_through()?;
    let (after, accepted) = review.finish(reviewed)?;

    let decision = after.gate.decide(&after.run).after(accepted);
    if reviewed.accepted > 0 {
        after.report(&decision, Some(run::sources(setup)))?;
    }
    let summary = Summary::new(&decision, after.invocation(), Sources::default(), &shown);
    console::show(setup, &report::review::ending(&summary, reviewed));
    Ok(Exit::pass_if(decision.passes()))
}
