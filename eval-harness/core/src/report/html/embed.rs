//! JSON that is safe inside a `<script>`, and whose text is safe to show.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{CharEscape, CompactFormatter, Formatter, Serializer};

use crate::text::visible;

pub(super) fn json(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut json = Vec::with_capacity(2048);
    value.serialize(&mut Serializer::with_formatter(&mut json, Embedded))?;
    Ok(json)
}

/// Every string passes through here, so no field can be forgotten.
struct Embedded;

impl Formatter for Embedded {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let is_plain = text.is_ascii() && !text.contains('<') && !text.contains('\u{7f}');
        if is_plain {
            return out.write_all(text.as_bytes());
        }
        write_visible(out, text)
    }

    fn write_char_escape<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        escape: CharEscape,
    ) -> io::Result<()> {
        let control = match escape {
            CharEscape::Backspace => '\u{8}',
            CharEscape::FormFeed => '\u{c}',
            CharEscape::CarriageReturn => '\r',
            CharEscape::AsciiControl(byte) => char::from(byte),
            _ => return CompactFormatter.write_char_escape(out, escape),
        };
        write_visible(out, control.encode_utf8(&mut [0; 4]))
    }
}

fn write_visible<W: Write + ?Sized>(out: &mut W, text: &str) -> io::Result<()> {
    out.write_all(visible(text).replace('\\', r"\\").replace('<', r"\u003c").as_bytes())
}
