//! The bytes of all objects, as a sparse map of words, so that a large object costs only what is touched.
//!
//! Beside its bits, a byte knows which of them are defined, and has a *tag*. A byte is *lazy* if it stands for a byte
//! of an input block that has not been read yet, and its tag then says which. So copying such bytes needs no choice of
//! their types. Any other byte that has a tag is part of a stored address, or of a value that was computed from inputs.

use hashbrown::HashMap;

use super::value::{object_of, offset_of};

/// How many input blocks a run may have, and how far from its start a byte of one may lie. A tag holds both.
pub(super) const MOST_BLOCKS: usize = 1 << 12;
pub(super) const FARTHEST: i64 = 1 << 18;

/// Up to 8 bytes, with the first as the lowest.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Word {
    pub data: u64,
    pub defined: u64,
    /// All the bits of each lazy byte.
    pub lazy: u64,
    pub tags: [u32; 8],
}

/// What the bytes of an object are until they are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fill {
    Undefined,
    Zeros,
    /// Those of the input block with this number.
    Lazy(usize),
}

#[derive(Debug, Default)]
pub(super) struct Memory {
    /// Positions in `words`, by the address divided by 8.
    slots: HashMap<u64, u32>,
    words: Vec<Word>,
}

/// The bits of this many bytes.
#[inline]
pub(super) fn mask(size: usize) -> u64 {
    u64::MAX >> (64 - 8 * size)
}

/// The tag of a lazy byte.
pub(super) fn lazy_tag(block: usize, offset: i64) -> u32 {
    ((block as u32) << 20) + (offset + 2 * FARTHEST) as u32
}

/// The block and the offset that a lazy byte stands for.
pub(super) fn lazy_place(tag: u32) -> (usize, i64) {
    ((tag >> 20) as usize, i64::from(tag & 0xf_ffff) - 2 * FARTHEST)
}

impl Word {
    pub(super) fn plain(data: u64) -> Self {
        Self { data, defined: u64::MAX, ..Self::default() }
    }

    pub(super) fn lazy(block: usize, offset: i64) -> Self {
        Self { lazy: u64::MAX, tags: counting_from(lazy_tag(block, offset)), ..Self::default() }
    }

    /// Copies `size` bytes of the other word, from byte `from` on, to byte `to` on.
    #[inline]
    pub(super) fn splice(&mut self, to: usize, other: &Self, from: usize, size: usize) {
        let bits = mask(size) << (8 * to);
        let moved = |own: u64, theirs: u64| own & !bits | (theirs >> (8 * from) << (8 * to)) & bits;
        self.data = moved(self.data, other.data);
        self.defined = moved(self.defined, other.defined);
        self.lazy = moved(self.lazy, other.lazy);
        for byte in 0..size {
            self.tags[(to + byte) & 7] = other.tags[(from + byte) & 7];
        }
    }

    /// Whether the tags of the first bytes count up, so that they are consecutive parts of one thing.
    #[inline]
    pub(super) fn is_consecutive(&self, size: usize) -> bool {
        (1..size).all(|byte| self.tags[byte & 7] == self.tags[0].wrapping_add(byte as u32))
    }
}

pub(super) fn counting_from(first: u32) -> [u32; 8] {
    std::array::from_fn(|byte| first.wrapping_add(byte as u32))
}

impl Memory {
    pub(super) fn clear(&mut self) {
        self.slots.clear();
        self.words.clear();
    }

    #[inline]
    fn word(&mut self, address: u64, fill: Fill) -> &mut Word {
        let slot = *self.slots.entry(address >> 3).or_insert_with(|| {
            self.words.push(match fill {
                Fill::Undefined => Word::default(),
                Fill::Zeros => Word::plain(0),
                Fill::Lazy(block) => Word::lazy(block, offset_of(address & !7)),
            });
            self.words.len() as u32 - 1
        });
        &mut self.words[slot as usize]
    }

    /// `fill` is that of the object. The bytes after the first `size` are blank.
    #[inline]
    pub(super) fn read(&mut self, address: u64, size: usize, fill: Fill) -> Word {
        let start = address as usize & 7;
        let first = size.min(8 - start);
        let mut word = Word::default();
        word.splice(0, self.word(address, fill), start, first);
        if first < size {
            word.splice(first, self.word(address + 8, fill), 0, size - first);
        }
        word
    }

    #[inline]
    pub(super) fn write(&mut self, address: u64, size: usize, fill: Fill, word: &Word) {
        let start = address as usize & 7;
        let first = size.min(8 - start);
        self.word(address, fill).splice(start, word, 0, first);
        if first < size {
            self.word(address + 8, fill).splice(0, word, first, size - first);
        }
    }

    /// The words of an object that have been touched, each after its offset, in no order.
    pub(super) fn words_of(&self, object: usize) -> impl Iterator<Item = (i64, &Word)> {
        let own = self.slots.iter().filter(move |(key, _)| object_of(**key << 3) == object);
        own.map(|(key, slot)| (offset_of(key << 3), &self.words[*slot as usize]))
    }

    /// Gives all the bytes of these objects their fills again.
    pub(super) fn forget(&mut self, is_forgotten: impl Fn(usize) -> bool) {
        self.slots.retain(|key, _| !is_forgotten(object_of(key << 3)));
    }
}
