//! What trying the pieces has cost, and what it could.

use std::fmt::{self, Display};

use serde::Serialize;

use crate::record::{Call, Usage};
use crate::report::wording;
use crate::text::count;

/// Calls of the system, its scorers and whoever plays the user.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Spent {
    calls: usize,
    usage: Option<Usage>,
}

/// At what the recorded attempts cost, with no reply kept.
#[derive(Default, Serialize)]
pub struct Estimate {
    /// Pieces times cases.
    pub once: Spent,
    pub most: Spent,
}

impl Spent {
    pub fn add(&mut self, call: &Call) {
        if call.origin.is_model() {
            self.calls += 1;
            call.usage.inspect(|usage| usage.add_to(&mut self.usage));
        }
    }

    pub fn add_times(&mut self, other: &Self, times: f64) {
        let scaled = |number: u64| (number as f64 * times).ceil() as u64;
        self.calls += scaled(other.calls as u64) as usize;
        if let Some(Usage { input_tokens, output_tokens, cost_usd }) = other.usage {
            let tokens = Usage::tokens(scaled(input_tokens), scaled(output_tokens));
            Usage { cost_usd: cost_usd.map(|usd| usd * times), ..tokens }.add_to(&mut self.usage);
        }
    }
}

impl Display for Spent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&count(self.calls, "call"))?;
        self.usage.map_or(Ok(()), |usage| write!(f, " ({})", wording::usage(usage)))
    }
}
