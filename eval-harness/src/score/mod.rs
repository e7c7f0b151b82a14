//! A verdict on one output, and the ready-made checks.

mod combine;
pub(crate) mod confusion;
pub(crate) mod gated;
mod graded;
mod into_score;
pub(crate) mod outcome;
pub(crate) mod part;
mod read;
pub mod scorers;
pub(crate) mod sent;
pub mod trajectory;
mod unknown;
mod verdict;

pub use combine::{all, any, held_back, not, weighted};
pub use graded::DEFAULT_THRESHOLD;
pub use outcome::Outcome;
pub(crate) use part::Part;
pub use unknown::Unknown;
pub(crate) use unknown::{describe_error, panic_held_unknown};

pub use into_score::IntoScore;
pub(crate) use verdict::KEPT_BYTES;
pub use verdict::Score;
