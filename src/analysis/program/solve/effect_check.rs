//! Confirms an effect by fault injection: it reruns a test with one condition negated at one step.
//!
//! Observable MC/DC only asks for a path from the condition to an observed variable on which no operator masks the
//! effect. That is optimistic: in `x > 0`, a change of `x` counts as passing even if the comparison stays the same. An
//! effect is *confirmed* if the rerun does give another observed value. A *target* is an obligation, named by its
//! position in the coverage model.

use super::coverage_model::{CoverageModel, Replay};
use super::effects::is_same;
use super::injector::FaultInjector;
use crate::ir::Number;
use crate::ir::program::Simulator;

/// The steps that may be rerun for one target. Once they are spent, only the first step at which a test meets the
/// target is tried.
const RERUN_STEPS: usize = 2_000;

/// Reruns tests with one condition negated at one step.
pub(super) struct EffectChecker<'s> {
    coverage: &'s CoverageModel<'s>,
    injector: &'s FaultInjector,
    simulator: Simulator<'s>,
    /// For each target, the steps that have been rerun.
    spent: Vec<usize>,
}

impl<'s> EffectChecker<'s> {
    /// There is none unless the criteria include observable MC/DC.
    pub(super) fn new(coverage: &'s CoverageModel<'s>) -> Option<Self> {
        let injector = coverage.injector.as_ref()?;
        let spent = vec![0; coverage.targets.len()];
        Some(Self { coverage, injector, simulator: Simulator::new(&injector.machine), spent })
    }

    /// A step at which the test meets the target at position `at`, and negating its condition changes an observed
    /// value.
    pub(super) fn confirmed_step(&mut self, replay: &Replay, at: usize) -> Option<usize> {
        let target = &self.coverage.targets[at];
        // Of the injector's further inputs, this one negates the target's condition.
        let flip = self.injector.position(target.coverpoint, target.observed_condition()?);
        for (number, step) in replay.steps(at).enumerate() {
            if (number == 0 || self.spent[at] < RERUN_STEPS) && self.changes(replay, at, flip, step) {
                return Some(step);
            }
        }
        None
    }

    /// Whether setting the injector's input `flip` at step `from` changes an observed value, then or later.
    fn changes(&mut self, replay: &Replay, at: usize, flip: usize, from: usize) -> bool {
        let steps = &replay.execution.0;
        self.simulator.set_state(&steps[from].state);
        for (number, (step, inputs)) in steps.iter().zip(&replay.sequence.steps).enumerate().skip(from) {
            // Once the state is that of the original run again, the effect has died out.
            if number > from && self.simulator.state() == step.state {
                break;
            }
            self.spent[at] += 1;
            let flips = (0..self.injector.count()).map(|each| Number::Int((number == from && each == flip).into()));
            if self.simulator.step(&inputs.iter().copied().chain(flips).collect::<Vec<_>>()).is_err() {
                break;
            }
            let mut values = self.coverage.observed.iter().zip(&step.observed);
            if values.any(|(id, was)| !is_same(self.simulator.value(*id), *was)) {
                return true;
            }
        }
        false
    }
}
