//! Calling users' code whatever its shape: sync or async, with or without `&Attempt`, fallible or not.
//!
//! Generated code calls `run`, `split` and `owned` on concrete types. Where an inherent method
//! applies it wins; otherwise the method of that name in [`fallbacks`] does.

use std::borrow::Cow;
use std::fmt::Debug;
use std::marker::PhantomData;

use crate::run::Attempt;
use crate::score::Outcome;
use crate::score::{IntoScore, Score, describe_error};

/// The return type of a closure that uses `?` and names no error type.
pub type AnyResult<T> = Result<T, Box<dyn std::error::Error>>;

/// Generic over the return type alone, so that cases share their instances.
pub fn case_score<S: IntoScore>(returned: S) -> Score {
    returned.into_score(Outcome::Fail)
}

/// A future that this build can drive: every one with the `async` feature, and none without.
#[diagnostic::on_unimplemented(
    message = "async code needs the `async` feature of eval-harness",
    label = "this is async",
    note = "add `features = [\"async\"]` to that dependency in Cargo.toml"
)]
pub trait Driven<T> {
    fn drive(self, attempt: &Attempt) -> T;
}

#[cfg(feature = "async")]
impl<F: Future> Driven<F::Output> for F {
    fn drive(self, attempt: &Attempt) -> F::Output {
        crate::run::runtime::block_on(attempt.trace(), self)
    }
}

pub fn block_on<T, F: Future<Output = T> + Driven<T>>(attempt: &Attempt, future: F) -> T {
    future.drive(attempt)
}

pub async fn call_async<T>(code: impl AsyncFnOnce() -> T) -> T {
    code().await
}

/// A system or scorer with its arguments bound.
pub struct Stage<F, T>(F, PhantomData<T>);

pub fn stage<F: FnOnce() -> T, T>(code: F) -> Stage<F, T> {
    Stage(code, PhantomData)
}

/// What a stage gave. Its type tells at compile time whether the stage is async.
pub struct Ran<T, const ASYNC: bool>(pub(super) T);

impl<F: FnOnce() -> T, T: Future> Stage<F, T> {
    pub fn run(self, attempt: &Attempt) -> Ran<T::Output, true>
    where
        T: Driven<T::Output>,
    {
        // Making a future, such as tokio's `sleep`, can already need the runtime.
        let future = {
            #[cfg(feature = "async")]
            let _inside = crate::run::runtime::RUNTIME.enter();
            self.0()
        };
        Ran(future.drive(attempt))
    }
}

impl<T, E, const ASYNC: bool> Ran<Result<T, E>, ASYNC> {
    pub fn split(self) -> Ran<Result<T, Score>, ASYNC>
    where
        E: Debug,
    {
        Ran(self.0.map_err(|error| describe_error(&error, Outcome::Fail)))
    }
}

/// An output such as `&str`, which is stored and scored in its owned form.
pub trait Borrowed {
    type Owned;

    fn into_owned(self) -> Self::Owned;
}

impl<T: ToOwned + ?Sized> Borrowed for &T {
    type Owned = T::Owned;

    fn into_owned(self) -> T::Owned {
        self.to_owned()
    }
}

impl<T: ToOwned + ?Sized> Borrowed for Cow<'_, T> {
    type Owned = T::Owned;

    fn into_owned(self) -> T::Owned {
        Cow::into_owned(self)
    }
}

impl<T: Borrowed, const ASYNC: bool> Ran<Result<T, Score>, ASYNC> {
    pub fn owned(self) -> Ran<Result<T::Owned, Score>, ASYNC> {
        Ran(self.0.map(T::into_owned))
    }
}

pub mod fallbacks {
    use super::{Attempt, Ran, Score, Stage};

    pub trait NotAsync<T> {
        fn run(self, attempt: &Attempt) -> Ran<T, false>;
    }

    impl<F: FnOnce() -> T, T> NotAsync<T> for Stage<F, T> {
        fn run(self, _: &Attempt) -> Ran<T, false> {
            Ran(self.0())
        }
    }

    pub trait NotResult<T, const ASYNC: bool> {
        fn split(self) -> Ran<Result<T, Score>, ASYNC>;
    }

    impl<T, const ASYNC: bool> NotResult<T, ASYNC> for Ran<T, ASYNC> {
        fn split(self) -> Ran<Result<T, Score>, ASYNC> {
            Ran(Ok(self.0))
        }
    }

    pub trait NotBorrowed: Sized {
        fn owned(self) -> Self {
            self
        }
    }

    impl<T, const ASYNC: bool> NotBorrowed for Ran<T, ASYNC> {}
}

/// A function that takes the arguments `A` and, if `WITH_ATTEMPT`, the attempt.
#[diagnostic::on_unimplemented(
    message = "this is not a function that a set can call",
    label = "wrong parameters",
    note = "a system takes `(&Row)`, a scorer `(&Output, &Row)`, and either may take `&Attempt` last"
)]
pub trait Takes<'a, A, T, const WITH_ATTEMPT: bool> {
    fn apply(self, arguments: A, attempt: &'a Attempt) -> T;
}

impl<F: FnOnce(R) -> T, R, T> Takes<'_, (R,), T, false> for F {
    fn apply(self, (row,): (R,), _: &Attempt) -> T {
        self(row)
    }
}

impl<'a, F: FnOnce(R, &'a Attempt) -> T, R, T> Takes<'a, (R,), T, true> for F {
    fn apply(self, (row,): (R,), attempt: &'a Attempt) -> T {
        self(row, attempt)
    }
}

impl<F: FnOnce(O, R) -> T, O, R, T> Takes<'_, (O, R), T, false> for F {
    fn apply(self, (output, row): (O, R), _: &Attempt) -> T {
        self(output, row)
    }
}

impl<'a, F: FnOnce(O, R, &'a Attempt) -> T, O, R, T> Takes<'a, (O, R), T, true> for F {
    fn apply(self, (output, row): (O, R), attempt: &'a Attempt) -> T {
        self(output, row, attempt)
    }
}

/// A function whose parameter types are known before it is called, so that arguments coerce to
/// them, as a `&String` output does to `&str`.
pub struct Function<'a, F, A, T>(F, fn(F, A, &'a Attempt) -> T);

pub fn function<'a, A, F: Takes<'a, A, T, WITH_ATTEMPT>, T, const WITH_ATTEMPT: bool>(
    function: F,
) -> Function<'a, F, A, T> {
    Function(function, F::apply)
}

impl<'a, F, A, T> Function<'a, F, A, T> {
    pub fn call(self, arguments: A, attempt: &'a Attempt) -> T {
        self.1(self.0, arguments, attempt)
    }
}
