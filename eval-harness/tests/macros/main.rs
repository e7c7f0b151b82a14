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
