//! A region of the circuit's input space that gates narrow one by one, and that is never empty.
//!
//! It is a truth table while the circuit is small, otherwise a BDD, and a list of assumptions for the SAT solver
//! once a BDD has outgrown its budget.

mod implied;
mod table;
#[cfg(test)]
mod tests;

use biodivine_lib_bdd::Bdd;

use self::implied::Implied;
use self::table::Tables;
use super::budget::{Budget, Shortfall};
use super::circuit::{Circuit, Gate};
use super::diagrams::Diagrams;
use super::order::input_order;
use super::sat::{Sat, TseitinEncoding};

/// The nodes that a BDD may have for each input, and in any case. Past that the SAT solver is quicker.
const NODES_PER_INPUT: u64 = 12;
const NODES_AT_LEAST: u64 = 2_000;

/// Each gate of a conjunction costs a whole BDD operation, but all of them together only one call of the solver.
const LONGEST_FOR_DIAGRAMS: usize = 24;

const CONFLICTS: u64 = 100_000;

/// The circuit, with what its diagrams' order is taken from.
#[derive(Clone, Copy)]
pub(crate) struct Layout<'c> {
    pub circuit: &'c Circuit,
    pub groups: &'c [u32],
    pub roots: [Gate; 2],
}

enum Method {
    Tables(Tables),
    Large(Box<Large>),
}

pub(crate) struct Space<'b> {
    budget: &'b Budget,
    method: Option<Method>,
    /// The region is their conjunction.
    gates: Vec<Gate>,
}

impl<'b> Space<'b> {
    pub(crate) fn new(budget: &'b Budget) -> Self {
        Self { budget, method: None, gates: Vec::with_capacity(16) }
    }

    pub(crate) fn gates(&self) -> &[Gate] {
        &self.gates
    }

    /// Starts a region in which `base` and all of `gates` are true. If there is none, no region is open.
    pub(crate) fn open(&mut self, layout: Layout<'_>, base: Gate, gates: &[Gate]) -> Result<bool, Shortfall> {
        self.budget.check_quick()?;
        if !Tables::fit(layout.circuit) && !matches!(self.method, Some(Method::Large(_))) {
            self.method = Some(Method::Large(Box::new(Large::new(layout, self.budget))));
        }
        self.gates.clear();
        self.gates.push(base);
        gates.iter().for_each(|gate| self.gates.push(*gate));
        match self.method.get_or_insert_with(|| Method::Tables(Tables::new(layout.circuit))) {
            Method::Tables(tables) => {
                tables.reset();
                Ok(self.gates.iter().all(|gate| tables.admits(layout.circuit, *gate, true)))
            }
            Method::Large(large) => large.open(layout.circuit, &self.gates, self.budget),
        }
    }

    /// Whether the gate is true somewhere in the region. If so, and `keep` is set, the region shrinks to that part.
    #[inline]
    pub(crate) fn admits(&mut self, circuit: &Circuit, gate: Gate, keep: bool) -> Result<bool, Shortfall> {
        let admitted = match &mut self.method {
            Some(Method::Tables(tables)) => tables.admits(circuit, gate, keep),
            Some(Method::Large(large)) => large.admits(circuit, &self.gates, gate, keep, self.budget)?,
            None => false,
        };
        if admitted && keep {
            self.gates.push(gate);
        }
        Ok(admitted)
    }

    /// Replaces `values` by the value of each node at one point of the region.
    pub(crate) fn pick(&mut self, circuit: &Circuit, values: &mut Vec<bool>) {
        match &mut self.method {
            Some(Method::Tables(tables)) => tables.pick(circuit, values),
            Some(Method::Large(large)) => {
                if let (Some(diagrams), Some(region)) = (&large.diagrams, &large.region) {
                    diagrams.pick(region, &mut large.solution);
                }
                circuit.simulate(|input| large.solution[input], values);
            }
            None => {}
        }
    }
}

struct Large {
    implied: Implied,
    /// `None` once they have outgrown their budget.
    diagrams: Option<Diagrams>,
    /// `None` while the solver holds the region.
    region: Option<Bdd>,
    solver: Option<(Sat, TseitinEncoding)>,
    /// A point of the region, while the solver holds it or once one is picked.
    solution: Vec<bool>,
}

impl Large {
    #[inline(never)]
    fn new(layout: Layout<'_>, budget: &Budget) -> Self {
        let order = input_order(layout.circuit, layout.groups, &layout.roots);
        let largest = NODES_AT_LEAST.max(NODES_PER_INPUT * order.len() as u64);
        let diagrams = Diagrams::new(&order, largest, budget).ok();
        Self { implied: Implied::default(), diagrams, region: None, solver: None, solution: vec![false; order.len()] }
    }

    #[inline(never)]
    fn open(&mut self, circuit: &Circuit, gates: &[Gate], budget: &Budget) -> Result<bool, Shortfall> {
        self.implied.reset();
        for gate in gates {
            if self.implied.excludes(circuit, *gate) {
                return Ok(false);
            }
            self.implied.narrow(*gate);
        }
        self.region = self.diagrams.as_ref().filter(|_| gates.len() <= LONGEST_FOR_DIAGRAMS).map(Diagrams::everything);
        for gate in gates {
            self.region = self.narrowed(circuit, *gate);
        }
        match &self.region {
            Some(region) => Ok(!region.is_false()),
            None => self.solve(circuit, gates.iter(), true, budget),
        }
    }

    #[inline(never)]
    fn admits(
        &mut self,
        circuit: &Circuit,
        gates: &[Gate],
        gate: Gate,
        keep: bool,
        budget: &Budget,
    ) -> Result<bool, Shortfall> {
        budget.check_quick()?;
        if self.implied.excludes(circuit, gate) {
            return Ok(false);
        }
        let admitted = if self.implied.includes(gate) {
            true
        } else if let Some(narrowed) = self.narrowed(circuit, gate) {
            let admitted = !narrowed.is_false();
            if admitted && keep {
                self.region = Some(narrowed);
            }
            admitted
        } else {
            self.solve(circuit, gates.iter().chain([&gate]), keep, budget)?
        };
        if admitted && keep {
            self.implied.narrow(gate);
        }
        Ok(admitted)
    }

    /// The part of the region's BDD in which the gate is true. If that is too large, the solver takes over.
    fn narrowed(&mut self, circuit: &Circuit, gate: Gate) -> Option<Bdd> {
        let (diagrams, region) = (self.diagrams.as_mut()?, self.region.as_ref()?);
        let narrowed = diagrams.narrow(circuit, region, gate).ok();
        if narrowed.is_none() {
            diagrams.pick(region, &mut self.solution);
            (self.diagrams, self.region) = (None, None);
        }
        narrowed
    }

    fn solve<'g>(
        &mut self,
        circuit: &Circuit,
        gates: impl Iterator<Item = &'g Gate>,
        keep: bool,
        budget: &Budget,
    ) -> Result<bool, Shortfall> {
        let (sat, encoding) = self.solver.get_or_insert_with(|| (Sat::new(budget), TseitinEncoding::default()));
        let assumed: Vec<_> = gates.map(|gate| encoding.literal(sat, circuit, *gate)).collect();
        let satisfiable = sat.solve(&assumed, &mut budget.scaled(CONFLICTS))?;
        if satisfiable && keep {
            encoding.read_inputs(sat, circuit, &mut self.solution);
        }
        Ok(satisfiable)
    }
}
