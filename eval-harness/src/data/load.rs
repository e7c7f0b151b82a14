//! From a set's source to named rows, or to a list of everything that is wrong.

use std::ops::ControlFlow;

use super::content::{Declared, Divider, Kept, words};
use super::header::Header;
use super::mistake::Mistake;
use super::node::Fields;
use super::own_type::{Decode, OwnType};
use super::source::{self, Sink, Wanted, json};
use super::{InlineRow, Request, Row, RowInfo, Rows, limits, name, row_fields, spelling};
use crate::error::{Error, Result};
use crate::fingerprint::Fingerprint;
use crate::text;

/// How many different problems are reported at once.
const PROBLEMS: usize = 20;

/// A row that its type has taken.
struct Taken {
    input: Fingerprint,
    grading: Fingerprint,
    /// Given if it was asked for.
    name: String,
}

/// What a row's type is given to take it.
struct Given<'g, 'a> {
    fields: Fields<'a>,
    header: &'g Header,
    /// Where among the rows it goes.
    place: usize,
    needs_name: bool,
    /// Columns that are no valid labels. The type removes those that it has its own use for.
    refused: &'g mut Vec<Mistake>,
}

type Take<'t> = &'t mut dyn FnMut(Given<'_, '_>) -> std::result::Result<Taken, Mistake>;

pub(super) fn built_in(request: &Request<'_>, rows: &mut Vec<Row>) -> Result<Vec<RowInfo>> {
    let header = || Header::new(request.columns, row_fields::NAMES, true);
    let infos = load(request, &header, row_fields::TELLING, &mut |given| {
        let row = row_fields::read(given.fields, given.header)?;
        let (input, grading) = row.fingerprints();
        let name = if given.needs_name { row.name() } else { String::new() };
        rows.truncate(given.place);
        rows.push(row);
        Ok(Taken { input, grading, name })
    })?;
    // One empty input is a fair test. A whole column of them was lost on the way.
    if request.only.is_none() && rows.len() > 1 && rows.iter().all(|row| row.input.is_empty()) {
        return Err(Error::new(format_args!("{}: every row's input is empty", request.file())));
    }
    Ok(infos)
}

pub(super) fn own_type(
    request: &Request<'_>,
    decode: Decode<'_>,
) -> Result<(Vec<RowInfo>, Vec<Kept>)> {
    let mut own = OwnType::new(decode);
    let (fields, wanted) = (own.fields(), own.wanted());
    let header = || Header::new(request.columns, fields, false);
    let (mut divider, mut kept) = (Divider::new(request.columns.expected), Vec::new());
    let infos = load(request, &header, &wanted, &mut |given| {
        let mut declared = Declared::default();
        declared.update(&given.fields);
        let read = own.read(given.fields, given.header, given.place)?;
        given.refused.retain(|mistake| {
            !read.iter().any(|(key, _)| mistake.column().is_some_and(|it| spelling::same(it, key)))
        });
        let (content, asked) = divider.divide(&read, declared);
        let (input, grading) = (content.input, content.grading);
        let name = || name::from_content(asked.map_or("", words), input.then_fingerprint(grading));
        kept.truncate(given.place);
        kept.push(content.kept);
        Ok(Taken { input, grading, name: if given.needs_name { name() } else { String::new() } })
    })?;
    Ok((infos, kept))
}

