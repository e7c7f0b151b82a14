//! The variants that the reports of a comparison draw.

use std::path::Path;

use crate::data::Shown;
use crate::gate::Variants;
use crate::record::Case;
use crate::report::{Invocation, wording};
use crate::text::count;

/// So many parts get a column in the terminal and the summary. The page has them all.
pub(super) const NARROW_PARTS: usize = 6;

pub struct SideBySide<'a> {
    pub variants: &'a Variants<'a>,
    pub invocation: Invocation<'a>,
    /// As given to `--out`.
    pub out: Option<&'a Path>,
    /// Of each variant's run.
    pub folders: Vec<&'a Path>,
    #[cfg_attr(not(feature = "html"), allow(dead_code, reason = "only the page shows cases"))]
    pub shown: &'a dyn Fn(&Case) -> Shown,
}

impl SideBySide<'_> {
    /// Such as "3 variants on 50 cases".
    pub(crate) fn title(&self) -> String {
        let cases = self.variants.first().decision.run.running().count();
        format!("{} on {}", count(self.variants.list.len(), "variant"), count(cases, "case"))
    }

    pub fn state(&self) -> String {
        if self.variants.is_complete() {
            return "complete".to_owned();
        }
        format!("incomplete ({})", wording::reasons(&self.variants.reasons))
    }
}
