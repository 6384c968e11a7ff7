//! A reduced ordered BDD as a plain list of nodes, which is the form that users see. Its variables are conditions.
//!
//! The nodes are numbered in one fixed way, so two graphs in the same order are equal just if their functions are.

use biodivine_lib_bdd::{Bdd, BddPointer};
use num_bigint::BigUint;

use super::order::levels;

/// Where an edge of a [`Diagram`](crate::Diagram) leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Branch {
    /// To this value of the function.
    Outcome(bool),
    /// To the node with this index in [`Diagram::nodes`](crate::Diagram::nodes).
    Node(usize),
}

/// An inner node of a [`Diagram`](crate::Diagram), which asks about one condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub(super) condition: usize,
    /// For false, then for true.
    pub(super) branches: [Branch; 2],
}

impl Node {
    /// The number of its condition.
    pub fn condition(self) -> usize {
        self.condition
    }

    /// Where it leads if the condition has this value.
    pub fn branch(self, value: bool) -> Branch {
        self.branches[usize::from(value)]
    }
}

impl Branch {
    /// The same edge, in a graph in which `node` gives what each node has become.
    pub(super) fn mapped(self, node: impl FnOnce(usize) -> Self) -> Self {
        if let Self::Node(index) = self { node(index) } else { self }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Graph {
    /// Every condition, from the top down.
    pub order: Vec<usize>,
    pub root: Branch,
    /// Level by level. Within a level, they are as a depth-first walk that takes true edges first meets them.
    pub nodes: Vec<Node>,
}

impl Graph {
    /// Numbers the nodes that the root reaches, out of `count` that `node` describes. They must be reduced and ordered.
    pub(super) fn new(order: Vec<usize>, root: Branch, count: usize, node: impl Fn(usize) -> Node) -> Self {
        let (mut reached, mut is_reached, mut pending) = (Vec::new(), vec![false; count], vec![root]);
        while let Some(branch) = pending.pop() {
            if let Branch::Node(index) = branch
                && !std::mem::replace(&mut is_reached[index], true)
            {
                reached.push(index);
                pending.extend(node(index).branches);
            }
        }
        let levels = levels(&order);
        reached.sort_by_key(|index| levels[node(*index).condition]);
        let mut numbers = vec![0; count];
        reached.iter().enumerate().for_each(|(number, index)| numbers[*index] = number);
        let renumbered = |branch: Branch| branch.mapped(|index| Branch::Node(numbers[index]));
        let nodes = reached.iter().map(|index| node(*index));
        let nodes = nodes.map(|node| Node { branches: node.branches.map(renumbered), ..node }).collect();
        Self { order, root: renumbered(root), nodes }
    }

    /// Reads a BDD of the library. `conditions` has the condition of each of its variables, or `None` for one that it
    /// does not depend on.
    pub(crate) fn read(bdd: &Bdd, conditions: &[Option<usize>]) -> Self {
        let branch = |pointer: BddPointer| pointer.as_bool().map_or(Branch::Node(pointer.to_index()), Branch::Outcome);
        let node = |index: usize| {
            let pointer = BddPointer::from_index(index);
            let condition = conditions[bdd.var_of(pointer).to_index()].expect("the others were quantified away");
            Node { condition, branches: [bdd.low_link_of(pointer), bdd.high_link_of(pointer)].map(branch) }
        };
        Self::new(conditions.iter().flatten().copied().collect(), branch(bdd.root_pointer()), bdd.size(), node)
    }

    /// How many assignments of all the conditions make it true. Each node hands down those that lead to it, half along
    /// each edge, so only the numbers of the levels below are held.
    pub(crate) fn count(&self) -> BigUint {
        // The last two entries are for the outcomes.
        let slot = |branch| match branch {
            Branch::Node(index) => index,
            Branch::Outcome(outcome) => self.nodes.len() + usize::from(outcome),
        };
        let mut arriving = vec![BigUint::ZERO; self.nodes.len() + 2];
        arriving[slot(self.root)] = BigUint::from(1_u8) << self.order.len();
        for (index, node) in self.nodes.iter().enumerate() {
            let half = std::mem::take(&mut arriving[index]) >> 1_u8;
            node.branches.into_iter().for_each(|branch| arriving[slot(branch)] += &half);
        }
        arriving.swap_remove(slot(Branch::Outcome(true)))
    }

    /// The paths to an outcome, true edges first. Every node reaches both outcomes, so the walk meets no dead end that
    /// is longer than one edge.
    pub(crate) fn paths(&self, outcome: bool) -> impl Iterator<Item = Vec<Option<bool>>> {
        // Each edge that is left to follow, with the length of the path above it and the value that it stands for.
        let mut pending = vec![(self.root, 0, None)];
        let mut path: Vec<(usize, bool)> = Vec::new();
        std::iter::from_fn(move || {
            while let Some((branch, depth, literal)) = pending.pop() {
                path.truncate(depth);
                path.extend(literal);
                if let Branch::Node(index) = branch {
                    let node = self.nodes[index];
                    pending.extend([false, true].map(|at| (node.branch(at), path.len(), Some((node.condition, at)))));
                } else if branch == Branch::Outcome(outcome) {
                    let mut values = vec![None; self.order.len()];
                    path.iter().for_each(|&(condition, value)| values[condition] = Some(value));
                    return Some(values);
                }
            }
            None
        })
    }
}
