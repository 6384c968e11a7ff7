//! Finds tests for a program's obligations, or proofs that there are none.

use hashbrown::{HashMap, HashSet};

use super::effects::Trial;
use super::settle::{Question, Settled};
use super::survey::{Place, Record, Survey, cells_read_at_start};
use super::watch::{Paths, Watch};
use crate::analysis::Options;
use crate::ir::program::{Halt, Sequence};
use crate::ir::{Need, Sort, TermId};
use crate::reach::Runs;
use crate::symbolic::{Budget, Shortfall};

/// A test whose effect is real may be this much longer than the longest that merely meets its obligation.
const FURTHER_STEPS: usize = 4;

/// The share of the budget for refuting an observed obligation by one step of its path.
const LOCAL_SHARE: f64 = 0.25;

pub(super) struct Search<'s> {
    pub survey: &'s Survey<'s>,
    pub budget: Budget,
    options: &'s Options,
    runs: Runs,
    /// The tests that were given, and then those that were found.
    pub records: Vec<Record>,
    pub given: usize,
    /// For each target, what the model checker said, if it was asked. A test that meets the target overrules it.
    pub outcomes: Vec<Option<Settled>>,
    /// Some test could not be replayed, because an integer in it is too large.
    pub outgrew_simulator: bool,
    /// The length and the values of each test that was found.
    seen: HashSet<(usize, Vec<i128>)>,
    read_at_start: HashSet<&'s str>,
    trial: Option<Trial<'s>>,
    firm_steps: HashMap<(usize, usize), Option<usize>>,
    /// The obligations that the stages so far have dealt with.
    done: usize,
}

impl<'s> Search<'s> {
    pub(super) fn run(survey: &'s Survey<'s>, given: Vec<Record>, runs: Runs, options: &'s Options) -> Self {
        let count = survey.targets.len();
        let mut search = Self {
            survey,
            budget: options.budget(),
            options,
            runs,
            given: given.len(),
            records: given,
            outcomes: vec![None; count],
            seen: HashSet::new(),
            read_at_start: cells_read_at_start(survey.machine),
            trial: Trial::new(survey),
            firm_steps: HashMap::new(),
            outgrew_simulator: false,
            done: 0,
        };
        let open = search.unmet((0..count).collect());
        search.done = count - open.len();
        options.report(search.done, count);
        let (observed, plain): (Vec<_>, Vec<_>) =
            open.into_iter().partition(|at| survey.targets[*at].observed_condition().is_some());
        search.within_steps(&plain);
        search.pairs(plain);
        if !observed.is_empty() {
            search.observed(&observed);
            search.make_firm(observed);
        }
        options.report(count, count);
        search
    }

    /// Where any of the tests so far meet the target.
    pub(super) fn places(&self, at: usize) -> Option<Vec<Place>> {
        self.survey.places(at, &self.records, &(0..self.records.len()).collect::<Vec<_>>())
    }

    /// A step at which the test meets the observed target with a real effect.
    pub(super) fn firm_step(&mut self, test: usize, at: usize) -> Option<usize> {
        let (trial, record) = (self.trial.as_mut()?, &self.records[test]);
        record.steps(at).next()?;
        *self.firm_steps.entry((test, at)).or_insert_with(|| trial.firm_step(record, at))
    }

    pub(super) fn has_firm_test(&mut self, at: usize) -> bool {
        (0..self.records.len()).any(|test| self.firm_step(test, at).is_some())
    }

    fn is_refuted(&self, at: usize) -> bool {
        matches!(self.outcomes[at], Some(Settled::Refuted(_)))
    }

    fn unmet(&self, mut targets: Vec<usize>) -> Vec<usize> {
        targets.retain(|at| !self.is_refuted(*at) && self.places(*at).is_none());
        targets
    }

    /// The targets that one step meets, and the halves of pairs.
    fn within_steps(&mut self, targets: &[usize]) {
        let (mut watch, mut goals) = (Watch::new(self.survey), Vec::new());
        for &at in targets {
            let target = &self.survey.targets[at];
            match &target.requirement.need {
                Need::Single(single) => goals.push((at, watch.meets(target.subject, single))),
                Need::Pair(pair) => {
                    goals.extend([true, false].map(|it| (at, watch.meets(target.subject, &pair.half(it)))))
                }
            }
        }
        self.settle(&watch, &goals, targets.len());
    }

    fn pairs(&mut self, targets: Vec<usize>) {
        let (mut watch, mut goals) = (Watch::new(self.survey), Vec::new());
        for at in self.unmet(targets) {
            let target = &self.survey.targets[at];
            if let Need::Pair(pair) = &target.requirement.need {
                goals.push((at, watch.meets_pair(target.subject, pair)));
            }
        }
        self.settle(&watch, &goals, 0);
    }

    /// For each observed target, the term that says its condition decides, and its effect starts on a path.
    fn departures(&self, watch: &mut Watch<'_>, targets: &[usize]) -> (Vec<TermId>, Paths) {
        let paths = watch.paths();
        let departure = |&at: &usize| {
            let target = &self.survey.targets[at];
            let Need::Single(single) = &target.requirement.need else { unreachable!("no pair is observed") };
            let decides = watch.meets(target.subject, single);
            watch.network.and(decides, paths.is_live(self.survey.subjects[target.subject].decision.root))
        };
        (targets.iter().map(departure).collect(), paths)
    }

