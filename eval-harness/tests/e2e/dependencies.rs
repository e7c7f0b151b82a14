//! Cargo builds a crate once, with every feature that anybody asks of it. So the harness must not
//! ask for one that changes what the application does.

use crate::kit::Project;

/// The features that the harness may turn on in the crates that applications are likely to share.
/// Before adding one, read what it does. If it changes behaviour, `docs/projects.md` must name it.
const ALLOWED: &[(&str, &str)] = &[
    ("clap", "color default derive env error-context help std suggestions usage"),
    ("flate2", "any_impl default miniz_oxide runtime_detection rust_backend"),
    ("hyper", "client default http1 server"),
    ("hyper-util", "client client-legacy default http1 tokio"),
    ("log", ""),
    ("native-tls", "default"),
    ("quick-xml", "default"),
    ("serde", "alloc default derive rc serde_derive std"),
    ("serde_json", "alloc default float_roundtrip raw_value std"),
    ("tokio", "bytes default io-std io-util libc mio net rt rt-multi-thread socket2 sync time"),
    ("tracing", "std"),
    ("url", "default std"),
];

/// Any feature of these chooses a TLS provider, a proxy or a compression for the application.
const FORBIDDEN: &[&str] = &["reqwest", "rustls", "ureq"];

#[test]
fn the_harness_turns_on_only_features_that_were_checked() {
    let tree = "tree --offline -p eval-harness --all-features -e normal --prefix none -f {p}|{f}|";
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    let arguments: Vec<_> = tree.split(' ').chain(["--manifest-path", manifest]).collect();
    let listed = Project::empty("features").cargo(&arguments);
    listed.exits(0).says("serde_json v1");
    for line in listed.stdout.lines() {
        let (name, features) = (line.split(' ').next().unwrap(), line.split('|').nth(1).unwrap());
        assert!(!FORBIDDEN.contains(&name), "{line}");
        let Some((_, allowed)) = ALLOWED.iter().find(|it| it.0 == name) else { continue };
        for feature in features.split_terminator(',') {
            assert!(allowed.split(' ').any(|it| it == feature), "`{feature}` in {line}");
        }
    }
}

const APPLICATION: &str = r#"
use std::io::{BufRead, BufReader, Write};

/// What the application does where a shared crate's features could make a difference.
pub fn behaviour() -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let server = std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let lines = BufReader::new(&stream).lines().map(Result::unwrap);
        let head = lines.take_while(|line| !line.is_empty()).filter(|it| !it.starts_with("host"));
        let head: Vec<_> = head.collect();
        stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\n\r\nas sent").unwrap();
        head
    });
    let reply = reqwest::blocking::Client::new().get(url).send().unwrap().text().unwrap();
    let prompt = serde_json::json!({"question": "why", "context": "because"});
    format!("{:?} {reply} {prompt}", server.join().unwrap())
}
"#;

const EVALS: &str = r#"
#[eval_harness::eval_case]
fn behaves() {
    std::fs::write("under-test.txt", real_application::behaviour()).unwrap();
}

fn main() -> std::process::ExitCode {
    eval_harness::suite!(expected_cases = 1).run()
}
"#;

#[test]
#[ignore = "downloads and builds reqwest"]
fn a_real_application_behaves_under_test_as_in_production() {
    let project = Project::empty("real-application");
    project.manifest(
        r#"
        package = { name = "real-application", edition = "2024" }
        test = [{ name = "evals", harness = false }]
        workspace = {}

        [dependencies]
        reqwest = { version = "0.13", default-features = false, features = ["blocking"] }
        serde_json = "1"

        [dev-dependencies]
        eval-harness = { path = HARNESS, features = ["judge", "schema"] }
        "#,
    );
    project.write("src/lib.rs", APPLICATION).write("tests/evals.rs", EVALS);
    project.write("src/main.rs", r#"fn main() { print!("{}", real_application::behaviour()) }"#);
    let cargo = |arguments: &[&str]| {
        let mut command = project.command(env!("CARGO"));
        crate::kit::Ran::of(command.args(arguments).env("NO_PROXY", no_proxy()))
    };
    let in_production = cargo(&["run", "-q"]);
    in_production.exits(0).says(r#"as sent {"context":"because","question":"why"}"#);
    cargo(&["test", "--test", "evals", "--", "--accept"]).exits(0);
    assert_eq!(project.read("under-test.txt"), in_production.stdout);
}

fn no_proxy() -> String {
    format!("127.0.0.1,{}", std::env::var("NO_PROXY").unwrap_or_default())
}
