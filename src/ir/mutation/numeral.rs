//! Writes a changed number in the style of the one that it replaces, so that one more than `0xffu` is `0x100u`.

use super::edit::ValueChange;
use crate::ir::{Number, Sort};

/// A number that is written out, with any minus before it.
#[derive(Clone, Debug)]
pub(crate) struct Numeral {
    value: Number,
    sort: Sort,
    is_hex: bool,
    suffix: String,
}

impl Numeral {
    /// `token` is the literal without its sign, and `magnitude` and `sort` are what it was read as.
    pub(crate) fn new(token: &str, magnitude: Number, sort: Sort, is_negative: bool) -> Self {
        let suffix = match magnitude {
            Number::Int(_) => &token[token.find(['u', 'U', 'l', 'L', 'i']).unwrap_or(token.len())..],
            Number::Float(_) => ["f32", "f64", "f", "F"].into_iter().find(|it| token.ends_with(it)).unwrap_or(""),
        };
        let value = if is_negative { changed(magnitude, ValueChange::Negate) } else { magnitude };
        Self { value, sort, is_hex: token.starts_with("0x") || token.starts_with("0X"), suffix: suffix.to_owned() }
    }

    /// The number after the change. It is `None` if the value stays the same, or if an unsigned number would become
    /// negative.
    pub(crate) fn changed(&self, change: ValueChange) -> Option<Self> {
        let other = Self { value: changed(self.value, change), ..self.clone() };
        let is_unsigned = self.sort.int_type().is_some_and(|int| !int.signed);
        (other.value != self.value && !(is_unsigned && other.is_negative())).then_some(other)
    }

    pub(crate) fn is_negative(&self) -> bool {
        match self.value {
            Number::Int(value) => value < 0,
            Number::Float(value) => value < 0.0,
        }
    }

    /// The literal without its sign.
    pub(crate) fn token(&self) -> String {
        let digits = match self.value {
            Number::Int(value) if self.is_hex => format!("{:#x}", value.abs()),
            Number::Int(value) => value.abs().to_string(),
            Number::Float(value) if self.sort == Sort::F32 => format!("{:?}", value.abs() as f32),
            Number::Float(value) => format!("{:?}", value.abs()),
        };
        digits + &self.suffix
    }
}

fn changed(value: Number, change: ValueChange) -> Number {
    match (value, change) {
        (Number::Int(_), ValueChange::Zero) => Number::Int(0),
        (Number::Int(value), ValueChange::Negate) => Number::Int(-value),
        (Number::Int(value), ValueChange::Increment) => Number::Int(value + 1),
        (Number::Int(value), ValueChange::Decrement) => Number::Int(value - 1),
        (Number::Float(_), ValueChange::Zero) => Number::Float(0.0),
        (Number::Float(value), ValueChange::Negate) => Number::Float(-value),
        (Number::Float(value), ValueChange::Increment) => Number::Float(value + 1.0),
        (Number::Float(value), ValueChange::Decrement) => Number::Float(value - 1.0),
    }
}
