//! Several tests sought at once: copies of the circuit in one SAT solver, between which callers add clauses.

use super::budget::Shortfall;
use super::circuit::Gate;
use super::engine::{Engine, Realised, SearchResult};
use super::sat::{Lit, Sat, TseitinEncoding};
use crate::ir::Number;

/// Solutions that the theory may fail to decide before the question is given up.
const DETOURS: usize = 12;

/// What checking one solution with the theory is charged, in conflicts.
const ROUND_COST: u64 = 10;

/// Up to this round, the time limit is ignored.
const QUICK_ROUNDS: usize = 64;

/// What the inputs found for each copy must keep of the solver's solution.
#[derive(Clone, Copy)]
pub(crate) struct Projection<'g> {
    /// How many of the copies need inputs.
    pub copies: usize,
    /// Those that are true in a copy stay true.
    pub gates: &'g [Gate],
    pub whole_vector: bool,
}

pub(crate) struct SelfComposition {
    pub sat: Sat,
    /// Each with the number of the engine's lemmas that it has been told.
    copies: Vec<(TseitinEncoding, usize)>,
}

impl SelfComposition {
    pub(crate) fn new(sat: Sat) -> Self {
        Self { sat, copies: Vec::new() }
    }

    /// Adds valid tests until there are `size`.
    pub(crate) fn grow(&mut self, engine: &Engine<'_>, size: usize) {
        for copy in self.copies.len()..size {
            self.copies.push((TseitinEncoding::default(), 0));
            let valid = self.literal(engine, copy, engine.valid);
            self.sat.add([valid]);
        }
    }

    pub(crate) fn literal(&mut self, engine: &Engine<'_>, copy: usize, gate: Gate) -> Lit {
        self.copies[copy].0.literal(&mut self.sat, &engine.circuit, gate)
    }

    /// Inputs for the copies that satisfy the clauses and `assumed`. The work is subtracted from `conflicts`.
    pub(crate) fn solve(
        &mut self,
        engine: &mut Engine<'_>,
        assumed: &[Lit],
        projection: Projection<'_>,
        conflicts: &mut u64,
    ) -> SearchResult<Vec<Vec<Number>>> {
        let mut assumed = assumed.to_vec();
        // Undecided choices are shut out under this literal, so that a refutation shows whether it rests on them.
        let mut detours: Option<(Lit, Shortfall, usize)> = None;
        let mut point = vec![false; engine.circuit.input_count()];
        let mut rounds = 0;
        loop {
            rounds += 1;
            if rounds < QUICK_ROUNDS { engine.budget.check_quick() } else { engine.budget.check() }?;
            self.teach_lemmas(engine);
            if !self.sat.solve(&assumed, conflicts)? {
                return detours
                    .filter(|(guard, ..)| self.sat.in_unsat_core(*guard))
                    .map_or(Ok(None), |(_, why, _)| Err(why));
            }
            let (mut found, mut undecided) = (Vec::new(), None);
            for (encoding, _) in &self.copies[..projection.copies] {
                encoding.read_inputs(&self.sat, &engine.circuit, &mut point);
                engine.choose(&point);
                match engine.realise(projection.gates, projection.whole_vector) {
                    Realised::Inputs(inputs) => found.push(inputs),
                    Realised::Excluded => {}
                    Realised::Undecided(choice, shortfall) => undecided = Some((choice, shortfall)),
                }
            }
            if found.len() == projection.copies {
                return Ok(Some(found));
            }
            if let Some((choice, shortfall)) = undecided {
                let (guard, _, count) = detours.get_or_insert_with(|| {
                    assumed.push(self.sat.fresh());
                    (assumed[assumed.len() - 1], shortfall, 0)
                });
                *count += 1;
                if *count > DETOURS {
                    return Err(shortfall);
                }
                for copy in 0..projection.copies {
                    let chosen = self.literal(engine, copy, choice);
                    self.sat.add([!*guard, !chosen]);
                }
            }
            *conflicts = conflicts.checked_sub(ROUND_COST).ok_or(Shortfall::Search)?;
        }
    }

    fn teach_lemmas(&mut self, engine: &Engine<'_>) {
        for (encoding, told) in &mut self.copies {
            for lemma in &engine.lemmas[*told..] {
                let lemma = encoding.literal(&mut self.sat, &engine.circuit, *lemma);
                self.sat.add([lemma]);
            }
            *told = engine.lemmas.len();
        }
    }
}
