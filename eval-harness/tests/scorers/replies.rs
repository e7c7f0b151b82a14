//! Reasoning, option letters, phrases and JSON as models write them.

use eval_harness::Outcome::{Fail, Pass};
use eval_harness::prelude::*;

use crate::assert_all;

/// What opens reasoning, what ends it, and what ends the answer.
pub(crate) const REASONING: [(&str, &str, &str); 15] = [
    ("<think>", "</think>", ""),
    ("<Thinking>\n", "\n</Thinking>\n\n", ""),
    ("<mm:think>", "</mm:think>", ""),
    ("<seed:think>", "</seed:think>", ""),
    ("<reasoning>", "</reasoning>", ""),
    ("<scratchpad>", "</scratchpad>\n", ""),
    ("[THINK]", "[/THINK]", ""),
    ("◁think▷", "◁/think▷", ""),
    ("<|channel>thought\n", "<channel|>", ""),
    (
        "<|channel|>analysis<|message|>",
        "<|end|><|start|>assistant<|channel|>final<|message|>",
        "<|return|>",
    ),
    (
        "<|start|>assistant<|channel|>analysis<|message|>",
        "<|end|><|start|>assistant<|channel|>final <|constrain|>json<|message|>",
        "",
    ),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>", "<|END_RESPONSE|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>\n<|begin_of_solution|>", "<|end_of_solution|>"),
    ("analysisWe think. ", "assistantfinal", ""),
    ("Thinking...\n", "\n...done thinking.\n\n", ""),
];

#[test]
fn reasoning_is_left_out_however_it_is_set_apart() {
    let (thought, answer) = ("Could be oak. Rather not.", "It is birch.");
    let mut replies = vec![
        format!("Here is my thought process: {thought} Here is my response: {answer}"),
        format!("{thought}\n[BEGIN FINAL RESPONSE]\n{answer}\n[END FINAL RESPONSE]"),
        format!("{thought} </think> {answer}"),
        format!("oak </think> or ash</think>{answer}"),
        format!("It is 5\" of \"oak.</think>{answer}"),
        format!("<think>I end with </think> as oak</think>{answer}"),
        format!("<think>a</think><think>{thought}</think>{answer}"),
        format!("{answer}\n<think>{thought}</think>"),
    ];
    for (open, close, end) in REASONING {
        replies.push(format!("{open}{thought}{close}{answer}{end}"));
        if !open.starts_with(char::is_alphabetic) {
            replies.push(format!("{thought}{close}{answer}{end}"));
        }
        let cut = contains(format!("{open}{thought}"), "oak");
        assert!(cut.reason().starts_with("truncated"), "{cut:?}");
    }
    assert_all(Pass, replies.iter().map(|reply| exact(reply.as_str(), answer)));
    assert_all(Fail, replies.iter().map(|reply| contains(reply, "oak")));
    assert_all(Fail, replies.iter().map(|reply| must_not_include(reply, "oak")));
    assert_all(Pass, [exact("Well.<think>oak</think>Birch.", "Well.\nBirch.")]);
    for cut in ["Oak.\n<think>or", "<think>a <thought>b</thought> oak"] {
        assert!(contains(cut, "oak").reason().starts_with("truncated"), "{cut}");
    }
}

#[test]
fn a_mention_of_a_tag_is_text() {
    let replies = [
        "Oak models end with </think> and go on.",
        "Oak models start with <think>, then answer.",
        "Oak models write `</think>` there.",
        r#"{"tree": "oak", "note": "a \"b\" </think>c"}"#,
        "Oak:\n```xml\n</think>\n```",
        "<tree>oak<reasoning>tall</reasoning></tree>",
        "Here is my thought process: it is oak.",
        "analysis of oak",
    ];
    assert_all(Pass, replies.map(|reply| exact(reply, [reply])));
}

