//! The numbers that comparisons are about.

use super::TermId;

/// A term, or the difference `left - right` of two. Every comparison asks whether one quantity lies in a range:
/// `x > 10` is about `x`, and `a < b` is about `a - b`.
///
/// Its value is a *key*: an integer itself, or a float's rank among the floats. The difference is one of keys, so it
/// never overflows or rounds, and for floats it counts the representable values between the two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Quantity {
    pub left: TermId,
    pub right: Option<TermId>,
}

impl Quantity {
    pub(crate) fn of(term: TermId) -> Self {
        Self { left: term, right: None }
    }

    pub(crate) fn terms(self) -> impl Iterator<Item = TermId> {
        std::iter::once(self.left).chain(self.right)
    }
}
