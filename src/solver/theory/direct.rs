//! Closed-form solutions for constraints that need no search, which are most of those in real code.
//!
//! There are three kinds: constraints on one bare variable (`x > 3 && x != 5`), a comparison of two variables
//! (`a < b`), and a lone test of bits (`x & 12`). The values are the ones that the local search would choose: on a
//! boundary of a constraint if possible, and otherwise near zero. Values are keys, which for integers are the numbers.
//!
//! A constraint confines a *quantity*, which is a term or the difference of two, to a set of keys. A *group* is some
//! constraints that are linked by their variables, and its *goal* is the one that is not on a bare variable.

use smallvec::SmallVec;

use super::choice::{boundaries, least_boundary, nearest_zero, on_boundary};
use super::constraint::{Constraint, Domain, bare_variable};
use super::ranges::{hull, intersect, negated, sum};
use crate::ir::{ArithOp, Key, KeySet, Number, Op, Quantity, Sort, Terms, VarId};

/// Solves constraints that are all on one bare variable. It gives a key that satisfies them, or else the positions of a
/// minimal unsat core.
#[inline(always)]
pub(super) fn bare(domain: &Domain, group: &[&Constraint]) -> Result<Key, Vec<usize>> {
    if let (Some((last, earlier)), false) = (group.split_last(), domain.sort.is_float()) {
        let is_allowed = |key| domain.keys.contains(key) && earlier.iter().all(|each| each.allowed.contains(key));
        if let Some(key) = least_boundary(&last.allowed, is_allowed) {
            return Ok(key);
        }
    }
    by_intersection(domain, group)
}

/// The general case of `bare`, which intersects all the sets.
#[inline(never)]
fn by_intersection(domain: &Domain, group: &[&Constraint]) -> Result<Key, Vec<usize>> {
    let mut keys = domain.keys.clone();
    group.iter().for_each(|constraint| intersect(&mut keys, &constraint.allowed));
    if keys.is_empty() {
        return Err(core(domain, group));
    }
    let boundary = on_boundary(domain.sort, &keys, group.iter().map(|constraint| &constraint.allowed));
    Ok(boundary.unwrap_or_else(|| nearest_zero(&keys)))
}

/// A minimal unsat core of constraints whose intersection with the domain is empty.
fn core(domain: &Domain, group: &[&Constraint]) -> Vec<usize> {
    let mut core = Vec::new();
    let mut left = domain.keys.clone();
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

/// Sets the inputs of a group in which just one quantity is not a bare variable, if that is a difference or a mask.
/// `None` proves nothing, and leaves the group to the other methods.
pub(super) fn compound(terms: &Terms, domains: &[Domain], group: &[&Constraint], inputs: &mut [Number]) -> Option<()> {
    let mut goals = group.iter().filter(|constraint| bare_variable(terms, constraint.quantity).is_none());
    let (Some(goal), None) = (goals.next(), goals.next()) else { return None };
    if let Some(difference) = Difference::of(terms, domains, goal.quantity) {
        let keys = difference.solve(goal, group)?;
        (0..2).for_each(|side| inputs[difference.variables[side].index()] = Number::Int(keys[side]));
        return Some(());
    }
    let (variable, key) = masked(terms, domains, goal).filter(|_| group.len() == 1)?;
    inputs[variable.index()] = Number::Int(key);
    Some(())
}

/// Solves a constraint on a quantity such as `x & 12` with a value that has no bit outside the mask, so that the
/// quantity equals the variable.
fn masked(terms: &Terms, domains: &[Domain], goal: &Constraint) -> Option<(VarId, Key)> {
    let (Op::Arith(ArithOp::BitAnd, _, operand, mask), None) = (terms[goal.quantity.left].op, goal.quantity.right)
    else {
        return None;
    };
    let (variable, Number::Int(mask @ 1..)) = (terms.variable(operand)?, terms[mask].constant?) else { return None };
    let keys = &domains[variable.index()].keys;
    let fits = |key: Key| key & !mask == 0 && keys.contains(key) && goal.allowed.contains(key);
    let key = [0, mask & -mask].into_iter().find(|key| fits(*key)).or_else(|| least_boundary(&goal.allowed, fits))?;
    keys.contains(0).then_some((variable, key))
}

/// A quantity that is one bounded integer variable less another.
pub(super) struct Difference<'d> {
    variables: [VarId; 2],
    domains: [&'d Domain; 2],
}

impl<'d> Difference<'d> {
    pub(super) fn of(terms: &Terms, domains: &'d [Domain], quantity: Quantity) -> Option<Self> {
        let variables = [terms.variable(quantity.left)?, terms.variable(quantity.right?)?];
        let domains = variables.map(|variable| &domains[variable.index()]);
        let is_plain = variables[0] != variables[1] && domains.iter().all(|it| matches!(it.sort, Sort::Int(_)));
        is_plain.then_some(Self { variables, domains })
    }

    /// A superset of the difference's values.
    pub(super) fn quantity_values(&self) -> KeySet {
        sum(hull(&self.domains[0].keys), negated(hull(&self.domains[1].keys))).into()
    }

    /// Values of the two variables that put the difference on a boundary of the goal. The rest of the group is on the
    /// bare variables, and only a variable that has no such constraint is moved.
    fn solve(&self, goal: &Constraint, group: &[&Constraint]) -> Option<[Key; 2]> {
        let mut starts = [0; 2];
        let mut is_free = [true; 2];
        for (side, term) in goal.quantity.terms().enumerate() {
            let own: SmallVec<[_; 4]> = group.iter().copied().filter(|it| it.quantity == Quantity::of(term)).collect();
            let domain = self.domains[side];
            is_free[side] = own.is_empty();
            starts[side] = if own.is_empty() { nearest_zero(&domain.keys) } else { bare(domain, &own).ok()? };
        }
        let [left, right] = starts;
        let mut best = None;
        for boundary in boundaries(&goal.allowed) {
            for (side, keys) in [(1, [left, left - boundary]), (0, [right + boundary, right])] {
                let rank = (boundary.abs_diff(left - right), keys[side] < 0, keys[side].abs());
                let is_better = best.is_none_or(|(least, _)| rank <= least);
                if is_free[side] && is_better && self.domains[side].keys.contains(keys[side]) {
                    best = Some((rank, keys));
                }
            }
        }
        best.map(|(_, keys)| keys)
    }
}
