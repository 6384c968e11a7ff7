//! Parses initialisers, and works out the lengths and the constants that they give.

use tree_sitter::Node;

use super::parser::{Parsed, Parser, children, fields};
use crate::frontend::c::ast::{Body, Designator, Expr, ExprId, Index, Initialiser, Item, SymbolId, Unit};
use crate::frontend::c::lower::{constant, type_of};
use crate::frontend::c::slots;
use crate::frontend::c::types::{Kind, Ty};
use crate::ir::Number;

impl Parser {
    pub(super) fn list(&mut self, node: Node<'_>) -> Parsed<Expr> {
        let items = children(node).into_iter().map(|item| match item.kind() {
            "initializer_pair" => {
                let designators = fields(item, "designator").into_iter().map(|it| self.designator(it)).collect();
                Ok(Item { designators, value: self.operand(item, "value")? })
            }
            _ => Ok(Item { designators: Vec::new(), value: self.expression(item)? }),
        });
        Ok(Expr::List(items.collect::<Parsed<_>>()?))
    }

    fn designator(&mut self, node: Node<'_>) -> Designator {
        let inner = node.named_child(0).unwrap_or(node);
        if node.kind() != "subscript_designator" {
            return Designator::Member(self.name(inner));
        }
        let Ok((id, body)) = self.apart(|it| it.expression(inner)) else { return Designator::Unknown };
        let (first, last) = match body.node(id).expr {
            // `[1 ... 5]` is rendered with `?:`.
            Expr::Conditional(first, None, last)
                if (self.extent(inner).0..self.extent(inner).1).any(|at| self.kept_word(at) == "...") =>
            {
                (first, last)
            }
            _ => (id, id),
        };
        let index = |id| match constant(&self.unit, &body, id, None)? {
            Number::Int(value) => Some(Index { value: value.try_into().ok()?, range: body.node(id).range }),
            Number::Float(_) => None,
        };
        index(first).zip(index(last)).map_or(Designator::Unknown, |(first, last)| Designator::Elements(first, last))
    }

    pub(super) fn compound_literal(&mut self, node: Node<'_>) -> Parsed<Expr> {
        let type_node = self.field(node, "type")?;
        let mut ty = self.type_name(type_node)?;
        let list = self.operand(node, "value")?;
        let (first, last) = self.extent(type_node);
        let bracket = (first..last).find(|at| self.kept_word(*at) == "[");
        if bracket.is_some_and(|at| self.kept_word(at + 1) == "]") && self.kept_word(last) == "]" {
            ty = completed(&self.unit, &self.body, ty, list);
        }
        Ok(Expr::Compound(ty, list))
    }

    pub(super) fn local_initialiser(&mut self, id: SymbolId, node: Node<'_>) -> Parsed<ExprId> {
        let value = self.expression(node)?;
        complete(&mut self.unit, &self.body, id, value);
        Ok(value)
    }

    /// Keeps the initialiser of a global or a static local, which is declared at the token `at`. The value of a scalar
    /// that nothing can change is worked out at once.
    pub(super) fn static_initialiser(&mut self, id: SymbolId, node: Node<'_>, at: u32) -> Parsed<()> {
        let symbol = self.unit.symbol(id);
        let is_fixed = symbol.ty.is_const && !symbol.ty.is_volatile && !symbol.is_placed;
        let sort = symbol.ty.sort(self.unit.target).filter(|_| is_fixed);
        let (value, body) = match self.apart(|it| it.expression(node)) {
            Ok(parsed) => parsed,
            Err(refusal) => {
                self.unit.symbols[id.index()].is_unreadable = true;
                self.unread.push(self.range(node));
                return if sort.is_some() { Err(refusal) } else { Ok(()) };
            }
        };
        complete(&mut self.unit, &body, id, value);
        if sort.is_some() {
            self.unit.symbols[id.index()].value = constant(&self.unit, &body, value, sort);
            self.unit.symbols[id.index()].valued_at = at;
        }
        self.initialisers.push(Initialiser { symbol: id, at, value, body });
        Ok(())
    }
}

/// Gives an array that is declared without a length that of its initialiser.
fn complete(unit: &mut Unit, body: &Body, id: SymbolId, value: ExprId) {
    if !unit.symbol(id).has_length {
        unit.symbols[id.index()].ty = completed(unit, body, unit.symbol(id).ty.clone(), value);
    }
}

fn completed(unit: &Unit, body: &Body, ty: Ty, value: ExprId) -> Ty {
    let Kind::Array(element, None) = &ty.kind else { return ty };
    let length = match &body.node(value).expr {
        Expr::String(bytes) => bytes.as_ref().map(|it| it.len() as u64),
        _ => slots::plan(unit, body, &ty, value, &|item| type_of(unit, body, item).kind).length,
    };
    Ty { kind: Kind::Array(element.clone(), length), ..ty }
}
