//! Unreduced tests and what each covers, for experiments with suites.

use fixedbitset::FixedBitSet;

use super::search::Search;
use super::settle::Settled;
use super::survey::Survey;
use crate::analysis::decision::{Options, Status};
use crate::ir::program::{Program, Sequence};
use crate::solver::model_checker::Runs;
use crate::support::error::Error;

/// A shortest test for each feasible obligation. Obligations are numbered as an analysis lists them.
pub(crate) struct Pool<'p> {
    survey: Survey<'p>,
    pub statuses: Vec<Status>,
    /// No two are the same.
    pub tests: Vec<Sequence>,
    /// For each test, the obligations that it meets alone. For an observed obligation that some test meets with a real
    /// effect, only such tests count.
    pub covers: Vec<FixedBitSet>,
}

impl<'p> Pool<'p> {
    pub(crate) fn new(program: &'p Program, options: &Options) -> Result<Self, Error> {
        let survey = Survey::new(&program.0, options)?;
        let mut search = Search::run(&survey, Vec::new(), Runs::Separate, options);
        let mut covers = vec![FixedBitSet::with_capacity(survey.targets.len()); search.records.len()];
        let mut statuses = Vec::new();
        for at in 0..survey.targets.len() {
            let needs_firm = search.has_firm_test(at);
            for (test, covered) in covers.iter_mut().enumerate() {
                let is_met = survey.places(at, &search.records, &[test]).is_some();
                covered.set(at, is_met && (!needs_firm || search.firm_step(test, at).is_some()));
            }
            statuses.push(match (search.places(at), search.failure(at)) {
                (Some(_), _) => Status::Feasible,
                (None, Settled::Refuted(_)) => Status::Infeasible,
                (None, _) => Status::Unknown,
            });
        }
        let tests = search.records.iter().map(|record| record.sequence.clone()).collect();
        drop(search);
        Ok(Self { survey, statuses, tests, covers })
    }

    /// The obligations that any test meets alone, with real effects or not. One that is not valid meets none.
    pub(crate) fn covered_by(&self, test: &Sequence) -> FixedBitSet {
        let mut covered = FixedBitSet::with_capacity(self.statuses.len());
        if let Ok(record) = self.survey.record(test.clone()) {
            let records = [record];
            covered.extend((0..self.statuses.len()).filter(|at| self.survey.places(*at, &records, &[0]).is_some()));
        }
        covered
    }
}
