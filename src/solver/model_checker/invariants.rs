//! Invariants that simulation suggests and induction proves, and the check that every invariant must pass.
//!
//! Equal latches are found by latch correspondence (van Eijk, 1998), and short clauses as in Houdini (Flanagan and
//! Leino, 2001): assume all the candidates, drop those that one step can break, and repeat until none is dropped. What
//! is left holds in every reachable state. `samples` are the values of the latches in states that random simulation
//! reached, 64 states to a word.
//!
//! All latches start false. *Lemmas* are invariants that are proved already. A *monitor* latch only records what some
//! goal needs to know, and is left out of the search.

use hashbrown::HashMap;

use super::simulate::ParallelSimulator;
use super::solver::{Meter, Solver};
use super::system::{Clause, Latch, TransitionSystem};
use crate::solver::{Gate, Lit, Shortfall};
use crate::support::rng::FastRng;

/// Clauses of two latches are sought among this many latches, and this many of them are tried.
const PAIRED_LATCHES: usize = 600;
const CANDIDATES: usize = 20_000;

/// The random steps that follow a counterexample to induction, each of which may rule out more candidates.
const FOLLOWING_STEPS: usize = 4;

/// Pairs of a latch and what it always equals: an earlier latch, or false.
pub(super) fn equal_latches(
    system: &TransitionSystem,
    samples: &[Vec<u64>],
    meter: &mut Meter<'_>,
) -> Result<Vec<(Gate, Gate)>, Shortfall> {
    let never = vec![0; samples.first().map_or(0, Vec::len)];
    // Latches that have not been told apart form a class. Its leader is its first latch, or `None` for the class of the
    // constant false.
    let mut first = HashMap::new();
    first.insert(&never, None);
    let leader = |(at, words)| match system.latches[at] {
        Latch { is_monitor: true, .. } => Some(at),
        _ => *first.entry(words).or_insert(Some(at)),
    };
    let mut leaders: Vec<Option<usize>> = samples.iter().enumerate().map(leader).collect();
    loop {
        let now = |leader: Option<usize>| leader.map_or(Gate::FALSE, |at| system.latches[at].now);
        let followers = || leaders.iter().enumerate().filter(|(at, leader)| **leader != Some(*at));
        let pairs: Vec<(Gate, Gate)> = followers().map(|(at, leader)| (now(Some(at)), now(*leader))).collect();
        // With the pairs merged, most next values are the same gate and need no solver.
        let next: Vec<Gate> = system.latches.iter().map(|latch| latch.next).collect();
        let mut merged = system.merged(&next, &pairs);
        meter.spend(system.circuit.nodes().len() as u64)?;
        let mut solver = Solver::new(meter.budget);
        solver.add(&merged.circuit, &[merged.constraint], &[]);
        let mut is_stable = true;
        loop {
            let next = |leader: Option<usize>| leader.map_or(Gate::FALSE, |at| merged.goals[at]);
            let mut differences = Vec::new();
            for (at, leader) in leaders.iter().enumerate() {
                let differs = merged.circuit.xor(next(Some(at)), next(*leader));
                differences.push(solver.literal(&merged.circuit, differs));
            }
            if !solver.solve_any(&[], differences.iter().copied(), meter)? {
                break;
            }
            is_stable = false;
            let mut split = HashMap::new();
            for (at, leader) in leaders.iter_mut().enumerate().filter(|(at, _)| solver.sat.value(differences[*at])) {
                *leader = Some(*split.entry(*leader).or_insert(at));
            }
        }
        if is_stable {
            let clauses = pairs.iter().flat_map(|&(latch, kept)| match kept {
                Gate::FALSE => vec![vec![!latch]],
                _ => vec![vec![!latch, kept], vec![latch, !kept]],
            });
            let holds = certify(system, &[], &clauses.collect::<Vec<_>>(), Gate::FALSE, meter)?;
            debug_assert!(holds, "equal latches failed their check");
            return holds.then_some(pairs).ok_or(Shortfall::Replay);
        }
    }
}

