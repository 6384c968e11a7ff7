//! The mutants of a subject, and what its suite does to them.

use super::decision::SubjectKind;
use super::mutant::MutantView;
use super::suite::TestNames;
use crate::analysis::faults::Score;

pub(crate) struct MutationView<'a> {
    pub kind: SubjectKind,
    /// In the order of the public result, in which neighbours of one class make a run.
    pub mutants: Vec<MutantView<'a>>,
    pub classes: Vec<ClassScore>,
    pub score: Score,
    /// The tests that were tried.
    pub tests: TestNames<'a>,
    /// The unmutated text, if all the mutants are of one decision.
    pub original: Option<&'a str>,
}

pub(crate) struct ClassScore {
    pub class: &'static str,
    pub score: Score,
}
