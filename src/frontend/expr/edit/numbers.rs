//! Writes the wrong numbers and the wrong enum variants that mutants have, into the `Draft`: a copy of the decision's
//! syntax tree.

use super::draft::Draft;
use crate::frontend::expr::ast::{Binary, Form, Kind, Literal, NodeId, Unary};
use crate::frontend::expr::literal;
use crate::frontend::expr::lower::Lowerer;
use crate::frontend::expr::rust::literals;
use crate::frontend::expr::text::Span;
use crate::frontend::expr::typed_ast::Binding;
use crate::ir::mutation::{Numeral, ValueChange};
use crate::ir::{ArithOp, Number, Type};

impl Draft<'_> {
    /// One more than `10` is written `11`, and one more than `LIMIT` is written `LIMIT + 1`.
    pub(super) fn with_value(&mut self, id: NodeId, change: ValueChange) -> Option<NodeId> {
        if let Some(literal) = self.typed.literal_at(id).filter(|it| matches!(it.form, Form::Char | Form::Byte)) {
            return self.with_character(literal, change);
        }
        if let Some(numeral) = self.numeral(id) {
            let numeral = numeral.changed(change)?;
            let magnitude = self.number(&numeral.token())?;
            let negated = Kind::Unary(Unary::Negate, magnitude);
            return Some(if numeral.is_negative() { self.add(negated, false) } else { magnitude });
        }
        let [zero, one] = if self.typed.ast.is_rust() { self.rust_units(id)? } else { ["0", "1"] };
        let op = match change {
            ValueChange::Zero => return self.number(zero),
            ValueChange::Negate => return None,
            ValueChange::Increment => ArithOp::Add,
            ValueChange::Decrement => ArithOp::Sub,
        };
        let one = self.number(one)?;
        Some(self.add(Kind::Binary(Binary::Arith(op), id, one), false))
    }

    /// Zero and one as Rust writes them beside the node, unless it cannot add to that.
    fn rust_units(&self, id: NodeId) -> Option<[&'static str; 2]> {
        let mut lowerer = Lowerer::new(&self.typed, self.typed.steps_left());
        let is_float = lowerer.sort(id).ok()?.is_float();
        self.can_add_to(id).then_some(if is_float { ["0.0", "1.0"] } else { ["0", "1"] })
    }

    /// Whether the node is a number, and not a `char`, a variant or a string.
    fn can_add_to(&self, mut id: NodeId) -> bool {
        loop {
            id = match (self.typed.ast[id].kind, self.typed.binding_at(id)) {
                (_, Some(Binding::Let(root) | Binding::Const(root))) => *root,
                (_, Some(Binding::Variable(variable))) => return !matches!(variable.ty(), Type::Char | Type::Enum(_)),
                (_, Some(Binding::Variant(..))) => return false,
                (Kind::Cast(ty, _), _) => return self.typed.types.get(&ty).is_some_and(|named| named.ty != Type::Char),
                (Kind::Select(_, arm, _), _) => arm,
                (Kind::Rust(construct, [first, ..]), _) if construct.keeps_type() => first,
                _ => return self.typed.literal_at(id).is_none_or(|literal| literal.form != Form::Char),
            };
        }
    }

    /// One more than Rust's `'a'` is written `'b'`.
    fn with_character(&mut self, literal: Literal, change: ValueChange) -> Option<NodeId> {
        let value = match (literal.value(), change) {
            (Number::Int(1..), ValueChange::Zero) => 0,
            (Number::Int(value), ValueChange::Increment) => value + 1,
            (Number::Int(value), ValueChange::Decrement) => value - 1,
            _ => return None,
        };
        let text = literals::spell_character(literal.form, value)?;
        Some(self.add_leaf(&text, Binding::Literal(Literal::new(Number::Int(value), literal.sort, literal.form))))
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
            // A numeral is an `i128`, which must hold its neighbours too.
            Kind::Literal(literal)
                if literal.sort.is_wide()
                    && !matches!(literal.value(), Number::Int(it) if (0..i128::MAX).contains(&it)) =>
            {
                None
            }
            Kind::Literal(literal) if !matches!(literal.form, Form::Negated | Form::Character) => {
                Some(Numeral::new(self.typed.texts.get(token.span), literal.value(), literal.sort, is_negative))
            }
            _ => None,
        }
    }

    /// Adds a literal with the type that the parser would give it, unless compilers disagree on that type.
    fn number(&mut self, text: &str) -> Option<NodeId> {
        let read = if self.typed.ast.is_rust() { literals::number } else { literal::number };
        let literal = read(text, Span::default(), false, self.typed.semantics).ok()?;
        (literal.form != Form::Oversized).then(|| self.add_leaf(text, Binding::Literal(literal)))
    }
}
