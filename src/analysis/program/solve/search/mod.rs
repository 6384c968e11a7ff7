//! Finds tests for a program's obligations, or proofs that there are none.

mod reals;

use hashbrown::{HashMap, HashSet};

use super::dialects::Encoding;
use super::effects::Trial;
use super::scale::Grid;
use super::settle::{Question, Refutation, Settled};
use super::survey::{Place, Record, Survey, cells_read_at_start};
use super::watch::{Paths, Watch};
use crate::analysis::decision::Options;
use crate::ir::program::{Halt, Machine, Sequence};
use crate::ir::{Requirement, Sort, TermId};
use crate::solver::model_checker::Runs;
use crate::solver::{Budget, Shortfall};

/// A test whose effect is real may be this much longer than the longest that merely meets its obligation.
const FURTHER_STEPS: usize = 4;

/// The share of the budget for refuting an observed obligation by one step of its path.
const LOCAL_SHARE: f64 = 0.25;

pub(super) struct Search<'s> {
    pub survey: &'s Survey<'s>,
    pub budget: Budget,
    options: &'s Options,
    runs: Runs,
    encoding: Encoding,
    /// Whether a goal may be settled for integers of a chosen width.
    chooses_widths: bool,
    /// Whether the caller hears of its progress.
    reports: bool,
    /// Whether some run that it finds may be no run of the program, even with exact reals.
    has_open_results: bool,
    /// For each target, the grid on which it was refuted, if it was not with floats.
    pub grids: Vec<Option<Grid>>,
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
    fn new(survey: &'s Survey<'s>, given: Vec<Record>, runs: Runs, options: &'s Options) -> Self {
        Self {
            survey,
            budget: options.budget(),
            options,
            runs,
            encoding: Encoding::default(),
            chooses_widths: true,
            reports: true,
            has_open_results: false,
            grids: vec![None; survey.targets.len()],
            given: given.len(),
            records: given,
            outcomes: vec![None; survey.targets.len()],
            seen: HashSet::new(),
            read_at_start: cells_read_at_start(survey.machine),
            trial: Trial::new(survey),
            firm_steps: HashMap::new(),
            outgrew_simulator: false,
            done: 0,
        }
    }

    pub(super) fn run(survey: &'s Survey<'s>, given: Vec<Record>, runs: Runs, options: &'s Options) -> Self {
        let (mut search, count) = (Self::new(survey, given, runs, options), survey.targets.len());
        let mut open = search.unmet((0..count).collect());
        search.done = count - open.len();
        options.report(search.done, count);
        search.pursue(&open);
        if survey.machine.has_reals() {
            search.with_exact_reals(&open);
            search.nudge_to_neighbours(&open);
        }
        open.retain(|at| survey.targets[*at].observed_condition().is_some());
        if !open.is_empty() {
            search.make_firm(open);
        }
        options.report(count, count);
        search
    }

    /// Gives the targets their outcomes. It gives none if the encoding does not suit the program.
    fn pursue(&mut self, targets: &[usize]) {
        let (observed, plain): (Vec<_>, Vec<_>) =
            targets.iter().partition(|at| self.survey.targets[**at].observed_condition().is_some());
        self.within_steps(&plain);
        self.pairs(plain);
        if !observed.is_empty() {
            self.observed(&observed);
        }
    }

    /// A search that tries some of the targets again, in another encoding.
    fn retry<'r>(&self, survey: &'r Survey<'r>, encoding: Encoding) -> Search<'r>
    where
        's: 'r,
    {
        let search = Search::new(survey, Vec::new(), self.runs, self.options);
        Search { encoding, reports: false, budget: self.budget.clone(), ..search }
    }

    /// Calls `work` with the survey of the model that the encoding relaxes, if its targets are the same.
    pub(super) fn in_relaxed<T>(&self, encoding: &Encoding, work: impl FnOnce(&Survey<'_>) -> T) -> Option<T> {
        if encoding.relaxed.is_empty() {
            return Some(work(self.survey));
        }
        let machine = Machine::new(encoding.relax(&self.survey.machine.model)?);
        let survey = Survey::new(&machine, self.options).ok()?;
        survey.has_targets_of(self.survey).then(|| work(&survey))
    }

    /// Tries to refute the targets, which are refuted here, in another encoding.
    pub(super) fn refute_again(&self, encoding: &Encoding, targets: &[usize]) -> Vec<Option<Refutation>> {
        let has_width = |at: &usize| matches!(self.outcomes[*at], Some(Settled::Refuted(it)) if it.width.is_some());
        let refutations = self.in_relaxed(encoding, |survey| {
            let mut search = self.retry(survey, encoding.clone());
            (search.runs, search.chooses_widths) = (Runs::Any, targets.iter().any(has_width));
            search.pursue(targets);
            targets.iter().map(|at| search.outcomes[*at].as_ref()?.refutation()).collect()
        });
        refutations.unwrap_or_default()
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
        let (Some(mut watch), mut goals) = (Watch::new(self.survey, &self.encoding), Vec::new()) else { return };
        for &at in targets {
            let target = &self.survey.targets[at];
            match &target.objective.requirement {
                Requirement::Single(single) => goals.push((at, watch.meets(target.subject, single))),
                Requirement::Pair(pair) => {
                    goals.extend([true, false].map(|it| (at, watch.meets(target.subject, &pair.half(it)))))
                }
            }
        }
        self.settle(&watch, &goals, targets.len());
    }

    fn pairs(&mut self, targets: Vec<usize>) {
        let (Some(mut watch), mut goals) = (Watch::new(self.survey, &self.encoding), Vec::new()) else { return };
        for at in self.unmet(targets) {
            let target = &self.survey.targets[at];
            if let Requirement::Pair(pair) = &target.objective.requirement {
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
            let Requirement::Single(single) = &target.objective.requirement else {
                unreachable!("no pair is observed")
            };
            let decides = watch.meets(target.subject, single);
            watch.network.and(decides, paths.is_live(self.survey.subjects[target.subject].decision.root))
        };
        (targets.iter().map(departure).collect(), paths)
    }

    fn observed(&mut self, targets: &[usize]) {
        let Some(mut watch) = Watch::new(self.survey, &self.encoding) else { return };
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
        let (survey, Some(mut watch)) = (self.survey, Watch::new(self.survey, &self.encoding)) else { return };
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
        let mut progress = |settled: usize| {
            if self.reports {
                self.options.report(self.done + weight * settled / terms.len(), total);
            }
        };
        let outcomes = if self.chooses_widths {
            question.settle(&terms, &mut progress)
        } else {
            let open = || Settled::Open { shortfall: Shortfall::Search, steps: 0 };
            question.settle_exactly(&terms).into_iter().map(|outcome| outcome.unwrap_or_else(open)).collect()
        };
        self.done += weight;
        self.has_open_results |= watch.network.has_open_results;
        for (&(at, _), outcome) in goals.iter().zip(outcomes) {
            if let Settled::Reached(tests) = &outcome {
                self.add(tests);
            }
            if !self.is_refuted(at) {
                self.outcomes[at] = Some(outcome);
            }
        }
    }

    /// Adds those of the tests that are new, valid and exact.
    fn add(&mut self, tests: &[Sequence]) {
        for mut test in tests.iter().cloned() {
            test.start.retain(|(cell, _)| self.read_at_start.contains(cell.name()));
            let values = test.start.iter().map(|(_, value)| value).chain(test.steps.iter().flatten());
            if self.seen.insert((test.steps.len(), values.map(|value| value.key(Sort::F64)).collect())) {
                match self.survey.record(test) {
                    Ok(record) if record.is_rounded => {}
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
            _ if self.survey.machine.has_reals() && !self.outgrew_simulator => {
                Settled::Open { shortfall: Shortfall::Rounding, steps: 0 }
            }
            _ => Settled::Open { shortfall: Shortfall::Replay, steps: 0 },
        }
    }
}
