//! Recording and replay: the endpoint, recorded closures, caps and secrets.

#![cfg_attr(
    not(feature = "endpoint"),
    allow(dead_code, unused_imports, reason = "parts serve only the endpoint")
)]

// What the calls of a run share.
#[cfg(feature = "endpoint")]
mod address;
mod application;
mod common;
mod former;
mod handover;
mod mask;
mod open_files;
mod paths;
pub(crate) mod price;
pub(crate) mod recording;
mod secrets;
mod shared;
pub(crate) mod store;
mod strays;
mod throttle;
mod timeouts;

// The calls of one attempt.
mod caller;
mod conclude;
mod difference;
mod estimate;
mod isolation;
mod journal;
mod live;
mod lookup;
mod miss;
pub(crate) mod trace;

// The ways to call.
#[cfg(feature = "endpoint")]
pub(crate) mod endpoint;
pub(crate) mod recorded;

pub(crate) use application::Redirect;
pub(crate) use caller::Caller;
pub(crate) use handover::{Addresses, EarlierGoes, Handover};
pub(crate) use mask::{Mask, has_placeholder};
pub(crate) use open_files::most_attempts;
pub(crate) use paths::{ATTEMPT_FOLDER, Paths};
pub use price::Price;
pub(crate) use secrets::Secrets;
pub(crate) use shared::{CallSettings, Calls, Context, Live, OMITTED};
pub(crate) use store::{InUse, Store};
