//! The points at which the MUMCUT criteria test one product of a DNF.
//!
//! At a *unique true point* the product is true and no other is. At a *near false point* of one of its literals, that
//! literal is false, the product's others are true, and the decision is false. For the product `a && b` of
//! `(a && b) || c`, these are `a && b && !c` and, for the literal `a`, `!a && b && !c`.
//!
//! A test is given as its `Trace`, which has the outcome and the value that each condition shows.

use super::{ConditionId, Literal, Product, Trace};

/// A kind of test: a unique true point of a product, or a near false point.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Point {
    pub product: Product,
    /// For a near false point, the condition whose literal is false. It is `None` for a unique true point.
    pub flipped: Option<ConditionId>,
    /// A condition that is not in the product, with the value that the test must also give it.
    pub outside: Option<Literal>,
}

impl Point {
    pub(crate) fn is_met_by(&self, trace: &Trace) -> bool {
        self.outside.is_none_or(|(id, value)| trace.fact(id).shown() == Some(value))
            && self.product.has_point(self.flipped, trace)
    }
}

impl Product {
    /// Whether the test is a unique true point or, with `flipped`, a near false point of that literal.
    pub(crate) fn has_point(&self, flipped: Option<ConditionId>, trace: &Trace) -> bool {
        let holds = |&(id, value): &Literal| trace.fact(id).shown() == Some(value != (Some(id) == flipped));
        trace.outcome == flipped.is_none()
            && self.literals().iter().all(holds)
            && (flipped.is_some() || !self.others().any(|other| other.iter().all(holds)))
    }
}
