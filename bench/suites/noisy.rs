use eval_harness::prelude::*;

golden_set! {
    name: noisy,
    file: "rows.jsonl",
    attempts: 100,
    system: |_| std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0) % 10 < 7,
    scorer: |passed, _| *passed,
}
