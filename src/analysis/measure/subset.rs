//! Test suite minimisation: the fewest classes of rows that meet every objective that all the rows meet.
//!
//! It is a set cover in which some elements, the independence pairs, need two classes together. A greedy pass gives a
//! first subset, and branch and bound improves on it under a budget. No class of the result can be dropped. Both work
//! on a *pool* of candidate classes. If the pool cannot hold every class that might help, the search proves nothing,
//! and the lower bound comes from counting alone.
//!
//! A *class* is a set of rows that no obligation can tell apart, and an *objective* is what one obligation asks for.
//! Its *cover* has the classes that meet it, or for a pair those that can be each half.

use hashbrown::HashSet;

use super::classes::{Classes, Set};
use super::cover::Cover;
use crate::solver::Budget;

/// The most classes in a pool, beside those that are added to make sure that it meets every objective.
const POOL: u64 = 2_048;

/// The words of sets that branch and bound may go through.
const WORK: u64 = 5_000_000;

pub(super) struct Subset {
    pub classes: Vec<usize>,
    pub lower_bound: usize,
}

/// A small subset, and a lower bound on the size of any. Each of `covers` lists the classes that meet one objective,
/// and must not be empty.
pub(super) fn smallest(classes: &Classes, covers: &[&Cover], budget: &Budget) -> Subset {
    let mut lower_bound = structural_bound(covers);
    let (pool, is_whole) = pool(classes, covers, budget.scaled(POOL) as usize);
    let mut search = BranchAndBound::new(classes, covers, &pool, budget);
    search.greedy();
    let is_exhausted = search.improve(search.start(), Set::with_capacity(pool.len()), &mut Vec::new(), lower_bound);
    if is_whole && is_exhausted {
        lower_bound = search.best.len();
    }
    search.drop_redundant();
    Subset { classes: search.best.iter().map(|member| pool[*member]).collect(), lower_bound }
}

/// A lower bound by counting. Sets of classes with none in common need a class each. Unique-cause pairs for different
/// conditions form no cycle, since each changes only its own condition, so k of them need k + 1 classes.
fn structural_bound(covers: &[&Cover]) -> usize {
    let edges = covers.iter().filter(|cover| matches!(cover, Cover::Pair(pair) if pair.is_unique_cause));
    // Two criteria may ask for the same pair.
    let edges: HashSet<&[u64]> =
        edges.filter_map(|cover| if let Cover::Pair(pair) = cover { Some(&pair.held[..]) } else { None }).collect();
    let mut parts: Vec<&Set> = covers.iter().flat_map(|cover| cover.parts()).collect();
    parts.sort_by_cached_key(|part| part.count_ones(..));
    count_disjoint(parts.into_iter()).max(edges.len() + usize::from(!edges.is_empty()))
}

/// Takes each set that has nothing in common with those taken before it.
fn count_disjoint<'s>(sets: impl Iterator<Item = &'s Set>) -> usize {
    let mut taken = Set::new();
    let mut count = 0;
    for set in sets {
        if taken.is_disjoint(set) {
            taken.union_with(set);
            count += 1;
        }
    }
    count
}

/// Classes that meet every cover, in ascending order, and whether they include a smallest subset for certain.
fn pool(classes: &Classes, covers: &[&Cover], room: usize) -> (Vec<usize>, bool) {
    let parts = || covers.iter().flat_map(|cover| cover.parts());
    let mut useful = Set::with_capacity(classes.len());
    for part in parts() {
        useful.union_with(part);
    }
    // Unless a pair holds other conditions equal, all that matters of a class is its marks: its outcome, and which
    // objectives it meets or is a half of.
    let by_marks = !covers.iter().any(|cover| matches!(cover, Cover::Pair(pair) if pair.holds_any()));
    let mut seen = HashSet::new();
    let mut distinct = useful.ones().filter(|class| !by_marks || seen.insert(classes.signature(*class).marks));
    let mut pool: Vec<usize> = distinct.by_ref().take(room).collect();
    if distinct.next().is_none() {
        return (pool, true);
    }
    // The pool is full. It still gets the listed pairs and a greedy cover of the other objectives, so that it meets
    // them all.
    let mut singles = Vec::new();
    for cover in covers {
        match cover {
            Cover::Single(set) => singles.push(set),
            Cover::Pair(pair) => pool.extend(pair.listed.iter().flatten()),
        }
    }
    let mut gains = vec![0u32; classes.len()];
    for class in singles.iter().flat_map(|set| set.ones()) {
        gains[class] += 1;
    }
    while let Some(best) = first_largest(&gains) {
        for met in singles.extract_if(.., |set| set.contains(best)) {
            for class in met.ones() {
                gains[class] -= 1;
            }
        }
        pool.push(best);
    }
    pool.sort_unstable();
    pool.dedup();
    (pool, false)
}

