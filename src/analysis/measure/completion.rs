//! The tests to add to the rows, and the verdict of each objective that the rows leave open.

use super::classes::{Classes, Set};
use super::cover::Cover;
use crate::criteria::Objective;
use crate::ir::{Shape, Witness};
use crate::solver::{Budget, Engine};
use crate::suite::{self, Suite, SuiteOptions};

/// For each value of a pair's condition and each outcome, the classes that are offered as a half of the pair.
const ANCHORS: usize = 64;

/// An objective that no rows meet.
pub(super) type Gap<'g> = (&'g Objective, &'g Cover);

pub(super) struct Completion<'c> {
    pub shape: &'c Shape,
    pub classes: &'c Classes,
    /// The classes whose outcome is true.
    pub outcomes: &'c Set,
    pub budget: &'c Budget,
}

impl Completion<'_> {
    /// The suite has one verdict for each gap.
    pub(super) fn fill(&self, gaps: &[Gap<'_>], choice: SuiteOptions) -> Suite {
        let mut suite = self.build(gaps, choice);
        // A class that was not offered could save a test, so the bound may rest only on the other gaps.
        let whole: Vec<Gap<'_>> = gaps.iter().copied().filter(|(_, cover)| self.anchors(cover).1).collect();
        if whole.len() < gaps.len() && suite.lower_bound > 1 {
            suite.lower_bound = self.build(&whole, SuiteOptions::default()).lower_bound.clamp(1, suite.tests.len());
        }
        suite
    }

    fn build(&self, gaps: &[Gap<'_>], choice: SuiteOptions) -> Suite {
        let objectives: Vec<Objective> = gaps.iter().map(|(objective, _)| (*objective).clone()).collect();
        let mut anchors: Vec<usize> = gaps.iter().flat_map(|(_, cover)| self.anchors(cover).0).collect();
        anchors.sort_unstable();
        anchors.dedup();
        let given: Vec<Witness> = anchors.into_iter().filter_map(|class| self.witness(class)).collect();
        let mut engine = Engine::new(self.shape, objectives.iter().map(|each| &each.requirement), self.budget);
        suite::build(&mut engine, &objectives, &given, choice)
    }

    /// Classes with which an added test could make the pair, and whether they stand for all such classes.
    fn anchors(&self, cover: &Cover) -> (Vec<usize>, bool) {
        let Cover::Pair(pair) = cover else { return (Vec::new(), true) };
        let wanted = if pair.holds_any() { ANCHORS } else { 1 };
        let (mut anchors, mut is_whole) = (Vec::new(), true);
        for (half, outcome) in pair.halves.iter().flat_map(|half| [(half, true), (half, false)]) {
            let mut kind = half.ones().filter(|class| self.outcomes.contains(*class) == outcome);
            anchors.extend(kind.by_ref().take(wanted));
            is_whole &= !pair.holds_any() || kind.next().is_none();
        }
        (anchors, is_whole)
    }

    /// A half of a pair needs no more than its condition vector. With no readings, it meets no gap by itself.
    fn witness(&self, class: usize) -> Option<Witness> {
        let trace = self.classes.signature(class).trace(self.shape)?;
        Some(Witness::of_trace(trace))
    }
}
