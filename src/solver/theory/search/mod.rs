//! Propagation-based local search (after Niemetz, Preiner and Biere, 2016). It finds most solutions in a few steps, and
//! proves nothing when it finds none.
//!
//! Each step takes a violated constraint, propagates a target value down its term to get changes of single variables
//! that would mend it, and makes the best of those *moves*. For `x + y == 10` at `x = 0, y = 3` the moves are `x = 7`
//! and `y = 10`. A solution is *plain* if no integer wraps in it, and those are preferred, since they make better
//! tests.
//!
//! The problem's *goals* are its constraints, and its *unknowns* their variables, whose values are numbered in order by
//! integer *keys*. The *trial* holds the present values. Its *score* counts the violated goals and the wrapping, and is
//! zero for a plain solution.

mod invert;
mod polish;
mod random;
mod score;

use smallvec::SmallVec;

use self::invert::{Inverter, Move};
pub(super) use self::polish::{move_to_boundaries, simplify};
use self::random::random_key;
pub(super) use self::score::anything_wraps;
use self::score::{Score, wraps};
use super::constraint::Constraint;
use super::problem::{Problem, Trial};
use super::ranges::ordered;
use crate::ir::KeyRange;
use crate::solver::budget::Budget;
use crate::solver::shortfall::Shortfall;
use crate::support::rng::FastRng;

/// Terms that the short search may evaluate, counting one pass a step.
const DESCENT_WORK: u64 = 10_000_000;

/// Before this step the short search counts as a quick method, which may go on briefly after the time limit.
const QUICK_STEPS: u64 = 64;

/// What the short search came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Found {
    /// A solution in which nothing wraps.
    Plain,
    /// A solution in which some value wraps.
    Wrapping,
    Nothing,
}

/// The short search: a few greedy steps from the starting values. Once all constraints hold, it goes on to undo
/// wrapping.
pub(super) fn descend(problem: &Problem, trial: &mut Trial, budget: &Budget) -> Result<Found, Shortfall> {
    trial.restart(problem);
    let mut score = Score::of(problem, trial);
    let mut wrapping = None;
    let mut visited = SmallVec::<[Move; 8]>::new();
    let mut moves = SmallVec::new();
    let steps = (2 * problem.goals.len() as u64 + 2).min(budget.scaled(DESCENT_WORK) / problem.cone.len() as u64 + 4);
    for step in 0..steps {
        if score == Score::default() {
            break;
        }
        if step < QUICK_STEPS { budget.check_quick() } else { budget.check() }?;
        let mut inverter = Inverter::new(problem, trial.evaluator, None);
        if let Some(goal) = problem.goals.iter().find(|goal| !trial.meets(goal)) {
            aim_at_goal(&mut inverter, trial, goal);
        } else if let Some(&term) = problem.cone.iter().find(|&&term| wraps(problem, trial, term)) {
            wrapping.get_or_insert_with(|| trial.save(problem));
            inverter.aim(term, KeyRange::ORDERED);
        }
        moves.clear();
        inverter.moves(&mut moves);
        drop(inverter);
        // A short tabu list: returning to a recent value would go round in circles.
        moves.retain(|step| !visited.iter().rev().take(8).any(|left| left == step));
        let last = visited.last().map(|&(position, _)| position);
        let rank = |&(position, key): &Move| {
            let score = Score::after(problem, trial, (position, key));
            let undoes = score.violated > 0 && last == Some(position);
            (undoes, score, problem.unknowns[position].starts_on_boundary, key < 0, key.abs())
        };
        let best = if let [only] = moves[..] { Some(only) } else { moves.iter().copied().min_by_key(rank) };
        let Some((position, key)) = best else { break };
        visited.push((position, trial.key(&problem.unknowns[position])));
        trial.set(&problem.unknowns[position], key);
        score = Score::of(problem, trial);
    }
    Ok(match wrapping {
        _ if score == Score::default() => Found::Plain,
        Some(saved) => {
            trial.restore(problem, &saved);
            Found::Wrapping
        }
        None if score.violated == 0 => Found::Wrapping,
        None => Found::Nothing,
    })
}

/// The longer search, with random choices and restarts as in WalkSAT. It takes up to `steps` steps at the default
/// effort, and says whether it found a solution.
pub(super) fn random_walk(
    problem: &Problem,
    trial: &mut Trial,
    steps: u64,
    budget: &Budget,
) -> Result<bool, Shortfall> {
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
        aim_at_goal(&mut inverter, trial, goal);
        moves.clear();
        inverter.moves(&mut moves);
        drop(inverter);
        let ranked = moves.iter().map(|&step| (Score::after(problem, trial, step).violated, rng.next_u64(), step));
        // Take the best move if it solves the problem, and otherwise 5 times in 8; else any move, or a random value.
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

/// Aims the goal's quantity at the nearest allowed range on each side of its present value.
fn aim_at_goal(inverter: &mut Inverter, trial: &Trial, goal: &Constraint) {
    let value = Some(trial.evaluator.quantity_value(goal.quantity)).filter(|&key| KeyRange::ORDERED.contains(key));
    let now = value.unwrap_or(0);
    let below = ordered(&goal.allowed).rev().find(|range| range.high < now);
    let above = ordered(&goal.allowed).find(|range| range.high >= now);
    for special in [KeyRange::UNDEFINED, KeyRange::NAN] {
        if goal.allowed.contains(special.low) && below.or(above).is_none() {
            inverter.aim_quantity(goal.quantity, special);
        }
    }
    for keys in below.into_iter().chain(above) {
        inverter.aim_quantity(goal.quantity, keys);
    }
}
