//! Lustre's reals, as exact fractions.
//!
//! Terms, tests and reports hold a real as an `f64`. That float stands for its shortest decimal, which is what the user
//! wrote and what a report prints: `0.1` is one tenth.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};

use crate::ir::{ArithOp, Op, Relation, Sort, TermId, Terms, Val};
use crate::support::limits::LUSTRE_REAL_BITS;

pub(crate) type Real = BigRational;

/// The value of text such as `-1.25e3`, unless it is beyond the limit.
pub(crate) fn parse(text: &str) -> Option<Real> {
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let exponent = i64::from(exponent.parse::<i32>().ok()?) - fraction.len() as i64;
    if exponent.unsigned_abs().max(digits.len() as u64) > LUSTRE_REAL_BITS {
        return None;
    }
    let digits: BigInt = [whole, fraction].concat().parse().ok()?;
    let power = BigInt::from(10).pow(exponent.unsigned_abs() as u32);
    Some(if exponent < 0 { Real::new(digits, power) } else { Real::from(digits * power) }).filter(is_within_limit)
}

/// The decimal that a finite float stands for.
pub(crate) fn of_float(value: f64) -> Real {
    parse(&format!("{value:e}")).expect("a finite float has at most 17 digits and an exponent of at most 324")
}

/// The nearest float, which is an infinity beyond the largest.
pub(crate) fn nearest(real: &Real) -> f64 {
    real.to_f64().expect("a fraction is never NaN")
}

/// The float that stands for this real, if there is one.
pub(crate) fn as_float(real: &Real) -> Option<f64> {
    Some(nearest(real)).filter(|value| value.is_finite() && of_float(*value) == *real)
}

pub(super) fn is_within_limit(real: &Real) -> bool {
    real.numer().bits().max(real.denom().bits()) <= LUSTRE_REAL_BITS
}

/// Whether the term is a real, or has one as an operand.
pub(crate) fn is_involved(terms: &Terms, id: TermId) -> bool {
    terms[id].sort.is_float() || terms[id].op.operands().iter().any(|operand| terms[*operand].sort.is_float())
}

/// The exact result of an operation that involves reals.
pub(super) enum Exact {
    Real(Real),
    /// The result of a comparison or a truncation.
    Other(Val),
}

/// The result of an operation that involves reals, unless it is undefined. `real` gives the real operands that are
/// defined, and `other` the rest.
pub(super) fn apply<'r>(
    op: Op,
    sort: Sort,
    real: impl Fn(TermId) -> Option<&'r Real>,
    other: impl Fn(TermId) -> Val,
) -> Option<Exact> {
    Some(Exact::Real(match op {
        Op::Float(bits) => of_float(f64::from_bits(bits)),
        Op::Arith(ArithOp::Add, _, a, b) => real(a)? + real(b)?,
        Op::Arith(ArithOp::Sub, _, a, b) => real(a)? - real(b)?,
        Op::Arith(ArithOp::Mul, _, a, b) => real(a)? * real(b)?,
        Op::Arith(ArithOp::Div, _, a, b) => quotient(real(a)?, real(b)?),
        Op::Neg(_, a) => -real(a)?.clone(),
        Op::Select(selector, a, b) => real(if other(selector).truth()? { a } else { b })?.clone(),
        Op::Convert(_, a) if sort.is_float() => other(a).to_big()?.into(),
        Op::Convert(_, a) => {
            let truncated = real(a)?.to_integer().to_i128()?;
            return sort.int_type()?.holds(truncated).then_some(Exact::Other(Val::Int(truncated)));
        }
        Op::Compare(relation, a, b) => {
            let order = real(a)?.cmp(real(b)?);
            let holds = match relation {
                Relation::Less => order.is_lt(),
                Relation::LessOrEqual => order.is_le(),
                Relation::Greater => order.is_gt(),
                Relation::GreaterOrEqual => order.is_ge(),
                Relation::Equal => order.is_eq(),
                Relation::NotEqual => order.is_ne(),
            };
            return Some(Exact::Other(Val::Int(holds.into())));
        }
        _ => unreachable!("a model has no other operation on reals"),
    }))
}

/// Lustre leaves the quotient by zero open. Here it has the dividend's sign and lies beyond every float, so it is still
/// a real, and compares much as an infinity would.
fn quotient(dividend: &Real, divisor: &Real) -> Real {
    if divisor.is_zero() { dividend.signum() * (BigInt::one() << f64::MAX_EXP) } else { dividend / divisor }
}
