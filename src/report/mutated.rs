//! Reports on mutants.

use super::{Report, Section, Subject, Target, Totals, json, sheet};
use crate::analysis::faults::{Mutation, Score};
use crate::support::error::Error;

impl Report {
    /// Lists every mutant. Otherwise only the first of those that are not killed are listed. JSON has all in any case.
    #[must_use]
    pub fn all_mutants(self, all_mutants: bool) -> Self {
        Self { all_mutants, ..self }
    }

    /// The section on one decision's mutants. CSV and test code have the suite.
    ///
    /// # Errors
    ///
    /// As for [`analysis`](Self::analysis).
    pub fn mutation(&self, mutation: &Mutation) -> Result<Section, Error> {
        let bytes = match &self.target {
            Target::Json => json::to_bytes(mutation),
            Target::Csv(columns) => columns.tests(mutation.decision(), mutation.tests())?,
            Target::Code(program) => program.section(&mutation.shape, mutation.tests(), &[])?.into(),
            Target::Sarif => return Err(self.unsuitable("mutants")),
            Target::Page(page) => {
                page.section(&sheet::mutation(mutation, self.all_mutants), &mutation.shape, &mutation.options)
            }
        };
        let totals = Totals {
            decisions: 1,
            conditions: mutation.conditions().len(),
            unknown: mutation.unknown_obligations(),
            tests: mutation.tests().len(),
            proved_smallest: mutation.is_smallest().into(),
            score: Some(mutation.score()),
            ..Totals::default()
        };
        Ok(self.section(Subject::Mutants, bytes, totals))
    }
}

impl Totals {
    /// How the mutants fare, in a report on mutants.
    pub fn score(&self) -> Score {
        self.score.unwrap_or_default()
    }
}
