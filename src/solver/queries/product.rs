//! Finds an independence pair with BDDs alone, as a model of one BDD over the inputs of two tests.
//!
//! The decision's circuit is copied twice. Each input of the second copy comes right after the same input of the first,
//! so that "this condition is equal in both" takes few nodes. Solving is a lazy SMT loop: the *engine*, which holds the
//! circuit and the theory solver, checks each test's half of a model, and what it learns is added for both.

use biodivine_lib_bdd::Bdd;

use crate::ir::{Number, Pair};
use crate::solver::aig::{Circuit, Gate, Node};
use crate::solver::bdd::{BddManager, LARGEST_ALONE, input_order};
use crate::solver::engine::{Engine, SearchResult, TheoryCheck};
use crate::solver::shortfall::Shortfall;

/// The models that one question may check with the theory.
const ROUNDS: u64 = 5_000;

/// The models that the theory may fail to decide before the question is given up.
const MOST_UNDECIDED: usize = 12;

pub(super) struct PairProduct {
    /// Its input `2 * i + test` is the engine's input `i` in that test.
    circuit: Circuit,
    inputs: Vec<Gate>,
    /// For each node of the engine's circuit, its gate in each test.
    copies: Vec<[Gate; 2]>,
    /// True where the outcomes differ.
    opposite: Gate,
    /// For each condition, true unless both tests evaluate it, with different values.
    equal: Vec<Gate>,
    bdds: BddManager,
}

impl PairProduct {
    pub(super) fn new(engine: &Engine<'_>) -> Result<Self, Shortfall> {
        let order = input_order(&engine.circuit, engine.atoms.groups(), &[engine.flow.outcome, engine.allowed]);
        let order: Vec<usize> = order.into_iter().flat_map(|input| [2 * input, 2 * input + 1]).collect();
        let mut circuit = Circuit::new();
        let inputs = order.iter().map(|_| circuit.input()).collect();
        let bdds = BddManager::new(&order, LARGEST_ALONE, engine.budget)?;
        let mut product = Self { circuit, inputs, copies: Vec::new(), opposite: Gate::FALSE, equal: Vec::new(), bdds };
        let [first, second] = product.in_both(engine, engine.flow.outcome);
        product.opposite = product.circuit.xor(first, second);
        for condition in engine.flow.conditions() {
            let [evaluated, values] = [condition.evaluated, condition.value].map(|it| product.in_both(engine, it));
            let differ = product.circuit.xor(values[0], values[1]);
            let clash = product.circuit.all([differ, evaluated[0], evaluated[1]]);
            product.equal.push(!clash);
        }
        Ok(product)
    }

    /// Whether the engine has gained no inputs since this was made for it.
    pub(super) fn fits(&self, engine: &Engine<'_>) -> bool {
        self.inputs.len() == 2 * engine.circuit.input_count()
    }

    /// The inputs of two tests that make the pair, with its condition true in the first. The `premises` hold in both.
    pub(super) fn find(
        &mut self,
        engine: &mut Engine<'_>,
        pair: &Pair,
        premises: &[Gate],
    ) -> SearchResult<Vec<Vec<Number>>> {
        self.bdds.resume(engine.budget);
        let halves = [true, false].map(|side| engine.gate(&pair.half(side)));
        let mut gates: Vec<Gate> = premises.iter().flat_map(|premise| self.in_both(engine, *premise)).collect();
        // Two tests that nothing ties together yet would take the product of their nodes.
        gates.push(self.in_both(engine, halves[0])[0]);
        gates.extend(engine.shape.ids().filter(|id| pair.keeps_equal(*id)).map(|id| self.equal[id.index()]));
        gates.extend([self.in_both(engine, halves[1])[1], self.opposite]);
        gates.extend(self.in_both(engine, engine.known));
        let mut pairs = self.narrowed(self.bdds.constant_true(), gates)?;

        let kept = [&halves, premises].concat();
        let mut point = vec![false; self.inputs.len()];
        let mut undecided = Vec::new();
        for _ in 0..=engine.budget.scaled(ROUNDS) {
            if pairs.is_false() {
                // If an undecided model was blocked on the way, running out of models proves nothing.
                return undecided.pop().map_or(Ok(None), Err);
            }
            self.bdds.pick(&pairs, &mut point);
            let (mut found, mut learnt, lemmas) = (Vec::new(), Vec::new(), engine.lemmas.len());
            for test in [0, 1] {
                engine.set_model(&point.iter().copied().skip(test).step_by(2).collect::<Vec<_>>());
                match engine.check_theory(&kept, true) {
                    TheoryCheck::Inputs(inputs) => found.push(inputs),
                    TheoryCheck::Refuted => {}
                    TheoryCheck::Undecided(_, shortfall) if undecided.len() == MOST_UNDECIDED => return Err(shortfall),
                    TheoryCheck::Undecided(cube, shortfall) => {
                        learnt.push(!cube);
                        undecided.push(shortfall);
                    }
                }
            }
            if found.len() == 2 {
                return Ok(Some(found));
            }
            learnt.extend(&engine.lemmas[lemmas..]);
            let gates = learnt.into_iter().flat_map(|gate| self.in_both(engine, gate)).collect();
            pairs = self.narrowed(pairs, gates)?;
        }
        Err(Shortfall::Search)
    }

    fn narrowed(&mut self, mut set: Bdd, gates: Vec<Gate>) -> Result<Bdd, Shortfall> {
        for gate in gates {
            if !set.is_false() {
                set = self.bdds.conjoin_alone(&self.circuit, &set, gate)?;
            }
        }
        Ok(set)
    }

    /// A gate of the engine's circuit in each of the two tests. It first copies the nodes that the circuit has gained.
    fn in_both(&mut self, engine: &Engine<'_>, gate: Gate) -> [Gate; 2] {
        let copy = |copies: &[[Gate; 2]], gate: Gate, test: usize| copies[gate.node()][test].is(!gate.is_negated());
        for &node in &engine.circuit.nodes()[self.copies.len()..] {
            let gates = [0, 1].map(|test| match node {
                Node::Input(input) => self.inputs[2 * input as usize + test],
                _ => self.circuit.copy(node, |operand| copy(&self.copies, operand, test)),
            });
            self.copies.push(gates);
        }
        [0, 1].map(|test| copy(&self.copies, gate, test))
    }
}
