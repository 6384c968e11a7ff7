//! Goes through the smallest suites, a test at a time, by stochastic enumeration (Rubinstein).
//!
//! Rows that the requirements cannot tell apart are one kind, and a smallest suite has no two of a kind. A partial suite
//! branches on the first kind that it takes of those of which it must take one, so each suite is reached once. While
//! all partial suites fit, the count is exact. Beyond that a sample goes on, weighted to stand for the rest.

use fixedbitset::FixedBitSet;
use hashbrown::{HashMap, HashSet};

use super::table::Table;
use super::{Method, Tally};
use crate::ir::{Free, Pair, Requirement, Trace, Witness};
use crate::solver::Budget;
use crate::support::rng::Rng;

/// Operations on words, which decide how many partial suites are kept; and the least and most of those.
const WORK: u64 = 400_000_000;
const KEPT: [u64; 2] = [500, 100_000];

/// Comparisons of two rows.
const COMPARISONS: u64 = 100_000_000;

/// A sample that ends with fewer suites says too little.
const LEAST_SAMPLE: usize = 50;

#[derive(Clone)]
struct Partial {
    kinds: Vec<usize>,
    /// The kinds that it has taken or passed over.
    closed: FixedBitSet,
    /// How many sets of rows it stands for.
    weight: f64,
}

