//! A miter: two decisions over the same variables in one circuit, so that one question can be about both.
//!
//! The engine holds the first decision, and a [`Miter`] holds the gates of the second. For example, the XOR of the two
//! outcomes is unsatisfiable just if the decisions agree on every test.
//!
//! The *engine* is the solver for one decision. A *shape* is a decision with its conditions numbered, its *flow* has
//! the gates of its outcome and of each condition's effect, and a *requirement* says what a test must show.

use crate::ir::{KeySet, Requirement, Shape, Single};
use crate::solver::aig::Gate;
use crate::solver::budget::Budget;
use crate::solver::encode::{Flow, PointGates};
use crate::solver::engine::{Engine, probes};

/// The second decision's side of a miter.
pub(crate) struct Miter<'d> {
    pub shape: &'d Shape,
    pub flow: Flow,
    /// True where the second decision evaluates nothing undefined. The engine's tests ensure that only of the first.
    pub safe: Gate,
    /// Each decision numbers the products of its own DNF, so each needs its own cache of their gates.
    points: PointGates,
}

impl<'d> Miter<'d> {
    /// An engine for the first shape, and the second's side of the miter. The shapes share their terms, and the first
    /// lists the second's conditions as its `mutants`, which is how those get gates.
    pub(crate) fn new(
        [own, other]: [&'d Shape; 2],
        [own_requirements, other_requirements]: [&[&Requirement]; 2],
        domains: Vec<KeySet>,
        budget: &'d Budget,
    ) -> (Engine<'d>, Self) {
        let probes =
            probes(own, own_requirements.iter().copied()).chain(probes(other, other_requirements.iter().copied()));
        let mut engine = Engine::probing(own, probes, domains.into_iter(), budget);
        let signals = other.conditions.iter().map(|condition| engine.atoms.signal(condition.term));
        let flow = Flow::new(&mut engine.circuit, other, signals);
        let safe = flow.safe(&mut engine.circuit);
        (engine, Self { shape: other, flow, safe, points: PointGates::default() })
    }

    /// The gate that is true where the inputs are a test of the second decision that meets this requirement of it.
    pub(crate) fn gate(&mut self, engine: &mut Engine<'d>, requirement: &Single) -> Gate {
        self.trade_places(engine);
        let gate = engine.gate(requirement);
        self.trade_places(engine);
        engine.circuit.and(self.safe, gate)
    }

    /// Swaps the two decisions, so that the engine's own code builds gates for the second.
    fn trade_places(&mut self, engine: &mut Engine<'d>) {
        std::mem::swap(&mut self.shape, &mut engine.shape);
        std::mem::swap(&mut self.flow, &mut engine.flow);
        std::mem::swap(&mut self.points, &mut engine.points);
    }
}
