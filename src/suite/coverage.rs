//! Finds, among tests at hand, one test or a pair that meets a requirement. No solver is involved.
//!
//! A *requirement* says what one test, or an independence pair, must show. A test is a `Witness`, whose *trace* has the
//! outcome and each condition's value unless it is skipped. In a pair, the test in which the condition is true is
//! called `high`, and the other `low`.

use smallvec::SmallVec;

use crate::ir::{ConditionId, Pair, Requirement, Trace, Witness};

/// The number of one test, or those of a pair with the condition true in the first.
pub(crate) type TestIndices = SmallVec<[usize; 2]>;

/// With this few tests on one side, trying each pair is quicker than splitting them.
const FEW: usize = 8;

/// The numbers of tests that meet the requirement, if there are any among these numbered tests.
pub(crate) fn tests_for<'w>(
    requirement: &Requirement,
    mut tests: impl Iterator<Item = (usize, &'w Witness)>,
) -> Option<TestIndices> {
    match requirement {
        Requirement::Single(single) => {
            tests.find(|(_, test)| single.is_met_by(test)).map(|(at, _)| TestIndices::from_slice(&[at]))
        }
        Requirement::Pair(pair) => {
            // By the condition's value, then by the outcome.
            let mut halves: [[Candidates<'_>; 2]; 2] = Default::default();
            for (number, Witness { trace, .. }) in tests {
                if let Some(side) = pair.side(trace) {
                    halves[usize::from(side)][usize::from(trace.outcome)].push((number, trace));
                }
            }
            let [[low_false, low_true], [high_false, high_true]] = halves;
            join(pair, high_true, low_false).or_else(|| join(pair, high_false, low_true))
        }
    }
}

/// The numbered tests that could be one half of a pair.
type Candidates<'w> = Vec<(usize, &'w Trace)>;

/// A test from each side that agree on the conditions that the pair keeps equal. Like a partitioned join, it splits
/// both sides on one such condition after another, so the time grows with the number of tests and not with its square.
fn join<'w>(pair: &Pair, high: Candidates<'w>, low: Candidates<'w>) -> Option<TestIndices> {
    let mut pending = vec![(high, low, 0)];
    while let Some((high, low, start)) = pending.pop() {
        let Some(conditions) = high.first().filter(|_| !low.is_empty()).map(|(_, trace)| trace.facts.len()) else {
            continue;
        };
        let next = (start..conditions).map(ConditionId::new).find(|id| pair.keeps_equal(*id));
        let Some(held) = next.filter(|_| high.len().min(low.len()) > FEW) else {
            let mut candidates = high.iter().flat_map(|high| low.iter().map(move |low| (high, low)));
            match candidates.find(|(high, low)| pair.is_met_by(high.1, low.1)) {
                Some((high, low)) => return Some(TestIndices::from_slice(&[high.0, low.0])),
                None => continue,
            }
        };
        let part = |half: &Candidates<'w>, keep: &dyn Fn(Option<bool>) -> bool| -> Candidates<'w> {
            half.iter().copied().filter(|(_, trace)| keep(trace.fact(held).shown())).collect()
        };
        for entry in [None, Some(false), Some(true)] {
            let high = part(&high, &|shown| shown == entry);
            if !high.is_empty() {
                let low = part(&low, &|shown| shown.is_none() || entry.is_none() || shown == entry);
                pending.push((high, low, held.index() + 1));
            }
        }
    }
    None
}
