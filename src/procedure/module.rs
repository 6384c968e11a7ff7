//! What procedures share: types with their layouts, objects, and the rules of the target.

use std::ops::{BitOr, Index};

use hashbrown::HashMap;

use super::ids::{GlobalId, ObjectId, RecordId, TypeId};
use crate::ir::{Enumeration, IntType, Number, Semantics, Sort};

/// The declarations that the code of a procedure refers to.
#[derive(Debug)]
pub(crate) struct Module {
    pub semantics: Semantics,
    /// An object may lie at address 0, so an access through a null pointer need not be undefined.
    pub may_use_null: bool,
    pub is_big_endian: bool,
    /// An enum object may be taken to hold one of its enumerators.
    pub closed_enums: bool,
    /// The unsigned integer type that can hold any size or index.
    pub size_type: TypeId,
    pub types: Vec<Type>,
    pub records: Vec<Record>,
    pub objects: Vec<Object>,
    /// The values of each type that is an enum.
    pub enumerations: HashMap<TypeId, Enumeration>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Type {
    pub kind: TypeKind,
    pub qualifiers: Qualifiers,
    /// In bytes, where the front end knows it.
    pub size: Option<u64>,
    /// In bytes. It is 1 where it is not known.
    pub alignment: u32,
    /// A hash of the type without its name and its own qualifiers, which is equal in all modules of a program. A
    /// function's covers its result and its parameters.
    pub key: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TypeKind {
    /// A type whose values are not modelled. Nothing is known of it, not even whether it is an array.
    Opaque,
    Void,
    Number(Sort),
    Pointer {
        sort: Sort,
        pointee: TypeId,
    },
    Array {
        element: TypeId,
        length: Option<u64>,
    },
    Record(RecordId),
    Function,
}

/// How storage may be accessed. A field or an element has the qualifiers of the whole as well as its own.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Qualifiers {
    pub is_const: bool,
    /// Each read may give any value, and each write can be seen from outside. All that is atomic is volatile too.
    pub is_volatile: bool,
    /// An access synchronises with other threads, so their writes to any shared object may become visible.
    pub is_atomic: bool,
    /// It is a pointer, and what is written through it is accessed in no other way.
    pub is_restrict: bool,
}

/// How an access reads its bytes. Two accesses at one address are sure to mean the same only if their layouts are
/// equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Layout {
    Scalar(Sort),
    Record(RecordId),
}

#[derive(Debug)]
pub(crate) struct Record {
    /// All its fields start at one address. Otherwise no two of them overlap.
    pub is_union: bool,
    /// In the order of their addresses. It is empty if the code selects and initialises no field of this record.
    pub fields: Vec<Field>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub ty: TypeId,
    /// In bytes, where the layout is known. A bit-field has that of the byte with its first bit, and none on a
    /// big-endian target.
    pub offset: Option<u64>,
    pub bit_field: Option<BitField>,
}

/// A field that does not have the whole bytes of its type to itself. A store keeps the low bits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BitField {
    /// The bits that it has.
    pub stored: IntType,
    /// The sort of the value that a load gives, which includes all of `stored`.
    pub loaded: Sort,
    /// How many bits of its first byte come before it, from the lowest.
    pub shift: u8,
}

/// A named variable or function.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Object {
    pub ty: TypeId,
    pub storage: Storage,
    /// There is one unless it is local.
    pub global: Option<GlobalId>,
    /// Nothing may write to it once it is initialised.
    pub is_read_only: bool,
    /// The value of a read-only scalar, where that is known.
    pub constant: Option<Constant>,
    /// The linker resolves its name, so it may be absent (with a null address) or longer than is declared.
    pub is_external: bool,
    /// The linker may make it another name for any object that is not local.
    pub may_be_alias: bool,
    /// In bytes. It is at least that of its type.
    pub alignment: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    /// It lives for one call. `index` is its position among the locals of its procedure, and it `escapes` if a pointer
    /// may lead to it.
    Local { index: usize, escapes: bool },
    /// A test can set it before the call.
    Global,
    /// It keeps its value between calls, and only its own procedure can name it.
    StaticLocal,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Constant {
    pub value: Number,
    /// An operation on it is folded as one on a literal is. Otherwise it counts as an operation at run time.
    pub acts_as_literal: bool,
}

impl Module {
    /// Whether its code may synchronise with another thread.
    pub(crate) fn has_atomics(&self) -> bool {
        self.types.iter().any(|ty| ty.qualifiers.is_atomic)
    }
}

impl Type {
    /// The sort, or machine type, of its values, if it is a number or a pointer.
    pub(crate) fn sort(&self) -> Option<Sort> {
        match self.kind {
            TypeKind::Number(sort) | TypeKind::Pointer { sort, .. } => Some(sort),
            _ => None,
        }
    }

    pub(crate) fn pointee(&self) -> Option<TypeId> {
        if let TypeKind::Pointer { pointee, .. } = self.kind { Some(pointee) } else { None }
    }

    /// The layout of a scalar or a record.
    pub(crate) fn layout(&self) -> Option<Layout> {
        if let TypeKind::Record(id) = self.kind { Some(Layout::Record(id)) } else { self.sort().map(Layout::Scalar) }
    }
}

impl BitOr for Qualifiers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            is_const: self.is_const || other.is_const,
            is_volatile: self.is_volatile || other.is_volatile,
            is_atomic: self.is_atomic || other.is_atomic,
            is_restrict: self.is_restrict || other.is_restrict,
        }
    }
}

impl Index<TypeId> for Module {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id.index()]
    }
}

impl Index<RecordId> for Module {
    type Output = Record;

    fn index(&self, id: RecordId) -> &Record {
        &self.records[id.index()]
    }
}

impl Index<ObjectId> for Module {
    type Output = Object;

    fn index(&self, id: ObjectId) -> &Object {
        &self.objects[id.index()]
    }
}
