//! Union-find over the numbers below some count, with path halving.

use smallvec::SmallVec;

/// A partition, held as each element's parent. The least element of a set is its own parent.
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

    /// Merges the sets of two elements.
    pub(crate) fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b);
    }
}
