//! Chooses a static variable order for BDDs, by a depth-first walk of the circuit.
//!
//! Reading the formula from left to right keeps each subformula's inputs together, which is the best order when no
//! input repeats. When some do, the order of their last mentions can be exponentially better, as in
//! `(a1 && a2 && …) || (a1 && b1) || (a2 && b2) || …`. The *span* of a subformula is the distance in the order between
//! its first input and its last. The order of last mentions is taken if it more than halves the sum of the spans.

use crate::solver::aig::{Circuit, Gate, Node};

/// The circuit's inputs, from the root of the BDD down. Inputs with the same entry in `groups`, which are the bits of
/// one number, stay together. An input past the end of `groups` is a group by itself.
pub(crate) fn input_order(circuit: &Circuit, groups: &[u32], roots: &[Gate]) -> Vec<usize> {
    let group_of = |input: usize| groups.get(input).map_or(input, |group| *group as usize);
    let sole_groups = sole_groups(circuit, group_of);
    let count = circuit.input_count();
    // When the walk first meets each group, and when it last does.
    let mut first = vec![usize::MAX; count];
    let mut last = vec![usize::MAX; count];
    let mut seen = vec![false; sole_groups.len()];
    let mut subformulas = Vec::new();
    let mut pending: Vec<(Gate, bool)> = roots.iter().rev().map(|root| (*root, false)).collect();
    let mut time = 0;
    while let Some((gate, in_conjunction)) = pending.pop() {
        let node = circuit.nodes()[gate.node()];
        if let Some(group) = sole_groups[gate.node()] {
            time += 1;
            (first[group], last[group]) = (first[group].min(time), time);
        } else if !std::mem::replace(&mut seen[gate.node()], true) {
            let is_conjunction = matches!(node, Node::And(..));
            // A node that merely continues a chain of `&&` is not a subformula of its own.
            if !(in_conjunction && is_conjunction && !gate.is_negated()) {
                subformulas.push(gate.node());
            }
            let start = pending.len();
            pending.extend(node.operands().map(|operand| (operand, is_conjunction)));
            pending[start..].reverse();
        }
    }
    let [by_first, by_last] = [first, last].map(|mentions| {
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by_key(|input| mentions[group_of(*input)]);
        order
    });
    let span = |order| total_span(circuit, order, &subformulas);
    if 2 * span(&by_last) < span(&by_first) { by_last } else { by_first }
}

/// For each node whose inputs all belong to one group, that group.
fn sole_groups(circuit: &Circuit, group_of: impl Fn(usize) -> usize) -> Vec<Option<usize>> {
    let mut sole_groups: Vec<Option<usize>> = Vec::with_capacity(circuit.nodes().len());
    for node in circuit.nodes() {
        let shared =
            node.operands().map(|operand| sole_groups[operand.node()]).reduce(|a, b| a.filter(|_| a == b)).flatten();
        sole_groups.push(if let Node::Input(input) = node { Some(group_of(*input as usize)) } else { shared });
    }
    sole_groups
}

/// An order that starts with `first`, and goes on as `order` does. Repeats and numbers that it lacks are left out.
pub(crate) fn preferring(first: &[usize], order: &[usize]) -> Vec<usize> {
    let mut is_placed = vec![false; order.len()];
    let is_new = |input: &usize| is_placed.get_mut(*input).is_some_and(|it| !std::mem::replace(it, true));
    first.iter().chain(order).copied().filter(is_new).collect()
}

/// The inverse of an order: each input's place in it.
pub(crate) fn levels(order: &[usize]) -> Vec<usize> {
    let mut levels = vec![0; order.len()];
    order.iter().enumerate().for_each(|(level, input)| levels[*input] = level);
    levels
}

/// The sum of the spans of these nodes under the order.
fn total_span(circuit: &Circuit, order: &[usize], subformulas: &[usize]) -> usize {
    let levels = levels(order);
    let mut spans: Vec<(usize, usize)> = Vec::with_capacity(circuit.nodes().len());
    for node in circuit.nodes() {
        let below = node.operands().map(|operand| spans[operand.node()]).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        spans.push(match node {
            Node::Input(input) => (levels[*input as usize], levels[*input as usize]),
            _ => below.unwrap_or_default(),
        });
    }
    subformulas.iter().map(|node| spans[*node].1 - spans[*node].0).sum()
}
