//! What every page has: its head, the shared styles and scripts, and its data as JSON.

use std::io::{self, Write};

/// The policy lets a page load nothing and send nothing.
const HEAD: &str = r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">"#;
const STYLE: &str = include_str!("shell.css");
const SCRIPTS: [&str; 2] = [include_str!("elements.js"), include_str!("address.js")];

/// One static page. None of this is users' text, which reaches a page only as its data.
pub(super) struct Page {
    pub(super) title: &'static str,
    pub(super) style: &'static str,
    pub(super) body: &'static str,
    /// Modules, each after those that it imports. They are joined into one, so an `import` takes
    /// one line and renames nothing, and no two of them declare the same name.
    pub(super) scripts: &'static [&'static str],
}

impl Page {
    /// `data` writes one JSON value, made with [`super::embed::json`]. Scripts read it with `data()`.
    pub(super) fn write(
        &self,
        out: &mut dyn Write,
        data: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let Self { title, style, body, scripts } = self;
        writeln!(out, "{HEAD}\n<title>{title}</title>\n<style>\n{STYLE}{style}</style>\n{body}")?;
        write!(out, r#"<script type="application/json" id="data">"#)?;
        data(out)?;
        writeln!(out, "</script>\n<script type=\"module\">")?;
        let lines = SCRIPTS.iter().chain(*scripts).flat_map(|script| script.lines());
        for line in lines.filter(|line| !line.starts_with("import ")) {
            writeln!(out, "{line}")?;
        }
        writeln!(out, "</script>\n</html>")
    }
}
