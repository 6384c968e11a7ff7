//! Locations in symbolic memory. A location is an access path, such as `p->items[2].id`, and never a number.

use smallvec::SmallVec;

use crate::ir::TermId;
use crate::procedure::{Layout, ObjectId, RecordId};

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

    /// The first position at which both have a selector, and not the same one.
    pub(super) fn fork(&self, other: &Self) -> Option<usize> {
        self.selectors.iter().zip(&other.selectors).position(|(a, b)| a != b)
    }

    /// The selectors that lead from `whole` to this, if this is a part of it and no index among them varies.
    pub(super) fn within(&self, whole: &Self) -> Option<&[Selector]> {
        let rest = self.selectors.strip_prefix(&whole.selectors[..]).filter(|_| self.root == whole.root)?;
        (!rest.iter().any(|it| matches!(it, Selector::VaryingElement(_)))).then_some(rest)
    }
}
