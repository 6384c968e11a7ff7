//! Test generation: for each obligation of a program, a test or a proof that there is none.
//!
//! `generator` holds the state and asks the model checker. `reals` repeats with exact arithmetic what floats left in
//! doubt, `confirm` improves the tests of observable MC/DC, and `suite` picks few of the tests.

mod confirm;
mod generator;
mod reals;
mod suite;

pub(super) use self::generator::TestGenerator;
pub(super) use self::suite::Evidence;
use super::coverage_model::{CoverageModel, Replay};
use crate::analysis::decision::Options;
use crate::solver::model_checker::Runs;

impl<'s> TestGenerator<'s> {
    /// Runs every stage on the obligations that the `given` tests do not meet.
    pub(crate) fn run(coverage: &'s CoverageModel<'s>, given: Vec<Replay>, runs: Runs, options: &'s Options) -> Self {
        let mut generator = Self::new(coverage, given, runs, options);
        let count = coverage.targets.len();
        let mut open = generator.unmet((0..count).collect());
        generator.done = count - open.len();
        options.report(generator.done, count);
        generator.check_targets(&open);
        if coverage.machine.has_reals() {
            generator.with_exact_reals(&open);
            // A run that makes two floats adjacent may fail its exact replay, so inputs near it are tried.
            generator.nudge_to_neighbours(&open);
        }
        open.retain(|at| coverage.targets[*at].observed_condition().is_some());
        if !open.is_empty() {
            generator.confirm_effects(open);
        }
        options.report(count, count);
        generator
    }
}
