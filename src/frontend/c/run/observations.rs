//! The types and constants that a run gives to expressions, for a compiler to check.

use super::Run;
use super::places::Lvalue;
use super::values::Value;
use crate::frontend::c::ast::{Definition, ExprId, Unit};
use crate::frontend::c::types::{BitField, Ty};
use crate::ir::Number;

#[derive(Debug)]
pub(crate) struct Observation {
    pub id: ExprId,
    pub ty: Ty,
    pub seen: Seen,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Seen {
    /// The expression designates an object, which may lie outside its array.
    Object { bit_field: Option<BitField>, is_outside: bool },
    /// It is evaluated, and may have been folded to a constant.
    Value(Option<Number>),
}

/// Each expression comes after its operands. A function without a decision has no proof, and so gives none.
pub(crate) fn observe(unit: &Unit, definition: &Definition) -> Vec<Observation> {
    let mut run = Run::new(unit, &definition.body, definition.result.clone());
    run.observations = Some(Vec::new());
    run.through();
    run.observations.filter(|_| !run.sites.is_empty()).unwrap_or_default()
}

impl Run<'_> {
    pub(super) fn observe_value(&mut self, id: ExprId, value: &Value) {
        let seen = Seen::Value(value.term.and_then(|term| self.constant(term)));
        if let Some(observations) = &mut self.observations {
            observations.push(Observation { id, ty: value.ty.clone(), seen });
        }
    }

    pub(super) fn observe_object(&mut self, id: ExprId, lvalue: &Lvalue) {
        if let Some(observations) = &mut self.observations {
            let seen = Seen::Object { bit_field: lvalue.bit_field, is_outside: lvalue.is_outside };
            observations.push(Observation { id, ty: lvalue.ty.clone(), seen });
        }
    }
}
