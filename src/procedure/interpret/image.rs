//! The bytes that a static object or a string starts with.

use std::rc::Rc;

use hashbrown::HashMap;

use crate::procedure::GlobalId;

#[derive(Debug, Default)]
pub(super) struct Image {
    pub size: u64,
    /// All after these are zero.
    pub bytes: Vec<u8>,
    /// These two matter only if it has no name. An alignment of 0 counts as 1.
    pub alignment: u32,
    pub is_writable: bool,
    /// The addresses in it, by their offsets.
    pub addresses: HashMap<i64, Relocation>,
}

#[derive(Clone, Debug)]
pub(super) struct Relocation {
    pub target: Target,
    pub offset: i64,
}

#[derive(Clone, Debug)]
pub(super) enum Target {
    Global(GlobalId),
    /// A string or a compound literal.
    Anonymous(Rc<Image>),
}

impl Image {
    pub(super) fn of(bytes: Vec<u8>) -> Self {
        Self { size: bytes.len() as u64, bytes, ..Self::default() }
    }

    /// Up to 8 bytes, with the first as the lowest.
    pub(super) fn read(&self, offset: i64, size: usize) -> u64 {
        let bytes = self.bytes.get(offset as usize..).unwrap_or_default();
        bytes.iter().take(size).rev().fold(0, |word, byte| word << 8 | u64::from(*byte))
    }

    /// Whether a byte of an address lies among these.
    pub(super) fn has_address(&self, offset: i64, size: usize, pointer_size: usize) -> bool {
        !self.addresses.is_empty()
            && (offset + 1 - pointer_size as i64..offset + size as i64).any(|at| self.addresses.contains_key(&at))
    }
}
