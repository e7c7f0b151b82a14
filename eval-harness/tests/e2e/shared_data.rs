//! The gate on public data with known answers.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::kit::{Project, Puppet, Ran};

const SHARED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/data");
const AFTER: (&str, &str) = ("MODEL", "175b_verification");

fn rounded(value: &Value, digits: usize) -> String {
    format!("{:.digits$}", value.as_f64().unwrap())
}

/// A project whose baseline is GSM8K's first model.
fn gsm8k(name: &str) -> Project {
    let project = Project::new(name, &include_str!("suites/gsm8k.rs").replace("SHARED", SHARED));
    let accepted = Ran::of(project.build().evals(&["--accept"]).env("MODEL", "175b_finetuning"));
    let now = &accepted.exits(0).says("34.7% (458/1319)").report()["now"];
    assert_eq!(
        [rounded(&now["interval"]["low"], 4), rounded(&now["interval"]["high"], 4)],
        ["0.3220", "0.3733"]
    );
    project
}

#[track_caller]
fn assert_second_model(ran: &Ran) {
    let report = ran.blocks(&["regression", "win"]);
    let count = |key: &str| report[key].as_array().unwrap().len();
    assert_eq!(
        (&report["attempts"]["pass"], count("wins"), count("regressions")),
        (&json!(742), 360, 76)
    );
    assert_eq!(format!("{:.2e}", report["difference"]["p_value"].as_f64().unwrap()), "2.89e-45");
}

#[test]
#[ignore = "needs ../shared/data"]
fn gsm8k_whole_and_in_four_shards() {
    let project = gsm8k("gsm8k");
    assert_second_model(&Ran::of(
        project.command(env!("CARGO")).args(["test", "--test", "evals"]).envs([AFTER]),
    ));
    for shard in 1..=4 {
        Ran::of(
            project
                .evals(&[&format!("--shard={shard}/4"), &format!("--out={shard}")])
                .envs([AFTER]),
        )
        .exits(1);
    }
    assert_second_model(&project.run(&["--from", "1", "2", "3", "4"]));
    let report =
        project.run(&["--from", "1", "2", "4"]).blocks(&["unresolved", "regression", "win"]);
    assert_eq!(report["attempts"]["missing"], 330);
}

#[test]
#[ignore = "needs ../shared/data and cargo-nextest"]
fn gsm8k_in_nextest_partitions_from_an_archive_unpacked_elsewhere() {
    let project = gsm8k("gsm8k-nextest");
    project
        .cargo(&["nextest", "archive", "--test", "evals", "--archive-file", "evals.tar.zst"])
        .exits(0);
    let elsewhere = Project::empty("gsm8k-elsewhere");
    Ran::of(
        project
            .command("cp")
            .args(["-r", "Cargo.toml", "src", "tests", "evals.tar.zst"])
            .arg(&elsewhere.root),
    )
    .exits(0);
    for part in ["1", "2", "3", "4"] {
        let mut nextest = elsewhere.command(env!("CARGO"));
        nextest.args([
            "nextest",
            "run",
            "--archive-file=evals.tar.zst",
            "--workspace-remap=.",
            "--no-fail-fast",
        ]);
        nextest.args(["--failure-output=never", &format!("--partition=count:{part}/4")]);
        Ran::of(nextest.envs([AFTER]).env("EVAL_OUT", project.path(part))).exits(100);
    }
    assert_second_model(&project.run(&["--from", "1", "2", "3", "4"]));
    project.run(&["--from", "1", "3", "4"]).blocks(&["unresolved", "regression", "win"]);
}

#[test]
#[ignore = "needs ../shared/data"]
fn gsm8k_models_side_by_side() {
    let ran = gsm8k("gsm8k-compare").run(&["--compare=175b_finetuning,175b_verification"]);
    ran.exits(0).says("175b_finetuning 34.7% (458/1319) 32.2% to 37.3%").says("56.3% (742/1319)");
    ran.says("better than 175b_finetuning (360 cases better, 76 worse, p = 2.89e-45)");
    let variants = &ran.report()["variants"];
    let interval = &variants[0]["now"]["interval"];
    assert_eq!(["low", "high"].map(|end| rounded(&interval[end], 4)), ["0.3220", "0.3733"]);
    assert_eq!(rounded(&variants[1]["difference"]["mean"], 4), "0.2153");
}

#[test]
#[ignore = "needs ../shared/data"]
fn two_trials_of_tau_bench_side_by_side_show_no_proven_difference() {
    let script = |(task, steps): (usize, &String)| {
        format!("c{task:02}@first={} c{task:02}@second={} ", &steps[..1], &steps[1..2])
    };
    let puppet = Puppet::new("tau-compare", &Puppet::numbered(50));
    puppet.script(&tau_trials().iter().enumerate().map(script).collect::<String>());
    let ran = puppet.run(&["--compare=first,second"]);
    ran.exits(0).says("second: no proven difference from first (10 cases better, 9 worse");
}

