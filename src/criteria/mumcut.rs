//! The criteria on a DNF: MUMCUT (Chen, Lau and Yu) and Minimal-MUMCUT (Kaminski and Ammann).
//!
//! A *product* is one conjunction of the DNF, and the `shape` holds the decision and that DNF. At a *unique true point*
//! of a product, it is true and no other product is. At a *near false point* of one of its literals, that literal alone
//! is false in the product, and the decision is false.
//!
//! Write x for a literal on a condition outside a product, and l for one of the product's own. Just these tests detect
//! each fault:
//!
//! | Fault | Detected by |
//! |---|---|
//! | x is inserted | a unique true point with x false |
//! | l is omitted | a near false point of l |
//! | x replaces l | a unique true point with x false, or a near false point of l with x true |
//!
//! The published Minimal-MUMCUT falls back on pairs, and then on all near false points, where a unique true point is
//! missing. This one asks for the table's near false points alone, which those imply. The table holds whichever points
//! inputs attain, so arithmetic and assumptions do not weaken the guarantee.

use super::names::Goal;
use super::objective::Sink;
use crate::ir::{ConditionId, Free, Literal, Pair, Point, Product, Products, Replayer, Requirement, Shape, Single};
use crate::solver::{Budget, Engine, Shortfall};

pub(super) fn mumcut(sink: &mut Sink<'_>, shape: &Shape) {
    for product in products(sink, shape).into_iter().flat_map(Products::iter) {
        let outside = outside(shape, &product);
        add_points(sink, &product, None, &outside);
        for &(condition, _) in product.literals() {
            add_points(sink, &product, Some(condition), &outside);
            let pair = Pair { product: Some(product.clone()), ..Pair::new(condition, Free::Only(Vec::new())) };
            sink.add(Goal::Pair, Requirement::Pair(pair));
        }
    }
}

pub(super) fn minimal_mumcut(sink: &mut Sink<'_>, shape: &Shape, budget: &Budget) {
    let mut engine = Engine::new(shape, [], budget);
    let mut replayer = Replayer::new(shape);
    for product in products(sink, shape).into_iter().flat_map(Products::iter) {
        let outside = outside(shape, &product);
        add_points(sink, &product, None, &outside);
        // A point that is undecided counts as missing, which asks for more and so keeps the guarantee.
        let mut is_attained = |literal: Literal| {
            let requirement = point(&product, None, Some(literal));
            let gate = engine.gate(&requirement);
            let inputs = engine.find(&[gate], &[]).ok().flatten();
            inputs.and_then(|inputs| replayer.replay(inputs).ok()).is_some_and(|test| requirement.is_met_by(&test))
        };
        // The outside literals that no unique true point makes false. Only near false points can detect those.
        let stuck: Vec<Literal> = outside.into_iter().filter(|&(id, value)| !is_attained((id, !value))).collect();
        for &(condition, _) in product.literals() {
            let mut add =
                |outside| _ = sink.add(Goal::NearFalse, Requirement::Single(point(&product, Some(condition), outside)));
            add(None);
            stuck.iter().copied().map(Some).for_each(add);
        }
    }
}

/// The decision's DNF. If that is past its limits, this adds one objective in place of all the criterion's. No test
/// meets it, and its `doubt`, which says what ran out, makes the verdict "unknown" and not "infeasible".
fn products<'s>(sink: &mut Sink<'_>, shape: &'s Shape) -> Option<&'s Products> {
    if shape.dnf.is_none() {
        let never = Single::Vector([true, false].map(|value| (ConditionId::new(0), value)).into());
        sink.add(Goal::UniqueTrue, Requirement::Single(never)).doubt = Some(Shortfall::Dnf);
    }
    shape.dnf.as_ref()
}

/// Both literals of each condition that is not in the product.
fn outside(shape: &Shape, product: &Product) -> Vec<Literal> {
    shape.ids().filter(|id| product.value_of(*id).is_none()).flat_map(|id| [(id, true), (id, false)]).collect()
}

/// One point for each of `outside`, or just one if there are none.
fn add_points(sink: &mut Sink<'_>, product: &Product, flipped: Option<ConditionId>, outside: &[Literal]) {
    let goal = if flipped.is_some() { Goal::NearFalse } else { Goal::UniqueTrue };
    for outside in outside.iter().copied().map(Some).chain(outside.is_empty().then_some(None)) {
        sink.add(goal, Requirement::Single(point(product, flipped, outside)));
    }
}

/// A unique true point or, with `flipped`, a near false point of that literal, in which `outside` also holds.
fn point(product: &Product, flipped: Option<ConditionId>, outside: Option<Literal>) -> Single {
    Single::Point(Point { product: product.clone(), flipped, outside })
}
