//! Settles the goals of a network, for unbounded integers wherever that can be done.

use std::collections::BTreeMap;
use std::rc::Rc;

use hashbrown::HashMap;

use super::image::Image;
use super::network::{Encoded, Network, encode, unbounded};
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

#[derive(Clone, Debug)]
pub(super) enum Settled {
    /// One test, or two if the network restarts. Goals that one run reaches share them.
    Reached(Rc<[Sequence]>),
    Refuted(Refutation),
    /// No test of `steps` steps was found.
    Open {
        shortfall: Shortfall,
        steps: usize,
    },
}

impl Settled {
    pub(super) fn refutation(&self) -> Option<Refutation> {
        if let Self::Refuted(refutation) = self { Some(*refutation) } else { None }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Refutation {
    pub proof: Proof,
    /// It holds as long as integers fit in this many bits.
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

pub(super) struct Question<'q> {
    pub network: &'q Network,
    pub image: &'q Image<'q>,
    pub runs: Runs,
    pub budget: &'q Budget,
}

/// The tests of the runs that have been read, which are kept so that no other run takes their address.
type Readings = HashMap<*const Run, (Rc<Run>, Rc<[Sequence]>)>;

impl Question<'_> {
    pub(super) fn settle(&self, goals: &[TermId], progress: &mut dyn FnMut(usize)) -> Vec<Settled> {
        let (mut settled, width) = self.attempt(goals, None, progress);
        // A value that outgrows the width ends a run, so it must not do so for goals that do not read it.
        let mut groups = BTreeMap::<Vec<TermId>, Vec<usize>>::new();
        for at in (0..goals.len()).filter(|at| settled[*at].is_none()) {
            let mut unbounded = self.network.cone([goals[at]]);
            unbounded.retain(|id| self.network.needs_width(*id));
            groups.entry(unbounded).or_default().push(at);
        }
        let goals_at = |members: &[usize]| members.iter().map(|at| goals[*at]).collect::<Vec<_>>();
        for (unbounded, mut members) in groups {
            let needed = width + self.network.scaling_bits(&goals_at(&members)) + WIDENING;
            let outgrows = |bits| self.image.outgrows(self.network, &unbounded, bits);
            let mut widths = TRUSTED_WIDTHS.map(|least| needed.clamp(least, WIDEST)).to_vec();
            widths.dedup();
            for trusted in widths {
                let is_too_narrow = !members.is_empty() && (needed > WIDEST || outgrows(trusted));
                for (&at, mut outcome) in
                    members.iter().zip(self.attempt(&goals_at(&members), Some(trusted), &mut |_| {}).0)
                {
                    if is_too_narrow && matches!(outcome, Some(Settled::Refuted(_))) {
                        outcome = Some(Settled::Open { shortfall: Shortfall::Width, steps: 0 });
                    }
                    if settled[at].is_none()
                        || !matches!(outcome, Some(Settled::Open { shortfall, .. }) if shortfall != Shortfall::Width)
                    {
                        settled[at] = outcome;
                    }
                }
                let needs_more = |it: &Settled| {
                    matches!(it, Settled::Refuted(_) | Settled::Open { shortfall: Shortfall::Width, .. })
                };
                members.retain(|at| self.runs != Runs::Separate && settled[*at].as_ref().is_some_and(needs_more));
            }
            let widest = Question { budget: &self.budget.share(WIDEST_SHARE), ..*self };
            for (&at, outcome) in members.iter().zip(widest.attempt(&goals_at(&members), Some(WIDEST), &mut |_| {}).0) {
                if matches!(outcome, Some(Settled::Reached(_))) {
                    settled[at] = outcome;
                }
            }
        }
        settled.into_iter().map(|it| it.unwrap_or(Settled::Open { shortfall: Shortfall::Replay, steps: 0 })).collect()
    }

    /// Leaves out the goals that only a chosen width could settle.
    pub(super) fn settle_exactly(&self, goals: &[TermId]) -> Vec<Option<Settled>> {
        self.attempt(goals, None, &mut |_| {}).0
    }

    /// Tests of at most `steps` steps for those goals that a bounded search reaches.
    pub(super) fn seek(&self, goals: &[TermId], steps: usize) -> Vec<Rc<[Sequence]>> {
        let Ok(encoded) = encode(self.network, goals, 0, self.budget) else { return Vec::new() };
        let (runs, mut readings) =
            (model_checker::seek(&encoded.system, steps, self.runs, self.budget), Readings::new());
        runs.into_iter().flatten().map(|run| self.read(&encoded, run, &mut readings)).collect()
    }

    /// With no `trusted` width, a goal that needs a wider one is left out. Also gives the width that was used.
    fn attempt(
        &self,
        goals: &[TermId],
        trusted: Option<u32>,
        progress: &mut dyn FnMut(usize),
    ) -> (Vec<Option<Settled>>, u32) {
        if goals.is_empty() {
            return (Vec::new(), 0);
        }
        let encoded = match encode(self.network, goals, trusted.unwrap_or(0), self.budget) {
            Ok(encoded) => encoded,
            Err(shortfall) => return (vec![Some(Settled::Open { shortfall, steps: 0 }); goals.len()], 0),
        };
        let exact = trusted.map(|_| encoded.system.sliced(&encoded.system.goals).without_guesses());
        let system = exact.as_ref().unwrap_or(&encoded.system);
        let (has_reals, mut readings) = (self.image.machine.has_reals(), Readings::new());
        let arithmetic = (!system.guesses.is_empty()).then_some((self, goals));
        let outcomes = model_checker::decide(system, self.runs, self.budget, &mut Helper { progress, arithmetic });
        let settled = outcomes.into_iter().zip(goals).map(|(outcome, &goal)| match outcome {
            Outcome::Reached(run) => Some(Settled::Reached(self.read(&encoded, run, &mut readings))),
            Outcome::Unreachable(_) if trusted.is_some() && encoded.is_too_narrow => {
                Some(Settled::Open { shortfall: Shortfall::Width, steps: 0 })
            }
            Outcome::Unreachable(proof) => {
                let is_approximate = has_reals && self.network.is_approximate(goal);
                Some(Settled::Refuted(Refutation { proof, width: trusted, is_approximate }))
            }
            Outcome::Open { shortfall, steps } => Some(Settled::Open { shortfall, steps }),
            Outcome::Guessed => None,
        });
        (settled.collect(), encoded.width)
    }

    fn read(&self, encoded: &Encoded, run: Rc<Run>, readings: &mut Readings) -> Rc<[Sequence]> {
        let tests = || (run.clone(), self.image.sequences(self.network, encoded, &run).into());
        readings.entry(Rc::as_ptr(&run)).or_insert_with(tests).1.clone()
    }
}

struct Helper<'h> {
    progress: &'h mut dyn FnMut(usize),
    /// It is there if the circuit has lost something of the integers.
    arithmetic: Option<(&'h Question<'h>, &'h [TermId])>,
}

impl Client for Helper<'_> {
    fn progress(&mut self, settled: usize) {
        (self.progress)(settled);
    }

    fn refute(&mut self, open: &[usize], refuted: &[usize]) -> Vec<Option<Proof>> {
        let Some((question, goals)) = self.arithmetic else { return vec![None; open.len()] };
        let [open, refuted] = [open, refuted].map(|places| places.iter().map(|at| goals[*at]).collect::<Vec<_>>());
        let steps = unbounded::refute(question.network, &open, &refuted, question.budget);
        steps.into_iter().map(|steps| steps.map(Proof::Induction)).collect()
    }
}
