//! Solves one test requirement at a time, and on failure gives an unsat core of the caller's premises.
//!
//! A *requirement* says what a test or a pair of tests must show, and *premises* are further gates that must be true. A
//! requirement on one test is a gate of the decision's circuit, which the *engine* holds. One on a pair of tests takes
//! two copies of the circuit in a SAT solver, with opposite outcomes and with some conditions equal in both. Every such
//! clause has a selector, so that one incremental solver serves the pairs of all conditions. The BDD back
//! end takes `product` for pairs instead, and its cores hold all the premises.

use super::composition::{Projection, SelfComposition};
use super::product::PairProduct;
use crate::ir::{Number, Requirement, Single};
use crate::solver::aig::Gate;
use crate::solver::backend::Backend;
use crate::solver::budget::Budget;
use crate::solver::engine::{Engine, SearchResult};
use crate::solver::sat::{Lit, Sat};
use crate::solver::shortfall::Shortfall;

/// The conflicts that one question may take.
const CONFLICTS: u64 = 100_000;

/// Up to this many circuit inputs, minimising a core by asking the truth tables once for each premise takes less time
/// than starting the SAT solver.
const FEW_INPUTS: usize = 13;

pub(crate) enum Reply {
    /// The inputs of one test, or of the two of a pair.
    Met(Vec<Vec<Number>>),
    /// Nothing meets the requirement, and these premises are an unsat core. It need not be minimal.
    Refuted(Vec<Gate>),
}

/// Assumption literals that relate the two tests of a pair.
struct PairSelectors {
    /// Makes the outcomes differ.
    opposite: Lit,
    /// For each condition, makes it equal in the two tests if both evaluate it.
    equal: Vec<Lit>,
}

/// Keeps a SAT solver between questions. All calls must pass the same engine.
#[derive(Default)]
pub(crate) struct RequirementSolver {
    /// Made on first use, as are the others.
    composition: Option<SelfComposition>,
    pairing: Option<PairSelectors>,
    product: Option<PairProduct>,
}

impl RequirementSolver {
    /// Keeps the clauses, and takes the time limit of a later call.
    pub(crate) fn resume(&mut self, budget: &Budget) {
        self.composition.iter_mut().for_each(|composition| composition.sat.resume(budget));
    }

    /// One test that meets the requirement, or the two of a pair with the condition true in the first.
    pub(crate) fn meet(
        &mut self,
        engine: &mut Engine<'_>,
        requirement: &Requirement,
    ) -> SearchResult<Vec<Vec<Number>>> {
        if let Requirement::Single(single) = requirement {
            let gates = match single {
                // There is no end to the vectors that may be asked about, so they must not make the circuit grow.
                Single::Vector(values) => engine.vector_gates(values),
                _ => [engine.gate(single)].into_iter().collect(),
            };
            return Ok(engine.find(&gates, &[])?.map(|inputs| vec![inputs]));
        }
        Ok(match self.ask(engine, requirement, &[])? {
            Reply::Met(tests) => Some(tests),
            Reply::Refuted(_) => None,
        })
    }

    /// Seeks tests that meet the requirement, in each of which all the `premises` are true.
    pub(crate) fn ask(
        &mut self,
        engine: &mut Engine<'_>,
        requirement: &Requirement,
        premises: &[Gate],
    ) -> Result<Reply, Shortfall> {
        let backend = engine.budget.backend();
        let is_small = backend == Backend::Auto && engine.circuit.input_count() <= FEW_INPUTS;
        let reply = |found: Option<_>| found.map_or_else(|| Reply::Refuted(premises.to_vec()), Reply::Met);
        match requirement {
            Requirement::Single(single) if is_small || backend == Backend::Bdd => {
                let mut gates = [&[engine.gate(single)], premises].concat();
                // A premise costs next to nothing while the BDD is still small.
                gates.rotate_left(usize::from(backend == Backend::Bdd));
                return Ok(reply(engine.find(&gates, &[])?.map(|inputs| vec![inputs])));
            }
            Requirement::Pair(pair) if backend == Backend::Bdd => {
                let kept = self.product.take().filter(|product| product.fits(engine));
                let product = self.product.insert(kept.map_or_else(|| PairProduct::new(engine), Ok)?);
                return product.find(engine, pair, premises).map(reply);
            }
            _ => {}
        }
        let composition = self.composition.get_or_insert_with(|| SelfComposition::new(Sat::new(engine.budget)));
        let goals = match requirement {
            Requirement::Single(single) => vec![engine.gate(single)],
            Requirement::Pair(pair) => vec![engine.gate(&pair.half(true)), engine.gate(&pair.half(false))],
        };
        let copies = goals.len();
        composition.grow(engine, copies);
        let mut assumed: Vec<Lit> = (0..copies).map(|copy| composition.literal(engine, copy, goals[copy])).collect();
        if let Requirement::Pair(pair) = requirement {
            let PairSelectors { opposite, equal } = self.pairing.get_or_insert_with(|| relate(composition, engine));
            assumed.push(*opposite);
            assumed.extend(engine.shape.ids().filter(|id| pair.keeps_equal(*id)).map(|id| equal[id.index()]));
        }
        let first_premise = assumed.len();
        for premise in premises {
            assumed.extend((0..copies).map(|copy| composition.literal(engine, copy, *premise)));
        }
        let kept = [&goals, premises].concat();
        let projection = Projection { copies, gates: &kept, whole_vector: copies > 1 };
        if let Some(tests) = composition.solve(engine, &assumed, projection, &mut engine.budget.scaled(CONFLICTS))? {
            return Ok(Reply::Met(tests));
        }
        let literals = assumed[first_premise..].chunks(copies);
        let used =
            premises.iter().zip(literals).filter(|(_, each)| each.iter().any(|it| composition.sat.in_unsat_core(*it)));
        Ok(Reply::Refuted(used.map(|(premise, _)| *premise).collect()))
    }
}

/// Adds the clauses between copy 0, in which the pair's condition is true, and copy 1.
fn relate(composition: &mut SelfComposition, engine: &Engine<'_>) -> PairSelectors {
    let in_both = |composition: &mut SelfComposition, gate| [0, 1].map(|copy| composition.literal(engine, copy, gate));
    let opposite = composition.sat.fresh();
    let [first, second] = in_both(composition, engine.flow.outcome);
    composition.sat.add([!opposite, first, second]);
    composition.sat.add([!opposite, !first, !second]);
    let equal = engine.flow.conditions().iter().map(|condition| {
        let [first_evaluates, second_evaluates] = in_both(composition, condition.evaluated);
        let [first, second] = in_both(composition, condition.value);
        let equal = composition.sat.fresh();
        composition.sat.add([!equal, !first_evaluates, !second_evaluates, first, !second]);
        composition.sat.add([!equal, !first_evaluates, !second_evaluates, !first, second]);
        equal
    });
    PairSelectors { opposite, equal: equal.collect() }
}
