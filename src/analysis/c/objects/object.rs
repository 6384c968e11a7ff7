//! One block of a test as a C object: which member or element gets each of its values.

use std::collections::BTreeMap;
use std::ops::Range;

use super::parts::{Part, parts_at, size, type_of, width};
use crate::frontend::c::ast::Unit;
use crate::frontend::c::types::Ty;
use crate::ir::{IntType, Number, Sort};
use crate::procedure::{Block, BlockOrigin, Datum, Scalar};

#[derive(Clone, Debug)]
pub(crate) struct Object {
    pub ty: Ty,
    /// It is a row of any number of that type, and is reached through a pointer.
    pub is_array: bool,
    /// The block's own type says nothing of its contents, as `void` does, so `ty` was chosen to suit the values.
    pub is_untyped: bool,
    /// In the order of their offsets.
    pub settings: Vec<Setting>,
}

/// A value, and where it goes.
#[derive(Clone, Debug)]
pub(crate) struct Setting {
    /// There is none where no member fits, and the value is then copied to its offset.
    pub part: Option<Part>,
    /// Its offset and its sort are those of any part.
    pub datum: Datum,
}

impl Object {
    /// `ty` is the block's type, or `void` to ignore that.
    pub(crate) fn new(unit: &Unit, block: &Block, ty: Ty) -> Self {
        let is_array =
            matches!(block.origin, BlockOrigin::Pointee | BlockOrigin::Output { .. } | BlockOrigin::Registers(_));
        let is_untyped = is_array && size(unit, &ty).is_none();
        let ty = if is_untyped { common_type(&block.values) } else { ty };
        let mut object = Self { ty, is_array, is_untyped, settings: Vec::new() };
        let bytes = known_bytes(&block.values);
        for datum in &block.values {
            if let Some(part) = object.part_for(unit, datum.offset, datum.sort).filter(|part| holds(part, datum)) {
                let value = match (datum.value, part.integers()) {
                    (Scalar::Number(Number::Int(value)), Some(int)) => Scalar::Number(Number::Int(int.wrap(value))),
                    (Scalar::Null, Some(_)) => Scalar::Number(Number::Int(0)),
                    (Scalar::Number(Number::Int(0)), None) => Scalar::Null,
                    (value, _) => value,
                };
                object.settings.push(Setting { datum: Datum { sort: part.sort, value, ..*datum }, part: Some(part) });
            } else if let Some(settings) = object.spread(unit, block, datum, &bytes) {
                settings.into_iter().for_each(|setting| object.add_once(setting));
            } else {
                object.settings.push(Setting { part: None, datum: *datum });
            }
        }
        object
    }

    /// The part that is just as wide as a value at this offset, and best fits its sort.
    pub(crate) fn part_for(&self, unit: &Unit, offset: i64, sort: Sort) -> Option<Part> {
        let fits = |part: &Part| {
            let is_alike = width(part.sort) == width(sort) && part.sort.is_float() == sort.is_float();
            part.offset == offset && part.bit_field.is_none() && is_alike
        };
        let is_pointer = |sort| matches!(sort, Sort::Pointer(_));
        let parts = self.parts_at(unit, offset).into_iter().filter(fits);
        parts.min_by_key(|part| (is_pointer(part.sort) != is_pointer(sort), part.sort != sort, part.ty.is_const))
    }

    /// The bit-fields that lie wholly in this byte, with the values that it gives them.
    #[cfg_attr(not(feature = "report"), expect(dead_code, reason = "only drivers need it"))]
    pub(crate) fn bit_fields(&self, unit: &Unit, offset: i64, byte: u8) -> Vec<(Part, i128)> {
        let is_inside =
            |part: &Part| part.bit_field.is_some() && part.offset == offset && part.bits().end <= offset * 8 + 8;
        let bytes = BTreeMap::from([(offset, byte)]);
        let parts = self.parts_at(unit, offset).into_iter().filter(is_inside);
        parts.filter_map(|part| compose(&part, &bytes).map(|value| (part, value))).collect()
    }

    /// The setting that makes it 0, if it is a number or a pointer.
    pub(crate) fn zero(&self, unit: &Unit) -> Option<Setting> {
        let sort = self.ty.sort(unit.target)?;
        let value = match sort {
            Sort::Pointer(_) => Scalar::Null,
            _ => Scalar::Number(if sort.is_float() { Number::Float(0.0) } else { Number::Int(0) }),
        };
        Some(Setting { part: self.part_for(unit, 0, sort), datum: Datum { offset: 0, sort, value, is_initial: false } })
    }

    fn parts_at(&self, unit: &Unit, byte: i64) -> Vec<Part> {
        parts_at(unit, &self.ty, self.is_array, byte)
    }

