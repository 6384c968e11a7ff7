//! Reduces the tests that were found to a small suite, and proves a lower bound on the size of any suite.
//!
//! The reduction is a set cover. The bound is a clique of targets of which the model checker proves that no test,
//! however long, meets two.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use super::generator::TestGenerator;
use crate::analysis::program::solve::coverage_model::TestStep;
use crate::analysis::program::solve::dialects::ModelEncoding;
use crate::analysis::program::solve::monitors::Monitors;
use crate::analysis::program::solve::query::{Query, Refutation};
use crate::analysis::program::solve::scale::Grid;
use crate::ir::{Requirement, TermId, Witness};
use crate::solver::model_checker::Runs;
use crate::solver::set_cover::smallest_cover;
use crate::suite::larger_clique;

/// This many targets are candidates for the clique, and the proofs that they exclude each other get `SHARE` of the
/// budget.
const CLIQUE_CANDIDATES: usize = 24;
const SHARE: f64 = 0.02;

/// The steps that meet a target.
#[derive(Default)]
pub(crate) struct Evidence {
    /// One step, or two for a pair.
    pub covering_steps: Vec<TestStep>,
    /// The target is observed, and fault injection confirms the effect in none of the tests.
    pub is_optimistic: bool,
}

/// A row of the set cover: the suite needs one of these tests.
struct Row {
    tests: FixedBitSet,
    /// The target, if its effect must be confirmed and `tests` has not yet been narrowed to those that confirm it.
    unconfirmed: Option<usize>,
}

