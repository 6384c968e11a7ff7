//! Explicit-state model checking: a breadth-first search that tries every input in every reachable state.
//!
//! It gives a shortest run or a proof, and needs no SAT solver. With few inputs it settles counters and timers that are
//! too deep for BMC and IC3.

use hashbrown::HashSet;

use super::simulate::ParallelSimulator;
use super::solver::{GATES_PER_WORK, Meter};
use super::system::{Run, TransitionSystem};
use crate::solver::Shortfall;

/// Each state is expanded with all values of the inputs, so a system with more input bits is not tried.
const MOST_INPUTS: usize = 10;

/// The work that is charged for keeping a state.
const STATE_WORK: u64 = 16;

/// A reachable state, and how the search first came to it.
struct Visited {
    /// One bit for each latch.
    state: Vec<u64>,
    /// The position of the state before it. The initial state is at 0.
    parent: usize,
    /// The inputs of the step from there, one bit for each free input.
    choice: usize,
}

/// A shortest run to the system's one goal, or `None` if no reachable state meets it. The goal is a gate to be made
/// true. The run may use abstract inputs, which over-approximate, and so may be spurious. The system must be a cone of
/// influence, in which input `n` is node `n + 1`.
pub(super) fn search(system: &TransitionSystem, meter: &mut Meter<'_>) -> Result<Option<Run>, Shortfall> {
    let mut lanes = ParallelSimulator::new(system);
    let free = lanes.free.clone();
    if free.len() > MOST_INPUTS {
        return Err(Shortfall::Search);
    }
    let start = vec![0_u64; system.latches.len().div_ceil(64)];

    let mut states = vec![Visited { state: start.clone(), parent: 0, choice: 0 }];
    let mut seen = HashSet::<Vec<u64>>::from_iter([start]);
    let mut at = 0;
    let choices = 1_usize << free.len();
    while let Some(state) = states.get(at).map(|visited| visited.state.clone()) {
        for (place, latch) in system.latches.iter().enumerate() {
            lanes.set(latch.now.node(), (state[place / 64] >> (place % 64) & 1).wrapping_neg());
        }
        // The simulator tries 64 values of the inputs at once, one in each lane.
        for first in (0..choices).step_by(64) {
            let count = choices.min(64);
            meter.spend(1 + (system.circuit.nodes().len() + count * system.latches.len()) as u64 / GATES_PER_WORK)?;
            for (place, &node) in free.iter().enumerate() {
                lanes.set(node, (0..count).map(|lane| (((first + lane) >> place & 1) as u64) << lane).sum());
            }
            let allowed = lanes.evaluate();
            for lane in (0..count).filter(|lane| allowed >> lane & 1 == 1) {
                if lanes.get(system.goals[0]) >> lane & 1 == 1 {
                    let back = |&(at, _): &(usize, usize)| (at > 0).then(|| (states[at].parent, states[at].choice));
                    let steps = std::iter::successors(Some((at, first + lane)), back);
                    let mut run: Run = steps.map(|(_, choice)| inputs(system, &free, choice)).collect();
                    run.reverse();
                    return Ok(Some(run));
                }
                let mut next = vec![0; state.len()];
                for (place, latch) in system.latches.iter().enumerate() {
                    next[place / 64] |= (lanes.get(latch.next) >> lane & 1) << (place % 64);
                }
                if !seen.contains(&next) {
                    meter.spend(STATE_WORK + next.len() as u64)?;
                    seen.insert(next.clone());
                    states.push(Visited { state: next, parent: at, choice: first + lane });
                }
            }
        }
        at += 1;
    }
    Ok(None)
}

/// One step of a run, in which the `free` input nodes have the bits of `choice`.
fn inputs(system: &TransitionSystem, free: &[usize], choice: usize) -> Vec<bool> {
    let mut inputs = vec![false; system.circuit.input_count()];
    for (place, node) in free.iter().enumerate() {
        inputs[node - 1] = choice >> place & 1 == 1;
    }
    inputs
}
