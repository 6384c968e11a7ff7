//! Arithmetic on ranges of integers, and on known bits. A range's end at the end of the scale is unbounded.

use super::choice::EMPTY;
use crate::ir::{Key, KeyRange, Relation};

pub(super) const ENDLESS: Key = KeyRange::ORDERED.high;

/// A range whose ends are brought onto the scale.
pub(super) fn clamped(low: Key, high: Key) -> KeyRange {
    KeyRange::new(low.clamp(-ENDLESS, ENDLESS), high.clamp(-ENDLESS, ENDLESS))
}

pub(crate) fn is_bounded(range: KeyRange) -> bool {
    -ENDLESS < range.low && range.high < ENDLESS
}

pub(super) fn covers(outer: KeyRange, inner: KeyRange) -> bool {
    inner.is_empty() || (outer.low <= inner.low && inner.high <= outer.high)
}

pub(super) fn only_key(range: KeyRange) -> Option<Key> {
    (range.low == range.high && is_bounded(range)).then_some(range.low)
}

/// The greatest absolute value.
pub(super) fn magnitude(range: KeyRange) -> Key {
    range.high.max(-range.low)
}

pub(crate) fn union(a: KeyRange, b: KeyRange) -> KeyRange {
    match (a.is_empty(), b.is_empty()) {
        (true, _) => b,
        (_, true) => a,
        _ => KeyRange::new(a.low.min(b.low), a.high.max(b.high)),
    }
}

pub(super) fn negated(range: KeyRange) -> KeyRange {
    KeyRange::new(-range.high, -range.low)
}

pub(super) fn absolute(range: KeyRange) -> KeyRange {
    union(range.intersect(KeyRange::at_least(0)), negated(range.intersect(KeyRange::at_most(0))))
}

pub(super) fn sum(a: KeyRange, b: KeyRange) -> KeyRange {
    if a.is_empty() || b.is_empty() {
        return EMPTY;
    }
    clamped(
        if a.low.min(b.low) == -ENDLESS { -ENDLESS } else { a.low + b.low },
        if a.high.max(b.high) == ENDLESS { ENDLESS } else { a.high + b.high },
    )
}

/// The range of an operation that is monotone in each operand.
pub(super) fn corners(a: KeyRange, b: KeyRange, apply: impl Fn(Key, Key) -> Key) -> KeyRange {
    if a.is_empty() || b.is_empty() {
        return EMPTY;
    }
    let [p, q, r, s] = [apply(a.low, b.low), apply(a.low, b.high), apply(a.high, b.low), apply(a.high, b.high)];
    clamped(p.min(q).min(r).min(s), p.max(q).max(r).max(s))
}

/// The differences at which a relation between two numbers has this truth value. The second range may be empty.
pub(super) fn differences(relation: Relation, truth: bool) -> [KeyRange; 2] {
    match (relation, truth) {
        (Relation::Less, true) | (Relation::GreaterOrEqual, false) => [KeyRange::at_most(-1), EMPTY],
        (Relation::LessOrEqual, true) | (Relation::Greater, false) => [KeyRange::at_most(0), EMPTY],
        (Relation::Greater, true) | (Relation::LessOrEqual, false) => [KeyRange::at_least(1), EMPTY],
        (Relation::GreaterOrEqual, true) | (Relation::Less, false) => [KeyRange::at_least(0), EMPTY],
        (Relation::Equal, true) | (Relation::NotEqual, false) => [KeyRange::point(0), EMPTY],
        (Relation::NotEqual, true) | (Relation::Equal, false) => [KeyRange::at_least(1), KeyRange::at_most(-1)],
    }
}

/// The keys at which a number has this truth value.
pub(super) fn truth_keys(truth: bool) -> [KeyRange; 2] {
    differences(Relation::NotEqual, truth)
}

/// The quotient, rounded up. The divisor is positive.
pub(super) fn ceiling(dividend: i128, divisor: i128) -> i128 {
    dividend.div_euclid(divisor) + i128::from(dividend.rem_euclid(divisor) != 0)
}

/// Bits of a two's complement number that are known to be clear, and known to be set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Bits {
    pub zeros: i128,
    pub ones: i128,
}

impl Bits {
    pub(super) fn of(value: i128) -> Self {
        Self { zeros: !value, ones: value }
    }

    pub(super) fn known(self) -> i128 {
        self.zeros | self.ones
    }

    pub(super) fn inverted(self) -> Self {
        Self { zeros: self.ones, ones: self.zeros }
    }

    /// Forgets all but the lowest `count` bits.
    pub(super) fn lowest(self, count: u32) -> Self {
        let mask = (-1_i128).checked_shl(count).map_or(-1, |above| !above);
        Self { zeros: self.zeros & mask, ones: self.ones & mask }
    }

    /// The least number with these bits that is at least `from`.
    pub(super) fn next(self, from: i128) -> Option<i128> {
        // With the sign flipped, numbers are in the order of their bit patterns.
        let (flipped, ones) = (from ^ i128::MIN, (self.ones ^ i128::MIN) & self.known());
        let wrong = (flipped ^ ones) & self.known();
        if wrong == 0 {
            return Some(from);
        }
        let top = 127 - wrong.leading_zeros();
        let settable = !flipped & (ones | !self.known()) & (-1 << top);
        if settable == 0 {
            return None;
        }
        let bit = 1_i128 << settable.trailing_zeros();
        let below = bit.wrapping_sub(1);
        Some(((flipped & !below) | bit | (ones & below)) ^ i128::MIN)
    }

    /// The range with each finite end moved inward to a number that has these bits.
    pub(super) fn tighten(self, range: KeyRange) -> KeyRange {
        let low = if range.low == -ENDLESS { Some(range.low) } else { self.next(range.low) };
        let high = if range.high == ENDLESS { Some(range.high) } else { self.inverted().next(!range.high).map(|n| !n) };
        match (low, high) {
            (Some(low), Some(high)) if !range.is_empty() => clamped(low, high),
            _ => EMPTY,
        }
    }
}
