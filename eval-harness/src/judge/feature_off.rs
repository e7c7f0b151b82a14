//! What a model's methods say when their feature is off: the build fails, with the way out.

use super::model::Model;
#[cfg(not(feature = "async"))]
use eval_harness_core::feature::AsyncIsOn;
use eval_harness_core::feature::JudgeIsOn;

impl Model {
    /// A provider's model. Needs the `judge` feature.
    pub const fn named(_name: impl JudgeIsOn + Copy) -> Self {
        unreachable!()
    }

    /// A provider's model. Needs the `judge` feature.
    pub fn with_name(_name: impl JudgeIsOn) -> Self {
        unreachable!()
    }

    /// An async function of your own. Needs the `async` feature.
    #[cfg(not(feature = "async"))]
    pub const fn async_function(_name: impl AsyncIsOn + Copy, _ask: impl Copy) -> Self {
        unreachable!()
    }

    /// An async closure of your own. Needs the `async` feature.
    #[cfg(not(feature = "async"))]
    pub fn with_async_function(_name: impl AsyncIsOn, _ask: impl Sized) -> Self {
        unreachable!()
    }
}
