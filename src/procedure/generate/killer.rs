//! Seeks a whole test that kills a mutant.
//!
//! Such a test must *reach* the decision, *infect* the run by giving the mutant another outcome there, and *propagate*
//! that to an output (Voas, 1992). The search makes short walks from the tests that reach the decision, and never
//! steps back to an earlier of those stages. It steers by the branches of both the original and the mutant.

use hashbrown::HashSet;

use super::aim::Change;
use super::judge::{Judge, Mutant, Operand, Symptom, operands, recorded, symptom};
use super::runner::Runner;
use super::seeds::Seed;
use crate::ir::Sort;
use crate::procedure::Test;
use crate::procedure::interpret::{Choice, EventKind, Filler, Liberties, NodeId, Plan, Run};
use crate::solver::Budget;

/// The work that may go into one mutant, beyond that of `FEWEST_RUNS` of the longest run.
const WORK: u64 = 60_000;
const FEWEST_RUNS: u64 = 40;

const WALK_LENGTH: usize = 10;

/// The work that a run may do beyond twice that of the longest so far.
const SLACK: u64 = 4_000;

/// A confirmed test that kills a mutant.
pub(crate) struct Killer {
    pub test: Test,
    pub plan: Plan,
    pub symptom: Symptom,
}

/// The runs of one plan on the original, which ends well, and on the mutant.
struct Attempt {
    runs: [Run; 2],
    is_infected: bool,
}

struct Hunt<'j, 'a, 'm, 'p, 'n, 'g> {
    judge: &'j mut Judge<'a, 'm, 'p>,
    /// It runs the mutant.
    runner: Runner<'n, 'g>,
    /// Those of the decision in the original and in the mutant.
    operands: [Vec<Operand>; 2],
    /// The most work of a run of the original that has got to the decision.
    longest: u64,
}

impl Judge<'_, '_, '_> {
    /// `seed` has values that give the mutant another outcome at the decision. A killer is added to the tests.
    pub(crate) fn find_killer(&mut self, mutant: Mutant<'_>, seed: Option<&Seed>, budget: &Budget) -> Option<Killer> {
        let (request, loader) = (self.request, self.load(mutant));
        let mut tests: Vec<Plan> = Vec::new();
        let mut longest = 0;
        for at in self.tests_of(mutant.original) {
            tests.push(self.tests[at].plan.clone());
            longest = longest.max(self.tests[at].work());
        }
        let operands = [operands(request.subject.global, mutant.original), operands(mutant.global, mutant.changed)];
        let end = self.runner.work + budget.scaled(WORK + FEWEST_RUNS * longest);
        let mut hunt = Hunt { judge: self, runner: Runner::new(&loader, request.seed), operands, longest };

        let subject = request.subject.id;
        let seeded = |mut plan: Plan| {
            let step = plan.steps.last_mut().filter(|_| plan.entry.is_none_or(|entry| entry == subject))?;
            step.choices.extend(seed?.0.iter().copied());
            Some(plan)
        };
        // The seed alone gives the plainest test.
        let mut next = seeded(Plan::of(subject, Filler::Zeros)).filter(|_| request.entries.contains(&subject));
        while hunt.judge.runner.work + hunt.runner.work < end && budget.check().is_ok() {
            let start = match next.take() {
                Some(start) => start,
                None => {
                    let test = tests.get(hunt.runner.rng.below(tests.len().max(1)))?;
                    hunt.runner.chance(2).then(|| seeded(test.clone())).flatten().unwrap_or_else(|| test.clone())
                }
            };
            if let Some(killer) = hunt.walk(start) {
                return Some(killer);
            }
        }
        None
    }
}

impl Hunt<'_, '_, '_, '_, '_, '_> {
    fn walk(&mut self, start: Plan) -> Option<Killer> {
        let mut present = self.attempt(start)?;
        if let Some(killer) = self.confirm(&present) {
            return Some(killer);
        }
        for _ in 0..WALK_LENGTH {
            let Some(mut plan) = self.change(&mut present) else { continue };
            plan.steps.iter_mut().filter(|it| it.filler == Filler::Blank).for_each(|it| it.filler = Filler::Ones);
            let Some(next) = self.attempt(plan) else { continue };
            if let Some(killer) = self.confirm(&next) {
                return Some(killer);
            }
            if next.is_infected || !present.is_infected {
                present = next;
            }
        }
        None
    }

