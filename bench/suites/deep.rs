//! The echo workload, with a baseline of 20 attempts.

use eval_harness::prelude::*;

golden_set! {
    name: echo,
    file: "FILE",
    baseline_attempts: 20,
    system: |row| row.input.clone(),
    scorer: |output, row| contains(output, &row.expected),
}
