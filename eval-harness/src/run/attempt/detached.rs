//! An attempt outside any run, for users' unit tests.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::handle::Attempt;
use crate::calls::trace::Identity;
use crate::calls::{Calls, Context};
use crate::record::Usage;

/// What code has done with an attempt so far. See [`Attempt::detached`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Observed {
    /// The lines given to [`Attempt::log`], each with a line break.
    pub log: String,
    /// The figures given to [`Attempt::metric`].
    pub metrics: BTreeMap<String, f64>,
    /// The tokens and cost that were reported, or read from replies.
    pub usage: Option<Usage>,
    /// The start of each answered call's request, or of its closure's key, as JSON.
    pub requests: Vec<String>,
    /// Why the attempt would be `unknown` whatever its score, as after a call that failed.
    pub unknown: Option<String>,
}

impl Attempt {
    /// An attempt for a unit test of a system or a scorer. It belongs to no run and has no time
    /// limit. Its calls are really made, and no recording is read or written.
    ///
    /// ```
    /// use eval_harness::{Attempt, Unknown};
    ///
    /// fn shout(text: &str, attempt: &Attempt) -> Result<String, Unknown> {
    ///     attempt.metric("length", text.len() as f64);
    ///     attempt.recorded(text, || Ok::<_, Unknown>(text.to_uppercase()))
    /// }
    ///
    /// let attempt = Attempt::detached();
    /// assert_eq!(shout("hi", &attempt).unwrap(), "HI");
    /// assert_eq!(attempt.observed().metrics["length"], 2.0);
    /// assert_eq!(attempt.observed().requests, [r#""hi""#]);
    /// ```
    pub fn detached() -> Self {
        Self::detached_as(None, 0)
    }

    /// As [`detached`](Self::detached), with this [`variant`](Self::variant) and [`index`](Self::index).
    pub fn detached_as(variant: Option<&str>, index: u32) -> Self {
        let mut calls = Calls::default();
        calls.live = true;
        let context = Context { variant: variant.map(str::to_owned), echo_log: false, calls };
        let identity = Identity { case: "detached".into(), moved_from: None, index };
        Self::new(identity, Duration::MAX, Arc::new(context))
    }

    /// What has been logged, measured, spent and asked through this attempt so far.
    pub fn observed(&self) -> Observed {
        let traced = self.trace().so_far();
        let mut usage = traced.usage;
        for spent in [traced.scorer_usage, traced.aside_usage].into_iter().flatten() {
            spent.add_to(&mut usage);
        }
        let calls = traced.calls.into_iter().filter(|call| call.origin.is_model());
        Observed {
            log: traced.log,
            metrics: traced.metrics,
            usage,
            requests: calls.map(|call| call.request_text).collect(),
            unknown: traced.overruled.map(|score| score.reason),
        }
    }
}
