//! Lower bounds on a suite's size that need no search for a suite.
//!
//! One is a clique of goals that exclude each other, since each of those needs a test of its own. In `a && b`, no test
//! shows two of "`a` decides as false", "`b` decides as false" and "both are true". The other counts unique-cause
//! pairs.
//!
//! The problem's *targets* are the test requirements that the caller's *given* tests leave open. A target is met by one
//! test, or by a pair whose *halves* have its condition true and false. Its *anchors* are the given tests that could be
//! a half.

use hashbrown::HashSet;
use smallvec::SmallVec;

use super::clique;
use super::problem::{Problem, Target};
use crate::ir::{Free, Requirement, Witness};
use crate::solver::Gate;

/// With more parts than this, building the whole exclusion graph is not worth its time.
const MOST_PARTS_COMPARED: usize = 400;

/// Something that one of the added tests must show: a single requirement, or a half of a pair that no given test can
/// be.
#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    pub gate: Gate,
    /// The index of the requirement among the problem's targets.
    pub target: usize,
    /// For a pair, the value of its condition in this half.
    pub side: bool,
}

impl Part {
    fn is_met_by(self, problem: &Problem<'_, '_>, test: &Witness) -> bool {
        match problem.targets[self.target].requirement {
            Requirement::Single(single) => single.is_met_by(test),
            Requirement::Pair(pair) => pair.side(&test.trace) == Some(self.side),
        }
    }
}

pub(super) struct Bound {
    /// No suite has fewer tests.
    pub size: usize,
    /// Parts of which no test can show two.
    pub clique: SmallVec<[Part; 8]>,
}

impl Bound {
    /// Goes through the greedy suite backwards, and takes from each test one part that excludes all taken so far.
    /// For `&&` and `||` over independent conditions this gets one from every test, which proves the suite smallest.
    pub(super) fn quick(problem: &mut Problem<'_, '_>, tests: &[Witness]) -> Self {
        let first_test = |part: &Part| match &problem.targets[part.target] {
            Target { requirement: Requirement::Single(_), met_at, .. } => *met_at,
            _ => tests.iter().position(|test| part.is_met_by(problem, test)),
        };
        let mut parts = parts(problem).into_iter().map(|part| (first_test(&part), part)).collect::<SmallVec<[_; 16]>>();
        parts.sort_by_key(|(test, _)| std::cmp::Reverse(*test));
        let mut clique = SmallVec::<[Part; 8]>::new();
        let engine = &mut *problem.engine;
        for candidates in parts.chunk_by(|a, b| a.0 == b.0) {
            let found = candidates.iter().find(|(_, part)| {
                clique.is_empty()
                    || (engine.open(&[part.gate]) == Ok(true) && clique.iter().rev().all(|it| engine.excludes(it.gate)))
            });
            clique.extend(found.map(|(_, part)| *part));
        }
        let any_missing = usize::from(!problem.targets.is_empty());
        Self { size: clique.len().max(forest(problem)).max(any_missing), clique }
    }

    /// Builds the graph of the parts that exclude each other, and seeks a maximum clique in it.
    pub(super) fn strengthen(&mut self, problem: &mut Problem<'_, '_>, tests: &[Witness]) {
        let parts = parts(problem);
        if parts.len() > MOST_PARTS_COMPARED {
            return;
        }
        let met: Vec<Vec<bool>> =
            parts.iter().map(|part| tests.iter().map(|test| part.is_met_by(problem, test)).collect()).collect();
        let mut excludes = vec![vec![false; parts.len()]; parts.len()];
        for (first, part) in parts.iter().enumerate() {
            if problem.engine.open(&[part.gate]) != Ok(true) {
                return;
            }
            for second in 0..first {
                let seen_together = met[first].iter().zip(&met[second]).any(|(a, b)| *a && *b);
                excludes[first][second] = !seen_together && problem.engine.excludes(parts[second].gate);
                excludes[second][first] = excludes[first][second];
            }
        }
        if let Some(larger) = clique::larger_than(&excludes, self.clique.len(), tests.len(), problem.engine.budget) {
            self.clique = larger.into_iter().map(|at| parts[at]).collect();
            self.size = self.size.max(self.clique.len());
        }
    }
}

/// The parts of all targets. Of those that have the same gate, one is kept.
fn parts(problem: &Problem<'_, '_>) -> SmallVec<[Part; 16]> {
    let mut parts = SmallVec::<[Part; 16]>::new();
    for (position, target) in problem.targets.iter().enumerate() {
        let Requirement::Pair(pair) = target.requirement else {
            parts.push(Part { gate: target.gate, target: position, side: true });
            continue;
        };
        for side in [true, false] {
            if target.anchors.iter().all(|at| pair.side(&problem.given[*at].trace) != Some(side)) {
                parts.push(Part { gate: target.halves[usize::from(side)], target: position, side });
            }
        }
    }
    parts.sort_by_key(|part| part.gate);
    parts.dedup_by_key(|part| part.gate);
    parts
}

/// Take the tests as vertices and the unique-cause pairs as edges. Pairs of different conditions form no cycle, so k of
/// them need k + 1 tests.
///
/// In a cycle, take the condition that is evaluated first. The two tests of each other pair agree up to a later
/// condition, so they agree on this one, and going round would change it just once. When nothing is skipped the
/// same holds for groups of coupled conditions.
fn forest(problem: &Problem<'_, '_>) -> usize {
    if !problem.given.is_empty() {
        return 0;
    }
    let mut conditions = HashSet::new();
    let mut groups = HashSet::new();
    for target in problem.targets.iter().filter(|target| !target.doubtful) {
        let Requirement::Pair(pair) = target.requirement else { continue };
        match &pair.free {
            Free::Only(free) if free.is_empty() => conditions.insert(pair.condition),
            Free::Only(free) if !problem.engine.shape.short_circuit => groups.insert(free[0].min(pair.condition)),
            _ => false,
        };
    }
    // Where nothing is skipped, a coupled condition has no plain unique-cause pair, so none is counted twice.
    let edges = conditions.len() + groups.len();
    edges + usize::from(edges > 0)
}
