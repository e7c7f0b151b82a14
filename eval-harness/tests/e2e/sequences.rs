//! Random sequences of what users do, against a small model of what must block.

use std::collections::BTreeMap;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::json;

use crate::kit::{BASELINE, Puppet, Ran};

const SEQUENCES: u8 = 8;
const STEPS: usize = 40;

#[derive(Debug, Clone)]
struct Row {
    /// What the system does: pass, fail, panic, meet an outage, or abort.
    system: char,
    /// With `expected` edited, a wrong output passes and a right one fails.
    is_edited: bool,
    is_ignored: bool,
}

impl Row {
    const PASSING: Self = Self { system: 'P', is_edited: false, is_ignored: false };

    fn passes(&self) -> bool {
        !self.is_ignored && self.system == if self.is_edited { 'F' } else { 'P' }
    }

    fn has_verdict(&self) -> bool {
        self.is_ignored || !"?A".contains(self.system)
    }
}

struct World {
    puppet: Puppet,
    random: TestRng,
    rows: BTreeMap<String, Row>,
    /// The rows that passed when they were last accepted, with the step at which that was.
    protected: BTreeMap<String, usize>,
    step: usize,
    history: Vec<String>,
    /// How many commands exited 0, and how many blocked while a pass was lost.
    greens: usize,
    catches: usize,
}

impl World {
    fn new(seed: u8) -> Self {
        let mut world = Self {
            puppet: Puppet::new(&format!("sequence-{seed}"), "a b c d"),
            random: TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]),
            rows: ["a", "b", "c", "d"].map(|id| (id.to_owned(), Row::PASSING)).into(),
            protected: BTreeMap::new(),
            step: 0,
            history: Vec::new(),
            greens: 0,
            catches: 0,
        };
        world.puppet.set(json!({"attempts": 1 + seed % 2 * 2})).write("Cargo.toml", "").commit();
        world.run(&["--accept"], None);
        world
    }

    fn any_row(&mut self) -> String {
        let nth = self.random.random_range(0..self.rows.len());
        self.rows.keys().nth(nth).unwrap().clone()
    }

    fn edit(&mut self) {
        let id = self.any_row();
        let row = self.rows.get_mut(&id).unwrap();
        match self.random.random_range(0..14) {
            0..3 => *row = Row::PASSING,
            3..6 => row.system = 'F',
            6 => row.system = '!',
            7 => row.system = '?',
            8 => row.system = 'A',
            9 => row.is_edited ^= true,
            10 => row.is_ignored ^= true,
            11 => {
                self.rows.remove(&id);
                self.rows.insert(format!("new{}", self.step), Row::PASSING);
            }
            _ => self
                .rows
                .values_mut()
                .filter(|row| !row.has_verdict())
                .for_each(|row| row.system = 'P'),
        }
        self.history.push(format!("rows: {:?}", self.rows));
        let line = |(id, row): (&String, &Row)| {
            let expected = if row.is_edited { "no" } else { "yes" };
            format!(
                "{}\n",
                json!({"id": id, "input": id, "expected": expected, "ignore": row.is_ignored})
            )
        };
        self.puppet.write("cases.jsonl", self.rows.iter().map(line).collect::<String>());
        self.puppet.script(
            &self.rows.iter().map(|(id, row)| format!("{id}={} ", row.system)).collect::<String>(),
        );
    }

    fn command(&mut self) {
        let reason = format!("step {}", self.step);
        let accept = match self.random.random_range(0..4) {
            0 => vec!["--accept"],
            1 => vec!["--accept", "--reason", &reason],
            _ => vec![],
        };
        let id = self.any_row();
        let name = format!("set::{id}");
        let (flags, only) = match self.random.random_range(0..8) {
            0..2 => (vec!["--out", "target/whole"], None),
            2 => (vec!["--exact", &name], Some(&*id)),
            3 => (vec!["--resume", "--from", "target/whole"], None),
            4 => (vec!["--from", "target/whole"], None),
            5 => (vec!["--from", "target/whole", "--rescore"], None),
            _ => {
                // A shard that is not run again is lost, or is one of an earlier state.
                for part in ["1", "2"].into_iter().filter(|_| self.random.random_bool(0.8)) {
                    self.puppet
                        .run(&[&format!("--shard={part}/2"), &format!("--out=target/{part}")]);
                }
                (vec!["--from", "target/1", "target/2"], None)
            }
        };
        self.run(&[accept, flags].concat(), only);
    }

    /// Runs a command that answers for the row `only`, or for all, and holds it to the model.
    fn run(&mut self, flags: &[&str], only: Option<&str>) {
        let before = std::fs::read(self.puppet.path(BASELINE)).ok();
        let ran = self.puppet.run(flags);
        self.history.push(format!("{flags:?}: {:?}", ran.status));
        let story = |ran: &Ran| format!("{}\n{ran}", self.history.join("\n"));
        let covers = |id: &str| only.is_none_or(|only| only == id);
        let lost = self
            .protected
            .iter()
            .filter(|(id, _)| covers(id) && !self.rows.get(*id).is_some_and(Row::passes));
        let is_written = std::fs::read(self.puppet.path(BASELINE)).ok() != before;
        if ran.status != Some(0) && !is_written {
            self.catches += usize::from(lost.count() > 0);
            return;
        }
        for (id, since) in lost {
            let reasons = self.puppet.entry(id)["reasons"].take();
            let step =
                |reason: &serde_json::Value| reason.as_str()?.strip_prefix("step ")?.parse().ok();
            let latest: Option<usize> =
                reasons.as_array().into_iter().flatten().filter_map(step).max();
            assert!(latest > Some(*since), "`{id}` lost its pass with no reason:\n{}", story(&ran));
        }
        let resolved = self.rows.iter().all(|(id, row)| !covers(id) || row.has_verdict());
        assert!(resolved, "a case has no verdict:\n{}", story(&ran));
        self.greens += 1;
        if !flags.contains(&"--accept") {
            return assert!(!is_written, "{}", story(&ran));
        }
        // What was just accepted stays green.
        if only.is_none() && ran.status == Some(0) {
            let again = self.puppet.run(&[]);
            assert_eq!(again.status, Some(0), "{}", story(&again));
        }
        self.protected.retain(|id, _| !covers(id));
        let passing = self.rows.iter().filter(|(id, row)| covers(id) && row.passes());
        self.protected.extend(passing.map(|(id, _)| (id.clone(), self.step)));
    }
}

#[test]
fn no_sequence_ends_green_with_a_pass_lost_and_no_reason_stored() {
    let (mut greens, mut catches) = (0, 0);
    for seed in 0..SEQUENCES {
        let mut world = World::new(seed);
        for step in 1..=STEPS {
            world.step = step;
            if world.random.random_bool(0.35) { world.edit() } else { world.command() }
        }
        greens += world.greens;
        catches += world.catches;
    }
    assert!(greens >= 25 && catches >= 25, "too few to show anything: {greens} and {catches}");
}
