//! Attempts in processes of their own, redirected variables, commands and workspaces.

#![cfg(all(feature = "endpoint", target_os = "linux"))]

mod crashes;
mod redirects;
mod workspaces;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::kit::{Project, Ran};

const SETS: [&str; 3] = ["apart", "together", "tasks"];
const ROWS: usize = 6;

/// The package's own binary, which says where it runs and what it was given.
const APP: &str = r#"
fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let (folder, variable) = (std::env::current_dir().unwrap(), |name| std::env::var(name).unwrap());
    eprintln!("working");
    print!("{input} in {} at {} with {}", folder.display(), variable("APP_URL"), variable("APP_PASS"));
}
"#;

static BUILT: LazyLock<Project> = LazyLock::new(|| {
    let evals = include_str!("../suites/application.rs");
    let project = Project::with_features("application", &["endpoint"], evals);
    let ureq = "[[bin]]\nname = 'app'\npath = 'src/main.rs'\n\
                [dev-dependencies]\nureq = { version = '3', default-features = false }";
    project.write("src/main.rs", APP).edit("Cargo.toml", "[dev-dependencies]", ureq).build();
    project
});

/// A project whose `set` starts with `rows`, named 0, 1 and so on. All other rows are ignored.
fn project(name: &str, set: &str, rows: &[Value]) -> Project {
    static BINARY: LazyLock<PathBuf> = LazyLock::new(|| BUILT.binary());
    let project = Project::empty(name);
    project.install(&BINARY);
    write_rows(&project, set, rows);
    project
}

fn write_rows(project: &Project, set: &str, rows: &[Value]) {
    for file in SETS {
        let line = |index: usize| {
            let mut row = match rows.get(index).filter(|_| file == set) {
                Some(Value::String(input)) => json!({"input": input, "expected": "done"}),
                Some(row) => row.clone(),
                None => json!({"input": "nothing", "expected": "done", "ignore": true}),
            };
            row["id"] = index.to_string().into();
            format!("{row}\n")
        };
        project.write(&format!("{file}.jsonl"), (0..ROWS).map(line).collect::<String>());
    }
}

fn acting(name: &str, set: &str, scripts: &[&str]) -> Project {
    project(name, set, &scripts.iter().map(|script| json!(script)).collect::<Vec<_>>())
}

/// The last line that the run's record has of each case, in the order of their names.
fn attempts(ran: &Ran) -> Vec<Value> {
    let record = std::fs::read_to_string(ran.run_folder().join("run.jsonl")).unwrap();
    let lines = record.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let named = lines.filter_map(|line| Some((line["case"].as_str()?.to_owned(), line)));
    named.collect::<BTreeMap<_, _>>().into_values().collect()
}

#[track_caller]
fn assert_outcomes(ran: &Ran, expected: &str) {
    let attempts = attempts(ran);
    let outcomes: Vec<_> = attempts.iter().map(|it| it["outcome"].as_str().unwrap()).collect();
    assert_eq!(outcomes.join(" "), expected, "{ran}");
}

/// Waits for something that must come, with a limit that only a fault reaches.
#[track_caller]
fn eventually(what: &str, holds: impl Fn() -> bool) {
    for _ in 0..12_000 {
        if holds() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    panic!("it never came about that {what}");
}
