//! What each column of a set means to the harness, and the labels that a row gives itself.

use std::collections::HashMap;

use super::convert::{not_a_list, parse_cell, slip, unpack};
use super::info::Labels;
use super::meaning::Meaning;
use super::mistake::Mistake;
use super::node::{Fields, Node};
use super::request::Columns;
use super::source::python;
use super::{name, spelling};

#[derive(Clone, Copy, PartialEq)]
enum Label {
    Id,
    Name,
    Tags,
    Critical,
    Source,
    Rationale,
    Ignore,
    /// Stands in for `rationale`.
    Note,
    /// Stands in for `source`.
    SourceFile,
}

pub(super) const LABELS: &[&str] = &["id", "tags", "critical", "source", "rationale", "ignore"];

pub(super) struct Column {
    pub(super) name: String,
    /// The field of a user's type that it fills, if the type lists its fields.
    pub(super) field: Option<&'static str>,
    /// What it is to the built-in row.
    pub(super) meaning: Option<Meaning>,
    /// Whether the harness has a use for it, so that the row type need not.
    pub(super) is_label: bool,
    label: Option<Label>,
    is_id: bool,
    is_group: bool,
    slice: Option<usize>,
}

/// The columns seen so far. Rows mostly repeat the keys of the row before, which costs no look-up.
pub(super) struct Header {
    settings: Columns,
    fields: &'static [&'static str],
    pub(super) is_built_in: bool,
    columns: Vec<Column>,
    places: HashMap<String, usize>,
    current: Vec<usize>,
    /// The columns that the settings name, and that were found inside `metadata`.
    in_metadata: Vec<&'static str>,
}

/// What a row says about itself.
#[derive(Default)]
pub(super) struct Labelled {
    pub(super) id: Option<String>,
    pub(super) labels: Option<Box<Labels>>,
    /// Columns that cannot be labels, which is fine if the row type has its own use for them.
    pub(super) refused: Vec<Mistake>,
}

impl Header {
    pub(super) fn own_type(settings: Columns, fields: &'static [&'static str]) -> Self {
        let (columns, places, current, in_metadata) = Default::default();
        Self { settings, fields, is_built_in: false, columns, places, current, in_metadata }
    }

    pub(super) fn built_in(settings: Columns) -> Self {
        Self { is_built_in: true, ..Self::own_type(settings, &[]) }
    }

    /// Makes `fields` the current row.
    pub(super) fn enter(&mut self, fields: &Fields<'_>) {
        self.current.resize(fields.len(), usize::MAX);
        for (place, (key, _)) in self.current.iter_mut().zip(fields) {
            if *place < self.columns.len() && *self.columns[*place].name == **key {
                continue;
            }
            *place = *self.places.entry(key.to_string()).or_insert_with(|| {
                self.columns.push(Column::new(key, self.settings, self.fields, self.is_built_in));
                self.columns.len() - 1
            });
        }
    }

    /// The column of the current row's field number `at`.
    pub(super) fn column(&self, at: usize) -> &Column {
        &self.columns[self.current[at]]
    }

    pub(super) fn current_columns(&self) -> impl Iterator<Item = &Column> {
        self.current.iter().map(|place| &self.columns[*place])
    }

    pub(super) fn current_names(&self) -> impl Iterator<Item = &str> {
        self.current_columns().map(|column| &*column.name)
    }

    pub(super) fn labels(&mut self, fields: &Fields<'_>) -> Result<Labelled, Mistake> {
        let mut row = Labelled::default();
        let (mut name, mut given) = (None, 0_u16);
        if !self.settings.slice_by.is_empty() || self.settings.group_by.is_some() {
            row.labels = Some(Box::new(self.slices(fields)));
        }
        for (at, (key, node)) in fields.iter().enumerate() {
            let column = self.column(at);
            if !column.is_label {
                continue;
            }
            if let Some(label) = column.label.filter(|label| *label != Label::Note) {
                if given & 1 << label as u8 != 0 {
                    return Err(Mistake::new("another column has the same name").inside(key));
                }
                given |= 1 << label as u8;
            }
            if node.is_absent() {
                continue;
            }
            if column.is_id {
                row.id = id(node).map_err(|mistake| mistake.inside(key))?;
            }
            match column.label {
                None | Some(Label::Id) => {}
                Some(Label::Name) if self.settings.id.is_none() => {
                    name = id(node).map_err(|mistake| mistake.inside(key))?;
                }
                Some(label) => {
                    if let Err(mistake) = set(row.labels.get_or_insert_default(), label, node) {
                        row.refused.push(mistake.inside(key));
                    }
                }
            }
        }
        if row.id.is_none() {
            row.id = name;
        }
        row.labels.take_if(|labels| **labels == Labels::default());
        Ok(row)
    }

    fn slices(&mut self, fields: &Fields<'_>) -> Labels {
        let Columns { slice_by, group_by, .. } = self.settings;
        let mut value = |name: &'static str, is_it: &dyn Fn(&Column) -> bool| {
            let node = match (0..fields.len()).find(|at| is_it(self.column(*at))) {
                Some(at) => fields[at].1.clone(),
                None => {
                    let node = in_metadata(fields, name)?;
                    if !self.in_metadata.contains(&name) {
                        self.in_metadata.push(name);
                    }
                    node
                }
            };
            (!node.is_absent()).then(|| node.shown().trim().to_owned())
        };
        let slices = (slice_by.iter().enumerate())
            .map(|(at, name)| (*name, value(name, &|it| it.slice == Some(at)).unwrap_or_default()))
            .collect();
        let group = group_by.and_then(|name| value(name, &|it| it.is_group));
        Labels { slices, group, ..Labels::default() }
    }

    /// A complaint for each column that the settings name and no row has.
    pub(super) fn absent(&self) -> Vec<String> {
        let Columns { id, slice_by, group_by, expected } = self.settings;
        let options = [
            ("id", id.as_slice()),
            ("slice_by", slice_by),
            ("group_by", group_by.as_slice()),
            ("expected", expected),
        ];
        let names = || self.columns.iter().map(|column| &*column.name);
        let mut complaints = Vec::new();
        for (option, wanted) in options {
            for name in wanted.iter().filter(|name| !self.in_metadata.contains(name)) {
                if !names().any(|column| spelling::same(column, name)) {
                    complaints.push(format!(
                        "`{option}` names the column `{name}`, and the set has only {}",
                        spelling::listed(names())
                    ));
                }
            }
        }
        complaints
    }
}

