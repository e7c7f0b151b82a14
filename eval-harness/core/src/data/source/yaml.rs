//! YAML, read from the parser's events so that scalars stay as typed and rows keep their lines.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use granit_parser::{Event, Parser, ScalarStyle, StrInput};

use super::reader::{Fault, Sink, Wanted, into_row};
use crate::data::limits;
use crate::data::node::{Fields, Node, check_distinct, keys_of};

/// What aliases may add to a file, in bytes of memory.
const COPY_LIMIT: usize = 512 << 20;

pub(super) fn read(text: &str, wanted: Wanted<'_>, sink: Sink<'_>) -> Result<(), Fault> {
    let mut reader =
        Reader { text, parser: Parser::new_from_str(text), anchors: HashMap::new(), copied: 0 };
    loop {
        let (event, line) = reader.next()?;
        let document = match event {
            Event::StreamEnd { .. } => return Ok(()),
            event if event.is_node() => reader.value(event, line, 0)?,
            _ => continue,
        };
        for row in rows(document, wanted)? {
            let fields = limits::check_row_size(row.size).and_then(|()| into_row(row.node()?));
            if sink(row.line, fields).is_break() {
                return Ok(());
            }
        }
    }
}

fn rows<'a>(document: Value<'a>, wanted: Wanted<'_>) -> Result<Vec<Value<'a>>, Fault> {
    let holder = match &document.content {
        Content::Scalar(node) if node.is_absent() => return Ok(Vec::new()),
        Content::Map(entries) => {
            let keys: Vec<_> = entries.iter().map(|(key, _)| &**key).collect();
            let lists: Vec<_> = (entries.iter().enumerate())
                .filter_map(|(at, (_, value))| Some((at, value.first_keys()?)))
                .collect();
            check_distinct(&keys_of(entries))
                .and_then(|()| wanted.key_of_rows(&keys, &lists))
                .map_err(|cause| (document.line, cause))?
        }
        _ => None,
    };
    let holder = match (holder, document) {
        (Some(at), Value { content: Content::Map(mut entries), .. }) => entries.swap_remove(at).1,
        (_, document) => document,
    };
    Ok(match holder.content {
        Content::List(rows) => rows,
        _ => vec![holder],
    })
}

#[derive(Clone)]
struct Value<'a> {
    line: u32,
    /// Roughly the bytes it takes, and how deep it goes, with aliases expanded.
    size: usize,
    height: usize,
    content: Content<'a>,
}

type Entries<'a> = Vec<(Cow<'a, str>, Value<'a>)>;

#[derive(Clone)]
enum Content<'a> {
    Scalar(Node<'a>),
    List(Vec<Value<'a>>),
    Map(Entries<'a>),
}

impl<'a> Value<'a> {
    fn first_keys(&self) -> Option<Fields<'a>> {
        let Content::List(items) = &self.content else { return None };
        let Content::Map(entries) = &items.first()?.content else { return None };
        Some(keys_of(entries))
    }

    fn node(&self) -> Result<Node<'a>, String> {
        Ok(match &self.content {
            Content::Scalar(node) => node.clone(),
            Content::List(items) => {
                Node::List(items.iter().map(Self::node).collect::<Result<_, _>>()?)
            }
            Content::Map(entries) => {
                let fields = entries.iter().map(|(key, value)| Ok((key.clone(), value.node()?)));
                let fields = fields.collect::<Result<_, String>>()?;
                check_distinct(&fields)?;
                Node::Map(fields)
            }
        })
    }
}

