//! Makes outputs of places that a run does not write, so that its test also checks that they stay as they are.

use super::calls::expected;
use super::machine::Machine;
use super::memory::Fill;
use super::run::{Run, Watch};
use super::value::{Value, object_of, size_of};
use crate::procedure::{BlockId, BlockOrigin, Output};

impl Run {
    /// The places that it has written. It must have recorded its effects.
    pub(crate) fn written_places(&self) -> impl Iterator<Item = Watch> {
        self.effects.iter().enumerate().flat_map(move |(step, effects)| {
            effects.outputs.iter().filter_map(move |&Output { block, offset, sort, .. }| {
                let block = &self.blocks[block.index()];
                Some(Watch { step, origin: block.origin?, key: block.key, offset, sort })
            })
        })
    }
}

impl Machine<'_, '_> {
    /// What the watched places hold after this step, as far as the test has them and they can be read.
    pub(super) fn watched_outputs(&mut self) -> Vec<Output> {
        let (watched, step, events) = (self.watched.clone(), self.step, self.run.events.len());
        let outputs = watched.into_iter().filter(|it| it.step == step).filter_map(|it| self.watch(it)).collect();
        self.run.events.truncate(events);
        outputs
    }

    fn watch(&mut self, Watch { step, origin, key, offset, sort }: Watch) -> Option<Output> {
        let object = match origin {
            BlockOrigin::Global(id) => object_of(self.global(id).ok()?.bits),
            BlockOrigin::Pointee => {
                let block =
                    self.run.blocks.iter().find(|it| (it.key, it.step, it.origin) == (key, step, Some(origin)))?;
                let (object, least) = (&self.run.objects[block.object], self.loader.ty(block.ty).size.unwrap_or(0));
                let is_within = object.low <= offset && offset + size_of(sort) as i64 <= object.high.max(least as i64);
                (is_within && object.is_alive).then_some(block.object)?
            }
            _ => return None,
        };
        let Fill::Lazy(block) = self.run.objects[object].fill else { return None };
        let value = self.load(Value::address(object, 0), offset, sort, None).ok()?;
        Some(Output { block: BlockId::new(block), offset, sort, value: expected(value, sort)? })
    }
}
