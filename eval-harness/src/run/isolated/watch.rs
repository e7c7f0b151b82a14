//! Listening to an isolated attempt's process until it ends or must be ended.

use std::io::{self, ErrorKind, Read};
use std::process::{Child, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use super::channel::Channel;
use super::message::{Last, News};
use crate::record::Stage;
use crate::run::Attempt;
use crate::run::interrupt::is_interrupted;
use crate::run::process::{Group, Printed};

/// How often a quiet process is looked at.
const TICK: Duration = Duration::from_millis(20);
/// The child watches its own time. If it is silent for this long past its limit, it cannot.
const GRACE: Duration = Duration::from_secs(10);
/// The least time that users' `main` has to reach the suite.
pub(super) const TIME_TO_START: Duration = Duration::from_secs(120);

pub(super) struct Watch<'a> {
    /// Stands for the child's attempt in this process.
    pub(super) mirror: &'a Attempt,
    pub(super) child: Child,
    pub(super) group: Group,
    pub(super) channel: Channel,
    pub(super) printed: Printed,
}

#[derive(Default)]
pub(super) struct Heard {
    pub(super) last: Option<Last>,
    /// Once the attempt has begun: whose time was last running, and the system's latency.
    pub(super) progress: Option<(Stage, Duration)>,
    /// `None` if this process ended it.
    pub(super) status: Option<ExitStatus>,
    /// The start of a message.
    unread: Vec<u8>,
}

/// What one read from the channel gave.
#[derive(PartialEq)]
enum Reading {
    More,
    Nothing,
    Closed,
}

impl Watch<'_> {
    /// `on_begun` is called when the child has its attempt under way.
    pub(super) fn until_end(mut self, on_begun: &mut dyn FnMut()) -> io::Result<Heard> {
        let mut heard = Heard::default();
        let listened = self.listen(&mut heard, on_begun);
        let Self { mirror, mut child, group, mut channel, printed } = self;
        // Whatever a process that has exited left outside its group cannot be found.
        if heard.status.is_some() {
            group.end_members()
        } else {
            drop(group)
        }
        let _ = child.kill();
        child.wait()?;
        listened?;
        channel.set_nonblocking(true)?;
        while heard.read(&mut channel, mirror)? == Reading::More {}
        mirror.log_printed(&printed.finish());
        Ok(heard)
    }

    fn listen(&mut self, heard: &mut Heard, on_begun: &mut dyn FnMut()) -> io::Result<()> {
        let (mirror, limit) = (self.mirror, self.mirror.trace().timeout());
        let (mut heard_at, mut lines) = (Instant::now(), String::new());
        self.channel.set_read_timeout(Some(TICK))?;
        while !is_interrupted() && !matches!(heard.last, Some(Last::Ended(_, None))) {
            if mirror.0.context().echo_log {
                lines += &self.printed.take_lines();
            }
            let reading = heard.read(&mut self.channel, mirror)?;
            if reading == Reading::More {
                heard.progress.inspect(|_| on_begun());
                heard_at = Instant::now();
                continue;
            }
            // Only now are all the secrets known that these lines may hold.
            mirror.log_printed(&std::mem::take(&mut lines));
            heard.status = self.child.try_wait()?;
            let patience = match (&heard.last, heard.progress) {
                (Some(_), _) => GRACE,
                (None, Some(_)) => limit.saturating_add(GRACE),
                (None, None) => limit.max(TIME_TO_START),
            };
            if heard.status.is_some() || heard_at.elapsed() > patience {
                break;
            }
            if reading == Reading::Closed {
                thread::sleep((heard_at.elapsed() / 8).clamp(Duration::from_micros(100), TICK));
            }
        }
        mirror.log_printed(&lines);
        if let Some((Stage::System, latency)) = &mut heard.progress {
            *latency += heard_at.elapsed();
        }
        Ok(())
    }
}

impl Heard {
    fn read(&mut self, channel: &mut Channel, mirror: &Attempt) -> io::Result<Reading> {
        let mut chunk = [0; 16 << 10];
        match channel.read(&mut chunk).map_err(|cause| (cause.kind(), cause)) {
            Ok(0) | Err((ErrorKind::ConnectionReset, _)) => return Ok(Reading::Closed),
            Ok(length) => self.unread.extend_from_slice(&chunk[..length]),
            Err((ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted, _)) => {
                return Ok(Reading::Nothing);
            }
            Err((_, cause)) => return Err(cause),
        }
        while let Some((length, rest)) = self.unread.split_first_chunk()
            && let Some(json) = rest.get(..u32::from_le_bytes(*length) as usize)
        {
            let (news, taken) = (serde_json::from_slice(json)?, length.len() + json.len());
            self.unread.drain(..taken);
            self.take(news, mirror);
        }
        Ok(Reading::More)
    }

    fn take(&mut self, news: News, mirror: &Attempt) {
        match news {
            News::Secret(secret) => mirror.0.learn(&secret),
            News::Progress(mut traced) => {
                self.progress = Some((traced.stage, traced.latency));
                mirror.0.count_as_made(&mut traced.calls);
                mirror.trace().adopt(*traced);
            }
            News::Failure(error) => drop(mirror.0.calls().fail(error)),
            News::Conflict(error) => drop(mirror.0.calls().conflict.set(error)),
            News::Last(last) => self.last = Some(last),
        }
    }
}