struct Reader<'a> {
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Value<'a>>,
    copied: usize,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, u32), Fault> {
        loop {
            return match self.parser.next_event() {
                None => Err((1, "the YAML ends early".into())),
                Some(Err(error)) => {
                    Err((error.marker().line() as u32, format!("invalid YAML: {}", error.info())))
                }
                Some(Ok((mut event, span))) => match &mut event {
                    // The parser spells a value that was left out as `~`.
                    Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. }
                        if value == "~" && span.slice(self.text) != Some("~") =>
                    {
                        *value = Cow::Borrowed("");
                        Ok((event, span.start.line() as u32))
                    }
                    Event::SequenceEnd { .. }
                    | Event::MappingEnd { .. }
                    | Event::StreamEnd { .. } => Ok((event, span.start.line() as u32)),
                    other if !other.is_node() => continue,
                    _ => Ok((event, span.start.line() as u32)),
                },
            };
        }
    }

    fn value(&mut self, event: Event<'a>, line: u32, depth: usize) -> Result<Value<'a>, Fault> {
        let check_depth = |depth: usize| {
            // Rows may lie in a list under a key, two levels down.
            limits::check_depth(depth.saturating_sub(2)).map_err(|cause| (line, cause))
        };
        check_depth(depth)?;
        let anchor = event.anchor_id();
        let (mut size, mut height) = (size_of::<Value<'_>>(), 0);
        let mut child = |reader: &mut Self| match reader.next()? {
            (event, line) if event.is_node() => {
                let value = reader.value(event, line, depth + 1)?;
                (size, height) = (size + value.size, height.max(value.height + 1));
                Ok::<_, Fault>(Some(value))
            }
            _ => Ok(None),
        };
        let content = match event {
            Event::Scalar { value, style, tag, .. } => {
                size += value.len();
                let is_text = tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                Content::Scalar(match style {
                    ScalarStyle::Plain { .. } if !is_text => Node::Plain(value),
                    _ => Node::Text(value),
                })
            }
            Event::SequenceStart { .. } => {
                let mut items = Vec::new();
                while let Some(item) = child(self)? {
                    items.push(item);
                }
                Content::List(items)
            }
            Event::MappingStart { .. } => {
                let mut pairs = Vec::new();
                while let Some(key) = child(self)? {
                    pairs.extend(child(self)?.map(|value| (key, value)));
                }
                Content::Map(entries(pairs)?)
            }
            alias => {
                let known = alias.alias_id().and_then(|id| self.anchors.get(&id));
                let known = known.ok_or((line, "the alias refers to no finished value".into()))?;
                check_depth(depth + known.height)?;
                let value = Value { line, ..known.clone() };
                return self.copy(&value).map(|()| value);
            }
        };
        let value = Value { line, size, height, content };
        if let Some(anchor) = anchor {
            self.copy(&value)?;
            self.anchors.insert(anchor, value.clone());
        }
        Ok(value)
    }

    fn copy(&mut self, value: &Value<'_>) -> Result<(), Fault> {
        self.copied += value.size;
        let check = if self.copied > COPY_LIMIT {
            Err(format!("aliases expand past the limit of {} MiB", COPY_LIMIT >> 20))
        } else {
            limits::check_row_size(value.size)
        };
        check.map_err(|cause| (value.line, cause))
    }
}

/// A mapping's own entries, then those that `<<` brings in.
fn entries<'a>(pairs: Vec<(Value<'a>, Value<'a>)>) -> Result<Entries<'a>, Fault> {
    let (mut entries, mut merged) = (Vec::new(), Vec::new());
    for (key, value) in pairs {
        match key.content {
            Content::Scalar(Node::Plain(name)) if name == "<<" => match value.content {
                Content::List(values) => merged.extend(values),
                _ => merged.push(value),
            },
            Content::Scalar(Node::Plain(name) | Node::Text(name)) => entries.push((name, value)),
            _ => {
                let cause = "a key is not text: put quotes around a value such as {{name}}";
                return Err((key.line, cause.into()));
            }
        }
    }
    if !merged.is_empty() {
        let mut taken: HashSet<_> = entries.iter().map(|(key, _)| key.clone()).collect();
        for value in merged {
            let Content::Map(more) = value.content else {
                return Err((value.line, "`<<` merges only mappings".into()));
            };
            check_distinct(&keys_of(&more)).map_err(|cause| (value.line, cause))?;
            entries.extend(more.into_iter().filter(|(key, _)| taken.insert(key.clone())));
        }
    }
    Ok(entries)
}
