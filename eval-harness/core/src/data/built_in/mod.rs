//! The built-in row type.

mod answers;
mod columns;
mod grade;
mod identity;
mod message;
mod read;
mod row;
mod scorer;
mod tools;
mod values;

pub use message::{Message, PastToolCall};
pub(super) use read::{Checks, read};
pub use row::{Row, Turn};
