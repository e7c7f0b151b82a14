//! What users are told when they use a Cargo feature that is off.
//!
//! Where the compiler can see the use, the build fails. A scorer's argument carries one of these
//! traits, which every type has while the feature is on, and none while it is off.

/// The message for a use that only a constant or a data file shows.
#[doc(hidden)]
#[macro_export]
macro_rules! needs {
    ($what:literal, $feature:literal) => {
        concat!(
            $what,
            " needs the `",
            $feature,
            "` feature of eval-harness: add `features = [\"",
            $feature,
            "\"]` to that dependency in Cargo.toml"
        )
    };
}
pub use needs;

#[diagnostic::on_unimplemented(
    message = "the `regex` scorer needs the `regex` feature of eval-harness",
    label = "this is a pattern",
    note = "add `features = [\"regex\"]` to that dependency in Cargo.toml"
)]
pub trait RegexIsOn {}

#[cfg(feature = "regex")]
impl<T> RegexIsOn for T {}

#[diagnostic::on_unimplemented(
    message = "the `json_schema` scorer needs the `schema` feature of eval-harness",
    label = "this is a schema",
    note = "add `features = [\"schema\"]` to that dependency in Cargo.toml"
)]
pub trait SchemaIsOn {}

#[cfg(feature = "schema")]
impl<T> SchemaIsOn for T {}

#[cfg(not(feature = "judge"))]
#[diagnostic::on_unimplemented(
    message = "a provider's model needs the `judge` feature of eval-harness",
    label = "this names one",
    note = "add `features = [\"judge\"]` to that dependency in Cargo.toml"
)]
pub trait JudgeIsOn {}

#[cfg(not(feature = "async"))]
#[diagnostic::on_unimplemented(
    message = "an async model needs the `async` feature of eval-harness",
    label = "this names one",
    note = "add `features = [\"async\"]` to that dependency in Cargo.toml"
)]
pub trait AsyncIsOn {}
