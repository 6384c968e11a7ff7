//! Decides whether some input satisfies a conjunction of constraints on terms.
//!
//! Constraints that share no variable are solved apart. Those on one bare variable are a matter of intersecting
//! sets; any other group goes through the methods of `pipeline`, cheapest first.

mod blast;
mod bounds;
mod choice;
mod groups;
mod linear;
mod pipeline;
mod problem;
mod prune;
mod ranges;
mod search;
#[cfg(test)]
mod tests;

use smallvec::SmallVec;

pub(crate) use self::blast::{Float, Format, Signal, Signals, Word};
pub(crate) use self::bounds::{Bounds, Table};
pub(crate) use self::choice::{hull, nearest_zero};
use self::choice::{intersect, on_boundary};
use self::pipeline::Pipeline;
use self::problem::{Trial, bare_variable};
pub(crate) use self::ranges::{is_bounded, union};
use super::Shortfall;
use super::budget::Budget;
use crate::ir::{Evaluator, KeyRange, KeySet, Number, Sort, Subject, Terms, VarId};

/// The subject's reading must be one of `allowed`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Constraint {
    pub subject: Subject,
    pub allowed: KeySet,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Answer {
    /// The inputs now satisfy every constraint, as the plain evaluator has confirmed.
    Satisfied,
    /// No input satisfies the constraints at these ascending positions.
    Refuted(Vec<usize>),
    Unknown(Shortfall),
}

/// A variable's sort, and the keys that it may take.
#[derive(Clone, Debug)]
pub(crate) struct Domain {
    pub sort: Sort,
    pub keys: KeySet,
}

pub(crate) struct Theory<'d> {
    terms: &'d Terms,
    domains: Vec<Domain>,
    budget: &'d Budget,
    // These three are made when first needed.
    evaluator: Option<Evaluator<'d>>,
    declared: Option<Table>,
    pipeline: Option<Pipeline<'d>>,
}

impl<'d> Theory<'d> {
    /// `domains` has an entry for each variable, and none is empty.
    pub(crate) fn new(terms: &'d Terms, domains: Vec<Domain>, budget: &'d Budget) -> Self {
        Self { terms, domains, budget, evaluator: None, declared: None, pipeline: None }
    }

    /// A superset of the subject's readings. It is exact for a variable and for a constant.
    pub(crate) fn readings(&mut self, subject: Subject) -> KeySet {
        let term = &self.terms[subject.left];
        if let Some(var) = bare_variable(self.terms, subject) {
            self.domains[var.index()].keys.clone()
        } else if let (Some(constant), None) = (term.constant, subject.right) {
            KeyRange::point(constant.key(term.sort)).into()
        } else {
            self.declared.get_or_insert_with(|| Table::declared(self.terms, &self.domains)).readings(subject)
        }
    }

    /// The value of a variable that nothing constrains: the one nearest to zero.
    pub(crate) fn idle_value(&self, var: VarId) -> Number {
        let domain = &self.domains[var.index()];
        Number::of_key(nearest_zero(&domain.keys), domain.sort)
    }

    /// Sets the inputs that the constraints read, whatever they held, and leaves the others alone.
    pub(crate) fn solve(&mut self, constraints: &[Constraint], inputs: &mut [Number]) -> Answer {
        if let Err(shortfall) = self.budget.check_cancelled() {
            return Answer::Unknown(shortfall);
        }
        let terms = self.terms;
        let mut trial = Trial { evaluator: self.evaluator.get_or_insert_with(|| Evaluator::new(terms)), inputs };
        let mut answer = Answer::Satisfied;
        for members in groups::group(terms, constraints).chunk_by(|a, b| a.0 == b.0) {
            let group: SmallVec<[&Constraint; 8]> =
                members.iter().map(|&(_, position)| &constraints[position]).collect();
            let is_bare = group.iter().all(|constraint| constraint.subject == group[0].subject);
            let verdict = match bare_variable(terms, group[0].subject).filter(|_| is_bare) {
                Some(var) => solve_bare(var, &self.domains[var.index()], &group, &mut trial),
                None => {
                    let pipeline = self.pipeline.get_or_insert_with(|| Pipeline::new(terms, self.budget));
                    pipeline.solve(&self.domains, &group, &mut trial)
                }
            };
            match verdict {
                Answer::Satisfied => {}
                Answer::Refuted(mut core) => {
                    core.iter_mut().for_each(|position| *position = members[*position].1);
                    return Answer::Refuted(core);
                }
                // A later group may still be refuted.
                Answer::Unknown(_) => answer = verdict,
            }
        }
        answer
    }
}

/// Solves constraints that are all on one bare variable.
fn solve_bare(var: VarId, domain: &Domain, group: &[&Constraint], trial: &mut Trial) -> Answer {
    let mut keys = domain.keys.clone();
    for constraint in group {
        intersect(&mut keys, &constraint.allowed);
    }
    if keys.is_empty() {
        return Answer::Refuted(bare_core(domain, group));
    }
    let boundary = on_boundary(domain.sort, &keys, group.iter().map(|constraint| &constraint.allowed));
    trial.inputs[var.index()] = Number::of_key(boundary.unwrap_or_else(|| nearest_zero(&keys)), domain.sort);
    trial.evaluator.run([group[0].subject.left], trial.inputs);
    let confirmed = group.iter().all(|constraint| trial.meets(constraint));
    if confirmed { Answer::Satisfied } else { Answer::Unknown(Shortfall::Search) }
}

/// A minimal set of the constraints that leaves a variable no value, given that all of them do.
fn bare_core(domain: &Domain, group: &[&Constraint]) -> Vec<usize> {
    let (mut core, mut left) = (Vec::new(), domain.keys.clone());
    // The constraint that takes the last key away is needed, and none after it is.
    while !left.is_empty() {
        let mut keys = left.clone();
        let empties = |constraint: &&Constraint| {
            intersect(&mut keys, &constraint.allowed);
            keys.is_empty()
        };
        let Some(last) = group.iter().position(empties) else { break };
        intersect(&mut left, &group[last].allowed);
        core.push(last);
    }
    core.reverse();
    core
}
