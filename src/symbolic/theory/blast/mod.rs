//! The last resort, which is complete: the problem as a circuit, for the SAT solver.

mod floats;
mod translate;
mod words;

use self::translate::{Signal, Translation};
use super::bounds::Table;
use super::choice::hull;
use super::problem::{Outcome, Problem, Trial, Unknown};
use super::ranges::{is_bounded, magnitude};
use crate::ir::KeyRange;
use crate::symbolic::Shortfall;
use crate::symbolic::budget::Budget;
use crate::symbolic::circuit::Gate;
use crate::symbolic::sat::{Encoding, Lit, Sat};

/// The limits, in bits, under which a solution is sought before any solution will do.
const SMALL_SIZES: [u32; 2] = [4, 12];

/// The conflicts for each of those tries.
const SMALL_CONFLICTS: u64 = 200;

/// A conflict costs one unit of work for each gate, and this many beside.
const CONFLICT_WORK: u64 = 4_000;

/// Solves the problem, and takes the work from `work`. A refutation clears `needed` for the goals that it does
/// not use.
pub(super) fn solve(
    problem: &Problem,
    bounds: &Table,
    trial: &mut Trial,
    budget: &Budget,
    work: &mut u64,
    needed: &mut [bool],
) -> Result<Outcome, Shortfall> {
    let mut translation = Translation::new(problem, bounds, budget)?;
    let goals: Vec<Gate> = problem.goals.iter().map(|goal| translation.holds(goal)).collect();
    let price = translation.circuit.nodes().len() as u64 + CONFLICT_WORK;
    let limits = SMALL_SIZES.map(|bits| {
        let each: Vec<Gate> =
            problem.unknowns.iter().map(|unknown| is_small(&mut translation, unknown, bits)).collect();
        translation.circuit.all(each)
    });

    let (mut sat, mut encoding) = (Sat::new(budget), Encoding::default());
    let mut literal = |sat: &mut Sat, gate| encoding.literal(sat, &translation.circuit, gate);
    for &fact in &translation.facts {
        let fact = literal(&mut sat, fact);
        sat.add([fact]);
    }
    let goals: Vec<Lit> = goals.into_iter().map(|goal| literal(&mut sat, goal)).collect();
    let limits = limits.map(|limit| Some(literal(&mut sat, limit)));

    for limit in limits.into_iter().chain([None]) {
        let allowed = if limit.is_some() { SMALL_CONFLICTS.min(*work / price / 4) } else { *work / price };
        let mut conflicts = allowed;
        let assumed: Vec<Lit> = goals.iter().copied().chain(limit).collect();
        let answer = sat.solve(&assumed, &mut conflicts);
        *work -= (allowed - conflicts) * price;
        match answer {
            Ok(true) => {
                for unknown in &problem.unknowns {
                    let value =
                        translation.signal(unknown.term).number(unknown.sort, |gate| encoding.value(&sat, gate));
                    trial.inputs[unknown.var.index()] = value;
                }
                let confirmed = trial.solves(problem);
                debug_assert!(confirmed, "the circuit and the evaluator disagree");
                return Ok(if confirmed { Outcome::Solved } else { Outcome::Open });
            }
            Ok(false) if limit.is_some_and(|limit| sat.blames(limit)) => {}
            // No word holds every value of an unbounded input.
            Ok(false) if problem.unknowns.iter().any(|unknown| !is_bounded(hull(&unknown.keys))) => break,
            Ok(false) => {
                needed.iter_mut().zip(goals).for_each(|(needed, goal)| *needed = sat.blames(goal));
                return Ok(Outcome::Refuted);
            }
            Err(Shortfall::Search) => {}
            Err(shortfall) => return Err(shortfall),
        }
    }
    Ok(Outcome::Open)
}

/// Whether an integer is within `bits` bits of its start, or a float is ordinary and has that many digits.
fn is_small(translation: &mut Translation, unknown: &Unknown, bits: u32) -> Gate {
    let signal = translation.signal(unknown.term).clone();
    let circuit = &mut translation.circuit;
    match signal {
        Signal::Int(_) if magnitude(hull(&unknown.keys)) < 1 << bits => Gate::TRUE,
        Signal::Int(word) => {
            circuit.within(&word, KeyRange::new(unknown.start - (1 << bits), unknown.start + (1 << bits)))
        }
        Signal::Float(_) if unknown.marked => Gate::TRUE,
        Signal::Float(float) => {
            let [least, most] =
                [1.0 / f64::from(1 << bits), f64::from(1 << bits)].map(|end| unknown.sort.float_key(end));
            let ordinary = circuit.within(&float.magnitude, KeyRange::new(least, most));
            let tail = float.format.fraction_bits - bits as usize;
            let long = circuit.any(float.magnitude.bits(0..tail));
            let nonzero = circuit.nonzero(&float.magnitude);
            let sized = circuit.or(ordinary, !nonzero);
            circuit.all([sized, !long, !float.nan])
        }
    }
}
