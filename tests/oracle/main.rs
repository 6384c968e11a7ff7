//! Compares the engine with brute force on small random decisions.

mod dnf;
mod faults;
mod measuring;
mod model;
mod reader;
mod rewrites;

use std::collections::BTreeSet;

use mcdc::{Analysis, Criterion, Decision, Goal, Obligation, Options, Premise, Status, Test, Value, Verdict};
use model::{DECLARATIONS, DOMAINS, Inputs, Key, Leaf, Model, NAMES, Run, Tree, all_inputs};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// An assumption that always holds, and has too many variables for truth tables.
const PADDING: &str = "assume a || !a || x == y || m == Off || b || c || p1 || p2 || p3 || p4 || p5 || p6 || p7 || p8 \
                       || p9 || p10 || p11 || p12 || p13 || p14\n";

#[derive(Clone)]
struct Case {
    tree: Tree<Leaf>,
    assumption: Option<Leaf>,
    criteria: Vec<Criterion>,
    strict: bool,
    distinct: bool,
    padded: bool,
}

impl Case {
    fn text(&self) -> String {
        let assumption = self.assumption.as_ref().map(|leaf| format!("assume {leaf}\n")).unwrap_or_default();
        // Every variable is tied to the decision, so that each test gives all of them.
        let ties = if self.padded { PADDING } else { "assume a || !a || b || c || x + y + m > 0\n" };
        format!("{ties}{assumption}{}", self.tree)
    }

    fn decision(&self) -> Decision {
        format!("{DECLARATIONS}{}", self.text()).parse().unwrap()
    }

    fn options(&self) -> Options {
        Options::new().criteria(self.criteria.clone()).strict(self.strict).distinct(self.distinct)
    }

