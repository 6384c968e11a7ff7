//! What the two stacks of the shunting-yard parser hold: finished operands, and operators that wait for theirs.

use crate::frontend::expr::ast::{Binary, NodeId, Symbol, Unary};
use crate::frontend::expr::text::Span;
use crate::ir::Function;

#[derive(Clone, Copy, Debug)]
pub(super) struct Operand {
    pub node: NodeId,
    /// Its text, with any brackets around it.
    pub outer: Span,
    /// How deeply calls, members and indexes are nested in it, which is limited.
    pub accesses: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Prefix {
    Unary(Unary),
    Cast(Symbol),
    /// A cast to a type that is neither built in nor declared.
    UnknownCast(Symbol),
    /// `*`
    Target,
    /// `&`
    Address,
    Sizeof,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Callee {
    Builtin(Function),
    Named(Symbol),
    /// An expression, such as `table[i]`, which lies on the stack below the arguments.
    Operand,
}

/// An operator that waits for its last operand, or a bracket that waits to be closed.
#[derive(Clone, Copy, Debug)]
pub(super) enum Pending {
    Prefix(Prefix, Span),
    Binary(Binary),
    /// The `?` of a `?:`, which waits for its `:`.
    Question(Span),
    /// The `:` of a `?:`, which waits for the last operand.
    Colon,
    Open(Bracket, Span),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bracket {
    Group,
    Index,
    /// The call's text starts at the offset `start`, and its operands at this `height` of their stack.
    Call {
        callee: Callee,
        start: u32,
        height: u32,
    },
}
