//! Looking for a case that gets worse without a piece, with as few calls as will do.

use std::collections::BTreeSet;

use super::attempts::Attempts;
use super::pieces::Piece;
use super::sender::{Sender, words};
use crate::calls::OMITTED;
use crate::error::Result;
use crate::gate::{Gate, MOST_PAIRS, Suspicion, Wanted};
use crate::provider::Omission;
use crate::record::{Cause, Ended, Figure};
use crate::report::mutants::{Estimate, Finding, Kind, Status};
use crate::sort::{distinct, sort_by, sort_by_key};
use crate::text::shorten;

/// So many pairs are needed in any case, and are made side by side.
const FIRST_PAIRS: u32 = 3;
const NOT_ASKED: &str = "the model has not been asked without it";
const NOT_APPLIED: &str =
    "a case that sent it when it was recorded did not now, so it was not left out";
const NOTHING_TO_LOSE: &str = "every case that sends it fails already, so it was never left out";

pub(super) struct Search<'a, 'b> {
    pub(super) gate: &'a Gate,
    pub(super) senders: &'a [Sender],
    pub(super) attempts: &'a mut Attempts<'b>,
}

/// What a case has shown, or why it could not tell.
type Told<T> = std::result::Result<T, String>;

impl<'a> Search<'a, '_> {
    /// A finding for each piece of a paragraph. If the whole is not missed, each is tried alone.
    pub(super) fn paragraph(&mut self, pieces: &[&Piece]) -> Result<Vec<Finding>> {
        let whole = self.find(pieces, &[])?;
        if pieces.len() == 1 || whole.status == Status::Missed {
            return Ok(vec![whole; pieces.len()]);
        }
        pieces.iter().map(|&piece| self.find(&[piece], &whole.by)).collect()
    }

    /// What trying each of `paragraphs` would cost if no reply were kept.
    pub(super) fn estimate(&self, paragraphs: &[&[&Piece]]) -> Estimate {
        let (mut estimate, mut tried) = (Estimate::default(), BTreeSet::new());
        for pieces in paragraphs {
            let tries = if pieces.len() == 1 { 1.0 } else { 1.0 + pieces.len() as f64 };
            for sender in self.candidates(pieces[0]) {
                let confirming = f64::from(MOST_PAIRS) / sender.recorded.len() as f64;
                estimate.once.add_times(&sender.cost, pieces.len() as f64);
                estimate.most.add_times(&sender.cost, tries * (1.0 + confirming));
                // The attempts that leave nothing out serve every piece.
                if tried.insert(sender.position) {
                    estimate.most.add_times(&sender.cost, confirming);
                }
            }
        }
        estimate
    }

    fn find(&mut self, pieces: &[&Piece], first: &[String]) -> Result<Finding> {
        let omission = match pieces[0].kind {
            Kind::Tool => Omission::Tool(pieces[0].text.clone()),
            Kind::Instruction => {
                Omission::Sentences(pieces.iter().map(|it| it.text.clone()).collect())
            }
        };
        let cases = self.likeliest_first(pieces, first);
        if cases.is_empty() {
            return Ok(Finding::unresolved(NOTHING_TO_LOSE));
        }
        if !self.attempts.begin(&omission)? {
            return Ok(Finding::unresolved(NOT_ASKED));
        }
        let (mut doubt, mut suspicions) = (None, 0);
        // Batches double, so that an early catch wastes little and a miss does not take long.
        let (mut left, mut size) = (&cases[..], 1);
        while let Some(batch) = left.split_off(..size.min(left.len())).filter(|it| !it.is_empty()) {
            size *= 2;
            for (sender, without) in batch.iter().zip(self.first_look(&omission, batch)?) {
                let without = match without.and_then(lacking_piece) {
                    Ok(without) => without,
                    Err(why) => {
                        doubt.get_or_insert(why);
                        continue;
                    }
                };
                let (with, without) = (borrowed(&sender.recorded), borrowed(&without));
                let Some(suspicion) = self.gate.suspicion(sender.position, &with, &without) else {
                    continue;
                };
                suspicions += 1;
                match self.confirm(&omission, sender, &suspicion, suspicions)? {
                    Ok(Some(failure)) => return Ok(Finding::caught(&sender.name, failure)),
                    Ok(None) => {}
                    Err(why) => _ = doubt.get_or_insert(why),
                }
            }
        }
        Ok(doubt.map_or(Finding::MISSED, |why| Finding::unresolved(&why)))
    }

    /// The declared attempts of each case in `batch`, without the piece.
    fn first_look(
        &mut self,
        omission: &Omission,
        batch: &[&Sender],
    ) -> Result<Vec<Told<Vec<Ended>>>> {
        let declared = |it: &&Sender| {
            (0..it.recorded.len() as u32).map(|index| (it.position, index)).collect::<Vec<_>>()
        };
        let wanted: Vec<Wanted> = batch.iter().flat_map(declared).collect();
        let mut results = self.attempts.make(Some(omission), &wanted)?.into_iter();
        let mut take = |sender: &Sender| results.by_ref().take(sender.recorded.len()).collect();
        batch.iter().map(|sender| self.resolved(sender, take(sender))).collect()
    }

    /// How the case got worse, if new pairs of attempts prove the piece's `nth` suspicion.
    fn confirm(
        &mut self,
        omission: &Omission,
        sender: &Sender,
        suspicion: &Suspicion,
        nth: u32,
    ) -> Result<Told<Option<String>>> {
        let (mut with, mut without) = (Vec::new(), Vec::new());
        loop {
            let made = with.len() as u32;
            let indices = made..FIRST_PAIRS.max(made + 1);
            let wanted: Vec<_> =
                indices.map(|it| (sender.position, sender.first_new + it)).collect();
            // One side after the other, so that a call which they have in common is made once.
            for (omission, side) in [(None, &mut with), (Some(omission), &mut without)] {
                let results = self.attempts.make(omission, &wanted)?;
                match self.resolved(sender, results)? {
                    Ok(results) => side.extend(results),
                    Err(why) => return Ok(Err(why)),
                }
            }
            let pairs: Vec<_> = with.iter().zip(&without).map(<[&Ended; 2]>::from).collect();
            match suspicion.is_proven(&pairs, self.gate.level_of_suspicion(nth)) {
                None => {}
                Some(is_proven) => {
                    let how = is_proven.then(|| suspicion.describe(&pairs));
                    return Ok(lacking_piece(without).map(|_| how));
                }
            }
        }
    }

    /// The `results` of `sender`, if each has a verdict.
    fn resolved(&self, sender: &Sender, results: Vec<Option<Ended>>) -> Result<Told<Vec<Ended>>> {
        let Some(results) = results.into_iter().collect::<Option<Vec<_>>>() else {
            return Ok(Err("its attempts were interrupted".to_owned()));
        };
        Ok(match results.iter().find(|ended| ended.outcome.is_unresolved()) {
            None => Ok(results),
            Some(ended) if ended.cause == Some(Cause::NoRecording) => Err(NOT_ASKED.to_owned()),
            Some(ended) => {
                let reason = self.attempts.lines.get(ended)?.reason;
                Err(format!("{}: {}", sender.name, shorten(&reason, 400)))
            }
        })
    }

    /// The cases that send `piece` and have something to lose.
    fn candidates(&self, piece: &Piece) -> Vec<&'a Sender> {
        let senders = piece.senders.iter().map(|&index| &self.senders[index]);
        senders.filter(|it| self.gate.could_fall(it.position, &borrowed(&it.recorded))).collect()
    }

    /// Those named `first`, then those that have the most words of the pieces, rare ones above all.
    fn likeliest_first(&self, pieces: &[&Piece], first: &[String]) -> Vec<&'a Sender> {
        let mut cases: Vec<_> =
            self.candidates(pieces[0]).into_iter().map(|it| (0.0, it)).collect();
        let all = cases.len() as f64;
        for word in distinct(pieces.iter().flat_map(|piece| words(&piece.text))) {
            let having: Vec<_> =
                cases.iter_mut().filter(|(_, it)| it.words.contains(&word)).collect();
            let rarity = (all / having.len() as f64).ln();
            having.into_iter().for_each(|(likeness, _)| *likeness += rarity);
        }
        sort_by(&mut cases, |a, b| f64::total_cmp(&b.0, &a.0));
        sort_by_key(&mut cases, |(_, sender)| !first.contains(&sender.name));
        cases.into_iter().map(|(_, sender)| sender).collect()
    }
}

/// Attempts say nothing of a piece unless the endpoint did leave it out of some request of theirs.
fn lacking_piece(attempts: Vec<Ended>) -> Told<Vec<Ended>> {
    let omitted = Figure::Metric(OMITTED.to_owned());
    let was_left_out = attempts.iter().any(|attempt| attempt.reports(&omitted));
    if was_left_out { Ok(attempts) } else { Err(NOT_APPLIED.to_owned()) }
}

fn borrowed(attempts: &[Ended]) -> Vec<&Ended> {
    attempts.iter().collect()
}
