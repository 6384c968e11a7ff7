//! Test requirements: the one form that the obligations of every criterion take.
//!
//! A requirement describes a kind of test, or a kind of pair of tests. For `a && b`, masking MC/DC asks for a test in
//! which `a` decides as false, and unique-cause MC/DC for a pair in which `a` changes the outcome while `b` stays
//! equal. The methods here say whether given tests meet a requirement, by the definitions and with no solver.
//!
//! A condition's *role* in a test is that it is evaluated, that it *decides* (no operator above masks it), or that it
//! *flips* the decision (negating it alone changes the outcome). A *trace* has a test's outcome with each condition's
//! value and roles, and a *witness* is a trace together with its inputs.

use super::{ConditionId, KeyRange, Point, Product, Role, Trace, Witness};

/// What an obligation asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Requirement {
    Single(Single),
    Pair(Pair),
}

/// What one test must show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Single {
    /// The decision has this value.
    Outcome(bool),
    /// The condition has this role and this value.
    Value { condition: ConditionId, role: Role, value: bool },
    /// The condition is a comparison that has this role, and its quantity lies in the range. For the goal "one above"
    /// of `x > 10`, the quantity is `x` and the range holds just 11.
    InRange { condition: ConditionId, role: Role, range: KeyRange },
    /// Each of these conditions is evaluated with its value.
    Vector(Vec<(ConditionId, bool)>),
    /// The decision's mutant at this position is undefined, or differs from the outcome.
    Differs(usize),
    /// The test is this unique true point or near false point of the DNF.
    Point(Point),
}

/// An independence pair: two tests with opposite outcomes, in which the condition decides as true and as false. Each
/// test is a *half*, and its *side* is the value that the condition has in it.
///
/// Unique-cause pairs fit this form, although their definition does not ask the condition to decide. If it were
/// masked at some level, that operator would have one value in both tests; all after it would then be evaluated in
/// both or in neither, and being equal would give one outcome.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Pair {
    pub condition: ConditionId,
    pub free: Free,
    /// The tests must be a unique true point and a near false point of this product.
    pub product: Option<Product>,
}

/// The other conditions that may differ in a pair when both of its tests evaluate them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Free {
    /// Any may, as in masking MC/DC.
    All,
    /// Only these may, listed in ascending order. For unique-cause MC/DC there are none.
    Only(Vec<ConditionId>),
}

impl Requirement {
    /// The condition that it is about.
    pub(crate) fn condition(&self) -> Option<ConditionId> {
        match *self {
            Self::Single(Single::Value { condition, .. } | Single::InRange { condition, .. })
            | Self::Pair(Pair { condition, .. }) => Some(condition),
            Self::Single(Single::Point(ref point)) => point.flipped,
            Self::Single(Single::Outcome(_) | Single::Vector(_) | Single::Differs(_)) => None,
        }
    }

    /// The product of the DNF that it is about.
    pub(crate) fn product(&self) -> Option<&Product> {
        match self {
            Self::Single(Single::Point(point)) => Some(&point.product),
            Self::Single(_) => None,
            Self::Pair(pair) => pair.product.as_ref(),
        }
    }

    /// For a pair that keeps other conditions equal, the first condition that may differ, its own included. Conditions
    /// that are coupled with each other have the same one.
    pub(crate) fn first_coupled(&self) -> Option<ConditionId> {
        let Self::Pair(Pair { condition, free: Free::Only(free), .. }) = self else { return None };
        free.first().into_iter().chain([condition]).min().copied()
    }
}

impl Single {
    #[inline(always)]
    pub(crate) fn is_met_by(&self, witness: &Witness) -> bool {
        match *self {
            Self::Value { condition, role, value } => witness.trace.fact(condition).is(role, value),
            _ => self.is_any_met_by(witness),
        }
    }

    /// Out of line, so that the usual kind of requirement costs no call.
    #[inline(never)]
    fn is_any_met_by(&self, witness: &Witness) -> bool {
        let trace = &witness.trace;
        match *self {
            Self::Outcome(outcome) => trace.outcome == outcome,
            Self::Value { condition, role, value } => trace.fact(condition).is(role, value),
            Self::InRange { condition, role, range } => {
                trace.fact(condition).has(role)
                    && witness.quantity_values.get(condition.index()).is_some_and(|value| range.contains(*value))
            }
            Self::Point(ref point) => point.is_met_by(trace),
            Self::Vector(ref values) => values.iter().all(|&(id, value)| trace.fact(id).shown() == Some(value)),
            Self::Differs(mutant) => witness.differs.get(mutant) == Some(&true),
        }
    }
}

impl Pair {
    pub(crate) fn new(condition: ConditionId, free: Free) -> Self {
        Self { condition, free, product: None }
    }

    /// What the test in which the condition has this value must show by itself.
    pub(crate) fn half(&self, value: bool) -> Single {
        match &self.product {
            None => Single::Value { condition: self.condition, role: Role::Decides, value },
            Some(product) => {
                Single::Point(Point { product: product.clone(), flipped: self.flipped(product, value), outside: None })
            }
        }
    }

    /// The condition, if this value makes its literal false.
    fn flipped(&self, product: &Product, value: bool) -> Option<ConditionId> {
        (product.value_of(self.condition) != Some(value)).then_some(self.condition)
    }

    /// The side of the half that this test could be, if it could be one.
    pub(crate) fn side(&self, trace: &Trace) -> Option<bool> {
        let fact = trace.fact(self.condition);
        fact.shown().filter(|value| match &self.product {
            None => fact.has(Role::Decides),
            Some(product) => product.has_point(self.flipped(product, *value), trace),
        })
    }

    /// Whether `other` must be equal in the two tests when both evaluate it.
    pub(crate) fn keeps_equal(&self, other: ConditionId) -> bool {
        other != self.condition && matches!(&self.free, Free::Only(free) if free.binary_search(&other).is_err())
    }

    /// Whether nothing but the condition itself may differ.
    pub(crate) fn keeps_all_equal(&self) -> bool {
        matches!(&self.free, Free::Only(free) if free.is_empty())
    }

    /// Whether the two tests, in either order, are such a pair.
    pub(crate) fn is_met_by(&self, one: &Trace, other: &Trace) -> bool {
        one.outcome != other.outcome
            && self.side(one).is_some_and(|side| self.side(other) == Some(!side))
            && (self.free == Free::All || one.agrees_with(other, |id| !self.keeps_equal(id)))
    }
}
