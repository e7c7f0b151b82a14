//! What the compiler says of the macros: one error for each misuse, and nothing otherwise.

pub mod strict_lints;

#[test]
fn each_misuse_is_one_error() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/macros/misuse/*.rs");
    if cfg!(not(any(
        feature = "async",
        feature = "csv",
        feature = "yaml",
        feature = "regex",
        feature = "schema"
    ))) {
        cases.compile_fail("tests/macros/features_off/*.rs");
    }
}

eval_harness::golden_set! { name: in_a_folder, folder: "golden/tasks", system: |row| row.input.len() }

#[test]
fn a_folder_is_registered_as_one() {
    use eval_harness::__private::{Body, Registration, Rows};

    let set = inventory::iter::<Registration>().find(|set| set.name == "in_a_folder").unwrap();
    assert!(
        matches!(set.body, Body::Set(spec) if matches!(spec.rows, Rows::Folder("golden/tasks")))
    );
}
