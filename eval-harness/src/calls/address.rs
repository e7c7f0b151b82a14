//! Reading the URL of an upstream.

use url::Url;

/// The URL, and the path that its endpoint ends in. `method` is where the user gave it.
pub(super) fn parse(given: &str, method: &str) -> Result<(Url, String), String> {
    let given = given.trim();
    // The text is not shown, since it may hold a key.
    let wrong = |why: &dyn std::fmt::Display| {
        format!("the upstream given to `{method}` is no URL like https://host/v1: {why}")
    };
    let upstream = Url::parse(given).map_err(|cause| wrong(&cause))?;
    if !matches!(upstream.scheme(), "http" | "https") {
        return Err(wrong(&"it does not start with http:// or https://"));
    }
    // Clients join paths in their own ways, so a last slash is neither added nor dropped.
    let has_slash = given.split(['?', '#']).next().is_some_and(|base| base.ends_with('/'));
    let path = if upstream.path() == "/" && !has_slash { "" } else { upstream.path() }.to_owned();
    Ok((upstream, path))
}
