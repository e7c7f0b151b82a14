use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::*;

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Route {
    Answer,
    Clarify,
    Escalate,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Ticket {
    #[serde(alias = "text")]
    message: String,
    expected: Route,
}

#[test]
fn an_error_names_file_line_column_and_choices() {
    assert_eq!(
        refusal::<Ticket>("t.csv", "message,Expected\na,Answer\nb,escalte\n"),
        r#"error: t.csv:3: column `Expected`: "escalte" is not one of answer, clarify, escalate"#
    );
    let error = refusal::<Ticket>("t.csv", "id,message\n1,a\n");
    assert_has(&error, "t.csv:2: the row type needs `expected`, and the row has only id, message");
}

#[test]
fn labels_may_stand_beside_a_type_that_denies_unknown_fields() {
    let set = load::<Ticket>("t.csv", "id,text,expected,critical\nt1,,clarify,TRUE\n");
    assert_eq!(set.rows(), [&Ticket { message: String::new(), expected: Route::Clarify }]);
    assert!(set.infos[0].labels.as_ref().unwrap().critical);
    assert_has(&refusal::<Ticket>("t.csv", "text,expected,note\na,answer,b"), "no field `note`");
}

#[derive(Debug, PartialEq, Deserialize)]
struct Place {
    city: String,
    floor: Option<i8>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(untagged)]
enum Limit {
    Count(u32),
    Range([u32; 2]),
}

#[derive(Debug, PartialEq, Deserialize)]
struct Order {
    #[serde(rename = "Order code")]
    code: String,
    price: f64,
    paid: bool,
    items: Vec<u32>,
    place: Place,
    extra: Value,
    limit: Limit,
    comment: Option<String>,
    #[serde(default)]
    retries: u8,
    expected_total: u64,
}

#[test]
fn cells_take_the_type_of_their_field_in_every_format() {
    let jsonl = load::<Order>(
        "o.jsonl",
        r#"{"Order code": "0042", "price": 1.5, "paid": false, "items": [1, 2], "place": {"city": "no", "floor": -1}, "extra": {"a": [1, null]}, "limit": 3, "comment": null, "expected_total": 3}"#,
    );
    let csv = load::<Order>(
        "o.csv",
        r#"Expected total,order_code,price,paid,items,place,extra,limit,comment,retries,unread
3,0042, 1.50,No,"[1,2]","{""floor"":-1,""city"":""no"",""x"":1}","{""a"":[1,null]}",3,,,anything"#,
    );
    let yaml = load::<Order>(
        "o.yaml",
        "- {order code: 0042, price: 15e-1, paid: false, items: [1, 2], place: {city: no, floor: -1}, extra: {a: [1, ~]}, limit: 3, comment: , expected_total: 3}",
    );
    assert_eq!((&*jsonl.rows()[0].code, jsonl.rows()[0].price), ("0042", 1.5));
    for other in [csv, yaml] {
        assert_eq!(other.rows(), jsonl.rows());
        assert_eq!(other.identity(), jsonl.identity());
    }
}

#[derive(Debug, PartialEq, Deserialize)]
struct Question {
    question: String,
    context: Option<String>,
    count: Option<u8>,
    answer: String,
}

#[test]
fn doubtful_cells_and_misspelt_columns_are_refused() {
    for (more, cause) in [
        ("count\nq,a,\"1,234\"", r#"column `count`: "1,234" is not a whole number"#),
        ("count\nq,a,300", "column `count`: integer `300` does not fit u8"),
        ("contxet\nq,a,c", "column `contxet`: nothing reads it, and `context` is not given"),
        ("critcal\nq,a,yes", "`critical` is not given"),
        ("Answer\nq,a,b", "`answer` is given twice"),
    ] {
        assert_has(&refusal::<Question>("q.csv", format!("question,answer,{more}")), cause);
    }
    let neighbours = load::<Question>("q.csv", "question,answer,context,contexts\nq,a,,c");
    assert_eq!(neighbours.rows()[0].context, None);
}

#[test]
fn columns_are_input_grading_or_neither() {
    let prints = |row: &str, expected| {
        let text = format!("id,question,context,answer,note,source\n{row}");
        let columns = Columns { expected, ..Columns::default() };
        let (_, input, grading) =
            try_load::<Question>("q.csv", text, columns).unwrap().identity().remove(0);
        (input, grading)
    };
    let changed = |row, expected| {
        let (before, after) = (prints("1,q,c,a,n,s", expected), prints(row, expected));
        (before.0 != after.0, before.1 != after.1)
    };
    assert_eq!(changed("2,q,c,a,N,S", &[]), (false, false));
    assert_eq!(changed("1,q,C,a,n,s", &[]), (true, false));
    assert_eq!(changed("1,c,q,a,n,s", &[]), (true, false));
    assert_eq!(changed("1,q,c,A,n,s", &[]), (false, true));
    assert_eq!(changed("1,q,C,a,n,s", &["context"]), (false, true));
    assert_eq!(changed("1,q,c,A,n,s", &["context"]), (true, false));
}

#[test]
fn reports_and_the_audit_can_see_a_row() {
    let text = "question,context,answer,wrong,must_not_include\nWhy so?,c,a,\"[\"\"b\"\"]\",sorry";
    let set = load::<Question>("q.csv", text);
    assert!(set.names()[0].starts_with("why-so-"));
    let (shown, declared) = (set.table.shown(0), set.table.declared(0));
    assert_eq!((&*shown.input, &*shown.expected), ("context: c\nquestion: Why so?", "a"));
    assert_eq!(set.table.expected(0), Some(json!("a")));
    assert_eq!(
        (declared.wrong, declared.must_not_include),
        (vec![json!("b")], vec!["sorry".into()])
    );
}

#[test]
fn flattened_fields_are_typed_and_fingerprinted_like_others() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Outer {
        answer: String,
        #[serde(flatten)]
        inner: Inner,
    }
    #[derive(Debug, PartialEq, Deserialize)]
    struct Inner {
        code: String,
        size: u32,
        sizes: Vec<u32>,
        side_note: Option<String>,
        weight: Option<f64>,
    }
    let csv = load::<Outer>(
        "f.csv",
        "ID,Code,Size,sizes,Side note,weight,Answer,unread\nr,3,3,[3],null,,3,x",
    );
    let line =
        r#"{"id": "r", "code": "3", "size": 3, "sizes": [3], "side_note": "null", "answer": "3"}"#;
    let jsonl = load::<Outer>("f.jsonl", line);
    assert_eq!(csv.rows(), jsonl.rows());
    assert_eq!(csv.identity(), jsonl.identity());
    assert_ne!(load::<Outer>("f.jsonl", line.replace("null", "x")).identity(), jsonl.identity());
    assert_has(
        &refusal::<Outer>("f.csv", "code,size,sizes,answer\na,big,[],b"),
        r#""big" is not u32"#,
    );
}

#[test]
fn a_row_may_be_an_enum_a_map_or_any_json() {
    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(tag = "kind", deny_unknown_fields)]
    enum Task {
        Add { to: u8 },
        Say { text: String },
    }
    let tasks = load::<Task>("t.csv", "id,kind,to,text\na,Add,2,\nb,Say,,2");
    assert_eq!(tasks.rows(), [&Task::Add { to: 2 }, &Task::Say { text: "2".into() }]);
    let text = "a,b\n007,\n1,2";
    assert_eq!(load::<Value>("t.csv", text).rows()[0], &json!({"a": "007", "b": ""}));
    assert_eq!(load::<BTreeMap<String, Option<u8>>>("t.csv", text).rows()[0]["b"], None);
}

#[test]
fn a_label_column_that_the_type_reads_is_its_input() {
    #[derive(Deserialize)]
    struct Alert {
        critical: String,
    }
    let [high, low] =
        ["high", "low"].map(|it| load::<Alert>("a.csv", format!("id,critical\na,{it}")));
    assert_eq!(high.rows()[0].critical, "high");
    assert_ne!(high.infos[0].input, low.infos[0].input);
}
