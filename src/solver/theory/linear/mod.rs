//! Solves a linear relaxation of the problem, and refines it by cases until a model replays or no case is left.
//!
//! It settles what bit-level search is slow at: residues, long chains of comparisons, and sums of wide variables.

mod cases;
mod form;
mod omega;
mod system;

use self::form::{Attempt, GaveUp, MOST_ROWS, Meter};
use self::omega::Omega;
use self::system::{Slot, System};
use super::bounds::BoundsTable;
use super::problem::{Outcome, Problem, Trial};
use crate::ir::KeyRange;
use crate::solver::budget::Budget;

/// Rows that may be visited for any problem, and further ones for each pair of goals: eliminating a chain visits
/// every row at each step.
const WORK: u64 = 30_000;
const PAIR_WORK: u64 = 4;
const MOST_WORK: u64 = 20_000_000;

/// With `plain`, only solutions in which nothing wraps count.
pub(super) fn solve(
    problem: &Problem,
    bounds: &BoundsTable,
    plain: bool,
    trial: &mut Trial,
    budget: &Budget,
) -> Outcome {
    let pairs = (problem.goals.len() as u64).pow(2);
    let mut meter = Meter::new(budget, (WORK + PAIR_WORK * pairs).min(MOST_WORK));
    let Ok(root) = System::new(problem, bounds, plain) else { return Outcome::Open };
    let (mut open, mut outcome) = (vec![root], Outcome::Refuted);
    while let Some(system) = open.pop() {
        if meter.spend(system.size()).is_err() || open.len() * system.size() > MOST_ROWS {
            return Outcome::Open;
        }
        match refine(system, trial, &mut meter) {
            Ok(None) => return Outcome::Solved,
            Ok(Some(cases)) => open.extend(cases.into_iter().rev()),
            Err(GaveUp) => outcome = Outcome::Open,
        }
    }
    outcome
}

/// The cases that remain of a system, or nothing if it led to a solution.
fn refine<'a, 'p>(
    system: System<'a, 'p>,
    trial: &mut Trial,
    meter: &mut Meter,
) -> Attempt<Option<Vec<System<'a, 'p>>>> {
    let mut omega = Omega { meter, preferred: &system.preferred, model: system.preferred.clone() };
    if !omega.solve(system.rows.clone(), 0)? {
        return Ok(Some(Vec::new()));
    }
    let (model, problem) = (omega.model, system.problem);
    for unknown in &problem.unknowns {
        let key = match system.slot(unknown.term) {
            Slot::Unread => unknown.start,
            Slot::Number(form) => form.value(&model)?,
            Slot::Nan => KeyRange::NAN.low,
        };
        trial.set(unknown, key);
    }
    if trial.solves(problem) {
        return Ok(None);
    }
    let broken = system.broken(&model, trial)?.ok_or(GaveUp)?;
    system.split(broken, &model).map(Some)
}
