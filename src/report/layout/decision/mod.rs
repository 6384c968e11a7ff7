//! The documents on a decision that stands alone.

mod analysis;
pub(crate) mod bdd;
mod measurement;
mod mutation;
mod pairs;
mod parts;
mod points;
mod rewrite;
mod subsumption;
mod suite;

pub(crate) use self::analysis::analysis;
pub(crate) use self::measurement::measurement;
pub(crate) use self::mutation::mutation;
pub(crate) use self::pairs::pairs;
pub(crate) use self::rewrite::{rewrite, simplification};
pub(crate) use self::subsumption::subsumption;
