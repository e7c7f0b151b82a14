//! Whether a case protects a piece of its prompt.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::*;
use crate::score::{Score, all};

/// How the first of `count` cases to be proven worse got worse. `attempt` is given the case, and
/// whether the piece is there.
fn catch(count: usize, mut attempt: impl FnMut(usize, bool) -> Ended) -> Option<String> {
    let (gate, mut suspicions) = (gate(&cases(count, 1, 1), None), 0);
    (0..count).find_map(|case| {
        let suspicion = gate.suspicion(case, &[&attempt(case, true)], &[&attempt(case, false)])?;
        suspicions += 1;
        let mut made = Vec::new();
        loop {
            made.push([attempt(case, true), attempt(case, false)]);
            let pairs: Vec<_> = made.iter().map(<[Ended; 2]>::each_ref).collect();
            if let Some(is_proven) =
                suspicion.is_proven(&pairs, gate.level_of_suspicion(suspicions))
            {
                return is_proven.then(|| suspicion.describe(&pairs));
            }
        }
    })
}

/// The share of 1,000 pieces that are caught, if `chance` is that of a pass.
fn caught(count: usize, chance: impl Fn(usize, bool) -> f64) -> f64 {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let mut attempt = |case, has_piece| verdict(random.random_bool(chance(case, has_piece)));
    (0..1000).filter_map(|_| catch(count, &mut attempt)).count() as f64 / 1000.0
}

#[test]
fn luck_catches_under_one_piece_in_twenty_however_many_cases_are_flaky() {
    for (count, chance) in [(1, 0.8), (4, 0.8), (40, 0.8), (200, 0.8), (40, 0.5)] {
        let wrong = caught(count, |_, _| chance);
        println!("{count} cases that pass {chance}: {wrong}");
        assert!(wrong < 0.05, "{count} cases that pass {chance}: {wrong}");
    }
}

#[test]
fn a_flaky_case_still_catches_what_it_protects() {
    // One time in five its recorded attempt is a failure, which protects nothing.
    let found = caught(4, |case, has_piece| if case == 0 && !has_piece { 0.0 } else { 0.8 });
    println!("{found}");
    assert!(found > 0.75, "{found}");
}

#[test]
fn a_value_or_a_part_is_worse_as_the_gate_has_it() {
    let either = |with: Score, without: Score| {
        catch(1, |_, has_piece| Ended::made_up(if has_piece { &with } else { &without }, 1, None))
    };
    let graded = |value| Score::graded(value, "").threshold(0.1);
    assert_eq!(either(graded(0.9), graded(0.85)), None);
    assert_eq!(either(graded(0.5), graded(0.9)), None);
    let fallen = either(graded(0.9), graded(0.5)).unwrap();
    assert_eq!(fallen, "its value reached 0.70 in 4/4 with the piece, and 0/4 without");

    let known_failure = |safe: Score| all([Score::fail("").named("right"), safe.named("safe")]);
    let lost = either(known_failure(Score::pass()), known_failure(Score::fail(""))).unwrap();
    assert!(lost.contains("4/4 with the piece, and 0/4 without"), "{lost}");
}

#[test]
fn a_deep_entry_outweighs_an_unlucky_recording() {
    let cases = cases(1, 1, 10);
    let baseline = accept(&cases, None, None, |_, index| verdict(index > 0)).unwrap();
    assert!(!gate(&cases, None).could_fall(0, &[&verdict(false)]));
    assert!(gate(&cases, Some(&baseline)).could_fall(0, &[&verdict(false)]));
}
