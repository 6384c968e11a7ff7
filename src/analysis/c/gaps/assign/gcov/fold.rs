//! A function as gcc sees it. Even at `-O0`, gcc merges into one decision what is written as several: it looks through
//! `__builtin_expect` and through casts that lose nothing, and it turns `c ? t : 0` into `c && t`. It also drops a
//! condition that the type of its operand settles.

use crate::analysis::c::Function;
use crate::analysis::c::function::Variant;
use crate::analysis::c::labels::constant;
use crate::frontend::c::ast::{Body, Definition, Expr, ExprId, Node, Stmt, Unit};
use crate::frontend::c::library::{self, Builtin};
use crate::ir::{Connective, Number, Terms, Val, compare};
use crate::procedure::prove::{Comparison, Leaf, Site};

/// The function after those changes, or `None` if there are none.
pub(super) fn folded(function: &Function) -> Option<Function> {
    let (unit, written) = (&*function.0.unit, &function.0.definition.body);
    let (mut folder, mut has_changed) = (Folder { unit, written, nodes: written.nodes.clone() }, false);
    let is_tested = folder.tested();
    let execution = function.execution();
    for site in execution.sites.iter().filter(|site| site.leaves.len() > 1) {
        has_changed |= folder.fold_settled(site, &execution.terms);
    }
    // Operands come before their users, so what is inside has been folded already.
    for id in (0..written.nodes.len()).map(ExprId::new) {
        has_changed |= folder.fold(id, is_tested[id.index()]);
    }
    has_changed.then(|| {
        let body = Body { nodes: folder.nodes, ..written.clone() };
        let variant = |it: &Variant| Variant {
            function: it.function.as_ref().map(|other| folded(other).unwrap_or_else(|| other.clone())),
            ..it.clone()
        };
        let variants = function.0.variants.iter().map(variant).collect();
        function.rewritten(Definition { body, ..Definition::clone(&function.0.definition) }, variants)
    })
}

struct Folder<'f> {
    unit: &'f Unit,
    written: &'f Body,
    nodes: Vec<Node>,
}

