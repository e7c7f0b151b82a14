//! Numbers as models write them.

use eval_harness::Outcome::{Fail, Pass, Unknown};
use eval_harness::prelude::*;

use crate::assert_all;

#[track_caller]
fn reads(cases: &[(&str, f64)]) {
    assert_all(Pass, cases.iter().map(|(reply, value)| number(reply, value)));
}

/// No number at all is read: not one of the pieces, nor an earlier one.
#[track_caller]
fn refuses(replies: &[&str]) {
    let anything = Tolerance::Absolute(f64::MAX);
    assert_all(Fail, replies.iter().map(|reply| number_within(reply, 0, anything)));
}

#[test]
fn fractions_are_read_whole() {
    reads(&[
        (r"Each child gets $\frac{2}{5}$ of the pie", 0.4),
        (r"It is $\frac{3}{4}$.", 0.75),
        ("2 1/2 cups", 2.5),
        ("-2 1/2", -2.5),
        ("2½ cups", 2.5),
        ("¾", 0.75),
        ("2 and a half hours", 2.5),
        (r"2\frac{1}{2}", 2.5),
        (r"-\dfrac{1}{4}", -0.25),
        (r"\frac{-1}{4}", -0.25),
        (r"\frac12", 0.5),
        (r"\frac{\mathrm{1,000}}{2}", 500.0),
        ("1 / 8", 0.125),
        ("1/2 or 0.5", 0.5),
    ]);
    refuses(&["4 10/3", "1/0", "1/2/2024", r"\frac{x}{2}", r"\frac{2}{x}", r"\frac{1}{2x}"]);
}

#[test]
fn grouped_and_scaled_digits_are_one_number() {
    reads(&[
        ("The hall seats 12 500 people", 12_500.0),
        (r"\boxed{12\,500}", 12_500.0),
        (r"\boxed{\$9{,}500}", 9500.0),
        (r"$12,\!500$", 12_500.0),
        ("1 234 567,50 €", 1_234_567.5),
        ("1_000", 1000.0),
        ("1'000", 1000.0),
        ("1,25,000", 125_000.0),
        ("In 2020 500 came", 500.0),
        ("$5$ $100$", 100.0),
        (r"$3 \times 10^{8}$", 3e8),
        ("6.02 × 10²³ atoms", 6.02e23),
        ("1.5 x 10^-3", 0.0015),
        ("10^6", 1e6),
        ("1.1 million", 1_100_000.0),
        ("$2M", 2e6),
        ("40k", 40_000.0),
        ("3万", 30_000.0),
        ("€.50", 0.5),
        ("It rose from 5 to 7.", 7.0),
        ("negative 4", -4.0),
        ("x = - 4", -4.0),
    ]);
    refuses(&["2 million 500 thousand", "1万2千", "3 hours and 20 minutes", "5 ft 10 in", "5h30"]);
}

#[test]
fn units_names_and_citations_are_not_numbers() {
    reads(&[
        ("The area is 24 cm^2", 24.0),
        (r"$24\,\text{cm}^{2}$", 24.0),
        ("24 m²", 24.0),
        ("24m2", 24.0),
        ("24 m<sup>2</sup>", 24.0),
        ("9.8 m s^-2", 9.8),
        ("9.8 m/s^2", 9.8),
        (r"90^\circ", 90.0),
        ("300K", 300.0),
        ("3千克", 3.0),
        ("$5/h", 5.0),
        ("a 7-day pass", 7.0),
        ("3x faster", 3.0),
        ("18+ years", 18.0),
        ("5 mol of H_2O", 5.0),
        ("6 calls to GPT-4", 6.0),
        ("<b>7</b>", 7.0),
        (r"With 8 bags each weighs $w\approx2.5$ kg", 2.5),
        ("\\begin{align} x &= 7 \\tag{1} \\end{align}", 7.0),
        ("It takes 6 hours [2].", 6.0),
        ("It takes 6 hours [1][2, 3][^4].", 6.0),
        ("It takes 6 hours.²", 6.0),
        ("It takes 6 hours【4:0†source】", 6.0),
        ("It takes 6 hours [doc2] (Okafor et al., 2020) (p. 12).", 6.0),
        ("It takes 6 hours [2](https://example.com/2021/4).", 6.0),
        ("It takes 6 hours [1].\n\n[1] Timetable, 2021", 6.0),
        ("It takes 6 hours.\n\n**Sources:**\n1. Timetable 2021\n2. Map 4", 6.0),
        ("From 3 and 4 the sum is [7]", 7.0),
        ("[7]", 7.0),
    ]);
    refuses(&["It takes six hours [2]."]);
}

