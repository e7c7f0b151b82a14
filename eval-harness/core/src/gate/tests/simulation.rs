//! How often the gate is right, by seeded simulation through the code that judges real runs.
//!
//! `noise_table` prints the table in `docs/noise.md`, which has the command.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use statrs::distribution::{Beta, ContinuousCDF};

use super::*;
use crate::gate::noise::NoiseTests;
use crate::gate::{Change, Decision};
use crate::score::Score;

struct World {
    count: usize,
    declared: u32,
    depth: u32,
    runs: u32,
    random: TestRng,
    /// Evenly spaced quantiles of the spread of pass chances among tau-bench's tasks.
    spread: Vec<f64>,
}

/// What each case's attempts are drawn from.
#[derive(Clone, Copy)]
enum Truth {
    Chance(f64),
    /// A graded value with this mean, and a standard deviation of 0.1.
    Value(f64),
}

impl Truth {
    fn draw(self, random: &mut TestRng) -> Ended {
        match self {
            Self::Chance(chance) => verdict(random.random_bool(chance)),
            Self::Value(mean) => {
                let noise: f64 = (0..3).map(|_| random.random_range(-0.1..0.1)).sum();
                let score = Score::graded((mean + noise).clamp(0.0, 1.0), "").threshold(0.01);
                Ended::made_up(&score, random.random(), Some(random.random()))
            }
        }
    }

    fn lower(self) -> Self {
        match self {
            Self::Chance(chance) => Self::Chance((chance - 0.1).max(0.0)),
            Self::Value(mean) => Self::Value(mean - 0.1),
        }
    }
}

/// How a run's cases are chosen.
type Choose = fn(&mut World) -> Truth;
const MIXED: Choose = |world| Truth::Chance(world.spread[world.random.random_range(0..1000)]);
const GRADED: Choose = |world| Truth::Value(world.random.random_range(0.5..0.8));

impl World {
    fn new(count: usize, declared: u32, depth: u32, runs: u32) -> Self {
        let beta = Beta::new(0.64, 0.86).unwrap();
        let spread = (0..1000).map(|step| beta.inverse_cdf((f64::from(step) + 0.5) / 1000.0));
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
        Self { count, declared, depth, runs, random, spread: spread.collect() }
    }

    /// The share of runs that block, and their attempts a case. Each draws new cases and a new
    /// baseline, accepts so many more runs of the unchanged system, and then runs `change`d.
    fn blocked(&mut self, choose: Choose, accepts: u32, change: fn(Truth) -> Truth) -> (f64, f64) {
        let cases = cases(self.count, self.declared, self.depth);
        let (mut blocked, mut attempts) = (0.0, 0.0);
        for _ in 0..self.runs {
            let truths: Vec<_> = (0..self.count).map(|_| choose(self)).collect();
            let mut baseline = None;
            for _ in 0..=accepts {
                let draw = |case: usize, _| truths[case].draw(&mut self.random);
                baseline = Some(accept(&cases, baseline.as_ref(), Some("noise"), draw).unwrap());
            }
            let gate = gate(&cases, baseline.as_ref());
            let run = run(&cases, &gate, |case, _| change(truths[case]).draw(&mut self.random));
            let decision = gate.decide(&run);
            blocked += f64::from(!decision.passes());
            attempts += made(&decision) / self.count as f64;
        }
        (blocked / f64::from(self.runs), attempts / f64::from(self.runs))
    }

    fn false_alarms(&mut self, choose: Choose) -> (f64, f64) {
        self.blocked(choose, 0, |truth| truth)
    }

