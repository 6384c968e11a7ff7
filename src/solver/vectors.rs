//! The attainable condition vectors as one BDD, and the pairs among them, counted and listed without walking rows.
//!
//! Each condition has two BDD variables, "evaluated" and "true". A pair is two paths, followed side by side.

use biodivine_lib_bdd::{Bdd, BddPointer, BddVariable};
use hashbrown::{HashMap, HashSet};
use num_bigint::BigUint;

use super::atoms::BoolSignal;
use super::budget::{Budget, Shortfall};
use super::circuit::{Circuit, Gate, Node};
use super::diagrams::Diagrams;
use super::engine::Engine;
use super::flow::Flow;
use super::ties::arithmetic_groups;
use crate::ir::{ConditionId, Free, Pair, Replayer, Shape};

const LARGEST_DIAGRAM: u64 = 1_000_000;

/// Combinations of conditions that are tied by arithmetic, each of which needs a witness.
const COMBINATIONS: u64 = 5_000;

/// Pairs of nodes that counting one condition's pairs may visit.
const STEPS: u64 = 20_000_000;

/// The entries of a vector, in the order in which vectors are listed.
const ENTRIES: [Option<bool>; 3] = [Some(true), Some(false), None];

pub(crate) struct VectorSet {
    circuit: Circuit,
    diagrams: Diagrams,
    /// Over the vectors' own variables.
    flow: Flow,
    attainable: Bdd,
    variables: Vec<[BddVariable; 2]>,
    budget: Budget,
}

impl VectorSet {
    pub(crate) fn new(shape: &Shape, budget: &Budget) -> Result<Self, Shortfall> {
        let mut engine = Engine::new(shape, [], budget);
        learn_all_lemmas(&mut engine)?;
        let (atom_inputs, groups) = (engine.circuit.input_count(), engine.atoms.groups().to_vec());
        let Engine { mut circuit, flow, known, .. } = engine;

        let (mut order, mut placed) = (Vec::new(), Placed::new(&circuit, &groups));
        let (mut links, mut values) = (Vec::new(), Vec::new());
        for condition in flow.conditions() {
            placed.extend(&circuit, [condition.defined, condition.value], &mut order);
            order.extend([circuit.input_count(), circuit.input_count() + 1]);
            let (evaluated, value) = (circuit.input(), circuit.input());
            let shown = circuit.and(condition.evaluated, condition.value);
            links.extend([!circuit.xor(evaluated, condition.evaluated), !circuit.xor(value, shown)]);
            values.push(BoolSignal::total(value));
        }
        order.extend((0..atom_inputs).filter(|input| !placed.inputs[*input]));

        let mut diagrams = Diagrams::new(&order, LARGEST_DIAGRAM, budget)?;
        let mut attainable = diagrams.everything();
        for gate in [known].into_iter().chain(links) {
            attainable = diagrams.narrow(&circuit, &attainable, gate)?;
        }
        diagrams.clear();
        for input in order.iter().rev().filter(|input| **input < atom_inputs) {
            attainable = diagrams.forget(&attainable, *input)?;
        }
        let variables = shape.ids().map(|id| [0, 1].map(|at| diagrams.variable(atom_inputs + 2 * id.index() + at)));
        let variables = variables.collect();
        let flow = Flow::new(&mut circuit, shape, values.into_iter());
        Ok(Self { circuit, diagrams, flow, attainable, variables, budget: budget.clone() })
    }

    /// Goes on under another time limit.
    pub(crate) fn resume(&mut self, budget: &Budget) {
        self.budget = budget.clone();
        self.diagrams.resume(budget);
    }

    pub(crate) fn len(&self) -> BigUint {
        self.size(&self.attainable)
    }

    pub(crate) fn count(&mut self, pair: &Pair) -> Result<BigUint, Shortfall> {
        let mut total = BigUint::ZERO;
        for [high, low] in self.sides(pair)? {
            total +=
                if pair.free == Free::All { self.size(&high) * self.size(&low) } else { self.join(pair, &high, &low)? };
        }
        Ok(total)
    }

    pub(crate) fn pairs(&mut self, pair: &Pair) -> Result<PairWalk, Shortfall> {
        let held = (0..self.variables.len()).map(|index| pair.keeps_equal(ConditionId::new(index))).collect();
        Ok(PairWalk::new(self.sides(pair)?, self.variables.clone(), Rule::Hold(held)))
    }

