//! A portfolio of model checking methods, run in rounds on all the goals of one system.
//!
//! Random simulation shows which goals need no proof. k-induction over mined invariants refutes most of the others. BMC
//! and IC3 then take turns on the rest, with more work in each round. Every limit counts work and not time, so the
//! outcomes are the same on any machine.
//!
//! A *goal* is a gate to be made true, or *refuted* by a proof that it never is. A *run* has the inputs of each step
//! from the initial state. It is *concrete* if it uses no *abstract* input, which stands for a value that the circuit
//! cannot compute. A *slice* is the cone of influence of some goals.

use std::rc::Rc;

use hashbrown::HashMap;

use super::bmc::Bmc;
use super::outcome::{Outcome, Proof, Runs};
use super::pdr::{Answer, Pdr};
use super::solver::Meter;
use super::system::{Clause, Run, TransitionSystem};
use super::{explicit, induction, invariants, simulate};
use crate::solver::{Budget, Gate, Shortfall};

/// The work for finding equal latches, and again for finding short invariant clauses. A unit of work is about one
/// propagation in the SAT solver.
const MINING_WORK: u64 = 40_000_000;
/// The work for checking one invariant in a fresh solver.
pub(super) const CERTIFYING_WORK: u64 = 200_000_000;

/// The work for the explicit search of one goal's states. All goals together get four times as much.
pub(super) const VISITING_WORK: u64 = 4_000_000;

/// The work for a search that only improves on runs at hand, and so decides no verdict.
const SEEKING_WORK: u64 = 30_000_000;

/// The work for finding shortest runs to goals that are known to be reachable.
const SHORTENING_WORK: u64 = 100_000_000;

/// How many steps a method may unroll, and how much work it may do.
#[derive(Clone, Copy)]
struct DepthLimit {
    depth: usize,
    work: u64,
}

#[derive(Clone, Copy)]
struct PdrLimit {
    per_goal: u64,
    total: u64,
}

/// The limits on one turn of each method.
struct Round {
    induction: DepthLimit,
    bmc: DepthLimit,
    pdr: PdrLimit,
}

const FIRST_ROUND: Round = Round {
    induction: DepthLimit { depth: 1, work: 30_000_000 },
    bmc: DepthLimit { depth: 8, work: 40_000_000 },
    pdr: PdrLimit { per_goal: 1_000_000, total: 200_000_000 },
};

const ROUNDS: [Round; 3] = [
    FIRST_ROUND,
    Round {
        induction: DepthLimit { depth: 4, work: 10_000_000 },
        bmc: DepthLimit { depth: 64, work: 40_000_000 },
        pdr: PdrLimit { per_goal: 10_000_000, total: 200_000_000 },
    },
    Round {
        induction: DepthLimit { depth: 24, work: 30_000_000 },
        bmc: DepthLimit { depth: 1024, work: 100_000_000 },
        pdr: PdrLimit { per_goal: 100_000_000, total: 300_000_000 },
    },
];

/// The rounds for `Runs::Separate`. That serves experiments, which need tests and can do without the hardest proofs.
const BRIEF_ROUNDS: [Round; 2] = [
    Round { pdr: PdrLimit { per_goal: 1_000_000, total: 60_000_000 }, ..FIRST_ROUND },
    Round {
        induction: DepthLimit { depth: 4, work: 10_000_000 },
        bmc: DepthLimit { depth: 256, work: 40_000_000 },
        pdr: PdrLimit { per_goal: 5_000_000, total: 40_000_000 },
    },
];

/// The outcome for the slice's one goal, given a run to it that may use abstract inputs.
fn outcome_of(slice: &TransitionSystem, run: Run) -> Outcome {
    if simulate::is_witness(slice, &run, slice.goals[0]) {
        Outcome::Reached(run.into())
    } else {
        Outcome::MaybeSpurious
    }
}

/// The caller's hooks into a check: it hears of progress, and can add proofs from a method of its own. Goals are
/// numbered as in the system that it gave.
pub(crate) trait Client {
    /// Hears how many of the goals have been settled.
    fn progress(&mut self, _settled: usize) {}

