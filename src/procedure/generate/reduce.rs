//! Makes the suite small and its tests plain: chooses a cover, merges tests, and resets the inputs that do not matter.
//!
//! A test's *duty* is what the suite needs it to show. Every change is confirmed again, and must keep the duty.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::confirm::{Confirmed, Confirmer};
use super::coverage::{Coverage, Sighting};
use super::runner::Runner;
use super::simplify::{at_boundaries, simplified};
use crate::procedure::interpret::{Choice, Input, Plan, Watch};
use crate::solver::Budget;
use crate::suite::tests_for;

/// The work that may go into merging one test into others, and into simplifying one.
const MERGING: u64 = 30_000;
const SIMPLIFYING: u64 = 40_000;

/// The most places that a test checks though it does not write them.
const MOST_WATCHED: usize = 4;

struct Reducer<'r, 'a, 'm, 'p> {
    runner: &'r mut Runner<'m, 'p>,
    coverage: &'r mut Coverage<'a>,
    confirmer: &'r mut Confirmer,
    /// A test that has been dropped leaves a hole, so that the others keep their numbers.
    tests: Vec<Option<Confirmed>>,
    /// The tests that have each sighting.
    holders: HashMap<Sighting, Vec<usize>>,
}

pub(super) fn reduce(
    tests: Vec<Confirmed>,
    runner: &mut Runner<'_, '_>,
    coverage: &mut Coverage<'_>,
    confirmer: &mut Confirmer,
    budget: &Budget,
) -> Vec<Confirmed> {
    let count = tests.len();
    let mut reducer = Reducer { runner, coverage, confirmer, tests: vec![None; count], holders: HashMap::new() };
    tests.into_iter().enumerate().for_each(|(at, test)| reducer.put(at, Some(test)));
    // The tests that show the least go first. Of two alike, the earlier one stays, since the prover's come first.
    let mut order: Vec<usize> = (0..count).rev().collect();
    order.sort_by_key(|at| reducer.tests[*at].as_ref().map(|it| it.sightings.len()));
    order.iter().for_each(|at| reducer.drop_if_idle(*at));
    for &at in order.iter().take_while(|_| budget.check_quick().is_ok()) {
        reducer.dissolve(at);
    }
    order.iter().for_each(|at| reducer.drop_if_idle(*at));
    for at in (0..count).take_while(|_| budget.check_quick().is_ok()) {
        reducer.simplify(at);
    }
    if budget.check_quick().is_ok() {
        reducer.check_what_others_write();
    }
    reducer.tests.into_iter().flatten().collect()
}

fn has_all(shown: &[Sighting], duty: &[Sighting]) -> bool {
    duty.iter().all(|it| shown.binary_search(it).is_ok())
}

impl Reducer<'_, '_, '_, '_> {
    fn put(&mut self, at: usize, test: Option<Confirmed>) {
        for sighting in self.tests[at].iter().flat_map(|it| &it.sightings) {
            self.holders.entry(*sighting).or_default().retain(|holder| *holder != at);
        }
        for sighting in test.iter().flat_map(|it| &it.sightings) {
            self.holders.entry(*sighting).or_default().push(at);
        }
        self.tests[at] = test;
    }

    /// How many of a target's requirements the suite meets without these witnesses.
    fn met_without(&self, target: usize, dropped: &[usize]) -> usize {
        let (own, progress) = (&self.coverage.targets[target], &self.coverage.progress[target]);
        let is_held = |witness: usize| self.holders.get(&Sighting { target, witness }).is_some_and(|it| !it.is_empty());
        let kept = progress.witnesses.iter().enumerate().filter(|(at, _)| is_held(*at) && !dropped.contains(at));
        let kept: Vec<_> = (progress.witnesses.len()..).zip(own.given).chain(kept).collect();
        own.wanted.iter().chain(&own.refuted).filter(|it| tests_for(it, kept.iter().copied()).is_some()).count()
    }

