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
            Expr::Plus(operand) => return self.unary(UnaryOp::Identity, operand, range),
            Expr::Minus(operand) => return self.unary(UnaryOp::Negate, operand, range),
            Expr::Complement(operand) => return self.unary(UnaryOp::Complement, operand, range),
            Expr::Arith(op, left, right) => return self.arithmetic(op, left, right, range),
            Expr::Compare(relation, left, right) => return self.compare(relation, left, right, range),
            Expr::Assign(op, target, source) => return self.assign(op, target, source, range),
            Expr::Increment { op, target, is_postfix } => return self.increment(op, target, is_postfix, range),
            Expr::Conditional(test, then, otherwise) => return self.conditional(test, then, otherwise, range),
            Expr::Call(callee, ref arguments) => return self.call(callee, arguments, range),
            Expr::SizeOf(_) | Expr::SizeOfType(_) => return self.size_of(id),
            Expr::Block(ref statements) => return self.statement_expression(statements, range),

            Expr::Literal(value, sort) => (ExprKind::Literal(value), self.number_type(sort)),
            Expr::String => (ExprKind::AnonymousAddress, self.lower_type(&Ty::UNKNOWN.pointer_to())),
            Expr::Unknown(ref ty) => (ExprKind::Unknown, self.lower_type(ty)),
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
            Expr::List(ref ty, ref items, may_override) => {
                (ExprKind::Aggregate { items: self.items(node, items), may_skip: may_override }, self.lower_type(ty))
            }
        };
        self.add(kind, ty, range)
    }

    fn arithmetic(&mut self, op: ArithOp, left: ast::ExprId, right: ast::ExprId, range: Range) -> ExprId {
        if op == ArithOp::Div
            && let Some(count) = self.element_count(left, right, range)
        {
            return count;
        }
        let operands = self.pair(left, right);
        self.binary(op, operands, range)
    }

    /// GNU C's `({ …; last; })`, whose value is that of its last statement if that is an expression.
    fn statement_expression(&mut self, statements: &[ast::StmtId], range: Range) -> ExprId {
        let last = statements.last().map(|id| &self.body.statements[id.index()]);
        let Some(&Stmt::Expr(last)) = last else {
            let kind = ExprKind::Block(self.statements(statements), None);
            let ty = self.opaque_type();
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

    fn size_of(&mut self, id: ast::ExprId) -> ExprId {
        let range = self.body.node(id).range;
        let measured = self.measured(id).expect("the expression is a `sizeof`");
        let kind = ExprKind::SizeOf(self.lower_type(&measured.ty));
        let size = self.add(kind, self.module.size_type, range);
        self.after_mention(&measured, size)
    }

    /// `sizeof a / sizeof a[0]` for an array of records, which is known even though the size of a record is not.
    fn element_count(&mut self, whole: ast::ExprId, part: ast::ExprId, range: Range) -> Option<ExprId> {
        let whole = self.measured(whole)?;
        let part = self.measured(part)?;
        let (Kind::Array(element, Some(length)), Kind::Record(record)) = (&whole.ty.kind, &part.ty.kind) else {
            return None;
        };
        let sort = self.unit.target.size();
        let length = i128::from(*length);
        if !matches!(&element.kind, Kind::Record(own) if own == record) || !sort.ordered_keys().contains(length) {
            return None;
        }
        let count = self.integer(length, sort, range);
        let count = self.after_mention(&part, count);
        Some(self.after_mention(&whole, count))
    }

    /// The value, after a mention of the operand that it was worked out from.
    fn after_mention(&mut self, measured: &Measured, value: ExprId) -> ExprId {
        let Some(place) = measured.place else { return value };
        let (ty, range) = (self.procedure[value].ty, self.procedure[value].range);
        let opaque = self.opaque_type();
        let mention = self.add(ExprKind::Mention(place), opaque, range);
        self.add(ExprKind::Sequence(mention, value), ty, range)
    }

    /// The operand of the expression, if that is a `sizeof`.
    fn measured(&mut self, id: ast::ExprId) -> Option<Measured> {
        let operand = match &self.body.node(id).expr {
            Expr::SizeOfType(ty) => return Some(Measured { ty: ty.clone(), place: None }),
            Expr::SizeOf(operand) if self.loses_its_type(*operand) => {
                return Some(Measured { ty: Ty::UNKNOWN, place: None });
            }
            Expr::SizeOf(operand) => *operand,
            _ => return None,
        };
        if let Some(known) = self.lowered.measured.get(&id) {
            return Some(known.clone());
        }
        // The compiler checks the size itself, and need not check the types inside.
        let typings = self.typings.take();
        let lvalue = self.lvalue(operand);
        self.typings = typings;
        let measured = Measured { ty: lvalue.ty, place: Some(lvalue.place) };
        self.lowered.measured.insert(id, measured.clone());
        Some(measured)
    }

    /// Whether the type that the expression is lowered with may have another size than its type in C.
    fn loses_its_type(&self, id: ast::ExprId) -> bool {
        let node = self.body.node(id);
        let word = self.unit.text.word(node.range.first);
        match node.expr {
            Expr::String | Expr::Comma(..) | Expr::Assign(..) | Expr::Increment { .. } => true,
            // These character constants are read as their promoted values.
            Expr::Literal(..) => word.contains("u'") || word.starts_with("u8'"),
            _ => false,
        }
    }
}
