//! The state of test generation for one program, and the stages that put its targets to the model checker.
//!
//! A *target* is an obligation that has no verdict yet, and is named by its position `at` in the coverage model. It is
//! *observed* if it belongs to observable MC/DC, so that the effect of its condition must also reach an observed
//! variable. Each stage builds monitors for some targets and checks them. Every test that comes back is replayed in the
//! simulator, and counts for all the targets that it meets there.

use hashbrown::{HashMap, HashSet};

use crate::analysis::decision::Options;
use crate::analysis::program::solve::coverage_model::{CoverageModel, Replay, TestStep, cells_read_at_start};
use crate::analysis::program::solve::dialects::ModelEncoding;
use crate::analysis::program::solve::effect_check::EffectChecker;
use crate::analysis::program::solve::monitors::{Monitors, Paths};
use crate::analysis::program::solve::query::{GoalOutcome, Query, Refutation};
use crate::analysis::program::solve::scale::Grid;
use crate::ir::program::{InvalidStep, Machine, Sequence};
use crate::ir::{Requirement, Sort, TermId};
use crate::solver::model_checker::Runs;
use crate::solver::{Budget, Shortfall};

/// The share of the budget for refuting observed targets by a single step, before whole paths are searched.
const LOCAL_SHARE: f64 = 0.25;

pub(crate) struct TestGenerator<'s> {
    pub coverage: &'s CoverageModel<'s>,
    pub budget: Budget,
    options: &'s Options,
    runs: Runs,
    /// How reals are encoded, and which of our rules of Lustre are relaxed to allow the runs of other tools too.
    pub(super) encoding: ModelEncoding,
    /// Whether a goal may be refuted for integers of a fixed width, if it cannot be for unbounded ones.
    pub(super) chooses_widths: bool,
    /// Whether the caller hears of its progress.
    reports: bool,
    /// Whether some product or quotient of reals was left uninterpreted, so that a run may be spurious.
    pub(super) has_uninterpreted: bool,
    /// For each target, the grid of scaled integers on which it was refuted, or `None` if reals were floats.
    pub grids: Vec<Option<Grid>>,
    /// The tests that were given, and then those that were found.
    pub replays: Vec<Replay>,
    /// How many of the tests were given.
    pub given: usize,
    /// For each target, what the model checker said, if it was asked. A test that meets the target overrules it.
    pub outcomes: Vec<Option<GoalOutcome>>,
    /// Some test could not be replayed, because an integer in it is too large.
    pub outgrew_simulator: bool,
    /// The length and the values of each test that was found, so that none is replayed twice.
    seen: HashSet<(usize, Vec<i128>)>,
    /// The names of the cells whose start values can matter. A test lists no others.
    read_at_start: HashSet<&'s str>,
    effect_checker: Option<EffectChecker<'s>>,
    /// The answers of `confirmed_step`, by test and target.
    confirmed_steps: HashMap<(usize, usize), Option<usize>>,
    /// For the progress report, how many targets the stages so far have dealt with.
    pub(super) done: usize,
}

impl<'s> TestGenerator<'s> {
    pub(super) fn new(coverage: &'s CoverageModel<'s>, given: Vec<Replay>, runs: Runs, options: &'s Options) -> Self {
        Self {
            coverage,
            budget: options.budget(),
            options,
            runs,
            encoding: ModelEncoding::default(),
            chooses_widths: true,
            reports: true,
            has_uninterpreted: false,
            grids: vec![None; coverage.targets.len()],
            given: given.len(),
            replays: given,
            outcomes: vec![None; coverage.targets.len()],
            seen: HashSet::new(),
            read_at_start: cells_read_at_start(coverage.machine),
            effect_checker: EffectChecker::new(coverage),
            confirmed_steps: HashMap::new(),
            outgrew_simulator: false,
            done: 0,
        }
    }

    /// Gives the targets their outcomes. It gives none if reals are scaled to integers and the constants do not fit.
    pub(super) fn check_targets(&mut self, targets: &[usize]) {
        let (observed, plain): (Vec<_>, Vec<_>) =
            targets.iter().partition(|at| self.coverage.targets[**at].observed_condition().is_some());
        self.check_single_steps(&plain);
        self.check_pairs(plain);
        if !observed.is_empty() {
            self.check_observed(&observed);
        }
    }

