//! Groups the rows of a test suite into equivalence classes, on which all further work is done.
//!
//! Two rows are in one class if no obligation can tell them apart, which is when they have the same [`Signature`].
//! Classes are numbered in the order of their first rows.

use std::hash::BuildHasher;

use fixedbitset::FixedBitSet;
use hashbrown::{DefaultHashBuilder, HashTable};

use crate::ir::{ConditionId, Pair, Shape, Trace};

/// A set of classes.
pub(super) type Set = FixedBitSet;

/// What a row shows, as three bit sets: the conditions that it evaluates, those that are true, and its marks.
///
/// The *marks* are its outcome, then one bit for each single requirement that says it is met, and two for each pair
/// that say which half of it the row could be.
#[derive(Clone, Copy)]
pub(super) struct Signature<'s> {
    pub evaluated: &'s [u64],
    pub values: &'s [u64],
    pub marks: &'s [u64],
}

/// The mark of a true outcome.
pub(super) const OUTCOME: usize = 0;

pub(super) fn bit(words: &[u64], position: usize) -> bool {
    words[position / 64] >> (position % 64) & 1 == 1
}

fn put(words: &mut [u64], position: usize, value: bool) {
    words[position / 64] |= u64::from(value) << (position % 64);
}

impl Signature<'_> {
    /// The condition's value, or `None` if it is skipped.
    pub(super) fn shown(self, condition: usize) -> Option<bool> {
        bit(self.evaluated, condition).then(|| bit(self.values, condition))
    }

    pub(super) fn outcome(self) -> bool {
        bit(self.marks, OUTCOME)
    }

    pub(super) fn trace(self, shape: &Shape) -> Option<Trace> {
        Trace::new(shape, |id| self.shown(id.index())).ok()
    }

    /// Whether the two make a pair: their outcomes differ, and they agree on each `held` condition that both evaluate.
    pub(super) fn fits(self, other: Self, held: &[u64]) -> bool {
        let differs = |at: usize| (self.values[at] ^ other.values[at]) & self.evaluated[at] & other.evaluated[at];
        self.outcome() != other.outcome() && held.iter().enumerate().all(|(at, held)| differs(at) & held == 0)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Classes {
    /// The number of conditions.
    conditions: usize,
    /// The number of marks, with the outcome.
    marks: usize,
    /// The signatures, one after another.
    words: Vec<u64>,
    first_rows: Vec<u32>,
    /// For each class, whether it has more than one row.
    repeated: Vec<bool>,
    /// Each class with half of its hash, so that growing the table reads no signature.
    table: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
    /// The signature of the row that is being looked up.
    candidate: Vec<u64>,
}

impl Classes {
    pub(super) fn new(conditions: usize, marks: usize) -> Self {
        Self {
            conditions,
            marks,
            words: Vec::new(),
            first_rows: Vec::new(),
            repeated: Vec::new(),
            table: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
            candidate: Vec::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.first_rows.len()
    }

    /// The class of this row, which is new if no earlier row shows the same. `marks` come after the outcome's.
    pub(super) fn insert(&mut self, row: u32, trace: &Trace, marks: impl Iterator<Item = bool>) -> u32 {
        let hash = self.prepare(trace, marks);
        if let Some(class) = self.find(hash) {
            self.repeated[class as usize] = true;
            return class;
        }
        let class = self.len() as u32;
        self.table.insert_unique(widen(hash), (class, hash), |(_, hash)| widen(*hash));
        self.words.extend(&self.candidate);
        self.first_rows.push(row);
        self.repeated.push(false);
        class
    }

    pub(super) fn contains(&mut self, trace: &Trace, marks: impl Iterator<Item = bool>) -> bool {
        let hash = self.prepare(trace, marks);
        self.find(hash).is_some()
    }

    /// Frees what only `insert` needs.
    pub(super) fn close(&mut self) {
        self.table = HashTable::new();
    }

    pub(super) fn signature(&self, class: usize) -> Signature<'_> {
        let (evaluated, rest) = self.words_of(class).split_at(self.width());
        let (values, marks) = rest.split_at(self.width());
        Signature { evaluated, values, marks }
    }

    pub(super) fn first_row(&self, class: usize) -> usize {
        self.first_rows[class] as usize
    }

    pub(super) fn has_one_row(&self, class: usize) -> bool {
        !self.repeated[class]
    }

    /// For each mark, the classes that have it.
    pub(super) fn by_mark(&self) -> Vec<Set> {
        let mut sets = vec![Set::with_capacity(self.len()); self.marks];
        for class in 0..self.len() {
            for (at, mut word) in self.signature(class).marks.iter().copied().enumerate() {
                while word != 0 {
                    sets[64 * at + word.trailing_zeros() as usize].insert(class);
                    word &= word - 1;
                }
            }
        }
        sets
    }

    /// The conditions that must be equal in the two halves of the pair, as a bit set.
    pub(super) fn held_by(&self, pair: &Pair) -> Vec<u64> {
        let mut held = vec![0; self.width()];
        for at in 0..self.conditions {
            put(&mut held, at, pair.keeps_equal(ConditionId::new(at)));
        }
        held
    }

    /// The words in a bit set of conditions.
    fn width(&self) -> usize {
        self.conditions.div_ceil(64)
    }

    /// The words in a signature.
    fn stride(&self) -> usize {
        2 * self.width() + self.marks.div_ceil(64)
    }

    fn words_of(&self, class: usize) -> &[u64] {
        &self.words[class * self.stride()..][..self.stride()]
    }

    /// Makes the signature the candidate, and hashes it.
    fn prepare(&mut self, trace: &Trace, marks: impl Iterator<Item = bool>) -> u32 {
        let width = self.width();
        let stride = self.stride();
        self.candidate.clear();
        self.candidate.resize(stride, 0);
        let (evaluated, rest) = self.candidate.split_at_mut(width);
        let (values, own_marks) = rest.split_at_mut(width);
        for (at, fact) in trace.facts.iter().enumerate() {
            put(evaluated, at, fact.shown().is_some());
            put(values, at, fact.shown() == Some(true));
        }
        put(own_marks, OUTCOME, trace.outcome);
        for (at, mark) in marks.enumerate() {
            put(own_marks, OUTCOME + 1 + at, mark);
        }
        self.hasher.hash_one(&self.candidate) as u32
    }

    fn find(&self, hash: u32) -> Option<u32> {
        let is_same = |&(class, own): &(u32, u32)| own == hash && self.words_of(class as usize) == self.candidate;
        self.table.find(widen(hash), is_same).map(|(class, _)| *class)
    }
}

/// Repeats half a hash in both halves, since the table reads the high bits and the low ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
