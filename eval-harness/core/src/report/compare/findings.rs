//! What a comparison shows, in sentences.

use super::{NARROW_PARTS, SideBySide};
use crate::gate::{Candidate, Contrast, Unit};
use crate::record::{AttemptLine, Ending, Lines};
use crate::report::facts::Fact;
use crate::report::wording::{self, amount, p_value};
use crate::stats::Range;
use crate::text::{count, some_of};

impl SideBySide<'_> {
    /// A line for each variant but the first.
    pub(in crate::report) fn findings(&self) -> Vec<String> {
        self.variants.list.iter().filter_map(|candidate| self.finding(candidate)).collect()
    }

    fn finding(&self, candidate: &Candidate<'_>) -> Option<String> {
        let (name, first) = (candidate.variant(), self.variants.first().variant());
        let contrast = match self.variants.contrast(candidate)? {
            Contrast::Better => "better than",
            Contrast::Worse => "worse than",
            Contrast::NoProvenDifference => "no proven difference from",
        };
        let (better, worse) = (count(candidate.cases_better, "case"), candidate.cases_worse);
        let p = p_value(candidate.difference?.p_value);
        let score = candidate.score_difference.map_or(String::new(), |score| {
            format!("; score {:+.3}, {}", score.mean, p_value(score.p_value))
        });
        Some(format!("{name}: {contrast} {first} ({better} better, {worse} worse, {p}{score})"))
    }

    /// Names the cheapest variant that is not shown to be worse, and how much worse it could be.
    pub(in crate::report) fn choice(&self) -> Option<String> {
        let first = self.variants.first();
        let Some(cheapest) = self.variants.cheapest() else {
            let none = "No variant is named the cheapest, for lack of a price.";
            return self.variants.is_complete().then(|| none.to_owned());
        };
        let (name, cost) = (cheapest.variant(), amount(cheapest.cost()?, Unit::Usd));
        let mut text =
            format!("The cheapest not shown to be worse is {name}, at {cost} an attempt.");
        if let Some(difference) = cheapest.difference {
            let (Range { low, .. }, first) = (difference.interval, first.variant());
            text += &if low < 0.0 {
                format!(" It could be up to {:.1} points worse than {first}.", -low * 100.0)
            } else {
                format!(" It is at least {:.1} points better than {first}.", low * 100.0)
            };
        }
        if let Some(low) =
            cheapest.score_difference.map(|it| it.interval.low).filter(|it| *it < 0.0)
        {
            text += &format!(" Its score could be up to {:.3} lower.", -low);
        }
        if self.variants.contrast(cheapest) != Some(Contrast::Better) {
            for better in self.variants.better() {
                text +=
                    &format!(" {} is proven better than {}.", better.variant(), first.variant());
            }
        }
        if let Some(reasons) = lasting_reasons(cheapest) {
            text += &format!(" But the gate would block it: {reasons}.");
        }
        Some(text)
    }

    /// What was lacking, what was spent, and how to read the table.
    pub(in crate::report) fn notices(&self) -> Vec<Fact> {
        let (list, mut facts) = (&self.variants.list, Vec::new());
        if let Ending::Stopped(why) = &self.variants.first().decision.run.ending {
            facts.push(("stopped", why.clone()));
        }
        for (at, candidate) in list.iter().enumerate() {
            let unresolved = candidate.decision.comparisons.iter().map(|it| it.counts.unresolved());
            let attempts = unresolved.sum::<u32>() as usize;
            let example = self.unresolved(at).next();
            let example = example.map(|line| format!(", such as {}: {}", line.case, line.reason));
            let (name, example) = (candidate.variant(), example.unwrap_or_default());
            let text = format!("{} of {name}{example}", count(attempts, "attempt"));
            facts.extend((attempts > 0).then_some(("unresolved", text)));
        }
        let measures = || list.iter().map(|candidate| &candidate.decision.figures.measures);
        let live: usize = measures().map(|it| it.live_calls).sum();
        let replayed: usize = measures().map(|it| it.replayed_calls).sum();
        if live + replayed > 0 {
            facts.push(("calls", format!("{live} live, {replayed} replayed")));
        }
        let unpriced = list.iter().filter(|candidate| candidate.cost().is_none());
        let unpriced: Vec<_> = unpriced.map(|candidate| candidate.variant().to_string()).collect();
        if !unpriced.is_empty() && self.variants.is_complete() {
            let names = some_of(unpriced.iter(), 3);
            facts.push(("no price", format!("{names}: see `Suite::price` and `Attempt::usage`")));
        }
        if list.iter().any(|it| it.decision.figures.quality.parts.len() > NARROW_PARTS) {
            facts.push(("note", "only the page and report.json list every part".to_owned()));
        }
        if list.len() > 2 {
            let number = list.len() - 1;
            let text = format!("differences and p-values are corrected for {number} comparisons");
            facts.push(("note", text));
        }
        if self.invocation.audience.wants("junit") {
            facts.push(("note", "a comparison has no tests, and so no junit.xml".to_owned()));
        }
        facts
    }

    /// The attempts of the variant `at` that ended without a verdict.
    pub(super) fn unresolved(&self, at: usize) -> impl Iterator<Item = AttemptLine> {
        let (run, lines) = (self.variants.list[at].decision.run, Lines::new(self.folders[at]));
        let attempts = run.running().flat_map(|case| run.results[case].iter());
        let unresolved = attempts.filter(|(_, ended)| ended.outcome.is_unresolved());
        unresolved.filter_map(move |(_, ended)| lines.get(ended).ok())
    }
}

/// Why the gate would block even once `candidate` is promoted, if it would.
pub(super) fn lasting_reasons(candidate: &Candidate<'_>) -> Option<String> {
    let mut reasons = candidate.decision.reasons.clone();
    // Promoting makes the further attempts that the baseline may ask for.
    reasons.retain(|reason, _| {
        !reason.is_settled_by_accepting() && *reason != crate::gate::Reason::Unresolved
    });
    (!reasons.is_empty()).then(|| wording::reasons(&reasons))
}
