//! Saying how a request with no recording differs from the nearest one that has.

use std::fmt::{Display, Write};

use serde_json::Value;

use super::caller::{Caller, PlacedRequest};
use super::difference::{self, Difference};
use super::estimate::{OldCall, estimate};
use super::recording::{Place, RecordedCall, Recording};
use super::secrets::holder;
use super::trace::Identity;
use crate::error::Result;
use crate::record::{Cause, Redaction};
use crate::sort::distinct;
use crate::text;

/// Why a call cannot be replayed.
pub(super) struct Miss {
    pub(super) cause: Cause,
    pub(super) reason: String,
}

impl Miss {
    pub(super) fn new(what: impl Display) -> Self {
        let reason = format!("{what}\nto make the call and record it, run with --live");
        Self { cause: Cause::NoRecording, reason }
    }

    /// Of a reply that held a secret which this process does not have.
    pub(super) fn changed_secret(redaction: &Redaction) -> Self {
        let (holder, way_out) = (holder(redaction), if_no_secret(redaction));
        Self::new(format_args!(
            "the recorded reply held {holder}, which is unset or different now\n{way_out}"
        ))
    }

    /// Of a reply that holds a secret, in a run that restores none.
    pub(super) fn secret(redaction: &Redaction) -> Self {
        let (holder, way_out) = (holder(redaction), if_no_secret(redaction));
        let reason = format!(
            "a reply holds {holder}, so it cannot be replayed without that secret\n{way_out}, and run with --live"
        );
        Self { cause: Cause::SecretInReply, reason }
    }
}

fn if_no_secret(redaction: &Redaction) -> String {
    match &redaction.variable {
        Some(name) => format!("if it is no secret, add `.not_secret({name:?})` to the suite"),
        None => "if it is no secret, take it from a variable, and name that in the suite's `.not_secret(..)`".to_owned(),
    }
}

const DIFFERENCES_SHOWN: usize = 4;

pub(super) fn explain(caller: &Caller, placed: &PlacedRequest) -> Result<Miss> {
    let mut cause = Cause::NoRecording;
    let mut message = format!("no recording of {}", subject(&placed.request));
    let old = old_calls(caller, placed)?;
    let nearest = nearest(&old, placed);
    let missed = nearest.as_ref().map(|(call, differences)| {
        estimate(&old, call, &placed.request, differences, &caller.calls().prices)
    });
    caller.state().missed = missed.map(Box::new);
    match nearest.map(|(call, differences)| (call.recording.place, differences)) {
        None => message.push_str(", and none like it in this case"),
        Some((place, differences)) if differences.is_empty() => {
            let _ = match placed.place {
                Place { attempt, .. } if attempt != place.attempt => {
                    write!(message, " for attempt {attempt}: each attempt has its own")
                }
                Place { occurrence, .. } => {
                    write!(
                        message,
                        " for time {} that it is sent: each has its own",
                        occurrence + 1
                    )
                }
            };
        }
        Some((_, differences)) => {
            message.push_str("; the nearest one differs");
            for Difference { pointer, recorded, now } in differences.iter().take(DIFFERENCES_SHOWN)
            {
                let (pointer, recorded, now) =
                    (text::one_line(pointer), &recorded.shown, &now.shown);
                let _ =
                    write!(message, "\nat {pointer}\n  recorded: {recorded}\n  now:      {now}");
            }
            if let Some(more @ 1..) = differences.len().checked_sub(DIFFERENCES_SHOWN) {
                let _ = write!(message, "\nand in {}", text::count(more, "more place"));
            }
            let mut hints: Vec<_> = differences.iter().filter_map(pin_hint).collect();
            if !hints.is_empty() {
                cause = Cause::VolatileRequest;
            }
            hints.extend(differences.iter().filter_map(header_hint));
            distinct(hints)
                .iter()
                .take(DIFFERENCES_SHOWN)
                .for_each(|hint| _ = write!(message, "\n{hint}"));
        }
    }
    Ok(Miss { cause, ..Miss::new(message) })
}

fn subject(request: &Value) -> String {
    match (request["method"].as_str(), request["url"].as_str(), request["pinned"].as_str()) {
        (Some(method), Some(url), _) => format!("{method} {url}"),
        (_, _, Some(name)) => format!("the pinned value `{name}`"),
        _ => "this call".to_owned(),
    }
}

