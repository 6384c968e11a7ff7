//! The Tseitin encoding (Tseitin, 1968): one SAT variable for each node of a circuit, with clauses that make it equal
//! to the node's function of its operands.
//!
//! Both directions of each definition are encoded, so a gate's literal can be assumed or asserted with either sign.

use super::solver::{Lit, Sat};
use crate::solver::aig::{Circuit, Gate, Node};

/// One copy of a circuit inside a solver. Only the cones of the gates that are asked for are encoded, and the circuit
/// may grow in between.
#[derive(Default)]
pub(crate) struct TseitinEncoding {
    /// The literal of each node that has been encoded.
    literals: Vec<Option<Lit>>,
}

impl TseitinEncoding {
    /// A literal that equals the gate. It encodes whatever is still missing of the gate's cone.
    pub(crate) fn literal(&mut self, sat: &mut Sat, circuit: &Circuit, gate: Gate) -> Lit {
        self.literals.resize(circuit.nodes().len(), None);
        if let Some(literal) = self.known(gate) {
            return literal;
        }
        let mut pending = vec![gate.node()];
        let mut output = sat.truth;
        while let Some(&index) = pending.last() {
            let node = circuit.nodes()[index];
            if let Some(missing) = node.operands().find(|operand| self.known(*operand).is_none()) {
                pending.push(missing.node());
                continue;
            }
            output = self.define(sat, node);
            self.literals[index] = Some(output);
            pending.pop();
        }
        output ^ gate.is_negated()
    }

    /// The gate's value in the model just found. A node that was never encoded counts as false.
    pub(crate) fn value(&self, sat: &Sat, gate: Gate) -> bool {
        self.known(gate).map_or(gate.is_negated(), |literal| sat.value(literal))
    }

    /// Writes into `point` the value of each circuit input in the model just found.
    pub(crate) fn read_inputs(&self, sat: &Sat, circuit: &Circuit, point: &mut [bool]) {
        for (index, node) in circuit.nodes().iter().enumerate() {
            if let Node::Input(input) = node {
                point[*input as usize] = self.value(sat, Gate::of_node(index));
            }
        }
    }

    /// The gate's literal, if it has been encoded.
    pub(crate) fn known(&self, gate: Gate) -> Option<Lit> {
        self.literals.get(gate.node()).copied().flatten().map(|literal| literal ^ gate.is_negated())
    }

    /// Adds the variable and the clauses of a node whose operands are encoded.
    fn define(&self, sat: &mut Sat, node: Node) -> Lit {
        let falsity = !sat.truth;
        if node == Node::False {
            return falsity;
        }
        let out = sat.fresh();
        let mut operands = node.operands().filter_map(|operand| self.known(operand));
        let [a, b, c] = std::array::from_fn(|_| operands.next().unwrap_or(falsity));
        let clauses: &[&[Lit]] = match node {
            Node::False | Node::Input(_) => &[],
            Node::And(..) => &[&[!out, a], &[!out, b], &[out, !a, !b]],
            Node::Xor(..) => &[&[!out, a, b], &[!out, !a, !b], &[out, !a, b], &[out, a, !b]],
            // The last two clauses are redundant, but propagate the output when both arms agree.
            Node::Mux(..) => {
                &[&[!a, !b, out], &[!a, b, !out], &[a, !c, out], &[a, c, !out], &[!b, !c, out], &[b, c, !out]]
            }
        };
        for clause in clauses {
            sat.add(clause.iter().copied());
        }
        out
    }
}
