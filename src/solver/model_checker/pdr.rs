//! IC3 (Bradley, 2011), in the form of property-directed reachability (Eén, Mishchenko and Brayton, 2011).
//!
//! The *goal* is the gate that marks the bad states. IC3 gives an inductive invariant that excludes the goal, or a run
//! to the goal, which need not be a shortest one. Frame k is a set of clauses that hold in every state that at most k
//! steps reach. States that lead to the goal are blocked frame by frame, until two frames are equal or such a state is
//! the initial one, in which all latches are false.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::solver::{Meter, Solver};
use super::system::{Clause, Run, TransitionSystem};
use crate::solver::{Gate, Lit, Node, Shortfall};

/// The solver is replaced after this many queries, since each leaves a dead activation literal and perhaps more of the
/// circuit in it.
const QUERIES_PER_SOLVER: usize = 400;

/// Generalising a cube stops after this many literals in a row could not be dropped.
const FAILED_DROPS: usize = 8;

/// A conjunction of latches and their negations, in ascending order.
type Cube = Vec<Gate>;

pub(super) enum Answer {
    /// Clauses that are inductive relative to the lemmas, and exclude the goal.
    Invariant(Vec<Clause>),
    Reached(Run),
}

/// A set of states that lead to the goal, and so must be blocked or traced back to the initial state.
struct ProofObligation {
    cube: Cube,
    /// With these, every state of the cube steps into the cube of `successor`, or meets the goal if there is none.
    inputs: Vec<bool>,
    successor: Option<usize>,
}

/// The search for the one goal of a system. After a shortfall it can go on from the frames that it has.
pub(super) struct Pdr {
    pub system: TransitionSystem,
    /// For each node that is a latch, its next-state function.
    next: Vec<Option<Gate>>,
    lemmas: Vec<Clause>,
    /// The blocked cubes, each in the last frame that blocks it. So the clauses of frame k are the negations of the
    /// cubes in `frames[k..]`. Frame 0 is the initial state.
    frames: Vec<Vec<Cube>>,
    solver: Solver,
    /// For each frame, the assumption that turns on its clauses. It implies that of the next frame.
    activation_literals: Vec<Lit>,
    queries: usize,
    /// By node, how many blocked cubes have had the latch. Rarely used latches are dropped from a cube first.
    activity: Vec<u32>,
    /// By node, roughly how many latches its value depends on. Lifting prefers the operand with fewer.
    weight: Vec<u32>,
}

impl Pdr {
    pub(super) fn new(system: TransitionSystem, meter: &Meter<'_>) -> Self {
        let next = system.next_by_node();
        let mut weight: Vec<u32> = Vec::with_capacity(next.len());
        for (node, next) in system.circuit.nodes().iter().zip(&next) {
            let applicable = u32::from(next.is_some());
            weight.push(node.operands().fold(applicable, |sum, operand| sum.saturating_add(weight[operand.node()])));
        }
        let solver = Solver::new(meter.budget);
        let activity = vec![0; next.len()];
        let frames = vec![Vec::new(); 2];
        Self {
            system,
            next,
            lemmas: Vec::new(),
            frames,
            solver,
            activation_literals: Vec::new(),
            queries: 0,
            activity,
            weight,
        }
    }

    /// Searches until it has an answer or the meter runs out. The `lemmas` are invariants that all frames may assume.
    pub(super) fn run(&mut self, lemmas: &[Clause], meter: &mut Meter<'_>) -> Result<Answer, Shortfall> {
        self.lemmas = self.system.applicable(lemmas).into_iter().cloned().collect();
        self.renew_solver(meter);
        let goal = self.system.goals[0];
        loop {
            let last = self.frames.len() - 1;
            loop {
                let assumed = [self.activation_literals[last], self.solver.literal(&self.system.circuit, goal)];
                if !self.solver.solve(&assumed, meter)? {
                    break;
                }
                if let Some(run) = self.block(self.lift(&[goal], None), meter)? {
                    return Ok(Answer::Reached(run));
                }
            }
            self.frames.push(Vec::new());
            self.add_activation_literal();
            if let Some(settled) = self.propagate(meter)? {
                let cubes = self.frames[settled..].iter().flatten();
                return Ok(Answer::Invariant(cubes.map(|cube| negation(cube)).collect()));
            }
        }
    }

