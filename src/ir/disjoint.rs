//! Disjoint sets of small numbers.

use smallvec::SmallVec;

/// Each element's parent.
#[derive(Clone, Debug, Default)]
pub(crate) struct DisjointSets(SmallVec<[usize; 16]>);

impl DisjointSets {
    /// Each number below `count` in a set of its own.
    pub(crate) fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    /// The least element of this one's set.
    pub(crate) fn root(&mut self, mut element: usize) -> usize {
        while self.0[element] != element {
            self.0[element] = self.0[self.0[element]];
            element = self.0[element];
        }
        element
    }

    pub(crate) fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b);
    }
}
