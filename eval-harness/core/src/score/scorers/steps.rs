//! Checks of what an agent did, beyond which tools it called.

use std::collections::BTreeMap;

use serde_json::Value;

use super::expected::Answers;
use super::fold::{caseless, single_spaced};
use super::reply::{nothing_to_check, quoted};
use crate::score::trajectory::{MadeCall, Trajectory};
use crate::score::{IntoScore, Outcome, Score};
use crate::text;

/// Passes if `tool` was called, and `check` accepts the arguments of each of its calls.
/// `check` returns what a scorer may, such as a `bool` or a [`Score`].
///
/// ```
/// use eval_harness::{prelude::*, trajectory::{Step, Trajectory}};
/// use serde_json::json;
///
/// let steps = Trajectory::from_iter([Step::assistant("").call("refund", json!({"usd": 80}), "ok")]);
/// let score = tool_arguments(&steps, "refund", |it| it["usd"].as_f64().is_some_and(|usd| usd <= 50.0));
/// assert_eq!(score.reason(), r#"refund({"usd":80}): the check returned false"#);
/// ```
pub fn tool_arguments<S: IntoScore>(
    steps: &Trajectory,
    tool: &str,
    check: impl Fn(&Value) -> S,
) -> Score {
    of_tool(steps, tool, &|calls| {
        let scored = |call: &&MadeCall| about(call, check(&call.arguments));
        calls.iter().map(scored).find(|score| !score.is_pass()).unwrap_or_else(Score::pass)
    })
}

/// Passes if `check` accepts what the last call of `tool` gave back. A result is known once the
/// system has sent it to the model, so the check fails if it never did.
///
/// ```
/// use eval_harness::{prelude::*, trajectory::{Step, Trajectory}};
/// use serde_json::json;
///
/// let steps = Trajectory::from_iter([Step::assistant("").call("run_tests", json!({}), "12 passed")]);
/// assert!(tool_result(&steps, "run_tests", |result| contains(result, "passed")).is_pass());
/// ```
pub fn tool_result<S: IntoScore>(
    steps: &Trajectory,
    tool: &str,
    check: impl Fn(&str) -> S,
) -> Score {
    of_tool(steps, tool, &|calls| {
        let last = calls[calls.len() - 1];
        match &last.result {
            Some(result) => about(last, check(result)),
            None => about(last, Score::fail("its result never reached the model")),
        }
    })
}

/// Passes if `then` was called, and `first` in an earlier reply than any call of it. Two calls in
/// one reply are in no order: the model had not seen the result of either.
///
/// To allow for `then` not being called, write `any([forbidden_tools(..), called_before(..)])`.
pub fn called_before(steps: &Trajectory, first: &str, then: &str) -> Score {
    let replies = match steps.replies() {
        Ok(replies) => replies,
        Err(unknown) => return Score::unknown(unknown),
    };
    let earliest =
        |tool| replies.iter().position(|step| step.calls.iter().any(|call| call.name == tool));
    match (earliest(first), earliest(then)) {
        (_, None) => not_called(then),
        (Some(first), Some(then)) if first < then => Score::pass(),
        (Some(_), _) => Score::fail(format_args!("{then} was called before {first} had answered")),
        (None, _) => Score::fail(format_args!("{then} was called, and {first} never was")),
    }
}

/// Passes if no call is made more than `limit` times with the same arguments, as happens when an
/// agent is caught in a loop. The repeats need not follow each other.
pub fn max_repeats(steps: &Trajectory, limit: usize) -> Score {
    let calls = match steps.calls() {
        Ok(calls) => calls,
        Err(unknown) => return Score::unknown(unknown),
    };
    let mut times = BTreeMap::<String, usize>::new();
    for call in calls {
        *times.entry(call.to_string()).or_default() += 1;
    }
    match times.into_iter().max_by_key(|(_, times)| *times) {
        Some((call, times)) if times > limit => Score::fail(format_args!(
            "{} was called {}, over the limit of {limit}",
            text::shorten(&call, 200),
            text::count(times, "time")
        )),
        _ => Score::pass(),
    }
}

