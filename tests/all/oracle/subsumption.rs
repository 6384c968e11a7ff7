//! Whether one criterion implies another, against trying every suite.

use std::collections::BTreeMap;

use mcdc::{Backend, Criterion, Decision, Goal, Options, Subsumption};
use proptest::test_runner::TestRunner;

use super::case::{Case, ON_DISTINCT, cases, covers, inputs_of, key, replay};
use super::config;
use super::model::{DECLARATIONS, Key, Model, Run, all_inputs};

/// With more kinds of test than this, there are too many suites to try.
const MOST_KINDS: usize = 14;

/// A criterion's view of a decision, with its feasible obligations.
struct Side {
    model: Model,
    feasible: Vec<Key>,
}

impl Side {
    fn new(case: &Case) -> Self {
        let model = case.model();
        let mut feasible = model.obligations(case.criteria[0]);
        feasible.retain(|key| covers(&model, &[*key], &model.runs));
        Self { model, feasible }
    }

    /// All that bears on what a run adds to a suite.
    fn kind(&self, run: &Run) -> (Vec<Option<bool>>, Vec<bool>) {
        let singles = self.feasible.iter().filter(|key| key.2 != Goal::Pair);
        (run.vector.clone(), singles.map(|key| self.model.meets(*key, &[run])).collect())
    }

    /// For each subset of the runs, as a bit mask, whether it meets every feasible obligation.
    fn adequate(&self, runs: &[Run]) -> Vec<bool> {
        let masks = |key: &Key| self.model.ways(*key, runs).map(|[one, other]| 1 << one | 1 << other).collect();
        let ways: Vec<Vec<usize>> = self.feasible.iter().map(masks).collect();
        (0..1 << runs.len()).map(|suite| ways.iter().all(|ways| ways.iter().any(|way| way & !suite == 0))).collect()
    }
}

fn by_brute_force(given: &Side, goals: &Side) -> Option<bool> {
    let runs = all_inputs().filter_map(|inputs| Some((given.model.run(&inputs)?, goals.model.run(&inputs)?)));
    let kinds: BTreeMap<_, _> = runs.map(|runs| ((given.kind(&runs.0), goals.kind(&runs.1)), runs)).collect();
    let (own, other): (Vec<Run>, Vec<Run>) = kinds.into_values().unzip();
    (own.len() <= MOST_KINDS).then(|| given.adequate(&own).iter().zip(goals.adequate(&other)).all(|(a, b)| !a || b))
}

/// Replays the suite that shows a "no".
fn check_suite(answer: &Subsumption, given: &Side, goals: &Side) {
    let own: Vec<Run> = answer.tests().iter().map(|test| given.model.run(&inputs_of(test)).unwrap()).collect();
    assert!(covers(&given.model, &given.feasible, &own));
    assert!((0..own.len()).all(|at| !covers(&given.model, &given.feasible, &[&own[..at], &own[at + 1..]].concat())));
    let runs = replay(&goals.model, answer.tests());
    let missed: Vec<Key> = goals.feasible.iter().copied().filter(|key| !covers(&goals.model, &[*key], &runs)).collect();
    assert!(!missed.is_empty());
    assert_eq!(Vec::from_iter(answer.missed().iter().map(|at| key(&answer.analysis().obligations()[*at]))), missed);
}

#[test]
fn answers_agree_with_trying_every_suite() {
    let tried = std::cell::RefCell::new([0; 2]);
    let strategy = (cases(Criterion::OF_DECISIONS, 1), proptest::sample::select(Criterion::OF_DECISIONS));
    let outcome = TestRunner::new(config(200)).run(&strategy, |(case, criterion)| {
        let distinct = case.distinct || ON_DISTINCT.contains(&case.criteria[0]);
        let (given, goals) =
            (Side::new(&Case { criteria: vec![criterion], distinct, ..case.clone() }), Side::new(&case));
        let mut expected = by_brute_force(&given, &goals);
        expected.into_iter().for_each(|is_implied| tried.borrow_mut()[usize::from(is_implied)] += 1);
        for &backend in Backend::ALL {
            let answer = case.decision().implied_by(criterion, &case.options().backend(backend));
            let is_implied = answer.is_implied().unwrap_or_else(|| panic!("{backend}: {:?}", answer.reason()));
            assert_eq!(is_implied, *expected.get_or_insert(is_implied), "{backend}");
            if !is_implied {
                check_suite(&answer, &given, &goals);
            }
            if let Some(reordered) = answer.reordered() {
                let text = case.text().replace(&format!("\n{}", case.tree), &format!("\n{}", reordered.text()));
                let reread: Decision = format!("{DECLARATIONS}{text}").parse().unwrap();
                assert_eq!(reread.implied_by(criterion, &case.options()).is_implied(), Some(true), "{text}");
            }
        }
        let starved = case.decision().implied_by(criterion, &case.options().effort(0.0001)).is_implied();
        assert!(starved.is_none() || starved == expected);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(tried.borrow().iter().all(|count| *count > 30), "{tried:?}");
}

fn by_condition(text: &str) -> Subsumption {
    text.parse::<Decision>().unwrap().implied_by(Criterion::Condition, &Options::new())
}

#[test]
fn an_order_is_offered_if_it_makes_the_flow_a_tree() {
    assert_eq!(by_condition("a && (b || c)").is_implied(), Some(true));
    for (text, expected) in [
        ("(a && b) || c || d", Some("c || d || (a && b)")),
        ("((a || b) && c) || d", Some("d || (c && (a || b))")),
        ("!(a && b) && c", Some("c && !(a && b)")),
        ("(a && b) || (c && d)", None),
    ] {
        let answer = by_condition(text);
        assert_eq!((answer.is_implied(), answer.reordered().map(Decision::text)), (Some(false), expected));
        assert!(answer.warnings().is_empty(), "{:?}", answer.warnings());
    }
}

#[test]
fn an_order_that_matters_has_a_warning() {
    for (text, expected) in [
        ("(n > 0 || (n < 0 && a)) && m / n > 1", "`m / n > 1` is undefined"),
        ("(f() && b) || g()", "the rewrite has `g()` before `f()`"),
        ("(f() && b) || c", "can skip the call `f()`"),
        ("(a && b) || p->ready", "can read `p->ready`"),
    ] {
        let answer = by_condition(text);
        assert!(answer.warnings().iter().any(|it| it.contains(expected)), "{text}: {:?}", answer.warnings());
    }
}

#[test]
fn a_yes_does_not_rest_on_the_values_of_macros() {
    assert_eq!(by_condition("a && n < LIMIT").is_implied(), Some(true));
    // The stand-in leaves `x` one value on each side, but another limit would leave it two on one.
    let decision: Decision = "var x: u8 in 99..=101; x < LIMIT".parse().unwrap();
    let answer = decision.implied_by(Criterion::Ror, &Options::new().criteria([Criterion::Boundary]));
    assert_eq!(answer.reason().unwrap().macros()[0].name(), "LIMIT");
}
