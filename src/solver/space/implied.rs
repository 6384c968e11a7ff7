//! A quick test that a gate excludes a region: it is a conjunction with a part that the region has the opposite of.
//!
//! In a large decision nearly all of the millions of pairs of goals that exclude each other do so this plainly.

use hashbrown::HashMap;

use crate::solver::circuit::{Circuit, Gate};

/// The words of a bit set over gates that are not zero, with their positions.
type Sparse = Vec<(usize, u64)>;

#[derive(Default)]
pub(super) struct Implied {
    of_gate: HashMap<Gate, Sparse>,
    /// The gates that the region makes false.
    denied: Vec<u64>,
}

impl Implied {
    pub(super) fn reset(&mut self) {
        self.denied.fill(0);
    }

    pub(super) fn excludes(&mut self, circuit: &Circuit, gate: Gate) -> bool {
        self.denied.resize(words(circuit), 0);
        let implied = self.of_gate.entry(gate).or_insert_with(|| conjuncts(circuit, gate));
        implied.iter().any(|(position, word)| self.denied[*position] & word != 0)
    }

    /// Whether the gate is one of the region's own conjuncts. It must have been tested.
    pub(super) fn includes(&self, gate: Gate) -> bool {
        self.denied[gate.index() / 64] >> ((!gate).index() % 64) & 1 == 1
    }

    /// The gate must have been tested.
    pub(super) fn narrow(&mut self, gate: Gate) {
        const EVEN: u64 = 0x5555_5555_5555_5555;
        for (position, word) in self.of_gate.get(&gate).into_iter().flatten() {
            self.denied[*position] |= (word & EVEN) << 1 | word >> 1 & EVEN;
        }
    }
}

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
