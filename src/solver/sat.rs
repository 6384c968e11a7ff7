//! The SAT solver, under a budget of conflicts, and the translation of circuits into its clauses.

use std::cell::Cell;

use batsat::{Callbacks, ClauseKind, Solver, SolverInterface, SolverOpts, lbool};

use super::Shortfall;
use super::budget::Budget;
use super::circuit::{Circuit, Gate, Node};

pub(crate) use batsat::Lit;

struct Brake {
    budget: Budget,
    conflicts_left: u64,
    polls: Cell<u32>,
    stopped: Cell<bool>,
}

impl Callbacks for Brake {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        self.conflicts_left = self.conflicts_left.saturating_sub(matches!(kind, ClauseKind::Learnt).into());
    }

    fn stop(&self) -> bool {
        // The solver asks before every decision, which is too often to read a clock.
        self.polls.set(self.polls.get().wrapping_add(1));
        if self.polls.get().is_multiple_of(64) && self.budget.check().is_err() {
            self.stopped.set(true);
        }
        self.stopped.get() || self.conflicts_left == 0
    }
}

/// An incremental solver.
pub(crate) struct Sat {
    solver: Box<Solver<Brake>>,
    clause: Vec<Lit>,
    truth: Lit,
}

impl Sat {
    pub(crate) fn new(budget: &Budget) -> Self {
        Self::with_options(budget, SolverOpts::default())
    }

    /// A solver that guesses at random, so that its solutions vary with `random`.
    pub(crate) fn randomised(budget: &Budget, random: u32) -> Self {
        // The solver's generator works modulo 2^31 - 1, and would stay at zero.
        let random_seed = f64::from(random % (i32::MAX as u32 - 1) + 1);
        Self::with_options(budget, SolverOpts { random_seed, rnd_pol: true, rnd_init_act: true, ..Default::default() })
    }

    fn with_options(budget: &Budget, options: SolverOpts) -> Self {
        let brake = Brake { budget: budget.clone(), conflicts_left: 0, polls: Cell::new(0), stopped: Cell::new(false) };
        let mut solver = Box::new(Solver::new(options, brake));
        let truth = Lit::new(solver.new_var_default(), true);
        let mut sat = Self { solver, clause: Vec::new(), truth };
        sat.add([truth]);
        sat
    }

    pub(crate) fn fresh(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    pub(crate) fn add(&mut self, clause: impl IntoIterator<Item = Lit>) {
        self.clause.clear();
        self.clause.extend(clause);
        self.solver.add_clause_reuse(&mut self.clause);
    }

    /// Whether the clauses hold together with `assumed`. The conflicts that it takes are subtracted from `conflicts`.
    pub(crate) fn solve(&mut self, assumed: &[Lit], conflicts: &mut u64) -> Result<bool, Shortfall> {
        let brake = self.solver.cb_mut();
        brake.conflicts_left = conflicts.saturating_add(1);
        brake.stopped.set(false);
        let answer = self.solver.solve_limited(assumed);
        let brake = self.solver.cb();
        *conflicts = brake.conflicts_left.saturating_sub(1);
        if answer == lbool::UNDEF {
            brake.budget.check()?;
            return Err(Shortfall::Search);
        }
        Ok(answer == lbool::TRUE)
    }

    /// A measure of all the work done so far. It grows in step with the time taken, as conflicts alone do not.
    pub(crate) fn propagations(&self) -> u64 {
        self.solver.num_propagations()
    }

    pub(crate) fn variable_count(&self) -> u64 {
        self.solver.num_vars().into()
    }

    /// The literal's value in the solution just found.
    pub(crate) fn value(&self, literal: Lit) -> bool {
        self.solver.value_lit(literal) == lbool::TRUE
    }

    /// Whether the refutation just found uses this assumed literal.
    pub(crate) fn in_unsat_core(&self, assumed: Lit) -> bool {
        self.solver.unsat_core_contains_var(assumed.var())
    }
}

/// One copy of a circuit inside a solver. A gate is translated when first asked for, and the circuit may grow.
#[derive(Default)]
pub(crate) struct TseitinEncoding {
    literals: Vec<Option<Lit>>,
}

impl TseitinEncoding {
    /// A literal that equals the gate.
    pub(crate) fn literal(&mut self, sat: &mut Sat, circuit: &Circuit, gate: Gate) -> Lit {
        self.literals.resize(circuit.nodes().len(), None);
        if let Some(literal) = self.known(gate) {
            return literal;
        }
        let (mut pending, mut output) = (vec![gate.node()], sat.truth);
        while let Some(&index) = pending.last() {
            let node = circuit.nodes()[index];
            if let Some(missing) = node.operands().find(|operand| self.known(*operand).is_none()) {
                pending.push(missing.node());
                continue;
            }
            output = self.define(sat, node);
            self.literals[index] = Some(output);
            pending.pop();
        }
        output ^ gate.is_negated()
    }

    /// The gate's value in the solution just found. An input that nothing has asked for is false.
    pub(crate) fn value(&self, sat: &Sat, gate: Gate) -> bool {
        self.known(gate).map_or(gate.is_negated(), |literal| sat.value(literal))
    }

    /// Writes the value of each circuit input in the solution just found.
    pub(crate) fn read_inputs(&self, sat: &Sat, circuit: &Circuit, point: &mut [bool]) {
        for (index, node) in circuit.nodes().iter().enumerate() {
            if let Node::Input(input) = node {
                point[*input as usize] = self.value(sat, Gate::of_node(index));
            }
        }
    }

    /// The gate's literal, if it has been translated.
    pub(crate) fn known(&self, gate: Gate) -> Option<Lit> {
        self.literals.get(gate.node()).copied().flatten().map(|literal| literal ^ gate.is_negated())
    }

    fn define(&self, sat: &mut Sat, node: Node) -> Lit {
        let falsity = !sat.truth;
        if node == Node::False {
            return falsity;
        }
        let out = sat.fresh();
        let mut operands = node.operands().filter_map(|operand| self.known(operand));
        let [a, b, c] = std::array::from_fn(|_| operands.next().unwrap_or(falsity));
        let clauses: &[&[Lit]] = match node {
            Node::False | Node::Input(_) => &[],
            Node::And(..) => &[&[!out, a], &[!out, b], &[out, !a, !b]],
            Node::Xor(..) => &[&[!out, a, b], &[!out, !a, !b], &[out, !a, b], &[out, a, !b]],
            Node::Mux(..) => {
                &[&[!a, !b, out], &[!a, b, !out], &[a, !c, out], &[a, c, !out], &[!b, !c, out], &[b, c, !out]]
            }
        };
        for clause in clauses {
            sat.add(clause.iter().copied());
        }
        out
    }
}
