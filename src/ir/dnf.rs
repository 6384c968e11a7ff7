//! A decision in disjunctive normal form (DNF): a disjunction of products of its conditions.
//!
//! Users see the papers' word for a product, "term". In the code that word is taken by the typed terms.

use std::sync::Arc;

use super::ConditionId;

/// A condition, and the value that a product needs of it.
pub(crate) type Literal = (ConditionId, bool);

/// The products of a DNF, each with its literals in the order of their conditions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Products(pub Arc<Vec<Vec<Literal>>>);

/// One product of a DNF.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Product {
    /// The DNF that it belongs to.
    all: Products,
    pub index: usize,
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

    /// The value that the product needs of a condition, or `None` if it does not mention it.
    pub(crate) fn value_of(&self, condition: ConditionId) -> Option<bool> {
        self.literals().iter().find(|(id, _)| *id == condition).map(|(_, value)| *value)
    }

    /// The literals of each other product of the DNF.
    pub(crate) fn others(&self) -> impl Iterator<Item = &[Literal]> {
        self.all.0.iter().enumerate().filter(|(index, _)| *index != self.index).map(|(_, other)| other.as_slice())
    }

    /// The product as an expression, with `name` giving each condition.
    pub(crate) fn text_over(&self, name: impl Fn(ConditionId) -> String) -> String {
        let literals =
            self.literals().iter().map(|&(id, value)| if value { name(id) } else { format!("!{}", name(id)) });
        if self.literals().is_empty() { "true".to_owned() } else { literals.collect::<Vec<_>>().join(" && ") }
    }
}
