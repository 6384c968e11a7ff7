//! The control-flow graph of a short-circuit decision, with a node for each operand. Executed vectors must be paths of
//! it, and branch counts must be a flow through it.

use crate::analysis::c::DecisionSite;
use crate::ir::{Connective, Logic, LogicId};

/// No more vectors than this are deduced.
const MOST_PATHS: usize = 1024;

/// A value for each operand, which is `None` for one that is skipped.
pub(super) type Values = Vec<Option<bool>>;

/// Operands are numbered from the left, constants too. Their values here leave out any `!`.
pub(super) struct BranchGraph {
    /// The operand that follows when one is false, and when it is true.
    next: Vec<[Option<usize>; 2]>,
    /// The value of each operand that is a constant.
    constants: Values,
    /// The operands in the order in which their operators end, which is when clang gives them their regions.
    pub by_operator: Vec<usize>,
}

impl BranchGraph {
    pub(super) fn new(decision: &DecisionSite) -> Self {
        let logic = &decision.decision().0.logic;
        let (mut constants, mut by_operator) = (Vec::new(), Vec::new());
        // For each node its first operand, and whether it has no other.
        let mut firsts: Vec<(usize, bool)> = Vec::new();
        for node in logic {
            firsts.push(match *node {
                Logic::Not(inner) => firsts[inner.index()],
                Logic::Connect(_, left, right) => {
                    let sides = [left, right].map(|side| firsts[side.index()]);
                    by_operator.extend(sides.iter().filter(|(_, is_alone)| *is_alone).map(|(first, _)| *first));
                    (sides[0].0, false)
                }
                _ => {
                    constants.push(if let Logic::Constant(value) = *node { Some(value) } else { None });
                    (constants.len() - 1, true)
                }
            });
        }
        by_operator.extend((constants.len() == 1).then_some(0));
        let (mut targets, mut next) = (vec![[None; 2]; logic.len()], vec![[None; 2]; constants.len()]);
        for (at, node) in logic.iter().enumerate().rev() {
            let [if_false, if_true] = targets[at];
            let mut set = |node: LogicId, to| targets[node.index()] = to;
            match *node {
                Logic::Not(inner) => set(inner, [if_true, if_false]),
                Logic::Connect(connective, left, right) => {
                    let on = Some(firsts[right.index()].0);
                    set(left, if connective == Connective::Or { [on, if_true] } else { [if_false, on] });
                    set(right, [if_false, if_true]);
                }
                _ => next[firsts[at].0] = [if_false, if_true],
            }
        }
        Self { next, constants, by_operator }
    }

    fn allows(&self, operand: usize, value: bool) -> bool {
        self.constants[operand] != Some(!value)
    }

    /// For each operand, whether the constants before it let control get there.
    pub(super) fn reachable(&self) -> Vec<bool> {
        let mut is_reached: Vec<bool> = (0..self.next.len()).map(|at| at == 0).collect();
        for at in 0..self.next.len() {
            for value in [false, true] {
                if let Some(next) = self.next[at][usize::from(value)] {
                    is_reached[next] |= is_reached[at] && self.allows(at, value);
                }
            }
        }
        is_reached
    }

    /// Whether the vector evaluates just the operands that control gets to.
    pub(super) fn admits(&self, vector: &[Option<bool>]) -> bool {
        let mut due = Some(0);
        let fits = |(at, value): (usize, &Option<bool>)| match *value {
            Some(value) => {
                due == Some(at) && self.allows(at, value) && {
                    due = self.next[at][usize::from(value)];
                    true
                }
            }
            None => due != Some(at),
        };
        vector.iter().enumerate().all(fits)
    }

    /// Fills in the counts of constants. It fails unless each other operand ran as often as control got to it.
    pub(super) fn balance(&self, counts: &mut [[u64; 2]]) -> bool {
        let mut arrivals = vec![0_u64; counts.len()];
        for at in 0..counts.len() {
            let total = counts[at][0].saturating_add(counts[at][1]);
            match self.constants[at] {
                Some(value) if counts[at][usize::from(!value)] > 0 => return false,
                // Only the second operand's count tells how often a constant first one ran.
                Some(value) if at == 0 => {
                    let after = self.next[0][usize::from(value)].map(|next| counts[next]).unwrap_or_default();
                    counts[0] = [0; 2];
                    counts[0][usize::from(value)] = after[0].saturating_add(after[1]);
                }
                Some(value) => counts[at] = if value { [0, arrivals[at]] } else { [arrivals[at], 0] },
                None if at > 0 && total != arrivals[at] => return false,
                None => {}
            }
            for (next, count) in self.next[at].iter().zip(counts[at]) {
                next.iter().for_each(|next| arrivals[*next] = arrivals[*next].saturating_add(count));
            }
        }
        true
    }

    /// The vectors that must have run, given counts that balance. Of the runs that have come one way to an operand, no
    /// more can have left by one branch than that branch counts, so the rest have left by the other.
    pub(super) fn deduce(&self, counts: &[[u64; 2]]) -> Vec<Values> {
        let (mut vectors, mut pending) = (Vec::new(), vec![(Some(0), u64::MAX, vec![None; counts.len()])]);
        while let Some((at, runs, values)) = pending.pop().filter(|_| vectors.len() < MOST_PATHS) {
            let Some(at) = at else {
                vectors.push(values);
                continue;
            };
            for value in [false, true] {
                let [own, other] = [value, !value].map(|it| counts[at][usize::from(it)]);
                let runs = runs.saturating_sub(other).min(own);
                if runs > 0 {
                    let mut values: Values = values.clone();
                    values[at] = Some(value);
                    pending.push((self.next[at][usize::from(value)], runs, values));
                }
            }
        }
        vectors
    }
}