    /// Gives a proof or `None` for each of the `open` goals, which the quick methods have left. It may assume that the
    /// `refuted` goals are never true.
    fn refute(&mut self, open: &[usize], _refuted: &[usize]) -> Vec<Option<Proof>> {
        vec![None; open.len()]
    }
}

impl Client for () {}

/// The outcome for each of the system's goals.
pub(crate) fn check(system: &TransitionSystem, runs: Runs, budget: &Budget, client: &mut dyn Client) -> Vec<Outcome> {
    let mut checker = Checker::new(system, runs, budget, client);
    checker.mine_invariants();
    let mut bmc = Bmc::new(&checker.system, runs, budget);
    let is_brief = runs == Runs::Separate;
    let (first, later) = if is_brief { (&BRIEF_ROUNDS[0], &BRIEF_ROUNDS[1..]) } else { (&ROUNDS[0], &ROUNDS[1..]) };
    checker.run_induction(first.induction);
    checker.run_bmc(&mut bmc, first.bmc, Checker::is_unreached);
    checker.run_pdr(first.pdr);
    checker.run_explicit();
    // What is still open is more often unreachable than deep, so proofs now go first.
    for (number, round) in later.iter().enumerate() {
        checker.run_induction(round.induction);
        checker.run_pdr(round.pdr);
        if number == 0 && !is_brief {
            checker.ask_client();
        }
        checker.run_bmc(&mut bmc, round.bmc, Checker::is_open);
    }
    checker.run_bmc(&mut bmc, DepthLimit { depth: usize::MAX, work: SHORTENING_WORK }, Checker::is_too_long);
    checker.drop_steps();
    let shortfall = budget.check().err().unwrap_or(Shortfall::Search);
    let open = Outcome::Open { shortfall, steps: bmc.depth };
    checker.positions.iter().map(|&goal| checker.outcomes[goal].clone().unwrap_or_else(|| open.clone())).collect()
}

/// Shortest runs of at most `steps` steps, for as many of the goals as a bounded search finds. It proves nothing.
pub(crate) fn seek(system: &TransitionSystem, steps: usize, runs: Runs, budget: &Budget) -> Vec<Option<Rc<Run>>> {
    let mut bmc = Bmc::new(&system.cone_of_influence(&system.goals), runs, budget);
    let mut found = vec![None; system.goals.len()];
    let meter = &mut Meter::new(budget, SEEKING_WORK);
    loop {
        let open: Vec<usize> = (0..found.len()).filter(|goal| found[*goal].is_none()).collect();
        let is_done = open.is_empty() || bmc.depth == steps;
        if is_done || bmc.deepen(&open, meter, |goal, run| found[goal] = Some(run)).is_err() {
            return found;
        }
    }
}

struct Checker<'c> {
    /// No two of its goals are the same gate.
    system: TransitionSystem,
    /// For each of the caller's goals, its position in `system.goals`.
    positions: Vec<usize>,
    /// For each goal, `None` while it is open.
    outcomes: Vec<Option<Outcome>>,
    /// For each goal, whether its run came from BMC or the explicit search, and so needs no shortening.
    is_final: Vec<bool>,
    runs: Runs,
    /// For each latch, its values in the states that random simulation reached.
    samples: Vec<Vec<u64>>,
    /// Clauses that are proved to hold in every reachable state.
    lemmas: Vec<Clause>,
    /// The IC3 searches that ran out of work, by goal. The next round goes on from their frames.
    paused: HashMap<usize, Pdr>,
    budget: &'c Budget,
    client: &'c mut dyn Client,
}

