//! Each format against samples of its requests and replies.

mod omissions;
mod properties;
mod replies;
mod requests;
mod samples;
