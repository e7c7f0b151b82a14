//! What a model's methods say when their feature is off: the build fails, with the way out.

use super::model::Model;

/// Nothing implements this.
#[diagnostic::on_unimplemented(
    message = "a provider's model needs the `judge` feature of eval-harness",
    label = "add `features = [\"judge\"]` to that dependency in Cargo.toml"
)]
pub trait NeedsJudgeFeature {
    /// The model that there cannot be.
    const MODEL: Model;
}

/// Nothing implements this.
#[cfg(not(feature = "async"))]
#[diagnostic::on_unimplemented(
    message = "an async model needs the `async` feature of eval-harness",
    label = "add `features = [\"async\"]` to that dependency in Cargo.toml"
)]
pub trait NeedsAsyncFeature {
    /// The model that there cannot be.
    const MODEL: Model;
}

impl Model {
    /// A provider's model. Needs the `judge` feature.
    pub const fn named<T: NeedsJudgeFeature + Copy>(_name: T) -> Self {
        T::MODEL
    }

    /// A provider's model. Needs the `judge` feature.
    pub fn with_name<T: NeedsJudgeFeature>(_name: T) -> Self {
        T::MODEL
    }

    /// An async function of your own. Needs the `async` feature.
    #[cfg(not(feature = "async"))]
    pub const fn async_function<T: NeedsAsyncFeature + Copy>(_name: T, _ask: impl Copy) -> Self {
        T::MODEL
    }

    /// An async closure of your own. Needs the `async` feature.
    #[cfg(not(feature = "async"))]
    pub fn with_async_function<T: NeedsAsyncFeature>(_name: T, _ask: impl Sized) -> Self {
        T::MODEL
    }
}
