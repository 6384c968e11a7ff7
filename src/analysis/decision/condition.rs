//! A condition, as results show it.

use crate::ir::{Occurrence, Shape};

/// A leaf under a decision's Boolean operators.
#[derive(Clone, Copy, Debug)]
pub struct Condition<'a> {
    id: usize,
    occurrence: &'a Occurrence,
}

impl<'a> Condition<'a> {
    pub(crate) fn all(shape: &'a Shape) -> impl ExactSizeIterator<Item = Self> {
        shape.ids().map(|id| Self { id: id.index(), occurrence: shape.occurrence(id) })
    }

    /// Its number, counted from 0 and from the left.
    pub fn id(self) -> usize {
        self.id
    }

    /// Its text, on one line and without any `!` before it.
    pub fn text(self) -> &'a str {
        &self.occurrence.text
    }

    /// The caller's own id, if it was built as an opaque condition or [tagged](crate::Builder::tagged). A condition
    /// that stands in several places has the tag of the first.
    pub fn tag(self) -> Option<u64> {
        self.occurrence.tag
    }
}
