//! A file as it is written.

use super::Span;
use crate::ir::program::real::Real;

#[derive(Clone, Debug)]
pub(super) struct Name<'t> {
    pub text: &'t str,
    pub span: Span,
}

#[derive(Debug, Default)]
pub(super) struct File<'t> {
    pub types: Vec<(Name<'t>, Definition<'t>)>,
    pub constants: Vec<Constant<'t>>,
    pub nodes: Vec<Node<'t>>,
}

#[derive(Debug)]
pub(super) enum Definition<'t> {
    Alias(Written<'t>),
    Enum(Vec<Name<'t>>),
    Struct(Vec<Declaration<'t>>),
}

/// A type as it is written.
#[derive(Clone, Debug)]
pub(super) struct Written<'t> {
    pub base: Base<'t>,
    /// Array sizes, the innermost first.
    pub sizes: Vec<Expr<'t>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(super) enum Base<'t> {
    Named(Name<'t>),
    Subrange(Expr<'t>, Expr<'t>),
}

#[derive(Debug)]
pub(super) struct Declaration<'t> {
    pub name: Name<'t>,
    pub ty: Written<'t>,
}

#[derive(Debug)]
pub(super) struct Constant<'t> {
    pub name: Name<'t>,
    pub ty: Option<Written<'t>>,
    pub value: Expr<'t>,
}

#[derive(Debug)]
pub(super) struct Node<'t> {
    pub name: Name<'t>,
    pub inputs: Vec<Declaration<'t>>,
    pub outputs: Vec<Declaration<'t>>,
    pub locals: Vec<Declaration<'t>>,
    pub statements: Vec<Statement<'t>>,
    /// Where it says `--%MAIN`.
    pub main: Option<Span>,
}

#[derive(Debug)]
pub(super) enum Statement<'t> {
    Equation(Vec<Name<'t>>, Expr<'t>),
    Assertion(Expr<'t>),
    Property(Option<&'t str>, Expr<'t>),
}

/// In postfix order, so the root is last.
#[derive(Clone, Debug)]
pub(super) struct Expr<'t>(pub Vec<(Item<'t>, Span)>);

impl Expr<'_> {
    pub(super) fn span(&self) -> &Span {
        &self.0[self.0.len() - 1].1
    }
}

#[derive(Clone, Debug)]
pub(super) enum Item<'t> {
    Bool(bool),
    Integer(i128),
    Real(Box<Real>),
    Name(&'t str),
    /// `pre`, `not`, `-`, `real` or `floor`.
    Unary(&'t str),
    Binary(&'t str),
    If,
    Tuple(usize),
    Array(usize),
    Record(Name<'t>, Vec<Name<'t>>),
    Field(Name<'t>),
    WithField(Name<'t>),
    Index,
    WithIndex,
    Call(Name<'t>, usize),
    /// Its operands are the clock, the arguments and the defaults.
    Condact {
        node: Name<'t>,
        arguments: usize,
        defaults: usize,
    },
}

impl Item<'_> {
    pub(super) fn arity(&self) -> usize {
        match self {
            Self::Bool(_) | Self::Integer(_) | Self::Real(_) | Self::Name(_) => 0,
            Self::Unary(_) | Self::Field(_) => 1,
            Self::Binary(_) | Self::WithField(_) | Self::Index => 2,
            Self::If | Self::WithIndex => 3,
            Self::Tuple(count) | Self::Array(count) | Self::Call(_, count) => *count,
            Self::Record(_, fields) => fields.len(),
            Self::Condact { arguments, defaults, .. } => 1 + arguments + defaults,
        }
    }
}
