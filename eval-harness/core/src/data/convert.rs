//! Giving an untyped value the type that a field asks for.

use std::borrow::Cow;

use super::mistake::{Kind, Mistake};
use super::node::{Fields, Node, quoted};
use super::source::{json, python};
use super::spelling;

#[derive(Clone, Copy)]
pub(super) enum Want {
    Any,
    Text,
    Bool,
    Whole,
    Real,
    Unit,
    List,
    Map,
    Struct(&'static [&'static str]),
    Enum(&'static [&'static str]),
}

/// Rewrites `node` as what is wanted, so that its fingerprint is the same from any format.
pub(super) fn convert(node: &mut Node<'_>, want: Want) -> Result<(), Mistake> {
    let refuse = |node: &Node<'_>, what: &str| {
        Mistake::new(format_args!("{} is not {what}", node.described()))
    };
    match (want, &mut *node) {
        (Want::Struct(fields), Node::Probe) => {
            return Err(Mistake::of(Kind::WantsStruct(fields), ""));
        }
        (Want::Map, Node::Probe) => return Err(Mistake::of(Kind::WantsMap, "")),
        (Want::Any, Node::Plain(text)) => {
            let text = Node::Text(text.clone());
            *node = node.literal().unwrap_or(text);
        }
        (Want::Any, Node::Cell(_)) => unpack_if_json(node),
        (Want::Any, _) | (Want::Text, Node::Text(_)) | (Want::Map, Node::Map(_)) => {}
        (Want::Text, Node::Cell(text) | Node::Plain(text) | Node::Number(text)) => {
            *node = Node::Text(std::mem::take(text));
        }
        (Want::Text, Node::Bool(truth)) => *node = Node::Text(truth.to_string().into()),
        (Want::Text, _) => return Err(refuse(node, "text")),
        (Want::Bool, _) => {
            *node = Node::Bool(node.truth().ok_or_else(|| refuse(node, "true or false"))?);
        }
        (Want::Whole, _) => {
            let text = node.text().unwrap_or_default().trim();
            let digits = text.strip_suffix(".0").unwrap_or(text);
            if digits.parse::<i128>().is_err() && digits.parse::<u128>().is_err() {
                return Err(refuse(node, "a whole number, written with digits alone"));
            }
            *node = Node::Number(digits.to_owned().into());
        }
        (Want::Real, _) => {
            let real = node.text().and_then(|text| text.trim().parse::<f64>().ok());
            let real = real.filter(|real| real.is_finite());
            let real = real.ok_or_else(|| refuse(node, "a number, written as in 1234.5"))?;
            *node = Node::Number(format!("{real:?}").into());
        }
        (Want::Unit, absent) if absent.is_absent() => *absent = Node::Null,
        (Want::Unit, _) => return Err(refuse(node, "empty")),
        (Want::List, _) => to_list(node)?,
        (Want::Struct(known), Node::Map(fields)) => respell(fields, known)?,
        (Want::Map | Want::Struct(_), Node::Cell(text)) if text.trim_start().starts_with('{') => {
            *node = parse_cell(text)?;
            convert(node, want)?;
        }
        (Want::Map, blank) if blank.is_blank() => *blank = Node::Map(Vec::new()),
        (Want::Map | Want::Struct(_), _) => return Err(refuse(node, "an object")),
        (Want::Enum(variants), _) => {
            unpack_if_json(node);
            if let Some(text) = node.text() {
                *node = Node::Text(variant(text, variants));
            }
        }
    }
    Ok(())
}

/// Only case and the space around it are forgiven: `A+` is not `A`.
fn variant(text: &str, variants: &[&'static str]) -> Cow<'static, str> {
    let folded = text.trim().to_lowercase();
    let mut alike = variants.iter().filter(|variant| variant.to_lowercase() == folded);
    match (alike.next(), alike.next()) {
        (Some(only), None) => Cow::Borrowed(only),
        _ => Cow::Owned(text.to_owned()),
    }
}

/// Replaces a cell that is a JSON list or object with its content.
pub(super) fn unpack_if_json(node: &mut Node<'_>) {
    if let Node::Cell(text) = node
        && text.trim_start().starts_with(['[', '{'])
        && let Ok(inside) = json::parse(text)
    {
        *node = inside.into_owned();
    }
}

/// Replaces a cell that is a list or an object, in JSON or as Python prints it, with its content.
pub(super) fn unpack(node: &mut Node<'_>) {
    if let Node::Cell(text) = node
        && text.trim_start().starts_with(['[', '{'])
        && let Ok(inside) = parse_cell(text)
        // A set has no order, so it is no list.
        && matches!(inside, Node::List(_)) == text.trim_start().starts_with('[')
    {
        *node = inside;
    }
}

/// A value written in JSON, or as Python prints it.
pub(super) fn parse_cell(text: &str) -> Result<Node<'static>, String> {
    let in_json = json::parse(text).map(Node::into_owned);
    in_json.or_else(|json_cause| {
        let is_python = text.contains('\'') || text.contains(" ... ");
        python::parse(text).map_err(|cause| if is_python { cause } else { json_cause })
    })
}

/// A cell or an unquoted value that is no list is a list of one.
pub(super) fn to_list(node: &mut Node<'_>) -> Result<(), Mistake> {
    *node = match &*node {
        Node::List(_) => return Ok(()),
        _ if node.is_absent() => Node::List(Vec::new()),
        Node::Cell(text) if text.trim_start().starts_with('[') => {
            parse_cell(text).map_err(|cause| not_a_list(text, &cause))?
        }
        Node::Cell(text) if python::is_list_of_texts(text) => {
            return Err(not_a_list(text, "save a tuple or a set as a list"));
        }
        _ if node.text().is_some() => Node::List(vec![node.clone()]),
        _ => return Err(Mistake::new(format_args!("{} is not a list", node.described()))),
    };
    Ok(())
}

pub(super) fn not_a_list(text: &str, cause: &str) -> Mistake {
    Mistake::new(format_args!(r#"{} is not a list such as ["a", "b"]: {cause}"#, quoted(text)))
}

/// Gives keys the spelling of the fields they stand for, and refuses one that is a slip for a
/// field which would otherwise be left empty.
fn respell(fields: &mut Fields<'_>, known: &'static [&'static str]) -> Result<(), Mistake> {
    let mut strangers = Vec::new();
    for (at, (key, _)) in fields.iter_mut().enumerate() {
        match spelling::find(key, known) {
            Some(field) => *key = Cow::Borrowed(field),
            None => strangers.push(at),
        }
    }
    if strangers.is_empty() {
        return Ok(());
    }
    for field in known.iter().filter(|field| fields.iter().all(|(key, _)| key != *field)) {
        let mut keys = strangers.iter().map(|at| &fields[*at].0);
        if let Some(key) = keys.find(|key| spelling::is_slip(key, field)) {
            return Err(slip(field).inside(key));
        }
    }
    Ok(())
}

pub(super) fn slip(meant: &str) -> Mistake {
    Mistake::new(format_args!(
        "nothing reads it, and `{meant}` is not given: correct the name or, if it is another \
         column, add a field for it to the row type"
    ))
}
