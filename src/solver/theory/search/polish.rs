//! Makes a solution of the theory a better test: with small, round values, and on the boundaries of its constraints.
//!
//! A change is kept only if its `Score` is no worse, so the result stays a solution, and no more of its operations wrap
//! around. Values are handled as keys: an integer is its own key, and a float's is its rank.

use smallvec::SmallVec;

use super::invert::{Inverter, Move};
use super::score::Score;
use crate::ir::{ArithOp, Key, KeyRange, Number, Op};
use crate::solver::theory::choice::{boundaries, digits};
use crate::solver::theory::constraint::Constraint;
use crate::solver::theory::problem::{Problem, Trial, Unknown};

/// A problem with more terms is not polished, since that evaluates every term for each goal and variable.
const LARGEST: usize = 256;

/// Brings each variable back to its starting value, or as near to that as is easily found.
pub(in crate::solver::theory) fn simplify(problem: &Problem, trial: &mut Trial) {
    if problem.cone.len() > LARGEST {
        return;
    }
    let mut score = Score::of(problem, trial);
    // One variable's change can make room for another's.
    for _ in 0..3 {
        let mut changed = false;
        for (position, unknown) in problem.unknowns.iter().enumerate() {
            let now = trial.inputs[unknown.var.index()];
            for key in simpler_keys(unknown, now).into_iter().filter(|&key| unknown.keys.contains(key)) {
                let after = Score::after(problem, trial, (position, key));
                if after <= score {
                    trial.set(unknown, key);
                    (score, changed) = (after, true);
                    break;
                }
            }
        }
        if !changed {
            break;
        }
    }
}

/// Keys that read better than `now`, the best first.
fn simpler_keys(unknown: &Unknown, now: Number) -> SmallVec<[Key; 32]> {
    let Unknown { sort, start, .. } = *unknown;
    let mut keys = SmallVec::new();
    match now {
        Number::Int(now) => {
            let far = (now - start).abs();
            let steps = [0, 1, -1, 2, -2, 3, -3, 4, -4].into_iter().filter(|step: &Key| step.abs() < far);
            keys.extend(steps.map(|step| start + step));
            // Dropping high bits keeps masks and residues of powers of two.
            keys.extend((2..64).step_by(2).map(|bits| now % (1 << bits)).filter(|key| (key - start).abs() < far));
            keys.extend((now < 0 && start >= 0).then_some(-now));
        }
        Number::Float(now) if now.to_bits() == sort.float_of(start).to_bits() => {}
        Number::Float(now) => {
            keys.push(start);
            let plain = [0.0, 1.0, -1.0, 2.0, -2.0, 0.5, -0.5, 10.0, -10.0, 100.0, -100.0];
            keys.extend(plain.into_iter().take_while(|&value| value != now).map(|value| sort.float_key(value)));
            let places = 0..if now.is_finite() { digits(sort, now).saturating_sub(1) } else { 0 };
            let rounded = places.filter_map(|places| format!("{now:.places$e}").parse().ok());
            keys.extend(rounded.map(|value| sort.float_key(value)));
        }
    }
    keys
}

/// Moves each goal's quantity onto a boundary, as `x + y` to 11 for `x + y > 10`, where changing one variable does that
/// and leaves more goals on their boundaries than before. The trial must have been evaluated.
pub(in crate::solver::theory) fn move_to_boundaries(problem: &Problem, trial: &mut Trial) {
    if problem.cone.len() > LARGEST {
        return;
    }
    let on_boundary = |trial: &Trial, goal: &Constraint| {
        let value = trial.evaluator.quantity_value(goal.quantity);
        boundaries(&goal.allowed).any(|key| key == value)
    };
    let count = |trial: &Trial| problem.goals.iter().filter(|goal| on_boundary(trial, goal)).count();
    // The boundary of a strict comparison of floats is no value to show a reader, and a mask's is seldom attained.
    let has_boundary = |goal: &&&Constraint| {
        let term = &problem.terms[goal.quantity.left];
        !term.sort.is_float() && !matches!(term.op, Op::Arith(ArithOp::BitAnd, ..))
    };
    for goal in problem.goals.iter().rev().filter(has_boundary) {
        let value = trial.evaluator.quantity_value(goal.quantity);
        let nearest = boundaries(&goal.allowed).min_by_key(|key| key.abs_diff(value));
        let Some(nearest) = nearest.filter(|&key| key != value) else { continue };
        let mut moves = SmallVec::new();
        let mut inverter = Inverter::new(problem, trial.evaluator, None);
        inverter.aim_quantity(goal.quantity, KeyRange::point(nearest));
        inverter.moves(&mut moves);
        drop(inverter);
        moves.retain(|&mut (position, _): &mut Move| {
            let unknown = &problem.unknowns[position];
            !unknown.starts_on_boundary || trial.key(unknown) != unknown.start
        });
        if moves.is_empty() {
            continue;
        }
        moves.sort_by_key(|&(_, key)| (key < 0, key.abs()));
        let (reached, score) = (count(trial), Score::of(problem, trial));
        let improves = |&step: &Move| Score::after(problem, trial, step) <= score && count(trial) > reached;
        if let Some((position, key)) = moves.into_iter().find(improves) {
            trial.set(&problem.unknowns[position], key);
        }
        trial.evaluate(problem);
    }
}
