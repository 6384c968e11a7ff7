//! Follows effects through a test that has been run, and tries whether they are real.

use fixedbitset::FixedBitSet;

use super::survey::{Record, Subject, Survey};
use crate::ir::program::{Kind, Machine, Purpose, Simulator, State, Tree};
use crate::ir::{ConditionId, Connective, Number, OccurrenceId, TermId, Type, Val};

/// What the steps of one test did.
#[derive(Default)]
pub(super) struct Course(Vec<Step>);

struct Step {
    /// The cells' values when it began.
    state: State,
    observed: Vec<Number>,
    /// For each node of each equation in turn, whether an effect on it passes to the equation's value.
    passes: FixedBitSet,
}

impl Course {
    pub(super) fn add_step(&mut self, survey: &Survey<'_>, state: State, simulator: &Simulator<'_>) {
        let machine = survey.machine;
        let mut passes = FixedBitSet::with_capacity(machine.sites.iter().map(Vec::len).sum());
        let (mut offset, mut pending) = (0, Vec::new());
        for (equation, terms) in machine.model.equations.iter().zip(&machine.sites) {
            pending.push(equation.tree.root());
            while let Some(at) = pending.pop() {
                passes.insert(offset + at);
                let operands = equation.tree.operands(at);
                let term = |position: usize| terms[operands[position]];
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
        self.0.push(Step { state, observed: survey.observed.iter().map(|id| simulator.value(*id)).collect(), passes });
    }

    /// For each step, the subjects from whose outcome an effect reaches an observed variable, then or later.
    pub(super) fn follow_effects(&mut self, survey: &Survey<'_>) -> Vec<FixedBitSet> {
        let (machine, model) = (survey.machine, &survey.machine.model);
        let ends = machine.sites.iter().scan(0, |end, terms| Some(std::mem::replace(end, *end + terms.len())));
        let offsets: Vec<usize> = ends.collect();
        let (mut live_subjects, mut live_later) = (Vec::new(), vec![false; model.streams.len()]);
        for step in self.0.iter_mut().rev() {
            let (passes, mut live) = (std::mem::take(&mut step.passes), vec![false; model.streams.len()]);
            survey.observed.iter().for_each(|id| live[id.index()] = true);
            let mut live_equations = vec![false; offsets.len()];
            for (position, equation) in model.equations.iter().enumerate().rev() {
                let wanted = if model.is_cell(equation.target) { &live_later } else { &live };
                live_equations[position] = wanted[equation.target.index()];
                for (at, node) in equation.tree.nodes().iter().enumerate().filter(|_| live_equations[position]) {
                    if let Kind::Read(id) = node.kind {
                        live[id.index()] |= passes.contains(offsets[position] + at);
                    }
                }
            }
            let is_live = |subject: &Subject| {
                let root = subject.decision.root;
                live_equations.get(root.equation) == Some(&true) && passes.contains(offsets[root.equation] + root.node)
            };
            live_subjects.push((0..survey.subjects.len()).filter(|at| is_live(&survey.subjects[*at])).collect());
            live_later = live;
        }
        live_subjects.reverse();
        live_subjects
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

pub(super) fn is_same(a: Number, b: Number) -> bool {
    a == b || matches!((a, b), (Number::Float(a), Number::Float(b)) if a.is_nan() && b.is_nan())
}

/// The program with a further input for each condition, which negates it, and with no assertions.
pub(super) struct Flipper {
    pub machine: Machine,
    /// For each subject, the position of its first condition among the further inputs; and then how many they are.
    offsets: Vec<usize>,
}

impl Flipper {
    pub(super) fn new(machine: &Machine, subjects: &[Subject]) -> Self {
        let (mut model, mut offsets) = (machine.model.clone(), vec![0]);
        let mut flips: Vec<Vec<_>> = machine.sites.iter().map(|terms| vec![None; terms.len()]).collect();
        for Subject { decision, shape, .. } in subjects {
            let inputs: Vec<_> =
                shape.ids().map(|_| model.declare(String::new(), Type::Bool, None, Purpose::Input)).collect();
            for (occurrence, &leaf) in decision.leaves.iter().enumerate() {
                flips[decision.root.equation][leaf] =
                    Some(inputs[shape.condition_of(OccurrenceId::new(occurrence)).index()]);
            }
            offsets.push(offsets[offsets.len() - 1] + inputs.len());
        }
        for (equation, flips) in model.equations.iter_mut().zip(flips) {
            let mut tree = Tree::default();
            for (node, flip) in equation.tree.nodes().iter().zip(flips) {
                tree.push(node.kind.clone(), node.ty.clone(), node.line);
                if let Some(flip) = flip {
                    tree.push(Kind::Read(flip), Type::Bool, node.line);
                    tree.push(Kind::Connect(Connective::Xor), Type::Bool, node.line);
                }
            }
            equation.tree = tree;
        }
        model.assertions.clear();
        Self { machine: Machine::new(model), offsets }
    }

    pub(super) fn count(&self) -> usize {
        self.offsets[self.offsets.len() - 1]
    }

    pub(super) fn position(&self, subject: usize, condition: ConditionId) -> usize {
        self.offsets[subject] + condition.index()
    }
}

/// The steps that may be rerun for one target. After that, only the first step at which a test meets it is tried.
const RERUN_STEPS: usize = 2_000;

/// Reruns tests with one condition negated at one step.
pub(super) struct Trial<'s> {
    survey: &'s Survey<'s>,
    flipper: &'s Flipper,
    simulator: Simulator<'s>,
    /// For each target, the steps that have been rerun.
    spent: Vec<usize>,
}

impl<'s> Trial<'s> {
    pub(super) fn new(survey: &'s Survey<'s>) -> Option<Self> {
        let (flipper, spent) = (survey.flipper.as_ref()?, vec![0; survey.targets.len()]);
        Some(Self { survey, flipper, simulator: Simulator::new(&flipper.machine), spent })
    }

    /// A step at which the test meets the observed target, and negating its condition changes an observed value.
    pub(super) fn firm_step(&mut self, record: &Record, at: usize) -> Option<usize> {
        let target = &self.survey.targets[at];
        let flip = self.flipper.position(target.subject, target.observed_condition()?);
        for (number, step) in record.steps(at).enumerate() {
            if (number == 0 || self.spent[at] < RERUN_STEPS) && self.changes(record, at, flip, step) {
                return Some(step);
            }
        }
        None
    }

    fn changes(&mut self, record: &Record, at: usize, flip: usize, from: usize) -> bool {
        let steps = &record.course.0;
        self.simulator.set_state(&steps[from].state);
        for (number, (step, inputs)) in steps.iter().zip(&record.sequence.steps).enumerate().skip(from) {
            if number > from && self.simulator.state() == step.state {
                break;
            }
            self.spent[at] += 1;
            let flips = (0..self.flipper.count()).map(|each| Number::Int((number == from && each == flip).into()));
            if self.simulator.step(&inputs.iter().copied().chain(flips).collect::<Vec<_>>()).is_err() {
                break;
            }
            if self
                .survey
                .observed
                .iter()
                .zip(&step.observed)
                .any(|(id, was)| !is_same(self.simulator.value(*id), *was))
            {
                return true;
            }
        }
        false
    }
}
