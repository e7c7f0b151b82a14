//! What an output is compared with: one value, or a list of which any may match.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::ops::Deref;

use serde::Serialize;

/// The right answers of a row, of which any may match.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Expected(Vec<String>);

impl From<Vec<String>> for Expected {
    fn from(answers: Vec<String>) -> Self {
        Self(answers)
    }
}

impl From<&str> for Expected {
    fn from(answer: &str) -> Self {
        Self(vec![answer.to_owned()])
    }
}

impl Deref for Expected {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(OR))
    }
}

/// What stands between answers when they are shown.
pub(super) const OR: &str = " | ";

/// What a scorer takes as the expected value: a text, a number, or a list of which any may match.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the expected value of a text scorer",
    label = "pass a text, a number or a list of them"
)]
pub trait Answers {
    /// Each answer as text.
    fn answers(&self) -> Vec<Cow<'_, str>>;
}

/// [`Answers`] that are a list.
pub trait List: Answers {}

impl<T: Answers + ?Sized> Answers for &T {
    fn answers(&self) -> Vec<Cow<'_, str>> {
        (**self).answers()
    }
}

impl<T: List + ?Sized> List for &T {}

macro_rules! one_answer {
    ($($kind:ty),+ => |$value:ident| $text:expr) => {$(
        impl Answers for $kind {
            fn answers(&self) -> Vec<Cow<'_, str>> {
                let $value = self;
                vec![$text]
            }
        }
    )+};
}
one_answer!(str, String, Cow<'_, str> => |text| Cow::Borrowed(text));
one_answer!(char, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64
    => |value| Cow::Owned(value.to_string()));

macro_rules! list_of_answers {
    ($([$($generics:tt)*] $kind:ty),+) => {$(
        impl<$($generics)*> List for $kind {}

        impl<$($generics)*> Answers for $kind {
            fn answers(&self) -> Vec<Cow<'_, str>> {
                match &self[..] {
                    [only] => only.answers(),
                    several => several.iter().flat_map(Answers::answers).collect(),
                }
            }
        }
    )+};
}
list_of_answers!([T: Answers] [T], [T: Answers] Vec<T>, [T: Answers, const N: usize] [T; N], [] Expected);
