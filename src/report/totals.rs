//! What a report adds up.

use serde::Serialize;

use super::listing::Listing;
use super::measured::Measured;
use crate::analysis::decision::{Analysis, Status};
use crate::analysis::faults::Score;

/// Sums over the decisions of a report. In a report of pairs, each condition is one obligation: it is feasible if it
/// has a pair, and unknown if its pairs could not be counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Totals {
    pub(super) decisions: usize,
    pub(super) conditions: usize,
    pub(super) obligations: usize,
    pub(super) feasible: usize,
    pub(super) infeasible: usize,
    pub(super) unknown: usize,
    pub(super) tests: usize,
    pub(super) proved_smallest: usize,
    pub(super) findings: usize,
    #[serde(flatten)]
    pub(super) measured: Option<Measured>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) score: Option<Score>,
    /// The conditions that simplifying has removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) removed: Option<usize>,
}

impl Totals {
    /// The obligations that some test meets.
    pub fn feasible(&self) -> usize {
        self.feasible
    }

    /// The obligations that no test can meet.
    pub fn infeasible(&self) -> usize {
        self.infeasible
    }

    /// The obligations that have neither verdict.
    pub fn unknown(&self) -> usize {
        self.unknown
    }

    pub(super) fn of_analysis(analysis: &Analysis) -> Self {
        Self {
            tests: analysis.tests().len(),
            proved_smallest: analysis.is_smallest().into(),
            findings: analysis.findings().len(),
            ..Self::of_verdicts(analysis.conditions().len(), analysis.obligations().iter().map(|it| it.status()))
        }
    }

    pub(super) fn of_listing(listing: &Listing<'_>) -> Self {
        Self::of_verdicts(listing.conditions.len(), listing.conditions.iter().map(|it| it.status()))
    }

    pub(super) fn of_verdicts(conditions: usize, verdicts: impl ExactSizeIterator<Item = Status>) -> Self {
        let mut totals = Self { decisions: 1, conditions, obligations: verdicts.len(), ..Self::default() };
        for status in verdicts {
            match status {
                Status::Feasible => totals.feasible += 1,
                Status::Infeasible => totals.infeasible += 1,
                Status::Unknown => totals.unknown += 1,
            }
        }
        totals
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.decisions += other.decisions;
        self.conditions += other.conditions;
        self.obligations += other.obligations;
        self.feasible += other.feasible;
        self.infeasible += other.infeasible;
        self.unknown += other.unknown;
        self.tests += other.tests;
        self.proved_smallest += other.proved_smallest;
        self.findings += other.findings;
        self.measured = self.measured.into_iter().chain(other.measured).reduce(Measured::plus);
        self.score = other.score.map(|score| [self.score(), score].into_iter().sum()).or(self.score);
        self.removed = self.removed.into_iter().chain(other.removed).reduce(|a, b| a + b);
    }
}
