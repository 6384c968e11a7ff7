//! Picks few of the tests that were found, and shows how many any suite needs.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use super::dialects::Encoding;
use super::scale::Grid;
use super::search::Search;
use super::settle::{Question, Refutation};
use super::survey::Place;
use super::watch::Watch;
use crate::ir::{Requirement, TermId, Witness};
use crate::solver::model_checker::Runs;
use crate::solver::set_cover::smallest_cover;
use crate::suite::larger_clique;

/// This many obligations are tried for whether they exclude each other, with this share of the budget.
const RIVALS: usize = 24;
const SHARE: f64 = 0.02;

impl Search<'_> {
    /// Where these tests meet the target, and whether an effect there is not real. A real one is preferred.
    pub(super) fn best_places(&mut self, at: usize, among: &[usize]) -> Option<(Vec<Place>, bool)> {
        let firm = among.iter().find_map(|&test| Some((vec![(test, self.firm_step(test, at)?)], false)));
        let is_observed = self.survey.targets[at].observed_condition().is_some();
        firm.or_else(|| Some((self.survey.places(at, &self.records, among)?, is_observed)))
    }

    /// Found tests that meet the targets beside the given ones, shortest first. None can be dropped.
    pub(super) fn reduce(&mut self, targets: &[usize]) -> Vec<usize> {
        let needs_firm: Vec<bool> = targets.iter().map(|at| self.has_firm_test(*at)).collect();
        let mut demands: Vec<(Option<usize>, FixedBitSet)> = Vec::new();
        for (&at, &needs_firm) in targets.iter().zip(&needs_firm) {
            demands.extend(self.demands(at).into_iter().map(|tests| (needs_firm.then_some(at), tests)));
        }
        // Trying an effect costs a run, so a demand is tried in full only once the chosen tests have failed it.
        let mut chosen = loop {
            let sets: Vec<&FixedBitSet> = demands.iter().map(|(_, tests)| tests).collect();
            let (chosen, mut holds) = (smallest_cover(&sets, 1, &self.budget).columns, true);
            for (firm, tests) in &mut demands {
                if let Some(at) = *firm
                    && chosen.iter().all(|test| self.firm_step(*test, at).is_none())
                {
                    *tests = tests.ones().filter(|test| self.firm_step(*test, at).is_some()).collect();
                    (*firm, holds) = (None, false);
                }
            }
            if holds {
                break chosen;
            }
        };
        for position in (0..chosen.len()).rev() {
            let rest = chosen.iter().enumerate().filter(|(at, _)| *at != position).map(|(_, test)| *test);
            let rest: Vec<usize> = (0..self.given).chain(rest).collect();
            let is_met = |(&at, &needs_firm): (&usize, &bool)| match needs_firm {
                true => rest.iter().any(|test| self.firm_step(*test, at).is_some()),
                false => self.survey.places(at, &self.records, &rest).is_some(),
            };
            if targets.iter().zip(&needs_firm).all(is_met) {
                chosen.remove(position);
            }
        }
        chosen.sort_by_key(|test| (self.records[*test].sequence.steps.len(), *test));
        chosen
    }

    /// Sets of found tests, such that one of each meets the target beside the given ones.
    fn demands(&self, at: usize) -> Vec<FixedBitSet> {
        let (target, found) = (&self.survey.targets[at], self.given..self.records.len());
        if let Requirement::Single(_) = target.objective.requirement {
            return vec![found.filter(|test| self.records[*test].steps(at).next().is_some()).collect()];
        }
        let vectors = |test: usize| self.records[test].vectors(target.subject).iter();
        let halves = self.places(at).into_iter().flatten().filter(|(test, _)| *test >= self.given);
        let halves = halves.filter_map(|(test, step)| vectors(test).find(|(first, _)| *first == step));
        let shows = |test: usize, half: &Witness| vectors(test).any(|(_, it)| it.trace == half.trace);
        halves.map(|(_, half)| found.clone().filter(|test| shows(*test, half)).collect()).collect()
    }

    /// How many tests it takes to meet the targets: as many as there are among them of which no test meets two. A test
    /// may be as long as it likes, so only a choice that cannot be undone keeps targets apart.
    pub(super) fn lower_bound(&self, targets: &[usize], chosen: &[usize]) -> usize {
        if chosen.len() < 2 {
            return chosen.len();
        }
        let meeting = |at: usize| -> FixedBitSet {
            (0..self.records.len()).filter(|test| self.records[*test].steps(at).next().is_some()).collect()
        };
        let mut candidates: Vec<(usize, FixedBitSet)> = targets.iter().map(|at| (*at, meeting(*at))).collect();
        candidates.retain(|(_, tests)| !tests.is_clear());
        // An obligation of the first step is the likeliest to exclude another.
        let is_late = |at: usize| self.records.iter().any(|record| record.steps(at).any(|step| step > 0));
        candidates.sort_by_cached_key(|(at, tests)| (is_late(*at), tests.count_ones(..)));
        let mut rivals = Vec::<(usize, FixedBitSet)>::new();
        for (at, tests) in candidates {
            let is_single = matches!(self.survey.targets[at].objective.requirement, Requirement::Single(_));
            if is_single && rivals.len() < RIVALS && rivals.iter().all(|(_, others)| *others != tests) {
                rivals.push((at, tests));
            }
        }
        let mut pairs: Vec<(usize, usize)> = (0..rivals.len()).flat_map(|a| (0..a).map(move |b| (a, b))).collect();
        pairs.retain(|&(a, b)| rivals[a].1.is_disjoint(&rivals[b].1));
        let mut excludes = vec![vec![false; rivals.len()]; rivals.len()];
        // What floats exclude is asked again of exact reals.
        for encoding in [Encoding::default(), Encoding::on(Grid::Every)] {
            let targets: Vec<[usize; 2]> = pairs.iter().map(|&(a, b)| [rivals[a].0, rivals[b].0]).collect();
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
    fn refute_together(&self, encoding: &Encoding, pairs: &[[usize; 2]]) -> Vec<Option<Refutation>> {
        if pairs.is_empty() {
            return Vec::new();
        }
        let Some(mut watch) = Watch::new(self.survey, encoding) else { return Vec::new() };
        let mut has_been_met = BTreeMap::new();
        for &at in pairs.iter().flatten() {
            let target = &self.survey.targets[at];
            if let Requirement::Single(single) = &target.objective.requirement
                && !has_been_met.contains_key(&at)
            {
                let meets = watch.meets(target.subject, single);
                has_been_met.insert(at, watch.network.once(meets));
            }
        }
        let goals: Vec<TermId> =
            pairs.iter().map(|[a, b]| watch.network.and(has_been_met[a], has_been_met[b])).collect();
        let budget = &self.budget.share(SHARE);
        let question = Question { network: &watch.network, image: &watch.image, runs: Runs::Any, budget };
        question.settle_exactly(&goals).into_iter().map(|outcome| outcome?.refutation()).collect()
    }
}
