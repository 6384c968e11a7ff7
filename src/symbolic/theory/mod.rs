//! Decides whether some input satisfies a conjunction of constraints on terms.

use super::Shortfall;
use crate::ir::{KeySet, Sort, Subject};

/// The subject's reading must be one of `allowed`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Constraint {
    pub subject: Subject,
    pub allowed: KeySet,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Answer {
    /// The inputs now satisfy every constraint, as the plain evaluator has confirmed.
    Satisfied,
    /// No input satisfies the constraints at these ascending positions.
    Refuted(Vec<usize>),
    Unknown(Shortfall),
}

/// A variable's sort, and the keys that it may take.
#[derive(Clone, Debug)]
pub(crate) struct Domain {
    pub sort: Sort,
    pub keys: KeySet,
}
