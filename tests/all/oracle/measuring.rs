//! Compares measurements with brute force.

use std::collections::BTreeSet;

use mcdc::measure::Measurement;
use mcdc::{Criterion, Status, Value};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::oracle::model::{DECLARATIONS, Inputs, Key, Model, NAMES, Run, all_inputs};
use crate::oracle::{can_cover, cases, covers, key, replay};

const ON_VECTORS: &[Criterion] = &[
    Criterion::Masking,
    Criterion::UniqueCause,
    Criterion::UniqueCauseMasking,
    Criterion::Condition,
    Criterion::Mumcut,
];

fn draw(model: &Model, picks: &[Index]) -> (Vec<Inputs>, Vec<Run>) {
    let valid: Vec<_> = all_inputs().filter_map(|inputs| Some((inputs, model.run(&inputs)?))).collect();
    picks.iter().filter(|_| !valid.is_empty()).map(|pick| pick.get(&valid).clone()).unzip()
}

fn named(inputs: Inputs) -> impl Iterator<Item = (&'static str, Value)> {
    NAMES.into_iter().zip(inputs.map(Value::from))
}

fn picks(most: usize) -> impl Strategy<Value = Vec<Index>> {
    prop::collection::vec(any::<Index>(), 0..=most)
}

/// Whether fewer than `count` of the runs after the first `given` complete those.
fn fewer_suffice(model: &Model, keys: &[Key], runs: &[Run], given: usize, count: usize) -> bool {
    let ways: Vec<Vec<_>> = keys.iter().map(|key| model.ways(*key, runs).collect()).collect();
    count > 0 && can_cover(&ways, &BTreeSet::from_iter(0..given), count - 1, &mut 20_000) == Some(true)
}

/// Checks all that a measurement of these runs claims.
fn check(model: &Model, measurement: &Measurement, runs: &[Run]) {
    let (mut covered, mut feasible) = (Vec::new(), Vec::new());
    for obligation in measurement.obligations() {
        let key = key(obligation);
        assert_eq!(obligation.is_covered(), covers(model, &[key], runs), "{key:?}");
        let status = if covers(model, &[key], &model.runs) { Status::Feasible } else { Status::Infeasible };
        assert_eq!(obligation.status(), status, "{key:?}");
        let cited: Vec<&Run> = obligation.tests().iter().map(|row| &runs[*row]).collect();
        assert!(cited.is_empty() || model.meets(key, &cited), "{key:?}");
        covered.extend(obligation.is_covered().then_some(key));
        feasible.extend((status == Status::Feasible).then_some(key));
    }
    assert_eq!((measurement.coverage().covered(), measurement.coverage().feasible()), (covered.len(), feasible.len()));
    for (row, run) in measurement.rows().zip(runs) {
        assert_eq!((&row.conditions().collect(), row.outcome()), (&run.vector, run.outcome));
        let others = [&runs[..row.index()], &runs[row.index() + 1..]].concat();
        assert_eq!(row.is_redundant(), covers(model, &covered, &others), "{row:?}");
    }

    let subset: Vec<Run> = measurement.subset().iter().map(|row| runs[*row].clone()).collect();
    assert!(covers(model, &covered, &subset));
    assert_eq!(measurement.subset_lower_bound(), subset.len());
    assert!(!fewer_suffice(model, &covered, runs, 0, subset.len()));

    let added = replay(model, measurement.to_add());
    assert!(covers(model, &feasible, &[runs, &added].concat()));
    assert!(measurement.lower_bound() <= added.len());
    assert!(!fewer_suffice(model, &feasible, &[runs, &model.runs].concat(), runs.len(), measurement.lower_bound()));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn rows_of_inputs_agree_with_brute_force(case in cases(Criterion::OF_DECISIONS, 2), picks in picks(14)) {
        let (model, decision) = (case.model(), case.decision());
        // A decision made of constants has no inputs to give.
        prop_assume!(!decision.variables().is_empty());
        let (rows, runs) = draw(&model, &picks);
        let mut recorder = decision.measure(&case.options());
        for (inputs, run) in rows.iter().zip(&runs) {
            prop_assert_eq!(recorder.add_inputs(named(*inputs)).unwrap(), run.outcome);
        }
        for invalid in all_inputs().filter(|inputs| model.run(inputs).is_none()).step_by(7) {
            prop_assert!(recorder.add_inputs(named(invalid)).is_err());
        }
        let measurement = recorder.finish();
        prop_assert_eq!(measurement.rows().len(), rows.len());
        check(&model, &measurement, &runs);
    }

    #[test]
    fn just_the_attainable_vectors_are_taken(case in cases(ON_VECTORS, 2), picks in picks(10)) {
        let (model, decision) = (case.model(), case.decision());
        let runs = draw(&model, &picks).1;
        let mut recorder = decision.measure(&case.options());
        for run in &runs {
            prop_assert_eq!(recorder.add_vector(&run.vector).unwrap(), run.outcome);
            for (at, entry) in (0..run.vector.len()).flat_map(|at| [None, Some(false), Some(true)].map(|it| (at, it))) {
                let mut changed = run.vector.clone();
                changed[at] = entry;
                let is_attainable = model.runs.iter().any(|each| each.vector == changed);
                prop_assert!(is_attainable || recorder.add_vector(&changed).is_err(), "{:?}", changed);
            }
        }
        check(&model, &recorder.finish(), &runs);
    }

    #[test]
    fn credit_holds_for_every_value_that_is_left_out(
        case in cases(Criterion::OF_DECISIONS, 3),
        pick in any::<Index>(),
        is_left_out in [0.3; 6].map(prop::bool::weighted),
    ) {
        let model = case.model();
        let assumption = case.assumption.as_ref().map(|leaf| format!("assume {leaf}\n")).unwrap_or_default();
        let decision: mcdc::Decision = format!("{DECLARATIONS}{assumption}{}", case.tree).parse().unwrap();
        let Some(given) = draw(&model, &[pick]).0.pop() else { return Ok(()) };
        let is_input = |name: &str| decision.variables().iter().any(|variable| variable.name() == name);
        let inputs = named(given).zip(is_left_out).filter(|((name, _), is_left_out)| is_input(name) && !is_left_out);
        let mut recorder = decision.measure(&case.options());
        if recorder.add_inputs(inputs.map(|(input, _)| input)).is_err() {
            return Ok(());
        }
        let measurement = recorder.finish();
        let vector: Vec<_> = measurement.row(0).unwrap().conditions().collect();
        let is_alike = |inputs: &Inputs| (0..6).all(|at| is_left_out[at] || inputs[at] == given[at]);
        for inputs in all_inputs().filter(is_alike).filter(|inputs| model.allows(inputs)) {
            let run = model.run(&inputs).unwrap();
            prop_assert_eq!(&run.vector, &vector);
            for obligation in measurement.obligations().iter().filter(|it| it.is_covered()) {
                prop_assert!(model.meets(key(obligation), &[&run]), "{:?} with {:?}", key(obligation), inputs);
            }
        }
    }
}
