//! The macros of `eval-harness`. Depend on that crate, which re-exports them.