    /// The sightings that only this test has, less those that the suite can do without.
    fn duty(&self, at: usize) -> Vec<Sighting> {
        let Some(test) = &self.tests[at] else { return Vec::new() };
        let own: Vec<Sighting> = test.sightings.iter().copied().filter(|it| self.holders[it].len() == 1).collect();
        let mut duty = Vec::new();
        for sightings in own.chunk_by(|a, b| a.target == b.target) {
            let (all, mut dropped) = (self.met_without(sightings[0].target, &[]), Vec::new());
            for sighting in sightings {
                dropped.push(sighting.witness);
                if self.met_without(sighting.target, &dropped) < all {
                    dropped.pop();
                    duty.push(*sighting);
                }
            }
        }
        duty
    }

    fn drop_if_idle(&mut self, at: usize) {
        if self.duty(at).is_empty() {
            self.put(at, None);
        }
    }

    /// The inputs of a test that the conditions of each of these sightings are computed from.
    fn causes(&mut self, plan: Plan, duty: &[Sighting]) -> Vec<Vec<Input>> {
        self.confirmer.show(self.runner, self.coverage, plan, u64::MAX);
        let Confirmer { usual: run, visits, .. } = &*self.confirmer;
        let mut causes = vec![Vec::new(); duty.len()];
        for visit in visits.iter().filter(|visit| visit.is_whole) {
            for target in self.coverage.targets_of(run, visit) {
                let Some(witness) = self.coverage.witness(target, run, visit) else { continue };
                let Some(at) =
                    duty.binary_search(&Sighting { target, witness }).ok().filter(|at| causes[*at].is_empty())
                else {
                    continue;
                };
                let inputs = visit.conditions.iter().flat_map(|(_, event)| run.graph.support(run.events[*event].node));
                causes[at] = inputs.map(|input| run.inputs[input]).collect();
            }
        }
        causes
    }

    /// Puts a plan in the place of a test, if it is confirmed to do the duty.
    fn replace(&mut self, at: usize, plan: Plan, duty: &[Sighting], limit: u64) -> bool {
        if !self.confirmer.show(self.runner, self.coverage, plan, limit).is_some_and(|shown| has_all(&shown, duty)) {
            return false;
        }
        let plan = self.confirmer.usual.written_plan();
        let confirmed =
            self.confirmer.confirm(self.runner, self.coverage, plan).filter(|it| has_all(&it.sightings, duty));
        confirmed.map(|it| self.put(at, Some(it))).is_some()
    }

