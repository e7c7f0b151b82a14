//! What a module of cases needs: `use eval_harness::prelude::*;`.

pub use crate::scorers::*;
pub use crate::workspace::*;
pub use crate::{Attempt, Row, Score, Unknown, Usage, eval_case, golden_set};
