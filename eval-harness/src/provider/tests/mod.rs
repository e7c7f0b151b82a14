//! Each format against samples of its requests and replies.

mod properties;
mod replies;
mod requests;
pub(crate) mod samples;
