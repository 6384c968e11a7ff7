//! The problem of completing a suite: the requirements that the caller's *given* tests leave open, called *targets*.
//!
//! The greedy pass, the lower bound and the exact search all work on it. A target is met by one test, or by a pair
//! whose *halves* have its condition false and true.
//!
//! An *objective* is a coverage obligation, and its *requirement* says which tests meet it. A *witness* is a replayed
//! test.

use super::coverage::{TestIndices, tests_for};
use crate::criteria::Objective;
use crate::ir::{Number, Replayer, Requirement, Witness};
use crate::solver::{Engine, Gate, Shortfall};

/// The solver's verdict on a requirement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Feasibility {
    /// A test meets it, and has been replayed.
    Met,
    /// No test meets it, with assumed values for the constants that were not given. A reason must still be found to
    /// call it infeasible.
    Refuted,
    Unknown(Shortfall),
}

/// A requirement that the given tests do not meet.
pub(super) struct Target<'p> {
    /// The index of its objective.
    pub position: usize,
    pub requirement: &'p Requirement,
    /// The gate of a single requirement, and false for a pair.
    pub gate: Gate,
    /// The gates of a pair's false half and of its true one.
    pub halves: [Gate; 2],
    /// The indices of the given tests that could be one half of this pair.
    pub anchors: Vec<usize>,
    /// Whether the criterion may accept more than the requirement does, so that no lower bound may rest on it.
    pub doubtful: bool,
    /// `None` until the greedy pass has settled it.
    pub verdict: Option<Feasibility>,
    /// The test of the latest greedy pass that made it met.
    pub met_at: Option<usize>,
}

pub(super) struct Problem<'p, 'd> {
    pub engine: &'p mut Engine<'d>,
    pub given: &'p [Witness],
    pub targets: Vec<Target<'p>>,
    replayer: Replayer<'d>,
}

impl<'p, 'd> Problem<'p, 'd> {
    pub(super) fn new(engine: &'p mut Engine<'d>, objectives: &'p [Objective], given: &'p [Witness]) -> Self {
        let mut targets = Vec::with_capacity(objectives.len());
        for (position, Objective { requirement, doubt, .. }) in objectives.iter().enumerate() {
            if given.is_empty() || tests_for(requirement, given.iter().enumerate()).is_none() {
                let (gate, halves, anchors) = match requirement {
                    Requirement::Single(single) => (engine.gate(single), [Gate::FALSE; 2], Vec::new()),
                    Requirement::Pair(pair) => {
                        let anchors = (0..given.len()).filter(|at| pair.side(&given[*at].trace).is_some());
                        (Gate::FALSE, [false, true].map(|side| engine.gate(&pair.half(side))), anchors.collect())
                    }
                };
                let doubtful = doubt.is_some();
                targets.push(Target {
                    position,
                    requirement,
                    gate,
                    halves,
                    anchors,
                    doubtful,
                    verdict: None,
                    met_at: None,
                });
            }
        }
        Self { replayer: Replayer::new(engine.shape), engine, given, targets }
    }

    /// Runs inputs that the solver found through the plain evaluator.
    pub(super) fn replay(&mut self, inputs: Vec<Number>) -> Result<Witness, Shortfall> {
        let replayed = self.replayer.replay(inputs);
        debug_assert!(replayed.is_ok(), "{replayed:?}");
        replayed.map_err(|_| Shortfall::Replay)
    }

    /// Tests that meet the target. They are taken from `added`, leaving out `except`, and from the given tests, which
    /// are numbered after those.
    pub(super) fn tests_for(
        &self,
        target: &Target<'_>,
        added: &[Witness],
        except: Option<usize>,
    ) -> Option<TestIndices> {
        let anchors = target.anchors.iter().map(|at| (added.len() + at, &self.given[*at]));
        tests_for(target.requirement, added.iter().enumerate().filter(|(at, _)| Some(*at) != except).chain(anchors))
    }

    /// Removes tests until each that is left is needed for some target.
    pub(super) fn drop_redundant(&self, tests: &mut Vec<Witness>) {
        let mut used: Vec<TestIndices> =
            self.targets.iter().map(|target| self.tests_for(target, tests, None).unwrap_or_default()).collect();
        for candidate in (0..tests.len()).rev() {
            let mut is_needed = false;
            for (target, used) in self.targets.iter().zip(&mut used).filter(|(_, used)| used.contains(&candidate)) {
                let Some(others) = self.tests_for(target, tests, Some(candidate)) else {
                    is_needed = true;
                    break;
                };
                *used = others;
            }
            if !is_needed {
                tests.remove(candidate);
                used.iter_mut().flatten().filter(|at| **at > candidate).for_each(|at| *at -= 1);
            }
        }
    }
}
