//! Offering rows to a user's own type, which tells what it wants only by what it refuses.

use std::collections::HashMap;

use super::convert::unpack;
use super::deserializer::Feed;
use super::header::{self, Header};
use super::mistake::{Kind, Mistake};
use super::node::{Fields, Node};
use super::{phrases, row_files, spelling};

/// Deserializes one value of the type, and keeps it as the row at a place, if given one.
pub(super) type Decode<'d> = &'d mut dyn FnMut(Feed<'_, '_>, Option<usize>) -> Result<(), Mistake>;

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Struct(&'static [&'static str]),
    /// A map, or a struct with `flatten`.
    Map,
    /// An enum or a JSON value: what it reads may differ from row to row.
    Any,
}

/// How a type that lists no fields takes a column.
#[derive(Clone)]
enum Use {
    Unread,
    Read { spelt: String },
}

pub(super) struct OwnType<'d> {
    decode: Decode<'d>,
    shape: Shape,
    uses: HashMap<String, Use>,
    /// Whether it reads every column, as a map does; known once a row has been read.
    reads_all: Option<bool>,
}

/// A row on its way to being accepted.
#[derive(Default)]
struct Offer<'a> {
    fields: Fields<'a>,
    /// Empty cells stay out unless asked for, so that defaults apply as they do to a missing key.
    blanks: Fields<'a>,
    labels: Vec<String>,
    /// The cells that were offered as more than text, and the last of them as it was.
    retyped: Vec<usize>,
    undo: Option<Node<'a>>,
}

impl<'d> OwnType<'d> {
    pub(super) fn new(decode: Decode<'d>) -> Self {
        let answer = decode(Feed::new(&mut Node::Probe), None).err();
        let shape = match answer.as_ref().map(Mistake::kind) {
            Some(Kind::WantsStruct(fields)) => Shape::Struct(fields),
            Some(Kind::WantsMap) => Shape::Map,
            _ => Shape::Any,
        };
        Self { decode, shape, uses: HashMap::new(), reads_all: None }
    }

    pub(super) fn fields(&self) -> &'static [&'static str] {
        if let Shape::Struct(fields) = self.shape { fields } else { &[] }
    }

    /// The columns that the type is known to want.
    pub(super) fn wanted(&mut self) -> Vec<&'static str> {
        match self.offer(&mut Vec::new(), None).as_ref().map_err(Mistake::kind) {
            Err(Kind::Missing(first)) if self.fields().is_empty() => vec![first],
            _ => self.fields().to_vec(),
        }
    }

    /// Keeps the row, and returns the columns that the type read, as it read them.
    pub(super) fn read<'a>(
        &mut self,
        row: Fields<'a>,
        header: &Header,
        place: usize,
    ) -> Result<Fields<'a>, Mistake> {
        let unclear = phrases::unclear_lists(&row);
        let mut offer = self.prepare(row, header)?;
        let read = match self.shape {
            Shape::Struct(_) => self.negotiate(&mut offer, Some(place)),
            _ => self.read_unlisted(&mut offer, place),
        };
        read.map_err(|mistake| explain(mistake, header))?;
        offer.fields.retain(|(_, node)| !matches!(node, Node::Unread));
        // A type that takes the cell as text may split it in its own way.
        for (column, mistake) in unclear {
            let mut fields = offer.fields.iter();
            if fields
                .any(|(key, node)| spelling::same(key, column) && matches!(node, Node::List(_)))
            {
                return Err(mistake);
            }
        }
        Ok(offer.fields)
    }

    fn prepare<'a>(&self, row: Fields<'a>, header: &Header) -> Result<Offer<'a>, Mistake> {
        let mut offer = Offer::default();
        let is_struct = matches!(self.shape, Shape::Struct(_));
        for (at, (mut key, node)) in row.into_iter().enumerate() {
            let column = header.column(at);
            if column.field.is_some_and(|field| field != key) {
                phrases::check_no_assertion(&key, &node)?;
            }
            match (column.field, self.uses.get(&*key)) {
                (Some(field), _) => key = field.into(),
                (None, _) if is_struct && (column.is_label || node.is_blank()) => continue,
                (None, _) if is_struct => header::check_unread(&key)?,
                (None, Some(Use::Read { spelt })) if *spelt != key => key = spelt.clone().into(),
                _ if column.is_label => offer.labels.push(key.to_string()),
                _ => {}
            }
            let stays_out = node.is_blank() && self.reads_all != Some(true);
            if stays_out { &mut offer.blanks } else { &mut offer.fields }.push((key, node));
        }
        if is_struct {
            // A column that is there, though empty, was not misspelt as its neighbour.
            for (blank, _) in &offer.blanks {
                let is_known = |key: &str| self.fields().contains(&key);
                offer.fields.retain(|(key, _)| is_known(key) || !spelling::is_slip(key, blank));
            }
        }
        Ok(offer)
    }

    fn offer(&mut self, fields: &mut Fields<'_>, place: Option<usize>) -> Result<(), Mistake> {
        let mut node = Node::Map(std::mem::take(fields));
        row_files::forget();
        let result = (self.decode)(Feed::new(&mut node), place);
        if let Node::Map(after) = node {
            *fields = after;
        }
        result
    }

    fn negotiate(&mut self, offer: &mut Offer<'_>, place: Option<usize>) -> Result<(), Mistake> {
        // Each amendment uses something up, and each column has few. This bounds a fickle type.
        let mut tries = 4 * (offer.fields.len() + offer.blanks.len());
        loop {
            match self.offer(&mut offer.fields, place) {
                Err(mistake) if tries > 0 && offer.amend(&mistake) => tries -= 1,
                result => return result,
            }
        }
    }

    fn read_unlisted(&mut self, offer: &mut Offer<'_>, place: usize) -> Result<(), Mistake> {
        self.negotiate(offer, None)?;
        if self.reads_all.is_none() {
            let reads_all = self.reads(&offer.fields, offer.fields.len(), "\0");
            self.reads_all = Some(reads_all);
            if reads_all {
                offer.fields.append(&mut offer.blanks);
            }
        }
        let mut unread = Vec::new();
        for at in 0..offer.fields.len() {
            let key = offer.fields[at].0.to_string();
            match self.use_of(offer, at, &key) {
                Use::Read { spelt } => offer.fields[at].0 = spelt.into(),
                Use::Unread => {
                    header::check_unread(&key)?;
                    unread.push(key);
                }
            }
        }
        offer.fields.retain(|(key, _)| !unread.iter().any(|it| it == key));
        (offer.retyped, offer.undo) = (Vec::new(), None);
        self.negotiate(offer, Some(place))
    }

    fn use_of(&mut self, offer: &Offer<'_>, at: usize, key: &str) -> Use {
        let read = |spelt: &str| Use::Read { spelt: spelt.into() };
        if let Some(known) = self.uses.get(key) {
            return known.clone();
        }
        let snake = spelling::snake_case(key);
        let found = match [key, &snake].into_iter().find(|it| self.reads(&offer.fields, at, it)) {
            Some(spelt) => read(spelt),
            // An untagged enum may take the probe as another variant, so its silence proves nothing.
            None if self.shape == Shape::Any && !offer.labels.iter().any(|it| it == key) => {
                read(key)
            }
            None => Use::Unread,
        };
        if self.shape == Shape::Map || self.reads_all == Some(true) {
            self.uses.insert(key.into(), found.clone());
        }
        found
    }

    /// Whether the type, which accepts `fields`, minds what field `at` holds when it is called `key`.
    fn reads(&mut self, fields: &Fields<'_>, at: usize, key: &str) -> bool {
        let mut probe = fields.clone();
        probe.splice(at..fields.len().min(at + 1), [(key.to_owned().into(), Node::Probe)]);
        let answer = self.offer(&mut probe, None);
        answer.is_err_and(|mistake| !matches!(mistake.kind(), Kind::Unknown(_)))
    }
}

