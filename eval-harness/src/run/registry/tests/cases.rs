use std::time::Duration;

use super::{find, registered, run_case};
use crate::score::Outcome::{self, Fail, Pass};
use crate::{Attempt, Score, Unknown, eval_case};

const LINE_BEFORE: u32 = line!();
#[eval_case(tags = ["a", "b"], critical, source = "bug 7", attempts = 9, timeout = "1m 500ms", uses_model)]
fn with_options() {}

#[eval_case(critical = false, isolated, serial, baseline_attempts = 20)]
fn r#type() {}

#[test]
fn options_and_places_are_registered() {
    let case = registered("with_options");
    assert_eq!((case.package, case.module), ("eval-harness", module_path!()));
    assert_eq!((case.file, case.line, case.is_async), (file!(), LINE_BEFORE + 2, false));
    let options = case.options;
    assert_eq!(options.tags, ["a", "b"]);
    assert_eq!((options.source, options.attempts), (Some("bug 7"), Some(9)));
    assert_eq!(options.timeout, Some(Duration::from_millis(60_500)));
    assert!(options.critical && options.uses_model && options.ignore.is_none());
    assert!(!options.isolated && !options.serial && options.baseline_attempts.is_none());
    let other = registered("type").options;
    assert!(!other.critical && other.isolated && other.serial);
    assert_eq!(other.baseline_attempts, Some(20));
}

#[ignore]
#[eval_case]
fn ignored_above() {}

#[eval_case]
#[cfg_attr(test, ignore = "slow")]
fn ignored_below() {}

#[cfg(false)]
#[eval_case]
fn absent_above() {}

#[eval_case]
#[cfg(false)]
fn absent_below() {}

#[test]
fn ignore_and_cfg_work_on_either_side() {
    assert_eq!(registered("ignored_above").options.ignore, Some(""));
    assert_eq!(registered("ignored_below").options.ignore, Some("slow"));
    assert!(find("absent_above").or(find("absent_below")).is_none());
}

#[eval_case]
fn attempt(attempt: &Attempt) -> bool {
    attempt.index() == 3
}

#[eval_case]
fn rejects() -> Score {
    Score::fail("no")
}

#[eval_case]
fn errs() -> Result<(), String> {
    Err("broken".into())
}

#[eval_case]
fn cannot_tell() -> Result<bool, Box<dyn std::error::Error>> {
    Err(Unknown::new("no key").into())
}

#[test]
fn what_a_case_returns_decides_its_outcome() {
    let outcomes = ["attempt", "rejects", "errs", "cannot_tell"].map(|name| run_case(name).outcome);
    assert_eq!(outcomes, [Pass, Fail, Fail, Outcome::Unknown]);
}

macro_rules! generate {
    ($(#[$meta:meta])* $visibility:vis $name:ident($attempt:ident: $type:ty), $attempts:literal, $body:block) => {
        #[eval_case(attempts = $attempts)]
        $(#[$meta])*
        $visibility fn $name($attempt: $type) -> bool $body
    };
}
generate!(#[ignore = "why"] pub generated(attempt: &Attempt), 2, { attempt.index() == 3 });

#[test]
fn a_macro_can_write_cases() {
    let case = registered("generated");
    assert_eq!((case.options.attempts, case.options.ignore), (Some(2), Some("why")));
    assert_eq!(run_case("generated").outcome, Pass);
}

#[test]
fn code_is_told_by_the_body_alone() {
    assert_eq!(registered("generated").code, registered("attempt").code);
    assert_ne!(registered("rejects").code, registered("attempt").code);
}
