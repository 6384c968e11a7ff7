//! The library routines whose meaning is known.

mod atomics;
mod bytes;
mod characters;
mod errno;
mod heap;
mod numbers;

use super::code::{CallSite, Code};
use super::machine::Machine;
use super::operation::Operation;
use super::pointers::LARGEST_ALIGNMENT;
use super::stop::{Cause, Fault, Outcome, UNKNOWN_TYPE};
use super::value::Value;
use crate::procedure::{MathRoutine, Routine};

impl Machine<'_, '_> {
    pub(super) fn routine(
        &mut self,
        routine: Routine,
        code: &Code<'_>,
        site: &CallSite,
        arguments: &[Value],
    ) -> Outcome<Value> {
        let result = code.module[site.result].sort();
        let sort_of =
            |position: usize| site.arguments.get(position).and_then(|it| code.module[it.ty].sort()).ok_or(UNKNOWN_TYPE);
        let given = [0, 1, 2].map(|position| arguments.get(position).copied().unwrap_or(Value::number(0)));
        let [first, second, _] = given;
        match routine {
            Routine::Bytes(routine) => self.bytes(routine, given, result.ok_or(UNKNOWN_TYPE)?),
            Routine::Heap(routine) => self.heap(routine, first, second),
            Routine::Math(MathRoutine::Classify) => self.classify(arguments, sort_of(5)?),
            Routine::Math(routine) => self.math(routine, sort_of(0).ok(), result.ok_or(UNKNOWN_TYPE)?, [first, second]),
            Routine::Integer(routine) => {
                let target = site.arguments.get(2).and_then(|it| code.module[code.module[it.ty].pointee()?].sort());
                self.integer(routine, given, [Some(sort_of(0)?), sort_of(1).ok(), target], result.ok_or(UNKNOWN_TYPE)?)
            }
            Routine::Atomic { routine, is_indirect } => self.atomic(routine, is_indirect, code, site, arguments),
            Routine::Alloca => self.reserve(self.plain(first)?, 1, LARGEST_ALIGNMENT),
            Routine::IsOfClass(class) => self.character(Operation::IsOfClass(class), first, result),
            Routine::ToLower => self.character(Operation::ToCase(b'a'), first, result),
            Routine::ToUpper => self.character(Operation::ToCase(b'A'), first, result),
            Routine::Table(table) => self.character_table(table),
            Routine::ErrnoAddress => self.errno(),
            Routine::VaStart => self.start_arguments(first).map(|()| Value::UNSET),
            Routine::VaCopy => self.copy(first, second, self.pointer_size as u64).map(|()| Value::UNSET),
            Routine::VaEnd | Routine::Hint => Ok(Value::UNSET),
            Routine::AssertionFailure => Err(Fault::Assertion.into()),
            Routine::Exit => Err(Cause::Exits),
            Routine::Unsupported => Err(Cause::Unsupported("a builtin or a library function that is not modelled")),
        }
    }
}
