//! The kinds of fault that mutants have.

use std::fmt;

/// A kind of small mistake in a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum FaultClass {
    /// A comparison has one of the five other operators, or is `true` or `false`.
    Relational,
    /// The three of those seven that differ from the comparison in just one of less, equal and greater. Tests that kill
    /// them kill all seven, unless an operand can be NaN (Kaminski, Ammann and Offutt).
    RelationalCore,
    /// One side of a comparison is one more, or one less.
    OffByOne,
    /// A constant is zero, negated, or another variant of its enum; inside arithmetic, also one more or one less.
    Constant,
    /// An operator on numbers is another of its family: `+ - * / %`, `& | ^`, or `<< >>`.
    Arithmetic,
    /// An operator between conditions is another of "and", "or" and "xor".
    Logical,
    /// A condition, a group of them or the whole decision is negated.
    Negation,
    /// A variable is another of the decision's that has the same type.
    Variable,
    /// A condition is left out.
    Dropped,
    /// A condition is `true`, or `false`.
    Stuck,
    /// A condition is joined by "and" or "or" with another of the decision's, or with that one's negation.
    Joined,
    /// Two neighbouring operators group the other way, or a `!` covers only the start of its group.
    Brackets,
}

impl FaultClass {
    /// Every class.
    pub const ALL: &'static [Self] = &[
        Self::Relational,
        Self::RelationalCore,
        Self::OffByOne,
        Self::Constant,
        Self::Arithmetic,
        Self::Logical,
        Self::Negation,
        Self::Variable,
        Self::Dropped,
        Self::Stuck,
        Self::Joined,
        Self::Brackets,
    ];

    /// The name in reports and on the command line, such as `off-by-one`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Relational => "relational",
            Self::RelationalCore => "relational-core",
            Self::OffByOne => "off-by-one",
            Self::Constant => "constant",
            Self::Arithmetic => "arithmetic",
            Self::Logical => "logical",
            Self::Negation => "negation",
            Self::Variable => "variable",
            Self::Dropped => "dropped",
            Self::Stuck => "stuck",
            Self::Joined => "joined",
            Self::Brackets => "brackets",
        }
    }
}

impl fmt::Display for FaultClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
