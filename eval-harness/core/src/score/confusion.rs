//! Which labels were taken for which, and the figures that follow from that.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::sort::{distinct, in_key_order, sort_by_key};

/// A table keeps the rows of this many labels: those that were expected most often.
const MOST_ROWS: usize = 1000;
/// It names this many predictions that no case expects. Outputs may be free text.
const MOST_UNEXPECTED: usize = 5;

/// What one `classify` check expected and got.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LabelPair {
    /// The path of the named part that holds the check, or empty. Each has a table of its own.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub part: String,
    pub expected: String,
    /// `None` if the reply had no answer, or one too long to be a label.
    pub(crate) predicted: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Confusion {
    /// A row for each expected label.
    pub labels: BTreeMap<String, LabelRow>,
    /// How many rare labels have no row. They count in `macro_f1`.
    pub(crate) labels_left_out: usize,
    /// The mean F1 of the expected labels. A label that no case expects is a miss, not a class.
    pub(crate) macro_f1: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct LabelRow {
    /// How often the label was expected.
    pub(crate) support: usize,
    /// How often each label was predicted when this one was expected. Zeros are left out.
    pub(crate) predicted: BTreeMap<String, usize>,
    /// How often the prediction was none of those that the table names.
    pub other: usize,
    /// 0 if the label was never predicted.
    pub(crate) precision: f64,
    pub(crate) recall: f64,
    pub(crate) f1: f64,
}

/// How often each prediction was made.
type Counts<'a> = HashMap<Option<&'a str>, usize>;

impl Confusion {
    /// A table for each part that `pairs` come from.
    pub(crate) fn by_part<'a>(
        pairs: impl IntoIterator<Item = &'a LabelPair>,
    ) -> Vec<(String, Self)> {
        let mut parts: HashMap<&str, HashMap<&str, Counts<'_>>> = HashMap::new();
        for pair in pairs {
            let row = parts.entry(&pair.part).or_default().entry(&pair.expected).or_default();
            *row.entry(pair.predicted.as_deref()).or_default() += 1;
        }
        in_key_order(parts.into_iter().map(|(part, rows)| (part.to_owned(), Self::of(&rows))))
    }

    /// The labels that head the columns: the expected ones, then any others that are named.
    pub fn columns(&self) -> Vec<&str> {
        let predicted = self.labels.values().flat_map(|row| row.predicted.keys());
        let unexpected = distinct(predicted.filter(|label| !self.labels.contains_key(*label)));
        self.labels.keys().chain(unexpected).map(String::as_str).collect()
    }

    fn of(rows: &HashMap<&str, Counts<'_>>) -> Self {
        let mut totals = Counts::new();
        for (predicted, count) in rows.values().flatten() {
            *totals.entry(*predicted).or_default() += count;
        }
        let supports = rows.iter().map(|(label, row)| (*label, row.values().sum()));
        let kept = most_common(supports, MOST_ROWS);
        let predictions = totals.iter().filter_map(|(label, count)| Some(((*label)?, *count)));
        let unexpected = predictions.filter(|(label, _)| !rows.contains_key(label));
        let columns = &kept | &most_common(unexpected, MOST_UNEXPECTED);

        let (mut labels, mut f1_sum) = (BTreeMap::new(), 0.0);
        for (label, counts) in in_key_order(rows) {
            let row = LabelRow::new(label, counts, &totals, &columns);
            f1_sum += row.f1;
            if kept.contains(label) {
                labels.insert((*label).to_owned(), row);
            }
        }
        let labels_left_out = rows.len() - labels.len();
        Self { labels, labels_left_out, macro_f1: f1_sum / rows.len() as f64 }
    }
}

impl LabelRow {
    fn new(label: &str, row: &Counts<'_>, totals: &Counts<'_>, columns: &HashSet<&str>) -> Self {
        let count_in = |counts: &Counts<'_>| counts.get(&Some(label)).copied().unwrap_or(0);
        let (right, times_predicted) = (count_in(row) as f64, count_in(totals));
        let support = row.values().sum();
        let mut predicted = BTreeMap::new();
        for (prediction, count) in row {
            if let Some(column) = prediction.filter(|label| columns.contains(label)) {
                predicted.insert(column.to_owned(), *count);
            }
        }
        Self {
            support,
            other: support - predicted.values().sum::<usize>(),
            predicted,
            precision: right / times_predicted.max(1) as f64,
            recall: right / support as f64,
            f1: 2.0 * right / (support + times_predicted) as f64,
        }
    }
}

