//! Random values for the local search, drawn with a bias to those that most often solve a constraint.
//!
//! An *unknown* is a variable to be solved for. Values are given as *keys*: integers themselves, or the ranks of
//! floats.

use crate::ir::{Key, KeyRange};
use crate::solver::theory::choice::closest_range;
use crate::solver::theory::problem::Unknown;
use crate::solver::theory::ranges::{closest, hull, ordered};
use crate::support::rng::FastRng;

/// A number from -8 to 8.
pub(super) fn small_key(rng: &mut FastRng) -> Key {
    rng.below(17) as Key - 8
}

/// The key of a value in the unknown's domain: small, near `now`, extreme, or of any magnitude.
pub(super) fn random_key(rng: &mut FastRng, unknown: &Unknown, now: Key) -> Key {
    let ends = hull(&unknown.keys);
    let wanted = match rng.below(8) {
        0 if unknown.keys.contains(KeyRange::NAN.low) => return KeyRange::NAN.low,
        0..=2 if unknown.sort.is_float() => unknown.sort.float_key(small_key(rng) as f64),
        0..=2 => small_key(rng),
        3 | 4 => now + small_key(rng),
        5 => [ends.low, ends.high][rng.below(2)] + small_key(rng) / 4,
        _ if unknown.sort.is_float() => (rng.next_u64() as i64).into(),
        _ => (rng.next_u64() as i64 >> rng.below(64)).into(),
    };
    closest_range(ordered(&unknown.keys), wanted).map_or(KeyRange::NAN.low, |range| closest(range, wanted))
}
