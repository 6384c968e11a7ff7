//! k-induction (Sheeran, Singh and Stålmarck, 2000), on many goals together.
//!
//! A *goal* is a gate that marks the bad states. It is unreachable if the first k steps from the initial state miss it
//! (the base case), and k steps from any state that miss it are never followed by one that meets it (the step case).
//! Each goal's step case also assumes that the others are missed, and a goal that fails is dropped until the rest hold
//! together. Paths are not required to be simple, so some unreachable goals have no proof at any k.

use super::solver::Meter;
use super::system::{Clause, TransitionSystem};
use super::unroll::Unrolling;
use crate::solver::{Gate, Lit, Shortfall};

/// Calls `proved` with the position of each goal that is refuted for some k up to `most`, and with that k. The `lemmas`
/// are invariants that the step case may assume.
pub(super) fn refute(
    system: &TransitionSystem,
    lemmas: &[Clause],
    most: usize,
    meter: &mut Meter<'_>,
    mut proved: impl FnMut(usize, usize),
) -> Result<(), Shortfall> {
    let lemmas = system.applicable(lemmas);
    let [mut base, mut step] = [true, false].map(|from_start| Unrolling::new(system.clone(), from_start, meter.budget));
    let mut open: Vec<usize> = (0..system.goals.len()).collect();
    let mut refuted: Vec<Gate> = Vec::new();
    for k in 0..=most {
        if k > 0 {
            base.require(k - 1, &[system.constraint]);
            drop_reached(&mut base, k - 1, &mut open, false, meter)?;
        }
        step.require(k, &[system.constraint]);
        for lemma in &lemmas {
            step.require(k, lemma);
        }
        for &goal in &refuted {
            step.require(k, &[!goal]);
        }
        let mut together = open.clone();
        drop_reached(&mut step, k, &mut together, true, meter)?;
        for &goal in &together {
            proved(goal, k);
            refuted.push(system.goals[goal]);
            for at in 0..=k {
                step.require(at, &[!system.goals[goal]]);
            }
        }
        open.retain(|goal| together.binary_search(goal).is_err());
        if open.is_empty() {
            break;
        }
    }
    Ok(())
}

/// Drops goals until none of the rest can be true at this step. With `missed_before`, none of the rest is true at an
/// earlier step either, so that each serves as a lemma for the others.
fn drop_reached(
    unrolling: &mut Unrolling,
    step: usize,
    goals: &mut Vec<usize>,
    missed_before: bool,
    meter: &mut Meter<'_>,
) -> Result<(), Shortfall> {
    while !goals.is_empty() {
        let mut literals = |step| -> Vec<Lit> {
            goals.iter().map(|&goal| unrolling.literal(step, unrolling.system.goals[goal])).collect()
        };
        let earlier = 0..if missed_before { step } else { 0 };
        let missed: Vec<Lit> = earlier.flat_map(&mut literals).map(|literal| !literal).collect();
        let now = literals(step);
        if !unrolling.solver.solve_any(&missed, now.iter().copied(), meter)? {
            break;
        }
        let mut reached = now.into_iter().map(|literal| unrolling.solver.sat.value(literal));
        goals.retain(|_| reached.next() == Some(false));
    }
    Ok(())
}
