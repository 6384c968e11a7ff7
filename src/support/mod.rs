//! What every stage uses: errors, the limits on input, and threads.

pub(crate) mod error;
pub(crate) mod limits;
pub(crate) mod parallel;
