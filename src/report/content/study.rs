//! The names of a study's figures, each in the order of the array that holds those figures.
//!
//! A *study* compares the MC/DC suites of a model in two structures by the faults that they find.

use crate::analysis::program::study::Hypothesis;
use crate::ir::program::Structure;

/// The sets of variables that a test may check.
pub(crate) const ORACLES: [&str; 3] = ["outputs", "common", "maximum"];
pub(crate) const STRUCTURES: [Structure; 2] = [Structure::Outlined, Structure::Inlined];
/// What a fault changes, in Kandl's classification.
pub(crate) const DOMAINS: [&str; 3] = ["value", "variable", "operator"];
pub(crate) const VERDICTS: [&str; 3] = ["feasible", "infeasible", "unknown"];

/// The level of significance.
const ALPHA: f64 = 0.05;

pub(crate) fn is_supported(hypothesis: &Hypothesis) -> bool {
    hypothesis.p.is_some_and(|p| p < ALPHA)
}
