//! The changes of a run as separate subjects, each of which can be accepted alone.

use super::{Comparison, Decision, Entry, Finding, Gate, Move, Reason, Shift, shift};
use crate::record::{Also, Aspect, Scope, Selection};
use crate::sort::{sort, sort_by_key};

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// A drop or gain that only the cases together prove.
    Shift,
    Case(&'a Comparison<'a>),
    Removed(&'a str, &'a Entry),
    Policy,
}

impl Gate {
    /// Undoes [`Gate::after_accepting`], since only a part of the run was accepted.
    pub fn reopen(&mut self) {
        self.is_settled = false;
    }
}

impl Comparison<'_> {
    /// Those of its moves that the test for a broad shift takes in.
    pub(crate) fn shift_terms(&self) -> impl Iterator<Item = &Move> {
        let moves = self.movement.iter().flat_map(|movement| &movement.moves);
        moves.filter(|moved| shift::is_term(self, moved))
    }
}

impl<'a> Decision<'a> {
    /// A shift comes first, since accepting a case takes that case out of the evidence for it.
    pub fn agenda(&'a self) -> Vec<Subject<'a>> {
        let is_written = |it: &Shift| {
            it.is_drop()
                || it.is_gain()
                    && (it.aspect == Aspect::Verdict || self.lowers_none.contains(&it.aspect))
        };
        let has_shift = self.shifts.iter().any(is_written);
        let is_changed = |it: &&Comparison<'_>| {
            let goes_with_shift = has_shift && it.shift_terms().next().is_some();
            !it.changes.is_empty() || it.found(Finding::Gain) || it.needs_reason && !goes_with_shift
        };
        let mut cases: Vec<_> = self.comparisons.iter().filter(is_changed).collect();
        sort_by_key(&mut cases, |it| (it.changes.is_empty(), it.changes.first()));
        let has_new_policy = !(self.loosened.is_empty() && self.tightened.is_empty());

        let mut agenda = Vec::new();
        agenda.extend(has_shift.then_some(Subject::Shift));
        agenda.extend(cases.into_iter().map(Subject::Case));
        agenda.extend(self.removed.iter().map(|&(name, entry)| Subject::Removed(name, entry)));
        agenda.extend(has_new_policy.then_some(Subject::Policy));
        agenda
    }

    /// Whether accepting `subject` alone would wear away the evidence of a broad drop.
    pub fn would_hide_drop(&self, subject: Subject<'_>) -> bool {
        matches!(subject, Subject::Case(it) if it.shift_terms().next().is_some())
            && self.has(Reason::BroadDrop)
    }

    /// The part of the run that answers for `subjects` and nothing else. A shift must be alone.
    pub fn scope_of(&self, subjects: &[Subject<'_>]) -> Scope {
        let whole = &self.run.scope;
        // No name is empty, and without any filter all that are gone would be selected.
        let (mut filters, mut cases, mut also) = (vec![String::new()], Vec::new(), None);
        for subject in subjects {
            match subject {
                Subject::Shift => (cases, also) = (whole.cases.clone(), Some(Also::Shift)),
                Subject::Case(comparison) => cases.push(comparison.position),
                Subject::Removed(name, _) => filters.push((*name).to_owned()),
                Subject::Policy => also = Some(Also::Policy),
            }
        }
        sort(&mut cases);
        let ignored = whole.selection.ignored;
        let selection = Selection { filters, exact: true, ignored, ..Selection::default() };
        Scope { also, ..Scope::part(selection, cases) }
    }
}
