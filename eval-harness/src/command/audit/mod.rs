//! `--audit`, which checks the checks: which scorers accept wrong answers, and where coverage has
//! holes. It stands in for a run and leaves none behind.

mod answers;
mod coverage;
mod finding;
mod job;
mod probe;
mod result;
mod terminal;
mod trial;

use std::path::Path;
use std::sync::Arc;

use super::console;
use super::setup::{Exit, Setup};
use crate::calls::{Calls, Store};
use crate::error::Result;
use crate::files;
use crate::record::Outputs;
use crate::report::Screen;
use answers::Answers;
use result::{Audit, FILE_NAME};

pub(super) fn run(setup: &Setup) -> Result<Exit> {
    let folder = setup.options.out.clone().unwrap_or_else(|| setup.runs().folder("audit"));
    let path = folder.join(FILE_NAME);
    // An audit that ends early must not leave an older one's verdict in its place.
    let _ = std::fs::remove_file(&path);
    let mut screen = Screen::default();
    let passes = write_audit(setup, &path, &mut screen)?;
    console::show(setup, &screen.0);
    Ok(Exit::pass_if(passes))
}

fn write_audit(setup: &Setup, path: &Path, screen: &mut Screen) -> Result<bool> {
    let (plan, gate) = setup.load(false)?;
    let cases = &plan.cases;
    if !cases.pin_holds() {
        let gone: Vec<_> = gate.gone().map(|(name, _)| name).collect();
        let is_new = |case: &usize| gate.has_baseline && gate.entry(*case).is_none();
        let new: Vec<_> = (0..cases.len()).filter(is_new).map(|at| &cases[at].name).collect();
        screen.wrong_count(cases, &gone, &new);
        let suite = &setup.target.declaration;
        screen.line(format_args!(
            "nothing was audited: restore the cases, or set the count at {}:{}",
            suite.file, suite.line
        ));
        return Ok(false);
    }
    let scope = setup.options.selection.clone().apply(cases)?;
    let audited: Vec<_> =
        scope.cases.iter().copied().filter(|&case| scope.runs(&cases[case])).collect();
    let answers = Answers::new(Arc::clone(&plan), gate, Outputs::read(&setup.baseline_folder())?);
    let calls = Calls::new(&setup.suite.calls, Store::default(), None)?;
    let context = setup.context(&setup.options.variant, calls);
    let Some(probed) = job::probe_all(answers, &audited, context, setup.options.in_flight)? else {
        screen.line("the audit was interrupted");
        return Ok(false);
    };
    let audit = Audit::of(&plan, &scope, &audited, probed);
    files::overwrite(path, |out| audit.write_json(out))?;
    audit.draw(screen, &setup.target.shown(path));
    Ok(audit.passes())
}
