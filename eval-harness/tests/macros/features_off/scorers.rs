use eval_harness::prelude::*;

fn main() {
    let _ = regex("a", "a+");
    let _ = json_schema("1", "{}");
}
