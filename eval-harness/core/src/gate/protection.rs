//! Whether a case protects a piece of its prompt: whether it is worse once the piece is left out.
//!
//! A first look can only raise a suspicion. Proof comes from new pairs of attempts, one with the
//! piece and one without. The evidence is a likelihood ratio whose mean is at most 1 if both pass
//! equally often, whatever that rate is. So it reaches `1 / level` with a chance of at most `level`.

use super::Gate;
use crate::record::{Aspect, Ended};
use crate::sort::distinct;
use crate::stats::mean;

/// A suspicion that so many pairs have not proven is dropped.
pub const MOST_PAIRS: u32 = 20;
/// How often a case may pass with a piece that it protects, and fail without. Each is as likely.
const EFFECTS: [f64; 2] = [0.9, 0.75];
/// Three pairs that show no difference fall just below this.
const GIVE_UP: f64 = 0.25;

/// The aspects of a case that fell, each with the figure that parts a good attempt from a bad one.
pub struct Suspicion(Vec<(Aspect, f64)>);

impl Gate {
    /// Whether the case at `position`, whose recorded attempts are `with`, could get worse at all.
    pub fn could_fall(&self, position: usize, with: &[&Ended]) -> bool {
        let has_room = |it: &Aspect| self.usual(position, with, it) > self.tests.margin(it);
        aspects(with).iter().any(has_room)
    }

    /// `None` if the attempts `without` a piece are no worse in verdict, value or part.
    pub fn suspicion(
        &self,
        position: usize,
        with: &[&Ended],
        without: &[&Ended],
    ) -> Option<Suspicion> {
        let mut fallen = Vec::new();
        for aspect in aspects(&[with, without].concat()) {
            let (usual, now) = (self.usual(position, with, &aspect), mean_of(without, &aspect));
            let lowest = usual - self.tests.margin(&aspect);
            if now < lowest {
                fallen.push((aspect, lowest.min(f64::midpoint(usual, now))));
            }
        }
        (!fallen.is_empty()).then_some(Suspicion(fallen))
    }

    /// The level for a piece's `nth` suspicion, from 1. All add up to the false-alarm rate.
    pub fn level_of_suspicion(&self, nth: u32) -> f64 {
        self.policy.false_alarm_rate / (f64::from(nth) * f64::from(nth + 1))
    }

    /// A deep entry knows better than recorded attempts that were unlucky.
    fn usual(&self, position: usize, with: &[&Ended], aspect: &Aspect) -> f64 {
        let accepted = self.entry(position).filter(|(_, entry)| entry.attempts > 1);
        let accepted = accepted.map_or(0.0, |(_, entry)| entry.sample(aspect).mean());
        mean_of(with, aspect).max(accepted)
    }
}

impl Suspicion {
    /// Whether `pairs`, each with the piece and then without it, prove it. `None` if it takes more.
    pub fn is_proven(&self, pairs: &[[&Ended; 2]], level: f64) -> Option<bool> {
        for count in 1..=pairs.len() {
            let each = self.0.iter().map(|(aspect, bar)| evidence(&pairs[..count], aspect, *bar));
            let each: Vec<_> = each.collect();
            if mean(&each) >= 1.0 / level {
                return Some(true);
            }
            if each.iter().all(|evidence| *evidence < GIVE_UP) || count == MOST_PAIRS as usize {
                return Some(false);
            }
        }
        None
    }

    /// The aspect with the most evidence, as in "it passed 4/4 with the piece, and 0/4 without".
    pub fn describe(&self, pairs: &[[&Ended; 2]]) -> String {
        let strength = |(aspect, bar): &&(Aspect, f64)| evidence(pairs, aspect, *bar);
        // Of equals the last is taken, which is to be the verdict.
        let strongest = self.0.iter().rev().max_by(|a, b| strength(a).total_cmp(&strength(b)));
        let Some((aspect, bar)) = strongest else { return String::new() };
        let good = |side: usize| pairs.iter().filter(|it| it[side].figure(aspect) >= *bar).count();
        let (with, without, all) = (good(0), good(1), pairs.len());
        let subject = match aspect {
            Aspect::Verdict => "it passed".to_owned(),
            _ if aspect.is_graded() => format!("its {aspect} reached {bar:.2} in"),
            _ => format!("its {aspect} passed"),
        };
        format!("{subject} {with}/{all} with the piece, and {without}/{all} without")
    }
}

fn evidence(pairs: &[[&Ended; 2]], aspect: &Aspect, bar: f64) -> f64 {
    let is_good = |attempt: &Ended| attempt.figure(aspect) >= bar;
    let for_effect = |chance: f64| {
        // Against the toss of a coin.
        let odds = |is_as_foreseen| 2.0 * if is_as_foreseen { chance } else { 1.0 - chance };
        pairs.iter().map(|[with, without]| odds(is_good(with)) * odds(!is_good(without))).product()
    };
    mean(&EFFECTS.map(for_effect))
}

fn aspects(attempts: &[&Ended]) -> Vec<Aspect> {
    let scored = attempts.iter().flat_map(|attempt| attempt.scores().0.keys().cloned());
    distinct(scored.chain([Aspect::Verdict]))
}

fn mean_of(attempts: &[&Ended], aspect: &Aspect) -> f64 {
    mean(&attempts.iter().map(|attempt| attempt.figure(aspect)).collect::<Vec<_>>())
}
