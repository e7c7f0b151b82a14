use eval_harness::{Row, eval_case, golden_set};

#[eval_case]
async fn case() {}

golden_set! {
    name: closure,
    file: "a.json",
    system: async |_| 1,
}

async fn scorer(_: &u8, _: &Row) {}

golden_set! {
    name: function,
    file: "a.json",
    system: |_| 1_u8,
    scorer: scorer,
}

fn main() {}
