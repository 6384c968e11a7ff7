//! Follows effects through a test that has been simulated, for observable MC/DC (Whalen, Gay, You, Heimdahl and Staats,
//! 2013).
//!
//! An *effect* on an operand passes an operator unless the other operands mask it: in `a and b`, an effect on `a`
//! passes if `b` is true. A node is *live* at a step if an effect on it passes all the way to an observed variable, in
//! that step or through state cells in a later one. One backward sweep over the steps finds all live nodes.

use fixedbitset::FixedBitSet;

use crate::ir::program::{Kind, Machine, Simulator, Site, State};
use crate::ir::{Number, TermId, Val, VarId};

/// What each step of one test did.
#[derive(Default)]
pub(super) struct ExecutionTrace(pub Vec<TraceStep>);

pub(super) struct TraceStep {
    /// The values of the state cells when the step began.
    pub state: State,
    /// The values of the observed variables.
    pub observed: Vec<Number>,
    /// For each node of each equation in turn, whether an effect on it passes to the equation's value.
    passes: FixedBitSet,
}

impl ExecutionTrace {
    /// Records the step that the simulator has just taken from `state`.
    pub(super) fn add_step(&mut self, machine: &Machine, observed: &[VarId], state: State, simulator: &Simulator<'_>) {
        let mut passes = FixedBitSet::with_capacity(machine.sites.iter().map(Vec::len).sum());
        let mut offset = 0;
        let mut pending = Vec::new();
        for (equation, terms) in machine.model.equations.iter().zip(&machine.sites) {
            pending.push(equation.tree.root());
            while let Some(at) = pending.pop() {
                passes.insert(offset + at);
                let operands = equation.tree.operands(at);
                let term = |position: usize| terms[operands[position]];
                // For each operand, whether an effect on it passes this node.
                let passing = match equation.tree.nodes()[at].kind {
                    Kind::Connect(op) => op.transparent_at().map_or([true; 3], |(left, right)| {
                        [simulator.truth(term(1)) != Some(!right), simulator.truth(term(0)) != Some(!left), false]
                    }),
                    Kind::If => {
                        let chosen = simulator.truth(term(0));
                        [!are_alike(simulator, term(1), term(2)), chosen == Some(true), chosen == Some(false)]
                    }
                    Kind::Arrow(first) => {
                        let is_first = simulator.truth(machine.values[first.index()]) == Some(true);
                        [is_first, !is_first, false]
                    }
                    _ => [true; 3],
                };
                pending.extend(operands.iter().zip(passing).filter(|(_, passes)| *passes).map(|(operand, _)| operand));
            }
            offset += terms.len();
        }
        self.0.push(TraceStep { state, observed: observed.iter().map(|id| simulator.value(*id)).collect(), passes });
    }

    /// For each step, the positions among `roots` of the nodes that are live. It uses up `passes`, so it can be called
    /// once.
    pub(super) fn follow_effects(&mut self, machine: &Machine, observed: &[VarId], roots: &[Site]) -> Vec<FixedBitSet> {
        let model = &machine.model;
        // For each equation, the position of its first node in `passes`.
        let mut offsets = Vec::new();
        let mut nodes = 0;
        for terms in &machine.sites {
            offsets.push(nodes);
            nodes += terms.len();
        }
        let mut live_roots = Vec::new();
        let mut live_later = vec![false; model.streams.len()];
        for step in self.0.iter_mut().rev() {
            let passes = std::mem::take(&mut step.passes);
            let mut live = vec![false; model.streams.len()];
            for id in observed {
                live[id.index()] = true;
            }
            let mut live_equations = vec![false; offsets.len()];
            for (position, equation) in model.equations.iter().enumerate().rev() {
                // A cell's equation gives its value in the next step.
                let wanted = if model.is_cell(equation.target) { &live_later } else { &live };
                live_equations[position] = wanted[equation.target.index()];
                for (at, node) in equation.tree.nodes().iter().enumerate().filter(|_| live_equations[position]) {
                    if let Kind::Read(id) = node.kind {
                        live[id.index()] |= passes.contains(offsets[position] + at);
                    }
                }
            }
            let is_live = |root: Site| {
                live_equations.get(root.equation) == Some(&true) && passes.contains(offsets[root.equation] + root.node)
            };
            live_roots.push((0..roots.len()).filter(|at| is_live(roots[*at])).collect());
            live_later = live;
        }
        live_roots.reverse();
        live_roots
    }
}

/// Whether both terms are defined, and equal or both NaN.
fn are_alike(simulator: &Simulator<'_>, a: TermId, b: TermId) -> bool {
    if let (Some(a), Some(b)) = (simulator.real(a), simulator.real(b)) {
        return a == b;
    }
    match (simulator.evaluator().value(a), simulator.evaluator().value(b)) {
        (Val::Float(a), Val::Float(b)) => is_same(Number::Float(*a), Number::Float(*b)),
        (a, b) => a == b && *a != Val::Undefined,
    }
}

/// Whether the numbers are equal or both NaN.
pub(crate) fn is_same(a: Number, b: Number) -> bool {
    a == b || matches!((a, b), (Number::Float(a), Number::Float(b)) if a.is_nan() && b.is_nan())
}
