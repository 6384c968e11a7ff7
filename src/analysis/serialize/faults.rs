//! Mutants and rewrites in the shape of the JSON report.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::{Input, List, Map, Minimum, describe};
use crate::analysis::faults::{Detection, Mutant, MutantStatus, Mutation, Score, Suites};
use crate::analysis::rewrite::{Adequacy, Counterexample, Simplification};

object!(Score, |it| {
    "killed" => it.killed(),
    "alive" => it.alive(),
    "equivalent" => it.equivalent(),
    "unknown" => it.unknown(),
    "percent" => it.percent(),
});

object!(Suites, |it| {
    "method" => it.method().name(),
    "size" => it.size(),
    "count" => it.count(),
    "rows" => it.rows(),
    "conditions" => it.conditions(),
    "chilenski_miller" => it.chilenski_miller(),
});

object!(Detection, |it| {
    "probability" => it.probability().map(|it| *it.start()),
    "at_best" => it.probability().map(|it| *it.end()),
    "rows" => it.rows(),
    "certain" => it.is_certain(),
});

object!(Mutant, |it| {
    "class" => it.class().name(),
    "text" => it.text(),
    "condition" => it.condition(),
    "status" => it.status().name(),
    "tests" if it.killed_by().is_some() => it.killed_by().as_slice(),
    "killer" if it.killer().is_some() => it.killer(),
    "undefined" if it.is_undefined() => true,
    "rests_on" if it.status() == MutantStatus::Equivalent => it.premises(),
    "because" if it.reason().is_some() => it.reason(),
    "detection" if it.detection().is_some() => it.detection(),
});

impl Serialize for Mutation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        describe(self.decision(), &mut map)?;
        map.serialize_entry("conditions", &List(|| self.conditions()))?;
        map.serialize_entry("tests", self.tests())?;
        map.serialize_entry("given", &self.given())?;
        map.serialize_entry("minimum", &Minimum { lower_bound: self.lower_bound(), proved: self.is_smallest() })?;
        map.serialize_entry("unknown_obligations", &self.unknown_obligations())?;
        map.serialize_entry("score", &self.score())?;
        map.serialize_entry("classes", &Map(|| self.classes().map(|class| (class.name(), self.score_of(class)))))?;
        if let Some(suites) = self.suites() {
            map.serialize_entry("suites", suites)?;
        }
        map.serialize_entry("mutants", self.mutants())?;
        if !self.unmade.is_empty() {
            map.serialize_entry("unlisted", &self.unmade.len())?;
        }
        map.end()
    }
}

object!(Counterexample, |it| {
    "inputs" => Map(|| it.test().inputs().map(|(variable, value)| (variable.name(), Input(variable, value)))),
    "kind" => if it.undefined().is_some() { "undefined" } else { "differs" },
    "outcome" => it.test().outcome(),
    "condition" if it.undefined().is_some() => it.undefined(),
});

#[derive(Serialize)]
struct Named<'a> {
    id: usize,
    text: &'a str,
}

object!(Adequacy, |it| {
    "kept" => it.is_kept(),
    "conditions" => List(|| it.analysis().conditions()),
    "tests" => it.analysis().tests(),
    "new" => List(|| it.new_obligations()),
    "undecided" => List(|| it.undecided_obligations()),
});

impl Serialize for Simplification {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        describe(self.rewrite().original(), &mut map)?;
        map.serialize_entry("simplified", self.rewrite().rewritten().text())?;
        map.serialize_entry("removed", &List(|| self.removed().map(|(id, text)| Named { id, text })))?;
        map.serialize_entry("rests_on", self.premises())?;
        map.serialize_entry("ran_out", &self.shortfall())?;
        if !self.warnings.is_empty() {
            map.serialize_entry("warnings", &self.warnings)?;
        }
        map.end()
    }
}
