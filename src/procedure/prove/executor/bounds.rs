//! A quick interval for an integer or a pointer, from the form of its term and from comparisons with constants on the
//! path.
//!
//! It shows that `table[i & 7]`, or `x / n` under `if (n > 0)`, is safe without asking a solver.

use super::builder::TermBuilder;
use crate::ir::{ArithOp, KeyRange, Number, Op, Relation, TermId};
use crate::procedure::prove::facts::{CONJUNCT_DEPTH, Facts, LOOK_BACK, PathCondition};

/// How many levels of arithmetic are taken apart.
const OPERATOR_DEPTH: usize = 4;

/// An interval that holds every value which the term can have on this path.
pub(super) fn on_path(terms: &TermBuilder, facts: &Facts, path: PathCondition, value: TermId) -> KeyRange {
    let mut range = of_form(terms, value, OPERATOR_DEPTH);
    for fact in facts.on(path).take(LOOK_BACK) {
        narrow(terms, &mut range, value, (facts[fact].term, true), CONJUNCT_DEPTH);
    }
    range
}

fn of_form(terms: &TermBuilder, value: TermId, depth: usize) -> KeyRange {
    if let Some(Number::Int(value)) = terms.constant(value) {
        return KeyRange::point(value);
    }
    if let Some(bits) = terms.as_variable(value).and_then(|it| it.bits) {
        return KeyRange::new(bits.min(), bits.max());
    }
    let whole = terms.sort(value).ordered_keys();
    let (Op::Arith(op, _, a, b), 1..) = (terms.op(value), depth) else { return whole };
    let [a, b] = [a, b].map(|operand| of_form(terms, operand, depth - 1));
    let range = match op {
        ArithOp::BitAnd if a.low >= 0 && b.low >= 0 => KeyRange::new(0, a.high.min(b.high)),
        ArithOp::BitAnd if a.low >= 0 => KeyRange::new(0, a.high),
        ArithOp::BitAnd if b.low >= 0 => KeyRange::new(0, b.high),
        ArithOp::BitOr if a.low >= 0 && b.low >= 0 => KeyRange::new(a.low.max(b.low), whole.high),
        ArithOp::Rem if a.low >= 0 && b.low > 0 => KeyRange::new(0, b.high - 1),
        ArithOp::Div if a.low >= 0 && b.low > 0 => KeyRange::new(0, a.high / b.low),
        ArithOp::Shr if a.low >= 0 && (0..64).contains(&b.low) => KeyRange::new(0, a.high >> b.low),
        ArithOp::Add => KeyRange::new(a.low + b.low, a.high + b.high),
        ArithOp::Sub => KeyRange::new(a.low - b.high, a.high - b.low),
        _ => whole,
    };
    // A result that may wrap can be anything.
    if whole.contains(range.low) && whole.contains(range.high) { range } else { whole }
}

/// Takes out of the range of `value` what a fact excludes when it has the given truth value.
fn narrow(terms: &TermBuilder, range: &mut KeyRange, value: TermId, (fact, holds): (TermId, bool), depth: usize) {
    use Relation::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
    match terms.op(fact) {
        Op::Not(inner) => narrow(terms, range, value, (inner, !holds), depth),
        // A true `&&` or a false `||` gives its value to both operands.
        Op::Connect(connective, left, right) if depth > 0 && connective.skips_at() == Some(!holds) => {
            narrow(terms, range, value, (left, holds), depth - 1);
            narrow(terms, range, value, (right, holds), depth - 1);
        }
        Op::Compare(relation, left, right) if left == value => {
            let Some(Number::Int(limit)) = terms.constant(right) else { return };
            match (relation, holds) {
                (Less, true) | (GreaterOrEqual, false) => range.high = range.high.min(limit - 1),
                (LessOrEqual, true) | (Greater, false) => range.high = range.high.min(limit),
                (Greater, true) | (LessOrEqual, false) => range.low = range.low.max(limit + 1),
                (GreaterOrEqual, true) | (Less, false) => range.low = range.low.max(limit),
                (Equal, true) | (NotEqual, false) => *range = KeyRange::point(limit),
                (NotEqual, true) | (Equal, false) => range.low += i128::from(range.low == limit),
            }
        }
        _ => {}
    }
}
