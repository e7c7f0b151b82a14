//! GPT-4's published verdicts against the people's labels in OpenQA-eval (Kamalloo et al.).

use std::collections::BTreeMap;

use serde_json::json;

use super::{Judged, TEST, finding};

/// Question, answer and `Acceptable?`.
fn table(file: &str) -> Vec<(String, String, String)> {
    let path = format!("{}/../../shared/data/openqa-eval/{file}", env!("CARGO_MANIFEST_DIR"));
    let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').from_path(path).unwrap();
    let row = |row: csv::StringRecord| (row[1].to_owned(), row[2].to_owned(), row[3].to_owned());
    reader.records().map(Result::unwrap).map(row).collect()
}

#[test]
#[ignore = "needs ../shared/data"]
fn gpt_4_has_its_published_kappa_and_is_not_fit() {
    let labels: BTreeMap<_, _> =
        table("NQ301_human.tsv").into_iter().map(|(q, a, label)| ((q, a), label)).collect();
    let (mut rows, mut replies) = (String::new(), json!({}));
    for (number, (question, answer, verdict)) in table("NQ301_gpt-4.tsv").into_iter().enumerate() {
        // Numbered, since one pair is published twice.
        let input = format!("{number}. {question}");
        let Some(label) = labels.get(&(question, answer.clone())) else { continue };
        rows += &format!("{}\n", json!({"input": input, "output": answer, "label": label}));
        let verdict = verdict.replace("Yes", "pass").replace("No", "fail");
        replies[input][answer] =
            json!({"reason": "as published", "verdict": verdict}).to_string().into();
    }
    let judged = Judged::new("judge-openqa", "");
    judged.write("held.jsonl", rows).write("replies.json", replies.to_string());
    let ran = judged.set("HELD_OUT", "held.jsonl").run(TEST);
    ran.exits(1).says("1261 of 1487 agree, 89 false accepts, 137 false rejects, kappa 0.69505");
    ran.says("labelled pass 679 137\n labelled fail 89 582").says("1487 of 1489 rows");
    let listed = |key: &str| finding(&ran)[key].as_array().unwrap().len();
    assert_eq!((listed("disagreements"), listed("unknown")), (226, 2));
}
