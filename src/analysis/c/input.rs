//! The variables of a C function, as people and test drivers see them.

use crate::frontend::c::text::Span;
use crate::ir::{Enumeration, Value, Variable};

/// Where the value of an [`Input`] comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// The parameter at this position, a part of it, or something that it points to.
    Parameter(usize),
    /// An object outside the function, a part of it, or something that it points to.
    #[non_exhaustive]
    Global {
        /// The object's declaration, such as `struct config settings`.
        declaration: String,
        /// It is `static`, so only its own file can set it.
        is_static: bool,
    },
    /// What a call returns, the first time that control gets to it.
    #[non_exhaustive]
    Call {
        /// The text before the arguments.
        callee: String,
        /// The whole call.
        span: Span,
    },
    /// A value that is not modelled, and so may be anything. The text says why.
    Widened(String),
}

/// A value that a test of a C function gives or needs.
#[derive(Clone, Debug)]
pub struct Input {
    pub(super) variable: Variable,
    pub(super) role: Role,
    pub(super) c_type: String,
    pub(super) enumeration: Option<Enumeration>,
}

impl Input {
    /// Unique in its function. A parameter's or a global's is an lvalue, such as `p->limits[2]`; a call's is its text;
    /// a widened value's ends with the line of the cause, as in `n@12`.
    pub fn name(&self) -> &str {
        self.variable.name()
    }

    /// Where its value comes from.
    pub fn role(&self) -> &Role {
        &self.role
    }

    /// Its type as it was declared, such as `const uint8_t *`.
    pub fn c_type(&self) -> &str {
        &self.c_type
    }

    /// The variable that stands for it in decisions. A pointer's value only says whether it is null; any other stands
    /// for an object of its own.
    pub fn variable(&self) -> &Variable {
        &self.variable
    }

    /// The enumerator that has this value, if its type is an enum that has one.
    pub fn enumerator(&self, value: Value) -> Option<&str> {
        let mut variants = self.enumeration.as_ref()?.variants();
        variants.find(|(_, each)| Value::Int((*each).into()) == value).map(|(name, _)| name)
    }

    pub(super) fn is_widened(&self) -> bool {
        matches!(self.role, Role::Widened(_))
    }
}
