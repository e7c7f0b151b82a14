//! What the compiler says of the macros: one error for each misuse, and nothing otherwise.

pub mod strict_lints;

#[test]
fn each_misuse_is_one_error() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/macros/misuse/*.rs");
    if cfg!(not(feature = "async")) {
        cases.compile_fail("tests/macros/without_async/*.rs");
    }
}
