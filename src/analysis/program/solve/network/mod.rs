//! Word-level transition systems, and their translation for the bit-level model checker.
//!
//! `system` defines them. `bit_blast` makes the circuit, with the bounds from `ranges` and the `abstraction` of
//! integers that have none. `widths` estimates how wide those must be, and `unbounded` proves goals with no width at
//! all.

mod abstraction;
mod bit_blast;
mod ranges;
mod system;
pub(super) mod unbounded;
mod widths;

pub(super) use self::bit_blast::{BitBlasted, bit_blast};
pub(super) use self::system::Network;
