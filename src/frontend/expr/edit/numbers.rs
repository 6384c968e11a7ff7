//! The faults inside a condition.

use super::mutants::{Facts, variable_type};
use super::{Draft, Part};
use crate::frontend::expr::ast::{Binary, Form, Kind, Literal, NodeId, Unary};
use crate::frontend::expr::literal;
use crate::frontend::expr::program::Binding;
use crate::frontend::expr::text::Span;
use crate::ir::ArithOp::{Add, BitAnd, BitOr, BitXor, Div, Mul, Rem, Shl, Shr, Sub};
use crate::ir::Relation::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
use crate::ir::{ArithOp, Number, Relation, Sort, Type};

/// Each comparison, with whether it is true of a left operand that is less, equal and greater, as bits.
const RELATIONS: [(Relation, u8); 6] =
    [(Less, 0b100), (LessOrEqual, 0b110), (Greater, 0b001), (GreaterOrEqual, 0b011), (Equal, 0b010), (NotEqual, 0b101)];

const FAMILIES: [&[ArithOp]; 3] = [&[Add, Sub, Mul, Div, Rem], &[BitAnd, BitOr, BitXor], &[Shl, Shr]];

/// A number that is written out, with any minus before it.
struct Numeral {
    value: Number,
    literal: Literal,
    is_hex: bool,
    suffix: String,
}

impl Draft {
    /// Pointers and Booleans are only equal or not.
    pub(super) fn relations(&mut self, site: usize, facts: &Facts, core: bool) -> Vec<NodeId> {
        let Kind::Binary(op @ Binary::Compare(own), left, right) = self.kind(site) else { return Vec::new() };
        let sorts = [left, right].map(|operand| facts.sorts[&operand]);
        let is_unordered = sorts == [Sort::Bool; 2] || sorts.iter().any(|sort| matches!(sort, Sort::Pointer(_)));
        let is_ordered = op.is_ordering() || !is_unordered;
        let own_bits = RELATIONS.iter().find(|(relation, _)| *relation == own).map_or(0, |(_, bits)| *bits);
        let is_wanted = |bits: u8| bits != own_bits && !(core && is_ordered && (bits ^ own_bits).count_ones() > 1);

        let (bracketed, mut operands) = (self.program.ast[self.sites[site].node].bracketed, [left, right]);
        self.set_off_comparisons(&mut operands);
        let mut nodes = Vec::new();
        for (relation, _) in RELATIONS.into_iter().filter(|(_, bits)| is_wanted(*bits)) {
            if is_ordered || !(core || Binary::Compare(relation).is_ordering()) {
                nodes.push(self.graft(Kind::Binary(Binary::Compare(relation), operands[0], operands[1]), bracketed));
            }
        }
        let constants = [(true, 0b111), (false, 0)].into_iter().filter(|(_, bits)| is_wanted(*bits));
        nodes.extend(constants.map(|(value, _)| self.truth(value)));
        nodes
    }

    /// It shifts the constant side if there is one, and else the right one.
    pub(super) fn off_by_one(&mut self, site: usize, facts: &Facts) -> (usize, Vec<NodeId>) {
        let Kind::Binary(Binary::Compare(_), left, right) = self.kind(site) else { return (site, Vec::new()) };
        let slot = usize::from(self.is_constant(right) || !self.is_constant(left));
        let (at, sorts) = (self.sites[site].operands[slot], [left, right].map(|operand| facts.sorts[&operand]));
        let is_listed = |id| match self.program.binding_at(id) {
            Some(Binding::Variable(variable)) => matches!(variable.ty(), Type::Enum(_)),
            binding => matches!(binding, Some(Binding::Variant(..))),
        };
        let lacks_steps = sorts.iter().any(|sort| matches!(sort, Sort::Bool | Sort::Pointer(_)))
            || (is_listed(left) && is_listed(right))
            || (sorts[slot].is_float() && !self.is_constant([left, right][slot]));
        (at, if lacks_steps { Vec::new() } else { self.neighbours(self.sites[at].node) })
    }

    pub(super) fn constants(&mut self, site: usize) -> Vec<NodeId> {
        let (node, above) = (self.sites[site].node, self.sites[site].parent.map(|(above, _)| above));
        let is_signed = above.is_some_and(|above| self.is_constant(self.sites[above].node));
        let is_null = self.program.literal_at(node).is_some_and(|literal| matches!(literal.sort, Sort::Pointer(_)));
        if !self.is_constant(node) || is_signed || is_null || self.program.is_boolean(node) {
            return Vec::new();
        }
        if let Some(variants) = self.other_variants(node) {
            return variants;
        }
        let mut nodes = match self.numeral(node) {
            Some(numeral) => {
                let others = match numeral.value {
                    Number::Int(value) => [0, -value].map(Number::Int),
                    Number::Float(value) => [0.0, -value].map(Number::Float),
                };
                others.into_iter().filter_map(|other| self.renumbered(&numeral, other)).collect()
            }
            None => Vec::from_iter(self.number("0")),
        };
        if !above.is_some_and(|above| matches!(self.kind(above), Kind::Binary(Binary::Compare(_), ..))) {
            nodes.extend(self.neighbours(node));
        }
        nodes
    }

