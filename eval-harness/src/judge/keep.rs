//! Text that is made at run time, in types that can also be constants.

use std::collections::BTreeSet;
use std::sync::Mutex;

use crate::lock::locked;

/// Keeps `text` until the process ends. Equal texts are kept once, however often they are given.
pub(super) fn keep(text: impl AsRef<str>) -> &'static str {
    static KEPT: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut kept = locked(&KEPT);
    let known = kept.get(text.as_ref()).copied();
    let text = known.unwrap_or_else(|| text.as_ref().to_owned().leak());
    kept.insert(text);
    text
}
