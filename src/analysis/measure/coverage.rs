//! Counts of covered obligations.

use std::iter::Sum;

use super::Justifications;
use crate::analysis::decision::{Obligation, Status};

/// How many obligations some rows cover. Sum these for several decisions.
///
/// Each obligation is exactly one of covered, missing, infeasible, unknown and accepted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    covered: usize,
    missing: usize,
    infeasible: usize,
    unknown: usize,
    accepted: usize,
}

impl Coverage {
    /// Counts some obligations. A gap that has one of the justifications is accepted.
    pub fn new<'o>(obligations: impl IntoIterator<Item = &'o Obligation>, justifications: &Justifications) -> Self {
        let mut coverage = Self::default();
        for obligation in obligations {
            *match obligation.status() {
                _ if obligation.is_covered() => &mut coverage.covered,
                Status::Infeasible => &mut coverage.infeasible,
                _ if justifications.get(obligation).is_some() => &mut coverage.accepted,
                Status::Feasible => &mut coverage.missing,
                Status::Unknown => &mut coverage.unknown,
            } += 1;
        }
        coverage
    }

    /// The counts for obligations of which it is only known how many are covered.
    #[cfg(feature = "c")]
    pub(crate) fn unjudged(covered: usize, total: usize) -> Self {
        Self { covered, unknown: total.saturating_sub(covered), ..Self::default() }
    }

    /// Those that the rows cover.
    pub fn covered(self) -> usize {
        self.covered
    }

    /// Those that a test could cover, but no row does.
    pub fn missing(self) -> usize {
        self.missing
    }

    /// Those that no test can cover.
    pub fn infeasible(self) -> usize {
        self.infeasible
    }

    /// Those that no row covers, and of which it is not known whether a test could.
    pub fn unknown(self) -> usize {
        self.unknown
    }

    /// Those that would be missing or unknown, but have a justification.
    pub fn accepted(self) -> usize {
        self.accepted
    }

    /// All obligations.
    pub fn total(self) -> usize {
        self.feasible() + self.infeasible + self.accepted
    }

    /// Those that are to be covered: the covered, the missing and, since nothing excuses them, the unknown ones.
    pub fn feasible(self) -> usize {
        self.covered + self.missing + self.unknown
    }

    /// The covered ones as a percentage of all. It is 100 if there are none.
    pub fn percent_of_total(self) -> f64 {
        percent(self.covered, self.total())
    }

    /// The covered ones as a percentage of the [`feasible`](Self::feasible) ones. It is 100 if there are none.
    pub fn percent_of_feasible(self) -> f64 {
        percent(self.covered, self.feasible())
    }
}

/// One correctly rounded division, so that it equals a decimal such as 87.5 whenever the true ratio does.
fn percent(part: usize, whole: usize) -> f64 {
    if whole == 0 { 100.0 } else { 100.0 * part as f64 / whole as f64 }
}

impl Sum for Coverage {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, each| Self {
            covered: sum.covered + each.covered,
            missing: sum.missing + each.missing,
            infeasible: sum.infeasible + each.infeasible,
            unknown: sum.unknown + each.unknown,
            accepted: sum.accepted + each.accepted,
        })
    }
}
