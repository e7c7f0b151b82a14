//! Trouble that is not the system's never becomes its verdict.

use super::*;

/// Runs the suite with at most 1,024 open files.
#[cfg(unix)]
fn limited(app: &App, flags: &[&str]) -> Ran {
    let mut shell = app.project.command("sh");
    shell.args(["-c", "ulimit -n 1024 && exec \"$0\" \"$@\""]).arg(app.project.binary());
    Ran::of(shell.args(flags).env("MODEL_URL", &app.url).env("NO_PROXY", "127.0.0.1"))
}

#[test]
#[cfg(unix)]
fn a_thousand_threads_stay_within_the_limit_on_open_files() {
    let inputs: Vec<_> = (0..1000).map(|number| format!("ask {number}")).collect();
    let app = App::new("calls-many-threads", &inputs, |_| {
        std::thread::sleep(std::time::Duration::from_millis(40));
        says("yes")
    });
    for flags in [&["--live", "--accept", "--test-threads=1000"][..], &["--test-threads=1000"]] {
        assert_eq!(counts(limited(&app, flags).exits(0), "pass"), [1000]);
    }
    assert_eq!(app.paid(), 1000);
}

#[test]
#[cfg(unix)]
fn an_attempt_that_swallows_a_lack_of_files_is_unknown() {
    let app = App::new("calls-no-files", &["greedy"], |_| says("yes"));
    limited(&app, &["--live", "--out", "out"]);
    let record = app.project.read("out/run.jsonl");
    assert!(record.contains(r#""outcome":"unknown""#) && record.contains("open files"), "{record}");
}

#[test]
fn unwrapping_an_unknown_is_unknown_and_any_other_panic_fails() {
    let app = App::new("calls-unwrap", &["unwrap", "unwrap-elsewhere", "mention"], |_| says("yes"));
    let ran = app.run(&[&ACCEPT[..], &["--test-threads=1"]].concat(), &[]);
    assert_eq!(counts(ran.exits(1).says("the service is down"), "unknown fail"), [2, 1]);
}

#[test]
fn one_late_request_leaves_the_other_attempts_their_verdicts() {
    let app = App::new("calls-late", &["straggler", "bystander", "ask"], |_| says("yes"));
    let ran = app.run(&["--live", "--accept", "--test-threads=1"], &[]);
    assert_eq!((counts(ran.exits(0), "pass"), app.paid()), (vec![3], 2));
    assert_eq!(ran.report()["live_calls"], 2);
}

#[test]
fn a_client_that_keeps_another_cases_endpoint_cannot_pass() {
    let app =
        App::new("calls-kept", &["shared-client a", "shared-client b", "shared-client c"], |_| {
            says("yes")
        });
    let ran = app.run(&[&ACCEPT[..], &["--test-threads=1"]].concat(), &[]);
    assert_eq!(counts(ran.exits(1).says("endpoint of `app::r0`"), "pass unknown"), [1, 2]);
}

#[test]
fn rescoring_gives_no_verdict_to_an_output_that_was_in_doubt() {
    let inputs = ["shared-client a", "shared-client b", "shared-client c"];
    let app = App::new("calls-kept-rescored", &inputs, |_| says("yes"));
    app.run(&["--live", "--test-threads=1"], &[]).exits(1);
    let ran = app.run(&["--from=last", "--rescore"], &[]);
    assert_eq!(counts(ran.exits(1), "pass unknown"), [1, 2]);
}

#[test]
fn a_client_that_sends_its_request_to_a_proxy_is_unknown() {
    let app = App::new("calls-proxy", &["ask"], |_| says("yes"));
    let mut command = app.command(&ACCEPT);
    // A proxy cannot reach the client's loopback, and hangs up.
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    command.env("ALL_PROXY", format!("http://{}", proxy.local_addr().unwrap()));
    command.env_remove("NO_PROXY").env_remove("no_proxy");
    std::thread::spawn(move || proxy.incoming().for_each(drop));
    let ran = Ran::of(&mut command);
    assert_eq!(counts(ran.exits(1).says("add 127.0.0.1 to NO_PROXY"), "unknown"), [1]);
}
