//! The syntax tree of a Lustre file. Names borrow from the text, and nothing is resolved yet.

use super::diagnostic::Span;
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

/// The right side of `type name = …`.
#[derive(Debug)]
pub(super) enum Definition<'t> {
    Alias(TypeExpr<'t>),
    Enum(Vec<Name<'t>>),
    Struct(Vec<Declaration<'t>>),
}

/// A type as it is written.
#[derive(Clone, Debug)]
pub(super) struct TypeExpr<'t> {
    pub base: Base<'t>,
    /// Array sizes, the innermost first.
    pub sizes: Vec<Expr<'t>>,
    pub span: Span,
}

/// A type without its array sizes.
#[derive(Clone, Debug)]
pub(super) enum Base<'t> {
    Named(Name<'t>),
    Subrange(Expr<'t>, Expr<'t>),
}

#[derive(Debug)]
pub(super) struct Declaration<'t> {
    pub name: Name<'t>,
    pub ty: TypeExpr<'t>,
}

#[derive(Debug)]
pub(super) struct Constant<'t> {
    pub name: Name<'t>,
    pub ty: Option<TypeExpr<'t>>,
    pub value: Expr<'t>,
}

/// A Lustre node or function.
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
    /// What should be true at every step, with its name if it has one.
    Property(Option<&'t str>, Expr<'t>),
}

/// An expression in postfix order, so the root is last. Each item has the span of its whole subexpression.
#[derive(Clone, Debug)]
pub(super) struct Expr<'t>(pub Vec<(Item<'t>, Span)>);

impl Expr<'_> {
    pub(super) fn span(&self) -> &Span {
        &self.0[self.0.len() - 1].1
    }
}

/// An operand, or an operator that applies to the [`arity`](Self::arity) operands before it.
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
    /// `(a, b)`, with the number of members.
    Tuple(usize),
    /// `[a, b]`, with the number of elements.
    Array(usize),
    /// `point { x = a; y = b }`, with the type and the fields.
    Record(Name<'t>, Vec<Name<'t>>),
    /// `r.x`
    Field(Name<'t>),
    /// `r { x := a }`
    WithField(Name<'t>),
    /// `a[i]`
    Index,
    /// `a[i := b]`
    WithIndex,
    /// `f(a, b)`, with the number of arguments.
    Call(Name<'t>, usize),
    /// `condact(clock, f(a, b), default)`. Its operands are the clock, the arguments and the defaults.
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
