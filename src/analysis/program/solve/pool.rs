//! Tests for a program before they are reduced to a suite, with what each covers. `Program::study` draws its suites
//! from these.
//!
//! An obligation is *observed* if it belongs to observable MC/DC. Its effect is *confirmed* if negating the condition
//! in a rerun of the test changes an observed value.

use fixedbitset::FixedBitSet;

use super::coverage_model::CoverageModel;
use super::query::GoalOutcome;
use super::search::TestGenerator;
use crate::analysis::decision::{Options, Status};
use crate::ir::program::{Program, Sequence};
use crate::solver::model_checker::Runs;
use crate::support::error::Error;

/// A shortest test for each feasible obligation. Obligations are numbered as an analysis lists them.
pub(crate) struct Pool<'p> {
    coverage: CoverageModel<'p>,
    /// The verdict of each obligation.
    pub statuses: Vec<Status>,
    /// No two are the same.
    pub tests: Vec<Sequence>,
    /// For each test, the obligations that it meets alone. If some test meets an observed obligation with an effect
    /// that fault injection confirms, only such tests count for it.
    pub covers: Vec<FixedBitSet>,
}

impl<'p> Pool<'p> {
    pub(crate) fn new(program: &'p Program, options: &Options) -> Result<Self, Error> {
        let coverage = CoverageModel::new(&program.0, options)?;
        let mut generator = TestGenerator::run(&coverage, Vec::new(), Runs::Separate, options);
        let mut covers = vec![FixedBitSet::with_capacity(coverage.targets.len()); generator.replays.len()];
        let mut statuses = Vec::new();
        for at in 0..coverage.targets.len() {
            let needs_confirming = generator.has_confirmed_test(at);
            for (test, covered) in covers.iter_mut().enumerate() {
                let is_met = coverage.covering_steps(at, &generator.replays, &[test]).is_some();
                covered.set(at, is_met && (!needs_confirming || generator.confirmed_step(test, at).is_some()));
            }
            statuses.push(match (generator.covering_steps(at), generator.failure(at)) {
                (Some(_), _) => Status::Feasible,
                (None, GoalOutcome::Refuted(_)) => Status::Infeasible,
                (None, _) => Status::Unknown,
            });
        }
        let tests = generator.replays.iter().map(|replay| replay.sequence.clone()).collect();
        drop(generator);
        Ok(Self { coverage, statuses, tests, covers })
    }

    /// The obligations that any given test meets alone, whether or not its effects are confirmed. A test that is not
    /// valid meets none.
    pub(crate) fn covered_by(&self, test: &Sequence) -> FixedBitSet {
        let mut covered = FixedBitSet::with_capacity(self.statuses.len());
        if let Ok(replay) = self.coverage.replay(test.clone()) {
            let replays = [replay];
            covered.extend(
                (0..self.statuses.len()).filter(|at| self.coverage.covering_steps(*at, &replays, &[0]).is_some()),
            );
        }
        covered
    }
}
