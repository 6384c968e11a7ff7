//! Random reduction of a set of tests, as Rajan and others do it: take the tests in a random order, and keep each one
//! that adds coverage.

use crate::support::rng::Rng;
use fixedbitset::FixedBitSet;

/// The tests in a random order, except that those which added coverage at their turn come first.
pub(super) struct Reduction {
    order: Vec<usize>,
    /// How many obligations are covered after each of the tests that added some.
    covered: Vec<usize>,
}

impl Reduction {
    /// `covers` has the obligations that each test meets.
    pub(super) fn new(covers: &[FixedBitSet], rng: &mut Rng) -> Self {
        let mut order = (0..covers.len()).collect::<Vec<_>>();
        let mut seen = FixedBitSet::new();
        let mut covered = Vec::new();
        rng.shuffle(&mut order);
        let (mut order, spare): (Vec<_>, Vec<_>) = order.into_iter().partition(|test| {
            let adds = !covers[*test].is_subset(&seen);
            if adds {
                seen.union_with(&covers[*test]);
                covered.push(seen.count_ones(..));
            }
            adds
        });
        order.extend(spare);
        Self { order, covered }
    }

    /// The reduced suite, which covers all that the whole set does.
    pub(super) fn suite(&self) -> &[usize] {
        self.sized(self.covered.len())
    }

    /// The suite cut to this size, or filled up to it with tests that added no coverage.
    pub(super) fn sized(&self, size: usize) -> &[usize] {
        &self.order[..size.min(self.order.len())]
    }

    /// The suite cut as soon as it covers this percentage of what the whole set does.
    pub(super) fn reaching(&self, percent: usize) -> &[usize] {
        let all = self.covered.last().copied().unwrap_or(0);
        self.sized(self.covered.iter().position(|covered| covered * 100 >= percent * all).map_or(0, |last| last + 1))
    }
}

/// The union of the sets of these tests.
pub(super) fn union(sets: &[FixedBitSet], tests: impl IntoIterator<Item = usize>) -> FixedBitSet {
    let mut union = FixedBitSet::new();
    for test in tests {
        union.union_with(&sets[test]);
    }
    union
}

/// The percentage of `all` that is in `part`, unless `all` is empty.
pub(super) fn percent(part: &FixedBitSet, all: &FixedBitSet) -> Option<f64> {
    (!all.is_clear()).then(|| 100.0 * part.intersection_count(all) as f64 / all.count_ones(..) as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reduced_suite_keeps_coverage_and_each_test_adds_some() {
        let covers: Vec<FixedBitSet> = (0..30).map(|test| [test % 10, test % 7, 3].into_iter().collect()).collect();
        let sizes: Vec<usize> = (0..20)
            .map(|stream| {
                let reduction = Reduction::new(&covers, &mut Rng::with_stream(1, stream));
                let count = |tests: &[usize]| union(&covers, tests.iter().copied()).count_ones(..);
                let suite = reduction.suite();
                let half = reduction.reaching(50);
                assert_eq!(count(suite), 10);
                assert!((0..suite.len()).all(|at| count(&suite[..at]) < count(&suite[..=at])));
                assert!(count(half) >= 5 && count(&half[..half.len() - 1]) < 5);
                assert_eq!(reduction.sized(25).len(), 25);
                suite.len()
            })
            .collect();
        assert!(sizes.iter().any(|size| *size != sizes[0]));
    }
}
