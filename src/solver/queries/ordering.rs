//! All the theory lemmas of variables that are only compared with each other, found without a search.
//!
//! Such comparisons are the edges of a graph on the variables. Give each edge one of `<`, `==` and `>`. If n variables
//! have n values in common, some input attains that choice unless a simple cycle has only `<=` in one direction and a
//! `<` among them: merge the equal variables, and number the rest in topological order. So a chain or a tree of
//! comparisons needs no lemma, and each cycle needs one. These are the transitivity constraints of Bryant and Velev,
//! for an order in place of equality.
//!
//! A comparison is about a *quantity*, here the difference of its two variables, whose values are integer *keys*. A
//! *group* is a set of terms that shares no variable with the rest of the decision.

use hashbrown::{HashMap, HashSet};

use crate::ir::{DecisionData, DisjointSets, Key, KeyRange, Quantity, Sort, TermId};
use crate::solver::aig::Gate;
use crate::solver::engine::Engine;

/// A group with more simple cycles, or in which finding them takes more steps, is left to the search.
const MOST_CYCLES: usize = 64;
const STEPS: usize = 50_000;

/// The differences at which the left variable is at most the right one, and at least.
const SIDES: [KeyRange; 2] = [KeyRange::at_most(0), KeyRange::at_least(0)];

/// An edge on a path.
#[derive(Clone, Copy)]
struct Crossing {
    edge: Quantity,
    /// Whether the path goes from the edge's right variable to its left one.
    is_reversed: bool,
}

#[derive(Default)]
pub(super) struct OrderLemmas {
    /// The comparisons of the groups for which these lemmas are all there are.
    settled: HashSet<Quantity>,
    cycles: Vec<Vec<Crossing>>,
    /// The edges whose three cases the circuit must tell apart.
    probed: Vec<Quantity>,
}

impl OrderLemmas {
    pub(super) fn new(engine: &Engine<'_>) -> Self {
        let (data, mut ties) = (engine.shape.data(), engine.shape.ties());
        let others: HashSet<TermId> =
            engine.atoms.quantities().filter(|it| it.right.is_none()).map(|it| it.left).collect();
        let mut compound: Vec<(usize, Quantity)> = Vec::new();
        for quantity in engine.atoms.compound_quantities(&data.terms) {
            compound.extend(quantity.terms().map(|term| (ties.root(term.index()), quantity)));
        }
        compound.sort_unstable();
        compound.dedup();
        let mut lemmas = Self::default();
        for group in compound.chunk_by(|a, b| a.0 == b.0) {
            let edges: Vec<Quantity> = group.iter().map(|(_, quantity)| *quantity).collect();
            if let Some(cycles) = is_pure_order(data, &edges, &others).then(|| simple_cycles(&edges)).flatten() {
                // The circuit may allow a difference of floats to be NaN, although no variable here is.
                lemmas.probed.extend(edges.iter().filter(|edge| data.terms[edge.left].sort.is_float()));
                lemmas.probed.extend(cycles.iter().flatten().map(|crossing| crossing.edge));
                lemmas.cycles.extend(cycles);
                lemmas.settled.extend(edges);
            }
        }
        lemmas.probed.sort_unstable();
        lemmas.probed.dedup();
        lemmas
    }

    /// Whether the lemmas leave nothing to be learnt about this quantity's group.
    pub(super) fn settles(&self, quantity: Quantity) -> bool {
        self.settled.contains(&quantity)
    }

    pub(super) fn has_cycles(&self) -> bool {
        !self.cycles.is_empty()
    }

    /// The atoms that [`gates`](Self::gates) needs its engine to have.
    pub(super) fn probes(&self) -> impl Iterator<Item = (Quantity, KeyRange)> {
        self.probed.iter().flat_map(|edge| SIDES.map(|side| (*edge, side)))
    }

    /// The lemmas, as gates that are true for every input.
    pub(super) fn gates(&self, engine: &mut Engine<'_>) -> Vec<Gate> {
        let Engine { atoms, circuit, .. } = engine;
        let mut gates = Vec::new();
        for edge in &self.probed {
            let [at_most, at_least] = SIDES.map(|side| atoms.gate(*edge, side));
            gates.push(circuit.or(at_most, at_least));
        }
        for cycle in &self.cycles {
            let [never_falls, never_rises] = [false, true].map(|is_backwards| {
                let side = |crossing: &Crossing| SIDES[usize::from(crossing.is_reversed != is_backwards)];
                circuit.all(cycle.iter().map(|crossing| atoms.gate(crossing.edge, side(crossing))))
            });
            gates.push(!circuit.xor(never_falls, never_rises));
        }
        gates
    }
}

/// Whether the edges compare variables that `others` does not have, and that can be put in any order.
fn is_pure_order(data: &DecisionData, edges: &[Quantity], others: &HashSet<TermId>) -> bool {
    let is_edge = |edge: &Quantity| {
        edge.right.is_some_and(|right| match [edge.left, right].map(|term| data.terms[term].sort) {
            _ if right == edge.left => false,
            [Sort::Int(_), Sort::Int(_)] => true,
            [left, right] => left == right && left.is_float(),
        })
    };
    let terms: HashSet<TermId> = edges.iter().flat_map(|edge| edge.terms()).collect();
    let common = terms.iter().try_fold(KeyRange::ORDERED, |common, term| {
        let variable = data.terms.variable(*term).filter(|_| !others.contains(term))?;
        // A float that may be NaN has a second range.
        match *data.variables[variable.index()].0.domain(data.semantics).ranges() {
            [only] if only.intersect(KeyRange::ORDERED) == only => Some(common.intersect(only)),
            _ => None,
        }
    });
    edges.iter().all(is_edge) && common.is_some_and(|common| common.high - common.low + 1 >= terms.len() as Key)
}

/// Each simple cycle once, as its last edge and a way back over earlier ones. It is `None` if there are too many.
fn simple_cycles(edges: &[Quantity]) -> Option<Vec<Vec<Crossing>>> {
    let mut vertices = HashMap::new();
    let mut neighbours: Vec<Vec<(usize, Crossing)>> = vec![Vec::new(); 2 * edges.len()];
    let mut components = DisjointSets::new(neighbours.len());
    let (mut cycles, mut steps) = (Vec::new(), STEPS);
    for &edge in edges {
        let [left, right] = [edge.left, edge.right?].map(|term| {
            let next = vertices.len();
            *vertices.entry(term).or_insert(next)
        });
        let closing = Crossing { edge, is_reversed: false };
        if components.root(left) == components.root(right) {
            // Each vertex on the path, with the crossing that led to it and how many of its neighbours have been tried.
            let mut path = vec![(right, closing, 0)];
            let mut is_on_path = vec![false; neighbours.len()];
            while let Some((vertex, _, tried)) = path.last_mut() {
                steps = steps.checked_sub(1)?;
                let next = neighbours[*vertex].get(*tried).copied();
                is_on_path[*vertex] = next.is_some();
                *tried += 1;
                match next {
                    None => drop(path.pop()),
                    Some((next, last)) if next == left => {
                        cycles.push(path.iter().map(|(_, crossing, _)| *crossing).chain([last]).collect());
                    }
                    Some((next, crossing)) if !is_on_path[next] => path.push((next, crossing, 0)),
                    Some(_) => {}
                }
                if cycles.len() > MOST_CYCLES {
                    return None;
                }
            }
        }
        components.join(left, right);
        neighbours[left].push((right, closing));
        neighbours[right].push((left, Crossing { edge, is_reversed: true }));
    }
    Some(cycles)
}
