//! Regular expressions.

use super::expected::Answers;
use super::fold::composed;
use super::reply::{grade_parsed, listed};
use crate::feature::RegexIsOn;
use crate::score::Score;

/// Passes if `pattern` matches anywhere in `output`; anchor it with `^` and `$` to match the whole.
/// The syntax is that of the `regex` crate. Needs the `regex` feature.
///
/// ```
/// # #[cfg(feature = "regex")]
/// assert!(eval_harness::scorers::regex("See ticket T-4812.", r"\bT-\d{4}\b").is_pass());
/// ```
pub fn regex(output: impl AsRef<str>, pattern: impl Answers + RegexIsOn) -> Score {
    match_any(output, pattern)
}

/// [`regex`], for rows, which name their scorer only when the run starts.
pub(crate) fn match_any(output: impl AsRef<str>, pattern: impl Answers) -> Score {
    let patterns = pattern.answers();
    grade_parsed(output.as_ref(), &patterns, compile, |answer, compiled| {
        let answer = composed(answer);
        if compiled.iter().any(|matches| matches(&answer)) {
            return Score::pass();
        }
        Score::fail(format_args!("does not match {}", listed(&patterns, " or ")))
    })
}

/// Why `pattern` cannot be used, if it cannot.
pub(crate) fn validate_regex(pattern: &str) -> Result<(), String> {
    compile(pattern).map(drop)
}

#[cfg(feature = "regex")]
pub(super) fn compile(pattern: &str) -> Result<impl Fn(&str) -> bool + use<>, String> {
    static COMPILED: super::cache::Cache<regex::Regex> = super::cache::Cache::new();
    let regex = COMPILED.get(pattern, || {
        regex::Regex::new(&composed(pattern)).map_err(|error| {
            // The lines before the last draw the pattern with a caret under it.
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!("{} is not a regular expression: {cause}", super::reply::quoted(pattern))
        })
    })?;
    Ok(move |text: &str| regex.is_match(text))
}

#[cfg(not(feature = "regex"))]
pub(super) fn compile(_: &str) -> Result<fn(&str) -> bool, String> {
    Err(crate::feature::needs!("the `regex` scorer", "regex").to_owned())
}
