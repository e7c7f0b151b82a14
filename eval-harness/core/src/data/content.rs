//! Dividing a row of a user's own type into input and grading, and what is kept of it for reports.

use std::collections::HashMap;

use serde_json::Value;

use super::convert::unpack_if_json;
use super::info::Shown;
use super::node::{Fields, Node, with_field};
use super::spelling;
use crate::fingerprint::Fingerprint;
use crate::sort::sort_by_key;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Input,
    Expected,
    /// Grading that is not the right answer, such as a rubric or a tolerance.
    Check,
}

fn role(column: &str, expected: &[&str]) -> Role {
    const ANSWERS: &[&str] = &[
        "expected",
        "answer",
        "target",
        "reference",
        "groundtruth",
        "correctanswer",
        "bestanswer",
    ];
    const CHECKS: &[&str] = &["wrong", "mustinclude", "mustnotinclude", "incorrectanswer"];
    // Taking input for grading would let `--rescore` use outputs of another input.
    const SETTINGS: &[&str] = &["lang", "language", "locale", "choices", "options", "format"];
    let name = spelling::folded(column);
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    if !expected.is_empty() {
        let is_named = expected.iter().any(|it| spelling::same(it, column));
        return if is_named { Role::Expected } else { Role::Input };
    }
    match name.as_str() {
        "label" | "labels" | "gold" | "ideal" => Role::Expected,
        "criterion" | "criteria" | "rubric" | "scorer" | "tolerance" => Role::Check,
        _ if starts(CHECKS) => Role::Check,
        _ if starts(ANSWERS) && !SETTINGS.iter().any(|it| name.ends_with(it)) => Role::Expected,
        _ => Role::Input,
    }
}

/// The text of a row whose type cannot be written back.
pub(super) struct Kept {
    input: Box<str>,
    /// JSON, as text because a tree is many times larger.
    expected: Option<Box<str>>,
    declared: Option<Box<Declared>>,
    pub(super) input_without_id: Option<Fingerprint>,
    pub(super) is_bare: bool,
}

/// What a row says must fail.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Declared {
    pub wrong: Vec<Value>,
    pub must_not_include: Vec<String>,
}

impl Declared {
    /// Takes these columns from `fields`, if they are there.
    pub(super) fn update(&mut self, fields: &Fields<'_>) {
        for (key, node) in fields.iter().filter(|(_, node)| !node.is_absent()) {
            let items = || {
                let mut node = node.clone();
                unpack_if_json(&mut node);
                if let Node::List(items) = node { items } else { vec![node] }
            };
            match key.as_bytes().first().map(u8::to_ascii_lowercase) {
                Some(b'w') if spelling::same(key, "wrong") => {
                    self.wrong = items().iter().map(Node::to_json).collect();
                }
                Some(b'm') if spelling::same(key, "must_not_include") => {
                    self.must_not_include = items().iter().map(Node::shown).collect();
                }
                _ => {}
            }
        }
    }
}

pub(super) struct Content {
    pub(super) input: Fingerprint,
    pub(super) grading: Fingerprint,
    pub(super) kept: Kept,
}

/// Divides rows, remembering each column's role and folded name.
pub(super) struct Divider {
    expected: &'static [&'static str],
    known: HashMap<String, (Role, String)>,
}

impl Divider {
    pub(super) fn new(expected: &'static [&'static str]) -> Self {
        Self { expected, known: Default::default() }
    }

    /// Also gives the text to name the row after. `fields` are those that the type read.
    pub(super) fn divide<'f>(
        &mut self,
        fields: &'f Fields<'_>,
        mut declared: Declared,
    ) -> (Content, Option<&'f Node<'f>>) {
        let (mut input, mut grading) = Default::default();
        let (mut inputs, mut answers) = (Vec::new(), Vec::new());
        let (mut without_id, mut has_id, mut has_checks) = (Fingerprint::default(), false, false);
        for (key, node) in fields.iter().filter(|(_, node)| !matches!(node, Node::Null)) {
            if !self.known.contains_key(&**key) {
                self.known
                    .insert(key.to_string(), (role(key, self.expected), spelling::folded(key)));
            }
            let (role, folded) = &self.known[&**key];
            let all = if *role == Role::Input { &mut input } else { &mut grading };
            let value = node.fingerprint();
            *all = with_field(*all, folded, value);
            match role {
                Role::Input => {
                    inputs.push((&**key, node));
                    if folded == "id" {
                        has_id = true;
                    } else {
                        without_id = with_field(without_id, folded, value);
                    }
                }
                Role::Expected => answers.push((&**key, node)),
                Role::Check => has_checks |= folded != "wrong",
            }
        }
        if inputs.len() > 1 {
            sort_by_key(&mut inputs, |(key, _)| &self.known[*key].1);
        }
        let shown = match inputs[..] {
            [(_, only)] => only.shown(),
            _ => {
                let lines = inputs.iter().map(|(key, node)| format!("{key}: {}", node.shown()));
                lines.collect::<Vec<_>>().join("\n")
            }
        };
        let expected = match answers[..] {
            [] => None,
            [(_, only)] => Some(only.to_json()),
            _ => Some(super::node::object(&mut answers.iter().copied())),
        };
        declared.update(fields);
        let kept = Kept {
            input: shown.into(),
            expected: expected.map(|json| json.to_string().into()),
            declared: (declared != Declared::default()).then(|| Box::new(declared)),
            input_without_id: (has_id && inputs.len() > 1).then_some(without_id),
            is_bare: answers.len() == 1 && !has_checks && inputs.len() <= 1 + usize::from(has_id),
        };
        let asked = inputs.iter().find(|(key, _)| {
            matches!(
                &*self.known[*key].1,
                "input" | "inputs" | "question" | "prompt" | "query" | "message"
            )
        });
        let longest = || inputs.iter().max_by_key(|(_, node)| words(node).len());
        (Content { input, grading, kept }, asked.or_else(longest).map(|(_, node)| *node))
    }
}

/// The longest text in `node`.
pub(super) fn words<'n>(node: &'n Node<'_>) -> &'n str {
    let longest = |texts: &mut dyn Iterator<Item = &'n str>| {
        texts.max_by_key(|text| (text.len(), *text)).unwrap_or_default()
    };
    match node {
        Node::Text(text) | Node::Cell(text) => text,
        Node::List(items) => longest(&mut items.iter().map(words)),
        Node::Map(fields) => longest(&mut fields.iter().map(|(_, node)| words(node))),
        _ => "",
    }
}

impl Kept {
    pub(super) fn shown(&self) -> Shown {
        let expected = match self.expected() {
            Some(Value::String(text)) => text,
            _ => self.expected.as_deref().unwrap_or_default().to_owned(),
        };
        Shown { input: self.input.to_string(), expected }
    }

    pub(super) fn expected(&self) -> Option<Value> {
        serde_json::from_str(self.expected.as_deref()?).ok()
    }

    pub(super) fn declared(&self) -> Declared {
        self.declared.as_deref().cloned().unwrap_or_default()
    }
}
