//! A breadth-first search of all states. With few inputs it settles counters and timers that are too deep for a solver.

use hashbrown::HashSet;

use super::simulate::Lanes;
use super::solver::{GATES_PER_WORK, Meter};
use super::system::{Run, System};
use crate::solver::Shortfall;

const MOST_INPUTS: usize = 10;

/// What it costs to keep a state.
const STATE_WORK: u64 = 16;

/// A shortest run to the slice's one goal, if there is any run. It may use guesses.
pub(super) fn search(system: &System, meter: &mut Meter<'_>) -> Result<Option<Run>, Shortfall> {
    let mut lanes = Lanes::new(system);
    let free = lanes.free.clone();
    if free.len() > MOST_INPUTS {
        return Err(Shortfall::Search);
    }
    let start = vec![0_u64; system.latches.len().div_ceil(64)];
    // Each state, with the one before it and the inputs between them.
    let (mut states, mut seen) = (vec![(start.clone(), 0, 0)], HashSet::<Vec<u64>>::from_iter([start]));
    let (mut at, choices) = (0, 1_usize << free.len());
    while let Some((state, ..)) = states.get(at).cloned() {
        for (place, latch) in system.latches.iter().enumerate() {
            lanes.set(latch.now.node(), (state[place / 64] >> (place % 64) & 1).wrapping_neg());
        }
        for first in (0..choices).step_by(64) {
            let count = choices.min(64);
            meter.spend(1 + (system.circuit.nodes().len() + count * system.latches.len()) as u64 / GATES_PER_WORK)?;
            for (place, &node) in free.iter().enumerate() {
                lanes.set(node, (0..count).map(|lane| (((first + lane) >> place & 1) as u64) << lane).sum());
            }
            let allowed = lanes.evaluate();
            for lane in (0..count).filter(|lane| allowed >> lane & 1 == 1) {
                if lanes.get(system.goals[0]) >> lane & 1 == 1 {
                    let back = |&(at, _): &(usize, usize)| (at > 0).then(|| (states[at].1, states[at].2));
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
                    states.push((next, at, first + lane));
                }
            }
        }
        at += 1;
    }
    Ok(None)
}

fn inputs(system: &System, free: &[usize], choice: usize) -> Vec<bool> {
    let mut inputs = vec![false; system.circuit.input_count()];
    free.iter().enumerate().for_each(|(place, node)| inputs[node - 1] = choice >> place & 1 == 1);
    inputs
}
