//! Splits a conjunction of constraints into independent groups: the connected components of "shares a variable".
//!
//! Each constraint is on a *quantity*, which is a term or the difference of two. That is *bare* if it is just a
//! variable, and otherwise *compound*.

use smallvec::SmallVec;

use super::constraint::{Constraint, bare_variable};
use crate::ir::{DisjointSets, TermId, Terms};

/// The support of each term, which is the variables that it reads, as a 64-bit signature. Variables whose numbers are
/// 64 apart share a bit, so disjoint signatures prove independence, and overlapping ones prove nothing.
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

/// The group that one constraint belongs to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Member {
    /// A number that the members of one group share.
    pub group: usize,
    /// The constraint's position in the conjunction.
    pub position: usize,
}

/// The constraints, ascending by group and position. Groups on one bare variable come first, being the cheapest.
pub(super) fn group(terms: &Terms, constraints: &[Constraint]) -> SmallVec<[Member; 16]> {
    let quantities = || constraints.iter().map(|constraint| constraint.quantity);
    let compound = || quantities().filter(|&quantity| bare_variable(terms, quantity).is_none());
    // A bare variable's group has the number of its term, unless union-find links it to a compound quantity below.
    let mut members: SmallVec<[Member; 16]> =
        quantities().enumerate().map(|(position, it)| Member { group: it.left.index(), position }).collect();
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
                member.group = terms.len() + sets.root(place);
            }
        }
    }
    members.sort_unstable();
    members
}
