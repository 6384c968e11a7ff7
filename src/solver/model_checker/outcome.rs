//! What a caller asks of the model checker, and what it is told about each goal.
//!
//! A *goal* is a gate to be made true, and a *run* has the inputs of each step from the initial state. An *abstract*
//! input stands for a value that the circuit cannot compute.

use std::rc::Rc;

use super::system::Run;
use crate::solver::Shortfall;

/// What is known about one goal.
#[derive(Clone, Debug)]
pub(crate) enum Outcome {
    /// The goal is true at the last step of this run. The run is concrete: no step uses an abstract input.
    Reached(Rc<Run>),
    Unreachable(Proof),
    /// The only run that was found uses an abstract input, so it may be spurious. A more precise system is needed.
    MaybeSpurious,
    /// The work ran out. No concrete run of up to `steps` steps reaches the goal.
    Open {
        shortfall: Shortfall,
        steps: usize,
    },
}

/// The method that showed a goal to be unreachable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Proof {
    /// k-induction with this k. With 0, no state that the proved invariants allow meets the goal.
    Induction(usize),
    /// IC3 found an inductive invariant that excludes the goal.
    Invariant,
    /// An explicit search visited every reachable state.
    AllStates,
}

/// Which runs the caller wants for the goals that are reachable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Runs {
    /// Whichever is found first, since only the verdict matters.
    Any,
    /// Shortest ones, each of which reaches as many goals as fit.
    Few,
    /// A shortest one for each goal, which does little else. Less work then goes into proofs.
    Separate,
}
