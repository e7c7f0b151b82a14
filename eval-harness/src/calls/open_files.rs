//! The limit on open files: staying within it, and noticing when the process has not.

use std::sync::atomic::{AtomicUsize, Ordering};

pub(super) use system::are_short;
#[cfg(feature = "endpoint")]
pub(super) use system::is_among_the_last;
pub(crate) use system::most_attempts;

pub(super) const REASON: &str = "the process ran short of open files, so this attempt proves \
                                 nothing\nlower --test-threads, or raise `ulimit -n`";

static SHORTAGES: AtomicUsize = AtomicUsize::new(0);

/// Goes up whenever the process is seen to be short. The application may swallow the errors that
/// follow, so every attempt that runs at such a time is in doubt.
pub(super) fn shortages() -> usize {
    SHORTAGES.load(Ordering::SeqCst)
}

pub(super) fn note_shortage() {
    SHORTAGES.fetch_add(1, Ordering::SeqCst);
}

/// Whether `error` quotes the system's words for a shortage.
pub(super) fn is_shortage(error: &str) -> bool {
    // The second is musl's wording.
    error.contains("Too many open files") || error.contains("No file descriptors available")
}

#[cfg(unix)]
mod system {
    use std::os::fd::{AsFd, AsRawFd};
    use std::sync::LazyLock;

    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    /// With fewer descriptors free than this, the process is short.
    const MARGIN: usize = 8;

    /// The soft limit, raised as far as every system allows.
    static LIMIT: LazyLock<usize> = LazyLock::new(|| {
        let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
        let wanted = maximum.unwrap_or(u64::MAX).min(10_240);
        if current.is_some_and(|current| current < wanted) {
            let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum });
        }
        let limit = getrlimit(Resource::Nofile).current;
        limit.and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX)
    });

    /// How many attempts may run at once. A call takes a socket at each end, and some files.
    pub(crate) fn most_attempts() -> usize {
        (LIMIT.saturating_sub(32) / 6).max(1)
    }

    pub(crate) fn are_short() -> bool {
        let copies = (0..MARGIN).map(|_| std::io::stderr().as_fd().try_clone_to_owned());
        copies.collect::<Result<Vec<_>, _>>().is_err()
    }

    /// The system gives out the lowest number that is free, so a high one means that few are left.
    pub(crate) fn is_among_the_last(file: &impl AsRawFd) -> bool {
        file.as_raw_fd() as usize + MARGIN >= *LIMIT
    }
}

#[cfg(not(unix))]
mod system {
    pub(crate) fn most_attempts() -> usize {
        usize::MAX
    }

    pub(crate) fn are_short() -> bool {
        false
    }

    pub(crate) fn is_among_the_last<T>(_: &T) -> bool {
        false
    }
}
