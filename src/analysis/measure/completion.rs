//! Finds the tests to add to the measured rows, and the verdict of each objective that the rows leave open.
//!
//! An *objective* is an obligation without a verdict, and a *class* is a set of rows that no obligation can tell apart.
//! An added test can make an independence pair with an existing row. So the suite builder is given some *anchors*:
//! classes that could be one half of a missing pair.

use super::classes::{Classes, Set};
use super::cover::Cover;
use crate::criteria::Objective;
use crate::ir::{Shape, Witness};
use crate::solver::{Budget, Engine};
use crate::suite::{self, Suite, SuiteOptions};

/// The most anchors for one pair, for each value of its condition and each outcome.
const ANCHORS: usize = 64;

/// An objective that no rows meet, with the classes that could be halves of it.
pub(super) type Gap<'g> = (&'g Objective, &'g Cover);

struct Anchors {
    classes: Vec<usize>,
    /// Whether they stand for every class that could be a half of the pair.
    are_all: bool,
}

pub(super) struct Completion<'c> {
    pub shape: &'c Shape,
    pub classes: &'c Classes,
    /// The classes whose outcome is true.
    pub outcomes: &'c Set,
    pub budget: &'c Budget,
}

impl Completion<'_> {
    /// The tests to add, with one verdict for each gap.
    pub(super) fn fill(&self, gaps: &[Gap<'_>], choice: SuiteOptions) -> Suite {
        let mut suite = self.build(gaps, choice);
        // A class that was not offered as an anchor could save a test. So the lower bound may rest only on the gaps for
        // which all were offered.
        let whole: Vec<Gap<'_>> = gaps.iter().copied().filter(|(_, cover)| self.anchors(cover).are_all).collect();
        if whole.len() < gaps.len() && suite.lower_bound > 1 {
            suite.lower_bound = self.build(&whole, SuiteOptions::default()).lower_bound.clamp(1, suite.tests.len());
        }
        suite
    }

    fn build(&self, gaps: &[Gap<'_>], choice: SuiteOptions) -> Suite {
        let objectives: Vec<Objective> = gaps.iter().map(|(objective, _)| (*objective).clone()).collect();
        let mut anchors: Vec<usize> = gaps.iter().flat_map(|(_, cover)| self.anchors(cover).classes).collect();
        anchors.sort_unstable();
        anchors.dedup();
        let given: Vec<Witness> = anchors.into_iter().filter_map(|class| self.witness(class)).collect();
        let mut engine = Engine::new(self.shape, objectives.iter().map(|each| &each.requirement), self.budget);
        suite::build(&mut engine, &objectives, &given, choice)
    }

    /// The anchors for one gap.
    fn anchors(&self, cover: &Cover) -> Anchors {
        let Cover::Pair(pair) = cover else { return Anchors { classes: Vec::new(), are_all: true } };
        // If the pair holds no other condition equal, any one class of a kind is as good as the rest.
        let wanted = if pair.holds_any() { ANCHORS } else { 1 };
        let mut anchors = Vec::new();
        let mut is_whole = true;
        for (half, outcome) in pair.halves.iter().flat_map(|half| [(half, true), (half, false)]) {
            let mut kind = half.ones().filter(|class| self.outcomes.contains(*class) == outcome);
            anchors.extend(kind.by_ref().take(wanted));
            is_whole &= !pair.holds_any() || kind.next().is_none();
        }
        Anchors { classes: anchors, are_all: is_whole }
    }

    /// An anchor as a test. It has only its condition vector, which is all that a half of a pair needs, so it meets no
    /// gap by itself.
    fn witness(&self, class: usize) -> Option<Witness> {
        let trace = self.classes.signature(class).trace(self.shape)?;
        Some(Witness::of_trace(trace))
    }
}
