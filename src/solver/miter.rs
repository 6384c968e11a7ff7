//! A second decision over an engine's variables, so that one question can be about both.

use super::budget::Budget;
use super::circuit::Gate;
use super::engine::{Engine, probes};
use super::flow::Flow;
use crate::ir::{KeySet, Requirement, Shape, Single};

pub(crate) struct Miter<'d> {
    pub shape: &'d Shape,
    pub flow: Flow,
    /// It evaluates nothing undefined. The engine's tests need not be so.
    pub safe: Gate,
}

impl<'d> Miter<'d> {
    /// An engine for the first shape, and the second as its miter. They share their terms, and the first has the
    /// second's conditions as its mutants.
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
        (engine, Self { shape: other, flow, safe })
    }

    /// The gate that is true in the tests of the miter that meet one of its requirements.
    pub(crate) fn gate(&mut self, engine: &mut Engine<'d>, requirement: &Single) -> Gate {
        self.trade_places(engine);
        let gate = engine.gate(requirement);
        self.trade_places(engine);
        engine.circuit.and(self.safe, gate)
    }

    fn trade_places(&mut self, engine: &mut Engine<'d>) {
        std::mem::swap(&mut self.shape, &mut engine.shape);
        std::mem::swap(&mut self.flow, &mut engine.flow);
    }
}
