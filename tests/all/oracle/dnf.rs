//! Checks the DNF, and runs the literal faults that the MUMCUT criteria promise to detect.

use mcdc::{Criterion, Status};
use proptest::prelude::*;

use crate::oracle::model::{Literal, Model, Run};
use crate::oracle::terms::{holds, values};
use crate::oracle::{cases, config, covers, feasible_keys, key, replay};

type Terms = [Vec<Literal>];

fn value(terms: &Terms, values: &[bool]) -> bool {
    terms.iter().any(|term| holds(term, values))
}

impl Model {
    /// The DNF with one literal inserted, replaced or omitted, in every way.
    fn mutants(&self) -> Vec<Vec<Vec<Literal>>> {
        let literals = (0..self.conditions.len()).flat_map(|id| [Some((id, true)), Some((id, false))]);
        let mut mutants = Vec::new();
        for (term, own) in self.terms.iter().enumerate() {
            for (dropped, added) in
                (0..=own.len()).flat_map(|at| literals.clone().chain([None]).map(move |it| (at, it)))
            {
                let mut mutant = self.terms.clone();
                mutant[term] = (0..own.len()).filter(|at| *at != dropped).map(|at| own[at]).chain(added).collect();
                mutants.push(mutant);
            }
        }
        mutants
    }

    /// How many of the mutants these runs tell from the decision.
    fn killed_by<'r>(&self, runs: impl Iterator<Item = &'r Run>) -> usize {
        let runs: Vec<_> = runs.map(|run| (values(run), run.outcome)).collect();
        let is_killed = |mutant: &&Vec<_>| runs.iter().any(|(values, outcome)| value(mutant, values) != *outcome);
        self.mutants().iter().filter(is_killed).count()
    }
}

const ON_TERMS: &[Criterion] = &[Criterion::Mumcut, Criterion::MinimalMumcut];

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn the_dnf_is_the_decision_with_nothing_to_spare(case in cases(ON_TERMS, 1)) {
        let model = case.model();
        let width = model.conditions.len();
        let rows: Vec<Vec<bool>> = (0..1 << width).map(|bits| (0..width).map(|id| bits >> id & 1 == 1).collect()).collect();
        let is_decision = |terms: &Terms| rows.iter().all(|row| value(terms, row) == model.outcome(row));
        prop_assert!(is_decision(&model.terms));
        for (term, literals) in model.terms.iter().enumerate() {
            prop_assert!(!is_decision(&[&model.terms[..term], &model.terms[term + 1..]].concat()), "term {}", term);
            for literal in 0..literals.len() {
                let mut shorter = model.terms.clone();
                shorter[term].remove(literal);
                prop_assert!(!is_decision(&shorter), "literal {} of term {}", literal, term);
            }
        }
    }

    #[test]
    fn every_adequate_suite_detects_each_literal_fault_that_any_test_can(case in cases(ON_TERMS, 1)) {
        let (model, analysis) = (case.model(), case.decision().analyze(&case.options()));
        prop_assert_eq!(model.killed_by(replay(&model, analysis.tests()).iter()), model.killed_by(model.runs.iter()));
        // The tests that leave a mutant alive hold every suite that does, so they must not be adequate.
        let keys = feasible_keys(&analysis);
        for mutant in model.mutants() {
            let blind: Vec<Run> = model.runs.iter().filter(|run| value(&mutant, &values(run)) == run.outcome).cloned().collect();
            prop_assert!(blind.len() == model.runs.len() || !covers(&model, &keys, &blind), "{:?}", mutant);
        }
    }

    #[test]
    fn minimal_mumcut_asks_for_nothing_that_no_fault_needs(case in cases(&[Criterion::MinimalMumcut], 1)) {
        let (model, analysis) = (case.model(), case.decision().analyze(&case.options()));
        let detectable = model.killed_by(model.runs.iter());
        let feasible = analysis.obligations().iter().filter(|it| it.status() == Status::Feasible);
        // The one term of the DNF `true` has no literal to lose, and with no condition it can gain none.
        for key in feasible.map(key).filter(|_| !model.conditions.is_empty()) {
            prop_assert!(model.killed_by(model.runs.iter().filter(|run| !model.meets(key, &[run]))) < detectable, "{:?}", key);
        }
    }
}
