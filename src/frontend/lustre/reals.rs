//! Writes Lustre's real constants as expression trees that keep their exact values.
//!
//! A literal in a tree is an `f64`, which stands for its shortest decimal. A value that no float stands for, such as a
//! third, is spelt as a quotient of sums of literals that are each exact.

use num_bigint::BigUint;
use num_traits::Signed;

use super::diagnostic::{Diagnostic, Fallible, Span};
use super::types::opaque;
use crate::ir::program::real::{self, Real};
use crate::ir::program::{Kind, Tree, literal};
use crate::ir::{ArithOp, Number, Type};
use crate::support::error::ErrorKind;

/// Every decimal of this many digits is the shortest decimal of some float.
const DIGITS: usize = f64::DIGITS as usize;

pub(super) fn too_many_digits(span: &Span) -> Diagnostic {
    Diagnostic::at(ErrorKind::Value, span, "this number has too many digits to be exact")
}

/// A literal if a float stands for the value. Any other, such as a third, is a quotient that reports show rounded.
pub(super) fn constant(value: &Real, line: u32, span: &Span) -> Fallible<Tree> {
    if let Some(value) = real::as_float(value) {
        return Ok(Tree::leaf(Kind::Literal(Number::Float(value)), Type::F64, line));
    }
    let [numerator, denominator] = [value.numer().magnitude(), value.denom().magnitude()];
    // Dividing both by a power of ten keeps very long ones within the range of floats.
    let shift = numerator.max(denominator).to_string().len().saturating_sub(f64::MAX_10_EXP as usize);
    let [Some(numerator), Some(denominator)] = [numerator, denominator].map(|it| sum(it, shift, line)) else {
        return Err(too_many_digits(span));
    };
    let mut tree = Tree::new(Kind::Arith(ArithOp::Div), Type::F64, line, [numerator, denominator]);
    if value.is_negative() {
        tree.push(Kind::Neg, Type::F64, line);
    }
    Ok(opaque(&literal(Number::Float(real::nearest(value)), &Type::F64), tree))
}

/// A positive integer over `10^shift`, as a sum of literals of `DIGITS` digits each.
fn sum(value: &BigUint, shift: usize, line: u32) -> Option<Tree> {
    let digits = value.to_string();
    let mut terms = Vec::new();
    for start in (0..digits.len()).step_by(DIGITS) {
        let end = digits.len().min(start + DIGITS);
        let exponent = (digits.len() - end) as i64 - shift as i64;
        let part = real::as_float(&real::parse(&format!("{}e{exponent}", &digits[start..end]))?)?;
        if part != 0.0 {
            terms.push(Tree::leaf(Kind::Literal(Number::Float(part)), Type::F64, line));
        }
    }
    terms.into_iter().reduce(|sum, term| Tree::new(Kind::Arith(ArithOp::Add), Type::F64, line, [sum, term]))
}
