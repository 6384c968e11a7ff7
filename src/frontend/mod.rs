//! Readers of the input languages. Each turns text into the IR, or into diagnostics.

pub(crate) mod expr;
#[cfg(feature = "lustre")]
pub(crate) mod lustre;
