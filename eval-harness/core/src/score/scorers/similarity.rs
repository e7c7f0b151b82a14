//! How near a text is to another, in characters or in words.
//!
//! Both measures fill 64 cells of their table at a step, after Myers and Hyyrö, since the plain
//! table (as in `strsim`) takes minutes on two long texts.

use std::collections::HashMap;
use std::hash::Hash;

use super::expected::Answers;
use super::fold::composed;
use super::reply::{grade_against, quoted};
use super::words::{Punctuation, closest, f1, words};
use crate::score::Score;
use crate::text::count;

/// One less the Levenshtein distance over the longer length, in characters, as a
/// [graded](Score::graded) score. Case counts; space at the ends does not.
///
/// Its time, like that of [`rouge_l`], grows with the product of the lengths: keep one side short.
///
/// ```
/// assert_eq!(eval_harness::scorers::edit_similarity("cart", "card").value(), Some(0.75));
/// ```
pub fn edit_similarity(output: impl AsRef<str>, expected: impl Answers) -> Score {
    let expected = expected.answers();
    let characters = |text: &str| composed(text.trim()).chars().collect::<Vec<_>>();
    grade_against(output.as_ref(), &expected, &|answer| {
        let got = characters(answer);
        closest(expected.iter().map(|text| {
            let right = characters(text);
            let edits = Pair::new(&got, &right).edit_distance();
            let value = 1.0 - edits as f64 / got.len().max(right.len()) as f64;
            Score::graded(value, format_args!("{} from {}", count(edits, "edit"), quoted(text)))
        }))
    })
}

/// ROUGE-L: the F1 of the longest common subsequence of words, without stemming, as a
/// [graded](Score::graded) score.
///
/// ```
/// let score = eval_harness::scorers::rouge_l("the dog sat down", "the cat sat down");
/// assert_eq!(score.value(), Some(0.75));
/// ```
pub fn rouge_l(output: impl AsRef<str>, expected: impl Answers) -> Score {
    let expected = expected.answers();
    grade_against(output.as_ref(), &expected, &|answer| {
        let got = words(answer, Punctuation::Splits);
        closest(expected.iter().map(|text| {
            let right = words(text, Punctuation::Splits);
            let shared = Pair::new(&got, &right).common_subsequence();
            let (written, wanted) = (got.len(), right.len());
            let measure = format!("{shared} of {wanted} words in order, among {written} written");
            Score::graded(f1(shared, written, wanted), measure)
        }))
    })
}

/// Two sequences without the start and end that they share, their items numbered.
struct Pair {
    short: Vec<usize>,
    long: Vec<usize>,
    symbols: usize,
    shared_ends: usize,
}

impl Pair {
    fn new<T: Eq + Hash>(a: &[T], b: &[T]) -> Self {
        let start = a.iter().zip(b).take_while(|(a, b)| a == b).count();
        let (a, b) = (&a[start..], &b[start..]);
        let end = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count();
        let (a, b) = (&a[..a.len() - end], &b[..b.len() - end]);
        let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
        // 0 stands for every item that the short side lacks.
        let numbers: HashMap<_, _> = short.iter().zip(1..).collect();
        let number = |item| numbers.get(item).copied().unwrap_or(0);
        Self {
            short: short.iter().map(number).collect(),
            long: long.iter().map(number).collect(),
            symbols: short.len() + 1,
            shared_ends: start + end,
        }
    }

    /// Gives `pass` each 64 items of the short side: where each symbol is in them, and how many
    /// there are.
    fn for_each_band(&self, mut pass: impl FnMut(&[u64], usize)) {
        let mut places = vec![0; self.symbols];
        for band in self.short.chunks(64) {
            band.iter().enumerate().for_each(|(bit, &symbol)| places[symbol] |= 1 << bit);
            pass(&places, band.len());
            band.iter().for_each(|&symbol| places[symbol] = 0);
        }
    }

    fn edit_distance(&self) -> usize {
        // Whether the distance rises or falls at each step along the last row so far.
        let mut steps = vec![(1_u64, 0_u64); self.long.len()];
        self.for_each_band(|places, height| {
            let (mut rises, mut falls) = (u64::MAX, 0);
            for (step, &symbol) in steps.iter_mut().zip(&self.long) {
                let (rose, fell) = *step;
                let down = places[symbol] | falls;
                let equal = places[symbol] | fell;
                let across = ((equal & rises).wrapping_add(rises) ^ rises) | equal;
                let (more, less) = (falls | !(across | rises), rises & across);
                *step = ((more >> (height - 1)) & 1, (less >> (height - 1)) & 1);
                let (more, less) = ((more << 1) | rose, (less << 1) | fell);
                (rises, falls) = (less | !(down | more), more & down);
            }
        });
        steps
            .iter()
            .fold(self.short.len(), |sum, &(rose, fell)| sum + rose as usize - fell as usize)
    }

    fn common_subsequence(&self) -> usize {
        let mut carries = vec![false; self.long.len()];
        let mut length = self.shared_ends;
        self.for_each_band(|places, _| {
            let mut unmatched = u64::MAX;
            for (carry, &symbol) in carries.iter_mut().zip(&self.long) {
                let sum;
                (sum, *carry) = unmatched.carrying_add(unmatched & places[symbol], *carry);
                unmatched = sum | (unmatched & !places[symbol]);
            }
            length += unmatched.count_zeros() as usize;
        });
        length
    }
}
