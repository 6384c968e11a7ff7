//! A model checker for circuits with latches: for each goal a shortest run to it, or a proof that there is none.
//!
//! Random runs show which goals need no proof. Induction over mined invariants refutes most of the others. Bounded
//! search and property-directed reachability then take turns on the rest, with more work each time.

mod bounded;
mod explicit;
mod induction;
mod invariants;
mod pdr;
mod simulate;
mod solver;
mod system;
mod unroll;

use std::rc::Rc;

use hashbrown::HashMap;

use self::bounded::Bounded;
use self::pdr::{Answer, Pdr};
use self::solver::Meter;
use self::system::Clause;
pub(crate) use self::system::{Guess, Latch, Prophecy, Run, System};
use crate::solver::{Budget, Gate, Shortfall};

/// The work for each of the two kinds of mined invariants, and for checking one invariant.
const MINING_WORK: u64 = 40_000_000;
const CERTIFYING_WORK: u64 = 200_000_000;

/// The work for visiting the states that bear on one goal. All goals together get four times as much.
const VISITING_WORK: u64 = 4_000_000;

/// The work for a search that only improves on runs at hand.
const SEEKING_WORK: u64 = 30_000_000;

/// The work for finding shortest runs to goals that are known to be reachable.
const SHORTENING_WORK: u64 = 100_000_000;

/// One turn of each method: how deep it looks, and with how much work.
struct Round {
    induction: (usize, u64),
    search: (usize, u64),
    /// The work for one goal, and for all together.
    frames: (u64, u64),
}

const ROUNDS: [Round; 3] = [
    Round { induction: (1, 30_000_000), search: (8, 40_000_000), frames: (1_000_000, 200_000_000) },
    Round { induction: (4, 10_000_000), search: (64, 40_000_000), frames: (10_000_000, 200_000_000) },
    Round { induction: (24, 30_000_000), search: (1024, 100_000_000), frames: (100_000_000, 300_000_000) },
];

/// Separate runs are for experiments, which need tests and can do without the hardest proofs.
const BRIEF_ROUNDS: [Round; 2] = [
    Round { induction: (1, 30_000_000), search: (8, 40_000_000), frames: (1_000_000, 60_000_000) },
    Round { induction: (4, 10_000_000), search: (256, 40_000_000), frames: (5_000_000, 40_000_000) },
];

#[derive(Clone, Debug)]
pub(crate) enum Outcome {
    /// The goal is true at the last step, and no step uses a guess.
    Reached(Rc<Run>),
    Unreachable(Proof),
    /// The only run that was found uses a guess, so this system cannot settle the goal.
    Guessed,
    /// No run of `steps` steps without a guess reaches it.
    Open {
        shortfall: Shortfall,
        steps: usize,
    },
}

impl Outcome {
    /// That of a run to the slice's one goal.
    fn of_run(slice: &System, run: Run) -> Self {
        if simulate::is_witness(slice, &run, slice.goals[0]) { Self::Reached(run.into()) } else { Self::Guessed }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Proof {
    /// By induction over this many steps. With none, no state that the invariants allow meets the goal.
    Induction(usize),
    /// By an inductive invariant that was found for this goal.
    Invariant,
    /// By visiting every reachable state.
    AllStates,
}

/// The one who asks.
pub(crate) trait Client {
    /// Hears how many of the goals have been settled.
    fn progress(&mut self, _settled: usize) {}

    /// Tries methods of its own on the `open` goals, which the quick ones here have left, and gives a proof or none for
    /// each. It may use the `refuted` goals as lemmas.
    fn refute(&mut self, open: &[usize], _refuted: &[usize]) -> Vec<Option<Proof>> {
        vec![None; open.len()]
    }
}

impl Client for () {}

/// Which runs are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Runs {
    Any,
    /// Shortest ones, each of which reaches as many goals as fit.
    Few,
    /// A shortest one for each goal, which does little else. Less work then goes into proofs.
    Separate,
}

/// The outcome for each of the system's goals.
pub(crate) fn decide(system: &System, runs: Runs, budget: &Budget, client: &mut dyn Client) -> Vec<Outcome> {
    let mut checker = Checker::new(system, runs, budget, client);
    checker.mine();
    let mut search = Bounded::new(&checker.system, runs, budget);
    let is_brief = runs == Runs::Separate;
    let (first, later) = if is_brief { (&BRIEF_ROUNDS[0], &BRIEF_ROUNDS[1..]) } else { (&ROUNDS[0], &ROUNDS[1..]) };
    checker.induct(first.induction);
    checker.search(&mut search, first.search, Checker::is_unreached);
    checker.refine_frames(first.frames);
    checker.visit_states();
    // What is still open is more often unreachable than deep, so proofs now go first.
    for (number, round) in later.iter().enumerate() {
        checker.induct(round.induction);
        checker.refine_frames(round.frames);
        if number == 0 && !is_brief {
            checker.ask_client();
        }
        checker.search(&mut search, round.search, Checker::is_open);
    }
    checker.search(&mut search, (usize::MAX, SHORTENING_WORK), Checker::is_too_long);
    checker.drop_steps();
    let shortfall = budget.check().err().unwrap_or(Shortfall::Search);
    let open = Outcome::Open { shortfall, steps: search.depth };
    checker.places.iter().map(|&goal| checker.outcomes[goal].clone().unwrap_or_else(|| open.clone())).collect()
}

/// Shortest runs of at most `steps` steps, for as many of the goals as a bounded search finds. It proves nothing.
pub(crate) fn seek(system: &System, steps: usize, runs: Runs, budget: &Budget) -> Vec<Option<Rc<Run>>> {
    let mut search = Bounded::new(&system.sliced(&system.goals), runs, budget);
    let (mut found, meter) = (vec![None; system.goals.len()], &mut Meter::new(budget, SEEKING_WORK));
    loop {
        let open: Vec<usize> = (0..found.len()).filter(|goal| found[*goal].is_none()).collect();
        let is_done = open.is_empty() || search.depth == steps;
        if is_done || search.deepen(&open, meter, |goal, run| found[goal] = Some(run)).is_err() {
            return found;
        }
    }
}

struct Checker<'c> {
    /// No two of its goals are the same gate.
    system: System,
    /// For each of the caller's goals, its number here.
    places: Vec<usize>,
    outcomes: Vec<Option<Outcome>>,
    /// For each goal, whether its run is one to keep.
    is_final: Vec<bool>,
    runs: Runs,
    samples: Vec<Vec<u64>>,
    /// Proved invariants.
    lemmas: Vec<Clause>,
    paused: HashMap<usize, Pdr>,
    budget: &'c Budget,
    client: &'c mut dyn Client,
}

