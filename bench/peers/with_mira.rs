//! The echo workload in Mira. With `IN_PROCESS` it runs itself, and otherwise it serves Mira's host.

use mira::scorer::scorer;
use mira::{Dataset, Eval, Runner, Sample, Score, Study, Transcript, subject_fn};

fn main() {
    let sample = |line: &str| {
        let row: serde_json::Value = serde_json::from_str(line).unwrap();
        let text = |column: &str| row[column].as_str().unwrap();
        Sample::new(text("id"), text("input")).expected(text("expected"))
    };
    let samples = std::fs::read_to_string("rows.jsonl").unwrap().lines().map(sample).collect();
    let eval = Eval::new("echo")
        .dataset(Dataset::new(samples))
        .subject(subject_fn(|sample, _| async move { Transcript::response(&sample.input[0]) }))
        .scorer(scorer("contains", |sample, transcript| {
            match transcript.final_response.contains(sample.expected_str().unwrap()) {
                true => Score::pass("contains", ""),
                false => Score::fail("contains", ""),
            }
        }))
        .build();
    if std::env::var_os("IN_PROCESS").is_some() {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        assert!(runtime.block_on(Runner::new().add(eval).run()).all_passed());
    } else {
        Study::new().eval(eval).serve_blocking().unwrap();
    }
}