    /// A fresh generator on the same budget, for trying some of the targets again in another encoding.
    pub(super) fn retry<'r>(&self, coverage: &'r CoverageModel<'r>, encoding: ModelEncoding) -> TestGenerator<'r>
    where
        's: 'r,
    {
        let generator = TestGenerator::new(coverage, Vec::new(), self.runs, self.options);
        TestGenerator { encoding, reports: false, budget: self.budget.clone(), ..generator }
    }

    /// Calls `work` with the coverage model of the program as the encoding relaxes it. It gives `None` if that program
    /// is too large or has other targets.
    pub(crate) fn in_relaxed<T>(
        &self,
        encoding: &ModelEncoding,
        work: impl FnOnce(&CoverageModel<'_>) -> T,
    ) -> Option<T> {
        if encoding.relaxed.is_empty() {
            return Some(work(self.coverage));
        }
        let machine = Machine::new(encoding.relax(&self.coverage.machine.model)?);
        let coverage = CoverageModel::new(&machine, self.options).ok()?;
        coverage.has_targets_of(self.coverage).then(|| work(&coverage))
    }

    /// Tries to refute the targets, which are refuted here, in another encoding.
    pub(crate) fn refute_again(&self, encoding: &ModelEncoding, targets: &[usize]) -> Vec<Option<Refutation>> {
        let has_width = |at: &usize| matches!(self.outcomes[*at], Some(GoalOutcome::Refuted(it)) if it.width.is_some());
        let refutations = self.in_relaxed(encoding, |coverage| {
            let mut generator = self.retry(coverage, encoding.clone());
            generator.runs = Runs::Any;
            generator.chooses_widths = targets.iter().any(has_width);
            generator.check_targets(targets);
            targets.iter().map(|at| generator.outcomes[*at].as_ref()?.refutation()).collect()
        });
        refutations.unwrap_or_default()
    }

    /// Where any of the tests so far meet the target.
    pub(crate) fn covering_steps(&self, at: usize) -> Option<Vec<TestStep>> {
        self.coverage.covering_steps(at, &self.replays, &(0..self.replays.len()).collect::<Vec<_>>())
    }

    /// A step at which the test meets the observed target, and at which negating the condition changes an observed
    /// value.
    pub(crate) fn confirmed_step(&mut self, test: usize, at: usize) -> Option<usize> {
        let effect_checker = self.effect_checker.as_mut()?;
        let replay = &self.replays[test];
        replay.steps(at).next()?;
        *self.confirmed_steps.entry((test, at)).or_insert_with(|| effect_checker.confirmed_step(replay, at))
    }

    pub(crate) fn has_confirmed_test(&mut self, at: usize) -> bool {
        (0..self.replays.len()).any(|test| self.confirmed_step(test, at).is_some())
    }

    pub(super) fn is_refuted(&self, at: usize) -> bool {
        matches!(self.outcomes[at], Some(GoalOutcome::Refuted(_)))
    }

    /// Those of the targets that have neither a proof nor a test.
    pub(super) fn unmet(&self, mut targets: Vec<usize>) -> Vec<usize> {
        targets.retain(|at| !self.is_refuted(*at) && self.covering_steps(*at).is_none());
        targets
    }

    /// Checks the targets that one step meets, and each half of those that need a pair. A half that is refuted refutes
    /// its pair.
    fn check_single_steps(&mut self, targets: &[usize]) {
        let Some(mut monitors) = Monitors::new(self.coverage, &self.encoding) else { return };
        let mut goals = Vec::new();
        for &at in targets {
            let target = &self.coverage.targets[at];
            match &target.objective.requirement {
                Requirement::Single(single) => goals.push((at, monitors.meets(target.coverpoint, single))),
                Requirement::Pair(pair) => {
                    goals.extend([true, false].map(|it| (at, monitors.meets(target.coverpoint, &pair.half(it)))))
                }
            }
        }
        self.solve(&monitors, &goals, targets.len());
    }

    /// Checks the pairs that the tests for their halves have not happened to make.
    fn check_pairs(&mut self, targets: Vec<usize>) {
        let Some(mut monitors) = Monitors::new(self.coverage, &self.encoding) else { return };
        let mut goals = Vec::new();
        for at in self.unmet(targets) {
            let target = &self.coverage.targets[at];
            if let Requirement::Pair(pair) = &target.objective.requirement {
                goals.push((at, monitors.meets_pair(target.coverpoint, pair)));
            }
        }
        self.solve(&monitors, &goals, 0);
    }

    /// For each observed target, the term for "its condition decides at this step, and the effect sets out on a path".
    pub(super) fn departures(&self, monitors: &mut Monitors<'_>, targets: &[usize]) -> (Vec<TermId>, Paths) {
        let paths = monitors.paths();
        let departure = |&at: &usize| {
            let target = &self.coverage.targets[at];
            let Requirement::Single(single) = &target.objective.requirement else {
                unreachable!("no pair is observed")
            };
            let decides = monitors.meets(target.coverpoint, single);
            monitors.network.and(decides, paths.is_live(self.coverage.coverpoints[target.coverpoint].decision.root))
        };
        (targets.iter().map(departure).collect(), paths)
    }

    /// Checks the targets of observable MC/DC. If an effect can never set out, that is a proof. Otherwise the goal is
    /// that it has set out and arrived.
    fn check_observed(&mut self, targets: &[usize]) {
        let Some(mut monitors) = Monitors::new(self.coverage, &self.encoding) else { return };
        let (departures, Paths { are_complete, prophecies, .. }) = self.departures(&mut monitors, targets);
        let budget = &self.budget.share(LOCAL_SHARE);
        let query = Query { network: &monitors.network, instance: &monitors.instance, runs: Runs::Any, budget };
        let local = query.solve_unbounded(&departures);
        let mut goals = Vec::new();
        for ((&at, departure), outcome) in targets.iter().zip(departures).zip(local) {
            if matches!(outcome, Some(GoalOutcome::Refuted(_))) {
                self.outcomes[at] = outcome;
            } else {
                let has_departed = monitors.network.once(departure);
                goals.push((at, monitors.network.and(has_departed, are_complete)));
            }
        }
        monitors.network.prophecies = prophecies;
        self.solve(&monitors, &goals, targets.len());
    }

    /// Checks the goals, each given as a target and a term for it, and replays the tests. They count as `weight`
    /// targets in the progress report.
    fn solve(&mut self, monitors: &Monitors<'_>, goals: &[(usize, TermId)], weight: usize) {
        let terms: Vec<TermId> = goals.iter().map(|(_, goal)| *goal).collect();
        let query =
            Query { network: &monitors.network, instance: &monitors.instance, runs: self.runs, budget: &self.budget };
        let total = self.coverage.targets.len();
        let mut progress = |settled: usize| {
            if self.reports {
                self.options.report(self.done + weight * settled / terms.len(), total);
            }
        };
        let outcomes = if self.chooses_widths {
            query.solve(&terms, &mut progress)
        } else {
            let open = || GoalOutcome::Open { shortfall: Shortfall::Search, steps: 0 };
            query.solve_unbounded(&terms).into_iter().map(|outcome| outcome.unwrap_or_else(open)).collect()
        };
        self.done += weight;
        self.has_uninterpreted |= monitors.network.has_uninterpreted;
        for (&(at, _), outcome) in goals.iter().zip(outcomes) {
            if let GoalOutcome::Reached(tests) = &outcome {
                self.add(tests);
            }
            if !self.is_refuted(at) {
                self.outcomes[at] = Some(outcome);
            }
        }
    }

    /// Keeps those of the tests that are new, valid, and simulated without rounding.
    pub(super) fn add(&mut self, tests: &[Sequence]) {
        for mut test in tests.iter().cloned() {
            test.start.retain(|(cell, _)| self.read_at_start.contains(cell.name()));
            let values = test.start.iter().map(|(_, value)| value).chain(test.steps.iter().flatten());
            if self.seen.insert((test.steps.len(), values.map(|value| value.key(Sort::F64)).collect())) {
                match self.coverage.replay(test) {
                    Ok(replay) if replay.is_rounded => {}
                    Ok(replay) => self.replays.push(replay),
                    Err((_, invalid)) => self.outgrew_simulator |= matches!(invalid, InvalidStep::TooWide(_)),
                }
            }
        }
    }

    /// Why the target has no test. If the model checker reached it, then its run failed to replay.
    pub(crate) fn failure(&self, at: usize) -> GoalOutcome {
        match &self.outcomes[at] {
            Some(outcome @ (GoalOutcome::Refuted(_) | GoalOutcome::Open { .. })) => outcome.clone(),
            _ if self.coverage.machine.has_reals() && !self.outgrew_simulator => {
                GoalOutcome::Open { shortfall: Shortfall::Rounding, steps: 0 }
            }
            _ => GoalOutcome::Open { shortfall: Shortfall::Replay, steps: 0 },
        }
    }
}
