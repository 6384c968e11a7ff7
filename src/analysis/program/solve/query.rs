//! Puts goals of a word-level network to the bit-level model checker, and chooses the width of unbounded integers.
//!
//! The first attempt abstracts the integers that outgrow their words, so its proofs hold for unbounded integers. A goal
//! that only a possibly spurious run reaches there is tried again at a *trusted* width, at which runs that overflow are
//! cut off. A proof at a trusted width names that width as its premise.
//!
//! A *goal* is a Boolean term. It is *reached* by a run that makes it true at some step, and *refuted* if no run does.

use std::collections::BTreeMap;
use std::rc::Rc;

use hashbrown::HashMap;

use super::instance::Instance;
use super::network::{BitBlasted, Network, bit_blast, unbounded};
use crate::ir::TermId;
use crate::ir::program::Sequence;
use crate::solver::model_checker::{self, Client, Outcome, Proof, Run, Runs};
use crate::solver::{Budget, Shortfall};

/// The widths on which a proof may rest, of which the second is tried if the first gives one. Either is raised to
/// `WIDENING` bits more than the model's constants call for.
const TRUSTED_WIDTHS: [u32; 2] = [32, 64];
const WIDENING: u32 = 8;

/// The widest integers that are searched. What a width refutes is sought there too, with this share of the budget.
const WIDEST: u32 = 116;
const WIDEST_SHARE: f64 = 0.05;

/// What is known about one goal.
#[derive(Clone, Debug)]
pub(super) enum GoalOutcome {
    /// One test, or two if the network restarts. Goals that one run reaches share them.
    Reached(Rc<[Sequence]>),
    Refuted(Refutation),
    /// There is no proof, and no test of up to `steps` steps was found.
    Open {
        shortfall: Shortfall,
        steps: usize,
    },
}

impl GoalOutcome {
    pub(super) fn refutation(&self) -> Option<Refutation> {
        if let Self::Refuted(refutation) = self { Some(*refutation) } else { None }
    }
}

/// A proof that no test reaches a goal, and what it assumes about numbers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Refutation {
    pub proof: Proof,
    /// It holds as long as integers fit in this many bits, or with `None` for all integers.
    pub width: Option<u32>,
    /// It holds of floats, or of some of the reals, and maybe not of all reals.
    pub is_approximate: bool,
}

impl Refutation {
    /// Whether it takes no more for granted about numbers than the other.
    pub(super) fn is_as_general_as(self, other: Self) -> bool {
        self.is_approximate <= other.is_approximate
            && self.width.is_none_or(|own| other.width.is_some_and(|it| own >= it))
    }
}

/// A network with the program in it, ready to have goals checked.
pub(super) struct Query<'q> {
    pub network: &'q Network,
    pub instance: &'q Instance<'q>,
    /// Whether goals may share runs.
    pub runs: Runs,
    pub budget: &'q Budget,
}

/// The tests that each run was decoded into, by the run's address. The run is kept too, so that no other takes its
/// address.
type DecodedRuns = HashMap<*const Run, (Rc<Run>, Rc<[Sequence]>)>;

/// The result of one call of the model checker.
struct Attempt {
    /// For each goal, `None` if only a possibly spurious run reaches it.
    outcomes: Vec<Option<GoalOutcome>>,
    /// The bits that unbounded integers were given.
    width: u32,
}

