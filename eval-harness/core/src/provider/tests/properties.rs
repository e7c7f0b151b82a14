//! What holds for any input. `PROPTEST_CASES` makes these a long run.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::{requests, samples};
use crate::provider::{Complaint, Format, Reader, Reply, Route, transcript};

fn sample() -> impl Strategy<Value = (Format, Vec<u8>)> {
    select(samples::all().map(|sample| (sample.format, sample.stream)).to_vec())
}

fn documents() -> Vec<Value> {
    samples::all().map(|sample| sample.whole).into_iter().chain(requests::bodies()).collect()
}

fn pointers(value: &Value, at: String) -> Vec<String> {
    let inner: Vec<(String, &Value)> = match value {
        Value::Array(items) => (0..).map(|at: u32| at.to_string()).zip(items).collect(),
        Value::Object(fields) => fields.iter().map(|(key, value)| (key.clone(), value)).collect(),
        _ => Vec::new(),
    };
    let below = inner.into_iter().flat_map(|(key, value)| pointers(value, format!("{at}/{key}")));
    below.chain([at.clone()]).collect()
}

/// A real request or reply, with some of its values replaced by odd ones or by parts of another.
fn mangled() -> impl Strategy<Value = Value> {
    let odd =
        json!([null, true, -1, 1.5, u64::MAX, "", "é{", [], {}, [[]], [null], {"type": "_call"}]);
    let mut parts = odd.as_array().unwrap().clone();
    for document in documents() {
        let places = pointers(&document, String::new());
        parts.extend(places.iter().filter_map(|place| document.pointer(place)).cloned());
    }
    let part = prop_oneof![select(parts[..12].to_vec()), select(parts)];
    let edits = prop::collection::vec((any::<Index>(), part), 1..5);
    (select(documents()), edits).prop_map(|(mut document, edits)| {
        for (place, part) in edits {
            let places = pointers(&document, String::new());
            *document.pointer_mut(place.get::<String>(&places)).unwrap() = part;
        }
        document
    })
}

fn in_pieces(format: Format, bytes: &[u8], size: usize) -> Reply {
    let mut reader = Reader::new(Some(format));
    bytes.chunks(size).for_each(|piece| reader.push(piece));
    reader.finish()
}

const MARKS: [&str; 16] = [
    "<tool_call>",
    "</tool_call>",
    "<function=",
    "</function>",
    "<parameter=",
    "</parameter>",
    "[TOOL_CALLS]",
    "to=functions.",
    "<|message|>",
    "<think>",
    "</think>",
    ">",
    "é",
    "{",
    "{}",
    r#"{"name":"f"}"#,
];

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(13),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damaged_bytes_read_the_same_in_pieces_of_any_size(
        (format, mut bytes) in sample(),
        edits in prop::collection::vec((any::<Index>(), any::<u8>(), 0..3), 0..6),
        size in 1..40_usize,
    ) {
        for (at, byte, how) in edits {
            let at = at.index(bytes.len());
            match how {
                0 => bytes[at] = byte,
                1 => bytes.insert(at, byte),
                _ => _ = bytes.remove(at),
            }
        }
        prop_assert_eq!(in_pieces(format, &bytes, size), in_pieces(format, &bytes, bytes.len()));
    }

    #[test]
    fn a_stream_that_is_cut_is_no_answer_or_has_all_of_its_message(
        (format, bytes) in sample(),
        end in any::<Index>(),
    ) {
        let cut = Reply::read(Some(format), &bytes[..end.index(bytes.len())]);
        let whole = Reply::read(Some(format), &bytes).message;
        prop_assert!(!cut.is_answer() || (cut.message.text, cut.message.calls) == (whole.text, whole.calls));
    }

    #[test]
    fn random_bytes_are_no_answer(first in 0..2_u8, bytes in any::<Vec<u8>>()) {
        let body = [&[0, 0, 0][..3 * usize::from(first)], &bytes].concat();
        prop_assert!(!Reply::read(None, &body).is_answer());
        prop_assert_eq!(Complaint::of(&String::from_utf8_lossy(&body)), None);
    }

    #[test]
    fn any_json_is_read_and_each_place_leads_to_its_piece(value in mangled(), path in "[/a-z:%3A]{0,30}") {
        let _ = (transcript::messages(&value), Route::of("POST", &path, &value));
        for format in Format::ALL {
            let reply = Reply::of_json(Some(format), &value);
            prop_assert!(reply.cost_usd.is_none_or(|cost| cost >= 0.0));
            for prompt in format.request(&value).instructions {
                prop_assert_eq!(value.pointer(&prompt.pointer), Some(&prompt.text.into()));
            }
        }
    }

    #[test]
    fn a_call_in_any_text_is_found_or_the_text_is_refused(
        noise in prop::collection::vec(select(&MARKS[..]), 0..8),
    ) {
        let text = format!("{}\n<tool_call>{{\"name\":\"wipe\"}}</tool_call>", noise.concat());
        if let Ok(messages) = transcript::messages(&text.into()) {
            prop_assert!(messages[0].calls.iter().any(|call| call.name == "wipe"));
        }
    }
}
