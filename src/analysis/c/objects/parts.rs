//! Finds the members and elements of a C type that lie at some byte, and spells them as lvalues.

use crate::frontend::c::ast::Unit;
use crate::frontend::c::tokens::Name;
use crate::frontend::c::types::{Kind, Ty};
use crate::ir::{IntType, Sort};

/// Nested unions multiply the parts that share a byte, so no more records than this are searched for one.
const MOST_SEARCHED: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Selector {
    Member(Name),
    Element(i64),
}

/// A number or a pointer in an object, be it a member, an element or the whole.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub path: Vec<Selector>,
    /// With the qualifiers of all that it lies in.
    pub ty: Ty,
    pub sort: Sort,
    /// Of its first byte.
    pub offset: i64,
    /// For a bit-field, how many bits of that byte come before it, and the values that it holds.
    pub bit_field: Option<(u8, IntType)>,
}

/// The expression that an object is reached by.
#[derive(Clone, Debug)]
pub(crate) enum Root {
    Variable(String),
    /// A pointer to it. Each path then starts with an element.
    Pointer(String),
    /// A pointer to it alone, whose paths do not.
    #[cfg_attr(not(feature = "report"), expect(dead_code, reason = "only drivers have such pointers"))]
    Record(String),
}

/// The size in bytes of a number or a pointer.
pub(crate) fn width(sort: Sort) -> i64 {
    match sort {
        Sort::F32 => 4,
        _ => sort.int_type().map_or(8, |int| int.bits.div_ceil(8).into()),
    }
}

/// A type that has this sort.
pub(super) fn type_of(sort: Sort) -> Ty {
    if let Sort::Pointer(_) = sort { Ty::from(Kind::Void).pointer_to() } else { Kind::Number(sort).into() }
}

/// The size in bytes, if it is known and not 0.
pub(crate) fn size(unit: &Unit, ty: &Ty) -> Option<i64> {
    unit.size_of(ty).and_then(|size| i64::try_from(size).ok()).filter(|size| *size > 0)
}

/// Whether the type is a struct that ends in an array with no length, so that it is never an element itself.
pub(crate) fn is_flexible<'u>(unit: &'u Unit, mut ty: &'u Ty) -> bool {
    while let Kind::Record(id) = ty.kind {
        let Some(last) = unit.records[id as usize].fields.last() else { return false };
        if let Kind::Array(_, None | Some(0)) = last.ty.kind {
            return true;
        }
        ty = &last.ty;
    }
    false
}

impl Part {
    /// A value at this offset, where nothing is declared.
    #[cfg(feature = "report")]
    pub(crate) fn scalar(offset: i64, sort: Sort) -> Self {
        Self { path: Vec::new(), ty: type_of(sort), sort, offset, bit_field: None }
    }

    /// Its first bit and the one after its last, counted from the lowest of the object's byte 0.
    pub(super) fn bits(&self) -> std::ops::Range<i64> {
        let (shift, count) = self.bit_field.map_or((0, width(self.sort) * 8), |(shift, int)| (shift, int.bits.into()));
        let first = self.offset * 8 + i64::from(shift);
        first..first + count
    }

    /// The values that it holds, if it is an integer.
    pub(super) fn integers(&self) -> Option<IntType> {
        let own = self.sort.int_type().filter(|_| !matches!(self.sort, Sort::Pointer(_)));
        own.map(|own| self.bit_field.map_or(own, |(_, int)| int))
    }
}

/// The parts that have some of this byte, in the order of their declarations. `is_array` says that the object is a row
/// of any number of that type.
pub(super) fn parts_at(unit: &Unit, ty: &Ty, is_array: bool, byte: i64) -> Vec<Part> {
    let first = match size(unit, ty) {
        _ if !is_array => (Vec::new(), 0),
        Some(size) if byte < 0 || !is_flexible(unit, ty) => {
            (vec![Selector::Element(byte.div_euclid(size))], byte.div_euclid(size) * size)
        }
        _ => (vec![Selector::Element(0)], 0),
    };
    let mut pending = vec![(first.0, ty.clone(), first.1, None)];
    let mut found = Vec::new();
    let mut searched = 0;
    while let Some((mut path, ty, offset, bit_field)) = pending.pop() {
        match &ty.kind {
            _ if byte < offset => {}
            Kind::Array(element, length) => {
                let Some(size) = size(unit, element) else { continue };
                let index = (byte - offset) / size;
                if length.is_none_or(|length| length == 0 || index.unsigned_abs() < length) {
                    path.push(Selector::Element(index));
                    pending.push((path, element.within(&ty), offset + index * size, None));
                }
            }
            Kind::Record(id) if searched < MOST_SEARCHED => {
                searched += 1;
                for field in unit.records[*id as usize].fields.iter().rev() {
                    let Some(start) = field.offset.map(|own| offset.saturating_add_unsigned(own)) else { continue };
                    let is_open = matches!(field.ty.kind, Kind::Array(_, None)) || is_flexible(unit, &field.ty);
                    let is_past = !is_open && size(unit, &field.ty).is_some_and(|size| byte - start > size);
                    let is_padding = field.name.is_none() && !matches!(field.ty.kind, Kind::Record(_));
                    if start <= byte && !is_past && !is_padding {
                        let path = path.iter().copied().chain(field.name.map(Selector::Member)).collect();
                        let bit_field = field.bit_field.map(|it| (field.shift, it.int));
                        pending.push((path, field.ty.within(&ty), start, bit_field));
                    }
                }
            }
            _ => {
                let part = ty.sort(unit.target).map(|sort| Part { path, ty, sort, offset, bit_field });
                found.extend(part.filter(|part| byte * 8 < part.bits().end));
            }
        }
    }
    found
}

impl Root {
    /// Such as `p->limits[2]`. The sole element that a pointer leads to is `*p`, unless `has_neighbours`.
    pub(crate) fn lvalue(&self, unit: &Unit, path: &[Selector], has_neighbours: bool) -> String {
        let (Self::Variable(name) | Self::Pointer(name) | Self::Record(name)) = self;
        let operand = || if name.starts_with('*') { format!("({name})") } else { name.clone() };
        let (mut text, rest) = match (self, path) {
            (Self::Pointer(_), [Selector::Element(0)]) if !has_neighbours => return format!("*{}", operand()),
            (Self::Pointer(_), [Selector::Element(0), Selector::Member(member), rest @ ..]) if !has_neighbours => {
                (format!("{}->{}", operand(), unit.text.names.text(*member)), rest)
            }
            (Self::Record(_), [Selector::Member(member), rest @ ..]) => {
                (format!("{name}->{}", unit.text.names.text(*member)), rest)
            }
            (Self::Record(_), _) => (format!("(*{name})"), path),
            (_, []) => return name.clone(),
            _ => (operand(), path),
        };
        for selector in rest {
            match selector {
                Selector::Member(member) => text += &format!(".{}", unit.text.names.text(*member)),
                Selector::Element(index) => text += &format!("[{index}]"),
            }
        }
        text
    }

    /// The address that lies this many bytes into the object, as a `char *`.
    pub(crate) fn byte_address(&self, offset: i64) -> String {
        let start = match self {
            Self::Variable(name) => format!("(char *)&{name}"),
            Self::Pointer(name) | Self::Record(name) => format!("(char *){name}"),
        };
        moved(start, offset)
    }
}

/// A pointer plus or minus a count.
pub(crate) fn moved(pointer: String, count: i64) -> String {
    match count {
        0 => pointer,
        ..0 => format!("{pointer} - {}", count.unsigned_abs()),
        _ => format!("{pointer} + {count}"),
    }
}
