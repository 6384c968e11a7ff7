//! The changes that make a mutant of an expression, in terms that belong to no language.

use super::tree::SiteId;
use crate::ir::{ArithOp, Connective, Relation};

/// One change at one site, which is a node of the expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Edit {
    /// The root of the subtree that is replaced.
    pub site: SiteId,
    pub change: Change,
}

/// What becomes of a subtree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    /// It becomes `true` or `false`.
    Truth(bool),
    /// `a && b` becomes `a || b`.
    Connective(Connective),
    /// `x < y` becomes `x <= y`.
    Relation(Relation),
    /// `x + y` becomes `x - y`.
    Arith(ArithOp),
    /// A number gets another value.
    Value(ValueChange),
    /// A variant of an enum becomes the one at this position among the others.
    Variant(usize),
    /// It becomes the variable that stands at this site.
    Variable(SiteId),
    /// `a` becomes `!a`.
    AddNot,
    /// `!a` becomes `a`.
    RemoveNot,
    /// `!(a && b)` becomes `!a && b`.
    NarrowNot,
    /// `a && b` becomes `a` for 0, and `b` for 1.
    KeepOperand(usize),
    /// `a` becomes `a && c` or `a && !c`, where `c` is the condition at the site `other`.
    Join { connective: Connective, other: SiteId, is_negated: bool },
    /// The operand at this position becomes the root. For 0, `(a || b) && c` becomes `a || (b && c)`. For 1,
    /// `a && (b || c)` becomes `(a && b) || c`.
    Regroup(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ValueChange {
    Zero,
    /// It applies only to a number that is written out.
    Negate,
    Increment,
    Decrement,
}
