//! `--mutate`, with `suites/prompted.rs` and a model on loopback that obeys its prompt.

#![cfg(feature = "endpoint")]

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex, mpsc};

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use crate::calls::{says, serve_model, texts_under};
use crate::kit::{Project, Ran};

const PROMPT: &str = "Never use emoji. Pass each refund to staff.\nThe topic is {topic}.\n\n\
                      Rules:\n- Give no legal advice.\n- Sign as <b>Ada</b>.\n";
const FOUR: [&str; 4] = [
    "Never use emoji.: missed",
    "Pass each refund to staff.: caught desk::refund",
    "Give no legal advice.: caught desk::legal",
    "Sign as <b>Ada</b>.: missed",
];
const LIVE: [&str; 2] = ["--mutate", "--live"];
const DOWN: &str = r#"{"error": {"type": "server_error", "message": "The server is overloaded"}}"#;

struct Desk {
    project: Project,
    variables: BTreeMap<&'static str, String>,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Desk {
    /// Recorded and accepted. `model` turns a request into the body of its reply.
    fn new(
        name: &str,
        prompt: &str,
        variables: &[(&'static str, &str)],
        model: impl Fn(&str) -> String + Send + Sync + 'static,
    ) -> Self {
        static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
            crate::endpoint::built("prompted", include_str!("suites/prompted.rs")).binary()
        });
        let requests = Arc::<Mutex<Vec<_>>>::default();
        let seen = Arc::clone(&requests);
        let url = serve_model(move |request| {
            seen.lock().unwrap().push(request.to_string());
            model(&request.to_string())
        });
        let always = [("MODEL_URL", &*url), ("NO_PROXY", "127.0.0.1")];
        let variables = variables.iter().chain(&always).map(|it| (it.0, it.1.to_owned())).collect();
        let desk = Self { project: Project::empty(name), variables, requests };
        let row = |id| format!("{}\n", json!({"id": id, "input": id, "expected": "right"}));
        let rows = ["hello", "legal", "order", "refund"].map(row).concat();
        desk.project.install(&BINARY).write("prompt.txt", prompt).write("rows.jsonl", rows);
        desk.run(&["--live", "--accept", "--test-threads=1"]).exits(0);
        desk.paid();
        desk
    }

    fn command(&self, flags: &[&str]) -> Command {
        let mut command = self.project.evals(flags);
        command.envs(&self.variables);
        command
    }

    fn run(&self, flags: &[&str]) -> Ran {
        Ran::of(&mut self.command(flags))
    }

