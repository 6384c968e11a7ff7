//! Improves the order of a graph by sifting (Rudell, 1993): each condition in turn is moved through the levels, by swaps
//! of neighbours, and is left where the graph was smallest.
//!
//! A swap rewrites the nodes of the upper condition in place, so each keeps its function and no other level changes.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::graph::{Branch, Graph, Node};
use crate::solver::budget::Budget;

/// The nodes that all swaps together may visit, besides those that take the last condition back to its best level.
const WORK: u64 = 20_000_000;

/// A condition moves no further in one direction once the graph has grown by this factor.
const GROWTH: usize = 2;

impl Graph {
    /// The same function in an order that takes no more nodes. Passes go on until one gains nothing or the budget ends.
    pub(crate) fn sifted(&self, budget: &Budget) -> Self {
        let mut sifter = Sifter::new(self, budget);
        loop {
            let before = sifter.size();
            let mut conditions = sifter.order.clone();
            conditions.retain(|condition| !sifter.unique[*condition].is_empty());
            conditions.sort_by_key(|condition| Reverse(sifter.unique[*condition].len()));
            conditions.into_iter().for_each(|condition| sifter.sift(condition));
            if sifter.size() == before {
                return Self::new(sifter.order, self.root, sifter.nodes.len(), |index| sifter.nodes[index]);
            }
        }
    }
}

struct Sifter<'b> {
    order: Vec<usize>,
    nodes: Vec<Node>,
    /// For each node, the edges that lead to it.
    references: Vec<usize>,
    /// The indices of the nodes to which none does.
    free: Vec<usize>,
    /// For each condition, its nodes by their branches.
    unique: Vec<HashMap<[Branch; 2], usize>>,
    /// What is left of the budget.
    work: u64,
    budget: &'b Budget,
}

impl<'b> Sifter<'b> {
    fn new(graph: &Graph, budget: &'b Budget) -> Self {
        let mut sifter = Self {
            order: graph.order.clone(),
            nodes: graph.nodes.clone(),
            references: vec![0; graph.nodes.len()],
            free: Vec::new(),
            unique: vec![HashMap::new(); graph.order.len()],
            work: budget.scaled(WORK),
            budget,
        };
        sifter.retain(graph.root);
        for (index, node) in graph.nodes.iter().enumerate() {
            sifter.unique[node.condition].insert(node.branches, index);
            node.branches.into_iter().for_each(|branch| sifter.retain(branch));
        }
        sifter
    }

    fn size(&self) -> usize {
        self.nodes.len() - self.free.len()
    }

    /// Moves the condition down and then up, and last to the best level that it has seen.
    fn sift(&mut self, condition: usize) {
        let Some(start) = self.order.iter().position(|it| *it == condition) else { return };
        let (mut level, mut best, mut smallest) = (start, start, self.size());
        for end in [self.order.len() - 1, 0] {
            level = self.shift(level, start);
            while level != end && self.size() <= GROWTH * smallest && self.work > 0 && self.budget.check().is_ok() {
                level = self.shift(level, if end > level { level + 1 } else { level - 1 });
                if self.size() < smallest {
                    (best, smallest) = (level, self.size());
                }
            }
        }
        self.shift(level, best);
    }

    /// Moves the condition at one level to another, which it returns.
    fn shift(&mut self, from: usize, to: usize) -> usize {
        (from..to).chain((to..from).rev()).for_each(|level| self.swap(level));
        to
    }

    /// Exchanges this level and the next.
    fn swap(&mut self, level: usize) {
        let (upper, lower) = (self.order[level], self.order[level + 1]);
        self.order.swap(level, level + 1);
        self.work = self.work.saturating_sub(1 + self.unique[upper].len() as u64);
        // For a branch to a node of the lower condition, that node's branches.
        let split = |nodes: &[Node], branch| match branch {
            Branch::Node(index) if nodes[index].condition == lower => Some(nodes[index].branches),
            _ => None,
        };
        let depends =
            |branches: &[Branch; 2], _: &mut usize| branches.iter().any(|it| split(&self.nodes, *it).is_some());
        let moved: Vec<([Branch; 2], usize)> = self.unique[upper].extract_if(depends).collect();
        for (old, index) in moved {
            let [low, high] = old.map(|branch| split(&self.nodes, branch).unwrap_or([branch; 2]));
            let branches = [0, 1].map(|value| self.node(upper, [low[value], high[value]]));
            branches.into_iter().for_each(|branch| self.retain(branch));
            old.into_iter().for_each(|branch| self.release(branch));
            self.nodes[index] = Node { condition: lower, branches };
            self.unique[lower].insert(branches, index);
        }
    }

    /// Finds or makes the node with these branches.
    fn node(&mut self, condition: usize, branches: [Branch; 2]) -> Branch {
        if branches[0] == branches[1] {
            return branches[0];
        }
        if let Some(index) = self.unique[condition].get(&branches) {
            return Branch::Node(*index);
        }
        let node = Node { condition, branches };
        let index = self.free.pop().unwrap_or_else(|| {
            self.nodes.push(node);
            self.references.push(0);
            self.nodes.len() - 1
        });
        self.nodes[index] = node;
        self.unique[condition].insert(branches, index);
        branches.into_iter().for_each(|branch| self.retain(branch));
        Branch::Node(index)
    }

    fn retain(&mut self, branch: Branch) {
        if let Branch::Node(index) = branch {
            self.references[index] += 1;
        }
    }

    /// Takes one edge away. A swap has given the levels below their new edges by then, so this goes one level deep.
    fn release(&mut self, branch: Branch) {
        let Branch::Node(index) = branch else { return };
        self.references[index] -= 1;
        if self.references[index] == 0 {
            let Node { condition, branches } = self.nodes[index];
            self.unique[condition].remove(&branches);
            self.free.push(index);
            branches.into_iter().for_each(|below| self.release(below));
        }
    }
}