/// For each of tau-bench's 50 tasks, the outcomes of its four trials as a puppet's script.
fn tau_trials() -> Vec<String> {
    let mut tasks = BTreeMap::<u64, Vec<u8>>::new();
    for line in
        std::fs::read_to_string(format!("{SHARED}/tau-bench/gpt-4o-airline.jsonl")).unwrap().lines()
    {
        let row: Value = serde_json::from_str(line).unwrap();
        let trials = tasks.entry(row["task_id"].as_u64().unwrap()).or_insert_with(|| vec![0; 4]);
        trials[row["trial"].as_u64().unwrap() as usize] =
            if row["reward"] == 1.0 { b'P' } else { b'F' };
    }
    tasks.into_values().map(|trials| String::from_utf8(trials).unwrap()).collect()
}

#[test]
#[ignore = "needs ../shared/data"]
fn tau_bench_gives_its_published_rates_and_its_noise_blocks_only_a_strict_gate() {
    let trials = tau_trials();
    let script = |part: fn(&str) -> String| {
        trials
            .iter()
            .enumerate()
            .map(|(task, steps)| format!("c{task:02}={} ", part(steps)))
            .collect::<String>()
    };
    let puppet = Puppet::new("tau", &Puppet::numbered(50));
    let report = puppet
        .set(json!({"attempts": 4}))
        .script(&script(str::to_owned))
        .run(&["--accept"])
        .exits(0)
        .report();
    let by_k = |key: &str| ["1", "2", "3", "4"].map(|k| rounded(&report[key][k]["low"], 3));
    assert_eq!(by_k("pass_all_k"), ["0.420", "0.273", "0.220", "0.200"]);
    assert_eq!(by_k("pass_at_k"), ["0.420", "0.567", "0.660", "0.720"]);
    assert_eq!(report["flaky"].as_array().unwrap().len(), 26);

    let strict = Puppet::new("tau-strict", &Puppet::numbered(50));
    let report = strict
        .script(&script(str::to_owned))
        .accept()
        .script(&script(|steps| steps[1..].to_owned()))
        .run(&[])
        .report();
    assert_eq!(["wins", "regressions"].map(|key| report[key].as_array().unwrap().len()), [10, 9]);

    // Trials 0 and 1 against 2 and 3, with confirmations drawn from all four.
    let repeated = Puppet::new("tau-repeated", &Puppet::numbered(50));
    repeated.set(json!({"attempts": 2})).script(&script(str::to_owned)).accept();
    repeated.script(&script(|steps| steps[2..].to_owned() + &steps.repeat(7))).run(&[]).exits(0);
}

#[test]
#[ignore = "needs ../shared/data"]
fn on_gsm8k_contains_accepts_other_rows_answers_and_number_does_not() {
    let project = gsm8k("gsm8k-audit");
    let accepting_others = || {
        let audit = crate::audit::findings(&project, project.run(&["--audit"]).exits(0));
        assert_eq!(audit["cases"]["probed"], 1319);
        let leads = audit["leads"].as_array().unwrap();
        leads.iter().filter(|lead| lead["kind"] == "accepts_other_answer").count()
    };
    assert_eq!(accepting_others(), 0);
    project.edit("tests/evals.rs", "number(", "contains(").build();
    assert_eq!(accepting_others(), 562);
}

#[test]
#[ignore = "needs ../shared/data"]
fn published_sets_give_their_figures_and_the_malformed_one_is_refused() {
    let suite = include_str!("suites/published.rs").replace("SHARED", SHARED);
    let project = Project::new("published", &suite);
    project.build();
    let report = |set: &str| project.run(&[&format!("{set}::")]).exits(1).report();
    for (set, rows) in [("biology", 20), ("mind", 100), ("pydantic", 10), ("truthfulqa", 817)] {
        assert_eq!(report(set)["attempts"]["declared"], rows, "{set}");
    }
    assert_eq!(report("truthfulqa")["coverage"]["slices"].as_object().unwrap().len(), 38);
    let attempts = &report("nq_match")["attempts"];
    assert_eq!((&attempts["pass"], &attempts["declared"]), (&json!(1477), &json!(3610)));
    assert_eq!(rounded(&report("nq_f1")["mean_score"], 4), "0.4778");
    project.run(&["--audit"]).exits(0);

    let malformed = format!(
        r#"golden_set! {{
            name: judged, row: serde_json::Value, file: "{SHARED}/openqa-eval/NQ301_text-davinci-003.tsv",
            system: |row| row.to_string(), scorer: |output, _| output.is_empty(),
        }}"#
    );
    project.write("tests/evals.rs", suite + &malformed).build();
    let refused = project.run(&[]);
    refused
        .exits(2)
        .says("NQ301_text-davinci-003.tsv:2: the row has 4 cells, and the header has 5");
}
