//! How often the gate is right, by seeded simulation through the code that judges real runs.
//!
//! `cargo test -p eval-harness --lib noise_table -- --ignored --no-capture` prints the
//! table in `docs/noise.md`.

use std::sync::Arc;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use statrs::distribution::{Beta, ContinuousCDF};

use super::{cases, run};
use crate::gate::{Baseline, Change, Gate, Policy};
use crate::record::{Cases, Run};
use crate::score::Outcome;

struct World {
    cases: Arc<Cases>,
    random: TestRng,
    /// Evenly spaced quantiles of the spread of pass chances among tau-bench's tasks.
    spread: Vec<f64>,
}

/// Shares of the simulated runs, and the mean attempts that an unchanged case cost.
#[derive(Debug, Default)]
struct Rates {
    false_alarms: f64,
    cost: f64,
    one_case_named: f64,
    broad_fall_blocked: f64,
}

impl World {
    fn new(count: usize, attempts: u32) -> Self {
        let beta = Beta::new(0.64, 0.86).unwrap();
        Self {
            cases: cases(count, attempts),
            random: TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]),
            spread: (0..1000)
                .map(|step| beta.inverse_cdf((f64::from(step) + 0.5) / 1000.0))
                .collect(),
        }
    }

    fn run(&mut self, baseline: Option<&Baseline>, chances: &[f64]) -> (Gate, Run) {
        let gate = Gate::new(&self.cases, baseline.cloned(), &Policy::default());
        let run = run(&self.cases, &gate, |case, _| {
            if self.random.random_bool(chances[case]) { Outcome::Pass } else { Outcome::Fail }
        });
        (gate, run)
    }

    fn accept(&mut self, chances: &[f64]) -> Baseline {
        let (gate, run) = self.run(None, chances);
        gate.decide(&run).accept(None).unwrap()
    }

    /// Each run draws new chances and a new baseline.
    fn simulate(&mut self, runs: u32) -> Rates {
        let (mut rates, share) = (Rates::default(), 1.0 / f64::from(runs));
        let cases = self.cases.len();
        for _ in 0..runs {
            let mut chances: Vec<_> =
                (0..cases).map(|_| self.spread[self.random.random_range(0..1000)]).collect();
            let baseline = self.accept(&chances);
            let (gate, run) = self.run(Some(&baseline), &chances);
            let decision = gate.decide(&run);
            let attempts = decision.figures.attempts.declared as usize
                + decision.figures.measures.confirmation_attempts;
            rates.false_alarms += share * f64::from(!decision.passes());
            rates.cost += share * attempts as f64 / cases as f64;

            let fallen: Vec<_> = chances.iter().map(|chance| (chance - 0.1).max(0.0)).collect();
            let (gate, run) = self.run(Some(&baseline), &fallen);
            rates.broad_fall_blocked += share * f64::from(!gate.decide(&run).passes());

            chances[0] = 0.99;
            let baseline = self.accept(&chances);
            chances[0] = 0.02;
            let (gate, run) = self.run(Some(&baseline), &chances);
            let decision = gate.decide(&run);
            rates.one_case_named += share
                * f64::from(!decision.passes() && decision.comparisons[0].has(Change::Regression));
        }
        rates
    }
}

#[test]
fn fifty_cases_at_five_attempts_are_judged_well_and_cheaply() {
    let rates = World::new(50, 5).simulate(1000);
    assert!(rates.false_alarms <= 0.05, "{rates:?}");
    assert!(rates.one_case_named >= 0.95, "{rates:?}");
    assert!(rates.cost <= 5.5, "{rates:?}");
    assert!(rates.broad_fall_blocked >= 0.4, "{rates:?}");
}

#[test]
#[ignore = "takes minutes"]
fn noise_table() {
    for (cases, attempts) in [(50, 5), (50, 3), (50, 10), (500, 5), (500, 3)] {
        let rates = World::new(cases, attempts).simulate(4000);
        let [alarms, named, broad] =
            [rates.false_alarms, rates.one_case_named, rates.broad_fall_blocked]
                .map(|rate| rate * 100.0);
        println!(
            "| {cases} | {attempts} | {alarms:.1}% | {:.2} | {named:.1}% | {broad:.1}% |",
            rates.cost
        );
        assert!(rates.false_alarms <= 0.05, "{rates:?}");
    }
}
