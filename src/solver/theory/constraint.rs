//! What the theory solver is asked, and what it answers.
//!
//! A *quantity* is a term, or the difference of two. Its values are compared by *key*: an integer is its own key, and a
//! float's is its rank.

use crate::ir::{KeySet, Quantity, Sort, Terms, VarId};
use crate::solver::shortfall::Shortfall;

/// A theory literal: the key of the quantity's value must be one of `allowed`. For example, `x + 1 > 5` confines the
/// term `x + 1` to `6..`. The set may also hold the keys for NaN and for "undefined".
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Constraint {
    pub quantity: Quantity,
    pub allowed: KeySet,
}

/// The verdict on a conjunction of constraints.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Answer {
    /// The inputs now satisfy every constraint.
    Satisfied,
    /// An unsat core: no input satisfies the constraints at these ascending positions.
    Refuted(Vec<usize>),
    Unknown(Shortfall),
}

/// A variable's sort, and the keys that it may take.
#[derive(Clone, Debug)]
pub(crate) struct Domain {
    pub sort: Sort,
    pub keys: KeySet,
}

/// The variable, if the quantity is *bare*: one variable, with no operation on it.
pub(super) fn bare_variable(terms: &Terms, quantity: Quantity) -> Option<VarId> {
    terms.variable(quantity.left).filter(|_| quantity.right.is_none())
}
