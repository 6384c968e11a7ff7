//! Allocation. Whether each allocation succeeds is an input.

use crate::ir::{ArithOp, Relation};
use crate::procedure::HeapRoutine;
use crate::procedure::interpret::machine::{Errno, Machine};
use crate::procedure::interpret::memory::{FARTHEST, Fill};
use crate::procedure::interpret::operation::Operation;
use crate::procedure::interpret::plan::{Choice, mix};
use crate::procedure::interpret::pointers::LARGEST_ALIGNMENT;
use crate::procedure::interpret::run::{EventKind, InputKind, Object, ObjectKind};
use crate::procedure::interpret::stop::{Cause, Fault, Outcome};
use crate::procedure::interpret::value::{U64, Value, object_of, offset_of};

impl Machine<'_, '_> {
    pub(super) fn heap(&mut self, routine: HeapRoutine, first: Value, second: Value) -> Outcome<Value> {
        match routine {
            HeapRoutine::Malloc => self.allocate(first, Fill::Undefined),
            HeapRoutine::Calloc => {
                let mut size = self.run.graph.apply(Operation::Arith(ArithOp::Mul), U64, first, self.plain(second)?);
                if first.bits.checked_mul(second.bits).is_none() {
                    size = Value::number(u64::MAX);
                }
                self.allocate(size, Fill::Zeros)
            }
            HeapRoutine::Free => self.free(first).map(|()| Value::UNSET),
            HeapRoutine::Realloc => self.reallocate(first, second),
            HeapRoutine::Strdup => {
                let size = self.string_length(first, None)? + 1;
                let copy = self.allocate(Value::number(size), Fill::Undefined)?;
                if copy.is_address() { self.copy(copy, first, size).map(|()| copy) } else { Ok(copy) }
            }
        }
    }

    fn allocate(&mut self, size: Value, fill: Fill) -> Outcome<Value> {
        self.run.work += 12;
        let (place, series) = (mix(6, self.state.allocations.into()), self.series(0));
        self.state.allocations += 1;
        let keys = self.next_keys(place, mix(series, 6), true);
        let mut input = self.blank_input(keys, InputKind::Allocation, self.pointer_sort());
        if self.run.plan.steps[self.step].choice(keys) == Some(Choice::Null) {
            self.state.errno = Errno::Unknown;
            return Ok(self.add_input(input, Value::number(0)));
        }
        (input.choice, input.is_initial) = (Choice::Fresh, true);
        let object = Object { fill, size, ..Object::new(ObjectKind::Heap, keys.usage(), size.bits, LARGEST_ALIGNMENT) };
        let address = self.add_object(object);
        let address = self.add_input(input, address);
        if size.bits > FARTHEST as u64 && !size.is_symbolic() {
            // The way on is for it to fail.
            return Err(self.fail(address, Cause::TooLarge));
        }
        self.byte_count(size, FARTHEST as u64).map(|_| address)
    }

    /// The object that a pointer may be used to free.
    fn allocation(&mut self, pointer: Value) -> Outcome<usize> {
        let number = object_of(pointer.bits);
        let offset = offset_of(pointer.bits);
        match self.run.objects.get(number).filter(|_| pointer.is_address() && offset <= 0) {
            Some(object) if !object.is_alive => Err(Fault::Other("freeing what has been freed").into()),
            Some(Object { kind: ObjectKind::Heap | ObjectKind::Pointee(_), low: 0, .. }) if offset == 0 => Ok(number),
            Some(Object { kind: ObjectKind::Pointee(_), .. }) => {
                Err(Cause::Unsupported("freeing an object that an input leads into the middle of"))
            }
            _ => Err(Fault::Other("freeing what was not allocated").into()),
        }
    }

    fn free(&mut self, pointer: Value) -> Outcome {
        if pointer.bits != 0 {
            let object = self.allocation(pointer)?;
            self.run.objects[object].is_alive = false;
        }
        Ok(())
    }

    fn reallocate(&mut self, pointer: Value, size: Value) -> Outcome<Value> {
        if self.record(EventKind::Library, 0, Relation::Equal, U64, [pointer, Value::number(0)]) {
            return self.allocate(size, Fill::Undefined);
        }
        let old = self.allocation(pointer)?;
        self.require(size, Relation::NotEqual, Value::number(0), U64, Cause::Unsupported("`realloc` to a size of 0"))?;
        let new = self.allocate(size, Fill::Undefined)?;
        if new.is_address() {
            // An object of the test's is made as large as is needed.
            let object = &self.run.objects[old];
            let kept = if object.kind == ObjectKind::Heap { size.bits.min(object.high as u64) } else { size.bits };
            self.copy(new, pointer, kept)?;
            self.free(pointer)?;
        }
        Ok(new)
    }
}