impl<'c> Checker<'c> {
    /// Merges equal goals, and settles those that random simulation reaches.
    fn new(system: &TransitionSystem, runs: Runs, budget: &'c Budget, client: &'c mut dyn Client) -> Self {
        let mut goals = Vec::new();
        let mut numbers = HashMap::new();
        let mut number = |goal: &Gate| {
            *numbers.entry(*goal).or_insert_with(|| {
                goals.push(*goal);
                goals.len() - 1
            })
        };
        let positions = system.goals.iter().map(&mut number).collect();
        let system = system.cone_of_influence(&goals);
        let simulate::Exploration { runs: found, samples } = simulate::explore(&system, runs == Runs::Any, budget);
        let mut outcomes: Vec<Option<Outcome>> = found.into_iter().map(|run| run.map(Outcome::Reached)).collect();
        for (outcome, _) in outcomes.iter_mut().zip(&system.goals).filter(|(_, goal)| **goal == Gate::FALSE) {
            *outcome = Some(Outcome::Unreachable(Proof::Induction(0)));
        }
        let is_final = vec![false; goals.len()];

        Self {
            system,
            positions,
            outcomes,
            is_final,
            runs,
            samples,
            lemmas: Vec::new(),
            paused: HashMap::new(),
            budget,
            client,
        }
    }

    fn goals(&self, keep: impl Fn(&Self, usize) -> bool) -> Vec<usize> {
        (0..self.outcomes.len()).filter(|goal| keep(self, *goal)).collect()
    }

    fn is_open(&self, goal: usize) -> bool {
        self.outcomes[goal].is_none()
    }

    /// Whether the goal has neither a proof nor a concrete run.
    fn is_unreached(&self, goal: usize) -> bool {
        matches!(self.outcomes[goal], None | Some(Outcome::MaybeSpurious))
    }

    /// Whether the goal has a run, but the caller wants a shortest one and this may not be.
    fn is_too_long(&self, goal: usize) -> bool {
        matches!(self.outcomes[goal], Some(Outcome::Reached(_))) && self.runs != Runs::Any && !self.is_final[goal]
    }

    fn report(&mut self) {
        let settled = self.positions.iter().filter(|goal| !self.is_open(**goal)).count();
        self.client.progress(settled);
    }

    /// The cone of influence of these goals, which become its goals in this order.
    fn slice(&self, goals: &[usize]) -> TransitionSystem {
        self.system.cone_of_influence(&goals.iter().map(|goal| self.system.goals[*goal]).collect::<Vec<_>>())
    }

