//! The faults in how conditions are put together.

use super::mutants::Facts;
use super::{Draft, Part};
use crate::frontend::expr::ast::{Binary, Kind, NodeId, Unary};
use crate::ir::{ArithOp, Connective};

impl Draft {
    pub(super) fn connectives(&mut self, site: usize) -> Vec<NodeId> {
        let node = self.sites[site].node;
        let (Some((own, left, right)), Kind::Binary(op, ..)) = (self.program.connective_at(node), self.kind(site))
        else {
            return Vec::new();
        };
        if self.sites[site].part != Part::Joint && self.program.joins(node) {
            return Vec::new();
        }
        let [and, or] = match (op, own) {
            (Binary::Arith(_), _) if own != Connective::Xor || self.sites[site].part != Part::Joint => {
                [ArithOp::BitAnd, ArithOp::BitOr].map(Binary::Arith)
            }
            (_, Connective::EagerAnd | Connective::EagerOr) => {
                [Connective::EagerAnd, Connective::EagerOr].map(Binary::Logic)
            }
            _ => [Connective::And, Connective::Or].map(Binary::Logic),
        };
        let bracketed = self.program.ast[node].bracketed;
        let others = [and, or].into_iter().filter(|other| *other != op);
        let mut nodes: Vec<NodeId> =
            others.map(|other| self.graft(Kind::Binary(other, left, right), bracketed)).collect();
        if own != Connective::Xor {
            let [left, right] = [left, right].map(|operand| {
                let truth = self.as_truth(operand);
                self.bracketed(truth)
            });
            nodes.push(self.graft(Kind::Binary(Binary::Arith(ArithOp::BitXor), left, right), true));
        }
        nodes
    }

    /// What has a `!` loses it.
    pub(super) fn negation(&mut self, site: usize) -> (usize, Vec<NodeId>) {
        let node = self.sites[site].node;
        match (self.sites[site].part, self.negator(site)) {
            (Part::Inside(_) | Part::Constant, _) => (site, Vec::new()),
            _ if self.is_negation(site) => (site, Vec::new()),
            (_, Some(negator)) => (negator, vec![node]),
            (_, None) => (site, vec![self.not(node)]),
        }
    }

    pub(super) fn dropped(&mut self, site: usize) -> (usize, Vec<NodeId>) {
        let above = self.literal(site).and_then(|literal| self.sites[literal].parent);
        match above.map(|(above, slot)| (above, slot, self.kind(above))) {
            Some((above, slot, Kind::Binary(_, left, right))) => (above, vec![[right, left][slot]]),
            _ => (site, Vec::new()),
        }
    }

    pub(super) fn stuck(&mut self, site: usize) -> (usize, Vec<NodeId>) {
        self.literal(site).map_or((site, Vec::new()), |literal| (literal, vec![self.truth(true), self.truth(false)]))
    }

    pub(super) fn joined(&mut self, site: usize, facts: &Facts) -> (usize, Vec<NodeId>) {
        let (Some(literal), Some(occurrence)) = (self.literal(site), self.sites[site].part.occurrence()) else {
            return (site, Vec::new());
        };
        let (own, mut nodes) = (self.sites[literal].node, Vec::new());
        for (_, &other) in
            facts.conditions.iter().enumerate().filter(|(at, _)| facts.places[occurrence.index()] != Some(*at))
        {
            let negated = self.not(other);
            for connective in [Connective::And, Connective::Or] {
                nodes.extend(
                    [other, negated].map(|it| self.graft(Kind::Binary(Binary::Logic(connective), own, it), true)),
                );
            }
        }
        (literal, nodes)
    }

    pub(super) fn regrouped(&mut self, site: usize) -> Vec<NodeId> {
        let (outer, mut nodes) = (self.sites[site].node, Vec::new());
        for (slot, below) in self.sites[site].operands.clone().into_iter().enumerate() {
            let inner = self.sites[below].node;
            let Kind::Binary(inner_op, a, b) = self.kind(below) else { continue };
            let joints = [site, below].map(|it| self.sites[it].part == Part::Joint);
            let regroups = match (self.kind(site), inner_op) {
                (Kind::Unary(Unary::Not, _), _) if joints == [true; 2] => {
                    let negated = self.not(a);
                    nodes.push(self.rebuilt(inner, &[negated, b]));
                    continue;
                }
                (Kind::Binary(op, ..), _) if joints == [true; 2] => op != inner_op || op.groups_right(),
                _ if self.program.is_boolean(inner) => false,
                (Kind::Binary(op @ Binary::Arith(own), ..), Binary::Arith(_)) => {
                    op != inner_op || matches!(own, ArithOp::Sub | ArithOp::Div | ArithOp::Rem)
                }
                // The brackets that C needs in `(flags & 4) == 0` are forgotten.
                (Kind::Binary(op @ Binary::Compare(_), ..), Binary::Arith(_)) => inner_op.power() < op.power(),
                _ => false,
            };
            let (Kind::Binary(_, left, right), true) = (self.kind(site), regroups) else { continue };
            let near = self.rebuilt(outer, &if slot == 0 { [b, right] } else { [left, a] });
            let near = self.bracketed(near);
            let whole = self.rebuilt(inner, &if slot == 0 { [a, near] } else { [near, b] });
            self.program.ast.node_mut(whole).bracketed = self.program.ast[outer].bracketed;
            nodes.push(whole);
        }
        nodes
    }

    fn is_negation(&self, site: usize) -> bool {
        matches!(self.kind(site), Kind::Unary(Unary::Not, _))
    }

    fn negator(&self, site: usize) -> Option<usize> {
        self.sites[site].parent.map(|(above, _)| above).filter(|above| self.is_negation(*above))
    }

    /// If the site is a condition, that with any `!` before it.
    fn literal(&self, site: usize) -> Option<usize> {
        let condition = Some(site).filter(|_| matches!(self.sites[site].part, Part::Condition(_)));
        std::iter::successors(condition, |site| self.negator(*site)).last()
    }
}
