//! The variables through which an unchanged application is pointed at the harness.

use crate::error::{Error, Result};

/// Long and unlike a word, so that it is redacted wherever a real key would be.
const STAND_IN_KEY: &str = "sk-stand-in-0000000000000000";

#[derive(Debug, Clone, Default)]
pub(crate) struct Application {
    pub(crate) redirects: Vec<Redirect>,
    /// The variables that hold its keys.
    pub(crate) keys: Vec<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct Redirect {
    pub(crate) variable: String,
    pub(crate) upstream: String,
}

impl Application {
    /// `file` and `line` are those of the suite.
    pub(crate) fn check(&self, file: &str, line: u32) -> Result<()> {
        if !cfg!(feature = "endpoint") && !self.redirects.is_empty() {
            return Err(Error::feature_off("`redirect`", "endpoint"));
        }
        let (mut seen, mut causes) = (Vec::new(), Vec::new());
        for variable in self.redirects.iter().map(|it| &it.variable).chain(&self.keys) {
            if variable.is_empty() || variable.contains(['=', '\0', '/', ' ']) {
                let cause = "`redirect` and `stand_in_key` start with the name of a variable";
                causes.push(format!("{cause}, such as OPENAI_BASE_URL"));
            } else if seen.contains(&variable) {
                causes.push(format!("{variable} is given twice to `redirect` or `stand_in_key`"));
            }
            seen.push(variable);
        }
        #[cfg(feature = "endpoint")]
        for Redirect { upstream, .. } in &self.redirects {
            causes.extend(super::address::parse(upstream, "redirect").err());
        }
        Error::all(causes.into_iter().map(|cause| Error::at(file, line, cause)))
    }

    /// Each key variable that is unset or blank, as a fork's CI has it, with a value for it.
    pub(super) fn stand_ins(&self) -> impl Iterator<Item = (&str, &'static str)> {
        let is_unset = |name: &&String| std::env::var_os(name).is_none_or(|it| it.is_empty());
        self.keys.iter().filter(is_unset).map(|name| (name.as_str(), STAND_IN_KEY))
    }

    /// The keys that the application will use, whatever their variables are called.
    pub(super) fn key_values(&self) -> impl Iterator<Item = String> {
        let value = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        self.keys.iter().map(move |name| value(name).unwrap_or_else(|| STAND_IN_KEY.to_owned()))
    }
}