    pub(super) fn operators(&mut self, site: usize) -> Vec<NodeId> {
        let node = self.sites[site].node;
        let (Kind::Binary(Binary::Arith(own), left, right), false) = (self.kind(site), self.program.is_boolean(node))
        else {
            return Vec::new();
        };
        let others = FAMILIES.into_iter().filter(|family| family.contains(&own)).flatten().filter(|op| **op != own);
        let bracketed = self.program.ast[node].bracketed;
        others.map(|op| self.graft(Kind::Binary(Binary::Arith(*op), left, right), bracketed)).collect()
    }

    pub(super) fn variables(&self, site: usize, facts: &Facts) -> Vec<NodeId> {
        let (node, symbol) = (self.sites[site].node, self.kind(site).symbol());
        let sort = facts.sorts.get(&node).filter(|_| self.sites[site].part != Part::Constant);
        let own = sort.and_then(|sort| variable_type(&self.program, node, *sort));
        let alike = facts.variables.iter().filter(|(_, ty)| Some(ty) == own.as_ref()).map(|(other, _)| *other);
        alike.filter(|other| self.program.ast[*other].kind.symbol() != symbol).collect()
    }

    fn is_constant(&self, id: NodeId) -> bool {
        match self.program.binding_at(id) {
            Some(Binding::Variable(variable)) => variable.0.stand_in.is_some(),
            Some(Binding::Const(_)) => true,
            _ => self.program.signed_literal_at(id).is_some(),
        }
    }

    fn other_variants(&mut self, id: NodeId) -> Option<Vec<NodeId>> {
        let &Binding::Variant(own, Some(owner)) = self.program.binding_at(id)? else { return None };
        let Type::Enum(listed) = self.program.types.get(&owner)?.ty.clone() else { return None };
        let run = self.run.clone();
        let variant = |text: String| match *run.binding(run.ast.symbols.find(&text)?) {
            Binding::Variant(literal, _) => Some((text, literal)),
            _ => None,
        };
        let is_qualified = self.program.name(self.program.ast[id].kind.symbol()?).contains("::");
        let spelt = listed.variants().filter_map(|(name, _)| {
            variant(name.to_owned()).filter(|_| !is_qualified).or_else(|| variant(format!("{}::{name}", listed.name())))
        });
        let others = spelt.filter(|(_, literal)| literal.value() != own.value());
        Some(others.map(|(text, literal)| self.leaf(&text, Binding::Variant(literal, Some(owner)))).collect())
    }

    /// One more and one less.
    fn neighbours(&mut self, id: NodeId) -> Vec<NodeId> {
        let numeral = self.numeral(id);
        let neighbour = |(op, step): (ArithOp, i8)| {
            let Some(numeral) = &numeral else {
                let one = self.number("1")?;
                return Some(self.graft(Kind::Binary(Binary::Arith(op), id, one), false));
            };
            let value = match numeral.value {
                Number::Int(value) => Number::Int(value + i128::from(step)),
                Number::Float(value) => Number::Float(value + f64::from(step)),
            };
            self.renumbered(numeral, value)
        };
        [(Add, 1), (Sub, -1)].into_iter().filter_map(neighbour).collect()
    }

    fn numeral(&self, id: NodeId) -> Option<Numeral> {
        let (digits, is_negated) = match self.program.ast[id].kind {
            Kind::Unary(Unary::Negate, inner) => (self.program.ast[inner], true),
            _ => (self.program.ast[id], false),
        };
        let Kind::Literal(literal) = digits.kind else { return None };
        let text = Some(self.program.texts.get(digits.span)).filter(|_| literal.form != Form::Negated)?;
        let hex = text.strip_prefix("0x").or(text.strip_prefix("0X"));
        let (value, suffix) = match literal.value() {
            _ if literal.form == Form::Character => return None,
            Number::Int(value) => {
                let start = text.find(['u', 'U', 'l', 'L', 'i']).unwrap_or(text.len());
                (Number::Int(if is_negated { -value } else { value }), &text[start..])
            }
            Number::Float(value) => {
                let suffix = ["f32", "f64", "f", "F"].into_iter().find(|suffix| text.ends_with(suffix));
                (Number::Float(if is_negated { -value } else { value }), suffix.unwrap_or(""))
            }
        };
        Some(Numeral { value, literal, is_hex: hex.is_some(), suffix: suffix.to_owned() })
    }

    /// Another value in the numeral's style, unless that style cannot write it.
    fn renumbered(&mut self, numeral: &Numeral, value: Number) -> Option<NodeId> {
        let (digits, is_negative) = match value {
            Number::Int(value) if numeral.is_hex => (format!("{:#x}", value.abs()), value < 0),
            Number::Int(value) => (value.abs().to_string(), value < 0),
            Number::Float(value) if numeral.literal.sort == Sort::F32 => {
                (format!("{:?}", value.abs() as f32), value < 0.0)
            }
            Number::Float(value) => (format!("{:?}", value.abs()), value < 0.0),
        };
        let is_unsigned = numeral.literal.sort.int_type().is_some_and(|int| !int.signed);
        if value == numeral.value || (is_negative && is_unsigned) {
            return None;
        }
        let size = self.number(&(digits + &numeral.suffix))?;
        Some(if is_negative { self.graft(Kind::Unary(Unary::Negate, size), false) } else { size })
    }

    /// Read as the parser would read it, unless compilers disagree on its type.
    fn number(&mut self, text: &str) -> Option<NodeId> {
        let literal = literal::number(text, Span::default(), false, self.program.semantics).ok()?;
        (literal.form != Form::Oversized).then(|| self.leaf(text, Binding::Literal(literal)))
    }
}
