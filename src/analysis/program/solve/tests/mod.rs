//! Verdicts against brute force on random models, and against reasoning by hand on small ones.

mod named;
mod oracle;
mod random;

use self::oracle::{Stepper, shortest};
use self::random::Writer;
use super::*;
use crate::frontend::lustre::Lustre;
use crate::ir::Number;
use crate::support::rng::Rng;
use crate::{Criterion, Status};

/// How many random models each test tries. `MCDC_MODELS` in the environment multiplies it.
fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("MCDC_MODELS").map_or(1, |factor| factor.parse().unwrap())
}

fn parse(text: &str) -> Program {
    Lustre::new("test.lus", text).parse().unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn asking(criterion: Criterion) -> Options {
    Options::new().criteria([criterion])
}

#[test]
fn verdicts_are_those_of_a_search_of_all_states() {
    let criteria = Criterion::OF_PROGRAMS.iter().copied().filter(|it| *it != Criterion::Observable);
    let mut counts = [0; 2];
    for seed in seeds(40) {
        let (text, options) = (Writer::model(seed, false), Options::new().criteria(criteria.clone()));
        let mut model = parse(&text).0.model.clone();
        // A front end for C will have operators that skip.
        model.strict = seed % 5 != 1;
        let (program, options) = (Program::new(model), options.distinct(seed % 5 == 2));
        let (machine, analysis) = (&*program.0, program.analyze(&options).unwrap());
        let coverage = CoverageModel::new(machine, &options).unwrap();
        for (at, (coverpoint, found)) in coverage.coverpoints.iter().zip(analysis.decisions()).enumerate() {
            let requirements: Vec<_> =
                coverage.targets[coverpoint.targets.clone()].iter().map(|it| &it.objective.requirement).collect();
            let mut stepper = Stepper::new(machine);
            let expected = if at < machine.decisions().len() {
                oracle::is_feasible(machine, at, &coverpoint.shape, &requirements)
            } else {
                let breaks = shortest(machine, stepper.starts(), |state, inputs| {
                    let next = stepper.step(state, inputs);
                    let is_false = stepper.simulator.truth(machine.properties[0]) == Some(false);
                    (next.is_some() && is_false, next.into_iter().collect())
                });
                vec![breaks.is_some()]
            };
            for (obligation, is_feasible) in found.obligations().iter().zip(expected) {
                let status = if is_feasible { Status::Feasible } else { Status::Infeasible };
                assert_eq!(
                    (obligation.status(), obligation.is_covered()),
                    (status, is_feasible),
                    "{}\n{text}",
                    obligation.id()
                );
                counts[usize::from(is_feasible)] += 1;
            }
        }
        let covered = |tests: &[Sequence]| {
            let measured = program.measure(tests, &options.clone().effort(0.0)).unwrap();
            measured.obligations().filter(|it| it.is_covered()).count()
        };
        let (tests, all) = (analysis.tests(), analysis.obligations().filter(|it| it.is_covered()).count());
        assert_eq!(covered(tests), all, "{text}");
        assert!(tests.is_empty() || covered(&tests[1..]) < all, "{text}");
        assert!(analysis.lower_bound() <= tests.len());
    }
    assert!(counts.iter().all(|count| *count > 500), "{counts:?}");
}

#[test]
fn observed_effects_are_those_of_a_search_of_all_states() {
    let (options, mut counts) = (asking(Criterion::Observable), [0; 4]);
    for seed in seeds(25) {
        let text = Writer::model(seed, false);
        let program = parse(&text);
        let (machine, analysis) = (&*program.0, program.analyze(&options).unwrap());
        let (coverage, pool) = (CoverageModel::new(machine, &options).unwrap(), Pool::new(&program, &options).unwrap());
        for (at, (target, obligation)) in coverage.targets.iter().zip(analysis.obligations()).enumerate() {
            let (shape, requirement) = (&coverage.coverpoints[target.coverpoint].shape, &target.objective.requirement);
            let length = oracle::observes(machine, target.coverpoint, shape, requirement, false);
            let (status, id) = (if length.is_some() { Status::Feasible } else { Status::Infeasible }, obligation.id());
            assert_eq!((obligation.status(), pool.statuses[at]), (status, status), "{id}\n{text}");
            let Some(length) = length else {
                counts[0] += 1;
                continue;
            };
            let own = pool.tests.iter().filter(|test| test.steps.len() <= length && pool.covered_by(test).contains(at));
            assert_eq!(own.map(|test| test.steps.len()).min(), Some(length), "{id}\n{text}");
            match oracle::observes(machine, target.coverpoint, shape, requirement, true) {
                None => assert!(obligation.is_optimistic(), "{id}\n{text}"),
                Some(confirmed) => assert!(!obligation.is_optimistic() || confirmed > length + 4, "{id}\n{text}"),
            }
            counts[1 + usize::from(obligation.is_optimistic())] += 1;
            counts[3] += usize::from(length > 1);
        }
    }
    assert!(counts.iter().all(|count| *count > 10), "{counts:?}");
}

#[test]
fn fewer_long_tests_than_the_lower_bound_never_cover_all() {
    let mut above_one = 0;
    for seed in seeds(40) {
        let (program, options) = (parse(&Writer::model(seed, false)), asking(Criterion::Masking));
        let (machine, analysis) = (&*program.0, program.analyze(&options).unwrap());
        if analysis.lower_bound() < 2 {
            continue;
        }
        let (coverage, mut stepper) = (CoverageModel::new(machine, &options).unwrap(), Stepper::new(machine));
        let mut rng = Rng::new(seed);
        let feasible = analysis.obligations().filter(|it| it.is_covered()).count();
        for _ in 0..10 {
            let draw = |_| coverage.replay(random_test(&mut stepper, &mut rng, 60, &[-1, 0, 1])).unwrap();
            let replays: Vec<_> = (1..analysis.lower_bound()).map(draw).collect();
            let all: Vec<usize> = (0..replays.len()).collect();
            assert!(
                (0..coverage.targets.len()).filter(|at| coverage.covering_steps(*at, &replays, &all).is_some()).count()
                    < feasible
            );
        }
        above_one += 1;
    }
    assert!(above_one > 2, "{above_one}");
}

/// Up to so many valid steps, in which `n` has one of these values.
fn random_test(stepper: &mut Stepper<'_>, rng: &mut Rng, steps: usize, numbers: &[i128]) -> Sequence {
    stepper.simulator.restart(&[]).unwrap();
    let mut draw = |values: &[i128]| Number::Int(values[rng.next_u32() as usize % values.len()]);
    let steps = (0..steps).map(|_| vec![draw(&[0, 1]), draw(&[0, 1]), draw(numbers)]);
    Sequence { steps: steps.filter(|inputs| stepper.simulator.step(inputs).is_ok()).collect(), ..Sequence::default() }
}

#[test]
fn no_test_with_huge_integers_meets_what_is_infeasible_at_any_width() {
    const NUMBERS: [i128; 13] = [0, 1, -1, 2, -2, 3, 63, -64, 1000, -999, 1 << 40, (1 << 40) + 1, -(1 << 40)];
    let criteria = [Criterion::Masking, Criterion::MaskingBoundary, Criterion::Observable];
    let (options, mut proved) = (Options::new().criteria(criteria).effort(0.01), 0);
    for seed in seeds(12) {
        let text = Writer::model(seed, true);
        let program = parse(&text);
        let (coverage, analysis) =
            (CoverageModel::new(&program.0, &options).unwrap(), program.analyze(&options).unwrap());
        let (mut stepper, mut rng) = (Stepper::new(&program.0), Rng::new(seed));
        let draw = |_| coverage.replay(random_test(&mut stepper, &mut rng, 12, &NUMBERS)).unwrap();
        let (replays, all): (Vec<_>, Vec<_>) = ((0..100).map(draw).collect(), (0..100).collect());
        for (at, obligation) in analysis.obligations().enumerate() {
            let Some(reason) = obligation.reason() else { continue };
            assert_ne!(reason.shortfall(), Some(crate::Shortfall::Replay), "{}\n{text}", obligation.id());
            if obligation.status() == Status::Infeasible && reason.premises().is_empty() {
                assert_eq!(coverage.covering_steps(at, &replays, &all), None, "{}\n{text}", obligation.id());
                proved += 1;
            }
        }
    }
    assert!(proved > 100, "{proved}");
}

#[test]
fn variants_differ_just_when_a_search_of_both_finds_that_they_do() {
    let mut counts = [0; 2];
    for seed in seeds(25) {
        let text = Writer::model(seed, false);
        let program = parse(&text);
        let edits = [(" and ", " or "), (" or ", " xor "), (" < ", " <= "), (" + ", " div "), ("(0 ->", "(2 ->")];
        for (old, new) in edits {
            for (at, _) in text.match_indices(old).take(2) {
                let edited = [&text[..at], new, &text[at + old.len()..]].concat();
                let Ok(variant) = Lustre::new("test.lus", &edited).parse() else { continue };
                let (mut own, mut other) = (Stepper::new(&program.0), Stepper::new(&variant.0));
                let starts = own.starts().into_iter().zip(other.starts()).collect();
                let difference = shortest(&program.0, starts, |(a, b), inputs| {
                    let Some(a) = own.step(a, inputs) else { return (false, Vec::new()) };
                    let b = other.step(b, inputs).filter(|_| own.outputs() == other.outputs());
                    (b.is_none(), b.map(|b| (a, b)).into_iter().collect())
                });
                match (distinguish(&program, &variant, None, &Options::new().budget()).unwrap(), difference) {
                    (Distinction::Equivalent(_), None) => counts[0] += 1,
                    (Distinction::Differs(test), Some(least)) if test.steps.len() >= least => counts[1] += 1,
                    wrong => panic!("{wrong:?}\n{text}\n{edited}"),
                }
            }
        }
    }
    assert!(counts.iter().all(|count| *count > 20), "{counts:?}");
}
