//! Rows that name or bring files, and sets that are folders.

use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::data::{File, HeldBackFiles, Row, SeedFiles};

struct Package(TempDir);

impl Package {
    fn with(files: &[(&str, &str)]) -> Self {
        let package = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, content)| package.write(path, content));
        package
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.0.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    fn row<R: DeserializeOwned + 'static>(&self, row: &Value) -> Result<Set<R>, String> {
        self.write("set/s.jsonl", row.to_string());
        open(&request(self.0.path(), "set/s.jsonl", Columns::default()))
    }

    fn folder<R: DeserializeOwned + 'static>(&self, only: Option<&str>) -> Result<Set<R>, String> {
        let request = request(self.0.path(), "", Columns::default());
        open(&Request { rows: Rows::Folder("set"), only, ..request })
    }
}

/// The seeds and the held-back files of a row, each as `path=content`.
fn workspace(info: &RowInfo) -> [Vec<String>; 2] {
    let files = info.files.as_ref().unwrap();
    let shown = |(path, file): &(String, File)| {
        format!("{path}={}", String::from_utf8(file.bytes().unwrap()).unwrap())
    };
    [&files.seed, &files.held_back].map(|list| list.iter().map(shown).collect())
}

#[derive(Deserialize)]
struct Task {
    #[serde(flatten)]
    inner: Inner,
}

#[derive(Deserialize)]
struct Inner {
    image: File,
    files: SeedFiles,
    #[serde(rename = "held_back_files")]
    _hidden: HeldBackFiles,
}

const PROJECT: &[(&str, &str)] = &[
    ("set/a.png", "pixels"),
    ("set/seed/src/lib.rs", "code\n"),
    ("set/seed/.gitignore", "target"),
    ("set/seed/.git/HEAD", "main"),
    ("set/seed/target/CACHEDIR.TAG", ""),
    ("set/hidden/all.rs", "test"),
    ("secret.txt", "outside"),
];

fn task() -> Value {
    json!({
        "input": "q",
        "image": "a.png",
        "files": ["seed", {"NOTES.md": "inline"}],
        "held_back_files": {"tests": {"path": "hidden"}},
    })
}

#[test]
fn a_row_of_any_type_lists_its_seeds_and_its_held_back_files() {
    let package = Package::with(PROJECT);
    let right = [
        vec![".gitignore=target", "NOTES.md=inline", "src/lib.rs=code\n"],
        vec!["tests/all.rs=test"],
    ];
    let (built_in, own) =
        (package.row::<Row>(&task()).unwrap(), package.row::<Task>(&task()).unwrap());
    assert_eq!(workspace(&built_in.infos[0]), right);
    assert_eq!(workspace(&own.infos[0]), right);
    let (row, inner) = (built_in.rows()[0], &own.rows()[0].inner);
    assert_eq!((row.files().count(), inner.files.iter().count()), (3, 3));
    assert_eq!(row.attachments(), std::slice::from_ref(&inner.image));
    assert_eq!(
        (inner.image.media_type(), inner.image.bytes().unwrap()),
        ("image/png", b"pixels".into())
    );
    assert!(!format!("{row:?}").contains("all.rs"));
    assert_eq!(row.score("anything").outcome(), crate::Outcome::Unknown);
}

#[test]
fn new_bytes_are_an_edit_of_their_side_and_rename_nothing() {
    fn changed<R: DeserializeOwned + 'static>(path: &str, content: &str) -> (bool, bool) {
        let (before, after) = (Package::with(PROJECT), Package::with(PROJECT));
        after.write(path, content);
        let [before, after] =
            [before, after].map(|it| it.row::<R>(&task()).unwrap().infos.remove(0));
        assert_eq!(before.id, after.id);
        (before.input != after.input, before.grading != after.grading)
    }
    for (path, content, sides) in [
        ("set/a.png", "other", (true, false)),
        ("set/seed/src/lib.rs", "other", (true, false)),
        ("set/seed/src/new.rs", "", (true, false)),
        ("set/hidden/all.rs", "other", (false, true)),
        ("set/seed/src/lib.rs", "code\r\n", (false, false)),
        ("set/seed/target/debug/app", "built", (false, false)),
    ] {
        assert_eq!(changed::<Row>(path, content), sides, "{path}");
        assert_eq!(changed::<Task>(path, content), sides, "{path}");
    }
}

#[test]
fn paths_cannot_leave_their_folder() {
    let package = Package::with(PROJECT);
    let secret = package.0.path().join("secret.txt");
    let mut paths =
        vec!["../secret.txt", "seed/../../secret.txt", secret.to_str().unwrap(), "C:/a"];
    #[cfg(unix)]
    {
        let link = |target, path| std::os::unix::fs::symlink(target, package.0.path().join(path));
        link("../secret.txt", "set/link.txt").unwrap();
        link("..", "set/up").unwrap();
        paths.extend(["link.txt", "up/secret.txt"]);
        link("../../../secret.txt", "set/seed/src/link").unwrap();
        assert_has(&package.row::<Row>(&task()).err().unwrap(), "through a symbolic link");
    }
    for path in paths {
        for column in ["image", "files", "held_back_files"] {
            let error =
                package.row::<Row>(&json!({"input": "q", "expected": "a", column: path})).err();
            assert_has(&error.unwrap(), "leaves its folder");
        }
    }
    for place in ["../a", "/a", "a/../../b"] {
        let error = package.row::<Row>(&json!({"input": "q", "files": {place: "text"}})).err();
        assert_has(&error.unwrap(), "leaves its folder");
    }
}

