//! Translates a problem into a circuit.

use super::signals::{BitBlaster, Signal};
use crate::ir::Op;
use crate::solver::Shortfall;
use crate::solver::budget::Budget;
use crate::solver::circuit::{Circuit, Gate};
use crate::solver::theory::bounds::BoundsTable;
use crate::solver::theory::problem::Problem;
use crate::solver::theory::ranges::is_bounded;

/// The solver keeps some 400 bytes for a gate, so this is about 200 MB.
const GATES: u64 = 500_000;

/// The signals of the problem's terms, with the domains among the facts. A float input uses `digits` fraction bits,
/// unless its start is a boundary.
pub(super) fn translate<'p>(
    problem: &Problem<'p>,
    bounds: &BoundsTable,
    digits: usize,
    budget: &Budget,
) -> Result<BitBlaster<'p>, Shortfall> {
    let mut signals = BitBlaster::new(problem.terms, Circuit::new());
    for &id in &problem.cone {
        budget.check()?;
        let room = budget.scaled(GATES).max(GATES / 10).saturating_sub(signals.circuit.nodes().len() as u64);
        if signals.gates_for(id) >= room {
            return Err(Shortfall::Memory);
        }
        let (mut signal, defined) = if let Op::Var(_) = problem.terms[id].op {
            let unknown = &problem.unknowns[problem.position(id)];
            let digits = if unknown.marked { usize::MAX } else { digits };
            let (signal, inside) = signals.variable(unknown.sort, &unknown.keys, digits);
            signals.facts.push(inside);
            (signal, Gate::TRUE)
        } else {
            signals.translate(id)
        };
        if let Signal::Int(word) = &mut signal
            && is_bounded(bounds[id].range)
        {
            *word = word.narrowed(bounds[id].range);
        }
        signals.set(id, signal, if bounds[id].undefined { defined } else { Gate::TRUE });
    }
    Ok(signals)
}
