//! Interval analysis of a network, a word-level transition system, by abstract interpretation with widening (Cousot and
//! Cousot, 1977).
//!
//! It gives each term a range that holds at every step of every run. The registers start with the ranges that the first
//! step gives them, and grow until a further step adds nothing. Ranges are of *keys*: integers in the order of the
//! values.

use super::system::{Network, VarKind};
use crate::ir::{KeyRange, TermId};
use crate::solver::theory::{Bounds, BoundsTable, union};

/// Once a register's range has grown this often, an end that moves again is widened to the end of its sort. A counter's
/// would move for ever.
const MOVES: u8 = 12;

pub(super) struct Ranges {
    /// The bounds of each term at the first step of a test.
    pub first: BoundsTable,
    /// Its bounds at all later steps.
    pub later: BoundsTable,
}

/// The bounds of the terms in a cone of influence.
pub(super) fn infer(network: &Network, cone: &[TermId]) -> Ranges {
    let terms = network.terms();
    let fill = |table: &mut BoundsTable, is_first: bool, held: &[KeyRange]| {
        table.set(terms, cone, |id, var| {
            let sort = terms[id].sort;
            match &network.var_kinds[var.index()] {
                VarKind::Input(keys) => Bounds::of_set(sort, keys),
                VarKind::First => Bounds::of_keys(sort, KeyRange::point(is_first.into()), false),
                VarKind::Register(_) if !sort.is_float() => Bounds::of_keys(sort, held[var.index()], false),
                _ => Bounds::of_keys(sort, sort.ordered_keys(), sort.is_float()),
            }
        });
    };
    // Each integer register's `VarId`, with its next value. `held` has their ranges, by `VarId`.
    let registers: Vec<(usize, TermId)> = (cone.iter())
        .filter_map(|&id| match network.var_kind(id)? {
            VarKind::Register(next) if !terms[id].sort.is_float() => Some((terms.variable(id)?.index(), *next)),
            _ => None,
        })
        .collect();
    let mut first = BoundsTable::default();
    let mut later = BoundsTable::default();
    let mut held = vec![KeyRange::point(0); network.var_kinds.len()];
    fill(&mut first, true, &held);
    for &(register, next) in registers.iter().filter(|(_, next)| !first[*next].range.is_empty()) {
        held[register] = first[next].range;
    }
    let mut moves = vec![0; held.len()];
    loop {
        fill(&mut later, false, &held);
        let mut is_stable = true;
        for &(register, next) in &registers {
            let old = held[register];
            let mut new = union(held[register], later[next].range);
            if new == old {
                continue;
            }
            moves[register] += 1;
            if moves[register] > MOVES {
                let widest = union(new, terms[next].sort.ordered_keys());
                new.low = if new.low < old.low { widest.low } else { new.low };
                new.high = if new.high > old.high { widest.high } else { new.high };
            }
            held[register] = new;
            is_stable = false;
        }
        if is_stable {
            return Ranges { first, later };
        }
    }
}
