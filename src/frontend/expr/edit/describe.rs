//! Tells the generator of mutants what stands at each site of a decision.
//!
//! A *site* is a place in the syntax tree at which a mutant can differ, and the `Draft` is the copy of the tree that
//! edits work on. A site is *repeatable* if a mutant may write it a second time, which rules out impure calls.

use hashbrown::{HashMap, HashSet};

use super::draft::Draft;
use crate::frontend::expr::ast::{Binary, Kind, NodeId, Unary};
use crate::frontend::expr::lower::Lowerer;
use crate::frontend::expr::print::binary_symbol;
use crate::frontend::expr::problem::Outcome;
use crate::frontend::expr::typed_ast::Binding;
use crate::ir::mutation::{Operator, Position, SiteId, SiteTree};
use crate::ir::{Connective, Relation, Sort, Type};

impl Draft<'_> {
    /// The sites with their operators. It fails only if lowering runs out of steps.
    pub(super) fn describe(&self) -> Outcome<SiteTree> {
        let mut tree = self.sites.clone();
        let mut lowerer = Lowerer::new(&self.typed, self.typed.steps_left());
        let mut first_with_term = HashMap::new();
        for site in tree.preorder() {
            tree[site].operator = self.operator(site, &mut lowerer)?;
            if matches!(tree[site].position, Position::Condition(_)) && !self.has_calls(self.node(site)) {
                let term = lowerer.condition(self.node(site))?;
                tree[site].repeatable_as = Some(*first_with_term.entry(term).or_insert(site.index()));
            }
        }
        Ok(tree)
    }

    fn operator(&self, site: SiteId, lowerer: &mut Lowerer<'_>) -> Outcome<Operator> {
        let node = self.node(site);
        let is_inner_decision = self.sites[site].position != Position::Logic && self.typed.joins(node);
        if is_inner_decision {
            return Ok(Operator::Other);
        }
        if self.is_constant(node) {
            return Ok(self.constant(site));
        }
        Ok(match (self.kind(site), self.typed.connective_at(node)) {
            (Kind::Unary(Unary::Not, _), _) => Operator::Not,
            (Kind::Binary(op, ..), Some((connective, ..))) => {
                let connective = match connective {
                    Connective::EagerAnd => Connective::And,
                    Connective::EagerOr => Connective::Or,
                    other => other,
                };
                Operator::Connect { connective, symbol: binary_symbol(op) }
            }
            (Kind::Binary(Binary::Arith(op), ..), None) => Operator::Arith(op),
            (Kind::Binary(Binary::Compare(relation), left, right), None) => {
                self.comparison(relation, [left, right], [lowerer.sort(left)?, lowerer.sort(right)?])
            }
            (Kind::Name(symbol) | Kind::Access(symbol, ..), _) => {
                let ty = match self.typed.binding(symbol) {
                    Binding::Variable(variable) => variable.ty().clone(),
                    Binding::Let(_) => lowerer.sort(node)?.to_type(),
                    _ => return Ok(Operator::Other),
                };
                Operator::Variable { name: symbol.index(), ty, is_repeatable: !self.has_calls(node) }
            }
            _ => Operator::Other,
        })
    }

    fn constant(&self, site: SiteId) -> Operator {
        let node = self.node(site);
        // `-5` is one constant, so its `5` is none.
        let follows_sign = self.sites[site].parent.is_some_and(|parent| self.is_constant(self.node(parent)));
        let is_null = self.typed.literal_at(node).is_some_and(|literal| matches!(literal.sort, Sort::Pointer(_)));
        if follows_sign || is_null || self.typed.is_boolean(node) {
            return Operator::Other;
        }
        self.other_variants(node).map_or(Operator::Number, |others| Operator::Variant { others: others.len() })
    }

    /// An off-by-one fault moves the constant side if there is one, and otherwise the right one.
    fn comparison(&self, relation: Relation, operands: [NodeId; 2], sorts: [Sort; 2]) -> Operator {
        let has_pointer = sorts.iter().any(|sort| matches!(sort, Sort::Pointer(_)));
        let is_ordered = Binary::Compare(relation).is_ordering() || !(has_pointer || sorts == [Sort::Bool; 2]);

        let slot = usize::from(self.is_constant(operands[1]) || !self.is_constant(operands[0]));
        let is_enum = |id| match self.typed.binding_at(id) {
            Some(Binding::Variable(variable)) => matches!(variable.ty(), Type::Enum(_)),
            binding => matches!(binding, Some(Binding::Variant(..))),
        };
        let has_no_neighbours = has_pointer
            || sorts.contains(&Sort::Bool)
            || operands.into_iter().all(is_enum)
            || (sorts[slot].is_float() && !self.is_constant(operands[slot]));
        Operator::Compare { relation, is_ordered, bound: (!has_no_neighbours).then_some(slot) }
    }

    /// Whether the node is a literal with or without a minus, a `const`, or a macro.
    fn is_constant(&self, id: NodeId) -> bool {
        match self.typed.binding_at(id) {
            Some(Binding::Variable(variable)) => variable.0.stand_in.is_some(),
            Some(Binding::Const(_)) => true,
            _ => self.typed.signed_literal_at(id).is_some(),
        }
    }

    /// Whether writing the node a second time would make a second call. A call inside a `let` is made only once.
    fn has_calls(&self, root: NodeId) -> bool {
        let (mut pending, mut seen) = (vec![root], HashSet::new());
        while let Some(id) = pending.pop() {
            let id = self.typed.expanded(id);
            match self.typed.ast[id].kind.symbol() {
                Some(symbol) if self.typed.symbol_infos[symbol.index()].has_impure_call => return true,
                None if seen.insert(id) => pending.extend(self.typed.ast.operands(id)),
                _ => {}
            }
        }
        false
    }
}
