//! Adds to a run the inputs that only a mutant reads, so that a test of the original sets those too.

use super::memory::Fill;
use super::run::{Input, InputBlock, InputKind, Object, Run};
use super::value::size_of;
use crate::procedure::BlockOrigin;

impl Run {
    /// Takes over the numbers that `other` has read from globals and from this run's own blocks, where this run has read
    /// nothing. Afterwards it serves only to be written down.
    pub(crate) fn adopt_inputs(&mut self, other: &Self) {
        let is_set = |it: &&Input| matches!(it.kind, InputKind::Number(_)) && !it.is_initial;
        for input in other.inputs.iter().filter(is_set) {
            let Some((theirs, offset)) = input.place.filter(|(_, offset)| *offset >= 0) else { continue };
            let source = &other.blocks[theirs];
            let known = self.blocks.iter().position(|it| (it.key, it.step) == (source.key, source.step));
            let overlaps = |it: &Input| {
                it.place.is_some_and(|(block, start)| {
                    Some(block) == known
                        && start < offset + size_of(input.sort) as i64
                        && offset < start + size_of(it.sort) as i64
                })
            };
            let is_global = matches!(source.origin, Some(BlockOrigin::Global(_)));
            // Zero is what the rest of any other block holds anyway.
            if (input.bits == 0 && !is_global) || self.inputs.iter().any(overlaps) {
                continue;
            }
            let object = &other.objects[source.object];
            let block = match (known, source.origin) {
                (_, None | Some(BlockOrigin::Output { .. })) => continue,
                (Some(block), Some(BlockOrigin::Pointee)) => {
                    let own = &mut self.objects[self.blocks[block].object];
                    (own.high, own.alignment) = (own.high.max(object.high), own.alignment.max(object.alignment));
                    block
                }
                (Some(block), _) => block,
                (None, _) if is_global => {
                    self.blocks.push(InputBlock { object: self.objects.len(), ..source.clone() });
                    self.objects.push(Object { fill: Fill::Lazy(self.blocks.len() - 1), ..object.clone() });
                    self.blocks.len() - 1
                }
                (None, _) => continue,
            };
            self.inputs.push(Input { place: Some((block, offset)), ..*input });
        }
    }
}
