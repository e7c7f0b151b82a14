//! The workload: an echo, and `contains`. The benchmark fills in the words in capitals.

use eval_harness::prelude::*;

static BROKEN: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| std::env::var("BROKEN").is_ok());

golden_set! {
    name: echo,
    file: "FILE",
    system: |row| if *BROKEN { row.input.replace("key", "lock") } else { row.input.clone() },
    scorer: |output, row| contains(output, &row.expected),
}
