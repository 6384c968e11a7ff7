//! The questions that can be asked of one decision's mutants. Mutants with the same term are one rival.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::mutant::Kill;
use super::pool::Pool;
use super::simulator::{self, BitSimulator, LANES};
use crate::analysis::decision::Test;
use crate::criteria::Objective;
use crate::explain::{self, Premise, Reason};
use crate::ir::mutation::MutantSet;
use crate::ir::{Evaluator, KeyRange, Replayer, Requirement, Shape, Single, TermId, Terms, VarId, Witness};
use crate::solver::{Budget, Engine, Shortfall};
use crate::suite::{self, Suite, SuiteOptions};

/// Killers that the engine finds are tried on the other mutants once there are this many.
const BATCH: usize = 8;

/// Whether any test kills a rival.
pub(super) enum Killability {
    /// One in the pool does.
    Killable,
    /// With what its own proof takes for granted.
    Equivalent(Vec<Premise>),
    Unknown(Box<Reason>),
}

pub(super) struct MutantAnalyser<'l> {
    pub shape: &'l Shape,
    pub objectives: &'l [Objective],
    pub budget: &'l Budget,
    pub terms: &'l Terms,
    pub rivals: Vec<TermId>,
    /// For each mutant.
    pub rival_of: Vec<usize>,
    pub simulator: BitSimulator<'l>,
}

impl<'l> MutantAnalyser<'l> {
    pub(super) fn new(
        shape: &'l Shape,
        objectives: &'l [Objective],
        mutants: &'l MutantSet,
        budget: &'l Budget,
    ) -> Self {
        let (mut rivals, mut positions) = (Vec::new(), HashMap::new());
        let mut position = |term| {
            *positions.entry(term).or_insert_with(|| {
                rivals.push(term);
                rivals.len() - 1
            })
        };
        let rival_of = mutants.mutants.iter().map(|edit| position(edit.term)).collect();
        let simulator = BitSimulator::new(&mutants.terms, rivals.clone());
        Self { shape, objectives, budget, terms: &mutants.terms, rivals, rival_of, simulator }
    }

    pub(super) fn requirements(&self) -> impl Iterator<Item = &'l Requirement> + use<'l> {
        self.objectives.iter().map(|objective| &objective.requirement)
    }

    /// A smallest suite for the criteria alone.
    pub(super) fn suite(&self, choice: SuiteOptions) -> Suite {
        suite::build(&mut Engine::new(self.shape, self.requirements(), self.budget), self.objectives, &[], choice)
    }

    /// The decision with just these rivals, which `Single::Differs` then counts from 0.
    pub(super) fn shape_with(&self, rivals: &[usize]) -> Shape {
        self.shape.with_mutants(self.terms, rivals.iter().map(|rival| self.rivals[*rival]))
    }

    /// What the proof of each of these equivalent rivals may take for granted.
    pub(super) fn common_premises(&self, rivals: &[usize]) -> Vec<Premise> {
        if rivals.is_empty() {
            return Vec::new();
        }
        // Only the conditions have numbers in them.
        let conditions = self.simulator.conditions_of(rivals);
        explain::common_premises(&[&self.shape.with_mutants(self.terms, conditions.iter().copied())], self.budget)
    }

    /// A mutant may read what the decision skips, so every input counts as read.
    pub(super) fn test(&self, witness: Witness) -> Test {
        let read = SmallVec::from_elem(true, witness.inputs.len());
        Test { decision: self.shape.decision.clone(), inputs: witness.inputs, trace: witness.trace, read }
    }

    /// For each rival, the first of the tests that kills it.
    pub(super) fn first_kills(&self, tests: &[Test]) -> Vec<Option<Kill>> {
        let (mut kills, mut evaluator) = (vec![None; self.rivals.len()], Evaluator::new(self.terms));
        for (block, tests) in tests.chunks(LANES).enumerate() {
            let proposed = self.simulator.kills(tests.iter().map(|test| (&test.inputs[..], test.outcome())));
            for (rival, (kill, word)) in kills.iter_mut().zip(proposed).enumerate().filter(|(_, it)| it.0.is_none()) {
                *kill = simulator::ones(word).find_map(|lane| {
                    let is_undefined = self.replay(&mut evaluator, rival, &tests[lane])?;
                    Some(Kill { test: block * LANES + lane, is_undefined })
                });
            }
        }
        kills
    }

