//! Lowers calls, with what is known of each callee. A builtin with a known value becomes an operation.

use super::lowerer::Lowerer;
use crate::frontend::c::ast::{self, Expr};
use crate::frontend::c::library::{self, Builtin};
use crate::frontend::c::routines;
use crate::frontend::c::types::{Kind, Ty};
use crate::ir::{Function, IntType, Sort};
use crate::procedure::{Call, Continuation, ExprId, ExprKind, Operands, Races, Range, UnaryOp};

impl Lowerer<'_> {
    pub(super) fn call(&mut self, callee: ast::ExprId, arguments: &[ast::ExprId], range: Range) -> ExprId {
        let known = library::callee(self.unit, self.body, callee);
        if let Some(builtin) = known.builtin {
            return self.builtin(builtin, arguments, range);
        }
        let is_literal = |id: &ast::ExprId| matches!(self.body.node(*id).expr, Expr::Literal(..));
        match (self.unit.text.word(self.body.node(callee).range.last), arguments) {
            ("__atomic_load_n", [pointer, order]) if is_literal(order) => return self.atomic_load(*pointer, range),
            ("__atomic_store_n", [pointer, value, order]) if is_literal(order) => {
                return self.atomic_store(*pointer, *value, range);
            }
            _ => {}
        }
        // The name that `va_start` takes after its list is not evaluated.
        let arguments = if known.lists > 0 { &arguments[..known.lists.min(arguments.len())] } else { arguments };
        let mut exprs = vec![self.value(callee)];
        let (mut result, parameters) = match self.type_of(exprs[0]).pointee().map(|pointee| &pointee.kind) {
            Some(Kind::Function(result, parameters)) => (Ty::clone(result), Some(parameters.clone())),
            _ => (Ty::UNKNOWN, None),
        };
        let types = parameters.as_ref().map_or(&[][..], |it| &it.types);
        for (index, &id) in arguments.iter().enumerate() {
            exprs.push(if known.lists > 0 {
                self.list_address(id)
            } else if known.is_generic {
                self.value(id)
            } else {
                self.argument(id, types.get(index))
            });
        }
        if routines::yields_pointee(self.unit.text.word(self.body.node(callee).range.last))
            && let Some(object) = exprs.get(1).and_then(|it| self.type_of(*it).pointee())
        {
            result = object.clone().unqualified();
        }
        let operands = Operands { exprs, races: self.races(&[&[callee], arguments].concat()) };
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
            fixed_arguments: types.len().min(arguments.len()),
            is_pure: known.is_pure,
            // As in `((void (*)(void))0)()`.
            trusts_constant_address: matches!(self.body.node(callee).expr, Expr::Cast(..) | Expr::Deref(_)),
            continuation,
        };
        let ty = self.lower_type(&result);
        self.add(ExprKind::Call(call), ty, range)
    }

    /// Converts an argument to the type of its parameter, or without one gives it the default promotions.
    fn argument(&mut self, id: ast::ExprId, parameter: Option<&Ty>) -> ExprId {
        let value = self.value(id);
        let promoted = self.promoted_sort(value).map(|sort| if sort == Sort::F32 { Sort::F64 } else { sort });
        let own = self.type_of(value);
        let ty = match (parameter, promoted) {
            (Some(ty), _) => ty.clone().unqualified(),
            (None, Some(sort)) if own.pointee().is_none() => Kind::Number(sort).into(),
            (None, _) => return value,
        };
        let is_unknown = |ty: &Ty| matches!(ty.kind, Kind::Unknown);
        let is_same = ty.key() == self.module[self.procedure[value].ty].key;
        if is_same || is_unknown(&ty) || is_unknown(own) { value } else { self.convert(value, &ty) }
    }

    /// The address of a `va_list`.
    fn list_address(&mut self, id: ast::ExprId) -> ExprId {
        // Where the list is an array, it decays to that address, and a parameter holds that address.
        if self.unit.target.abi.va_list.is_some_and(|it| it.is_array) {
            return self.value(id);
        }
        let lvalue = self.lvalue(id);
        let ty = self.lower_type(&lvalue.ty.pointer_to());
        self.add(ExprKind::AddressOf(lvalue.place), ty, self.body.node(id).range)
    }

    fn builtin(&mut self, builtin: Builtin, arguments: &[ast::ExprId], range: Range) -> ExprId {
        match (builtin, arguments) {
            (Builtin::Expect, &[value, expected, ..]) => self.expect(value, expected, range),
            (Builtin::Compare(relation), &[left, right]) => self.compare(relation, left, right, range),
            (Builtin::Math(function), &[argument]) => {
                let argument = self.value(argument);
                self.math(function, argument, range)
            }
            (Builtin::VaArg, &[list, last]) => {
                let list = self.list_address(list);
                // The parser gives the type that is fetched as the operand of a `sizeof`.
                let ty = match &self.body.node(last).expr {
                    Expr::SizeOfType(ty) => self.lower_type(ty),
                    _ => self.opaque_type(),
                };
                self.add(ExprKind::NextArgument(list), ty, range)
            }
            _ => {
                let operands = self.operands(arguments);
                self.discard(operands, range)
            }
        }
    }

    /// `__builtin_expect`. Compilers differ on whether they evaluate what is expected, so all that may write is unknown.
    fn expect(&mut self, value: ast::ExprId, expected: ast::ExprId, range: Range) -> ExprId {
        let mut exprs = vec![self.value(value)];
        let mut races = Races::default();
        let hint = self.body.node(expected);
        if hint.assigns {
            races = self.races(&[value, expected]);
            let writes = Races { exposures: Vec::new(), afterwards: vec![self.race(hint.range, hint.range.first)] };
            let opaque = self.opaque_type();
            exprs.push(self.add(ExprKind::Foreign(Operands { exprs: Vec::new(), races: writes }), opaque, hint.range));
        }
        let ty = self.procedure[exprs[0]].ty;
        let first = self.add(ExprKind::First(Operands { exprs, races }), ty, range);
        self.convert(first, &Kind::Number(Sort::Int(IntType::signed(self.unit.target.long_bits))).into())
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
