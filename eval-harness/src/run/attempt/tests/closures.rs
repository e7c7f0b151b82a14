//! Recorded closures, pinned values and fixtures.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::value::to_raw_value;

use super::*;
use crate::calls::{Mask, Price};
use crate::run::Fixture;
use crate::{Unknown, Usage};

#[test]
fn a_closure_runs_only_live_and_its_usage_is_replayed() {
    let (project, runs) = (Project::new(), AtomicUsize::new(0));
    let usage = Usage::tokens(7, 3).cost(0.25);
    let code = |attempt: &Attempt| {
        attempt.recorded(("model", 1), || {
            attempt.usage(usage);
            Ok::<_, ()>((runs.fetch_add(1, SeqCst), ask(attempt, "inner", 4)))
        })
    };
    assert_has(&unknown(project.replay().attempt(code)), "--live");
    for run in [project.live(), project.replay(), project.live()] {
        let (value, traced) = run.attempt(code);
        assert_eq!((value, traced.usage, traced.calls.len()), (Ok((0, Some(4))), Some(usage), 1));
    }
    assert_eq!(runs.into_inner(), 1);
}

#[cfg(feature = "async")]
#[test]
fn an_async_closure_shares_the_store_and_can_be_spawned() {
    let project = Project::new();
    let live = project.live().attempt(|attempt| {
        let (attempt, runtime) = (attempt.clone(), &crate::run::runtime::RUNTIME);
        let task = runtime.spawn(async move {
            let call = async || {
                tokio::task::yield_now().await;
                attempt.usage(Usage::tokens(1, 2));
                Ok::<_, ()>(5)
            };
            attempt.recorded_async("key", call).await
        });
        runtime.block_on(task).unwrap()
    });
    assert_eq!(resolved(live), Ok(5));
    let (value, traced) = project.replay().attempt(|attempt| ask(attempt, "key", 6));
    assert_eq!((value, traced.usage), (Some(5), Some(Usage::tokens(1, 2))));
}

#[test]
fn an_error_or_a_value_that_cannot_be_read_back_is_never_recorded() {
    let project = Project::new();
    let fail = |attempt: &Attempt| attempt.recorded("key", || Err::<u32, _>("no GPU"));
    assert_has(&unknown(project.live().attempt(fail)), "no GPU");
    let nan = project.live().attempt(|attempt| attempt.recorded("key", || Ok::<_, ()>(f64::NAN)));
    assert_has(&unknown(nan), "read back");
    assert_eq!(project.recorded_calls(), 0);
    resolved(project.live().attempt(|attempt| (fail(attempt).ok(), ask(attempt, "key", 2))));
    assert_eq!(resolved(project.replay().attempt(|attempt| ask(attempt, "key", 3))), Some(2));
    let as_text = |attempt: &Attempt| attempt.recorded("key", || Ok::<_, ()>("two".to_owned()));
    assert_has(&unknown(project.replay().attempt(as_text)), "another type");
    assert_eq!(resolved(project.live().attempt(as_text)).unwrap(), "two");
}

#[test]
fn a_closure_that_hangs_is_unknown_and_frees_its_permit() {
    let mut project = Project::new();
    (project.timeout, project.settings.caps.concurrent) = (Duration::from_millis(400), 1);
    let run = project.live();
    let attempt = run.begin("case", 0);
    let hung = attempt.clone();
    std::thread::spawn(move || {
        hung.recorded("key", || -> Result<u32, ()> {
            loop {
                std::thread::park();
            }
        })
    });
    while !attempt.trace().is_overdue() {
        std::thread::sleep(Duration::from_millis(5));
    }

    assert_has(&unknown(perform(&attempt, |_| ())), "no reply within");
    assert_eq!(resolved(run.case("next", |attempt| ask(attempt, "other", 1))), Some(1));
    // Another closure's answer says nothing of this one.
    assert!(run.context.calls.blame_timeouts().unwrap().is_empty());
    assert_has(&unknown(project.replay().attempt(|at| ask(at, "key", 1))), "no recording");
}

