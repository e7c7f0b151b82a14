use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::*;
use crate::data::Row;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Sample {
    input: String,
    count: i64,
    ratio: f64,
    note: Option<bool>,
    expected: Vec<String>,
}

fn sample() -> impl Strategy<Value = Sample> {
    let text = || prop_oneof!["[a-c0-9 ,;\"'\t\n\\[\\]{}#:é日-]{0,12}", "\\PC{0,8}"];
    let ratio = proptest::num::f64::NORMAL;
    (text(), any::<i64>(), ratio, any::<Option<bool>>(), vec(text(), 0..3)).prop_map(
        |(input, count, ratio, note, expected)| Sample { input, count, ratio, note, expected },
    )
}

fn delimited(samples: &[Sample], delimiter: u8) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
    writer.write_record(["Expected", "note", "INPUT", "ratio", "count"]).unwrap();
    for Sample { input, count, ratio, note, expected } in samples {
        writer
            .serialize((serde_json::to_string(expected).unwrap(), note, input, ratio, count))
            .unwrap();
    }
    writer.into_inner().unwrap()
}

const FILES: [&str; 5] = ["s.jsonl", "s.json", "s.csv", "s.tsv", "s.yaml"];

fn written(samples: &[Sample]) -> [Vec<u8>; 5] {
    let lines = |prefix: &str| {
        let lines =
            samples.iter().map(|it| format!("{prefix}{}\n", serde_json::to_string(it).unwrap()));
        lines.collect::<String>().into_bytes()
    };
    let json = serde_json::to_vec_pretty(samples).unwrap();
    [lines(""), json, delimited(samples, b';'), delimited(samples, b'\t'), lines("- ")]
}

/// Any outcome will do but a panic, an empty set or an error that does not name the file.
fn survives(file: &'static str, bytes: &[u8]) {
    let none = Columns::default();
    for outcome in [
        try_load::<Row>(file, bytes, none).map(|set| set.rows().len()),
        try_load::<Sample>(file, bytes, none).map(|set| set.rows().len()),
        try_load::<Value>(file, bytes, none).map(|set| set.rows().len()),
    ] {
        match outcome {
            Ok(rows) => assert!(rows > 0),
            Err(error) => assert_has(&error, &format!("error: {file}")),
        }
    }
}

/// Seeded and quick. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make it a fuzzing run.
pub(super) fn config() -> Config {
    Config {
        cases: 96,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn every_format_gives_the_same_rows_names_and_fingerprints(samples in vec(sample(), 1..5)) {
        let files = written(&samples);
        let first = load::<Sample>(FILES[0], &files[0]).identity();
        for (file, bytes) in FILES.into_iter().zip(files) {
            let set = load::<Sample>(file, bytes);
            prop_assert_eq!(set.rows(), samples.iter().collect::<Vec<_>>(), "{}", file);
            prop_assert_eq!(&set.identity(), &first, "{}", file);
        }
    }

    #[test]
    fn arbitrary_bytes_never_panic(bytes in vec(any::<u8>(), 0..40), text in "[\\[\\]{}\",:;&*a1 \t\r\n\u{feff}é\\\\<!|-]{0,40}") {
        for file in FILES {
            survives(file, &bytes);
            survives(file, text.as_bytes());
        }
    }

    #[test]
    fn damaged_files_never_panic(samples in vec(sample(), 1..3), at in any::<usize>(), byte in 0..128_u8) {
        for (file, mut bytes) in FILES.into_iter().zip(written(&samples)) {
            let at = at % bytes.len();
            survives(file, &bytes[..at]);
            bytes[at] = byte;
            survives(file, &bytes);
        }
    }

    #[test]
    fn any_id_gives_a_safe_name(id in "(?s).{1,120}") {
        let name = crate::data::name::from_id(&id);
        prop_assert!((1..=80).contains(&name.len()) && !name.contains(".."));
        prop_assert!(!name.contains(|c: char| c.is_control() || c.is_whitespace() || r#"/\:*?"<>|"#.contains(c)));
    }
}
