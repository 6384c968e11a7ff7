//! Readers of the input languages. Each turns text into the IR, or into diagnostics.

#[cfg(feature = "c")]
pub(crate) mod c;
pub(crate) mod expr;
#[cfg(feature = "lustre")]
pub(crate) mod lustre;
