//! The promises under faults, and whether the checker would notice them broken.

use flashsale_tests::{
    call::Bug,
    simulation::campaign::{in_parallel, random, systematic},
};

use crate::support::*;

#[test]
fn dozens_of_seeds_keep_every_promise() {
    let _machine = MACHINE.blocking_lock();
    let runs = in_parallel(0..36, |seed| (seed, random(seed, None)));
    let failures: Vec<_> = runs.iter().filter_map(|(seed, run)| run.failure(*seed)).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(runs.iter().map(|(_, run)| run.injected_faults).sum::<u64>() > 5000);
    assert!(runs.iter().map(|(_, run)| run.orders).sum::<usize>() > 200);
}

#[test]
fn one_seed_gives_one_history() {
    let [first, other, again] = [3, 4, 3].map(|seed| random(seed, None).history);
    assert_eq!(first, again);
    assert_ne!(first, other);
}

#[test]
fn the_checker_catches_every_planted_bug() {
    let _machine = MACHINE.blocking_lock();
    let bugs = [
        (Bug::NoStockCondition, &["oversold"][..]),
        (Bug::NoHoldCondition, &["a second order"]),
        (Bug::NoVersionCondition, &["money dropped", "ended twice", "went back"]),
        (Bug::HoldsNeverSwept, &["never written"]),
    ];
    in_parallel(bugs.into_iter(), |(bug, symptoms)| {
        let shows = |violation: &String| symptoms.iter().any(|symptom| violation.contains(symptom));
        assert!(
            (0..36).any(|seed| random(seed, Some(bug)).violations.iter().any(shows)),
            "{bug:?} went unnoticed"
        );
    });
}

#[test]
fn each_call_in_an_orders_life_can_fail_lose_its_answer_or_repeat() {
    let _machine = MACHINE.blocking_lock();
    let (clean, steps) = systematic(None);
    assert_eq!((clean.orders, clean.violations), (4, vec![]));
    assert!(steps.len() > 30, "{steps:#?}");
    // Three in a row outlast the SDK's own retries.
    let faults = [
        (Fault::Fail, 3),
        (Fault::LoseAnswer, 1),
        (Fault::LoseAnswer, 3),
        (Fault::Repeat, 1),
        (Fault::KillAfter, 1),
    ];
    let strikes =
        steps.iter().flat_map(|step| faults.map(|(fault, times)| (step.clone(), fault, times)));
    in_parallel(strikes, |strike| {
        let (run, _) = systematic(Some(strike.clone()));
        assert_eq!(run.violations, [""; 0], "{strike:?}");
        assert!(run.injected_faults > 1, "{strike:?} never struck");
    });
}
