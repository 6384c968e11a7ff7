//! Integers as SMT-LIB bit-vectors. A bounded integer has its type's width; an exact one is wide enough never to wrap.
//!
//! Overflow is checked by computing the exact result, and asking whether it fits the type.

use num_bigint::BigUint;

use super::script::{TRUE, all, bits};
use crate::ir::{ArithOp, IntType, Overflow};

/// A bit-vector expression, and the integer that it stands for.
#[derive(Clone, Debug)]
pub(super) struct Integer {
    pub text: String,
    pub width: u64,
    pub signed: bool,
    /// The integer lies in `-bound..bound`.
    pub bound: BigUint,
    /// Its value, if it is a literal. That reads better written out at each width than extended.
    pub literal: Option<i128>,
}

/// The width at which two's complement holds `-bound..bound`.
fn width_for(bound: &BigUint) -> u64 {
    (bound - 1u8).bits() + 1
}

impl Integer {
    pub(super) fn of_type(text: String, int: IntType) -> Self {
        let bound = BigUint::from(int.max().unsigned_abs()) + 1u8;
        Self { text, width: int.bits.into(), signed: int.signed, bound, literal: None }
    }

    pub(super) fn of_literal(value: i128) -> Self {
        let bound = BigUint::from(value.unsigned_abs()) + 1u8;
        let width = width_for(&bound);
        Self { text: bits(value, width), width, signed: true, bound, literal: Some(value) }
    }

    /// A width at which a signed bit-vector holds the integer.
    pub(super) fn signed_width(&self) -> u64 {
        self.width + u64::from(!self.signed)
    }

    /// The expression at another width: truncated, or extended as its sign asks.
    pub(super) fn at(&self, width: u64) -> String {
        let fits = |value: &i128| u64::from(128 - value.unsigned_abs().leading_zeros()) <= width;
        let (text, extension) = (&self.text, if self.signed { "sign_extend" } else { "zero_extend" });
        match self.literal.filter(fits) {
            Some(value) => bits(value, width),
            None if width == self.width => text.clone(),
            None if width < self.width => format!("((_ extract {} 0) {text})", width - 1),
            None => format!("((_ {extension} {}) {text})", width - self.width),
        }
    }

    /// Applies `=`, `distinct` or a signed comparison to the two integers themselves, whatever their types.
    pub(super) fn compare(&self, operator: &str, other: &Self) -> String {
        let width = self.signed_width().max(other.signed_width());
        format!("({operator} {} {})", self.at(width), other.at(width))
    }

    /// The formula `low <= self <= high`, without a side that always holds.
    pub(super) fn between(&self, low: i128, high: i128) -> String {
        let (low_end, high_end) = (Self::of_literal(low), Self::of_literal(high));
        let is_above = (!self.signed && low <= 0) || (low < 0 && self.bound <= low.unsigned_abs().into());
        let is_below = high >= 0 && self.bound <= high_end.bound;
        match self.literal {
            Some(value) => (low..=high).contains(&value).to_string(),
            None => all([
                if is_above { TRUE.to_owned() } else { self.compare("bvsge", &low_end) },
                if is_below { TRUE.to_owned() } else { self.compare("bvsle", &high_end) },
            ]),
        }
    }

    pub(super) fn fits(&self, int: IntType) -> String {
        self.between(int.min(), int.max())
    }

    /// The mathematical result. It means nothing for a zero divisor, or a shift count outside `0..64`.
    pub(super) fn exact(&self, op: ArithOp, right: &Self) -> Self {
        let (a, b) = (&self.bound, &right.bound);
        let bound = match op {
            ArithOp::Add | ArithOp::Sub => a + b,
            ArithOp::Mul => a * b + 1u8,
            ArithOp::Div | ArithOp::Rem | ArithOp::Shr => a + 1u8,
            ArithOp::Shl => a << u8::try_from(b - 1u8).map_or(63, |count| count.min(63)),
            ArithOp::BitAnd | ArithOp::BitOr | ArithOp::BitXor => BigUint::from(1u8) << (width_for(a.max(b)) - 1),
        };
        let width = width_for(&bound).max(self.signed_width()).max(right.signed_width());
        let text = format!("({} {} {})", operator(op, true), self.at(width), right.at(width));
        Self { text, width, signed: true, bound, literal: None }
    }

    /// The result in a bounded type, or the exact one, and the formula that says when it is defined.
    pub(super) fn apply(&self, op: ArithOp, right: &Self, int: Option<IntType>, overflow: Overflow) -> (Self, String) {
        let has_result = match op {
            ArithOp::Div | ArithOp::Rem => right.compare("distinct", &Self::of_literal(0)),
            ArithOp::Shl | ArithOp::Shr => right.between(0, int.map_or(63, |int| i128::from(int.bits) - 1)),
            _ => TRUE.to_owned(),
        };
        let Some(int) = int else { return (self.exact(op, right), has_result) };
        let fits = match op {
            _ if overflow == Overflow::Wrap => TRUE.to_owned(),
            ArithOp::Add | ArithOp::Sub | ArithOp::Mul => self.exact(op, right).fits(int),
            // Only the least value over -1 has a quotient that is too large.
            ArithOp::Div | ArithOp::Rem if int.signed => {
                let [least, minus_one] = [int.min(), -1].map(Self::of_literal);
                format!("(or {} {})", self.compare("distinct", &least), right.compare("distinct", &minus_one))
            }
            ArithOp::Shl => all([self.between(0, int.max()), self.exact(op, right).fits(int)]),
            _ => TRUE.to_owned(),
        };
        let width = int.bits.into();
        let text = format!("({} {} {})", operator(op, int.signed), self.at(width), right.at(width));
        (Self::of_type(text, int), all([has_result, fits]))
    }

    /// One of two integers, in a bounded type or exactly.
    pub(super) fn select(selector: &str, first: &Self, second: &Self, int: Option<IntType>) -> Self {
        let width = int.map_or(first.signed_width().max(second.signed_width()), |int| int.bits.into());
        let text = format!("(ite {selector} {} {})", first.at(width), second.at(width));
        match int {
            Some(int) => Self::of_type(text, int),
            None => Self { text, width, signed: true, bound: (&first.bound).max(&second.bound).clone(), literal: None },
        }
    }
}

fn operator(op: ArithOp, signed: bool) -> &'static str {
    match (op, signed) {
        (ArithOp::Add, _) => "bvadd",
        (ArithOp::Sub, _) => "bvsub",
        (ArithOp::Mul, _) => "bvmul",
        (ArithOp::Div, true) => "bvsdiv",
        (ArithOp::Div, false) => "bvudiv",
        (ArithOp::Rem, true) => "bvsrem",
        (ArithOp::Rem, false) => "bvurem",
        (ArithOp::Shl, _) => "bvshl",
        (ArithOp::Shr, true) => "bvashr",
        (ArithOp::Shr, false) => "bvlshr",
        (ArithOp::BitAnd, _) => "bvand",
        (ArithOp::BitOr, _) => "bvor",
        (ArithOp::BitXor, _) => "bvxor",
    }
}
