//! Counts the smallest suites, and the share of them that kill each mutant, by stochastic enumeration (Rubinstein).
//!
//! A *requirement* is what one test, or an independence pair, must do to meet an obligation. Rows of the truth table
//! that the requirements cannot tell apart are one *kind*, and a smallest suite has no two rows of a kind. Suites are
//! grown breadth first, a test at a time. A partial suite finds a set of kinds of which it must take one, and branches
//! on which is the first that it takes, so each suite is reached once. While all partial suites fit in memory, the
//! count is exact. Beyond that a sample goes on, weighted to stand for the rest.

use fixedbitset::FixedBitSet;
use hashbrown::{HashMap, HashSet};

use super::results::{Estimate, Method};
use super::table::TruthTable;
use crate::ir::{Free, Pair, Requirement, Trace, Witness};
use crate::solver::Budget;
use crate::support::rng::Rng;

/// The operations on words that the search may take, which decides how many partial suites are kept.
const WORK: u64 = 400_000_000;
const LEAST_KEPT: u64 = 500;
const MOST_KEPT: u64 = 100_000;

/// The search gives up after this many checks of whether two rows make a pair.
const COMPARISONS: u64 = 100_000_000;

/// A sample that ends with fewer suites says too little.
const LEAST_SAMPLE: usize = 50;

#[derive(Clone)]
struct PartialSuite {
    kinds: Vec<usize>,
    /// The kinds that it has taken or passed over, and so may not take.
    closed: FixedBitSet,
    /// How many sets of rows it stands for.
    weight: f64,
}

