//! Asks the SAT solver for a suite of a given size that meets every requirement, or *target*. A proof that there is
//! none raises the lower bound.
//!
//! The solver gets one copy of the decision's circuit for each test. Each requirement on one test is a clause: some
//! copy meets it. Each pair has a literal for every test that could be one of its halves.

use super::bound::Part;
use super::problem::{Problem, Target};
use crate::ir::{Pair, Requirement, Witness};
use crate::solver::{Engine, Gate, Lit, Projection, Sat, SearchResult, SelfComposition, Shortfall};

/// A question that would take more clauses than this is not asked.
const CLAUSES: u64 = 600_000;

/// How many of the caller's own tests are offered as halves of one pair.
const ANCHORS_OFFERED: usize = 256;

/// The SAT encoding of "`size` more tests meet every target".
pub(super) struct ExactSearch {
    composition: SelfComposition,
    size: usize,
    /// The gates whose truth the tests found must keep.
    gates: Vec<Gate>,
    /// Whether the tests found must also keep the value of each condition, as the halves of pairs must.
    whole_vector: bool,
    complete: bool,
}

impl ExactSearch {
    /// `None` if the question is too large. The goals of `clique` exclude each other, so each is assigned to a copy of
    /// its own. That breaks the symmetry among the copies.
    pub(super) fn new(problem: &Problem<'_, '_>, size: usize, clique: &[Part], solver: Sat) -> Option<Self> {
        let engine = &*problem.engine;
        if clauses(problem, size) as u64 > engine.budget.scaled(CLAUSES) {
            return None;
        }
        let mut composition = SelfComposition::new(solver);
        composition.grow(engine, size);
        let mut exact = Self { composition, size, gates: Vec::new(), whole_vector: false, complete: true };
        for (position, target) in problem.targets.iter().enumerate() {
            let choices = match target.requirement {
                Requirement::Single(_) if exact.gates.contains(&target.gate) => continue,
                Requirement::Single(_) => {
                    exact.gates.push(target.gate);
                    [Vec::new(), (0..size).map(|copy| exact.composition.literal(engine, copy, target.gate)).collect()]
                }
                Requirement::Pair(pair) => exact.pair_choices(problem, target, pair),
            };
            for side in choices.iter().filter(|side| !side.is_empty()) {
                exact.composition.sat.add(side.iter().copied());
            }
            for (copy, part) in clique.iter().enumerate().filter(|(_, part)| part.target == position) {
                exact.composition.sat.add([choices[usize::from(part.side)][copy]]);
            }
        }
        for (copy, part) in clique.iter().enumerate() {
            let shown = exact.composition.literal(engine, copy, part.gate);
            exact.composition.sat.add([shown]);
        }
        Some(exact)
    }

    /// Whether every suite of the size is a model, so that having no model is a proof.
    pub(super) fn is_complete(&self) -> bool {
        self.complete
    }

    /// A suite that has been replayed and meets every target. The work is subtracted from `conflicts`.
    pub(super) fn next(&mut self, problem: &mut Problem<'_, '_>, conflicts: &mut u64) -> SearchResult<Vec<Witness>> {
        let projection = Projection { copies: self.size, gates: &self.gates, whole_vector: self.whole_vector };
        let Some(inputs) = self.composition.solve(problem.engine, &[], projection, conflicts)? else { return Ok(None) };
        let tests = inputs.into_iter().map(|inputs| problem.replay(inputs)).collect::<Result<Vec<_>, _>>()?;
        let meets_all = problem.targets.iter().all(|target| problem.tests_for(target, &tests, None).is_some());
        debug_assert!(meets_all, "the replay does not show what was sought");
        if meets_all { Ok(Some(tests)) } else { Err(Shortfall::Replay) }
    }

