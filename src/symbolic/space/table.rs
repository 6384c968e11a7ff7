//! Truth tables, 64 rows to a word: the fast path for circuits with few inputs.

use crate::symbolic::circuit::{Circuit, Gate, Node};

/// Up to here a whole table costs less than one BDD operation.
const MOST_INPUTS: usize = 16;

/// The words of all tables together: 32 MiB.
const MOST_WORDS: usize = 1 << 22;

/// The columns of the first six inputs.
const COLUMNS: [u64; 6] = [
    0xAAAA_AAAA_AAAA_AAAA,
    0xCCCC_CCCC_CCCC_CCCC,
    0xF0F0_F0F0_F0F0_F0F0,
    0xFF00_FF00_FF00_FF00,
    0xFFFF_0000_FFFF_0000,
    0xFFFF_FFFF_0000_0000,
];

pub(super) struct Tables {
    width: usize,
    /// The region's table, then that of each node.
    words: Vec<u64>,
}

impl Tables {
    pub(super) fn fit(circuit: &Circuit) -> bool {
        circuit.input_count() <= MOST_INPUTS && circuit.nodes().len() * width(circuit) <= MOST_WORDS
    }

    pub(super) fn new(circuit: &Circuit) -> Self {
        let width = width(circuit);
        let mut words = Vec::with_capacity((circuit.nodes().len() + 8) * width);
        words.resize(width, u64::MAX);
        Self { width, words }
    }

    pub(super) fn reset(&mut self) {
        self.words[..self.width].fill(u64::MAX);
    }

    pub(super) fn admits(&mut self, circuit: &Circuit, gate: Gate) -> bool {
        self.extend(circuit, gate);
        self.words.iter().zip(rows(&self.words, self.width, gate)).any(|(region, rows)| region & rows != 0)
    }

    /// The gate must have been admitted.
    pub(super) fn narrow(&mut self, gate: Gate) {
        for word in 0..self.width {
            self.words[word] &= self.words[(gate.node() + 1) * self.width + word] ^ negation(gate);
        }
    }

    /// Writes the region's first row.
    pub(super) fn pick(&self, point: &mut [bool]) {
        let word = self.words[..self.width].iter().position(|word| *word != 0).unwrap_or_default();
        let row = word * 64 + self.words[word].trailing_zeros() as usize;
        point.iter_mut().enumerate().for_each(|(input, value)| *value = row >> input & 1 == 1);
    }

    fn extend(&mut self, circuit: &Circuit, gate: Gate) {
        let width = self.width;
        let start = self.words.len();
        if start > (gate.node() + 1) * width {
            return;
        }
        self.words.resize((circuit.nodes().len() + 1) * width, 0);
        for (position, node) in circuit.nodes().iter().enumerate().skip(start / width - 1) {
            let (known, table) = self.words.split_at_mut((position + 1) * width);
            let (table, rows) = (table[..width].iter_mut(), |gate| rows(known, width, gate));
            match *node {
                Node::False => {}
                Node::Input(input) => table.enumerate().for_each(|(position, word)| {
                    let across_words = || ((position >> (input - 6) & 1) as u64).wrapping_neg();
                    *word = COLUMNS.get(input as usize).copied().unwrap_or_else(across_words);
                }),
                Node::And(a, b) => table.zip(rows(a).zip(rows(b))).for_each(|(word, (a, b))| *word = a & b),
                Node::Xor(a, b) => table.zip(rows(a).zip(rows(b))).for_each(|(word, (a, b))| *word = a ^ b),
                Node::Mux(selector, a, b) => table
                    .zip(rows(selector).zip(rows(a).zip(rows(b))))
                    .for_each(|(word, (selector, (a, b)))| *word = selector & a | !selector & b),
            }
        }
    }
}

fn width(circuit: &Circuit) -> usize {
    1 << circuit.input_count().saturating_sub(6)
}

fn negation(gate: Gate) -> u64 {
    u64::from(gate.is_negated()).wrapping_neg()
}

fn rows(words: &[u64], width: usize, gate: Gate) -> impl Iterator<Item = u64> {
    words[(gate.node() + 1) * width..][..width].iter().map(move |word| word ^ negation(gate))
}
