//! Lustre's types, and typed values as one expression tree for each scalar part.
//!
//! A record, an array or a tuple is flattened in order: a value of `struct { x: int; y: bool[2] }` has three parts.

use std::fmt;
use std::rc::Rc;

use super::diagnostic::{Diagnostic, Fallible, Span};
use crate::ir::program::{Kind, Tree};
use crate::ir::{KeyRange, Number, Type};
use crate::support::error::ErrorKind;

#[derive(Clone, Debug)]
pub(super) enum Ty {
    /// With the bounds of a subrange, if it is one.
    Scalar(Type, Option<KeyRange>),
    Record(Rc<Record>),
    Array(Rc<Ty>, usize),
    /// Of any number of types but one, and none of them a tuple.
    Tuple(Vec<Ty>),
}

#[derive(Debug)]
pub(super) struct Record {
    pub name: String,
    pub fields: Vec<(String, Ty)>,
    /// The number of its scalar parts.
    pub width: usize,
    /// How deeply records and arrays nest in it.
    pub depth: usize,
}

/// One scalar part of a variable, such as `p.x` or `a[0]`.
pub(super) struct Part {
    pub name: String,
    pub ty: Type,
    pub range: Option<KeyRange>,
}

pub(super) const BOOL: Ty = Ty::Scalar(Type::Bool, None);
pub(super) const INT: Ty = Ty::Scalar(Type::Integer, None);
pub(super) const REAL: Ty = Ty::Scalar(Type::F64, None);

impl Ty {
    /// The tuple of these types with nested tuples spliced in, or the type itself if there is only one.
    pub(super) fn tuple(types: impl IntoIterator<Item = Self>) -> Self {
        let mut members: Vec<Self> = types.into_iter().flat_map(Self::members).collect();
        if members.len() == 1 { members.swap_remove(0) } else { Self::Tuple(members) }
    }

    pub(super) fn members(self) -> Vec<Self> {
        if let Self::Tuple(members) = self { members } else { vec![self] }
    }

    /// The number of its scalar parts.
    pub(super) fn width(&self) -> usize {
        match self {
            Self::Scalar(..) => 1,
            Self::Record(record) => record.width,
            Self::Array(element, length) => element.width().saturating_mul(*length),
            Self::Tuple(members) => members.iter().map(Self::width).sum(),
        }
    }

    pub(super) fn depth(&self) -> usize {
        match self {
            Self::Scalar(..) | Self::Tuple(_) => 0,
            Self::Record(record) => record.depth,
            Self::Array(element, _) => 1 + element.depth(),
        }
    }

    /// Adds each scalar part of a variable, with its name.
    pub(super) fn parts(&self, name: &str, parts: &mut Vec<Part>) {
        match self {
            Self::Scalar(ty, range) => parts.push(Part { name: name.to_owned(), ty: ty.clone(), range: *range }),
            Self::Record(record) => {
                for (field, ty) in &record.fields {
                    ty.parts(&format!("{name}.{field}"), parts);
                }
            }
            Self::Array(element, length) => {
                for at in 0..*length {
                    element.parts(&format!("{name}[{at}]"), parts);
                }
            }
            Self::Tuple(members) => {
                for member in members {
                    member.parts(name, parts);
                }
            }
        }
    }

    /// Subranges aside, whether the two are one type.
    pub(super) fn agrees(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Scalar(one, _), Self::Scalar(other, _)) => one == other,
            (Self::Record(one), Self::Record(other)) => Rc::ptr_eq(one, other),
            (Self::Array(one, length), Self::Array(other, same)) => length == same && one.agrees(other),
            (Self::Tuple(ones), Self::Tuple(others)) => {
                ones.len() == others.len() && ones.iter().zip(others).all(|(one, other)| one.agrees(other))
            }
            _ => false,
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(Type::F64, _) => f.write_str("real"),
            Self::Scalar(ty, _) => f.write_str(ty.name()),
            Self::Record(record) => f.write_str(&record.name),
            Self::Array(element, length) => write!(f, "{element}[{length}]"),
            Self::Tuple(members) if members.len() > 12 => write!(f, "({}, and {} more)", members[0], members.len() - 1),
            Self::Tuple(members) => {
                write!(f, "({})", members.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

/// An expression whose type has been checked.
#[derive(Clone, Debug)]
pub(super) struct Value {
    pub ty: Ty,
    pub parts: Vec<Tree>,
    pub span: Span,
}

impl Value {
    pub(super) fn scalar(tree: Tree, span: &Span) -> Self {
        Self { ty: Ty::Scalar(tree.top().ty.clone(), None), parts: vec![tree], span: span.clone() }
    }

    pub(super) fn tuple(values: Vec<Self>, span: &Span) -> Self {
        let ty = Ty::tuple(values.iter().map(|value| value.ty.clone()));
        Self { ty, parts: values.into_iter().flat_map(|value| value.parts).collect(), span: span.clone() }
    }

    /// The number of nodes in all its trees.
    pub(super) fn size(&self) -> usize {
        self.parts.iter().map(|part| part.nodes().len()).sum()
    }

    /// Its parts, if it has this type.
    pub(super) fn of(self, ty: &Ty) -> Fallible<Vec<Tree>> {
        if self.ty.agrees(ty) {
            return Ok(self.parts);
        }
        let diagnostic = Diagnostic::at(ErrorKind::Type, &self.span, format!("expected `{ty}`, found `{}`", self.ty));
        let is_mixed = (ty.agrees(&REAL) && self.ty.agrees(&INT)) || (ty.agrees(&INT) && self.ty.agrees(&REAL));
        Err(if is_mixed {
            diagnostic.help("write a real as `1.0`, and convert with `real(n)` or `floor(x)`")
        } else {
            diagnostic
        })
    }

    /// Its tree, if it has this scalar type.
    pub(super) fn one(self, ty: &Ty) -> Fallible<Tree> {
        Ok(self.of(ty)?.swap_remove(0))
    }
}

pub(super) fn literal(value: i128, ty: &Type, line: u32) -> Tree {
    let number = if *ty == Type::F64 { Number::Float(value as f64) } else { Number::Int(value) };
    Tree::leaf(Kind::Literal(number), ty.clone(), line)
}

/// `if selector then … else …`
pub(super) fn select(selector: Tree, then: Tree, otherwise: Tree) -> Tree {
    let ty = then.top().ty.clone();
    let line = selector.top().line;
    Tree::new(Kind::If, ty, line, [selector, then, otherwise])
}

/// Marks a tree that the front end made up to stand for the text `label`, so that it adds no decision and gets no
/// mutant.
pub(super) fn opaque(label: &str, tree: Tree) -> Tree {
    Tree::new(Kind::Opaque(label.into()), tree.top().ty.clone(), tree.top().line, [tree])
}
