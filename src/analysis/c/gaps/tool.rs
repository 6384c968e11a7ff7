//! The coverage tools whose reports are read.

use crate::criteria::Criterion;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Llvm,
    Gcov,
}

impl Tool {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Llvm => "llvm-cov",
            Self::Gcov => "gcov",
        }
    }

    /// The criterion by which the tool itself calls a condition covered.
    pub(crate) fn criterion(self) -> Criterion {
        match self {
            Self::Llvm => Criterion::UniqueCause,
            Self::Gcov => Criterion::Masking,
        }
    }
}
