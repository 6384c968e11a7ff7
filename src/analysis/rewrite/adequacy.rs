//! Finds the obligations of a rewrite that a suite can miss although it is adequate for the original.
//!
//! A suite is *adequate* if it meets the *requirement* of each feasible obligation, which is on one test or on a pair.
//! Such a suite can miss a goal on a single test just if each of the original's requirements can be met by tests that
//! miss it. A pair is not a property of one test, so for a pair the SAT solver gets a whole suite at once, as copies of
//! the circuit (self-composition).

use super::Rewrite;
use crate::analysis::decision::{Analysis, Obligation, Options, Status};
use crate::ir::{Pair, Replayer, Requirement, Shape, Witness};
use crate::solver::{Engine, Gate, Lit, Miter, Projection, Sat, SelfComposition, Shortfall};
use crate::suite::{self, can_avoid};

/// A suite that would take more clauses than this is not encoded, and the pairs that need it stay undecided.
const CLAUSES: u64 = 1_000_000;

/// The SAT solver's budget for all the questions about pairs together.
const CONFLICTS: u64 = 100_000;

/// What becomes of an original's suites under a [`Rewrite`]. Each macro, a constant whose value was not given, has its
/// one stand-in value.
#[derive(Clone, Debug)]
pub struct Adequacy {
    analysis: Analysis,
    new: Vec<usize>,
    undecided: Vec<usize>,
}

impl Adequacy {
    /// Whether every suite that is adequate for the original is adequate for the rewrite, if that is known.
    pub fn is_kept(&self) -> Option<bool> {
        (!self.new.is_empty() || self.undecided.is_empty()).then_some(self.new.is_empty())
    }

    /// The rewrite's feasible obligations that some adequate suite for the original misses.
    pub fn new_obligations(&self) -> impl ExactSizeIterator<Item = &Obligation> {
        self.new.iter().map(|at| &self.analysis.obligations()[*at])
    }

    /// The rewrite's obligations of which it was not settled whether an adequate suite can miss them.
    pub fn undecided_obligations(&self) -> impl ExactSizeIterator<Item = &Obligation> {
        self.undecided.iter().map(|at| &self.analysis.obligations()[*at])
    }

    /// The rewrite's own analysis, whose conditions and tests the obligations refer to.
    pub fn analysis(&self) -> &Analysis {
        &self.analysis
    }
}

impl Rewrite {
    /// Whether the suites that meet the criteria on the original meet them on the rewrite too.
    ///
    /// ```
    /// use mcdc::{Options, Source};
    ///
    /// let rewrite = Source::new().rewrite("a && (b || c)", "(a && b) || (a && c)")?;
    /// assert_eq!(rewrite.adequacy(&Options::new()).is_kept(), Some(true));
    ///
    /// let swapped = Source::new().rewrite("a && b", "b && a")?.adequacy(&Options::new());
    /// assert_eq!(swapped.new_obligations().len(), 1);
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    pub fn adequacy(&self, options: &Options) -> Adequacy {
        let running = options.clone().start_timeout();
        let (shapes, budget) = (self.shapes(options), running.budget());
        let [before, after] = self.0.decisions.each_ref().map(|decision| decision.analyze(&running));
        let [own, other] = shapes.each_ref().map(|shape| options.objectives(shape, &budget));
        // Objectives and obligations go together one by one, unless a time limit cut one of the lists short.
        let is_sure = before.obligations().iter().all(|it| it.status() != Status::Unknown && !it.in_doubt)
            && (own.len(), other.len()) == (before.obligations().len(), after.obligations().len());
        let feasible = own.iter().zip(before.obligations()).filter(|(_, it)| it.status() == Status::Feasible);
        let requirements: Vec<&Requirement> = feasible.map(|(objective, _)| &objective.requirement).collect();
        let goals: Vec<&Requirement> = other.iter().map(|objective| &objective.requirement).collect();
        let (engine, miter) =
            Miter::new(shapes.each_ref(), [&requirements, &goals], shapes[0].data().domains(), &budget);
        let mut search = MissSearch {
            engine,
            miter,
            requirements: &requirements,
            suite: replayed(&shapes, &before),
            encoding: None,
        };

        let mut new = Vec::new();
        let mut undecided = Vec::new();
        for (at, obligation) in after.obligations().iter().enumerate() {
            let can_miss = match obligation.status() {
                Status::Infeasible => continue,
                _ if !is_sure || obligation.in_doubt || budget.check_quick().is_err() => None,
                status => search.can_miss(goals[at]).ok().filter(|can| status == Status::Feasible || !can),
            };
            match can_miss {
                Some(true) => new.push(at),
                Some(false) => {}
                None => undecided.push(at),
            }
        }
        Adequacy { analysis: after, new, undecided }
    }
}

