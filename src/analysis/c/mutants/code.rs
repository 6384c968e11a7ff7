//! The mutants of a decision as syntax trees, each of which can be lowered to a procedure that the interpreter runs.

use crate::analysis::c::function::Function;
use crate::frontend::c::ast::{Definition, Expr, ExprId, Node};
use crate::frontend::c::lower;
use crate::ir::{Connective, Number};
use crate::procedure::generate::Mutant;
use crate::procedure::{FormulaId, Global};

pub(in crate::analysis::c) struct Mutants {
    function: Function,
    /// The decision in the function's syntax tree.
    root: ExprId,
    /// What the mutants add to that tree. They are numbered after its own nodes.
    nodes: Vec<Node>,
    /// By the number of the mutant.
    roots: Vec<ExprId>,
    /// While mutants are being lowered, a copy of the function that has taken over `nodes`.
    definition: Option<Definition>,
}

/// The function with one mutant in the place of its decision.
pub(in crate::analysis::c) struct LoweredMutant {
    global: Global,
    decision: FormulaId,
}

impl Mutants {
    pub(super) fn new(function: &Function, root: ExprId, nodes: Vec<Node>, roots: Vec<ExprId>) -> Self {
        Self { function: function.clone(), root, nodes, roots, definition: None }
    }

    /// It recurses as deeply as the code is nested.
    pub(in crate::analysis::c) fn lower(&mut self, number: usize) -> LoweredMutant {
        let (unit, written) = (&self.function.0.unit, &*self.function.0.definition);
        let definition = self.definition.get_or_insert_with(|| written.clone());
        let nodes = &mut definition.body.nodes;
        nodes.append(&mut self.nodes);
        let mut mutant =
            Node { range: written.body.node(self.root).range, ..nodes[self.roots[number].index()].clone() };
        let mut top = self.root;
        while let Expr::Not(inner) = written.body.node(top).expr {
            top = inner;
        }
        // `a && b` is 0 or 1 and a decision wherever it stands, and so must be a mutant of it such as `a`.
        if matches!(written.body.node(top).expr, Expr::Logical(..)) {
            let one = Expr::Literal(Number::Int(1), unit.target.int());
            mutant.expr = Expr::Logical(Connective::And, self.roots[number], ExprId::new(nodes.len()));
            nodes.push(Node { expr: one, calls: false, assigns: false, has_statements: false, range: mutant.range });
        }
        nodes[self.root.index()] = mutant;
        let lowered = lower::function(unit, definition);
        let decision = lowered.source_map.formulas.iter().rposition(|it| it.expr == self.root);
        let decision = FormulaId::new(decision.expect("what stands in the place of a decision is lowered as one"));
        LoweredMutant { global: lowered.global, decision }
    }

    /// Drops the copy of the function, which is too large to keep for each decision.
    pub(in crate::analysis::c) fn shrink(&mut self) {
        if let Some(mut copy) = self.definition.take() {
            self.nodes = copy.body.nodes.split_off(self.function.0.definition.body.nodes.len());
        }
    }
}

impl LoweredMutant {
    /// `original` is the decision in the function as it is written.
    pub(in crate::analysis::c) fn in_place_of(&self, original: FormulaId) -> Mutant<'_> {
        Mutant { global: &self.global, original, changed: self.decision }
    }
}
