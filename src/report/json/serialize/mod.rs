//! `Serialize` for the public results, in the shape of the JSON report. Everything is written from borrowed data.
//!
//! The feature `serde` compiles this folder without the rest of `report`, so nothing here may use the rest.

pub(crate) mod adapters;
pub(crate) mod decision;
mod measurement;
pub(crate) mod mutants;
mod rewrite;
pub(crate) mod values;