    /// Frees the solver's memory until the next [`run`](Self::run).
    pub(super) fn pause(&mut self, meter: &Meter<'_>) {
        self.solver = Solver::new(meter.budget);
        self.lemmas = Vec::new();
    }

    /// Blocks the obligation's cube in the last frame, or else returns a run from the initial state through it.
    fn block(&mut self, obligation: ProofObligation, meter: &mut Meter<'_>) -> Result<Option<Run>, Shortfall> {
        let last = self.frames.len() - 1;
        let mut obligations = vec![obligation];
        let mut queue = BinaryHeap::from([(Reverse(last), 0)]);
        while let Some((Reverse(frame), at)) = queue.pop() {
            let cube = obligations[at].cube.clone();
            if includes_initial_state(&cube) {
                let chain = std::iter::successors(Some(at), |at| obligations[*at].successor);
                return Ok(Some(chain.map(|at| obligations[at].inputs.clone()).collect()));
            }
            let excludes = |frame: &usize| self.frames[*frame].iter().any(|known| is_subset(known, &cube));
            let excluded_up_to = match (frame..=last).rev().find(excludes) {
                Some(frame) => frame,
                None => match self.relative_induction(&cube, frame, meter)? {
                    Some(part) => self.generalise(part, frame, meter)?,
                    None => {
                        let targets: Vec<Gate> = cube.iter().map(|&gate| self.after(gate)).collect();
                        obligations.push(self.lift(&targets, Some(at)));
                        queue.extend([(Reverse(frame), at), (Reverse(frame - 1), obligations.len() - 1)]);
                        continue;
                    }
                },
            };
            // Blocking it in later frames too finds runs that have more steps than there are frames.
            if excluded_up_to < last {
                queue.push((Reverse(excluded_up_to + 1), at));
            }
        }
        Ok(None)
    }

    /// Drops literals from a cube that can be blocked in the frame, and blocks it as far forward as it can. Returns
    /// that frame.
    fn generalise(&mut self, mut cube: Cube, mut frame: usize, meter: &mut Meter<'_>) -> Result<usize, Shortfall> {
        let mut order = cube.clone();
        order.sort_by_key(|gate| self.activity[gate.node()]);
        let mut failures = 0;
        for gate in order {
            let rest: Cube = cube.iter().copied().filter(|other| *other != gate).collect();
            if rest.len() == cube.len() || includes_initial_state(&rest) {
                continue;
            }
            match self.relative_induction(&rest, frame, meter)? {
                Some(part) => (cube, failures) = (part, 0),
                None if failures == FAILED_DROPS => break,
                None => failures += 1,
            }
        }
        while frame + 1 < self.frames.len()
            && let Some(part) = self.relative_induction(&cube, frame + 1, meter)?
        {
            cube = part;
            frame += 1;
        }
        for gate in &cube {
            self.activity[gate.node()] += 1;
        }
        self.exclude(cube, frame);
        Ok(frame)
    }

    fn exclude(&mut self, cube: Cube, frame: usize) {
        for cubes in self.frames[..=frame].iter_mut() {
            cubes.retain(|known| !is_subset(&cube, known));
        }
        self.solver.add(&self.system.circuit, &negation(&cube), &[!self.activation_literals[frame]]);
        self.frames[frame].push(cube);
    }

    /// Moves each clause to the next frame if it holds there. Returns a frame that then equals the next.
    fn propagate(&mut self, meter: &mut Meter<'_>) -> Result<Option<usize>, Shortfall> {
        for frame in 1..self.frames.len() - 1 {
            for cube in self.frames[frame].clone() {
                if self.frames[frame].contains(&cube)
                    && let Some(part) = self.relative_induction(&cube, frame + 1, meter)?
                {
                    self.exclude(part, frame + 1);
                }
            }
            if self.frames[frame].is_empty() {
                return Ok(Some(frame));
            }
        }
        Ok(None)
    }