#[test]
fn files_that_are_missing_unclear_or_leaked_are_refused() {
    let package = Package::with(PROJECT);
    for (column, value, cause) in [
        ("image", json!("b.png"), "s.jsonl:1: column `image`, at `0`: cannot read \"b.png\""),
        ("image", json!("seed"), "this is a folder"),
        ("files", json!("."), "names nothing inside its folder"),
        ("files", json!("seed\\src"), "has a backslash"),
        ("files", json!({"lib.rs": "seed/src/lib.rs"}), "could be a path or a file's text"),
        ("files", json!(["seed", {"src": "text"}]), "two things would be at \"src\""),
        ("files", json!("hidden"), "is held back, and also given to the system"),
    ] {
        let mut row = task();
        row[column] = value;
        assert_has(&package.row::<Row>(&row).err().unwrap(), cause);
    }
    let error = serde_json::from_value::<Row>(task()).unwrap_err();
    assert_has(&error.to_string(), "only in the row of a set");
}

const TASKS: &[(&str, &str)] = &[
    ("set/.gitkeep", ""),
    ("set/_shared/a.txt", "shared"),
    ("set/fix v1.2/input.md", "\u{feff}Fix it\r\nnow\r\n"),
    ("set/fix v1.2/files/a.rs", "code"),
    ("set/fix v1.2/held_back_files/t.rs", "test"),
    ("set/fix v1.2/photo.png", "pixels"),
    ("set/fix v1.2/row.yaml", "tags: [files]\ncritical: true\nimage: photo.png"),
    ("set/hours.json", r#"{"input": "When?", "expected": "9", "files": "_shared"}"#),
    ("set/plain.txt", "Hello\n"),
    ("set/sound.wav", "RIFF"),
];

#[test]
fn each_file_or_subfolder_of_a_folder_is_a_row() {
    let set = Package::with(TASKS);
    let loaded = set.folder::<Row>(None).unwrap();
    assert_eq!(loaded.names(), ["fix_v1.2", "hours", "plain", "sound"]);
    let rows = loaded.rows();
    assert_eq!(
        rows.iter().map(|it| &*it.input).collect::<Vec<_>>(),
        ["Fix it\nnow", "When?", "Hello", ""]
    );
    assert_eq!(workspace(&loaded.infos[0]), [["a.rs=code"], ["t.rs=test"]]);
    assert_eq!(workspace(&loaded.infos[1])[0], ["a.txt=shared"]);
    assert!(loaded.infos[0].labels.as_ref().unwrap().critical);
    assert_eq!([0, 3].map(|at| rows[at].attachments()[0].name()), ["photo.png", "sound.wav"]);
    assert_eq!(rows[2].score("Hi").outcome(), crate::Outcome::Unknown);
    assert_eq!(set.folder::<Row>(Some("hours.json")).unwrap().identity(), loaded.identity()[1..2]);
    assert_eq!(set.folder::<Row>(Some("fix v1.2")).unwrap().identity()[0], loaded.identity()[0]);
}

#[test]
fn a_subfolder_fills_the_fields_of_an_own_type() {
    #[derive(Deserialize)]
    struct Review {
        code: File,
        request: String,
        expected: u32,
    }
    let files = [
        ("set/a/code.rs", "fn a() {}\n"),
        ("set/a/request.md", "Count"),
        ("set/a/expected.txt", "3\n"),
    ];
    let package = Package::with(&files);
    let set = package.folder::<Review>(None).unwrap();
    let row = set.rows()[0];
    assert_eq!((row.code.name(), &*row.request, row.expected), ("code.rs", "Count", 3));
    package.write("set/a/request.md", b"caf\xe9");
    assert_has(
        &package.folder::<Review>(None).err().unwrap(),
        "set/a/request.md:1: this is not UTF-8",
    );
}

#[test]
fn a_mistake_in_a_folder_names_its_entry() {
    for (path, content, cause) in [
        ("set/fix v1.2/expectd.txt", "a", "set/fix v1.2: column `expectd`"),
        ("set/fix v1.2/input.txt", "a", "set/fix v1.2: the key \"input\" appears twice"),
        ("set/fix v1.2/expected/a.rs", "a", "column `expected`: it must be a file of text"),
        ("set/plain.md", "a", "set/plain.txt: this row and set/plain.md are both named `plain`"),
        (
            "set/two.json",
            r#"[{"input": "a"}, {"input": "b"}]"#,
            "set/two.json: a file in a set's folder holds one row",
        ),
        ("set/bad.json", "{\n\"input\"", "set/bad.json:2: invalid JSON"),
    ] {
        let package = Package::with(TASKS);
        package.write(path, content);
        assert_has(&package.folder::<Row>(None).err().unwrap(), cause);
    }
    assert_has(&Package::with(&[]).folder::<Row>(None).err().unwrap(), "set: cannot read it");
    assert_has(
        &Package::with(&TASKS[..2]).folder::<Row>(None).err().unwrap(),
        "the set has no rows",
    );
}

proptest::proptest! {
    #![proptest_config(super::properties::config())]

    #[test]
    fn no_path_reaches_outside(path in r"((\.|\.\.|seed|set|src|secret\.txt|a\.png|C:|é|)[/\\]?){1,6}") {
        let package = Package::with(PROJECT);
        let inside = package.0.path().join("set").canonicalize().unwrap();
        for files in [json!(path), json!({&*path: "text"})] {
            let Ok(set) = package.row::<Row>(&json!({"input": "q", "files": files})) else { continue };
            for (place, file) in set.rows()[0].files() {
                let is_plain = |part| matches!(part, std::path::Component::Normal(_));
                assert!(!place.is_empty() && Path::new(place).components().all(is_plain));
                assert!(file.path().is_none_or(|path| path.starts_with(&inside)));
            }
        }
    }
}
