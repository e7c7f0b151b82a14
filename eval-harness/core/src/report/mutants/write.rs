//! The files that tell of the mutants.

use std::path::Path;

use serde_json::json;

use super::Mutants;
use crate::error::Result;
use crate::files;
use crate::report::Audience;

const JSON: &str = "mutants.json";
pub(super) const HTML: &str = "mutants.html";

impl Mutants<'_> {
    /// A search that ends early must not leave an older one's verdict in its place.
    pub fn clear(folder: &Path) {
        for name in [JSON, HTML] {
            let _ = std::fs::remove_file(folder.join(name));
        }
    }

    #[cfg_attr(not(feature = "html"), allow(unused_variables, reason = "it decides on the page"))]
    pub fn write(&self, folder: &Path, audience: &Audience) -> Result<()> {
        let report = json!({
            "version": 1,
            "mutate": if self.passes() { "pass" } else { "block" },
            "partial": self.is_partial,
            "stopped": self.stopped,
            "mutants": self.mutants,
            "varying_sentences": self.varying.len(),
            "idle_waivers": self.idle_waivers,
            "spent": self.spent,
            "estimate": self.estimate,
        });
        files::overwrite(&folder.join(JSON), |out| writeln!(out, "{report:#}"))?;
        #[cfg(feature = "html")]
        if audience.wants("html") || !audience.is_ci {
            files::overwrite(&folder.join(HTML), |out| {
                crate::report::html::mutants::write(self, out)
            })?;
        }
        Ok(())
    }
}
