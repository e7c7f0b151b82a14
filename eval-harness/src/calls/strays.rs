//! Requests from a client that has outlived its attempt.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::lock::locked;

/// Requests that came to the endpoint of an attempt that was over. Nothing tells who sent one, so
/// every attempt that was running then is in doubt.
#[derive(Default)]
pub(crate) struct Strays {
    count: AtomicUsize,
    last_owner: Mutex<String>,
}

impl Strays {
    pub(crate) fn count(&self) -> usize {
        self.count.load(Ordering::SeqCst)
    }

    /// Returns the reason that the attempts in doubt will give.
    pub(crate) fn add(&self, owner: &str) -> String {
        owner.clone_into(&mut locked(&self.last_owner));
        self.count.fetch_add(1, Ordering::SeqCst);
        self.reason()
    }

    pub(crate) fn reason(&self) -> String {
        format!(
            "a request came to the endpoint of `{}` after that had ended\n\
             a client is kept beyond its attempt: give each attempt's `endpoint` to its own client",
            locked(&self.last_owner)
        )
    }
}
