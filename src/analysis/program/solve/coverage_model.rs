//! The coverage model of a program: its obligations, and which of them a given test meets.
//!
//! All of this is worked out in the simulator, with no solver. A test that the model checker finds is credited only
//! with what its replay here shows. Coverpoints and targets are named by their positions in the [`CoverageModel`].
//!
//! An *objective* is what a criterion asks of a decision, and its *requirement* says that of one step or of a pair of
//! steps. A *witness* has the values of a decision's conditions and compared numbers at one step.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashSet;

use super::effects::ExecutionTrace;
use super::injector::FaultInjector;
use crate::analysis::decision::Options;
use crate::criteria::{Criterion, Goal, Objective};
use crate::ir::program::{Check, InvalidStep, Machine, ProgramDecision, Sequence, Simulator, Site};
use crate::ir::{
    ConditionId, Decision, DecisionData, DecisionKind, Logic, Occurrence, OccurrenceId, Requirement, Shape, Single,
    TermId, VarId, Witness,
};
use crate::suite::tests_for;
use crate::support::error::{Error, ErrorKind};

/// A decision of the program, or a property, that has obligations.
pub(super) struct Coverpoint {
    pub decision: ProgramDecision,
    /// Its conditions, numbered as the options ask.
    pub shape: Shape,
    /// The positions of its targets.
    pub targets: Range<usize>,
}

/// An obligation before it has a verdict: one objective at one coverpoint.
pub(super) struct Target {
    pub coverpoint: usize,
    pub objective: Objective,
}

impl Target {
    /// For a target of observable MC/DC, the condition whose effect must reach an observed variable.
    pub(super) fn observed_condition(&self) -> Option<ConditionId> {
        self.objective.requirement.condition().filter(|_| self.objective.criterion == Criterion::Observable)
    }
}

/// The position of a test, and of a step in that.
pub(super) type TestStep = (usize, usize);

/// A step of a test that meets a target.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Hit {
    target: usize,
    step: usize,
}

/// A valid test that has been simulated, and what it covers.
pub(super) struct Replay {
    pub sequence: Sequence,
    /// In ascending order. A target has only its first hit, unless it is observed: then any hit may be the one whose
    /// effect can be confirmed.
    hits: Vec<Hit>,
    /// For each coverpoint that needs pairs, its distinct condition vectors, each with the first step that shows it.
    vectors: Vec<Vec<(usize, Witness)>>,
    /// The state and the observed values at each step. It is empty unless the criteria include observable MC/DC.
    pub execution: ExecutionTrace,
    /// Whether a real outgrew the limit of exact arithmetic in it.
    pub is_rounded: bool,
}

impl Replay {
    /// The steps that meet the target. A target that needs a pair has none.
    pub(super) fn steps(&self, target: usize) -> impl Iterator<Item = usize> {
        let from = self.hits.partition_point(|hit| hit.target < target);
        self.hits[from..].iter().take_while(move |hit| hit.target == target).map(|hit| hit.step)
    }

    pub(super) fn vectors(&self, coverpoint: usize) -> &[(usize, Witness)] {
        &self.vectors[coverpoint]
    }
}

pub(super) struct CoverageModel<'m> {
    pub machine: &'m Machine,
    pub coverpoints: Vec<Coverpoint>,
    pub targets: Vec<Target>,
    /// The variables whose values a test checks.
    pub observed: Vec<VarId>,
    /// It is there if the criteria include observable MC/DC.
    pub injector: Option<FaultInjector>,
}

