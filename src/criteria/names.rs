//! The names of criteria and of their goals.

use std::fmt;

/// A coverage criterion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Criterion {
    /// Masking MC/DC: each condition decides the outcome as true and as false.
    #[default]
    Masking,
    /// Unique-cause MC/DC: each condition has a pair in which the other evaluated conditions stay the same.
    UniqueCause,
    /// As unique-cause, but conditions that always change together with it may change.
    UniqueCauseMasking,
    /// The decision is true and is false.
    Decision,
    /// Each condition is evaluated as true and as false.
    Condition,
    /// Each comparison flips the decision with its left operand less than, equal to and greater than its right one.
    Ror,
    /// Each comparison is evaluated with its operands equal, and one step apart on either side.
    Boundary,
    /// As boundary, and the comparison flips the decision.
    MaskingBoundary,
}

impl Criterion {
    /// Every criterion.
    pub const ALL: &'static [Self] = &[
        Self::Masking,
        Self::UniqueCause,
        Self::UniqueCauseMasking,
        Self::Decision,
        Self::Condition,
        Self::Ror,
        Self::Boundary,
        Self::MaskingBoundary,
    ];

    /// The name in reports and on the command line, such as `unique-cause`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Masking => "masking",
            Self::UniqueCause => "unique-cause",
            Self::UniqueCauseMasking => "unique-cause-masking",
            Self::Decision => "decision",
            Self::Condition => "condition",
            Self::Ror => "ror",
            Self::Boundary => "boundary",
            Self::MaskingBoundary => "masking-boundary",
        }
    }

    /// Whether it is about the operands of comparisons.
    pub(crate) fn is_relational(self) -> bool {
        matches!(self, Self::Ror | Self::Boundary | Self::MaskingBoundary)
    }
}

/// What a criterion asks of one condition, or of the decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Goal {
    /// It is true.
    True,
    /// It is false.
    False,
    /// Two tests show its independent effect.
    Pair,
    /// The left operand is less than the right one.
    Less,
    /// The operands are equal.
    Equal,
    /// The left operand is greater than the right one.
    Greater,
    /// An operand is NaN.
    Unordered,
    /// The left operand is one step below the right one.
    Below,
    /// The operands are equal.
    At,
    /// The left operand is one step above the right one.
    Above,
}

impl Goal {
    /// The name in reports, such as `true` or `below`.
    pub fn name(self) -> &'static str {
        match self {
            Self::True => "true",
            Self::False => "false",
            Self::Pair => "pair",
            Self::Less => "less",
            Self::Equal => "equal",
            Self::Greater => "greater",
            Self::Unordered => "unordered",
            Self::Below => "below",
            Self::At => "at",
            Self::Above => "above",
        }
    }
}

impl fmt::Display for Criterion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
