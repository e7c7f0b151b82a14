//! Judges, on `suites/judged.rs`.

mod calibrating;
mod gating;
mod nextest;
mod review;
mod scales;
#[cfg(feature = "csv")]
mod shared_data;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::Value;

use crate::kit::{Project, Ran};

const SOURCE: &str = include_str!("../suites/judged.rs");
const RECORD: &str = "tests/evals/calibrations/right.jsonl";
const DEVELOP: &[&str] = &["--calibrate", "--live"];
const TEST: &[&str] = &["--calibrate", "--held-out", "--live"];

/// The judge accepts what holds "good", so it is right on all of these.
const EASY: &str =
    "id,input,output,label\na,qa,good,pass\nb,qb,good,pass\nc,qc,bad,fail\nd,qd,bad,fail\n";

struct Judged {
    project: Project,
    variables: RefCell<BTreeMap<&'static str, &'static str>>,
}

impl Deref for Judged {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}

impl Judged {
    fn new(name: &str, held_out: &str) -> Self {
        static BINARY: LazyLock<PathBuf> =
            LazyLock::new(|| Project::new("judged", SOURCE).build().binary());
        let project = Project::empty(name);
        project.install(&BINARY).write("held.csv", held_out);
        Self { project, variables: RefCell::default() }
    }

    /// With a fit judge and an accepted baseline.
    fn green(name: &str) -> Self {
        let judged = Self::new(name, EASY);
        judged.run(TEST).exits(0);
        judged.run(&["--live", "--accept"]).exits(0);
        judged
    }

    fn set(&self, name: &'static str, value: &'static str) -> &Self {
        self.variables.borrow_mut().insert(name, value);
        self
    }

    fn unset(&self, name: &str) -> &Self {
        self.variables.borrow_mut().remove(name);
        self
    }

    fn run(&self, flags: &[&str]) -> Ran {
        Ran::of(self.evals(flags).envs(&*self.variables.borrow()))
    }
}

/// The last sample of the first judge in `calibration.json`.
fn finding(ran: &Ran) -> Value {
    let report = std::fs::read(ran.run_folder().join("calibration.json")).unwrap();
    let report: Value = serde_json::from_slice(&report).unwrap();
    report["judges"][0]["samples"].as_array().unwrap().last().unwrap().clone()
}
