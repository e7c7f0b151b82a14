//! The stated limits, at their real sizes.

use super::*;
use crate::data::{Row, limits};

#[test]
fn a_file_over_the_limit_is_refused_unread() {
    let root = tempfile::tempdir().unwrap();
    let file = std::fs::File::create(root.path().join("s.jsonl")).unwrap();
    file.set_len(limits::FILE_BYTES + 1).unwrap();
    let error = open::<Row>(&request(root.path(), "s.jsonl", Columns::default())).err().unwrap();
    assert_has(&error, "s.jsonl: it is over the limit of 2 GiB");
}

/// Rows that are refused count too, and cost the least to read.
#[test]
fn reading_stops_at_the_first_row_past_the_limit() {
    let error = refusal::<Row>("s.jsonl", "{}\n".repeat(limits::ROWS + 9));
    assert_has(&error, "s.jsonl:5000001: the set is past the limit of 5000000 rows");
    assert_has(&error, "reading stopped here");
}

#[cfg(feature = "yaml")]
#[test]
fn aliases_that_are_each_small_enough_are_limited_together() {
    let with_rows = |count| {
        let row = |id| format!("- {{id: r{id}, input: *long, expected: a}}\n");
        let rows: String = (0..count).map(row).collect();
        format!("shared: &long {}\nrows:\n{rows}", "x".repeat(1 << 18))
    };
    assert_eq!(load::<Row>("s.yaml", with_rows(8)).infos.len(), 8);
    assert_has(
        &refusal::<Row>("s.yaml", with_rows(2100)),
        "aliases expand past the limit of 512 MiB",
    );
}
