//! Interval branch and prune: bisects the variables' ranges, and drops each box in which interval arithmetic shows that
//! some constraint fails.
//!
//! It finds solutions by trying a point of each box, and refutes the problem if no box is left. The ranges are of keys,
//! which number the floats in order, so bisection ends at single values. Rounding is monotone, so this pins down float
//! arithmetic on one variable in about as many steps as a key has bits.
//!
//! The problem's *goals* are its constraints, and its *unknowns* their variables. The *trial* receives the solution.

use smallvec::SmallVec;

use super::bounds::{Bounds, BoundsTable};
use super::problem::{Outcome, Problem, Trial};
use super::ranges::{closest, hull, is_bounded};
use crate::ir::{KeyRange, Number};
use crate::solver::budget::Budget;
use crate::solver::shortfall::Shortfall;

/// With more variables than this, the boxes along a boundary are too many.
const VARIABLES: usize = 4;

/// How many times the bounds of one term may be computed, in all.
const WORK: u64 = 30_000;

/// For each unknown, a range of numbers, or NaN alone.
type IntervalBox = SmallVec<[KeyRange; VARIABLES]>;

pub(super) fn solve(problem: &Problem, trial: &mut Trial, budget: &Budget) -> Result<Outcome, Shortfall> {
    let unknowns = &problem.unknowns;
    if unknowns.len() > VARIABLES || unknowns.iter().any(|unknown| !is_bounded(hull(&unknown.keys))) {
        return Ok(Outcome::Open);
    }
    let mut open = vec![IntervalBox::new()];
    for unknown in unknowns {
        let nan = unknown.keys.contains(KeyRange::NAN.low).then_some(KeyRange::NAN);
        let parts = || nan.into_iter().chain([hull(&unknown.keys)]).filter(|part| !part.is_empty());
        let extended = |current: &IntervalBox, part| current.iter().copied().chain([part]).collect();
        open = open.iter().flat_map(|current| parts().map(move |part| extended(current, part))).collect();
    }
    let mut bounds = BoundsTable::default();
    let mut spent = 0;
    while budget.allows(spent, WORK)? {
        spent += problem.cone.len() as u64;
        let Some(current) = open.pop() else { break };
        bounds.update(problem, |position| {
            let range = current[position];
            Bounds::of_keys(unknowns[position].sort, range.intersect(KeyRange::ORDERED), range == KeyRange::NAN)
        });
        if !problem.goals.iter().all(|goal| bounds.admits(goal)) {
            continue;
        }
        for (unknown, &range) in unknowns.iter().zip(&current) {
            trial.set(unknown, closest(range, unknown.start));
        }
        let widest = (0..current.len()).max_by_key(|&position| current[position].high - current[position].low);
        let Some(position) = widest.filter(|&position| current[position].low < current[position].high) else {
            if solves_with_some_zeros(problem, trial) {
                return Ok(Outcome::Solved);
            }
            continue;
        };
        if trial.solves(problem) {
            return Ok(Outcome::Solved);
        }
        let (KeyRange { low, high }, unknown) = (current[position], &unknowns[position]);
        let middle = (low + high) >> 1;
        let mut halves = [KeyRange::new(low, middle), KeyRange::new(middle + 1, high)];
        // The half with the starting value is pushed last, and so is searched first.
        if unknown.start <= middle {
            halves.reverse();
        }
        for half in halves {
            let mut keys = unknown.keys.clone();
            let mut part = current.clone();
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
