//! Estimates how much wider than any of a model's constants its integers may have to be.
//!
//! The estimate only chooses the width at which a goal is checked when it cannot be settled for unbounded integers. A
//! proof names that width, so a poor estimate makes it weaker but never wrong.

use super::system::{Network, VarKind};
use crate::ir::{ArithOp, Op, Sort, TermId};

/// A chain of divisions is followed through this many registers.
const DELAYS: usize = 4;

/// Factors of fewer bits are common, and would add up to a width that no goal needs.
const LARGE_FACTOR_BITS: u32 = 9;

impl Network {
    /// The bits that constant divisors and factors can add to the least inputs that reach the goals, as in
    /// `x div 1000 div 1000 > 5`, or in `x > 1000 * y and y > 1000 * z`.
    pub(crate) fn scaling_bits(&self, goals: &[TermId]) -> u32 {
        let terms = self.terms();
        let mut cone = self.cone(goals.iter().copied());
        cone.retain(|id| terms[*id].sort == Sort::Exact && terms[*id].constant.is_none());
        let bits = |id: TermId| {
            terms[id].constant.map_or(0, |it| u128::BITS - it.key(Sort::Exact).unsigned_abs().leading_zeros())
        };
        let divisor_bits =
            |id: TermId| if let Op::Arith(ArithOp::Div, _, _, divisor) = terms[id].op { bits(divisor) } else { 0 };
        let factor_bits =
            |id: TermId| if let Op::Arith(ArithOp::Mul, _, a, b) = terms[id].op { bits(a).max(bits(b)) } else { 0 };

        // For each term, the most bits that the divisions on one path to it take away.
        let mut lost = vec![0; terms.len()];
        for _ in 0..=DELAYS {
            for &id in &cone {
                lost[id.index()] = match self.var_kind(id) {
                    Some(VarKind::Register(next)) => lost[next.index()],
                    _ => {
                        terms[id].op.operands().iter().map(|it| lost[it.index()]).max().unwrap_or(0) + divisor_bits(id)
                    }
                };
            }
        }
        // A division in a loop counts once.
        let divided = lost.into_iter().max().unwrap_or(0).min(cone.iter().map(|id| divisor_bits(*id)).sum());
        divided + cone.iter().map(|id| factor_bits(*id)).filter(|bits| *bits >= LARGE_FACTOR_BITS).sum::<u32>()
    }
}
