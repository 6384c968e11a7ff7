//! Finds the independence pairs between two lists of row classes, without trying each against each.
//!
//! Two classes make a pair if their outcomes differ and they agree on each *held* condition that both evaluate. This is
//! a partition join with wildcards: both lists are split on one held condition after another, and a class that skips
//! the condition goes to both sides. A hash filter first drops the classes that plainly have no partner, which spares
//! the splitting where pairs are rare.

use super::classes::{Classes, Set, Signature};

/// With this few candidates, trying each pair is quicker than splitting them.
const FEW_PAIRS: usize = 16;

/// Lists shorter than this are not worth the hash filter.
const FILTER_FROM: usize = if cfg!(test) { 4 } else { 256 };

/// Adds pairs of a class from each of the `sides` to `found`, until it has `limit` or there are no more. The pair's own
/// condition is true in the first side, `high`, and false in the second, `low`.
pub(super) fn join(classes: &Classes, held: &[u64], sides: [Vec<u32>; 2], limit: usize, found: &mut Vec<[usize; 2]>) {
    let signature = |class: &u32| classes.signature(*class as usize);
    let [mut high, mut low] = sides;
    if high.len().min(low.len()) >= FILTER_FROM {
        filter_by_hash(classes, held, &mut high, &mut low);
    }
    // Each entry is two lists that do not clash on any held condition before the one at `start`.
    let mut pending = vec![(high, low, 0)];
    while let Some((high, low, start)) = pending.pop().filter(|_| found.len() < limit) {
        let are_many = high.len().saturating_mul(low.len()) > FEW_PAIRS;
        let Some(condition) = are_many.then(|| first_clash(classes, held, &high, &low, start)).flatten() else {
            let all = high.iter().flat_map(|high| low.iter().map(move |low| (high, low)));
            let fitting = all.filter(|(high, low)| signature(high).fits(signature(low), held));
            found.extend(fitting.map(|(high, low)| [*high as usize, *low as usize]).take(limit - found.len()));
            continue;
        };
        let split = |side: &[u32]| {
            let mut parts: [Vec<u32>; 3] = Default::default();
            for class in side {
                parts[signature(class).shown(condition).map_or(2, usize::from)].push(*class);
            }
            parts
        };
        let [high_false, high_true, high_skips] = split(&high);
        let [mut low_false, mut low_true, low_skips] = split(&low);
        low_false.extend(&low_skips);
        low_true.extend(&low_skips);
        let parts = [(high_skips, low), (high_true, low_true), (high_false, low_false)].into_iter();
        let parts = parts.filter(|(high, low)| !high.is_empty() && !low.is_empty());
        pending.extend(parts.map(|(high, low)| (high, low, condition + 1)));
    }
}

/// The first held condition from `start` that is true in a class of one list and false in a class of the other.
fn first_clash(classes: &Classes, held: &[u64], high: &[u32], low: &[u32], start: usize) -> Option<usize> {
    (start / 64..held.len()).find_map(|at| {
        let seen = |side: &[u32]| {
            side.iter().map(|class| classes.signature(*class as usize)).fold((0, 0), |(truths, falsities), each| {
                (truths | each.values[at], falsities | (each.evaluated[at] & !each.values[at]))
            })
        };
        let (high_true, high_false) = seen(high);
        let (low_true, low_false) = seen(low);
        let clashes: u64 = held[at] & (high_true & low_false | high_false & low_true);
        (clashes != 0).then(|| 64 * at + clashes.trailing_zeros() as usize)
    })
}

/// Drops classes that can have no partner. Partners are equal on the held conditions that every class evaluates, so
/// they have the same hash of those.
fn filter_by_hash(classes: &Classes, held: &[u64], high: &mut Vec<u32>, low: &mut Vec<u32>) {
    let signature = |class: &u32| classes.signature(*class as usize);
    let mut common = held.to_vec();
    for each in high.iter().chain(low.iter()).map(signature) {
        for (common, evaluated) in common.iter_mut().zip(each.evaluated) {
            *common &= evaluated;
        }
    }
    let bits = (8 * high.len()).next_power_of_two().ilog2();
    let slot = |each: Signature<'_>| {
        let mix = |hash: u64, (values, common): (&u64, &u64)| {
            (hash.rotate_left(29) ^ values & common).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        (each.values.iter().zip(&common).fold(0, mix) >> (64 - bits)) as usize
    };
    let keep = |kept: &mut Vec<u32>, others: &[u32]| {
        let mut slots = Set::with_capacity(1 << bits);
        slots.extend(others.iter().map(signature).map(slot));
        kept.retain(|class| slots.contains(slot(signature(class))));
    };
    keep(low, high);
    keep(high, low);
}
