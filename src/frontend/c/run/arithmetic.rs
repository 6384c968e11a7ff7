//! Arithmetic, and the hazards of the operations that can be undefined.

use super::values::{Key, Value};
use super::{Cause, Run, Told};
use crate::frontend::c::ast::{Expr, ExprId};
use crate::frontend::c::text::Range;
use crate::frontend::c::types::{Fusing, Kind, Ty};
use crate::ir::{ArithOp, Connective, IntType, NoteKind, Number, Op, Sort, TermId};

impl Run<'_> {
    /// Makes a term, and notes the hazard if it can be undefined. Nothing is made of what is sure to be.
    pub(super) fn checked(
        &mut self,
        text: Range,
        is_constant: bool,
        make: impl FnOnce(&mut Self) -> Option<TermId>,
    ) -> Option<TermId> {
        self.typer.remark = None;
        let term = make(self)?;
        // Compilers wrap a constant expression that overflows, but owe nothing to a variable that does.
        let overflows = matches!(self.typer.remark, Some((NoteKind::ConstantOverflow, _)));
        if overflows && (!is_constant || matches!(self.typer.terms()[term].op, Op::Convert(..))) {
            let never = self.boolean(false);
            self.require(never, Told::Defined(text));
            return None;
        }
        if self.typer.terms().may_fail(term) {
            let (truth, always) = (self.typer.truth(term), self.boolean(true));
            let is_defined = self.typer.connect(Connective::EagerOr, truth, always);
            self.risk_operands(term, text);
            self.require(is_defined, Told::Defined(text));
        }
        Some(self.folded(term))
    }

    pub(super) fn unary(&mut self, id: ExprId, inner: ExprId) -> Value {
        let (node, reads) = (self.body.node(id), self.reads);
        let value = self.value(inner);
        let value = self.promote(value, node.range);
        let Some(term) = value.term.filter(|_| value.ty.pointee().is_none()) else { return Value::UNKNOWN };
        let result = self.checked(node.range, self.reads == reads, |it| match node.expr {
            Expr::Minus(_) if it.unit.target.wraps && !it.typer.sort(term).is_float() => {
                let zero = it.integer(0, it.unit.target.int());
                it.operation(ArithOp::Sub, zero, term)
            }
            Expr::Minus(_) => it.typer.negate(term).ok(),
            Expr::Complement(_) => it.typer.complement(term).ok(),
            _ => Some(term),
        });
        result.map_or(Value::UNKNOWN, |term| self.number(term))
    }

    pub(super) fn arith(&mut self, op: ArithOp, left: Value, right: Value, text: Range, is_constant: bool) -> Value {
        if left.ty.pointee().is_some() || right.ty.pointee().is_some() {
            return self.pointer_arith(op, left, right, text);
        }
        let [left, right] = match op {
            ArithOp::Shl | ArithOp::Shr => [self.promote(left, text), right],
            _ => self.promote_both([left, right], text),
        };
        let (Some(a), Some(b)) = (left.term, right.term) else { return Value::UNKNOWN };
        if matches!(op, ArithOp::Div | ArithOp::Rem)
            && self.constant(b) == Some(Number::Int(0))
            && !self.typer.sort(a).is_float()
        {
            self.require(b, Told::Defined(text));
        }
        let Some(term) = self.checked(text, is_constant, |it| it.operation(op, a, b)) else {
            return Value::UNKNOWN;
        };
        let value = self.number(term);
        // These are slow to solve, and on open operands they would seldom prove anything.
        let is_product = op == ArithOp::Mul && self.constant(a).is_none() && self.constant(b).is_none();
        let is_quotient = matches!(op, ArithOp::Div | ArithOp::Rem) && self.constant(b).is_none();
        let is_float = self.typer.sort(term).is_float();
        // A sum that takes an open operand is open too, so it need not be that of any rounded product.
        let fuses = match self.unit.target.fusing {
            Fusing::Never => false,
            Fusing::WithinExpressions => self.sums > 0,
            Fusing::Anywhere => true,
        };
        let may_fuse = fuses && is_float && op == ArithOp::Mul && !is_constant;
        if may_fuse || ((is_product || is_quotient || is_float) && self.info(term).reads_open) {
            return self.open_once(Key::Arith(op, a, b, None), &value.ty, text, Cause::Operation);
        }
        value
    }

    /// Where signed overflow wraps, the operation is done on unsigned numbers.
    fn operation(&mut self, op: ArithOp, a: TermId, b: TermId) -> Option<TermId> {
        let [left, right] = [a, b].map(|it| self.typer.sort(it).promoted(self.unit.target.model()));
        let sort = if op == ArithOp::Shl { left } else { left.wider(right) };
        let wraps = self.unit.target.wraps && matches!(op, ArithOp::Add | ArithOp::Sub | ArithOp::Mul | ArithOp::Shl);
        let Some(int) = sort.int_type().filter(|int| wraps && int.signed) else {
            return self.typer.arith(op, a, b).ok();
        };
        let unsigned = self.typer.cast(a, Sort::Int(IntType::unsigned(int.bits))).ok()?;
        let result = self.typer.arith(op, unsigned, b).ok()?;
        self.typer.cast(result, sort).ok()
    }

    fn pointer_arith(&mut self, op: ArithOp, left: Value, right: Value, text: Range) -> Value {
        let (pointer, other) = if left.ty.pointee().is_some() { (left, right) } else { (right, left) };
        let difference = Kind::Number(Sort::Int(IntType::signed(self.unit.target.model().pointer().bits)));
        let ty = match (&other.ty.kind, op) {
            (Kind::Pointer(_), _) => difference.into(),
            (Kind::Unknown, ArithOp::Sub) => Ty::UNKNOWN,
            _ => pointer.ty.clone(),
        };
        let size = pointer.ty.pointee().and_then(|pointee| pointee.size(self.unit.target));
        let value = match pointer.term.zip(other.term) {
            Some((_, offset)) if self.known(offset) == Some(false) && ty.pointee().is_some() => return pointer,
            Some((base, offset)) if size.is_some() => {
                self.open_once(Key::Arith(op, base, offset, size), &ty, text, Cause::Address)
            }
            _ => self.open(&ty, text, Cause::Address, text.first),
        };
        if let Some(base) = pointer.term.filter(|_| ty.pointee().is_some()) {
            self.presume(value.term, base);
            self.risk_offset(base, other.term, text);
        }
        value
    }
}
