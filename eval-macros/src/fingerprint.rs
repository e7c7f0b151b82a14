//! A digest of code that formatting and comments leave alone.
//!
//! It reads tokens one by one, since how the compiler prints a stream differs between versions.
//! Baselines store the digest: a change to the canonical text marks every case as edited.
//!
//! It leaves out what rustfmt may add, remove or reorder, and so misses an edit of that alone: a
//! semicolon or comma between two expressions, the braces of a closure's body, the space in `& &`,
//! a glob, or which imported name comes from which path.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use xxhash_rust::xxh64::xxh64;

enum Token {
    /// An identifier, keyword or literal.
    Word(String),
    Mark(char),
    Group(Delimiter, Vec<Token>),
}

use Token::{Group, Mark, Word};

pub(crate) fn fingerprint(code: TokenStream) -> u64 {
    let (mut tokens, mut text) = (Vec::new(), String::new());
    read(code, &mut tokens);
    write(&tokens, false, &mut text);
    xxh64(text.as_bytes(), 0)
}

/// Appends the tokens of `code`, without doc comments.
fn read(code: TokenStream, tokens: &mut Vec<Token>) {
    for tree in code {
        match tree {
            TokenTree::Ident(word) => tokens.push(Word(word.to_string())),
            TokenTree::Literal(literal) => tokens.push(Word(literal.to_string())),
            TokenTree::Punct(mark) => tokens.push(Mark(mark.as_char())),
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                read(group.stream(), tokens);
            }
            TokenTree::Group(group) => {
                let mut inner = Vec::new();
                read(group.stream(), &mut inner);
                let is_doc = matches!(&inner[..], [Word(name), Mark('='), ..] if name == "doc");
                match &tokens[..] {
                    [kept @ .., Mark('#')] | [kept @ .., Mark('#'), Mark('!')] if is_doc => {
                        tokens.truncate(kept.len());
                    }
                    _ => tokens.push(Group(group.delimiter(), inner)),
                }
            }
        }
    }
}

/// Appends the canonical text of the tokens of one group. Among match arms, where commas come and
/// go with braces, it has no commas.
fn write(tokens: &[Token], is_arm: bool, text: &mut String) {
    let has_arms = tokens.windows(2).any(|pair| matches!(pair, [Mark('='), Mark('>')]));
    let in_arms = has_arms || is_arm;
    let mut imported = Vec::new();
    let mut index = 0;
    while index < tokens.len() {
        let (before, after) = (&tokens[..index], &tokens[index + 1..]);
        match &tokens[index] {
            Word(word) if word == "use" && !matches!(after, [Mark('<'), ..]) => {
                let end = after.iter().position(|token| matches!(token, Mark(';')));
                let import = &after[..end.map_or(after.len(), |end| end + 1)];
                words(import, &mut imported);
                index += import.len();
            }
            Word(word) => {
                text.push_str(word);
                // `pair.0.1` holds the one literal `0.1`, and `pair.0 .1` holds two.
                if !matches!(after, [Mark('.'), ..]) {
                    text.push(' ');
                }
            }
            Mark(',') if in_arms => {}
            // A pattern's leading bar.
            Mark('|')
                if has_arms
                    && matches!(before, [] | [.., Mark(',') | Group(Delimiter::Brace, _)]) => {}
            Mark(mark) if is_optional(*mark, before, after) => {}
            Mark(mark) => text.push(*mark),
            Group(delimiter, inner) => write_group(*delimiter, inner, before, in_arms, text),
        }
        index += 1;
    }
    // rustfmt sorts imports, and the names within one.
    imported.sort_unstable();
    for word in imported {
        text.push_str(word);
        text.push(' ');
    }
}

fn write_group(
    delimiter: Delimiter,
    inner: &[Token],
    before: &[Token],
    in_arms: bool,
    text: &mut String,
) {
    let is_body = matches!(before, [.., Mark('|')] | [.., Mark('='), Mark('>')]);
    let is_vec = matches!(before, [.., Word(name), Mark('!')] if name == "vec");
    let (open, close) = match (delimiter, inner) {
        (Delimiter::Brace, [Group(Delimiter::Brace, nested)]) if is_body => {
            return write_group(delimiter, nested, before, in_arms, text);
        }
        (Delimiter::Brace, _) if is_body => return write(inner, in_arms, text),
        _ if is_vec => ('[', ']'),
        (
            Delimiter::Parenthesis,
            [Group(Delimiter::Parenthesis, nested)]
            | [Group(Delimiter::Parenthesis, nested), Mark(',')],
        ) if !nested.is_empty() && !nested.iter().any(|token| matches!(token, Mark(','))) => {
            return write_group(delimiter, nested, before, in_arms, text);
        }
        (Delimiter::Parenthesis, _) => ('(', ')'),
        (Delimiter::Brace, _) => ('{', '}'),
        _ => ('[', ']'),
    };
    text.push(open);
    write(inner, false, text);
    text.push(close);
}

