//! A program's obligations, and which of them a test meets. That is worked out in the simulator, with no solver.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashSet;

use super::effects::{Course, Flipper};
use crate::analysis::decision::Options;
use crate::criteria::{Criterion, Goal, Objective};
use crate::ir::program::{Check, Halt, Machine, ProgramDecision, Sequence, Simulator, Site};
use crate::ir::{
    ConditionId, Decision, DecisionData, DecisionKind, Logic, Occurrence, OccurrenceId, Requirement, Shape, Single,
    TermId, VarId, Witness,
};
use crate::suite::tests_for;
use crate::support::error::{Error, ErrorKind};

/// A decision of the program, or a property.
pub(super) struct Subject {
    pub decision: ProgramDecision,
    pub shape: Shape,
    pub targets: Range<usize>,
}

/// An obligation that has no verdict yet.
pub(super) struct Target {
    pub subject: usize,
    pub objective: Objective,
}

impl Target {
    /// The condition whose effect must be observed, if there is one.
    pub(super) fn observed_condition(&self) -> Option<ConditionId> {
        self.objective.requirement.condition().filter(|_| self.objective.criterion == Criterion::Observable)
    }
}

/// A test, and a step of it.
pub(super) type Place = (usize, usize);

/// A valid test, and what it shows.
pub(super) struct Record {
    pub sequence: Sequence,
    /// In ascending order, each target for one step that it meets, and the step: the first, or if it is observed, each.
    hits: Vec<(usize, usize)>,
    /// For each subject that has pairs, its distinct vectors with their first steps.
    vectors: Vec<Vec<(usize, Witness)>>,
    pub course: Course,
    /// Whether a real outgrew the limit of exact arithmetic in it.
    pub is_rounded: bool,
}

impl Record {
    pub(super) fn steps(&self, target: usize) -> impl Iterator<Item = usize> {
        let from = self.hits.partition_point(|hit| hit.0 < target);
        self.hits[from..].iter().take_while(move |hit| hit.0 == target).map(|hit| hit.1)
    }

    pub(super) fn vectors(&self, subject: usize) -> &[(usize, Witness)] {
        &self.vectors[subject]
    }
}

pub(super) struct Survey<'m> {
    pub machine: &'m Machine,
    pub subjects: Vec<Subject>,
    pub targets: Vec<Target>,
    pub observed: Vec<VarId>,
    /// It is there if some target is observed.
    pub flipper: Option<Flipper>,
}

impl<'m> Survey<'m> {
    pub(super) fn new(machine: &'m Machine, options: &Options) -> Result<Self, Error> {
        if let Some(criterion) = options.criteria.iter().find(|it| !Criterion::OF_PROGRAMS.contains(it)) {
            let names: Vec<&str> = Criterion::OF_PROGRAMS.iter().map(|it| it.name()).collect();
            let message = format!("the criterion `{criterion}` does not apply to programs");
            return Err(Error::new(ErrorKind::Usage, message, Some(&format!("choose from {}", names.join(", ")))));
        }
        if options.nearest {
            return Err(Error::usage("the nearest attainable boundaries are not sought in programs"));
        }
        let observed = observed(machine, options.observed.as_deref())?;
        let mut survey = Self { machine, subjects: Vec::new(), targets: Vec::new(), observed, flipper: None };
        let (options, budget) = (options.clone().strict(options.strict || machine.model.strict), options.budget());
        for decision in machine.decisions() {
            let shape = options.shape(&decision.decision);
            let objectives = options.objectives(&shape, &budget);
            survey.add(decision.clone(), shape, objectives);
        }
        if options.criteria.contains(&Criterion::Observable) {
            survey.flipper = Some(Flipper::new(machine, &survey.subjects));
        }
        if options.criteria.contains(&Criterion::Property) {
            for (check, &term) in machine.model.properties.iter().zip(&machine.properties) {
                let (decision, requirement) =
                    (property(machine, check, term), Requirement::Single(Single::Outcome(false)));
                let shape = Shape::strict(&decision.decision);
                survey.add(decision, shape, vec![Objective::new(Criterion::Property, Goal::False, requirement)]);
            }
        }
        Ok(survey)
    }

