//! CSV and TSV.

use std::borrow::Cow;

use csv_core::{Reader, ReaderBuilder};

use super::cells::Cells;
use super::reader::{Fault, Lines, Sink, Wanted};
use crate::data::limits;
use crate::data::node::{Fields, Node, check_distinct, quoted};
use crate::text::count;

/// How many records from the top the header is looked for in.
const TOP: usize = 50;

#[derive(Clone, Copy)]
struct Dialect {
    delimiter: u8,
    quoting: bool,
}

/// The records of a text that are not blank, each with its line and the text it was read from.
struct Records<'a> {
    text: &'a str,
    reader: Reader,
    /// How much of the text has been read.
    offset: usize,
    lines: Lines<'a>,
    cells: Cells,
}

impl<'a> Records<'a> {
    fn new(text: &'a str, dialect: Dialect) -> Self {
        let reader =
            ReaderBuilder::new().delimiter(dialect.delimiter).quoting(dialect.quoting).build();
        Self { text, reader, offset: 0, lines: Lines::new(text), cells: Cells::default() }
    }

    fn advance(&mut self) -> Option<(u32, &'a str)> {
        loop {
            let start = self.offset;
            self.offset += self.cells.read(&mut self.reader, &self.text.as_bytes()[start..])?;
            if filled(&self.cells) > 0 {
                let raw = self.text[start..self.offset].trim_start_matches(['\r', '\n']);
                return Some((self.lines.at(self.offset - raw.len()), raw));
            }
        }
    }
}

fn filled(cells: &Cells) -> usize {
    cells.iter().filter(|cell| !cell.trim().is_empty()).count()
}

pub(super) fn read(text: &str, usual: u8, wanted: Wanted<'_>, sink: Sink<'_>) -> Result<(), Fault> {
    let text = text.trim_start_matches('\u{feff}');
    let Some((delimiter, above)) = find_header(text, usual, wanted) else { return Ok(()) };
    let dialect = Dialect { delimiter, quoting: delimiter != b'\t' || quotes_cells(text) };
    let mut records = Records::new(text, dialect);
    let mut titles = Vec::new();
    let (line, raw) = loop {
        let Some((line, raw)) = records.advance() else { return Ok(()) };
        if titles.len() == above {
            break (line, raw);
        }
        titles.push((line, filled(&records.cells)));
    };
    let header = records.cells.clone();
    check_quotes(raw, &header, dialect).map_err(|cause| (line, cause))?;
    let names = names(&header).map_err(|cause| (line, cause))?;
    if let Some((title, _)) = titles.iter().find(|(_, width)| *width >= filled(&header).max(2)) {
        let cause = format!("this is above the header (line {line}), and as wide as a row");
        return Err((*title, format!("{cause}: move it below, or delete it if it is a title")));
    }
    let spaced = header.len() > 1 && header.iter().skip(1).all(|name| name.starts_with(' '));
    while let Some((line, raw)) = records.advance() {
        let row = limits::check_row_size(raw.len())
            .and_then(|()| check_quotes(raw, &records.cells, dialect))
            .and_then(|()| check_not_swallowed(raw, &records.cells, dialect))
            .and_then(|()| row(&names, &records.cells, spaced));
        if sink(line, row).is_break() {
            break;
        }
    }
    Ok(())
}

/// The delimiter, and the cells of the header.
pub(super) fn header(text: &str, usual: u8, wanted: Wanted<'_>) -> Option<(u8, Cells)> {
    let (delimiter, above) = find_header(text, usual, wanted)?;
    let mut records = Records::new(text, Dialect { delimiter, quoting: true });
    for _ in 0..=above {
        records.advance()?;
    }
    Some((delimiter, records.cells))
}

/// The delimiter, and how many records lie above the header: the first that names the most of the
/// wanted columns. If none names any, nothing can be told to be a title.
fn find_header(text: &str, usual: u8, wanted: Wanted<'_>) -> Option<(u8, usize)> {
    let mut best = None;
    for delimiter in [usual].into_iter().chain(b",;\t|".iter().copied().filter(|it| *it != usual)) {
        let mut records = Records::new(text, Dialect { delimiter, quoting: true });
        // Excel's line that names the delimiter.
        let first = usize::from(text.starts_with("sep="));
        for above in 0..TOP {
            if records.advance().is_none() {
                break;
            }
            let named = wanted.count(records.cells.iter());
            let rank = (named, named > 0 || above == first, records.cells.len() > 1);
            if best.is_none_or(|(top, _, _)| rank > top) {
                best = Some((rank, delimiter, above));
            }
        }
    }
    best.map(|(_, delimiter, above)| (delimiter, above))
}

