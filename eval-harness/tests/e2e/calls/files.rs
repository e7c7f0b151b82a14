//! What is committed: its size, its changes, its merges, and processes that write at once.

use super::*;

const QUESTIONS: [&str; 3] = ["talk 3 of apples", "talk 3 of pears", "talk 3 of plums"];

fn policy(tone: &str) -> String {
    let rules =
        (0..40).map(|rule| format!("Rule {rule}: never promise what the shop cannot do.\n"));
    format!("Be {tone}.\n{}", rules.collect::<String>())
}

/// Says "yes", with reasoning that differs from turn to turn and is sent back as history.
fn shop(name: &str, inputs: &[impl AsRef<str>]) -> App {
    let app = App::new(name, inputs, |request| {
        let reasoning = format!("I have thought long and hard about {}!", last_said(request));
        completion(&json!({"role": "assistant", "content": "yes", "reasoning": reasoning}))
    });
    app.project.write("prompt.txt", policy("kind"));
    app
}

fn times(app: &App, text: &str) -> usize {
    app.recordings().values().map(|file| file.matches(text).count()).sum()
}

#[test]
fn ten_times_the_turns_cost_about_ten_times_the_bytes() {
    let [short, long] = [20, 200].map(|turns| {
        let app = shop(&format!("calls-turns-{turns}"), &[format!("talk {turns}")]);
        app.project.write("prompt.txt", "Be brief.");
        app.run(&ACCEPT, &[]).exits(0);
        app.run(&[], &[]).exits(0);
        assert_eq!(
            (app.paid(), times(&app, "hard about talk 20, turn 7!")),
            (turns, usize::from(turns == 20))
        );
        app.recorded_bytes()
    });
    assert!(long < 11 * short, "{short} and {long}");
}

#[test]
fn a_shared_prompt_is_stored_once_and_a_changed_word_changes_a_file_to_a_case() {
    let inputs: Vec<_> = (0..20).map(|number| format!("talk 3 of item {number}")).collect();
    let (app, attempts) = (shop("calls-one-word", &inputs), [("ATTEMPTS", "5")]);
    app.run(&ACCEPT, &attempts).exits(0);
    assert_eq!((app.recordings().len(), times(&app, "Rule 17:"), app.paid()), (21, 1, 300));
    let before = app.recordings();
    app.run(&["--accept"], &attempts).exits(0);
    assert_eq!(app.recordings(), before);

    app.project.write("prompt.txt", policy("firm"));
    app.run(&[], &attempts).exits(1).says("Be kind.").says("Be firm.");
    app.run(&ACCEPT, &attempts).exits(0);
    assert_eq!(
        (app.recordings().len(), times(&app, "Be kind."), times(&app, "Be firm.")),
        (21, 0, 1)
    );
    app.run(&[], &attempts).exits(0);
}

/// Makes `change` on two branches, accepts each, and merges their recordings in plain git.
fn merge(app: &App, change: [&dyn Fn(); 2]) -> Ran {
    let project = &app.project;
    app.run(&ACCEPT, &[]).exits(0);
    project.commit();
    for (branch, change) in ["one", "two"].into_iter().zip(change) {
        project.git(&["checkout", "-b", branch, "main"]).exits(0);
        change();
        app.run(&ACCEPT, &[]).exits(0);
        project.commit();
    }
    app.paid();
    project.git(&["merge", "one"])
}

#[test]
fn a_new_prompt_on_one_branch_and_a_new_row_on_another_leave_no_conflict_in_the_recordings() {
    let app = shop("calls-merge", &QUESTIONS);
    let new_prompt = || _ = app.project.write("prompt.txt", policy("firm"));
    let new_row = || app.rows(&[&QUESTIONS[..], &["talk 3 of figs"]].concat(), "yes");
    merge(&app, [&new_prompt, &new_row]);
    app.project.git(&["diff", "--name-only", "--diff-filter=U"]).never_says("recordings");
    app.run(&ACCEPT, &[]).exits(0);
    assert_eq!((app.paid(), times(&app, "Be kind."), times(&app, "Rule 17:")), (3, 0, 1));
    app.run(&[], &[]).exits(0);
}

