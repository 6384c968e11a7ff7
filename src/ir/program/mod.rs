//! A synchronous program: inputs, state and equations that run in steps, with the decisions that lie in them.
//!
//! The state is held in *cells*, one for each `pre` of Lustre, which keep a value from one step to the next. A
//! [`Model`] holds expressions as trees, in which each occurrence of a condition is a node of its own. Front ends build
//! it; inlining, mutation and printing work on it. A [`Machine`] is a model lowered to [`Terms`](super::Terms) over the
//! inputs and the cells, so the plain evaluator defines what one step means.
//!
//! A step is *valid* if its inputs lie in their domains, every equation is defined and every assertion is true. A test
//! is a [`Sequence`] of valid steps from the initial state, and a state is reachable if a test leads to it.

mod decisions;
mod expr;
mod machine;
mod model;
mod print;
pub(crate) mod real;
mod simulator;
mod site;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(crate) use expr::{Kind, Node, Tree};
pub(crate) use machine::{Machine, StateCell};
pub(crate) use model::{Check, Equation, Model, Purpose, Structure};
pub(crate) use print::{is_keyword, literal};
pub use simulator::Sequence;
pub(crate) use simulator::{InvalidStep, Simulator, State};
pub(crate) use site::{ProgramDecision, Site};

use super::Variable;

/// A model that runs in steps, flattened to one node. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Program(pub(crate) Arc<Machine>);

impl Program {
    /// The model's equations must be in order.
    pub(crate) fn new(model: Model) -> Self {
        Self(Arc::new(Machine::new(model)))
    }

    /// The name of the main node.
    pub fn name(&self) -> &str {
        &self.0.model.name
    }

    /// The name of the file that it was read from.
    pub fn file(&self) -> &str {
        &self.0.model.file
    }

    /// What each step is given. A record or an array is one input for each of its parts, such as `p.x` or `a[0]`.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = &Variable> {
        self.0.inputs.iter().map(|id| self.0.model.variable(*id))
    }

    /// What each step gives.
    pub fn outputs(&self) -> impl ExactSizeIterator<Item = &Variable> {
        self.0.outputs.iter().map(|id| self.0.model.variable(*id))
    }
}
