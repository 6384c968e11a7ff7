//! One group of constraints that share variables, in the form that every method of the theory reads.
//!
//! Constraints on a bare variable only narrow its domain, and the others are the *goals*. So `x > 3 && x * y == 12` has
//! the unknowns `x` in `4..` and `y`, and one goal. Values are handled as keys, which number a sort's values in order.

use smallvec::SmallVec;

use super::choice::{nearest_zero, on_boundary};
use super::constraint::{Constraint, Domain, bare_variable};
use super::ranges::intersect;
use crate::ir::{Evaluator, Key, KeySet, Number, Sort, TermId, Terms, VarId};

/// What a method made of a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    /// The trial holds a solution.
    Solved,
    /// It is proved that there is no solution.
    Refuted,
    /// The method settled nothing, and the next may try.
    Open,
}

/// A variable of a problem.
#[derive(Clone, Debug)]
pub(super) struct Unknown {
    pub var: VarId,
    /// The term that is this variable.
    pub term: TermId,
    pub sort: Sort,
    /// Its domain, less what the constraints on the bare variable exclude. It is not empty.
    pub keys: KeySet,
    /// The value that it would have if no goal read it. Searches start here, and solutions stay as near as they can.
    pub start: Key,
    /// Whether `start` is a boundary of a constraint, as 4 is of `x > 3`. Such a value is worth keeping in a test.
    pub starts_on_boundary: bool,
}

/// A conjunction of constraints, with the variables and terms that it reads.
#[derive(Clone)]
pub(super) struct Problem<'p> {
    pub terms: &'p Terms,
    /// Ascending by term.
    pub unknowns: SmallVec<[Unknown; 3]>,
    /// The constraints that are not on a bare variable.
    pub goals: SmallVec<[&'p Constraint; 8]>,
    /// Every term that the constraints read, operands first.
    pub cone: SmallVec<[TermId; 16]>,
}

impl<'p> Problem<'p> {
    /// `None` if the constraints on some bare variable leave it no value, which refutes the group.
    pub(super) fn new(terms: &'p Terms, domains: &[Domain], constraints: &[&'p Constraint]) -> Option<Self> {
        let cone = terms.cone(constraints.iter().flat_map(|constraint| constraint.quantity.terms()));
        let mut problem = Self { terms, unknowns: SmallVec::new(), goals: SmallVec::new(), cone };
        for &term in &problem.cone {
            if let Some(var) = terms.variable(term) {
                let Domain { sort, keys } = domains[var.index()].clone();
                problem.unknowns.push(Unknown { var, term, sort, keys, start: 0, starts_on_boundary: false });
            }
        }
        let mut bare = SmallVec::<[(usize, &KeySet); 8]>::new();
        for &constraint in constraints {
            if bare_variable(terms, constraint.quantity).is_some() {
                let position = problem.position(constraint.quantity.left);
                intersect(&mut problem.unknowns[position].keys, &constraint.allowed);
                bare.push((position, &constraint.allowed));
            } else {
                problem.goals.push(constraint);
            }
        }
        if problem.unknowns.iter().any(|unknown| unknown.keys.is_empty()) {
            return None;
        }
        for (position, allowed) in bare.into_iter().rev() {
            let unknown = &mut problem.unknowns[position];
            if !unknown.starts_on_boundary
                && let Some(key) = on_boundary(unknown.sort, &unknown.keys, [allowed].into_iter())
            {
                (unknown.start, unknown.starts_on_boundary) = (key, true);
            }
        }
        for unknown in problem.unknowns.iter_mut().filter(|unknown| !unknown.starts_on_boundary) {
            unknown.start = nearest_zero(&unknown.keys);
        }
        Some(problem)
    }

    /// The index in `unknowns` of the variable that this term is.
    pub(super) fn position(&self, term: TermId) -> usize {
        self.unknowns.partition_point(|unknown| unknown.term < term)
    }
}

/// A candidate assignment of the variables, and the plain evaluator that judges it.
pub(super) struct Trial<'a, 't> {
    pub evaluator: &'a mut Evaluator<'t>,
    pub inputs: &'a mut [Number],
}

impl Trial<'_, '_> {
    pub(super) fn key(&self, unknown: &Unknown) -> Key {
        self.inputs[unknown.var.index()].key(unknown.sort)
    }

    pub(super) fn set(&mut self, unknown: &Unknown, key: Key) {
        self.inputs[unknown.var.index()] = Number::of_key(key, unknown.sort);
    }

    /// Gives each unknown its starting value.
    pub(super) fn restart(&mut self, problem: &Problem) {
        for unknown in &problem.unknowns {
            self.set(unknown, unknown.start);
        }
    }

    /// The values of the unknowns, for `restore`.
    pub(super) fn save(&self, problem: &Problem) -> Vec<Number> {
        problem.unknowns.iter().map(|unknown| self.inputs[unknown.var.index()]).collect()
    }

    pub(super) fn restore(&mut self, problem: &Problem, saved: &[Number]) {
        for (unknown, &value) in problem.unknowns.iter().zip(saved) {
            self.inputs[unknown.var.index()] = value;
        }
    }

    pub(super) fn evaluate(&mut self, problem: &Problem) {
        self.evaluator.run(problem.cone.iter().copied(), self.inputs);
    }

    /// Whether the constraint held when the inputs were last evaluated.
    pub(super) fn meets(&self, constraint: &Constraint) -> bool {
        constraint.allowed.contains(self.evaluator.quantity_value(constraint.quantity))
    }

    /// Evaluates the inputs, and says whether they are a solution.
    pub(super) fn solves(&mut self, problem: &Problem) -> bool {
        self.evaluate(problem);
        problem.goals.iter().all(|goal| self.meets(goal))
            && problem.unknowns.iter().all(|unknown| unknown.keys.contains(self.key(unknown)))
    }
}
