//! Edits of a decision's syntax tree, for its mutants and for its simplified form.
//!
//! An edit's text and its term are made from one tree, so they mean the same.

mod apply;
mod describe;
mod draft;
mod mutants;
mod numbers;

use std::sync::Arc;

use self::draft::Draft;
use super::ast::NodeId;
use super::typed_ast::TypedAst;
use crate::ir::mutation::MutantSet;
use crate::ir::{Accesses, Logic, LogicId, MutantRequest, SyntaxTree, Written};
use crate::support::error::Error;

impl SyntaxTree for TypedAst {
    #[cfg(feature = "report")]
    fn is_rust(&self) -> bool {
        self.ast.is_rust()
    }

    fn root_tag(&self, root: usize) -> Option<u64> {
        self.tag(NodeId::new(root))
    }

    fn mutants(&self, root: usize, name: &str, request: &MutantRequest<'_>) -> Result<MutantSet, Error> {
        mutants::make(Draft::new(self, root, name)?, name, request)
    }

    fn accesses(&self, root: usize, name: &str) -> Result<Accesses, Error> {
        Ok(Draft::new(self, root, name)?.accesses())
    }

    fn rewritten(
        &self,
        root: usize,
        name: &str,
        logic: &[Logic],
        origins: &[LogicId],
    ) -> Result<(String, Written), Error> {
        let mut draft = Draft::new(self, root, name)?;
        let root = draft.with_logic(logic, origins);
        Ok((draft.text(root), Written { tree: Arc::new(draft.typed), root: root.index() }))
    }
}
