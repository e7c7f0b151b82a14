//! One attempt that is to be made, wherever it will run.

use std::path::Path;
use std::sync::Arc;

use super::{Attempt, Context, Plan, Task};
use crate::calls::trace::Identity;
use crate::record::Case;

pub(crate) struct Order<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) case: &'a Case,
    pub(crate) context: &'a Arc<Context>,
    pub(crate) identity: Identity,
    pub(crate) task: Task,
    /// Where the workspace is kept if the attempt does not pass.
    pub(crate) run_folder: Option<&'a Path>,
}

impl Order<'_> {
    pub(super) fn new_attempt(&self) -> Attempt {
        Attempt::new(self.identity.clone(), self.case.origin.timeout, Arc::clone(self.context))
    }
}
