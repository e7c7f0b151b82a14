use eval_harness::prelude::*;

/// What goes wrong in this run, as words in a variable.
fn is(trouble: &str) -> bool {
    std::env::var("TROUBLE").is_ok_and(|words| words.split(' ').any(|word| word == trouble))
}

fn echo(input: &str) -> String {
    if is("mute") { "nothing".to_owned() } else { input.to_owned() }
}

#[eval_case(critical, tags = ["core"], source = "a ticket")]
fn passes() -> Score {
    exact(echo("Grüße, 世界"), "Grüße, 世界")
}

#[eval_case]
fn known_failure() -> Score {
    number(echo("The total is 47"), 7)
}

#[eval_case(attempts = 4)]
fn flaky(attempt: &Attempt) -> bool {
    attempt.log("a line of the log");
    attempt.metric("steps", 2.5);
    attempt.usage(Usage::tokens(100, 20).cost(0.25));
    attempt.index() != 2
}

#[eval_case(attempts = 2)]
fn steady() -> bool {
    !is("drop")
}

#[eval_case(attempts = 4, timeout = "2s")]
fn troubled(attempt: &Attempt) -> Score {
    match attempt.index() {
        _ if !is("outcomes") => Score::pass(),
        0 => held_back(Score::pass(), Score::fail("by rote")),
        1 => Score::unknown("the service is down"),
        2 => Score::graded(0.25, "a quarter"),
        _ => loop {
            std::thread::park();
        },
    }
}

mod recorded {
    use super::*;

    static INDEX: eval_harness::Fixture<String> = eval_harness::Fixture::new("index");

    fn model(attempt: &Attempt, prompt: &str) -> Result<String, Unknown> {
        attempt.recorded(prompt, || {
            attempt.usage(Usage::tokens(10, 1).cost(0.5));
            std::env::var("MODEL_SAYS").map(|word| format!("{word} {}", attempt.index()))
        })
    }

    golden_set! {
        name: replies,
        rows: [{ id: "asked", input: "Say yes.", expected: ["yes 0", "yes 2", "yes 3"] }],
        attempts: 4,
        system: |row, attempt| -> Result<String, Unknown> {
            INDEX.get(attempt, |setup| model(setup, "embed the manual"))?;
            model(attempt, &row.input)?;
            let reply = model(attempt, &row.input)?;
            Ok(if is("slip") && attempt.index() == 0 { "no".to_owned() } else { reply })
        },
    }

    #[eval_case(attempts = 2)]
    fn now_and_then(attempt: &Attempt) -> Result<bool, Unknown> {
        Ok(attempt.index() == 0 || model(attempt, "Say yes.")? == "yes 1")
    }
}

golden_set! {
    name: table,
    file: "table.csv",
    system: |row| echo(&row.input),
}

golden_set! {
    name: lines,
    file: "lines.jsonl",
    system: |row| echo(&row.input),
}

#[derive(serde::Deserialize)]
struct Sum {
    terms: Vec<f64>,
    expected: f64,
}

golden_set! {
    name: sums,
    row: Sum,
    file: "sums.yaml",
    system: |sum| sum.terms.iter().sum::<f64>(),
    scorer: |total, sum| *total == sum.expected,
}

fn main() -> std::process::ExitCode {
    eval_harness::suite!(expected_cases = 17)
        .label("model", "echo")
        .min_pass_rate(0.5)
        .min_slice_pass_rate(0.25)
        .min_tag_pass_rate("core", 1.0)
        .max_p95_latency(std::time::Duration::from_secs(600))
        .max_mean_cost(2.0)
        .min_metric("steps", 1.0)
        .max_metric("steps", 3.0)
        .run()
}
