//! Bit-blasts all the terms of a problem, each no wider than its interval needs, within a budget of gates.
//!
//! A *problem* is a conjunction of constraints. Its `cone` lists the terms that they read, operands first, and its
//! `unknowns` are the variables, each with its allowed values in `keys`.

use super::blaster::{BitBlaster, Signal};
use crate::ir::Op;
use crate::solver::aig::{Circuit, Gate};
use crate::solver::budget::Budget;
use crate::solver::shortfall::Shortfall;
use crate::solver::theory::bounds::BoundsTable;
use crate::solver::theory::problem::Problem;
use crate::solver::theory::ranges::is_bounded;

/// The gates that one circuit may have. The solver keeps some 400 bytes for each, so this is about 200 MB.
const GATES: u64 = 500_000;

/// The circuit of the problem's terms, whose `facts` keep the variables in their domains. A float variable uses only
/// its highest `fraction_bits` bits of fraction, unless it starts on a boundary, which may need them all.
pub(super) fn translate<'p>(
    problem: &Problem<'p>,
    bounds: &BoundsTable,
    fraction_bits: usize,
    budget: &Budget,
) -> Result<BitBlaster<'p>, Shortfall> {
    let mut blaster = BitBlaster::new(problem.terms, Circuit::new());
    for &id in &problem.cone {
        budget.check()?;
        let room = budget.scaled(GATES).max(GATES / 10).saturating_sub(blaster.circuit.nodes().len() as u64);
        if blaster.gates_for(id) >= room {
            return Err(Shortfall::Memory);
        }
        let (mut signal, defined) = if let Op::Var(_) = problem.terms[id].op {
            let unknown = &problem.unknowns[problem.position(id)];
            let fraction_bits = if unknown.starts_on_boundary { usize::MAX } else { fraction_bits };
            let (signal, inside) = blaster.variable(unknown.sort, &unknown.keys, fraction_bits);
            blaster.facts.push(inside);
            (signal, Gate::TRUE)
        } else {
            blaster.translate(id)
        };
        if let Signal::Int(word) = &mut signal
            && is_bounded(bounds[id].range)
        {
            *word = word.narrowed(bounds[id].range);
        }
        blaster.set(id, signal, if bounds[id].undefined { defined } else { Gate::TRUE });
    }
    Ok(blaster)
}
