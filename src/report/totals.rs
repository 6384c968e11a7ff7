//! What a report adds up.

use serde::Serialize;

use crate::analysis::decision::{Obligation, Status};
use crate::analysis::faults::Score;
use crate::analysis::measure::Coverage;
use crate::analysis::view::AnalysisView;

/// The kind of result that the sections of a report hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Topic {
    Suites,
    Measurements,
    Pairs,
    Mutants,
    Rewrites,
}

/// Sums over the decisions of a report. In a report of pairs, each condition is one obligation: it is feasible if it
/// has a pair, and unknown if its pairs could not be counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Totals {
    pub(super) decisions: usize,
    pub(super) conditions: usize,
    pub(super) obligations: usize,
    pub(super) feasible: usize,
    /// How many of the feasible ones are not confirmed, in a report on C functions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) unconfirmed: Option<usize>,
    pub(super) infeasible: usize,
    pub(super) unknown: usize,
    pub(super) tests: usize,
    pub(super) proved_smallest: usize,
    pub(super) findings: usize,
    #[serde(skip)]
    pub(super) defects: usize,
    #[serde(skip)]
    pub(super) sections: usize,
    #[serde(flatten)]
    pub(super) measured: Option<MeasuredTotals>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) score: Option<Score>,
    /// The conditions that simplifying has removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) removed: Option<usize>,
}

/// What a report of measurements adds up besides the verdicts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(super) struct MeasuredTotals {
    pub coverage: Coverage,
    pub rows: usize,
    /// The rows whose outcome is not the one that their file expects.
    pub mismatches: usize,
}

impl Totals {
    /// The obligations that some test meets, and the [unconfirmed](Self::unconfirmed) ones.
    pub fn feasible(&self) -> usize {
        self.feasible
    }

    /// The obligations of C functions that are feasible but not [confirmed](Obligation::is_confirmed).
    pub fn unconfirmed(&self) -> usize {
        self.unconfirmed.unwrap_or(0)
    }

    /// The obligations that no test can meet.
    pub fn infeasible(&self) -> usize {
        self.infeasible
    }

    /// The obligations that have neither verdict.
    pub fn unknown(&self) -> usize {
        self.unknown
    }

    /// How the mutants fare, in a report on mutants.
    pub fn score(&self) -> Score {
        self.score.unwrap_or_default()
    }

    pub(super) fn of_view(view: &AnalysisView<'_>) -> Self {
        let mut totals = Self {
            decisions: view.decisions().len(),
            tests: view.suite.size,
            proved_smallest: view.suite.is_smallest().into(),
            ..Self::default()
        };
        for decision in view.decisions() {
            totals.conditions += decision.shape.conditions.len();
            totals.findings += decision.findings.len();
        }
        totals.count_verdicts(view.obligations().map(Obligation::status));
        if view.suite.is_partial {
            totals.unconfirmed = Some(view.obligations().filter_map(Obligation::obstacle).count());
            totals.proved_smallest = 0;
        }
        totals
    }

    /// Counts one more obligation for each verdict.
    pub(super) fn count_verdicts(&mut self, verdicts: impl Iterator<Item = Status>) {
        for status in verdicts {
            self.obligations += 1;
            match status {
                Status::Feasible => self.feasible += 1,
                Status::Infeasible => self.infeasible += 1,
                Status::Unknown => self.unknown += 1,
            }
        }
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
        self.defects += other.defects;
        if let Some(unconfirmed) = other.unconfirmed {
            *self.unconfirmed.get_or_insert(0) += unconfirmed;
        }
        if let Some(other) = other.measured {
            let own = self.measured.get_or_insert_default();
            own.coverage = [own.coverage, other.coverage].into_iter().sum();
            own.rows += other.rows;
            own.mismatches += other.mismatches;
        }
        if let Some(score) = other.score {
            self.score = Some([self.score(), score].into_iter().sum());
        }
        if let Some(removed) = other.removed {
            *self.removed.get_or_insert(0) += removed;
        }
    }
}
