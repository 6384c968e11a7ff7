//! Mutants, complete suites and detection against brute force.

use std::collections::{BTreeMap, BTreeSet};

use mcdc::faults::{FaultClass, Faults, Method, MutantStatus, Mutation};
use mcdc::{Criterion, Value};
use proptest::prelude::*;

use crate::oracle::model::{Inputs, Key, Model, NAMES, Run, all_inputs};
use crate::oracle::reader::Expression;
use crate::oracle::{Case, can_cover, cases, config, covers, feasible_keys, inputs_of, replay};

const CRITERIA: &[Criterion] =
    &[Criterion::Masking, Criterion::UniqueCause, Criterion::Decision, Criterion::Ror, Criterion::Cacc];

/// Every valid test.
pub struct Universe {
    pub model: Model,
    pub inputs: Vec<Inputs>,
    pub runs: Vec<Run>,
    pub strict: bool,
    pub keys: Vec<Key>,
}

impl Universe {
    pub fn new(case: &Case) -> Self {
        let model = case.model();
        let (inputs, runs) = all_inputs().filter_map(|inputs| Some((inputs, model.run(&inputs)?))).unzip();
        let strict = case.strict || case.distinct || case.criteria.contains(&Criterion::Cacc);
        Self { model, inputs, runs, strict, keys: feasible_keys(&case.decision().analyze(&case.options())) }
    }

    /// The tests in which the expression is undefined or has the other outcome.
    pub fn killers(&self, text: &str) -> BTreeSet<usize> {
        let expression = Expression::read(text);
        let kills = |at: &usize| expression.outcome(&self.inputs[*at], self.strict) != Some(self.runs[*at].outcome);
        (0..self.inputs.len()).filter(kills).collect()
    }

    pub fn position(&self, test: &mcdc::Test) -> usize {
        self.inputs.iter().position(|inputs| *inputs == inputs_of(test)).expect("it is a valid test")
    }

    pub fn is_adequate(&self, tests: impl IntoIterator<Item = usize>) -> bool {
        let runs: BTreeSet<&Run> = tests.into_iter().map(|at| &self.runs[at]).collect();
        covers(&self.model, &self.keys, &runs.into_iter().cloned().collect::<Vec<_>>())
    }

    /// Whether strict evaluation rules out some inputs.
    fn is_partial(&self) -> bool {
        all_inputs().filter(|inputs| self.model.allows(inputs)).count() > self.inputs.len()
    }

    /// Checks each verdict, and gives the killers of each mutant.
    fn check(&self, mutation: &Mutation, may_give_up: bool) -> Vec<BTreeSet<usize>> {
        replay(&self.model, mutation.tests());
        let suite: Vec<usize> = mutation.tests().iter().map(|test| self.position(test)).collect();
        let check = |mutant: &mcdc::faults::Mutant| {
            let killers = self.killers(mutant.text());
            assert_eq!(mutant.killed_by(), suite.iter().position(|at| killers.contains(at)), "{}", mutant.text());
            match mutant.status() {
                MutantStatus::Killed => {}
                MutantStatus::Alive => assert!(killers.contains(&self.position(mutant.killer().unwrap()))),
                MutantStatus::Equivalent => assert!(killers.is_empty(), "{}", mutant.text()),
                MutantStatus::Unknown => assert!(
                    may_give_up || (self.strict && killers.is_empty() && self.is_partial()),
                    "{}",
                    mutant.text()
                ),
            }
            killers
        };
        mutation.mutants().iter().map(check).collect()
    }

    /// The tests by the values that they give the conditions, and the goals that they meet.
    fn rows(&self) -> Vec<Vec<usize>> {
        let mut rows = BTreeMap::<_, Vec<usize>>::new();
        for (at, inputs) in self.inputs.iter().enumerate() {
            let values: Vec<_> = self.model.conditions.iter().map(|leaf| leaf.value(inputs)).collect();
            let goals: Vec<_> = self.keys.iter().map(|key| covers(&self.model, &[*key], &self.runs[at..=at])).collect();
            rows.entry((values, goals)).or_default().push(at);
        }
        rows.into_values().collect()
    }
}

/// A decision of constants reads no variable, so its tests give none.
pub fn readable(criteria: &'static [Criterion], most: usize) -> impl Strategy<Value = Case> {
    cases(criteria, most).prop_filter("constant", |case| case.tree.has_leaf())
}

