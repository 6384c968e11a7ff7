//! Local search: finds most solutions in a few steps, and proves nothing when it finds none.
//!
//! Each step takes a violated goal and tries the single changes that would mend it, after the propagation-based
//! search of Niemetz, Preiner and Biere.

mod invert;
mod polish;

use smallvec::SmallVec;

use self::invert::{Inverter, Move};
pub(super) use self::polish::{move_to_boundaries, simplify};
use super::Constraint;
use super::choice::{closest, closest_range, hull, ordered};
use super::problem::{Problem, Trial, Unknown};
use crate::ir::{ArithOp, Key, KeyRange, Op, Overflow, TermId, Val};
use crate::solver::Shortfall;
use crate::solver::budget::Budget;
use crate::support::rng::FastRng;

/// Terms that the short search may evaluate, counting one pass a step.
const DESCENT_WORK: u64 = 10_000_000;

/// Up to this step, the short search ignores the time limit.
const QUICK_STEPS: u64 = 64;

/// What the short search came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Found {
    Plain,
    /// A solution in which some value wraps.
    Wrapping,
    Nothing,
}

/// How far inputs are from a plain solution.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Faults {
    violated: usize,
    wrapped: usize,
}

impl Faults {
    fn of(problem: &Problem, trial: &mut Trial) -> Self {
        trial.evaluate(problem);
        Self {
            violated: problem.goals.iter().filter(|goal| !trial.meets(goal)).count(),
            wrapped: problem.cone.iter().filter(|&&term| wraps(problem, trial, term)).count(),
        }
    }

    /// The faults after a move, which is then taken back. The evaluator is left out of date.
    fn after(problem: &Problem, trial: &mut Trial, (position, key): Move) -> Self {
        let unknown = &problem.unknowns[position];
        let before = trial.inputs[unknown.var.index()];
        trial.set(unknown, key);
        let faults = Self::of(problem, trial);
        trial.inputs[unknown.var.index()] = before;
        faults
    }
}

/// Whether anything wraps on the trial's inputs.
pub(super) fn anything_wraps(problem: &Problem, trial: &mut Trial) -> bool {
    Faults::of(problem, trial).wrapped > 0
}

/// Whether the term's value is not the mathematical result.
fn wraps(problem: &Problem, trial: &Trial, term: TermId) -> bool {
    let int = |id| if let Val::Int(value) = trial.evaluator.value(id) { Some(*value) } else { None };
    let differs = || {
        let plain = match problem.terms[term].op {
            Op::Convert(Overflow::Wrap, a) => Some(int(a)?),
            Op::Neg(Overflow::Wrap, a) => int(a)?.checked_neg(),
            Op::Abs(Overflow::Wrap, a) => int(a)?.checked_abs(),
            Op::Arith(ArithOp::Add, Overflow::Wrap, a, b) => int(a)?.checked_add(int(b)?),
            Op::Arith(ArithOp::Sub, Overflow::Wrap, a, b) => int(a)?.checked_sub(int(b)?),
            Op::Arith(ArithOp::Mul, Overflow::Wrap, a, b) => int(a)?.checked_mul(int(b)?),
            Op::Arith(ArithOp::Shl, Overflow::Wrap, a, b) => int(a)?.checked_mul(1 << (int(b)? & 63)),
            _ => return None,
        };
        Some(plain != Some(int(term)?))
    };
    differs() == Some(true) && problem.terms[term].constant.is_none()
}

