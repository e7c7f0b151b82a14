//! Measuring a judge against labelled rows.
//!
//! The committed record holds verdicts and nothing else. Whether a judge is fit is worked out on
//! every run, from those verdicts and today's labelled rows.

mod ledger;
mod limits;
mod sample;
mod standing;
mod trial;

pub(crate) use ledger::Ledger;

pub(crate) use sample::Labelled;

pub(crate) use trial::Trial;

use std::path::Path;

use super::Judge;
use crate::error::Result;
use crate::record::Role;
use sample::Sample;

/// A judge with its samples as they are today.
pub(crate) struct Calibration {
    pub(crate) judge: &'static Judge,
    development: Option<Sample>,
    held_out: Option<Sample>,
}

impl Calibration {
    /// Reads the samples, whose paths start at `root`.
    pub(crate) fn read(judge: &'static Judge, root: &Path) -> Result<Self> {
        let read = |file: Option<_>| file.map(|file| Sample::read(judge, root, file)).transpose();
        Ok(Self { judge, development: read(judge.development)?, held_out: read(judge.held_out)? })
    }

    fn sample(&self, role: Role) -> Option<&Sample> {
        match role {
            Role::Development => self.development.as_ref(),
            Role::HeldOut => self.held_out.as_ref(),
        }
    }
}
