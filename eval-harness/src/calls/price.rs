//! What tokens cost, at the rates that the user gives.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::provider::Tokens;
use crate::record::Usage;
use crate::sort::in_key_order;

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
    cache_write_hour: f64,
    uncounted_call: Option<f64>,
}

impl Price {
    /// The price of a model that costs nothing, such as a local one.
    pub const FREE: Self = Self::per_million(0.0, 0.0);

    /// The rates for input and for output, which includes reasoning.
    pub const fn per_million(input: f64, output: f64) -> Self {
        let uncounted_call = if input == 0.0 && output == 0.0 { Some(0.0) } else { None };
        let (cache_read, cache_write, cache_write_hour) = (input, input, 2.0 * input);
        Self { input, output, cache_read, cache_write, cache_write_hour, uncounted_call }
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

    /// The rate for input that is written to a cache which lasts an hour. Default: twice the input
    /// rate, as Anthropic charges.
    #[must_use]
    pub const fn cache_write_hour(self, rate: f64) -> Self {
        Self { cache_write_hour: rate, ..self }
    }

    /// What to count, in US dollars, for one call whose reply gives no tokens, as Gemini's
    /// embeddings and most speech do. Without it such a call has no cost, and stops `--max-cost`.
    #[must_use]
    pub const fn per_uncounted_call(self, usd: f64) -> Self {
        Self { uncounted_call: Some(usd), ..self }
    }

    fn of(&self, tokens: Tokens) -> f64 {
        let millionths = tokens.input as f64 * self.input
            + tokens.cache_read as f64 * self.cache_read
            + tokens.cache_write as f64 * self.cache_write
            + tokens.cache_write_hour as f64 * self.cache_write_hour
            + tokens.output as f64 * self.output;
        millionths / 1e6
    }
}

/// What a call used, as it is recorded. Rates are applied later, so that they can be corrected.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Bill {
    Model {
        name: String,
        /// `None` if the reply did not count them.
        tokens: Option<Tokens>,
        /// The tokens of other models that the provider asked on the way.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        consulted: BTreeMap<String, Tokens>,
        /// What the provider says that it charged, which outranks any rate.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        cost_usd: Option<f64>,
    },
    /// By a recorded closure.
    Reported(Usage),
}

/// Prices by the exact name of the model, since one name may begin with that of a dearer model.
#[derive(Debug, Clone, Default)]
pub(crate) struct Prices(HashMap<String, Price>);

impl Prices {
    pub(crate) fn insert(&mut self, model: &str, price: Price) {
        self.0.insert(model.to_owned(), price);
    }

    pub(crate) fn check(&self) -> Result<()> {
        Error::all(in_key_order(&self.0).into_iter().filter_map(|(model, price)| {
            let rates = [price.input, price.output, price.cache_read, price.cache_write];
            let rates = rates.into_iter().chain([price.cache_write_hour]);
            let bad =
                rates.chain(price.uncounted_call).find(|rate| !rate.is_finite() || *rate < 0.0)?;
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
        let (name, tokens, consulted, stated) = match bill {
            Bill::Reported(usage) => return *usage,
            Bill::Model { name, tokens, consulted, cost_usd } => {
                (name, tokens, consulted, cost_usd)
            }
        };
        let mut usage = self.priced(name, *tokens);
        for (model, tokens) in consulted {
            usage += self.priced(model, Some(*tokens));
        }
        stated.map_or(usage, |usd| usage.cost(usd))
    }

    fn priced(&self, model: &str, tokens: Option<Tokens>) -> Usage {
        let price = self.0.get(model);
        let (usage, cost_usd) = match tokens {
            Some(tokens) => (
                Usage::tokens(tokens.all_input(), tokens.output),
                price.map(|price| price.of(tokens)),
            ),
            None => (Usage::default(), price.and_then(|price| price.uncounted_call)),
        };
        cost_usd.map_or(usage, |usd| usage.cost(usd))
    }
}
