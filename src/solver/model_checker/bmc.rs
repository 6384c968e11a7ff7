//! Bounded model checking (Biere, Cimatti, Clarke and Zhu, 1999), incrementally and for many goals at once.
//!
//! Each depth is exhausted before the next is unrolled, so every run is a shortest one to its goal. Abstract inputs are
//! forbidden, so every run is concrete. It never proves a goal unreachable.
//!
//! A *goal* is a gate to be made true, and a *run* has the inputs of each step from the initial state. An *abstract*
//! input stands for a value that the circuit cannot compute, so a run that uses one may be spurious.

use std::rc::Rc;

use super::outcome::Runs;
use super::solver::Meter;
use super::system::{Run, TransitionSystem};
use super::unroll::Unrolling;
use crate::solver::{Budget, Lit, Shortfall};

/// The most gates in an unrolling. The solver keeps some 400 bytes for a gate, so this is about 800 MB.
const GATES: u64 = 2_000_000;

/// The work for making a run reach one more goal at its last step.
const PACKING_WORK: u64 = 300_000;
/// The work for making as many of a run's inputs false as can be.
const QUIETING_WORK: u64 = 1_000_000;

pub(super) struct Bmc {
    unrolling: Unrolling,
    /// No goal that is still sought is reached in this many steps or fewer.
    pub depth: usize,
    runs: Runs,
}

impl Bmc {
    pub(super) fn new(system: &TransitionSystem, runs: Runs, budget: &Budget) -> Self {
        Self { unrolling: Unrolling::new(system.clone().concrete_only(), true, budget), depth: 0, runs }
    }

    /// Unrolls one more step, and calls `found` with each of the goals that it reaches and a run to that. After a
    /// shortfall it can be called again.
    pub(super) fn deepen(
        &mut self,
        goals: &[usize],
        meter: &mut Meter<'_>,
        mut found: impl FnMut(usize, Rc<Run>),
    ) -> Result<(), Shortfall> {
        let step = self.depth;
        let unrolling = &mut self.unrolling;
        if unrolling.size() > meter.budget.scaled(GATES).max(GATES / 10) {
            return Err(Shortfall::Memory);
        }
        unrolling.require(step, &[unrolling.system.constraint]);
        let mut open: Vec<(usize, Lit)> =
            goals.iter().map(|&goal| (goal, unrolling.literal(step, unrolling.system.goals[goal]))).collect();
        while unrolling.solver.solve_any(&[], open.iter().map(|(_, literal)| *literal), meter)? {
            let mut met: Vec<(usize, Lit)> = Vec::new();
            // If few runs are wanted, the goals that are met so far are kept while the solver looks for one more.
            let run = loop {
                met.extend(open.extract_if(.., |(_, literal)| unrolling.solver.sat.value(*literal)));
                let run = Rc::new(unrolling.run(step + 1));
                let kept: Vec<Lit> = met.iter().map(|(_, literal)| *literal).collect();
                let others = open.iter().map(|it| it.1);
                let meter = &mut Meter::new(meter.budget, PACKING_WORK);
                if self.runs != Runs::Few || unrolling.solver.solve_any(&kept, others, meter) != Ok(true) {
                    break run;
                }
            };
            for together in met.chunks(if self.runs == Runs::Separate { 1 } else { met.len() }) {
                let literals = together.iter().map(|(_, literal)| *literal);
                let quiet = (self.runs != Runs::Any).then(|| quiet_run(unrolling, step, literals, meter.budget));
                let run = quiet.flatten().map_or_else(|| run.clone(), Rc::new);
                for &(goal, _) in together {
                    found(goal, run.clone());
                }
            }
        }
        // These goals are now known to be false at this step, which prunes the deeper searches.
        for &(_, literal) in &open {
            unrolling.solver.sat.add([!literal]);
        }
        self.depth += 1;
        Ok(())
    }
}

/// A run to these goals in which most inputs are false, so that it is easy to read and does little else. All inputs are
/// assumed false, and one assumption of each unsat core is given up until the rest can hold.
fn quiet_run(unrolling: &mut Unrolling, step: usize, goals: impl Iterator<Item = Lit>, budget: &Budget) -> Option<Run> {
    let meter = &mut Meter::new(budget, QUIETING_WORK);
    let mut assumed = goals.collect::<Vec<Lit>>();
    let goals = assumed.len();
    assumed.extend(unrolling.free_inputs(step + 1).map(|input| !input));
    while !unrolling.solver.solve(&assumed, meter).ok()? {
        // The first input of the core is given up. It is a low bit, which keeps numbers small.
        let in_core = assumed[goals..].iter().position(|input| unrolling.solver.sat.in_unsat_core(*input))?;
        assumed.remove(goals + in_core);
    }
    Some(unrolling.run(step + 1))
}
