//! `errno`. It is an input at the start of a step and after each call of a stub, if the code then uses it.

use crate::ir::Sort;
use crate::procedure::ErrorNumber;
use crate::procedure::interpret::machine::{Errno, Machine};
use crate::procedure::interpret::operation::wrap;
use crate::procedure::interpret::plan::{Choice, mix};
use crate::procedure::interpret::run::{Initial, InputKind, Object, ObjectKind};
use crate::procedure::interpret::stop::Outcome;
use crate::procedure::interpret::value::{Value, size_of};

/// The key of its object.
const ERRNO: u64 = 5;

impl Machine<'_, '_> {
    /// Its address, which the code asks for at each use.
    pub(super) fn errno(&mut self) -> Outcome<Value> {
        let sort = Sort::Int(self.loader.subject.global.module.semantics.data_model().int());
        let state = std::mem::replace(&mut self.state.errno, Errno::Kept);
        if state == Errno::Unknown {
            self.state.singletons.remove(&ERRNO);
        }
        let address = self.singleton(ERRNO, |it| {
            let block = it.add_block(None, ERRNO, it.size_type(), Initial::Foreign)?;
            Ok(it.add_filled(Object::new(ObjectKind::Anonymous, ERRNO, size_of(sort) as u64, 4), block))
        })?;
        if let Errno::Input { key, call } = state {
            let keys = self.next_keys(mix(ERRNO, key), self.series(ERRNO), true);
            let bits = match self.run.plan.steps[self.step].choice(keys) {
                Some(Choice::Number(bits)) => wrap(sort, bits),
                _ => 0,
            };
            let mut input = self.blank_input(keys, InputKind::Number(None), sort);
            input.choice = Choice::Number(bits);
            let value = self.add_input(input, Value::number(bits));
            self.run.error_numbers.push(ErrorNumber { step: self.step, call, value: bits as i32 });
            self.store(address, 0, sort, value)?;
        }
        Ok(address)
    }
}
