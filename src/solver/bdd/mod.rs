//! Reduced ordered BDDs (Bryant, 1986) of a circuit's gates, on top of biodivine-lib-bdd.
//!
//! `manager` builds them within a budget, in the variable order that `order` chooses, and `isop` reads a decision's DNF
//! off its BDD. `graph` is the form that users get. `structure` makes one from a decision, and `operations` and
//! `sifting` make others from that.

mod graph;
mod isop;
mod manager;
mod operations;
mod order;
mod sifting;
mod structure;

pub(crate) use graph::Graph;
pub use graph::{Branch, Node};
pub(crate) use isop::prime_cover;
pub(super) use manager::{BddManager, LARGEST_ALONE};
pub(super) use order::input_order;
pub(crate) use order::preferring;
pub(super) use structure::LARGEST_GRAPH;
