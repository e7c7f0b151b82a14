//! A command at a real pseudo-terminal.

#![cfg(unix)]
#![allow(unsafe_code, reason = "std has no pseudo-terminals")]

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::ptr::null_mut;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

/// Only so that a test which waits for the wrong text fails, and does not hang.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Terminal {
    child: Child,
    keyboard: File,
    output: Receiver<Vec<u8>>,
    shown: Vec<u8>,
    /// How much of the text was looked at already.
    seen: usize,
}

impl Terminal {
    pub fn start(mut command: Command) -> Self {
        let (mut ours, mut theirs) = (0, 0);
        // SAFETY: `openpty` fills in two new descriptors, which nothing else owns.
        let (ours, theirs) = unsafe {
            assert_eq!(
                libc::openpty(&mut ours, &mut theirs, null_mut(), null_mut(), null_mut()),
                0
            );
            (File::from_raw_fd(ours), OwnedFd::from_raw_fd(theirs))
        };
        let end = || theirs.try_clone().unwrap();
        command
            .stdin(end())
            .stdout(end())
            .stderr(end())
            .env("TERM", "xterm")
            .env_remove("NO_COLOR");
        // SAFETY: both calls are safe between `fork` and `exec`. They make Ctrl-C reach the child.
        unsafe {
            command.pre_exec(|| {
                libc::setsid();
                libc::ioctl(0, libc::TIOCSCTTY as _, 0);
                Ok(())
            })
        };
        // Unlike those of `openpty`, these copies are closed in the programs that tests start.
        let (keyboard, mut screen) = (ours.try_clone().unwrap(), ours.try_clone().unwrap());
        drop((ours, theirs));
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = screen.read(&mut buffer) {
                let _ = sender.send(buffer[..length].to_vec());
            }
        });
        Self { child: command.spawn().unwrap(), keyboard, output, shown: Vec::new(), seen: 0 }
    }

    /// All that was shown so far, with its colours.
    pub fn raw(&self) -> String {
        String::from_utf8_lossy(&self.shown).into_owned()
    }

    /// Waits for `text`, after whatever was last waited for.
    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        loop {
            let plain = anstream::adapter::strip_str(&self.raw()).to_string();
            if let Some(at) = plain[self.seen..].find(text) {
                self.seen += at + text.len();
                return self;
            }
            match self.output.recv_timeout(PATIENCE) {
                Ok(more) => self.shown.extend(more),
                Err(_) => panic!("no {text:?} after byte {} of:\n{plain}", self.seen),
            }
        }
    }

    pub fn types(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Waits for the next question, and presses `key`.
    #[track_caller]
    pub fn answers(&mut self, key: &str) -> &mut Self {
        self.shows("q quit > ").types(key)
    }

    #[track_caller]
    pub fn exits(&mut self, status: i32) {
        assert_eq!(self.child.wait().unwrap().code(), Some(status), "{}", self.raw());
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.kill();
    }
}
