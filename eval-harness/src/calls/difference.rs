//! The places in which two requests differ.

use serde_json::Value;

use crate::sort::distinct;
use crate::text;

/// Bytes of unchanged text on each side of a change.
const CONTEXT: usize = 24;

pub(super) struct Difference {
    pub(super) pointer: String,
    pub(super) recorded: Excerpt,
    pub(super) now: Excerpt,
}

/// The words of a value that changed, and those around them.
#[derive(Default)]
pub(super) struct Excerpt {
    pub(super) changed: String,
    pub(super) shown: String,
    pub(super) is_whole: bool,
}

pub(super) fn between(recorded: &Value, now: &Value) -> Vec<Difference> {
    let mut found = Vec::new();
    compare(String::new(), Some(recorded), Some(now), &mut found);
    found
}

/// About how many bytes they come to.
pub(super) fn size(differences: &[Difference]) -> usize {
    differences.iter().map(|it| 1 + it.recorded.changed.len() + it.now.changed.len()).sum()
}

fn compare(pointer: String, old: Option<&Value>, new: Option<&Value>, found: &mut Vec<Difference>) {
    match (old, new) {
        _ if old == new => {}
        (Some(Value::Object(old)), Some(Value::Object(new))) => {
            for name in distinct(old.keys().chain(new.keys())) {
                let step = name.replace('~', "~0").replace('/', "~1");
                compare(format!("{pointer}/{step}"), old.get(name), new.get(name), found);
            }
        }
        (Some(Value::Array(old)), Some(Value::Array(new))) => {
            for index in 0..old.len().max(new.len()) {
                compare(format!("{pointer}/{index}"), old.get(index), new.get(index), found);
            }
        }
        (Some(Value::String(old)), Some(Value::String(new))) => {
            let (start, end) = common_ends(old, new);
            let (recorded, now) = (excerpt(old, start, end), excerpt(new, start, end));
            found.push(Difference { pointer, recorded, now });
        }
        _ => found.push(Difference { pointer, recorded: whole(old), now: whole(new) }),
    }
}

/// How many bytes the texts share at their start and at their end, in whole words where they are short.
pub(super) fn common_ends(old: &str, new: &str) -> (usize, usize) {
    let in_word = |byte: &u8| byte.is_ascii_graphic();
    let shared = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    let start =
        shared - old.as_bytes()[..shared].iter().rev().take(64).take_while(|b| in_word(b)).count();
    let start = old.floor_char_boundary(start);
    let (old, new) = (&old[start..], &new[start..]);
    let shared = old.bytes().rev().zip(new.bytes().rev()).take_while(|(a, b)| a == b).count();
    let end = old.len() - shared;
    let end = end + old.as_bytes()[end..].iter().take(64).take_while(|b| in_word(b)).count();
    (start, old.len() - old.ceil_char_boundary(end))
}

fn excerpt(text: &str, start: usize, end: usize) -> Excerpt {
    let stop = text.len() - end;
    let (from, to) = (
        text.floor_char_boundary(start.saturating_sub(CONTEXT)),
        text.ceil_char_boundary(stop + CONTEXT),
    );
    let dots = |is_cut| if is_cut { "…" } else { "" };
    let words = Value::from(text::shorten(&text[from..to], 240));
    let shown = format!("{}{words}{}", dots(from > 0), dots(to < text.len()));
    Excerpt { changed: text[start..stop].to_owned(), shown, is_whole: start + end == 0 }
}

fn whole(value: Option<&Value>) -> Excerpt {
    let Some(value) = value else {
        return Excerpt { shown: "(nothing)".into(), ..Excerpt::default() };
    };
    let changed = value.to_string();
    Excerpt { shown: text::shorten(&changed, 240).into_owned(), changed, is_whole: true }
}
