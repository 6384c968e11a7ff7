//! The JSON entry of a decision's independence pairs.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::serialize::adapters::List;
use super::serialize::decision::definition_fields;
use crate::analysis::decision::{Condition, Count, Status, Vector};
use crate::report::content::pairs::PairListing;
use crate::solver::Shortfall;

#[derive(Serialize)]
struct ConditionEntry<'a> {
    id: usize,
    text: &'a str,
    status: Status,
    pairs: Option<&'a Count>,
    first: &'a [[Vector; 2]],
    #[serde(skip_serializing_if = "Option::is_none")]
    because: Option<Doubt<'a>>,
}

/// Why it is unknown whether a condition has a pair.
#[derive(Serialize)]
struct Doubt<'a> {
    text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    ran_out: Option<Shortfall>,
}

#[derive(Serialize)]
struct TableRow<'a> {
    conditions: &'a [Option<bool>],
    outcome: bool,
    /// For each condition, the rows that make a pair with this one.
    partners: &'a [Vec<usize>],
}

impl Serialize for PairListing<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let conditions = || {
            Condition::all(self.shape).zip(&self.conditions).map(|(condition, pairs)| ConditionEntry {
                id: condition.id(),
                text: condition.text(),
                status: pairs.status(),
                pairs: pairs.count.as_ref().ok(),
                first: &pairs.first,
                because: pairs
                    .doubt
                    .as_deref()
                    .map(|text| Doubt { text, ran_out: pairs.count.as_ref().err().copied() }),
            })
        };
        let mut map = serializer.serialize_map(None)?;
        definition_fields(&self.shape.decision, &mut map)?;
        map.serialize_entry("conditions", &List(conditions))?;
        map.serialize_entry("vectors", &self.vectors.as_ref().ok())?;
        if let Some(table) = &self.table {
            let rows = || {
                table.iter().map(|row| TableRow {
                    conditions: row.vector.conditions(),
                    outcome: row.vector.outcome(),
                    partners: &row.partners,
                })
            };
            map.serialize_entry("table", &List(rows))?;
        }
        map.end()
    }
}
