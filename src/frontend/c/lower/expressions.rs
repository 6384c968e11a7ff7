//! Lowers each kind of C expression to the procedure IR. The node that is made for one has its range and its C type.

use super::lowerer::{Lowerer, Measured, Typing, Usage};
use crate::frontend::c::ast::{self, Expr, Stmt};
use crate::frontend::c::types::{Kind, Ty};
use crate::ir::{ArithOp, Sort};
use crate::procedure::{ExprId, ExprKind, Operands, Range, UnaryOp};

impl Lowerer<'_> {
    /// Lowers an expression whose value is used, or that is evaluated for its effects.
    pub(super) fn value(&mut self, id: ast::ExprId) -> ExprId {
        let is_sum = matches!(
            self.body.node(id).expr,
            Expr::Arith(ArithOp::Add | ArithOp::Sub, ..) | Expr::Assign(Some(ArithOp::Add | ArithOp::Sub), ..)
        );
        self.enclosing_sums += usize::from(is_sum);
        let expr = self.expression(id);
        self.enclosing_sums -= usize::from(is_sum);

        let ty = self.source_map.c_type(self.procedure[expr].ty);
        match ty.kind {
            Kind::Number(Sort::Bool) => self.tally.booleans += 1,
            Kind::Number(Sort::F32 | Sort::F64) | Kind::Unknown => self.tally.floats += 1,
            _ => {}
        }
        if let Some(typings) = &mut self.typings {
            typings.push(Typing { id, ty: ty.clone(), usage: Usage::Value(expr) });
        }
        expr
    }

    fn expression(&mut self, id: ast::ExprId) -> ExprId {
        let node = self.body.node(id);
        let range = node.range;
        let (kind, ty) = match node.expr {
            Expr::Name(_) | Expr::Member(..) | Expr::Index(..) | Expr::Deref(_) => return self.rvalue(id),
            // Only an array needs storage, for its address.
            Expr::Compound(ref ty, list) if !matches!(ty.kind, Kind::Array(..)) => return self.initial_value(list, ty),
            Expr::Compound(..) => return self.rvalue(id),
            Expr::List(_) => return self.initial_value(id, &Ty::UNKNOWN),
            Expr::Plus(operand) => return self.unary(UnaryOp::Identity, operand, range),
            Expr::Minus(operand) => return self.unary(UnaryOp::Negate, operand, range),
            Expr::Complement(operand) => return self.unary(UnaryOp::Complement, operand, range),
            Expr::Arith(op, left, right) => {
                let operands = self.pair(left, right);
                return self.binary(op, operands, range);
            }
            Expr::Compare(relation, left, right) => return self.compare(relation, left, right, range),
            Expr::Assign(op, target, source) => return self.assign(op, target, source, range),
            Expr::Increment { op, target, is_postfix } => return self.increment(op, target, is_postfix, range),
            Expr::Conditional(test, then, otherwise) => return self.conditional(test, then, otherwise, range),
            Expr::Call(callee, ref arguments) => return self.call(callee, arguments, range),
            Expr::SizeOfType(ref ty) => return self.size_of(Measured { ty: ty.clone(), place: None }, range),
            Expr::SizeOf(operand) => {
                let measured = self.measure(operand);
                return self.size_of(measured, range);
            }
            Expr::Block(ref statements) => return self.statement_expression(statements, range),

            Expr::Literal(value, sort) => (ExprKind::Literal(value), self.number_type(sort)),
            Expr::String(ref bytes) => {
                let is_wide =
                    self.unit.text.word(range.first).starts_with(['L', 'u', 'U']) || range.first != range.last;
                let element = if bytes.is_none() && is_wide { Ty::UNKNOWN } else { Ty::character(self.unit.target) };
                (ExprKind::StringAddress(bytes.clone()), self.lower_type(&element.pointer_to()))
            }
            Expr::Unknown(ref ty) => (ExprKind::Unknown, self.lower_type(ty)),
            Expr::Foreign if self.is_barrier(range) => (ExprKind::Foreign(Operands::default()), self.void_type()),
            Expr::Foreign => (ExprKind::Foreign(Operands::default()), self.opaque_type()),
            Expr::Not(operand) if !self.joins_conditions(operand) => {
                (ExprKind::IsZero(self.value(operand)), self.int_type())
            }
            Expr::Not(_) | Expr::Logical(..) => (ExprKind::Decision(self.formula(id)), self.int_type()),
            Expr::Address(operand) => {
                let lvalue = self.lvalue(operand);
                (ExprKind::AddressOf(lvalue.place), self.lower_type(&lvalue.ty.pointer_to()))
            }
            Expr::Comma(first, second) => {
                let first = self.value(first);
                let second = self.value(second);
                (ExprKind::Sequence(first, second), self.procedure[second].ty)
            }
            Expr::Cast(ref ty, operand) => (ExprKind::Convert(self.value(operand)), self.lower_type(ty)),
        };
        self.add(kind, ty, range)
    }

    /// Whether it is assembly with no operands that does nothing on any processor.
    fn is_barrier(&self, range: Range) -> bool {
        let words = || (range.first..=range.last).map(|at| self.unit.text.word(at).trim_matches('_'));
        let is_idle = |word: &str| {
            let text = word.trim_matches('"').replace("\\n", " ").replace("\\t", " ");
            word.starts_with('"') && matches!(text.trim(), "" | "nop" | "memory" | "cc")
        };
        words().next() == Some("asm")
            && words().skip(1).all(|word| matches!(word, "volatile" | "(" | ")" | ":" | "::" | ",") || is_idle(word))
    }

    /// GNU C's `({ …; last; })`, whose value is that of its last statement if that is an expression.
    fn statement_expression(&mut self, statements: &[ast::StmtId], range: Range) -> ExprId {
        let last = statements.last().map(|id| &self.body.statements[id.index()]);
        let Some(&Stmt::Expr(last)) = last else {
            let kind = ExprKind::Block(self.statements(statements), None);
            // A label or a declaration at the end can leave it with the value of an expression.
            let is_void = !matches!(last, Some(Stmt::Block(_)));
            let ty = if is_void { self.void_type() } else { self.opaque_type() };
            return self.add(kind, ty, range);
        };
        let earlier = self.statements(&statements[..statements.len() - 1]);
        let narrowed_before = self.tally.narrowed_bit_fields;
        let value = self.value(last);
        let block = self.add(ExprKind::Block(earlier, Some(value)), self.procedure[value].ty, range);
        // Compilers differ on the type that a bit-field has here, unless an operator has promoted it.
        let is_promoted = matches!(self.body.node(last).expr, Expr::Arith(..) | Expr::Compare(..) | Expr::Cast(..));
        if is_promoted || self.tally.narrowed_bit_fields == narrowed_before {
            block
        } else {
            self.discard_one(block, range)
        }
    }

    /// The size, after a mention of the operand that it was worked out from.
    fn size_of(&mut self, measured: Measured, range: Range) -> ExprId {
        let kind = ExprKind::SizeOf(self.lower_type(&measured.ty));
        let size = self.add(kind, self.module.size_type, range);
        let Some(place) = measured.place else { return size };
        let void = self.void_type();
        let mention = self.add(ExprKind::Mention(place), void, range);
        self.add(ExprKind::Sequence(mention, size), self.module.size_type, range)
    }

    /// Lowers the operand of a `sizeof` or a `typeof`.
    pub(super) fn measure(&mut self, id: ast::ExprId) -> Measured {
        let node = self.body.node(id);
        let word = self.unit.text.word(node.range.first);
        // These character constants are read as their promoted values.
        if matches!(node.expr, Expr::Literal(..)) && (word.contains("u'") || word.starts_with("u8'")) {
            return Measured { ty: Ty::UNKNOWN, place: None };
        }
        // The compiler checks the size itself, and need not check the types inside.
        let typings = self.typings.take();
        let bit_fields = self.tally.bit_fields;
        let lvalue = self.lvalue(id);
        self.typings = typings;
        let ty = match node.expr {
            _ if lvalue.is_bit_field() => Ty::UNKNOWN,
            Expr::Name(_) | Expr::Member(..) | Expr::Index(..) | Expr::Deref(_) | Expr::Compound(..) => lvalue.ty,
            // Compilers differ on the type of a bit-field's value, which is lowered as if it were promoted.
            Expr::Comma(..) | Expr::Assign(..) | Expr::Increment { .. } | Expr::Block(_)
                if self.tally.bit_fields > bit_fields =>
            {
                Ty::UNKNOWN
            }
            _ => lvalue.ty.unqualified(),
        };
        Measured { ty, place: Some(lvalue.place) }
    }
}
