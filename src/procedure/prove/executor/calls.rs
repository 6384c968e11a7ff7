//! Executes calls on symbols. None is followed: the result is an input that a test can set. Unless the callee is pure,
//! all that it could change is *havocked*, or replaced by variables that may hold anything.
//!
//! `effects` records what a caller could see, so that two executions can be compared. It is *partial* if it leaves
//! something out.

use super::symbolic_executor::{CallEffect, MemoKey, SymbolicExecutor, Value};
use crate::procedure::prove::facts::FactOrigin;
use crate::procedure::prove::variables::{HavocCause, VariableSource};
use crate::procedure::{Call, Continuation, Expr, ExprId};

impl SymbolicExecutor<'_> {
    pub(super) fn call(&mut self, id: ExprId, call: &Call) -> Value {
        let Expr { ty, range, .. } = self.procedure[id];
        let values = self.operands(&call.operands);
        self.evaluation.reads += 1;
        self.check_pointers(call, &values);

        // A pure call's result is one input whatever its arguments are, so it hides a change in them.
        self.effects.is_partial |= call.is_pure || values[1..].contains(&None);
        if !call.is_pure {
            if !self.state.is_dead {
                let filler = self.terms.boolean(false);
                let operands = values.iter().map(|value| value.unwrap_or(filler)).collect();
                self.effects.calls.push(CallEffect { call: id, path: self.state.path, operands });
            }
            self.havoc_shared(HavocCause::Call, range.first);
        }
        match call.continuation {
            Continuation::Returns => {}
            Continuation::NeverReturns => self.stop(range.first),
            Continuation::ReturnsTwice => self.havoc_state(range.first),
            Continuation::Undefined => self.undefined(range),
        }

        // When two executions are compared, the call gives the same result in both.
        if let Some(&result) = self.memo.get(&MemoKey::Expr(id)) {
            return Some(result);
        }
        let result = self.fresh(ty, VariableSource::Call(id))?;
        self.memo.insert(MemoKey::Expr(id), result);
        Some(result)
    }

    /// Notes the operands that must not be null: the callee's address, and the pointers that the callee is known to
    /// use.
    fn check_pointers(&mut self, call: &Call, values: &[Value]) {
        let exprs = &call.operands.exprs;
        if let Some(callee) = values[0]
            && !(call.trusts_constant_address && self.terms.constant(callee).is_some())
        {
            let code = self.procedure[exprs[0]].range;
            if self.terms.is_beyond_tests(callee) {
                self.risk_zero(callee, FactOrigin::NonNull(code));
            } else {
                self.require_non_null(callee, code);
            }
        }
        if !call.dereferences_arguments {
            return;
        }
        for (&argument, &value) in exprs.iter().zip(values).skip(1) {
            if let Some(pointer) = value.filter(|_| self.is_pointer(argument)) {
                self.risk_zero(pointer, FactOrigin::NonNull(self.procedure[argument].range));
            }
        }
    }
}
