//! How much a set may hold. `docs/data.md` states the same figures.

pub(super) const FILE_BYTES: u64 = 2 << 30;
pub(super) const ROWS: usize = 5_000_000;
const ROW_BYTES: usize = 32 << 20;
pub(super) const NAMED_FILE_BYTES: u64 = 256 << 20;
pub(super) const FILES_IN_A_FOLDER: usize = 100_000;
const DEPTH: usize = 100;

pub(super) fn check_row_size(bytes: usize) -> Result<(), String> {
    if bytes <= ROW_BYTES {
        return Ok(());
    }
    Err(format!(
        "the row is over the limit of {} MiB: keep long text in a file, and its path in the row",
        ROW_BYTES >> 20
    ))
}

pub(super) fn check_depth(depth: usize) -> Result<(), String> {
    if depth <= DEPTH {
        return Ok(());
    }
    Err(format!("values are nested past the limit of {DEPTH} levels"))
}
