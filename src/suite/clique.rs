//! Maximum clique, by branch and bound with a greedy colouring as the bound (after Tomita and Seki, 2003).
//!
//! What it returns is always a clique, but is a maximum one only if the budget lasts.

use crate::solver::Budget;

/// How many times an entry of the adjacency matrix may be read.
const STEPS: u64 = 5_000_000;

/// A clique with more than `size` vertices, as large as the budget finds, in the graph with this adjacency matrix. The
/// search stops at `at_most` vertices, which the caller knows that no clique exceeds.
pub(crate) fn larger_than(edges: &[Vec<bool>], size: usize, at_most: usize, budget: &Budget) -> Option<Vec<usize>> {
    let mut vertices: Vec<usize> = (0..edges.len()).collect();
    vertices.sort_by_cached_key(|vertex| edges[*vertex].iter().filter(|edge| !**edge).count());
    let mut search = CliqueSearch { edges, current: Vec::new(), best: None, size, at_most, budget, spent: 0 };
    search.extend(&vertices);
    search.best
}

struct CliqueSearch<'e> {
    edges: &'e [Vec<bool>],
    current: Vec<usize>,
    best: Option<Vec<usize>>,
    /// The size to beat.
    size: usize,
    at_most: usize,
    budget: &'e Budget,
    spent: u64,
}

impl CliqueSearch<'_> {
    /// Tries to grow `current` by each of the candidates, which are adjacent to all of its vertices.
    fn extend(&mut self, candidates: &[usize]) {
        if self.current.len() > self.size {
            (self.size, self.best) = (self.current.len(), Some(self.current.clone()));
        }
        self.spent += candidates.len().pow(2) as u64;
        let mut coloured = self.colour(candidates);
        while let Some((colours, vertex)) = coloured.pop() {
            if self.current.len() + colours <= self.size
                || self.size >= self.at_most
                || self.budget.allows(self.spent, STEPS) != Ok(true)
            {
                return;
            }
            let neighbours: Vec<usize> =
                coloured.iter().map(|(_, other)| *other).filter(|other| self.edges[vertex][*other]).collect();
            self.current.push(vertex);
            self.extend(&neighbours);
            self.current.pop();
        }
    }

    /// Each vertex after its colour, counted from 1 and in ascending order. A clique has no two vertices of one colour,
    /// so one among the vertices up to an entry is no larger than that entry's colour.
    fn colour(&self, vertices: &[usize]) -> Vec<(usize, usize)> {
        let mut classes: Vec<Vec<usize>> = Vec::new();
        for &vertex in vertices {
            match classes.iter_mut().find(|class| class.iter().all(|other| !self.edges[vertex][*other])) {
                Some(class) => class.push(vertex),
                None => classes.push(vec![vertex]),
            }
        }
        (1..).zip(classes).flat_map(|(colour, class)| class.into_iter().map(move |vertex| (colour, vertex))).collect()
    }
}