/// Whether rustfmt may add or remove this mark.
fn is_optional(mark: char, before: &[Token], after: &[Token]) -> bool {
    match mark {
        ',' => matches!(after, [] | [Mark('>' | ';') | Group(Delimiter::Brace, _), ..]),
        // Only a last semicolon means something: it throws the block's value away.
        ';' => !after.is_empty() || ends_without_value(before),
        _ => false,
    }
}

fn ends_without_value(tokens: &[Token]) -> bool {
    let mut statements = tokens.rsplit(|token| matches!(token, Mark(';')));
    let Some(last) = statements.find(|statement| !statement.is_empty()) else { return true };
    let has = |keywords: [&str; 3]| {
        last.iter().any(|token| matches!(token, Word(word) if keywords.contains(&word.as_str())))
    };
    has(["return", "break", "continue"])
        || (matches!(last, [.., Group(Delimiter::Brace, _)]) && has(["for", "while", "loop"]))
}

fn words<'a>(tokens: &'a [Token], found: &mut Vec<&'a str>) {
    for token in tokens {
        match token {
            Word(word) => found.push(word),
            Group(_, inner) => words(inner, found),
            Mark(_) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    fn of(code: &str) -> u64 {
        super::fingerprint(code.parse().unwrap())
    }

    #[test]
    fn formatting_and_comments_change_nothing() {
        for (one, other) in [
            ("f(a, b)", "f(\n a, // first\n b, /* second */\n)"),
            ("let x = 1;", "/// Doc.\nlet x = 1;"),
            ("{ x }", "{ //! Doc.\n x }"),
            ("|a, b| a == b", "|a, b| { a == b }"),
            ("f(|| g(1), 2)", "f(|| { g(1) }, 2,)"),
            ("match x { A => a(), B => b }", "match x { A => { a() } B => { { b } }, }"),
            ("match x { A | B => 1, C => 2 }", "match x { | A | B => 1, | C => 2 }"),
            ("match x { A => return 1, }", "match x { A => { return 1; } }"),
            ("let Some(x) = y else { continue };", "let Some(x) = y else { continue; };"),
            ("Map::<A, B>::new()", "Map::<\nA,\nB,\n>::new()"),
            ("fn f<T>() where T: A {}", "fn f<T>() where T: A, {}"),
            ("use a::{b, c}; use d::e; f()", "use d::{e}; use a::{c, b,}; f()"),
            ("vec![1]", "vec!(1)"),
            ("(a + b) * c", "((a + b)) * c"),
            ("pair.0.1", "pair.0 .1"),
            ("for a in b {} c(); d()", "for a in b {}; c();; d()"),
            ("let f = |a| g(a); f(1)", "let f = |a| { g(a) }; f(1)"),
            ("match x { A => f::<B, C>() }", "match x { A => { f::<B, C>() } }"),
            ("a = -b", "a=-b"),
        ] {
            assert_eq!(of(one), of(other), "{one}");
        }
    }

    #[test]
    fn edits_change_it() {
        for (one, other) in [
            ("a == b", "a != b"),
            (r#"f("a b")"#, r#"f("a  b")"#),
            ("f(a, -b)", "f(a - b)"),
            ("f((a, b))", "f(a, b)"),
            ("f(())", "f()"),
            ("(a + b) * c", "a + b * c"),
            ("{ check() }", "{ check(); }"),
            ("if a { b(); } c();", "if a { b(); c(); }"),
            ("use a::exact as f; f()", "use a::contains as f; f()"),
            ("{ for a in b {} check() }", "{ for a in b {} check(); }"),
            ("x > 0.5", "x > 0.4"),
        ] {
            assert_ne!(of(one), of(other), "{one}");
        }
    }

    #[test]
    fn replacing_or_deleting_any_word_or_operator_changes_it() {
        let code = r#"{ use a :: exact ; let f = | o | o . trim ( ) ; match f ( & x ? ) {
            "a" | "b" if ! y => n * 2 > 0.5 , _ => exact ( z , 'c' ) . is_pass ( ) } }"#;
        let tokens: Vec<_> = code.split_whitespace().collect();
        let is_layout = |token: &str| token == "::" || "{}(),;".contains(token);
        for at in (0..tokens.len()).filter(|at| !is_layout(tokens[*at])) {
            for other in ["", "other", "-"] {
                let mut edited = tokens.clone();
                edited[at] = other;
                assert_ne!(of(&edited.join(" ")), of(code), "{} to {other:?}", tokens[at]);
            }
        }
    }

    #[test]
    fn the_digest_is_that_of_a_fixed_text() {
        let canonical = r#"{exact (route ("hi" ),Route ::Answer )}"#;
        let expected = xxhash_rust::xxh64::xxh64(canonical.as_bytes(), 0);
        assert_eq!(of(r#"{ exact(route("hi"), Route::Answer) }"#), expected);
    }
}
