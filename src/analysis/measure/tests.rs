//! Measurements of many rows against the definitions. Under test the hash filter and the list of pairs have low limits,
//! which these cross.

use crate::ir::{Replayer, Requirement, Witness};
use crate::support::rng::Rng;
use crate::{Criterion, Decision, Options, Value};

fn expression(rng: &mut Rng, conditions: usize) -> String {
    if conditions == 1 {
        return format!("v{}", rng.next_u32() % 12);
    }
    let left = 1 + rng.next_u32() as usize % (conditions - 1);
    let operator = ["&&", "||", "xor"][rng.next_u32() as usize % 3];
    format!("({} {operator} {})", expression(rng, left), expression(rng, conditions - left))
}

fn is_met(requirement: &Requirement, rows: &[&Witness]) -> bool {
    match requirement {
        Requirement::Single(single) => rows.iter().any(|row| single.is_met_by(row)),
        Requirement::Pair(pair) => {
            rows.iter().any(|one| rows.iter().any(|other| pair.is_met_by(&one.trace, &other.trace)))
        }
    }
}

#[test]
fn many_rows_agree_with_the_definitions() {
    let mut rng = Rng::new(1);
    for case in 0..60 {
        let decision: Decision = expression(&mut rng, if case % 10 == 9 { 70 } else { 9 }).parse().unwrap();
        let criterion = [Criterion::UniqueCause, Criterion::UniqueCauseMasking, Criterion::Masking][case % 3];
        // A low effort leaves most rows out of the pool.
        let options = Options::new().criteria([criterion]).strict(case % 2 == 0).effort([1.0, 0.002][case / 30]);
        let mut recorder = decision.measure(&options);
        let (shape, objectives) = (recorder.shape.clone(), recorder.objectives.clone());
        let mut rows = Vec::new();
        for _ in 0..60 {
            let inputs = decision.variables().iter().map(|it| (it.name(), Value::Bool(rng.next_u32() & 1 == 1)));
            recorder.add_inputs(inputs).unwrap();
            let inputs = (0..decision.variables().len()).map(|at| recorder.store.input(rows.len(), at));
            rows.push(Replayer::new(&shape).replay(inputs.collect()).unwrap());
        }
        let measurement = recorder.finish();
        let met_by = |is_kept: &dyn Fn(usize) -> bool| -> Vec<bool> {
            let kept: Vec<&Witness> = (0..rows.len()).filter(|at| is_kept(*at)).map(|at| &rows[at]).collect();
            objectives.iter().map(|objective| is_met(&objective.requirement, &kept)).collect()
        };
        let covered: Vec<bool> = measurement.obligations().iter().map(|it| it.is_covered()).collect();
        let (text, subset) = (decision.text(), measurement.subset());
        assert_eq!(covered, met_by(&|_| true), "{text}");
        assert_eq!(covered, met_by(&|at| subset.contains(&at)), "{text}");
        assert!(measurement.subset_lower_bound() <= subset.len(), "{text}");
        for &row in subset {
            assert_ne!(covered, met_by(&|at| at != row && subset.contains(&at)), "{text}");
            assert_eq!(measurement.row(row).unwrap().is_redundant(), covered == met_by(&|at| at != row), "{text}");
        }
        assert!(measurement.rows().all(|row| row.is_redundant() || subset.contains(&row.index())), "{text}");
    }
}
