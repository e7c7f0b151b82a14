//! How often the gate is right, by seeded simulation through the code that judges real runs.
//!
//! `cargo test -p eval-harness --lib noise_table -- --ignored --no-capture` prints the
//! table in `docs/noise.md`.

use std::sync::Arc;
use std::time::Duration;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use statrs::distribution::{Beta, ContinuousCDF};

use super::{Acceptance, Gate, Run};
use crate::baseline::Baseline;
use crate::compare::{Change, Comparer, NoiseTests};
use crate::execute::Guide;
use crate::outcome::Outcome;
use crate::plan::{Case, Origin, Plan, Runner, Selection};
use crate::policy::Policy;
use crate::record::{Ended, Ending, Results};
use crate::registry::{Body, UNREGISTERED};

fn plan(cases: usize, attempts: u32) -> Plan {
    let Body::Function(function) = UNREGISTERED.body else { unreachable!() };
    let origin = Arc::new(Origin {
        name: String::new(),
        registration: &UNREGISTERED,
        file: String::new(),
        attempts,
        timeout: Duration::MAX,
        runner: Runner::Function(function),
    });
    let case = |index| Case::bare(format!("{index:09}"), &origin, 0);
    Plan { cases: (0..cases).map(case).collect(), is_whole: true }
}

struct World {
    plan: Arc<Plan>,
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
    fn new(cases: usize, attempts: u32) -> Self {
        let beta = Beta::new(0.64, 0.86).unwrap();
        Self {
            plan: Arc::new(plan(cases, attempts)),
            random: TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]),
            spread: (0..1000)
                .map(|step| beta.inverse_cdf((f64::from(step) + 0.5) / 1000.0))
                .collect(),
        }
    }

    fn run(&mut self, baseline: Option<&Baseline>, chances: &[f64]) -> (Run, Gate) {
        let (policy, cases) = (Policy::default(), chances.len());
        let comparer = Comparer::new(
            Arc::clone(&self.plan),
            baseline.cloned(),
            NoiseTests::new(&policy, cases),
        );
        let mut comparisons = Vec::new();
        for (case, &chance) in chances.iter().enumerate() {
            let mut results = Results::default();
            let mut declared = 0..self.plan.cases[case].attempts();
            while let Some(index) =
                declared.next().or_else(|| comparer.next_confirmation(case, &results))
            {
                let outcome =
                    if self.random.random_bool(chance) { Outcome::Pass } else { Outcome::Fail };
                results.set(index, Ended::unrecorded(outcome));
            }
            comparisons.push(comparer.compare(case, results, true));
        }
        let run = Run {
            scope: Selection::default().apply(&self.plan).unwrap(),
            comparer: Arc::new(comparer),
            comparisons,
            expected_cases: cases,
            ending: Ending::Finished,
            is_stale: false,
        };
        let gate = Gate::decide(&run, &policy);
        (run, gate)
    }

    fn accept(&mut self, chances: &[f64]) -> Baseline {
        let (run, gate) = self.run(None, chances);
        Acceptance::new(&run, &gate, None).unwrap().baseline(&Policy::default())
    }

    /// Each run draws new chances and a new baseline.
    fn simulate(&mut self, runs: u32) -> Rates {
        let (mut rates, share) = (Rates::default(), 1.0 / f64::from(runs));
        let cases = self.plan.cases.len();
        for _ in 0..runs {
            let mut chances: Vec<_> =
                (0..cases).map(|_| self.spread[self.random.random_range(0..1000)]).collect();
            let baseline = self.accept(&chances);
            let (_, gate) = self.run(Some(&baseline), &chances);
            let attempts = gate.figures.attempts.declared as usize
                + gate.figures.measures.confirmation_attempts;
            rates.false_alarms += share * f64::from(!gate.passes());
            rates.cost += share * attempts as f64 / cases as f64;

            let fallen: Vec<_> = chances.iter().map(|chance| (chance - 0.1).max(0.0)).collect();
            rates.broad_fall_blocked +=
                share * f64::from(!self.run(Some(&baseline), &fallen).1.passes());

            chances[0] = 0.99;
            let baseline = self.accept(&chances);
            chances[0] = 0.02;
            let (run, gate) = self.run(Some(&baseline), &chances);
            rates.one_case_named +=
                share * f64::from(!gate.passes() && run.comparisons[0].has(Change::Regression));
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
