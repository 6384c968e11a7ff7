//! The operations on 64-bit values. Each gives some result for all operands; what is undefined is checked apart.

use super::functions::{is_of_class, math};
use super::stop::Fault;
use super::value::{bits_of, integer, number_of};
use crate::ir::{ArithOp, IntType, Key, Number, Relation, Sort};
use crate::procedure::{CharacterClass, MathRoutine};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    /// The input with this number.
    Input(u32),
    /// It computes in the sort of its result.
    Arith(ArithOp),
    /// 1 if the operation overflows this type, and otherwise 0.
    Overflows(ArithOp, IntType),
    Compare(Relation, Sort),
    /// From this sort.
    Convert(Sort),
    /// Reads the bytes of a value of this sort as the sort of the result. One of the two is a float.
    Reinterpret(Sort),
    /// Reverses the bytes.
    Swap,
    Abs,
    Popcount,
    LeadingZeros(u8),
    TrailingZeros,
    Math(MathRoutine),
    IsOfClass(CharacterClass),
    /// Gives the letters of the other case the case of this letter, which is `a` or `A`.
    ToCase(u8),
    /// Looks its operand up in the table with this number.
    Table(u32),
    /// It depends on the first operand in a way that is not known, and is the second.
    Opaque,
}

impl Operation {
    /// An input and a table have no meaning by themselves, and give 0.
    #[inline]
    pub(crate) fn apply(self, sort: Sort, left: u64, right: u64) -> u64 {
        match self {
            Self::Input(_) | Self::Table(_) => 0,
            Self::Arith(op) => arithmetic(op, sort, left, right),
            Self::Overflows(op, int) => undefined(op, int, true, left, right).is_some().into(),
            Self::Compare(relation, sort) => compare(relation, sort, left, right).into(),
            Self::Convert(from) => convert(from, sort, left),
            Self::Reinterpret(Sort::F32) => wrap(sort, (f64::from_bits(left) as f32).to_bits().into()),
            Self::Reinterpret(_) if sort == Sort::F32 => f64::from(f32::from_bits(left as u32)).to_bits(),
            Self::Reinterpret(_) => left,
            Self::Swap => wrap(sort, left.swap_bytes() >> (64 - sort.int_type().map_or(64, |int| int.bits))),
            Self::Abs => wrap(sort, (left as i64).unsigned_abs()),
            Self::Popcount => left.count_ones().into(),
            Self::LeadingZeros(bits) => (left << (64 - bits)).leading_zeros().into(),
            Self::TrailingZeros => left.trailing_zeros().into(),
            Self::Math(routine) => round(sort, math(routine, f64::from_bits(left), f64::from_bits(right))),
            Self::IsOfClass(class) => u8::try_from(left).is_ok_and(|it| is_of_class(class, it)).into(),
            Self::ToCase(first) if left.wrapping_sub((first ^ 0x20).into()) < 26 => left ^ 0x20,
            Self::ToCase(_) => left,
            Self::Opaque => right,
        }
    }
}

/// Keeps the bits that an integer sort has. An address keeps all.
#[inline]
pub(super) fn wrap(sort: Sort, bits: u64) -> u64 {
    if let Sort::Int(int) = sort { int.wrap(bits.into()) as u64 } else { bits }
}

#[inline]
pub(super) fn round(sort: Sort, value: f64) -> u64 {
    if sort == Sort::F32 { f64::from(value as f32) } else { value }.to_bits()
}

