//! Measuring a judge against labelled rows.
//!
//! The committed record holds verdicts and nothing else. Whether a judge is fit is worked out on
//! every run, from those verdicts and today's labelled rows.

mod correction;
mod limits;
mod sample;
mod sample_run;
mod status;
mod store;

pub(crate) use sample::{Calibration, Labelled};
pub(crate) use sample_run::SampleRun;
pub(crate) use store::VerdictStore;
