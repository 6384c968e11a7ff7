//! Two abstract domains for the theory: intervals of keys, and known bits.
//!
//! A *key* is an integer that numbers the values of a sort in order. Numbers have keys within `±ENDLESS`, and a range
//! that reaches one of those ends is unbounded on that side. The two keys above `ENDLESS` stand for NaN and
//! "undefined".

use crate::ir::{Key, KeyRange, KeySet, Relation};

/// The key that stands for every number too large to have one of its own.
pub(super) const ENDLESS: Key = KeyRange::ORDERED.high;

/// Drops the keys that `other` lacks.
pub(super) fn intersect(keys: &mut KeySet, other: &KeySet) {
    let (Some(first), Some(last)) = (other.ranges().first(), other.ranges().last()) else {
        *keys = KeySet::default();
        return;
    };
    keys.keep(KeyRange::new(first.low, last.high));
    for pair in other.ranges().windows(2) {
        keys.remove(KeyRange::new(pair[0].high + 1, pair[1].low - 1));
    }
}

/// The ranges of a set, without NaN and "undefined".
pub(super) fn ordered(keys: &KeySet) -> impl DoubleEndedIterator<Item = KeyRange> {
    keys.ranges().iter().map(|range| range.intersect(KeyRange::ORDERED)).filter(|range| !range.is_empty())
}

/// The least range that holds the set's numbers.
pub(crate) fn hull(keys: &KeySet) -> KeyRange {
    match (ordered(keys).next(), ordered(keys).next_back()) {
        (Some(first), Some(last)) => KeyRange::new(first.low, last.high),
        _ => EMPTY,
    }
}

pub(super) const EMPTY: KeyRange = KeyRange::new(1, 0);

/// The key of a range, which is not empty, that is closest to `key`.
pub(super) fn closest(range: KeyRange, key: Key) -> Key {
    key.max(range.low).min(range.high)
}

/// The range from `low` to `high`, with each end limited to `±ENDLESS`.
pub(super) fn clamped(low: Key, high: Key) -> KeyRange {
    KeyRange::new(low.clamp(-ENDLESS, ENDLESS), high.clamp(-ENDLESS, ENDLESS))
}

pub(crate) fn is_bounded(range: KeyRange) -> bool {
    -ENDLESS < range.low && range.high < ENDLESS
}

/// Whether `inner` is a subset of `outer`.
pub(super) fn covers(outer: KeyRange, inner: KeyRange) -> bool {
    inner.is_empty() || (outer.low <= inner.low && inner.high <= outer.high)
}

/// The number, if the range holds exactly one.
pub(super) fn only_key(range: KeyRange) -> Option<Key> {
    (range.low == range.high && is_bounded(range)).then_some(range.low)
}

/// The greatest absolute value.
pub(super) fn magnitude(range: KeyRange) -> Key {
    range.high.max(-range.low)
}

/// The least range that holds both.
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

/// Interval addition. An unbounded end stays unbounded.
pub(super) fn sum(a: KeyRange, b: KeyRange) -> KeyRange {
    if a.is_empty() || b.is_empty() {
        return EMPTY;
    }
    clamped(
        if a.low.min(b.low) == -ENDLESS { -ENDLESS } else { a.low + b.low },
        if a.high.max(b.high) == ENDLESS { ENDLESS } else { a.high + b.high },
    )
}

/// The range of an operation that is monotone in each operand, and so has its extremes at the four corners.
pub(super) fn corners(a: KeyRange, b: KeyRange, apply: impl Fn(Key, Key) -> Key) -> KeyRange {
    if a.is_empty() || b.is_empty() {
        return EMPTY;
    }
    let [p, q, r, s] = [apply(a.low, b.low), apply(a.low, b.high), apply(a.high, b.low), apply(a.high, b.high)];
    clamped(p.min(q).min(r).min(s), p.max(q).max(r).max(s))
}

/// The values of `left - right` at which `left relation right` has this truth value. The second range may be empty.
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
pub(super) struct KnownBits {
    pub zeros: i128,
    pub ones: i128,
}

impl KnownBits {
    pub(super) fn of(value: i128) -> Self {
        Self { zeros: !value, ones: value }
    }

    /// The mask of the bits that are known.
    pub(super) fn known(self) -> i128 {
        self.zeros | self.ones
    }

    /// What is known of the bitwise complement.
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
        // Set the lowest clear bit that may be set, at or above the highest wrong one, and make the rest least.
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
