//! One group of constraints, in the form that every method reads.

use smallvec::SmallVec;

use super::choice::{intersect, nearest_zero, on_boundary};
use super::{Constraint, Domain};
use crate::ir::{Evaluator, Key, KeySet, Number, Quantity, Sort, TermId, Terms, VarId};

/// What a method made of a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    /// The trial holds a solution.
    Solved,
    Refuted,
    Open,
}

/// A variable of a problem.
#[derive(Clone, Debug)]
pub(super) struct Unknown {
    pub var: VarId,
    pub term: TermId,
    pub sort: Sort,
    /// Its domain, less what the constraints on the bare variable exclude. It is not empty.
    pub keys: KeySet,
    /// The value it would have if no goal read it.
    pub start: Key,
    /// Whether `start` is a boundary of a constraint.
    pub marked: bool,
}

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

/// The variable, if the quantity is nothing but one.
pub(super) fn bare_variable(terms: &Terms, quantity: Quantity) -> Option<VarId> {
    terms.variable(quantity.left).filter(|_| quantity.right.is_none())
}

impl<'p> Problem<'p> {
    /// There is no problem if the constraints on some bare variable leave it no value.
    pub(super) fn new(terms: &'p Terms, domains: &[Domain], constraints: &[&'p Constraint]) -> Option<Self> {
        let cone = terms.cone(constraints.iter().flat_map(|constraint| constraint.quantity.terms()));
        let mut problem = Self { terms, unknowns: SmallVec::new(), goals: SmallVec::new(), cone };
        for &term in &problem.cone {
            if let Some(var) = terms.variable(term) {
                let Domain { sort, keys } = domains[var.index()].clone();
                problem.unknowns.push(Unknown { var, term, sort, keys, start: 0, marked: false });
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
            if !unknown.marked
                && let Some(key) = on_boundary(unknown.sort, &unknown.keys, [allowed].into_iter())
            {
                (unknown.start, unknown.marked) = (key, true);
            }
        }
        for unknown in problem.unknowns.iter_mut().filter(|unknown| !unknown.marked) {
            unknown.start = nearest_zero(&unknown.keys);
        }
        Some(problem)
    }

    /// Where the variable that this term is stands among the unknowns.
    pub(super) fn position(&self, term: TermId) -> usize {
        self.unknowns.partition_point(|unknown| unknown.term < term)
    }
}

/// Inputs under trial, and the evaluator that judges them.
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

    pub(super) fn restart(&mut self, problem: &Problem) {
        for unknown in &problem.unknowns {
            self.set(unknown, unknown.start);
        }
    }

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