#[test]
fn a_conflict_between_two_recordings_of_one_case_names_the_command_that_mends_it() {
    let app = shop("calls-conflict", &QUESTIONS);
    let edit = |old, new| _ = app.project.edit("prompt.txt", old, new);
    merge(&app, [&|| edit("Be kind", "Be firm"), &|| edit("Rule 39", "Last rule")]).exits(1);
    for file in ["baseline.json", "outputs.jsonl"] {
        app.project.git(&["checkout", "HEAD", "--", &format!("tests/evals/{file}")]).exits(0);
    }
    app.run(&[], &[]).exits(2).says("it holds a merge conflict").says("-- --live --accept");
    app.run(&["--live", "--accept"], &[]).exits(0);
    assert_eq!((times(&app, "<<<<<<<"), times(&app, "Rule 17:"), app.paid()), (0, 1, 9));
    app.run(&[], &[]).exits(0);
}

#[test]
fn processes_that_append_to_one_case_at_once_lose_nothing() {
    let app = shop("calls-at-once", &["talk 25"]);
    let tones = ["kind", "firm", "terse", "merry"];
    // Each reads its own prompt from its own working folder.
    let in_folder = |tone: &str, flags: &[&str]| {
        let mut command = app.command(&[flags, &["--out", "out"]].concat());
        command.current_dir(app.project.path(tone));
        command
    };
    for tone in tones {
        app.project.write(&format!("{tone}/prompt.txt"), policy(tone));
        app.project.write(&format!("{tone}/rows.jsonl"), app.project.read("rows.jsonl"));
    }
    std::thread::scope(|scope| {
        for tone in tones {
            let mut command = in_folder(tone, &["--live"]);
            scope.spawn(move || Ran::of(&mut command));
        }
    });
    for tone in tones {
        Ran::of(&mut in_folder(tone, &[])).says("25 replayed");
    }
    assert_eq!((app.paid(), app.recordings().len()), (100, 1));
}

/// Never write this sample anew: if it stops replaying, users' committed files do too.
#[test]
fn stored_recordings_of_version_2_replay_and_give_their_requests() {
    let app = App::new("calls-format-2", &[""], |_| unreachable!("no call is made"));
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/e2e/formats/v2/recordings");
    crate::formats::copy_in(&app.project, sample);
    let variables = [
        ("MODEL_URL", "http://127.0.0.1:47613/v1"),
        ("SAMPLE_TOKEN", "a-made-up/secret-0123"),
        ("LIMIT_MS", "2000"),
    ];
    let ran = app.run(&[], &variables);
    assert_eq!(counts(&ran, "pass fail timeout"), [2, 1, 1]);
    assert_eq!(ran.report()["replayed_calls"], 6);
    app.project.edit("rows.jsonl", "talk 3 of apples", "talk 3 of quinces");
    app.run(&[], &variables).says("of apples, turn 0").never_says("Rule 1:");
}

#[test]
fn accepting_a_part_of_a_fresh_run_leaves_no_case_without_its_fixture() {
    let summaries = AtomicUsize::new(0);
    let app = App::new("fresh-fixture", &["summed 1", "summed 2", "summed 3"], move |request| {
        match last_said(request).starts_with("sum up") {
            true => says(&summaries.fetch_add(1, SeqCst).to_string()),
            false => says("yes"),
        }
    });
    app.run(&ACCEPT, &[]).exits(0);
    let before = app.recordings();
    for variables in [&[][..], &[("ISOLATED", "1")], &[("NEXTEST_RUN_ID", "1")]] {
        let refused = app.run(&["--fresh", "--accept", "--exact", "app::r0"], variables);
        refused.exits(2).says("`app::r1` no longer replays");
        assert_eq!(app.recordings(), before);
    }

    app.run(&["--fresh", "--accept", "app::"], &[]).exits(0);
    assert_ne!(app.recordings(), before);
    app.run(&[], &[]).exits(0);
}
