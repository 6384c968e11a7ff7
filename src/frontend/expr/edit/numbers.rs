//! Writes the wrong numbers and the wrong enum variants that mutants have, into the `Draft`: a copy of the decision's
//! syntax tree.

use super::draft::Draft;
use crate::frontend::expr::ast::{Binary, Form, Kind, NodeId, Unary};
use crate::frontend::expr::literal;
use crate::frontend::expr::text::Span;
use crate::frontend::expr::typed_ast::Binding;
use crate::ir::mutation::{Numeral, ValueChange};
use crate::ir::{ArithOp, Type};

impl Draft<'_> {
    /// One more than `10` is written `11`, and one more than `LIMIT` is written `LIMIT + 1`.
    pub(super) fn with_value(&mut self, id: NodeId, change: ValueChange) -> Option<NodeId> {
        if let Some(numeral) = self.numeral(id) {
            let numeral = numeral.changed(change)?;
            let magnitude = self.number(&numeral.token())?;
            let negated = Kind::Unary(Unary::Negate, magnitude);
            return Some(if numeral.is_negative() { self.add(negated, false) } else { magnitude });
        }
        let op = match change {
            ValueChange::Zero => return self.number("0"),
            ValueChange::Negate => return None,
            ValueChange::Increment => ArithOp::Add,
            ValueChange::Decrement => ArithOp::Sub,
        };
        let one = self.number("1")?;
        Some(self.add(Kind::Binary(Binary::Arith(op), id, one), false))
    }

    /// If the node is a variant of one known enum, the name and the meaning of each variant with another value.
    pub(super) fn other_variants(&self, id: NodeId) -> Option<Vec<(String, Binding)>> {
        let &Binding::Variant(own, Some(owner)) = self.typed.binding_at(id)? else { return None };
        let Type::Enum(listed) = &self.typed.types.get(&owner)?.ty else { return None };
        let look_up = |text: String| match *self.source.binding(self.source.ast.symbols.find(&text)?) {
            Binding::Variant(literal, _) => Some((text, literal)),
            _ => None,
        };
        let is_qualified = self.typed.name(self.typed.ast[id].kind.symbol()?).contains("::");
        let mut others = Vec::new();
        for (name, _) in listed.variants() {
            // A bare name that several enums share means none of them.
            let bare = if is_qualified { None } else { look_up(name.to_owned()) };
            if let Some((text, literal)) = bare.or_else(|| look_up(format!("{}::{name}", listed.name())))
                && literal.value() != own.value()
            {
                others.push((text, Binding::Variant(literal, Some(owner))));
            }
        }
        Some(others)
    }

    /// The node as a number that is written out, if it is one.
    fn numeral(&self, id: NodeId) -> Option<Numeral> {
        let (token, is_negative) = match self.typed.ast[id].kind {
            Kind::Unary(Unary::Negate, inner) => (self.typed.ast[inner], true),
            _ => (self.typed.ast[id], false),
        };
        match token.kind {
            Kind::Literal(literal) if !matches!(literal.form, Form::Negated | Form::Character) => {
                Some(Numeral::new(self.typed.texts.get(token.span), literal.value(), literal.sort, is_negative))
            }
            _ => None,
        }
    }

    /// Adds a literal with the type that the parser would give it, unless compilers disagree on that type.
    fn number(&mut self, text: &str) -> Option<NodeId> {
        let literal = literal::number(text, Span::default(), false, self.typed.semantics).ok()?;
        (literal.form != Form::Oversized).then(|| self.add_leaf(text, Binding::Literal(literal)))
    }
}
