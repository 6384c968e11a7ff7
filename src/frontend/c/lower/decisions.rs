//! Finds the decisions, and their operands as gcc and clang count them: only `&&`, `||` and `!` join conditions.

use super::lowerer::Lowerer;
use super::source_map::FormulaSyntax;
use crate::frontend::c::ast::{self, Expr};
use crate::ir::Sort;
use crate::procedure::{ExprId, Formula, FormulaId, FormulaKind};

impl Lowerer<'_> {
    /// Whether the expression is `&&` or `||` under any number of `!`, which makes it a decision wherever it stands.
    pub(super) fn joins_conditions(&self, mut id: ast::ExprId) -> bool {
        while let Expr::Not(inner) = self.body.node(id).expr {
            id = inner;
        }
        matches!(self.body.node(id).expr, Expr::Logical(..))
    }

    /// Lowers an expression that is used as a truth value to a *formula*: its Boolean tree, with conditions as leaves.
    pub(super) fn formula(&mut self, id: ast::ExprId) -> FormulaId {
        let node = self.body.node(id);
        let before = self.tally;
        let kind = match node.expr {
            Expr::Not(operand) => FormulaKind::Not(self.formula(operand)),
            Expr::Logical(connective, left, right) => {
                FormulaKind::Connect(connective, self.formula(left), self.formula(right))
            }
            _ => FormulaKind::Operand { expr: self.operand_of_decision(id), has_effects: node.assigns },
        };
        self.procedure.formulas.push(Formula { kind, range: node.range });
        self.source_map.formulas.push(FormulaSyntax {
            expr: id,
            reads_boolean: self.tally.booleans > before.booleans,
            reads_float: self.tally.floats > before.floats,
        });
        FormulaId::new(self.procedure.formulas.len() - 1)
    }

    fn operand_of_decision(&mut self, id: ast::ExprId) -> ExprId {
        let node = self.body.node(id);
        match node.expr {
            // The string in `assert(p && "why")` is no condition.
            Expr::String(_) => self.integer(1, Sort::Bool, node.range),
            // Its type is `int` under every compiler, so no typing is noted.
            Expr::Compare(relation, left, right) => self.compare(relation, left, right, node.range),
            _ => self.value(id),
        }
    }
}
