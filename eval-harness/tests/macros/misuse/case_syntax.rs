use eval_harness::eval_case;

#[eval_case(tag = ["a"])]
fn unknown_option() {}

#[eval_case("name")]
fn not_an_option() {}

#[eval_case(critical, critical)]
fn repeated_option() {}

#[eval_case(critical = "yes")]
fn flag_with_text() {}

#[eval_case(tags = "a")]
fn tags_without_list() {}

#[eval_case(tags = ["a", "a"])]
fn repeated_tag() {}

#[eval_case(tags = [""])]
fn blank_tag() {}

#[eval_case(source)]
fn no_value() {}

#[eval_case(attempts: 2)]
fn wrong_separator() {}

#[eval_case(attempts = 0)]
fn no_attempts() {}

#[eval_case(attempts = 10_001)]
fn too_many_attempts() {}

#[eval_case(timeout = 30)]
fn timeout_as_number() {}

#[eval_case(timeout = "30")]
fn timeout_without_unit() {}

#[eval_case(timeout = "0s")]
fn zero_timeout() {}

#[eval_case(ignore)]
fn ignore_as_option() {}

#[eval_case]
#[ignore(why)]
fn malformed_ignore() {}

#[should_panic]
#[eval_case]
fn should_panic() {}

#[eval_case]
#[test]
fn also_a_test() {}

#[eval_case]
#[eval_case(critical)]
fn twice() {}

#[eval_case]
struct NotAFunction {}

#[eval_case]
const NOR_THIS: u8 = 1;

#[eval_case]
unsafe fn not_safe() {}

#[eval_case]
fn generic<T>() {}

#[eval_case]
fn takes_data(_: String) {}

#[eval_case]
fn takes_two(_: &eval_harness::Attempt, _: &str) {}

impl NotAFunction {
    #[eval_case]
    fn method(&self) {}
}

// The functions outlive their mistakes, so their callers add no errors.
fn main() {
    unknown_option();
    also_a_test();
}
