//! Where workspaces are: outside the project, so that git and Cargo do not take them for part of it.

use std::io;
use std::path::PathBuf;
use std::sync::Mutex;

use crate::lock::locked;
use crate::run::process::remove_at_exit;

/// The folder of this process, and how many names it has given out.
static ROOT: Mutex<Option<(PathBuf, u64)>> = Mutex::new(None);

/// A path that nothing else uses, and that does not outlive the run. It is not created.
pub(in crate::run) fn new_folder() -> io::Result<PathBuf> {
    let mut root = locked(&ROOT);
    let (root, count) = match &mut *root {
        Some(root) => root,
        None => root.insert((create_root()?, 0)),
    };
    *count += 1;
    // Of one width, so that no path starts with another.
    Ok(root.join(format!("{count:08}")))
}

/// Makes an isolated attempt's process use the folder that its parent will remove.
pub(in crate::run) fn use_root(folder: PathBuf) {
    *locked(&ROOT) = Some((folder, 0));
}

fn create_root() -> io::Result<PathBuf> {
    // Programs report their working directory with its links resolved.
    let place = std::env::temp_dir().canonicalize()?;
    let folder = tempfile::Builder::new().prefix("eval-").tempdir_in(place)?;
    #[cfg(unix)]
    std::fs::set_permissions(folder.path(), std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    remove_at_exit(folder.path())?;
    let path = folder.path().to_owned();
    std::mem::forget(folder);
    Ok(path)
}