impl Query<'_> {
    /// An outcome for each goal, at a trusted width if need be. `progress` hears how many goals the first attempt has
    /// settled.
    pub(super) fn solve(&self, goals: &[TermId], progress: &mut dyn FnMut(usize)) -> Vec<GoalOutcome> {
        let Attempt { outcomes: mut settled, width } = self.attempt(goals, None, progress);
        // At a trusted width, an overflow cuts a run off. That must not happen to goals that do not read the value, so
        // goals are grouped by the unbounded integers in their cones.
        let mut groups = BTreeMap::<Vec<TermId>, Vec<usize>>::new();
        for at in (0..goals.len()).filter(|at| settled[*at].is_none()) {
            let mut unbounded = self.network.cone([goals[at]]);
            unbounded.retain(|id| self.network.needs_width(*id));
            groups.entry(unbounded).or_default().push(at);
        }
        for (unbounded, members) in groups {
            let group: Vec<TermId> = members.iter().map(|at| goals[*at]).collect();
            for (at, outcome) in members.into_iter().zip(self.solve_at_widths(&group, &unbounded, width)) {
                settled[at] = outcome;
            }
        }
        let open = GoalOutcome::Open { shortfall: Shortfall::Replay, steps: 0 };
        settled.into_iter().map(|outcome| outcome.unwrap_or_else(|| open.clone())).collect()
    }

    /// Checks goals that read the same `unbounded` integers at each trusted width. The first attempt had `width` bits.
    fn solve_at_widths(&self, goals: &[TermId], unbounded: &[TermId], width: u32) -> Vec<Option<GoalOutcome>> {
        let needed = width + self.network.scaling_bits(goals) + WIDENING;
        let mut widths = TRUSTED_WIDTHS.map(|least| needed.clamp(least, WIDEST)).to_vec();
        widths.dedup();
        let mut settled = vec![None; goals.len()];
        // The positions of the goals that a greater width may still reach.
        let mut pending: Vec<usize> = (0..goals.len()).collect();
        let goals_at = |positions: &[usize]| positions.iter().map(|at| goals[*at]).collect::<Vec<_>>();
        for trusted in widths {
            let is_too_narrow =
                !pending.is_empty() && (needed > WIDEST || self.instance.outgrows(self.network, unbounded, trusted));
            let outcomes = self.attempt(&goals_at(&pending), Some(trusted), &mut |_| {}).outcomes;
            for (&at, mut outcome) in pending.iter().zip(outcomes) {
                if is_too_narrow && matches!(outcome, Some(GoalOutcome::Refuted(_))) {
                    outcome = Some(GoalOutcome::Open { shortfall: Shortfall::Width, steps: 0 });
                }
                // Running out of work at a greater width does not withdraw the proof at a smaller one.
                let gave_up =
                    matches!(outcome, Some(GoalOutcome::Open { shortfall, .. }) if shortfall != Shortfall::Width);
                if settled[at].is_none() || !gave_up {
                    settled[at] = outcome;
                }
            }
            let needs_more = |it: &GoalOutcome| {
                matches!(it, GoalOutcome::Refuted(_) | GoalOutcome::Open { shortfall: Shortfall::Width, .. })
            };
            pending.retain(|at| self.runs != Runs::Separate && settled[*at].as_ref().is_some_and(needs_more));
        }
        // A short search at the greatest width may still find a test for what the trusted widths refute.
        let widest = Query { budget: &self.budget.share(WIDEST_SHARE), ..*self };
        let outcomes = widest.attempt(&goals_at(&pending), Some(WIDEST), &mut |_| {}).outcomes;
        for (&at, outcome) in pending.iter().zip(outcomes) {
            if matches!(outcome, Some(GoalOutcome::Reached(_))) {
                settled[at] = outcome;
            }
        }
        settled
    }

    /// The outcomes that hold for unbounded integers. A goal that would need a trusted width gets `None`.
    pub(super) fn solve_unbounded(&self, goals: &[TermId]) -> Vec<Option<GoalOutcome>> {
        self.attempt(goals, None, &mut |_| {}).outcomes
    }

    /// Tests of at most `steps` steps for those goals that a bounded search reaches.
    pub(super) fn seek(&self, goals: &[TermId], steps: usize) -> Vec<Rc<[Sequence]>> {
        let Ok(blasted) = bit_blast(self.network, goals, 0, self.budget) else { return Vec::new() };
        let runs = model_checker::seek(&blasted.system, steps, self.runs, self.budget);
        let mut decoded = DecodedRuns::new();
        runs.into_iter().flatten().map(|run| self.read(&blasted, run, &mut decoded)).collect()
    }

    /// Bit-blasts the network and checks the goals. Integers that overflow are abstracted, or with a `trusted` width
    /// are cut off.
    fn attempt(&self, goals: &[TermId], trusted: Option<u32>, progress: &mut dyn FnMut(usize)) -> Attempt {
        if goals.is_empty() {
            return Attempt { outcomes: Vec::new(), width: 0 };
        }
        let blasted = match bit_blast(self.network, goals, trusted.unwrap_or(0), self.budget) {
            Ok(blasted) => blasted,
            Err(shortfall) => {
                return Attempt {
                    outcomes: vec![Some(GoalOutcome::Open { shortfall, steps: 0 }); goals.len()],
                    width: 0,
                };
            }
        };
        let exact = trusted.map(|_| blasted.system.cone_of_influence(&blasted.system.goals).concrete_only());
        let system = exact.as_ref().unwrap_or(&blasted.system);
        let has_reals = self.instance.machine.has_reals();
        let mut decoded = DecodedRuns::new();
        let arithmetic = (!system.abstract_inputs.is_empty()).then_some((self, goals));
        let outcomes = model_checker::check(system, self.runs, self.budget, &mut QueryClient { progress, arithmetic });
        let settled = outcomes.into_iter().zip(goals).map(|(outcome, &goal)| match outcome {
            Outcome::Reached(run) => Some(GoalOutcome::Reached(self.read(&blasted, run, &mut decoded))),
            Outcome::Unreachable(_) if trusted.is_some() && blasted.is_too_narrow => {
                Some(GoalOutcome::Open { shortfall: Shortfall::Width, steps: 0 })
            }
            Outcome::Unreachable(proof) => {
                let is_approximate = has_reals && self.network.is_approximate(goal);
                Some(GoalOutcome::Refuted(Refutation { proof, width: trusted, is_approximate }))
            }
            Outcome::Open { shortfall, steps } => Some(GoalOutcome::Open { shortfall, steps }),
            Outcome::MaybeSpurious => None,
        });
        Attempt { outcomes: settled.collect(), width: blasted.width }
    }

    /// Decodes a run into tests, once for all the goals that share it.
    fn read(&self, blasted: &BitBlasted, run: Rc<Run>, decoded: &mut DecodedRuns) -> Rc<[Sequence]> {
        let tests = || (run.clone(), self.instance.sequences(self.network, blasted, &run).into());
        decoded.entry(Rc::as_ptr(&run)).or_insert_with(tests).1.clone()
    }
}

/// Passes progress on, and adds word-level k-induction to the model checker's own methods.
struct QueryClient<'h> {
    progress: &'h mut dyn FnMut(usize),
    /// The query and its goals, if the circuit abstracts some integers. Otherwise word-level reasoning could add
    /// nothing.
    arithmetic: Option<(&'h Query<'h>, &'h [TermId])>,
}

impl Client for QueryClient<'_> {
    fn progress(&mut self, settled: usize) {
        (self.progress)(settled);
    }

    fn refute(&mut self, open: &[usize], refuted: &[usize]) -> Vec<Option<Proof>> {
        let Some((query, goals)) = self.arithmetic else { return vec![None; open.len()] };
        let [open, refuted] =
            [open, refuted].map(|positions| positions.iter().map(|at| goals[*at]).collect::<Vec<_>>());
        let steps = unbounded::refute(query.network, &open, &refuted, query.budget);
        steps.into_iter().map(|steps| steps.map(Proof::Induction)).collect()
    }
}
