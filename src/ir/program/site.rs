//! Where a decision stands in a program, and when control reaches it.

use crate::ir::{Decision, TermId};

/// A node of an equation's tree, by the positions of both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Site {
    pub equation: usize,
    pub node: usize,
}

/// A decision of a program.
#[derive(Clone, Debug)]
pub(crate) struct ProgramDecision {
    /// It shares the program's terms, so a simulator's values can be read for it as they are. It lists no variables and
    /// no assumptions: those are the program's.
    pub decision: Decision,
    pub root: Site,
    /// For each occurrence of a condition, its node in the same equation.
    pub leaves: Vec<usize>,
    /// Its path condition: control reaches it in a step in which each of these terms has its value.
    pub guard: Vec<(TermId, bool)>,
}
