use super::*;
use crate::data::Row;

const CLEAN: &str = r#"{"input": "Café, \"open\"?\nNow", "expected": ["yes", "no"]}
{"input": "Code", "expected": "0042"}
"#;
const CSV: &str =
    "input,expected\n\"Café, \"\"open\"\"?\nNow\",\"[\"\"yes\"\", \"\"no\"\"]\"\nCode,0042\n";
const YAML: &str = "- input: |-\n    Café, \"open\"?\n    Now\n  expected: [yes, no]\n- {input: Code, expected: 0042}\n";

#[test]
fn a_file_as_people_save_it_reads_as_a_clean_one() {
    let array = format!("[{}]", CLEAN.trim().replace("}\n", "},\n"));
    let body = CSV.split_once('\n').unwrap().1;
    let delimited = |by: &str| {
        CSV.replace("t,e", &format!("t{by}e"))
            .replace("w\",", &format!("w\"{by}"))
            .replace("e,0", &format!("e{by}0"))
    };
    let files = [
        ("s.jsonl", format!("\n{}\n", CLEAN.replace("}\n", "}\n\n"))),
        ("s.json", CLEAN.into()),
        ("s.json", array.clone()),
        ("s.jsonl", array.clone()),
        ("s.json", format!(r#"{{"name": "set", "authors": [{{"a": 1}}], "evals": {array}}}"#)),
        ("s.csv", CSV.into()),
        ("s.CSV", delimited(";")),
        ("s.csv", format!("sep=;\n{}", delimited(";"))),
        ("s.tsv", delimited("\t")),
        ("s.csv", format!(" Input , EXPECTED\n{body}")),
        ("s.csv", format!("Question,\nExported today,\n,\nQuestion,Answer,,\n\n{body},\n")),
        ("s.yaml", YAML.into()),
        ("s.yml", format!("# a set\ncases:\n{YAML}evaluators:\n- Judge: be fair\n")),
        ("s.yaml", YAML.replace("- {", "---\n- {")),
    ];
    let clean = load::<Row>("s.jsonl", CLEAN);
    for (file, text) in files {
        let utf16 = |bytes: fn(u16) -> [u8; 2]| {
            format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
        };
        let saved: [Vec<u8>; 5] = [
            text.clone().into(),
            format!("\u{feff}{text}").into(),
            text.replace('\n', "\r\n").into(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
        ];
        for bytes in saved {
            let set = load::<Row>(file, bytes);
            assert_eq!(set.rows(), clean.rows(), "{text}");
            assert_eq!(set.identity(), clean.identity(), "{text}");
        }
    }
}

#[test]
fn rows_know_their_lines() {
    let lines = |file, text: &str| {
        load::<Row>(file, text).infos.iter().map(|it| it.line).collect::<Vec<_>>()
    };
    assert_eq!(lines("s.csv", &CSV.replace("\nCode", "\n\nCode").replace('\n', "\r\n")), [2, 5]);
    assert_eq!(lines("s.yaml", YAML), [1, 5]);
    assert_eq!(lines("s.json", &format!("[\n{}]", CLEAN.trim().replace("}\n", "},\n\n"))), [2, 4]);
}

#[test]
fn cells_for_text_are_kept_as_typed() {
    for cell in ["0042", "N/A", "null", "no", "1e3", "1.10", "~", "2024-01-02"] {
        let csv = load::<Row>("s.csv", format!("input,expected\n{cell},{cell}"));
        let yaml = load::<Row>("s.yaml", format!("- input: {cell}\n  expected: {cell}\n  wrong:"));
        assert_eq!(csv.rows(), yaml.rows());
        assert_eq!((&*csv.rows()[0].input, &*csv.rows()[0].expected[0]), (cell, cell));
    }
    let set = load::<Row>("s.csv", "input,expected,must_include\n[1],[citation needed],[1]");
    assert_eq!(set.rows()[0].expected[..], ["[citation needed]"]);
    assert_eq!(set.rows()[0].must_include(), ["[1]"]);
}

#[test]
fn a_space_after_each_delimiter_belongs_to_it_only_if_the_header_has_one() {
    let expected = |text| load::<Row>("s.csv", text).rows()[0].expected[0].clone();
    assert_eq!(expected("input, expected\nq, a"), "a");
    assert_eq!(expected("input,expected\nq, a"), " a");
}

#[test]
fn no_row_is_taken_for_a_title_when_no_field_is_known() {
    assert_eq!(load::<serde_json::Value>("s.csv", "prompt\nhello\na; b\nc; d").infos.len(), 3);
}

#[test]
fn quotes_in_tsv_are_text_unless_the_file_quotes_its_cells() {
    let set = load::<Row>("s.tsv", "input\texpected\n\"Help\" by whom\ta\nq\t\"Yes\"\n");
    assert_eq!(
        (&*set.rows()[0].input, &*set.rows()[1].expected[0]),
        ("\"Help\" by whom", "\"Yes\"")
    );
}

#[test]
fn damaged_or_ambiguous_files_are_refused_with_line_and_cause() {
    for (file, text, cause) in [
        (
            "s.csv",
            "input,expected\na,b\nshort\n",
            "s.csv:3: the row has 1 cell, and the header has 2",
        ),
        ("s.csv", "input,expected\na,b,c\n", "s.csv:2: the row has 3 cells"),
        ("s.csv", "input,expected\na,\"b\nc,d\ne,f\n", "s.csv:2: a quote opens the cell"),
        ("s.csv", "input,expected\na,\"b\nc,\"d\" e\n", "s.csv:2: a quote opens the cell"),
        ("s.csv", "input,expected\na,\"b\nc,6\"\n", "s.csv:2: a quote joins 2 lines"),
        ("s.tsv", "input\texpected\na\t\"b\nc\t6\"\n", "s.tsv:2: a quote joins 2 lines"),
        (
            "s.csv",
            "input,expected,input\na,b,c\n",
            "s.csv:1: in the header, the key \"input\" appears twice",
        ),
        ("s.csv", "input,expected,Expected\na,b,c\n", "both give the row's `expected`"),
        ("s.csv", "a,b\ninput,expected\nc,d\n", "s.csv:1: this is above the header (line 2)"),
        ("s.csv", "input,expected\na,b\ninput,expected\n", "s.csv:3: this repeats the header"),
        ("s.csv", "input,,expected\na,b,c\n", "which has no name"),
        ("s.csv", "input,expected\na,\"['b', 'c]\"\n", "is not a list such as"),
        ("s.csv", "input, expected\na, \"b\"", "s.csv:2: a space stands before the quote"),
        ("s.csv", "input,expected\n,a\n,b", "every row's input is empty"),
        (
            "s.jsonl",
            "[{\"input\": 1}]\n[{\"input\": 2}]",
            "s.jsonl:1: a row must have named fields",
        ),
        ("s.csv", "input,expected\n", "the set has no rows"),
        ("s.csv", "i\0n\0", "as UTF-16 with no byte-order mark does"),
        ("s.json", r#"{"a": [{"input": 1}], "b": [{"input": 2}]}"#, "under any of the keys a, b"),
        ("s.json", r#"{"a": [{"input": 1}], "a": []}"#, "appears twice"),
        ("s.json", "[\n{\"input\": 1},\n]", "s.json:3: invalid JSON"),
        ("s.yaml", "- input: a\n  input: b\n", "s.yaml:1: the key \"input\" appears twice"),
        ("s.yaml", "- expected: a\n  input: {{name}}\n", "s.yaml:2: a key is not text"),
        ("s.yaml", "- input: a\n expected: b\n", "s.yaml:2: invalid YAML"),
        ("s.yaml", "- &a [*a]", "s.yaml:1: "),
        ("s.json", "[\n{\"input\": \"q\"},\n]", "s.json:3: invalid JSON: trailing comma"),
        ("s.yaml", &"- ".repeat(200), "limit of 100 levels"),
    ] {
        assert_has(&refusal::<Row>(file, text), cause);
    }
}

#[test]
fn yaml_aliases_and_merges_work_within_a_limit() {
    let text =
        "shared: &s {scorer: contains, expected: a}\nrows:\n- {<<: *s, input: q, expected: b}";
    let set = load::<Row>("s.yaml", text);
    assert_eq!((set.rows()[0].scorer(), &*set.rows()[0].expected[0]), ("contains", "b"));
    let doubling: String = (0..40).map(|n| format!("- &a{} [*a{n}, *a{n}]\n", n + 1)).collect();
    assert_has(
        &refusal::<Row>("s.yaml", format!("- &a0 {}\n{doubling}", "x".repeat(9999))),
        "limit",
    );
}
