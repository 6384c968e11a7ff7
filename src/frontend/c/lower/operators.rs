//! The types of C's operators: the integer promotions, the usual arithmetic conversions, and arithmetic on pointers.
//!
//! A *sort* is the machine type of a scalar, such as `u32` or `f64`. An operation whose sort is not known gets an
//! opaque type, whose values are not modelled.

use super::lowerer::Lowerer;
use crate::frontend::c::ast::{self, Expr};
use crate::frontend::c::target::Fusing;
use crate::frontend::c::types::{Kind, Ty};
use crate::ir::{ArithOp, IntType, Number, Overflow, Relation, Sort};
use crate::procedure::prove::{self, Folded};
use crate::procedure::{Arithmetic, Binding, ExprId, ExprKind, FormulaKind, Pair, Races, Range, UnaryOp};

impl Lowerer<'_> {
    /// The sort of a number after the integer promotions. A pointer keeps its sort, and other values have none.
    pub(super) fn promoted_sort(&self, expr: ExprId) -> Option<Sort> {
        self.type_of(expr).promoted(self.unit.target)
    }

    fn is_pointer(&self, expr: ExprId) -> bool {
        self.type_of(expr).pointee().is_some()
    }

    /// The sort to which the usual arithmetic conversions bring two operands.
    fn common_sort(&self, [left, right]: [ExprId; 2]) -> Option<Sort> {
        Some(self.promoted_sort(left)?.wider(self.promoted_sort(right)?))
    }

    /// Spells out the one promotion that can change a value: that of an enum to a type which does not hold all of it.
    pub(super) fn promote(&mut self, expr: ExprId) -> ExprId {
        match self.type_of(expr).kind {
            Kind::Enum { int, promoted, .. } if !promoted.includes(Sort::Int(int)) => {
                self.convert(expr, &Kind::Number(promoted).into())
            }
            _ => expr,
        }
    }

    /// Promotes two operands that are brought to one type. Beside a wider integer, clang converts an enum directly.
    fn promote_both(&mut self, operands: [ExprId; 2]) -> [ExprId; 2] {
        let target = self.unit.target;
        let int_bits = target.model().int().bits;
        let is_wide =
            |it: &ExprId| matches!(self.type_of(*it).sort(target), Some(Sort::Int(int)) if int.bits > int_bits);
        if operands.iter().any(is_wide) { operands } else { operands.map(|operand| self.promote(operand)) }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: ast::ExprId, range: Range) -> ExprId {
        let operand = self.value(operand);
        let operand = self.promote(operand);
        let Some(sort) = self.promoted_sort(operand).filter(|_| !self.is_pointer(operand)) else {
            return self.discard_one(operand, range);
        };
        if matches!(op, UnaryOp::Negate) && self.unit.target.wraps && !sort.is_float() {
            let zero = self.integer(0, self.unit.target.int(), range);
            return self.binary(ArithOp::Sub, Pair { exprs: [zero, operand], races: Races::default() }, range);
        }
        let ty = self.number_type(sort);
        self.add(ExprKind::Unary(op, operand), ty, range)
    }

    pub(super) fn binary(&mut self, op: ArithOp, mut operands: Pair, range: Range) -> ExprId {
        let [left, right] = operands.exprs;
        if self.is_pointer(left) || self.is_pointer(right) {
            return self.pointer_arithmetic(op, operands, range);
        }
        let sort = if matches!(op, ArithOp::Shl | ArithOp::Shr) {
            operands.exprs[0] = self.promote(left);
            self.promoted_sort(right).and(self.promoted_sort(left))
        } else {
            operands.exprs = self.promote_both(operands.exprs);
            self.common_sort(operands.exprs)
        };
        let target = self.unit.target;
        let wraps = target.wraps && matches!(op, ArithOp::Add | ArithOp::Sub | ArithOp::Mul | ArithOp::Shl);
        let may_contract = match target.fusing {
            Fusing::Never => false,
            Fusing::WithinExpressions => self.enclosing_sums > 0,
            Fusing::Anywhere => true,
        };
        let operation = Arithmetic {
            op,
            overflow: if wraps { Overflow::Wrap } else { Overflow::Undefined },
            may_fuse: may_contract && op == ArithOp::Mul && sort.is_some_and(Sort::is_float),
            operands,
        };
        let ty = match sort {
            Some(sort) => self.number_type(sort),
            None => self.opaque_type(),
        };
        self.add(ExprKind::Arithmetic(operation), ty, range)
    }

    fn pointer_arithmetic(&mut self, op: ArithOp, operands: Pair, range: Range) -> ExprId {
        let [left, right] = operands.exprs;
        let (pointer, other) = if self.is_pointer(left) { (left, right) } else { (right, left) };
        let ty = match (&self.type_of(other).kind, op) {
            (Kind::Pointer(_), _) => {
                self.number_type(Sort::Int(IntType::signed(self.unit.target.model().pointer().bits)))
            }
            // What is subtracted may be a pointer or a number.
            (Kind::Unknown, ArithOp::Sub) => self.opaque_type(),
            _ => self.procedure[pointer].ty,
        };
        self.add(ExprKind::AddressArithmetic(op, operands), ty, range)
    }

    pub(super) fn compare(
        &mut self,
        relation: Relation,
        left: ast::ExprId,
        right: ast::ExprId,
        range: Range,
    ) -> ExprId {
        let mut operands = self.pair(left, right);
        operands.exprs = self.promote_both(operands.exprs);
        let has_pointer = operands.exprs.iter().any(|expr| self.is_pointer(*expr));
        let sort =
            self.common_sort(operands.exprs).map(|sort| if has_pointer { self.unit.target.pointer() } else { sort });
        let ty = self.int_type();
        self.add(ExprKind::Compare { relation, sort, operands }, ty, range)
    }

    /// `test ? then : otherwise`. GNU C's `test ?: otherwise` has no `then`, and gives the value of `test` in its
    /// place.
    pub(super) fn conditional(
        &mut self,
        test: ast::ExprId,
        then: Option<ast::ExprId>,
        otherwise: ast::ExprId,
        range: Range,
    ) -> ExprId {
        let decision = self.formula(test);
        let test_range = self.body.node(test).range;
        let then = match (then, self.procedure[decision].kind) {
            (Some(then), _) => self.value(then),
            // In the decision, the string has been replaced by its truth value.
            (None, _) if matches!(self.body.node(test).expr, Expr::String(_)) => self.value(test),
            (None, FormulaKind::Operand { expr, .. }) => {
                self.add(ExprKind::Bound(Binding::Tested), self.procedure[expr].ty, test_range)
            }
            (None, _) => {
                let int = self.int_type();
                self.add(ExprKind::Bound(Binding::Tested), int, test_range)
            }
        };
        let arms = [then, self.value(otherwise)];
        let ty = self.lower_type(&self.type_of_arms(arms));
        let [then, otherwise] = self.promote_both(arms);
        self.add(ExprKind::Select { decision, then, otherwise }, ty, range)
    }

    fn type_of_arms(&self, arms: [ExprId; 2]) -> Ty {
        let is_void = |ty: &Ty| matches!(ty.kind, Kind::Void);
        match arms.map(|arm| self.type_of(arm).pointee()) {
            [Some(first), Some(second)] => {
                // `void *` wins, unless it is a null pointer constant.
                let second_wins = (is_void(first) && self.is_null_constant(arms[0]))
                    || (is_void(second) && !self.is_null_constant(arms[1]));
                if second_wins { second.within(first) } else { first.within(second) }.pointer_to()
            }
            [Some(only), None] | [None, Some(only)] => only.clone().pointer_to(),
            [None, None] => match arms.map(|arm| &self.type_of(arm).kind) {
                [Kind::Record(one), Kind::Record(other)] if one == other => self.type_of(arms[0]).clone().unqualified(),
                [Kind::Void, _] | [_, Kind::Void] => Kind::Void.into(),
                _ => self.common_sort(arms).map_or(Ty::UNKNOWN, |sort| Kind::Number(sort).into()),
            },
        }
    }

    fn is_null_constant(&self, expr: ExprId) -> bool {
        matches!(prove::fold(&self.module, &self.procedure, expr), Folded::Constant(Some(Number::Int(0))))
    }
}
