//! The options of a function or a set.

/// The options that both macros take.
#[derive(Debug)]
pub struct Options {
    pub tags: &'static [&'static str],
    pub critical: bool,
    pub source: Option<&'static str>,
    pub attempts: Option<u32>,
    pub timeout: Option<std::time::Duration>,
    /// Why it is ignored; empty if it does not say.
    pub ignore: Option<&'static str>,
    /// An attempt that makes no recorded call is `unknown`.
    pub uses_model: bool,
    /// How many attempts its baseline entry rests on.
    pub baseline_attempts: Option<u32>,
    /// Each attempt runs in a process of its own.
    pub isolated: bool,
    /// Attempts run one at a time.
    pub serial: bool,
}

/// The options of a case that gives none.
pub const NO_OPTIONS: &Options = &Options {
    tags: &[],
    critical: false,
    source: None,
    attempts: None,
    timeout: None,
    ignore: None,
    uses_model: false,
    baseline_attempts: None,
    isolated: false,
    serial: false,
};
