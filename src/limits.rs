//! The sizes past which input is refused. Each is far above anything seen in real code.

/// Conditions in one decision, after inlining. A suite's size grows with the square of this.
pub(crate) const CONDITIONS: usize = 5_000;

/// Conditions, literals and BDD nodes of a DNF. MUMCUT has up to two obligations for each literal and condition.
pub(crate) const DNF_CONDITIONS: usize = 64;
pub(crate) const DNF_LITERALS: usize = 512;
pub(crate) const DNF_NODES: usize = 20_000;

/// Bits that one term may need under exact arithmetic.
pub(crate) const TERM_BITS: u32 = 1_024;

/// Conditions, constants and Boolean operators in one decision, after inlining.
pub(crate) const LOGIC_NODES: usize = 10 * CONDITIONS;

/// Bytes of text in one run. Offsets into it have 32 bits.
pub(crate) const INPUT_BYTES: usize = 1 << 30;

/// Calls, members and indexes inside each other. Each level holds the spelling of those below it.
pub(crate) const ACCESS_DEPTH: u8 = 64;

/// Steps that a run may spend on copying definitions and assumptions into the decisions that use them, beyond
/// `EXPANSION_PER_NODE` for each operator and operand of the input. A step makes at most a few terms.
pub(crate) const EXPANSION: usize = 8_000_000;
pub(crate) const EXPANSION_PER_NODE: usize = 16;

/// Syntax nodes of one decision and all its mutants together, and bytes of the mutants' texts.
pub(crate) const EDIT_NODES: usize = 4_000_000;
pub(crate) const MUTANT_BYTES: usize = 128 << 20;

/// Problems that one error lists.
pub(crate) const DIAGNOSTICS: usize = 100;

/// Notes on one decision.
pub(crate) const NOTES: usize = 16;

/// Variables, operators and operands of a program, once it is flattened or inlined.
pub(crate) const PROGRAM_NODES: usize = 2_000_000;

/// Statements and expressions of C inside each other, and pointers, arrays and functions in one type.
#[cfg(feature = "c")]
pub(crate) const C_NESTING: usize = 4_000;
#[cfg(feature = "c")]
pub(crate) const C_DERIVATIONS: usize = 64;

/// Macros inside each other's arguments, headers inside each other, and the tokens that one file's macros make.
#[cfg(feature = "c")]
pub(crate) const C_MACRO_DEPTH: usize = 256;
#[cfg(feature = "c")]
pub(crate) const C_INCLUDE_DEPTH: usize = 200;
#[cfg(feature = "c")]
pub(crate) const C_EXPANSION: usize = 40_000_000;
