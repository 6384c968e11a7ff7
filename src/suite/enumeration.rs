//! Finds smallest suites without a SAT solver: it lists one test of each class, and chooses among them by branch and
//! bound. The BDD back end uses this in place of `exact`.
//!
//! Two tests are of one *class* if they can stand in for each other in a suite: they meet the same *targets*, or open
//! requirements, and have the same condition vector. A *witness* is a replayed test.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;

use super::problem::{Problem, Target};
use crate::ir::{Requirement, Witness};
use crate::solver::{Budget, Gate, Shortfall};
use crate::support::rng::Rng;

/// The classes that may be listed, and that number times the number of targets.
const CLASSES: u64 = 2_000;
const INCIDENCES: u64 = 50_000;

/// The work of one search, in words of bit sets.
const WORK: u64 = 50_000_000;

pub(super) struct Classes {
    tests: Vec<Witness>,
    /// For each target, the classes that meet it.
    ways: Vec<Ways>,
    /// Whether every class is listed, so that finding no suite is a proof.
    pub is_complete: bool,
}

struct Ways {
    /// The classes that meet the target alone, or with one of the caller's own tests.
    alone: FixedBitSet,
    /// For a pair, the classes that make it with each class.
    partners: Vec<FixedBitSet>,
    /// The classes that have a partner, with the pair's condition false and true.
    halves: [FixedBitSet; 2],
}

/// A target that the tests chosen so far do not meet, with the classes of which any one more would.
struct Unmet<'c> {
    ways: &'c Ways,
    completing: FixedBitSet,
}

impl Classes {
    /// Lists the classes. Unless `all` is set, it may leave out one if another serves every suite as well.
    pub(super) fn new(problem: &mut Problem<'_, '_>, all: bool) -> Self {
        let mut tests = Vec::new();
        let listed = list(problem, all, &mut tests);
        let may_pair_more = |target: &Target<'_>| target.doubtful && matches!(target.requirement, Requirement::Pair(_));
        let is_complete = listed.is_ok() && !problem.targets.iter().any(may_pair_more);
        let ways = problem.targets.iter().map(|target| Ways::new(problem, target, &tests)).collect();
        Self { tests, ways, is_complete }
    }

    /// Calls `visit` with suites of at most `size` tests, until it returns true or there are no more. None comes twice,
    /// and every smallest one comes.
    pub(super) fn search(
        &self,
        size: usize,
        rng: Option<&mut Rng>,
        budget: &Budget,
        visit: &mut dyn FnMut(Vec<Witness>) -> bool,
    ) -> Result<bool, Shortfall> {
        let mut ranks = vec![0; self.tests.len()];
        if let Some(rng) = rng {
            ranks.fill_with(|| rng.next_u32());
        }
        let mut allowed = FixedBitSet::with_capacity(self.tests.len());
        allowed.insert_range(..);
        let unmet: Vec<_> = self.ways.iter().map(|ways| Unmet { ways, completing: ways.alone.clone() }).collect();
        let mut visit = |chosen: &[usize]| visit(chosen.iter().map(|class| self.tests[*class].clone()).collect());
        Search { size, ranks, chosen: Vec::new(), work: budget.scaled(WORK), budget, visit: &mut visit }
            .extend(&unmet, allowed)
    }
}

/// Whether the two tests are of one class.
pub(super) fn are_alike(problem: &Problem<'_, '_>, one: &Witness, other: &Witness) -> bool {
    one.trace.shown().eq(other.trace.shown())
        && problem.targets.iter().all(|target| match target.requirement {
            Requirement::Single(single) => single.is_met_by(one) == single.is_met_by(other),
            Requirement::Pair(_) => true,
        })
}

/// Finds a test, blocks those that it stands for, and goes on until none is left.
fn list(problem: &mut Problem<'_, '_>, all: bool, tests: &mut Vec<Witness>) -> Result<(), Shortfall> {
    let limit = problem.engine.budget.scaled(CLASSES.min(INCIDENCES / problem.targets.len().max(1) as u64));
    let singles = problem.targets.iter().filter_map(|target| match target.requirement {
        Requirement::Single(single) => Some((single, target.gate)),
        Requirement::Pair(_) => None,
    });
    let singles: Vec<_> = singles.collect();
    let keeps_vectors = all || singles.len() < problem.targets.len();
    // A test that meets many targets stands for many classes.
    let soft: Vec<Gate> = singles.iter().filter(|_| !all).map(|(_, gate)| *gate).collect();
    let mut unseen = Gate::TRUE;
    while let Some(inputs) = problem.engine.find(&[unseen], &soft)? {
        if tests.len() as u64 >= limit {
            return Err(Shortfall::Search);
        }
        let test = problem.replay(inputs)?;
        let mut gates = if keeps_vectors { problem.engine.same_vector(&test.trace) } else { Vec::new() };
        let goals = singles.iter().map(|(single, gate)| (single.is_met_by(&test), gate));
        gates.extend(goals.filter(|(is_met, _)| all || !is_met).map(|(is_met, gate)| gate.is(is_met)));
        let seen = problem.engine.circuit.all(gates);
        unseen = problem.engine.circuit.and(unseen, !seen);
        tests.push(test);
    }
    Ok(())
}

