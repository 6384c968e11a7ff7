//! The stages of test generation that bring what floats gave into line with Lustre's exact reals.
//!
//! Reals are first bit-blasted as `f64`, which finds most tests. But a proof about floats need not hold of reals, and a
//! run over floats may fail its exact replay. The obligations concerned, or *targets*, are checked again on *grids*,
//! where each real is an integer multiple of one unit.

use super::generator::TestGenerator;
use crate::analysis::program::solve::coverage_model::Target;
use crate::analysis::program::solve::dialects::ModelEncoding;
use crate::analysis::program::solve::query::GoalOutcome;
use crate::analysis::program::solve::scale::{GRID_SHARE, Grid};
use crate::criteria::Goal;
use crate::ir::program::Sequence;
use crate::ir::{Number, Sort};
use crate::solver::Shortfall;

/// The numbers of representable floats by which an input is moved, to turn equal operands into adjacent ones.
const NUDGES: [i128; 12] = [1, -1, 2, -2, 3, -3, 4, -4, 8, -8, 16, -16];

/// The inputs of this many of a test's last steps are nudged.
const NUDGED_STEPS: usize = 2;

impl TestGenerator<'_> {
    /// Checks on each grid in turn the targets that have neither a test nor an exact proof.
    pub(super) fn with_exact_reals(&mut self, targets: &[usize]) {
        for grid in [Grid::Coarse, Grid::Every, Grid::Fine] {
            let is_proved =
                |at: usize| matches!(self.outcomes[at], Some(GoalOutcome::Refuted(it)) if !it.is_approximate);
            let doubtful: Vec<usize> =
                targets.iter().copied().filter(|at| !is_proved(*at) && self.covering_steps(*at).is_none()).collect();
            if doubtful.is_empty() {
                return;
            }
            let mut exact = self.retry(self.coverage, ModelEncoding::on(grid));
            exact.budget = self.budget.share(GRID_SHARE);
            exact.chooses_widths = grid != Grid::Every;
            exact.check_targets(&doubtful);
            self.add(&exact.replays.into_iter().map(|replay| replay.sequence).collect::<Vec<_>>());
            let runs_are_true = grid != Grid::Coarse && !exact.has_uninterpreted;
            for at in doubtful {
                match exact.outcomes[at].take() {
                    Some(GoalOutcome::Refuted(it)) if !it.is_approximate && it.width.is_none() => {
                        self.outcomes[at] = Some(GoalOutcome::Refuted(it));
                        self.grids[at] = Some(grid);
                    }
                    // This run over exact reals overturns any proof about floats, even if its inputs cannot be written
                    // as decimals.
                    reached @ Some(GoalOutcome::Reached(_)) if runs_are_true && !self.coverage.needs_neighbours(at) => {
                        self.outcomes[at] = reached;
                    }
                    _ => {}
                }
            }
        }
        // If rounding merges some of the constants, a proof about floats is about another model, and is withdrawn.
        if !self.coverage.machine.fits_floats() {
            for outcome in self.outcomes.iter_mut().flatten() {
                if outcome.refutation().is_some_and(|it| it.is_approximate) {
                    *outcome = GoalOutcome::Open { shortfall: Shortfall::Rounding, steps: 0 };
                }
            }
        }
    }

    /// Seeks tests for the boundary targets that ask for adjacent floats. Two operands that floats make adjacent may
    /// lie the other way round as exact reals, so the model checker's run can fail its replay. This starts from that
    /// run, and from the tests of the same comparison's other boundary targets, and moves one input a little.
    pub(super) fn nudge_to_neighbours(&mut self, targets: &[usize]) {
        let coverage = self.coverage;
        for &at in targets.iter().filter(|at| coverage.needs_neighbours(**at)) {
            if self.covering_steps(at).is_some() || self.is_refuted(at) {
                continue;
            }
            let Target { coverpoint, objective } = &coverage.targets[at];
            let is_sibling = |other: &usize| {
                let other = &coverage.targets[*other].objective;
                matches!(other.goal, Goal::Below | Goal::At | Goal::Above)
                    && other.requirement.condition() == objective.requirement.condition()
            };
            let mut starts: Vec<Sequence> = Vec::new();
            for sibling in coverage.coverpoints[*coverpoint].targets.clone().filter(is_sibling) {
                for (test, step) in self.covering_steps(sibling).into_iter().flatten() {
                    let test = &self.replays[test].sequence;
                    starts.push(Sequence {
                        name: None,
                        start: test.start.clone(),
                        steps: test.steps[..=step].to_vec(),
                    });
                }
            }
            if let Some(GoalOutcome::Reached(tests)) = &self.outcomes[at] {
                starts.extend(tests.iter().cloned());
            }
            let meets = |test: &Sequence| coverage.replay(test.clone()).is_ok_and(|it| it.steps(at).next().is_some());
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
