//! A syntactic test that a gate contradicts a region, which is a conjunction of gates.
//!
//! Both are flattened into their conjuncts. If the region has the conjunct `a` and the gate has `!a`, they exclude each
//! other, and no BDD or SAT call is needed. In a large decision nearly all of the millions of pairs of goals that
//! exclude each other do so this plainly.

use hashbrown::HashMap;

use crate::solver::aig::{Circuit, Gate};

/// A sparse bit set over gates: the position and the value of each word that is not zero.
type Sparse = Vec<(usize, u64)>;

#[derive(Default)]
pub(super) struct Implied {
    /// The conjuncts of each gate that has been tested.
    of_gate: HashMap<Gate, Sparse>,
    /// A bit set of the gates that the region makes false: the negations of its conjuncts.
    denied: Vec<u64>,
}

impl Implied {
    /// Starts a region with no conjuncts.
    pub(super) fn reset(&mut self) {
        self.denied.fill(0);
    }

    /// Whether the gate has a conjunct that the region makes false. "False" proves nothing.
    pub(super) fn excludes(&mut self, circuit: &Circuit, gate: Gate) -> bool {
        self.denied.resize(words(circuit), 0);
        let implied = self.of_gate.entry(gate).or_insert_with(|| conjuncts(circuit, gate));
        implied.iter().any(|(position, word)| self.denied[*position] & word != 0)
    }

    /// Whether the gate is one of the region's own conjuncts. `excludes` must have been called on it.
    pub(super) fn includes(&self, gate: Gate) -> bool {
        self.denied[gate.index() / 64] >> ((!gate).index() % 64) & 1 == 1
    }

    /// Adds the gate's conjuncts to the region. `excludes` must have been called on it.
    pub(super) fn narrow(&mut self, gate: Gate) {
        const EVEN: u64 = 0x5555_5555_5555_5555;
        for (position, word) in self.of_gate.get(&gate).into_iter().flatten() {
            // A gate and its negation are neighbouring bits, so swapping those negates every conjunct.
            self.denied[*position] |= (word & EVEN) << 1 | word >> 1 & EVEN;
        }
    }
}

/// The words in a bit set over all gates, of which each node has two.
fn words(circuit: &Circuit) -> usize {
    circuit.nodes().len().div_ceil(32)
}

fn conjuncts(circuit: &Circuit, gate: Gate) -> Sparse {
    let mut dense = vec![0_u64; gate.index() / 64 + 1];
    circuit.conjuncts(gate, |conjunct| {
        let (word, bit) = (&mut dense[conjunct.index() / 64], 1 << (conjunct.index() % 64));
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    });
    dense.into_iter().enumerate().filter(|(_, word)| *word != 0).collect()
}
