//! Confirms a test: runs it as it will be written, once under each set of liberties, to its end.

use super::coverage::{Coverage, Sighting, Visit};
use super::request::Point;
use super::runner::{LONGEST_RUN, Runner};
use crate::procedure::Test;
use crate::procedure::interpret::{Liberties, Plan, Run, Watch, common_test};

/// A test that has been confirmed.
#[derive(Clone)]
pub(super) struct Confirmed {
    /// As it is written, so that each input is fixed by its place.
    pub plan: Plan,
    pub test: Test,
    /// In ascending order.
    pub sightings: Vec<Sighting>,
    pub written: Vec<Watch>,
    pub work: u64,
}

#[derive(Default)]
pub(super) struct Confirmer {
    pub usual: Run,
    other: Run,
    pub visits: Vec<Visit>,
}

impl Confirmer {
    /// What a written plan shows under the usual liberties, if it ends well. The run is left in `usual`.
    pub(super) fn show(
        &mut self,
        runner: &mut Runner<'_, '_>,
        coverage: &mut Coverage<'_>,
        plan: Plan,
        limit: u64,
    ) -> Option<Vec<Sighting>> {
        runner.execute(plan, limit, &mut self.usual);
        coverage.visits(&self.usual, &mut self.visits);
        self.usual.stop.is_none().then(|| coverage.sightings(&self.usual, &self.visits))
    }

    pub(super) fn confirm(
        &mut self,
        runner: &mut Runner<'_, '_>,
        coverage: &mut Coverage<'_>,
        plan: Plan,
    ) -> Option<Confirmed> {
        runner.machine.records_effects = true;
        let confirmed = self.run_both_ways(runner, coverage, plan);
        runner.machine.records_effects = false;
        confirmed
    }

    fn run_both_ways(
        &mut self,
        runner: &mut Runner<'_, '_>,
        coverage: &mut Coverage<'_>,
        plan: Plan,
    ) -> Option<Confirmed> {
        let mut sightings = self.show(runner, coverage, plan.clone(), LONGEST_RUN)?;
        runner.machine.liberties = Liberties::Opposite;
        runner.execute(plan.clone(), LONGEST_RUN, &mut self.other);
        runner.machine.liberties = Liberties::Usual;
        let test = common_test(&mut self.usual, &self.other, runner.loader)?;
        coverage.visits(&self.other, &mut self.visits);
        let theirs = coverage.sightings(&self.other, &self.visits);
        sightings.retain(|it| theirs.binary_search(it).is_ok());
        if sightings.iter().any(|it| coverage.targets[it.target].must_be_observed) {
            coverage.visits(&self.usual, &mut self.visits);
            sightings.retain(|it| self.is_observed(runner, coverage, &plan, *it));
        }
        Some(Confirmed { plan, test, sightings, written: self.usual.written_places().collect(), work: self.usual.work })
    }

    /// Whether the test would fail if one evaluation that makes the sighting had the other outcome, where that is asked.
    /// The first such evaluation and the last are tried.
    fn is_observed(
        &mut self,
        runner: &mut Runner<'_, '_>,
        coverage: &mut Coverage<'_>,
        plan: &Plan,
        sighting: Sighting,
    ) -> bool {
        let (target, station) = (&coverage.targets[sighting.target], coverage.progress[sighting.target].station);
        let (true, &Point::Decision { formula, .. }) = (target.must_be_observed, &target.point) else { return true };
        let own = self.visits.iter().filter(|it| it.is_whole && it.station == station);
        let alike = own.filter(|visit| coverage.witness(sighting.target, &self.usual, visit) == Some(sighting.witness));
        let mut ends = alike.filter_map(|visit| Some(visit.conditions.last()?.1));
        [ends.next(), ends.last()].into_iter().flatten().any(|event| {
            (runner.machine.negated, runner.machine.negated_after) = (Some(formula), Some(event));
            runner.execute(plan.clone(), 4 * self.usual.work + 1000, &mut self.other);
            runner.machine.negated = None;
            self.other.stop.is_none() && self.usual.is_told_from(&self.other)
        })
    }
}
