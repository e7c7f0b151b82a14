//! Tokens and money.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// Tokens and cost.
///
/// ```
/// let usage = eval_harness::Usage::tokens(1_200, 80).cost(0.0015);
/// assert_eq!(usage.cost_usd, Some(0.0015));
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Usage {
    /// Tokens sent to the model.
    pub input_tokens: u64,
    /// Tokens that the model produced, reasoning included.
    pub output_tokens: u64,
    /// The cost in US dollars, if all of it is known.
    pub cost_usd: Option<f64>,
}

impl Usage {
    /// Tokens whose cost is not known yet.
    pub fn tokens(input: u64, output: u64) -> Self {
        Self { input_tokens: input, output_tokens: output, cost_usd: None }
    }

    /// Sets the cost in US dollars.
    #[must_use]
    pub fn cost(self, usd: f64) -> Self {
        Self { cost_usd: Some(usd), ..self }
    }

    /// Adds `self` to a total that may not have begun.
    #[doc(hidden)]
    pub fn add_to(self, total: &mut Option<Self>) {
        match total {
            Some(total) => *total += self,
            None => *total = Some(self),
        }
    }
}

/// One part without a cost leaves the sum without one, so that no budget passes on half a bill.
impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.cost_usd = self.cost_usd.zip(other.cost_usd).map(|(a, b)| a + b);
    }
}