/// The recorded calls of the attempt that is most like this one, under today's masks.
fn old_calls(caller: &Caller, placed: &PlacedRequest) -> Result<Vec<OldCall>> {
    let calls = caller.calls();
    let Identity { case, moved_from, .. } = caller.identity();
    let recordings = calls.store.case(case, moved_from.as_deref())?;
    // Other attempts mostly repeat one another, so one of them is enough.
    let attempts = recordings.attempts().into_iter();
    let closest = attempts.min_by_key(|index| index.abs_diff(placed.place.attempt));
    let old_call = |RecordedCall { request, recording }| {
        let (mut request, is_used) =
            (request?, caller.state().taken.contains(&Recording::key(&recording)));
        calls.masks.apply(&mut request);
        Some(OldCall { request, recording, is_used })
    };
    Ok(recordings.calls(closest.unwrap_or(0)).into_iter().filter_map(old_call).collect())
}

fn nearest<'a>(
    old: &'a [OldCall],
    placed: &PlacedRequest,
) -> Option<(&'a OldCall, Vec<Difference>)> {
    let kind = |request: &Value| (request.get("url").is_some(), request.get("pinned").cloned());
    let alike = old.iter().filter(|call| {
        call.recording.place.stage == placed.place.stage
            && kind(&call.request) == kind(&placed.request)
    });
    alike.map(|call| (call, difference::between(&call.request, &placed.request))).min_by_key(
        |(call, differences)| {
            let size = difference::size(differences);
            // An earlier turn of this conversation is near, but is not what this call used to be.
            (size > 0 && call.is_used, size)
        },
    )
}

fn header_hint(difference: &Difference) -> Option<String> {
    let header = difference.pointer.strip_prefix("/headers/")?;
    Some(format!(
        "if that header has no bearing on the reply, add `.mask_header({header:?})` to the suite"
    ))
}

/// Suggests a mask or a pinned value, if what changed looks as if it changes on every run.
fn pin_hint(difference: &Difference) -> Option<String> {
    let Difference { pointer, recorded, now } = difference;
    if pointer.starts_with("/headers/") {
        return None;
    }
    let (what, pattern) =
        volatile(&now.changed).filter(|kind| volatile(&recorded.changed) == Some(*kind))?;
    let field = pointer.strip_prefix("/body").or_else(|| pointer.strip_prefix("/key"));
    let mask = match field.filter(|field| now.is_whole && !field.is_empty()) {
        // A model's name often ends in a date, and must never be masked.
        Some("/model") => return None,
        Some(field) if !now.changed.contains(' ') => format!(".mask_pointer({field:?})"),
        _ => format!(".mask_regex(r\"{pattern}\")"),
    };
    Some(format!(
        "that looks like {what}: get it from `attempt.pinned(..)`, or add `{mask}` to the suite"
    ))
}

/// What a few changed words look like, and a pattern for their like.
fn volatile(changed: &str) -> Option<(&'static str, &'static str)> {
    let shape = |is_digit: fn(char) -> bool| changed.replace(is_digit, "9");
    let (decimal, hex) = (shape(|c| c.is_ascii_digit()), shape(|c| c.is_ascii_hexdigit()));
    let kinds = [
        (
            &hex,
            "99999999-9999-9999-",
            "an id",
            r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}",
        ),
        (&decimal, "9999-99-99T99:99", "a time", r"\d{4}-\d\d-\d\dT[\d:.]+"),
        (&decimal, "9999-99-99", "a date", r"\d{4}-\d\d-\d\d"),
        (&decimal, "9/9999", "a date", r"\d\d?/\d\d?/\d{4}"),
        (&decimal, "9:99", "a time", r"\d\d?:\d\d(:[\d.]+)?"),
        (&decimal, "9999999999", "a timestamp or an id", r"\d{10,}"),
        (&hex, "999999999999", "an id", r"[0-9a-fA-F]{12,}"),
    ];
    let kind = kinds.into_iter().find(|(shape, mark, ..)| shape.contains(mark));
    kind.filter(|_| changed.len() <= 120).map(|(_, _, what, pattern)| (what, pattern))
}
