//! An incremental CDCL SAT solver under a budget, and the Tseitin encoding of circuits into its clauses.

mod solver;
mod tseitin;

pub(crate) use solver::{Lit, Sat};
pub(crate) use tseitin::TseitinEncoding;
