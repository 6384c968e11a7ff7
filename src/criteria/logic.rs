//! The criteria that see conditions only as true or false: decision and condition coverage, the three forms of MC/DC
//! (Chilenski, 2001), and active clause coverage (Ammann, Offutt and Huang, 2003).
//!
//! A condition *decides* in a test if it is evaluated and no operator above it masks it. A *pair* is two tests with
//! opposite outcomes, in which it decides as true and as false. The criteria differ in which other conditions are
//! *free* to change between those two.
//!
//! Each function adds its criterion's objectives, the things that tests must show, to `sink`. The `shape` is the
//! decision with its conditions numbered.

use super::names::Goal;
use super::objective::Sink;
use crate::ir::{ConditionId, Free, Pair, Requirement, Role, Shape, Single};
use crate::solver::{Budget, Coupling};

const VALUES: [(Goal, bool); 2] = [(Goal::True, true), (Goal::False, false)];

pub(super) fn decision(sink: &mut Sink<'_>) {
    for (goal, outcome) in VALUES {
        sink.add(goal, Requirement::Single(Single::Outcome(outcome)));
    }
}

pub(super) fn condition(sink: &mut Sink<'_>, shape: &Shape) {
    shape.ids().for_each(|condition| both_values(sink, condition, Role::Evaluated));
}

/// Each condition decides as true and as false, with opposite outcomes.
pub(super) fn masking(sink: &mut Sink<'_>, shape: &Shape) {
    for condition in shape.ids() {
        both_values(sink, condition, Role::Decides);
        // Only a two-sided condition, such as one under `xor`, can decide with either outcome. For any other, its value
        // fixes the outcome, so its two tests are a pair already.
        if shape.condition(condition).two_sided {
            sink.add(Goal::Pair, Requirement::Pair(Pair::new(condition, Free::All)));
        }
    }
}

pub(super) fn general_active_clause(sink: &mut Sink<'_>, shape: &Shape) {
    shape.ids().for_each(|condition| both_values(sink, condition, Role::Decides));
}

pub(super) fn correlated_active_clause(sink: &mut Sink<'_>, shape: &Shape) {
    for condition in shape.ids() {
        sink.add(Goal::Pair, Requirement::Pair(Pair::new(condition, Free::All)));
    }
}

/// The part of observable MC/DC that lies within the decision. The analysis of a program follows the effect from there.
pub(super) fn observable(sink: &mut Sink<'_>, shape: &Shape) {
    shape.ids().for_each(|condition| both_values(sink, condition, Role::Decides));
}

/// Each condition has a pair in which no other changes.
pub(super) fn unique_cause(sink: &mut Sink<'_>, shape: &Shape) {
    for condition in shape.ids() {
        sink.add(Goal::Pair, Requirement::Pair(Pair::new(condition, Free::Only(Vec::new()))));
    }
}

/// Each condition has a pair in which only those change that are strongly coupled with it, and so cannot stay.
pub(super) fn unique_cause_masking(sink: &mut Sink<'_>, shape: &Shape, budget: &Budget) {
    let (coupling, tied) = (Coupling::new(shape, budget), shape.tied_to_macros());
    for condition in shape.ids() {
        let partners = coupling.partners(condition);
        let may_couple_more = partners.iter().chain([&condition]).any(|id| tied[id.index()]);
        let objective = sink.add(Goal::Pair, Requirement::Pair(Pair::new(condition, Free::Only(partners))));
        objective.doubt = coupling.doubt(condition);
        objective.may_couple_more = may_couple_more;
    }
}

fn both_values(sink: &mut Sink<'_>, condition: ConditionId, role: Role) {
    for (goal, value) in VALUES {
        sink.add(goal, Requirement::Single(Single::Value { condition, role, value }));
    }
}