#[test]
fn a_call_that_waits_for_its_turn_when_the_run_is_interrupted_leaves_no_recording() {
    let mut project = Project::new();
    project.settings.caps.per_minute = Some(1);
    let run = project.live();
    resolved(run.case("first", |attempt| ask(attempt, "key", 1)));
    let attempt = run.begin("second", 0);
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| ask(&attempt, "key", 2));
        while !attempt.0.has_called() {
            std::thread::yield_now();
        }
        attempt.trace().abandon();
        assert_eq!(waiting.join().unwrap(), None);
    });
    assert_eq!(project.recorded_calls(), 1);
}

#[test]
fn a_pinned_value_is_made_once() {
    let project = Project::new();
    let pin = |first: u32| move |at: &Attempt| (at.pinned("now", || first), at.pinned("now", || 0));
    assert_has(&unknown(project.replay().attempt(pin(1))), "the pinned value `now`");
    assert_eq!(resolved(project.live().attempt(pin(2))), (2, 2));
    assert_eq!(resolved(project.replay().attempt(pin(3))), (2, 2));
}

#[test]
fn live_asks_again_for_the_replies_on_which_an_attempt_ended_unknown() {
    let project = Project::new();
    let both = |value| {
        move |attempt: &Attempt| {
            let output = ask(attempt, "system", value);
            attempt.trace().begin_scoring(to_raw_value(&output).unwrap());
            (output, ask(&attempt.for_scorer(), "judge", value))
        }
    };
    let again =
        |attempt: Attempt, outcome| attempt.asking_again(&perform(&attempt, both(1)).1, outcome);
    assert!(again(project.live().begin("case", 0), Outcome::Unknown).is_none(), "just asked");
    assert!(again(project.replay().begin("case", 0), Outcome::Unknown).is_none());
    assert!(again(project.live().begin("case", 0), Outcome::Fail).is_none());
    let second = again(project.live().begin("case", 0), Outcome::Unknown).unwrap();
    assert_eq!(resolved(perform(&second, both(2))), (Some(1), Some(2)));
    assert_eq!(resolved(project.replay().attempt(both(3))), (Some(1), Some(2)));
}

#[test]
fn a_damaged_or_newer_recording_is_bad_input_with_file_and_line() {
    let project = Project::new();
    resolved(project.live().attempt(|attempt| ask(attempt, "question", 1)));
    let (file, good) = (project.files().remove(0), project.recorded_text());
    for (old, new, message) in [
        ("\"reply\"", "\"replied\"", ".jsonl:2: this recording is damaged"),
        ("\"version\":2", "\"version\":3,\"new\":0", ".jsonl:1: its format is version 3"),
    ] {
        std::fs::write(&file, good.replace(old, new)).unwrap();
        let run = project.live();
        unknown(run.attempt(|attempt| ask(attempt, "question", 2)));
        assert_has(&run.context.calls.check().unwrap_err().to_string(), message);
        assert_eq!(project.recorded_text(), good.replace(old, new));
    }
}

#[test]
fn bad_settings_are_refused() {
    let refused = |change: fn(&mut CallSettings)| {
        let mut settings = CallSettings::default();
        change(&mut settings);
        Calls::new(&settings, Store::default(), None).err().unwrap().to_string()
    };
    assert_has(&refused(|s| s.masks.push(Mask::Pointer("id".into()))), "not a JSON pointer");
    assert_has(&refused(|s| s.masks.push(Mask::Regex("(".into()))), "reg");
    assert_has(&refused(|s| s.caps.concurrent = 0), "at least 1");
    assert_has(&refused(|s| s.prices.insert("m", Price::per_million(f64::NAN, 1.0))), "NaN");
}

