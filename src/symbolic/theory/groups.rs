//! Sorts constraints into groups that share no variable.

use smallvec::SmallVec;

use super::Constraint;
use super::problem::bare_variable;
use crate::ir::{DisjointSets, TermId, Terms};

/// For each term, the variables that it reads, as bits. Variables whose numbers are 64 apart share a bit.
pub(super) struct Supports(Vec<u64>);

impl Supports {
    pub(super) fn new(terms: &Terms) -> Self {
        let mut supports: Vec<u64> = Vec::with_capacity(terms.len());
        for id in terms.ids() {
            let own = terms.variable(id).map_or(0, |variable| 1 << (variable.index() % 64));
            supports.push(terms[id].op.operands().iter().fold(own, |all, operand| all | supports[operand.index()]));
        }
        Self(supports)
    }

    /// True only if each constraint is a group by itself.
    pub(super) fn are_apart(&self, constraints: &[Constraint]) -> bool {
        let mut seen = 0;
        constraints.iter().all(|Constraint { subject, .. }| {
            let own = self.0[subject.left.index()] | subject.right.map_or(0, |right| self.0[right.index()]);
            let is_apart = own != 0 && own & seen == 0;
            seen |= own;
            is_apart
        })
    }
}

/// A constraint's group, and its position in the call.
pub(super) type Member = (usize, usize);

/// The constraints, ascending by group and position. Groups on one bare variable come first, being the cheapest.
pub(super) fn group(terms: &Terms, constraints: &[Constraint]) -> SmallVec<[Member; 16]> {
    let subjects = || constraints.iter().map(|constraint| constraint.subject);
    let compound = || subjects().filter(|&subject| bare_variable(terms, subject).is_none());
    let mut members: SmallVec<[Member; 16]> = subjects().map(|subject| subject.left.index()).zip(0..).collect();
    if members.len() > 1 && compound().next().is_some() {
        let cone = terms.cone(compound().flat_map(|subject| subject.terms()));
        // A constant links nothing.
        let place = |id: TermId| cone.binary_search(&id).ok().filter(|_| terms[id].constant.is_none());
        let mut sets = DisjointSets::new(cone.len());
        for (user, &id) in cone.iter().enumerate() {
            for operand in terms[id].op.operands().into_iter().filter_map(place) {
                sets.join(user, operand);
            }
        }
        for subject in compound() {
            if let Some((right, left)) = subject.right.and_then(place).zip(place(subject.left)) {
                sets.join(left, right);
            }
        }
        for (member, subject) in members.iter_mut().zip(subjects()) {
            if let Some(place) = subject.terms().find_map(place) {
                member.0 = terms.len() + sets.root(place);
            }
        }
    }
    members.sort_unstable();
    members
}
