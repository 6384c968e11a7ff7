//! Reduced ordered BDDs (Bryant, 1986) of a circuit's gates, on top of biodivine-lib-bdd.
//!
//! `manager` builds them within a budget, in the variable order that `order` chooses. `diagram` is the BDD that users
//! can ask for, and `isop` reads a decision's DNF off its BDD.

mod diagram;
mod isop;
mod manager;
mod order;

#[cfg(feature = "report")]
pub(crate) use diagram::Branch;
pub use diagram::Diagram;
pub(crate) use isop::prime_cover;
pub(super) use manager::BddManager;
pub(super) use order::input_order;
