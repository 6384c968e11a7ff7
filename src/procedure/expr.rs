//! Typed expressions, the places that they load from and store to, and the formulas of decisions.
//!
//! No conversion is implied. Either it is a node of its own, or the operation names the sort or the type that its
//! operands are converted to. Only numbers and pointers have values; an expression of any other type is evaluated
//! for its effects.
//!
//! A *sort* is the machine type of a number or a pointer. An *opaque* type is one whose values are not modelled.
//! `Operands` and a `Pair` are evaluated in an unspecified order, and their *races* say which writes that leaves
//! uncertain.

use std::sync::Arc;

use super::ids::{ExprId, FormulaId, ObjectId, PlaceId, RecordId, StmtId, TypeId};
use super::races::{Operands, Pair, Races};
use super::range::Range;
use crate::ir::{ArithOp, Connective, Function, Number, Overflow, Relation, Sort};

#[derive(Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub ty: TypeId,
    pub range: Range,
}

#[derive(Debug)]
pub(crate) enum ExprKind {
    Literal(Number),
    /// The size of a type in bytes.
    SizeOf(TypeId),
    /// Any value of its type, for a reason that the front end cannot see.
    Unknown,
    /// The address of a string literal with these bytes, its terminator included. They are missing if they are not
    /// known, as for a wide string.
    StringAddress(Option<Arc<[u8]>>),
    /// An array of characters that starts with these bytes, and is zero after them. They are cut to the array's length.
    /// It occurs only as an initial value, or as an item of one.
    Bytes(Arc<[u8]>),
    Load(PlaceId),
    AddressOf(PlaceId),
    /// The address of the first element of an array, or of a function.
    Decay(PlaceId),
    /// Converts to the node's type. An integer wraps, and a float that does not fit an integer type is undefined.
    Convert(ExprId),
    /// 1 if the operand is zero or null, and otherwise 0.
    IsZero(ExprId),
    /// Computes in the node's type.
    Unary(UnaryOp, ExprId),
    Arithmetic(Arithmetic),
    /// Moves a pointer by a number of elements, or gives the number of elements between two pointers.
    AddressArithmetic(ArithOp, Pair),
    /// 1 or 0. Both operands are converted to `sort`, which is missing if one of them is opaque.
    Compare {
        relation: Relation,
        sort: Option<Sort>,
        operands: Pair,
    },
    /// The outcome of a decision, as 1 or 0.
    Decision(FormulaId),
    /// Evaluates one arm, and converts its value to the node's type.
    Select {
        decision: FormulaId,
        then: ExprId,
        otherwise: ExprId,
    },
    Assign(Assignment),
    /// A value that an enclosing expression has already computed.
    Bound(Binding),
    Call(Call),
    /// Code that cannot be read, such as assembly. After the operands, it may change any shared object, and it gives
    /// any value. If its type is void it is a mere barrier, which only lets the writes of others be seen.
    Foreign(Operands),
    /// Takes the next of the variable arguments from the list that the pointer leads to, as the node's type.
    NextArgument(ExprId),
    /// A record or an array that is made of these items. If `may_skip`, an item need not be evaluated at all.
    Aggregate {
        items: Operands,
        may_skip: bool,
        /// Where each item goes, if that is known. All the rest is zero. The items are then in the order in which they
        /// take effect, and have the types of their slots. One may be a whole record, or `Bytes`.
        slots: Option<Vec<Slot>>,
    },
    /// Evaluates the first expression and then the second, whose value it has.
    Sequence(ExprId, ExprId),
    /// Evaluates all the operands, and has the value of the first.
    First(Operands),
    /// Evaluates all the operands, and has no value. Its type is opaque.
    Discard(Operands),
    /// Runs the statements and then the expression, whose value it has.
    Block(Vec<StmtId>, Option<ExprId>),
    /// Does nothing at run time, as with the operand of `sizeof`. What the place mentions still counts as an input.
    Mention(PlaceId),
}

