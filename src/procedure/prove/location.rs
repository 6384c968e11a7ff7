//! Locations in symbolic memory. A location is an access path, such as `p->items[2].id`, and never a number.

use smallvec::SmallVec;

use crate::ir::TermId;
use crate::procedure::{Layout, Module, ObjectId, RecordId};

/// A root, and the fields and elements that are selected from it in turn. Equal locations mean the same bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    pub root: Root,
    pub selectors: SmallVec<[Selector; 3]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Root {
    Object(ObjectId),
    /// An array of this layout that starts where the pointer leads. The first selector picks an element of it.
    Pointee(TermId, Layout),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Selector {
    /// The field of the record that has this index.
    Field(RecordId, usize),
    Element(i64),
    /// The element at an index that is not constant.
    VaryingElement(TermId),
}

impl Location {
    /// The whole of an object.
    pub(super) fn of(object: ObjectId) -> Self {
        Self { root: Root::Object(object), selectors: SmallVec::new() }
    }

    /// Whether a call, or a write through a pointer, may change it.
    pub(super) fn is_shared(&self, module: &Module) -> bool {
        match self.root {
            Root::Object(object) => module[object].is_shared(),
            Root::Pointee(..) => true,
        }
    }

    /// Whether it is a local variable or a part of one.
    pub(super) fn is_local(&self, module: &Module) -> bool {
        matches!(self.root, Root::Object(object) if module[object].is_local())
    }

    /// Whether it shares no byte with another location that has the same root. An index that varies is not trusted to
    /// stay within its array.
    pub(super) fn is_disjoint_from(&self, other: &Self, module: &Module) -> bool {
        let Some(fork) = self.selectors.iter().zip(&other.selectors).position(|(a, b)| a != b) else { return false };
        let mut rest = self.selectors[fork..].iter().chain(&other.selectors[fork..]);
        !rest.any(|it| matches!(it, Selector::VaryingElement(_))) && !self.selectors[fork].is_in_union(module)
    }
}

impl Selector {
    pub(super) fn is_in_union(self, module: &Module) -> bool {
        matches!(self, Self::Field(record, _) if module[record].is_union)
    }
}
