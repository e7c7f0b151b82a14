//! What was edited in a request that has no recording, and what asking anew is likely to cost.

use serde_json::Value;

use super::difference::{self, Difference, common_ends};
use super::price::{Bill, Prices};
use super::recording::Recording;
use crate::fingerprint::Fingerprint;
use crate::provider::Route;
use crate::record::{Doubt, Missed, RequestEdit, Stage};
use crate::report::{Diff, Piece};
use crate::text::shorten_middle;

/// Of an edit's sentence, so many bytes are kept from each end.
const SENTENCE_ENDS: usize = 300;
const MOST_EDITS: usize = 8;
const BYTES_IN_A_TOKEN: i64 = 4;
/// With more calls than this, an agent may well take another number of turns.
const FEW_CALLS: usize = 2;

/// A recorded call of the attempt.
pub(super) struct OldCall {
    pub(super) request: Value,
    pub(super) recording: Recording,
    /// Whether this run has replayed it.
    pub(super) is_used: bool,
}

/// `request` misses, and differs from `nearest` by `differences`. Its reply will be new, so every
/// call that used to follow it will be asked anew too.
pub(super) fn estimate(
    old: &[OldCall],
    nearest: &OldCall,
    request: &Value,
    differences: &[Difference],
    prices: &Prices,
) -> Missed {
    let is_left = |call: &&OldCall| {
        (!call.is_used || std::ptr::eq(*call, nearest)) && call.request.get("pinned").is_none()
    };
    let left: Vec<_> = old.iter().filter(is_left).collect();
    // Prompts that were tried and never accepted leave a version of each call.
    let is_edited = |it: &Difference| differences.iter().any(|edit| edit.pointer == it.pointer);
    let is_version = |call: &&&OldCall| {
        let found = difference::between(&nearest.request, &call.request);
        !found.is_empty() && found.iter().all(is_edited)
    };
    let versions = 1 + left.iter().filter(is_version).count();

    let (old_model, model) = (route(&nearest.request).model, route(request).model);
    let bytes = |request: &Value| request.to_string().len() as i64;
    let growth = (bytes(request) - bytes(&nearest.request)) / BYTES_IN_A_TOKEN;
    let cost = |call: &&OldCall| {
        let mut bill = call.recording.usage.clone()?;
        if let Bill::Model { name, tokens: Some(tokens), cost_usd, .. } = &mut bill
            && call.recording.place.stage == nearest.recording.place.stage
            && old_model.as_ref() == Some(name)
        {
            tokens.input = tokens.input.saturating_add_signed(growth);
            if model != old_model {
                (*name, *cost_usd) = (model.clone()?, None);
            }
        }
        prices.usage(&bill).cost_usd
    };
    let system_calls =
        left.iter().filter(|call| call.recording.place.stage == Stage::System).count();
    let doubts = [
        (model != old_model, Doubt::OtherModel),
        (versions > 1, Doubt::SeveralVersions),
        (system_calls > FEW_CALLS, Doubt::ManyCalls),
    ];
    Missed {
        edits: differences
            .iter()
            .flat_map(|it| edits(&nearest.request, request, it))
            .take(MOST_EDITS)
            .collect(),
        calls: left.len() as f64 / versions as f64,
        cost_usd: left.iter().map(cost).sum::<Option<f64>>().map(|usd| usd / versions as f64),
        doubt: doubts.into_iter().find_map(|(applies, doubt)| applies.then_some(doubt)),
    }
}

fn route(request: &Value) -> Route {
    let text = |key| request[key].as_str().unwrap_or_default();
    Route::of(text("method"), text("url"), &request["body"])
}

fn edits(old: &Value, new: &Value, difference: &Difference) -> Vec<RequestEdit> {
    let pointer = &difference.pointer;
    let place = place(new, pointer);
    let edit = |(before, now, changed): (String, String, Fingerprint)| RequestEdit {
        place: place.clone(),
        before: shorten_middle(before.trim(), SENTENCE_ENDS).into_owned(),
        now: shorten_middle(now.trim(), SENTENCE_ENDS).into_owned(),
        key: changed.then(&place),
    };
    let text = |request: &'_ Value| match request.pointer(pointer) {
        Some(Value::String(text)) => text.clone(),
        other => other.map(Value::to_string).unwrap_or_default(),
    };
    sentences(&text(old), &text(new)).into_iter().map(edit).collect()
}

/// What people call the part of a request at `pointer`.
fn place(request: &Value, pointer: &str) -> String {
    let Some((format, within)) = route(request).format.zip(pointer.strip_prefix("/body")) else {
        return if pointer.starts_with("/key") {
            "the key of a recorded call".into()
        } else {
            pointer.into()
        };
    };
    let read = format.request(&request["body"]);
    if read.instructions.iter().any(|it| it.pointer == within) {
        "the system prompt".into()
    } else if let Some(tool) =
        read.tools.iter().find(|it| format!("{within}/").starts_with(&format!("{}/", it.pointer)))
    {
        format!("the tool `{}`", tool.text)
    } else {
        format!("`{}`", within.split('/').nth(1).unwrap_or_default())
    }
}

