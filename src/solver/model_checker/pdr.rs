//! Property-directed reachability: Bradley's IC3, in the form that Eén, Mishchenko and Brayton gave it.
//!
//! Frame k is a set of clauses that hold in every state that at most k steps reach. States that lead to the goal are
//! excluded frame by frame, until two frames are equal or such a state is the initial one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::solver::{Meter, Solver};
use super::system::{Clause, Run, System};
use crate::solver::{Gate, Lit, Node, Shortfall};

/// The solver is replaced after this many questions, as each leaves a dead variable and perhaps more of the circuit.
const QUESTIONS_PER_SOLVER: usize = 400;

/// Shortening a clause stops after this many literals in a row had to stay.
const FAILED_DROPS: usize = 8;

/// A conjunction of latches and their negations, in ascending order.
type Cube = Vec<Gate>;

pub(super) enum Answer {
    /// Clauses that are inductive beside the lemmas, and exclude the goal.
    Invariant(Vec<Clause>),
    Reached(Run),
}

/// States from which some inputs lead into another such set, or meet the goal.
struct Threat {
    cube: Cube,
    inputs: Vec<bool>,
    leads_to: Option<usize>,
}

/// The search for the one goal of a slice. It can go on after a shortfall.
pub(super) struct Pdr {
    pub system: System,
    next: Vec<Option<Gate>>,
    lemmas: Vec<Clause>,
    /// The cubes that each frame is the last to exclude. Frame 0 is the initial state.
    frames: Vec<Vec<Cube>>,
    solver: Solver,
    /// For each frame, the literal that switches on its clauses and those of the later ones.
    switches: Vec<Lit>,
    questions: usize,
    /// For each latch, how many clauses have needed it.
    activity: Vec<u32>,
    /// For each node, roughly how many latches its value rests on.
    weight: Vec<u32>,
}

impl Pdr {
    pub(super) fn new(system: System, meter: &Meter<'_>) -> Self {
        let next = system.next_by_node();
        let mut weight: Vec<u32> = Vec::with_capacity(next.len());
        for (node, next) in system.circuit.nodes().iter().zip(&next) {
            let own = u32::from(next.is_some());
            weight.push(node.operands().fold(own, |sum, operand| sum.saturating_add(weight[operand.node()])));
        }
        let (solver, activity) = (Solver::new(meter.budget), vec![0; next.len()]);
        let frames = vec![Vec::new(); 2];
        Self { system, next, lemmas: Vec::new(), frames, solver, switches: Vec::new(), questions: 0, activity, weight }
    }

    pub(super) fn run(&mut self, lemmas: &[Clause], meter: &mut Meter<'_>) -> Result<Answer, Shortfall> {
        self.lemmas = self.system.own(lemmas).into_iter().cloned().collect();
        self.renew_solver(meter);
        let goal = self.system.goals[0];
        loop {
            let last = self.frames.len() - 1;
            loop {
                let assumed = [self.switches[last], self.solver.literal(&self.system.circuit, goal)];
                if !self.solver.solve(&assumed, meter)? {
                    break;
                }
                if let Some(run) = self.block(self.threat(&[goal], None), meter)? {
                    return Ok(Answer::Reached(run));
                }
            }
            self.frames.push(Vec::new());
            self.add_switch();
            if let Some(settled) = self.propagate(meter)? {
                let cubes = self.frames[settled..].iter().flatten();
                return Ok(Answer::Invariant(cubes.map(|cube| negation(cube)).collect()));
            }
        }
    }

    /// Frees the solver's memory until the next [`run`](Self::run).
    pub(super) fn pause(&mut self, meter: &Meter<'_>) {
        (self.solver, self.lemmas) = (Solver::new(meter.budget), Vec::new());
    }

    /// Excludes the states from the last frame, or finds a run through them.
    fn block(&mut self, threat: Threat, meter: &mut Meter<'_>) -> Result<Option<Run>, Shortfall> {
        let last = self.frames.len() - 1;
        let mut threats = vec![threat];
        let mut queue = BinaryHeap::from([(Reverse(last), 0)]);
        while let Some((Reverse(frame), at)) = queue.pop() {
            let cube = threats[at].cube.clone();
            if includes_start(&cube) {
                let chain = std::iter::successors(Some(at), |at| threats[*at].leads_to);
                return Ok(Some(chain.map(|at| threats[at].inputs.clone()).collect()));
            }
            let excludes = |frame: &usize| self.frames[*frame].iter().any(|known| is_subset(known, &cube));
            let excluded_up_to = match (frame..=last).rev().find(excludes) {
                Some(frame) => frame,
                None => match self.unreachable_part(&cube, frame, meter)? {
                    Some(part) => self.learn(part, frame, meter)?,
                    None => {
                        let targets: Vec<Gate> = cube.iter().map(|&gate| self.after(gate)).collect();
                        threats.push(self.threat(&targets, Some(at)));
                        queue.extend([(Reverse(frame), at), (Reverse(frame - 1), threats.len() - 1)]);
                        continue;
                    }
                },
            };
            // Pursuing it in later frames finds runs that are longer than the frames are many.
            if excluded_up_to < last {
                queue.push((Reverse(excluded_up_to + 1), at));
            }
        }
        Ok(None)
    }

