//! A finite abstraction of unbounded integers: a word, and two flags that say the true value may lie above or below it.
//!
//! With words from -8 to 7, a counter at 20 is "7, or above". Then `n > 3` is known to be true, and `n > 10` is in
//! doubt. Monotone operations keep what is known. A comparison that is in doubt becomes a free input of the circuit. So
//! every run of the program has a matching run of the circuit, and a run that uses no such input is a true one.

use crate::ir::{ArithOp, KeyRange, Number, Op, TermId, Terms};
use crate::solver::theory::Word;
use crate::solver::{Circuit, Gate};

/// The sides on which the true value may lie, at any distance from its word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct OverflowFlags {
    pub below: Gate,
    pub above: Gate,
}

impl OverflowFlags {
    /// The word is the true value.
    pub(super) const NONE: Self = Self::both(Gate::FALSE);

    /// Where the gate is true, nothing is known about the value.
    pub(super) const fn both(gate: Gate) -> Self {
        Self { below: gate, above: gate }
    }

    pub(super) fn any(self, circuit: &mut Circuit) -> Gate {
        circuit.or(self.below, self.above)
    }

    /// The flags of the value's negation.
    pub(super) fn negated(self) -> Self {
        Self { below: self.above, above: self.below }
    }

    /// The flags of a sum.
    pub(super) fn plus(self, other: Self, circuit: &mut Circuit) -> Self {
        Self { below: circuit.or(self.below, other.below), above: circuit.or(self.above, other.above) }
    }

    /// The flags of `selector ? a : b`.
    pub(super) fn chosen(circuit: &mut Circuit, selector: Gate, a: Self, b: Self) -> Self {
        Self { below: circuit.mux(selector, a.below, b.below), above: circuit.mux(selector, a.above, b.above) }
    }

    /// The flags of an operation's result, if it is monotone in its operands. `of` has the flags of each term.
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

/// Clamps the word to the range, and raises a flag where that changes it.
pub(super) fn saturate(
    circuit: &mut Circuit,
    word: &Word,
    overflow: OverflowFlags,
    range: KeyRange,
) -> (Word, OverflowFlags) {
    let low = Word::constant(range.low);
    let high = Word::constant(range.high);
    let lost = OverflowFlags { below: circuit.less(word, &low), above: circuit.less(&high, word) };
    let raised = circuit.choose(lost.below, &low, &word.narrowed(range));
    (circuit.choose(lost.above, &high, &raised), overflow.plus(lost, circuit))
}

/// A comparison of two abstract integers.
pub(super) struct Comparison {
    /// Whether it holds of the words.
    pub holds: Gate,
    /// Whether the true values may compare otherwise.
    pub in_doubt: Gate,
}

/// `a < b`.
pub(super) fn less(
    circuit: &mut Circuit,
    a: &Word,
    a_flags: OverflowFlags,
    b: &Word,
    b_flags: OverflowFlags,
) -> Comparison {
    let holds = circuit.less(a, b);
    let difference = a_flags.plus(b_flags.negated(), circuit);
    Comparison { holds, in_doubt: circuit.mux(holds, difference.above, difference.below) }
}
