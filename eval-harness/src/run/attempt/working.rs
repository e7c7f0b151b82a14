//! The attempt's workspace, and the programs that run in it.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use super::handle::Attempt;
use crate::calls::ATTEMPT_FOLDER;
use crate::run::process::Printed;
use crate::score::Unknown;

/// The most that a program may print as its output.
const OUTPUT_LIMIT: usize = 64 << 20;
/// How much is kept of what a program prints for people to read.
pub(in crate::run) const PRINTED_LIMIT: usize = 256 << 10;

/// Variables that would lead a program out of its workspace. git sets its own for hooks.
const LEADING_ELSEWHERE: [&str; 7] = [
    "CARGO_TARGET_DIR",
    "CARGO_BUILD_TARGET_DIR",
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
];

impl Attempt {
    /// A folder for this attempt alone, which starts with the row's [files](crate::SeedFiles).
    ///
    /// It is in the system's temporary folder, and is removed when the attempt ends. If the attempt
    /// does not pass, the run's folder keeps a copy and the reports show its diff. Its path is no
    /// part of a request's identity, and a replayed reply that quotes it gets today's path.
    ///
    /// It is no sandbox: the system can read and write whatever the user can.
    ///
    /// ```
    /// let attempt = eval_harness::Attempt::detached();
    /// std::fs::write(attempt.workspace().join("notes.md"), "done").unwrap();
    /// assert!(eval_harness::workspace::file_exists(&attempt, "notes.md").is_pass());
    /// ```
    pub fn workspace(&self) -> PathBuf {
        self.1.open(&self.0)
    }

    /// A command that runs `program` in the [workspace](Self::workspace), with the suite's
    /// [redirected variables](crate::Suite::redirect) and [stand-in keys](crate::Suite::stand_in_key).
    ///
    /// `program` is the name of one of the package's binaries, a name in `PATH`, or a path. The
    /// process and its descendants end when the attempt does. Its standard input is empty, and
    /// `CARGO_TARGET_DIR` is unset, since attempts that shared it would run each other's builds.
    /// So are `GIT_DIR` and its like, through which its `git` would change your own repository.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let program = program.as_ref();
        let mut command = Command::new(own_binary(program).as_deref().unwrap_or(program));
        let workspace = self.workspace();
        command.current_dir(&workspace).env("PWD", workspace).stdin(Stdio::null());
        for variable in LEADING_ELSEWHERE {
            command.env_remove(variable);
        }
        command.envs(self.0.calls().stand_ins());
        self.1.admit(&self.0, &mut command);
        command
    }

    /// Runs `command` with `input` as its standard input, and returns its standard output. Its
    /// standard error goes to the attempt's log.
    ///
    /// # Errors
    ///
    /// If it exits with another status than 0. If it cannot be started, the attempt is `unknown`.
    ///
    /// ```
    /// # #[cfg(unix)] {
    /// let attempt = eval_harness::Attempt::detached();
    /// let shouted = attempt.output_of(attempt.command("tr").args(["a-z", "A-Z"]), "hi");
    /// assert_eq!(shouted.unwrap(), "HI");
    /// # }
    /// ```
    pub fn output_of(
        &self,
        command: &mut Command,
        input: impl AsRef<[u8]>,
    ) -> Result<String, Box<dyn std::error::Error + Send + Sync>> {
        let program = command.get_program().display().to_string();
        let mut run = || -> io::Result<_> {
            let (output, errors) =
                (Printed::gather(OUTPUT_LIMIT)?, Printed::gather(PRINTED_LIMIT)?);
            command.stdout(output.pipe()?).stderr(errors.pipe()?);
            let status = self.run_to_end(command, input.as_ref(), Duration::MAX)?;
            Ok((status, output.finish(), errors.finish()))
        };
        let (status, output, errors) = run().map_err(|cause| self.cannot_run(&program, &cause))?;
        self.log_printed(&errors);
        let name = program.rsplit(['/', '\\']).next().unwrap_or_default();
        match status {
            Some(status) if status.success() && output.len() < OUTPUT_LIMIT => Ok(output),
            Some(status) if status.success() => Err(failure(name, "printed 64 MiB or more")),
            Some(status) => {
                self.log_printed(&output);
                Err(failure(name, &format!("ended with {status}")))
            }
            None => Err(failure(name, "was cut short")),
        }
    }

    /// Runs `command`, or ends it and gives `None` once it has taken `limit` or the attempt is over.
    pub(in crate::run) fn run_to_end(
        &self,
        command: &mut Command,
        input: &[u8],
        limit: Duration,
    ) -> io::Result<Option<ExitStatus>> {
        let (mut child, began) = (command.stdin(Stdio::piped()).spawn()?, Instant::now());
        if let Some(mut pipe) = child.stdin.take().filter(|_| !input.is_empty()) {
            let input = input.to_owned();
            // A program need not read all of its input.
            thread::Builder::new().spawn(move || drop(pipe.write_all(&input)))?;
        }
        while began.elapsed() < limit && !self.trace().is_over() {
            if let Some(status) = child.try_wait()? {
                return Ok(Some(status));
            }
            let pause = began.elapsed() / 16;
            thread::sleep(pause.clamp(Duration::from_micros(200), Duration::from_millis(10)));
        }
        // While the process lives, its descendants can be found and ended with it.
        self.1.end_processes();
        let _ = child.kill();
        child.wait().map(|_| None)
    }

    pub(in crate::run) fn cannot_run(&self, program: &str, cause: &io::Error) -> Unknown {
        self.0.unresolved(format_args!("cannot run `{program}`: {cause}"))
    }

    /// Adds what a process printed to the log, without its colours.
    pub(in crate::run) fn log_printed(&self, printed: &str) {
        let plain = anstream::adapter::strip_str(printed).to_string();
        if self.0.context().echo_log {
            plain.lines().for_each(|line| self.log(line));
        } else if !plain.is_empty() {
            self.log(plain.strip_suffix('\n').unwrap_or(&plain));
        }
    }

    /// A stored output with today's workspace in place of the one that it names.
    pub(in crate::run) fn with_todays_workspace(&self, mut output: String) -> String {
        if output.contains(ATTEMPT_FOLDER) {
            self.for_scorer().workspace();
            self.0.paths().reveal(&mut output);
        }
        output
    }
}

/// Cargo and nextest say where a package's binaries are.
fn own_binary(name: &OsStr) -> Option<OsString> {
    let variable = |prefix| env::var_os(format!("{prefix}_BIN_EXE_{}", name.to_str()?));
    variable("NEXTEST").or_else(|| variable("CARGO"))
}

fn failure(program: &str, what: &str) -> Box<dyn std::error::Error + Send + Sync> {
    Box::new(Failure(format!("`{program}` {what}")))
}

/// An error whose `Debug` form, which becomes the attempt's reason, is plain text.
struct Failure(String);

impl std::fmt::Debug for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Failure {}
