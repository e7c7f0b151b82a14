//! The words in which two texts differ, as plain data for the terminal and the pages to draw.

use std::time::{Duration, Instant};

use serde::Serialize;
use similar::{Algorithm, DiffTag};
use unicode_segmentation::UnicodeSegmentation;

use crate::gate::{Change, Comparison, Finding};
use crate::text::shorten_middle;

/// Past either limit, what is left to compare is shown as replaced whole.
const MOST_BYTES: usize = 200_000;
const MOST_TIME: Duration = Duration::from_millis(200);

/// Whether the later text is the better one. Green goes to the better text, whichever it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Trend {
    Better,
    Worse,
    Neither,
}

impl Trend {
    pub fn of(comparison: &Comparison<'_>) -> Self {
        if comparison.has(Change::Regression) || comparison.is_suspected() {
            Self::Worse
        } else if comparison.has(Change::Win) || comparison.found(Finding::Gain) {
            Self::Better
        } else {
            Self::Neither
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Piece {
    Same(String),
    Removed(String),
    Added(String),
}

/// Without its added pieces it is the earlier text, and without its removed ones the later.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(transparent)]
pub struct Diff {
    pub pieces: Vec<Piece>,
}

impl Diff {
    pub fn new(before: &str, now: &str) -> Self {
        // Only the middle is split into words, so a small edit of a huge text is still found.
        let start = shared_bytes(before.split_word_bounds(), now.split_word_bounds());
        let (head, before, now) = (&before[..start], &before[start..], &now[start..]);
        let end = shared_bytes(before.split_word_bounds().rev(), now.split_word_bounds().rev());
        let (before, tail) = before.split_at(before.len() - end);
        let now = &now[..now.len() - end];

        let mut diff = Self::default();
        diff.keep(head);
        if before.len() + now.len() > MOST_BYTES {
            diff.replace(before, now);
        } else {
            diff.compare(before, now);
        }
        diff.keep(tail);
        diff
    }

    /// Keeps about `context` bytes at each end of a kept piece, and `changed` of any other.
    pub(crate) fn abridged(mut self, context: usize, changed: usize) -> Self {
        for piece in &mut self.pieces {
            let (text, each_end) = match piece {
                Piece::Same(text) => (text, context),
                Piece::Removed(text) | Piece::Added(text) => (text, changed),
            };
            *text = shorten_middle(text, each_end).into_owned();
        }
        self
    }

    fn compare(&mut self, before: &str, now: &str) {
        let before: Vec<_> = before.split_word_bounds().collect();
        let now: Vec<_> = now.split_word_bounds().collect();
        let deadline = Some(Instant::now() + MOST_TIME);
        let (mut removed, mut added) = (String::new(), String::new());
        for step in similar::capture_diff_slices_deadline(Algorithm::Myers, &before, &now, deadline)
        {
            let (old, new) = (before[step.old_range()].concat(), now[step.new_range()].concat());
            // A space between two changes joins them, so that a new phrase reads as one.
            if step.tag() == DiffTag::Equal && old != " " {
                self.replace(&std::mem::take(&mut removed), &std::mem::take(&mut added));
                self.keep(&old);
            } else {
                removed += &old;
                added += &new;
            }
        }
        self.replace(&removed, &added);
    }

    fn keep(&mut self, text: &str) {
        self.pieces.extend((!text.is_empty()).then(|| Piece::Same(text.to_owned())));
    }

    fn replace(&mut self, before: &str, now: &str) {
        self.pieces.extend((!before.is_empty()).then(|| Piece::Removed(before.to_owned())));
        self.pieces.extend((!now.is_empty()).then(|| Piece::Added(now.to_owned())));
    }
}

/// The length of the words with which both begin.
fn shared_bytes<'a>(a: impl Iterator<Item = &'a str>, b: impl Iterator<Item = &'a str>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).map(|(word, _)| word.len()).sum()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn marked(diff: &Diff) -> String {
        let mark = |piece: &Piece| match piece {
            Piece::Same(text) => text.clone(),
            Piece::Removed(text) => format!("[{text}]"),
            Piece::Added(text) => format!("{{{text}}}"),
        };
        diff.pieces.iter().map(mark).collect()
    }

    #[test]
    fn neighbouring_words_change_as_one_phrase() {
        let diff = Diff::new("Be very brief. Costs $18.", "Be kind always. Costs $19.");
        assert_eq!(marked(&diff), "Be [very brief]{kind always}. Costs $[18]{19}.");
    }

    #[test]
    fn a_small_edit_of_a_huge_text_is_found() {
        let filler = "word ".repeat(MOST_BYTES / 4);
        let diff = Diff::new(&format!("{filler}old {filler}"), &format!("{filler}new {filler}"));
        assert_eq!(marked(&diff.abridged(5, 5)), "word … word [old]{new} word… word ");
    }

    #[test]
    fn texts_past_the_limit_are_replaced_whole() {
        let filler = "word ".repeat(MOST_BYTES / 8);
        assert_eq!(Diff::new(&format!("a {filler}b"), &format!("c {filler}d")).pieces.len(), 2);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn both_texts_can_be_read_back(before in "[ab é日.\n]{0,30}", now in "[ab é日.\n]{0,30}") {
            let (mut old, mut new) = (String::new(), String::new());
            for piece in Diff::new(&before, &now).pieces {
                if let Piece::Same(text) | Piece::Removed(text) = &piece {
                    old += text;
                }
                if let Piece::Same(text) | Piece::Added(text) = &piece {
                    new += text;
                }
            }
            prop_assert_eq!((old, new), (before, now));
        }
    }
}