impl Offer<'_> {
    /// Changes the offer in answer to `mistake`, if there is a way.
    fn amend(&mut self, mistake: &Mistake) -> bool {
        match (mistake.kind(), mistake.column()) {
            (Kind::Missing(name), None) => self.supply(name),
            (Kind::Unknown(name), None) => {
                let before = self.fields.len();
                if self.labels.contains(name) {
                    self.fields.retain(|(key, _)| key != name);
                    (self.retyped, self.undo) = (Vec::new(), None);
                }
                self.fields.len() < before
            }
            (Kind::RefusedText(text), None) => self.retype(|_, cell| cell == text),
            (Kind::RefusedValue, None) => self.take_back(|_| true),
            (_, Some(column)) => {
                self.retype(|key, _| key == column) || self.take_back(|key| key == column)
            }
            (Kind::Other, None) => self.retype(|_, _| true),
            _ => false,
        }
    }

    fn supply(&mut self, name: &'static str) -> bool {
        if let Some(at) = self.blanks.iter().position(|(key, _)| spelling::same(key, name)) {
            self.fields.push((name.into(), self.blanks.remove(at).1));
            return true;
        }
        let mut keys = self.fields.iter_mut().map(|(key, _)| key);
        if let Some(key) = keys.find(|key| *key != name && spelling::same(key, name)) {
            *key = name.into();
            return true;
        }
        // An empty cell may be under an alias of the field.
        let any = !self.blanks.is_empty();
        self.fields.append(&mut self.blanks);
        any
    }

    /// Offers as a number, truth value, list or object a cell that was refused as text.
    fn retype(&mut self, is_it: impl Fn(&str, &str) -> bool) -> bool {
        for (at, (key, node)) in self.fields.iter_mut().enumerate() {
            if !matches!(node, Node::Cell(cell) if is_it(key, cell)) || self.retyped.contains(&at) {
                continue;
            }
            let mut typed = node.literal().unwrap_or_else(|| node.clone());
            unpack(&mut typed);
            if typed != *node {
                self.undo = Some(std::mem::replace(node, typed));
                self.retyped.push(at);
                return true;
            }
        }
        false
    }

    fn take_back(&mut self, is_it: impl Fn(&str) -> bool) -> bool {
        let last = self.retyped.last().map(|at| &mut self.fields[*at]);
        let Some((_, node)) = last.filter(|(key, _)| is_it(key)) else { return false };
        self.undo.take().map(|cell| *node = cell).is_some()
    }
}

fn explain(mistake: Mistake, header: &Header) -> Mistake {
    match (mistake.kind(), mistake.column()) {
        (Kind::Missing(name), None) => Mistake::new(format_args!(
            "the row type needs `{name}`, and the row has only {}",
            spelling::listed(header.current_names())
        )),
        (_, Some(field)) => match header.current_names().find(|it| spelling::same(it, field)) {
            Some(written) => mistake.in_column(written),
            None => mistake,
        },
        _ => mistake,
    }
}
