//! Constraints that need no search: those on one bare variable, and a lone comparison of two. They are most of those in
//! real code. The values are the ones that the search would choose.

use super::choice::{boundaries, hull, intersect, least_boundary, nearest_zero, on_boundary};
use super::ranges::{negated, sum};
use super::{Constraint, Domain};
use crate::ir::{Key, KeySet, Sort, Subject, Terms, VarId};

/// A key that satisfies constraints that are all on one variable, or else the positions of a minimal set that none does.
#[inline]
pub(super) fn bare(domain: &Domain, group: &[&Constraint]) -> Result<Key, Vec<usize>> {
    if let (Some((last, earlier)), false) = (group.split_last(), domain.sort.is_float()) {
        let is_allowed = |key| domain.keys.contains(key) && earlier.iter().all(|each| each.allowed.contains(key));
        if let Some(key) = least_boundary(&last.allowed, is_allowed) {
            return Ok(key);
        }
    }
    by_intersection(domain, group)
}

fn by_intersection(domain: &Domain, group: &[&Constraint]) -> Result<Key, Vec<usize>> {
    let mut keys = domain.keys.clone();
    group.iter().for_each(|constraint| intersect(&mut keys, &constraint.allowed));
    if keys.is_empty() {
        return Err(core(domain, group));
    }
    let boundary = on_boundary(domain.sort, &keys, group.iter().map(|constraint| &constraint.allowed));
    Ok(boundary.unwrap_or_else(|| nearest_zero(&keys)))
}

fn core(domain: &Domain, group: &[&Constraint]) -> Vec<usize> {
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

/// A subject that is one bounded integer variable less another.
pub(super) struct Difference<'d> {
    variables: [VarId; 2],
    keys: [&'d KeySet; 2],
}

impl<'d> Difference<'d> {
    pub(super) fn of(terms: &Terms, domains: &'d [Domain], subject: Subject) -> Option<Self> {
        let variables = [terms.variable(subject.left)?, terms.variable(subject.right?)?];
        let [left, right] = variables.map(|variable| &domains[variable.index()]);
        let is_plain = variables[0] != variables[1] && matches!((left.sort, right.sort), (Sort::Int(_), Sort::Int(_)));
        is_plain.then_some(Self { variables, keys: [&left.keys, &right.keys] })
    }

    /// A superset of the readings.
    pub(super) fn readings(&self) -> KeySet {
        sum(hull(self.keys[0]), negated(hull(self.keys[1]))).into()
    }

    /// Keys that put the reading on a boundary, if one variable can stay nearest to zero for that.
    pub(super) fn solve(&self, allowed: &KeySet) -> Option<[(VarId, Key); 2]> {
        let [left, right] = self.keys.map(nearest_zero);
        let mut best: Option<(_, [Key; 2])> = None;
        for boundary in boundaries(allowed) {
            for (side, keys) in [(1, [left, left - boundary]), (0, [right + boundary, right])] {
                let rank = (boundary.abs_diff(left - right), keys[side] < 0, keys[side].abs());
                if self.keys[side].contains(keys[side]) && best.is_none_or(|(least, _)| rank <= least) {
                    best = Some((rank, keys));
                }
            }
        }
        best.map(|(_, keys)| [0, 1].map(|side| (self.variables[side], keys[side])))
    }
}
