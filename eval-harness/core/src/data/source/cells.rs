//! The cells of one CSV record.
//!
//! They are read with csv-core, since the csv crate would make Cargo update an application's serde.

use csv_core::{ReadRecordResult, Reader};

/// Keeps its buffers from one record to the next.
#[derive(Clone, Default)]
pub(super) struct Cells {
    /// Every cell's text, one after the other.
    text: String,
    ends: Vec<usize>,
    bytes: Vec<u8>,
}

impl Cells {
    /// Reads the record that `input` starts with, and says how many bytes that took. `None` at the end.
    pub(super) fn read(&mut self, reader: &mut Reader, input: &[u8]) -> Option<usize> {
        let (mut taken, mut written, mut cells) = (0, 0, 0);
        loop {
            let (result, more_taken, more_written, more_cells) = reader.read_record(
                &input[taken..],
                &mut self.bytes[written..],
                &mut self.ends[cells..],
            );
            taken += more_taken;
            written += more_written;
            cells += more_cells;
            match result {
                // The next round gives it no input, which tells it that the text has ended.
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.bytes.resize(written * 2 + 256, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(cells * 2 + 16, 0),
                ReadRecordResult::Record => break,
                ReadRecordResult::End => return None,
            }
        }
        self.ends.truncate(cells);
        self.text.clear();
        self.text.push_str(&String::from_utf8_lossy(&self.bytes[..written]));
        Some(taken)
    }

    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &str> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(start, end)| &self.text[*start..*end])
    }

    /// All of them, with nothing between.
    pub(super) fn joined(&self) -> &str {
        &self.text
    }
}
