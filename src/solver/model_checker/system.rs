//! A bit-level transition system, much as in AIGER: a circuit, latches that start false, an invariant constraint, and
//! goals. The circuit is an AIG that also has XOR and multiplexer nodes.

use crate::solver::{Circuit, Gate, Node};

/// One bit of state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Latch {
    /// Its value in this step, which is an input of the circuit.
    pub now: Gate,
    pub next: Gate,
    /// Whether it belongs to a monitor, and only records what a goal needs to know. There may be thousands of those, so
    /// no invariants are mined for them.
    pub is_monitor: bool,
}

/// A free input that over-approximates a value which the circuit cannot compute, such as the comparison of two integers
/// that have both overflowed their words. It matters only at the steps where `used` is true.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AbstractInput {
    pub input: Gate,
    pub used: Gate,
}

/// A prophecy variable: an input that is best set to the value which `foretells` will have at the next step, and to
/// false at the last. It is a hint that only random simulation heeds. No latch but a monitor may depend on it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prophecy {
    pub input: Gate,
    pub foretells: Gate,
}

/// A run from the initial state: for each step, the value of each circuit input by its number. The entries of latches
/// mean nothing.
pub(crate) type Run = Vec<Vec<bool>>;

/// A disjunction of latches and their negations.
pub(super) type Clause = Vec<Gate>;

#[derive(Clone, Debug)]
pub(crate) struct TransitionSystem {
    pub circuit: Circuit,
    pub latches: Vec<Latch>,
    /// It holds at every step of a run, the last one too.
    pub constraint: Gate,
    /// Proofs hold for every value of these inputs, and a run counts as a witness only if it uses none.
    pub abstract_inputs: Vec<AbstractInput>,
    pub prophecies: Vec<Prophecy>,
    /// A latch that is false at the first step only, if there is one. Much is invariant only after that step.
    pub started: Option<Gate>,
    /// The gates that are each to be made true, or shown never to be.
    pub goals: Vec<Gate>,
}

impl TransitionSystem {
    pub(crate) fn new() -> Self {
        Self {
            circuit: Circuit::hashed(),
            latches: Vec::new(),
            constraint: Gate::TRUE,
            abstract_inputs: Vec::new(),
            prophecies: Vec::new(),
            started: None,
            goals: Vec::new(),
        }
    }

    /// The number of the circuit input that the gate reads, if it is one.
    pub(crate) fn number(&self, gate: Gate) -> Option<usize> {
        if let Node::Input(number) = self.circuit.nodes()[gate.node()] { Some(number as usize) } else { None }
    }

    /// For each node that is a latch, its next value.
    pub(super) fn next_by_node(&self) -> Vec<Option<Gate>> {
        let mut next = vec![None; self.circuit.nodes().len()];
        for latch in &self.latches {
            next[latch.now.node()] = Some(latch.next);
        }
        next
    }

    /// For each node, whether it can influence the roots or the constraint at any later step. `same` gives the gate
    /// that replaces each node, which is the node itself unless it is merged.
    fn cone(&self, roots: impl Iterator<Item = Gate>, same: &[Gate]) -> Vec<bool> {
        let mut behind = self.next_by_node();
        for it in &self.abstract_inputs {
            behind[it.input.node()] = Some(it.used);
        }
        for it in &self.prophecies {
            behind[it.input.node()] = Some(it.foretells);
        }
        let mut inside = vec![false; behind.len()];
        let mut pending: Vec<Gate> = roots.chain([self.constraint]).chain(self.started).collect();
        while let Some(gate) = pending.pop() {
            let node = gate.node();
            if std::mem::replace(&mut inside[node], true) {
                continue;
            }
            if same[node].node() == node {
                pending.extend(self.circuit.nodes()[node].operands().chain(behind[node]));
            } else {
                pending.push(same[node]);
            }
        }
        inside
    }

    /// The cone of influence of these goals, also called a *slice*. All inputs keep their numbers and become the first
    /// nodes, so runs and clauses carry over between a slice and its own slices.
    pub(crate) fn cone_of_influence(&self, goals: &[Gate]) -> Self {
        self.merged(goals, &[])
    }

    /// A slice in which the first latch of each pair is replaced by the second: a latch that stays, or a constant.
    pub(super) fn merged(&self, goals: &[Gate], pairs: &[(Gate, Gate)]) -> Self {
        let mut same: Vec<Gate> = (0..self.circuit.nodes().len()).map(Gate::of_node).collect();
        for &(latch, kept) in pairs {
            same[latch.node()] = kept;
        }
        let inside = self.cone(goals.iter().copied(), &same);
        let mut circuit = Circuit::hashed();
        let inputs: Vec<Gate> = (0..self.circuit.input_count()).map(|_| circuit.input()).collect();
        let mut copies = vec![Gate::FALSE; inside.len()];
        let copy = |copies: &[Gate], gate: Gate| copies[gate.node()].is(!gate.is_negated());
        for (index, &node) in self.circuit.nodes().iter().enumerate().filter(|(index, _)| inside[*index]) {
            copies[index] = match node {
                Node::Input(_) => self.number(same[index]).map_or(same[index], |number| inputs[number]),
                _ => circuit.copy(node, |operand| copy(&copies, operand)),
            };
        }
        let stays = |gate: Gate| inside[gate.node()] && same[gate.node()] == gate;
        let copy = |gate| copy(&copies, gate);
        let latches = self.latches.iter().filter(|latch| stays(latch.now));
        let abstract_inputs = self.abstract_inputs.iter().filter(|it| stays(it.input) && copy(it.used) != Gate::FALSE);
        let prophecies = self.prophecies.iter().filter(|prophecy| stays(prophecy.input));
        Self {
            circuit,
            prophecies: prophecies
                .map(|it| Prophecy { input: copy(it.input), foretells: copy(it.foretells) })
                .collect(),
            latches: latches.map(|latch| Latch { now: copy(latch.now), next: copy(latch.next), ..*latch }).collect(),
            constraint: copy(self.constraint),
            abstract_inputs: abstract_inputs
                .map(|it| AbstractInput { input: copy(it.input), used: copy(it.used) })
                .collect(),
            started: self.started.map(copy).filter(|started| started.as_constant().is_none()),
            goals: goals.iter().copied().map(copy).collect(),
        }
    }

    /// The under-approximation that keeps only the runs which use no abstract input.
    pub(crate) fn concrete_only(mut self) -> Self {
        let used = self.circuit.any(self.abstract_inputs.drain(..).map(|it| it.used));
        self.constraint = self.circuit.and(self.constraint, !used);
        self
    }

    /// Those of the clauses that read only this system's latches.
    pub(super) fn applicable<'c>(&self, clauses: &'c [Clause]) -> Vec<&'c Clause> {
        let next = self.next_by_node();
        clauses.iter().filter(|clause| clause.iter().all(|gate| next[gate.node()].is_some())).collect()
    }
}