    /// Widens a cube that the frame can exclude, and excludes it from as many frames as can. Returns the last of them.
    fn learn(&mut self, mut cube: Cube, mut frame: usize, meter: &mut Meter<'_>) -> Result<usize, Shortfall> {
        let mut order = cube.clone();
        order.sort_by_key(|gate| self.activity[gate.node()]);
        let mut failures = 0;
        for gate in order {
            let rest: Cube = cube.iter().copied().filter(|other| *other != gate).collect();
            if rest.len() == cube.len() || includes_start(&rest) {
                continue;
            }
            match self.unreachable_part(&rest, frame, meter)? {
                Some(part) => (cube, failures) = (part, 0),
                None if failures == FAILED_DROPS => break,
                None => failures += 1,
            }
        }
        while frame + 1 < self.frames.len()
            && let Some(part) = self.unreachable_part(&cube, frame + 1, meter)?
        {
            (cube, frame) = (part, frame + 1);
        }
        cube.iter().for_each(|gate| self.activity[gate.node()] += 1);
        self.exclude(cube, frame);
        Ok(frame)
    }

    fn exclude(&mut self, cube: Cube, frame: usize) {
        self.frames[..=frame].iter_mut().for_each(|cubes| cubes.retain(|known| !is_subset(&cube, known)));
        self.solver.add(&self.system.circuit, &negation(&cube), &[!self.switches[frame]]);
        self.frames[frame].push(cube);
    }

    /// Moves each clause to the next frame if it holds there. Returns a frame that then equals the next.
    fn propagate(&mut self, meter: &mut Meter<'_>) -> Result<Option<usize>, Shortfall> {
        for frame in 1..self.frames.len() - 1 {
            for cube in self.frames[frame].clone() {
                if self.frames[frame].contains(&cube)
                    && let Some(part) = self.unreachable_part(&cube, frame + 1, meter)?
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

    /// If no step enters the cube from outside it in the frame before, the part of the cube that shows this.
    /// Otherwise the solver holds such a step.
    fn unreachable_part(
        &mut self,
        cube: &[Gate],
        frame: usize,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Cube>, Shortfall> {
        self.questions += 1;
        if self.questions.is_multiple_of(QUESTIONS_PER_SOLVER) {
            self.renew_solver(meter);
        }
        let mut ordered = cube.to_vec();
        ordered.sort_by_key(|gate| Reverse(self.activity[gate.node()]));
        let mut assumed = vec![self.switches[frame - 1]];
        for &gate in &ordered {
            assumed.push(self.solver.literal(&self.system.circuit, self.after(gate)));
        }
        let outside: Vec<Lit> = cube.iter().map(|&gate| self.solver.literal(&self.system.circuit, !gate)).collect();
        if self.solver.solve_any(&assumed, outside, meter)? {
            return Ok(None);
        }
        let blamed = ordered.iter().zip(&assumed[1..]).filter(|(_, literal)| self.solver.sat.in_unsat_core(**literal));
        let mut part: Cube = blamed.map(|(gate, _)| *gate).collect();
        if includes_start(&part) {
            let started = self.system.started.filter(|started| cube.contains(started));
            part.extend(started.or_else(|| ordered.iter().copied().find(|gate| !gate.is_negated())));
        }
        part.sort_unstable();
        Ok(Some(part))
    }

    /// The inputs of the solution just found, and as few of its latches as keep the targets and the constraint true.
    fn threat(&self, targets: &[Gate], leads_to: Option<usize>) -> Threat {
        let (mut cube, mut seen) = (Cube::new(), vec![false; self.next.len()]);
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
        Threat { cube, inputs: self.solver.inputs(&self.system.circuit), leads_to }
    }

    /// The value of a latch, or of its negation, after the step.
    fn after(&self, gate: Gate) -> Gate {
        self.next[gate.node()].expect("a cube reads latches only").is(!gate.is_negated())
    }

    fn renew_solver(&mut self, meter: &Meter<'_>) {
        (self.solver, self.switches) = (Solver::new(meter.budget), Vec::new());
        (0..self.frames.len()).for_each(|_| self.add_switch());
        let (circuit, solver) = (&self.system.circuit, &mut self.solver);
        solver.add(circuit, &[self.system.constraint], &[]);
        self.lemmas.iter().for_each(|lemma| solver.add(circuit, lemma, &[]));
        self.system.latches.iter().for_each(|latch| solver.add(circuit, &[!latch.now], &[!self.switches[0]]));
        for (cubes, switch) in self.frames.iter().zip(&self.switches) {
            cubes.iter().for_each(|cube| solver.add(circuit, &negation(cube), &[!*switch]));
        }
    }

    fn add_switch(&mut self) {
        let switch = self.solver.sat.fresh();
        if let Some(&before) = self.switches.last() {
            self.solver.sat.add([!before, switch]);
        }
        self.switches.push(switch);
    }
}

fn includes_start(cube: &[Gate]) -> bool {
    cube.iter().all(|gate| gate.is_negated())
}

fn negation(cube: &[Gate]) -> Clause {
    cube.iter().map(|&gate| !gate).collect()
}

fn is_subset(part: &[Gate], whole: &[Gate]) -> bool {
    let mut rest = whole.iter();
    part.len() <= whole.len() && part.iter().all(|gate| rest.find(|other| *other >= gate) == Some(gate))
}
