//! The socket between the two processes, which is the child's standard input.
//!
//! It carries secrets, so it is no file. Once the assignment is read, it reads as an empty input.

pub(super) use system::{Channel, ending, pair, to_parent};

/// How a process ended that gave no result.
pub(super) enum Ending {
    /// By its own doing, as in "crashed with SIGSEGV".
    Own(String),
    /// By someone else's, such as the system's when memory is short.
    Killed(String),
}

#[cfg(unix)]
mod system {
    use std::io;
    use std::os::fd::{AsFd, OwnedFd};
    pub(in crate::run::isolated) use std::os::unix::net::UnixStream as Channel;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{ExitStatus, Stdio};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM};

    use super::Ending;

    /// The parent's end, and the child's.
    pub(in crate::run::isolated) fn pair() -> io::Result<(Channel, Stdio)> {
        let (ours, theirs) = Channel::pair()?;
        Ok((ours, OwnedFd::from(theirs).into()))
    }

    pub(in crate::run::isolated) fn to_parent() -> io::Result<Channel> {
        io::stdin().as_fd().try_clone_to_owned().map(Channel::from)
    }

    pub(in crate::run::isolated) fn ending(status: ExitStatus) -> Ending {
        match status.signal() {
            Some(SIGHUP | SIGINT | SIGQUIT | SIGKILL | SIGTERM) => {
                Ending::Killed(format!("its process was killed, by {status}"))
            }
            Some(_) => Ending::Own(format!("its process crashed, with {status}")),
            None => Ending::Own(format!("its process exited early, with {status}")),
        }
    }
}

#[cfg(not(unix))]
mod system {
    use std::io;
    pub(in crate::run::isolated) use std::net::TcpStream as Channel;
    use std::process::{ExitStatus, Stdio};

    pub(in crate::run::isolated) fn pair() -> io::Result<(Channel, Stdio)> {
        Err(io::Error::other("`isolated` and `redirect` need Linux, macOS or another Unix"))
    }

    pub(in crate::run::isolated) fn to_parent() -> io::Result<Channel> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(in crate::run::isolated) fn ending(status: ExitStatus) -> super::Ending {
        super::Ending::Own(format!("its process exited early, with {status}"))
    }
}
