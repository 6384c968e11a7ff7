//! Asks a decision's front end for its mutants, within a share of the time limit.

use crate::ir::mutation::{FaultClass, MutantSet};
use crate::ir::{MutantRequest, Shape};
use crate::solver::{Budget, Deadline};
use crate::support::error::Error;

/// The share of a timeout in which mutants are made. Judging and writing them takes longer than that.
const MAKING_SHARE: f64 = 0.25;

/// The part of a budget in which mutants are made.
pub(crate) fn making_budget(budget: &Budget) -> Budget {
    Budget::new(1.0, budget.time_left().and_then(|left| Deadline::after(left.mul_f64(MAKING_SHARE))), None)
        .with_backend(budget.backend())
}

/// The mutants that can be made in a share of the time, and the class of each of the others.
pub(super) fn make_mutants(shape: &Shape, classes: &[FaultClass], budget: &Budget) -> Result<MutantSet, Error> {
    let making = making_budget(budget);
    let data = shape.data();
    let written = data.editable()?;
    let request = MutantRequest {
        classes,
        is_strict: !shape.short_circuit,
        terms: &data.terms,
        conditions: data.occurrences.iter().map(|occurrence| occurrence.term).collect(),
        is_late: &|| making.check_quick().is_err(),
    };
    written.tree.mutants(written.root, &data.name, &request)
}