    /// Whether the other has the same targets at the same positions.
    pub(super) fn has_targets_of(&self, other: &Survey<'_>) -> bool {
        let identity =
            |it: &Target| (it.subject, it.objective.criterion, it.objective.goal, it.objective.requirement.condition());
        self.targets.iter().map(identity).eq(other.targets.iter().map(identity))
    }

    /// Whether the target asks for reals that are neighbours, which only floats can be.
    pub(super) fn needs_neighbours(&self, at: usize) -> bool {
        let Target { subject, objective } = &self.targets[at];
        let comparison = objective.requirement.condition().and_then(|id| self.subjects[*subject].shape.comparison(id));
        matches!(objective.goal, Goal::Below | Goal::Above) && comparison.is_some_and(|comparison| comparison.floats)
    }

    fn add(&mut self, decision: ProgramDecision, shape: Shape, objectives: Vec<Objective>) {
        let (subject, first) = (self.subjects.len(), self.targets.len());
        if !objectives.is_empty() {
            self.targets.extend(objectives.into_iter().map(|objective| Target { subject, objective }));
            self.subjects.push(Subject { decision, shape, targets: first..self.targets.len() });
        }
    }

    /// Runs a test. It fails with the first step that is not valid.
    pub(super) fn record(&self, sequence: Sequence) -> Result<Record, (usize, Halt)> {
        let mut simulator = Simulator::new(self.machine);
        simulator.restart(&sequence.start).map_err(|halt| (0, halt))?;
        let (mut hits, mut is_hit, mut course) = (Vec::new(), vec![false; self.targets.len()], Course::default());
        let (mut vectors, mut seen) = (vec![Vec::new(); self.subjects.len()], HashSet::new());
        for (step, inputs) in sequence.steps.iter().enumerate() {
            let state = self.flipper.as_ref().map(|_| simulator.state());
            simulator.step(inputs).map_err(|halt| (step, halt))?;
            if let Some(state) = state {
                course.add_step(self, state, &simulator);
            }
            for (number, subject) in self.subjects.iter().enumerate() {
                let Some(witness) = simulator.witness(&subject.decision, &subject.shape) else { continue };
                let mut has_pairs = false;
                for at in subject.targets.clone() {
                    match &self.targets[at].objective.requirement {
                        Requirement::Single(single) if !is_hit[at] && single.is_met_by(&witness) => {
                            is_hit[at] = self.targets[at].observed_condition().is_none();
                            hits.push((at, step));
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
        let is_live = course.follow_effects(self);
        hits.retain(|&(at, step)| {
            let target = &self.targets[at];
            target.observed_condition().is_none() || is_live[step].contains(target.subject)
        });
        hits.sort_unstable();
        Ok(Record { sequence, hits, vectors, course, is_rounded: simulator.has_rounded() })
    }

    /// Where some of these tests meet the target: one place, or two with the condition true in the first.
    pub(super) fn places(&self, at: usize, records: &[Record], among: &[usize]) -> Option<Vec<Place>> {
        let Target { subject, objective: Objective { requirement, .. } } = &self.targets[at];
        if let Requirement::Single(_) = requirement {
            return among.iter().find_map(|&test| Some(vec![(test, records[test].steps(at).next()?)]));
        }
        let vectors = |&test: &usize| records[test].vectors(*subject).iter().map(move |(step, it)| ((test, *step), it));
        let all: Vec<(Place, &Witness)> = among.iter().flat_map(vectors).collect();
        Some(tests_for(requirement, all.iter().map(|(_, it)| *it).enumerate())?.iter().map(|at| all[*at].0).collect())
    }
}

/// The variables with these names and their parts, or else the outputs.
pub(crate) fn observed(machine: &Machine, names: Option<&[String]>) -> Result<Vec<VarId>, Error> {
    let (model, mut found) = (&machine.model, Vec::new());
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

/// The names of the cells whose start values can matter: all but those that `->` keeps out of the first step.
pub(super) fn cells_read_at_start(machine: &Machine) -> HashSet<&str> {
    let (model, reads) = (&machine.model, machine.model.unguarded_reads());
    model.ids().filter(|id| reads[id.index()] > 0).map(|id| model.variable(id).name()).collect()
}
