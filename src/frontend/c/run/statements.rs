//! Statements. A loop's body is run once, from a state that stands for the start of every round.

use super::flow::State;
use super::memory::Slot;
use super::{Cause, Exit, Run, Told};
use crate::frontend::c::ast::{Case, Event, Expr, ExprId, Loop, Stmt, StmtId};
use crate::frontend::c::text::Range;
use crate::frontend::c::tokens::Name;
use crate::frontend::c::types::Kind;
use crate::ir::{Connective, Number, Relation, TermId};

/// A test that makes a longer variable-length array is marked, since the stack may not hold it.
const LONGEST_ON_STACK: u64 = 4_096;

/// A loop or a switch, with the states that wait at its end and at its next round.
#[derive(Default)]
pub(super) struct Breakable {
    is_loop: bool,
    breaks: Option<State>,
    continues: Option<State>,
    /// The departures that end inside it.
    own_departures: usize,
}

pub(super) struct Switch {
    head: State,
    cases: Vec<(TermId, Told, u32)>,
    /// Its position among the breakables.
    level: usize,
}

impl Run<'_> {
    pub(super) fn statement(&mut self, id: StmtId) {
        let body = self.body;
        match body.statements[id.index()] {
            Stmt::Expr(id) => drop(self.value(id)),
            Stmt::Block(ref statements) => statements.iter().for_each(|statement| self.statement(*statement)),
            Stmt::Length(id) => {
                // Any decision in it is a constant.
                let (sites, length) = (self.sites.len(), self.value(id).term);
                self.sites.truncate(sites);
                length.into_iter().for_each(|it| self.prefer_between(it, [1, LONGEST_ON_STACK], body.node(id).range));
            }
            Stmt::Declare(symbol, value, at) => {
                match self.slot_of(symbol) {
                    Some(local) => self.set_slot(local, Slot::Unset),
                    None => self.overwrite(symbol, Cause::Unset, at),
                }
                if let Some(id) = value {
                    let value = self.value(id);
                    self.store(&self.object(symbol, Range::at(at)), value, body.node(id).range);
                }
            }
            Stmt::If(condition, then, otherwise) => {
                let (outcome, text) = (self.decision(condition), body.node(condition).range);
                self.rejoining(|it| {
                    let (_, other) = it.branch(outcome, text);
                    it.statement(then);
                    let after = std::mem::replace(&mut it.state, other);
                    otherwise.into_iter().for_each(|otherwise| it.statement(otherwise));
                    it.join(after, text.first);
                });
            }
            Stmt::Loop(repetition) => self.rejoining(|it| it.repeat(repetition)),
            Stmt::Switch { value, ref cases, body } => self.switch(value, cases, body),
            Stmt::Case(index) => self.case(index),
            Stmt::Label(name, at) => self.label(name, at),
            Stmt::Goto(name, at) => {
                let (state, waiting) = (self.depart(at), self.arrivals.remove(&name));
                let state = self.together(waiting, state, at);
                self.arrivals.insert(name, state);
            }
            Stmt::Jump(address, at) => {
                self.value(address);
                self.depart(at);
            }
            Stmt::Break(at) => self.jump_out(false, at),
            Stmt::Continue(at) => self.jump_out(true, at),
            Stmt::Return(value, at) => {
                let (result, value) = (self.result.clone(), value.map(|id| (self.value(id), body.node(id).range)));
                let value = value.and_then(|(value, text)| self.convert(value, &result, text).term);
                self.leave(value, true, at);
            }
        }
    }

    pub(super) fn leave(&mut self, value: Option<TermId>, returns: bool, at: u32) {
        let State { path, hazards, is_dead, memory, .. } = self.depart(at);
        self.record.returns.extend((returns && !is_dead).then_some((path, value, memory)));
        self.record.is_partial |= returns && !is_dead && value.is_none() && !matches!(self.result.kind, Kind::Void);
        self.exits.extend((!is_dead).then_some(Exit { path, hazards, value, returns }));
    }

    /// Joins two states, neither of which is the present one.
    fn together(&mut self, waiting: Option<State>, state: State, at: u32) -> State {
        let present = std::mem::replace(&mut self.state, state);
        self.arrive(waiting, at);
        std::mem::replace(&mut self.state, present)
    }

    fn arrive(&mut self, waiting: Option<State>, at: u32) {
        if let Some(waiting) = waiting {
            self.join(waiting, at);
        }
    }

    fn jump_out(&mut self, continues: bool, at: u32) {
        let state = self.depart(at);
        let Some(level) = self.breakables.iter().rposition(|it| it.is_loop || !continues) else { return };
        let mut target = std::mem::take(&mut self.breakables[level]);
        let waiting = if continues { &mut target.continues } else { &mut target.breaks };
        *waiting = Some(self.together(waiting.take(), state, at));
        self.breakables[level] = Breakable { own_departures: target.own_departures + 1, ..target };
    }

    fn label(&mut self, name: Name, at: u32) {
        let waiting = self.arrivals.remove(&name);
        self.departures += 1;
        if self.body.is_wild || self.body.gotos_to(name).any(|from| from > at) {
            self.forget_all(at);
        } else {
            self.arrive(waiting, at);
        }
    }

    fn repeat(&mut self, Loop { condition, step, body, tests_first, range }: Loop) {
        let is_zero = |id: ExprId| matches!(self.body.node(id).expr, Expr::Literal(Number::Int(0), _));
        let has_side_door = self.body.events_in(range).any(|event| match event {
            Event::Label(name) => self.body.gotos_to(name).any(|from| !range.contains(from)),
            Event::Case(switch) => !range.contains(switch),
            Event::Writes(_) | Event::WritesShared => false,
        });
        let may_be_entered = has_side_door || self.body.is_wild;
        // After a jump into `while (0)`, control goes back to the head.
        let repeats = !condition.is_some_and(is_zero) || (tests_first && may_be_entered);
        if repeats && may_be_entered {
            self.forget_all(range.first);
        } else if repeats {
            self.forget_writes(range, Cause::Loop, range.first);
        }
        self.repeats += usize::from(repeats);
        self.record.is_partial |= repeats;
        let mut exit = condition.filter(|_| tests_first).map(|condition| self.loop_test(condition));
        self.breakables.push(Breakable { is_loop: true, ..Breakable::default() });
        self.statement(body);
        let Breakable { breaks, continues, own_departures, .. } = self.breakables.pop().unwrap_or_default();
        self.arrive(continues, range.last);
        step.into_iter().for_each(|step| drop(self.value(step)));
        exit = exit.or_else(|| condition.map(|condition| self.loop_test(condition)));
        self.repeats -= usize::from(repeats);
        if repeats && !self.state.is_dead {
            self.back_edges.push(self.state.path);
        }
        // The state at the head already stands for the next round.
        self.depart(range.last);
        self.departures -= own_departures + usize::from(!repeats);
        self.arrive(exit, range.last);
        self.arrive(breaks, range.last);
    }

    fn loop_test(&mut self, condition: ExprId) -> State {
        let outcome = self.decision(condition);
        self.branch(outcome, self.body.node(condition).range).1
    }

    fn switch(&mut self, value: ExprId, cases: &[Case], body: StmtId) {
        let (text, value) = (self.body.node(value).range, self.value(value));
        let ty = value.ty.promoted(self.unit.target).map_or(Kind::Unknown, Kind::Number).into();
        let (mut tests, mut none) = (Vec::new(), self.boolean(true));
        for case in cases {
            let test = case.values.map(|(low, high)| {
                let mut bound = |relation, id| {
                    let limit = self.value(id);
                    let limit = self.convert(limit, &ty, self.body.node(id).range);
                    self.compare(relation, [value.clone(), limit], case.range)
                };
                if low == high {
                    return bound(Relation::Equal, low);
                }
                let (above, below) = (bound(Relation::GreaterOrEqual, low), bound(Relation::LessOrEqual, high));
                self.connect(Connective::And, above, below)
            });
            if let Some(fails) = test.map(|test| self.not(test)) {
                none = self.connect(Connective::And, none, fails);
            }
            tests.push((test, case.range));
        }
        let has_default = tests.iter().any(|(test, _)| test.is_none());
        let entry = |(test, range): (Option<TermId>, Range)| match test {
            Some(test) => (test, Told::Case(range), range.first),
            None => (none, Told::NoCase(text), range.first),
        };
        let mut cases: Vec<_> = tests.into_iter().map(entry).collect();
        cases.extend((!has_default).then_some((none, Told::NoCase(text), text.first)));
        let last = cases.len() - 1;
        self.rejoining(|it| {
            let head = it.depart(text.first);
            it.switches.push(Switch { head, cases, level: it.breakables.len() });
            it.breakables.push(Breakable { own_departures: 1, ..Breakable::default() });
            it.statement(body);
            if !has_default {
                it.case(last);
            }
            it.switches.pop();
            let Breakable { breaks, own_departures, .. } = it.breakables.pop().unwrap_or_default();
            it.departures -= own_departures;
            it.arrive(breaks, text.first);
        });
    }

    fn case(&mut self, index: usize) {
        let Some(switch) = self.switches.last() else { return };
        let Some(&(test, told, at)) = switch.cases.get(index) else { return };
        let (level, fallen) = (switch.level, std::mem::replace(&mut self.state, switch.head.clone()));
        self.breakables[level].own_departures += 1;
        self.departures += 1;
        self.assume(test, told);
        self.join(fallen, at);
    }
}
