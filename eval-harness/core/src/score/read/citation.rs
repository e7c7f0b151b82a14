//! Citations, whose numbers are never an answer.

/// A bracket that closes further on than this is no citation.
const LONGEST: usize = 120;
const LEADS: [&str; 9] =
    ["source", "doc", "ref", "cite", "citation", "see ", "p. ", "pp. ", "page "];
const HEADINGS: [&str; 4] = ["source", "sources", "references", "citations"];

/// What follows the citation that `text` opens with, if it opens with one.
pub(super) fn skip<'a>(before: &str, text: &'a str) -> Option<&'a str> {
    match text.chars().next()? {
        '\n' => source_list(text),
        'h' if text.starts_with("http://") || text.starts_with("https://") => {
            Some(text.trim_start_matches(|c: char| c.is_ascii_graphic() && c != ')'))
        }
        '【' => enclosed(text, '】').filter(|(inside, _)| inside.contains('†')).map(|it| it.1),
        '[' => {
            let (inside, rest) = enclosed(text, ']')?;
            (names_source(inside) || (is_numbering(inside) && !awaits_value(before)))
                .then_some(rest)
        }
        '(' => enclosed(text, ')').filter(|(inside, _)| names_source(inside)).map(|it| it.1),
        _ => None,
    }
}

fn enclosed(text: &str, close: char) -> Option<(&str, &str)> {
    let start = text.ceil_char_boundary(1);
    let end = text[..text.floor_char_boundary(LONGEST)].find(close)?;
    Some((&text[start..end], &text[end + close.len_utf8()..]))
}

/// As in `[2]`, `[1, 3]`, `[1-3]` and `[^2]`.
fn is_numbering(inside: &str) -> bool {
    let is_index = |it: &str| (1..=3).contains(&it.len()) && it.bytes().all(|b| b.is_ascii_digit());
    inside.trim_start_matches('^').split([',', '-', '–']).all(|it| is_index(it.trim()))
}

/// As in `[doc2]`, `(see page 4)` and `(Okafor, 2020)`.
fn names_source(inside: &str) -> bool {
    let lower = inside.to_ascii_lowercase();
    let is_led = |lead: &&str| {
        let rest = lower.strip_prefix(lead);
        rest.is_some_and(|rest| lead.ends_with(' ') || !rest.starts_with(char::is_alphabetic))
    };
    let is_year = |it: &str| it.parse().is_ok_and(|year: u16| (1800..2100).contains(&year));
    let is_dated = inside.rsplit_once(", ").is_some_and(|(authors, year)| {
        authors.starts_with(char::is_uppercase)
            && !authors.contains(char::is_numeric)
            && is_year(year)
    });
    is_dated || lower.contains(" et al") || LEADS.iter().any(is_led)
}

/// In "the answer is [42]" the brackets hold the answer.
fn awaits_value(before: &str) -> bool {
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(16))..];
    let near = near.trim_end_matches([' ', '\n', '$']);
    near.is_empty() || [":", "=", "√", " is", " are", " be"].iter().any(|end| near.ends_with(end))
}

/// Skips a line such as `[1] Annual report, 2021`, or `Sources:` with the list under it.
fn source_list(text: &str) -> Option<&str> {
    let line = text[1..].trim_start_matches(['#', '*', ' ']);
    let rest = line.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let word = &line[..line.len() - rest.len()];
    if HEADINGS.iter().any(|heading| heading.eq_ignore_ascii_case(word))
        && rest.trim_start_matches('*').starts_with([':', '\r', '\n'])
    {
        let mut rest = end_of_line(rest);
        loop {
            let item = rest.trim_start();
            let item = item.trim_start_matches(|c: char| c.is_ascii_digit());
            if !["- ", "* ", ". ", "["].iter().any(|bullet| item.starts_with(bullet)) {
                return Some(rest);
            }
            rest = end_of_line(item);
        }
    }
    let (inside, rest) = enclosed(line.starts_with('[').then_some(line)?, ']')?;
    (is_numbering(inside) && rest.starts_with([' ', ':'])).then(|| end_of_line(rest))
}

fn end_of_line(text: &str) -> &str {
    &text[text.find('\n').unwrap_or(text.len())..]
}
