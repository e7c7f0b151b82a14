//! What `endpoint` says when its feature is off.

use super::handle::Attempt;

/// Nothing implements this, so that a call to `endpoint` fails to build with the way out.
#[diagnostic::on_unimplemented(
    message = "`endpoint` needs the `endpoint` feature of eval-harness",
    label = "add `features = [\"endpoint\"]` to that dependency in Cargo.toml"
)]
pub trait NeedsEndpointFeature {
    /// The base URL that there cannot be.
    fn base_url(self) -> String;
}

impl Attempt {
    /// A base URL that records and replays requests to `upstream`. Needs the `endpoint` feature.
    pub fn endpoint(&self, upstream: impl NeedsEndpointFeature) -> String {
        upstream.base_url()
    }
}
