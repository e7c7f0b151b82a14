//! An application with one global client, and evals whose rows say what it does.

use std::path::Path;
use std::process::{Command, ExitCode};
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, fs, thread};

use eval_harness::prelude::*;
use eval_harness::{Fixture, Price};

type Failure = Box<dyn std::error::Error + Send + Sync>;

static CLIENT: LazyLock<(String, String)> =
    LazyLock::new(|| (env::var("APP_URL").unwrap(), env::var("APP_PASS").unwrap()));
static INDEX: Fixture<String> = Fixture::new("index");

fn ask(prompt: &str) -> Result<String, Failure> {
    let (url, key) = &*CLIENT;
    let messages = serde_json::json!([{"role": "user", "content": prompt}]);
    let body = serde_json::json!({"model": "small", "messages": messages}).to_string();
    let request = ureq::post(format!("{url}/chat/completions"));
    let mut reply = request.header("authorization", format!("Bearer {key}")).send(body)?;
    let reply: serde_json::Value = serde_json::from_str(&reply.body_mut().read_to_string()?)?;
    Ok(reply["choices"][0]["message"]["content"].as_str().unwrap_or_default().to_owned())
}

/// Starts a child and a grandchild in a group of its own, notes them all in `pids`, and waits.
fn hang(mut shell: Command) -> Result<(), Failure> {
    let pids = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("pids");
    let script = r#"sleep 600 & a=$!; setsid sleep 600 & echo $PPID $$ $a $! "$PWD" >> "$1"; wait"#;
    shell.args(["-c", script, "sh"]).arg(pids).status()?;
    Ok(())
}

/// Does what each word of `script` says.
fn act(script: &str, attempt: &Attempt) -> Result<String, Failure> {
    let mut said = "done".to_owned();
    for word in script.split(' ') {
        match word {
            "ask" => said = ask(script).unwrap_or_else(|_| std::process::exit(1)),
            "index" => said = INDEX.get(attempt, |_| ask("index this"))?.clone(),
            "abort" => std::process::abort(),
            "exit" => std::process::exit(0),
            "kill" => drop(Command::new("sh").args(["-c", "kill -s KILL $PPID"]).status()),
            "print" => {
                println!("first");
                attempt.log("second");
                eprint!("\x1b[31mthird\x1b[0m");
            }
            "leak" => {
                println!("the key is {}", CLIENT.1);
                fs::write(attempt.workspace().join("config"), &CLIENT.1)?;
            }
            "move" => env::set_current_dir("/")?,
            "hang" => hang(Command::new("sh"))?,
            "hang-in-command" => hang(attempt.command("sh"))?,
            "binary" => said = attempt.output_of(&mut attempt.command("app"), script)?,
            "write" => fs::write(ask(&format!("{}/out", attempt.workspace().display()))?, "x")?,
            "alone" => {
                let sign = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("busy");
                fs::create_dir(&sign)?;
                thread::sleep(Duration::from_millis(50));
                fs::remove_dir(sign)?;
            }
            "wrong" => said = "wrong".to_owned(),
            _ => said = word.to_owned(),
        }
    }
    Ok(said)
}

fn check(output: &str, row: &Row, attempt: &Attempt) -> Score {
    match output {
        "abort-in-scorer" => std::process::abort(),
        "wrong" => Score::fail("it is wrong"),
        _ if row.input.contains("write") => file_exists(attempt, "out"),
        _ => Score::pass(),
    }
}

golden_set! {
    name: apart,
    file: "apart.jsonl",
    isolated,
    system: |row, attempt| act(&row.input, attempt),
    scorer: |output, row, attempt| check(output, row, attempt),
}

golden_set! {
    name: together,
    file: "together.jsonl",
    serial,
    system: |row, attempt| act(&row.input, attempt),
    scorer: |output, row, attempt| check(output, row, attempt),
}

golden_set! {
    name: tasks,
    file: "tasks.jsonl",
    system: |row, attempt| attempt.output_of(&mut attempt.command("sh"), &row.input),
    scorer: |_, _, attempt| {
        let tests = env::var("TESTS").unwrap_or("sh test.sh".into());
        held_back(
            command_succeeds(attempt, tests.split(' ')),
            only_changed(attempt, ["src", "Cargo.lock"]),
        )
    },
}

fn main() -> ExitCode {
    if env::var("BROKEN_MAIN").is_ok() && env::args().any(|it| it == "--isolated-attempt") {
        panic!("no licence");
    }
    let number = |name, usual| env::var(name).map_or(usual, |it| it.parse().unwrap());
    let suite = eval_harness::suite!(expected_cases = 18)
        .timeout(Duration::from_secs(number("LIMIT", 600)))
        .max_concurrent_calls(number("CONCURRENT", 8) as usize)
        .price("small", Price::per_million(1000.0, 0.0));
    match env::var("UPSTREAM") {
        Ok(upstream) => suite.redirect("APP_URL", upstream).stand_in_key("APP_PASS").run(),
        Err(_) => suite.run(),
    }
}
