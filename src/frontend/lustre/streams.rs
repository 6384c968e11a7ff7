//! Flattens the operators that span steps: `pre`, `->`, calls and `condact`.
//!
//! `pre x` becomes a state *cell*, a variable whose equation gives its value in the next step. `a -> b` chooses by a
//! cell that is true in the first step only. A call gets fresh copies of the node's variables, and its body is queued.
//!
//! `condact(c, f(x), d)` runs `f` only in the steps in which the clock `c` is true. Here `f` is computed in every step,
//! but its cells move only when the clock is true.
//!
//! An *opaque* node wraps a tree that was made up here, so that it counts as no decision and gets no mutant.

use super::ast::Name;
use super::diagnostic::{Fallible, Span};
use super::flatten::{CellKey, Flattener, Instance};
use super::types::{BOOL, Value, literal, opaque, select};
use crate::ir::program::{Kind, Purpose, Tree};
use crate::ir::{Connective, Number, Type, VarId};

impl<'f, 't> Flattener<'_, 'f, 't> {
    /// The same value as a single node, by way of a helper variable if need be. An opaque node can hold and repeat that
    /// without hiding a decision.
    pub(super) fn leaf(&mut self, tree: Tree, span: &Span) -> Fallible<Tree> {
        let line = tree.top().line;
        if tree.nodes().len() == 1 { Ok(tree) } else { self.helper(tree, span).map(|id| self.read(id, line)) }
    }

    /// Gives the cell its equation: it takes the value `next`, or keeps its own while the current clock is false.
    fn keep(&mut self, cell: VarId, mut next: Tree, span: &Span) -> Fallible<()> {
        if let Some(active) = self.scope.clock {
            let line = next.top().line;
            let moved = self.leaf(next, span)?;
            let label = self.model.text(&moved, 0);
            next = opaque(&label, select(self.read(active, line), moved, self.read(cell, line)));
        }
        self.define(cell, next, span);
        Ok(())
    }

    /// `pre tree`. Equal operands in one call of a node share a cell, and so a start value.
    pub(super) fn previous(&mut self, tree: Tree, span: &Span) -> Fallible<Tree> {
        let meaning = tree.print(tree.root(), true, &|id| self.model.variable(id).name());
        self.spend(meaning.len() / 32, span)?;
        let key = CellKey { clock: self.scope.clock, operand: format!("{} {meaning}", self.scope.prefix) };
        let line = self.globals.text.line(span);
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
        let key = CellKey { clock: self.scope.clock, operand: String::new() };
        if let Some(cell) = self.cells.get(&key) {
            return Ok(*cell);
        }
        let name =
            key.clock.map_or("first step".into(), |active| format!("first {}", self.model.variable(active).name()));
        let cell = self.declare(name, Type::Bool, None, Purpose::State(Some(Number::Int(1))));
        self.cells.insert(key, cell);
        self.keep(cell, literal(0, &Type::Bool, self.globals.text.line(span)), span).map(|()| cell)
    }

    /// Instantiates the node, and defines its inputs as the arguments.
    fn bind(&mut self, name: &Name<'_>, arguments: Vec<Value>, span: &Span) -> Fallible<Instance<'f, 't>> {
        let instance = self.instance(self.globals.node(name)?, Some(span))?;
        let (ty, parameters) = instance.signature(&instance.node.inputs);
        let parts = Value::tuple(arguments, span).of(&ty).map_err(|mut diagnostic| {
            diagnostic.message = format!("the arguments of `{}` do not fit: {}", name.text, diagnostic.message);
            diagnostic.related("declared here", &instance.node.name.span)
        })?;
        for (id, tree) in parameters.into_iter().zip(parts) {
            self.define(id, tree, span);
        }
        Ok(instance)
    }

    pub(super) fn call(&mut self, name: &Name<'_>, arguments: Vec<Value>, span: &Span) -> Fallible<Value> {
        let instance = self.bind(name, arguments, span)?;
        let (ty, results) = instance.signature(&instance.node.outputs);
        let line = self.globals.text.line(span);
        self.waiting.push_back(instance);
        Ok(Value { ty, parts: results.into_iter().map(|id| self.read(id, line)).collect(), span: span.clone() })
    }

    /// Calls a node on a clock. While the clock is false the results stay as they were, which at first is the
    /// `defaults`.
    pub(super) fn condact(
        &mut self,
        name: &Name<'_>,
        arguments: Vec<Value>,
        defaults: Vec<Value>,
        clock: Value,
        span: &Span,
    ) -> Fallible<Value> {
        let line = self.globals.text.line(span);
        let mut instance = self.bind(name, arguments, span)?;
        let prefix = instance.scope.prefix.clone();
        let mut clock = clock.one(&BOOL)?;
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
            let label = self.model.variable(result).name().to_owned();
            let ty = default.top().ty.clone();
            let held = self.declare(format!("{label}.held"), ty.clone(), None, Purpose::Local);
            let default = self.leaf(default, span)?;
            let last = self.previous(self.read(held, line), span)?;
            let idle = Tree::new(Kind::Arrow(self.first(span)?), ty, line, [default, last]);
            self.define(held, opaque(&label, select(self.read(active, line), self.read(result, line), idle)), span);
            parts.push(self.read(held, line));
        }
        self.waiting.push_back(instance);
        Ok(Value { ty, parts, span: span.clone() })
    }
}
