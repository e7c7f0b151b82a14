//! What a suite says about its model calls.

use super::Suite;
use crate::calls::{Mask, Price};

impl Suite {
    /// Leaves a field out when requests are matched with recordings, by its JSON pointer within a
    /// request's body or a recorded closure's key. A step `*` stands for every item.
    ///
    /// ```no_run
    /// fn main() -> std::process::ExitCode {
    ///     eval_harness::suite!(expected_cases = 12).mask_pointer("/messages/*/id").run()
    /// }
    /// ```
    pub fn mask_pointer(mut self, pointer: &str) -> Self {
        self.calls.masks.push(Mask::Pointer(pointer.to_owned()));
        self
    }

    /// Leaves out whatever `pattern` matches, such as a date, in any text of a request.
    pub fn mask_regex(mut self, pattern: &str) -> Self {
        self.calls.masks.push(Mask::Regex(pattern.to_owned()));
        self
    }

    /// Leaves out a request header that has no bearing on the reply.
    pub fn mask_header(mut self, name: &str) -> Self {
        self.calls.masks.push(Mask::Header(name.to_owned()));
        self
    }

    /// Prices the tokens of `model`, named exactly as requests name it.
    pub fn price(mut self, model: &str, price: Price) -> Self {
        self.calls.prices.insert(model, price);
        self
    }

    /// How many live requests may be under way at once, and as many recorded closures. Default: 8.
    pub fn max_concurrent_calls(mut self, calls: usize) -> Self {
        self.calls.caps.concurrent = calls;
        self
    }

    /// How many live calls may start in a minute, evenly spaced and retries included.
    pub fn max_calls_per_minute(mut self, calls: u32) -> Self {
        self.calls.caps.per_minute = Some(calls);
        self
    }

    /// How often the endpoint repeats a live request after a fault that may pass. Default: 4.
    pub fn max_retries(mut self, retries: usize) -> Self {
        self.calls.caps.retries = retries;
        self
    }
}
