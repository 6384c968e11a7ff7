//! Unicost set cover, in its hitting-set form: the fewest *columns* such that each of some *sets* contains one of them.
//!
//! For callers a column is a test, and a set holds the tests that meet one goal. The cover that is returned always hits
//! every set, and the lower bound always holds; the cover is proved smallest only if the two meet.
//!
//! Dominated sets and columns are removed first. A Lagrangian relaxation then gives the bound, and a local search works
//! down towards it.

mod bound;
mod matrix;
mod search;

use fixedbitset::FixedBitSet;

use self::matrix::Matrix;
use crate::solver::Budget;

/// The comparisons of two sets that one pass of reduction may make.
const COMPARISONS: u64 = 50_000_000;

pub(crate) struct SetCover {
    /// Columns that together hit every set.
    pub columns: Vec<usize>,
    /// No cover has fewer columns.
    pub lower_bound: usize,
}

/// No set may be empty. The search stops once it has `enough` columns or fewer.
pub(crate) fn smallest_cover(sets: &[&FixedBitSet], enough: usize, budget: &Budget) -> SetCover {
    let mut sets: Vec<FixedBitSet> = least_sets(sets, budget).into_iter().map(|at| sets[at].clone()).collect();
    // The caller's number for each column that is left.
    let mut original: Vec<usize> = (0..sets.iter().map(FixedBitSet::len).max().unwrap_or(0)).collect();
    let columns = loop {
        let mut columns = transposed(&sets, original.len());
        // A column is dominated when another misses only sets that it misses too.
        columns.iter_mut().for_each(|column| column.toggle_range(..));
        let kept = least_sets(&columns.iter().collect::<Vec<_>>(), budget);
        original = kept.iter().map(|at| original[*at]).collect();
        let mut columns: Vec<FixedBitSet> = kept.into_iter().map(|at| std::mem::take(&mut columns[at])).collect();
        columns.iter_mut().for_each(|column| column.toggle_range(..));
        sets = transposed(&columns, sets.len());
        let kept = least_sets(&sets.iter().collect::<Vec<_>>(), budget);
        if kept.len() == sets.len() {
            break columns;
        }
        sets = kept.into_iter().map(|at| std::mem::take(&mut sets[at])).collect();
    };
    let listed = |all: &[FixedBitSet]| all.iter().map(|each| each.ones().map(|at| at as u32).collect()).collect();
    let matrix = Matrix { sets: listed(&sets), columns: listed(&columns) };
    let mut search = search::LocalSearch::new(&matrix);
    let lower_bound = bound::lagrangian(&matrix, search.best.len(), budget);
    search.improve(lower_bound.max(enough), budget);
    SetCover { columns: search.best.iter().map(|at| original[*at as usize]).collect(), lower_bound }
}

/// The positions of the sets that are minimal under inclusion, the smallest first: hitting those hits all. Of equal
/// sets it keeps the first. If the budget runs out, it keeps some that are not minimal.
pub(crate) fn least_sets(sets: &[&FixedBitSet], budget: &Budget) -> Vec<usize> {
    let mut order: Vec<usize> = (0..sets.len()).collect();
    order.sort_by_cached_key(|at| sets[*at].count_ones(..));
    let mut kept = Vec::<(usize, Option<usize>)>::new();
    let mut left = budget.scaled(COMPARISONS);
    for at in order {
        // Each kept set comes with its first member. Testing that rules out most subsets far sooner than all words do.
        let is_within = |&(other, member): &(usize, Option<usize>)| {
            member.is_none_or(|member| sets[at].contains(member)) && sets[other].is_subset(sets[at])
        };
        let position = kept.iter().take(usize::try_from(left).unwrap_or(usize::MAX)).position(is_within);
        left = left.saturating_sub(position.unwrap_or(kept.len()) as u64);
        if position.is_none() {
            kept.push((at, sets[at].ones().next()));
        }
    }
    kept.into_iter().map(|(at, _)| at).collect()
}

fn transposed(rows: &[FixedBitSet], width: usize) -> Vec<FixedBitSet> {
    let mut columns = vec![FixedBitSet::with_capacity(rows.len()); width];
    for (row, members) in rows.iter().enumerate() {
        members.ones().for_each(|column| columns[column].insert(row));
    }
    columns
}

#[cfg(test)]
mod tests {
    use crate::support::rng::Rng;

    use super::*;

    #[test]
    fn covers_are_smallest_and_bounds_hold() {
        let (mut rng, mut proved) = (Rng::new(1), 0);
        for _ in 0..100 {
            let mut bit = || 1 << (rng.next_u32() % 12);
            let masks: Vec<usize> = (0..25).map(|_| bit() | bit() | bit()).collect();
            let sets: Vec<_> = masks.iter().map(|mask| FixedBitSet::with_capacity_and_blocks(12, [*mask])).collect();
            let hits_all = |chosen: &usize| masks.iter().all(|mask| mask & chosen != 0);
            let least = (0..1 << 12).filter(hits_all).map(usize::count_ones).min().unwrap() as usize;
            let cover = smallest_cover(&sets.iter().collect::<Vec<_>>(), 0, &Budget::new(0.01, None, None));
            assert!(hits_all(&cover.columns.iter().map(|column| 1 << column).sum()));
            assert_eq!(cover.columns.len(), least);
            assert!(cover.lower_bound <= least);
            proved += usize::from(cover.lower_bound == least);
        }
        assert!(proved > 50, "{proved}");
    }
}
