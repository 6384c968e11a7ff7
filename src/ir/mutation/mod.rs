//! The one generator of mutants, which serves decisions, C functions and Lustre models.
//!
//! A front end describes an expression as a [`SiteTree`], and says in a [`Language`] which operators it can write. The
//! [`Generator`] lists the [`Edit`]s of each [`FaultClass`]. The front end applies each edit to its own syntax, and so
//! gets the mutant's text and its term. It passes over an edit that would not compile, or whose meaning it cannot tell.

mod class;
mod edit;
mod generator;
mod mutants;
mod numeral;
mod tree;

pub use class::FaultClass;
pub(crate) use edit::{Change, Edit, ValueChange};
pub(crate) use generator::{Generator, Language};
pub(crate) use mutants::{MutantSet, MutantTerm, too_many_mutants};
pub(crate) use numeral::Numeral;
pub(crate) use tree::{Operator, Position, SiteId, SiteTree};
