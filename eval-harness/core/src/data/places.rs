//! Where a row is, for messages.

use crate::error::Error;
use crate::text;

/// What the number of a row counts.
pub(super) enum Places {
    Lines,
    /// The rows of a data frame.
    Rows,
    /// The files and subfolders of a folder, of which these are the paths.
    Entries(Vec<String>),
}

impl Places {
    pub(super) fn name(&self, number: u32) -> String {
        match self {
            Self::Lines | Self::Rows => number.to_string(),
            Self::Entries(paths) => paths[number as usize - 1].clone(),
        }
    }

    fn unit(&self) -> &'static str {
        if let Self::Lines = self { "line" } else { "row" }
    }

    pub(super) fn problem(&self, file: &str, cause: &str, numbers: &[u32]) -> Error {
        let first = self.name(numbers[0]);
        let error = match self {
            Self::Lines => Error::at(file, first, cause),
            Self::Rows => Error::new(format_args!("{file}: row {first}: {cause}")),
            Self::Entries(_) => Error::new(format_args!("{first}: {cause}")),
        };
        if numbers.len() == 1 {
            return error;
        }
        let more = text::count(numbers.len() - 1, &format!("more {}", self.unit()));
        let others = text::some_of(numbers[1..].iter().map(|number| self.name(*number)), 20);
        error.help(format_args!("the same on {more}: {others}"))
    }
}