#[inline]
pub(super) fn arithmetic(op: ArithOp, sort: Sort, left: u64, right: u64) -> u64 {
    if sort.is_float() {
        let (left, right) = (f64::from_bits(left), f64::from_bits(right));
        // An f64 has over twice the digits of an f32, so for these four rounding twice is the same as rounding once.
        let result = match op {
            ArithOp::Add => left + right,
            ArithOp::Sub => left - right,
            ArithOp::Mul => left * right,
            _ => left / right,
        };
        return round(sort, result);
    }
    let is_signed = matches!(sort, Sort::Int(IntType { signed: true, .. }));
    let result = match op {
        ArithOp::Add => left.wrapping_add(right),
        ArithOp::Sub => left.wrapping_sub(right),
        ArithOp::Mul => left.wrapping_mul(right),
        ArithOp::Div | ArithOp::Rem if right == 0 => 0,
        ArithOp::Div if is_signed => (left as i64).wrapping_div(right as i64) as u64,
        ArithOp::Div => left / right,
        ArithOp::Rem if is_signed => (left as i64).wrapping_rem(right as i64) as u64,
        ArithOp::Rem => left % right,
        ArithOp::Shl => left.wrapping_shl(right as u32),
        ArithOp::Shr if is_signed => (left as i64).wrapping_shr(right as u32) as u64,
        ArithOp::Shr => left.wrapping_shr(right as u32),
        ArithOp::BitAnd => left & right,
        ArithOp::BitOr => left | right,
        ArithOp::BitXor => left ^ right,
    };
    wrap(sort, result)
}

/// What is wrong with an operation on integers, if anything. Unless it `is_strict`, a signed result wraps.
#[inline]
pub(super) fn undefined(op: ArithOp, int: IntType, is_strict: bool, left: u64, right: u64) -> Option<Fault> {
    let (signed_left, signed_right) = (i128::from(left as i64), i128::from(right as i64));
    let exact = match op {
        ArithOp::Div | ArithOp::Rem if right == 0 => return Some(Fault::DivisionByZero),
        ArithOp::Shl | ArithOp::Shr if right >= int.bits.into() => {
            return Some(Fault::Other("a shift by a negative or too large a count"));
        }
        _ if !int.signed => return None,
        ArithOp::Div | ArithOp::Rem if signed_right == -1 => -signed_left,
        _ if !is_strict => return None,
        ArithOp::Add => signed_left + signed_right,
        ArithOp::Sub => signed_left - signed_right,
        ArithOp::Mul => signed_left * signed_right,
        ArithOp::Shl if signed_left < 0 => return Some(Fault::Other("a left shift of a negative number")),
        ArithOp::Shl => signed_left << right,
        _ => return None,
    };
    (!int.holds(exact)).then_some(Fault::Overflow)
}

#[inline]
pub(super) fn compare(relation: Relation, sort: Sort, left: u64, right: u64) -> bool {
    let order = match sort {
        Sort::F32 | Sort::F64 => f64::from_bits(left).partial_cmp(&f64::from_bits(right)),
        Sort::Int(IntType { signed: true, .. }) => Some((left as i64).cmp(&(right as i64))),
        _ => Some(left.cmp(&right)),
    };
    relation.holds_in(order)
}

#[inline]
pub(super) fn convert(from: Sort, to: Sort, bits: u64) -> u64 {
    match (number_of(bits, from), to) {
        (Number::Int(value), Sort::Bool) => (value != 0).into(),
        (Number::Float(value), Sort::Bool) => (value != 0.0).into(),
        (Number::Int(value), Sort::F32) => f64::from(value as f32).to_bits(),
        (Number::Int(value), Sort::F64) => (value as f64).to_bits(),
        (Number::Float(value), Sort::F32 | Sort::F64) => round(to, value),
        (Number::Int(_), Sort::Int(int) | Sort::Pointer(int)) => int.wrap(bits.into()) as u64,
        (Number::Float(value), Sort::Int(int)) => (value as i128).clamp(int.min(), int.max()) as u64,
        _ => 0,
    }
}

/// A value's place in the order of its sort.
#[inline]
pub(crate) fn to_key(bits: u64, sort: Sort) -> Key {
    if sort.is_float() { sort.float_key(f64::from_bits(bits)) } else { integer(bits, sort) }
}

#[inline]
pub(crate) fn from_key(key: Key, sort: Sort) -> u64 {
    bits_of(Number::of_key(key, sort))
}
