//! Row-weighting local search for a smaller set cover (after Gao, Yao, Weise and Li, 2015).
//!
//! Whenever the chosen columns hit every set, they are recorded and one is dropped. Each step then swaps one column for
//! another, and raises the weight of every set that is still not hit, which leads the search out of local minima.

use super::matrix::Matrix;
use crate::solver::Budget;
use crate::support::rng::Rng;

/// The entries of the matrix that may be visited in all.
const WORK: u64 = 60_000_000;

/// The search stops after this many swaps for each set without an improvement.
const PATIENCE: u64 = 100;

pub(super) struct LocalSearch<'m> {
    matrix: &'m Matrix,
    /// The smallest cover found so far.
    pub best: Vec<u32>,
    /// The current columns, which may leave some sets unhit.
    chosen: Vec<u32>,
    /// For each set, how many chosen columns hit it, and the xor of them, which names the column when there is one.
    hits: Vec<(u32, u32)>,
    unhit: Vec<u32>,
    weights: Vec<u64>,
    /// The weight that each column would newly hit, or that it alone hits if it is chosen.
    scores: Vec<u64>,
    /// When each column was last added or removed.
    moved: Vec<u64>,
    clock: u64,
    spent: u64,
}

impl<'m> LocalSearch<'m> {
    /// Starts with the greedy cover.
    pub(super) fn new(matrix: &'m Matrix) -> Self {
        let mut search = Self {
            matrix,
            best: Vec::new(),
            chosen: Vec::new(),
            hits: vec![(0, 0); matrix.sets.len()],
            unhit: (0..matrix.sets.len() as u32).collect(),
            weights: vec![1; matrix.sets.len()],
            scores: matrix.columns.iter().map(|column| column.len() as u64).collect(),
            moved: vec![0; matrix.columns.len()],
            clock: 0,
            spent: 0,
        };
        while let Some(&set) = search.unhit.first() {
            search.hit(set, None);
        }
        search.best = search.chosen.clone();
        search
    }

    /// Swaps columns until `best` has `enough` or fewer, or the budget or the patience ends.
    pub(super) fn improve(&mut self, enough: usize, budget: &Budget) {
        let mut rng = Rng::new(0);
        let mut latest = None;
        let mut idle = 0;
        while idle < PATIENCE * self.hits.len() as u64 && budget.allows(self.spent, WORK) == Ok(true) {
            while self.unhit.is_empty() {
                (self.best, idle) = (self.chosen.clone(), 0);
                if self.best.len() <= enough.max(1) {
                    return;
                }
                self.remove_cheapest(None);
            }
            let removed = self.remove_cheapest(latest);
            if !self.unhit.is_empty() {
                latest = Some(self.hit(self.unhit[rng.next_u32() as usize % self.unhit.len()], removed));
            }
            for &set in &self.unhit {
                self.weights[set as usize] += 1;
                self.matrix.sets[set as usize].iter().for_each(|column| self.scores[*column as usize] += 1);
                self.spent += self.matrix.sets[set as usize].len() as u64;
            }
            idle += 1;
        }
    }

    /// Adds the column of this set that has the highest score, the longest unmoved on a tie. It takes `tabu` only if
    /// there is no other.
    fn hit(&mut self, set: u32, tabu: Option<u32>) -> u32 {
        let merit = |column: &&u32| {
            (Some(**column) != tabu, self.scores[**column as usize], !self.moved[**column as usize], !**column)
        };
        let column = *self.matrix.sets[set as usize].iter().max_by_key(merit).expect("no set is empty");
        self.chosen.push(column);
        self.toggle(column, true);
        self.unhit.retain(|set| self.hits[*set as usize].0 == 0);
        column
    }

    /// Removes the chosen column with the lowest score. It takes `tabu` only if there is no other.
    fn remove_cheapest(&mut self, tabu: Option<u32>) -> Option<u32> {
        let cost = |(_, column): &(usize, &u32)| {
            (Some(**column) == tabu, self.scores[**column as usize], self.moved[**column as usize])
        };
        let (at, _) = self.chosen.iter().enumerate().min_by_key(cost)?;
        let column = self.chosen.swap_remove(at);
        self.toggle(column, false);
        Some(column)
    }

    /// Updates the counts and scores after a column was added or removed. Its own score stays: what it would gain is
    /// what it would then lose.
    fn toggle(&mut self, column: u32, is_added: bool) {
        self.clock += 1;
        self.moved[column as usize] = self.clock;
        self.spent += (self.chosen.len() + self.matrix.columns[column as usize].len()) as u64;
        for &set in &self.matrix.columns[column as usize] {
            let ((count, xor), weight) = (&mut self.hits[set as usize], self.weights[set as usize]);
            let (others, other) = if is_added { (*count, *xor) } else { (*count - 1, *xor ^ column) };
            (*count, *xor) = (others + u32::from(is_added), *xor ^ column);
            let affected = match others {
                0 => &self.matrix.sets[set as usize][..],
                1 => &[other],
                _ => &[],
            };
            for &each in affected.iter().filter(|each| **each != column) {
                let score = &mut self.scores[each as usize];
                *score = if is_added { *score - weight } else { *score + weight };
            }
            self.spent += affected.len() as u64;
            self.unhit.extend((others == 0 && !is_added).then_some(set));
        }
    }
}
