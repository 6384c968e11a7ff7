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
mod initialisers;
mod lowerer;
mod operators;
mod places;
mod races;
mod source_map;
mod statements;

use self::lowerer::Lowerer;
pub(crate) use self::lowerer::{Typing, Usage};
pub(crate) use self::source_map::FormulaSyntax;
pub(crate) use self::source_map::SourceMap;
use super::ast::{self, Body, Definition, Initialiser, SymbolId, Unit};
use super::stack::on_large_stack;
use super::types::{Kind, Ty};
use crate::ir::{Number, Sort};
use crate::procedure::prove::{self, Folded};
use crate::procedure::{self, Global, Range};

/// An expression with fewer tokens than this cannot be nested too deeply for the caller's stack.
const SHORT_EXPRESSION: u32 = 128;

/// A C function or variable in the procedure IR, and the way back to its source.
#[derive(Debug)]
pub(crate) struct Lowered {
    pub global: Global,
    pub source_map: SourceMap,
}

/// Lowers a function. It recurses as deeply as the code is nested.
pub(crate) fn function(unit: &Unit, definition: &Definition) -> Lowered {
    let mut lowerer = Lowerer::new(unit, &definition.body, definition.range);
    lowerer.definition(definition);
    finish(lowerer, definition.symbol, procedure::Definition::Function)
}

/// Also lists the type that was given to each expression, after those of its operands.
pub(crate) fn function_with_typings(unit: &Unit, definition: &Definition) -> (Lowered, Vec<Typing>) {
    let mut lowerer = Lowerer::new(unit, &definition.body, definition.range);
    lowerer.typings = Some(Vec::new());
    lowerer.definition(definition);
    let typings = lowerer.typings.take().unwrap_or_default();
    (finish(lowerer, definition.symbol, procedure::Definition::Function), typings)
}

/// Lowers a variable with its initial value. It recurses as deeply as that is nested.
pub(crate) fn variable(unit: &Unit, initialiser: &Initialiser) -> Lowered {
    let Initialiser { symbol, value, ref body, .. } = *initialiser;
    let mut lowerer = Lowerer::new(unit, body, body.node(value).range);
    let value = lowerer.initial_value(value, &unit.symbol(symbol).ty);
    finish(lowerer, symbol, procedure::Definition::Data(Some(value)))
}

/// Lowers a function or a variable that has no code.
pub(crate) fn declaration(unit: &Unit, symbol: SymbolId, definition: procedure::Definition) -> Lowered {
    finish(Lowerer::new(unit, &Body::default(), Range::default()), symbol, definition)
}

fn finish(mut lowerer: Lowerer<'_>, id: SymbolId, definition: procedure::Definition) -> Lowered {
    let object = lowerer.object(id);
    let Lowerer { unit, module, procedure, source_map, .. } = lowerer;
    let symbol = unit.symbol(id);
    let global = Global {
        is_redirectable: module[object].is_read_only && !symbol.is_defined && symbol.is_plainly_named,
        module,
        object,
        code: procedure,
        definition,
        is_replaceable: symbol.is_replaceable || symbol.may_be_alias || symbol.is_placed,
        is_address_taken: symbol.is_address_taken,
        is_system: symbol.is_system,
        non_null_parameters: symbol.non_null_parameters,
        returns_non_null: symbol.returns_non_null,
        never_returns: symbol.never_returns,
    };
    Lowered { global, source_map }
}

/// The type of an expression, as `typeof` gives it. It recurses as deeply as the code is nested.
pub(crate) fn type_of(unit: &Unit, body: &Body, id: ast::ExprId) -> Ty {
    Lowerer::new(unit, body, body.node(id).range).measure(id).ty
}

/// The value of a constant expression, converted to `sort` if that is given.
pub(crate) fn constant(unit: &Unit, body: &Body, id: ast::ExprId, sort: Option<Sort>) -> Option<Number> {
    if let (ast::Expr::Literal(value @ Number::Int(_), _), None) = (&body.node(id).expr, sort) {
        return Some(*value);
    }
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
    let ty = |sort| if let Sort::Pointer(_) = sort { Ty::UNKNOWN.pointer_to() } else { Kind::Number(sort).into() };
    let expr = match sort {
        Some(sort) => lowerer.initial_value(id, &ty(sort)),
        None => lowerer.value(id),
    };
    prove::fold(&lowerer.module, &lowerer.procedure, expr)
}
