//! The variables of a symbolic execution, and which kinds of them a term reads.
//!
//! An *input* is a variable that a test can set: what an object holds on entry, or what a call returns. A *havoc*
//! variable stands for a value that is not modelled. A proof must hold for all its values, and a test cannot choose
//! one.

use super::location::Location;
use crate::ir::{IntType, KeyRange, Sort, TermId};
use crate::procedure::{ExprId, GlobalId, Position, Qualifiers, Range, TypeId};

#[derive(Clone, Debug)]
pub(crate) struct SymbolicVariable {
    pub source: VariableSource,
    pub sort: Sort,
    /// Its type in the procedure. A truth value that the executor has made up has none.
    pub ty: Option<TypeId>,
    /// The callee in whose module that type lies, if not in the procedure's own.
    pub owner: Option<GlobalId>,
    /// Those of its type, and those of the objects that it is a part of.
    pub qualifiers: Qualifiers,
    /// The values that it can have, if it is a bit-field.
    pub bits: Option<IntType>,
    /// An interval that is proved to hold it, if that is narrower than its sort.
    pub range: Option<KeyRange>,
    pub is_non_null: bool,
    /// If a loop has havocked it, its value in the loop's first round. A variable that starts from an input or a constant
    /// counts as one that tests can steer, so proofs may assume that operations on it are defined.
    pub first_round: Option<TermId>,
}

#[derive(Clone, Debug)]
pub(crate) enum VariableSource {
    /// What the location holds when the procedure is entered.
    Entry(Location),
    /// What the call returns.
    Call(ExprId),
    Havoc {
        /// The code that has this value. A variable that only chooses between paths has none.
        code: Option<Range>,
        cause: HavocCause,
        /// Where the cause lies.
        at: Position,
    },
}

/// Why a value is not modelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum HavocCause {
    /// An earlier round of a loop may have changed it.
    Loop,
    /// Control may have come by a jump that is not followed.
    Jump,
    /// A call may have changed it.
    Call,
    /// It is the result of a call that no test can set: one in a callee, or in a round of a loop.
    Result,
    /// It is there on entry, and only a callee names it.
    Callee,
    /// It is there when a caller is entered, or says which caller that is.
    Caller,
    /// Another thread may have changed it before an atomic access.
    Atomic,
    /// A write to another location may have reached it.
    Alias,
    /// It is part of a record or an array that was set as a whole.
    Aggregate,
    Volatile,
    /// It depends on the order in which operands are evaluated.
    Order,
    Uninitialised,
    /// It is a static local, which earlier calls may have changed.
    Static,
    /// It is read-only, and its value is not known.
    Constant,
    Union,
    /// It is an element at an index that varies.
    Index,
    /// It says whether a run survives an index or a length that is out of range.
    Bounds,
    /// It depends on the numeric value of an address.
    Address,
    /// It is the size of a type whose layout is not known.
    Size,
    /// The front end does not know its type or its value.
    Unknown,
    /// It comes from an operation that is too costly to solve, or has no single meaning.
    Operation,
    /// Its term would be too large.
    TooLarge,
}

impl SymbolicVariable {
    pub(crate) fn is_havoc(&self) -> bool {
        matches!(self.source, VariableSource::Havoc { .. })
    }
}

/// The kinds of variable that a term reads.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Support {
    pub any_round: Reads,
    /// With each variable that a loop has havocked replaced by its value in the first round.
    pub first_round: Reads,
    /// Some part of it is cited.
    pub cites: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reads {
    pub input: bool,
    pub havoc: bool,
}

impl Reads {
    /// Whether the term varies, and no test has any influence on it.
    pub(super) fn is_only_havoc(self) -> bool {
        self.havoc && !self.input
    }

    fn union(self, other: Self) -> Self {
        Self { input: self.input || other.input, havoc: self.havoc || other.havoc }
    }
}

impl Support {
    pub(super) fn union(self, other: Self) -> Self {
        Self {
            any_round: self.any_round.union(other.any_round),
            first_round: self.first_round.union(other.first_round),
            cites: self.cites || other.cites,
        }
    }
}