impl<'m> CoverageModel<'m> {
    pub(super) fn new(machine: &'m Machine, options: &Options) -> Result<Self, Error> {
        if let Some(criterion) = options.criteria.iter().find(|it| !Criterion::OF_PROGRAMS.contains(it)) {
            let names: Vec<&str> = Criterion::OF_PROGRAMS.iter().map(|it| it.name()).collect();
            let message = format!("the criterion `{criterion}` does not apply to programs");
            let help = format!("choose from {}", names.join(", "));
            return Err(Error::of_settings(ErrorKind::Usage, message, &help, &["criterion"]));
        }
        if options.nearest {
            return Err(Error::usage("the nearest attainable boundaries are not sought in programs"));
        }
        let observed = observed(machine, options.observed.as_deref())?;
        let mut coverage = Self { machine, coverpoints: Vec::new(), targets: Vec::new(), observed, injector: None };
        let budget = options.budget();
        let options = options.clone().strict(options.strict || machine.model.strict);
        for decision in machine.decisions() {
            let shape = options.shape(&decision.decision);
            let objectives = options.objectives(&shape, &budget);
            coverage.add(decision.clone(), shape, objectives);
        }
        if options.criteria.contains(&Criterion::Observable) {
            coverage.injector =
                Some(FaultInjector::new(machine, coverage.coverpoints.iter().map(|it| (&it.decision, &it.shape))));
        }
        if options.criteria.contains(&Criterion::Property) {
            for (check, &term) in machine.model.properties.iter().zip(&machine.properties) {
                let decision = property(machine, check, term);
                let requirement = Requirement::Single(Single::Outcome(false));
                let shape = Shape::strict(&decision.decision);
                coverage.add(decision, shape, vec![Objective::new(Criterion::Property, Goal::False, requirement)]);
            }
        }
        Ok(coverage)
    }

    /// Whether the other has the same targets at the same positions.
    pub(super) fn has_targets_of(&self, other: &CoverageModel<'_>) -> bool {
        let identity = |it: &Target| {
            (it.coverpoint, it.objective.criterion, it.objective.goal, it.objective.requirement.condition())
        };
        self.targets.iter().map(identity).eq(other.targets.iter().map(identity))
    }

    /// Whether the target asks for two reals that are one step apart. Exact reals never are, so that means adjacent
    /// floats.
    pub(super) fn needs_neighbours(&self, at: usize) -> bool {
        let Target { coverpoint, objective } = &self.targets[at];
        let comparison =
            objective.requirement.condition().and_then(|id| self.coverpoints[*coverpoint].shape.comparison(id));
        matches!(objective.goal, Goal::Below | Goal::Above) && comparison.is_some_and(|comparison| comparison.floats)
    }

    fn add(&mut self, decision: ProgramDecision, shape: Shape, objectives: Vec<Objective>) {
        let coverpoint = self.coverpoints.len();
        let first = self.targets.len();
        if !objectives.is_empty() {
            self.targets.extend(objectives.into_iter().map(|objective| Target { coverpoint, objective }));
            self.coverpoints.push(Coverpoint { decision, shape, targets: first..self.targets.len() });
        }
    }

    /// Runs a test. It fails with the first step that is not valid.
    pub(super) fn replay(&self, sequence: Sequence) -> Result<Replay, (usize, InvalidStep)> {
        let mut simulator = Simulator::new(self.machine);
        simulator.restart(&sequence.start).map_err(|invalid| (0, invalid))?;
        let mut hits = Vec::new();
        let mut is_hit = vec![false; self.targets.len()];
        let mut execution = ExecutionTrace::default();
        let mut vectors = vec![Vec::new(); self.coverpoints.len()];
        let mut seen = HashSet::new();
        for (step, inputs) in sequence.steps.iter().enumerate() {
            let state = self.injector.as_ref().map(|_| simulator.state());
            simulator.step(inputs).map_err(|invalid| (step, invalid))?;
            if let Some(state) = state {
                execution.add_step(self.machine, &self.observed, state, &simulator);
            }
            for (number, coverpoint) in self.coverpoints.iter().enumerate() {
                let Some(witness) = simulator.witness(&coverpoint.decision, &coverpoint.shape) else { continue };
                let mut has_pairs = false;
                for at in coverpoint.targets.clone() {
                    match &self.targets[at].objective.requirement {
                        Requirement::Single(single) if !is_hit[at] && single.is_met_by(&witness) => {
                            is_hit[at] = self.targets[at].observed_condition().is_none();
                            hits.push(Hit { target: at, step });
                        }
                        Requirement::Single(_) => {}
                        Requirement::Pair(_) => has_pairs = true,
                    }
                }
                if has_pairs && seen.insert((number, witness.trace.clone())) {
                    vectors[number].push((step, witness));
                }
            }
        }
        let roots: Vec<Site> = self.coverpoints.iter().map(|it| it.decision.root).collect();
        let is_live = execution.follow_effects(self.machine, &self.observed, &roots);
        hits.retain(|&Hit { target, step }| {
            let target = &self.targets[target];
            target.observed_condition().is_none() || is_live[step].contains(target.coverpoint)
        });
        hits.sort_unstable();
        Ok(Replay { sequence, hits, vectors, execution, is_rounded: simulator.has_rounded() })
    }

