//! The stages of a search that bring what floats gave into line with exact reals.

use super::Search;
use crate::analysis::program::solve::dialects::Encoding;
use crate::analysis::program::solve::scale::{GRID_SHARE, Grid};
use crate::analysis::program::solve::settle::Settled;
use crate::analysis::program::solve::survey::Target;
use crate::criteria::Goal;
use crate::ir::program::Sequence;
use crate::ir::{Number, Sort};
use crate::solver::Shortfall;

/// How many floats an input is moved by, to turn equal operands into neighbours.
const NUDGES: [i128; 12] = [1, -1, 2, -2, 3, -3, 4, -4, 8, -8, 16, -16];

/// The inputs of this many of a test's last steps are nudged.
const NUDGED_STEPS: usize = 2;

impl Search<'_> {
    /// Floats give most tests. What they leave open or refute is tried again on grids, where arithmetic is exact.
    pub(super) fn with_exact_reals(&mut self, targets: &[usize]) {
        for grid in [Grid::Coarse, Grid::Every, Grid::Fine] {
            let is_proved = |at: usize| matches!(self.outcomes[at], Some(Settled::Refuted(it)) if !it.is_approximate);
            let doubtful: Vec<usize> =
                targets.iter().copied().filter(|at| !is_proved(*at) && self.places(*at).is_none()).collect();
            if doubtful.is_empty() {
                return;
            }
            let mut exact = self.retry(self.survey, Encoding::on(grid));
            (exact.budget, exact.chooses_widths) = (self.budget.share(GRID_SHARE), grid != Grid::Every);
            exact.pursue(&doubtful);
            self.add(&exact.records.into_iter().map(|record| record.sequence).collect::<Vec<_>>());
            let runs_are_true = grid != Grid::Coarse && !exact.has_open_results;
            for at in doubtful {
                match exact.outcomes[at].take() {
                    Some(Settled::Refuted(it)) if !it.is_approximate && it.width.is_none() => {
                        (self.outcomes[at], self.grids[at]) = (Some(Settled::Refuted(it)), Some(grid));
                    }
                    // The run refutes a proof about floats, even if no decimals spell it.
                    reached @ Some(Settled::Reached(_)) if runs_are_true && !self.survey.needs_neighbours(at) => {
                        self.outcomes[at] = reached;
                    }
                    _ => {}
                }
            }
        }
        if !self.survey.machine.fits_floats() {
            for outcome in self.outcomes.iter_mut().flatten() {
                if outcome.refutation().is_some_and(|it| it.is_approximate) {
                    *outcome = Settled::Open { shortfall: Shortfall::Rounding, steps: 0 };
                }
            }
        }
    }

    /// Where floats make two operands neighbours, exact reals may put them the other way round. So such a test is also
    /// sought beside those in which the operands are equal or neighbours on the other side.
    pub(super) fn nudge_to_neighbours(&mut self, targets: &[usize]) {
        let survey = self.survey;
        for &at in targets.iter().filter(|at| survey.needs_neighbours(**at)) {
            if self.places(at).is_some() || self.is_refuted(at) {
                continue;
            }
            let Target { subject, objective } = &survey.targets[at];
            let is_sibling = |other: &usize| {
                let other = &survey.targets[*other].objective;
                matches!(other.goal, Goal::Below | Goal::At | Goal::Above)
                    && other.requirement.condition() == objective.requirement.condition()
            };
            let mut starts: Vec<Sequence> = Vec::new();
            for sibling in survey.subjects[*subject].targets.clone().filter(is_sibling) {
                for (test, step) in self.places(sibling).into_iter().flatten() {
                    let test = &self.records[test].sequence;
                    starts.push(Sequence {
                        name: None,
                        start: test.start.clone(),
                        steps: test.steps[..=step].to_vec(),
                    });
                }
            }
            if let Some(Settled::Reached(tests)) = &self.outcomes[at] {
                starts.extend(tests.iter().cloned());
            }
            let meets = |test: &Sequence| survey.record(test.clone()).is_ok_and(|it| it.steps(at).next().is_some());
            let found = starts.iter().flat_map(nudged).take_while(|_| self.budget.check().is_ok()).find(meets);
            self.add(found.as_slice());
        }
    }
}

/// The test with one real input moved a little, in each way.
fn nudged(test: &Sequence) -> impl Iterator<Item = Sequence> {
    let steps = (0..test.steps.len()).rev().take(NUDGED_STEPS);
    let inputs = steps.flat_map(|step| (0..test.steps[step].len()).map(move |input| (step, input)));
    inputs.filter(|&(step, input)| matches!(test.steps[step][input], Number::Float(_))).flat_map(
        move |(step, input)| {
            NUDGES.map(|nudge| {
                let mut moved = test.clone();
                moved.steps[step][input] = Number::of_key(test.steps[step][input].key(Sort::F64) + nudge, Sort::F64);
                moved
            })
        },
    )
}
