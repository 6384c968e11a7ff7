//! What runs show of the targets, and which requirements the confirmed ones meet.
//!
//! A *station* is a decision or a switch, which may have several targets. A *visit* is one evaluation of it in a run.
//! Visits that no requirement can tell apart have one *witness*.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::request::{Point, Request, Target};
use crate::ir::{ConditionId, Key, Requirement, Single, Trace, Witness};
use crate::procedure::interpret::{Event, EventKind, Run, mix, number_of};
use crate::procedure::{FormulaId, Stmt, StmtId};
use crate::suite::tests_for;

/// One witness of one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Sighting {
    pub target: usize,
    pub witness: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Visit {
    pub station: usize,
    /// The event of each condition that is evaluated, from the left. A switch has one.
    pub conditions: SmallVec<[(ConditionId, usize); 4]>,
    /// The run has not stopped within it.
    pub is_whole: bool,
}

#[derive(Default)]
struct Station {
    /// The targets of a decision.
    targets: Vec<usize>,
    /// The target of each outcome of a switch.
    labels: HashMap<u32, usize>,
}

pub(super) struct Progress {
    pub station: usize,
    /// The outcome of a switch that leads to the label.
    pub outcome: Option<u32>,
    pub witnesses: Vec<Witness>,
    /// For each witness, whether a confirmed test has it.
    pub is_confirmed: Vec<bool>,
    numbers: HashMap<u64, usize>,
    /// The indexes of the wanted requirements that are not met.
    pub open: Vec<usize>,
}

pub(super) struct Coverage<'a> {
    pub targets: &'a [Target<'a>],
    pub progress: Vec<Progress>,
    stations: Vec<Station>,
    /// The station of each operand, by its formula, and the condition that it is.
    operands: HashMap<FormulaId, (usize, Option<ConditionId>)>,
    switches: HashMap<StmtId, usize>,
}

impl<'a> Coverage<'a> {
    pub(super) fn new(request: &'a Request<'a>) -> Self {
        let targets = &request.targets;
        let mut coverage = Self {
            targets,
            progress: Vec::new(),
            stations: Vec::new(),
            operands: HashMap::new(),
            switches: HashMap::new(),
        };
        for (index, target) in targets.iter().enumerate() {
            let next = coverage.stations.len();
            let (station, outcome) = match target.point {
                Point::Decision { ref conditions, ref constants, .. } => {
                    let station = coverage.operands.get(&conditions[0]).map_or(next, |it| it.0);
                    coverage.operands.extend(constants.iter().map(|leaf| (*leaf, (station, None))));
                    let numbered = conditions.iter().enumerate();
                    coverage.operands.extend(numbered.map(|(at, leaf)| (*leaf, (station, Some(ConditionId::new(at))))));
                    (station, None)
                }
                Point::Label { switch, case } => {
                    debug_assert!(matches!(request.subject.global.code[switch], Stmt::Switch(_)));
                    (*coverage.switches.entry(switch).or_insert(next), Some(case.map_or(0, |case| case as u32 + 1)))
                }
            };
            coverage.stations.resize_with(next.max(station + 1), Station::default);
            match outcome {
                Some(outcome) => drop(coverage.stations[station].labels.insert(outcome, index)),
                None => coverage.stations[station].targets.push(index),
            }
            let open = (0..target.wanted.len()).collect();
            coverage.progress.push(Progress {
                station,
                outcome,
                witnesses: Vec::new(),
                is_confirmed: Vec::new(),
                numbers: HashMap::new(),
                open,
            });
        }
        coverage
    }

    pub(super) fn station_count(&self) -> usize {
        self.stations.len()
    }

    /// The run's visits in the order in which they end. A decision within a condition ends before the one around it.
    pub(super) fn visits(&self, run: &Run, visits: &mut Vec<Visit>) {
        visits.clear();
        let mut open: Vec<Visit> = Vec::new();
        for (at, event) in run.events.iter().enumerate().filter(|(_, event)| event.is_subject) {
            match event.kind {
                EventKind::Condition { leaf, starts, ends } => {
                    let Some(&(station, condition)) = self.operands.get(&leaf) else { continue };
                    if starts {
                        open.push(Visit { station, conditions: SmallVec::new(), is_whole: false });
                    }
                    // Control may have jumped out of the decisions that were started since.
                    let Some(own) = open.iter().rposition(|visit| visit.station == station) else { continue };
                    open.truncate(own + 1);
                    open[own].conditions.extend(condition.map(|condition| (condition, at)));
                    if ends {
                        visits.extend(open.pop().map(|visit| Visit { is_whole: true, ..visit }));
                    }
                }
                EventKind::Switch { statement, .. } => {
                    let conditions = SmallVec::from_slice(&[(ConditionId::new(0), at)]);
                    visits.extend(self.switches.get(&statement).map(|&station| Visit {
                        station,
                        conditions,
                        is_whole: true,
                    }));
                }
                EventKind::Library | EventKind::Check => {}
            }
        }
        visits.extend(open);
    }

