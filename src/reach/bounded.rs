//! Bounded model checking, for many goals at once. Each depth is exhausted before the next, so runs are shortest.

use std::rc::Rc;

use super::solver::Meter;
use super::system::{Run, System};
use super::unroll::Unrolling;
use crate::symbolic::{Budget, Lit, Shortfall};

/// The solver keeps some 400 bytes for a gate, so this is about 800 MB.
const GATES: u64 = 2_000_000;

/// The work that making a run reach one more goal may take.
const PACKING_WORK: u64 = 300_000;

pub(super) struct Bounded {
    unrolling: Unrolling,
    /// No goal that is still sought is reached in this many steps.
    pub depth: usize,
    /// Whether a run takes on every other goal that fits. If not, each goal gets a run of its own.
    packs: bool,
}

impl Bounded {
    pub(super) fn new(system: &System, packs: bool, budget: &Budget) -> Self {
        Self { unrolling: Unrolling::new(system.clone().without_guesses(), true, budget), depth: 0, packs }
    }

    /// Finds a run for each of the goals that one more step reaches. It can be called again after a shortfall.
    pub(super) fn deepen(
        &mut self,
        goals: &[usize],
        meter: &mut Meter<'_>,
        mut found: impl FnMut(usize, Rc<Run>),
    ) -> Result<(), Shortfall> {
        let (step, unrolling) = (self.depth, &mut self.unrolling);
        if unrolling.size() > meter.budget.scaled(GATES).max(GATES / 10) {
            return Err(Shortfall::Memory);
        }
        unrolling.require(step, &[unrolling.system.constraint]);
        let mut open: Vec<(usize, Lit)> =
            goals.iter().map(|&goal| (goal, unrolling.literal(step, unrolling.system.goals[goal]))).collect();
        while unrolling.solver.solve_any(&[], open.iter().map(|(_, literal)| *literal), meter)? {
            let mut met: Vec<(usize, Lit)> = Vec::new();
            let run = loop {
                met.extend(open.extract_if(.., |(_, literal)| unrolling.solver.sat.value(*literal)));
                let run = Rc::new(unrolling.run(step + 1));
                let kept: Vec<Lit> = met.iter().map(|(_, literal)| *literal).collect();
                let (others, meter) = (open.iter().map(|it| it.1), &mut Meter::new(meter.budget, PACKING_WORK));
                if !self.packs || unrolling.solver.solve_any(&kept, others, meter) != Ok(true) {
                    break run;
                }
            };
            for (goal, literal) in met {
                found(goal, if self.packs { run.clone() } else { own_run(unrolling, step, literal, meter, &run) });
            }
        }
        open.iter().for_each(|&(_, literal)| unrolling.solver.sat.add([!literal]));
        self.depth += 1;
        Ok(())
    }
}

/// A run that is sought for this goal alone, with as few inputs true as a few tries give. Left to itself, the solver
/// would repeat its last solution.
fn own_run(unrolling: &mut Unrolling, step: usize, goal: Lit, meter: &Meter<'_>, known: &Rc<Run>) -> Rc<Run> {
    let meter = &mut Meter::new(meter.budget, 10 * PACKING_WORK);
    let mut assumed: Vec<Lit> = [goal].into_iter().chain(unrolling.free_inputs(step + 1).map(|input| !input)).collect();
    loop {
        match unrolling.solver.solve(&assumed, meter) {
            Ok(true) => return Rc::new(unrolling.run(step + 1)),
            Ok(false) => match assumed.iter().rposition(|input| unrolling.solver.sat.blames(*input)) {
                Some(at @ 1..) => drop(assumed.remove(at)),
                _ => return known.clone(),
            },
            Err(_) => return known.clone(),
        }
    }
}
