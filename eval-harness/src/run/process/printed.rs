//! What a process prints, gathered as it comes so that the process never waits on a full pipe.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use crate::lock::locked;

/// Follows all that the process printed. The end of the pipe cannot tell that, since a descendant
/// may hold it open for ever.
const END_MARK: &str = "\u{1}end of what was printed\u{1}";

pub(in crate::run) struct Printed {
    shared: Arc<Shared>,
    writer: PipeWriter,
    reading: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Shared {
    bytes: Mutex<Vec<u8>>,
    is_ending: AtomicBool,
}

impl Printed {
    /// Keeps at least the last `limit` bytes.
    pub(in crate::run) fn gather(limit: usize) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        let shared = Arc::<Shared>::default();
        let own = Arc::clone(&shared);
        let reading = thread::Builder::new().spawn(move || own.read(reader, limit))?;
        Ok(Self { shared, writer, reading: Some(reading) })
    }

    /// For the process's standard output, its standard error, or both.
    pub(in crate::run) fn pipe(&self) -> io::Result<Stdio> {
        self.writer.try_clone().map(Stdio::from)
    }

    /// Takes the whole lines that have come so far.
    pub(in crate::run) fn take_lines(&self) -> String {
        let mut bytes = locked(&self.shared.bytes);
        let whole = bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last + 1);
        String::from_utf8_lossy(bytes.drain(..whole).as_slice()).into_owned()
    }

    /// The rest, once the process has ended.
    pub(in crate::run) fn finish(mut self) -> String {
        self.stop();
        let bytes = locked(&self.shared.bytes);
        let text = String::from_utf8_lossy(&bytes);
        text.split(END_MARK).next().unwrap_or_default().to_owned()
    }

    fn stop(&mut self) {
        let Some(reading) = self.reading.take() else { return };
        self.shared.is_ending.store(true, Ordering::SeqCst);
        if self.writer.write_all(END_MARK.as_bytes()).is_ok() {
            let _ = reading.join();
        }
    }
}

impl Drop for Printed {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Shared {
    fn read(&self, mut reader: PipeReader, limit: usize) {
        let mut chunk = [0; 16 << 10];
        loop {
            let length = match reader.read(&mut chunk) {
                Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => return,
                Ok(length) => length,
            };
            let mut bytes = locked(&self.bytes);
            if bytes.len() > 2 * limit {
                let excess = bytes.len() - limit;
                bytes.drain(..excess);
            }
            let unsearched = bytes.len().saturating_sub(END_MARK.len());
            bytes.extend_from_slice(&chunk[..length]);
            if self.is_ending.load(Ordering::SeqCst)
                && String::from_utf8_lossy(&bytes[unsearched..]).contains(END_MARK)
            {
                return;
            }
        }
    }
}
