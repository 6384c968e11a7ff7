//! Time-frame expansion: consecutive steps of a transition system in one SAT solver, for BMC and k-induction.
//!
//! A node is copied into a step only when a query reads it there, and constants are propagated on the way.

use super::solver::Solver;
use super::system::{Run, TransitionSystem};
use crate::solver::{Budget, Circuit, Gate, Lit, Node};

pub(super) struct Unrolling {
    pub system: TransitionSystem,
    pub solver: Solver,
    /// For each node that is a latch, its next-state function.
    next: Vec<Option<Gate>>,
    /// Whether step 0 is the initial state, and not just any.
    from_start: bool,
    /// The combinational circuit of all the steps.
    circuit: Circuit,
    /// By step and then by node of the system, its copy in `circuit`, if it has been made.
    copies: Vec<Vec<Option<Gate>>>,
}

impl Unrolling {
    pub(super) fn new(system: TransitionSystem, from_start: bool, budget: &Budget) -> Self {
        let next = system.next_by_node();
        let solver = Solver::new(budget);
        Self { system, solver, next, from_start, circuit: Circuit::hashed(), copies: Vec::new() }
    }

    /// A measure of the memory taken, in gates.
    pub(super) fn size(&self) -> u64 {
        (self.circuit.nodes().len() + self.copies.len() * self.next.len() / 32) as u64
    }

    /// The solver's literal for the gate's value at this step.
    pub(super) fn literal(&mut self, step: usize, gate: Gate) -> Lit {
        let copy = self.copy(step, gate);
        self.solver.literal(&self.circuit, copy)
    }

    /// Demands that one of the gates is true at this step.
    pub(super) fn require(&mut self, step: usize, clause: &[Gate]) {
        let clause: Vec<Gate> = clause.iter().map(|&gate| self.copy(step, gate)).collect();
        self.solver.add(&self.circuit, &clause, &[]);
    }

    /// The first steps of the solution just found.
    pub(super) fn run(&self, steps: usize) -> Run {
        let inputs = 1..=self.system.circuit.input_count();
        let value = |step, node| self.known(step, Gate::of_node(node)).is_some_and(|copy| self.solver.value(copy));
        (0..steps).map(|step| inputs.clone().map(|node| value(step, node)).collect()).collect()
    }

    /// The inputs of the first steps that are not latches, as far as queries have read them.
    pub(super) fn free_inputs(&mut self, steps: usize) -> impl Iterator<Item = Lit> + use<> {
        let free = (1..=self.system.circuit.input_count()).filter(|node| self.next[*node].is_none());
        let copies = (0..steps).flat_map(|step| free.clone().map(move |node| (step, Gate::of_node(node))));
        let copies: Vec<Gate> = copies.filter_map(|(step, input)| self.known(step, input)).collect();
        copies.into_iter().map(|copy| self.solver.literal(&self.circuit, copy)).collect::<Vec<_>>().into_iter()
    }

    fn known(&self, step: usize, gate: Gate) -> Option<Gate> {
        self.copies.get(step)?[gate.node()].map(|copy| copy.is(!gate.is_negated()))
    }

    fn copy(&mut self, step: usize, gate: Gate) -> Gate {
        while self.copies.len() <= step {
            self.copies.push(vec![None; self.next.len()]);
        }
        let mut pending = vec![(step, gate.node())];
        while let Some(&(step, index)) = pending.last() {
            match self.copies[step][index].map_or_else(|| self.make(step, index), Ok) {
                Ok(copy) => {
                    self.copies[step][index] = Some(copy);
                    pending.pop();
                }
                Err(missing) => pending.push(missing),
            }
        }
        self.known(step, gate).expect("the loop ends when its first entry is copied")
    }

    /// The copy of a node, or the step and the node that must be copied before it.
    fn make(&mut self, step: usize, index: usize) -> Result<Gate, (usize, usize)> {
        let node = self.system.circuit.nodes()[index];
        let operand = |step, gate: Gate| self.known(step, gate).ok_or((step, gate.node()));
        match (node, self.next[index]) {
            (_, Some(next)) if step > 0 => return operand(step - 1, next),
            (_, Some(_)) if self.from_start => return Ok(Gate::FALSE),
            (Node::Input(_), _) => return Ok(self.circuit.input()),
            (Node::Mux(selector, then, otherwise), _) => {
                if let Some(first) = operand(step, selector)?.as_constant() {
                    return operand(step, if first { then } else { otherwise });
                }
            }
            (Node::And(a, _), _) if operand(step, a)? == Gate::FALSE => return Ok(Gate::FALSE),
            _ => {}
        }
        node.operands().try_for_each(|gate| operand(step, gate).map(drop))?;
        let copies = &self.copies[step];
        Ok(self.circuit.copy(node, |gate| copies[gate.node()].unwrap_or(Gate::FALSE).is(!gate.is_negated())))
    }
}
