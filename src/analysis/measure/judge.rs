//! Turns the recorded rows into a measurement.
//!
//! Rows that no obligation can tell apart form a class. This finds the classes that meet each objective, asks the
//! solver only about the objectives that none meets, and then picks the fewest rows that cover as much as all do.

use super::completion::Completion;
use super::cover::{self, Cover};
use super::measurement::Measurement;
use super::recorder::Recorder;
use super::subset;
use crate::analysis::decision::{self, TestMaker};
use crate::criteria::Objective;
use crate::suite::{Feasibility, SuiteOptions, TestIndices};

impl Recorder<'_> {
    /// Judges the rows. It does not fail: an obligation whose budget runs out is unknown.
    pub fn finish(self) -> Measurement {
        self.judge(|_| false)
    }

    /// Judges what a coverage tool has seen: its vectors, which count even if no input gives them, and the objectives
    /// that it says are met.
    #[cfg(feature = "c")]
    pub(crate) fn finish_observed(
        mut self,
        rows: &[crate::ir::Witness],
        is_met: impl Fn(&Objective) -> bool,
    ) -> Measurement {
        for (witness, row) in rows.iter().zip(0..) {
            self.mark_vector(witness);
            self.keep_vector(row, &witness.trace, Default::default());
        }
        self.judge(is_met)
    }

    /// `is_credited` picks the objectives that are known to be met, although no row may show it.
    fn judge(self, is_credited: impl Fn(&Objective) -> bool) -> Measurement {
        let Recorder { shape, mut options, objectives, mut classes, store, .. } = self;
        let budget = options.budget();
        classes.close();
        let requirements = || objectives.iter().map(|objective| &objective.requirement);
        let (covers, outcomes) = cover::covers(&classes, requirements());
        let rows_of = |chosen: Vec<usize>| chosen.into_iter().map(|class| classes.first_row(class));
        // For each objective, one row that meets it or two that make its pair, or none.
        let examples: Vec<TestIndices> = covers.iter().map(|cover| rows_of(cover.example()).collect()).collect();
        let (met, mut open): (Vec<usize>, Vec<usize>) = (0..covers.len()).partition(|at| !examples[*at].is_empty());
        open.retain(|at| !is_credited(&objectives[*at]));

        let gaps: Vec<_> = open.iter().map(|at| (&objectives[*at], &covers[*at])).collect();
        let completion = Completion { shape: &shape, classes: &classes, outcomes: &outcomes, budget: &budget };
        let suite = completion.fill(&gaps, SuiteOptions { alternatives: 0, ..options.choice });
        let mut verdicts = vec![Feasibility::Met; objectives.len()];
        for (at, verdict) in open.iter().zip(suite.verdicts) {
            verdicts[*at] = verdict;
        }
        let mut examples = examples.into_iter();
        let next_example = |_: &_| examples.next().filter(|rows| !rows.is_empty());
        let mut obligations = decision::obligations(&shape, &objectives, &verdicts, next_example, &budget);
        for (it, own) in obligations.iter_mut().zip(&objectives) {
            it.is_credited = is_credited(own);
        }
        let maker = TestMaker::new(&shape);
        let to_add = suite.tests.into_iter().map(|test| maker.make(&shape, test, requirements())).collect();

        let met: Vec<&Cover> = met.into_iter().map(|at| &covers[at]).collect();
        // A row is essential if some objective cannot do without its class, and it is the only row of that.
        let essential = met.iter().flat_map(|cover| cover.essential(&classes, &outcomes));
        let essential = sorted(rows_of(essential.filter(|class| classes.has_one_row(*class)).collect()));
        let smallest = subset::smallest(&classes, &met, &budget);
        let subset = sorted(rows_of(smallest.classes));
        let subset_lower_bound = smallest.lower_bound.max(essential.len());
        let lower_bound = suite.lower_bound;
        options.charge(&budget);
        Measurement {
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
}

fn sorted(rows: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut rows: Vec<usize> = rows.collect();
    rows.sort_unstable();
    rows.dedup();
    rows
}
