//! The gate: `cargo test --test evals`.

// Naming the crate links it, and with it the cases beside its code.
use evals as _;

const EXPECTED_CASES: usize = 68;

fn main() -> std::process::ExitCode {
    eval_harness::suite!(expected_cases = EXPECTED_CASES)
        .min_pass_rate(0.8)
        .judge(&evals::AGREES)
        .max_concurrent_calls(1)
        .run()
}
