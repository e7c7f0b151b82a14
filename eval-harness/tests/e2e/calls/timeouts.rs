//! A provider that hangs, a request that does, and replies near the limit.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::*;

const LIMIT: [(&str, &str); 1] = [("LIMIT_MS", "2000")];

/// Never answers an input that starts with "hang", until the flag is set.
fn hanging(name: &str, inputs: &[&str]) -> (App, Arc<AtomicBool>) {
    let is_back = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&is_back);
    let model = move |request: &Value| {
        if last_said(request).starts_with("hang") && !flag.load(SeqCst) {
            std::thread::sleep(Duration::from_secs(120));
        }
        says("yes")
    };
    (App::new(name, inputs, model), is_back)
}

#[test]
fn an_outage_is_unknown_is_not_recorded_and_is_asked_again() {
    let (app, is_back) = hanging("calls-outage", &["hang a", "hang b", "hang c"]);
    let ran = app.run(&[&ACCEPT[..], &["--test-threads=3"]].concat(), &LIMIT);
    assert_eq!(counts(ran.exits(1).says("may be down"), "unknown timeout"), [3, 0]);
    assert_eq!(app.recordings().len(), 0);
    is_back.store(true, SeqCst);
    assert_eq!(counts(app.run(&["--live", "--resume", "--accept"], &LIMIT).exits(0), "pass"), [3]);
}

#[test]
fn an_outage_that_begins_within_a_run_is_unknown_too() {
    let (app, _) = hanging("calls-late-outage", &["ask", "hang a", "hang b", "hang c"]);
    let ran = app.run(&[&ACCEPT[..], &["--test-threads=4"]].concat(), &LIMIT);
    assert_eq!(counts(ran.exits(1), "pass unknown timeout"), [1, 3, 0]);
}

#[test]
fn one_request_that_hangs_is_a_timeout_whether_it_comes_first_or_last() {
    for (name, inputs) in
        [("first", ["hang", "ask a", "ask b"]), ("last", ["ask a", "ask b", "hang"])]
    {
        let (app, is_back) = hanging(&format!("calls-hang-{name}"), &inputs);
        let live = app.run(&[&ACCEPT[..], &["--test-threads=1"]].concat(), &LIMIT);
        for ran in [live, app.run(&[], &LIMIT)] {
            assert_eq!(counts(ran.exits(0), "pass timeout"), [2, 1]);
        }
        assert_eq!(app.paid(), 3);
        is_back.store(true, SeqCst);
        assert_eq!(counts(&app.run(&["--live"], &LIMIT), "pass timeout"), [3, 0]);
        assert_eq!(app.paid(), 1);
    }
}

#[test]
fn replies_near_the_limit_give_the_same_verdicts_live_and_on_a_slower_machine() {
    let inputs: Vec<_> = (0..20).map(|step| format!("work {}", 1000 + step * 63)).collect();
    let app = App::new("calls-near-limit", &inputs, |request| {
        std::thread::sleep(Duration::from_millis(last_said(request)[5..9].parse().unwrap()));
        says("yes")
    });
    let live = app.run(&[&ACCEPT[..], &["--test-threads=20"]].concat(), &LIMIT);
    let verdicts = counts(live.exits(0), "pass timeout");
    assert!(verdicts[0] > 0 && verdicts[1] > 0, "{live}");
    let replay = app.run(&["--test-threads=20"], &[LIMIT[0], ("WORK_MS", "600")]);
    assert_eq!(counts(replay.exits(0), "pass timeout"), verdicts);
}