#[test]
fn a_fixture_is_built_once_outside_every_cases_time_and_cost() {
    let mut project = Project::new();
    project.timeout = Duration::from_millis(300);
    let fixture = Fixture::new("index");
    static BUILDS: AtomicUsize = AtomicUsize::new(0);
    let build = |setup: &Attempt| {
        BUILDS.fetch_add(1, SeqCst);
        std::thread::sleep(Duration::from_millis(400));
        setup.usage(Usage::tokens(9, 9));
        ask(setup, "embed", 7).ok_or("no embedding")
    };
    let run = project.live();
    std::thread::scope(|scope| {
        for case in ["a", "b", "c"] {
            let (run, fixture) = (&run, &fixture);
            scope.spawn(move || {
                let (value, traced) =
                    run.case(case, |attempt| fixture.get(attempt, build).copied());
                assert_eq!((value, traced.usage, traced.calls.len()), (Ok(7), None, 1));
                assert_eq!(traced.overruled, None);
            });
        }
    });
    assert_eq!((BUILDS.load(SeqCst), project.recorded_calls()), (1, 1));
    let replayed = project.replay().attempt(|at| Fixture::new("index").get(at, build).copied());
    assert_eq!(resolved(replayed), Ok(7));
}

#[test]
fn a_fixture_that_cannot_be_built_makes_every_user_unknown() {
    type Build = fn(&Attempt) -> Result<(), Unknown>;
    let builds: [(Build, _); 4] = [
        (|_| Err(Unknown::new("no disk")), "no disk"),
        (|_| panic!("no luck"), "no luck"),
        (|setup| ask(setup, "embed", 1).map(drop).ok_or(Unknown::new("no vector")), "no recording"),
        (
            |_| loop {
                std::thread::park()
            },
            "no result in 500ms",
        ),
    ];
    for (build, why) in builds {
        let (project, fixture) =
            (Project::new(), Fixture::new("index").timeout(Duration::from_millis(500)));
        for case in ["a", "b"] {
            assert_has(
                &unknown(project.replay().case(case, |at| fixture.get(at, build).is_ok())),
                why,
            );
        }
    }
}

#[test]
fn a_call_belongs_to_its_handle_and_not_to_the_moment() {
    use crate::record::Stage::{Scorer, System};
    let (_, traced) = Project::new().live().attempt(|attempt| {
        ask(&attempt.for_scorer(), "early", 1);
        attempt.trace().begin_scoring(to_raw_value(&1).unwrap());
        ask(attempt, "late", 1)
    });
    assert_eq!([traced.calls[0].stage, traced.calls[1].stage], [Scorer, System]);
}

#[test]
fn a_miss_has_a_cause_that_a_fixture_passes_on() {
    use crate::record::Cause;
    let project = Project::new();
    resolved(project.live().attempt(|attempt| ask(attempt, "on 2031-04-09", 1)));
    let cause = |key| project.replay().attempt(|attempt| ask(attempt, key, 1)).1.cause;
    assert_eq!(cause("on 2031-04-10"), Some(Cause::VolatileRequest));
    assert_eq!(cause("on Monday"), Some(Cause::NoRecording));
    let build = |setup: &Attempt| ask(setup, "embed", 1).ok_or(());
    let (_, traced) = project.replay().attempt(|at| Fixture::new("index").get(at, build).is_ok());
    assert_eq!(traced.cause, Some(Cause::NoRecording));
}

#[test]
fn a_detached_attempt_makes_each_call_and_tells_what_it_saw() {
    for value in [1, 2] {
        assert_eq!(ask(&Attempt::detached(), "key", value), Some(value));
    }
    let attempt = Attempt::detached_as(Some("next"), 3);
    attempt.log("hello");
    attempt.usage(Usage::tokens(2, 1));
    assert!(attempt.recorded("key", || Err::<u32, _>("no GPU")).is_err());
    let observed = attempt.observed();
    assert_eq!((attempt.variant(), attempt.index()), (Some("next"), 3));
    assert_eq!((&*observed.log, observed.usage), ("hello\n", Some(Usage::tokens(2, 1))));
    assert_has(&observed.unknown.unwrap(), "no GPU");
}
