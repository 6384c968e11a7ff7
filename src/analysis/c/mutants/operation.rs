//! The C operators that a mutant can rebuild over other operands: how each is written, and what it computes.

use hashbrown::HashMap;

use crate::frontend::c::ast::{Expr, ExprId};
use crate::frontend::c::target::Target;
use crate::frontend::c::types::Kind;
use crate::ir::{ArithOp, IntType, NoteKind, Number, Op, Relation, Sort, TermId, Terms, Typer, VarId};

/// How tightly an expression binds, from the loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    /// A comma, an assignment or `?:`.
    Loose,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Ordering,
    Shift,
    Sum,
    Product,
    Prefix,
    Primary,
}

#[derive(Clone, Debug)]
pub(super) enum Operation {
    Compare(Relation),
    Arith(ArithOp),
    Negate,
    Complement,
    /// To a type of number, with that type's name.
    Cast(Sort, String),
}

impl Operation {
    /// What stands between the two operands, or before the only one.
    pub(super) fn symbol(&self) -> String {
        let symbol = match self {
            Self::Compare(Relation::Less) => "<",
            Self::Compare(Relation::LessOrEqual) => "<=",
            Self::Compare(Relation::Greater) => ">",
            Self::Compare(Relation::GreaterOrEqual) => ">=",
            Self::Compare(Relation::Equal) => "==",
            Self::Compare(Relation::NotEqual) => "!=",
            Self::Arith(ArithOp::Add) => "+",
            Self::Arith(ArithOp::Sub) | Self::Negate => "-",
            Self::Arith(ArithOp::Mul) => "*",
            Self::Arith(ArithOp::Div) => "/",
            Self::Arith(ArithOp::Rem) => "%",
            Self::Arith(ArithOp::Shl) => "<<",
            Self::Arith(ArithOp::Shr) => ">>",
            Self::Arith(ArithOp::BitAnd) => "&",
            Self::Arith(ArithOp::BitOr) => "|",
            Self::Arith(ArithOp::BitXor) => "^",
            Self::Complement => "~",
            Self::Cast(_, name) => return format!("({name})"),
        };
        symbol.to_owned()
    }

    pub(super) fn expr(&self, operands: &[ExprId]) -> Expr {
        match *self {
            Self::Compare(relation) => Expr::Compare(relation, operands[0], operands[1]),
            Self::Arith(op) => Expr::Arith(op, operands[0], operands[1]),
            Self::Negate => Expr::Minus(operands[0]),
            Self::Complement => Expr::Complement(operands[0]),
            Self::Cast(sort, _) => Expr::Cast(Kind::Number(sort).into(), operands[0]),
        }
    }

    pub(super) fn precedence(&self) -> Precedence {
        match self {
            Self::Arith(ArithOp::BitOr) => Precedence::BitOr,
            Self::Arith(ArithOp::BitXor) => Precedence::BitXor,
            Self::Arith(ArithOp::BitAnd) => Precedence::BitAnd,
            Self::Compare(Relation::Equal | Relation::NotEqual) => Precedence::Equality,
            Self::Compare(_) => Precedence::Ordering,
            Self::Arith(ArithOp::Shl | ArithOp::Shr) => Precedence::Shift,
            Self::Arith(ArithOp::Add | ArithOp::Sub) => Precedence::Sum,
            Self::Arith(ArithOp::Mul | ArithOp::Div | ArithOp::Rem) => Precedence::Product,
            Self::Negate | Self::Complement | Self::Cast(..) => Precedence::Prefix,
        }
    }

    /// The result, after C's conversions. There is none for what a compiler refuses or warns of: `%` on floats, a
    /// divisor that is always zero, or a constant that overflows.
    pub(super) fn term(&self, typer: &mut Typer, target: Target, operands: &[TermId]) -> Option<TermId> {
        typer.remark = None;
        let first = operands[0];
        let term = match *self {
            Self::Compare(relation) => typer.compare(relation, first, operands[1]),
            Self::Arith(op) => arith(typer, target, op, first, operands[1])?,
            Self::Negate if target.wraps && !typer.sort(first).is_float() => {
                let zero = typer.literal(Number::Int(0), target.int());
                arith(typer, target, ArithOp::Sub, zero, first)?
            }
            Self::Negate => typer.negate(first).ok()?,
            Self::Complement => typer.complement(first).ok()?,
            Self::Cast(Sort::Bool, _) => typer.truth(first),
            Self::Cast(sort, _) => {
                let from = typer.sort(first);
                let changes_nothing =
                    sort.includes(from) && sort.promoted(target.model()) == from.promoted(target.model());
                if changes_nothing { first } else { typer.cast(first, sort).ok()? }
            }
        };
        (!matches!(typer.remark, Some((NoteKind::ConstantOverflow, _)))).then_some(term)
    }
}

/// Under `-fwrapv`, an operation that can overflow is done on unsigned numbers.
fn arith(typer: &mut Typer, target: Target, op: ArithOp, left: TermId, right: TermId) -> Option<TermId> {
    let [left_sort, right_sort] = [left, right].map(|operand| typer.sort(operand).promoted(target.model()));
    let sort = if op == ArithOp::Shl { left_sort } else { left_sort.wider(right_sort) };
    let wraps = target.wraps && matches!(op, ArithOp::Add | ArithOp::Sub | ArithOp::Mul | ArithOp::Shl);
    match sort.int_type() {
        Some(int) if wraps && int.signed => {
            let unsigned = typer.cast(left, Sort::Int(IntType::unsigned(int.bits))).ok()?;
            let result = typer.arith(op, unsigned, right).ok()?;
            typer.cast(result, sort).ok()
        }
        _ => typer.arith(op, left, right).ok(),
    }
}

/// Copies a term of another arena. There is no copy if it reads a variable that `renumber` has no number for.
pub(super) fn copy(
    typer: &mut Typer,
    terms: &Terms,
    root: TermId,
    renumber: impl Fn(VarId) -> Option<VarId>,
) -> Option<TermId> {
    let mut copies = HashMap::new();
    for id in terms.cone([root]) {
        let op = match terms[id].op {
            Op::Var(variable) => Op::Var(renumber(variable)?),
            op => op.map(|operand| copies[&operand]),
        };
        copies.insert(id, typer.intern(op, terms[id].sort));
    }
    Some(copies[&root])
}
