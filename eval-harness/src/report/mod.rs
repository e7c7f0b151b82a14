//! Telling people and programs what the gate decided. Every report draws the one [`Summary`].

mod claims;
mod compare;
mod coverage;
mod cut_off;
mod detail;
mod diff;
mod evidence;
mod facts;
mod failures;
mod github;
#[cfg(feature = "html")]
mod html;
mod invocation;
mod json;
mod judges;
#[cfg(feature = "junit")]
mod junit;
mod markdown;
mod misses;
#[cfg(feature = "endpoint")]
pub(crate) mod mutants;
mod next;
mod notices;
mod quality;
pub(crate) mod review;
mod screen;
mod summary;
mod tables;
mod terminal;
mod transcript;
mod wording;
mod write;

pub(crate) use compare::SideBySide;
use coverage::Coverage;
pub(crate) use diff::Trend;
pub(crate) use diff::{Diff, Piece};
use evidence::Evidence;
pub(crate) use evidence::Sources;
pub(crate) use invocation::{Audience, GitHub, Invocation};
pub(crate) use judges::calibration;
pub(crate) use next::REASON_TO_FILL_IN;
use screen::Step;
pub(crate) use screen::{BOLD, DIM, GREEN, RED, Screen, VANISHED, YELLOW};
pub(crate) use summary::Summary;
pub(crate) use terminal::terminal;
pub(crate) use wording::{headline, percent, reasons, top_ups};
pub(crate) use write::{clear, write};
