//! Replies that end at the token limit.

use serde_json::json;

use super::{ACCEPT, App, last_said, says};

#[test]
fn every_report_says_which_replies_were_cut_off() {
    let app = App::new("calls-cut-off", &["whole", "long", "lucky"], |request| {
        match last_said(request) {
            "whole, turn 0" => says("yes"),
            "long, turn 0" => says("Five boxes, so far").replace("stop", "length"),
            _ => says("yes").replace("stop", "length"),
        }
    });
    let of_case = "a reply was cut off at the token limit in 1 attempt";
    let of_run = "a reply was cut off at the token limit in 2 attempts";
    app.run(&["--live"], &[]).exits(1).says(&format!("note: {of_case}\n"));
    app.run(&ACCEPT, &[]).exits(0);

    let ran = app.run(&["--report=html,junit"], &[]);
    let cases = ["app::r1", "app::r2"];
    ran.exits(0).says(&format!("{of_run}: {}", cases.join(", ")));
    assert_eq!(ran.report()["cut_off"], json!({"attempts": 2, "cases": cases}));
    let file = |name| std::fs::read_to_string(ran.run_folder().join(name)).unwrap();
    assert!(file("summary.md").contains(&format!("{of_run}: `app::r1`, `app::r2`")));
    for name in ["report.html", "junit.xml"] {
        assert!(file(name).contains(of_run), "{name}");
        assert_eq!(file(name).matches(of_case).count(), 2, "{name}");
    }
}
