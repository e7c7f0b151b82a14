//! Where the cases leave holes.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::record::Case;
use crate::run::Plan;
use crate::sort::{in_key_order, sort};

/// What stands for a case's tags, beside its columns. No column can have this name.
pub(super) const TAGS: &str = "(tags)";
/// Among fewer cases than this, a lopsided share says nothing.
const FEWEST: usize = 10;
/// How many empty cells of a table are named.
const NAMED_CELLS: usize = 1000;

type Counts<'a> = BTreeMap<&'a str, usize>;

#[derive(Serialize)]
pub(super) struct Coverage<'a> {
    pub(super) cases: usize,
    pub(super) tags: Counts<'a>,
    /// For each column of `slice_by`, the cases with each value.
    pub(super) slices: BTreeMap<&'a str, Counts<'a>>,
    pub(super) tables: Vec<Table<'a>>,
    pub(super) dominant: Vec<Dominant<'a>>,
    pub(super) repeated_inputs: Vec<Repeated<'a>>,
    pub(super) no_source: Vec<&'a str>,
}

/// The cases with each pair of values of two columns.
#[derive(Serialize)]
pub(super) struct Table<'a> {
    pub(super) rows: &'a str,
    pub(super) columns: &'a str,
    /// By row and then by column, without the empty ones.
    pub(super) cells: BTreeMap<&'a str, Counts<'a>>,
    #[serde(skip)]
    pub(super) heads: Vec<&'a str>,
    pub(super) empty_count: usize,
    pub(super) empty: Vec<(&'a str, &'a str)>,
}

#[derive(Serialize)]
pub(super) struct Dominant<'a> {
    pub(super) column: &'a str,
    pub(super) value: &'a str,
    pub(super) cases: usize,
    pub(super) of: usize,
}

/// Rows of one set that have one input.
#[derive(Serialize)]
pub(super) struct Repeated<'a> {
    pub(super) cases: Vec<&'a str>,
    pub(super) grading_differs: bool,
}

impl<'a> Coverage<'a> {
    pub(super) fn of(plan: &Plan, cases: &[&'a Case]) -> Self {
        let mut slices = BTreeMap::<_, Counts<'_>>::new();
        let mut pairs = HashMap::<_, BTreeMap<_, Counts<'_>>>::new();
        for case in cases {
            let columns = case.columns().iter().map(|(column, value)| (*column, value.as_str()));
            let labels: Vec<_> =
                columns.chain(case.tags().into_iter().map(|tag| (TAGS, tag))).collect();
            for (index, &(column, value)) in labels.iter().enumerate() {
                *slices.entry(column).or_default().entry(value).or_default() += 1;
                for &(first, row) in labels[..index.min(case.columns().len())].iter() {
                    let cells = pairs.entry((first, column)).or_default();
                    *cells.entry(row).or_default().entry(value).or_default() += 1;
                }
            }
        }
        let dominant = slices.iter().filter_map(|(&column, counts)| {
            let of = if column == TAGS { cases.len() } else { counts.values().sum() };
            Dominant::among(column, counts, of)
        });
        Self {
            cases: cases.len(),
            dominant: dominant.collect(),
            tags: slices.remove(TAGS).unwrap_or_default(),
            slices,
            tables: in_key_order(pairs)
                .into_iter()
                .filter_map(|(names, cells)| Table::new(names, cells))
                .collect(),
            repeated_inputs: repeated(plan, cases),
            no_source: cases
                .iter()
                .filter(|it| it.source().is_none())
                .map(|it| &*it.name)
                .collect(),
        }
    }
}

impl<'a> Table<'a> {
    /// `None` if either side has one value, which leaves nothing to cross.
    fn new(
        (rows, columns): (&'a str, &'a str),
        cells: BTreeMap<&'a str, Counts<'a>>,
    ) -> Option<Self> {
        let mut heads: Vec<_> = cells.values().flat_map(Counts::keys).copied().collect();
        let filled = heads.len();
        sort(&mut heads);
        heads.dedup();
        if cells.len() < 2 || heads.len() < 2 {
            return None;
        }
        let empty = cells.iter().flat_map(|(&row, counts)| {
            heads.iter().filter(|head| !counts.contains_key(*head)).map(move |&head| (row, head))
        });
        let empty = empty.take(NAMED_CELLS).collect();
        let empty_count = cells.len().saturating_mul(heads.len()) - filled;
        Some(Self { rows, columns, cells, heads, empty_count, empty })
    }
}

impl<'a> Dominant<'a> {
    /// The slice with most of the cases, if it has over twice as many as the next.
    fn among(column: &'a str, counts: &Counts<'a>, of: usize) -> Option<Self> {
        let (&value, &cases) = counts.iter().max_by_key(|(_, cases)| **cases)?;
        let next = counts.iter().filter(|(other, _)| **other != value).map(|(_, n)| *n).max()?;
        (of >= FEWEST && 2 * cases > of && cases > 2 * next).then_some(Self {
            column,
            value,
            cases,
            of,
        })
    }
}

fn repeated<'a>(plan: &Plan, cases: &[&'a Case]) -> Vec<Repeated<'a>> {
    let mut first_with = HashMap::with_capacity(cases.len());
    let mut repeats = HashMap::new();
    for (index, case) in cases.iter().enumerate() {
        let Some(set) = plan.set(case) else { continue };
        let input = (case.origin.index, set.input_without_id(case.row).or(case.input));
        let first = *first_with.entry(input).or_insert(index);
        if first != index {
            let begin = || Repeated { cases: vec![&*cases[first].name], grading_differs: false };
            let repeated = repeats.entry(first).or_insert_with(begin);
            repeated.cases.push(&case.name);
            repeated.grading_differs |= case.grading != cases[first].grading;
        }
    }
    in_key_order(repeats).into_iter().map(|(_, repeated)| repeated).collect()
}
