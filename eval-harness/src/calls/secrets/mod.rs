//! Keeping credentials out of all that is written down. Users' code sees them as they came.

mod known;
mod seal;
mod spelling;

pub(super) use known::REDACTED;
pub(crate) use known::Secrets;
#[cfg(feature = "endpoint")]
pub(crate) use known::is_secret_field;
pub(crate) use known::name_ends_in;
pub(crate) use seal::holder;