    /// Each attainable vector, paired with itself.
    pub(crate) fn all(&self) -> PairWalk {
        PairWalk::new(vec![[self.attainable.clone(), self.attainable.clone()]], self.variables.clone(), Rule::Same)
    }

    /// The candidates for the two halves: first where the condition's being true goes with a true outcome.
    fn sides(&mut self, pair: &Pair) -> Result<Vec<[Bdd; 2]>, Shortfall> {
        let mut narrow = |set: &Bdd, gate: Gate| {
            self.diagrams.narrow(&self.circuit, set, gate).or_else(|_| {
                self.diagrams.clear();
                self.diagrams.narrow(&self.circuit, set, gate)
            })
        };
        let high = narrow(&self.attainable, self.flow.of(pair.condition).decides_as(true))?;
        let low = narrow(&self.attainable, self.flow.of(pair.condition).decides_as(false))?;
        let outcomes = [self.flow.outcome, !self.flow.outcome];
        outcomes.into_iter().map(|outcome| Ok([narrow(&high, outcome)?, narrow(&low, !outcome)?])).collect()
    }

    fn size(&self, set: &Bdd) -> BigUint {
        set.exact_cardinality() >> (usize::from(set.num_vars()) - 2 * self.variables.len())
    }

    fn join(&self, pair: &Pair, high: &Bdd, low: &Bdd) -> Result<BigUint, Shortfall> {
        let mut steps = self.budget.scaled(STEPS);
        let mut ways = HashMap::<[BddPointer; 2], BigUint>::new();
        ways.insert([high.root_pointer(), low.root_pointer()], 1_u8.into());
        for (index, variables) in self.variables.iter().enumerate() {
            self.budget.check()?;
            steps = steps.checked_sub(ways.len() as u64).ok_or(Shortfall::Nodes)?;
            let held = pair.keeps_equal(ConditionId::new(index));
            let mut next = HashMap::<[BddPointer; 2], BigUint>::new();
            for (nodes, count) in &ways {
                for entries in (0..9).map(entries).filter(|entries| !held || agree(*entries)) {
                    if let Some(nodes) = advance([high, low], *nodes, *variables, entries) {
                        *next.entry(nodes).or_default() += count;
                    }
                }
            }
            ways = next;
        }
        Ok(ways.into_values().sum())
    }
}

/// Teaches the engine until each condition vector that its circuit allows is attainable. Groups share no variable,
/// so it is enough to witness each combination within each group.
fn learn_all_lemmas(engine: &mut Engine<'_>) -> Result<(), Shortfall> {
    let mut replayer = Replayer::new(engine.shape);
    let mut combinations = engine.budget.scaled(COMBINATIONS);
    for group in arithmetic_groups(engine) {
        let mut unseen = Gate::TRUE;
        while let Some(inputs) = engine.find(&[unseen], &[])? {
            engine.budget.check()?;
            combinations = combinations.checked_sub(1).ok_or(Shortfall::Search)?;
            let trace = replayer.replay(inputs).map_err(|_| Shortfall::Replay)?.trace;
            let seen = engine.circuit.all(group.iter().flat_map(|id| {
                let gates = engine.flow.of(*id);
                trace
                    .fact(*id)
                    .shown()
                    .map_or([!gates.evaluated, Gate::TRUE], |at| [gates.evaluated, gates.value.is(at)])
            }));
            unseen = engine.circuit.and(unseen, !seen);
        }
    }
    Ok(())
}

/// The atoms' inputs that have a place in the order already.
struct Placed<'g> {
    groups: &'g [u32],
    inputs: Vec<bool>,
    nodes: Vec<bool>,
}

impl<'g> Placed<'g> {
    fn new(circuit: &Circuit, groups: &'g [u32]) -> Self {
        Self { groups, inputs: vec![false; circuit.input_count()], nodes: vec![false; circuit.nodes().len()] }
    }