impl<'c> Checker<'c> {
    fn new(system: &System, runs: Runs, budget: &'c Budget, client: &'c mut dyn Client) -> Self {
        let (mut goals, mut numbers) = (Vec::new(), HashMap::new());
        let mut number = |goal: &Gate| {
            *numbers.entry(*goal).or_insert_with(|| {
                goals.push(*goal);
                goals.len() - 1
            })
        };
        let places = system.goals.iter().map(&mut number).collect();
        let system = system.sliced(&goals);
        let simulate::Exploration { runs: found, samples } = simulate::explore(&system, runs == Runs::Any, budget);
        let mut outcomes: Vec<Option<Outcome>> = found.into_iter().map(|run| run.map(Outcome::Reached)).collect();
        for (outcome, _) in outcomes.iter_mut().zip(&system.goals).filter(|(_, goal)| **goal == Gate::FALSE) {
            *outcome = Some(Outcome::Unreachable(Proof::Induction(0)));
        }
        let (is_final, lemmas, paused) = (vec![false; goals.len()], Vec::new(), HashMap::new());
        Self { system, places, outcomes, is_final, runs, samples, lemmas, paused, budget, client }
    }

    fn goals(&self, keep: impl Fn(&Self, usize) -> bool) -> Vec<usize> {
        (0..self.outcomes.len()).filter(|goal| keep(self, *goal)).collect()
    }

    fn is_open(&self, goal: usize) -> bool {
        self.outcomes[goal].is_none()
    }

    fn is_unreached(&self, goal: usize) -> bool {
        matches!(self.outcomes[goal], None | Some(Outcome::Guessed))
    }

    fn is_too_long(&self, goal: usize) -> bool {
        matches!(self.outcomes[goal], Some(Outcome::Reached(_))) && self.runs != Runs::Any && !self.is_final[goal]
    }

    fn report(&mut self) {
        let settled = self.places.iter().filter(|goal| !self.is_open(**goal)).count();
        self.client.progress(settled);
    }

    fn slice(&self, goals: &[usize]) -> System {
        self.system.sliced(&goals.iter().map(|goal| self.system.goals[*goal]).collect::<Vec<_>>())
    }

    /// Merges the latches that are always equal, and proves short clauses about those that the open goals read.
    fn mine(&mut self) {
        self.report();
        let open = self.goals(Self::is_open);
        if open.is_empty() {
            return;
        }
        let samples = std::mem::take(&mut self.samples);
        let numbers = self.system.latches.iter().filter_map(|latch| self.system.number(latch.now));
        let by_number = numbers.zip(samples.iter().map(Vec::as_slice)).collect();
        if let Ok(pairs) = invariants::equal_latches(&self.system, &samples, &mut Meter::new(self.budget, MINING_WORK))
        {
            let merged = self.system.merged(&self.system.goals, &pairs);
            self.system = merged.sliced(&merged.goals);
        }
        let slice = self.slice(&open);
        let (candidates, meter) =
            (invariants::candidates(&slice, &by_number), &mut Meter::new(self.budget, MINING_WORK));
        if let Ok(clauses) = invariants::inductive_subset(&slice, &[], candidates, meter) {
            self.adopt(&slice, clauses, Gate::FALSE).ok();
        }
    }