/// One input, as a test of each expression.
struct SharedTest {
    original: Witness,
    /// There is none if the rewrite is undefined there.
    rewritten: Option<Witness>,
}

/// The tests of the original's suite.
fn replayed(shapes: &[Shape; 2], analysis: &Analysis) -> Vec<SharedTest> {
    let [mut own, mut other] = shapes.each_ref().map(Replayer::new);
    let both = |inputs: &Vec<_>| {
        Some(SharedTest { original: own.replay(inputs.clone()).ok()?, rewritten: other.replay(inputs.clone()).ok() })
    };
    analysis.tests().iter().map(|test| &test.inputs).filter_map(both).collect()
}

/// Asks of each of the rewrite's obligations whether an adequate suite for the original can miss it.
struct MissSearch<'s, 'd> {
    engine: Engine<'d>,
    miter: Miter<'d>,
    /// The original's feasible requirements.
    requirements: &'s [&'s Requirement],
    /// One adequate suite for the original, which settles many questions without the solver.
    suite: Vec<SharedTest>,
    /// It is made when the first pair needs it.
    encoding: Option<SuiteEncoding>,
}

impl MissSearch<'_, '_> {
    /// Whether some adequate suite for the original fails to meet this requirement of the rewrite.
    fn can_miss(&mut self, goal: &Requirement) -> Result<bool, Shortfall> {
        let as_rewritten = self.suite.iter().filter_map(|test| test.rewritten.as_ref());
        if suite::tests_for(goal, as_rewritten.enumerate()).is_none() {
            return Ok(true);
        }
        match goal {
            Requirement::Single(single) => {
                let misses = |test: &&SharedTest| !test.rewritten.as_ref().is_some_and(|it| single.is_met_by(it));
                let others: Vec<_> = self.suite.iter().filter(misses).map(|test| &test.original).collect();
                let gate = self.miter.gate(&mut self.engine, single);
                can_avoid(&mut self.engine, self.requirements, gate, &others)
            }
            Requirement::Pair(pair) => {
                for side in [true, false] {
                    if self.can_miss(&Requirement::Single(pair.half(side))) == Ok(true) {
                        return Ok(true);
                    }
                }
                let mut encoding = self.encoding.take().map_or_else(|| SuiteEncoding::new(self), Ok)?;
                let answer = encoding.can_lack(&mut self.engine, &mut self.miter, pair);
                self.encoding = Some(encoding);
                answer
            }
        }
    }
}

/// A formula whose models are adequate suites for the original, with separate tests for each requirement. Every
/// adequate suite contains such a one, so if any lacks a pair then one of these does.
struct SuiteEncoding {
    composition: SelfComposition,
    /// The number of tests.
    size: usize,
    /// The gates whose values must be kept when the solver's model is turned into real inputs.
    gates: Vec<Gate>,
    mismatches: Vec<Mismatch>,
    /// What is left of the budget of conflicts.
    conflicts: u64,
}

/// The ways in which two tests of the suite can fail to be a pair for the rewrite.
struct Mismatch {
    tests: [usize; 2],
    /// It makes the rewrite's outcomes in the two tests equal.
    alike: Lit,
    /// For each condition of the rewrite, a literal that makes both tests evaluate it, with opposite values.
    clashes: Vec<Lit>,
}

impl SuiteEncoding {
    fn new(MissSearch { engine, miter, requirements, .. }: &mut MissSearch<'_, '_>) -> Result<Self, Shortfall> {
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

    /// Whether some adequate suite has no two tests that make this pair of the rewrite.
    fn can_lack<'d>(&mut self, engine: &mut Engine<'d>, miter: &mut Miter<'d>, pair: &Pair) -> Result<bool, Shortfall> {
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
        let Some(found) = self.composition.solve(engine, &[lacks], projection, &mut self.conflicts)? else {
            return Ok(false);
        };
        let mut replayer = Replayer::new(miter.shape);
        let tests: Vec<Witness> = found.into_iter().filter_map(|inputs| replayer.replay(inputs).ok()).collect();
        let has_pair = suite::tests_for(&Requirement::Pair(pair.clone()), tests.iter().enumerate()).is_some();
        if has_pair { Err(Shortfall::Replay) } else { Ok(true) }
    }
}