    /// Blocks a suite: in later ones, some test differs from each of these in its condition vector or in the
    /// requirements that it meets.
    pub(super) fn exclude(&mut self, problem: &mut Problem<'_, '_>, suite: &[Witness]) {
        let mut likenesses = Vec::new();
        for test in suite {
            let mut gates = problem.engine.same_vector(&test.trace);
            gates.extend(problem.targets.iter().filter_map(|target| match target.requirement {
                Requirement::Single(single) => Some(target.gate.is(single.is_met_by(test))),
                Requirement::Pair(_) => None,
            }));
            likenesses.push(problem.engine.circuit.all(gates));
        }
        let is_new = !problem.engine.circuit.any(likenesses);
        let clause: Vec<Lit> =
            (0..self.size).map(|copy| self.composition.literal(problem.engine, copy, is_new)).collect();
        self.composition.sat.add(clause);
        self.gates.push(is_new);
        self.whole_vector = true;
    }

    /// For the false half and for the true one, a literal for each test that says it is that half. The pair has
    /// variables for its outcome and for each condition that it keeps equal, and the chosen tests must agree with
    /// those. So the clauses grow with the number of tests, and not with its square.
    fn pair_choices(&mut self, problem: &Problem<'_, '_>, target: &Target<'_>, pair: &Pair) -> [Vec<Lit>; 2] {
        let (engine, composition): (&Engine<'_>, _) = (problem.engine, &mut self.composition);
        self.whole_vector = true;
        self.complete &= !target.doubtful && target.anchors.len() <= ANCHORS_OFFERED;
        let outcome_when_true = composition.sat.fresh();
        let outcome_of = |side: bool| outcome_when_true ^ !side;
        let held: Vec<_> =
            engine.shape.ids().filter(|id| pair.keeps_equal(*id)).map(|id| (id, composition.sat.fresh())).collect();
        let mut choices = [Vec::new(), Vec::new()];
        for copy in 0..self.size {
            let (chosen, outcome) = (composition.sat.fresh(), composition.literal(engine, copy, engine.flow.outcome));
            for side in [false, true] {
                let choice = composition.sat.fresh();
                let decides = composition.literal(engine, copy, target.halves[usize::from(side)]);
                composition.sat.add([!choice, decides]);
                composition.sat.add([!choice, chosen]);
                composition.sat.add([!choice, !outcome, outcome_of(side)]);
                composition.sat.add([!choice, outcome, !outcome_of(side)]);
                choices[usize::from(side)].push(choice);
            }
            for &(id, shared) in &held {
                let gates = engine.flow.of(id);
                let [evaluated, value] = [gates.evaluated, gates.value].map(|it| composition.literal(engine, copy, it));
                composition.sat.add([!chosen, !evaluated, !value, shared]);
                composition.sat.add([!chosen, !evaluated, value, !shared]);
            }
        }
        for trace in target.anchors.iter().take(ANCHORS_OFFERED).map(|at| &problem.given[*at].trace) {
            let (choice, side) = (composition.sat.fresh(), pair.side(trace) == Some(true));
            composition.sat.add([!choice, outcome_of(side) ^ !trace.outcome]);
            for &(id, shared) in &held {
                if let Some(value) = trace.fact(id).shown() {
                    composition.sat.add([!choice, shared ^ !value]);
                }
            }
            choices[usize::from(side)].push(choice);
        }
        choices
    }
}

/// About how many clauses the question for a suite of this size takes.
pub(super) fn clauses(problem: &Problem<'_, '_>, size: usize) -> usize {
    let shape = problem.engine.shape;
    let for_pairs = problem.targets.iter().map(|target| match target.requirement {
        Requirement::Single(_) => 0,
        Requirement::Pair(pair) => {
            let tests = size + target.anchors.len().min(ANCHORS_OFFERED);
            tests * (8 + 2 * shape.ids().filter(|id| pair.keeps_equal(*id)).count())
        }
    });
    3 * size * problem.engine.circuit.nodes().len() + for_pairs.sum::<usize>()
}
