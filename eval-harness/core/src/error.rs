//! Bad input or usage: whatever ends a run with exit status 2.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use crate::text;

/// A mistake that the user can mend: where it is, what it is, and what to do.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Error {
    problems: Vec<Problem>,
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
struct Problem {
    cause: String,
    help: Vec<String>,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn new(cause: impl Display) -> Self {
        Self { problems: vec![Problem { cause: cause.to_string(), help: Vec::new() }] }
    }

    pub fn at(file: impl Display, line: impl Display, cause: impl Display) -> Self {
        Self::new(format_args!("{file}:{line}: {cause}"))
    }

    /// `action` completes "cannot ...", as in "read".
    pub fn io(action: &str, path: &Path, cause: &io::Error) -> Self {
        Self::new(format_args!("{}: cannot {action} it: {cause}", path.display()))
    }

    pub fn feature_off(what: impl Display, feature: &str) -> Self {
        Self::new(format_args!("{what} needs the `{feature}` feature of eval-harness"))
            .help(format_args!("add `features = [\"{feature}\"]` to that dependency in Cargo.toml"))
    }

    /// Adds a line under the last problem, such as the way out.
    pub fn help(mut self, line: impl Display) -> Self {
        if let Some(problem) = self.problems.last_mut() {
            problem.help.push(line.to_string());
        }
        self
    }

    /// Fails with all of `errors` at once, if there are any.
    pub fn all(errors: impl IntoIterator<Item = Self>) -> Result<()> {
        let mut problems = Vec::new();
        for error in errors {
            problems.extend(error.problems);
        }
        if problems.is_empty() { Ok(()) } else { Err(Self { problems }) }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, problem) in self.problems.iter().enumerate() {
            let separator = if index == 0 { "" } else { "\n" };
            write!(f, "{separator}error: {}", text::one_line(&problem.cause))?;
            for line in &problem.help {
                write!(f, "\n  {}", text::one_line(line))?;
            }
        }
        Ok(())
    }
}

impl std::error::Error for Error {}
