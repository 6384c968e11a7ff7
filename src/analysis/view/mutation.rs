//! What reports read of a mutation analysis: the mutants, and what the suite does to them.
//!
//! This *view* has the same form for every *subject*: a lone decision, a Lustre model or a C function.

use super::decision::SubjectKind;
use super::mutant::MutantView;
use super::suite::TestNames;
use crate::analysis::faults::Score;

pub(crate) struct MutationView<'a> {
    pub kind: SubjectKind,
    /// In the order of the public result.
    pub mutants: Vec<MutantView<'a>>,
    pub classes: Vec<ClassScore>,
    pub score: Score,
    /// The tests that were tried.
    pub tests: TestNames<'a>,
    /// The unmutated text, if all the mutants are of one decision.
    pub original: Option<&'a str>,
}

/// How the mutants of one class of faults fare.
pub(crate) struct ClassScore {
    pub class: &'static str,
    pub score: Score,
}
