//! The echo workload, with a process for each attempt.

use eval_harness::prelude::*;

golden_set! {
    name: echo,
    file: "FILE",
    isolated,
    system: |row| row.input.clone(),
    scorer: |output, row| contains(output, &row.expected),
}
