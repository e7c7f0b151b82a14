//! Reading keys and lines at the terminal.

use std::io::{self, IsTerminal, Write};

use ::console::{Key, Term};

use crate::error::{Error, Result};
use crate::run::is_interrupted;

pub(super) struct Keys(Term);

/// Ctrl-C, Ctrl-D, a signal, or a terminal that has gone.
pub(super) struct Quit;

impl Keys {
    pub(super) fn new() -> Result<Self> {
        let terminal = Term::stdout();
        if !(io::stdin().is_terminal() && terminal.is_term()) {
            return Err(Error::new("--review needs a terminal, and there is none")
                .help("to accept all of the last run's changes, use `--accept --from last`"));
        }
        Ok(Self(terminal))
    }

    /// Waits for one of `choices`, and shows it.
    pub(super) fn choose(&self, choices: &str) -> std::result::Result<char, Quit> {
        loop {
            if let Key::Char(choice) = self.key()?
                && choices.contains(choice)
            {
                self.echo(&format!("{choice}\n"));
                return Ok(choice);
            }
        }
    }

    /// Waits for a line that is not blank. `None` on Esc.
    ///
    /// It is read key by key: while the terminal edits a line, Ctrl-C would end Cargo too.
    pub(super) fn line(&self) -> std::result::Result<Option<String>, Quit> {
        let mut line = String::new();
        loop {
            match self.key()? {
                Key::Enter if !line.trim().is_empty() => break,
                Key::Escape => break line.clear(),
                Key::Backspace if !line.is_empty() => {
                    let erased = line.pop().map(String::from).unwrap_or_default();
                    self.echo(&"\u{8} \u{8}".repeat(::console::measure_text_width(&erased)));
                }
                Key::Char(typed) if !typed.is_control() => {
                    line.push(typed);
                    self.echo(&typed.to_string());
                }
                _ => {}
            }
        }
        self.echo("\n");
        Ok(Some(line.trim().to_owned()).filter(|line| !line.is_empty()))
    }

    fn key(&self) -> std::result::Result<Key, Quit> {
        let _ = io::stdout().flush();
        let key = if is_interrupted() { Ok(Key::CtrlC) } else { self.0.read_key_raw() };
        match key {
            Ok(Key::CtrlC | Key::Char('\u{4}')) | Err(_) => {
                self.echo("\n");
                Err(Quit)
            }
            Ok(key) => Ok(key),
        }
    }

    fn echo(&self, text: &str) {
        let _ = io::stdout().write_all(text.as_bytes());
    }
}
