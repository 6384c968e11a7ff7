//! A random decision with its options, and the check of an analysis against the model. The fuzzer uses them too.

use std::collections::BTreeSet;

use mcdc::{Analysis, Criterion, Decision, Goal, Obligation, Options, Status, Test, Value};
use proptest::prelude::*;

use super::model::{self, DECLARATIONS, DOMAINS, Inputs, Key, Leaf, Model, NAMES, Run, Tree, all_inputs};

pub const ON_DISTINCT: &[Criterion] =
    &[Criterion::Gacc, Criterion::Cacc, Criterion::Racc, Criterion::Mumcut, Criterion::MinimalMumcut];

/// An assumption that always holds, and has too many variables for truth tables.
const PADDING: &str = "assume a || !a || x == y || m == Off || b || c || p1 || p2 || p3 || p4 || p5 || p6 || p7 || p8 \
                       || p9 || p10 || p11 || p12 || p13 || p14\n";

#[derive(Clone)]
pub struct Case {
    pub tree: Tree<Leaf>,
    pub assumption: Option<Leaf>,
    pub criteria: Vec<Criterion>,
    pub strict: bool,
    pub distinct: bool,
    pub padded: bool,
}

impl Case {
    pub fn text(&self) -> String {
        let assumption = self.assumption.as_ref().map(|leaf| format!("assume {leaf}\n")).unwrap_or_default();
        // Every variable is tied to the decision, so that each test gives all of them.
        let ties = if self.padded { PADDING } else { "assume a || !a || b || c || x + y + m > 0\n" };
        format!("{ties}{assumption}{}", self.tree)
    }

    pub fn decision(&self) -> Decision {
        format!("{DECLARATIONS}{}", self.text()).parse().unwrap()
    }

    pub fn options(&self) -> Options {
        Options::new().criteria(self.criteria.clone()).strict(self.strict).distinct(self.distinct)
    }

    pub fn model(&self) -> Model {
        let distinct = self.distinct || self.criteria.iter().any(|criterion| ON_DISTINCT.contains(criterion));
        let mut model = Model::new(&self.tree, self.assumption.clone(), self.strict, distinct);
        model.terms = self.decision().dnf().unwrap().terms().collect();
        model
    }
}

impl std::fmt::Debug for Case {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {:?} strict: {}, distinct: {}", self.text(), self.criteria, self.strict, self.distinct)
    }
}

pub fn cases(criteria: &'static [Criterion], most: usize) -> impl Strategy<Value = Case> {
    let satisfiable = |leaf: &Leaf| all_inputs().any(|inputs| leaf.value(&inputs) == Some(true));
    let assumption = prop::option::weighted(0.3, model::leaves().prop_filter("contradictory", satisfiable));
    let criteria = prop::sample::subsequence(criteria, 1..=most);
    let flags = [0.3, 0.2, 0.3].map(prop::bool::weighted);
    ((1..=6_usize).prop_flat_map(model::trees), assumption, criteria, flags).prop_map(
        |(tree, assumption, criteria, [strict, distinct, padded])| Case {
            // No assumption bears on a decision made of constants.
            assumption: assumption.filter(|_| tree.has_leaf()),
            tree,
            criteria,
            strict,
            distinct,
            padded,
        },
    )
}

pub fn key(obligation: &Obligation) -> Key {
    let place = obligation.term().map(|term| (term, obligation.outside()));
    (obligation.criterion(), obligation.condition(), obligation.goal(), place)
}

pub fn inputs_of(test: &Test) -> Inputs {
    NAMES.map(|name| match test.input(name) {
        Some(Value::Bool(value)) => value.into(),
        Some(Value::Int(value)) => value as i64,
        _ => 0,
    })
}

pub fn replay(model: &Model, tests: &[Test]) -> Vec<Run> {
    let replay = |test: &Test| {
        let inputs = inputs_of(test);
        assert!(inputs.iter().zip(DOMAINS).all(|(value, domain)| domain.contains(value)), "{inputs:?}");
        let run = model.run(&inputs).unwrap_or_else(|| panic!("{inputs:?} is not a valid test"));
        assert_eq!((&run.vector, run.outcome), (&test.conditions().collect(), test.outcome()));
        run
    };
    tests.iter().map(replay).collect()
}

pub fn covers(model: &Model, keys: &[Key], runs: &[Run]) -> bool {
    keys.iter().all(|key| model.ways(*key, runs).next().is_some())
}

/// Whether `room` more runs can complete `chosen`, or `None` if that takes too long to find out.
pub fn can_cover(ways: &[Vec<[usize; 2]>], chosen: &BTreeSet<usize>, room: usize, steps: &mut usize) -> Option<bool> {
    *steps = steps.checked_sub(1)?;
    let unmet = ways.iter().filter(|ways| !ways.iter().any(|way| way.iter().all(|run| chosen.contains(run))));
    let Some(hardest) = unmet.min_by_key(|ways| ways.len()) else { return Some(true) };
    for way in hardest {
        let more: BTreeSet<usize> = chosen.iter().chain(way).copied().collect();
        if let Some(room) = room.checked_sub(more.len() - chosen.len())
            && can_cover(ways, &more, room, steps)?
        {
            return Some(true);
        }
    }
    Some(false)
}

pub fn feasible_keys(analysis: &Analysis) -> Vec<Key> {
    analysis.obligations().iter().filter(|it| it.status() == Status::Feasible).map(key).collect()
}

/// Checks all that an analysis claims. It may say "unknown" only if `may_give_up`.
pub fn check_analysis(case: &Case, model: &Model, analysis: &Analysis, may_give_up: bool) {
    let expected: Vec<Key> = case.criteria.iter().flat_map(|criterion| model.obligations(*criterion)).collect();
    // Minimal-MUMCUT asks for further near false points in place of a unique true point that it could not decide.
    let is_further = |key: &Key| {
        may_give_up && (key.0, key.2) == (Criterion::MinimalMumcut, Goal::NearFalse) && !expected.contains(key)
    };
    assert_eq!(analysis.obligations().iter().map(key).filter(|key| !is_further(key)).collect::<Vec<_>>(), expected);
    let runs = replay(model, analysis.tests());
    for obligation in analysis.obligations() {
        let shown: Vec<&Run> = obligation.tests().iter().map(|at| &runs[*at]).collect();
        match obligation.status() {
            Status::Feasible => assert!(model.meets(key(obligation), &shown), "{obligation:?}"),
            Status::Infeasible => assert!(!covers(model, &[key(obligation)], &model.runs), "{obligation:?}"),
            Status::Unknown => assert!(may_give_up, "{obligation:?}"),
        }
    }
    let keys = feasible_keys(analysis);
    for dropped in 0..runs.len() {
        assert!(!covers(model, &keys, &[&runs[..dropped], &runs[dropped + 1..]].concat()), "{dropped} is redundant");
    }
    assert!(analysis.lower_bound() <= runs.len());
    if let Some(fewer) = analysis.lower_bound().checked_sub(1) {
        let ways: Vec<Vec<_>> = keys.iter().map(|key| model.ways(*key, &model.runs).collect()).collect();
        assert_ne!(can_cover(&ways, &BTreeSet::new(), fewer, &mut 2_000), Some(true), "the bound is too high");
    }
}
