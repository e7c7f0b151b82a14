//! All that generated code may name. No part of the public interface.

pub use inventory::submit;

pub use crate::command::suite;
pub use crate::data::{Columns, InlineRow, Rows, missing_feature};
pub use crate::record::{Declaration, NO_OPTIONS, Options};
pub use crate::run::registry::inline::{array, object, value};
pub use crate::run::registry::shapes::{
    AnyResult, block_on, call_async, case_score, fallbacks, function, stage,
};
pub use crate::run::registry::stages::{Erased, erase, rows_of};
pub use crate::run::registry::{Body, Registration, SetSpec};
