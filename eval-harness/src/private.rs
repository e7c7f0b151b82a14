//! All that generated code may name. No part of the public interface.

pub use inventory::submit;

pub use crate::data::{Columns, InlineRow, Rows, missing_feature};
pub use crate::plan::Declaration;
pub use crate::registry::dispatch::{
    AnyResult, block_on, call_async, case_score, fallbacks, function, stage,
};
pub use crate::registry::inline::{array, object, value};
pub use crate::registry::stages::{Erased, erase, rows_of};
pub use crate::registry::{Body, NO_OPTIONS, Options, Registration, SetSpec};
pub use crate::suite::suite;
