//! The values in a constant array or record.

use std::collections::BTreeMap;

use crate::ir::Number;

/// What a constant, or a part of one, holds.
#[derive(Debug, Default)]
pub(super) enum Table {
    #[default]
    Zero,
    Unknown,
    Number(Number),
    /// The fields or the elements by their indexes. Those that are missing are zero.
    Parts(BTreeMap<u64, Self>),
}

impl Table {
    pub(super) fn part(&self, index: u64) -> &Self {
        match self {
            Self::Zero => self,
            Self::Parts(parts) => parts.get(&index).unwrap_or(&Self::Zero),
            Self::Unknown | Self::Number(_) => &Self::Unknown,
        }
    }

    /// Replaces the part that these indexes lead to. What is not known as a whole stays so.
    pub(super) fn set(&mut self, mut path: impl Iterator<Item = u64>, value: Self) {
        let Some(index) = path.next() else { return *self = value };
        if let Self::Zero = self {
            *self = Self::Parts(BTreeMap::new());
        }
        match self {
            Self::Parts(parts) => parts.entry(index).or_default().set(path, value),
            _ => *self = Self::Unknown,
        }
    }
}
