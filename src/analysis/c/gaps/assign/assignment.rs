//! The outcome of matching the records of one compiled function with one function of the sources. A record is what a
//! coverage tool reports of one decision or branch.

use crate::analysis::c::Function;
use crate::analysis::c::gaps::evidence::{Evidence, FunctionEvidence};

pub(super) const OTHER_FLAGS: &str =
    "give the build's macros, include folders and compiler, or its compilation database";

/// Why a record has no decision.
#[derive(Clone, Debug)]
pub(super) enum Miss {
    /// The source differs from what was compiled, in this way.
    Stale(String),
    /// The source has nothing there, so it was read with other macros than it was compiled with.
    Absent(String),
    /// The record may fit, but that cannot be shown.
    Unclear(String),
    /// The tool counts it, but it is no decision that can run.
    Idle(&'static str),
}

impl Miss {
    pub(super) fn other_macro() -> Self {
        Self::Absent(format!("the compiler had another definition of a macro here; {OTHER_FLAGS}"))
    }
}

pub(super) struct Assignment {
    pub observation: FunctionEvidence,
    /// The records that have no decision, each by its position among the function's records.
    pub misses: Vec<(usize, Miss)>,
    /// How many decisions have no record, although the compiler always makes one for such a decision.
    pub unrecorded: usize,
}

impl Assignment {
    pub(super) fn new(function: &Function) -> Self {
        Self { observation: FunctionEvidence::new(function), misses: Vec::new(), unrecorded: 0 }
    }

    /// Merges this evidence with any that the decision has already.
    pub(super) fn credit(&mut self, decision: usize, evidence: Evidence) {
        let none = || Evidence { basis: evidence.basis, ..Evidence::new(evidence.claimed.len()) };
        self.observation.evidence[decision].get_or_insert_with(none).merge(evidence);
    }

    pub(super) fn has_evidence(&self, decision: usize) -> bool {
        self.observation.evidence[decision].is_some()
    }

    /// A key that is least for the function that fits the records best.
    pub(super) fn misfit(&self) -> impl Ord + Copy + use<> {
        let misses = self.misses.iter().filter(|(_, miss)| !matches!(miss, Miss::Idle(_))).count();
        (self.observation.differs_at.is_some(), misses, self.unrecorded)
    }
}
