//! Calls. None is followed, but a few of the implementation's have known values.

use super::values::{Key, Value};
use super::{Cause, Run, Source, Told, Var};
use crate::frontend::c::ast::{Expr, ExprId};
use crate::frontend::c::library::{self, Builtin};
use crate::frontend::c::text::Range;
use crate::frontend::c::types::{Kind, Ty};
use crate::ir::{Function, IntType, Sort};

impl Run<'_> {
    pub(super) fn call(&mut self, id: ExprId, callee: ExprId, arguments: &[ExprId]) -> Value {
        let (known, text) = (library::callee(self.unit, self.body, callee), self.body.node(id).range);
        let ids: Vec<ExprId> = [callee].iter().chain(arguments).copied().collect();
        let reads = self.reads;
        let mut values = self.operands(&ids[usize::from(known.builtin.is_some())..]);
        match (known.builtin, &values[..], arguments) {
            (Some(Builtin::Expect), [_, _], _) => {
                let long = Sort::Int(IntType::signed(self.unit.target.long_bits));
                return self.convert(values.swap_remove(0), &Kind::Number(long).into(), text);
            }
            (Some(Builtin::Math(function)), [only], _) => {
                return self.math(function, only.clone(), text, self.reads == reads);
            }
            (Some(Builtin::VaArg), _, &[_, last]) => {
                self.record.is_partial = true;
                self.clobber(Cause::Call, text.first);
                let Expr::SizeOfType(ty) = &self.body.node(last).expr else { return Value::UNKNOWN };
                return self.open(ty, text, Cause::Unknown, text.first);
            }
            (Some(_), ..) => return Value::UNKNOWN,
            (None, ..) => self.reads += 1,
        }
        // Firmware jumps to address 0 on purpose.
        let is_cast = matches!(self.body.node(callee).expr, Expr::Cast(..) | Expr::Deref(_));
        if let Some(pointer) = values[0].term.filter(|it| !is_cast || self.constant(*it).is_none()) {
            let name = self.body.node(callee).range;
            if self.info(pointer).is_adrift(true) {
                self.risk_zero(pointer, Told::NonNull(name));
            } else {
                self.require_non_null(pointer, name);
            }
        }
        for (value, argument) in values[1..].iter().zip(arguments).filter(|_| known.reads_pointers) {
            if let Some(pointer) = value.term.filter(|_| value.ty.pointee().is_some()) {
                self.risk_zero(pointer, Told::NonNull(self.body.node(*argument).range));
            }
        }
        // The result is the same input whatever the arguments are.
        self.record.is_partial |= known.is_pure || values[1..].iter().any(|it| it.term.is_none());
        if !known.is_pure {
            let stand_in = self.boolean(false);
            let arguments = values.iter().map(|it| it.term.unwrap_or(stand_in)).collect();
            self.record.calls.extend((!self.state.is_dead).then_some((id, self.state.path, arguments)));
            self.clobber(Cause::Call, text.first);
        }
        if known.is_forbidden {
            let never = self.boolean(false);
            self.require(never, Told::Defined(text));
        } else if known.never_returns {
            self.leave(None, false, text.first);
        } else if known.returns_twice {
            self.forget_all(text.first);
        }
        let Some(Kind::Function(result, _)) = values[0].ty.pointee().map(|it| &it.kind) else { return Value::UNKNOWN };
        let ty = Ty::clone(result);
        let Some(sort) = ty.sort(self.unit.target) else { return Value { term: None, ty } };
        let term = self.keyed.get(&Key::Call(id)).copied().unwrap_or_else(|| {
            self.variable(Var {
                ty: ty.clone(),
                sort,
                source: Source::Call(id),
                bits: None,
                is_non_null: false,
                first: None,
            })
        });
        self.keyed.insert(Key::Call(id), term);
        Value { term: Some(term), ty }
    }

    fn math(&mut self, function: Function, argument: Value, text: Range, is_constant: bool) -> Value {
        if self.unit.target.wraps && matches!(function, Function::Abs | Function::Llabs) {
            return Value::UNKNOWN;
        }
        let parameter = match function {
            Function::Abs => Some(self.unit.target.int()),
            Function::Llabs => Some(Sort::Int(IntType::signed(64))),
            _ => function.float_sort(),
        };
        let argument =
            parameter.map_or(argument.clone(), |sort| self.convert(argument, &Kind::Number(sort).into(), text));
        let result =
            argument.term.and_then(|a| self.checked(text, is_constant, |it| it.typer.call(function, a, a).ok()));
        result.map_or(Value::UNKNOWN, |term| self.number(term))
    }
}
