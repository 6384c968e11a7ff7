//! Operands that may be evaluated in any order, and what that leaves uncertain.
//!
//! In C's `g + f()`, the read of `g` may come before or after the call, which may change `g`. The front end works out
//! such races once. A client that evaluates the operands from the left, and trusts no value that a race touches, gets a
//! result that holds for every order.

use super::ids::{ExprId, ObjectId};
use super::range::Position;

/// What a stretch of code may write.
#[derive(Clone, Debug, Default)]
pub(crate) struct Writes {
    /// The objects that it assigns by name, each once.
    pub objects: Vec<ObjectId>,
    /// It makes a call or writes through a pointer, so it may change any *shared* object: a writable global or static,
    /// or a local that a pointer may lead to.
    pub to_shared: bool,
}

/// Expressions that are evaluated in an unspecified order.
#[derive(Debug, Default)]
pub(crate) struct Operands<List = Vec<ExprId>> {
    pub exprs: List,
    pub races: Races,
}

/// The left and the right operand of an operator.
pub(crate) type Pair = Operands<[ExprId; 2]>;

/// How the operands of one operation interfere. It is empty if none of them writes anything.
#[derive(Debug, Default)]
pub(crate) struct Races {
    /// For each operand, what the others may do to it.
    pub exposures: Vec<Exposure>,
    /// The writes whose order decides what is left in memory after all the operands.
    pub afterwards: Vec<Race>,
}

/// What may or may not have happened when one operand is evaluated.
#[derive(Debug)]
pub(crate) struct Exposure {
    pub writes: Vec<Race>,
    /// A call may run between any two of its reads, so each read of a shared object may give any value.
    pub is_beside_call: bool,
}

/// Writes that have no fixed order with respect to some other code.
#[derive(Clone, Debug)]
pub(crate) struct Race {
    pub writes: Writes,
    /// The writes are those of a call.
    pub is_call: bool,
    /// The code to blame.
    pub at: Position,
}