    /// Appends to the order the inputs that these gates read, with the rest of their groups.
    fn extend(&mut self, circuit: &Circuit, gates: [Gate; 2], order: &mut Vec<usize>) {
        let mut pending = gates.to_vec();
        while let Some(gate) = pending.pop() {
            match circuit.nodes()[gate.node()] {
                _ if std::mem::replace(&mut self.nodes[gate.node()], true) => {}
                Node::Input(input) if !self.inputs[input as usize] => {
                    let first = self.groups[input as usize];
                    let group = (first as usize..).take_while(|each| self.groups.get(*each) == Some(&first));
                    order.extend(group.inspect(|each| self.inputs[*each] = true));
                }
                node => pending.extend(node.operands()),
            }
        }
    }
}

/// One of the nine ways to give a condition an entry in each of two vectors.
fn entries(choice: usize) -> [Option<bool>; 2] {
    [ENTRIES[choice / 3], ENTRIES[choice % 3]]
}

fn agree(entries: [Option<bool>; 2]) -> bool {
    !matches!(entries, [Some(a), Some(b)] if a != b)
}

/// Takes one condition's step in both diagrams, unless a path ends.
fn advance(
    sets: [&Bdd; 2],
    nodes: [BddPointer; 2],
    variables: [BddVariable; 2],
    entries: [Option<bool>; 2],
) -> Option<[BddPointer; 2]> {
    let next = [0, 1].map(|side| {
        let (set, bits) = (sets[side], [entries[side].is_some(), entries[side] == Some(true)]);
        variables.into_iter().zip(bits).fold(nodes[side], |node, (variable, bit)| match bit {
            _ if node.is_terminal() || set.var_of(node) != variable => node,
            true => set.high_link_of(node),
            false => set.low_link_of(node),
        })
    });
    (!next[0].is_zero() && !next[1].is_zero()).then_some(next)
}

#[derive(Clone, Debug)]
enum Rule {
    /// These conditions agree where both vectors evaluate them.
    Hold(Vec<bool>),
    Same,
}

#[derive(Clone, Copy, Debug)]
struct Step {
    nodes: [BddPointer; 2],
    /// The next of the nine choices to try.
    choice: usize,
    fruitful: bool,
}

/// Lists pairs of vectors one at a time, depth first.
#[derive(Clone, Debug)]
pub(crate) struct PairWalk {
    /// The last is the one being walked.
    sides: Vec<[Bdd; 2]>,
    variables: Vec<[BddVariable; 2]>,
    rule: Rule,
    path: Vec<Step>,
    dead_ends: HashSet<(usize, [BddPointer; 2])>,
}

impl PairWalk {
    fn new(mut sides: Vec<[Bdd; 2]>, variables: Vec<[BddVariable; 2]>, rule: Rule) -> Self {
        sides.retain(|sets| !sets.iter().any(Bdd::is_false));
        sides.reverse();
        Self { sides, variables, rule, path: Vec::new(), dead_ends: HashSet::new() }
    }

    fn retreat(&mut self) {
        let Some(step) = self.path.pop() else { return };
        if !step.fruitful {
            self.dead_ends.insert((self.path.len(), step.nodes));
        }
        if self.path.is_empty() {
            self.sides.pop();
            self.dead_ends.clear();
        }
    }
}

impl Iterator for PairWalk {
    type Item = [Vec<Option<bool>>; 2];

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let [high, low] = self.sides.last()?;
            if self.path.is_empty() {
                self.path.push(Step { nodes: [high.root_pointer(), low.root_pointer()], choice: 0, fruitful: false });
            }
            let depth = self.path.len() - 1;
            let Some(variables) = self.variables.get(depth) else {
                self.path.iter_mut().for_each(|step| step.fruitful = true);
                let vector =
                    |side: usize| self.path[..depth].iter().map(|step| entries(step.choice - 1)[side]).collect();
                let found = [0, 1].map(vector);
                self.retreat();
                return Some(found);
            };
            let step = &mut self.path[depth];
            if step.choice == 9 {
                self.retreat();
                continue;
            }
            let entries = entries(step.choice);
            step.choice += 1;
            let allowed = match &self.rule {
                Rule::Hold(held) => !held[depth] || agree(entries),
                Rule::Same => entries[0] == entries[1],
            };
            if allowed
                && let Some(nodes) = advance([high, low], step.nodes, *variables, entries)
                && !self.dead_ends.contains(&(depth + 1, nodes))
            {
                self.path.push(Step { nodes, choice: 0, fruitful: false });
            }
        }
    }
}
