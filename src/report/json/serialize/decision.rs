//! The JSON entries of a decision, a condition and an obligation.
//!
//! They are written from *views*, which have one form whether the decision stands alone or lies in a model or a C
//! function. A test is `marked` if it rests on values that are not modelled. An obligation has *evidence* if it comes
//! from a compiler's coverage report: the executed vectors and the added calls that meet it.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::adapters::{List, object};
use super::values::{ConditionValue, Minimum};
use crate::analysis::decision::{Analysis, Condition, Obligation, Status, Verdict};
use crate::analysis::subsumption::Subsumption;
use crate::analysis::view::{ConditionView, DecisionView, ObligationView, SubjectKind};
use crate::ir::{Decision, Product, Shape};

object!(ConditionView<'_>, |it| {
    "id" => it.condition.id(),
    "text" => it.condition.text(),
    "tag" if it.condition.tag().is_some() => it.condition.tag(),
    "span" if it.span.is_some() => it.span,
});

impl Serialize for Condition<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        ConditionView { condition: *self, span: None }.serialize(serializer)
    }
}

// Only one `marked` can be present, since an obligation with evidence has no tests.
object!(ObligationView<'_>, |it| {
    "id" => it.obligation.id(),
    "criterion" => it.obligation.criterion(),
    "condition" => it.obligation.condition(),
    "goal" => it.obligation.goal(),
    "term" if it.obligation.term().is_some() => it.obligation.term(),
    "outside" if it.obligation.outside().is_some() =>
        it.obligation.outside().map(|(id, value)| ConditionValue { id, value: Some(value) }),
    "status" => it.obligation.status(),
    "confirmed" if it.is_confirmed.is_some() => it.is_confirmed,
    "obstacle" if it.obligation.obstacle().is_some() => it.obligation.obstacle(),
    "tests" if !it.tests.is_empty() => it.tests,
    "nearest" if it.obligation.nearest().is_some() => it.obligation.nearest(),
    "because" if it.obligation.reason().is_some() => it.obligation.reason(),
    "steps" if !it.steps.is_empty() => it.steps,
    "marked" if it.is_marked => true,
    "optimistic" if it.is_optimistic => true,
    "covered" if it.is_covered.is_some() => it.is_covered,
    "executed" if it.evidence.is_some_and(|it| !it.executed.is_empty()) => it.evidence.map(|it| &it.executed[..]),
    "add" if it.evidence.is_some_and(|it| !it.add.is_empty()) => it.evidence.map(|it| it.add),
    "marked" if it.evidence.is_some_and(|it| it.is_marked) => true,
});

impl Serialize for Obligation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        ObligationView::bare(self).serialize(serializer)
    }
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(2))?;
        match self {
            Self::Feasible(tests) => {
                map.serialize_entry("status", &Status::Feasible)?;
                map.serialize_entry("tests", tests)?;
            }
            Self::Infeasible(reason) | Self::Unknown(reason) => {
                map.serialize_entry("status", if reason.is_proof() { &Status::Infeasible } else { &Status::Unknown })?;
                map.serialize_entry("because", reason)?;
            }
        }
        map.end()
    }
}

#[derive(Serialize)]
struct Location<'a> {
    file: &'a str,
    line: usize,
}

/// Writes the fields with which every entry of a decision that stands alone starts.
pub(crate) fn definition_fields<M: SerializeMap>(decision: &Decision, map: &mut M) -> Result<(), M::Error> {
    map.serialize_entry("name", decision.name())?;
    map.serialize_entry("text", decision.text())?;
    map.serialize_entry("location", &decision.location().map(|(file, line)| Location { file, line }))?;
    map.serialize_entry("variables", decision.variables())?;
    map.serialize_entry("assumptions", &List(|| decision.assumptions()))?;
    map.serialize_entry("notes", &List(|| decision.notes()))
}

/// Writes the fields that identify a decision within a model or a function.
pub(crate) fn heading_fields<M: SerializeMap>(view: &DecisionView<'_>, map: &mut M) -> Result<(), M::Error> {
    map.serialize_entry("name", view.shape.decision.name())?;
    map.serialize_entry("line", &view.line())?;
    map.serialize_entry("text", view.shape.decision.text())?;
    view.span_of(None).map_or(Ok(()), |span| map.serialize_entry("span", span))
}

/// Writes a decision with its conditions and obligations. The caller may add fields of its own.
pub(super) fn decision_fields<M: SerializeMap>(view: &DecisionView<'_>, map: &mut M) -> Result<(), M::Error> {
    let decision = &view.shape.decision;
    if view.kind == SubjectKind::Decision {
        definition_fields(decision, map)?;
    } else {
        heading_fields(view, map)?;
    }
    map.serialize_entry("conditions", &List(|| view.conditions()))?;
    // A decision in source code assumes its path condition. A model lists its assumptions once, for all its decisions.
    if view.spans.is_some() {
        map.serialize_entry("assumptions", &List(|| decision.assumptions()))?;
    }
    if let Some(dnf) = &view.shape.dnf {
        map.serialize_entry("dnf", &List(|| dnf.iter().map(|product| DnfTerm::new(&product, view.shape))))?;
    }
    map.serialize_entry("obligations", &List(|| view.obligation_views()))
}

#[derive(Serialize)]
struct DnfTerm {
    text: String,
    literals: Vec<ConditionValue>,
}

impl DnfTerm {
    fn new(product: &Product, shape: &Shape) -> Self {
        let literals =
            product.literals().iter().map(|&(id, value)| ConditionValue { id: id.index(), value: Some(value) });
        Self { text: product.text(shape), literals: literals.collect() }
    }
}

impl Serialize for DecisionView<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        decision_fields(self, &mut map)?;
        map.end()
    }
}

impl Serialize for Decision {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        definition_fields(self, &mut map)?;
        map.end()
    }
}

fn analysis_fields<M: SerializeMap>(analysis: &Analysis, map: &mut M) -> Result<(), M::Error> {
    let view = DecisionView::of_analysis(analysis);
    decision_fields(&view, map)?;
    map.serialize_entry("tests", analysis.tests())?;
    map.serialize_entry("minimum", &Minimum::new(analysis.tests().len(), analysis.lower_bound()))?;
    map.serialize_entry("findings", view.findings)?;
    if analysis.options.choice.alternatives > 0 {
        map.serialize_entry("alternatives", analysis.alternatives())?;
    }
    Ok(())
}

impl Serialize for Analysis {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        analysis_fields(self, &mut map)?;
        map.end()
    }
}

/// What stands behind the answer on whether a criterion implies the others.
struct Implication<'a>(&'a Subsumption);

object!(Implication<'_>, |it| {
    "by" => it.0.criterion(),
    "tests" if it.0.is_implied() == Some(false) => it.0.tests(),
    "missed" if it.0.is_implied() == Some(false) => it.0.missed(),
    "reordered" if it.0.reordered().is_some() => it.0.reordered().map(Decision::text),
    "warnings" if it.0.reordered().is_some() => it.0.warnings(),
    "because" if it.0.reason().is_some() => it.0.reason(),
});

impl Serialize for Subsumption {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        analysis_fields(self.analysis(), &mut map)?;
        map.serialize_entry("implied", &self.is_implied())?;
        map.serialize_entry("implication", &Implication(self))?;
        map.end()
    }
}
