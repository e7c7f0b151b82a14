//! A verdict on one output, and the ready-made checks.

mod combine;
#[doc(hidden)]
pub(crate) mod confusion;
#[doc(hidden)]
pub mod gated;
mod graded;
mod into_score;
pub(crate) mod outcome;
#[doc(hidden)]
pub mod part;
mod read;
pub mod scorers;
#[doc(hidden)]
pub mod sent;
pub mod trajectory;
mod unknown;
mod verdict;

pub use combine::{all, any, held_back, not, weighted};
pub use graded::DEFAULT_THRESHOLD;
pub use outcome::Outcome;
pub(crate) use part::Part;
pub use unknown::Unknown;
#[doc(hidden)]
pub use unknown::{describe_error, panic_held_unknown};
#[doc(hidden)]
pub use {read::reasoning::answer_in, scorers::reply::gradable, scorers::tool_call::read_calls};

pub use into_score::IntoScore;
pub use verdict::KEPT_BYTES;
pub use verdict::Score;
