//! Which baseline entry belongs to which case, through renames too.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::sync::Arc;

use super::baseline::{Baseline, Status};
use crate::fingerprint::Fingerprint;
use crate::record::Cases;
use crate::sort::sort;

#[derive(Debug)]
pub(super) struct Pairing {
    /// For each case, the position of its entry.
    pub(super) entry_of: Vec<Option<u32>>,
    /// The positions of the entries that no case claims.
    pub(super) gone: Vec<u32>,
}

/// What a case and an entry both know of themselves.
#[derive(Clone, Copy)]
struct Traits<'a> {
    name: &'a str,
    input: Option<Fingerprint>,
    grading: Option<Fingerprint>,
    code: Fingerprint,
}

type Likeness<'a> = (Option<Fingerprint>, Option<Fingerprint>, &'a str);

/// What two names must share to be plainly the same case, from the most telling on.
const LIKENESSES: [for<'a> fn(Traits<'a>) -> Option<Likeness<'a>>; 7] = [
    // A row in a renamed module, in a renamed set, or with a new id.
    |row| Some((Some(row.input?), row.grading, tail(row.name, 2))),
    |row| Some((Some(row.input?), row.grading, tail(row.name, 1))),
    |row| Some((Some(row.input?), row.grading, "")),
    // A row named after its content, whose expected value was edited.
    |row| Some((Some(row.input?), None, row.name.rsplit_once("::")?.0)),
    // A function in a renamed module, with the same body or another, or under a new name.
    |function| {
        function.input.is_none().then(|| (None, Some(function.code), tail(function.name, 1)))
    },
    |function| function.input.is_none().then(|| (None, None, tail(function.name, 1))),
    |function| function.input.is_none().then_some((None, Some(function.code), "")),
];

/// The last `parts` parts of a name.
fn tail(name: &str, parts: usize) -> &str {
    name.rmatch_indices("::").nth(parts - 1).map_or(name, |(at, _)| &name[at + 2..])
}

impl Pairing {
    /// Entries come to share their cases' names, which saves a large suite much memory.
    pub(super) fn new(cases: &Cases, baseline: &mut Baseline) -> Self {
        let mut pairing = Self::by_name(cases, baseline);
        for likeness in LIKENESSES {
            if pairing.gone.is_empty() {
                break;
            }
            pairing.pair_moved(cases, baseline, likeness);
        }
        pairing
    }

    fn by_name(cases: &Cases, baseline: &mut Baseline) -> Self {
        let mut entry_of = vec![None; cases.len()];
        let mut gone = Vec::new();
        let mut case = 0;
        for (position, (name, entry)) in (0..).zip(&mut baseline.entries) {
            if entry.status == Status::Removed {
                continue;
            }
            loop {
                match cases.get(case).map(|case| (*case.name).cmp(name)) {
                    Some(Ordering::Less) => case += 1,
                    Some(Ordering::Equal) => {
                        entry_of[case] = Some(position);
                        *name = Arc::clone(&cases[case].name);
                        case += 1;
                        break;
                    }
                    Some(Ordering::Greater) | None => break gone.push(position),
                }
            }
        }
        Self { entry_of, gone }
    }

    /// Pairs a new case with a gone entry where each is the only one of its likeness.
    fn pair_moved(
        &mut self,
        cases: &Cases,
        baseline: &Baseline,
        likeness: for<'a> fn(Traits<'a>) -> Option<Likeness<'a>>,
    ) {
        let mut alike: HashMap<_, (Vec<u32>, Vec<usize>)> = HashMap::new();
        for &position in &self.gone {
            let (name, entry) = &baseline.entries[position as usize];
            let traits =
                Traits { name, input: entry.input, grading: entry.grading, code: entry.code };
            if let Some(key) = likeness(traits) {
                alike.entry(key).or_default().0.push(position);
            }
        }
        for (position, case) in cases.iter().enumerate() {
            let traits = Traits {
                name: &case.name,
                input: case.input,
                grading: case.grading,
                code: case.origin.code,
            };
            if self.entry_of[position].is_none()
                && let Some((_, cases)) = likeness(traits).and_then(|key| alike.get_mut(&key))
            {
                cases.push(position);
            }
        }
        let mut claimed = Vec::new();
        for (entries, cases) in alike.into_values() {
            if let ([entry], [case]) = (&*entries, &*cases) {
                self.entry_of[*case] = Some(*entry);
                claimed.push(*entry);
            }
        }
        sort(&mut claimed);
        self.gone.retain(|position| claimed.binary_search(position).is_err());
    }
}
