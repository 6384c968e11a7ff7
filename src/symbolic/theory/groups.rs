//! Sorts constraints into groups that share no variable.

use smallvec::SmallVec;

use super::Constraint;
use super::problem::bare_variable;
use crate::ir::{DisjointSets, TermId, Terms};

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
