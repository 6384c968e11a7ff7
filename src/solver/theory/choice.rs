//! Picks, from a set of keys, the value that a person would write in a test.
//!
//! A value on a *boundary* of a constraint comes first, such as 11 for `x > 10`, and otherwise the one nearest to zero.
//! For floats a short decimal is preferred: `x > 1.5` gets 2, and not 1.5000000000000002. Keys are integers that number
//! a sort's values in order, so neighbouring floats differ by 1. Nothing here bears on a verdict.

use std::fmt::{self, Write};

use super::ranges::{closest, ordered};
use crate::ir::{Key, KeyRange, KeySet, Sort};

/// The finite ends of the set's ranges: the allowed keys next to which a comparison changes its value.
pub(super) fn boundaries(allowed: &KeySet) -> impl Iterator<Item = Key> {
    ordered(allowed).flat_map(|range| [range.low, range.high]).filter(|key| key.abs() < KeyRange::ORDERED.high)
}

/// Orders keys by their distance from `origin`, the higher one first.
fn distance(key: Key, origin: Key) -> (u128, bool) {
    (key.abs_diff(origin), key < origin)
}

/// The range that comes closest to `key`. None may be empty.
pub(super) fn closest_range(ranges: impl Iterator<Item = KeyRange>, key: Key) -> Option<KeyRange> {
    ranges.min_by_key(|&range| distance(closest(range, key), key))
}

/// The number nearest to zero, or NaN if the set has no number.
pub(crate) fn nearest_zero(keys: &KeySet) -> Key {
    if keys.contains(0) {
        return 0;
    }
    closest_range(ordered(keys), 0).map_or(KeyRange::NAN.low, |range| closest(range, 0))
}

/// Of the boundaries that are `attained`, the one nearest to zero.
pub(super) fn least_boundary(allowed: &KeySet, attained: impl Fn(Key) -> bool) -> Option<Key> {
    let mut least = None;
    for range in allowed.ranges() {
        for key in [range.low, range.high] {
            let is_nearer = least.is_none_or(|least| distance(key, 0) < distance(least, 0));
            if key.abs() < KeyRange::ORDERED.high && is_nearer && attained(key) {
                least = Some(key);
            }
        }
    }
    least
}

/// A key of `keys` that lies on a boundary of one of the `allowed` sets, trying the last set first. For a float it is
/// a readable value near that boundary.
pub(super) fn on_boundary<'a>(
    sort: Sort,
    keys: &KeySet,
    allowed: impl DoubleEndedIterator<Item = &'a KeySet>,
) -> Option<Key> {
    let key = allowed.rev().find_map(|set| least_boundary(set, |key| keys.contains(key)))?;
    if !sort.is_float() {
        return Some(key);
    }
    ordered(keys).find(|range| range.contains(key)).map(|range| readable(sort, range, key, 0))
}

/// An end of a range of floats if it looks like a constant, and otherwise a short decimal near it in the range.
///
/// Keys do not say whether `x > c` or `x >= c` made the end. It is taken for the constant when it has `margin`
/// digits fewer than its neighbour outside.
pub(super) fn readable(sort: Sort, range: KeyRange, end: Key, margin: usize) -> Key {
    let inward = if end == range.low { 1 } else { -1 };
    let (value, outside) = (sort.float_of(end), sort.float_of(end - inward));
    if end == 0 || range.low == range.high || (end != range.low && end != range.high) || !outside.is_finite() {
        return end;
    }
    if !value.is_finite() || digits(sort, value) + margin <= digits(sort, outside) {
        return end;
    }
    // Rust's own formatting gives the exponent, since `log10` may differ between platforms.
    let coarsest = match outside.abs() {
        0.0 | 1.0..1e6 => 0,
        _ => format!("{outside:e}").split_once('e').and_then(|(_, power)| power.parse().ok()).unwrap_or(0),
    };
    let multiples = (coarsest - 15..=coarsest).rev().flat_map(|power| {
        let steps = (outside / decimal(1.0, power) * inward as f64).floor();
        // The quotient is rounded, so the first multiple may still lie outside.
        [1.0, 2.0].map(|more| sort.float_key(decimal((steps + more) * inward as f64, power)))
    });
    let finite = sort.ordered_keys().high;
    multiples.into_iter().find(|&key| range.contains(key) && key.abs() < finite).unwrap_or(end)
}

/// The float nearest to a whole number times a power of ten.
fn decimal(whole: f64, power: i32) -> f64 {
    match power {
        0..=19 => whole * 10_u64.pow(power.unsigned_abs()) as f64,
        -19..0 => whole / 10_u64.pow(power.unsigned_abs()) as f64,
        _ => format!("{whole}e{power}").parse().unwrap_or(whole),
    }
}

/// How many significant digits it takes to write a finite float.
pub(super) fn digits(sort: Sort, value: f64) -> usize {
    /// Counts the digits before the exponent as they are formatted, so that no string is allocated.
    struct Counter {
        digits: usize,
        in_exponent: bool,
    }
    impl Write for Counter {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            for byte in text.bytes() {
                self.in_exponent |= byte == b'e';
                self.digits += usize::from(!self.in_exponent && byte.is_ascii_digit());
            }
            Ok(())
        }
    }
    let mut counter = Counter { digits: 0, in_exponent: value == 0.0 };
    // The counter never fails.
    let _ = if sort == Sort::F32 { write!(counter, "{:e}", value as f32) } else { write!(counter, "{value:e}") };
    counter.digits
}
