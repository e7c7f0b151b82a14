//! Properties of the readers of Python's values, of `NaN` and of data frames.

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use serde_json::{Map, Value, json};

use super::*;
use crate::data::Row;
use crate::data::source::python;

fn text() -> impl Strategy<Value = String> {
    prop_oneof!["([a-c ,'\"\\\\\n\t\\[\\]{}():é日\u{200b}\u{1}]|NaN){0,8}", "\\PC{0,6}"]
}

fn value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        proptest::num::f64::NORMAL.prop_map(Value::from),
        text().prop_map(Value::from),
    ];
    leaf.prop_recursive(3, 12, 4, |inner| {
        let object = btree_map(text(), inner.clone(), 0..3).prop_map(Value::from_iter);
        prop_oneof![vec(inner, 0..4).prop_map(Value::from), object]
    })
}

/// As Python's `repr`, with `between` between the items of a list.
fn printed(value: &Value, between: &str) -> String {
    match value {
        Value::Null => "None".into(),
        Value::Bool(truth) => if *truth { "True" } else { "False" }.into(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => {
            let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
            let escape = |c: char| match c {
                '\n' => "\\n".into(),
                _ if c == quote || c == '\\' => format!("\\{c}"),
                '\0'..' ' => format!("\\x{:02x}", c as u32),
                '\u{200b}' => "\\u200b".into(),
                '\u{10000}'.. => format!("\\U{:08x}", c as u32),
                _ => c.to_string(),
            };
            format!("{quote}{}{quote}", text.chars().map(escape).collect::<String>())
        }
        Value::Array(items) => {
            format!(
                "[{}]",
                Vec::from_iter(items.iter().map(|it| printed(it, between))).join(between)
            )
        }
        Value::Object(fields) => {
            let field = |(key, value): (&String, _)| {
                format!("{}: {}", printed(&key.as_str().into(), between), printed(value, between))
            };
            format!("{{{}}}", Vec::from_iter(fields.iter().map(field)).join(", "))
        }
    }
}

#[test]
fn what_numpy_and_pandas_print_is_read() {
    for (text, right) in [
        (
            "[np.str_('n'), np.float64(1.5), nan, <NA>, np.True_]",
            json!(["n", 1.5, null, null, true]),
        ),
        ("[1.  2.5]", json!([1, 2.5])),
        ("{'t': array(['x'], dtype=object), 2: ('a',)}", json!({"t": ["x"], "2": ["a"]})),
        (r"['\d+']", json!([r"\d+"])),
    ] {
        assert_eq!(python::parse(text).unwrap().to_json(), right);
    }
    for text in
        ["['it''s']", "('a')", "{'a': 1, 'a': 2}", r"['\ud800']", "['a'] b", &"[".repeat(9999)]
    {
        assert!(python::parse(text).is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(super::properties::config())]

    #[test]
    fn a_printed_value_is_read_back(value in value()) {
        for between in [", ", "\n "] {
            prop_assert_eq!(&python::parse(&printed(&value, between)).unwrap().to_json(), &value);
        }
    }

    #[test]
    fn a_damaged_value_never_panics(value in value(), at in any::<usize>(), put in r#"(['"\\xuU:,é(){}\[\] ]|np\.|array\(){0,4}"#) {
        let mut text = printed(&value, ", ");
        let at = text.floor_char_boundary(at % (text.len() + 1));
        let _ = python::parse(&text[..at]);
        text.insert_str(at, &put);
        let _ = python::parse(&text);
    }

    #[test]
    fn nan_is_null_only_outside_strings(before in text(), after in text()) {
        let line = format!(r#"{{"a": {}, "b": NaN, "c": {}}}"#, json!(before), json!(after));
        let set = load::<Value>("s.jsonl", line);
        prop_assert_eq!(set.rows()[0], &json!({"a": before, "b": null, "c": after}));
    }

    #[test]
    fn a_frame_gives_the_rows_of_its_records(inputs in vec(text(), 1..13)) {
        let inputs: Vec<_> = inputs.iter().map(|text| format!("q{text}")).collect();
        let indexed = |values: Vec<Value>| (0..).map(|at: u8| at.to_string()).zip(values).collect::<Map<_, _>>();
        let records: Vec<_> = inputs.iter().map(|it| json!({"input": it, "ideal": it})).collect();
        let column = indexed(inputs.iter().map(|it| json!(it)).collect());
        let data: Vec<_> = inputs.iter().map(|it| [it, it]).collect();
        let identity = |frame: Value| {
            let mut rows = load::<Row>("s.json", frame.to_string()).identity();
            rows.sort();
            rows
        };
        let clean = identity(json!(records));
        prop_assert_eq!(&identity(json!({"input": inputs, "ideal": inputs})), &clean);
        prop_assert_eq!(&identity(json!({"input": column, "ideal": column})), &clean);
        prop_assert_eq!(&identity(json!(indexed(records))), &clean);
        prop_assert_eq!(&identity(json!({"columns": ["input", "ideal"], "data": data})), &clean);
    }

    #[test]
    fn no_value_in_any_column_panics(column in any::<prop::sample::Index>(), value in value(), key in "role|type|content|name|tool_calls|path|input") {
        let columns: Vec<_> = crate::data::meaning::all_names().collect();
        let nested = json!([{"role": "assistant", "content": "", key: value}]);
        for value in [json!(printed(&value, ", ")), value, nested] {
            let row = json!({"input": "q", "must_include": "a", *column.get(&columns): value});
            if let Err(error) = try_load::<Row>("s.json", row.to_string(), Columns::default()) {
                assert_has(&error, "error: s.json");
            }
        }
    }
}
