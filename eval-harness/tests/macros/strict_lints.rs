//! Fails to build, or to pass clippy, if an expansion trips a lint.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, unused, let_underscore, rust_2018_idioms)]
#![deny(unused_qualifications, unused_results, unused_lifetimes, unused_import_braces)]
#![deny(trivial_casts, unreachable_pub, missing_debug_implementations)]
#![deny(clippy::all, clippy::pedantic, clippy::nursery)]

use eval_harness::{Attempt, Score, eval_case, golden_set};

fn shout(text: &str) -> String {
    text.to_uppercase()
}

#[eval_case]
fn asserts() {
    assert_eq!(shout("a"), "A");
}

#[eval_case(tags = ["a"], critical, source = "b", attempts = 10_000, timeout = "2h", uses_model)]
#[ignore = "only compiled"]
fn takes_everything(attempt: &Attempt) -> Result<bool, std::num::ParseIntError> {
    Ok(shout("1").parse::<usize>()? == attempt.index())
}

#[derive(serde::Deserialize)]
struct Word {
    text: String,
}

fn is_loud(output: &str, word: &Word) -> Score {
    if output == word.text { Score::fail("unchanged") } else { Score::pass() }
}

golden_set! {
    name: inline,
    row: Word,
    rows: [{ text: "a", more: [null, 1 + 1, { deep: shout("b") }] }],
    timeout: "1s",
    system: |word| shout(&word.text),
    scorer: is_loud,
}

golden_set! {
    name: from_a_file,
    file: "never-read.jsonl",
    system: |row, _| Ok(row.input.parse::<u8>()?),
    scorer: |number, _, attempt| assert_eq!(usize::from(*number), attempt.index()),
}

#[cfg(feature = "async")]
mod asynchronous {
    use std::future::ready;

    use eval_harness::{eval_case, golden_set};

    #[eval_case]
    async fn waits() {
        assert!(ready(true).await);
    }

    golden_set! {
        name: waiting,
        file: "never-read.jsonl",
        system: async |row| ready(super::shout(&row.input)).await,
    }
}
