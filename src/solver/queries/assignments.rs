//! The BDD of the assignments to a decision's conditions that some test attains.
//!
//! A skipped condition has the value that the inputs give it, or either value if it is undefined. So unlike the
//! condition vectors of `vectors`, an assignment has a value for every condition. It is found in the same way: each
//! condition gets a variable that is tied to its gates, and the circuit's own inputs are quantified away.

use super::ordering::OrderLemmas;
use super::vectors::arithmetic_groups;
use crate::ir::{OccurrenceId, Replayer, Shape};
use crate::solver::aig::Gate;
use crate::solver::bdd::{BddManager, Graph, LARGEST_GRAPH, input_order};
use crate::solver::budget::Budget;
use crate::solver::engine::Engine;
use crate::solver::shortfall::Shortfall;

/// How many combinations of conditions that arithmetic ties together may be checked with the theory.
const COMBINATIONS: u64 = 5_000;

/// The tests are those of `shape`, and the variables are the conditions that stand at these occurrences.
pub(crate) fn attainable_assignments(
    shape: &Shape,
    occurrences: &[OccurrenceId],
    budget: &Budget,
) -> Result<Graph, Shortfall> {
    let ordering = OrderLemmas::new(&Engine::new(shape, [], budget));
    match build(shape, occurrences, &ordering, budget) {
        // The lemmas of cycles can make a large BDD even where few assignments are attained.
        Err(Shortfall::Nodes) if ordering.has_cycles() => build(shape, occurrences, &OrderLemmas::default(), budget),
        built => built,
    }
}

fn build(
    shape: &Shape,
    occurrences: &[OccurrenceId],
    ordering: &OrderLemmas,
    budget: &Budget,
) -> Result<Graph, Shortfall> {
    let mut engine = Engine::probing(shape, ordering.probes(), shape.data().domains().into_iter(), budget);
    refute_unattainable(&mut engine, ordering)?;
    let order_lemmas = ordering.gates(&mut engine);
    let atom_inputs = engine.circuit.input_count();
    let mut links = Vec::new();
    for &occurrence in occurrences {
        let (gates, variable) = (*engine.flow.of(shape.condition_of(occurrence)), engine.circuit.input());
        let differs = engine.circuit.xor(gates.value, variable);
        links.push(!engine.circuit.and(gates.defined, differs));
    }
    let order = input_order(&engine.circuit, engine.atoms.groups(), &links);
    let mut bdds = BddManager::new(&order, LARGEST_GRAPH, budget)?;
    let mut attainable = bdds.constant_true();
    for gate in [engine.known].into_iter().chain(order_lemmas).chain(links) {
        attainable = bdds.conjoin(&engine.circuit, &attainable, gate)?;
    }
    bdds.clear();
    for input in order.iter().rev().filter(|input| **input < atom_inputs) {
        attainable = bdds.exists(&attainable, *input)?;
    }
    Ok(Graph::read(&attainable, &order.iter().map(|input| input.checked_sub(atom_inputs)).collect::<Vec<_>>()))
}

/// Learns theory lemmas until some test attains each way in which the circuit lets the conditions be true, false and
/// undefined. The groups share no variable, so it is enough to go through the ways within each that
/// `ordering` does not settle.
fn refute_unattainable(engine: &mut Engine<'_>, ordering: &OrderLemmas) -> Result<(), Shortfall> {
    let mut replayer = Replayer::new(engine.shape);
    let mut combinations = engine.budget.scaled(COMBINATIONS);
    for group in arithmetic_groups(engine, ordering) {
        let mut unseen = Gate::TRUE;
        while let Some(inputs) = engine.find(&[unseen], &[])? {
            engine.budget.check()?;
            combinations = combinations.checked_sub(1).ok_or(Shortfall::Search)?;
            replayer.replay(inputs).map_err(|_| Shortfall::Replay)?;
            let seen = engine.circuit.all(group.iter().flat_map(|id| {
                let gates = engine.flow.of(*id);
                replayer.value(*id).map_or([!gates.defined, Gate::TRUE], |at| [gates.defined, gates.value.is(at)])
            }));
            unseen = engine.circuit.and(unseen, !seen);
        }
    }
    Ok(())
}
