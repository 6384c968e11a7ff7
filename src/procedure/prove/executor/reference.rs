//! What a place, or lvalue, evaluates to: where its storage lies, and what an access to it must check.

use crate::ir::TermId;
use crate::procedure::prove::location::{Location, Selector};
use crate::procedure::{BitField, Field, Module, Qualifiers, Range, TypeId};

#[derive(Clone, Debug)]
pub(super) struct Reference {
    pub target: Target,
    pub ty: TypeId,
    /// The qualifiers of its type, and those of the objects that it is a part of.
    pub qualifiers: Qualifiers,
    pub bit_field: Option<BitField>,
    /// The pointer that an access goes through, and the code that gives it. It must not be null.
    pub through: Option<(TermId, Range)>,
    /// It lies beyond the ends of its array, so an access is undefined.
    pub is_out_of_bounds: bool,
    /// An index that varies, and the length of the array that it should stay in.
    pub varying_index: Option<(TermId, u64)>,
    pub range: Range,
}

#[derive(Clone, Debug)]
pub(super) enum Target {
    /// The register with this index. It is a scalar that no pointer can lead to.
    Register(usize),
    Memory(Location),
    /// It may be any part of what is shared.
    Unknown,
}

impl Reference {
    /// A reference to storage of this type, about whose address nothing is known.
    pub(super) fn unknown(module: &Module, ty: TypeId, range: Range) -> Self {
        Self {
            target: Target::Unknown,
            ty,
            qualifiers: module[ty].qualifiers,
            bit_field: None,
            through: None,
            is_out_of_bounds: false,
            varying_index: None,
            range,
        }
    }

    /// A reference to a field or an element of this storage, which has the type `ty`.
    pub(super) fn select(mut self, module: &Module, selector: Selector, ty: TypeId) -> Self {
        match &mut self.target {
            Target::Memory(location) => location.selectors.push(selector),
            other => *other = Target::Unknown,
        }
        Self { ty, qualifiers: self.qualifiers | module[ty].qualifiers, ..self }
    }

    pub(super) fn location(&self) -> Option<&Location> {
        if let Target::Memory(location) = &self.target { Some(location) } else { None }
    }
}

/// The field as a bit-field, unless it has all the bits of its type and so loses none in a store.
pub(super) fn narrow_bits(field: Field) -> Option<BitField> {
    field.bit_field.filter(|it| it.loaded.int_type() != Some(it.stored))
}