fn first_largest(gains: &[u32]) -> Option<usize> {
    let largest = gains.iter().max().filter(|largest| **largest > 0)?;
    gains.iter().position(|gain| gain == largest)
}

/// A cover that the members chosen so far do not meet.
#[derive(Clone)]
struct Open {
    cover: usize,
    /// The members that would meet it if they were added.
    closers: Set,
}

/// The state of the search. It works on *members*, which are positions in the pool.
struct BranchAndBound<'s> {
    classes: &'s Classes,
    covers: &'s [&'s Cover],
    pool: &'s [usize],
    /// For each cover, the members that meet it, or for a pair those that can be each of its halves.
    parts: Vec<Vec<Set>>,
    best: Vec<usize>,
    budget: &'s Budget,
    work_left: u64,
}

impl<'s> BranchAndBound<'s> {
    fn new(classes: &'s Classes, covers: &'s [&'s Cover], pool: &'s [usize], budget: &'s Budget) -> Self {
        let members = |part: &Set| {
            let mut members = Set::with_capacity(pool.len());
            members.extend((0..pool.len()).filter(|member| part.contains(pool[*member])));
            members
        };
        let parts = covers.iter().map(|cover| cover.parts().iter().map(members).collect()).collect();
        Self { classes, covers, pool, parts, best: Vec::new(), budget, work_left: budget.scaled(WORK) }
    }

    fn start(&self) -> Vec<Open> {
        let closers =
            |parts: &[Set]| if let [single] = parts { single.clone() } else { Set::with_capacity(self.pool.len()) };
        self.parts.iter().enumerate().map(|(cover, parts)| Open { cover, closers: closers(parts) }).collect()
    }

    /// The members that could be the other half of a pair with this one.
    fn opposite(&self, cover: usize, member: usize) -> Option<&Set> {
        let [high, low] = &self.parts[cover][..] else { return None };
        if high.contains(member) { Some(low) } else { low.contains(member).then_some(high) }
    }

    fn fit(&self, cover: usize, one: usize, other: usize) -> bool {
        let signature = |member: usize| self.classes.signature(self.pool[member]);
        matches!(self.covers[cover], Cover::Pair(pair) if signature(one).fits(signature(other), &pair.held))
    }

    fn partners(&self, cover: usize, member: usize) -> impl Iterator<Item = usize> {
        self.opposite(cover, member)
            .into_iter()
            .flat_map(Set::ones)
            .filter(move |other| self.fit(cover, member, *other))
    }

    /// Updates what is open for the choice of one more member, and returns the work that this took.
    fn choose(&self, open: &mut Vec<Open>, member: usize) -> usize {
        open.retain(|each| !each.closers.contains(member));
        for each in open.iter_mut() {
            each.closers.extend(self.partners(each.cover, member));
        }
        open.iter().filter_map(|each| self.opposite(each.cover, member)).map(|tried| tried.count_ones(..)).sum()
    }

    /// For each member, how many open covers it would close.
    fn gains(&self, open: &[Open]) -> Vec<u32> {
        let mut gains = vec![0; self.pool.len()];
        for member in open.iter().flat_map(|each| each.closers.ones()) {
            gains[member] += 1;
        }
        gains
    }

    fn greedy(&mut self) {
        let mut open = self.start();
        while let Some(first) = open.first() {
            let member = first_largest(&self.gains(&open)).unwrap_or_else(|| self.hub(first.cover, &open));
            self.choose(&mut open, member);
            self.best.push(member);
        }
        self.drop_redundant();
    }

    /// The member to choose when none closes anything by itself: a half of one of this cover's pairs that has partners
    /// in many other open pairs.
    fn hub(&self, cover: usize, open: &[Open]) -> usize {
        const TRIED: usize = 8;
        let has_partner = |cover: usize, member: usize| self.partners(cover, member).next().is_some();
        // Seeking halves that have a partner is slow in a large pool, which holds the listed pairs anyway.
        let listed = if let Cover::Pair(pair) = self.covers[cover] { &pair.listed[..] } else { &[] };
        let members = |pair: &[usize; 2]| {
            Some([self.pool.binary_search(&pair[0]).ok()?, self.pool.binary_search(&pair[1]).ok()?])
        };
        let mut halves: Vec<usize> = listed.iter().filter_map(members).take(TRIED).flatten().collect();
        if halves.is_empty() {
            halves.extend(self.parts[cover][0].ones().find(|member| has_partner(cover, *member)));
        }
        let reach = |member: &usize| std::cmp::Reverse(open.iter().filter(|it| has_partner(it.cover, *member)).count());
        halves.into_iter().min_by_key(reach).expect("the pool holds a pair for each cover")
    }

    fn drop_redundant(&mut self) {
        let mut kept = std::mem::take(&mut self.best);
        for position in (0..kept.len()).rev() {
            let candidate = kept.remove(position);
            let is_met = |cover: usize| match &self.parts[cover][..] {
                [high, low] => kept
                    .iter()
                    .filter(|one| high.contains(**one))
                    .any(|one| kept.iter().any(|other| low.contains(*other) && self.fit(cover, *one, *other))),
                parts => kept.iter().any(|member| parts[0].contains(*member)),
            };
            let mut served = (0..self.parts.len()).filter(|at| self.parts[*at].iter().any(|it| it.contains(candidate)));
            if !served.all(is_met) {
                kept.insert(position, candidate);
            }
        }
        self.best = kept;
    }

    /// Sets of members that are not barred, smallest first. Meeting what is open takes one more member from each.
    fn demands(&self, open: &[Open], barred: &Set, chosen: &[usize]) -> Vec<Set> {
        let mut demands = Vec::new();
        for each in open {
            let parts = &self.parts[each.cover];
            let before = demands.len();
            demands.extend(parts.iter().filter(|part| !chosen.iter().any(|member| part.contains(*member))).cloned());
            if demands.len() == before {
                demands.push(&parts[0] | &parts[1]);
            }
        }
        for demand in demands.iter_mut() {
            demand.difference_with(barred);
        }
        demands.sort_by_cached_key(|demand| demand.count_ones(..));
        demands
    }

    /// Branch and bound: seeks a smaller subset that has the `chosen` members and no other `barred` ones, and stops at
    /// the lower bound `floor`. Returns false if it ran out of work.
    fn improve(&mut self, open: Vec<Open>, mut barred: Set, chosen: &mut Vec<usize>, floor: usize) -> bool {
        if open.is_empty() {
            self.best.clone_from(chosen);
        }
        if open.is_empty() || self.best.len() <= floor {
            return true;
        }
        let demands = self.demands(&open, &barred, chosen);
        let at_least = floor.max(chosen.len() + count_disjoint(demands.iter()));
        let mut choices: Vec<usize> = demands[0].ones().collect();
        drop(demands);
        if at_least < self.best.len() {
            let gains = self.gains(&open);
            choices.sort_by_key(|member| std::cmp::Reverse(gains[*member]));
        }
        for member in choices {
            if at_least >= self.best.len() {
                break;
            }
            let mut rest = open.clone();
            let work = self.choose(&mut rest, member) + open.len() * (8 + self.pool.len() / 16);
            let Some(left) = self.work_left.checked_sub(work as u64).filter(|_| self.budget.check().is_ok()) else {
                return false;
            };
            self.work_left = left;
            barred.insert(member);
            chosen.push(member);
            if !self.improve(rest, barred.clone(), chosen, floor) {
                return false;
            }
            chosen.pop();
        }
        true
    }
}