    /// Makes lemmas of the clauses, if they are an inductive invariant that excludes the goal.
    fn adopt(&mut self, slice: &System, clauses: Vec<Clause>, goal: Gate) -> Result<(), Shortfall> {
        let meter = &mut Meter::new(self.budget, CERTIFYING_WORK);
        let holds = invariants::certify(slice, &self.lemmas, &clauses, goal, meter)?;
        debug_assert!(holds, "an invariant failed its check");
        holds.then(|| self.lemmas.extend(clauses)).ok_or(Shortfall::Replay)
    }

    fn induct(&mut self, (most, work): (usize, u64)) {
        let open = self.goals(Self::is_open);
        if open.is_empty() {
            return;
        }
        let slice = self.slice(&open);
        let proved = |goal: usize, k| self.outcomes[open[goal]] = Some(Outcome::Unreachable(Proof::Induction(k)));
        // What is proved before the work runs out stands.
        induction::refute(&slice, &self.lemmas, most, &mut Meter::new(self.budget, work), proved).ok();
        self.report();
    }

    /// Searches deeper while there is a goal that is `wanted`.
    fn search(&mut self, search: &mut Bounded, (most, work): (usize, u64), wanted: fn(&Self, usize) -> bool) {
        let meter = &mut Meter::new(self.budget, work);
        while search.depth < most && !self.goals(wanted).is_empty() {
            let sought = self.goals(|this, goal| this.is_unreached(goal) || this.is_too_long(goal));
            let found =
                |goal: usize, run| (self.outcomes[goal], self.is_final[goal]) = (Some(Outcome::Reached(run)), true);
            let deepened = search.deepen(&sought, meter, found);
            self.report();
            if deepened.is_err() {
                break;
            }
        }
    }

    /// Shortens the runs that the bounded search did not get to.
    fn drop_steps(&mut self) {
        let meter = &mut Meter::new(self.budget, SEEKING_WORK);
        for goal in self.goals(Self::is_too_long) {
            let slice = self.slice(&[goal]);
            if let Some(Outcome::Reached(run)) = &mut self.outcomes[goal] {
                simulate::drop_steps(&slice, Rc::make_mut(run), meter).ok();
            }
        }
    }

    fn visit_states(&mut self) {
        let mut total = Meter::new(self.budget, 4 * VISITING_WORK);
        for goal in self.goals(Self::is_open) {
            let (slice, meter) = (self.slice(&[goal]), &mut Meter::new(self.budget, VISITING_WORK));
            let granted = meter.left;
            // The constraint may bring in many inputs that the goal has no use for.
            let unconstrained = || System { constraint: Gate::TRUE, ..slice.clone() }.sliced(&slice.goals);
            let answer =
                explicit::search(&slice, meter).or_else(|_| match explicit::search(&unconstrained(), meter)? {
                    Some(run) if !simulate::is_witness(&slice, &run, slice.goals[0]) => Err(Shortfall::Search),
                    answer => Ok(answer),
                });
            if let Ok(run) = answer {
                let outcome = run.map_or(Outcome::Unreachable(Proof::AllStates), |run| Outcome::of_run(&slice, run));
                (self.is_final[goal], self.outcomes[goal]) = (matches!(outcome, Outcome::Reached(_)), Some(outcome));
            }
            if total.spend(granted - meter.left).is_err() {
                break;
            }
        }
    }

    fn ask_client(&mut self) {
        let asked = |goal: &usize| self.places.iter().position(|place| place == goal).expect("each goal was asked for");
        let open = self.goals(Self::is_unreached);
        let refuted = self.goals(|this, goal| matches!(this.outcomes[goal], Some(Outcome::Unreachable(_))));
        let [asked, refuted] = [&open, &refuted].map(|goals| goals.iter().map(asked).collect::<Vec<_>>());
        for (goal, proof) in open.into_iter().zip(self.client.refute(&asked, &refuted)) {
            self.outcomes[goal] = proof.map(Outcome::Unreachable).or(self.outcomes[goal].take());
        }
    }

    fn refine_frames(&mut self, (each, all): (u64, u64)) {
        let mut total = Meter::new(self.budget, all);
        for goal in self.goals(Self::is_open) {
            let meter = &mut Meter::new(self.budget, each);
            let granted = meter.left;
            let mut pdr = self.paused.remove(&goal).unwrap_or_else(|| Pdr::new(self.slice(&[goal]), meter));
            let gate = pdr.system.goals[0];
            self.outcomes[goal] = match pdr.run(&self.lemmas, meter) {
                Ok(Answer::Invariant(clauses)) => {
                    self.adopt(&pdr.system, clauses, gate).ok().map(|()| Outcome::Unreachable(Proof::Invariant))
                }
                Ok(Answer::Reached(run)) => Some(Outcome::of_run(&pdr.system, run)),
                Err(_) => {
                    pdr.pause(meter);
                    self.paused.insert(goal, pdr);
                    None
                }
            };
            self.report();
            if total.spend(granted - meter.left).is_err() {
                break;
            }
        }
    }
}

#[cfg(test)]
mod tests;
