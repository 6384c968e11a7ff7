//! Compares the inputs of a run with those of a mutant, which makes its own as it reads them.

use hashbrown::HashMap;

use super::memory::Fill;
use super::plan::Choice;
use super::run::{Input, InputBlock, InputKind, Object, Run};
use super::value::size_of;
use crate::procedure::BlockOrigin;

impl Run {
    /// Whether the other run has got what the written test of this one would give it. It has not if it is the first to
    /// read some of the same bytes in another way, as through a union, or if the plan names a local whose code has moved.
    pub(crate) fn has_same_test_as(&self, other: &Self) -> bool {
        let bytes = |run: &Self, input: &Input| {
            let pointee = if let InputKind::Pointer { pointee, .. } = input.kind { Some(pointee) } else { None };
            let place = input.place.map(|(block, offset)| (run.blocks[block].key, input.step, offset));
            let size = size_of(input.sort) as i64;
            let shape = (
                size,
                input.sort.is_float(),
                pointee,
                Some(input.choice).filter(|it| matches!(it, Choice::Into { .. })),
            );
            place.into_iter().flat_map(move |(key, step, start)| {
                (start..start + size).map(move |at| ((key, step, at), (start, shape)))
            })
        };
        // Zeros are zeros however they are read.
        let own: HashMap<_, _> = self.inputs.iter().filter(|it| it.bits != 0).flat_map(|it| bytes(self, it)).collect();
        let mut theirs = other.inputs.iter().flat_map(|it| bytes(other, it));
        theirs.all(|(byte, shape)| own.get(&byte).is_none_or(|it| *it == shape))
    }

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