    /// There is none unless the original gets to the decision and ends well.
    fn attempt(&mut self, plan: Plan) -> Option<Attempt> {
        let (runner, limit) = (&mut self.judge.runner, 2 * self.longest + SLACK);
        let mut original = Run::default();
        runner.machine.records_effects = true;
        runner.execute(plan, limit, &mut original);
        runner.repair(limit, &mut original);
        runner.machine.records_effects = false;
        let own = outcomes(&original, &self.operands[0]);
        if original.stop.is_some() || own.is_empty() {
            return None;
        }
        // The mutant gets the test as it would be written, and any numbers that are planned for what only it reads.
        let mut written = original.written_plan();
        let used: HashSet<u64> = original.inputs.iter().flat_map(|it| [it.keys.place, it.keys.usage()]).collect();
        for (step, planned) in written.steps.iter_mut().zip(&original.plan.steps) {
            let is_spare =
                |(key, choice): &(&u64, &Choice)| matches!(choice, Choice::Number(_)) && !used.contains(*key);
            step.choices.extend(planned.choices.iter().filter(is_spare));
        }
        let mutant = recorded(&mut self.runner.machine, written, Liberties::Usual, limit);
        self.runner.work += 100 + mutant.work + 8 * mutant.inputs.len() as u64;
        let is_infected = outcomes(&mutant, &self.operands[1]) != own;
        Some(Attempt { runs: [original, mutant], is_infected })
    }

    fn confirm(&mut self, Attempt { runs: [original, mutant], .. }: &Attempt) -> Option<Killer> {
        symptom(original, mutant)?;
        let Judge { runner, coverage, confirmer, .. } = &mut *self.judge;
        confirmer.confirm(runner, coverage, original.written_plan())?;
        confirmer.usual.adopt_inputs(mutant);
        let (test, plan) = (confirmer.usual.to_test(runner.loader), confirmer.usual.written_plan());
        self.runner.work += 5 * mutant.work;
        let donor = recorded(&mut self.runner.machine, mutant.plan.clone(), Liberties::Usual, mutant.work);
        let mut baseline = self.judge.baseline(plan.clone(), Some(donor));
        let symptom = baseline.kills(&mut self.runner.machine)?;
        self.judge.tests.push(baseline);
        Some(Killer { test, plan, symptom })
    }

    /// Until the run is infected, most changes are to the decision's own conditions.
    fn change(&mut self, attempt: &mut Attempt) -> Option<Plan> {
        let side = self.runner.rng.below(2);
        let (run, operands) = (&mut attempt.runs[side], &self.operands[side]);
        let (is_infected, novelty) = (attempt.is_infected, &self.judge.novelty);
        let change = |runner: &mut Runner<'_, '_>, run: &mut Run| {
            let end = run.events.len();
            if run.has_state && runner.chance(4) {
                let own = runner.copy_plan(run);
                return Some(runner.resequence(run, &own, 1));
            }
            let steered = (!is_infected && !runner.chance(4)).then(|| steer_condition(runner, run, operands)).flatten();
            steered
                .or_else(|| Some(runner.chance(2).then(|| runner.turn(run, 0..end, novelty, None))??.0))
                .or_else(|| runner.perturb(run, end))
        };
        if side == 0 { change(&mut self.judge.runner, run) } else { change(&mut self.runner, run) }
    }
}

/// Turns one evaluation of one of the operands, or brings its two sides together or nearly so.
fn steer_condition(runner: &mut Runner<'_, '_>, run: &mut Run, operands: &[Operand]) -> Option<Plan> {
    let is_own = |at: &usize| {
        let event = &run.events[*at];
        let is_operand = |leaf| operands.iter().any(|it| it.formula == leaf);
        event.is_subject
            && event.node != NodeId::NONE
            && matches!(event.kind, EventKind::Condition { leaf, .. } if is_operand(leaf))
    };
    let own: Vec<usize> = (0..run.events.len()).filter(is_own).collect();
    let at = *own.get(runner.rng.below(own.len().max(1)))?;
    let change = if matches!(run.events[at].sort, Sort::Pointer(_) | Sort::Bool) || runner.chance(3) {
        Change::Outcome(1 - run.events[at].outcome)
    } else {
        Change::Difference([0, 0, 1, -1][runner.rng.below(4)])
    };
    runner.steer(run, at, change)
}

/// The outcome of each evaluation of the decision that has these operands.
fn outcomes(run: &Run, operands: &[Operand]) -> Vec<bool> {
    let events = run.events.iter().filter(|event| event.is_subject);
    let outcomes = events.filter_map(|event| {
        let EventKind::Condition { leaf, ends: true, .. } = event.kind else { return None };
        Some(operands.iter().find(|it| it.formula == leaf)?.is_inverted != (event.outcome != 0))
    });
    outcomes.collect()
}
