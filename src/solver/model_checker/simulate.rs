//! Bit-parallel simulation: each node's value is a word, whose 64 bits, or *lanes*, belong to 64 independent runs.
//!
//! [`explore`] simulates random runs, which reach the easy goals and give the samples that invariants are mined from.
//! [`is_witness`] replays one run. Every system here must be a cone of influence, in which input `n` is node `n + 1`.
//!
//! A *goal* is a gate to be made true. An *abstract* input stands for a value that the circuit cannot compute, so a
//! step that uses one is not taken. A *prophecy* is an input that is best set to what some gate will be at the next
//! step.

use std::rc::Rc;

use super::solver::{GATES_PER_WORK, Meter};
use super::system::{Run, TransitionSystem};
use crate::solver::{Budget, Gate, Node, Shortfall};
use crate::support::rng::FastRng;

/// One exploration evaluates at most this many gates, and takes at most `STEPS` steps.
const GATES: u64 = 40_000_000;
const STEPS: u64 = 4096;

/// The lengths of the runs, which take turns.
const LENGTHS: [usize; 10] = [8, 16, 24, 12, 16, 64, 20, 32, 12, 128];

/// A word in which each bit is set with the probability of one in two to this power.
fn sparse(rng: &mut FastRng, power: u32) -> u64 {
    (0..power).fold(!0, |word, _| word & rng.next_u64())
}

/// The value of each node of a system, in 64 runs.
pub(super) struct ParallelSimulator<'s> {
    system: &'s TransitionSystem,
    values: Vec<u64>,
    /// The nodes of the inputs that are read and are not latches.
    pub free: Vec<usize>,
}

impl<'s> ParallelSimulator<'s> {
    pub(super) fn new(system: &'s TransitionSystem) -> Self {
        let nodes = system.circuit.nodes();
        let mut is_free = vec![false; nodes.len()];
        let roots = system.latches.iter().map(|latch| latch.next).chain(system.goals.iter().copied());
        for gate in nodes.iter().flat_map(|node| node.operands()).chain(roots).chain([system.constraint]) {
            is_free[gate.node()] = true;
        }
        for latch in &system.latches {
            is_free[latch.now.node()] = false;
        }
        let free = (1..=system.circuit.input_count()).filter(|node| is_free[*node]).collect();
        Self { system, values: vec![0; nodes.len()], free }
    }

    pub(super) fn get(&self, gate: Gate) -> u64 {
        self.values[gate.node()] ^ u64::from(gate.is_negated()).wrapping_neg()
    }

    pub(super) fn set(&mut self, node: usize, lanes: u64) {
        self.values[node] = lanes;
    }

    fn set_free(&mut self, words: &[u64]) {
        for (node, word) in self.free.iter().zip(words) {
            self.values[*node] = *word;
        }
    }

    fn restart(&mut self) {
        for latch in &self.system.latches {
            self.set(latch.now.node(), 0);
        }
    }

    /// Evaluates the gates, and gives the lanes in which the constraint holds.
    pub(super) fn evaluate(&mut self) -> u64 {
        let circuit = &self.system.circuit;
        for (index, node) in circuit.nodes().iter().enumerate().skip(1 + circuit.input_count()) {
            self.values[index] = match *node {
                Node::False | Node::Input(_) => continue,
                Node::And(a, b) => self.get(a) & self.get(b),
                Node::Xor(a, b) => self.get(a) ^ self.get(b),
                Node::Mux(selector, a, b) => self.get(selector) & self.get(a) | !self.get(selector) & self.get(b),
            };
        }
        self.get(self.system.constraint)
    }

    /// The lanes in which this step uses an abstract input.
    fn abstract_lanes(&self) -> u64 {
        self.system.abstract_inputs.iter().fold(0, |lanes, it| lanes | self.get(it.used))
    }

    /// Takes the step in these lanes. The others keep their state.
    pub(super) fn advance(&mut self, lanes: u64) {
        let latches = &self.system.latches;
        let next: Vec<u64> = latches.iter().map(|it| self.get(it.next) & lanes | self.get(it.now) & !lanes).collect();
        for (latch, next) in latches.iter().zip(next) {
            self.set(latch.now.node(), next);
        }
    }
}

/// Whether the run keeps the constraint, uses no abstract input, and has the goal true at its last step.
pub(super) fn is_witness(system: &TransitionSystem, run: &Run, goal: Gate) -> bool {
    let mut lanes = ParallelSimulator::new(system);
    let mut is_met = false;
    for step in run {
        for node in lanes.free.clone() {
            lanes.set(node, step[node - 1].into());
        }
        if lanes.evaluate() & !lanes.abstract_lanes() & 1 == 0 {
            return false;
        }
        is_met = lanes.get(goal) & 1 == 1;
        lanes.advance(1);
    }
    is_met
}

/// Deletes stretches of a run to the system's one goal, long ones first, as long as it stays a witness.
pub(super) fn drop_steps(system: &TransitionSystem, run: &mut Run, meter: &mut Meter<'_>) -> Result<(), Shortfall> {
    let mut stretch = run.len() / 2;
    while stretch > 0 {
        let mut from = 0;
        while from + stretch < run.len() {
            meter.spend((run.len() * system.circuit.nodes().len()) as u64 / GATES_PER_WORK)?;
            let shorter = [&run[..from], &run[from + stretch..]].concat();
            if is_witness(system, &shorter, system.goals[0]) { *run = shorter } else { from += stretch }
        }
        stretch /= 2;
    }
    Ok(())
}

pub(super) struct Exploration {
    /// For each goal, the shortest run that was seen to reach it.
    pub runs: Vec<Option<Rc<Run>>>,
    /// For each latch, its values in many reachable states.
    pub samples: Vec<Vec<u64>>,
}