/// Spreadsheets quote TSV cells as they do CSV cells, and scripts leave quotes as text. Quotes are
/// text in a file that is not valid otherwise, unless it also escapes some.
fn quotes_cells(text: &str) -> bool {
    let dialect = Dialect { delimiter: b'\t', quoting: true };
    let mut records = Records::new(text, dialect);
    let (mut stray, mut escapes) = (false, false);
    while let Some((_, raw)) = records.advance() {
        let sound = check_quotes(raw, &records.cells, dialect).is_ok();
        stray |= !sound;
        escapes |=
            sound && raw.matches("\"\"").count() > records.cells.joined().matches("\"\"").count();
    }
    !stray || escapes
}

/// The reader takes any text somehow, so compare what it read with what was written.
fn check_quotes(raw: &str, cells: &Cells, dialect: Dialect) -> Result<(), String> {
    if !dialect.quoting || !raw.contains('"') {
        return Ok(());
    }
    let mut rest = raw;
    for cell in cells.iter() {
        let after = match rest.strip_prefix('"') {
            Some(inside) => inside
                .strip_prefix(&cell.replace('"', "\"\""))
                .and_then(|after| after.strip_prefix('"')),
            None => rest.strip_prefix(cell),
        };
        let Some(after) = after else {
            return Err(format!(
                "a quote opens the cell {} and does not close at its end: put the whole cell in \
                 quotes, and double each quote inside it",
                quoted(cell)
            ));
        };
        rest = after.get(1..).unwrap_or_default();
    }
    Ok(())
}

/// Two stray quotes can pair up into valid CSV, in which whole rows have become one cell.
fn check_not_swallowed(raw: &str, cells: &Cells, dialect: Dialect) -> Result<(), String> {
    let delimiter = char::from(dialect.delimiter);
    let raw = raw.trim_end_matches(['\r', '\n']);
    if !raw.contains('\n') || cells.len() < 2 {
        return Ok(());
    }
    let is_prose = |cell: &str| cell.contains('"') || cell.contains(&format!("{delimiter} "));
    if cells.iter().any(|cell| cell.contains('\n') && is_prose(cell))
        || raw.lines().any(|line| !line.is_empty() && line.split(delimiter).count() != cells.len())
    {
        return Ok(());
    }
    Err(format!(
        "a quote joins {} that each look like a row: double the quotes that are text, or if this \
         is one cell, keep the set as JSON Lines",
        count(raw.lines().count(), "line")
    ))
}

fn names(header: &Cells) -> Result<Vec<&str>, String> {
    let names: Vec<_> = header.iter().map(str::trim).collect();
    let named = names.iter().filter(|name| !name.is_empty());
    check_distinct(&named.map(|name| (Cow::Borrowed(*name), Node::Null)).collect())
        .map_err(|cause| format!("in the header, {cause}"))?;
    Ok(names)
}

/// In a `spaced` file the header shows that a space follows each delimiter.
fn row<'a>(names: &[&'a str], cells: &'a Cells, spaced: bool) -> Result<Fields<'a>, String> {
    let width = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    let wrong_width = |way_out: &str| {
        let (cells, names) = (count(cells.len(), "cell"), count(width, "column"));
        Err(format!("the row has {cells}, and the header has {names}: {way_out}"))
    };
    if cells.len() < width {
        return wrong_width("give every row a cell for each column, even an empty one");
    }
    if width > 1 && cells.iter().map(str::trim).take(width).eq(names[..width].iter().copied()) {
        return Err("this repeats the header: delete it".into());
    }
    let mut fields = Vec::with_capacity(width);
    for (at, cell) in cells.iter().enumerate() {
        let cell = match cell.strip_prefix(' ').filter(|_| spaced && at > 0) {
            Some(rest) if rest.starts_with('"') => {
                return Err(format!("a space stands before the quote in {rest:.40}: delete it"));
            }
            rest => rest.unwrap_or(cell),
        };
        // Data frames write their row numbers first, under no name.
        let is_index = || at == 0 && cell.bytes().all(|byte| byte.is_ascii_digit());
        match names.get(at) {
            Some(name) if !name.is_empty() => {
                fields.push((Cow::Borrowed(*name), Node::Cell(Cow::Borrowed(cell))));
            }
            _ if cell.trim().is_empty() || is_index() => {}
            _ if at < width => {
                return Err(format!("{} is in column {}, which has no name", quoted(cell), at + 1));
            }
            _ => return wrong_width("put quotes around a cell that holds the delimiter"),
        }
    }
    Ok(fields)
}