pub fn subsets(count: usize, size: usize) -> impl Iterator<Item = Vec<usize>> {
    let masks = (0..1_u32 << count).filter(move |mask| mask.count_ones() as usize == size);
    masks.map(move |mask| (0..count).filter(|at| mask >> at & 1 == 1).collect())
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn verdicts_on_mutants_hold_at_any_effort(case in readable(CRITERIA, 2), effort in 0..4_i32) {
        let options = case.options().effort(0.01_f64.powi(effort));
        Universe::new(&case).check(&case.decision().mutate(&Faults::new(), &options).unwrap(), effort > 0);
    }

    #[test]
    fn a_complete_suite_is_adequate_kills_all_and_has_a_true_bound(case in readable(CRITERIA, 2)) {
        let (all, faults) = (Universe::new(&case), Faults::new().complete(true));
        let mutation = case.decision().mutate(&faults, &case.options()).unwrap();
        let killers: BTreeSet<_> = all.check(&mutation, false).into_iter().filter(|it| !it.is_empty()).collect();
        assert_eq!(mutation.score().alive(), 0);
        assert!(all.is_adequate(mutation.tests().iter().map(|test| all.position(test))));

        // One test stands for all that do the same.
        let likeness = |at: usize| (&all.runs[at], killers.iter().map(|it| it.contains(&at)).collect::<Vec<_>>());
        let kinds: Vec<usize> = (0..all.runs.len()).map(|at| (likeness(at), at)).collect::<BTreeMap<_, _>>().into_values().collect();
        let runs: Vec<Run> = kinds.iter().map(|at| all.runs[*at].clone()).collect();
        let mut ways: Vec<Vec<_>> = all.keys.iter().map(|key| all.model.ways(*key, &runs).collect()).collect();
        ways.extend(killers.iter().map(|it| (0..kinds.len()).filter(|at| it.contains(&kinds[*at])).map(|at| [at; 2]).collect()));
        assert!(mutation.lower_bound() <= mutation.tests().len());
        if let Some(fewer) = mutation.lower_bound().checked_sub(1) {
            assert_ne!(can_cover(&ways, &BTreeSet::new(), fewer, &mut 300), Some(true), "the bound is too high");
        }
    }

    #[test]
    fn given_rows_are_kept_and_completed(case in readable(CRITERIA, 1), picks in any::<[prop::sample::Index; 3]>()) {
        let (all, decision) = (Universe::new(&case), case.decision());
        prop_assume!(!case.padded && !all.inputs.is_empty());
        let mut recorder = decision.measure(&case.options());
        for inputs in picks.map(|pick| *pick.get(&all.inputs)) {
            let value = |at: usize| if at < 3 { Value::Bool(inputs[at] != 0) } else { inputs[at].into() };
            recorder.add_inputs((0..NAMES.len()).map(|at| (NAMES[at], value(at)))).unwrap();
        }
        let measurement = recorder.finish();
        let [plain, complete] = [false, true].map(|it| measurement.mutate(&Faults::new().complete(it)).unwrap());
        all.check(&plain, false);
        all.check(&complete, false);
        assert_eq!((plain.tests().len(), complete.given(), complete.score().alive()), (3, 3, 0));
        assert!(all.is_adequate(complete.tests().iter().map(|test| all.position(test))));
    }

    #[test]
    fn detection_counts_every_smallest_suite(case in readable(CRITERIA, 1)) {
        let all = Universe::new(&case);
        let rows = all.rows();
        prop_assume!(rows.len() <= 12);
        let mutation = case.decision().mutate(&Faults::new().detection(true), &case.options()).unwrap();
        let summary = mutation.suites().unwrap();
        let is_adequate = |suite: &Vec<usize>| all.is_adequate(suite.iter().map(|row| rows[*row][0]));
        let suites: Vec<Vec<usize>> = subsets(rows.len(), summary.size()).filter(is_adequate).collect();
        assert_eq!((summary.method(), summary.rows()), (Method::Exact, Some(rows.len())));
        assert_eq!(summary.count(), suites.len() as f64);

        for (mutant, killers) in mutation.mutants().iter().zip(all.check(&mutation, false)) {
            let Some(detection) = mutant.detection() else { continue };
            let surely: Vec<bool> = rows.iter().map(|row| row.iter().all(|at| killers.contains(at))).collect();
            let possibly: Vec<bool> = rows.iter().map(|row| row.iter().any(|at| killers.contains(at))).collect();
            let share = |kills: &[bool]| {
                suites.iter().filter(|suite| suite.iter().any(|row| kills[*row])).count() as f64 / suites.len() as f64
            };
            assert_eq!(detection.probability(), Some(share(&surely)..=share(&possibly)), "{}", mutant.text());
            assert_eq!(detection.rows(), Some(possibly.iter().filter(|it| **it).count()));
            let can_miss = all.is_adequate((0..all.runs.len()).filter(|at| !killers.contains(at)));
            assert_eq!(detection.is_certain(), Some(!can_miss), "{}", mutant.text());
        }
    }

    /// Kaminski, Ammann and Offutt's claim, for every suite at once.
    #[test]
    fn three_relational_mutants_dominate_all_seven(case in readable(CRITERIA, 1)) {
        let all = Universe::new(&case);
        let faults = Faults::new().classes([FaultClass::Relational, FaultClass::RelationalCore]);
        let mutation = case.decision().mutate(&faults, &case.options()).unwrap();
        let mutants = || mutation.mutants().iter().map(|it| (it.class(), all.killers(it.text())));
        let core: Vec<_> = mutants().filter(|(class, _)| *class == FaultClass::RelationalCore).map(|it| it.1).collect();
        for (_, killers) in mutants().filter(|(_, killers)| !killers.is_empty()) {
            assert!(core.iter().any(|own| !own.is_empty() && own.is_subset(&killers)));
        }
    }
}
