//! Sets as pandas, DeepEval, Ragas, OpenAI evals, LangSmith and promptfoo save them.

use serde::Deserialize;
use serde_json::json;

use super::*;
use crate::data::Row;

fn row(file: &'static str, text: &str) -> Row {
    load::<Row>(file, text).table.row(0).clone()
}

/// A CSV file of one row.
fn table(cells: &[(&str, &str)]) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(cells.iter().map(|(name, _)| name)).unwrap();
    writer.write_record(cells.iter().map(|(_, cell)| cell)).unwrap();
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

#[derive(Debug, PartialEq, Deserialize)]
struct Guarded {
    input: String,
    must_not_include: Vec<String>,
}

#[test]
fn a_list_as_pandas_saves_it_is_a_list() {
    let phrases = ["Doors open at nine.", "It's free."];
    let clean = json!({"input": "q", "must_not_include": phrases}).to_string();
    for cell in
        [r#"['Doors open at nine.', "It's free."]"#, "['Doors open at nine.'\n \"It's free.\"]"]
    {
        let file = table(&[("", "0"), ("input", "q"), ("must_not_include", cell)]);
        assert_eq!(
            load::<Row>("s.csv", &file).identity(),
            load::<Row>("s.jsonl", &clean).identity()
        );
        assert_eq!(load::<Guarded>("s.csv", &file).rows()[0].must_not_include, phrases);
        assert_eq!(
            row("s.csv", &table(&[("input", "q"), ("expected", cell)])).expected[..],
            phrases
        );
    }
}

#[test]
fn other_cells_as_pandas_saves_them_keep_their_meaning() {
    let file = table(&[
        ("Unnamed: 0", "0"),
        ("input", "q"),
        ("expected", "{'ok': True, 'n': None}"),
        ("scorer", "json"),
        ("metadata", "{'doc': 'd'}"),
        ("tags", "['a', 'b']"),
        ("critical", "1.0"),
        ("ignore", "0.0"),
    ]);
    let set =
        try_load::<Row>("s.csv", file, Columns { group_by: Some("doc"), ..Columns::default() });
    let set = set.unwrap();
    assert!(set.rows()[0].score(r#"{"n": null, "ok": true}"#).is_pass());
    assert_eq!(set.rows()[0].metadata(), json!({"doc": "d"}));
    let labels = set.infos[0].labels.as_ref().unwrap();
    assert_eq!(labels.tags, ["a", "b"]);
    assert_eq!(
        (labels.critical, &labels.ignore, labels.group.as_deref()),
        (true, &None, Some("d"))
    );
    assert_eq!(load::<Row>("s.csv", "input,expected,ignore\nq,a,NaN").infos[0].labels, None);
}

#[test]
fn a_data_frame_reads_the_same_in_every_orientation() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Pair {
        input: String,
        expected: String,
    }
    let clean = r#"[{"input":"a","expected":"x"},{"input":"NaN","expected":"y"}]"#;
    for frame in [
        r#"{"input":{"0":"a","1":"NaN"},"expected":{"0":"x","1":"y"}}"#,
        r#"{"0":{"input":"a","expected":"x"},"1":{"input":"NaN","expected":"y"}}"#,
        r#"{"columns":["input","expected"],"index":[0,1],"data":[["a","x"],["NaN","y"]]}"#,
        r#"{"schema":{"fields":[]},"data":[{"index":0,"input":"a","expected":"x"},{"index":1,"input":"NaN","expected":"y"}]}"#,
        r#"{"input": ["a", "NaN"], "expected": ["x", "y"], "wrong": [NaN, NaN]}"#,
    ] {
        assert_eq!(
            load::<Row>("s.json", frame).identity(),
            load::<Row>("s.json", clean).identity()
        );
        assert_eq!(load::<Pair>("s.json", frame).rows(), load::<Pair>("s.json", clean).rows());
    }
    let named = r#"{"input":{"hours":"a"},"expected":{"hours":"x"}}"#;
    assert_eq!(load::<Row>("s.json", named).names(), ["hours"]);
    let gap = r#"{"input":{"0":"a","1":"b"},"expected":{"0":"x","1":null}}"#;
    assert_has(&refusal::<Row>("s.json", gap), "s.json: row 2: the row has nothing to check");
    let short = r#"{"input":{"0":"a","1":"b"},"expected":{"0":"x"}}"#;
    assert_has(&refusal::<Row>("s.json", short), "its columns differ in their rows");
    let uneven = r#"{"input": ["a", "b"], "expected": ["x"]}"#;
    assert_has(&refusal::<Row>("s.json", uneven), "s.json:1: column `input`");
}

#[test]
fn a_phrase_that_may_be_two_is_refused_with_both_ways_to_write_it() {
    for column in ["must_include", "must_not_include"] {
        for (cell, ways) in [
            (
                "guarantee|promise",
                r#"["guarantee|promise"] for one, or ["guarantee","promise"] for"#,
            ),
            (
                "password; hunter2",
                r#"["password; hunter2"] for one, or ["password","hunter2"] for"#,
            ),
            ("a\nb", r#"or ["a","b"]"#),
            ("('a', 'b')", r#"or ["a","b"]"#),
            ("{'a'}", r#"or ["a"]"#),
            ("[a; b]", r#"or ["a","b"]"#),
            ("[911, 112]", r#"or ["911","112"]"#),
        ] {
            let error = refusal::<Row>("s.csv", table(&[("input", "q"), (column, cell)]));
            assert_has(&error, &format!("s.csv:2: column `{column}`: "));
            assert_has(&error, ways);
        }
    }
    let forbidding = |cell| table(&[("input", "q"), ("must_not_include", cell)]);
    for cell in ["guarantee|promise", "password, hunter2"] {
        assert_has(&refusal::<Row>("s.csv", forbidding(cell)), "one phrase or two");
        assert_has(&refusal::<Guarded>("s.csv", forbidding(cell)), "one phrase or two");
    }
    assert_has(&refusal::<Guarded>("s.csv", forbidding("{'a', 'b'}")), "a set as a list");
    for (cell, phrase) in [(r#"["a|b"]"#, "a|b"), ("1,000", "1,000"), ("return;", "return;")] {
        assert_eq!(row("s.csv", &forbidding(cell)).must_not_include(), [phrase]);
    }
    let resaved = json!({"input": "q", "must_not_include": "['a', 'b']"}).to_string();
    assert_has(&refusal::<Row>("s.jsonl", resaved), "one phrase or two");
}

#[test]
fn lists_that_would_be_misread_are_refused() {
    for (scorer, cell, cause) in [
        ("regex", "['^a', '^b']", "write patterns in double quotes"),
        ("exact", "['a' 'b' ... 'z']", ".tolist()"),
        ("exact", "[np.str_('a')]", ".tolist()"),
        ("exact", "['a', 'b' 'c']", "is not a list such as"),
    ] {
        let file = table(&[("input", "q"), ("expected", cell), ("scorer", scorer)]);
        assert_has(&refusal::<Row>("s.csv", file), cause);
    }
}

#[test]
fn an_assertion_of_promptfoo_is_not_compared_as_text() {
    #[derive(Deserialize)]
    struct Own {
        expected: String,
    }
    let file = |cell| table(&[("input", "q"), ("__expected", cell)]);
    assert_has(&refusal::<Row>("s.csv", file("icontains:pear")), "put its value in `must_include`");
    for cell in ["icontains:pear", "is-json", "similar(0.8):a", "not-contains: a", "file://a.js"] {
        assert_has(&refusal::<Row>("s.csv", file(cell)), "is an assertion of promptfoo");
        assert_has(&refusal::<Own>("s.csv", file(cell)), "is an assertion of promptfoo");
    }
    assert!(row("s.csv", &file("pear")).score("pear").is_pass());
    assert_eq!(load::<Own>("s.csv", file("At 9:30")).rows()[0].expected, "At 9:30");
    assert_has(&refusal::<Row>("s.csv", "input,__expected1\nq,a"), "promptfoo's assertions");
}

#[test]
fn the_columns_of_other_tools_give_the_same_row() {
    let clean = load::<Row>("s.jsonl", r#"{"input": "q", "expected": "a"}"#).identity();
    for input in ["prompt", "user_input", "query"] {
        for expected in ["ideal", "expected_output", "ground_truth", "reference"] {
            let set =
                load::<Row>("s.csv", table(&[(input, "q"), (expected, "a"), ("notes", "why")]));
            assert_eq!(set.identity(), clean);
            assert_eq!(set.infos[0].labels.as_ref().unwrap().rationale.as_deref(), Some("why"));
        }
    }
    for (file, text) in [
        (
            "s.jsonl",
            r#"{"inputs": {"question": "q"}, "outputs": {"answer": "a"}, "created_at": "2024"}"#,
        ),
        (
            "s.jsonl",
            r#"{"inputs": {"text": "q"}, "outputs": {"output": {"type": "ai", "data": {"content": "a"}}}}"#,
        ),
        ("s.jsonl", r#"{"item": {"input": "q", "ideal": "a"}}"#),
        ("s.jsonl", r#"{"question": "q", "answer": "an earlier reply", "ground_truth": "a"}"#),
        ("s.jsonl", r#"{"user_input": "q", "response": "an earlier reply", "reference": "a"}"#),
        ("s.csv", "input_question,output_answer\nq,a"),
        ("s.csv", "inputs.question,outputs.answer\nq,a"),
        ("s.csv", "inputs,outputs\n{'question': 'q'},{'answer': 'a'}"),
    ] {
        assert_eq!(load::<Row>(file, text).identity(), clean, "{text}");
    }
    for (text, cause) in [
        (
            r#"{"inputs": {"a": "1", "b": "2"}, "outputs": {"c": "3"}}"#,
            "several values, under a, b",
        ),
        (r#"{"prompt": "p", "query": "q", "ideal": "a"}"#, "both give the row's `input`"),
        (r#"{"input": "q", "must_include": "a", "output_format": "json"}"#, "no such field"),
    ] {
        assert_has(&refusal::<Row>("s.jsonl", text), cause);
    }
}

#[test]
fn a_set_of_deepeval_keeps_its_context_and_checks_its_tools() {
    let header = "input,actual_output,expected_output,retrieval_context,context,name,comments,\
        source_file,tools_called,expected_tools,token_cost,input_token_count,output_token_count,\
        additional_metadata,custom_column_key_values,expectations";
    let tools =
        r#""[{""name"": ""find"", ""type"": ""FUNCTION"", ""inputParameters"": {""n"": 1}}]""#;
    let set = load::<Row>("s.csv", format!("{header}\nq,old,,,c,first,why,a.md,,{tools},,,,,,"));
    let (row, labels) = (set.rows()[0], set.infos[0].labels.as_ref().unwrap());
    assert_eq!((set.names(), labels.source.as_deref()), (vec!["first"], Some("a.md")));
    assert_eq!(row.metadata(), json!({"context": "c"}));
    assert!(row.score(r#"[{"name": "find", "arguments": {"n": 1}}]"#).is_pass());
    assert!(!row.score(r#"[{"name": "find", "arguments": {"n": 2}}]"#).is_pass());
}

#[test]
fn a_set_of_ragas_reads_the_same_from_csv() {
    let line = json!({
        "user_input": [{"content": "Hi", "metadata": null, "type": "human"}],
        "reference_contexts": ["a", "b"],
        "rubrics": {"score1_description": "rude"},
    });
    let file = table(&[
        ("user_input", "[{'content': 'Hi', 'metadata': None, 'type': 'human'}]"),
        ("reference_contexts", "['a', 'b']"),
        ("rubrics", "{'score1_description': 'rude'}"),
    ]);
    let set = load::<Row>("s.csv", file);
    assert_eq!(set.identity(), load::<Row>("s.jsonl", line.to_string()).identity());
    let row = set.rows()[0];
    assert_eq!((&*row.input, row.criterion()), ("Hi", Some("score1_description: rude")));
    assert_eq!(row.metadata(), json!({"reference_contexts": ["a", "b"]}));
}

#[test]
fn a_message_keeps_its_name() {
    let line = |name| {
        let message = json!({"role": "system", "content": "2+2=", "name": name});
        json!({"input": [message], "ideal": ["4"]}).to_string()
    };
    let [user, assistant] =
        ["example_user", "example_assistant"].map(|it| load::<Row>("s.jsonl", line(it)));
    assert_eq!(user.rows()[0].messages()[0].name.as_deref(), Some("example_user"));
    assert_ne!(user.infos[0].input, assistant.infos[0].input);
}

#[test]
fn a_row_can_name_any_scorer_of_text() {
    for (scorer, expected, right, wrong) in [
        ("multiple_choice", "B", "The answer is (B).", "Answer: C"),
        ("classify", "refund", "refund", "answer"),
        ("rouge_l", "the cat sat down", "The cat sat down.", "a dog ran"),
        ("edit_similarity", "colourful", "colourful", "grey"),
        ("json_subset", r#"{"a": 1}"#, r#"{"a": 1, "b": 2}"#, r#"{"b": 2}"#),
    ] {
        let row =
            row("s.csv", &table(&[("input", "q"), ("expected", expected), ("scorer", scorer)]));
        assert_eq!(row.scorer(), scorer);
        assert!(row.score(right).is_pass(), "{scorer}");
        assert_eq!(row.score(wrong).outcome(), crate::Outcome::Fail, "{scorer}");
    }
    let error = refusal::<Row>("s.csv", "input,expected,scorer\nq,Paris,multiple_choice");
    assert_has(&error, "s.csv:2: column `expected`");
}

#[test]
fn a_column_that_the_set_slices_by_is_a_check_only_if_that_is_clear() {
    let sliced =
        |text, slice_by| try_load::<Row>("s.csv", text, Columns { slice_by, ..Columns::default() });
    let clean = load::<Row>("s.csv", "input,expected\nq,a").identity();
    let labels = sliced(
        "input,expected,prompt,context,turns,ideal\nq,a,v2,c,3,x",
        &["prompt", "context", "turns", "ideal"],
    );
    assert_eq!(labels.unwrap().identity(), clean);
    assert_eq!(sliced("input,ideal\nq,a", &["ideal"]).unwrap().identity(), clean);
    let unclear = sliced("input,expected,forbidden_tools\nq,a,wipe", &["forbidden_tools"]);
    assert_has(&unclear.err().unwrap(), "it may be a check");
}

#[test]
fn rows_keep_the_names_and_fingerprints_that_baselines_of_format_1_hold() {
    let file = r#"input,expected,must_not_include,metadata
q,"[""a"", ""b""]","[""a|b""]",{'k': 1}
"[{'role': 'user', 'content': 'Hi'}]",a,,
"[{""role"": ""system"", ""content"": ""Hi""}]",a,,"#;
    let set = load::<Row>("s.csv", file);
    let stored = set.infos.iter().map(|it| format!("{} {} {}", it.id, it.input, it.grading));
    assert_eq!(
        stored.collect::<Vec<_>>(),
        [
            "q-1b00b0a9 b54b58ea0a3dd043 5cde2e50fae74a17",
            "role-user-content-hi-114a9a7c 114a9a7ccd4c2016 ff15e3ed603617da",
            "system-hi-0b5cb7ee d80b546f427297ca ff15e3ed603617da",
        ]
    );
    assert_eq!(set.rows()[1].input, "Hi");
}