    fn model(&self) -> Model {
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

fn cases(criteria: &'static [Criterion], most: usize) -> impl Strategy<Value = Case> {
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

fn key(obligation: &Obligation) -> Key {
    let place = obligation.term().map(|term| (term, obligation.outside()));
    (obligation.criterion(), obligation.condition(), obligation.goal(), place)
}

fn inputs_of(test: &Test) -> Inputs {
    NAMES.map(|name| match test.input(name) {
        Some(Value::Bool(value)) => value.into(),
        Some(Value::Int(value)) => value as i64,
        _ => 0,
    })
}

fn replay(model: &Model, tests: &[Test]) -> Vec<Run> {
    let replay = |test: &Test| {
        let inputs = inputs_of(test);
        assert!(inputs.iter().zip(DOMAINS).all(|(value, domain)| domain.contains(value)), "{inputs:?}");
        let run = model.run(&inputs).unwrap_or_else(|| panic!("{inputs:?} is not a valid test"));
        assert_eq!((&run.vector, run.outcome), (&test.conditions().collect(), test.outcome()));
        run
    };
    tests.iter().map(replay).collect()
}

fn covers(model: &Model, keys: &[Key], runs: &[Run]) -> bool {
    keys.iter().all(|key| model.ways(*key, runs).next().is_some())
}

/// Whether `room` more runs can complete `chosen`, or `None` if that takes too long to find out.
fn can_cover(ways: &[Vec<[usize; 2]>], chosen: &BTreeSet<usize>, room: usize, steps: &mut usize) -> Option<bool> {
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

fn feasible_keys(analysis: &Analysis) -> Vec<Key> {
    analysis.obligations().iter().filter(|it| it.status() == Status::Feasible).map(key).collect()
}

/// Checks all that an analysis claims. It may say "unknown" only if `may_give_up`.
fn check_analysis(case: &Case, model: &Model, analysis: &Analysis, may_give_up: bool) {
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

/// Whether the obligation can be met when only these conditions have their meaning.
fn is_possible_with(model: &Model, key: Key, real: &[usize], keep_assumption: bool) -> bool {
    let ids = || 0..model.conditions.len();
    let fixed: BTreeSet<Vec<Option<bool>>> = all_inputs()
        .filter(|inputs| !keep_assumption || model.allows(inputs))
        .map(|inputs| ids().map(|id| model.conditions[id].value(&inputs).filter(|_| real.contains(&id))).collect())
        .collect();
    let runs = fixed.iter().flat_map(|fixed| {
        (0..1 << fixed.len()).filter_map(move |bits| {
            let free = |id: usize| Some(bits >> id & 1 == 1);
            let values: Vec<_> = ids().map(|id| if real.contains(&id) { fixed[id] } else { free(id) }).collect();
            model.run_on(&values, vec![None; fixed.len()])
        })
    });
    covers(model, &[key], &runs.collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>())
}

fn config(cases: u32) -> ProptestConfig {
    let standard = ProptestConfig::default();
    // PROPTEST_CASES and PROPTEST_RNG_SEED ask for a longer or a different run.
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { standard.cases } else { cases };
    let rng_seed = if standard.rng_seed == RngSeed::Random { RngSeed::Fixed(178) } else { standard.rng_seed };
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..standard }
}

const ON_DISTINCT: &[Criterion] =
    &[Criterion::Gacc, Criterion::Cacc, Criterion::Racc, Criterion::Mumcut, Criterion::MinimalMumcut];
const PAIR_CRITERIA: &[Criterion] =
    &[Criterion::Masking, Criterion::UniqueCause, Criterion::UniqueCauseMasking, Criterion::Cacc, Criterion::Racc];
const LOGIC_CRITERIA: &[Criterion] = &[
    Criterion::Masking,
    Criterion::UniqueCause,
    Criterion::Decision,
    Criterion::Condition,
    Criterion::Cacc,
    Criterion::Mumcut,
];

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn verdicts_and_suites_agree_with_brute_force(case in cases(Criterion::OF_DECISIONS, 3)) {
        check_analysis(&case, &case.model(), &case.decision().analyze(&case.options()), false);
    }

    #[test]
    fn less_effort_never_changes_a_verdict(case in cases(Criterion::OF_DECISIONS, 2)) {
        let (model, decision) = (case.model(), case.decision());
        for effort in [0.0, 0.0001, 0.001, 0.01] {
            check_analysis(&case, &model, &decision.analyze(&case.options().effort(effort)), true);
        }
    }

    #[test]
    fn drawn_and_alternative_suites_are_smallest_and_differ(case in cases(Criterion::OF_DECISIONS, 2), seed: u64) {
        let (model, decision) = (case.model(), case.decision());
        let analysis = decision.analyze(&case.options().seed(seed).alternatives(3));
        check_analysis(&case, &model, &analysis, false);
        let mut seen = BTreeSet::new();
        for suite in analysis.alternatives().iter().map(Vec::as_slice).chain([analysis.tests()]) {
            let runs = replay(&model, suite);
            prop_assert!(covers(&model, &feasible_keys(&analysis), &runs));
            prop_assert_eq!(runs.len(), analysis.tests().len());
            prop_assert!(seen.insert(runs.into_iter().collect::<BTreeSet<_>>()));
        }
    }

    #[test]
    fn single_questions_agree_with_brute_force(case in cases(Criterion::OF_DECISIONS, 1), wish: [Option<bool>; 6]) {
        let (model, decision, options) = (case.model(), case.decision(), case.options());
        for key in model.obligations(case.criteria[0]) {
            if key.3.is_some() {
                prop_assert!(decision.check(key.0, key.1, key.2, &options).is_err());
                continue;
            }
            match decision.check(key.0, key.1, key.2, &options).unwrap() {
                Verdict::Feasible(tests) => prop_assert!(model.meets(key, &Vec::from_iter(&replay(&model, &tests)))),
                Verdict::Infeasible(_) => prop_assert!(!covers(&model, &[key], &model.runs)),
                Verdict::Unknown(reason) => panic!("{reason}"),
            }
        }
        let wish = &wish[..model.conditions.len()];
        let grants = |run: &Run| run.vector.iter().zip(wish).all(|(shown, wish)| wish.is_none() || shown == wish);
        match decision.check_vector(wish, &options).unwrap() {
            Verdict::Feasible(tests) => prop_assert!(grants(&replay(&model, &tests)[0])),
            Verdict::Infeasible(_) => prop_assert!(!model.runs.iter().any(grants)),
            Verdict::Unknown(reason) => panic!("{reason}"),
        }
    }

    #[test]
    fn pairs_are_counted_and_listed_exactly(case in cases(PAIR_CRITERIA, 1)) {
        let model = case.model();
        let pairs = case.decision().pairs(&case.options()).unwrap();
        let vectors: BTreeSet<_> = model.runs.iter().map(|run| (run.vector.clone(), run.outcome)).collect();
        let listed = pairs.vectors().unwrap().map(|vector| (vector.conditions().to_vec(), vector.outcome()));
        prop_assert_eq!(&listed.collect::<BTreeSet<_>>(), &vectors);
        prop_assert_eq!(pairs.vector_count().unwrap().to_u64(), Some(vectors.len() as u64));
        for id in 0..model.conditions.len() {
            let ways = model.ways((case.criteria[0], Some(id), Goal::Pair, None), &model.runs);
            let expected: BTreeSet<_> = ways.map(|way| way.map(|at| model.runs[at].vector.clone())).collect();
            let mut listed: Vec<_> = pairs.iter(id).unwrap().map(|pair| pair.map(|it| it.conditions().to_vec())).collect();
            listed.sort();
            prop_assert_eq!(pairs.count(id).unwrap().to_u64(), Some(expected.len() as u64));
            prop_assert_eq!(listed, Vec::from_iter(expected));
        }
    }

    #[test]
    fn a_reason_is_enough_and_has_nothing_to_spare(case in cases(LOGIC_CRITERIA, 1)) {
        let (model, analysis) = (case.model(), case.decision().analyze(&case.options()));
        for (key, reason) in analysis.obligations().iter().filter_map(|it| Some((key(it), it.reason()?))) {
            let real: Vec<usize> = reason.conditions().iter().map(|(id, _)| *id).collect();
            let assumed = !reason.assumptions().is_empty();
            prop_assert!(reason.is_minimal());
            prop_assert!(!is_possible_with(&model, key, &real, assumed), "{}", reason);
            // The model cannot widen a range, so it can judge what is spare only among Boolean variables.
            let is_bare = real.iter().all(|id| matches!(model.conditions[*id], Leaf::Flag(_)));
            for dropped in real.iter().filter(|_| is_bare) {
                let rest: Vec<usize> = real.iter().copied().filter(|id| id != dropped).collect();
                prop_assert!(is_possible_with(&model, key, &rest, assumed), "{} is spare in: {}", dropped, reason);
            }
            let is_strict = reason.premises().iter().any(|premise| matches!(premise, Premise::Strict));
            if case.strict && !case.distinct && !ON_DISTINCT.contains(&key.0) {
                let skipping = Model::new(&case.tree, case.assumption.clone(), false, false);
                prop_assert_eq!(is_strict, covers(&skipping, &[key], &skipping.runs), "{}", reason);
            }
        }
    }

    #[test]
    fn unread_inputs_may_have_any_value(case in cases(Criterion::OF_DECISIONS, 2)) {
        let text = format!("{DECLARATIONS}{}", case.tree);
        let model = Case { assumption: None, ..case.clone() }.model();
        let analysis = text.parse::<Decision>().unwrap().analyze(&case.options());
        let runs = replay(&model, analysis.tests());
        for (number, test) in analysis.tests().iter().enumerate() {
            let is_unread = NAMES.map(|name| test.unread().any(|variable| variable.name() == name));
            let given = inputs_of(test);
            for inputs in all_inputs().filter(|inputs| (0..6).all(|at| is_unread[at] || inputs[at] == given[at])) {
                let changed = model.run(&inputs).unwrap();
                prop_assert_eq!(&changed.vector, &runs[number].vector);
                for obligation in analysis.obligations().iter().filter(|it| it.tests() == [number]) {
                    prop_assert!(model.meets(key(obligation), &[&changed]));
                }
            }
        }
    }
}
