//! C's types as they are declared. Those that are not modelled are all [`Kind::Unknown`].

use std::sync::Arc;

use super::target::Target;
use super::text::Range;
use super::tokens::Name;
use crate::ir::{Enumeration, IntType, Sort};

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    /// Its values are not modelled: its declaration is missing, or it is `long double`, a vector or the like.
    Unknown,
    Void,
    Number(Sort),
    Enum {
        /// The type of its values.
        int: IntType,
        enumerators: Enumeration,
        /// The type that it has as an operand of arithmetic.
        promoted: Sort,
    },
    Pointer(Arc<Ty>),
    /// The element, and the length if that is known.
    Array(Arc<Ty>, Option<u64>),
    /// A position in the unit's records.
    Record(u32),
    /// The result, and the spelling of the parameter list.
    Function(Arc<Ty>, Arc<str>),
}

/// A type with its qualifiers and its spelling.
#[derive(Clone, Debug)]
pub(crate) struct Ty {
    pub kind: Kind,
    pub is_const: bool,
    /// It is also set for an atomic type, since another thread may change that at any time.
    pub is_volatile: bool,
    pub is_atomic: bool,
    /// A typedef's name, or the specifiers as written.
    pub name: Option<Arc<str>>,
}

/// A struct or a union.
#[derive(Debug, Default)]
pub(crate) struct Record {
    pub is_union: bool,
    /// Its members have been declared, and not only its tag.
    pub is_defined: bool,
    /// It holds an array, or what may be one, so its address can be had without `&`.
    pub can_decay: bool,
    pub fields: Vec<Field>,
}

#[derive(Debug)]
pub(crate) struct Field {
    /// An anonymous struct or union has none, and neither has a bit-field that is only padding.
    pub name: Option<Name>,
    pub ty: Ty,
    /// The values of a bit-field that is narrower than its declared type.
    pub bits: Option<IntType>,
    /// The declaration of any bit-field, narrower than its type or not.
    pub bit_field: Option<BitField>,
}

/// A bit-field as it is declared, even one as wide as its type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BitField {
    pub int: IntType,
    /// The expression after the colon.
    pub width: Range,
}

impl From<Kind> for Ty {
    fn from(kind: Kind) -> Self {
        Self { kind, is_const: false, is_volatile: false, is_atomic: false, name: None }
    }
}

impl Ty {
    pub(crate) const UNKNOWN: Self =
        Self { kind: Kind::Unknown, is_const: false, is_volatile: false, is_atomic: false, name: None };

    pub(crate) fn pointer_to(self) -> Self {
        Kind::Pointer(Arc::new(self)).into()
    }

    /// The sort, or machine type, of its values, if it is a scalar that is modelled.
    pub(crate) fn sort(&self, target: Target) -> Option<Sort> {
        match self.kind {
            Kind::Number(sort) => Some(sort).filter(|sort| target.plain_floats || !sort.is_float()),
            Kind::Enum { int, .. } => Some(Sort::Int(int)),
            Kind::Pointer(_) => Some(target.pointer()),
            _ => None,
        }
    }

    /// The sort after the integer promotions.
    pub(crate) fn promoted(&self, target: Target) -> Option<Sort> {
        match self.kind {
            Kind::Enum { promoted, .. } => Some(promoted),
            _ => self.sort(target).map(|sort| sort.promoted(target.model())),
        }
    }

    /// Whether both are scalars of one sort, or both the same record.
    pub(crate) fn is_like(&self, other: &Self, target: Target) -> bool {
        match (&self.kind, &other.kind) {
            (Kind::Record(own), Kind::Record(theirs)) => own == theirs,
            _ => self.sort(target).is_some() && self.sort(target) == other.sort(target),
        }
    }

    pub(crate) fn pointee(&self) -> Option<&Self> {
        if let Kind::Pointer(pointee) = &self.kind { Some(pointee) } else { None }
    }

    /// This type as that of a part of an object of type `whole`, whose qualifiers it inherits.
    pub(crate) fn within(&self, whole: &Self) -> Self {
        Self {
            is_const: self.is_const || whole.is_const,
            is_volatile: self.is_volatile || whole.is_volatile,
            is_atomic: self.is_atomic || whole.is_atomic,
            ..self.clone()
        }
    }

    /// The size in bytes. A record's depends on attributes and pragmas, and is not known.
    pub(crate) fn size(&self, target: Target) -> Option<u64> {
        match (&self.kind, self.sort(target)) {
            (Kind::Array(element, length), _) => element.size(target)?.checked_mul((*length)?),
            (_, Some(Sort::F32)) => Some(4),
            (_, Some(Sort::F64)) => Some(8),
            (_, sort) => Some(sort?.int_type()?.bits.div_ceil(8).into()),
        }
    }

    /// A declaration of `name`, or with an empty one the type's own spelling.
    pub(crate) fn declare(&self, name: &str) -> String {
        let qualifiers = [(self.is_const, "const "), (self.is_volatile, "volatile ")];
        let qualifiers: String = qualifiers.iter().filter(|(has, _)| *has).map(|(_, word)| *word).collect();
        let bracketed = if name.starts_with('*') { format!("({name})") } else { name.to_owned() };
        let text = match (&self.name, &self.kind) {
            (Some(own), _) => format!("{qualifiers}{own} {name}"),
            (None, Kind::Pointer(pointee)) => pointee.declare(format!("*{qualifiers}{name}").trim_end()),
            (None, Kind::Array(element, length)) => {
                element.declare(&format!("{bracketed}[{}]", length.map(|it| it.to_string()).unwrap_or_default()))
            }
            (None, Kind::Function(result, parameters)) => result.declare(&format!("{bracketed}{parameters}")),
            (None, Kind::Number(sort)) => format!("{} {name}", keyword(*sort)),
            (None, Kind::Void) => format!("void {name}"),
            (None, _) => format!("? {name}"),
        };
        text.trim_end().to_owned()
    }
}

/// The spelling of a number type that was computed, and so has no declaration.
fn keyword(sort: Sort) -> String {
    match (sort, sort.int_type()) {
        (Sort::Bool, _) => "_Bool".to_owned(),
        (_, Some(int)) => format!("{}int{}_t", if int.signed { "" } else { "u" }, int.bits),
        (Sort::F32, _) => "float".to_owned(),
        _ => "double".to_owned(),
    }
}