impl Column {
    fn new(name: &str, settings: Columns, fields: &[&'static str], is_built_in: bool) -> Self {
        let is = |other: &str| spelling::same(name, other);
        let label = match spelling::folded(name).as_str() {
            "id" => Some(Label::Id),
            "name" if is_built_in => Some(Label::Name),
            "tags" => Some(Label::Tags),
            "critical" => Some(Label::Critical),
            "source" => Some(Label::Source),
            "rationale" => Some(Label::Rationale),
            "ignore" => Some(Label::Ignore),
            "notes" | "note" | "comments" | "comment" | "description" if is_built_in => {
                Some(Label::Note)
            }
            "sourcefile" if is_built_in => Some(Label::SourceFile),
            _ => None,
        };
        let is_group = settings.group_by.is_some_and(is);
        let slice = settings.slice_by.iter().position(|other| is(other));
        // What groups or slices rows is shared by several, so it cannot name them.
        let is_shared = is_group || slice.is_some();
        let label = label.filter(|label| !(is_shared && matches!(label, Label::Id | Label::Name)));
        let is_id = settings.id.map_or(label == Some(Label::Id), is);
        let is_label = label.is_some() || is_id || is_shared;
        let field = spelling::find(name, fields);
        let meaning = is_built_in.then(|| Meaning::of(name)).flatten();
        Self { name: name.into(), field, meaning, is_label, label, is_id, is_group, slice }
    }
}

/// A column that nothing reads must not be a `critical` that was lost to a typing slip.
pub(super) fn check_unread(name: &str) -> Result<(), Mistake> {
    if spelling::is_slip(name, "critical") { Err(slip("critical").inside(name)) } else { Ok(()) }
}

fn in_metadata<'a>(fields: &Fields<'a>, name: &str) -> Option<Node<'a>> {
    let name = name.strip_prefix("metadata.").unwrap_or(name);
    let find = |fields: &Fields<'a>, name| {
        fields.iter().find(|(key, _)| spelling::same(key, name)).map(|(_, node)| node.clone())
    };
    let mut metadata = find(fields, "metadata")?;
    unpack(&mut metadata);
    if let Node::Map(inner) = metadata { find(&inner, name) } else { None }
}

fn id(node: &Node<'_>) -> Result<Option<String>, Mistake> {
    match node.text().map(str::trim) {
        Some("") => Ok(None),
        Some(id) => Ok(Some(name::from_id(id))),
        None => Err(format!("an id is text or a number, not {}", node.described()).into()),
    }
}

fn set(labels: &mut Labels, label: Label, node: &Node<'_>) -> Result<(), Mistake> {
    let refuse = |what| Mistake::new(format_args!("{} is not {what}", node.described()));
    let text = || Some(node.shown().trim().to_owned()).filter(|text| !text.is_empty());
    match label {
        Label::Id | Label::Name => {}
        Label::Tags => labels.tags = tags(node)?,
        Label::Source => labels.source = text(),
        Label::Rationale => labels.rationale = text(),
        Label::Note => labels.rationale = labels.rationale.take().or_else(text),
        Label::SourceFile => labels.source = labels.source.take().or_else(text),
        Label::Critical | Label::Ignore if text().is_none_or(|it| python::is_missing(&it)) => {}
        Label::Critical => labels.critical = node.truth().ok_or_else(|| refuse("true or false"))?,
        Label::Ignore => {
            labels.ignore = match (node.truth(), node.text()) {
                (Some(ignored), _) => ignored.then(String::new),
                (None, Some(_)) => text(),
                (None, None) => return Err(refuse("true, false or a reason")),
            }
        }
    }
    Ok(())
}

fn tags(node: &Node<'_>) -> Result<Vec<String>, Mistake> {
    let refuse = || Mistake::new(format_args!("{} is not a list of tags", node.described()));
    let all: Vec<&str> = match (node, node.text()) {
        (Node::List(items), _) => {
            items.iter().map(Node::text).collect::<Option<_>>().ok_or_else(refuse)?
        }
        (_, Some(text)) if text.trim_start().starts_with('[') || python::is_list_of_texts(text) => {
            return tags(&parse_cell(text).map_err(|cause| not_a_list(text, &cause))?);
        }
        (_, Some(text)) => text.split([',', ';', '\n']).collect(),
        _ => return Err(refuse()),
    };
    Ok(all.into_iter().map(str::trim).filter(|tag| !tag.is_empty()).map(str::to_owned).collect())
}
