//! Values as Python prints them, which is how pandas and Python's `csv` module fill a cell.

use crate::data::limits;
use crate::data::node::{Node, check_distinct, quoted};

type Result<T> = std::result::Result<T, String>;

/// Tuples, sets and NumPy arrays become lists.
pub(in crate::data) fn parse(text: &str) -> Result<Node<'static>> {
    let mut parser = Parser { rest: text };
    let value = parser.value(0)?;
    if parser.rest.trim().is_empty() { Ok(value) } else { Err(parser.unexpected()) }
}

/// Whether `text` is a list, a tuple or a set that holds some text.
pub(in crate::data) fn is_list_of_texts(text: &str) -> bool {
    let is_text = |item: &Node<'_>| matches!(item, Node::Text(_));
    text.trim_start().starts_with(['[', '(', '{'])
        && matches!(parse(text), Ok(Node::List(items)) if items.iter().any(is_text))
}

/// Whether `word` is one of the ways in which Python and pandas print "no value".
pub(in crate::data) fn is_missing(word: &str) -> bool {
    matches!(word, "None" | "nan" | "NaN" | "NaT" | "<NA>")
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn value(&mut self, depth: usize) -> Result<Node<'static>> {
        limits::check_depth(depth)?;
        self.rest = self.rest.trim_start();
        for quote in ['\'', '"'] {
            if self.take(quote) {
                return self.string(quote).map(|text| Node::Text(text.into()));
            }
        }
        for (open, close) in [('[', ']'), ('(', ')'), ('{', '}')] {
            if self.take(open) {
                return self.collection(close, depth + 1);
            }
        }
        let before = self.rest;
        let word = self.word();
        if (word == "array" || word.starts_with("np.")) && self.take('(') {
            return self.wrapped(depth + 1);
        }
        // NumPy prints 1.0 as `1.`.
        let number = word.strip_suffix('.').unwrap_or(word);
        match word {
            "True" | "np.True_" => Ok(Node::Bool(true)),
            "False" | "np.False_" => Ok(Node::Bool(false)),
            "..." => Err("NumPy left items out of it: save the array with `.tolist()`".into()),
            _ if is_missing(word) => Ok(Node::Null),
            _ if number.parse::<serde_json::Number>().is_ok() => {
                Ok(Node::Number(number.to_owned().into()))
            }
            _ => Err(Parser { rest: before }.unexpected()),
        }
    }

    /// The rest of `np.str_('a')` or `array([1], dtype=object)`.
    fn wrapped(&mut self, depth: usize) -> Result<Node<'static>> {
        let value = self.value(depth)?;
        match self.rest.split_once(')') {
            Some((more, rest)) if more.is_empty() || more.contains("dtype=") => self.rest = rest,
            _ => return Err(self.unexpected()),
        }
        Ok(value)
    }

    fn collection(&mut self, close: char, depth: usize) -> Result<Node<'static>> {
        let (mut items, mut fields) = (Vec::new(), Vec::new());
        // NumPy puts only space between items. Both ways in one list mean that a comma was lost.
        let mut has_commas = None;
        loop {
            self.rest = self.rest.trim_start();
            if self.take(close) {
                break;
            }
            let value = self.value(depth)?;
            if close == '}' && items.is_empty() && self.take_after_space(':') {
                fields.push((value.shown().into(), self.value(depth)?));
            } else if fields.is_empty() {
                items.push(value);
            } else {
                return Err(self.unexpected());
            }
            let has_comma = self.take_after_space(',');
            let is_last = self.rest.trim_start().starts_with(close);
            let is_apart =
                has_comma || (close == ']' && self.rest.starts_with(char::is_whitespace));
            if !(is_last || is_apart && *has_commas.get_or_insert(has_comma) == has_comma) {
                return Err(self.unexpected());
            }
            // Brackets around one value make no tuple.
            if close == ')' && is_last && !has_comma && items.len() == 1 {
                return Err(self.unexpected());
            }
        }
        check_distinct(&fields)?;
        Ok(if close == '}' && items.is_empty() { Node::Map(fields) } else { Node::List(items) })
    }

    fn string(&mut self, quote: char) -> Result<String> {
        let mut text = String::new();
        loop {
            let end = self.rest.find([quote, '\\']).ok_or("a quote does not close")?;
            text.push_str(&self.rest[..end]);
            self.rest = &self.rest[end..];
            if self.take(quote) {
                return Ok(text);
            }
            self.take('\\');
            text.push(self.escaped()?);
        }
    }

    /// The character that a backslash and what follows it stand for.
    fn escaped(&mut self) -> Result<char> {
        let plain = [('n', '\n'), ('r', '\r'), ('t', '\t'), ('\\', '\\'), ('\'', '\''), ('"', '"')];
        if let Some((_, meant)) = plain.into_iter().find(|(letter, _)| self.take(*letter)) {
            return Ok(meant);
        }
        let coded = [('x', 2), ('u', 4), ('U', 8)];
        let Some((_, length)) = coded.into_iter().find(|(letter, _)| self.take(*letter)) else {
            return Ok('\\');
        };
        let (digits, rest) = self.rest.split_at_checked(length).unwrap_or_default();
        let meant = u32::from_str_radix(digits, 16).ok().and_then(char::from_u32);
        let meant =
            meant.ok_or_else(|| format!("the escape at {} is no character", quoted(self.rest)))?;
        self.rest = rest;
        Ok(meant)
    }

    fn word(&mut self) -> &'a str {
        let ends = |c: char| !(c.is_ascii_alphanumeric() || "_.+-<>".contains(c));
        let word;
        (word, self.rest) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
        word
    }

    fn take(&mut self, mark: char) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn take_after_space(&mut self, mark: char) -> bool {
        self.rest.trim_start().strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn unexpected(&self) -> String {
        match self.rest.trim() {
            "" => "it ends too early".into(),
            rest => format!("it cannot be read from {} on", quoted(rest)),
        }
    }
}