    /// Tries to hand each part of a test's duty to another test that gets to the same decision.
    fn dissolve(&mut self, at: usize) {
        let duty = self.duty(at);
        let Some(test) = self.tests[at].clone().filter(|it| it.plan.steps.len() == 1 && duty.len() <= 8) else {
            return;
        };
        let end = self.runner.work + MERGING;
        let causes = self.causes(test.plan.clone(), &duty);
        let mut originals: Vec<(usize, Option<Confirmed>)> = Vec::new();
        for (sighting, inputs) in duty.iter().zip(causes) {
            let witnesses = 0..self.coverage.progress[sighting.target].witnesses.len();
            let holders = witnesses.filter_map(|witness| self.holders.get(&Sighting { witness, ..*sighting }));
            let others: Vec<usize> = holders.flatten().copied().filter(|other| *other != at).take(12).collect();
            let is_taken = self.holders[sighting].len() > 1
                || others.into_iter().any(|other| {
                    let Some(host) = self.tests[other].clone().filter(|it| it.plan.entry == test.plan.entry) else {
                        return false;
                    };
                    if self.runner.work > end || inputs.is_empty() {
                        return false;
                    }
                    // What the two share must stay with the host, since the other is to go.
                    self.put(at, None);
                    let mut wanted = self.duty(other);
                    self.put(at, Some(test.clone()));
                    wanted.push(*sighting);
                    self.runner.work += 200 + 8 * host.sightings.len() as u64;
                    let mut plan = host.plan.clone();
                    if let Some(step) = plan.steps.last_mut() {
                        step.choices.extend(inputs.iter().map(|input| (input.keys.place, input.choice)));
                        // Its objects may be needed too.
                        test.plan.steps[0].choices.iter().for_each(|(key, choice)| {
                            if !matches!(choice, Choice::Number(_)) {
                                step.choices.entry(*key).or_insert(*choice);
                            }
                        });
                    }
                    let is_replaced = self.replace(other, plan, &wanted, 2 * (host.work + test.work));
                    originals.extend(is_replaced.then_some((other, Some(host))));
                    is_replaced
                });
            if !is_taken {
                break;
            }
        }
        let changed =
            originals.iter().flat_map(|(_, host)| host.iter().flat_map(|it| &it.sightings)).chain(&test.sightings);
        let mut targets: Vec<usize> = changed.map(|it| it.target).collect();
        targets.sort_unstable();
        targets.dedup();
        self.put(at, None);
        if originals.is_empty() && !duty.is_empty() {
            return self.put(at, Some(test));
        }
        // A pair may have rested on two tests that have both changed.
        let after: Vec<usize> = targets.iter().map(|target| self.met_without(*target, &[])).collect();
        let merged: Vec<(usize, Option<Confirmed>)> =
            originals.iter().map(|(other, _)| (*other, self.tests[*other].clone())).collect();
        originals.into_iter().rev().for_each(|(other, host)| self.put(other, host));
        self.put(at, Some(test));
        if targets.iter().zip(after).all(|(target, after)| self.met_without(*target, &[]) <= after) {
            merged.into_iter().for_each(|(other, host)| self.put(other, host));
            self.put(at, None);
        }
    }

    /// Has each test also expect that the places which others write most often stay as they are. A test that only shows
    /// that something does not happen would otherwise check nothing.
    fn check_what_others_write(&mut self) {
        let mut counts: HashMap<Watch, (Reverse<usize>, usize)> = HashMap::new();
        for place in self.tests.iter().flatten().flat_map(|it| &it.written) {
            let order = counts.len();
            counts.entry(*place).or_insert((Reverse(0), order)).0.0 += 1;
        }
        let mut places: Vec<Watch> = counts.keys().copied().collect();
        places.sort_unstable_by_key(|place| counts[place]);
        places.truncate(MOST_WATCHED);
        for test in self.tests.iter_mut().flatten() {
            let unwritten = places.iter().filter(|place| !test.written.contains(place));
            self.runner.machine.watched.extend(unwritten);
            if !self.runner.machine.watched.is_empty()
                && let Some(checked) = self.confirmer.confirm(self.runner, self.coverage, test.plan.clone())
            {
                test.test = checked.test;
            }
            self.runner.machine.watched.clear();
        }
    }

    fn simplify(&mut self, at: usize) {
        let duty = self.duty(at);
        let Some(Confirmed { plan, work, .. }) = self.tests[at].clone() else { return };
        let causes: Vec<Input> = self.causes(plan.clone(), &duty).into_iter().flatten().collect();
        let Confirmer { usual: run, visits, .. } = &*self.confirmer;
        let (inputs, at_boundaries) = (run.inputs.clone(), at_boundaries(run, visits));
        let end = self.runner.work + SIMPLIFYING + 4 * work;
        let simpler = simplified(plan, &inputs, &causes, &at_boundaries, |plan| {
            self.runner.work < end
                && self.confirmer.show(self.runner, self.coverage, plan, 2 * work).is_some_and(|it| has_all(&it, &duty))
        });
        let steps = self.tests[at].as_ref().map_or(0, |it| it.plan.steps.len());
        if let Some(plan) = simpler
            && let has_lost_step = plan.steps.len() < steps
            && self.replace(at, plan, &duty, 2 * work)
            && has_lost_step
        {
            self.simplify(at);
        }
    }
}
