//! What tokens cost, at the rates that the user gives.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::trace::Usage;

/// A model's rates, in US dollars for a million tokens.
///
/// ```
/// use eval_harness::Price;
///
/// let price = Price::per_million(3.0, 15.0).cache_read(0.3).cache_write(3.75);
/// assert_ne!(price, Price::FREE);
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Price {
    input: f64,
    output: f64,
    cache_read: f64,
    cache_write: f64,
}

impl Price {
    /// The price of a model that costs nothing, such as a local one.
    pub const FREE: Self = Self::per_million(0.0, 0.0);

    /// The rates for input and for output, which includes reasoning.
    pub const fn per_million(input: f64, output: f64) -> Self {
        Self { input, output, cache_read: input, cache_write: input }
    }

    /// The rate for input that is read from the provider's cache. Default: the input rate.
    #[must_use]
    pub const fn cache_read(self, rate: f64) -> Self {
        Self { cache_read: rate, ..self }
    }

    /// The rate for input that is written to the provider's cache. Default: the input rate.
    #[must_use]
    pub const fn cache_write(self, rate: f64) -> Self {
        Self { cache_write: rate, ..self }
    }
}

/// Tokens as a reply counts them. The three kinds of input do not overlap.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tokens {
    pub(crate) input: u64,
    pub(crate) cache_read: u64,
    pub(crate) cache_write: u64,
    pub(crate) output: u64,
}

/// What a call used, as it is recorded. Rates are applied later, so that they can be corrected.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Bill {
    /// `tokens` is `None` if the reply did not count them.
    Model { name: String, tokens: Option<Tokens> },
    /// By a recorded closure.
    Reported(Usage),
}

/// Prices by the exact name of the model, since one name may begin with that of a dearer model.
#[derive(Debug, Clone, Default)]
pub(crate) struct Prices(BTreeMap<String, Price>);

impl Prices {
    pub(crate) fn insert(&mut self, model: &str, price: Price) {
        self.0.insert(model.to_owned(), price);
    }

    pub(crate) fn check(&self) -> Result<()> {
        Error::all(self.0.iter().filter_map(|(model, price)| {
            let rates = [price.input, price.output, price.cache_read, price.cache_write];
            let bad = rates.into_iter().find(|rate| !rate.is_finite() || *rate < 0.0)?;
            let error = Error::new(format_args!("the price of `{model}` has the rate {bad}"));
            Some(error.help("give US dollars for a million tokens, from 0 up"))
        }))
    }

    /// Why `--max-cost` could not count a call to `model`, if it could not.
    pub(crate) fn lack(&self, model: &str) -> Option<String> {
        (!self.0.contains_key(model)).then(|| {
            format!(
                "--max-cost cannot count `{model}`, which has no price: add \
                 `.price({model:?}, Price::per_million(input, output))` to the suite"
            )
        })
    }

    pub(crate) fn usage(&self, bill: &Bill) -> Usage {
        let (price, tokens) = match bill {
            Bill::Reported(usage) => return *usage,
            Bill::Model { name, tokens } => (self.0.get(name), tokens),
        };
        let Some(Tokens { input, cache_read, cache_write, output }) = *tokens else {
            let cost_usd = (price == Some(&Price::FREE)).then_some(0.0);
            return Usage { cost_usd, ..Usage::default() };
        };
        let cost_usd = price.map(|price| {
            let millionths = input as f64 * price.input
                + cache_read as f64 * price.cache_read
                + cache_write as f64 * price.cache_write
                + output as f64 * price.output;
            millionths / 1e6
        });
        let input_tokens = input.saturating_add(cache_read).saturating_add(cache_write);
        Usage { input_tokens, output_tokens: output, cost_usd }
    }
}