    /// The query of relative induction: can a state of the frame before, outside the cube, step into the cube? If not,
    /// it returns the literals of the cube that are in the unsat core, which still exclude the initial state. If so, it
    /// returns `None`, and the solver holds such a step.
    fn relative_induction(
        &mut self,
        cube: &[Gate],
        frame: usize,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Cube>, Shortfall> {
        self.queries += 1;
        if self.queries.is_multiple_of(QUERIES_PER_SOLVER) {
            self.renew_solver(meter);
        }
        let mut ordered = cube.to_vec();
        ordered.sort_by_key(|gate| Reverse(self.activity[gate.node()]));
        let mut assumed = vec![self.activation_literals[frame - 1]];
        for &gate in &ordered {
            assumed.push(self.solver.literal(&self.system.circuit, self.after(gate)));
        }
        let outside: Vec<Lit> = cube.iter().map(|&gate| self.solver.literal(&self.system.circuit, !gate)).collect();
        if self.solver.solve_any(&assumed, outside, meter)? {
            return Ok(None);
        }
        let in_core = ordered.iter().zip(&assumed[1..]).filter(|(_, literal)| self.solver.sat.in_unsat_core(**literal));
        let mut part: Cube = in_core.map(|(gate, _)| *gate).collect();
        if includes_initial_state(&part) {
            let started = self.system.started.filter(|started| cube.contains(started));
            part.extend(started.or_else(|| ordered.iter().copied().find(|gate| !gate.is_negated())));
        }
        part.sort_unstable();
        Ok(Some(part))
    }

    /// Lifts the solver's solution to a cube: it keeps the inputs, and only those latches that are needed to justify
    /// the `targets` and the constraint.
    fn lift(&self, targets: &[Gate], successor: Option<usize>) -> ProofObligation {
        let mut cube = Cube::new();
        let mut seen = vec![false; self.next.len()];
        let mut pending: Vec<Gate> = targets.iter().copied().chain([self.system.constraint]).collect();
        while let Some(gate) = pending.pop() {
            let index = gate.node();
            if self.weight[index] == 0 || std::mem::replace(&mut seen[index], true) {
                continue;
            }
            debug_assert!(self.solver.has_seen(gate));
            let value = |gate| self.solver.value(gate);
            let cost = |gate: &Gate| if seen[gate.node()] { 0 } else { self.weight[gate.node()] };
            match self.system.circuit.nodes()[index] {
                Node::Input(_) => cube.push(gate.is(value(gate))),
                Node::And(a, b) if !value(a) || !value(b) => {
                    pending.extend([a, b].into_iter().filter(|operand| !value(*operand)).min_by_key(cost));
                }
                Node::Mux(selector, a, b) => {
                    let (chosen, other) = if value(selector) { (a, b) } else { (b, a) };
                    let needs_no_selector = value(a) == value(b) && cost(&other) < cost(&selector);
                    pending.extend([chosen, if needs_no_selector { other } else { selector }]);
                }
                node => pending.extend(node.operands()),
            }
        }
        cube.sort_unstable();
        ProofObligation { cube, inputs: self.solver.inputs(&self.system.circuit), successor }
    }

    /// The value of a latch, or of its negation, after the step.
    fn after(&self, gate: Gate) -> Gate {
        self.next[gate.node()].expect("a cube reads latches only").is(!gate.is_negated())
    }

    fn renew_solver(&mut self, meter: &Meter<'_>) {
        self.solver = Solver::new(meter.budget);
        self.activation_literals = Vec::new();
        for _ in 0..self.frames.len() {
            self.add_activation_literal();
        }
        let circuit = &self.system.circuit;
        let solver = &mut self.solver;
        solver.add(circuit, &[self.system.constraint], &[]);
        for lemma in &self.lemmas {
            solver.add(circuit, lemma, &[]);
        }
        for latch in &self.system.latches {
            solver.add(circuit, &[!latch.now], &[!self.activation_literals[0]]);
        }
        for (cubes, activation) in self.frames.iter().zip(&self.activation_literals) {
            for cube in cubes {
                solver.add(circuit, &negation(cube), &[!*activation]);
            }
        }
    }

    fn add_activation_literal(&mut self) {
        let activation = self.solver.sat.fresh();
        if let Some(&before) = self.activation_literals.last() {
            self.solver.sat.add([!before, activation]);
        }
        self.activation_literals.push(activation);
    }
}

fn includes_initial_state(cube: &[Gate]) -> bool {
    cube.iter().all(|gate| gate.is_negated())
}

fn negation(cube: &[Gate]) -> Clause {
    cube.iter().map(|&gate| !gate).collect()
}

fn is_subset(part: &[Gate], whole: &[Gate]) -> bool {
    let mut rest = whole.iter();
    part.len() <= whole.len() && part.iter().all(|gate| rest.find(|other| *other >= gate) == Some(gate))
}
