//! The Boolean abstraction of a decision: turns its terms and its tree into gates of a circuit.
//!
//! `atoms` gives each condition a gate, `flow` builds the tree above them and says when each condition matters, and
//! `points` adds the goals on a DNF.

mod atoms;
mod flow;
mod points;

pub(super) use atoms::Atoms;
pub(crate) use atoms::BoolSignal;
pub(crate) use flow::Flow;
pub(super) use flow::node_gates;
pub(super) use points::PointGates;
