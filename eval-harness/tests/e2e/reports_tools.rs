//! The reports in other programs: a browser and a schema validator. `.ci/browser` runs these.

use std::path::PathBuf;

use serde_json::json;

use crate::kit::{Puppet, Ran};
use crate::reports::Desk;

const HARNESS: &str = env!("CARGO_MANIFEST_DIR");

fn reports(desk: &Desk) -> PathBuf {
    Ran::of(&mut desk.command(&["--report=html,junit"])).exits(1).run_folder()
}

fn page(puppet: &Puppet, flags: &[&str]) -> PathBuf {
    puppet.run(&[flags, &["--report=html"]].concat()).exits(1).run_folder().join("report.html")
}

/// Twelve priced cases, with one of each kind of change and trouble.
fn mixed() -> Puppet {
    let puppet = Puppet::new("browser-mixed", "gone old q1 q2 q3 q4 q5 q6 q7 q10 q20 q100");
    puppet.set(json!({"cost": 0.002, "timeout_ms": 2000})).script("q7=L").accept();
    puppet
        .rows("new old q1 q2 q3 q4 q5 q6 q7 q10 q20 q100")
        .patch("old", &json!({"id": "renamed"}));
    puppet.patch("q4", &json!({"critical": true}));
    puppet.patch("q5", &json!({"source": "the sandwiches incident"}));
    puppet.script("q2=? q3=T q4=F q7=F");
    puppet
}

fn variants() -> Puppet {
    let puppet = Puppet::new("browser-variants", "a b");
    puppet.accept().script("a@large=F");
    puppet
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn the_page_searches_filters_and_opens_cases() {
    let (changed, awkward) =
        (Desk::changed("browser-changed", 4), Desk::awkward("browser-awkward"));
    let missed = Ran::of(&mut Desk::changed("browser-missed", 1).replaying(&["--report=html"]));
    let mut node = changed.project.command("node");
    node.arg(format!("{HARNESS}/tests/browser/report.mjs"))
        .env("CHANGED_PAGE", reports(&changed).join("report.html"))
        .env("JUDGED_PAGE", changed.judged().run_folder().join("report.html"))
        .env("AGENT_PAGE", reports(&Desk::agent("browser-agent")).join("report.html"))
        .env("MISSED_PAGE", missed.exits(1).run_folder().join("report.html"))
        .env("MIXED_PAGE", page(&mixed(), &[]))
        .env("VARIANTS_PAGE", page(&variants(), &["--variant=large", "--against=default"]))
        .env("AWKWARD_PAGE", reports(&awkward).join("report.html"));
    Ran::of(&mut node).exits(0);
}

#[test]
#[ignore = "needs xmllint and ../shared/data: run .ci/browser"]
fn junit_meets_the_schema_of_jenkins() {
    let schema = format!("{HARNESS}/../../shared/data/junit/junit-10.xsd");
    for desk in [Desk::changed("schema-changed", 4), Desk::awkward("schema-awkward")] {
        let mut xmllint = desk.project.command("xmllint");
        xmllint.args(["--noout", "--schema", &schema]).arg(reports(&desk).join("junit.xml"));
        Ran::of(&mut xmllint).exits(0).says("validates");
    }
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn the_page_of_a_comparison_plots_variants_and_opens_outputs_side_by_side() {
    let project = crate::variants::models("browser-compare");
    let page = |flag| {
        project.run(&["--compare=default,small,tiny", flag]).run_folder().join("report.html")
    };
    let mut node = project.command("node");
    node.arg(format!("{HARNESS}/tests/browser/compare.mjs"))
        .env("UNRESOLVED_PAGE", page("--out=unresolved"))
        .env("COMPARED_PAGE", page("--live"));
    Ran::of(&mut node).exits(0);
}
