//! Compiles places, the loads and stores at them, and initialisers.

use std::rc::Rc;

use super::compiler::Compiler;
use crate::ir::Sort;
use crate::procedure::interpret::code::{Address, Instruction, Register};
use crate::procedure::interpret::image::Image;
use crate::procedure::interpret::stop::{Cause, UNKNOWN_TYPE};
use crate::procedure::{
    BitField, ExprId, ExprKind, Member, ObjectId, Pair, PlaceId, PlaceKind, RecordId, Slot, Storage, TypeId, TypeKind,
};

const UNKNOWN_LAYOUT: Cause = Cause::Unsupported("a record whose layout is not known");

/// Where a place lies.
#[derive(Clone, Copy)]
pub(super) enum Location {
    /// It is a scalar local that no pointer can lead to.
    Register(Register),
    Memory(Address),
    Bits(Address, BitField),
}

/// What is done with a place. Only its address may be taken if it lies just past an array.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    Access,
    Address,
}

fn at(base: Register) -> Location {
    Location::Memory(Address { base, offset: 0 })
}

impl Compiler<'_> {
    pub(super) fn slot(&self, object: ObjectId) -> Register {
        let index = if let Storage::Local { index, .. } = self.module[object].storage { index } else { 0 };
        Register((self.procedure.parameter_count + index) as u32)
    }

    pub(super) fn is_in_register(&self, object: ObjectId) -> bool {
        let object = &self.module[object];
        matches!(object.storage, Storage::Local { escapes: false, .. }) && self.module[object.ty].sort().is_some()
    }

    pub(super) fn object(&mut self, object: ObjectId) -> Location {
        let (slot, ty) = (self.slot(object), self.module[object].ty);
        match self.module[object].global {
            Some(id) => at(self.compute(|to| Instruction::Global { to, id })),
            None if self.is_in_register(object) => Location::Register(slot),
            // Its declaration has made it.
            None if matches!(self.module[ty].kind, TypeKind::Array { length: None, .. }) => at(slot),
            None => Location::Memory(self.allocate(slot, ty, self.module[object].alignment)),
        }
    }

    pub(super) fn place(&mut self, id: PlaceId, usage: Usage) -> Location {
        let place = &self.procedure[id];
        self.range = place.range;
        let (pointer, ty) = match place.kind {
            PlaceKind::Object(object) => return self.object(object),
            PlaceKind::Pointee(pointer) => (self.value(pointer), self.procedure[pointer].ty),
            PlaceKind::Element { ref operands, pointer } => {
                (self.advance(operands, pointer, 1, usage), self.procedure[operands.exprs[pointer]].ty)
            }
            PlaceKind::Field(whole, record, index) => {
                let whole = self.place(whole, Usage::Access);
                self.range = place.range;
                return self.field(whole, record, index);
            }
            PlaceKind::UnknownPart(..) => return at(self.stop(UNKNOWN_TYPE)),
            PlaceKind::Temporary(value) => {
                let ty = self.procedure[value].ty;
                let address = self.temporary(ty);
                self.initialise(address, ty, value);
                let mut parts = std::iter::successors(Some(&self.module[ty]), |ty| match ty.kind {
                    TypeKind::Array { element, .. } => Some(&self.module[element]),
                    _ => None,
                });
                if self.is_folded && parts.any(|ty| ty.qualifiers.is_const) {
                    self.emit(Instruction::Protect { slot: address.base, is_read_only: true });
                }
                if self.sort(value).is_none() && matches!(self.procedure[value].kind, ExprKind::Call(_)) {
                    self.results.push(address.base);
                }
                return Location::Memory(address);
            }
        };
        self.range = place.range;
        // An initialiser may work out an offset as `&((struct s *)0)->member`.
        if let Some(ty) = self.module[ty].pointee().filter(|_| usage == Usage::Access && !self.is_folded) {
            self.emit(Instruction::Dereference { pointer, ty, is_in_record: self.is_in_record(id) });
        }
        at(pointer)
    }

    /// Whether the place is a member, or an element of an array that is one.
    fn is_in_record(&self, id: PlaceId) -> bool {
        let pointer = match self.procedure[id].kind {
            PlaceKind::Element { ref operands, pointer } => operands.exprs[pointer],
            PlaceKind::Pointee(pointer) => pointer,
            ref other => return matches!(other, PlaceKind::Field(..)),
        };
        matches!(self.procedure[pointer].kind, ExprKind::Decay(array) if self.is_in_record(array))
    }

    fn field(&mut self, whole: Location, record: RecordId, index: usize) -> Location {
        let field = self.module[record].fields[index];
        let Some(address) = moved(whole, field.offset) else { return at(self.stop(UNKNOWN_LAYOUT)) };
        field.bit_field.map_or(Location::Memory(address), |bits| Location::Bits(address, bits))
    }

    /// The type of a place, unless it is a part that could not be identified.
    fn type_of(&self, id: PlaceId) -> Option<TypeId> {
        match self.procedure[id].kind {
            PlaceKind::Object(object) => Some(self.module[object].ty),
            PlaceKind::Pointee(pointer) => self.module[self.procedure[pointer].ty].pointee(),
            PlaceKind::Element { ref operands, pointer } => {
                self.module[self.procedure[operands.exprs[pointer]].ty].pointee()
            }
            PlaceKind::Field(_, record, index) => Some(self.module[record].fields[index].ty),
            PlaceKind::UnknownPart(..) => None,
            PlaceKind::Temporary(value) => Some(self.procedure[value].ty),
        }
    }

    /// The length of the array at a place. A last member of length 0 or 1 may go on past its record.
    fn length(&self, id: PlaceId) -> Option<u32> {
        let TypeKind::Array { length, .. } = self.module[self.type_of(id)?].kind else { return None };
        let is_last = matches!(self.procedure[id].kind, PlaceKind::Field(_, record, index)
            if index + 1 == self.module[record].fields.len());
        u32::try_from(length?).ok().filter(|length| *length > u32::from(is_last))
    }

    /// Moves the operand at `pointer` by the other, forwards if `sign` is 1 and backwards if it is -1.
    pub(super) fn advance(&mut self, operands: &Pair, pointer: usize, sign: i32, usage: Usage) -> Register {
        let range = self.range;
        let values = self.operands(&operands.exprs, &operands.races);
        self.range = range;
        let Some(sort) = self.sort(operands.exprs[1 - pointer]) else { return self.stop(UNKNOWN_TYPE) };
        let scale = sign * self.element_size(operands.exprs[pointer]) as i32;
        let length = match self.procedure[operands.exprs[pointer]].kind {
            ExprKind::Decay(array) => self.length(array),
            _ => None,
        };
        let last = length.map(|length| length - u32::from(usage == Usage::Access));
        let (pointer, index) = (values[pointer], values[1 - pointer]);
        self.compute(|to| Instruction::Advance { to, pointer, index, sort, scale, last })
    }

    /// The size of what a pointer leads to. As in GNU C, that of `void` is 1.
    pub(super) fn element_size(&mut self, pointer: ExprId) -> u32 {
        match self.module[self.procedure[pointer].ty].pointee() {
            Some(ty) if !matches!(self.module[ty].kind, TypeKind::Void) => self.size(ty),
            _ => 1,
        }
    }

    pub(super) fn address_of(&mut self, id: PlaceId, decays: bool) -> Register {
        let location = self.place(id, if decays { Usage::Access } else { Usage::Address });
        let Location::Memory(address) = location else { return self.stop(UNKNOWN_TYPE) };
        let is_member = decays && matches!(self.procedure[id].kind, PlaceKind::Field(..)) && self.length(id).is_some();
        let array_size = self.type_of(id).filter(|_| is_member).and_then(|ty| self.module[ty].size?.try_into().ok());
        if address.offset == 0 && array_size.is_none() {
            return address.base;
        }
        self.compute(|to| Instruction::Member { to, address, array_size })
    }

    pub(super) fn load(&mut self, location: Location, ty: TypeId) -> Register {
        match (location, self.module[ty].sort()) {
            (Location::Register(register), _) => register,
            (Location::Bits(address, field), Some(_)) => {
                self.compute(|to| Instruction::LoadBits { to, address, field })
            }
            (Location::Bits(..), None) => self.stop(UNKNOWN_TYPE),
            (Location::Memory(address), Some(sort)) => self.compute(|to| Instruction::Load { to, address, sort, ty }),
            (Location::Memory(address), None) => {
                self.compute(|to| Instruction::Member { to, address, array_size: None })
            }
        }
    }

    /// Stores a value of the type, and gives what the place then holds.
    pub(super) fn store(&mut self, location: Location, ty: TypeId, from: Register) -> Register {
        match (location, self.module[ty].sort()) {
            (Location::Register(to), _) => self.emit(Instruction::Copy { to, from }),
            (Location::Bits(address, field), Some(sort)) => {
                self.emit(Instruction::StoreBits { address, from, field });
                let kept = self.convert(from, sort, Sort::Int(field.stored));
                return self.convert(kept, Sort::Int(field.stored), field.loaded);
            }
            (Location::Bits(..), None) => return self.stop(UNKNOWN_TYPE),
            (Location::Memory(address), Some(sort)) => self.emit(Instruction::Store { address, from, sort }),
            (Location::Memory(address), None) => {
                let size = self.size(ty);
                self.emit(Instruction::CopyBytes { address, from, size });
            }
        }
        from
    }

    pub(super) fn string(&mut self, bytes: &[u8]) -> Register {
        self.code.strings.push(Rc::new(Image::of(bytes.to_vec())));
        let index = self.code.strings.len() as u32 - 1;
        self.compute(|to| Instruction::String { to, index })
    }

    /// Gives a new object of the type its first value.
    pub(super) fn initialise(&mut self, address: Address, ty: TypeId, value: ExprId) {
        match self.procedure[value].kind {
            ExprKind::Convert(inner) if self.module[ty].sort().is_none() && self.is_aggregate(inner) => {
                self.initialise(address, ty, inner);
            }
            ExprKind::Bytes(ref bytes) => {
                let size = self.size(ty);
                self.emit(Instruction::Clear { address, size });
                let from = self.string(bytes);
                self.emit(Instruction::CopyBytes { address, from, size: size.min(bytes.len() as u32) });
            }
            ExprKind::Aggregate { ref items, slots: Some(ref slots), may_skip } => {
                let size = self.size(ty);
                self.emit(Instruction::Clear { address, size });
                let mut items: Vec<(&ExprId, &Slot)> = items.exprs.iter().zip(slots).collect();
                if self.mode.is_reversed && !may_skip {
                    items.reverse();
                }
                for (&item, slot) in items {
                    let free = self.free;
                    self.initialise_part(address, ty, slot, item);
                    self.free = free.max(self.kept);
                }
            }
            _ => {
                let value = self.value(value);
                self.store(Location::Memory(address), ty, value);
            }
        }
    }

    fn is_aggregate(&self, expr: ExprId) -> bool {
        matches!(self.procedure[expr].kind, ExprKind::Aggregate { .. } | ExprKind::Bytes(_))
    }

    fn initialise_part(&mut self, whole: Address, mut ty: TypeId, slot: &Slot, item: ExprId) {
        let mut location = Location::Memory(whole);
        for member in &slot.path {
            (location, ty) = match (*member, self.module[ty].kind) {
                (Member::Field(record, index), _) => {
                    (self.field(location, record, index), self.module[record].fields[index].ty)
                }
                (Member::Element(index), TypeKind::Array { element, .. }) => {
                    let address = moved(location, self.module[element].size.and_then(|size| size.checked_mul(index)));
                    (address.map_or_else(|| at(self.stop(UNKNOWN_LAYOUT)), Location::Memory), element)
                }
                (Member::Element(_), _) => (at(self.stop(UNKNOWN_TYPE)), ty),
            };
        }
        if let Location::Memory(address) = location {
            return self.initialise(address, ty, item);
        }
        let value = self.value(item);
        self.store(location, ty, value);
    }
}

fn moved(location: Location, by: Option<u64>) -> Option<Address> {
    let Location::Memory(Address { base, offset }) = location else { return None };
    let offset = i32::try_from(by?.checked_add(offset.into())?).ok()?;
    Some(Address { base, offset: offset as u32 })
}
