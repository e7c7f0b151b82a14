//! The names of rows: safe as test names, and independent of a row's position.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::info::RowInfo;
use crate::fingerprint::Fingerprint;
use crate::sort::{sort, sort_by, sort_by_cached_key};

const ID_BYTES: usize = 80;
const SLUG_BYTES: usize = 40;

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || is_combining_mark(c)
}

fn digest(content: Fingerprint) -> String {
    format!("{:08x}", content.0 >> 32)
}

/// The name of a row that has an id.
pub(super) fn from_id(id: &str) -> String {
    if id.len() <= ID_BYTES && is_plain(id) {
        return id.to_owned();
    }
    let id: String = id.trim().nfc().collect();
    let (mut name, mut gap) = (String::new(), false);
    let mut chars = id.chars().peekable();
    while let Some(c) = chars.next() {
        let is_inner_dot = c == '.'
            && !gap
            && name.ends_with(is_letter)
            && chars.peek().is_some_and(|next| is_letter(*next));
        if !(is_letter(c) || matches!(c, '-' | '_') || is_inner_dot) {
            gap = !name.is_empty();
            continue;
        }
        if std::mem::take(&mut gap) {
            name.push('_');
        }
        name.push(c);
    }
    match name.len() {
        0 => digest(Fingerprint::of(&id)),
        1..=ID_BYTES => name,
        _ => {
            let head = &name[..name.floor_char_boundary(ID_BYTES - 9)];
            format!("{head}-{}", digest(Fingerprint::of(&id)))
        }
    }
}

fn is_plain(id: &str) -> bool {
    let mut rest = id.as_bytes();
    while let [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'_', later @ ..] = rest {
        rest = later;
    }
    rest.is_empty()
}

/// The name of a row that has no id: the first words of `text`, and a digest of `content`.
pub(super) fn from_content(text: &str, content: Fingerprint) -> String {
    let head = &text[..text.floor_char_boundary(4 * SLUG_BYTES)];
    let head = head.to_lowercase();
    let mut name = String::with_capacity(SLUG_BYTES + 9);
    for word in head.split(|c| !is_letter(c)).filter(|word| !word.is_empty()) {
        if name.len() + word.len() > SLUG_BYTES && !name.is_empty() {
            break;
        }
        name.push_str(&word[..word.floor_char_boundary(SLUG_BYTES)]);
        name.push('-');
    }
    name + &digest(content)
}

/// Tells apart the rows without ids that share a name, and returns the rows that still do: each
/// with the first row of that name.
pub(super) fn settle(rows: &mut [RowInfo], has_id: &[bool]) -> Vec<(usize, usize)> {
    let mut groups = namesakes(rows);
    if groups.iter().flatten().any(|at| !has_id[*at]) {
        for group in groups.iter().filter(|group| group.iter().all(|at| !has_id[*at])) {
            tell_apart(rows, group.clone());
        }
        groups = namesakes(rows);
    }
    let mut clashes: Vec<_> =
        groups.iter().flat_map(|group| group[1..].iter().map(|at| (*at, group[0]))).collect();
    sort(&mut clashes);
    clashes
}

/// Ranks the rows, and returns the groups that share an id.
fn namesakes(rows: &mut [RowInfo]) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..rows.len()).collect();
    sort_by(&mut order, |a, b| rows[*a].id.cmp(&rows[*b].id));
    for (rank, &at) in (0..).zip(&order) {
        rows[at].rank = rank;
    }
    let groups = order.chunk_by(|a, b| rows[*a].id == rows[*b].id);
    groups.filter(|group| group.len() > 1).map(<[usize]>::to_vec).collect()
}

/// Rows that differ get a second digest. Equal rows get numbers: it cannot matter which has which.
fn tell_apart(rows: &mut [RowInfo], mut group: Vec<usize>) {
    let content = |row: &RowInfo| row.input.then_fingerprint(row.grading);
    sort_by_cached_key(&mut group, |at| (content(&rows[*at]), rows[*at].labels.clone()));
    let contents: Vec<_> = group.iter().map(|at| (*at, content(&rows[*at]))).collect();
    for copies in contents.chunk_by(|a, b| a.1 == b.1) {
        for (copy, (at, content)) in copies.iter().enumerate() {
            if copies.len() < group.len() {
                rows[*at].id += &format!("-{}", digest(*content));
            }
            if copy > 0 {
                rows[*at].id += &format!("-{}", copy + 1);
            }
        }
    }
}