fn most_common<'a>(
    counts: impl Iterator<Item = (&'a str, usize)>,
    most: usize,
) -> HashSet<&'a str> {
    let mut counts: Vec<_> = counts.collect();
    sort_by_key(&mut counts, |&(label, count)| (Reverse(count), label));
    counts.into_iter().take(most).map(|(label, _)| label).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::score::scorers::classify;
    use crate::score::{Score, all, any, not};

    fn tables(scores: impl IntoIterator<Item = Score>) -> BTreeMap<String, Confusion> {
        let scores: Vec<_> = scores.into_iter().collect();
        BTreeMap::from_iter(Confusion::by_part(scores.iter().flat_map(Score::label_pairs)))
    }

    #[test]
    fn each_label_has_its_figures() {
        let pairs = [("a", "a"), ("a", "a"), ("b", "a"), ("a", "b"), ("b", "b"), ("", "c")];
        let table = &tables(pairs.map(|(output, expected)| classify(output, expected)))[""];
        let figures = |label: &str| {
            let row = &table.labels[label];
            (row.precision, row.recall, row.f1, row.other)
        };
        assert_eq!(figures("a"), (2.0 / 3.0, 2.0 / 3.0, 2.0 / 3.0, 0));
        assert_eq!(figures("b"), (0.5, 0.5, 0.5, 0));
        assert_eq!(figures("c"), (0.0, 0.0, 0.0, 1));
        assert_eq!(table.macro_f1, (2.0 / 3.0 + 0.5) / 3.0);
    }

    #[test]
    fn pairs_survive_all_and_named_but_not_any_or_not() {
        let tables = tables([all([
            classify(Some(1), None).named("count"),
            classify("<think>de?</think>fr", ["en", "fr"]).named("language"),
            any([classify("x", "y")]),
            not(classify("x", "y")),
        ])
        .named("reply")]);
        assert_eq!(Vec::from_iter(tables.keys()), ["reply.count", "reply.language"]);
        assert_eq!(tables["reply.count"].columns(), ["None", "Some(1)"]);
        assert_eq!(tables["reply.language"].labels["fr"].f1, 1.0);
    }

    #[test]
    fn free_text_leaves_the_table_small() {
        let table = &tables((0..3000).map(|n| classify(format!("reply {n}"), "yes")))[""];
        assert_eq!((table.columns().len(), table.labels["yes"].other), (6, 2995));
        let table = &tables((0..3000).map(|n| classify(n, n)))[""];
        assert_eq!((table.labels.len(), table.labels_left_out, table.macro_f1), (1000, 2000, 1.0));
    }

    /// GPT-4's verdicts against the people's labels in OpenQA-eval (Kamalloo et al.).
    #[test]
    #[cfg(feature = "csv")]
    #[ignore = "needs ../shared/data"]
    fn shared_data_gives_the_published_table() {
        let verdicts = |file: &str| {
            let path =
                format!("{}/../../../shared/data/openqa-eval/{file}", env!("CARGO_MANIFEST_DIR"));
            let reader = csv::ReaderBuilder::new().delimiter(b'\t').from_path(path).unwrap();
            let rows = reader.into_records().map(Result::unwrap);
            rows.map(|row| (format!("{}\t{}", &row[1], &row[2]), row[3].to_owned()))
        };
        let people: BTreeMap<_, _> = verdicts("NQ301_human.tsv").collect();
        let scores = verdicts("NQ301_gpt-4.tsv")
            .filter_map(|(answer, verdict)| Some(classify(&verdict, people.get(&answer)?)));
        let table = &tables(scores)[""];
        let (yes, no) = (&table.labels["Yes"], &table.labels["No"]);
        assert_eq!((yes.predicted["Yes"], yes.predicted["No"]), (679, 137));
        assert_eq!((no.predicted["Yes"], no.predicted["No"]), (89, 582));
        assert_eq!((table.columns(), yes.other + no.other), (vec!["No", "Yes"], 2));
    }
}
