//! The sizes past which input is refused. Each is far above anything seen in real code.

/// Conditions in one decision, after inlining. A suite's size grows with the square of this.
pub(crate) const CONDITIONS: usize = 5_000;

/// Bits that one term may need under exact arithmetic.
pub(crate) const TERM_BITS: u32 = 1_024;
