//! A decision as a disjunction of products of its conditions, and the points at which MUMCUT tests each product.
//!
//! Users see the papers' word, "term". Here that word is taken by the typed terms.

use std::sync::Arc;

use super::{ConditionId, Shape, Trace};

/// A condition, and the value that a product needs of it.
pub(crate) type Literal = (ConditionId, bool);

/// The products of a DNF, each with its literals in the order of their conditions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Products(pub Arc<Vec<Vec<Literal>>>);

/// One product of a DNF.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Product {
    all: Products,
    pub index: usize,
}

/// A unique true point, at which no other product is true, or a near false point.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Point {
    pub product: Product,
    /// For a near false point, the one literal that is false. The decision is false too.
    pub flipped: Option<ConditionId>,
    /// The value of a condition that is not in the product.
    pub outside: Option<Literal>,
}

impl Products {
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = Product> {
        (0..self.0.len()).map(|index| Product { all: self.clone(), index })
    }

    /// The DNF as an expression, with `spell` giving each product.
    pub(crate) fn text(&self, spell: impl Fn(&Product) -> String) -> String {
        let bracketed = |product: Product| match product.literals().len() > 1 && self.0.len() > 1 {
            true => format!("({})", spell(&product)),
            false => spell(&product),
        };
        if self.0.is_empty() { "false".to_owned() } else { self.iter().map(bracketed).collect::<Vec<_>>().join(" || ") }
    }
}

impl Product {
    pub(crate) fn literals(&self) -> &[Literal] {
        &self.all.0[self.index]
    }

    /// The value that it needs of a condition.
    pub(crate) fn value_of(&self, condition: ConditionId) -> Option<bool> {
        self.literals().iter().find(|(id, _)| *id == condition).map(|(_, value)| *value)
    }

    pub(crate) fn others(&self) -> impl Iterator<Item = &[Literal]> {
        self.all.0.iter().enumerate().filter(|(index, _)| *index != self.index).map(|(_, other)| other.as_slice())
    }

    /// Whether the test is a unique true point or, with `flipped`, a near false point of that literal.
    pub(crate) fn has_point(&self, flipped: Option<ConditionId>, trace: &Trace) -> bool {
        let holds = |&(id, value): &Literal| trace.fact(id).shown() == Some(value != (Some(id) == flipped));
        trace.outcome == flipped.is_none()
            && self.literals().iter().all(holds)
            && (flipped.is_some() || !self.others().any(|other| other.iter().all(holds)))
    }

    /// The product as an expression over the conditions' own text.
    pub(crate) fn text(&self, shape: &Shape) -> String {
        self.text_over(|id| {
            let text = &shape.occurrence(id).text;
            if text.chars().all(|c| c.is_alphanumeric() || c == '_') { text.clone() } else { format!("({text})") }
        })
    }

    pub(crate) fn text_over(&self, name: impl Fn(ConditionId) -> String) -> String {
        let literals =
            self.literals().iter().map(|&(id, value)| if value { name(id) } else { format!("!{}", name(id)) });
        if self.literals().is_empty() { "true".to_owned() } else { literals.collect::<Vec<_>>().join(" && ") }
    }
}

impl Point {
    pub(crate) fn is_met_by(&self, trace: &Trace) -> bool {
        self.outside.is_none_or(|(id, value)| trace.fact(id).shown() == Some(value))
            && self.product.has_point(self.flipped, trace)
    }
}
