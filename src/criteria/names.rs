//! The names of criteria and of their goals.

use std::fmt;

/// A coverage criterion. Those from [`Gacc`](Self::Gacc) to [`MinimalMumcut`](Self::MinimalMumcut) imply
/// [`Options::distinct`](crate::Options::distinct).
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
    /// Each condition decides as true and as false, and its effect reaches an observed variable of the program. A
    /// decision that stands alone is observed itself.
    Observable,
    /// Each property of a program is false at some step. A decision that stands alone has none.
    Property,
    /// General active clause coverage: each condition flips the decision as true and as false.
    Gacc,
    /// Correlated active clause coverage: as general, and the two tests have opposite outcomes.
    Cacc,
    /// Restricted active clause coverage: as correlated, and the other conditions stay the same.
    Racc,
    /// Each term of the [DNF](crate::Dnf) has unique true points, and each literal has near false points, in which
    /// every condition outside the term takes both values. Each literal also has one of each kind that differ only in
    /// it.
    Mumcut,
    /// Just the points of MUMCUT that it takes to detect every insertion, replacement and omission of a literal.
    MinimalMumcut,
    /// Each label of a C `switch` is jumped to. It cannot be asked for: it comes with every other criterion.
    Switch,
}

impl Criterion {
    /// Every criterion that can be asked for.
    pub const ALL: &'static [Self] = &[
        Self::Masking,
        Self::UniqueCause,
        Self::UniqueCauseMasking,
        Self::Decision,
        Self::Condition,
        Self::Ror,
        Self::Boundary,
        Self::MaskingBoundary,
        Self::Observable,
        Self::Property,
        Self::Gacc,
        Self::Cacc,
        Self::Racc,
        Self::Mumcut,
        Self::MinimalMumcut,
    ];

    /// The criteria that a whole program can be asked for.
    pub const OF_PROGRAMS: &'static [Self] = &[
        Self::Masking,
        Self::UniqueCause,
        Self::Decision,
        Self::Condition,
        Self::Ror,
        Self::Boundary,
        Self::MaskingBoundary,
        Self::Observable,
        Self::Property,
    ];

    /// The criteria that say something of a decision that stands alone.
    pub const OF_DECISIONS: &'static [Self] = &[
        Self::Masking,
        Self::UniqueCause,
        Self::UniqueCauseMasking,
        Self::Decision,
        Self::Condition,
        Self::Ror,
        Self::Boundary,
        Self::MaskingBoundary,
        Self::Gacc,
        Self::Cacc,
        Self::Racc,
        Self::Mumcut,
        Self::MinimalMumcut,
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
            Self::Gacc => "gacc",
            Self::Cacc => "cacc",
            Self::Racc => "racc",
            Self::Mumcut => "mumcut",
            Self::MinimalMumcut => "minimal-mumcut",
            Self::Observable => "observable",
            Self::Property => "property",
            Self::Switch => "switch",
        }
    }

    /// Whether it is about the terms of the decision's [DNF](crate::Decision::dnf).
    pub fn needs_dnf(self) -> bool {
        matches!(self, Self::Mumcut | Self::MinimalMumcut)
    }

    /// Whether it is defined only where repeats of a condition count as one.
    pub(crate) fn implies_distinct(self) -> bool {
        matches!(self, Self::Gacc | Self::Cacc | Self::Racc) || self.needs_dnf()
    }

    /// Whether it is about the operands of comparisons.
    pub(crate) fn is_relational(self) -> bool {
        matches!(self, Self::Ror | Self::Boundary | Self::MaskingBoundary)
    }
}

/// What a criterion asks of one condition, of one term of the DNF, or of the decision.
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
    /// The term is true, and no other is.
    UniqueTrue,
    /// The decision is false, and changing this condition alone would make the term true.
    NearFalse,
    /// A `switch` jumps to this `case`.
    Case,
    /// A `switch` matches no case.
    Default,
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
            Self::UniqueTrue => "utp",
            Self::NearFalse => "nfp",
            Self::Case => "case",
            Self::Default => "default",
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
