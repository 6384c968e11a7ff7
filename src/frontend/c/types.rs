//! C's types, and what the target makes of them.

use std::sync::Arc;

use super::SourceFile;
use super::text::Range;
use super::tokens::Name;
use crate::ir::{DataModel, Enumeration, IntType, Semantics, Sort};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub semantics: Semantics,
    pub long_bits: u8,
    pub short_enums: bool,
    /// Every enum is an `int`, as for Microsoft's compilers.
    pub int_enums: bool,
    pub closed_enums: bool,
    pub unsigned_bit_fields: bool,
    /// `float` and `double` are IEEE 754's two formats, and each operation rounds to its own.
    pub plain_floats: bool,
    pub fusing: Fusing,
    /// The compiler is clang, or built on it.
    pub is_clang: bool,
    /// A decimal literal may be an `unsigned long`.
    pub is_c90: bool,
    /// `bool`, `true` and the like are keywords.
    pub is_c23: bool,
    /// Signed overflow is defined.
    pub wraps: bool,
    /// An object may lie at address 0.
    pub may_use_null: bool,
}

/// Where a product of floats may go into a sum without being rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fusing {
    Never,
    WithinExpressions,
    Anywhere,
}

/// How the flags start under which a float operation or constant need not have the value that IEEE 754 gives it.
pub(crate) const LOOSE_FLOATS: [&str; 17] = [
    "-Ofast",
    "-fassociative-math",
    "-fdenormal-fp-math",
    "-ffast-math",
    "-ffinite-math-only",
    "-ffp-contract=fast",
    "-ffp-eval-method=double",
    "-ffp-eval-method=extended",
    "-ffp-model=aggressive",
    "-ffp-model=fast",
    "-fno-honor-",
    "-fno-signed-zeros",
    "-freciprocal-math",
    "-frounding-math",
    "-fsingle-precision-constant",
    "-funsafe-math-optimizations",
    "-mdaz-ftz",
];

impl Target {
    pub(crate) fn new(model: DataModel, source: &SourceFile) -> Self {
        let last_of =
            |on: &str, off: &str| source.flags.iter().rfind(|it| *it == on || *it == off).is_some_and(|it| it == on);
        let is_signed = !last_of("-funsigned-char", "-fsigned-char");
        let semantics = Semantics::new().with_data_model(model).with_signed_char(is_signed);
        Self {
            semantics: source.floats.map_or(semantics.with_floats_of_c(), |floats| semantics.with_floats(floats)),
            long_bits: model.long().bits,
            short_enums: last_of("-fshort-enums", "-fno-short-enums"),
            int_enums: false,
            fusing: Fusing::Never,
            is_clang: false,
            is_c90: false,
            is_c23: false,
            closed_enums: source.closed_enums,
            unsigned_bit_fields: last_of("-funsigned-bitfields", "-fsigned-bitfields"),
            plain_floats: !source.flags.iter().any(|flag| LOOSE_FLOATS.iter().any(|it| flag.starts_with(it))),
            wraps: last_of("-fwrapv", "-fno-wrapv") || last_of("-fno-strict-overflow", "-fstrict-overflow"),
            may_use_null: last_of("-fno-delete-null-pointer-checks", "-fdelete-null-pointer-checks"),
        }
    }

    pub(crate) fn model(self) -> DataModel {
        self.semantics.data_model()
    }

    pub(crate) fn int(self) -> Sort {
        Sort::Int(self.model().int())
    }

    pub(crate) fn size(self) -> Sort {
        Sort::Int(self.model().pointer())
    }

    pub(crate) fn pointer(self) -> Sort {
        Sort::Pointer(self.model().pointer())
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    /// Its values are not modelled: its declaration is missing, or it is `long double`, a vector or the like.
    Unknown,
    Void,
    Number(Sort),
    /// The type of its values, its enumerators, and the type that it is promoted to.
    Enum(IntType, Enumeration, Sort),
    Pointer(Arc<Ty>),
    Array(Arc<Ty>, Option<u64>),
    /// A position in the unit's records.
    Record(u32),
    /// The result, and the spelling of the parameter list.
    Function(Arc<Ty>, Arc<str>),
}

#[derive(Clone, Debug)]
pub(crate) struct Ty {
    pub kind: Kind,
    pub is_const: bool,
    /// Or atomic.
    pub is_volatile: bool,
    pub is_atomic: bool,
    /// A typedef's name, or the specifiers as written.
    pub name: Option<Arc<str>>,
}

#[derive(Debug, Default)]
pub(crate) struct Record {
    pub is_union: bool,
    pub is_defined: bool,
    /// It holds an array, or what may be one, so its address can be had without `&`.
    pub can_decay: bool,
    pub fields: Vec<Field>,
}

#[derive(Debug)]
pub(crate) struct Field {
    pub name: Option<Name>,
    pub ty: Ty,
    /// The values of a bit-field that is narrower than its declared type.
    pub bits: Option<IntType>,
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

    pub(crate) fn sort(&self, target: Target) -> Option<Sort> {
        match self.kind {
            Kind::Number(sort) => Some(sort).filter(|sort| target.plain_floats || !sort.is_float()),
            Kind::Enum(int, ..) => Some(Sort::Int(int)),
            Kind::Pointer(_) => Some(target.pointer()),
            _ => None,
        }
    }

    /// The sort after the integer promotions.
    pub(crate) fn promoted(&self, target: Target) -> Option<Sort> {
        match self.kind {
            Kind::Enum(_, _, promoted) => Some(promoted),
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

    /// The type of a part of an object of type `whole`.
    pub(crate) fn within(&self, whole: &Self) -> Self {
        let (is_const, is_volatile) = (self.is_const || whole.is_const, self.is_volatile || whole.is_volatile);
        Self { is_const, is_volatile, is_atomic: self.is_atomic || whole.is_atomic, ..self.clone() }
    }

    /// In bytes. A record's depends on attributes and pragmas, and is not known.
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

/// For a value that was computed, and has no declaration.
fn keyword(sort: Sort) -> String {
    match (sort, sort.int_type()) {
        (Sort::Bool, _) => "_Bool".to_owned(),
        (_, Some(int)) => format!("{}int{}_t", if int.signed { "" } else { "u" }, int.bits),
        (Sort::F32, _) => "float".to_owned(),
        _ => "double".to_owned(),
    }
}
