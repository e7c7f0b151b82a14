//! Which recordings a run uses, and what becomes of them when it is merged or replaced.

use std::fs::{self, File};
use std::path::Path;
use std::time::SystemTime;

use super::setup::Setup;
use crate::calls::{Calls, Live, Store};
use crate::error::{Error, Result};
use crate::files::{self, is_same_folder};
use crate::record::{FILE_NAME, Header, Replies, Runs, Stored, Variant};
use crate::run::any_isolated;
use crate::text;

fn store(parent: &Path, variant: &Variant) -> Store {
    Store::under(parent, &variant.folder_name())
}

pub(super) fn committed(setup: &Setup, variant: &Variant) -> Store {
    store(&setup.target.committed(), variant)
}

/// The recordings in a run's own folder, if it was made with `--fresh` and still has them.
pub(super) fn fresh(header: &Header, folder: &Path) -> Option<Store> {
    Some(store(folder, &header.variant)).filter(|store| header.is_fresh() && store.exists())
}

/// Where the calls of the run in `folder` are recorded.
pub(super) fn of_run(setup: &Setup, header: &Header, folder: &Path) -> Store {
    fresh(header, folder).unwrap_or_else(|| committed(setup, &header.variant))
}

/// Shared by the runs that add to the committed recordings, and taken alone to write them anew.
pub(super) fn lock_file(setup: &Setup, variant: &Variant) -> Result<File> {
    files::open_lock(&setup.target.scratch().join(variant.folder_name() + ".recordings.lock"))
}

/// What the attempts of the run in `folder` call through, and a lock to hold while they do.
pub(super) fn calls(
    setup: &Setup,
    header: &Header,
    folder: &Path,
    replies: Replies,
) -> Result<(Calls, Option<File>)> {
    let variant = &header.variant;
    let recordings = match replies {
        Replies::Fresh if is_same_folder(folder, &setup.target.committed()) => {
            let cause = "--fresh would write over the committed recordings in this folder";
            let error = Error::new(format_args!("{}: {cause}", folder.display()));
            return Err(error.help("name another --out"));
        }
        Replies::Fresh => store(folder, variant),
        _ => of_run(setup, header, folder),
    };
    let lock = (replies == Replies::Live).then(|| lock_file(setup, variant)).transpose()?;
    if let Some(lock) = &lock {
        lock.lock_shared().map_err(|cause| Error::io("lock", &setup.target.scratch(), &cause))?;
    }
    let shared = sharers(setup, header).map(|name| folder.join(format!(".calls-{name}")));
    let live = Live { max_cost: setup.options.max_cost, shared: shared.as_deref() };
    let live = (replies != Replies::Replay).then_some(live);
    Ok((Calls::new(&setup.suite.calls, recordings, live)?, lock))
}

/// Names the processes that make the run together, if there are several.
fn sharers(setup: &Setup, header: &Header) -> Option<String> {
    if let Some(id) = &header.nextest {
        return Some(text::file_stem(id));
    }
    // A run that is resumed starts a new account, as it does in one process.
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    any_isolated(&setup.target, setup.suite.defaults).then(|| now.to_string())
}

/// Moves a fresh run that was never accepted out of `folder`, which a new run is to take. Its
/// replies are paid for, and must be neither lost nor taken for new ones.
pub(super) fn set_fresh_run_aside(setup: &Setup, folder: &Path) -> Result<()> {
    let Ok(Stored { header, .. }) = Stored::open(folder) else { return Ok(()) };
    let Some(old) = fresh(&header, folder) else { return Ok(()) };
    if is_same_folder(folder, &setup.target.committed()) {
        return Ok(());
    }
    let aside = Runs::of(&setup.target, &header.variant).new_folder();
    store(&aside, &header.variant).copy_from(&old, false)?;
    let (from, to) = (folder.join(FILE_NAME), aside.join(FILE_NAME));
    let copied = fs::create_dir_all(&aside).and_then(|()| fs::copy(from, &to));
    copied.map_err(|cause| Error::io("write", &to, &cause))?;
    old.discard()
}

/// Gives a merged or rescored run the fresh recordings of the runs that it is made from.
pub(super) fn carry(parts: &[Stored], folder: &Path, forget_scorers: bool) -> Result<()> {
    for part in parts.iter().filter(|part| part.header.is_fresh()) {
        let carried = store(folder, &part.header.variant);
        carried.copy_from(&store(&part.folder, &part.header.variant), forget_scorers)?;
    }
    Ok(())
}

/// Accepting replays both sides of a `conflict`, records what neither has, and writes the file anew.
pub(super) fn with_way_out(conflict: &Error, setup: &Setup, variant: &Variant) -> Error {
    let mut arguments: Vec<_> =
        variant.name().map(|name| format!("--variant={name}")).into_iter().collect();
    arguments.extend(["--live".to_owned(), "--accept".to_owned()]);
    conflict.clone().help(format_args!("to mend it, run: {}", setup.target.command(&arguments)))
}