#[test]
fn an_option_is_read_however_it_is_marked() {
    let replies = [
        "The answer is (B). Answer (A) is wrong because it ignores drag.",
        r"$\boxed{\text{B}}$",
        r"\boxed{\textbf{(B) } 42}",
        r"Answer: \(B\)",
        "ANSWER: $B$",
        "***Answer***: ***B***",
        "<answer>B</answer>",
        r#"{"answer": "B"}"#,
        "The correct option is B.",
        "The best choice is option (b).",
        "I would pick B — a safe choice.",
        "The answer is B because a car moves.",
        "The answer is B. A tempting answer is A.",
        "The answer is B, and C is wrong.",
        "The answer is (B) since (C) ignores drag.",
        "The answer is A. Actually, it's B.",
        "Answer: (B) E. coli",
        "Answer: B) T cells",
        "Answer: B, T cells",
        "Answer: B\n\nA) is too low\nC) is too high",
        "Answer: B, since \\boxed{E = mc^2}",
        "Antwort:\n\nAntwort: B",
        "答案：Ｂ",
        "Answer B",
        "I think it's B.",
        "The answer is Paris, which is option (B).",
        "B) Paris\n\nThe others:\nA) London is British\nC) Rome is Italian",
        "(A) is wrong, so (B) is correct.",
        "A) London\nB) Paris\n\nB",
        "The capital is **B) Paris** [1].",
    ];
    assert_all(Pass, replies.map(|reply| multiple_choice(reply, "B")));
    let own_text = ["Answer: (C) E. coli", "Answer: C) T cells"];
    assert_all(Pass, own_text.map(|reply| multiple_choice(reply, "C")));
}

#[test]
fn a_reply_that_chooses_no_one_option_fails() {
    let parts = "(a) The rope is 4 m long. (b) It weighs 2 kg.";
    assert!(multiple_choice(parts, "A").reason().starts_with("no option is chosen"));
    let replies = [
        "A. It is long.\nSo it sags.\n\nB. It is heavy.",
        "Answer: (a) 4 m (b) 2 kg",
        "(A) is wrong.",
        "The wrong answer is A.",
        "It is not A.",
        "Answer: A; B",
        "ANSWER: I don’t know",
        "The answer is B cells.",
        "The answer is C++.",
        "Answer: (A)(B)",
        "Answer: A (or B)",
        r"\boxed{A} or \boxed{B}",
        "A is correct. B is correct.",
        "Neither A nor B is correct.",
        "If the answer is A, it sinks.",
    ];
    assert_all(Fail, replies.map(|reply| multiple_choice(reply, ["A", "B", "C", "I"])));
}

#[test]
fn a_needed_phrase_starts_a_word_and_its_numbers_are_whole() {
    let mut pieces = vec![("The parcel is invalid.", "valid"), ("unpaid  bill", "PAID bill")];
    let numbers = ["180", "118", "1.18", "18.5", "18.05", "18,000", "18 000", "-18", "A18"];
    pieces.extend(numbers.map(|reply| (reply, "18")));
    pieces.extend([("12 500", "500"), ("15 days", "5 days"), ("inválido", "válido")]);
    assert_all(Fail, pieces.iter().map(|(reply, phrase)| must_include(reply, phrase)));
    assert_all(Pass, pieces.iter().map(|(reply, phrase)| contains(reply, phrase)));
    assert_all(Fail, pieces.iter().map(|(reply, phrase)| must_not_include(reply, phrase)));
    let whole = [
        ("Refunds are slow.", "refund"),
        ("Invalid, then valid.", "valid"),
        ("ba a a", "a a"),
        ("$18.00", "18"),
        ("It is 18.", "18"),
        ("ages 12-18", "18"),
        ("18kg", "18"),
        ("18kg", "kg"),
        ("共18个退款", "18"),
        ("申请退款", "退款"),
        ("والكتاب", "كتاب"),
    ];
    assert_all(Pass, whole.map(|(reply, phrase)| must_include(reply, phrase)));
}

#[test]
fn strict_json_is_json_and_nothing_else() {
    assert_all(Pass, ["{\"a\": 1}\n", " [1]", "null"].map(strict_json));
    let dressed = ["```json\n{}\n```", "Here: {}", "{} Done.", "<think>a</think>{}"];
    assert_all(Pass, dressed.map(|reply| json(reply, "{}")));
    assert_all(Fail, dressed.map(strict_json));
    assert_all(Fail, ["", "{}{}", "{'a': 1}", "[1,]", "NaN"].map(strict_json));
    assert_all(Fail, [not(strict_json("<think>{}"))]);
}
