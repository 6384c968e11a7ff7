//! Compiles statements and decisions to jumps.

use std::rc::Rc;

use super::compiler::{Compiler, Exit, JumpTarget, Scope};
use super::places::Location;
use crate::ir::{Connective, Number, Relation};
use crate::procedure::interpret::code::{CaseRange, Cases, Comparison, Instruction, Label, Register, SwitchSite};
use crate::procedure::interpret::stop::{Cause, UNKNOWN_TYPE};
use crate::procedure::prove::{self, Folded};
use crate::procedure::{
    CaseValues, ExprId, ExprKind, FormulaId, FormulaKind, LabelId, Loop, PlaceId, PlaceKind, Range, Stmt, StmtId,
    Switch, TypeKind,
};

/// Where a part of a decision sends control if it is false and if it is true, and whether that ends the decision.
#[derive(Clone, Copy)]
struct Exits {
    targets: [Label; 2],
    ends: [bool; 2],
}

impl Compiler<'_> {
    pub(super) fn receive_arguments(&mut self) {
        for (position, &object) in self.procedure.locals[..self.procedure.parameter_count].iter().enumerate() {
            let ty = self.module[object].ty;
            // A parameter whose type is not modelled stops only a run that uses it.
            if self.module[ty].size.is_some() {
                let location = self.object(object);
                self.store(location, ty, Register(position as u32));
            }
        }
    }

    pub(super) fn statements(&mut self, ids: &[StmtId]) {
        ids.iter().for_each(|id| self.statement(*id));
    }

    fn statement(&mut self, id: StmtId) {
        let (free, results) = (self.free, self.results.len());
        match self.procedure[id] {
            Stmt::Evaluate(expr) => self.effect(expr),
            Stmt::Block(ref statements) => self.statements(statements),
            Stmt::Scope(ref statements) => self.scoped(|it| it.statements(statements)),
            Stmt::Declare { place, initial } => self.declare(place, initial),
            Stmt::Reserve(count) => {
                self.range = self.procedure[count].range;
                let count = self.value(count);
                self.emit(Instruction::CheckLength(count));
                self.reserved = Some(self.snapshot(count));
                return;
            }
            Stmt::If { decision, then, otherwise } => self.scoped(|it| it.branch(decision, then, otherwise)),
            Stmt::Loop(ref repeated) => self.scoped(|it| it.repeat(repeated)),
            Stmt::Switch(ref switch) => self.scoped(|it| it.switch(id, switch)),
            Stmt::Case(index) => {
                if let Some(labels) = self.cases.last() {
                    self.place_label(labels[index]);
                }
            }
            Stmt::Label { label, .. } => self.arrive(label),
            Stmt::Goto(label, _) => self.jump(label),
            Stmt::IndirectGoto(_, at) => {
                self.range = Range::at(at);
                self.stop(Cause::Unsupported("a computed `goto`"));
            }
            Stmt::Break(_) => self.exit(self.breaks.last().copied()),
            Stmt::Continue(_) => self.exit(self.continues.last().copied()),
            Stmt::Return(Some(expr), _) if self.procedure.result.is_some() => {
                let value = self.value(expr);
                self.range = self.procedure[expr].range;
                self.emit(Instruction::Return(Some(value)));
            }
            Stmt::Return(expr, _) => {
                expr.into_iter().for_each(|expr| self.effect(expr));
                self.emit(Instruction::Return(None));
            }
        }
        self.results.split_off(results).into_iter().for_each(|slot| self.emit(Instruction::Release(slot)));
        self.free = free.max(self.kept);
    }

    /// Compiles code whose locals and compound literals end with it.
    pub(super) fn scoped(&mut self, compile: impl FnOnce(&mut Self)) {
        self.scopes_opened += 1;
        self.scopes.push(Scope { id: self.scopes_opened, slots: Vec::new() });
        compile(self);
        self.leave_scopes(self.scopes.len() - 1);
        self.scopes.pop();
    }

    fn branch(&mut self, decision: FormulaId, then: StmtId, otherwise: Option<StmtId>) {
        let [skipped, taken, end] = [(); 3].map(|()| self.label());
        self.decision(decision, [skipped, taken]);
        self.place_label(taken);
        self.statement(then);
        if otherwise.is_some() {
            self.emit(Instruction::Jump(end));
        }
        self.place_label(skipped);
        self.statements(otherwise.as_slice());
        self.place_label(end);
    }

    fn declare(&mut self, place: PlaceId, initial: Option<ExprId>) {
        let PlaceKind::Object(object) = self.procedure[place].kind else { return };
        let (ty, slot) = (self.module[object].ty, self.slot(object));
        self.range = self.procedure[place].range;
        if self.is_in_register(object) {
            self.emit(Instruction::Unset(slot));
        } else {
            self.own(slot);
        }
        if let (TypeKind::Array { element, length: None }, Some(count)) = (self.module[ty].kind, self.reserved.take()) {
            let size = self.size(element);
            self.emit(Instruction::Reserve { slot, count, size, alignment: self.module[element].alignment });
        }
        match initial.map(|initial| (initial, self.object(object))) {
            Some((initial, Location::Memory(address))) if self.module[object].is_read_only => {
                // A jump backwards initialises the same object again.
                self.emit(Instruction::Protect { slot, is_read_only: false });
                self.initialise(address, ty, initial);
                self.emit(Instruction::Protect { slot, is_read_only: true });
            }
            Some((initial, Location::Memory(address))) => self.initialise(address, ty, initial),
            Some((initial, location)) => {
                let value = self.value(initial);
                self.store(location, ty, value);
            }
            None => {}
        }
    }

    fn repeat(&mut self, repeated: &Loop) {
        let [end, body, step, test] = [(); 4].map(|()| self.label());
        if repeated.tests_first {
            self.emit(Instruction::Jump(test));
        }
        self.place_label(body);
        self.breaks.push(Exit { label: end, depth: self.scopes.len() });
        self.continues.push(Exit { label: step, depth: self.scopes.len() });
        self.scoped(|it| it.statement(repeated.body));
        self.breaks.pop();
        self.continues.pop();
        self.place_label(step);
        repeated.step.into_iter().for_each(|expr| self.effect(expr));
        self.place_label(test);
        self.range = repeated.range;
        match repeated.decision {
            Some(decision) => self.decision(decision, [end, body]),
            None => self.emit(Instruction::Jump(body)),
        }
        self.place_label(end);
    }

    fn switch(&mut self, statement: StmtId, switch: &Switch) {
        let value = self.value(switch.value);
        let end = self.label();
        let labels: Vec<Label> = switch.cases.iter().map(|_| self.label()).collect();
        let default = switch.cases.iter().position(|case| matches!(case.values, CaseValues::Default));
        let targets = [default.map_or(end, |index| labels[index])].into_iter().chain(labels.iter().copied()).collect();
        self.range = self.procedure[switch.value].range;
        match self.case_ranges(switch) {
            Some(cases) => {
                self.emit(Instruction::Switch { value, index: self.code.switches.len() as u32 });
                self.code.switches.push(SwitchSite { statement, cases: Rc::new(cases), targets });
            }
            None => self.emit(Instruction::Stop(UNKNOWN_TYPE)),
        }
        self.cases.push(labels);
        self.breaks.push(Exit { label: end, depth: self.scopes.len() });
        self.statement(switch.body);
        self.breaks.pop();
        self.cases.pop();
        self.place_label(end);
    }

    fn case_ranges(&self, switch: &Switch) -> Option<Cases> {
        let mut fold = prove::folder(self.module, self.procedure);
        let mut key = |expr| match fold(expr) {
            Folded::Constant(Some(Number::Int(key))) => Some(key),
            _ => None,
        };
        let mut ranges = Vec::new();
        for (case, outcome) in switch.cases.iter().zip(1..) {
            match case.values {
                CaseValues::Default => {}
                CaseValues::One(only) => {
                    ranges.push(key(only).map(|key| CaseRange { low: key, high: key, outcome })?)
                }
                CaseValues::Between(low, high) => ranges.push(CaseRange { low: key(low)?, high: key(high)?, outcome }),
            }
        }
        ranges.retain(|range| range.low <= range.high);
        ranges.sort_by_key(|range| range.low);
        Some(Cases { sort: self.sort(switch.value)?, ranges })
    }

    /// Ends the lives of the objects in all but the outermost `depth` scopes.
    fn leave_scopes(&mut self, depth: usize) {
        let slots: Vec<Register> = self.scopes[depth..].iter().flat_map(|scope| &scope.slots).copied().collect();
        slots.into_iter().for_each(|slot| self.emit(Instruction::Release(slot)));
    }

    fn exit(&mut self, exit: Option<Exit>) {
        let Some(Exit { label, depth }) = exit else {
            return self.emit(Instruction::Stop(Cause::Unsupported("a jump that has no target")));
        };
        self.leave_scopes(depth);
        self.emit(Instruction::Jump(label));
    }

    fn target(&mut self, id: LabelId) -> &mut JumpTarget {
        let label = self.label();
        self.targets.entry(id).or_insert(JumpTarget { label, scopes: None, left: Vec::new() })
    }

    fn jump(&mut self, id: LabelId) {
        let open = self.scopes.clone();
        let target = self.target(id);
        let label = target.label;
        match &target.scopes {
            Some(around) => {
                let shared = around.iter().zip(&open).take_while(|(id, scope)| **id == scope.id).count();
                self.leave_scopes(shared);
            }
            None => target.left.extend(open.into_iter().filter(|scope| !scope.slots.is_empty())),
        }
        self.emit(Instruction::Jump(label));
    }

    /// A jump forwards cannot know which scopes it leaves, so their objects end where it arrives.
    fn arrive(&mut self, id: LabelId) {
        let around: Vec<usize> = self.scopes.iter().map(|scope| scope.id).collect();
        let target = self.target(id);
        let left = std::mem::take(&mut target.left).into_iter().filter(|scope| !around.contains(&scope.id));
        let mut slots: Vec<Register> = left.flat_map(|scope| scope.slots).collect();
        slots.sort_unstable_by_key(|slot| slot.0);
        slots.dedup();
        target.scopes = Some(around);
        let label = target.label;
        self.place_label(label);
        slots.into_iter().for_each(|slot| self.emit(Instruction::Release(slot)));
    }

    /// Jumps to the first target if the decision is false, and to the second if it is true.
    pub(super) fn decision(&mut self, id: FormulaId, targets: [Label; 2]) {
        if self.mode.negated == Some(id) {
            self.code.negated_exits = Some(targets);
        }
        self.formula(id, Exits { targets, ends: [true; 2] }, true);
        if !matches!(self.procedure[id].kind, FormulaKind::Operand { .. }) {
            self.bindings.tested = None;
        }
    }

    fn formula(&mut self, id: FormulaId, mut exits: Exits, starts: bool) {
        match self.procedure[id].kind {
            FormulaKind::Not(operand) => {
                exits.targets.reverse();
                exits.ends.reverse();
                self.formula(operand, exits, starts);
            }
            FormulaKind::Connect(connective, left, right) => {
                let goes_on = usize::from(connective == Connective::And);
                let mut first = exits;
                (first.targets[goes_on], first.ends[goes_on]) = (self.label(), false);
                self.formula(left, first, starts);
                self.place_label(first.targets[goes_on]);
                self.formula(right, exits, false);
            }
            FormulaKind::Operand { expr, .. } => {
                let comparison = self.truth(expr);
                self.range = self.procedure[id].range;
                let Exits { targets, ends } = exits;
                self.emit(comparison.map_or(Instruction::Stop(UNKNOWN_TYPE), |comparison| Instruction::Branch {
                    comparison,
                    targets,
                    leaf: id,
                    starts,
                    ends,
                }));
            }
        }
    }

    /// The comparison that holds if the value is not zero.
    fn truth(&mut self, expr: ExprId) -> Option<Comparison> {
        if let ExprKind::Compare { relation, sort, ref operands } = self.procedure[expr].kind {
            let comparison = self.comparison(relation, sort, operands);
            self.bindings.tested = None;
            return comparison;
        }
        let value = self.value(expr);
        self.bindings.tested = Some(value);
        Some(Comparison { relation: Relation::NotEqual, sort: self.sort(expr)?, operands: [value, self.constant(0)] })
    }
}
