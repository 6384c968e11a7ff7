//! Lowers a function's body. C's statements map to the IR's one for one, with what is known of each loop and label
//! added.

use super::lowerer::Lowerer;
use crate::frontend::c::ast::{self, Definition, Event, Expr};
use crate::frontend::c::tokens::Name;
use crate::frontend::c::types::{Kind, Ty};
use crate::ir::Number;
use crate::procedure::{Case, CaseValues, ExprId, LabelId, Loop, Range, Repetition, Stmt, StmtId, Switch};

impl Lowerer<'_> {
    pub(super) fn definition(&mut self, definition: &Definition) {
        let body = self.body;
        // A local gets its index when it is first met, and the parameters must come first.
        for &local in &body.locals {
            self.object(local);
        }
        self.result = definition.result.clone();
        self.procedure.parameter_count = body.parameters;
        self.procedure.result =
            (!matches!(definition.result.kind, Kind::Void)).then(|| self.lower_type(&definition.result));
        self.procedure.is_variadic =
            matches!(&self.unit.symbol(definition.symbol).ty.kind, Kind::Function(_, it) if it.is_variadic);
        self.procedure.end = body.end;
        self.procedure.has_calls = body.has_calls;
        self.procedure.has_jumps = body.has_unknown_jumps || !body.gotos.is_empty();
        self.procedure.writes = self.writes(definition.range);
        // The lengths in the types of parameters come first. The compiler cannot be asked about types there.
        let is_length = |id: &&ast::StmtId| matches!(body.statements[id.index()], ast::Stmt::ArrayLength(_));
        let (lengths, rest) = body.top.split_at(body.top.iter().take_while(is_length).count());
        let typings = self.typings.take();
        let lengths = self.statements(lengths);
        self.typings = typings;
        self.procedure.body = [lengths, self.statements(rest)].concat();
    }

    pub(super) fn statements(&mut self, ids: &[ast::StmtId]) -> Vec<StmtId> {
        ids.iter().map(|id| self.statement(*id)).collect()
    }

    fn statement(&mut self, id: ast::StmtId) -> StmtId {
        let body = self.body;
        let statement = match body.statements[id.index()] {
            ast::Stmt::Expr(expr) => Stmt::Evaluate(self.value(expr)),
            ast::Stmt::Block(ref statements) if body.scopes.binary_search(&id).is_ok() => {
                Stmt::Scope(self.statements(statements))
            }
            ast::Stmt::Block(ref statements) => Stmt::Block(self.statements(statements)),
            ast::Stmt::ArrayLength(length) => Stmt::Reserve(self.value(length)),
            ast::Stmt::Declare(symbol, initial, at) => {
                let local = self.named(symbol, Range::at(at));
                Stmt::Declare { place: local.place, initial: initial.map(|id| self.initial_value(id, &local.ty)) }
            }
            ast::Stmt::If(test, then, otherwise) => Stmt::If {
                decision: self.formula(test),
                then: self.statement(then),
                otherwise: otherwise.map(|id| self.statement(id)),
            },
            ast::Stmt::Loop(ref written) => Stmt::Loop(self.lower_loop(written)),
            ast::Stmt::Switch { value, ref cases, body } => Stmt::Switch(self.switch(value, cases, body)),
            ast::Stmt::Case(index) => Stmt::Case(index),
            ast::Stmt::Label(name, at) => {
                let has_back_edge = body.has_unknown_jumps || body.gotos_to(name).any(|from| from > at);
                Stmt::Label { label: self.label(name), has_back_edge, at }
            }
            ast::Stmt::Goto(name, at) => Stmt::Goto(self.label(name), at),
            ast::Stmt::ComputedGoto(address, at) => Stmt::IndirectGoto(self.value(address), at),
            ast::Stmt::Break(at) => Stmt::Break(at),
            ast::Stmt::Continue(at) => Stmt::Continue(at),
            ast::Stmt::Return(value, at) => Stmt::Return(value.map(|id| self.converted(id, &self.result.clone())), at),
        };
        self.procedure.statements.push(statement);
        StmtId::new(self.procedure.statements.len() - 1)
    }

    fn converted(&mut self, id: ast::ExprId, ty: &Ty) -> ExprId {
        let value = self.value(id);
        self.convert(value, ty)
    }

    fn label(&mut self, name: Name) -> LabelId {
        let next = LabelId(self.lowered.labels.len());
        *self.lowered.labels.entry(name).or_insert(next)
    }

    /// Lowers the parts in the order in which they first run.
    fn lower_loop(&mut self, written: &ast::Loop) -> Loop {
        let ast::Loop { condition, step, body, tests_first, range } = *written;
        let early = condition.filter(|_| tests_first).map(|id| self.formula(id));
        let body = self.statement(body);
        let step = step.map(|id| self.value(id));
        let decision = early.or_else(|| condition.map(|id| self.formula(id)));
        Loop { decision, tests_first, body, step, repetition: self.repetition(written), range }
    }

    fn repetition(&mut self, written: &ast::Loop) -> Repetition {
        let body = self.body;
        let range = written.range;
        let has_side_entry = body.has_unknown_jumps
            || body.events_in(range).any(|event| match event {
                Event::Label(name) => body.gotos_to(name).any(|from| !range.contains(from)),
                Event::Case(switch) => !range.contains(switch),
                Event::Writes(_) | Event::WritesShared => false,
            });
        let is_false =
            written.condition.is_some_and(|id| matches!(body.node(id).expr, Expr::Literal(Number::Int(0), _)));
        // After a jump into `while (0)`, control goes back to the head.
        if is_false && !(written.tests_first && has_side_entry) {
            Repetition::Never
        } else if has_side_entry {
            Repetition::Irreducible
        } else {
            Repetition::Natural(self.writes(range))
        }
    }

    /// The value is promoted, and each label is converted to its type.
    fn switch(&mut self, value: ast::ExprId, written: &[ast::Case], body: ast::StmtId) -> Switch {
        let subject = self.body.node(value).range;
        let value = self.value(value);
        let ty = self.promoted_sort(value).map_or(Kind::Unknown, Kind::Number).into();
        let mut cases = Vec::with_capacity(written.len());
        for case in written {
            let values = match case.values {
                None => CaseValues::Default,
                Some((low, high)) if low == high => CaseValues::One(self.converted(low, &ty)),
                Some((low, high)) => CaseValues::Between(self.converted(low, &ty), self.converted(high, &ty)),
            };
            cases.push(Case { values, range: case.range });
        }
        Switch { value: self.promote(value), subject, cases, body: self.statement(body) }
    }
}
