//! Unbounded integers in a finite circuit: a word, and whether the true value may lie above or below it.
//!
//! Sums and multiples keep what is known. A comparison that this does not settle is guessed, so every run of the
//! program has its image among those of the circuit, and a run with no guess is a true one.

use crate::ir::{ArithOp, KeyRange, Number, Op, TermId, Terms};
use crate::solver::theory::Word;
use crate::solver::{Circuit, Gate};

/// The sides on which the true value may lie, at any distance from its word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Slack {
    pub below: Gate,
    pub above: Gate,
}

impl Slack {
    pub(super) const NONE: Self = Self::both(Gate::FALSE);

    pub(super) const fn both(gate: Gate) -> Self {
        Self { below: gate, above: gate }
    }

    pub(super) fn any(self, circuit: &mut Circuit) -> Gate {
        circuit.or(self.below, self.above)
    }

    pub(super) fn negated(self) -> Self {
        Self { below: self.above, above: self.below }
    }

    /// That of a sum.
    pub(super) fn plus(self, other: Self, circuit: &mut Circuit) -> Self {
        Self { below: circuit.or(self.below, other.below), above: circuit.or(self.above, other.above) }
    }

    pub(super) fn chosen(circuit: &mut Circuit, selector: Gate, a: Self, b: Self) -> Self {
        Self { below: circuit.mux(selector, a.below, b.below), above: circuit.mux(selector, a.above, b.above) }
    }

    /// That of an operation on unbounded integers, if it is monotone in its operands.
    pub(super) fn of_monotone(terms: &Terms, op: Op, of: &[Self], circuit: &mut Circuit) -> Option<Self> {
        let of = |id: TermId| of[id.index()];
        let scaled = |id, factor: TermId| match terms[factor].constant? {
            Number::Int(1..) => Some(of(id)),
            Number::Int(..=-1) => Some(of(id).negated()),
            _ => None,
        };
        match op {
            Op::Arith(ArithOp::Add, _, a, b) => Some(of(a).plus(of(b), circuit)),
            Op::Arith(ArithOp::Sub, _, a, b) => Some(of(a).plus(of(b).negated(), circuit)),
            Op::Arith(ArithOp::Mul, _, a, b) => scaled(a, b).or_else(|| scaled(b, a)),
            Op::Arith(ArithOp::Div, _, a, b) => scaled(a, b),
            Op::Neg(_, a) => Some(of(a).negated()),
            Op::Convert(_, a) | Op::Guarded(_, a) => Some(of(a)),
            _ => None,
        }
    }
}

/// The word moved into the range, and the slack that still covers the true value.
pub(super) fn saturate(circuit: &mut Circuit, word: &Word, slack: Slack, range: KeyRange) -> (Word, Slack) {
    let (low, high) = (Word::constant(range.low), Word::constant(range.high));
    let lost = Slack { below: circuit.less(word, &low), above: circuit.less(&high, word) };
    let raised = circuit.choose(lost.below, &low, &word.narrowed(range));
    (circuit.choose(lost.above, &high, &raised), slack.plus(lost, circuit))
}

/// Whether the one word is less than the other, and whether the true values may stand otherwise.
pub(super) fn less(circuit: &mut Circuit, a: (&Word, Slack), b: (&Word, Slack)) -> (Gate, Gate) {
    let (less, difference) = (circuit.less(a.0, b.0), a.1.plus(b.1.negated(), circuit));
    (less, circuit.mux(less, difference.above, difference.below))
}
