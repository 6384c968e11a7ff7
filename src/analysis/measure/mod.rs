//! Measures tests that exist already: what they cover, which of them are needed, and what must be added.
//!
//! Start at [`Decision::measure`]. A replayed row is a witness, so an obligation that rows cover is feasible, and is
//! never put to the solver.

mod classes;
mod completion;
mod cover;
mod coverage;
mod join;
mod justifications;
mod recorder;
mod refusal;
mod row;
mod runner;
mod store;
mod subset;
#[cfg(test)]
mod tests;

pub use coverage::Coverage;
pub use justifications::{Justifications, Stale};
pub use recorder::Recorder;
pub(crate) use recorder::Refusal;
#[cfg(feature = "proptest")]
pub(crate) use recorder::number;
pub use row::Row;
#[cfg(feature = "table")]
pub(crate) use {refusal::of_macro, store::Provenance};

use self::classes::Classes;
use self::completion::Completion;
use self::cover::Cover;
use self::store::Store;
use crate::analysis::decision::{self, Condition, Obligation, Options, Test, TestMaker};
use crate::criteria::Objective;
use crate::ir::{Decision, Shape};
use crate::suite::{Feasibility, SuiteOptions, TestIndices};

/// What some rows cover of a decision's obligations. [`Decision::measure`] leads to it.
#[derive(Clone, Debug)]
pub struct Measurement {
    pub(crate) shape: Shape,
    /// Their timeout is what measuring has left of it.
    pub(crate) options: Options,
    pub(crate) objectives: Vec<Objective>,
    /// One for each objective.
    obligations: Vec<Obligation>,
    classes: Classes,
    store: Store,
    /// The rows that are not redundant, in ascending order.
    essential: Vec<usize>,
    subset: Vec<usize>,
    subset_lower_bound: usize,
    to_add: Vec<Test>,
    lower_bound: usize,
}

impl Measurement {
    /// `is_credited` tells the objectives that are known to be met, although no row may show it.
    fn new(recorder: Recorder<'_>, is_credited: impl Fn(&Objective) -> bool) -> Self {
        let Recorder { shape, mut options, objectives, mut classes, store, .. } = recorder;
        let budget = options.budget();
        classes.close();
        let requirements = || objectives.iter().map(|objective| &objective.requirement);
        let (covers, outcomes) = cover::covers(&classes, requirements());
        let rows_of = |chosen: Vec<usize>| chosen.into_iter().map(|class| classes.first_row(class));
        let examples: Vec<TestIndices> = covers.iter().map(|cover| rows_of(cover.example()).collect()).collect();
        let (met, mut open): (Vec<usize>, Vec<usize>) = (0..covers.len()).partition(|at| !examples[*at].is_empty());
        open.retain(|at| !is_credited(&objectives[*at]));

        let gaps: Vec<_> = open.iter().map(|at| (&objectives[*at], &covers[*at])).collect();
        let completion = Completion { shape: &shape, classes: &classes, outcomes: &outcomes, budget: &budget };
        let suite = completion.fill(&gaps, SuiteOptions { alternatives: 0, ..options.choice });
        let mut verdicts = vec![Feasibility::Met; objectives.len()];
        open.iter().zip(suite.verdicts).for_each(|(at, verdict)| verdicts[*at] = verdict);
        let mut examples = examples.into_iter();
        let next_example = |_: &_| examples.next().filter(|rows| !rows.is_empty());
        let mut obligations = decision::obligations(&shape, &objectives, &verdicts, next_example, &budget);
        obligations.iter_mut().zip(&objectives).for_each(|(it, own)| it.is_credited = is_credited(own));
        let maker = TestMaker::new(&shape);
        let to_add = suite.tests.into_iter().map(|test| maker.make(test, requirements())).collect();
        drop(maker);

        let met: Vec<&Cover> = met.into_iter().map(|at| &covers[at]).collect();
        let essential = met.iter().flat_map(|cover| cover.essential(&classes, &outcomes));
        let essential = sorted(rows_of(essential.filter(|class| classes.has_one_row(*class)).collect()));
        let smallest = subset::smallest(&classes, &met, &budget);
        let (subset, subset_lower_bound) =
            (sorted(rows_of(smallest.classes)), smallest.lower_bound.max(essential.len()));
        let lower_bound = suite.lower_bound;
        options.charge(&budget);
        Self {
            shape,
            options,
            objectives,
            obligations,
            classes,
            store,
            essential,
            subset,
            subset_lower_bound,
            to_add,
            lower_bound,
        }
    }

    /// The decision that was measured.
    pub fn decision(&self) -> &Decision {
        &self.shape.decision
    }

    /// Its conditions, from the left.
    pub fn conditions(&self) -> impl ExactSizeIterator<Item = Condition<'_>> {
        Condition::all(&self.shape)
    }

    /// Its obligations, by criterion and then by condition. [`Obligation::tests`] has the numbers of rows that cover
    /// one, and is empty if none do.
    pub fn obligations(&self) -> &[Obligation] {
        &self.obligations
    }

    /// How many obligations are covered.
    pub fn coverage(&self) -> Coverage {
        Coverage::new(&self.obligations, &Justifications::default())
    }

    /// The rows, in the order in which they were added.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        (0..self.store.entries.len()).map(|index| Row { measurement: self, index })
    }

    /// The row with this number, counted from 0.
    pub fn row(&self, index: usize) -> Option<Row<'_>> {
        (index < self.store.entries.len()).then_some(Row { measurement: self, index })
    }

    /// The rows whose outcome is not the one that their file expects.
    pub fn mismatches(&self) -> impl Iterator<Item = Row<'_>> {
        self.rows().filter(|row| row.expected().is_some_and(|expected| expected != row.outcome()))
    }

    /// The numbers of as few rows as were found to cover as much as all do, in ascending order. None can be dropped.
    pub fn subset(&self) -> &[usize] {
        &self.subset
    }

    /// No fewer rows cover as much as all do. [`subset`](Self::subset) is proved smallest if it has this many.
    pub fn subset_lower_bound(&self) -> usize {
        self.subset_lower_bound
    }

    /// Tests that, together with the rows, meet every feasible obligation.
    pub fn to_add(&self) -> &[Test] {
        &self.to_add
    }

    /// No fewer tests do so. [`to_add`](Self::to_add) is proved smallest if it has this many.
    pub fn lower_bound(&self) -> usize {
        self.lower_bound
    }
}

fn sorted(rows: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut rows: Vec<usize> = rows.collect();
    rows.sort_unstable();
    rows.dedup();
    rows
}
