//! Bad input is a clear compile error. `TRYBUILD=overwrite` rewrites the expected messages.

#[test]
fn bad_input_is_a_clear_error() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/errors/cases/*.rs");
    // With a case that passes, all are built, so errors at instantiation show too.
    cases.pass("tests/expansions/*.rs");
}
