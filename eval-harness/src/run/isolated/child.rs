//! The process of an isolated attempt.

use std::io::{Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;
use std::{process, thread};

use super::channel::{self, Channel};
use super::message::{Assigned, Assignment, Last, News, Setting};
use crate::calls::Secrets;
use crate::calls::trace::{Identity, Traced};
use crate::error::{Error, Result};
use crate::lock::locked;
use crate::record::Build;
use crate::run::executor::{Event, Executor, Job, Stop, Worker};
use crate::run::workspace::temporary;
use crate::run::{Attempt, Context, Plan};
use crate::score::sent::Sent;

/// How often the parent hears that an attempt is still within its time.
const HEARTBEAT: Duration = Duration::from_secs(1);

static PARENT: OnceLock<Mutex<Channel>> = OnceLock::new();

struct OwnJob {
    plan: Plan,
    context: Arc<Context>,
    assigned: Assigned,
}

/// Makes the attempt that the parent asks for, in the plan and context that `load` gives.
pub(crate) fn serve(load: impl FnOnce(Setting) -> Result<(Plan, Arc<Context>)>) -> ! {
    let last = make_attempt(load).unwrap_or_else(|error| {
        // Printed too, in case no parent is there.
        let _ = writeln!(std::io::stderr(), "{error}");
        Last::Trouble(error.to_string().trim_start_matches("error: ").to_owned())
    });
    finish(last)
}

fn finish(last: Last) -> ! {
    let hangs = matches!(last, Last::Ended(_, None));
    tell(&News::Last(last));
    if hangs {
        // The parent ends this process, whose descendants can be found only while it lives.
        loop {
            thread::park();
        }
    }
    // No gate has passed, whoever reads this status.
    process::exit(3)
}

fn make_attempt(load: impl FnOnce(Setting) -> Result<(Plan, Arc<Context>)>) -> Result<Last> {
    let Assignment { binary, setting, attempt: assigned } = listen()?;
    if binary != Build::this_binary()? {
        return Err(Error::new("the test binary was rebuilt during the run").help("run again"));
    }
    temporary::use_root(assigned.temporary.clone());
    let (plan, context) = load(setting)?;
    Secrets::tell(|secret| tell(&News::Secret(secret.to_owned())));
    let mut executor = Executor::new(Some(std::num::NonZeroUsize::MIN));
    executor.add(vec![OwnJob { plan, context: Arc::clone(&context), assigned }]);
    let Event::Ended(mut ended) = executor.next_event()? else {
        return Err(Error::new("the attempt was abandoned"));
    };
    if let Err(error) = context.calls.check() {
        tell(&News::Failure(error));
    }
    if let Some(conflict) = context.calls.conflict.get() {
        tell(&News::Conflict(conflict.clone()));
    }
    Ok(ended.swap_remove(0).1)
}

fn listen() -> Result<Assignment> {
    let mut json = Vec::new();
    let unheard = |cause| Error::new(format_args!("no run has sent this process a case: {cause}"));
    let mut parent = channel::to_parent().map_err(unheard)?;
    parent.read_to_end(&mut json).map_err(unheard)?;
    let _ = PARENT.set(Mutex::new(parent));
    serde_json::from_slice(&json).map_err(|cause| unheard(cause.into()))
}

/// A parent that does not hear is dead, and then this process is about to be ended.
fn tell(news: &News) {
    if let (Some(parent), Ok(json)) = (PARENT.get(), serde_json::to_vec(news)) {
        let length = u32::try_from(json.len()).unwrap_or(u32::MAX).to_le_bytes();
        let _ = locked(parent).write_all(&[&length[..], &json].concat());
    }
}

impl Job for OwnJob {
    type Output = Last;

    fn is_async(&self) -> bool {
        false
    }

    fn run(&self, worker: &Worker) -> std::result::Result<Last, Stop> {
        let Self { plan, context, assigned } = self;
        let case = &plan.cases[0];
        let identity = Identity {
            case: Arc::clone(&case.name),
            moved_from: assigned.moved_from.as_deref().map(Arc::from),
            index: assigned.index,
        };
        let attempt = Attempt::new(identity, case.origin.timeout, Arc::clone(context));
        self.prepare(&attempt)?;
        let has_begun = AtomicBool::new(false);
        let (traced, score) = worker.attempt(attempt, &|attempt| {
            if has_begun.swap(true, Ordering::SeqCst) {
                finish(Last::Again(attempt.0.earlier_goes()));
            }
            attempt.trace().follow(|traced| tell(&News::Progress(Box::new(traced))));
            assigned.task.perform(plan, case, attempt)
        })?;
        Ok(Last::Ended(Box::new(traced), Some(Box::new(Sent(score)))))
    }

    fn timed_out(&self, traced: Traced) -> Result<Last> {
        Ok(Last::Ended(Box::new(traced), None))
    }
}

impl OwnJob {
    fn prepare(&self, attempt: &Attempt) -> Result<()> {
        let Self { plan, assigned, .. } = self;
        let _harness_at_work = attempt.trace().pause();
        attempt.0.go_on_from(assigned.earlier.clone());
        assigned.task.prepare_workspace(plan, &plan.cases[0], &assigned.folders, attempt);
        if !assigned.addresses.is_empty() {
            #[cfg(feature = "endpoint")]
            (attempt.0.serve(&assigned.addresses, &crate::run::runtime::RUNTIME))
                .map_err(Error::new)?;
        }
        let attempt = attempt.clone();
        crate::run::start_thread(move || {
            loop {
                thread::sleep(HEARTBEAT);
                attempt.trace().show_life();
            }
        })
    }
}
