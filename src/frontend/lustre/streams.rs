//! What spans steps: `pre`, `->`, calls and `condact`.
//!
//! A node under `condact` is computed in every step, but its cells move only when its clock is true.

use super::ast::Name;
use super::flatten::{Flattener, Instance};
use super::types::{BOOL, Value, literal};
use super::{Fallible, Span};
use crate::ir::program::{Kind, Purpose, Tree};
use crate::ir::{Connective, Number, Type, VarId};

pub(super) fn select(selector: Tree, then: Tree, otherwise: Tree) -> Tree {
    let (ty, line) = (then.top().ty.clone(), selector.top().line);
    Tree::new(Kind::If, ty, line, [selector, then, otherwise])
}

pub(super) fn opaque(label: &str, tree: Tree) -> Tree {
    Tree::new(Kind::Opaque(label.into()), tree.top().ty.clone(), tree.top().line, [tree])
}

impl<'f, 't> Flattener<'_, 'f, 't> {
    /// The same value as a leaf, which an opaque node can hold, and repeat, without hiding a decision.
    pub(super) fn leaf(&mut self, tree: Tree, span: &Span) -> Fallible<Tree> {
        let line = tree.top().line;
        if tree.nodes().len() == 1 { Ok(tree) } else { self.helper(tree, span).map(|id| self.read(id, line)) }
    }

    fn keep(&mut self, cell: VarId, mut next: Tree, span: &Span) -> Fallible<()> {
        if let Some(active) = self.scope.clock {
            let (line, moved) = (next.top().line, self.leaf(next, span)?);
            let label = self.model.text(&moved, 0);
            next = opaque(&label, select(self.read(active, line), moved, self.read(cell, line)));
        }
        self.define(cell, next, span);
        Ok(())
    }

    /// Equal operands in one call of a node share a cell, and so a start value.
    pub(super) fn previous(&mut self, tree: Tree, span: &Span) -> Fallible<Tree> {
        let meaning = tree.print(tree.root(), true, &|id| self.model.variable(id).name());
        self.spend(meaning.len() / 32, span)?;
        let (key, line) =
            ((self.scope.clock, format!("{} {meaning}", self.scope.prefix)), self.globals.text.line(span));
        if let Some(cell) = self.cells.get(&key) {
            return Ok(self.read(*cell, line));
        }
        let text = self.model.text(&tree, tree.root());
        let name = if text.contains(' ') { format!("pre ({text})") } else { format!("pre {text}") };
        let range = if let Kind::Read(id) = tree.top().kind { self.model.variable(id).0.range } else { None };
        let cell = self.declare(name, tree.top().ty.clone(), range, Purpose::State(None));
        self.cells.insert(key, cell);
        self.keep(cell, tree, span).map(|()| self.read(cell, line))
    }

    /// The cell that is true until the current clock has ticked once.
    pub(super) fn first(&mut self, span: &Span) -> Fallible<VarId> {
        let key = (self.scope.clock, String::new());
        if let Some(cell) = self.cells.get(&key) {
            return Ok(*cell);
        }
        let name = key.0.map_or("first step".into(), |active| format!("first {}", self.model.variable(active).name()));
        let cell = self.declare(name, Type::Bool, None, Purpose::State(Some(Number::Int(1))));
        self.cells.insert(key, cell);
        self.keep(cell, literal(0, &Type::Bool, self.globals.text.line(span)), span).map(|()| cell)
    }

    fn bind(&mut self, name: &Name<'_>, arguments: Vec<Value>, span: &Span) -> Fallible<Instance<'f, 't>> {
        let instance = self.instance(self.globals.node(name)?, Some(span))?;
        let (ty, parameters) = instance.signature(&instance.node.inputs);
        let parts = Value::tuple(arguments, span).of(&ty).map_err(|mut diagnostic| {
            diagnostic.message = format!("the arguments of `{}` do not fit: {}", name.text, diagnostic.message);
            diagnostic.related("declared here", &instance.node.name.span)
        })?;
        parameters.into_iter().zip(parts).for_each(|(id, tree)| self.define(id, tree, span));
        Ok(instance)
    }

    pub(super) fn call(&mut self, name: &Name<'_>, arguments: Vec<Value>, span: &Span) -> Fallible<Value> {
        let instance = self.bind(name, arguments, span)?;
        let ((ty, results), line) = (instance.signature(&instance.node.outputs), self.globals.text.line(span));
        self.waiting.push_back(instance);
        Ok(Value { ty, parts: results.into_iter().map(|id| self.read(id, line)).collect(), span: span.clone() })
    }

    /// While the clock is false the results stay as they were, which at first is the defaults.
    pub(super) fn condact(
        &mut self,
        name: &Name<'_>,
        operands: [Vec<Value>; 2],
        clock: Value,
        span: &Span,
    ) -> Fallible<Value> {
        let ([arguments, defaults], line) = (operands, self.globals.text.line(span));
        let mut instance = self.bind(name, arguments, span)?;
        let (prefix, mut clock) = (instance.scope.prefix.clone(), clock.one(&BOOL)?);
        if let Some(outer) = self.scope.clock {
            let both = [self.read(outer, line), self.leaf(clock, span)?];
            clock = opaque("clock", Tree::new(Kind::Connect(Connective::EagerAnd), Type::Bool, line, both));
        }
        let active = self.declare(format!("{prefix}clock"), Type::Bool, None, Purpose::Local);
        self.define(active, clock, span);
        instance.scope.clock = Some(active);
        let (ty, results) = instance.signature(&instance.node.outputs);
        let defaults = Value::tuple(defaults, span).of(&ty).map_err(|mut diagnostic| {
            diagnostic.message =
                format!("`condact` needs a default for each result of `{}`: {}", name.text, diagnostic.message);
            diagnostic
        })?;
        let mut parts = Vec::new();
        for (result, default) in results.into_iter().zip(defaults) {
            let (label, ty) = (self.model.variable(result).name().to_owned(), default.top().ty.clone());
            let held = self.declare(format!("{label}.held"), ty.clone(), None, Purpose::Local);
            let (default, last) = (self.leaf(default, span)?, self.previous(self.read(held, line), span)?);
            let idle = Tree::new(Kind::Arrow(self.first(span)?), ty, line, [default, last]);
            self.define(held, opaque(&label, select(self.read(active, line), self.read(result, line), idle)), span);
            parts.push(self.read(held, line));
        }
        self.waiting.push_back(instance);
        Ok(Value { ty, parts, span: span.clone() })
    }
}
