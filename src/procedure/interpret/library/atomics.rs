//! The atomic builtins. A test has one thread, so each is a plain access.

use crate::ir::{Relation, Sort};
use crate::procedure::AtomicRoutine;
use crate::procedure::interpret::code::{CallSite, Code};
use crate::procedure::interpret::machine::Machine;
use crate::procedure::interpret::run::EventKind;
use crate::procedure::interpret::stop::{Outcome, UNKNOWN_TYPE};
use crate::procedure::interpret::value::Value;

impl Machine<'_, '_> {
    /// If it `is_indirect`, each value but the one that is expected lies behind a pointer too, and so does the result.
    pub(super) fn atomic(
        &mut self,
        routine: AtomicRoutine,
        is_indirect: bool,
        code: &Code<'_>,
        site: &CallSite,
        arguments: &[Value],
    ) -> Outcome<Value> {
        let given =
            |at: usize| site.arguments.get(at).map(|it| (arguments[at], &code.module[it.ty])).ok_or(UNKNOWN_TYPE);
        let (object, pointer) = given(0)?;
        let ty = pointer.pointee().ok_or(UNKNOWN_TYPE)?;
        let sort = code.module[ty].sort().filter(|it| !it.is_float()).ok_or(UNKNOWN_TYPE)?;
        let load = |it: &mut Self, pointer| {
            it.dereference(pointer, code, ty, false)?;
            it.load(pointer, 0, sort, Some(ty))
        };
        let store = |it: &mut Self, pointer, value| {
            it.dereference(pointer, code, ty, false)?;
            it.store(pointer, 0, sort, value)
        };
        let operand = |it: &mut Self, at| match given(at)? {
            (pointer, _) if is_indirect => load(it, pointer),
            (value, own) => it.convert(value, own.sort().ok_or(UNKNOWN_TYPE)?, sort),
        };
        let yielded = |it: &mut Self, value, at| match is_indirect {
            true => store(it, given(at)?.0, value).map(|()| Value::UNSET),
            false => Ok(value),
        };
        let replace = |it: &mut Self, old, expected| -> Outcome<bool> {
            let new = operand(it, 2)?;
            it.check_comparable(Relation::Equal, [old, expected])?;
            let is_equal = it.record(EventKind::Library, 0, Relation::Equal, sort, [old, expected]);
            store(it, object, if is_equal { new } else { old }).map(|()| is_equal)
        };
        if routine == AtomicRoutine::Store {
            let new = operand(self, 1)?;
            return store(self, object, new).map(|()| Value::UNSET);
        }
        if routine == AtomicRoutine::Release {
            return store(self, object, Value::number(0)).map(|()| Value::UNSET);
        }
        let old = load(self, object)?;
        match routine {
            AtomicRoutine::Exchange => {
                let new = operand(self, 1)?;
                store(self, object, new)?;
                yielded(self, old, 2)
            }
            AtomicRoutine::Update { op, yields_old } if matches!(sort, Sort::Int(_)) => {
                let other = operand(self, 1)?;
                let new = self.arithmetic(op, sort, false, [old, other])?;
                store(self, object, new).map(|()| if yields_old { old } else { new })
            }
            AtomicRoutine::CompareExchange => {
                let expected = load(self, given(1)?.0)?;
                let is_replaced = replace(self, old, expected)?;
                if !is_replaced {
                    store(self, given(1)?.0, old)?;
                }
                Ok(Value::number(is_replaced.into()))
            }
            AtomicRoutine::CompareAndSwap { yields_old } => {
                let expected = operand(self, 1)?;
                replace(self, old, expected)
                    .map(|is_replaced| if yields_old { old } else { Value::number(is_replaced.into()) })
            }
            AtomicRoutine::Load => yielded(self, old, 1),
            _ => Err(UNKNOWN_TYPE),
        }
    }
}
