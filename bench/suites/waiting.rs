use eval_harness::prelude::*;

golden_set! {
    name: waiting,
    file: "rows.jsonl",
    system: async |row| {
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        row.input.clone()
    },
    scorer: |output, row| contains(output, &row.expected),
}
