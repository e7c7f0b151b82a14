//! Judges under the real nextest.

use super::{EASY, SOURCE, TEST};
use crate::kit::{Project, Ran};

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_blocks_on_an_unfit_judge() {
    let project = Project::new("judge-nextest", SOURCE);
    project.write("held.csv", EASY).build().run(TEST).exits(0);
    project.run(&["--live", "--accept"]).exits(0);
    let nextest =
        || Ran::of(project.command(env!("CARGO")).args(["nextest", "run", "--test", "evals"]));
    nextest().exits(0);
    project.edit("held.csv", "qa,good,pass", "qa,good,fail");
    nextest().exits(100).says("unfit judge");
}