struct Counter<'c> {
    /// A row of each kind, and how many there are.
    kinds: Vec<(&'c Witness, f64)>,
    singles: Vec<FixedBitSet>,
    /// Each pair, with the kinds that are its false and its true half.
    pairs: Vec<(&'c Pair, [FixedBitSet; 2])>,
    /// By pair and kind.
    partners: HashMap<(usize, usize), FixedBitSet>,
    comparisons: u64,
    /// The suites have one test more than they have unique-cause pairs, which therefore join them all into a tree.
    is_tree: bool,
}

/// No suite with fewer than `size` tests meets the requirements. `None` if too few suites were found.
pub(super) fn count(table: &Table, requirements: &[&Requirement], size: usize, budget: &Budget) -> Option<Tally> {
    let (mut counter, kind_of) = Counter::new(&table.rows, requirements, size);
    let cost = size.max(1) * (requirements.len() * (4 + counter.kinds.len() / 16) + 2 * table.kills.len());
    let kept = (budget.scaled(WORK) / cost.max(1) as u64).clamp(KEPT[0], KEPT[1]) as usize;
    let (suites, is_exact) = counter.suites(size, kept, budget)?;
    let total: f64 = suites.iter().map(|suite| suite.weight).sum();
    if !total.is_finite() || suites.len() < if is_exact { 1 } else { LEAST_SAMPLE } {
        return None;
    }

    let sizes: Vec<f64> = counter.kinds.iter().map(|(_, size)| *size).collect();
    let mut known = HashMap::new();
    let mut share = |rows| {
        *known.entry(rows).or_insert_with_key(|rows: &&FixedBitSet| {
            let mut sparing = sizes.clone();
            rows.ones().for_each(|row| sparing[kind_of[row]] -= 1.0);
            // Each size divides the weight of an exact count, so that stays in whole numbers.
            let spare = |weight: f64, at: &usize| {
                if sparing[*at] < sizes[*at] { weight / sizes[*at] * sparing[*at] } else { weight }
            };
            let killing = |suite: &Partial| suite.weight - suite.kinds.iter().fold(suite.weight, spare);
            suites.iter().map(killing).sum::<f64>() / total
        })
    };
    let shares = table.kills.iter().map(|kills| Some(kills.as_ref()?.each_ref().map(&mut share))).collect();
    Some(if is_exact { (Method::Exact, total, shares) } else { (Method::Sampled, suites.len() as f64, shares) })
}

impl<'c> Counter<'c> {
    /// Also gives each row's kind.
    fn new(rows: &'c [Witness], requirements: &[&'c Requirement], size: usize) -> (Self, Vec<usize>) {
        let all_pairs = requirements
            .iter()
            .filter_map(|requirement| if let Requirement::Pair(pair) = requirement { Some(pair) } else { None });
        let pairs: Vec<&Pair> = all_pairs.collect();
        let holds_any = pairs.iter().any(|pair| pair.free != Free::All);
        let (mut kinds, mut positions) = (Vec::<(&Witness, f64)>::new(), HashMap::new());
        let kind_of = |row: &'c Witness| {
            let marks = requirements.iter().map(|requirement| match requirement {
                Requirement::Single(single) => Some(single.is_met_by(row)),
                Requirement::Pair(pair) => pair.side(&row.trace),
            });
            let marks: Vec<_> = marks.chain([(!pairs.is_empty()).then_some(row.trace.outcome)]).collect();
            let trace: Option<&Trace> = holds_any.then_some(&row.trace);
            let kind = *positions.entry((marks, trace)).or_insert(kinds.len());
            kinds.extend((kind == kinds.len()).then_some((row, 0.0)));
            kinds[kind].1 += 1.0;
            kind
        };
        let kind_of = rows.iter().map(kind_of).collect();

        let select = |passes: &dyn Fn(&Witness) -> bool| {
            let mut set = FixedBitSet::with_capacity(kinds.len());
            set.extend((0..kinds.len()).filter(|kind| passes(kinds[*kind].0)));
            set
        };
        let single = |requirement: &&Requirement| {
            if let Requirement::Single(it) = requirement { Some(select(&|row| it.is_met_by(row))) } else { None }
        };
        let halves =
            |pair: &'c Pair| (pair, [false, true].map(|side| select(&|row| pair.side(&row.trace) == Some(side))));
        let edges: HashSet<_> = pairs.iter().filter(|pair| pair.keeps_all_equal()).map(|pair| pair.condition).collect();
        let counter = Self {
            singles: requirements.iter().filter_map(single).collect(),
            pairs: pairs.iter().copied().map(halves).collect(),
            is_tree: size == edges.len() + 1,
            kinds,
            partners: HashMap::new(),
            comparisons: 0,
        };
        (counter, kind_of)
    }

    /// The suites, and whether those are all.
    fn suites(&mut self, size: usize, kept: usize, budget: &Budget) -> Option<(Vec<Partial>, bool)> {
        let empty = Partial { kinds: Vec::new(), closed: FixedBitSet::with_capacity(self.kinds.len()), weight: 1.0 };
        let (mut partials, mut is_exact, mut rng) = (vec![empty], true, Rng::new(0));
        for room in (1..=size).rev() {
            let mut branches = Vec::with_capacity(partials.len());
            for partial in &partials {
                budget.check().ok().filter(|()| self.comparisons < budget.scaled(COMPARISONS))?;
                branches.push(self.branches(partial, room));
            }
            let children = || {
                let all = partials.iter().zip(&branches);
                all.flat_map(|(partial, kinds)| kinds.ones().map(move |kind| (partial, kinds, kind)))
            };
            let weight = |partial: &Partial, kind: usize| partial.weight * self.kinds[kind].1;
            is_exact &= children().nth(kept).is_none();
            // Evenly spaced points on the children's weights choose those that go on.
            let spacing = children().map(|(partial, _, kind)| weight(partial, kind)).sum::<f64>() / kept as f64;
            let (mut reach, mut next) = (f64::from(rng.next_u32()) / (f64::from(u32::MAX) + 1.0), Vec::new());
            let keeps_all = children().nth(kept).is_none();
            for (partial, kinds, kind) in children() {
                reach += weight(partial, kind) / spacing;
                let weight = if keeps_all { weight(partial, kind) } else { reach.floor() * spacing };
                reach = reach.fract();
                if weight > 0.0 {
                    let mut closed = partial.closed.clone();
                    closed.extend(kinds.ones().take_while(|earlier| *earlier <= kind));
                    next.push(Partial { kinds: [&partial.kinds[..], &[kind]].concat(), closed, weight });
                }
            }
            partials = next;
        }
        Some((partials, is_exact))
    }

    /// Kinds of which the suite must take one. If it has room for just one, each of them makes it adequate.
    fn branches(&mut self, partial: &Partial, room: usize) -> FixedBitSet {
        let has = |set: &FixedBitSet| partial.kinds.iter().any(|kind| set.contains(*kind));
        let mut musts: Vec<FixedBitSet> = self.singles.iter().filter(|set| !has(set)).cloned().collect();
        let mut joining = FixedBitSet::with_capacity(self.kinds.len());
        for pair in 0..self.pairs.len() {
            let mut closers = self.closers(pair, partial);
            let (pair, halves) = &self.pairs[pair];
            if has(&closers) {
                continue;
            }
            if pair.keeps_all_equal() {
                joining.union_with(&closers);
            }
            musts.extend(halves.iter().filter(|half| !has(half)).cloned());
            if room > 1 {
                // Or two new tests make the pair, one of them its true half.
                closers.union_with(&halves[1]);
            }
            musts.push(closers);
        }
        musts.extend((self.is_tree && !partial.kinds.is_empty()).then_some(joining));
        musts.iter_mut().for_each(|set| set.difference_with(&partial.closed));
        musts.sort_by_cached_key(|set| set.count_ones(..));

        // Sets with no kind in common each take a test. If that fills the suite, its tests come from those sets.
        let mut taken = FixedBitSet::with_capacity(self.kinds.len());
        let disjoint =
            musts.iter().filter(|set| taken.is_disjoint(set).then(|| taken.union_with(set)).is_some()).count();
        if disjoint == room {
            musts.iter_mut().for_each(|set| set.intersect_with(&taken));
        }
        let branches = match room {
            _ if disjoint > room => None,
            1 => musts.into_iter().reduce(|all, set| &all & &set),
            _ => musts.into_iter().min_by_key(|set| set.count_ones(..)),
        };
        branches.unwrap_or_default()
    }

    /// The kinds that make the pair with one that the suite has.
    fn closers(&mut self, position: usize, partial: &Partial) -> FixedBitSet {
        let ((pair, halves), mut closers) = (&self.pairs[position], FixedBitSet::with_capacity(self.kinds.len()));
        for &kind in &partial.kinds {
            let Some(side) = halves.iter().position(|half| half.contains(kind)) else { continue };
            closers.union_with(self.partners.entry((position, kind)).or_insert_with(|| {
                self.comparisons += (halves[1 - side].count_ones(..) + self.kinds.len() / 64) as u64;
                let fits = |other: &usize| pair.is_met_by(&self.kinds[kind].0.trace, &self.kinds[*other].0.trace);
                halves[1 - side].ones().filter(fits).collect()
            }));
        }
        closers
    }
}
