//! One try of one case, as users' code sees it.

mod agent;
mod calling;
mod detached;
mod fixture;
mod handle;
#[cfg(not(feature = "endpoint"))]
mod no_endpoint;
#[cfg(test)]
mod tests;
mod working;

pub use detached::Observed;
pub use fixture::Fixture;
pub use handle::Attempt;
pub(super) use working::PRINTED_LIMIT;