/// A few greedy steps from the starting values. Wrapping counts as a fault.
pub(super) fn descend(problem: &Problem, trial: &mut Trial, budget: &Budget) -> Result<Found, Shortfall> {
    trial.restart(problem);
    let mut faults = Faults::of(problem, trial);
    let mut wrapping = None;
    let mut visited = SmallVec::<[Move; 8]>::new();
    let mut moves = SmallVec::new();
    let steps = (2 * problem.goals.len() as u64 + 2).min(budget.scaled(DESCENT_WORK) / problem.cone.len() as u64 + 4);
    for step in 0..steps {
        if faults == Faults::default() {
            break;
        }
        if step < QUICK_STEPS { budget.check_quick() } else { budget.check() }?;
        let mut inverter = Inverter::new(problem, trial.evaluator, None);
        if let Some(goal) = problem.goals.iter().find(|goal| !trial.meets(goal)) {
            wish_for(&mut inverter, trial, goal);
        } else if let Some(&term) = problem.cone.iter().find(|&&term| wraps(problem, trial, term)) {
            wrapping.get_or_insert_with(|| trial.save(problem));
            inverter.wish(term, KeyRange::ORDERED);
        }
        moves.clear();
        inverter.moves(&mut moves);
        drop(inverter);
        // Returning to a recent value would go round in circles.
        moves.retain(|step| !visited.iter().rev().take(8).any(|left| left == step));
        let last = visited.last().map(|&(position, _)| position);
        let rank = |&(position, key): &Move| {
            let faults = Faults::after(problem, trial, (position, key));
            let undoes = faults.violated > 0 && last == Some(position);
            (undoes, faults, problem.unknowns[position].marked, key < 0, key.abs())
        };
        let best = if let [only] = moves[..] { Some(only) } else { moves.iter().copied().min_by_key(rank) };
        let Some((position, key)) = best else { break };
        visited.push((position, trial.key(&problem.unknowns[position])));
        trial.set(&problem.unknowns[position], key);
        faults = Faults::of(problem, trial);
    }
    Ok(match wrapping {
        _ if faults == Faults::default() => Found::Plain,
        Some(saved) => {
            trial.restore(problem, &saved);
            Found::Wrapping
        }
        None if faults.violated == 0 => Found::Wrapping,
        None => Found::Nothing,
    })
}

/// Up to `steps` steps, at the default effort, with random choices. Says whether it found a solution.
pub(super) fn wander(problem: &Problem, trial: &mut Trial, steps: u64, budget: &Budget) -> Result<bool, Shortfall> {
    let mut rng = FastRng::fast(0);
    let mut moves = SmallVec::new();
    for step in 0.. {
        if problem.unknowns.is_empty() || !budget.allows(step, steps)? {
            break;
        }
        if step % (16 + 4 * problem.goals.len() as u64) == 0 {
            trial.restart(problem);
        }
        trial.evaluate(problem);
        let violated: SmallVec<[_; 8]> = problem.goals.iter().filter(|goal| !trial.meets(goal)).collect();
        if violated.is_empty() {
            return Ok(true);
        }
        let goal = violated[rng.below(violated.len())];
        let mut inverter = Inverter::new(problem, trial.evaluator, Some(&mut rng));
        wish_for(&mut inverter, trial, goal);
        moves.clear();
        inverter.moves(&mut moves);
        drop(inverter);
        let ranked = moves.iter().map(|&step| (Faults::after(problem, trial, step).violated, rng.next_u64(), step));
        let (position, key) = match (ranked.min(), rng.below(8)) {
            (Some((0, _, best)), _) | (Some((_, _, best)), 3..) => best,
            (Some(_), 1..) => moves[rng.below(moves.len())],
            _ => {
                let position = rng.below(problem.unknowns.len());
                let unknown = &problem.unknowns[position];
                (position, random_key(&mut rng, unknown, trial.key(unknown)))
            }
        };
        trial.set(&problem.unknowns[position], key);
    }
    Ok(false)
}

/// Wishes for the allowed readings on each side of the present one.
fn wish_for(inverter: &mut Inverter, trial: &Trial, goal: &Constraint) {
    let reading = Some(trial.evaluator.quantity_value(goal.quantity)).filter(|&key| KeyRange::ORDERED.contains(key));
    let now = reading.unwrap_or(0);
    let below = ordered(&goal.allowed).rev().find(|range| range.high < now);
    let above = ordered(&goal.allowed).find(|range| range.high >= now);
    for special in [KeyRange::UNDEFINED, KeyRange::NAN] {
        if goal.allowed.contains(special.low) && below.or(above).is_none() {
            inverter.wish_reading(goal.quantity, special);
        }
    }
    for keys in below.into_iter().chain(above) {
        inverter.wish_reading(goal.quantity, keys);
    }
}

fn small_key(rng: &mut FastRng) -> Key {
    rng.below(17) as Key - 8
}

/// One of the unknown's keys: small, near `now`, extreme, or of any magnitude.
fn random_key(rng: &mut FastRng, unknown: &Unknown, now: Key) -> Key {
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
