//! An incremental SAT solver over one circuit, and the meter that limits the work of every method.
//!
//! A gate is Tseitin-encoded when a query first reads it. Work is counted in propagations and not in time, so a search
//! gives up at the same point on any machine.

use crate::solver::{Budget, Circuit, Gate, Lit, Sat, Shortfall, TseitinEncoding};

/// The meter is read after this many conflicts, and then after half as many again each time.
const CONFLICTS_AT_A_TIME: u64 = 300;

/// What it costs to hand the solver one gate.
const GATE_WORK: u64 = 8;

/// This many gates are simulated in the time of one propagation.
pub(super) const GATES_PER_WORK: u64 = 32;

/// Work that may still be done. The unit is one propagation in the solver.
pub(super) struct Meter<'b> {
    pub budget: &'b Budget,
    pub left: u64,
}

impl<'b> Meter<'b> {
    /// `standard` is the allowance at the default effort, which the budget scales.
    pub(super) fn new(budget: &'b Budget, standard: u64) -> Self {
        Self { budget, left: budget.scaled(standard) }
    }

    /// Fails once the allowance is used up, or the budget is cancelled or out of time.
    pub(super) fn spend(&mut self, work: u64) -> Result<(), Shortfall> {
        self.budget.check()?;
        self.left = self.left.saturating_sub(work);
        if self.left == 0 { Err(Shortfall::Search) } else { Ok(()) }
    }
}

pub(super) struct Solver {
    pub sat: Sat,
    encoding: TseitinEncoding,
    /// The work that has been charged to a meter.
    charged: u64,
}

impl Solver {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { sat: Sat::new(budget), encoding: TseitinEncoding::default(), charged: 0 }
    }

    pub(super) fn literal(&mut self, circuit: &Circuit, gate: Gate) -> Lit {
        self.encoding.literal(&mut self.sat, circuit, gate)
    }

    /// Adds the clause that one of the gates is true, or else one of the literals.
    pub(super) fn add(&mut self, circuit: &Circuit, gates: &[Gate], literals: &[Lit]) {
        let clause: Vec<Lit> = gates.iter().map(|&gate| self.literal(circuit, gate)).collect();
        self.sat.add(clause.into_iter().chain(literals.iter().copied()));
    }

    /// The gate's value in the solution just found. A node that was never encoded counts as false.
    pub(super) fn value(&self, gate: Gate) -> bool {
        self.encoding.value(&self.sat, gate)
    }

    pub(super) fn has_seen(&self, gate: Gate) -> bool {
        self.encoding.known(gate).is_some()
    }

    /// The value of each input of the circuit in the solution just found.
    pub(super) fn inputs(&self, circuit: &Circuit) -> Vec<bool> {
        // In a cone of influence, input `n` is node `n + 1`.
        (1..=circuit.input_count()).map(|node| self.value(Gate::of_node(node))).collect()
    }

    /// Whether the assumptions can hold. It searches in bursts of conflicts, and charges the meter before each.
    pub(super) fn solve(&mut self, assumed: &[Lit], meter: &mut Meter<'_>) -> Result<bool, Shortfall> {
        let mut conflicts = CONFLICTS_AT_A_TIME;
        loop {
            let done = self.sat.propagations() + GATE_WORK * self.sat.variable_count();
            meter.spend(done - std::mem::replace(&mut self.charged, done) + 20 + self.sat.variable_count() / 16)?;
            match self.sat.solve(assumed, &mut conflicts.clone()) {
                Err(Shortfall::Search) => conflicts += conflicts / 2,
                answer => return answer,
            }
        }
    }

    /// Whether the assumptions can hold with at least one of `choices`.
    pub(super) fn solve_any(
        &mut self,
        assumed: &[Lit],
        choices: impl IntoIterator<Item = Lit>,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Shortfall> {
        let activation = self.sat.fresh();
        self.sat.add(choices.into_iter().chain([!activation]));
        let answer = self.solve(&[assumed, &[activation]].concat(), meter);
        self.sat.add([!activation]);
        answer
    }
}