/// How often one input is true in each lane. Fair coins would hardly ever hold a button, or leave ten alone.
struct InputBias {
    /// The lanes in which it is true one time in eight, and not one in two.
    rare: u64,
    /// The lanes in which it is never true.
    never: u64,
    /// The lanes in which the value that those two give is then negated.
    inverted: u64,
}

impl InputBias {
    fn new(rng: &mut FastRng) -> Self {
        // In half of the lanes, most inputs stay false.
        const QUIET_LANES: u64 = 0xffff_ffff;
        let never = sparse(rng, 2) | (QUIET_LANES & !sparse(rng, 2));
        Self { rare: rng.next_u64(), never, inverted: sparse(rng, 3) | (!QUIET_LANES & sparse(rng, 2)) }
    }

    fn draw(&self, rng: &mut FastRng) -> u64 {
        (rng.next_u64() & (sparse(rng, 2) | !self.rare) & !self.never) ^ self.inverted
    }
}

/// Simulates random runs from a fixed seed. With `any_will_do`, it stops as soon as every goal is reached.
pub(super) fn explore(system: &TransitionSystem, any_will_do: bool, budget: &Budget) -> Exploration {
    let mut lanes = ParallelSimulator::new(system);
    let mut rng = FastRng::fast(0);
    let free = lanes.free.clone();
    let mut found =
        Exploration { runs: vec![None; system.goals.len()], samples: vec![Vec::new(); system.latches.len()] };
    let size = system.circuit.nodes().len() as u64;
    let mut steps_left = budget.scaled((GATES / size).min(STEPS).min(4 * size)).min(16 * STEPS) as usize;
    for length in LENGTHS.into_iter().cycle() {
        if steps_left == 0 || (any_will_do && found.runs.iter().all(Option::is_some)) || budget.check_quick().is_err() {
            break;
        }
        let mut plan = draw_inputs(free.len(), length.min(steps_left), &mut rng);
        if !system.prophecies.is_empty() {
            fulfil_prophecies(&mut lanes, &mut plan);
        }
        lanes.restart();
        // The inputs of each step, and the lanes in which it was allowed and so taken.
        let mut history: Vec<(Vec<u64>, u64)> = Vec::new();
        for inputs in plan {
            lanes.set_free(&inputs);
            let taken = lanes.evaluate() & !lanes.abstract_lanes();
            history.push((inputs, taken));
            let mut extracted: [Option<Rc<Run>>; 64] = [const { None }; 64];
            for (&goal, best) in system.goals.iter().zip(&mut found.runs) {
                let hits = lanes.get(goal) & taken;
                if hits != 0 && best.as_ref().is_none_or(|best| best.len() > history.len()) {
                    let lane = hits.trailing_zeros() as usize;
                    let run = extracted[lane].get_or_insert_with(|| Rc::new(extract(system, &free, &history, lane)));
                    *best = Some(run.clone());
                }
            }
            lanes.advance(taken);
            for (words, latch) in found.samples.iter_mut().zip(&system.latches) {
                words.push(lanes.get(latch.now));
            }
        }
        steps_left -= history.len();
    }
    found
}

/// For each step, a word for each of `count` inputs. The biases are drawn anew now and then, less often as the run goes
/// on.
fn draw_inputs(count: usize, steps: usize, rng: &mut FastRng) -> Vec<Vec<u64>> {
    let mut biases: Vec<InputBias> = Vec::new();
    let inputs = |step: usize| {
        if step == 0 || rng.next_u64().is_multiple_of(4 + step as u64) {
            biases = (0..count).map(|_| InputBias::new(rng)).collect();
        }
        biases.iter().map(|bias| bias.draw(rng)).collect()
    };
    (0..steps).map(inputs).collect()
}

/// Simulates the planned inputs, and then goes backwards through them to set each prophecy input to what came true.
fn fulfil_prophecies(lanes: &mut ParallelSimulator<'_>, plan: &mut [Vec<u64>]) {
    let system = lanes.system;
    let mut states = Vec::new();
    lanes.restart();
    for inputs in plan.iter() {
        states.push(system.latches.iter().map(|latch| lanes.get(latch.now)).collect::<Vec<_>>());
        lanes.set_free(inputs);
        let taken = lanes.evaluate() & !lanes.abstract_lanes();
        lanes.advance(taken);
    }
    let mut later = vec![0; system.prophecies.len()];
    for (inputs, state) in plan.iter_mut().zip(states).rev() {
        for (latch, word) in system.latches.iter().zip(state) {
            lanes.set(latch.now.node(), word);
        }
        for (prophecy, word) in system.prophecies.iter().zip(&later) {
            if let Ok(at) = lanes.free.binary_search(&prophecy.input.node()) {
                inputs[at] = *word;
            }
        }
        lanes.set_free(inputs);
        let taken = lanes.evaluate() & !lanes.abstract_lanes();
        for (prophecy, word) in system.prophecies.iter().zip(&mut later) {
            *word = lanes.get(prophecy.foretells) & taken | *word & !taken;
        }
    }
}

/// The run of one lane. A step whose inputs broke the constraint there was not taken, and is left out.
fn extract(system: &TransitionSystem, free: &[usize], history: &[(Vec<u64>, u64)], lane: usize) -> Run {
    let step = |words: &[u64]| {
        let mut inputs = vec![false; system.circuit.input_count()];
        for (node, word) in free.iter().zip(words) {
            inputs[node - 1] = word >> lane & 1 == 1;
        }
        inputs
    };
    history.iter().filter(|(_, taken)| taken >> lane & 1 == 1).map(|(words, _)| step(words)).collect()
}
