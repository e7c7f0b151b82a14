//! From a set's source to named rows of the built-in type, or of a user's own.

use super::built_in::{self, Checks, Row};
use super::content::{Declared, Divider, Kept, words};
use super::header::Header;
use super::info::RowInfo;
use super::loading::{Loading, Take, Taken};
use super::own_type::{Decode, OwnType};
use super::request::{Request, Rows};
use super::source::{self, Layout, Wanted};
use super::{meaning, name, spelling};
use crate::error::{Error, Result};

pub(super) fn built_in(request: &Request<'_>, rows: &mut Vec<Row>) -> Result<Vec<RowInfo>> {
    let header = || Header::built_in(request.columns);
    let checks = if let Rows::Folder(_) = request.rows { Checks::Optional } else { Checks::Needed };
    let infos = load(request, &header, meaning::TELLING, &mut |given| {
        let row = built_in::read(given.fields, given.header, checks)?;
        let (input, grading) = row.fingerprints();
        let name = if given.needs_name { row.name() } else { String::new() };
        rows.truncate(given.place);
        rows.push(row);
        Ok(Taken { input, grading, name })
    })?;
    // One empty input is a fair test. A whole column of them was lost on the way.
    let is_empty = |row: &Row| row.input.is_empty() && row.attachments().is_empty();
    if rows.len() > 1 && rows.iter().all(is_empty) {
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
    let header = || Header::own_type(request.columns, fields);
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
    let mut read = |layout| Loading::read(request, header(), Wanted { columns, layout }, take);
    if request.only.is_some() {
        return Ok(read(Layout::Any)?.into_rows());
    }
    // A data frame is one object, so only the row's type can tell that it is not one row.
    let may_be_frame = matches!(request.rows, Rows::File(path) if source::is_json(path));
    let set = read(Layout::Any)?;
    if may_be_frame && set.count() == 1 && !set.is_sound() {
        let frame = read(Layout::Frame)?;
        if frame.count() > 1 || frame.count() == 1 && frame.is_sound() {
            return frame.finish(request);
        }
    }
    set.finish(request)
}
