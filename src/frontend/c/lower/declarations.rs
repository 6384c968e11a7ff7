//! Lowers C's types, records and objects to the procedure IR, each when the code first mentions it.

use super::lowerer::Lowerer;
use crate::frontend::c::ast::{self, Symbol, SymbolId};
use crate::frontend::c::target::Fusing;
use crate::frontend::c::types::{self, Kind, Ty};
use crate::ir::Sort;
use crate::procedure::{
    BitField, Constant, Field, GlobalId, Object, ObjectId, Qualifiers, Record, RecordId, Storage, Type, TypeId,
    TypeKind,
};

impl Lowerer<'_> {
    pub(super) fn lower_type(&mut self, ty: &Ty) -> TypeId {
        let target = self.unit.target;
        let kind = match &ty.kind {
            Kind::Unknown => TypeKind::Opaque,
            Kind::Void => TypeKind::Void,
            // A float has no sort under flags that loosen its arithmetic.
            Kind::Number(_) | Kind::Enum { .. } => ty.sort(target).map_or(TypeKind::Opaque, TypeKind::Number),
            Kind::Pointer(pointee) => TypeKind::Pointer { sort: target.pointer(), pointee: self.lower_type(pointee) },
            Kind::Array(element, length) => TypeKind::Array { element: self.lower_type(element), length: *length },
            Kind::Record(record) => TypeKind::Record(self.record(*record)),
            Kind::Function(..) => TypeKind::Function,
        };
        let Ty { is_const, is_volatile, is_atomic, is_restrict, .. } = *ty;
        let id = TypeId::new(self.module.types.len());
        self.module.types.push(Type {
            kind,
            qualifiers: Qualifiers { is_const, is_volatile, is_atomic, is_restrict },
            size: self.unit.size_of(ty),
            alignment: self.unit.alignment_of(ty).unwrap_or(1),
            key: ty.key(),
        });
        if let Kind::Enum { enumerators, .. } = &ty.kind {
            self.module.enumerations.insert(id, enumerators.clone());
        }
        self.source_map.types.push(ty.clone());
        id
    }

    /// The record at this position in the translation unit. Its fields are left out, since they may lead to most of the
    /// types in the file.
    fn record(&mut self, position: u32) -> RecordId {
        *self.lowered.records.entry(position).or_insert_with(|| {
            let is_union = self.unit.records[position as usize].is_union;
            self.module.records.push(Record { is_union, fields: Vec::new() });
            self.source_map.records.push(position);
            RecordId::new(self.module.records.len() - 1)
        })
    }

    pub(super) fn record_with_fields(&mut self, position: u32) -> RecordId {
        let id = self.record(position);
        if self.module[id].fields.is_empty() {
            for field in &self.unit.records[position as usize].fields {
                let lowered =
                    Field { ty: self.lower_type(&field.ty), offset: field.offset, bit_field: self.bit_field(field) };
                self.module.records[id.index()].fields.push(lowered);
            }
        }
        id
    }

    fn bit_field(&self, field: &types::Field) -> Option<BitField> {
        let shift = field.shift;
        if let Some(stored) = field.bits {
            // The integer promotions make an `int` of a bit-field, whatever its declared type is.
            return Some(BitField { stored, loaded: self.unit.target.int(), shift });
        }
        let (stored, loaded) = (field.bit_field?.int, field.ty.sort(self.unit.target)?);
        (shift != 0 || loaded == Sort::Bool).then_some(BitField { stored, loaded, shift })
    }

    pub(super) fn object(&mut self, id: SymbolId) -> ObjectId {
        if let Some(&object) = self.lowered.objects.get(&id) {
            return object;
        }
        let symbol = self.unit.symbol(id);
        let object = ObjectId::new(self.module.objects.len());
        let storage = match symbol.storage {
            ast::Storage::Local(_) => {
                self.procedure.locals.push(object);
                Storage::Local { index: self.procedure.locals.len() - 1, escapes: symbol.escapes }
            }
            ast::Storage::Global => Storage::Global,
            ast::Storage::StaticLocal => Storage::StaticLocal,
        };
        let ty = self.lower_type(&symbol.ty);
        self.module.objects.push(Object {
            ty,
            storage,
            global: (!matches!(storage, Storage::Local { .. })).then(|| GlobalId::new(id.index())),
            is_read_only: symbol.ty.is_read_only(),
            constant: self.constant_of(symbol),
            is_external: storage == Storage::Global && !symbol.is_static,
            may_be_alias: symbol.may_be_alias,
            alignment: self.module[ty].alignment.max(symbol.alignment),
        });
        self.source_map.symbols.push(id);
        self.lowered.objects.insert(id, object);
        object
    }

    fn constant_of(&self, symbol: &Symbol) -> Option<Constant> {
        let value = symbol.value?;
        let target = self.unit.target;
        // Only the optimiser knows a value that comes later in the file, and it may fuse the operations that it folds.
        let is_late = symbol.valued_at > self.range.last;
        let may_fuse = target.fusing != Fusing::Never && symbol.ty.sort(target).is_some_and(Sort::is_float);
        Some(Constant { value, acts_as_literal: !(is_late && may_fuse) })
    }
}
