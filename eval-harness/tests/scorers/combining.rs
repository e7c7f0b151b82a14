//! Combinators, thresholds and names.

use eval_harness::Outcome::{Fail, NotEarned, Pass, Unknown};
use eval_harness::prelude::*;

use crate::assert_all;

#[test]
fn a_verdict_needs_no_guess_at_an_unknown() {
    let (pass, fail, unknown) = (Score::pass, || Score::fail("no"), || Score::unknown("?"));
    assert_all(
        Unknown,
        [
            not(unknown()),
            all([pass(), unknown()]),
            any([fail(), unknown()]),
            all([]),
            any([]),
            weighted([]),
            weighted([(9.0, pass()), (1.0, unknown())]),
            weighted([(f64::NAN, pass())]),
            held_back(pass(), unknown()),
            all([fail(), pass(), unknown()]).threshold(0.3),
            pass().threshold(0.0),
        ],
    );
    assert_all(
        Unknown,
        [f64::NAN, f64::INFINITY, -0.1, 1.1].map(|value| Score::graded(value, "x")),
    );
    assert_all(Pass, [any([unknown(), pass()]), not(fail()), held_back(pass(), pass())]);
    assert_all(Fail, [all([unknown(), fail()]), not(pass()), held_back(fail(), pass())]);
    let unearned = || held_back(pass(), fail());
    assert_all(
        NotEarned,
        [not(unearned()), all([pass(), unearned()]), weighted([(9.0, pass()), (1.0, unearned())])],
    );
}

#[test]
fn named_parts_follow_their_threshold() {
    let style = Score::graded(0.6, "tone").named("style").threshold(0.5);
    let score = all([style, Score::fail("no").named("facts")]).named("reply");
    let parts: Vec<_> = score.parts().collect();
    assert_eq!(parts, [("reply", Fail), ("reply.style", Pass), ("reply.facts", Fail)]);
    assert_eq!(score.reason(), "reply: facts: no");
}
