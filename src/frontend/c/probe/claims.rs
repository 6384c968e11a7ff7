//! The claims that a compiler can check about an expression, and how a disagreement is worded.
//!
//! A *claim* is a statement such as "`x + 1u` computes as `u32`", and its *probe* is a declaration that compiles only
//! if it holds.

use crate::frontend::c::ast::Unit;
use crate::frontend::c::text::Range;
use crate::ir::{IntType, Number, Sort};

/// What is claimed of an expression.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Property {
    Type(Sort),
    /// Its type as an operand of arithmetic.
    Promoted(Sort),
    NotVolatile,
    Const,
    /// It is a bit-field, with a sign or without.
    Signed(bool),
    Value(Number),
    /// It is an array with this many elements.
    Length(u64),
    /// With this many `*` before it, it has this size.
    Size {
        indirections: usize,
        size: u64,
    },
    /// With this many `*` before it, it is the record at this position in the unit. The size of that is as we have it,
    /// and so are the offset and the size of each member at any depth, bit-fields aside.
    Layout {
        indirections: usize,
        record: u32,
    },
}

/// Where a probe must stand for the names in its expression to have their meanings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Placement {
    /// At the expression, in the function's body.
    Body,
    /// At the expression, in a declaration that may lie outside any function.
    Declaration,
    /// At the end of the file, where every constant has been given its value.
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Claim {
    /// The tokens of the expression.
    pub range: Range,
    pub property: Property,
    pub placement: Placement,
}

impl Claim {
    /// The same claim for each type that is modelled, if it is about a type.
    pub(super) fn alternatives(&self) -> Vec<Self> {
        let property = match self.property {
            Property::Type(_) => Property::Type,
            Property::Promoted(_) => Property::Promoted,
            _ => return Vec::new(),
        };
        let integers = [8, 16, 32, 64].into_iter().flat_map(|bits| [IntType::signed(bits), IntType::unsigned(bits)]);
        let sorts = integers.map(Sort::Int).chain([Sort::Bool, Sort::F32, Sort::F64]);
        sorts.map(|sort| Self { property: property(sort), ..*self }).collect()
    }

    /// The expression and its place, for a message.
    pub(super) fn describe(&self, unit: &Unit) -> String {
        let span = unit.text.span(self.range);
        format!("`{}` at {}:{}", unit.text.spelling(self.range), span.file(), span.start().0)
    }

    /// A clause that says how the compiler differs. `correction` is the alternative that it agrees to.
    pub(super) fn disagreement(&self, unit: &Unit, correction: Option<&Self>) -> String {
        let theirs = match correction.map(|it| it.property) {
            Some(Property::Type(sort) | Property::Promoted(sort)) => sort.to_type().to_string(),
            _ => "another type".to_owned(),
        };
        let (ours, theirs) = match self.property {
            Property::Type(sort) => (format!("to be {}", sort.to_type()), format!("makes it {theirs}")),
            Property::Promoted(sort) => (format!("to compute as {}", sort.to_type()), format!("uses {theirs}")),
            Property::NotVolatile => ("not to be volatile".to_owned(), "makes it so".to_owned()),
            Property::Const => ("to be const".to_owned(), "does not make it so".to_owned()),
            Property::Signed(true) => ("to be signed".to_owned(), "makes it unsigned".to_owned()),
            Property::Signed(false) => ("to be unsigned".to_owned(), "makes it signed".to_owned()),
            Property::Value(Number::Int(value)) => (format!("to be {value}"), "gives it another value".to_owned()),
            Property::Value(Number::Float(value)) => (format!("to be {value:?}"), "gives it another value".to_owned()),
            Property::Length(length) => (format!("to have {length} elements"), "gives it another length".to_owned()),
            Property::Size { size, .. } => (format!("to lead to {size} bytes"), "gives them another size".to_owned()),
            Property::Layout { .. } => {
                ("to have the usual layout of a record".to_owned(), "lays it out in another way".to_owned())
            }
        };
        format!("the proof takes {} {ours}, and the compiler {theirs}", self.describe(unit))
    }
}
