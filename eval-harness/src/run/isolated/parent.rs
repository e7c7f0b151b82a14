//! Making an attempt where it belongs: in this process, or in a child that this one answers for.

use std::io::{self, Write};
use std::net::Shutdown;
use std::path::{self, Path};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, mem};

use super::channel::{self, Ending};
use super::message::{Assigned, Assignment, FLAG, Last, Setting};
use super::watch::{Heard, TIME_TO_START, Watch};
use crate::calls::EarlierGoes;
use crate::calls::trace::Traced;
use crate::error::Result;
use crate::fingerprint::Fingerprint;
use crate::lock::locked;
use crate::record::{Build, Stage};
use crate::run::attempt::PRINTED_LIMIT;
use crate::run::executor::{Stop, Worker};
use crate::run::process::{Group, Printed};
use crate::run::task::Folders;
use crate::run::workspace::{temporary, tree};
use crate::run::{Attempt, Order, is_interrupted};
use crate::score::{Outcome, Score};

static BINARY: LazyLock<Result<Fingerprint>> = LazyLock::new(Build::this_binary);

pub(crate) fn carry_out(
    order: &Order<'_>,
    worker: &Worker,
) -> std::result::Result<(Traced, Score), Stop> {
    let Order { plan, case, task, .. } = order;
    if !plan.isolates(case) {
        let folders = Folders { own: None, of_run: order.run_folder.map(Path::to_owned) };
        return worker.attempt(order.new_attempt(), &|attempt| {
            task.prepare_workspace(plan, case, &folders, attempt);
            task.perform(plan, case, attempt)
        });
    }
    let _has_child = locked(&worker.child);
    let mut earlier = EarlierGoes::default();
    loop {
        let mirror = order.new_attempt();
        // Its clock stays stopped, since the child keeps the time.
        mem::forget(mirror.trace().pause());
        let go = in_own_process(order, &mirror, earlier);
        order.context.calls.throttle.catch_up()?;
        match go {
            _ if is_interrupted() => return Err(Stop::Abandoned),
            Ok(Go::Again(next)) => earlier = next,
            Ok(Go::Ended(ended)) => return Ok(*ended),
            Err(cause) => return Ok(trouble(&mirror, &cause)),
        }
    }
}

enum Go {
    Ended(Box<(Traced, Score)>),
    Again(EarlierGoes),
}

fn in_own_process(order: &Order<'_>, mirror: &Attempt, earlier: EarlierGoes) -> io::Result<Go> {
    let temporary = temporary::new_folder()?;
    let own = temporary.join("attempt");
    mirror.0.name_own_folder(&own);
    let of_run = order.run_folder.map(path::absolute).transpose()?;
    let folders = Folders { own: Some(own), of_run };
    order.task.prepare_workspace(order.plan, order.case, &folders, mirror);
    let assigned = Assigned {
        task: order.task.clone(),
        index: order.identity.index,
        moved_from: order.identity.moved_from.as_deref().map(str::to_owned),
        earlier,
        addresses: Default::default(),
        folders,
        temporary: temporary.clone(),
    };
    let go = run_child(order, mirror, assigned).and_then(|heard| conclude(mirror, heard));
    let _ = tree::remove(&temporary);
    go
}

fn run_child(order: &Order<'_>, mirror: &Attempt, mut assigned: Assigned) -> io::Result<Heard> {
    let context = order.context;
    let mut command = Command::new(env::current_exe()?);
    // Users' `main` may look at the arguments.
    command.arg(FLAG).args(env::args_os().skip(1)).envs(context.calls.stand_ins());
    let mut reservation;
    (assigned.addresses, reservation) = mirror.0.redirect(&mut command)?;
    let setting = Setting {
        root: path::absolute(&order.plan.root)?,
        case: order.plan.excerpt(order.case),
        variant: context.variant.clone(),
        echo_log: context.echo_log,
        calls: context.calls.handover()?,
    };
    let binary = BINARY.clone().map_err(io::Error::other)?;
    let assignment = serde_json::to_vec(&Assignment { binary, setting, attempt: assigned })?;

    let (mut channel, childs_end) = channel::pair()?;
    channel.set_write_timeout(Some(TIME_TO_START))?;
    let (group, printed) = (Group::start()?, Printed::gather(PRINTED_LIMIT)?);
    group.admit(&mut command);
    let child =
        command.stdin(childs_end).stdout(printed.pipe()?).stderr(printed.pipe()?).spawn()?;
    drop(command);
    // A child that does not read this has ended early, which the watch will find.
    let _ = channel.write_all(&assignment).and_then(|()| channel.shutdown(Shutdown::Write));
    Watch { mirror, child, group, channel, printed }.until_end(&mut || reservation.release())
}

fn conclude(mirror: &Attempt, heard: Heard) -> io::Result<Go> {
    let ended = match (heard.last, heard.progress) {
        (Some(Last::Again(earlier)), _) => return Ok(Go::Again(earlier)),
        (Some(Last::Trouble(reason)), _) => return Err(io::Error::other(reason)),
        (Some(Last::Ended(mut traced, score)), _) => {
            let printed = mirror.end(None).unwrap_or_default().log;
            traced.log.insert_str(0, &printed);
            mirror.0.count_as_made(&mut traced.calls);
            (*traced, score.map_or_else(|| Score::unknown("it was cut short"), |sent| sent.0))
        }
        (None, None) => {
            let how = heard.status.map_or("hung".to_owned(), |it| format!("ended with {it}"));
            return Err(io::Error::other(format!("`main` {how} before it ran the suite")));
        }
        (None, Some((stage, latency))) => {
            let mut score = unfinished(mirror, stage, heard.status.map(channel::ending));
            mirror.1.take_over();
            let traced = mirror.end(Some(&mut score)).unwrap_or_default();
            (Traced { latency, ..traced }, score)
        }
    };
    Ok(Go::Ended(Box::new(ended)))
}

/// The score of an attempt whose process gave none. With no `ending`, the process fell silent.
fn unfinished(mirror: &Attempt, stage: Stage, ending: Option<Ending>) -> Score {
    let limit = mirror.trace().timeout();
    match (stage, ending) {
        (_, Some(Ending::Killed(how))) => Score::unknown(how),
        (Stage::System, Some(Ending::Own(how))) => {
            let mut crash = Score::fail(how);
            crash.is_error = true;
            crash
        }
        (Stage::System, None) => Score::ended(Outcome::Timeout, format!("no result in {limit:?}")),
        (_, Some(Ending::Own(how))) => {
            Score::unknown(format_args!("the scorer gave no verdict: {how}"))
        }
        (_, None) => Score::unknown(format_args!("the scorer gave no verdict in {limit:?}")),
    }
}

/// The harness's own trouble, which says nothing of the system.
fn trouble(mirror: &Attempt, cause: &io::Error) -> (Traced, Score) {
    let mut score = Score::unknown(format_args!("cannot run it in a process of its own: {cause}"));
    let traced = mirror.end(Some(&mut score)).unwrap_or_default();
    (traced, score)
}