    fn observed(&mut self, targets: &[usize]) {
        let mut watch = Watch::new(self.survey);
        let (departures, Paths { are_complete, prophecies, .. }) = self.departures(&mut watch, targets);
        let budget = &self.budget.share(LOCAL_SHARE);
        let question = Question { network: &watch.network, image: &watch.image, runs: Runs::Any, budget };
        let (local, mut goals) = (question.settle_exactly(&departures), Vec::new());
        for ((&at, departure), outcome) in targets.iter().zip(departures).zip(local) {
            if matches!(outcome, Some(Settled::Refuted(_))) {
                self.outcomes[at] = outcome;
            } else {
                let has_departed = watch.network.once(departure);
                goals.push((at, watch.network.and(has_departed, are_complete)));
            }
        }
        watch.network.prophecies = prophecies;
        self.settle(&watch, &goals, targets.len());
    }

    /// Seeks tests with real effects, by running the program beside a copy in which one condition is negated once.
    fn make_firm(&mut self, mut targets: Vec<usize>) {
        let (survey, mut watch) = (self.survey, Watch::new(self.survey));
        targets.retain(|&at| self.places(at).is_some() && !self.has_firm_test(at));
        let Some(flipper) = survey.flipper.as_ref().filter(|_| !targets.is_empty()) else { return };
        let (departures, Paths { are_complete, .. }) = self.departures(&mut watch, &targets);
        let Watch { network, image, .. } = &mut watch;
        let (mut flips, mut has_flipped) = (vec![network.constant(false); flipper.count()], network.flag());
        let (had_flipped, mut attempts) = (has_flipped, Vec::new());
        for (&at, departure) in targets.iter().zip(departures) {
            let target = &survey.targets[at];
            let (chosen, is_free) = (network.choice(), network.not(has_flipped));
            let is_flipped = network.all([chosen, is_free, departure]);
            has_flipped = network.or(has_flipped, is_flipped);
            attempts.push(network.once(is_flipped));
            if let Some(position) = target.observed_condition().map(|it| flipper.position(target.subject, it)) {
                flips[position] = network.or(flips[position], is_flipped);
            }
        }
        network.feed(had_flipped, has_flipped);
        let flipped = image.variant(network, &flipper.machine, &flips, None);
        let is_valid = flipped.is_valid(network);
        network.require(is_valid);
        let changes: Vec<_> =
            survey.observed.iter().map(|id| network.differ(image.value(*id), flipped.value(*id))).collect();
        let changes = network.any(changes);
        let has_changed = network.once(changes);
        let goals: Vec<_> = attempts.into_iter().map(|it| network.all([it, has_changed, are_complete])).collect();

        let shortest = |at: &usize| {
            let meeting = self.records.iter().filter(|record| record.steps(*at).next().is_some());
            meeting.map(|record| record.sequence.steps.len()).min()
        };
        let steps = targets.iter().filter_map(shortest).max().unwrap_or(0) + FURTHER_STEPS;
        for tests in (Question { network, image, runs: Runs::Few, budget: &self.budget }).seek(&goals, steps) {
            self.add(&tests);
        }
    }

    /// Asks the model checker, and replays its tests. The goals count as `weight` obligations in the progress.
    fn settle(&mut self, watch: &Watch<'_>, goals: &[(usize, TermId)], weight: usize) {
        let terms: Vec<TermId> = goals.iter().map(|(_, goal)| *goal).collect();
        let question = Question { network: &watch.network, image: &watch.image, runs: self.runs, budget: &self.budget };
        let total = self.survey.targets.len();
        let outcomes =
            question.settle(&terms, &mut |it| self.options.report(self.done + weight * it / terms.len(), total));
        self.done += weight;
        for (&(at, _), outcome) in goals.iter().zip(outcomes) {
            if let Settled::Reached(tests) = &outcome {
                self.add(tests);
            }
            if !self.is_refuted(at) {
                self.outcomes[at] = Some(outcome);
            }
        }
    }

    /// Adds those of the tests that are new and valid.
    fn add(&mut self, tests: &[Sequence]) {
        for mut test in tests.iter().cloned() {
            test.start.retain(|(cell, _)| self.read_at_start.contains(cell.name()));
            let values = test.start.iter().map(|(_, value)| value).chain(test.steps.iter().flatten());
            if self.seen.insert((test.steps.len(), values.map(|value| value.key(Sort::F64)).collect())) {
                match self.survey.record(test) {
                    Ok(record) => self.records.push(record),
                    Err((_, halt)) => self.outgrew_simulator |= matches!(halt, Halt::TooWide(_)),
                }
            }
        }
    }

    /// Why no test meets the target, given that none of those here does.
    pub(super) fn failure(&self, at: usize) -> Settled {
        match &self.outcomes[at] {
            Some(outcome @ (Settled::Refuted(_) | Settled::Open { .. })) => outcome.clone(),
            _ => Settled::Open { shortfall: Shortfall::Replay, steps: 0 },
        }
    }
}
