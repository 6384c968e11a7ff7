//! The criteria that see conditions only as true or false.

use super::{Goal, Sink};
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

pub(super) fn masking(sink: &mut Sink<'_>, shape: &Shape) {
    for condition in shape.ids() {
        both_values(sink, condition, Role::Decides);
        // Elsewhere the condition's value fixes the outcome, so its two tests are a pair already.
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

/// What the decision itself must show. The program follows the effect from there.
pub(super) fn observable(sink: &mut Sink<'_>, shape: &Shape) {
    shape.ids().for_each(|condition| both_values(sink, condition, Role::Decides));
}

pub(super) fn unique_cause(sink: &mut Sink<'_>, shape: &Shape) {
    for condition in shape.ids() {
        sink.add(Goal::Pair, Requirement::Pair(Pair::new(condition, Free::Only(Vec::new()))));
    }
}

pub(super) fn unique_cause_masking(sink: &mut Sink<'_>, shape: &Shape, budget: &Budget) {
    let (coupling, tied) = (Coupling::new(shape, budget), shape.tied_to_macros());
    for condition in shape.ids() {
        let partners = coupling.partners(condition);
        let may_couple_more = partners.iter().chain([&condition]).any(|id| tied[id.index()]);
        let objective = sink.add(Goal::Pair, Requirement::Pair(Pair::new(condition, Free::Only(partners))));
        (objective.doubt, objective.may_couple_more) = (coupling.doubt(condition), may_couple_more);
    }
}

fn both_values(sink: &mut Sink<'_>, condition: ConditionId, role: Role) {
    for (goal, value) in VALUES {
        sink.add(goal, Requirement::Single(Single::Value { condition, role, value }));
    }
}
