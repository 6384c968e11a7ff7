//! Executes statements on symbols, each once and in the order of the source.
//!
//! A jump forward leaves its state waiting at its target. A loop's body starts from a state in which all that the loop
//! writes is havocked, so that it stands for every round. A label that a jump may come back to havocs the whole state.
//!
//! To *havoc* a value is to replace it by a variable that may hold anything. A *dead* state is one that no run gets to,
//! and to *join* two states merges them where their paths meet.

use super::state::State;
use super::symbolic_executor::{Breakable, CaseGuard, OpenSwitch, ReturnEffect, SymbolicExecutor, Value};
use crate::ir::{Relation, TermId};
use crate::procedure::prove::execution::Exit;
use crate::procedure::prove::facts::FactOrigin;
use crate::procedure::prove::variables::HavocCause;
use crate::procedure::{
    Case, CaseValues, ExprId, FormulaId, Loop, PlaceId, PlaceKind, Position, Repetition, Stmt, StmtId, Switch,
};

/// A test that reserves a longer array is marked, since the stack may not hold it.
const LONGEST_ON_STACK: u64 = 4_096;

impl SymbolicExecutor<'_> {
    /// Executes the whole procedure from its entry. The terms and the versions of any earlier execution stay valid.
    pub(super) fn run_body(&mut self) {
        self.state = State::on_entry(self.procedure.locals.len());
        self.control.gotos.clear();
        self.constant_reads.first.clear();
        self.pass_parameters();
        self.statements(&self.procedure.body);
        self.return_with(None, self.procedure.end);
    }

    pub(super) fn statements(&mut self, statements: &[StmtId]) {
        for &statement in statements {
            self.statement(statement);
        }
    }

    fn statement(&mut self, id: StmtId) {
        match self.procedure[id] {
            Stmt::Evaluate(expr) => drop(self.value(expr)),
            Stmt::Block(ref statements) => self.statements(statements),
            Stmt::Declare { place, initial } => self.declare(place, initial),
            Stmt::Reserve(length) => self.reserve(length),
            Stmt::If { decision, then, otherwise } => self.if_else(decision, then, otherwise),
            Stmt::Loop(ref the_loop) => self.single_exit(|it| it.run_loop(the_loop)),
            Stmt::Switch(ref switch) => self.switch(switch),
            Stmt::Case(index) => self.case(index),
            Stmt::Label { label, has_back_edge, at } => {
                let waiting = self.control.gotos.remove(&label);
                self.control.jumps += 1;
                if has_back_edge { self.havoc_state(at) } else { self.join_waiting(waiting, at) }
            }
            Stmt::Goto(label, at) => {
                let waiting = self.control.gotos.remove(&label);
                let joined = self.jump_to(waiting, at);
                self.control.gotos.insert(label, joined);
            }
            Stmt::IndirectGoto(address, at) => {
                self.value(address);
                self.jump(at);
            }
            Stmt::Break(at) => self.jump_out(|_| true, |it| &mut it.breaks, at),
            Stmt::Continue(at) => self.jump_out(|it| it.is_loop, |it| &mut it.continues, at),
            Stmt::Return(expr, at) => {
                let value = expr.and_then(|expr| self.value(expr));
                self.return_with(value, at);
            }
        }
    }

    fn declare(&mut self, place: PlaceId, initial: Option<ExprId>) {
        if let PlaceKind::Object(object) = self.procedure[place].kind {
            self.havoc_object(object, HavocCause::Uninitialised, self.procedure[place].range.first);
        }
        if let Some(initial) = initial {
            let value = self.value(initial);
            let reference = self.reference(place);
            self.store(&reference, value);
        }
    }

    fn reserve(&mut self, length: ExprId) {
        // Any decision in a length is constant, and has no obligations.
        let sites = self.found.sites.len();
        let value = self.value(length);
        self.found.sites.truncate(sites);
        if let Some(value) = value {
            self.prefer_between(value, [1, LONGEST_ON_STACK], self.procedure[length].range);
        }
    }

    fn if_else(&mut self, decision: FormulaId, then: StmtId, otherwise: Option<StmtId>) {
        let outcome = self.decision(decision).outcome;
        let code = self.procedure[decision].range;
        self.single_exit(|it| {
            let (_, when_false) = it.branch(outcome, code);
            it.statement(then);
            let after_then = std::mem::replace(&mut it.state, when_false);
            it.statements(otherwise.as_slice());
            it.join(after_then, code.first);
        });
    }

    fn return_with(&mut self, value: Value, at: Position) {
        let State { path, definedness, memory, is_dead, .. } = self.jump(at);
        if !is_dead {
            self.effects.returns.push(ReturnEffect { path, value, memory });
            self.effects.is_partial |= value.is_none() && self.procedure.returns_value;
            self.found.exits.push(Exit { path, definedness, value, returns: true });
        }
    }

    /// Ends the run at a call that never returns.
    pub(super) fn stop(&mut self, at: Position) {
        let State { path, definedness, is_dead, .. } = self.jump(at);
        if !is_dead {
            self.found.exits.push(Exit { path, definedness, value: None, returns: false });
        }
    }

    fn join_waiting(&mut self, waiting: Option<State>, at: Position) {
        if let Some(waiting) = waiting {
            self.join(waiting, at);
        }
    }

    /// Jumps to a target at which a state may be waiting already. Gives the state that waits there afterwards.
    fn jump_to(&mut self, waiting: Option<State>, at: Position) -> State {
        let jumping = self.jump(at);
        let left_behind = std::mem::replace(&mut self.state, jumping);
        self.join_waiting(waiting, at);
        std::mem::replace(&mut self.state, left_behind)
    }

    /// Jumps to the `target` of the innermost loop or switch that `accepts` the jump.
    fn jump_out(
        &mut self,
        accepts: fn(&Breakable) -> bool,
        target: fn(&mut Breakable) -> &mut Option<State>,
        at: Position,
    ) {
        let Some(level) = self.control.breakables.iter().rposition(accepts) else {
            self.jump(at);
            return;
        };
        let waiting = target(&mut self.control.breakables[level]).take();
        let joined = self.jump_to(waiting, at);
        let breakable = &mut self.control.breakables[level];
        *target(breakable) = Some(joined);
        breakable.inner_jumps += 1;
    }

    fn run_loop(&mut self, the_loop: &Loop) {
        let Loop { decision, tests_first, body, step, ref repetition, range } = *the_loop;
        match repetition {
            Repetition::Never => {}
            Repetition::Natural(writes) => self.havoc_writes(writes, HavocCause::Loop, range.first),
            Repetition::Irreducible => self.havoc_state(range.first),
        }
        let repeats = !matches!(repetition, Repetition::Never);
        self.control.loop_depth += usize::from(repeats);
        self.effects.is_partial |= repeats;

        let mut exit = if tests_first { self.test_loop(decision) } else { None };
        self.control.breakables.push(Breakable { is_loop: true, ..Breakable::default() });
        self.statement(body);
        let Breakable { breaks, continues, inner_jumps, .. } = self.control.breakables.pop().unwrap_or_default();
        self.join_waiting(continues, range.last);
        if let Some(step) = step {
            self.value(step);
        }
        if !tests_first {
            exit = self.test_loop(decision);
        }

        self.control.loop_depth -= usize::from(repeats);
        if repeats && !self.state.is_dead {
            self.found.back_edges.push(self.state.path);
        }
        // The state at the head already stands for the next round, so this one is dropped. That counts as a jump if the
        // loop repeats, because it may never end.
        self.jump(range.last);
        self.control.jumps -= inner_jumps + usize::from(!repeats);
        self.join_waiting(exit, range.last);
        self.join_waiting(breaks, range.last);
    }

    /// Goes on into the next round, and gives the state that leaves the loop.
    fn test_loop(&mut self, decision: Option<FormulaId>) -> Option<State> {
        let decision = decision?;
        let outcome = self.decision(decision).outcome;
        Some(self.branch(outcome, self.procedure[decision].range).1)
    }

    fn switch(&mut self, switch: &Switch) {
        let code = self.procedure[switch.value].range;
        let value = self.value(switch.value);
        let mut matches = Vec::with_capacity(switch.cases.len());
        let mut none_matches = self.terms.boolean(true);
        for case in &switch.cases {
            let is_match = self.matches(value, case);
            if let Some(is_match) = is_match {
                let differs = self.terms.not(is_match);
                none_matches = self.terms.and(none_matches, differs);
            }
            matches.push(is_match);
        }
        let default = |at| CaseGuard { term: none_matches, origin: FactOrigin::NoCase(code), at };
        let guard = |(case, is_match): (&Case, &Option<TermId>)| match *is_match {
            Some(term) => CaseGuard { term, origin: FactOrigin::Case(case.range), at: case.range.first },
            None => default(case.range.first),
        };
        let mut cases: Vec<CaseGuard> = switch.cases.iter().zip(&matches).map(guard).collect();
        // A switch without a default acts as if an empty one ended its body.
        let lacks_default = !matches.contains(&None);
        if lacks_default {
            cases.push(default(code.first));
        }
        self.single_exit(|it| {
            let head = it.jump(code.first);
            it.control.switches.push(OpenSwitch { head, cases, level: it.control.breakables.len() });
            it.control.breakables.push(Breakable { inner_jumps: 1, ..Breakable::default() });
            it.statement(switch.body);
            if lacks_default {
                it.case(switch.cases.len());
            }
            it.control.switches.pop();
            let Breakable { breaks, inner_jumps, .. } = it.control.breakables.pop().unwrap_or_default();
            it.control.jumps -= inner_jumps;
            it.join_waiting(breaks, code.first);
        });
    }

    /// Whether the value is one of the case's. The default has no such term.
    fn matches(&mut self, value: Value, case: &Case) -> Option<TermId> {
        let mut compare = |relation, limit: ExprId| {
            let sort = self.sort_of(self.procedure[limit].ty);
            let limit = self.value(limit);
            self.compare(relation, sort, [value, limit], case.range)
        };
        match case.values {
            CaseValues::Default => None,
            CaseValues::One(only) => Some(compare(Relation::Equal, only)),
            CaseValues::Between(low, high) => {
                let above = compare(Relation::GreaterOrEqual, low);
                let below = compare(Relation::LessOrEqual, high);
                Some(self.terms.and(above, below))
            }
        }
    }

    /// Joins the state that falls through with the one that the innermost switch sends here.
    fn case(&mut self, index: usize) {
        let Some(switch) = self.control.switches.last() else { return };
        let Some(&guard) = switch.cases.get(index) else { return };
        let fallen_through = std::mem::replace(&mut self.state, switch.head.clone());
        self.control.breakables[switch.level].inner_jumps += 1;
        self.control.jumps += 1;
        self.assume(guard.term, guard.origin);
        self.join(fallen_through, guard.at);
    }
}
