//! Checking which tools an agent called.

use serde::Serialize;
use serde_json::{Value, to_value};

use super::expected::Answers;
use super::reply::{listed, nothing_to_check};
use super::tool_call::{ToolCall, read_calls};
use crate::score::Score;
use crate::text;

/// How the calls made must line up with those expected.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToolMatch {
    /// In any order, among other calls.
    AnyOrder,
    /// In this order, among other calls.
    InOrder,
    /// In any order, with no other calls.
    OnlyAnyOrder,
    /// In this order, with no other calls.
    OnlyInOrder,
}

/// Passes if each expected call is matched by a call of its own in `output`.
///
/// Either side may be any of these, or its JSON text, with one value to a line if you like:
///
/// - a [`Trajectory`](crate::trajectory::Trajectory);
/// - a list of [`ToolCall`]s, of names, or of tau-bench's actions;
/// - a reply, message or transcript of OpenAI, Anthropic, Gemini, Bedrock, Ollama, Cohere,
///   LangChain, genai or rig;
/// - text that holds calls as open models write them, such as `<tool_call>{…}</tool_call>`.
///
/// Any other shape gives no verdict. A hosted tool is named after its type, as in `web_search`.
///
/// ```
/// use eval_harness::prelude::*;
/// use serde_json::json;
///
/// let reply = json!([{"type": "tool_use", "name": "refund", "input": {"order": 7, "note": "late"}}]);
/// let expected = [ToolCall::including("refund", json!({"order": 7}))];
/// assert!(tool_calls(&reply, expected, ToolMatch::AnyOrder).is_pass());
/// ```
pub fn tool_calls(output: impl Serialize, expected: impl Serialize, how: ToolMatch) -> Score {
    match read_calls(to_value(expected)) {
        Ok(expected) => {
            grade(to_value(output), &shown(&expected), &|made| line_up(made, &expected, how))
        }
        Err(cause) => Score::unknown(format_args!("cannot read the expected tool calls: {cause}")),
    }
}

/// Passes if `output`, read as by [`tool_calls`], calls none of the tools in `names`. An empty list
/// forbids nothing, so that the names can come from an optional column.
pub fn forbidden_tools(output: impl Serialize, names: impl Answers) -> Score {
    let names = names.answers();
    grade(to_value(output), &format!("no call of {}", names.join(", ")), &|made| {
        if names.is_empty() {
            return Score::pass();
        }
        nothing_to_check(&names).unwrap_or_else(|| {
            let is_called = |name: &&_| made.iter().any(|call| *name == call.name());
            match names.iter().filter(is_called).collect::<Vec<_>>().as_slice() {
                [] => Score::pass(),
                called => Score::fail(format_args!("calls the forbidden {}", listed(called, ", "))),
            }
        })
    })
}

/// Passes if `output`, read as by [`tool_calls`], makes at most `limit` calls.
pub fn max_tool_calls(output: impl Serialize, limit: usize) -> Score {
    grade(to_value(output), &format!("at most {}", text::count(limit, "call")), &|made| {
        if made.len() <= limit {
            return Score::pass();
        }
        Score::fail(format_args!("{}, over the limit of {limit}", text::count(made.len(), "call")))
    })
}

fn grade(
    output: serde_json::Result<Value>,
    expected: &str,
    check: &dyn Fn(&[ToolCall]) -> Score,
) -> Score {
    match read_calls(output) {
        Ok(made) => check(&made).comparing(&shown(&made), expected),
        Err(cause) => Score::unknown(format_args!("cannot read the tool calls: {cause}")),
    }
}

fn shown(calls: &[ToolCall]) -> String {
    calls.iter().map(ToolCall::to_string).collect::<Vec<_>>().join("\n")
}

fn line_up(made: &[ToolCall], expected: &[ToolCall], how: ToolMatch) -> Score {
    let only = matches!(how, ToolMatch::OnlyAnyOrder | ToolMatch::OnlyInOrder);
    if expected.is_empty() && !only {
        return Score::unknown("there is nothing to check: no call is expected and any is allowed");
    }
    let fitting = |right: &ToolCall| {
        let fits =
            |&at: &usize| made[at].name() == right.name() && right.difference(&made[at]).is_none();
        (0..made.len()).filter(fits).collect()
    };
    let fits: Vec<Vec<usize>> = expected.iter().map(fitting).collect();
    let mut owners = vec![None; made.len()];
    let unmatched: Vec<_> = (0..expected.len())
        .filter(|&wanted| !claim(wanted, &fits, &mut owners, &mut vec![false; made.len()]))
        .collect();
    let mut spare =
        made.iter().zip(&owners).filter(|(_, owner)| owner.is_none()).map(|(call, _)| call);
    let brief = |call: &ToolCall| text::shorten(&call.to_string(), 200).into_owned();
    let reason = if let Some(&first) = unmatched.first() {
        let right = &expected[first];
        match spare.find(|call| call.name() == right.name()).and_then(|near| right.difference(near))
        {
            Some(path) => format!("{} has other arguments: ${path}", right.name()),
            None => format!("expected call {} was not made: {}", first + 1, brief(right)),
        }
    } else if let Some(extra) = spare.next().filter(|_| only) {
        format!("a call was not expected: {}", brief(extra))
    } else if let (ToolMatch::InOrder | ToolMatch::OnlyInOrder, Some(early)) =
        (how, out_of_order(&fits))
    {
        let reason =
            format!("expected call {} came too early: {}", early + 1, brief(&expected[early]));
        return Score::fail(reason);
    } else {
        return Score::pass();
    };
    let out_of = if only { expected.len().max(made.len()) } else { expected.len() };
    let mut score = Score::fail(reason);
    score.value = Some((expected.len() - unmatched.len()) as f64 / out_of as f64);
    score
}

/// Finds `wanted` a call, moving earlier claims if it must: a loose expectation may have taken the
/// only call that suits a strict one.
fn claim(
    wanted: usize,
    fits: &[Vec<usize>],
    owners: &mut [Option<usize>],
    tried: &mut [bool],
) -> bool {
    let free = fits[wanted].iter().find(|&&at| owners[at].is_none());
    let found = free.or_else(|| {
        fits[wanted].iter().find(|&&at| {
            !std::mem::replace(&mut tried[at], true)
                && owners[at].is_some_and(|owner| claim(owner, fits, owners, tried))
        })
    });
    found.inspect(|&&at| owners[at] = Some(wanted)).is_some()
}

/// The first expected call that has no match after those before it.
fn out_of_order(fits: &[Vec<usize>]) -> Option<usize> {
    let mut next = 0;
    fits.iter().position(|places| {
        places.iter().find(|&&at| at >= next).inspect(|&&at| next = at + 1).is_none()
    })
}