    /// Merges the latches that are always equal, and proves short clauses about those that the open goals read.
    fn mine_invariants(&mut self) {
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
            self.system = merged.cone_of_influence(&merged.goals);
        }
        let slice = self.slice(&open);
        let candidates = invariants::candidates(&slice, &by_number);
        let meter = &mut Meter::new(self.budget, MINING_WORK);
        if let Ok(clauses) = invariants::inductive_subset(&slice, &[], candidates, meter) {
            self.adopt(&slice, clauses, Gate::FALSE).ok();
        }
    }

    /// Makes lemmas of the clauses, if they are an inductive invariant that excludes the goal.
    fn adopt(&mut self, slice: &TransitionSystem, clauses: Vec<Clause>, goal: Gate) -> Result<(), Shortfall> {
        let meter = &mut Meter::new(self.budget, CERTIFYING_WORK);
        let holds = invariants::certify(slice, &self.lemmas, &clauses, goal, meter)?;
        debug_assert!(holds, "an invariant failed its check");
        holds.then(|| self.lemmas.extend(clauses)).ok_or(Shortfall::Replay)
    }

    fn run_induction(&mut self, DepthLimit { depth, work }: DepthLimit) {
        let open = self.goals(Self::is_open);
        if open.is_empty() {
            return;
        }
        let slice = self.slice(&open);
        let proved = |goal: usize, k| self.outcomes[open[goal]] = Some(Outcome::Unreachable(Proof::Induction(k)));
        // What is proved before the work runs out stands.
        induction::refute(&slice, &self.lemmas, depth, &mut Meter::new(self.budget, work), proved).ok();
        self.report();
    }

    /// Deepens BMC while some goal is `wanted`. Each depth is also searched for all other goals that lack a shortest
    /// run.
    fn run_bmc(&mut self, bmc: &mut Bmc, DepthLimit { depth, work }: DepthLimit, wanted: fn(&Self, usize) -> bool) {
        let meter = &mut Meter::new(self.budget, work);
        while bmc.depth < depth && !self.goals(wanted).is_empty() {
            let sought = self.goals(|this, goal| this.is_unreached(goal) || this.is_too_long(goal));
            let found = |goal: usize, run| {
                self.outcomes[goal] = Some(Outcome::Reached(run));
                self.is_final[goal] = true;
            };
            let deepened = bmc.deepen(&sought, meter, found);
            self.report();
            if deepened.is_err() {
                break;
            }
        }
    }

    /// Shortens the runs that lie deeper than BMC got, by deleting steps from them.
    fn drop_steps(&mut self) {
        let meter = &mut Meter::new(self.budget, SEEKING_WORK);
        for goal in self.goals(Self::is_too_long) {
            let slice = self.slice(&[goal]);
            if let Some(Outcome::Reached(run)) = &mut self.outcomes[goal] {
                simulate::drop_steps(&slice, Rc::make_mut(run), meter).ok();
            }
        }
    }

    /// Tries the explicit search on each open goal.
    fn run_explicit(&mut self) {
        let mut total = Meter::new(self.budget, 4 * VISITING_WORK);
        for goal in self.goals(Self::is_open) {
            let slice = self.slice(&[goal]);
            let meter = &mut Meter::new(self.budget, VISITING_WORK);
            let granted = meter.left;
            // The constraint may bring in too many inputs that the goal has no use for. Dropping it only adds runs, so
            // a proof without it stands, and a run counts if it happens to keep the constraint.
            let unconstrained =
                || TransitionSystem { constraint: Gate::TRUE, ..slice.clone() }.cone_of_influence(&slice.goals);
            let answer =
                explicit::search(&slice, meter).or_else(|_| match explicit::search(&unconstrained(), meter)? {
                    Some(run) if !simulate::is_witness(&slice, &run, slice.goals[0]) => Err(Shortfall::Search),
                    answer => Ok(answer),
                });
            if let Ok(run) = answer {
                let outcome = run.map_or(Outcome::Unreachable(Proof::AllStates), |run| outcome_of(&slice, run));
                self.is_final[goal] = matches!(outcome, Outcome::Reached(_));
                self.outcomes[goal] = Some(outcome);
            }
            if total.spend(granted - meter.left).is_err() {
                break;
            }
        }
    }

    fn ask_client(&mut self) {
        let asked = |goal: &usize| self.positions.iter().position(|it| it == goal).expect("each goal was asked for");
        let open = self.goals(Self::is_unreached);
        let refuted = self.goals(|this, goal| matches!(this.outcomes[goal], Some(Outcome::Unreachable(_))));
        let [asked, refuted] = [&open, &refuted].map(|goals| goals.iter().map(asked).collect::<Vec<_>>());
        for (goal, proof) in open.into_iter().zip(self.client.refute(&asked, &refuted)) {
            self.outcomes[goal] = proof.map(Outcome::Unreachable).or(self.outcomes[goal].take());
        }
    }

    /// Gives each open goal a turn of IC3. An invariant that it finds becomes lemmas for the later goals.
    fn run_pdr(&mut self, limit: PdrLimit) {
        let mut total = Meter::new(self.budget, limit.total);
        for goal in self.goals(Self::is_open) {
            let meter = &mut Meter::new(self.budget, limit.per_goal);
            let granted = meter.left;
            let mut pdr = self.paused.remove(&goal).unwrap_or_else(|| Pdr::new(self.slice(&[goal]), meter));
            let gate = pdr.system.goals[0];
            self.outcomes[goal] = match pdr.run(&self.lemmas, meter) {
                Ok(Answer::Invariant(clauses)) => {
                    self.adopt(&pdr.system, clauses, gate).ok().map(|()| Outcome::Unreachable(Proof::Invariant))
                }
                Ok(Answer::Reached(run)) => Some(outcome_of(&pdr.system, run)),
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
