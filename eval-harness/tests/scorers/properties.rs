//! What holds for any input.

use eval_harness::prelude::*;
use proptest::collection::vec;
use proptest::prelude::{ProptestConfig, prop_assert, prop_assert_eq, proptest};
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::replies::REASONING;
use crate::text_scores;

/// What the readers of replies act on.
const PIECES: &[&str] = &[
    "1",
    "250",
    "10^",
    "0",
    ".",
    ",",
    " ",
    "\n",
    "-",
    "+",
    "/",
    "^",
    "_",
    "=",
    "*",
    "**",
    "$",
    "e",
    "x",
    "m",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "\\",
    "\"",
    "`",
    "```\n",
    ":",
    "A",
    "B",
    "a",
    " or ",
    "é",
    "€",
    "万",
    "½",
    "²",
    "−",
    "٧",
    "π",
    "【",
    "】",
    " million",
    "\\frac",
    "\\boxed{",
    "\\text{",
    "\\,",
    "\\end{",
    "answer is ",
    "Answer:",
    "option ",
    " is correct",
    "#### ",
    "<answer>",
    "</answer>",
    "<think>",
    "</think>",
    "<thought>",
    "<|channel|>final",
    "<",
    "\nSources:",
    "http://",
];

fn read_by_each(reply: &str) -> [Score; 5] {
    let phrases = must_include(reply, ["250", "a a"]);
    [number(reply, 1), number("1", reply), multiple_choice(reply, "A"), phrases, strict_json(reply)]
}

fn grouped(value: u64, mark: &str) -> String {
    match value / 1000 {
        0 => value.to_string(),
        thousands => format!("{}{mark}{:03}", grouped(thousands, mark), value % 1000),
    }
}

/// Deep nesting overflows no stack, and a reader that went back over the text at each piece would
/// stall here.
#[test]
fn a_long_run_of_any_piece_is_read() {
    for piece in PIECES {
        for glue in ["", "1"] {
            let reply = format!("{piece}{glue}").repeat(4000) + "\n</think>\n\\boxed{77}";
            assert!(number(&reply, 77).is_pass() || piece.contains('<'), "{piece}");
            let run = &reply[..reply.rfind("\n</think>").unwrap()];
            assert!(read_by_each(run).iter().all(|it| it.is_pass() == it.reason().is_empty()));
        }
    }
}

fn common_subsequence(a: &str, b: &str) -> usize {
    let mut row = vec![0; b.len() + 1];
    for x in a.bytes() {
        let above = row.clone();
        for (at, y) in b.bytes().enumerate() {
            row[at + 1] = if x == y { above[at] + 1 } else { row[at].max(above[at + 1]) };
        }
    }
    row[b.len()]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_matches_itself(text in "\\PC{0,20}[^\\s\\pC]\\PC{0,20}") {
        for score in text_scores(&text, &text) {
            prop_assert_eq!(score.value(), Some(1.0), "{:?}", score);
        }
    }

    #[test]
    fn any_input_gives_a_value_in_range_and_a_reason(
        output in "([-0-9.,e/{}\\[\\]\": \n]|\\PC|answer|</?think>|```){0,30}",
        expected in "\\PC{0,6}",
    ) {
        let others = [exact(&output, &expected), number(&output, 7), json(&output, "1"), multiple_choice(&output, "A")];
        for score in text_scores(&output, &expected).into_iter().chain(others) {
            prop_assert!(score.value().is_none_or(|value| (0.0..=1.0).contains(&value)));
            prop_assert_eq!(score.is_pass(), score.reason().is_empty());
        }
    }

    #[test]
    fn a_number_matches_only_itself(value: i64, close in "[.,;:!?)% ]{0,2}") {
        let output = format!("From 80 to {value}{close}");
        prop_assert!(number(&output, value).is_pass());
        prop_assert!(!number(&output, value ^ 1).is_pass());
    }

    #[test]
    fn any_run_of_markup_gives_a_verdict_with_a_reason(pieces in vec(select(PIECES), 0..24)) {
        for score in read_by_each(&pieces.concat()) {
            prop_assert_eq!(score.is_pass(), score.reason().is_empty());
        }
    }

    #[test]
    fn a_formatted_number_reads_back(
        whole in 0..10_000_000_000_u64,
        cents in 0..100_u8,
        sign in select(&["", "-", "−"][..]),
        marks in select(&[("", "."), (",", "."), (".", ","), (" ", ","), ("\\,", "."), ("{,}", "."), ("'", ".")][..]),
        frame in select(&["#", "It is # m^2 [3].", "$\\boxed{#}$ in 4 days", "Of 2, **#** km", "#### #"][..]),
    ) {
        let written = format!("{sign}{}{}{cents:02}", grouped(whole, marks.0), marks.1);
        let (before, after) = frame.rsplit_once('#').unwrap();
        let reply = format!("{before}{written}{after}");
        let value = |whole| format!("{}{whole}.{cents:02}", sign.replace('−', "-"));
        prop_assert!(number(&reply, value(whole)).is_pass(), "{}", reply);
        prop_assert!(!number(&reply, value(whole + 1)).is_pass());
    }

    #[test]
    fn fractions_and_powers_read_back(above in 1..999_u32, below in 1..999_u32, power in -30..30) {
        let share = f64::from(above) / f64::from(below);
        for reply in [format!("{above}/{below}"), format!("$\\frac{{{above}}}{{{below}}}$")] {
            prop_assert!(number(reply, share).is_pass());
        }
        let (reply, value) = (format!("{share} \\times 10^{{{power}}}"), format!("{share}e{power}"));
        prop_assert!(number(reply, value).is_pass());
    }

    #[test]
    fn the_answer_comes_back_from_any_reasoning(
        (open, close, end) in select(&REASONING[..]),
        thought in "[^<\\[◁]{0,40}",
        answer in "[A-Z][a-z0-9 ,\"\n]{0,20}[.]",
    ) {
        let reply = format!("{open}{thought}{close}{answer}{end}");
        prop_assert!(exact(&reply, &answer).is_pass(), "{}", reply);
    }

    #[test]
    fn a_stated_option_reads_back(
        letter in "[A-J]",
        cue in select(&["Answer: ", "So the answer is ", "The correct option is "][..]),
        frame in select(&["#", "(#)", "**#**", "$#$", "\\boxed{\\text{#}}", "#) E. coli"][..]),
    ) {
        let reply = format!("A whale is big. {cue}{}.", frame.replace('#', &letter));
        prop_assert!(multiple_choice(&reply, &letter).is_pass(), "{}", reply);
    }

    #[test]
    fn similarities_agree_with_the_plain_tables(a in "[a-c]{1,200}", b in "[a-d]{1,200}") {
        prop_assert_eq!(edit_similarity(&a, &b).value(), Some(strsim::normalized_levenshtein(&a, &b)));
        let f1 = 2.0 * common_subsequence(&a, &b) as f64 / (a.len() + b.len()) as f64;
        prop_assert_eq!(rouge_l(a.replace("", " "), b.replace("", " ")).value(), Some(f1));
    }
}
