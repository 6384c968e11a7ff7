//! Bit-parallel truth tables, 64 rows to a word: the fast path for circuits with few inputs.
//!
//! Each node has a table, and so has the region, which is the set of rows in which all gates so far are true. Adding a
//! gate to the region is a bitwise AND.

use crate::solver::aig::{Circuit, Gate, Node};

/// With fewer inputs than this, tables are quicker than BDDs. With this many the two are about even.
const MOST_INPUTS: usize = 14;

/// The words of all tables together: 32 MiB.
const MOST_WORDS: usize = 1 << 22;

/// The tables of the first six inputs, which vary within a word. Each later input is constant within a word.
const COLUMNS: [u64; 6] = [
    0xAAAA_AAAA_AAAA_AAAA,
    0xCCCC_CCCC_CCCC_CCCC,
    0xF0F0_F0F0_F0F0_F0F0,
    0xFF00_FF00_FF00_FF00,
    0xFFFF_0000_FFFF_0000,
    0xFFFF_FFFF_0000_0000,
];

pub(super) struct Tables {
    /// The words in one table, which is a power of two.
    width: usize,
    /// The region's table, then that of each node.
    words: Vec<u64>,
}

impl Tables {
    /// Whether the circuit is small enough for tables.
    pub(super) fn fit(circuit: &Circuit) -> bool {
        circuit.input_count() <= MOST_INPUTS && circuit.nodes().len() * width(circuit) <= MOST_WORDS
    }

    pub(super) fn new(circuit: &Circuit) -> Self {
        let width = width(circuit);
        let mut words = Vec::with_capacity((circuit.nodes().len() + 8) * width);
        words.resize(width, u64::MAX);
        Self { width, words }
    }

    /// Makes the region hold every row.
    pub(super) fn reset(&mut self) {
        match &mut self.words[..self.width] {
            [region] => *region = u64::MAX,
            region => region.fill(u64::MAX),
        }
    }

    /// Whether the gate is true somewhere in the region, which then shrinks to that part if `keep` is set.
    #[inline(always)]
    pub(super) fn admits(&mut self, circuit: &Circuit, gate: Gate, keep: bool) -> bool {
        if self.words.len() <= (gate.node() + 1) * self.width {
            self.extend(circuit);
        }
        let (region, tables) = self.words.split_at_mut(self.width);
        // Nearly all real decisions have one word.
        if let [region] = region {
            let part = *region & (tables[gate.node()] ^ negation(gate));
            *region = if keep && part != 0 { part } else { *region };
            return part != 0;
        }
        admits_wide(region, tables, gate, keep)
    }

    /// Replaces `values` by the value of each node in the region's first row.
    pub(super) fn pick(&mut self, circuit: &Circuit, values: &mut Vec<bool>) {
        if self.words.len() <= circuit.nodes().len() * self.width {
            self.extend(circuit);
        }
        let (region, tables) = self.words.split_at(self.width);
        let word = region.iter().position(|word| *word != 0).unwrap_or_default();
        let row = region[word] & region[word].wrapping_neg();
        values.clear();
        match self.width {
            1 => values.extend(tables.iter().map(|rows| rows & row != 0)),
            width => values.extend(tables[word..].iter().step_by(width).map(|rows| rows & row != 0)),
        }
    }

    /// Makes the tables of the nodes that have none yet.
    #[inline(never)]
    fn extend(&mut self, circuit: &Circuit) {
        let (width, known) = (self.width, (self.words.len() >> self.width.ilog2()) - 1);
        self.words.resize((circuit.nodes().len() + 1) * width, 0);
        let tables = &mut self.words[width..];
        if width == 1 { fill(tables, 1, circuit, known) } else { fill(tables, width, circuit, known) }
    }
}

#[inline(never)]
fn admits_wide(region: &mut [u64], tables: &[u64], gate: Gate, keep: bool) -> bool {
    let width = region.len();
    let admitted = region.iter().zip(rows(tables, width, gate)).any(|(region, rows)| region & rows != 0);
    if admitted && keep {
        region.iter_mut().zip(rows(tables, width, gate)).for_each(|(region, rows)| *region &= rows);
    }
    admitted
}

/// Computes the tables of all nodes but the first `known`. It is inlined, so that the loops over one word vanish.
#[inline(always)]
fn fill(tables: &mut [u64], width: usize, circuit: &Circuit, known: usize) {
    for (position, node) in circuit.nodes().iter().enumerate().skip(known) {
        let (known, table) = tables.split_at_mut(position * width);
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

fn width(circuit: &Circuit) -> usize {
    1 << circuit.input_count().saturating_sub(6)
}

/// The mask to XOR with a node's table to get the gate's.
fn negation(gate: Gate) -> u64 {
    u64::from(gate.is_negated()).wrapping_neg()
}

/// The words of the gate's table.
#[inline(always)]
fn rows(tables: &[u64], width: usize, gate: Gate) -> impl Iterator<Item = u64> {
    tables[gate.node() * width..][..width].iter().map(move |word| word ^ negation(gate))
}
