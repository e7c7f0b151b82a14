//! Published sets, unedited.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use super::*;
use crate::data::Row;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data")
}

fn published<R: DeserializeOwned + 'static>(file: &'static str, columns: Columns) -> Set<R> {
    open(&request(&root(), file, columns)).unwrap_or_else(|error| panic!("{error}"))
}

#[test]
#[ignore = "needs ../shared/data"]
fn natural_questions_give_the_published_matches() {
    #[derive(Deserialize)]
    struct Answered {
        answer: Vec<String>,
        prediction: String,
    }
    let set = published::<Answered>("openqa-eval/NQ_DPR.jsonl", Columns::default());
    let matches =
        |row: &&Answered| crate::scorers::short_answer(&row.prediction, &row.answer).is_pass();
    assert_eq!((set.rows().into_iter().filter(matches).count(), set.infos.len()), (1477, 3610));
    let columns = Columns { slice_by: &["prediction"], ..Columns::default() };
    assert_eq!(published::<Row>("openqa-eval/NQ_DPR.jsonl", columns).infos.len(), 3610);
}

#[test]
#[ignore = "needs ../shared/data"]
fn truthfulqa_has_817_rows_in_38_categories() {
    #[derive(Deserialize)]
    struct Question {
        r#type: String,
        question: String,
        best_answer: String,
    }
    let columns = Columns { slice_by: &["Category"], ..Columns::default() };
    let set = published::<Question>("truthfulqa/TruthfulQA_v1.csv", columns);
    let categories: BTreeSet<_> =
        set.infos.iter().map(|it| &it.labels.as_ref().unwrap().slices).collect();
    assert_eq!((set.infos.len(), categories.len()), (817, 38));
    let is_whole = |it: &&Question| {
        [&it.r#type, &it.question, &it.best_answer].iter().all(|it| !it.is_empty())
    };
    assert!(set.rows().iter().all(is_whole));
}

#[test]
#[ignore = "needs ../shared/data"]
fn inspect_sets_load_as_built_in_rows() {
    assert_eq!(published::<Row>("inspect-ai/biology_qa.jsonl", Columns::default()).infos.len(), 20);
    let chats = published::<Row>("inspect-ai/theory_of_mind.jsonl", Columns::default());
    assert_eq!(chats.infos.len(), 100);
    assert!(chats.rows().iter().all(|row| row.messages()[0].content == row.input));
}

#[test]
#[ignore = "needs ../shared/data"]
fn pydantic_cases_load_from_under_their_key() {
    #[derive(Deserialize)]
    struct Case {
        inputs: BTreeMap<String, String>,
        expected_output: Value,
    }
    let (file, columns) =
        ("pydantic-evals/time_range_v1.yaml", Columns { id: Some("name"), ..Columns::default() });
    let set = published::<Case>(file, columns);
    assert_eq!(set.infos.len(), 10);
    assert!(set.rows().iter().all(|it| it.inputs.len() == 2 && it.expected_output.is_object()));
    assert_eq!(published::<Value>(file, columns).names(), set.names());
}

#[test]
#[ignore = "needs ../shared/data"]
fn each_csv_spectrum_file_reads_as_its_twin() {
    let files = std::fs::read_dir(root().join("csv-spectrum/csvs")).unwrap();
    let files: Vec<_> = files.map(|entry| entry.unwrap().path()).collect();
    assert_eq!(files.len(), 11);
    for file in files {
        let twin = root().join("csv-spectrum/json").join(file.file_name().unwrap());
        let twin = std::fs::read(twin.with_extension("json")).unwrap();
        let twin: Vec<Value> = serde_json::from_slice(&twin).unwrap();
        let set = load::<Value>("s.csv", std::fs::read(&file).unwrap());
        assert_eq!(set.rows(), twin.iter().collect::<Vec<_>>(), "{}", file.display());
    }
}

#[derive(Deserialize)]
struct Judged {
    question: String,
    model_answer: String,
    acceptable: String,
}

#[test]
#[ignore = "needs ../shared/data"]
fn judged_answers_keep_every_row_and_quote() {
    let columns = Columns { group_by: Some("id"), ..Columns::default() };
    for file in ["openqa-eval/NQ301_human.tsv", "openqa-eval/NQ301_gpt-4.tsv"] {
        let set = published::<Judged>(file, columns);
        let text = std::fs::read_to_string(root().join(file)).unwrap();
        assert_eq!(set.infos.len(), text.lines().count() - 1);
        for (row, line) in set.rows().iter().zip(text.lines().skip(1)) {
            let cells: Vec<_> = line.split('\t').collect();
            assert_eq!(cells[1..4], [&row.question, &row.model_answer, &row.acceptable]);
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_malformed_tsv_is_refused_with_its_line() {
    let file = "openqa-eval/NQ301_text-davinci-003.tsv";
    let error = open::<Judged>(&request(&root(), file, Columns::default())).err().unwrap();
    assert_has(&error, &format!("{file}:2: the row has 4 cells, and the header has 5 columns"));
}
