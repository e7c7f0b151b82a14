//! Cases and sets as the macros register them, run as the executor runs them.

#[cfg(feature = "async")]
mod asynchronous;
mod cases;
mod sets;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::{Body, LoadedSet, Registration};
use crate::calls::trace::Identity;
use crate::data::Request;
use crate::run::Attempt;
use crate::score::Outcome;
use crate::score::Score;

fn find(name: &str) -> Option<&'static Registration> {
    let is_ours = |entry: &Registration| entry.module.starts_with(module_path!());
    inventory::iter::<Registration>().find(|entry| entry.name == name && is_ours(entry))
}

fn registered(name: &str) -> &'static Registration {
    find(name).unwrap_or_else(|| panic!("`{name}` is not registered"))
}

/// The attempt of index 3.
fn attempt() -> Attempt {
    let identity = Identity { case: "case".into(), moved_from: None, index: 3 };
    Attempt::new(identity, Duration::from_secs(600), Arc::default())
}

fn run_case(name: &str) -> Score {
    let Body::Function(function) = registered(name).body else { panic!("`{name}` is a set") };
    function.run(&attempt())
}

fn load(name: &str) -> LoadedSet {
    let entry = registered(name);
    let Body::Set(spec) = entry.body else { panic!("`{name}` is a function") };
    let request = Request {
        rows: spec.rows,
        columns: spec.columns,
        root: Path::new(entry.manifest_dir),
        declared_in: entry.file,
        only: None,
        keeps_text: false,
    };
    (spec.load)(&request).unwrap()
}

fn outcomes(name: &str) -> Vec<Outcome> {
    let LoadedSet { rows, set } = load(name);
    (0..rows.len()).map(|row| set.run(row, &attempt()).outcome).collect()
}
