//! The code of one procedure, as arenas of statements, expressions, places and formulas.
//!
//! A *place* is an expression that designates storage, and a *formula* is a node of a decision's Boolean tree.

use std::ops::Index;

use super::expr::{Expr, Formula, Place};
use super::ids::{ExprId, FormulaId, ObjectId, PlaceId, StmtId, TypeId};
use super::races::Writes;
use super::range::Position;
use super::stmt::Stmt;

/// A function in the procedure IR. Its nodes form a tree, so each is evaluated from one point in the code.
#[derive(Debug, Default)]
pub(crate) struct Procedure {
    /// The objects that live for one call. The parameters come first.
    pub locals: Vec<ObjectId>,
    pub parameter_count: usize,
    /// It takes any number of arguments after its parameters.
    pub is_variadic: bool,
    /// The type of the value that it returns, if it returns one.
    pub result: Option<TypeId>,
    pub body: Vec<StmtId>,
    /// Where control leaves if it gets to the end of the body.
    pub end: Position,
    /// All that the body may write.
    pub writes: Writes,
    /// It calls something, or has foreign code.
    pub has_calls: bool,
    /// It has a `goto` or a call that returns twice, so code outside any loop may still run more than once.
    pub has_jumps: bool,
    pub statements: Vec<Stmt>,
    pub exprs: Vec<Expr>,
    pub places: Vec<Place>,
    pub formulas: Vec<Formula>,
}

impl Index<StmtId> for Procedure {
    type Output = Stmt;

    fn index(&self, id: StmtId) -> &Stmt {
        &self.statements[id.index()]
    }
}

impl Index<ExprId> for Procedure {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.index()]
    }
}

impl Index<PlaceId> for Procedure {
    type Output = Place;

    fn index(&self, id: PlaceId) -> &Place {
        &self.places[id.index()]
    }
}

impl Index<FormulaId> for Procedure {
    type Output = Formula;

    fn index(&self, id: FormulaId) -> &Formula {
        &self.formulas[id.index()]
    }
}
