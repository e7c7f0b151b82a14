use std::rc::Rc;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::time::{sleep, timeout};

use super::{outcomes, registered, run_case};
use crate::score::Outcome::{Fail, Pass};
use crate::{Attempt, Row, eval_case, golden_set};

#[eval_case]
async fn holds_an_rc(attempt: &Attempt) -> bool {
    let index = Rc::new(attempt.index());
    sleep(Duration::from_millis(1)).await;
    *index == tokio::spawn(async { 3 }).await.unwrap()
}

#[test]
fn a_case_has_tokio_and_need_not_be_send() {
    assert!(registered("holds_an_rc").is_async);
    assert_eq!(run_case("holds_an_rc").outcome, Pass);
}

async fn echo(row: &Row) -> &str {
    sleep(Duration::from_millis(1)).await;
    &row.input
}

async fn is_a(output: &str, _: &Row, _: &Attempt) -> bool {
    output == "a"
}

macro_rules! over_letters {
    ($name:ident, $($stages:tt)*) => {
        golden_set! {
            name: $name,
            rows: [{ input: "a", expected: "a" }, { input: "b", expected: "c" }],
            $($stages)*
        }
    };
}

over_letters!(async_paths, system: echo, scorer: is_a);
over_letters!(async_closure, system: async |row, _| echo(row).await.to_owned());
over_letters!(async_block, system: |row| async { echo(row).await });
over_letters!(async_fallible, system: async |row| Ok(tokio::spawn(std::future::ready(row.input.clone())).await?));
over_letters!(made_in_the_runtime, system: |row| timeout(Duration::from_secs(600), echo(row)));
over_letters!(
    only_the_scorer_is_async,
    system: |row| (row.input.clone(), Handle::try_current().is_ok()),
    scorer: async |(text, in_runtime), row, attempt| !in_runtime && is_a(text, row, attempt).await,
);

#[test]
fn sets_take_every_async_shape() {
    for name in [
        "async_paths",
        "async_closure",
        "async_block",
        "async_fallible",
        "made_in_the_runtime",
        "only_the_scorer_is_async",
    ] {
        assert!(registered(name).is_async, "{name}");
        assert_eq!(outcomes(name), [Pass, Fail], "{name}");
    }
}
