//! What the goals on the terms of a DNF mean.

use mcdc::{Criterion, Goal};

use super::case::covers;
use super::model::{Key, Literal, Model, Run};

pub fn holds(term: &[Literal], values: &[bool]) -> bool {
    term.iter().all(|&(id, value)| values[id] == value)
}

pub fn values(run: &Run) -> Vec<bool> {
    run.vector.iter().map(|shown| shown.unwrap()).collect()
}

impl Model {
    fn outside(&self, term: usize) -> Vec<Literal> {
        let ids = (0..self.conditions.len()).filter(|id| self.terms[term].iter().all(|(own, _)| own != id));
        ids.flat_map(|id| [(id, true), (id, false)]).collect()
    }

    pub fn obligations_on_terms(&self, criterion: Criterion) -> Vec<Key> {
        let mut keys = Vec::new();
        for (term, literals) in self.terms.iter().enumerate() {
            let key = |condition, goal, outside| (criterion, condition, goal, Some((term, outside)));
            let mut all: Vec<_> = self.outside(term).into_iter().map(Some).collect();
            all.extend(all.is_empty().then_some(None));
            keys.extend(all.iter().map(|outside| key(None, Goal::UniqueTrue, *outside)));
            let is_stuck =
                |&(id, at): &Literal| !covers(self, &[key(None, Goal::UniqueTrue, Some((id, !at)))], &self.runs);
            let needed: Vec<_> =
                [None].into_iter().chain(self.outside(term).into_iter().filter(is_stuck).map(Some)).collect();
            for &(id, _) in literals {
                let is_full = criterion == Criterion::Mumcut;
                keys.extend(if is_full { &all } else { &needed }.iter().map(|it| key(Some(id), Goal::NearFalse, *it)));
                keys.extend(is_full.then(|| key(Some(id), Goal::Pair, None)));
            }
        }
        keys
    }

    pub fn meets_on_term(&self, (_, condition, goal, place): Key, runs: &[&Run]) -> bool {
        let (term, outside) = place.unwrap();
        let is_unique =
            |values: &[bool]| (0..self.terms.len()).all(|at| holds(&self.terms[at], values) == (at == term));
        let flipped = |run: &Run| -> Vec<bool> {
            values(run).into_iter().enumerate().map(|(id, value)| value != (Some(id) == condition)).collect()
        };
        let is_near = |run: &Run| !run.outcome && holds(&self.terms[term], &flipped(run));
        holds(outside.as_slice(), &values(runs[0]))
            && match (goal, runs) {
                (Goal::Pair, &[high, low]) => {
                    let (true_one, false_one) = if high.outcome { (high, low) } else { (low, high) };
                    high.vector[condition.unwrap()] == Some(true)
                        && flipped(high) == values(low)
                        && is_unique(&values(true_one))
                        && is_near(false_one)
                }
                (Goal::NearFalse, _) => is_near(runs[0]),
                _ => is_unique(&values(runs[0])),
            }
    }
}
