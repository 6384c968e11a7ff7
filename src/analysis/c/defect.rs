//! The faults that tests of a C function have run into.

use super::test::TestCall;
use crate::frontend::c::text::Span;

/// A fault that a call of the function runs into. That call is kept out of the suite.
#[derive(Clone, Debug)]
pub struct Defect {
    pub(crate) kind: DefectKind,
    pub(crate) span: Span,
    pub(crate) text: String,
    pub(crate) test: TestCall,
}

/// The kind of a [`Defect`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DefectKind {
    /// An access through a null pointer.
    NullAccess,
    /// A result that its type cannot hold.
    Overflow,
    /// An integer division or remainder by zero.
    DivisionByZero,
    /// An access outside its object.
    OutOfBounds,
    /// An assertion that is false.
    FailedAssertion,
    /// Any other undefined behaviour.
    Undefined,
}

impl Defect {
    /// What goes wrong.
    pub fn kind(&self) -> DefectKind {
        self.kind
    }

    /// The code at fault, which may lie in a function that is called.
    pub fn span(&self) -> &Span {
        &self.span
    }

    /// One sentence.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// A call that runs into it.
    pub fn test(&self) -> &TestCall {
        &self.test
    }
}

impl DefectKind {
    /// The name in reports, such as `null-access`.
    pub fn name(self) -> &'static str {
        match self {
            Self::NullAccess => "null-access",
            Self::Overflow => "overflow",
            Self::DivisionByZero => "division-by-zero",
            Self::OutOfBounds => "out-of-bounds",
            Self::FailedAssertion => "failed-assertion",
            Self::Undefined => "undefined",
        }
    }
}
