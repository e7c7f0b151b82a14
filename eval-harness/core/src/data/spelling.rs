//! When two names of a column are the same name, and when one is a slip for the other.

use crate::text;

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}

/// `name` without case, spaces or punctuation.
pub(super) fn folded(name: &str) -> String {
    letters(name).collect()
}

pub(super) fn same(a: &str, b: &str) -> bool {
    a == b || (letters(a).eq(letters(b)) && letters(a).next().is_some())
}

/// The one of `known` that `name` stands for.
pub(super) fn find(name: &str, known: &[&'static str]) -> Option<&'static str> {
    if let Some(exact) = known.iter().find(|it| **it == name) {
        return Some(exact);
    }
    let mut alike = known.iter().filter(|it| same(name, it));
    alike.next().copied()
}

/// Whether `name` looks like a mistyped `meant`. Names that differ in a digit are a series.
pub(super) fn is_slip(name: &str, meant: &str) -> bool {
    if name.len().abs_diff(meant.len()) > 4 {
        return false;
    }
    let (name, meant) = (folded(name), folded(meant));
    let allowed = match meant.chars().count() {
        0..=3 => return false,
        4..=9 => 1,
        _ => 2,
    };
    let digits = |text: &str| text.replace(|c: char| !c.is_numeric(), "");
    digits(&name) == digits(&meant) && (1..=allowed).contains(&strsim::osa_distance(&name, &meant))
}

/// `name` as a Rust field would be called.
pub(super) fn snake_case(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}

/// The first few of `names`, for a message.
pub(super) fn listed<'n>(names: impl IntoIterator<Item = &'n str>) -> String {
    text::some_of(Vec::from_iter(names).into_iter().map(|name| text::shorten(name, 40)), 20)
}
