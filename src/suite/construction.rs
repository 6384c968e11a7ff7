//! The classic n + 1 condition vectors that give each of n independent conditions a unique-cause pair.
//!
//! Each subtree has one standard way to be true and one to be false, both of them among its own vectors. A
//! condition's pair lets its effect through by putting every sibling on its path in a standard way, so the vectors of
//! two sibling subtrees always share one. For `a && b` that gives TT, F- and TF.
//!
//! The `Shape` is the decision with its conditions numbered. A vector is given as a `Trace`, which has each condition's
//! value unless it is skipped.

use hashbrown::HashSet;

use crate::ir::{Connective, Logic, LogicId, Shape, Trace};

/// The vectors, without repeats. Whether any input attains them is for the caller to find out.
pub(super) fn vectors(shape: &Shape) -> impl Iterator<Item = Trace> {
    let logic = &shape.data().logic;
    let mut seen = HashSet::new();
    let leaves = (0..logic.len()).filter(|node| matches!(logic[*node], Logic::Leaf(_)));
    let values = leaves.flat_map(move |leaf| [true, false].map(|value| showing(shape, leaf, value)));
    let traces = values.filter_map(|values| Trace::new(shape, |id| Some(values[id.index()])).ok());
    traces.filter(move |trace| seen.insert(trace.clone()))
}

/// The conditions' values in the vector in which `leaf` decides as `value`.
fn showing(shape: &Shape, leaf: usize, value: bool) -> Vec<bool> {
    let logic = &shape.data().logic;
    let mut values = vec![false; shape.conditions.len()];
    // `None` marks the path to the leaf. A subtree's nodes end at its root, so the path takes the first child that
    // does not come before the leaf.
    let mut wanted: Vec<Option<bool>> = vec![None; logic.len()];
    let leads_to_leaf = |child: LogicId| leaf <= child.index();
    for (index, node) in logic.iter().enumerate().rev() {
        let own = wanted[index];
        let mut want = |child: LogicId, value: Option<bool>| wanted[child.index()] = value;
        match *node {
            Logic::Constant(_) => {}
            Logic::Leaf(occurrence) => values[shape.condition_of(occurrence).index()] = own.unwrap_or(value),
            Logic::Not(inner) => want(inner, own.map(|own| !own)),
            Logic::Connect(op, left, right) => {
                let (left_wanted, right_wanted) = operands(op, own, leads_to_leaf(left));
                want(left, left_wanted);
                want(right, right_wanted);
            }
            Logic::Select(selector, then, otherwise) => {
                let on_path =
                    [selector, then, otherwise].into_iter().find(|child| own.is_none() && leads_to_leaf(*child));
                want(selector, Some(own.unwrap_or(on_path == Some(then))));
                want(then, Some(true));
                want(otherwise, Some(false));
                on_path.into_iter().for_each(|child| want(child, None));
            }
        }
    }
    values
}

/// The values wanted of the two operands, given the value wanted of the operator. `None` marks the path to the leaf,
/// beside which the other operand gets its non-controlling value.
fn operands(op: Connective, own: Option<bool>, path_goes_left: bool) -> (Option<bool>, Option<bool>) {
    let (left_open, right_open) = op.transparent_at().unwrap_or_default();
    match own {
        Some(own) => (Some(op.apply(true, right_open) == own), Some(right_open)),
        None if path_goes_left => (None, Some(right_open)),
        None => (Some(left_open), None),
    }
}
