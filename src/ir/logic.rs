//! The Boolean tree that joins a decision's conditions.

use super::{Connective, index_type};

index_type! {
    /// A node of a decision's Boolean tree.
    LogicId
}

index_type! {
    /// A leaf of a decision's Boolean tree, counted from the left.
    OccurrenceId
}

index_type! {
    /// A condition of one decision: an occurrence, or several that were merged.
    ConditionId
}

/// A node of the Boolean tree. Each node but the root has exactly one parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Logic {
    Constant(bool),
    Leaf(OccurrenceId),
    Not(LogicId),
    Connect(Connective, LogicId, LogicId),
    Select(LogicId, LogicId, LogicId),
}
