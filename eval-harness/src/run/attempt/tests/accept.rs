//! Moving, adopting and pruning recordings.

use super::*;
use crate::run::Fixture;

#[test]
fn recordings_follow_a_case_that_moves_before_and_after_it_is_accepted() {
    let project = Project::new();
    resolved(project.live().case("old", |attempt| ask(attempt, "a", 1)));
    let run = project.live();
    let identity = Identity { case: "new".into(), moved_from: Some("old".into()), index: 0 };
    let both =
        |value| move |attempt: &Attempt| (ask(attempt, "a", value), ask(attempt, "b", value));
    let moved = Attempt::new(identity, run.timeout, run.context);
    let ran = perform(&moved, both(2));
    let mut in_use = resting_on("new", &ran);
    assert_eq!(resolved(ran), (Some(1), Some(2)));
    in_use.note_move("old", "new");
    project.accept(&[], &in_use);
    assert_eq!(resolved(project.replay().case("new", both(3))), (Some(1), Some(2)));
    assert_eq!(children(&project.store().folder).unwrap().len(), 1);
}

#[test]
fn adopting_a_fresh_run_replaces_the_old_replies_and_frees_its_folder() {
    let (project, fresh) = (Project::new(), Project::new());
    resolved(project.live().attempt(|attempt| (ask(attempt, "a", 1), ask(attempt, "b", 1))));
    let in_use = resting_on("case", &fresh.live().attempt(|attempt| ask(attempt, "a", 2)));
    let mut transaction = Transaction::default();
    project.store().adopt(&[fresh.store()], &in_use, &|| Ok(()), &mut transaction).unwrap();
    assert_eq!(resolved(project.replay().attempt(|attempt| ask(attempt, "a", 0))), Some(1));
    transaction.commit().unwrap();
    fresh.store().discard().unwrap();
    assert!(!fresh.folder.path().join("recordings").exists());
    let replayed = project.replay().attempt(|attempt| (ask(attempt, "a", 0), ask(attempt, "b", 0)));
    assert_eq!(resolved(replayed), (Some(2), Some(1)));
}

#[test]
fn pruning_keeps_what_the_run_its_fixtures_and_ignored_cases_rest_on() {
    let project = Project::new();
    let fixture = |at: &Attempt, name, key: &'static str| {
        Fixture::new(name).get(at, move |setup| ask(setup, key, 1).ok_or(())).is_ok()
    };
    resolved(project.live().attempt(|at| (ask(at, "stale", 1), fixture(at, "index", "stale"))));
    resolved(project.live().case("gone", |at| ask(at, "stale", 1)));
    resolved(
        project.live().case("ignored", |at| (ask(at, "idle", 1), fixture(at, "other", "idle"))),
    );
    let (_, traced) =
        project.live().attempt(|at| (ask(at, "used", 1), fixture(at, "index", "used")));
    let notes = project.store().folder.join("notes.jsonl");
    std::fs::write(&notes, "mine").unwrap();
    let prune = |ignored: Option<&str>| {
        let mut in_use = InUse::default();
        traced.calls.iter().for_each(|call| in_use.add("case", call));
        ignored.into_iter().for_each(|case| in_use.keep_whole(case));
        project.accept(&[], &in_use);
        ["used", "idle", "stale", "mine"].map(|word| project.recorded_text().matches(word).count())
    };
    assert_eq!(prune(Some("ignored")), [2, 2, 0, 1]);
    assert_eq!(prune(None), [2, 0, 0, 1]);
}