    /// The share of runs that name one case for its `change`. It is run alone, as by a filter,
    /// which judges it as the whole run does.
    fn named(&mut self, before: Truth, now: Truth, change: Change) -> f64 {
        let (case, mut named) = (cases(1, self.declared, self.depth), 0.0);
        for _ in 0..self.runs {
            let baseline = accept(&case, None, None, |_, _| before.draw(&mut self.random)).unwrap();
            let mut gate = gate(&case, Some(&baseline));
            gate.tests = NoiseTests::new(&gate.policy, self.count);
            let run = run(&case, &gate, |_, _| now.draw(&mut self.random));
            named += f64::from(gate.compare(&run, 0).has(change));
        }
        named / f64::from(self.runs)
    }

    fn fall_named(&mut self, before: f64, now: f64) -> f64 {
        self.named(Truth::Chance(before), Truth::Chance(now), Change::Regression)
    }
}

fn made(decision: &Decision<'_>) -> f64 {
    let figures = &decision.figures;
    f64::from(figures.attempts.declared) + figures.measures.confirmation_attempts as f64
}

/// With few runs these bounds are wider than the goals, which `noise_table` holds to.
#[test]
fn a_deep_baseline_is_checked_well_and_cheaply() {
    let mut world = World::new(50, 1, 20, 60);
    let (false_alarms, attempts) = world.false_alarms(MIXED);
    assert!(false_alarms <= 0.07 && attempts <= 3.8, "{false_alarms} {attempts}");
    world.runs = 20;
    assert!(world.blocked(MIXED, 0, Truth::lower).0 >= 0.6);
    assert!(world.blocked(GRADED, 0, Truth::lower).0 >= 0.9);
    world.runs = 100;
    assert!(world.fall_named(0.99, 0.02) >= 0.97);
    assert!(world.fall_named(0.99, 0.5) >= 0.5);
}

#[test]
#[ignore = "takes minutes"]
fn noise_table() {
    let percent = |share: f64| format!("{:.1}%", share * 100.0);
    let mut columns = Vec::new();
    for (count, declared, depth) in [(50, 1, 20), (500, 1, 20), (50, 1, 5), (50, 5, 5)] {
        let mut world = World::new(count, declared, depth, 2000);
        let (alarms, attempts) = world.false_alarms(MIXED);
        // The large suite is slow to simulate, and has only the rows of mixed verdicts.
        let mut others = Vec::new();
        if count == 50 {
            others.push(world.false_alarms(|_| Truth::Chance(0.5)).0);
            others.push(world.false_alarms(|_| Truth::Chance(0.95)).0);
            others.push(world.blocked(GRADED, 10, |truth| truth).0);
        }
        let mut broad = vec![world.blocked(MIXED, 0, Truth::lower).0];
        broad.extend((count == 50).then(|| world.blocked(GRADED, 0, Truth::lower).0));
        world.runs = 10_000;
        let falls = [(0.99, 0.02), (0.99, 0.5), (0.8, 0.2), (0.6, 0.0)];
        let falls = falls.map(|(before, now)| world.fall_named(before, now));
        let value = world.named(Truth::Value(0.8), Truth::Value(0.5), Change::Regression);
        let win = world.named(Truth::Chance(0.02), Truth::Chance(0.99), Change::Win);

        let mut column = vec![format!("{count} cases, {declared} of {depth}"), percent(alarms)];
        column.extend(others.iter().copied().map(percent));
        column.push(format!("{attempts:.2}"));
        column.extend(falls.into_iter().chain([value, win]).chain(broad.clone()).map(percent));
        println!("{}", column.join(" | "));
        columns.push((alarms, others, attempts, falls, broad[0]));
    }
    for (alarms, others, ..) in &columns {
        assert!(others.iter().chain([alarms]).all(|&share| share <= 0.05));
    }
    let (_, _, attempts, falls, broad) = columns[0];
    assert!(attempts <= 3.5 && broad >= 0.8);
    assert!(falls.iter().zip([0.99, 0.6, 0.65, 0.95]).all(|(&named, goal)| named >= goal));
    let (_, _, attempts, falls, broad) = columns[3];
    assert!(attempts <= 5.1 && falls[0] >= 0.975 && broad >= 0.57);
}
