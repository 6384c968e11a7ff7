//! Evaluates operands whose order is unspecified, so that the result holds for every order.
//!
//! They are evaluated from the left, and whatever a race between them touches is *havocked*, or replaced by a variable
//! that may hold anything. A *race* is a write that may come before or after another operand, as the call's writes do
//! in `g + f()`. An operand's *exposure* lists the races that it may see.

use super::symbolic_executor::{SymbolicExecutor, Value};
use crate::procedure::prove::outline::Event;
use crate::procedure::prove::variables::HavocCause;
use crate::procedure::{ExprId, Operands, Pair, Position, Race, Races, Range};

static NO_RACES: Races = Races { exposures: Vec::new(), afterwards: Vec::new() };

impl SymbolicExecutor<'_> {
    pub(super) fn pair(&mut self, operands: &Pair) -> [Value; 2] {
        let mut values = [None; 2];
        self.in_any_order(&operands.exprs, &operands.races, |it, index, expr| values[index] = it.value(expr));
        values
    }

    pub(super) fn operands(&mut self, operands: &Operands) -> Vec<Value> {
        let mut values = Vec::with_capacity(operands.exprs.len());
        self.in_any_order(&operands.exprs, &operands.races, |it, _, expr| values.push(it.value(expr)));
        values
    }

    /// Evaluates the items of the aggregate that starts at `start`. If they `may_skip`, it is not known that any ran.
    pub(super) fn items(&mut self, items: &Operands, may_skip: bool, start: Position) -> Vec<Value> {
        let mut values = Vec::with_capacity(items.exprs.len());
        self.in_any_order(&items.exprs, &items.races, |it, _, item| {
            let path = it.state.path;
            let definedness = it.state.definedness;
            values.push(it.value(item));
            // An item that is skipped does no harm, and one that is not may be undefined or never end.
            if may_skip && (it.state.definedness != definedness || it.state.path != path) {
                it.state.definedness = definedness;
                it.continue_by_unknown_path(path, HavocCause::Order, start);
            }
        });
        values
    }

    fn in_any_order(&mut self, exprs: &[ExprId], races: &Races, mut evaluate: impl FnMut(&mut Self, usize, ExprId)) {
        let procedure = self.procedure;
        let code = || exprs.iter().map(|expr| procedure[*expr].range);
        let races = self.real_races(races, code());
        let last_branching = code().rposition(|code| self.frame.outline.branches_in(code));
        for (index, &expr) in exprs.iter().enumerate() {
            let start = (Some(index) < last_branching).then(|| procedure[expr].range.first);
            self.operand(races, index, start, |it| evaluate(it, index, expr));
        }
        self.havoc_races(&races.afterwards);
    }

    /// The races between these operands, or none if they only call functions that write nothing.
    pub(super) fn real_races<'r>(&self, races: &'r Races, mut operands: impl Iterator<Item = Range>) -> &'r Races {
        // Without exposures, any races are those of code that was not lowered, and so has no events.
        let is_real = races.exposures.is_empty()
            || operands.any(|code| self.frame.outline.events_in(code).any(|it| self.writes(it)));
        if is_real { races } else { &NO_RACES }
    }

    pub(super) fn writes(&self, event: Event) -> bool {
        match event {
            Event::Assigns(..) | Event::Writes(_) => true,
            Event::Calls(callee) => !self.footprint(Some(callee)).is_empty(),
            Event::Branches => false,
        }
    }

    /// Evaluates the operand with this index. `start` is where it starts, if a later one has a decision or a call.
    pub(super) fn operand<T>(
        &mut self,
        races: &Races,
        index: usize,
        start: Option<Position>,
        evaluate: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let exposure = races.exposures.get(index);
        if let Some(exposure) = exposure {
            self.havoc_races(&exposure.writes);
        }
        let racing_calls = usize::from(exposure.is_some_and(|it| it.is_beside_call));
        let path = self.state.path;
        let definedness = self.state.definedness;
        let jumps = self.control.jumps;
        let was_dead = self.state.is_dead;

        self.evaluation.racing_calls += racing_calls;
        self.evaluation.open_races += usize::from(exposure.is_some());
        self.evaluation.unordered_operands += usize::from(start.is_some());
        let result = evaluate(self);
        self.evaluation.racing_calls -= racing_calls;
        self.evaluation.open_races -= usize::from(exposure.is_some());
        self.evaluation.unordered_operands -= usize::from(start.is_some());

        // Even if this operand does not finish, the later ones may have run before it.
        if let Some(start) = start
            && self.control.jumps != jumps
            && !was_dead
        {
            self.state.definedness = definedness;
            self.continue_by_unknown_path(path, HavocCause::Order, start);
        }
        result
    }

    pub(super) fn havoc_races(&mut self, races: &[Race]) {
        for race in races {
            let cause = if race.is_call { HavocCause::Call } else { HavocCause::Order };
            self.havoc_writes(&race.writes, cause, race.at);
            if race.writes.to_shared && !race.is_call {
                self.havoc_confined(cause, race.at);
            }
        }
    }
}