struct Counter<'c> {
    /// A row of each kind, and how many there are.
    kinds: Vec<(&'c Witness, f64)>,
    /// For each requirement on a single test, the kinds that meet it.
    singles: Vec<FixedBitSet>,
    /// Each pair, with the kinds that are its false and its true half.
    pairs: Vec<(&'c Pair, [FixedBitSet; 2])>,
    /// A cache: by a pair's position and a kind, the kinds that make the pair with that kind.
    partners: HashMap<(usize, usize), FixedBitSet>,
    comparisons: u64,
    /// A suite has just one test more than it has unique-cause pairs. Those pairs then connect all its tests, so each
    /// new test can be taken to pair with an earlier one.
    is_tree: bool,
}

/// Goes through the suites of `size` tests, which must be the fewest that meet the requirements. It gives `None` if too
/// few suites were found.
pub(super) fn count(
    table: &TruthTable,
    requirements: &[&Requirement],
    size: usize,
    budget: &Budget,
) -> Option<Estimate> {
    let (mut counter, kind_of) = Counter::new(&table.rows, requirements, size);
    let cost = size.max(1) * (requirements.len() * (4 + counter.kinds.len() / 16) + 2 * table.kills.len());
    let kept = (budget.scaled(WORK) / cost.max(1) as u64).clamp(LEAST_KEPT, MOST_KEPT) as usize;
    let (suites, is_exact) = counter.suites(size, kept, budget)?;
    let total: f64 = suites.iter().map(|suite| suite.weight).sum();
    if !total.is_finite() || suites.len() < if is_exact { 1 } else { LEAST_SAMPLE } {
        return None;
    }

    let sizes: Vec<f64> = counter.kinds.iter().map(|(_, size)| *size).collect();
    let mut known = HashMap::new();
    // The share of the suites that have one of these rows.
    let mut share = |rows| {
        *known.entry(rows).or_insert_with_key(|rows: &&FixedBitSet| {
            let mut sparing = sizes.clone();
            rows.ones().for_each(|row| sparing[kind_of[row]] -= 1.0);
            // Each size divides the weight of an exact count, so that stays in whole numbers.
            let spare = |weight: f64, at: &usize| {
                if sparing[*at] < sizes[*at] { weight / sizes[*at] * sparing[*at] } else { weight }
            };
            let killing = |suite: &PartialSuite| suite.weight - suite.kinds.iter().fold(suite.weight, spare);
            suites.iter().map(killing).sum::<f64>() / total
        })
    };
    let bounds =
        table.kills.iter().map(|kills| kills.as_ref().map(|rows| [share(&rows.always), share(&rows.sometimes)]));
    let (method, count) = if is_exact { (Method::Exact, total) } else { (Method::Sampled, suites.len() as f64) };
    Some(Estimate { method, count, probabilities: bounds.collect() })
}

impl<'c> Counter<'c> {
    /// The counter, and the kind of each row.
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

    /// The suites of `size` tests, and whether those are all. At most about `kept` partial suites go on at each step.
    fn suites(&mut self, size: usize, kept: usize, budget: &Budget) -> Option<(Vec<PartialSuite>, bool)> {
        let empty =
            PartialSuite { kinds: Vec::new(), closed: FixedBitSet::with_capacity(self.kinds.len()), weight: 1.0 };
        let mut partials = vec![empty];
        let mut is_exact = true;
        let mut rng = Rng::new(0);
        for slots_left in (1..=size).rev() {
            let mut branches = Vec::with_capacity(partials.len());
            for partial in &partials {
                budget.check().ok().filter(|()| self.comparisons < budget.scaled(COMPARISONS))?;
                branches.push(self.branches(partial, slots_left));
            }
            let children = || {
                let all = partials.iter().zip(&branches);
                all.flat_map(|(partial, kinds)| kinds.ones().map(move |kind| (partial, kinds, kind)))
            };
            let weight = |partial: &PartialSuite, kind: usize| partial.weight * self.kinds[kind].1;
            is_exact &= children().nth(kept).is_none();
            // Systematic resampling: evenly spaced points on the children's weights choose those that go on.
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
                    next.push(PartialSuite { kinds: [&partial.kinds[..], &[kind]].concat(), closed, weight });
                }
            }
            partials = next;
        }
        Some((partials, is_exact))
    }

    /// Kinds of which the suite must take one. If it has just one slot left, each of them makes it adequate.
    fn branches(&mut self, partial: &PartialSuite, slots_left: usize) -> FixedBitSet {
        let has = |set: &FixedBitSet| partial.kinds.iter().any(|kind| set.contains(*kind));
        let mut needed: Vec<FixedBitSet> = self.singles.iter().filter(|set| !has(set)).cloned().collect();
        let mut joining = FixedBitSet::with_capacity(self.kinds.len());
        for pair in 0..self.pairs.len() {
            let mut partners_of = self.partners_of(pair, partial);
            let (pair, halves) = &self.pairs[pair];
            if has(&partners_of) {
                continue;
            }
            if pair.keeps_all_equal() {
                joining.union_with(&partners_of);
            }
            needed.extend(halves.iter().filter(|half| !has(half)).cloned());
            if slots_left > 1 {
                // With room for two more tests, those may make the pair together, and one is then its true half.
                partners_of.union_with(&halves[1]);
            }
            needed.push(partners_of);
        }
        needed.extend((self.is_tree && !partial.kinds.is_empty()).then_some(joining));
        needed.iter_mut().for_each(|set| set.difference_with(&partial.closed));
        needed.sort_by_cached_key(|set| set.count_ones(..));

        // Sets with no kind in common each take a test. If that fills the suite, its tests come from those sets.
        let mut taken = FixedBitSet::with_capacity(self.kinds.len());
        let disjoint =
            needed.iter().filter(|set| taken.is_disjoint(set).then(|| taken.union_with(set)).is_some()).count();
        if disjoint == slots_left {
            needed.iter_mut().for_each(|set| set.intersect_with(&taken));
        }
        let branches = match slots_left {
            _ if disjoint > slots_left => None,
            1 => needed.into_iter().reduce(|all, set| &all & &set),
            _ => needed.into_iter().min_by_key(|set| set.count_ones(..)),
        };
        branches.unwrap_or_default()
    }

    /// The kinds that make the pair at this position with a kind that the suite has.
    fn partners_of(&mut self, position: usize, partial: &PartialSuite) -> FixedBitSet {
        let ((pair, halves), mut partners_of) = (&self.pairs[position], FixedBitSet::with_capacity(self.kinds.len()));
        for &kind in &partial.kinds {
            let Some(side) = halves.iter().position(|half| half.contains(kind)) else { continue };
            partners_of.union_with(self.partners.entry((position, kind)).or_insert_with(|| {
                self.comparisons += (halves[1 - side].count_ones(..) + self.kinds.len() / 64) as u64;
                let fits = |other: &usize| pair.is_met_by(&self.kinds[kind].0.trace, &self.kinds[*other].0.trace);
                halves[1 - side].ones().filter(fits).collect()
            }));
        }
        partners_of
    }
}
