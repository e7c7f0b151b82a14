//! Projects that run `suites/puppet.rs`, which is built once.

use std::ops::Deref;
use std::sync::LazyLock;

use serde_json::{Map, Value, json};

use super::Project;

pub const BASELINE: &str = "tests/evals/baseline.json";
const SOURCE: &str = include_str!("../suites/puppet.rs");

static BUILT: LazyLock<Project> = LazyLock::new(|| {
    let project = Project::new("puppet", SOURCE);
    project.build();
    project
});

pub struct Puppet(Project);

impl Deref for Puppet {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.0
    }
}

impl Puppet {
    /// Has a row for each word of `ids`, pinned, and every attempt passes.
    pub fn new(name: &str, ids: &str) -> Self {
        let project = Project::empty(name);
        project.install(&BUILT.binary());
        Self::filled(project, ids)
    }

    /// The same as a Cargo project, for Cargo or nextest to run.
    pub fn with_source(name: &str, ids: &str) -> Self {
        Self::filled(Project::new(name, SOURCE), ids)
    }

    /// Ids `c00`, `c01` and so on.
    pub fn numbered(count: usize) -> String {
        (0..count).map(|index| format!("c{index:02} ")).collect()
    }

    fn filled(project: Project, ids: &str) -> Self {
        let puppet = Self(project);
        puppet.write("settings.json", "{}");
        puppet.rows(ids).script("").set(json!({"pin": ids.split_whitespace().count()}));
        puppet
    }

    pub fn rows(&self, ids: &str) -> &Self {
        let row = |id| format!("{}\n", json!({"id": id, "input": id, "expected": "yes"}));
        self.write("cases.jsonl", ids.split_whitespace().map(row).collect::<String>());
        self
    }

    /// Sets `fields` on the rows that `ids` names.
    pub fn patch(&self, ids: &str, fields: &Value) -> &Self {
        let patched = |line| {
            let mut row: Map<_, _> = serde_json::from_str(line).unwrap();
            if ids.split_whitespace().any(|id| row["id"] == id) {
                row.extend(fields.as_object().unwrap().clone());
            }
            format!("{}\n", Value::from(row))
        };
        self.write(
            "cases.jsonl",
            self.read("cases.jsonl").lines().map(patched).collect::<String>(),
        );
        self
    }

    /// `"a=F b=PFP"`: what each row's attempts do from now on. Other rows pass.
    pub fn script(&self, scripts: &str) -> &Self {
        let script =
            |word: &str| word.split_once('=').map(|(id, steps)| (id.to_owned(), steps.into()));
        let scripts: Map<_, _> = scripts.split_whitespace().filter_map(script).collect();
        self.write("scripts.json", Value::from(scripts).to_string());
        self
    }

    /// Changes the suite's settings; `null` drops one.
    pub fn set(&self, changes: Value) -> &Self {
        let mut settings: Map<_, _> = serde_json::from_str(&self.read("settings.json")).unwrap();
        settings.extend(serde_json::from_value::<Map<_, _>>(changes).unwrap());
        settings.retain(|_, value| !value.is_null());
        self.write("settings.json", Value::from(settings).to_string());
        self
    }

    #[track_caller]
    pub fn accept(&self) -> &Self {
        self.run(&["--accept"]).exits(0);
        self.calls();
        self
    }

    /// The system's calls since this was last asked, as "id attempt", sorted.
    pub fn calls(&self) -> Vec<String> {
        let log = std::fs::read_to_string(self.path("calls.log")).unwrap_or_default();
        self.write("calls.log", "");
        let mut calls: Vec<_> = log.lines().map(str::to_owned).collect();
        calls.sort();
        calls
    }

    pub fn entry(&self, id: &str) -> Value {
        serde_json::from_str::<Value>(&self.read(BASELINE)).unwrap()[format!("case set::{id}")]
            .take()
    }

    /// Swaps in a binary that does the same, and is another build.
    pub fn rebuild(&self) -> &Self {
        // By a shell, since a file that this process had open for writing may be busy in a forked child.
        let copy = self.path("target/copy");
        let script = "cp \"$0\" \"$1\" && echo >> \"$1\"";
        super::Ran::of(self.command("sh").args(["-c", script]).arg(self.binary()).arg(&copy))
            .exits(0);
        std::fs::rename(copy, self.binary()).unwrap();
        self
    }
}

/// The names of the puppet's rows, as a report lists them.
pub fn names(ids: &str) -> Value {
    ids.split_whitespace().map(|id| format!("set::{id}")).collect()
}