impl TestGenerator<'_> {
    /// Where the tests `among` meet the target at position `at`. A step whose effect is confirmed is preferred.
    pub(crate) fn evidence(&mut self, at: usize, among: &[usize]) -> Option<Evidence> {
        for &test in among {
            if let Some(step) = self.confirmed_step(test, at) {
                return Some(Evidence { covering_steps: vec![(test, step)], is_optimistic: false });
            }
        }
        let covering_steps = self.coverage.covering_steps(at, &self.replays, among)?;
        Some(Evidence { covering_steps, is_optimistic: self.coverage.targets[at].observed_condition().is_some() })
    }

    /// The positions of found tests that, with the given ones, meet the targets. They come shortest first, and none can
    /// be dropped.
    pub(crate) fn reduce(&mut self, targets: &[usize]) -> Vec<usize> {
        let needs_confirming: Vec<bool> = targets.iter().map(|at| self.has_confirmed_test(*at)).collect();
        let mut rows = Vec::new();
        for (&at, &needs_confirming) in targets.iter().zip(&needs_confirming) {
            rows.extend(
                self.demands(at).into_iter().map(|tests| Row { tests, unconfirmed: needs_confirming.then_some(at) }),
            );
        }
        // Confirming an effect costs a rerun, so a row is narrowed only once the chosen tests have failed to confirm
        // it.
        let mut chosen = loop {
            let sets: Vec<&FixedBitSet> = rows.iter().map(|row| &row.tests).collect();
            let chosen = smallest_cover(&sets, 1, &self.budget).columns;
            let mut holds = true;
            for row in &mut rows {
                if let Some(at) = row.unconfirmed
                    && chosen.iter().all(|test| self.confirmed_step(*test, at).is_none())
                {
                    row.tests = row.tests.ones().filter(|test| self.confirmed_step(*test, at).is_some()).collect();
                    row.unconfirmed = None;
                    holds = false;
                }
            }
            if holds {
                break chosen;
            }
        };
        for position in (0..chosen.len()).rev() {
            let rest = chosen.iter().enumerate().filter(|(at, _)| *at != position).map(|(_, test)| *test);
            let rest: Vec<usize> = (0..self.given).chain(rest).collect();
            let is_met = |(&at, &needs_confirming): (&usize, &bool)| match needs_confirming {
                true => rest.iter().any(|test| self.confirmed_step(*test, at).is_some()),
                false => self.coverage.covering_steps(at, &self.replays, &rest).is_some(),
            };
            if targets.iter().zip(&needs_confirming).all(is_met) {
                chosen.remove(position);
            }
        }
        chosen.sort_by_key(|test| (self.replays[*test].sequence.steps.len(), *test));
        chosen
    }

    /// Sets of found tests such that any one from each, with the given tests, meets the target. A pair has a set for
    /// each half that no given test shows.
    fn demands(&self, at: usize) -> Vec<FixedBitSet> {
        let target = &self.coverage.targets[at];
        let found = self.given..self.replays.len();
        if let Requirement::Single(_) = target.objective.requirement {
            return vec![found.filter(|test| self.replays[*test].steps(at).next().is_some()).collect()];
        }
        let vectors = |test: usize| self.replays[test].vectors(target.coverpoint).iter();
        let halves = self.covering_steps(at).into_iter().flatten().filter(|(test, _)| *test >= self.given);
        let halves = halves.filter_map(|(test, step)| vectors(test).find(|(first, _)| *first == step));
        let shows = |test: usize, half: &Witness| vectors(test).any(|(_, it)| it.trace == half.trace);
        halves.map(|(_, half)| found.clone().filter(|test| shows(*test, half)).collect()).collect()
    }

    /// A lower bound on the number of tests that meet the targets, which the `chosen` ones do. A test may be as long as
    /// it likes, so only a choice that cannot be undone keeps two targets from sharing one.
    pub(crate) fn lower_bound(&self, targets: &[usize], chosen: &[usize]) -> usize {
        if chosen.len() < 2 {
            return chosen.len();
        }
        let meeting = |at: usize| -> FixedBitSet {
            (0..self.replays.len()).filter(|test| self.replays[*test].steps(at).next().is_some()).collect()
        };
        let mut candidates: Vec<(usize, FixedBitSet)> = targets.iter().map(|at| (*at, meeting(*at))).collect();
        candidates.retain(|(_, tests)| !tests.is_clear());
        // An obligation of the first step is the likeliest to exclude another.
        let is_late = |at: usize| self.replays.iter().any(|replay| replay.steps(at).any(|step| step > 0));
        candidates.sort_by_cached_key(|(at, tests)| (is_late(*at), tests.count_ones(..)));
        // Targets that the same tests meet are likely to behave alike, so only one of them is a candidate.
        let mut vertices = Vec::<(usize, FixedBitSet)>::new();
        for (at, tests) in candidates {
            let is_single = matches!(self.coverage.targets[at].objective.requirement, Requirement::Single(_));
            if is_single && vertices.len() < CLIQUE_CANDIDATES && vertices.iter().all(|(_, others)| *others != tests) {
                vertices.push((at, tests));
            }
        }
        let mut pairs: Vec<(usize, usize)> = (0..vertices.len()).flat_map(|a| (0..a).map(move |b| (a, b))).collect();
        pairs.retain(|&(a, b)| vertices[a].1.is_disjoint(&vertices[b].1));
        let mut excludes = vec![vec![false; vertices.len()]; vertices.len()];
        // A proof that holds only for floats is asked for again with exact reals.
        for encoding in [ModelEncoding::default(), ModelEncoding::on(Grid::Every)] {
            let targets: Vec<[usize; 2]> = pairs.iter().map(|&(a, b)| [vertices[a].0, vertices[b].0]).collect();
            let refutations = self.refute_together(&encoding, &targets);
            for ((a, b), refutation) in std::mem::take(&mut pairs).into_iter().zip(refutations) {
                match refutation {
                    Some(it) if it.is_approximate => pairs.push((a, b)),
                    Some(_) => (excludes[a][b], excludes[b][a]) = (true, true),
                    None => {}
                }
            }
        }
        larger_clique(&excludes, 1, chosen.len(), &self.budget).map_or(1, |clique| clique.len())
    }

    /// For each two targets, a proof that no test meets both, if one is found.
    fn refute_together(&self, encoding: &ModelEncoding, pairs: &[[usize; 2]]) -> Vec<Option<Refutation>> {
        if pairs.is_empty() {
            return Vec::new();
        }
        let Some(mut monitors) = Monitors::new(self.coverage, encoding) else { return Vec::new() };
        let mut has_been_met = BTreeMap::new();
        for &at in pairs.iter().flatten() {
            let target = &self.coverage.targets[at];
            if let Requirement::Single(single) = &target.objective.requirement
                && !has_been_met.contains_key(&at)
            {
                let meets = monitors.meets(target.coverpoint, single);
                has_been_met.insert(at, monitors.network.once(meets));
            }
        }
        let goals: Vec<TermId> =
            pairs.iter().map(|[a, b]| monitors.network.and(has_been_met[a], has_been_met[b])).collect();
        let budget = &self.budget.share(SHARE);
        let query = Query { network: &monitors.network, instance: &monitors.instance, runs: Runs::Any, budget };
        query.solve_unbounded(&goals).into_iter().map(|outcome| outcome?.refutation()).collect()
    }
}
