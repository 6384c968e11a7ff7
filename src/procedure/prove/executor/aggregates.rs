//! Records and arrays as values: initialisers, copies, `memset` and `memcpy`.
//!
//! Such a value has no term. Its *contents* are a *snapshot*: a location in one version of the memory, from which its
//! parts are read when they are needed. The items of an initialiser are written to versions that no state is in.

use super::reference::{Reference, Target, narrow_bits};
use super::state::{Memory, MemoryId, Snapshot, Written};
use super::symbolic_executor::{SymbolicExecutor, Value};
use crate::procedure::prove::location::{Location, Root, Selector};
use crate::procedure::prove::outline::Reach;
use crate::procedure::prove::variables::HavocCause;
use crate::procedure::{BytesRoutine, Call, ExprId, ExprKind, Member, PlaceId, Position, Range, Slot, TypeId};

/// An initialiser with more items than this is not followed.
const MOST_ITEMS: usize = 256;

/// Of a part of an array, `memset` and `memcpy` are followed for this many elements.
const MOST_ELEMENTS: u64 = 16;

/// The elements at the start of which an argument points.
struct Elements {
    /// The argument, without its conversion to `void *`.
    expr: ExprId,
    pointer: Value,
    ty: TypeId,
}

impl SymbolicExecutor<'_> {
    pub(super) fn set_contents(&mut self, expr: ExprId, contents: Option<Snapshot>) {
        self.frame.contents.extend(contents.map(|it| (expr, it)));
    }

    /// The contents of an expression that has just been evaluated.
    pub(super) fn take_contents(&mut self, expr: ExprId) -> Option<Snapshot> {
        self.frame.contents.remove(&expr)
    }

    /// The same, if the expression has this type.
    pub(super) fn take_contents_as(&mut self, expr: ExprId, ty: TypeId) -> Option<Snapshot> {
        self.take_contents(expr).filter(|_| self.module[self.procedure[expr].ty].key == self.module[ty].key)
    }

    /// What the storage holds now.
    pub(super) fn snapshot(&self, reference: &Reference) -> Option<Snapshot> {
        let location = reference.location().filter(|_| !reference.qualifiers.is_volatile)?;
        let may_race = self.evaluation.racing_calls > 0 && self.linkage.is_shared(location);
        (!may_race).then(|| Snapshot { location: location.clone(), memory: self.state.memory })
    }

    /// A reference to a new object that holds the value of the expression.
    pub(super) fn temporary(&mut self, place: PlaceId, expr: ExprId, code: Range) -> Reference {
        self.value(expr);
        let mut reference = Reference::unknown(self.module, self.procedure[expr].ty, code);
        if let Some(contents) = self.take_contents(expr) {
            let object =
                *self.frame.temporaries.entry(place).or_insert_with(|| self.linkage.temporary(Reach::Pointers));
            self.write_memory(Location::of(object), Written::copy_of(Some(contents)), code.first);
            reference.target = Target::Memory(Location::of(object));
        }
        reference
    }

    /// Contents that are all as given.
    pub(super) fn new_contents(&mut self, value: Written, at: Position) -> Snapshot {
        let location = Location::of(self.linkage.temporary(Reach::Everything));
        let write = Memory::Write { location: location.clone(), value, at, before: MemoryId::entry() };
        Snapshot { location, memory: self.history.add_memory(write) }
    }

    /// The contents of an initialiser whose items have these values.
    pub(super) fn initialised(
        &mut self,
        items: &[ExprId],
        values: &[Value],
        slots: &[Slot],
        at: Position,
    ) -> Option<Snapshot> {
        if items.len() > MOST_ITEMS {
            return None;
        }
        let Snapshot { location: whole, mut memory } = self.new_contents(Written::Zero, at);
        for ((&item, &value), slot) in items.iter().zip(values).zip(slots) {
            let mut location = whole.clone();
            let mut bit_field = None;
            for member in &slot.path {
                let selector;
                (selector, bit_field) = match *member {
                    Member::Field(record, index) => (
                        Selector::Field(self.frame.links.record(record), index),
                        narrow_bits(self.module[record].fields[index]),
                    ),
                    Member::Element(index) => (Selector::Element(index.try_into().ok()?), None),
                };
                location.selectors.push(selector);
            }
            let value = bit_field.map_or(value, |bit_field| self.truncate(value?, bit_field));
            let value = match value.filter(|term| !self.terms.is_large(*term)) {
                Some(term) => Written::Term(term),
                None => Written::copy_of(self.take_contents(item)),
            };
            memory = self.history.add_memory(Memory::Write { location, value, at, before: memory });
        }
        Some(Snapshot { location: whole, memory })
    }

    /// Applies a routine that writes to what its first argument points to, and to nothing else.
    pub(super) fn write_bytes(&mut self, routine: BytesRoutine, call: &Call, values: &[Value], at: Position) {
        if let Some(writes) = self.block_writes(routine, &call.operands.exprs, values) {
            return writes.into_iter().for_each(|(location, value)| self.write_memory(location, value, at));
        }
        let referent = values.get(1).and_then(|pointer| self.addresses.referents.get(&(*pointer)?));
        match referent.map(|it| it.location.root) {
            Some(Root::Object(object)) => {
                self.write_memory(Location::of(object), Written::Unknown(HavocCause::Call), at)
            }
            _ => self.havoc_memory(Reach::Pointers, HavocCause::Call, at),
        }
    }

    /// What `memset`, `memcpy` or `memmove` writes, if it covers whole elements.
    fn block_writes(
        &mut self,
        routine: BytesRoutine,
        exprs: &[ExprId],
        values: &[Value],
    ) -> Option<Vec<(Location, Written)>> {
        let (&[_, target, source, _], &[_, to, from, length]) = (exprs, values) else { return None };
        let target = self.elements(target, to)?;
        let length = u64::try_from(self.terms.whole_number(length?)?).ok()?;
        let size = self.module[target.ty].size.filter(|size| *size > 0 && length.is_multiple_of(*size))?;
        let count = length / size;
        match routine {
            BytesRoutine::Memset => {
                let byte = self.terms.whole_number(from?)? as u8;
                let parts = self.parts(&target, count, self.is_whole_array(&target, count))?;
                parts.into_iter().map(|part| Some((part.location()?.clone(), Written::Fill(byte)))).collect()
            }
            BytesRoutine::Memcpy | BytesRoutine::Memmove => {
                let source =
                    self.elements(source, from).filter(|it| self.module[it.ty].key == self.module[target.ty].key)?;
                let as_arrays = self.is_whole_array(&target, count) && self.is_whole_array(&source, count);
                let pairs =
                    self.parts(&target, count, as_arrays)?.into_iter().zip(self.parts(&source, count, as_arrays)?);
                pairs.map(|(to, from)| Some((to.location()?.clone(), Written::copy_of(self.snapshot(&from))))).collect()
            }
            _ => None,
        }
    }

    fn elements(&self, mut expr: ExprId, pointer: Value) -> Option<Elements> {
        let pointee = |expr: ExprId| self.module[self.procedure[expr].ty].pointee();
        while let ExprKind::Convert(inner) = self.procedure[expr].kind
            && pointee(inner).is_some()
        {
            expr = inner;
        }
        Some(Elements { expr, pointer, ty: pointee(expr)? })
    }

    fn is_whole_array(&self, elements: &Elements, count: u64) -> bool {
        let Some(pointer) = elements.pointer else { return false };
        let layout = self.layout_of(elements.ty);
        let is_first = |it: &Location| it.selectors.last() == Some(&Selector::Element(0));
        layout.is_some()
            && self.addresses.arrays.get(&pointer).is_some_and(|it| it.length == count && it.element == layout)
            && self.addresses.referents.get(&pointer).is_some_and(|it| it.layout == layout && is_first(&it.location))
    }

    /// The first `count` elements, or else the one array that they make up.
    fn parts(&mut self, elements: &Elements, count: u64, as_array: bool) -> Option<Vec<Reference>> {
        let mut element = |index: u64| self.element(elements.expr, elements.pointer, Selector::Element(index as i64));
        if !as_array {
            return (count <= MOST_ELEMENTS).then(|| (0..count).map(element).collect());
        }
        let mut array = element(0);
        let Target::Memory(location) = &mut array.target else { return None };
        location.selectors.pop();
        Some(vec![array])
    }
}
