//! What can be asked of the syntax that a decision was written in.
//!
//! Terms do not keep names, brackets or the spelling of numbers, so mutants and simplified decisions are made from the
//! front end's own tree. The IR lies below the front ends, and knows that tree only through [`SyntaxTree`].

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use super::mutation::{FaultClass, MutantSet};
use super::{Logic, LogicId, TermId, Terms, VarId};
use crate::support::error::Error;

/// A decision's place in the tree that it was made from.
#[derive(Clone, Debug)]
pub(crate) struct Written {
    /// Many decisions can share one.
    pub tree: Arc<dyn SyntaxTree>,
    /// The tree's own number for the decision's root node.
    pub root: usize,
}

/// A front end's expressions. Each edit takes a [`Written::root`], and the decision's name for its errors, and fails
/// if the decision is too large to edit.
pub(crate) trait SyntaxTree: Any + Debug + Send + Sync {
    /// Whether it is in Rust's syntax, which reports then follow.
    #[cfg(feature = "report")]
    fn is_rust(&self) -> bool;

    /// The caller's own id for the whole decision.
    fn root_tag(&self, root: usize) -> Option<u64>;

    fn mutants(&self, root: usize, name: &str, request: &MutantRequest<'_>) -> Result<MutantSet, Error>;

    fn accesses(&self, root: usize, name: &str) -> Result<Accesses, Error>;

    /// Writes another Boolean tree over the decision's conditions, and gives its text. For each node of `logic`,
    /// `origins` has the node of the decision's own tree whose condition or operator it keeps.
    fn rewritten(
        &self,
        root: usize,
        name: &str,
        logic: &[Logic],
        origins: &[LogicId],
    ) -> Result<(String, Written), Error>;
}

pub(crate) struct MutantRequest<'r> {
    pub classes: &'r [FaultClass],
    /// Whether a mutant's term evaluates all its conditions, without short circuits.
    pub is_strict: bool,
    /// The decision's arena, whose numbering of the variables the mutants must follow.
    pub terms: &'r Terms,
    /// The decision's conditions in that arena, from the left.
    pub conditions: Vec<TermId>,
    /// No more mutants are made once this is true.
    pub is_late: &'r dyn Fn() -> bool,
}

/// The calls and the reads through pointers that an expression makes, each list from the left. Terms treat them as
/// plain inputs, but their order and number matter to a rewrite.
#[derive(Clone, Debug, Default)]
pub(crate) struct Accesses {
    /// The calls that are not pure.
    pub calls: Vec<VarId>,
    /// What else may fail in ways that are not modelled, such as an index out of bounds.
    pub reads: Vec<VarId>,
    /// The builder's opaque conditions, any of which may be a call.
    pub opaques: Vec<VarId>,
}
