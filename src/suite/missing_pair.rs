//! Asks the SAT solver for a suite that meets one decision's requirements, and lacks a pair of a second decision.
//!
//! A pair is not a property of one test, so the solver gets a whole suite at once, as copies of the circuit
//! (self-composition). The *engine* holds the first decision, and the *miter* the second.

use crate::ir::{Number, Pair, Requirement};
use crate::solver::{Engine, Gate, Lit, Miter, Projection, Sat, SearchResult, SelfComposition, Shortfall};

/// A suite that would take more clauses than this is not encoded.
const CLAUSES: u64 = 1_000_000;

/// The SAT solver's budget for all the questions about pairs together.
const CONFLICTS: u64 = 100_000;

/// A formula whose models are suites that meet the requirements, with separate tests for each. Every suite that
/// meets them contains such a one, so if any lacks a pair then one of these does.
pub(super) struct SuiteEncoding {
    composition: SelfComposition,
    /// The number of tests.
    size: usize,
    /// The gates whose values must be kept when the solver's model is turned into real inputs.
    gates: Vec<Gate>,
    mismatches: Vec<Mismatch>,
    /// What is left of the budget of conflicts.
    conflicts: u64,
}

/// The ways in which two tests of the suite can fail to be a pair of the second decision.
struct Mismatch {
    tests: [usize; 2],
    /// It makes that decision's outcomes in the two tests equal.
    alike: Lit,
    /// For each of its conditions, a literal that makes both tests evaluate it, with opposite values.
    clashes: Vec<Lit>,
}

impl SuiteEncoding {
    pub(super) fn new(
        engine: &mut Engine<'_>,
        miter: &Miter<'_>,
        requirements: &[&Requirement],
    ) -> Result<Self, Shortfall> {
        let size: usize = requirements
            .iter()
            .map(|requirement| if matches!(requirement, Requirement::Pair(_)) { 2 } else { 1 })
            .sum();
        let clauses = size * (3 * engine.circuit.nodes().len() + 2 * size * miter.shape.conditions.len());
        if clauses as u64 > engine.budget.scaled(CLAUSES) {
            return Err(Shortfall::Memory);
        }
        let (composition, conflicts) = (SelfComposition::new(Sat::new(engine.budget)), engine.budget.scaled(CONFLICTS));
        let mut encoding = Self { composition, size, gates: Vec::new(), mismatches: Vec::new(), conflicts };
        encoding.composition.grow(engine, size);
        let mut next = 0;
        for requirement in requirements.iter() {
            next += encoding.meet(engine, requirement, next);
        }

        let shown = miter.flow.conditions().iter().map(|it| [false, true].map(|at| [it.evaluated, it.value.is(at)]));
        let shown: Vec<[Gate; 2]> = shown.map(|both| both.map(|gates| engine.circuit.all(gates))).collect();
        let outcome = miter.flow.outcome;
        encoding.gates.extend(shown.iter().flatten().chain([&outcome, &miter.safe]).flat_map(|gate| [*gate, !*gate]));
        for tests in (0..size).flat_map(|second| (0..second).map(move |first| [first, second])) {
            let alike = encoding.either(engine, tests, [[outcome; 2], [!outcome; 2]]);
            let clashes = shown.iter().map(|&[low, high]| encoding.either(engine, tests, [[low, high], [high, low]]));
            let clashes = clashes.collect();
            encoding.mismatches.push(Mismatch { tests, alike, clashes });
        }
        Ok(encoding)
    }

    /// Makes the tests from `first` on meet the requirement, and says how many that takes.
    fn meet(&mut self, engine: &mut Engine<'_>, requirement: &Requirement, first: usize) -> usize {
        let gates = match requirement {
            Requirement::Single(single) => vec![engine.gate(single)],
            Requirement::Pair(pair) => [true, false].map(|side| engine.gate(&pair.half(side))).to_vec(),
        };
        for (test, gate) in (first..).zip(&gates) {
            let literal = self.composition.literal(engine, test, *gate);
            self.composition.sat.add([literal]);
        }
        if let Requirement::Pair(pair) = requirement {
            let mut forbid = |gates: [&[Gate]; 2]| {
                let both = (first..).zip(gates).flat_map(|(test, gates)| gates.iter().map(move |gate| (test, *gate)));
                let clause: Vec<Lit> = both.map(|(test, gate)| self.composition.literal(engine, test, !gate)).collect();
                self.composition.sat.add(clause);
            };
            for at in [true, false] {
                forbid([&[engine.flow.outcome.is(at)]; 2]);
                for held in engine.shape.ids().filter(|id| pair.keeps_equal(*id)).map(|id| engine.flow.of(id)) {
                    forbid([&[held.evaluated, held.value.is(at)], &[held.evaluated, held.value.is(!at)]]);
                }
            }
        }
        self.gates.extend(&gates);
        gates.len()
    }

    /// A literal that makes the two tests show one of two combinations of gates. In each test, the gates of the two
    /// combinations exclude each other.
    fn either(&mut self, engine: &Engine<'_>, tests: [usize; 2], ways: [[Gate; 2]; 2]) -> Lit {
        let [[a, b], [c, d]] = ways.map(|way| [0, 1].map(|at| self.composition.literal(engine, tests[at], way[at])));
        let literal = self.composition.sat.fresh();
        [[a, c], [!a, b], [!c, d]].into_iter().for_each(|[x, y]| self.composition.sat.add([!literal, x, y]));
        literal
    }

    /// The inputs of a suite in which no two tests make this pair of the second decision.
    pub(super) fn lacking<'d>(
        &mut self,
        engine: &mut Engine<'d>,
        miter: &mut Miter<'d>,
        pair: &Pair,
    ) -> SearchResult<Vec<Vec<Number>>> {
        let halves = [true, false].map(|side| miter.gate(engine, &pair.half(side)));
        let lacks = self.composition.sat.fresh();
        for Mismatch { tests, alike, clashes } in &self.mismatches {
            let held = || miter.shape.ids().filter(|id| pair.keeps_equal(*id)).map(|id| clashes[id.index()]);
            for tests in [*tests, [tests[1], tests[0]]] {
                let no_halves = [0, 1].map(|at| self.composition.literal(engine, tests[at], !halves[at]));
                self.composition.sat.add([!lacks, *alike].into_iter().chain(no_halves).chain(held()));
            }
        }
        let projection = Projection { copies: self.size, gates: &self.gates, whole_vector: true };
        self.composition.solve(engine, &[lacks], projection, &mut self.conflicts)
    }
}
