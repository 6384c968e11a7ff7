//! The JSON report: one object, with each decision on a line of its own.

mod writer;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

pub(super) use self::writer::{to_bytes, to_stream};
use super::Totals;
use super::listing::Listing;
use super::settings::Settings;
use crate::analysis::decision::{Condition, Status, Vector};
use crate::analysis::serialize::{List, describe};
use crate::solver::Shortfall;

/// The fields that every report starts with.
pub(super) fn start(settings: &Settings) -> Vec<u8> {
    let start = concat!(r#"{"schema":1,"version":""#, env!("CARGO_PKG_VERSION"), r#"","options":"#);
    [start.as_bytes(), &to_bytes(settings)].concat()
}

pub(super) fn header(settings: &Settings) -> Vec<u8> {
    [&start(settings)[..], b",\"decisions\":[\n"].concat()
}

pub(super) fn footer(totals: &Totals) -> Vec<u8> {
    [&b"\n],\"totals\":"[..], &to_bytes(totals), b"}\n"].concat()
}

#[derive(Serialize)]
struct Counted<'a> {
    id: usize,
    text: &'a str,
    status: Status,
    pairs: Option<&'a crate::analysis::decision::Count>,
    first: &'a [[Vector; 2]],
    #[serde(skip_serializing_if = "Option::is_none")]
    because: Option<Doubt>,
}

#[derive(Serialize)]
struct Doubt {
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    ran_out: Option<Shortfall>,
}

#[derive(Serialize)]
struct TableRow<'a> {
    conditions: &'a [Option<bool>],
    outcome: bool,
    partners: &'a [Vec<usize>],
}

impl Serialize for Listing<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let conditions = || {
            Condition::all(self.shape).zip(&self.conditions).map(|(condition, pairs)| Counted {
                id: condition.id(),
                text: condition.text(),
                status: pairs.status(),
                pairs: pairs.count.as_ref().ok(),
                first: &pairs.first,
                because: pairs.doubt().map(|text| Doubt { text, ran_out: pairs.count.as_ref().err().copied() }),
            })
        };
        let mut map = serializer.serialize_map(None)?;
        describe(&self.shape.decision, &mut map)?;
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
