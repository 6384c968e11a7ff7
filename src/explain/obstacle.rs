//! Why an obligation of a C function has no test that was run, although nothing refutes it.

use std::fmt;

/// What stood in the way of a test for an [unconfirmed](crate::Obligation::is_confirmed) obligation. It displays as a
/// sentence.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Obstacle {
    pub(crate) text: String,
    pub(crate) line: usize,
    pub(crate) remedy: Remedy,
}

/// What a user can do about an [`Obstacle`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Remedy {
    /// The search ran out of its budget, so more [effort](crate::Options::effort) may find a test.
    Effort,
    /// A header or a definition is missing.
    Definition,
    /// Only a person can settle it.
    Review,
    /// No test was sought, because of [`Options::proofs_only`](crate::Options::proofs_only).
    Tests,
}

impl Obstacle {
    /// The sentence.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line that it is about.
    pub fn line(&self) -> usize {
        self.line
    }

    /// What can be done about it.
    pub fn remedy(&self) -> Remedy {
        self.remedy
    }
}

impl Remedy {
    /// The name in reports, such as `effort`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Effort => "effort",
            Self::Definition => "definition",
            Self::Review => "review",
            Self::Tests => "tests",
        }
    }

    /// What to do, as a clause.
    #[cfg(all(feature = "c", feature = "report"))]
    pub(crate) fn advice(self) -> &'static str {
        match self {
            Self::Effort => "raise the effort",
            Self::Definition => "supply the missing header or definition",
            Self::Review => "review the code by hand, and write a test or a justification",
            Self::Tests => "ask for tests as well as proofs",
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