/// Clauses of one or two latches that hold in the initial state and in all the samples, which are by input number.
pub(super) fn candidates(system: &TransitionSystem, samples: &HashMap<usize, &[u64]>) -> Vec<Clause> {
    let words = |gate: Gate| {
        let sign = u64::from(gate.is_negated()).wrapping_neg();
        system
            .number(gate)
            .and_then(|number| samples.get(&number))
            .into_iter()
            .flat_map(|it| *it)
            .map(move |it| it ^ sign)
    };
    // All latches start false, so a clause with no negated latch fails in the initial state. It may still hold from
    // then on, and so gets the further literal "this is the first step".
    let unless_first = system.started.map_or(Vec::new(), |started| words(!started).collect());
    let guarded = |mut clause: Clause| {
        let mut held: Box<dyn Iterator<Item = u64>> = match clause[..] {
            [a, b] => Box::new(words(a).zip(words(b)).map(|(a, b)| a | b)),
            _ => Box::new(words(clause[0])),
        };
        if clause.iter().any(|gate| gate.is_negated()) {
            return held.all(|word| word == !0).then_some(clause);
        }
        clause.push(!system.started?);
        held.zip(&unless_first).all(|(word, first)| word | first == !0).then_some(clause)
    };
    let mut clauses = Vec::new();
    let mut varying = Vec::new();
    for latch in system.latches.iter().filter(|it| !it.is_monitor && Some(it.now) != system.started).map(|it| it.now) {
        match guarded(vec![!latch]).or_else(|| guarded(vec![latch])) {
            Some(clause) => clauses.push(clause),
            None => varying.push(latch),
        }
    }
    varying.truncate(PAIRED_LATCHES);
    for (at, &a) in varying.iter().enumerate() {
        for &b in &varying[..at] {
            clauses.extend([[a, b], [a, !b], [!a, b], [!a, !b]].into_iter().filter_map(|pair| guarded(pair.into())));
        }
    }
    clauses.truncate(CANDIDATES);
    clauses
}

/// The largest subset of the clauses that is inductive relative to the lemmas. Each must hold in the initial state.
pub(super) fn inductive_subset(
    system: &TransitionSystem,
    lemmas: &[Clause],
    mut clauses: Vec<Clause>,
    meter: &mut Meter<'_>,
) -> Result<Vec<Clause>, Shortfall> {
    let mut lanes = ParallelSimulator::new(system);
    let mut rng = FastRng::fast(0);
    loop {
        let mut step = InductionStep::new(system, lemmas, &clauses, meter);
        let mut open: Vec<(Clause, Lit)> = clauses.iter().map(|it| (it.clone(), step.breaks(it))).collect();
        while step.solver.solve_any(&[], open.iter().map(|(_, broken)| *broken), meter)? {
            // The solution is a counterexample to induction. Its state satisfies every candidate, so the final
            // invariant holds there and in all states that follow. Simulating on from it drops more candidates without
            // the solver.
            let inputs = step.solver.inputs(&system.circuit);
            for (node, value) in (1..).zip(inputs) {
                lanes.set(node, u64::from(value).wrapping_neg());
            }
            for following in 0..FOLLOWING_STEPS {
                for node in lanes.free.clone() {
                    let changes = rng.next_u64() & if following == 0 { rng.next_u64() & !1 } else { !0 };
                    lanes.set(node, lanes.get(Gate::of_node(node)) ^ changes);
                }
                let taken = lanes.evaluate();
                lanes.advance(taken);
                open.retain(|(clause, _)| clause.iter().fold(0, |held, gate| held | lanes.get(*gate)) == !0);
            }
            meter.spend((system.circuit.nodes().len() + open.len()) as u64 / 4)?;
        }
        if open.len() == clauses.len() {
            return Ok(clauses);
        }
        clauses = open.into_iter().map(|(clause, _)| clause).collect();
    }
}

/// Whether the clauses hold at the start, are kept by every step, and exclude the goal, given the lemmas. It has a
/// solver of its own, so that a fault in the search for the clauses cannot become a proof.
pub(super) fn certify(
    system: &TransitionSystem,
    lemmas: &[Clause],
    clauses: &[Clause],
    goal: Gate,
    meter: &mut Meter<'_>,
) -> Result<bool, Shortfall> {
    let mut step = InductionStep::new(system, lemmas, clauses, meter);
    let mut failures: Vec<Lit> = clauses.iter().map(|clause| step.breaks(clause)).collect();
    failures.push(step.solver.literal(&system.circuit, goal));
    let hold_at_start = clauses.iter().all(|clause| clause.iter().any(|gate| gate.is_negated()));
    Ok(hold_at_start && !step.solver.solve_any(&[], failures, meter)?)
}

/// A SAT solver that holds one step from any state in which the lemmas and some further clauses hold.
struct InductionStep<'s> {
    system: &'s TransitionSystem,
    /// For each node that is a latch, its next-state function.
    next: Vec<Option<Gate>>,
    solver: Solver,
}

impl<'s> InductionStep<'s> {
    fn new(system: &'s TransitionSystem, lemmas: &[Clause], clauses: &[Clause], meter: &Meter<'_>) -> Self {
        let mut solver = Solver::new(meter.budget);
        solver.add(&system.circuit, &[system.constraint], &[]);
        for clause in system.applicable(lemmas).into_iter().chain(clauses) {
            solver.add(&system.circuit, clause, &[]);
        }
        Self { system, next: system.next_by_node(), solver }
    }

    /// A literal that is true only if the clause is false after the step.
    fn breaks(&mut self, clause: &[Gate]) -> Lit {
        let broken = self.solver.sat.fresh();
        for gate in clause {
            let next = self.next[gate.node()].expect("a clause reads latches only");
            self.solver.add(&self.system.circuit, &[next.is(gate.is_negated())], &[!broken]);
        }
        broken
    }
}