    /// The steps at which the tests at the positions `among` meet the target at position `at`, if they do. It is one
    /// step, or for a pair two, with the condition true in the first.
    pub(super) fn covering_steps(&self, at: usize, replays: &[Replay], among: &[usize]) -> Option<Vec<TestStep>> {
        let Target { coverpoint, objective: Objective { requirement, .. } } = &self.targets[at];
        if let Requirement::Single(_) = requirement {
            return among.iter().find_map(|&test| Some(vec![(test, replays[test].steps(at).next()?)]));
        }
        let vectors =
            |&test: &usize| replays[test].vectors(*coverpoint).iter().map(move |(step, it)| ((test, *step), it));
        let all: Vec<(TestStep, &Witness)> = among.iter().flat_map(vectors).collect();
        Some(tests_for(requirement, all.iter().map(|(_, it)| *it).enumerate())?.iter().map(|at| all[*at].0).collect())
    }
}

/// The variables with these names and their parts, or else the outputs.
pub(crate) fn observed(machine: &Machine, names: Option<&[String]>) -> Result<Vec<VarId>, Error> {
    let model = &machine.model;
    let mut found = Vec::new();
    let Some(names) = names else { return Ok(machine.outputs.clone()) };
    for name in names {
        let is_meant = |id: &VarId| {
            let rest = model.variable(*id).name().strip_prefix(name.as_str());
            !model.is_cell(*id) && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        let before = found.len();
        found.extend(model.ids().filter(is_meant));
        if found.len() == before {
            return Err(Error::new(
                ErrorKind::Name,
                format!("`{}` has no variable `{name}` to observe", model.name),
                None,
            ));
        }
    }
    Ok(found)
}

/// A property as a decision of one condition. It stands in no equation, and no effect is followed from it.
fn property(machine: &Machine, check: &Check, term: TermId) -> ProgramDecision {
    let text = machine.model.text(&check.tree, check.tree.root());
    let data = DecisionData {
        name: check.name.clone(),
        text: text.clone(),
        location: Some((machine.model.file.clone(), check.line as usize)),
        path: None,
        kind: DecisionKind::Stated,
        semantics: machine.model.semantics,
        variables: Vec::new(),
        terms: machine.terms.clone(),
        logic: vec![Logic::Leaf(OccurrenceId::new(0))],
        occurrences: vec![Occurrence { term, text, named: false, tag: None }],
        assumptions: Vec::new(),
        notes: Vec::new(),
        written: None,
        provenance: None,
    };
    let root = Site { equation: usize::MAX, node: 0 };
    ProgramDecision { decision: Decision(Arc::new(data)), root, leaves: Vec::new(), guard: Vec::new() }
}

/// The names of the state cells whose start values can matter: all but those that `->` keeps out of the first step.
pub(super) fn cells_read_at_start(machine: &Machine) -> HashSet<&str> {
    let model = &machine.model;
    let reads = machine.model.unguarded_reads();
    model.ids().filter(|id| reads[id.index()] > 0).map(|id| model.variable(id).name()).collect()
}
