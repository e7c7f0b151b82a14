//! The reports in other programs: a browser and a schema validator. `.ci/browser` runs these.

use std::path::PathBuf;

use crate::kit::Ran;
use crate::reports::Desk;

const HARNESS: &str = env!("CARGO_MANIFEST_DIR");

fn reports(desk: &Desk) -> PathBuf {
    Ran::of(&mut desk.command(&["--report=html,junit"])).exits(1).run_folder()
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn the_page_searches_filters_and_opens_cases() {
    let (changed, awkward) =
        (Desk::changed("browser-changed", 4), Desk::awkward("browser-awkward"));
    let mut node = changed.project.command("node");
    node.arg(format!("{HARNESS}/tests/browser/report.mjs"))
        .env("CHANGED_PAGE", reports(&changed).join("report.html"))
        .env("JUDGED_PAGE", changed.judged().run_folder().join("report.html"))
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
