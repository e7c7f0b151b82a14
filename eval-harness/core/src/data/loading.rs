//! One pass over a set's source, which gives its rows or everything that is wrong with them.

use std::ops::ControlFlow;
use std::path::Path;

use super::header::Header;
use super::info::RowInfo;
use super::mistake::Mistake;
use super::node::Fields;
use super::places::Places;
use super::request::{InlineRow, Request, Rows};
use super::row_files::{self, Folder, Gathering};
use super::source::{self, Layout, Sink, Wanted, json};
use super::{folder_set, limits, name};
use crate::error::{Error, Result};
use crate::fingerprint::Fingerprint;
use crate::sort::sort_by_key;

/// How many different problems are reported at once.
const PROBLEMS: usize = 20;

/// A row that its type has taken.
pub(super) struct Taken {
    pub(super) input: Fingerprint,
    pub(super) grading: Fingerprint,
    /// Given if it was asked for.
    pub(super) name: String,
}

/// What a row's type is given to take it.
pub(super) struct Given<'g, 'a> {
    pub(super) fields: Fields<'a>,
    pub(super) header: &'g Header,
    /// Where among the rows it goes.
    pub(super) place: usize,
    pub(super) needs_name: bool,
    /// Columns that are no valid labels. The type removes those that it has its own use for.
    pub(super) refused: &'g mut Vec<Mistake>,
}

pub(super) type Take<'t> = &'t mut dyn FnMut(Given<'_, '_>) -> std::result::Result<Taken, Mistake>;

pub(super) struct Loading {
    header: Header,
    rows: Vec<RowInfo>,
    has_id: Vec<bool>,
    /// Of rows, good and bad.
    count: usize,
    places: Places,
    /// Each cause, with the numbers of the rows that have it.
    problems: Vec<(String, Vec<u32>)>,
    /// Of the entries of a folder that gave no row at all.
    unreadable: Vec<Error>,
    /// Whether reading stopped before the end.
    stopped: bool,
    keeps_text: bool,
}

impl Loading {
    pub(super) fn read(
        request: &Request<'_>,
        header: Header,
        wanted: Wanted<'_>,
        take: Take<'_>,
    ) -> Result<Self> {
        let (rows, has_id, count, problems, unreadable, stopped) = Default::default();
        let places = if wanted.layout == Layout::Frame { Places::Rows } else { Places::Lines };
        let keeps_text = request.keeps_text;
        let mut set =
            Self { header, rows, has_id, count, places, problems, unreadable, stopped, keeps_text };
        let folder = match request.rows {
            Rows::File(path) => Path::new(path).parent().unwrap_or(Path::new("")),
            _ => Path::new(""),
        };
        let files = Gathering::start(Folder::new(request.root.join(folder)));
        let mut sink = |line, fields: std::result::Result<Fields<'_>, String>| {
            set.offer(line, fields.map(|fields| wanted.unwrapped(fields)), &files, take)
        };
        match (request.rows, request.only) {
            (Rows::Folder(path), only) => set.read_folder(request.root, path, only, take)?,
            (_, Some(text)) => {
                let fields = serde_json::from_str(text).map_err(|cause| cause.to_string());
                let _ = set.offer(1, fields, &files, take);
            }
            (Rows::File(path), None) => source::read(request.root, path, wanted, &mut sink)?,
            (Rows::Inline(rows), None) => read_inline(rows, &mut sink),
        }
        Ok(set)
    }

    fn read_folder(
        &mut self,
        root: &Path,
        path: &str,
        only: Option<&str>,
        take: Take<'_>,
    ) -> Result<()> {
        let names = match only {
            Some(name) => vec![name.to_owned()],
            None => folder_set::names(root, path)?,
        };
        self.places =
            Places::Entries(names.iter().map(|it| folder_set::path_of(path, it)).collect());
        for (number, name) in (1..).zip(&names) {
            match folder_set::entry(root, path, name) {
                Ok(entry) => {
                    let checked =
                        if self.header.is_built_in { entry.check_paths() } else { Ok(()) };
                    let fields = checked.map(|()| entry.fields);
                    let _ = self.offer(number, fields, &Gathering::start(entry.folder), take);
                    if let Some(row) = self.rows.last_mut().filter(|row| row.line == number) {
                        row.text = self.keeps_text.then(|| name.as_str().into());
                    }
                }
                Err(error) => self.unreadable.push(error),
            }
            self.stopped |= self.unreadable.len() >= PROBLEMS;
            if self.stopped {
                break;
            }
        }
        Ok(())
    }

    fn offer(
        &mut self,
        line: u32,
        fields: std::result::Result<Fields<'_>, String>,
        files: &Gathering,
        take: Take<'_>,
    ) -> ControlFlow<()> {
        self.count += 1;
        if self.count > limits::ROWS {
            self.report(line, format!("the set is past the limit of {} rows", limits::ROWS));
            self.stopped = true;
        } else if let Err(mistake) = self.add(line, fields, files, take) {
            row_files::forget();
            self.report(line, mistake.to_string());
        }
        if self.stopped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    pub(super) fn is_sound(&self) -> bool {
        self.problems.is_empty() && self.unreadable.is_empty()
    }

    pub(super) fn into_rows(mut self) -> Vec<RowInfo> {
        if !matches!(self.places, Places::Lines) {
            self.rows.iter_mut().for_each(|row| row.line = 1);
        }
        self.rows.shrink_to_fit();
        self.rows
    }

    fn add(
        &mut self,
        line: u32,
        fields: std::result::Result<Fields<'_>, String>,
        files: &Gathering,
        take: Take<'_>,
    ) -> std::result::Result<(), Mistake> {
        let fields = fields?;
        let text = self.keeps_text.then(|| serde_json::to_string(&fields).ok()).flatten();
        self.header.enter(&fields);
        let mut row = self.header.labels(&fields)?;
        let (place, needs_name) = (self.rows.len(), row.id.is_none());
        let given =
            Given { fields, header: &self.header, place, needs_name, refused: &mut row.refused };
        let Taken { mut input, mut grading, name } = take(given)?;
        let files = files.take()?;
        if let Some(files) = &files {
            files.add_to(&mut input, &mut grading);
        }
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
            files,
            text: text.map(Box::from),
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

    pub(super) fn finish(mut self, request: &Request<'_>) -> Result<Vec<RowInfo>> {
        let file = request.file();
        if self.rows.is_empty() && self.is_sound() {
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
            let other = self.places.name(*line);
            let other = match self.places {
                Places::Lines => format!("the one on line {other}"),
                Places::Rows => format!("row {other}"),
                Places::Entries(_) => other,
            };
            let cause = format!("this row and {other} are both named `{id}`");
            self.report(self.rows[*later].line, cause);
        }
        sort_by_key(&mut self.problems, |(_, lines)| lines[0]);
        let mut errors: Vec<_> =
            absent.iter().map(|it| Error::new(format_args!("{file}: {it}"))).collect();
        errors.append(&mut self.unreadable);
        errors.extend(self.problems.iter().map(|(cause, at)| self.places.problem(file, cause, at)));
        Error::all(errors).map_err(|mut error| {
            if !clashes.is_empty() {
                error = error.help("give each row an id of its own; if rows share one on purpose, name its column in `group_by`");
            }
            if let Places::Entries(_) = self.places {
                error = error.help("each file in a row's subfolder is a column, and a workspace's files go in its `files/`; names that start with `_` or `.` are skipped");
            }
            if self.stopped { error.help("more may follow: reading stopped here") } else { error }
        })?;
        Ok(self.into_rows())
    }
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
