//! The numbers among which stand-ins are chosen. A stand-in is the value that tests use for a macro, such as `LIMIT`,
//! whose definition is not given.

use crate::ir::Number;

/// A number in thousandths, so that integers and floats share one scale.
pub(super) type Milli = i128;
pub(super) const ONE: Milli = 1_000;

/// A bound on every search, so that the choice takes linear time: on the comparisons of a decision that are related to
/// each other, on the nodes that are read of an operand, and on the length of a chain of macros.
pub(super) const LOOKAHEAD: usize = 16;

/// What a variable is compared with.
#[derive(Clone, Copy)]
pub(super) enum Constant {
    /// The macro with this number.
    Macro(usize),
    Value(Milli),
}

pub(super) fn milli(number: Number) -> Milli {
    match number {
        Number::Int(value) => value.clamp(-1 << 100, 1 << 100) * ONE,
        Number::Float(value) => (value.clamp(-1e30, 1e30) * ONE as f64) as Milli,
    }
}