/// Each sentence that differs, before and now, with a digest of the words that changed in it.
fn sentences(old: &str, new: &str) -> Vec<(String, String, Fingerprint)> {
    // Most of a long prompt is the same, and need not be split into words.
    let (start, end) = common_ends(old, new);
    let start = old.floor_char_boundary(start.saturating_sub(SENTENCE_ENDS));
    let end = old.len() - old.ceil_char_boundary(old.len() - end + SENTENCE_ENDS);
    let diff = Diff::new(&old[start..old.len() - end], &new[start..new.len() - end]);

    let (mut found, mut before, mut now, mut changed) =
        (Vec::new(), String::new(), String::new(), None);
    for piece in diff.pieces.into_iter().chain([Piece::Same("\n".to_owned())]) {
        let (side, mark, words) = match piece {
            Piece::Removed(words) => (&mut before, "-", words),
            Piece::Added(words) => (&mut now, "+", words),
            Piece::Same(same) => {
                let mut last = ' ';
                for letter in same.chars() {
                    let ends =
                        letter == '\n' || letter == ' ' && ".!?".contains(last) || last == '。';
                    if ends {
                        let sentence = (std::mem::take(&mut before), std::mem::take(&mut now));
                        found.extend(
                            changed.take().map(|changed| (sentence.0, sentence.1, changed)),
                        );
                    }
                    before.push(letter);
                    now.push(letter);
                    last = letter;
                }
                continue;
            }
        };
        changed = Some(changed.unwrap_or_else(Fingerprint::default).then(mark).then(&words));
        side.push_str(&words);
    }
    found
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::calls::Price;

    #[test]
    fn each_changed_sentence_is_an_edit_of_its_own() {
        let found = sentences(
            "Hello. Be brief! Use metric units.\nSign off.",
            "Hello. Be kind! Use metric units.\nSign it off.",
        );
        let found: Vec<_> =
            found.iter().map(|(before, now, _)| (before.trim(), now.trim())).collect();
        assert_eq!(found, [("Be brief!", "Be kind!"), ("Sign off.", "Sign it off.")]);
    }

    #[test]
    fn one_edit_is_the_same_whatever_row_surrounds_it() {
        let key = |row, word| {
            sentences(&format!("Answer briefly: {row}"), &format!("Answer {word}: {row}"))[0].2
        };
        assert_eq!(key("Why?", "kindly"), key("日本は", "kindly"));
        assert_ne!(key("Why?", "kindly"), key("Why?", "rudely"));
    }

    fn call(model: &str, system: &str, user: &str) -> OldCall {
        let messages =
            json!([{"role": "system", "content": system}, {"role": "user", "content": user}]);
        let request = json!({"method": "POST", "url": "http://host/v1/chat/completions", "body": {"model": model, "messages": messages}});
        let recording = json!({
            "place": {"attempt": 0, "stage": "system", "occurrence": 0}, "request": "0000000000000000",
            "answer": "", "truncated": false, "reply": {"timeout": {"limit_ms": 1}}, "redactions": [],
            "usage": {"model": {"name": model, "tokens": {"input": 1_000_000, "cache_read": 0, "cache_write": 0, "output": 0}}},
            "latency_ms": 0, "overlap": {"stretches": [], "after_ms": 0},
        });
        OldCall { request, recording: serde_json::from_value(recording).unwrap(), is_used: false }
    }

    fn missed(old: &[OldCall], now: &OldCall) -> Missed {
        let mut prices = Prices::default();
        prices.insert("small", Price::per_million(1.0, 0.0));
        prices.insert("large", Price::per_million(5.0, 0.0));
        estimate(
            old,
            &old[0],
            &now.request,
            &difference::between(&old[0].request, &now.request),
            &prices,
        )
    }

    #[test]
    fn the_calls_after_a_miss_are_paid_for_again_and_old_versions_are_not() {
        let mut old = vec![call("small", "Be brief.", "Hi"), call("small", "Sum up.", "Hello")];
        let edited = missed(&old, &call("small", "Be blunt.", "Hi"));
        assert_eq!((edited.calls, edited.cost_usd, edited.doubt), (2.0, Some(2.0), None));
        assert_eq!(edited.edits[0].place, "the system prompt");

        old.extend([call("small", "Be bland.", "Hi"), call("small", "Sum up.", "Hey")]);
        let again = missed(&old, &call("small", "Be blunt.", "Hi"));
        assert_eq!((again.calls, again.doubt), (2.0, Some(Doubt::SeveralVersions)));
    }

    #[test]
    fn another_model_is_costed_at_its_own_price() {
        let old = [call("small", "Be brief.", "Hi")];
        let priced = missed(&old, &call("large", "Be brief.", "Hi"));
        assert_eq!((priced.cost_usd, priced.doubt), (Some(5.0), Some(Doubt::OtherModel)));
        assert_eq!(missed(&old, &call("other", "Be brief.", "Hi")).cost_usd, None);
    }
}
