//! The choice of method for Boolean questions.

use std::fmt;

/// How Boolean questions about a decision are answered. The choice bears on speed, on the inputs that are chosen, and
/// on what ends unknown or unproved. It never changes a verdict or the size of a smallest suite.
///
/// Under each, arithmetic has solvers of its own, and counts of pairs, DNFs and diagrams come from BDDs. The runs of a
/// model are always searched with SAT.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// Truth tables, BDDs or SAT, whichever suits the size of the question.
    #[default]
    Auto,
    /// Reduced ordered BDDs alone. A question is unknown if they outgrow their budget.
    Bdd,
    /// The SAT solver alone.
    Sat,
}

impl Backend {
    /// Every back end.
    pub const ALL: &'static [Self] = &[Self::Auto, Self::Bdd, Self::Sat];

    /// The name in reports and on the command line, such as `bdd`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Bdd => "bdd",
            Self::Sat => "sat",
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
