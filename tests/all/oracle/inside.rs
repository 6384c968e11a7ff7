//! What goes on inside one condition, against brute force: Boolean operands, and the distance between numbers.

use mcdc::{Criterion, Decision, Goal, Options, Status};
use proptest::prelude::*;

use crate::oracle::config;
use crate::oracle::model::{DECLARATIONS, Leaf, all_inputs, leaves, trees};
use crate::oracle::reader::Expression;

fn analyze(text: &str, options: Options) -> mcdc::Analysis {
    format!("{DECLARATIONS}{text}").parse::<Decision>().unwrap().analyze(&options)
}

fn status(is_feasible: bool) -> Status {
    if is_feasible { Status::Feasible } else { Status::Infeasible }
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn a_comparison_of_truth_values_has_the_outcomes_that_inputs_give(
        left in (1..=4_usize).prop_flat_map(trees),
        relation in prop::sample::select(&["==", "!=", "<", "<=", ">", ">="][..]),
        right in trees(1),
        guard in leaves(),
    ) {
        let text = format!("({left}) {relation} ({right}) && {guard}");
        let (analysis, expression) = (analyze(&text, Options::new().criteria([Criterion::Decision])), Expression::read(&text));
        for obligation in analysis.obligations() {
            let wanted = Some(obligation.goal() == Goal::True);
            let is_feasible = all_inputs().any(|inputs| expression.outcome(&inputs, false) == wanted);
            prop_assert_eq!(obligation.status(), status(is_feasible), "{}: {:?}", text, wanted);
        }
    }

    #[test]
    fn the_nearest_distance_is_the_least_that_inputs_give(leaf in leaves(), factor in 1..40_i64, offset in 0..90_i64) {
        let Leaf::Compare(_, left, right) = &leaf else { return Ok(()) };
        let text = format!("({left} - {right}) * {factor} > {offset}");
        let analysis = analyze(&text, Options::new().criteria([Criterion::Boundary]).nearest(true));
        for (goal, side) in [(Goal::Below, -1), (Goal::Above, 1)] {
            let distances = all_inputs().filter_map(|inputs| Some((leaf.difference(&inputs)? * factor - offset) * side));
            let least = distances.filter(|distance| *distance > 0).min();
            let obligation = analysis.obligations().iter().find(|it| it.goal() == goal).unwrap();
            let expected = (status(least.is_some()), least.filter(|it| *it > 1).map(|it| it as u128));
            prop_assert_eq!((obligation.status(), obligation.nearest()), expected, "{}: {:?}", text, goal);
        }
    }
}
