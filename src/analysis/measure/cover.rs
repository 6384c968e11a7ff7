//! Finds the classes of rows that meet each objective, which is what one obligation asks of a test or of a pair.
//!
//! A class is a set of rows that no obligation can tell apart. Its *marks* are bits: its outcome, then one for each
//! single objective that says it is met, and two for each pair that say which half the class could be.

use super::classes::{Classes, Set};
use super::join::join;
use crate::ir::Requirement;

/// The most pairs that are listed for one objective. A shorter list is known to be complete.
const PAIRS_LISTED: usize = if cfg!(test) { 3 } else { 64 };

/// The classes that meet one objective: any one of a set, or two that make an independence pair.
pub(super) enum Cover {
    Single(Set),
    Pair(PairCover),
}

pub(super) struct PairCover {
    /// The classes in which the condition decides as true, and as false. Some may have no partner.
    pub halves: [Set; 2],
    /// The conditions that must be equal in the two halves, as a bit set.
    pub held: Vec<u64>,
    /// Whether those are all the other conditions.
    pub is_unique_cause: bool,
    /// Some or all of the pairs, each with the condition true in its first class.
    pub listed: Vec<[usize; 2]>,
}

/// How many marks an objective's requirement takes.
pub(super) fn marks_of(requirement: &Requirement) -> usize {
    if matches!(requirement, Requirement::Pair(_)) { 2 } else { 1 }
}

/// The cover of each requirement, and the classes whose outcome is true.
pub(super) fn covers<'n>(classes: &Classes, requirements: impl Iterator<Item = &'n Requirement>) -> (Vec<Cover>, Set) {
    let mut sets = classes.by_mark().into_iter();
    let mut next = || sets.next().expect("the recorder makes the marks from the same requirements");
    let outcomes = next();
    let covers = requirements.map(|requirement| match requirement {
        Requirement::Single(_) => Cover::Single(next()),
        Requirement::Pair(pair) => {
            let halves = [next(), next()];
            let held = classes.held_by(pair);
            let mut cover = PairCover { halves, held, is_unique_cause: pair.keeps_all_equal(), listed: Vec::new() };
            cover.listed = cover.pairs(classes, &outcomes, None, PAIRS_LISTED);
            // The list is complete, so the classes that have no partner can be dropped from the halves.
            if (1..PAIRS_LISTED).contains(&cover.listed.len()) {
                for (side, half) in cover.halves.iter_mut().enumerate() {
                    half.clear();
                    half.extend(cover.listed.iter().map(|pair| pair[side]));
                }
            }
            Cover::Pair(cover)
        }
    });
    (covers.collect(), outcomes)
}

impl Cover {
    /// One class that meets it or two that make a pair, with the condition true in the first; or none.
    pub(super) fn example(&self) -> Vec<usize> {
        match self {
            Self::Single(classes) => classes.minimum().into_iter().collect(),
            Self::Pair(pair) => pair.listed.iter().min().map_or_else(Vec::new, |pair| pair.to_vec()),
        }
    }

    /// The sets from each of which a suite needs a class.
    pub(super) fn parts(&self) -> &[Set] {
        match self {
            Self::Single(classes) => std::slice::from_ref(classes),
            Self::Pair(pair) => &pair.halves,
        }
    }

    /// The classes without which it would no longer be met.
    pub(super) fn essential(&self, classes: &Classes, outcomes: &Set) -> Vec<usize> {
        let is_essential = |class: &usize| match self {
            Self::Single(set) => set.ones().nth(1).is_none(),
            Self::Pair(pair) => {
                pair.listed.iter().all(|each| each.contains(class))
                    && (pair.listed.len() < PAIRS_LISTED || pair.pairs(classes, outcomes, Some(*class), 1).is_empty())
            }
        };
        self.example().into_iter().filter(is_essential).collect()
    }
}

impl PairCover {
    /// Whether any condition must be equal in the two halves.
    pub(super) fn holds_any(&self) -> bool {
        self.held.iter().any(|word| *word != 0)
    }

    /// Up to `limit` pairs that do not use the class `without`. `outcomes` are the classes whose outcome is true.
    fn pairs(&self, classes: &Classes, outcomes: &Set, without: Option<usize>, limit: usize) -> Vec<[usize; 2]> {
        let with_outcome = |half: &Set, outcome: bool| -> Vec<u32> {
            let mut half = half.clone();
            if outcome {
                half.intersect_with(outcomes)
            } else {
                half.difference_with(outcomes)
            }
            half.ones().filter(|class| Some(*class) != without).map(|class| class as u32).collect()
        };
        let mut found = Vec::new();
        for outcome in [true, false] {
            if found.len() < limit {
                let sides = [with_outcome(&self.halves[0], outcome), with_outcome(&self.halves[1], !outcome)];
                join(classes, &self.held, sides, limit, &mut found);
            }
        }
        found
    }
}
