//! The verdicts on one function's gaps, checked against what is known to have happened.

use super::close;
use super::{Evidence, Listing, Recorded, Tool};
use crate::analysis::{Obligation, Options, Status, Vector, Verdict};
use crate::c::{DecisionSite, Function, TestCall};
use crate::criteria::{Goal, Requirement};
use crate::explain::Reason;
use crate::ir::{Shape, Trace, Witness};
use crate::measure::{Coverage, Justifications, Measurement};

/// What a coverage tool's rule asks of a function: what is covered, what no call can cover, and calls for the rest.
#[derive(Clone, Debug)]
pub struct Gaps {
    pub(crate) function: Function,
    pub(crate) listing: Listing,
    /// The decisions that were measured.
    pub(crate) decisions: Vec<DecisionGaps>,
    add: Vec<TestCall>,
    pub(crate) lower_bound: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct DecisionGaps {
    /// Its place among the function's.
    pub index: usize,
    /// Their tests are positions in `executed`.
    pub obligations: Vec<Obligation>,
    /// For each obligation, what closes it if it is open and feasible.
    pub closings: Vec<Closing>,
    pub executed: Vec<Vector>,
    /// What the report shows although it was proved impossible.
    pub contradictions: Vec<String>,
    /// The conditions that the tool calls covered although its own vectors have no pair.
    pub overrated: Vec<usize>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Closing {
    /// Positions in the function's calls to add.
    pub add: Vec<usize>,
    /// The executed vector that is the other half of the pair.
    pub executed: Option<usize>,
}

/// One decision, measured.
pub(super) struct Measured<'f> {
    pub index: usize,
    pub decision: &'f DecisionSite,
    pub measurement: Measurement,
    /// The same in the first round of its loops, where tests can be exact.
    pub first_round: Option<(&'f DecisionSite, Measurement)>,
    pub executed: Vec<Witness>,
    /// No vector that could be a half of a pair has run but those.
    pub is_whole: bool,
}

impl Recorded {
    /// Judges the function under the tool's own rule, which replaces the criteria and the rules of evaluation in `options`.
    ///
    /// If the report shows anything that was proved impossible, the function is not what was compiled or was not
    /// modelled rightly. Then none of its obligations is called infeasible: those are unknown.
    pub fn gaps(&self, options: &Options) -> Gaps {
        let options = options.clone().criteria([self.tool.criterion()]).strict(false).distinct(false);
        let (mut all, mut decisions) = (Vec::new(), Vec::new());
        for (index, evidence) in self.evidence.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?))) {
            let decision = &self.function.decisions()[index];
            let (measurement, executed) = measure(decision, evidence, &options);
            let obligations = measurement.obligations().to_vec();
            let is_overrated =
                |it: &&Obligation| !it.is_covered() && it.condition().is_some_and(|id| evidence.claimed[id]);
            decisions.push(DecisionGaps {
                index,
                closings: Vec::new(),
                executed: executed.iter().map(|it| Vector::of_trace(&it.trace)).collect(),
                contradictions: contradictions(decision, evidence, self.tool, &options),
                overrated: obligations.iter().filter(is_overrated).filter_map(Obligation::condition).collect(),
                obligations,
            });
            let rounds = self.function.parts().first_rounds.iter();
            let first_round = rounds.filter(|_| !measurement.to_add().is_empty()).find(|it| it.site == decision.site);
            let first_round = first_round.map(|it| (it, measure(it, evidence, &options).0));
            all.push(Measured { index, decision, measurement, first_round, executed, is_whole: !evidence.is_partial });
        }
        if let Some(at) = decisions.iter().position(|it| !it.contradictions.is_empty()) {
            let line = all[at].decision.span().start().0;
            let obligations = decisions.iter_mut().flat_map(|it| &mut it.obligations);
            obligations
                .filter(|it| it.status() == Status::Infeasible)
                .for_each(|it| it.withdraw(Reason::contradicted(line)));
        }
        let (add, closings, lower_bound) = close::calls(&self.function, &all);
        decisions.iter_mut().zip(closings).for_each(|(decision, closings)| decision.closings = closings);
        Gaps { function: self.function.clone(), listing: self.listing.clone(), decisions, add, lower_bound }
    }
}

fn measure(decision: &DecisionSite, evidence: &Evidence, options: &Options) -> (Measurement, Vec<Witness>) {
    let shape = Shape::new(decision.decision(), false, false);
    let follow = |vector: &Vec<Option<bool>>| Trace::new(&shape, |id| vector[id.index()]).ok().map(Witness::of_trace);
    let executed: Vec<Witness> = evidence.vectors.iter().filter_map(follow).collect();
    let is_credited = |it: &Requirement| {
        it.need.condition().is_some_and(|id| evidence.credited[id.index()][usize::from(it.goal == Goal::True)])
    };
    (decision.decision().measure(options).finish_observed(&executed, is_credited), executed)
}

fn contradictions(decision: &DecisionSite, evidence: &Evidence, tool: Tool, options: &Options) -> Vec<String> {
    let own = decision.decision();
    let (mut found, count) = (Vec::new(), evidence.credited.len());
    let mut note = |verdict, what: &dyn Fn() -> String| {
        if let Ok(Verdict::Infeasible(reason)) = verdict {
            found.push(format!("{}, although it was proved that {reason}", what()));
        }
    };
    for vector in &evidence.vectors {
        let letters = || vector.iter().map(|it| it.map_or('-', |it| if it { 'T' } else { 'F' })).collect::<String>();
        note(own.check_vector(vector, options), &|| format!("the vector {} was executed", letters()));
    }
    for (id, value) in (0..count).flat_map(|id| [(id, false), (id, true)]) {
        let text = &own.0.occurrences[id].text;
        let is_in_a_vector = evidence.vectors.iter().any(|vector| vector[id] == Some(value));
        if evidence.counted[id][usize::from(value)] && !is_in_a_vector {
            let vector: Vec<_> = (0..count).map(|at| (at == id).then_some(value)).collect();
            note(own.check_vector(&vector, options), &|| format!("`{text}` was counted as {value}"));
        }
        let goal = match (tool, value) {
            (Tool::Llvm, false) => continue,
            (Tool::Llvm, true) => Goal::Pair,
            (Tool::Gcov, false) => Goal::False,
            (Tool::Gcov, true) => Goal::True,
        };
        if evidence.credited[id][usize::from(value)] {
            let what = || match goal {
                Goal::Pair => format!("{} has a pair for `{text}`", tool.name()),
                _ => format!("{} has `{text}` covered as {value}", tool.name()),
            };
            note(own.check(tool.criterion(), Some(id), goal, options), &what);
        }
    }
    found
}

impl Gaps {
    /// The function.
    pub fn function(&self) -> &Function {
        &self.function
    }

    /// The obligations of the decisions that were measured.
    pub fn obligations(&self) -> impl Iterator<Item = &Obligation> {
        self.decisions.iter().flat_map(|it| &it.obligations)
    }

    /// How many of those are covered.
    pub fn coverage(&self) -> Coverage {
        Coverage::new(self.obligations(), &Justifications::default())
    }

    /// Calls that, with those that were made, meet every feasible obligation. The marked ones are last.
    pub fn to_add(&self) -> &[TestCall] {
        &self.add
    }

    /// A sentence for each thing that the report shows although it was proved impossible.
    pub fn contradictions(&self) -> impl Iterator<Item = &str> {
        self.decisions.iter().flat_map(|it| &it.contradictions).map(String::as_str)
    }
}
