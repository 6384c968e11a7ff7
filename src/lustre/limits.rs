//! The sizes past which a model is refused. Each is far above anything seen in real models.

pub(super) use crate::limits::{DIAGNOSTICS, INPUT_BYTES, PROGRAM_NODES};

/// Brackets and operators that are open at one point of an expression.
pub(super) const NESTING: usize = 10_000;

/// Calls inside each other.
pub(super) const CALL_DEPTH: usize = 200;

/// Records and arrays inside each other, and definitions that wait for later ones.
pub(super) const TYPE_DEPTH: usize = 48;

/// Scalar parts of one record or array.
pub(super) const TYPE_WIDTH: usize = 4_096;

/// Bits of an integer literal or constant.
pub(super) const LITERAL_BITS: u32 = 100;

/// Integers that one step may multiply together.
pub(super) const FACTORS: u32 = 256;
