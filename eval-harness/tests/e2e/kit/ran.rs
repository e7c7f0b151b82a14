//! A finished command, and assertions on it.

use std::fmt;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

pub struct Ran {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    folder: PathBuf,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        Self {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
            folder: command.get_current_dir().unwrap().to_owned(),
        }
    }

    #[track_caller]
    pub fn exits(&self, status: i32) -> &Self {
        assert_eq!(self.status, Some(status), "{self}");
        self
    }

    /// Either stream holds `text`, with each run of spaces read as one.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.holds(text), "no {text:?} in {self}");
        self
    }

    #[track_caller]
    pub fn never_says(&self, text: &str) -> &Self {
        assert!(!self.holds(text), "{text:?} in {self}");
        self
    }

    fn holds(&self, text: &str) -> bool {
        let folded = |text: &str| {
            text.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
        };
        [&self.stdout, &self.stderr].iter().any(|stream| folded(stream).contains(&folded(text)))
    }

    /// The folder that the run said its reports are in.
    #[track_caller]
    pub fn run_folder(&self) -> PathBuf {
        let mut lines = self.stdout.lines().chain(self.stderr.lines());
        let named = lines.rfind(|line| line.trim_start().starts_with("reports: "));
        self.folder.join(
            named.unwrap_or_else(|| panic!("no folder in {self}")).split_once(": ").unwrap().1,
        )
    }

    /// It exited 1, for exactly these reasons. Returns the report.
    #[track_caller]
    pub fn blocks(&self, reasons: &[&str]) -> Value {
        let report = self.exits(1).report();
        assert_eq!(
            (&report["gate"], &report["reasons"]),
            (&"block".into(), &reasons.into()),
            "{self}"
        );
        report
    }

    #[track_caller]
    pub fn report(&self) -> Value {
        serde_json::from_slice(&std::fs::read(self.run_folder().join("report.json")).unwrap())
            .unwrap()
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "status {:?}\n--- stdout\n{}\n--- stderr\n{}",
            self.status, self.stdout, self.stderr
        )
    }
}
