//! Branch and prune: halves the variables' ranges, and drops each box in which the bounds exclude a goal.
//!
//! Rounding is monotone, so this pins down float arithmetic on one variable in about as many steps as a key has bits.

use smallvec::SmallVec;

use super::bounds::{Bounds, BoundsTable};
use super::choice::{closest, hull};
use super::problem::{Outcome, Problem, Trial};
use super::ranges::is_bounded;
use crate::ir::{KeyRange, Number};
use crate::solver::Shortfall;
use crate::solver::budget::Budget;

/// With more variables than this, the boxes along a boundary are too many.
const VARIABLES: usize = 4;

/// Terms whose bounds may be computed.
const WORK: u64 = 30_000;

/// For each unknown, a range of numbers or NaN alone.
type Region = SmallVec<[KeyRange; VARIABLES]>;

pub(super) fn solve(problem: &Problem, trial: &mut Trial, budget: &Budget) -> Result<Outcome, Shortfall> {
    let unknowns = &problem.unknowns;
    if unknowns.len() > VARIABLES || unknowns.iter().any(|unknown| !is_bounded(hull(&unknown.keys))) {
        return Ok(Outcome::Open);
    }
    let mut open = vec![Region::new()];
    for unknown in unknowns {
        let nan = unknown.keys.contains(KeyRange::NAN.low).then_some(KeyRange::NAN);
        let parts = || nan.into_iter().chain([hull(&unknown.keys)]).filter(|part| !part.is_empty());
        let extended = |region: &Region, part| region.iter().copied().chain([part]).collect();
        open = open.iter().flat_map(|region| parts().map(move |part| extended(region, part))).collect();
    }
    let mut bounds = BoundsTable::default();
    let mut spent = 0;
    while budget.allows(spent, WORK)? {
        spent += problem.cone.len() as u64;
        let Some(region) = open.pop() else { break };
        bounds.update(problem, |position| {
            let range = region[position];
            Bounds::of_keys(unknowns[position].sort, range.intersect(KeyRange::ORDERED), range == KeyRange::NAN)
        });
        if !problem.goals.iter().all(|goal| bounds.admits(goal)) {
            continue;
        }
        for (unknown, &range) in unknowns.iter().zip(&region) {
            trial.set(unknown, closest(range, unknown.start));
        }
        let widest = (0..region.len()).max_by_key(|&position| region[position].high - region[position].low);
        let Some(position) = widest.filter(|&position| region[position].low < region[position].high) else {
            if solves_with_some_zeros(problem, trial) {
                return Ok(Outcome::Solved);
            }
            continue;
        };
        if trial.solves(problem) {
            return Ok(Outcome::Solved);
        }
        let (KeyRange { low, high }, unknown) = (region[position], &unknowns[position]);
        let middle = (low + high) >> 1;
        let mut halves = [KeyRange::new(low, middle), KeyRange::new(middle + 1, high)];
        if unknown.start <= middle {
            halves.reverse();
        }
        for half in halves {
            let (mut keys, mut part) = (unknown.keys.clone(), region.clone());
            keys.keep(half);
            part[position] = hull(&keys);
            open.extend((!keys.is_empty()).then_some(part));
        }
    }
    Ok(if open.is_empty() { Outcome::Refuted } else { Outcome::Open })
}

/// Whether the trial is a solution for some choice of signs for its zeros, which keys do not tell apart.
fn solves_with_some_zeros(problem: &Problem, trial: &mut Trial) -> bool {
    let is_zero = |place: &usize| trial.inputs[*place] == Number::Float(0.0);
    let zeros: SmallVec<[usize; VARIABLES]> =
        problem.unknowns.iter().map(|unknown| unknown.var.index()).filter(is_zero).collect();
    (0..1 << zeros.len()).any(|signs| {
        for (bit, &place) in zeros.iter().enumerate() {
            trial.inputs[place] = Number::Float(if signs >> bit & 1 == 1 { -0.0 } else { 0.0 });
        }
        trial.solves(problem)
    })
}