impl Ways {
    fn new(problem: &Problem<'_, '_>, target: &Target<'_>, tests: &[Witness]) -> Self {
        let none = FixedBitSet::with_capacity(tests.len());
        let mut ways = Self { alone: none.clone(), partners: Vec::new(), halves: [none.clone(), none.clone()] };
        let meets = |class: &usize| problem.tests_for(target, &tests[*class..=*class], None).is_some();
        ways.alone.extend((0..tests.len()).filter(meets));
        if let Requirement::Pair(pair) = target.requirement {
            ways.partners.resize(tests.len(), none);
            let [lows, highs] = [false, true].map(|side| -> Vec<usize> {
                (0..tests.len()).filter(|class| pair.side(&tests[*class].trace) == Some(side)).collect()
            });
            for &low in &lows {
                for &high in highs.iter().filter(|high| pair.is_met_by(&tests[**high].trace, &tests[low].trace)) {
                    ways.partners[low].insert(high);
                    ways.partners[high].insert(low);
                    ways.halves[0].insert(low);
                    ways.halves[1].insert(high);
                }
            }
        }
        ways
    }
}

struct Search<'s> {
    size: usize,
    /// For each class, a number that breaks ties.
    ranks: Vec<u32>,
    chosen: Vec<usize>,
    /// What is left of the budget.
    work: u64,
    budget: &'s Budget,
    visit: &'s mut dyn FnMut(&[usize]) -> bool,
}

impl Search<'_> {
    /// Adds `allowed` classes until nothing is unmet, and says whether the visitor has had enough. Each level adds a
    /// test, so the size bounds the depth.
    fn extend(&mut self, unmet: &[Unmet<'_>], mut allowed: FixedBitSet) -> Result<bool, Shortfall> {
        if unmet.is_empty() {
            return Ok((self.visit)(&self.chosen));
        }
        self.budget.check()?;
        let cost = unmet.len() * (8 + allowed.len() / 64);
        self.work = self.work.checked_sub(cost as u64).ok_or(Shortfall::Search)?;
        let room = self.size - self.chosen.len();

        // The suite needs one more test from each of these sets. Those that share no class need one each.
        let mut needs = Vec::new();
        for Unmet { ways, completing } in unmet {
            for half in &ways.halves[..if ways.partners.is_empty() { 1 } else { 2 }] {
                let mut need = completing.clone();
                if room > 1 {
                    need.union_with(half);
                }
                need.intersect_with(&allowed);
                needs.push(need);
            }
        }
        needs.sort_by_cached_key(|need| need.count_ones(..));
        let (mut taken, mut apart) = (FixedBitSet::with_capacity(allowed.len()), 0);
        for need in &needs {
            if need.is_disjoint(&taken) {
                taken.union_with(need);
                apart += 1;
            }
        }
        if apart > room {
            return Ok(false);
        }

        let mut candidates: Vec<usize> = needs[0].ones().collect();
        let gain = |class: usize| unmet.iter().filter(|it| it.completing[class]).count();
        candidates.sort_by_cached_key(|class| (Reverse(gain(*class)), self.ranks[*class]));
        for class in candidates {
            // The suites that have this class are all tried here, so the later branches leave it out.
            allowed.remove(class);
            let rest = unmet.iter().filter(|it| !it.completing[class]).map(|Unmet { ways, completing }| {
                let mut completing = completing.clone();
                ways.partners.get(class).into_iter().for_each(|partners| completing.union_with(partners));
                Unmet { ways, completing }
            });
            self.chosen.push(class);
            if self.extend(&rest.collect::<Vec<_>>(), allowed.clone())? {
                return Ok(true);
            }
            self.chosen.pop();
        }
        Ok(false)
    }
}
