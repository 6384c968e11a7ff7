//! Lowers C's syntax tree to the procedure IR.
//!
//! All that is particular to C is settled here: the type of each expression, the integer promotions and the usual
//! arithmetic conversions, the decay of arrays and functions, the builtins, which operands may race, and the points on
//! which gcc and clang differ. Where the two differ and either may be meant, a value gets an opaque type.
//!
//! Only the types and objects that a function mentions are lowered with it.

mod calls;
mod decisions;
mod declarations;
mod expressions;
mod lowerer;
mod operators;
mod places;
mod races;
mod source_map;
mod statements;

use self::lowerer::Lowerer;
pub(crate) use self::lowerer::{Typing, Usage};
pub(crate) use self::source_map::FormulaSyntax;
use self::source_map::SourceMap;
use super::ast::{self, Body, Definition, Unit};
use super::stack::on_large_stack;
use super::types::{Kind, Ty};
use crate::ir::{Number, Sort};
use crate::procedure::prove::{self, Folded};
use crate::procedure::{Module, Procedure};

/// An expression with fewer tokens than this cannot be nested too deeply for the caller's stack.
const SHORT_EXPRESSION: u32 = 128;

/// A C function in the procedure IR, and the way back to its source.
#[derive(Debug)]
pub(crate) struct Lowered {
    pub module: Module,
    pub procedure: Procedure,
    pub source_map: SourceMap,
}

/// Lowers a function. It recurses as deeply as the code is nested.
pub(crate) fn function(unit: &Unit, definition: &Definition) -> Lowered {
    let mut lowerer = Lowerer::new(unit, &definition.body, definition.range);
    lowerer.definition(definition);
    Lowered { module: lowerer.module, procedure: lowerer.procedure, source_map: lowerer.source_map }
}

/// Also lists the type that was given to each expression, after those of its operands.
pub(crate) fn function_with_typings(unit: &Unit, definition: &Definition) -> (Lowered, Vec<Typing>) {
    let mut lowerer = Lowerer::new(unit, &definition.body, definition.range);
    lowerer.typings = Some(Vec::new());
    lowerer.definition(definition);
    let Lowerer { module, procedure, source_map, typings, .. } = lowerer;
    (Lowered { module, procedure, source_map }, typings.unwrap_or_default())
}

/// The value of a constant expression, converted to `sort` if that is given.
pub(crate) fn constant(unit: &Unit, body: &Body, id: ast::ExprId, sort: Option<Sort>) -> Option<Number> {
    if let Folded::Constant(value) = fold(unit, body, id, sort) { value } else { None }
}

/// Whether the expression has a decision and is not constant.
pub(crate) fn has_decision(unit: &Unit, body: &Body, id: ast::ExprId) -> bool {
    matches!(fold(unit, body, id, None), Folded::Variable { has_decision: true })
}

fn fold(unit: &Unit, body: &Body, id: ast::ExprId, sort: Option<Sort>) -> Folded {
    let range = body.node(id).range;
    let work = || fold_here(unit, body, id, sort);
    if range.last - range.first < SHORT_EXPRESSION { work() } else { on_large_stack(work) }
}

fn fold_here(unit: &Unit, body: &Body, id: ast::ExprId, sort: Option<Sort>) -> Folded {
    let mut lowerer = Lowerer::new(unit, body, body.node(id).range);
    let mut expr = lowerer.value(id);
    if let Some(sort) = sort {
        let ty = if let Sort::Pointer(_) = sort { Ty::UNKNOWN.pointer_to() } else { Kind::Number(sort).into() };
        expr = lowerer.convert(expr, &ty);
    }
    prove::fold(&lowerer.module, &lowerer.procedure, expr)
}