fn load(
    request: &Request<'_>,
    header: &dyn Fn() -> Header,
    columns: &[&'static str],
    take: Take<'_>,
) -> Result<Vec<RowInfo>> {
    if let (Some(only), Rows::File(path)) = (request.only, request.rows)
        && source::can_skip(path)
    {
        for clue in name::clues(only) {
            let mut set =
                Loading::read(request, header(), Wanted { columns, holding: Some(clue) }, take)?;
            if set.problems.is_empty()
                && name::settle(&mut set.rows, &set.has_id).is_empty()
                && set.rows.iter().any(|row| row.id == only)
            {
                return Ok(set.rows);
            }
        }
    }
    Loading::read(request, header(), Wanted { columns, holding: None }, take)?.finish(request)
}

struct Loading {
    header: Header,
    rows: Vec<RowInfo>,
    has_id: Vec<bool>,
    /// Each cause, with the lines that have it.
    problems: Vec<(String, Vec<u32>)>,
    /// Whether reading stopped before the end.
    stopped: bool,
}

impl Loading {
    fn read(
        request: &Request<'_>,
        header: Header,
        wanted: Wanted<'_>,
        take: Take<'_>,
    ) -> Result<Self> {
        let (rows, has_id, problems) = Default::default();
        let mut set = Self { header, rows, has_id, problems, stopped: false };
        let mut count = 0;
        let mut sink = |line, fields: std::result::Result<Fields<'_>, String>| {
            count += 1;
            if count > limits::ROWS {
                set.report(line, format!("the set is past the limit of {} rows", limits::ROWS));
                set.stopped = true;
            } else if let Err(mistake) = set.add(line, fields, take) {
                set.report(line, mistake.to_string());
            }
            if set.stopped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        match request.rows {
            Rows::File(path) => source::read(request.root, path, wanted, &mut sink)?,
            Rows::Inline(rows) => read_inline(rows, &mut sink),
        }
        Ok(set)
    }

    fn add(
        &mut self,
        line: u32,
        fields: std::result::Result<Fields<'_>, String>,
        take: Take<'_>,
    ) -> std::result::Result<(), Mistake> {
        let fields = fields?;
        self.header.enter(&fields);
        let mut row = self.header.labels(&fields)?;
        let (place, needs_name) = (self.rows.len(), row.id.is_none());
        let given =
            Given { fields, header: &self.header, place, needs_name, refused: &mut row.refused };
        let Taken { input, grading, name } = take(given)?;
        if let Some(mistake) = row.refused.pop() {
            return Err(mistake);
        }
        self.has_id.push(!needs_name);
        self.rows.push(RowInfo {
            rank: 0,
            id: row.id.unwrap_or(name),
            line,
            input,
            grading,
            labels: row.labels,
        });
        Ok(())
    }

    fn report(&mut self, line: u32, cause: String) {
        let is_full = self.problems.len() >= PROBLEMS;
        match self.problems.iter_mut().find(|(known, _)| *known == cause) {
            Some((_, lines)) => lines.push(line),
            None if is_full => self.stopped = true,
            None => self.problems.push((cause, vec![line])),
        }
    }

    fn finish(mut self, request: &Request<'_>) -> Result<Vec<RowInfo>> {
        let file = request.file();
        if self.rows.is_empty() && self.problems.is_empty() {
            return Err(Error::new(format_args!("{file}: the set has no rows")));
        }
        let absent =
            if self.stopped || self.rows.is_empty() { Vec::new() } else { self.header.absent() };
        if let Some(column) = request.columns.id.filter(|_| absent.is_empty()) {
            let rows = self.rows.iter().zip(&self.has_id);
            for line in
                rows.filter(|(_, has_id)| !**has_id).map(|(row, _)| row.line).collect::<Vec<_>>()
            {
                self.report(
                    line,
                    format!("column `{column}`: it names the rows, and has no value here"),
                );
            }
        }
        let clashes = name::settle(&mut self.rows, &self.has_id);
        for (later, first) in &clashes {
            let RowInfo { id, line, .. } = &self.rows[*first];
            let cause = format!("this row and the one on line {line} are both named `{id}`");
            self.report(self.rows[*later].line, cause);
        }
        self.problems.sort_by_key(|(_, lines)| lines[0]);
        let mut errors: Vec<_> =
            absent.iter().map(|it| Error::new(format_args!("{file}: {it}"))).collect();
        errors.extend(self.problems.iter().map(|(cause, lines)| problem(file, cause, lines)));
        Error::all(errors).map_err(|mut error| {
            if !clashes.is_empty() {
                error = error.help("give each row an id of its own; if rows share one on purpose, name its column in `group_by`");
            }
            if self.stopped { error.help("more may follow: reading stopped here") } else { error }
        })?;
        self.rows.shrink_to_fit();
        Ok(self.rows)
    }
}

fn problem(file: &str, cause: &str, lines: &[u32]) -> Error {
    let error = Error::at(file, lines[0], cause);
    if lines.len() == 1 {
        return error;
    }
    let more = text::count(lines.len() - 1, "more line");
    let numbers = text::some_of(lines[1..].iter().map(u32::to_string), 20);
    error.help(format_args!("the same on {more}: {numbers}"))
}

fn read_inline(rows: &[InlineRow], sink: Sink<'_>) {
    for row in rows {
        let text = (row.value)().map(|value| value.to_string());
        let fields = match &text {
            Ok(text) => json::row(text),
            Err(cause) => Err(format!("the row cannot be written as JSON: {cause}")),
        };
        if sink(row.line, fields).is_break() {
            break;
        }
    }
}