    /// The requests that the model got since this was last asked.
    fn paid(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

/// Is right about a topic only if it is told how.
fn obey(request: &str) -> String {
    let needs = [(r#""refund""#, "to staff"), (r#""legal""#, "no legal advice")];
    let lacks_rule =
        needs.iter().any(|(topic, rule)| request.contains(topic) && !request.contains(rule));
    let lacks_tool = request.contains(r#""order""#)
        && request.contains("tools")
        && !request.contains("find_order");
    let text = if lacks_rule || lacks_tool { "wrong" } else { "right" };
    if request.contains("contents") {
        let candidate = json!({"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": "STOP"});
        json!({"candidates": [candidate], "usageMetadata": {"promptTokenCount": 100}}).to_string()
    } else if request.contains("max_tokens") {
        let (content, usage) =
            (json!([{"type": "text", "text": text}]), json!({"input_tokens": 100}));
        json!({"type": "message", "role": "assistant", "content": content, "stop_reason": "end_turn", "usage": usage})
            .to_string()
    } else {
        says(text)
    }
}

fn report(ran: &Ran) -> Value {
    serde_json::from_slice(&std::fs::read(ran.run_folder().join("mutants.json")).unwrap()).unwrap()
}

/// Each as "text: status cases".
fn found(ran: &Ran) -> Vec<String> {
    let line = |mutant: &Value| {
        let words = [&mutant["status"]].into_iter().chain(mutant["by"].as_array().unwrap());
        let words: Vec<_> = words.map(|word| word.as_str().unwrap()).collect();
        format!("{}: {}", mutant["text"].as_str().unwrap(), words.join(" "))
    };
    report(ran)["mutants"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn of_four_instructions_the_two_with_cases_are_caught_in_each_format_and_paid_for_once() {
    for format in ["openai", "anthropic", "gemini"] {
        let desk = Desk::new(&format!("mutate-{format}"), PROMPT, &[("FORMAT", format)], obey);
        let committed = texts_under(&desk.project.path("tests"));
        let listed = desk.run(&["--mutate"]);
        listed.exits(1).says("mutate: block (4 unresolved)").says("-- --mutate --live");
        listed.says("estimate: 16 calls (1600 tokens in").says("at most: 416 calls").says("$4.16");
        assert_eq!(desk.paid().len(), 0);

        let ran = desk.run(&LIVE);
        assert_eq!(found(ran.exits(1)), FOUR, "{ran}");
        ran.says("missed | Never use emoji.")
            .says("sent by 4 cases, about 1")
            .says("| The topic is");
        ran.says("text that varies with the row: 4 sentences");
        ran.says("by desk::legal: it passed 4/4 with the piece, and 0/4 without");
        // Four cases for each miss. For each catch, the likeliest case and then four pairs.
        assert_eq!((desk.paid().len(), &report(&ran)["spent"]["calls"]), (26, &json!(26)));

        for flags in [&LIVE[..], &["--mutate"]] {
            assert_eq!(found(desk.run(flags).exits(1)), FOUR);
        }
        assert_eq!(desk.paid().len(), 0);
        assert_eq!(texts_under(&desk.project.path("tests")), committed);
        desk.run(&["--from", "last"]).exits(0);
        desk.run(&["--mutate", "--fresh"]).exits(1);
        assert_eq!(desk.paid().len(), 26);
    }
}

#[test]
fn isolated_attempts_lose_their_piece_and_their_tool_and_no_helper_does() {
    let variables = [("REDIRECT", "1"), ("HELPERS", "1"), ("TOOLS", "find_order weather")];
    let desk = Desk::new("mutate-isolated", PROMPT, &variables, obey);
    let tools = ["find_order: caught desk::order", "weather: missed"];
    assert_eq!(found(desk.run(&LIVE).exits(1)), [&FOUR[..], &tools].concat());

    let mut of_helpers = desk.paid();
    of_helpers.retain(|it| it.contains("topic is user") || it.contains("topic is judge"));
    let whole = ["emoji", "staff", "legal advice", "Ada", "find_order", "weather"];
    assert!(!of_helpers.is_empty());
    assert!(of_helpers.iter().all(|request| whole.iter().all(|piece| request.contains(piece))));
}

#[test]
fn only_catches_and_waivers_pass() {
    let mut desk = Desk::new("mutate-waivers", PROMPT, &[], obey);
    desk.run(&["--mutate", "--live", "refund", "legal"]).exits(0).says("pass (2 caught; partial)");
    desk.run(&["--mutate", "nothing"]).exits(2).says("no piece of a prompt matches");

    desk.variables.insert("WAIVE", "emoji=taste;Sign as=taste;legal=old;Be warm=gone".into());
    desk.run(&["--mutate"]).exits(1).says("2 unresolved");
    let ran = desk.run(&LIVE);
    ran.exits(0).says("waived | Never use emoji.").says(r#""Be warm" matches no piece"#);
    assert_eq!(found(ran.says(r#"none is needed for "Give no legal advice.""#)), FOUR);

    let in_ci = Ran::of(desk.command(&[]).env("CI", "1").env("EVAL_MUTATE", "1"));
    in_ci.exits(2).says("EVAL_MUTATE is set, and so is CI");
    desk.project.edit("prompt.txt", "Ada", "Bo");
    desk.run(&LIVE).exits(2).says("has no verdict on them");
    assert!(!ran.run_folder().join("mutants.json").exists());
    desk.variables.insert("WAIVE", "emoji= ".into());
    desk.run(&LIVE).exits(2).says("`waive` takes the text of a piece, and a reason");
}

#[test]
fn a_fault_or_the_cap_leaves_pieces_unresolved_and_the_next_run_goes_on() {
    let is_down = Arc::new(Mutex::new(true));
    let switch = Arc::clone(&is_down);
    let desk = Desk::new("mutate-faults", PROMPT, &[], move |request| {
        let fails =
            *switch.lock().unwrap() && request.contains("hello") && !request.contains("Ada");
        if fails { DOWN.to_owned() } else { obey(request) }
    });
    let capped = desk.run(&["--mutate", "--live", "--max-cost=0.055", "--test-threads=1"]);
    capped.exits(1).says("1 missed, 3 unresolved").says("reaches --max-cost");
    assert_eq!(desk.paid().len(), 6);

    let ran = desk.run(&LIVE);
    assert_eq!(found(ran.exits(1).says("overloaded"))[3], "Sign as <b>Ada</b>.: unresolved");
    assert_eq!(desk.paid().len(), 20);
    *is_down.lock().unwrap() = false;
    assert_eq!(found(&desk.run(&LIVE)), FOUR);
    assert_eq!(desk.paid().len(), 1);
}

#[test]
fn a_piece_that_was_never_left_out_is_not_missed() {
    let desk = Desk::new("mutate-failing", PROMPT, &[], |_| says("wrong"));
    desk.run(&LIVE).exits(1).says("(4 unresolved)").says("every case that sends it fails already");
    assert_eq!(desk.paid().len(), 0);
}

#[cfg(unix)]
#[test]
fn an_interrupted_search_reports_what_it_has_and_keeps_its_replies() {
    let (arrived, has_arrived) = mpsc::channel();
    let waiting = Mutex::new(Some(arrived));
    let desk = Desk::new("mutate-interrupted", PROMPT, &[], move |request| {
        let first = (!request.contains("advice")).then(|| waiting.lock().unwrap().take());
        if let Some(arrived) = first.flatten() {
            arrived.send(()).unwrap();
            loop {
                std::thread::park();
            }
        }
        obey(request)
    });
    let child = desk.command(&LIVE).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    has_arrived.recv_timeout(std::time::Duration::from_secs(120)).unwrap();
    Ran::of(desk.project.command("kill").args(["-INT", &child.id().to_string()])).exits(0);
    let output = child.wait_with_output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(said.contains("block (1 caught, 1 missed, 2 unresolved)"), "{said}");
    assert_eq!((output.status.code(), desk.paid().len()), (Some(1), 14));
    assert_eq!(found(&desk.run(&LIVE)), FOUR);
    assert_eq!(desk.paid().len(), 13);
}

#[test]
fn a_long_prompt_goes_by_paragraph_first() {
    let idle: String = (0..20).map(|number| format!("Mind rule {number}. ")).collect();
    let desk = Desk::new("mutate-long", &format!("{idle}\n\n{PROMPT}"), &[], obey);
    let found = found(desk.run(&LIVE).exits(1).says("(2 caught, 22 missed)"));
    assert_eq!(found[20..], FOUR);
    assert_eq!(desk.paid().iter().filter(|request| !request.contains("rule 7.")).count(), 4);
}

#[test]
fn a_model_that_fails_one_attempt_in_five_catches_under_one_idle_piece_in_twenty() {
    let idle: String = (0..60).map(|number| format!("Mind rule {number}.\n\n")).collect();
    let random = Mutex::new((0, TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32])));
    let desk = Desk::new("mutate-flaky", &format!("{idle}{PROMPT}"), &[], move |request| {
        let (calls, random) = &mut *random.lock().unwrap();
        *calls += 1;
        // The four that are recorded pass, so that every case can fall.
        if *calls > 4 && random.random_bool(0.2) { says("wrong") } else { obey(request) }
    });
    let mut found = found(desk.run(&["--mutate", "--live", "--test-threads=1"]).exits(1));
    println!("{} calls", desk.paid().len());
    assert_eq!(found.drain(61..63).collect::<Vec<_>>(), FOUR[1..3]);
    let wrong = found.iter().filter(|line| !line.ends_with("missed")).count();
    println!("{wrong} wrong of {}", found.len());
    assert!(wrong * 20 < found.len(), "{found:?}");
}
