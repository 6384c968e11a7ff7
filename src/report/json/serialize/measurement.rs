//! The JSON entry of a measurement: the user's tests as rows, what they cover of a decision, and the tests to add.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::adapters::{List, Map, object};
use super::decision::decision_fields;
use super::values::{Minimum, VariableValue};
use crate::analysis::measure::{Coverage, Measurement, Row};
use crate::analysis::view::DecisionView;
use crate::ir::Variable;

object!(Coverage, |it| {
    "covered" => it.covered(),
    "missing" => it.missing(),
    "infeasible" => it.infeasible(),
    "unknown" => it.unknown(),
    "accepted" => it.accepted(),
    "percent_of_feasible" => it.percent_of_feasible(),
    "percent_of_total" => it.percent_of_total(),
});

object!(Row<'_>, |it| {
    "line" if it.line().is_some() => it.line(),
    "name" if it.name().is_some() => it.name(),
    "inputs" => Map(|| it.inputs().map(|(variable, value)| (variable.name(), VariableValue(variable, value)))),
    "unread" => List(|| it.unread().map(Variable::name)),
    "conditions" => List(|| it.conditions()),
    "outcome" => it.outcome(),
    "expected" if it.expected().is_some() => it.expected(),
    "redundant" => it.is_redundant(),
});

/// Some of the rows that cover as much as all of them.
#[derive(Serialize)]
struct Subset<'m> {
    tests: &'m [usize],
    #[serde(flatten)]
    minimum: Minimum,
}

impl Serialize for Measurement {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let subset =
            Subset { tests: self.subset(), minimum: Minimum::new(self.subset().len(), self.subset_lower_bound()) };
        let mut map = serializer.serialize_map(None)?;
        decision_fields(&DecisionView::of_measurement(self), &mut map)?;
        map.serialize_entry("tests", &List(|| self.rows()))?;
        map.serialize_entry("subset", &subset)?;
        map.serialize_entry("mismatches", &List(|| self.mismatches().map(Row::index)))?;
        map.serialize_entry("add", self.to_add())?;
        map.serialize_entry("minimum", &Minimum::new(self.to_add().len(), self.lower_bound()))?;
        map.end()
    }
}