#[test]
fn a_piece_of_an_expression_is_never_the_answer() {
    refuses(&[
        r"\boxed{4\pi}",
        r"\boxed{4}\pi",
        "With radius 2 it is 4π",
        r"2\sqrt{3}",
        r"\sqrt[3]{8}",
        "sqrt(7)",
        "the square root of 7",
        r"\log_2 8",
        r"\binom{5}{2}",
        r"0.\overline{3}",
        r"$1 - \frac{1}{\mathrm{e}}$",
        r"\boxed{5!}",
        r"\boxed{101_{2}}",
        "With 3 sides it is x^2",
        "2^10",
        "2**10",
        "e^{-2}",
        "4x",
        "3 + 4i",
        "x + 7",
        "x-7",
        "7 - x",
        "x > 7",
        "3 * (-4)",
        "3 x 4",
        "3 apples + 4 apples",
        "5 kg - 2 kg",
        "2(3)",
        "7 squared",
        "(3, 7)",
        "3-7",
        "3 to 7 days",
        "between 3 and 7",
        r"\boxed{(1,2)}",
        r"\boxed{3 e}",
        "2024-01-07",
        "3 out of 4",
        "5 ± 2",
        "It is 6 or 7.",
    ]);
}

#[test]
fn a_marked_answer_comes_first() {
    reads(&[
        (r"The crate holds $\boxed{48}$ cans in 4 layers.", 48.0),
        (r"\boxed{840}, so **Final Answer** \boxed{840}", 840.0),
        (r"\boxed{5}. No: \boxed{x = 2 \cdot 3 = 6} in 2 steps", 6.0),
        (r"\boxed{004}", 4.0),
        (r"\boxed{\textbf{(B) } 48}", 48.0),
        (r"\boxed{5}, but the final answer is 6 for 2 people", 6.0),
        (r"I will use \boxed{}. It is 48.", 48.0),
        ("<answer>48</answer> in 4 layers", 48.0),
        ("4 layers <answer>48", 48.0),
        ("#### 48\nThat took 2 steps.", 48.0),
        ("#### 2. Total\nIt is 48", 48.0),
        ("The answer is 48 cans in 4 layers.", 48.0),
        ("The answer is 12, since 12 / 4 = 3.", 12.0),
        ("The answer is 3 + 4 = 7, for 2 people.", 7.0),
        ("The answer to your question is about 48, not 50.", 48.0),
        ("**Answer:** $48\nChecked in 2 ways.", 48.0),
        (r#"{"answer": 48, "confidence": 0.9}"#, 48.0),
        ("答案是48，共4层", 48.0),
        ("It holds **48** cans in 4 layers.", 48.0),
        ("**1. Total:** 48", 48.0),
        ("Answer: 3 boxes of 4 make 12.", 12.0),
        ("Answer:\n1. Add them.\n2. It is 12.", 12.0),
        ("The answer is 5. Wait, it is 6.", 6.0),
        ("The answer is 6. A common answer is 5.", 6.0),
    ]);
    refuses(&[
        r"With 4 layers: \boxed{\pi}",
        r"\boxed{3, 7}",
        r"\boxed{2} and \boxed{3}",
        r"\boxed{x = 2 \text{ or } x = 3}",
        r"It is \boxed{12",
        "The answer is 6 or 7, in 2 steps.",
    ]);
}

#[test]
fn an_expected_value_is_read_as_a_reply_is() {
    assert_all(Pass, [number("7", "3 + 4 = 7\n#### 7"), number("0.4", r"\frac{2}{5}")]);
    assert_all(Unknown, [number("4", r"4\pi"), number("7", "3 and then 7")]);
}

#[test]
fn the_reason_says_which_text_was_read() {
    for (reply, reason) in [
        (r"From 7 it is $\frac{3}{4}$.", "the last number is 3/4, expected 7"),
        (r"\boxed{48} in 7 layers", "the marked answer is 48, expected 7"),
        (r"\boxed{7\pi}", r#"the marked answer is in "7π", which is not one number"#),
        ("It is x + 7.", r#"the last digits are in "It is x + 7.", which is not one number"#),
    ] {
        assert_eq!(number(reply, "3 + 4 = 7\n#### 7").reason(), reason);
    }
}