impl Folder<'_> {
    /// For each expression, whether only its truth is used.
    fn tested(&self) -> Vec<bool> {
        let mut is_tested = vec![false; self.nodes.len()];
        for statement in &self.written.statements {
            match *statement {
                Stmt::If(test, ..) => is_tested[test.index()] = true,
                Stmt::Loop(it) => it.condition.into_iter().for_each(|test| is_tested[test.index()] = true),
                _ => {}
            }
        }
        for (at, node) in self.nodes.iter().enumerate().rev() {
            let operands = match node.expr {
                Expr::Not(inner) | Expr::Conditional(inner, Some(_), _) if !is_tested[at] => vec![inner],
                Expr::Not(inner) => vec![inner],
                Expr::Logical(_, left, right) => vec![left, right],
                Expr::Conditional(test, Some(then), otherwise) => vec![test, then, otherwise],
                _ => Vec::from_iter(self.wrapped(ExprId::new(at)).filter(|_| is_tested[at])),
            };
            operands.into_iter().for_each(|id| is_tested[id.index()] = true);
        }
        is_tested
    }

    /// The operand of a `__builtin_expect`, or of a cast of a truth value to an integer at least as wide as `int`.
    fn wrapped(&self, id: ExprId) -> Option<ExprId> {
        match &self.written.node(id).expr {
            Expr::Call(callee, arguments) => {
                let is_hint =
                    matches!(library::callee(self.unit, self.written, *callee).builtin, Some(Builtin::Expect));
                (is_hint && arguments.len() == 2 && self.constant(arguments[1]).is_some()).then(|| arguments[0])
            }
            Expr::Cast(ty, inner) => {
                let int = ty.sort(self.unit.target)?.int_type().filter(|_| ty.pointee().is_none())?;
                (int.bits >= self.unit.target.model().int().bits && self.is_truth(*inner)).then_some(*inner)
            }
            _ => None,
        }
    }

    fn constant(&self, id: ExprId) -> Option<i128> {
        constant(self.unit, self.written, id)
    }

    /// Replaces the conditions that their types settle, such as `n >= 0` for an unsigned `n`, unless that is all of a
    /// decision's. Says whether there was one.
    fn fold_settled(&mut self, site: &Site, terms: &Terms) -> bool {
        let settled = |leaf: &Leaf| {
            let Comparison { relation, sides } =
                leaf.comparison.filter(|_| leaf.term.is_some() && !leaf.has_effects)?;
            let at = self.written.nodes.iter().position(|it| it.range == leaf.range && !it.calls)?;
            let Expr::Compare(_, left, right) = self.written.nodes[at].expr else { return None };
            let ([(term, _), (other, _)], bound, is_left) = match [left, right].map(|side| self.constant(side)) {
                [None, Some(bound)] => (sides, bound, false),
                [Some(bound), None] => ([sides[1], sides[0]], bound, true),
                _ => return None,
            };
            // A negative number on either side might be converted to unsigned.
            let [ours, theirs] = [term, other].map(|it| terms[it].sort.int_type());
            let int = ours.filter(|int| if int.signed { theirs.is_some_and(|it| it.signed) } else { bound >= 0 })?;
            let holds = |value: i128| {
                let [left, right] = if is_left { [bound, value] } else { [value, bound] }.map(Val::Int);
                compare(relation, &left, &right) == Some(true)
            };
            let values = [int.min(), bound.clamp(int.min(), int.max()), int.max()].map(holds);
            (values == [values[0]; 3]).then_some((at, values[0]))
        };
        let settled: Vec<(usize, bool)> = site.leaves.iter().filter_map(settled).collect();
        if settled.len() == site.conditions().count() {
            return false;
        }
        for &(at, value) in &settled {
            self.nodes[at].expr = Expr::Literal(Number::Int(value.into()), self.unit.target.int());
        }
        !settled.is_empty()
    }

    /// Whether its value is 0 or 1 by its form.
    fn is_truth(&self, id: ExprId) -> bool {
        matches!(self.nodes[id.index()].expr, Expr::Not(_) | Expr::Compare(..) | Expr::Logical(..))
    }

    /// Whether it is an `&&` or an `||`, under any number of `!`.
    fn is_joined(&self, mut id: ExprId) -> bool {
        while let Expr::Not(inner) = self.nodes[id.index()].expr {
            id = inner;
        }
        matches!(self.nodes[id.index()].expr, Expr::Logical(..))
    }

    /// Folds one expression whose operands are folded, and says whether it has changed.
    fn fold(&mut self, id: ExprId, is_tested: bool) -> bool {
        if let Some(inner) = self.wrapped(id).filter(|inner| is_tested && self.is_joined(*inner)) {
            self.nodes[id.index()] = self.nodes[inner.index()].clone();
            return true;
        }
        let Expr::Conditional(test, Some(then), otherwise) = self.nodes[id.index()].expr else { return false };
        let (fixed, arm, value) = match [then, otherwise].map(|arm| self.constant(arm)) {
            [Some(value), None] => (then, otherwise, value),
            [None, Some(value)] => (otherwise, then, value),
            _ => return false,
        };
        let is_int =
            || matches!(self.nodes[fixed.index()].expr, Expr::Literal(_, sort) if sort == self.unit.target.int());
        let keeps_value = self.is_truth(arm) && matches!(value, 0 | 1) && is_int();
        if !(is_tested || keeps_value) || self.constant(test).is_some() {
            return false;
        }
        // `c ? t : 0` is `c && t`, and `c ? 1 : e` is `c || e`. The other two negate `c`, in the constant's node.
        let is_negated = (fixed == then) == (value == 0);
        if is_negated {
            self.nodes[fixed.index()] = Node { expr: Expr::Not(test), ..self.nodes[test.index()].clone() };
        }
        let connective = if value == 0 { Connective::And } else { Connective::Or };
        self.nodes[id.index()].expr = Expr::Logical(connective, if is_negated { fixed } else { test }, arm);
        true
    }
}