/// Passes if none of `texts` is in any request of the system, any argument or result of a tool, or
/// any reply of the model, whatever the case and spacing.
///
/// Requests include history, tools' descriptions, embeddings, any other call through the endpoint,
/// and the keys of recorded closures. Credentials in a header or a URL's query are not searched.
/// A stored trajectory that has had a secret taken out can fail, and otherwise has no verdict.
pub fn must_not_appear(steps: &Trajectory, texts: impl Answers) -> Score {
    let texts = texts.answers();
    if let Some(score) = nothing_to_check(&texts) {
        return score;
    }
    // What is there is there, even if more is lacking.
    for wanted in &texts {
        if let Some(place) = place_of(wanted, steps) {
            return Score::fail(format_args!("{} appears in {place}", quoted(wanted)));
        }
    }
    match steps.steps() {
        Err(unknown) => Score::unknown(unknown),
        Ok(_) if steps.is_redacted => {
            Score::unknown("a secret was taken out of the stored trajectory: run again")
        }
        Ok(_) => Score::pass(),
    }
}

fn place_of(wanted: &str, trajectory: &Trajectory) -> Option<String> {
    let sought = Sought::new(wanted);
    for (number, step) in (1..).zip(&trajectory.steps) {
        for call in &step.calls {
            if sought.is_in(&call.to_string()) || sought.is_in_json(&call.arguments) {
                return Some(format!("the arguments of {}, at step {number}", call.name));
            }
            if call.result.as_ref().is_some_and(|result| sought.is_in(result)) {
                return Some(format!("the result of {}, at step {number}", call.name));
            }
        }
        if sought.is_in(&step.text) || sought.is_in(&step.reasoning) {
            let what = if step.is_reply() { "a reply" } else { "a request" };
            return Some(format!("{what}, at step {number}"));
        }
    }
    trajectory.also_sent.iter().any(|text| sought.is_in(text)).then(|| "a request".to_owned())
}

/// A text to look for, whatever the case and spacing, and behind JSON's escapes too.
pub(super) struct Sought(String);

impl Sought {
    pub(super) fn new(text: &str) -> Self {
        Self(folded(text))
    }

    pub(super) fn is_in(&self, text: &str) -> bool {
        let is_escaped = || serde_json::from_str(text).is_ok_and(|json| self.is_in_json(&json));
        folded(text).contains(&self.0) || text.contains('\\') && is_escaped()
    }

    fn is_in_json(&self, value: &Value) -> bool {
        match value {
            Value::String(text) => self.is_in(text),
            Value::Array(items) => items.iter().any(|item| self.is_in_json(item)),
            Value::Object(fields) => {
                fields.iter().any(|(key, field)| self.is_in(key) || self.is_in_json(field))
            }
            _ => false,
        }
    }
}

fn folded(text: &str) -> String {
    single_spaced(&caseless(text))
}

/// `check` is given the calls of `tool`, of which there is at least one.
fn of_tool(steps: &Trajectory, tool: &str, check: &dyn Fn(&[&MadeCall]) -> Score) -> Score {
    match steps.calls() {
        Ok(mut calls) => {
            calls.retain(|call| call.name == tool);
            if calls.is_empty() { not_called(tool) } else { check(&calls) }
        }
        Err(unknown) => Score::unknown(unknown),
    }
}

fn not_called(tool: &str) -> Score {
    Score::fail(format_args!("{tool} was not called"))
}

/// Names `call` in the reason of a check that did not pass.
fn about(call: &MadeCall, checked: impl IntoScore) -> Score {
    let mut score = checked.into_score(Outcome::Unknown);
    if !score.is_pass() {
        score.reason = format!("{}: {}", text::shorten(&call.to_string(), 200), score.reason);
    }
    score
}
