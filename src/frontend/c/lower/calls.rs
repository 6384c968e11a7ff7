//! Lowers calls, with what is known of each callee. A builtin with a known value becomes an operation.

use super::lowerer::Lowerer;
use crate::frontend::c::ast::{self, Expr};
use crate::frontend::c::library::{self, Builtin};
use crate::frontend::c::types::{Kind, Ty};
use crate::ir::{Function, IntType, Sort};
use crate::procedure::{Call, Continuation, ExprId, ExprKind, Range, UnaryOp};

impl Lowerer<'_> {
    pub(super) fn call(&mut self, callee: ast::ExprId, arguments: &[ast::ExprId], range: Range) -> ExprId {
        let known = library::callee(self.unit, self.body, callee);
        if let Some(builtin) = known.builtin {
            return self.builtin(builtin, arguments, range);
        }
        let operands = self.operands(&[&[callee], arguments].concat());
        let result = match self.type_of(operands.exprs[0]).pointee().map(|pointee| &pointee.kind) {
            Some(Kind::Function(result, _)) => Ty::clone(result),
            _ => Ty::UNKNOWN,
        };
        let continuation = if known.is_undefined {
            Continuation::Undefined
        } else if known.never_returns {
            Continuation::NeverReturns
        } else if known.returns_twice {
            Continuation::ReturnsTwice
        } else {
            Continuation::Returns
        };
        let call = Call {
            operands,
            is_pure: known.is_pure,
            dereferences_arguments: known.dereferences_arguments,
            // As in `((void (*)(void))0)()`.
            trusts_constant_address: matches!(self.body.node(callee).expr, Expr::Cast(..) | Expr::Deref(_)),
            continuation,
        };
        let ty = self.lower_type(&result);
        self.add(ExprKind::Call(call), ty, range)
    }

    fn builtin(&mut self, builtin: Builtin, arguments: &[ast::ExprId], range: Range) -> ExprId {
        let operands = self.operands(arguments);
        match (builtin, arguments) {
            (Builtin::Expect, [_, _]) => {
                let ty = self.procedure[operands.exprs[0]].ty;
                let first = self.add(ExprKind::First(operands), ty, range);
                self.convert(first, &Kind::Number(Sort::Int(IntType::signed(self.unit.target.long_bits))).into())
            }
            (Builtin::Math(function), [_]) => self.math(function, operands.exprs[0], range),
            (Builtin::VaArg, &[_, last]) => {
                // The parser gives the type that is fetched as the operand of a `sizeof`.
                let ty = match &self.body.node(last).expr {
                    Expr::SizeOfType(ty) => self.lower_type(ty),
                    _ => self.opaque_type(),
                };
                self.add(ExprKind::Foreign(operands), ty, range)
            }
            _ => self.discard(operands, range),
        }
    }

    fn math(&mut self, function: Function, mut argument: ExprId, range: Range) -> ExprId {
        let target = self.unit.target;
        // Compilers do not agree on whether `-fwrapv` defines `abs(INT_MIN)`.
        if target.wraps && matches!(function, Function::Abs | Function::Llabs) {
            return self.discard_one(argument, range);
        }
        // A predicate such as `isnan` takes any type. The others return the type of their parameter.
        let parameter = match function {
            Function::Abs => Some(target.int()),
            Function::Llabs => Some(Sort::Int(IntType::signed(64))),
            _ => function.float_sort(),
        };
        if let Some(sort) = parameter {
            argument = self.convert_at(argument, &Kind::Number(sort).into(), range);
        }
        if self.type_of(argument).sort(target).is_none() {
            return self.discard_one(argument, range);
        }
        let ty = self.number_type(parameter.unwrap_or(target.int()));
        self.add(ExprKind::Unary(UnaryOp::Math(function), argument), ty, range)
    }
}
