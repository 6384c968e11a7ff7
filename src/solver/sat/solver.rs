//! The batsat solver, a CDCL solver derived from MiniSat, under a budget of conflicts.
//!
//! It is incremental: clauses stay between calls, and each call can have assumption literals of its own.

use std::cell::Cell;

use batsat::{Callbacks, ClauseKind, Solver, SolverInterface, SolverOpts, lbool};

use crate::solver::budget::Budget;
use crate::solver::shortfall::Shortfall;

pub(crate) use batsat::Lit;

/// Tells the solver when to give up: its conflicts are spent, the time is up, or the caller has cancelled.
struct Terminator {
    budget: Budget,
    conflicts_left: u64,
    polls: Cell<u32>,
    stopped: Cell<bool>,
}

impl Callbacks for Terminator {
    /// Counts conflicts, each of which learns one clause.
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
    solver: Box<Solver<Terminator>>,
    /// A buffer, so that adding a clause does not allocate.
    clause: Vec<Lit>,
    /// A literal that a unit clause makes true.
    pub(super) truth: Lit,
}

impl Sat {
    pub(crate) fn new(budget: &Budget) -> Self {
        Self::with_options(budget, SolverOpts::default())
    }

    /// A solver with random polarities and initial activities, so that its models vary with the seed `random`.
    pub(crate) fn randomised(budget: &Budget, random: u32) -> Self {
        // The solver's generator works modulo 2^31 - 1, and would stay at zero.
        let random_seed = f64::from(random % (i32::MAX as u32 - 1) + 1);
        Self::with_options(budget, SolverOpts { random_seed, rnd_pol: true, rnd_init_act: true, ..Default::default() })
    }

    fn with_options(budget: &Budget, options: SolverOpts) -> Self {
        let terminator =
            Terminator { budget: budget.clone(), conflicts_left: 0, polls: Cell::new(0), stopped: Cell::new(false) };
        let mut solver = Box::new(Solver::new(options, terminator));
        let truth = Lit::new(solver.new_var_default(), true);
        let mut sat = Self { solver, clause: Vec::new(), truth };
        sat.add([truth]);
        sat
    }

    /// Keeps the clauses, and takes the time limit of a later call.
    pub(crate) fn resume(&mut self, budget: &Budget) {
        self.solver.cb_mut().budget = budget.clone();
    }

    /// The positive literal of a new variable.
    pub(crate) fn fresh(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    pub(crate) fn add(&mut self, clause: impl IntoIterator<Item = Lit>) {
        self.clause.clear();
        self.clause.extend(clause);
        self.solver.add_clause_reuse(&mut self.clause);
    }

    /// Whether the clauses are satisfiable under the assumptions. The conflicts that it takes are subtracted from
    /// `conflicts`, and it fails when they run out.
    pub(crate) fn solve(&mut self, assumed: &[Lit], conflicts: &mut u64) -> Result<bool, Shortfall> {
        let terminator = self.solver.cb_mut();
        terminator.conflicts_left = conflicts.saturating_add(1);
        terminator.stopped.set(false);
        let answer = self.solver.solve_limited(assumed);
        let terminator = self.solver.cb();
        *conflicts = terminator.conflicts_left.saturating_sub(1);
        if answer == lbool::UNDEF {
            terminator.budget.check()?;
            return Err(Shortfall::Search);
        }
        Ok(answer == lbool::TRUE)
    }

    /// A measure of all the work done so far. It grows in step with the time taken, as conflicts alone do not.
    #[cfg(feature = "lustre")]
    pub(crate) fn propagations(&self) -> u64 {
        self.solver.num_propagations()
    }

    #[cfg(feature = "lustre")]
    pub(crate) fn variable_count(&self) -> u64 {
        self.solver.num_vars().into()
    }

    /// The literal's value in the model just found.
    pub(crate) fn value(&self, literal: Lit) -> bool {
        self.solver.value_lit(literal) == lbool::TRUE
    }

    /// Whether this assumption is in the unsat core of the refutation just found.
    pub(crate) fn in_unsat_core(&self, assumed: Lit) -> bool {
        self.solver.unsat_core_contains_var(assumed.var())
    }
}
