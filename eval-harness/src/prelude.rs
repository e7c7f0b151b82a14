//! What a module of cases needs: `use eval_harness::prelude::*;`.

pub use crate::scorers::*;
pub use crate::{Attempt, Score, Unknown, Usage, eval_case, golden_set};
