use eval_harness::{eval_case, golden_set};

struct Opaque;

#[derive(serde::Deserialize)]
struct Ticket {}

#[eval_case]
fn returns_a_number() -> u8 {
    1
}

#[eval_case]
fn takes_text(_: &str) {}

golden_set! {
    name: unreadable_row,
    row: Opaque,
    file: "a.json",
    system: |_| 1,
    scorer: |_, _| true,
}

golden_set! {
    name: no_scorer,
    row: Ticket,
    file: "a.json",
    system: |_| 1,
}

golden_set! {
    name: unstorable_output,
    file: "a.json",
    system: |_| Opaque,
}

golden_set! {
    name: unprintable_error,
    file: "a.json",
    system: |_| Err::<u8, _>(Opaque),
}

golden_set! {
    name: scorer_returns_a_number,
    file: "a.json",
    system: |_| 1,
    scorer: |_, _| 0.5_f64,
}

fn takes_nothing() -> u8 {
    1
}

golden_set! {
    name: function_without_a_row,
    file: "a.json",
    system: takes_nothing,
}

fn main() {}
