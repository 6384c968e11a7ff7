//! What the two stacks of the shunting-yard parser hold: finished operands, and operators that wait for theirs.

use crate::frontend::expr::ast::{Binary, NodeId, Symbol, Unary};
use crate::frontend::expr::rust::construct::VariantTest;
use crate::frontend::expr::text::Span;
use crate::ir::Function;

/// What the parser looks for next.
pub(super) enum Next {
    Operand,
    Operator,
    Done,
}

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
    /// Rust's `*`
    Deref,
    /// Rust's `&`
    Borrow {
        is_mutable: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Callee {
    Builtin(Function),
    Named(Symbol),
    /// An expression, such as `table[i]`, which lies on the stack below the arguments.
    Operand,
    /// A method of Rust, whose receiver lies there.
    Method(Symbol),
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
    /// Rust's `..` or `..=`, which stands at `span`.
    Range {
        has_start: bool,
        is_inclusive: bool,
        span: Span,
    },
    /// Rust's `let PATTERN =`. The pattern is this test, or else an operand.
    Let(Option<VariantTest>, Span),
    /// An `else` that waits for the `if` after it. The text of its own `if` starts at the offset `start`.
    ElseIf {
        start: u32,
    },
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
    /// Rust's `{ x }`.
    Block,
    /// From Rust's `if` to its `{`.
    Condition,
    /// The arms of an `if`, whose text starts at the offset `start`.
    Then {
        start: u32,
    },
    Else {
        start: u32,
    },
    /// The subject of a `matches!`, whose text starts at the offset `start`.
    Matches {
        start: u32,
    },
    /// Its guard.
    Guard {
        start: u32,
    },
}