    /// What the visits show, in ascending order and each once.
    pub(super) fn sightings(&mut self, run: &Run, visits: &[Visit]) -> Vec<Sighting> {
        let mut sightings = Vec::new();
        for visit in visits.iter().filter(|visit| visit.is_whole) {
            for target in self.targets_of(run, visit) {
                sightings.extend(self.witness(target, run, visit).map(|witness| Sighting { target, witness }));
            }
        }
        sightings.sort_unstable();
        sightings.dedup();
        sightings
    }

    pub(super) fn targets_of(&self, run: &Run, visit: &Visit) -> SmallVec<[usize; 2]> {
        let station = &self.stations[visit.station];
        let label = visit.conditions.first().and_then(|(_, at)| station.labels.get(&run.events[*at].outcome));
        station.targets.iter().chain(label).copied().collect()
    }

    /// The number of the witness that a visit is of a target.
    pub(super) fn witness(&mut self, target: usize, run: &Run, visit: &Visit) -> Option<usize> {
        let (own, progress) = (&self.targets[target], &mut self.progress[target]);
        let holds = |at: usize| progress.outcome.is_some() || run.events[at].outcome != 0;
        let mut key = 0;
        for &(condition, at) in &visit.conditions {
            key = mix(key, 2 * condition.index() as u64 + u64::from(holds(at)));
            if let Some(value) = quantity(own, condition, &run.events[at]) {
                for requirement in own.wanted.iter().chain(&own.refuted) {
                    if let Requirement::Single(Single::InRange { condition: its, range, .. }) = requirement {
                        key = if *its == condition { mix(key, range.contains(value).into()) } else { key };
                    }
                }
            }
        }
        if let Some(&known) = progress.numbers.get(&key) {
            return Some(known);
        }
        let mut values = vec![None; own.shape.conditions.len()];
        let mut quantity_values = vec![crate::ir::KeyRange::UNDEFINED.low; own.shape.comparisons().len()];
        for &(condition, at) in &visit.conditions {
            values[condition.index()] = Some(holds(at));
            if let Some(value) = quantity(own, condition, &run.events[at]) {
                quantity_values[condition.index()] = value;
            }
        }
        let trace = Trace::new(own.shape, |id| values[id.index()]).ok()?;
        progress.witnesses.push(Witness { quantity_values, ..Witness::of_trace(trace) });
        progress.is_confirmed.push(false);
        progress.numbers.insert(key, progress.witnesses.len() - 1);
        Some(progress.witnesses.len() - 1)
    }

    pub(super) fn get(&self, sighting: Sighting) -> &Witness {
        &self.progress[sighting.target].witnesses[sighting.witness]
    }

    /// Whether a test with this sighting would meet a requirement that is not met, or be a half of such a pair.
    pub(super) fn is_useful(&self, sighting: Sighting) -> bool {
        let (target, progress) = (&self.targets[sighting.target], &self.progress[sighting.target]);
        if progress.is_confirmed[sighting.witness] {
            return false;
        }
        let witness = self.get(sighting);
        progress.open.iter().map(|at| target.wanted[*at]).any(|requirement| match requirement {
            Requirement::Single(single) => single.is_met_by(witness),
            Requirement::Pair(pair) => pair.side(&witness.trace).is_some(),
        }) || target.refuted.iter().any(|it| matches!(it, Requirement::Single(single) if single.is_met_by(witness)))
    }

    /// The witnesses of a target that are given or confirmed. The given ones are numbered after the others.
    pub(super) fn known(&self, target: usize) -> impl Iterator<Item = (usize, &Witness)> {
        let progress = &self.progress[target];
        let confirmed = progress.witnesses.iter().enumerate().filter(|(at, _)| progress.is_confirmed[*at]);
        (progress.witnesses.len()..).zip(self.targets[target].given).chain(confirmed)
    }

    /// Credits a confirmed test, and says whether it has met a requirement.
    pub(super) fn confirm(&mut self, sightings: &[Sighting]) -> bool {
        let mut has_met = false;
        for &Sighting { target, witness } in sightings {
            if !std::mem::replace(&mut self.progress[target].is_confirmed[witness], true) {
                let mut open = std::mem::take(&mut self.progress[target].open);
                let before = open.len();
                open.retain(|at| tests_for(self.targets[target].wanted[*at], self.known(target)).is_none());
                has_met |= open.len() < before;
                self.progress[target].open = open;
            }
        }
        has_met
    }
}

/// The value of what a condition compares, if a requirement can ask for that.
pub(super) fn quantity(target: &Target<'_>, condition: ConditionId, event: &Event) -> Option<Key> {
    let comparison =
        target.shape.comparison(condition).filter(|_| matches!(event.kind, EventKind::Condition { .. }))?;
    comparison.value_at(&target.shape.data().terms, event.operands.map(|bits| number_of(bits, event.sort)), event.sort)
}
