//! The way back from the procedure IR to the C that it was lowered from.

use crate::frontend::c::ast::{self, SymbolId};
use crate::frontend::c::types::Ty;
use crate::procedure::{ObjectId, RecordId, TypeId};

/// Each list has an entry for each id of its kind in the module or the procedure.
#[derive(Debug, Default)]
pub(crate) struct SourceMap {
    pub(super) types: Vec<Ty>,
    pub(super) symbols: Vec<SymbolId>,
    /// Positions among the records of the translation unit.
    pub(super) records: Vec<u32>,
    pub formulas: Vec<FormulaSyntax>,
}

/// How a decision, or a part of one, is written. gcc folds the branches of a decision by these traits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FormulaSyntax {
    pub expr: ast::ExprId,
    /// Some value in it has the type `_Bool`.
    pub reads_boolean: bool,
    /// Some value in it is a float, or has a type that is not known.
    pub reads_float: bool,
}

impl SourceMap {
    pub(crate) fn c_type(&self, ty: TypeId) -> &Ty {
        &self.types[ty.index()]
    }

    pub(crate) fn symbol(&self, object: ObjectId) -> SymbolId {
        self.symbols[object.index()]
    }

    /// The record's position among those of the translation unit. Its fields have the same indexes there.
    pub(crate) fn record(&self, record: RecordId) -> usize {
        self.records[record.index()] as usize
    }
}
