//! A function as gcc sees it. Even at `-O0`, gcc merges into one decision what is written as several: it looks through
//! `__builtin_expect` and through casts that lose nothing, and it turns `c ? t : 0` into `c && t`.

use crate::c::ast::{Body, Definition, Expr, ExprId, Node, Stmt, Unit};
use crate::c::library::{self, Builtin};
use crate::c::variants::Variant;
use crate::c::{Function, run};
use crate::ir::{Connective, Number};

/// There is none if gcc merges nothing.
pub(super) fn folded(function: &Function) -> Option<Function> {
    let (unit, written) = (&*function.0.unit, &function.0.definition.body);
    let (mut folder, mut has_changed) = (Folder { unit, written, nodes: written.nodes.clone() }, false);
    let is_tested = folder.tested();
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

    /// What a hint, or a cast that loses nothing of an `int`, is wrapped around.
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
        let mut parts = self.written.nodes[..=id.index()].iter().rev();
        let range = self.written.node(id).range;
        let may_vary = |it: &Node| matches!(it.expr, Expr::Name(_) | Expr::Call(..) | Expr::Block(_));
        if parts.by_ref().take_while(|it| range.contains(it.range.first)).any(may_vary) {
            return None;
        }
        if let Number::Int(value) = run::constant(self.unit, self.written, id, None)? { Some(value) } else { None }
    }

    /// Whether its value is 0 or 1 by its form.
    fn is_truth(&self, id: ExprId) -> bool {
        matches!(self.nodes[id.index()].expr, Expr::Not(_) | Expr::Compare(..) | Expr::Logical(..))
    }

    fn is_joined(&self, mut id: ExprId) -> bool {
        while let Expr::Not(inner) = self.nodes[id.index()].expr {
            id = inner;
        }
        matches!(self.nodes[id.index()].expr, Expr::Logical(..))
    }

    /// Says whether the expression has changed.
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
