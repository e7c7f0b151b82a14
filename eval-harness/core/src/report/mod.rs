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
pub mod mutants;
mod next;
mod notices;
mod quality;
pub mod review;
mod screen;
mod summary;
mod tables;
mod terminal;
mod transcript;
mod wording;
mod write;

pub use compare::SideBySide;
use coverage::Coverage;
pub(crate) use diff::Trend;
pub use diff::{Diff, Piece};
use evidence::Evidence;
pub use evidence::Sources;
pub use invocation::{Audience, GitHub, Invocation};
pub use judges::calibration;
pub use next::REASON_TO_FILL_IN;
use screen::Step;
pub use screen::{BOLD, DIM, GREEN, RED, Screen, VANISHED, YELLOW};
pub use summary::Summary;
pub use terminal::terminal;
pub use wording::{headline, percent, reasons, top_ups};
pub use write::{OPTIONAL_REPORTS, check_features, clear, write};
