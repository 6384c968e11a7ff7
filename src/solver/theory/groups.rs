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
        constraints.iter().all(|Constraint { quantity, .. }| {
            let own = self.0[quantity.left.index()] | quantity.right.map_or(0, |right| self.0[right.index()]);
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
    let quantities = || constraints.iter().map(|constraint| constraint.quantity);
    let compound = || quantities().filter(|&quantity| bare_variable(terms, quantity).is_none());
    let mut members: SmallVec<[Member; 16]> = quantities().map(|quantity| quantity.left.index()).zip(0..).collect();
    if members.len() > 1 && compound().next().is_some() {
        let cone = terms.cone(compound().flat_map(|quantity| quantity.terms()));
        // A constant links nothing.
        let place = |id: TermId| cone.binary_search(&id).ok().filter(|_| terms[id].constant.is_none());
        let mut sets = DisjointSets::new(cone.len());
        for (user, &id) in cone.iter().enumerate() {
            for operand in terms[id].op.operands().into_iter().filter_map(place) {
                sets.join(user, operand);
            }
        }
        for quantity in compound() {
            if let Some((right, left)) = quantity.right.and_then(place).zip(place(quantity.left)) {
                sets.join(left, right);
            }
        }
        for (member, quantity) in members.iter_mut().zip(quantities()) {
            if let Some(place) = quantity.terms().find_map(place) {
                member.0 = terms.len() + sets.root(place);
            }
        }
    }
    members.sort_unstable();
    members
}