/// A part of a record or an array, by the way to it from the whole.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub path: Vec<Member>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Member {
    /// The field with this index.
    Field(RecordId, usize),
    Element(u64),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum UnaryOp {
    Identity,
    /// It is undefined if a signed integer overflows.
    Negate,
    Complement,
    /// A mathematical function such as `fabs`. A predicate such as `isnan` gives 1 or 0.
    Math(Function),
}

/// An operation on two numbers. The operands, but for the count of a shift, are converted to the node's type.
///
/// An operation on literals alone is folded before the program runs: it is never fused, and it wraps if it overflows.
#[derive(Debug)]
pub(crate) struct Arithmetic {
    pub op: ArithOp,
    /// What happens if a signed integer overflows. An unsigned one always wraps.
    pub overflow: Overflow,
    /// It is a product of floats that may go into a sum without being rounded.
    pub may_fuse: bool,
    pub operands: Pair,
}

/// Evaluates `source` and `target` in either order, and then stores `stored`.
#[derive(Debug)]
pub(crate) struct Assignment {
    pub source: ExprId,
    pub target: PlaceId,
    /// The source is the first operand, and the target the second.
    pub races: Races,
    /// The target is loaded as soon as it is found, as in `x += 1`.
    pub loads_target: bool,
    /// An expression of the target's type over [`Binding::Source`] and [`Binding::Old`].
    pub stored: ExprId,
    /// Its value is what the target held before, as for `x++`, and not what it holds after.
    pub yields_old: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Binding {
    /// The value of an assignment's source.
    Source,
    /// The value that an assignment has loaded from its target.
    Old,
    /// At the start of a `then` arm, the value of the decision's only operand, or else the decision's outcome.
    Tested,
}

#[derive(Debug)]
pub(crate) struct Call {
    /// The address of the callee, and then the arguments.
    pub operands: Operands,
    /// This many arguments have the types of their parameters. The rest go to a `...`, or to a function that has no
    /// prototype, and are only promoted.
    pub fixed_arguments: usize,
    /// The callee writes nothing.
    pub is_pure: bool,
    /// A constant address is called on purpose, even if it is 0, as firmware does to restart.
    pub trusts_constant_address: bool,
    pub continuation: Continuation,
}

/// What becomes of control after a call.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Continuation {
    Returns,
    NeverReturns,
    /// It may return again from any later point, as `setjmp` does.
    ReturnsTwice,
    /// To get to the call is undefined.
    Undefined,
}

/// An expression that designates storage. To evaluate it finds the storage, and does not access it.
#[derive(Debug)]
pub(crate) struct Place {
    pub kind: PlaceKind,
    pub range: Range,
}

#[derive(Debug)]
pub(crate) enum PlaceKind {
    Object(ObjectId),
    /// What a pointer leads to.
    Pointee(ExprId),
    /// An element of the array that starts where a pointer leads. The other operand is the index.
    Element {
        operands: Pair,
        /// Which operand is the pointer: 0 or 1.
        pointer: usize,
    },
    /// The field with this index.
    Field(PlaceId, RecordId, usize),
    /// A part of the place that the front end cannot identify, with an opaque type.
    UnknownPart(PlaceId, TypeId),
    /// The storage that holds the value of an expression. Its address is not known.
    Temporary(ExprId),
}

/// A node of a decision.
#[derive(Debug)]
pub(crate) struct Formula {
    pub kind: FormulaKind,
    pub range: Range,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum FormulaKind {
    /// True unless the value is zero or null. It is a condition unless it is made of literals alone.
    Operand {
        expr: ExprId,
        /// To evaluate it may write to something.
        has_effects: bool,
    },
    Not(FormulaId),
    /// `And` or `Or`, which skips its right operand if the left one settles the outcome.
    Connect(Connective, FormulaId, FormulaId),
}