    /// If the test kills the rival whatever its unread inputs are, whether the rival is undefined on it.
    pub(super) fn replay(&self, evaluator: &mut Evaluator<'_>, rival: usize, test: &Test) -> Option<bool> {
        let (cone, is_unread) = (self.terms.cone([self.rivals[rival]]), |variable: VarId| !test.read[variable.index()]);
        evaluator.run_without(cone.iter().copied(), &test.inputs, is_unread);
        match evaluator.value(self.rivals[rival]).truth() {
            Some(value) => (value != test.outcome()).then_some(false),
            None if !cone.iter().filter_map(|id| self.terms.variable(*id)).any(is_unread) => Some(true),
            None => self.always_differs(rival, test).then(|| {
                evaluator.run(cone.iter().copied(), &test.inputs);
                evaluator.value(self.rivals[rival]).truth().is_none()
            }),
        }
    }

    /// Whether it is proved that no values of the test's unread inputs spare the rival.
    fn always_differs(&self, rival: usize, test: &Test) -> bool {
        if self.budget.check_quick().is_err() {
            return false;
        }
        let shape = self.shape_with(&[rival]);
        let mut domains = shape.data().domains();
        for (at, variable) in shape.data().variables.iter().enumerate().filter(|(at, _)| test.read[*at]) {
            domains[at] = KeyRange::point(test.inputs[at].key(variable.0.sort)).into();
        }
        let mut engine = Engine::within(&shape, [], domains.into_iter(), self.budget);
        let differs = engine.gate(&Single::Differs(0));
        engine.find(&[!differs], &[]) == Ok(None)
    }

    /// Settles each rival, and adds a killer to the pool for each that had none.
    pub(super) fn killabilities(&self, pool: &mut Pool) -> Vec<Killability> {
        let (mut killabilities, mut found, mut replayer) = (Vec::new(), Vec::new(), Replayer::new(self.shape));
        for rival in 0..self.rivals.len() {
            let killer = if pool.kills[rival].is_clear() {
                self.killer(rival, &mut replayer)
            } else {
                Err(Killability::Killable)
            };
            debug_assert!(killer.is_err() || !pool.is_whole, "the pool lacks a kind of test");
            pool.is_whole &= killer.is_err();
            killabilities.push(killer.map_or_else(
                |killability| killability,
                |killer| {
                    found.push(killer);
                    Killability::Killable
                },
            ));
            if found.len() == BATCH {
                pool.extend(self, std::mem::take(&mut found));
            }
        }
        pool.extend(self, found);
        // A killer that was found for one rival can settle another that the engine gave up on.
        for (killability, kills) in killabilities.iter_mut().zip(&pool.kills) {
            debug_assert!(kills.is_clear() || !matches!(killability, Killability::Equivalent(_)));
            if !kills.is_clear() {
                *killability = Killability::Killable;
            } else if matches!(killability, Killability::Killable) {
                *killability = Killability::Unknown(Box::new(Reason::ran_out(Shortfall::Replay)));
            }
        }
        killabilities
    }

    pub(super) fn killer(&self, rival: usize, replayer: &mut Replayer<'_>) -> Result<Witness, Killability> {
        let ran_out = |shortfall| Killability::Unknown(Box::new(Reason::ran_out(shortfall)));
        self.budget.check_quick().map_err(ran_out)?;
        let shape = self.shape_with(&[rival]);
        let ask = |domains: Vec<_>| {
            let mut engine = Engine::within(&shape, [], domains.into_iter(), self.budget);
            let differs = engine.gate(&Single::Differs(0));
            engine.find(&[differs], &[])
        };
        match ask(shape.data().domains()).map_err(ran_out)? {
            Some(inputs) => replayer.replay(inputs).map_err(|_| ran_out(Shortfall::Replay)),
            None => Err(explain::for_any_macros(&shape, &ask)
                .map_or_else(Killability::Unknown, |()| Killability::Equivalent(explain::own_premises(&shape, &ask)))),
        }
    }
}
