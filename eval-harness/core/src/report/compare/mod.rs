//! The reports of `--compare`.

mod findings;
mod json;
mod next;
mod side_by_side;
mod table;
mod write;

use side_by_side::NARROW_PARTS;
pub use side_by_side::SideBySide;
