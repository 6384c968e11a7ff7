//! Self-composition: several copies of a decision's circuit in one SAT solver, one for each test that is sought.
//!
//! Callers add clauses between the copies, such as "the outcomes of copies 0 and 1 differ". Solving is a lazy SMT loop:
//! the theory checks each copy's part of the model, and a lemma learnt from one copy is added to all.
//!
//! The *engine* holds the circuit, the theory solver and the lemmas learnt so far.

use crate::ir::Number;
use crate::solver::aig::Gate;
use crate::solver::engine::{Engine, SearchResult, TheoryCheck};
use crate::solver::sat::{Lit, Sat, TseitinEncoding};
use crate::solver::shortfall::Shortfall;

/// The models that the theory may fail to decide before the question is given up.
const MOST_UNDECIDED: usize = 12;

/// What checking one model with the theory is charged, in conflicts.
const ROUND_COST: u64 = 10;

/// Before this round the loop counts as a quick method, which may go on briefly after the time limit.
const QUICK_ROUNDS: usize = 64;

/// The part of the SAT solver's model that real inputs must reproduce. The theory is free to change the rest.
#[derive(Clone, Copy)]
pub(crate) struct Projection<'g> {
    /// How many of the copies, counted from the first, need inputs.
    pub copies: usize,
    /// Each of these gates that is true in a copy must be true on that copy's inputs.
    pub gates: &'g [Gate],
    /// Whether each evaluated condition must keep its value too.
    pub whole_vector: bool,
}

/// One copy of the circuit.
#[derive(Default)]
struct CircuitCopy {
    encoding: TseitinEncoding,
    /// How many of the engine's theory lemmas have been added for it.
    lemmas: usize,
}

/// The models that the theory could not decide in one call, and that are blocked so that others are tried.
struct Blocked {
    /// The assumption that activates the blocking clauses. A refutation is a proof only if its core lacks this.
    selector: Lit,
    /// What ran out on the first of them.
    shortfall: Shortfall,
    count: usize,
}

pub(crate) struct SelfComposition {
    pub sat: Sat,
    copies: Vec<CircuitCopy>,
}

impl SelfComposition {
    pub(crate) fn new(sat: Sat) -> Self {
        Self { sat, copies: Vec::new() }
    }

    /// Adds copies until there are `size`. Each is constrained to be a valid test.
    pub(crate) fn grow(&mut self, engine: &Engine<'_>, size: usize) {
        for copy in self.copies.len()..size {
            self.copies.push(CircuitCopy::default());
            let valid = self.literal(engine, copy, engine.valid);
            self.sat.add([valid]);
        }
    }

    /// The literal of a gate in one copy.
    pub(crate) fn literal(&mut self, engine: &Engine<'_>, copy: usize, gate: Gate) -> Lit {
        self.copies[copy].encoding.literal(&mut self.sat, &engine.circuit, gate)
    }

    /// Inputs for each copy, such that together they satisfy the clauses and `assumed`. The work is subtracted from
    /// `conflicts`.
    pub(crate) fn solve(
        &mut self,
        engine: &mut Engine<'_>,
        assumed: &[Lit],
        projection: Projection<'_>,
        conflicts: &mut u64,
    ) -> SearchResult<Vec<Vec<Number>>> {
        let mut assumed = assumed.to_vec();
        let mut blocked: Option<Blocked> = None;
        let mut point = vec![false; engine.circuit.input_count()];
        let mut rounds = 0;
        loop {
            rounds += 1;
            if rounds < QUICK_ROUNDS { engine.budget.check_quick() } else { engine.budget.check() }?;
            self.add_new_lemmas(engine);
            if !self.sat.solve(&assumed, conflicts)? {
                return match blocked {
                    Some(blocked) if self.sat.in_unsat_core(blocked.selector) => Err(blocked.shortfall),
                    _ => Ok(None),
                };
            }
            let mut found = Vec::new();
            let mut undecided = None;
            for CircuitCopy { encoding, .. } in &self.copies[..projection.copies] {
                encoding.read_inputs(&self.sat, &engine.circuit, &mut point);
                engine.set_model(&point);
                match engine.check_theory(projection.gates, projection.whole_vector) {
                    TheoryCheck::Inputs(inputs) => found.push(inputs),
                    TheoryCheck::Refuted => {}
                    TheoryCheck::Undecided(cube, shortfall) => undecided = Some((cube, shortfall)),
                }
            }
            if found.len() == projection.copies {
                return Ok(Some(found));
            }
            if let Some((cube, shortfall)) = undecided {
                let blocked = blocked.get_or_insert_with(|| {
                    let selector = self.sat.fresh();
                    assumed.push(selector);
                    Blocked { selector, shortfall, count: 0 }
                });
                blocked.count += 1;
                if blocked.count > MOST_UNDECIDED {
                    return Err(shortfall);
                }
                for copy in 0..projection.copies {
                    let chosen = self.literal(engine, copy, cube);
                    self.sat.add([!blocked.selector, !chosen]);
                }
            }
            *conflicts = conflicts.checked_sub(ROUND_COST).ok_or(Shortfall::Search)?;
        }
    }

    fn add_new_lemmas(&mut self, engine: &Engine<'_>) {
        for copy in &mut self.copies {
            for lemma in &engine.lemmas[copy.lemmas..] {
                let lemma = copy.encoding.literal(&mut self.sat, &engine.circuit, *lemma);
                self.sat.add([lemma]);
            }
            copy.lemmas = engine.lemmas.len();
        }
    }
}