    /// Gives the bytes of an integer to the bit-fields, or the wider or narrower integers, that they lie in.
    fn spread(&self, unit: &Unit, block: &Block, datum: &Datum, bytes: &BTreeMap<i64, u8>) -> Option<Vec<Setting>> {
        if unit.target.abi.is_big_endian {
            return None;
        }
        // A stub's output goes into an object that is in use, whose other bytes must stay as they are.
        let is_free = |byte: i64| {
            let before = block.values[..block.values.partition_point(|it| it.offset <= byte)].last();
            !matches!(block.origin, BlockOrigin::Output { .. })
                && before.is_none_or(|it| it.offset + width(it.sort) <= byte)
        };
        // Elsewhere, a member that cannot be assigned to is at least 0.
        let has_old_bits =
            matches!(block.origin, BlockOrigin::Global(_) | BlockOrigin::Output { .. }) && !datum.is_initial;
        let mut settings = Vec::new();
        for byte in datum.offset..datum.offset + width(datum.sort) {
            let (value, mut covered, mut declared) = (*bytes.get(&byte)?, 0, 0);
            for part in self.parts_at(unit, byte) {
                let mask = mask(part.bits(), byte);
                declared |= mask;
                let mut own_bytes = part.offset..=(part.bits().end - 1).div_euclid(8);
                let is_settable = own_bytes.all(|at| bytes.contains_key(&at) || is_free(at))
                    && !(part.bit_field.is_some() && part.ty.is_const);
                if let Some(value) = compose(&part, bytes).filter(|_| is_settable && covered & mask == 0) {
                    covered |= mask;
                    let value = Scalar::Number(Number::Int(value));
                    let datum = Datum { offset: part.offset, sort: part.sort, value, ..*datum };
                    settings.push(Setting { part: Some(part), datum });
                }
            }
            if covered == 0 || value & !covered != 0 || (has_old_bits && covered != declared) {
                return None;
            }
        }
        Some(settings)
    }

    /// A part of several bytes is found for each of them.
    fn add_once(&mut self, setting: Setting) {
        let path = |it: &Setting| it.part.as_ref().map(|part| part.path.clone());
        let mut near = self.settings.iter_mut().rev().take_while(|it| it.datum.offset + 8 > setting.datum.offset);
        match near.find(|it| path(it) == path(&setting)) {
            Some(known) => known.datum.is_initial &= setting.datum.is_initial,
            None => self.settings.push(setting),
        }
    }
}

impl Setting {
    #[cfg_attr(not(feature = "report"), expect(dead_code, reason = "only drivers need it"))]
    pub(crate) fn integer(&self) -> Option<i128> {
        if let Scalar::Number(Number::Int(value)) = self.datum.value { Some(value) } else { None }
    }

    /// The type of its part, or else the one that it is read as.
    pub(crate) fn ty(&self) -> Ty {
        self.part.as_ref().map_or_else(|| type_of(self.datum.sort), |part| part.ty.clone())
    }
}

/// Whether the part can be given the value by an assignment.
fn holds(part: &Part, datum: &Datum) -> bool {
    match (part.sort, datum.value) {
        (Sort::Bool, Scalar::Number(Number::Int(value))) => matches!(value, 0 | 1),
        (Sort::Pointer(_), _) | (_, Scalar::Number(_) | Scalar::Null) => true,
        _ => false,
    }
}

/// The type of all the values, if they are a row of one type, or else that of a byte.
fn common_type(values: &[Datum]) -> Ty {
    let is_common = |sort: &Sort| values.iter().all(|it| it.sort == *sort && it.offset % width(*sort) == 0);
    type_of(values.first().map(|it| it.sort).filter(is_common).unwrap_or(Sort::Int(IntType::unsigned(8))))
}

/// The bytes of the integers, as a little-endian target stores them.
fn known_bytes(values: &[Datum]) -> BTreeMap<i64, u8> {
    let mut bytes = BTreeMap::new();
    for datum in values {
        if let Scalar::Number(Number::Int(value)) = datum.value {
            bytes.extend((datum.offset..datum.offset + width(datum.sort)).zip(value.to_le_bytes()));
        }
    }
    bytes
}

/// Which bits of this byte are in the range.
fn mask(bits: Range<i64>, byte: i64) -> u8 {
    (0..8).filter(|bit| bits.contains(&(byte * 8 + bit))).map(|bit| 1 << bit).sum()
}

/// The value that these bytes give an integer part, if it can hold that. A byte that is missing counts as 0.
fn compose(part: &Part, bytes: &BTreeMap<i64, u8>) -> Option<i128> {
    let int = part.integers()?;
    let bit = |at: i64| bytes.get(&at.div_euclid(8)).map_or(0, |byte| i128::from(byte >> at.rem_euclid(8) & 1));
    let value = part.bits().rev().fold(0, |value, at| value << 1 | bit(at));
    (part.sort != Sort::Bool || value <= 1).then(|| int.wrap(value))
}
