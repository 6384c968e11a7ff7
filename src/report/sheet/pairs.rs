//! The document on a decision's pairs.

use super::{Sheet, number_column, numbers, outcome_column, packed, remarks, table, verdict_counts, verdict_title};
use crate::analysis::decision::{Status, Vector};
use crate::report::Totals;
use crate::report::document::{Block, Column, Document, Span, Tone};
use crate::report::listing::{ConditionPairs, Listing, Row};
use crate::support::limits::TRUTH_TABLE_ROWS;

pub(in crate::report) fn pairs(listing: &Listing<'_>, wants_table: bool) -> Document {
    let sheet = Sheet::new(listing.shape, listing.conditions.iter().map(ConditionPairs::status).enumerate());
    let mut blocks = sheet.preamble();
    blocks.extend(listing.table.as_ref().and_then(|rows| sheet.truth_table(rows)));
    blocks.extend(sheet.first_pairs(listing));
    let doubts = listing.conditions.iter().zip(&sheet.labels.names);
    let doubts = doubts.filter_map(|(pairs, label)| Some((label.clone(), pairs.doubt()?)));
    blocks.extend(remarks(verdict_title(Status::Unknown), doubts));

    let mut outcome = verdict_counts(&Totals::of_listing(listing), "condition");
    if let Ok(count) = &listing.vectors {
        let noun = if count.to_u64() == Some(1) { "vector" } else { "vectors" };
        outcome.push(Tone::Plain.on(format!(" {count} attainable {noun}.")));
        if wants_table && count.to_u64().is_none_or(|rows| rows > TRUTH_TABLE_ROWS) {
            outcome.push(Tone::Warning.on(format!(" A truth table is shown only up to {TRUTH_TABLE_ROWS}.")));
        }
    }
    sheet.document(blocks, outcome)
}

impl Sheet<'_> {
    fn truth_table(&self, rows: &[Row]) -> Option<Block> {
        let vectors = rows.iter().map(|row| row.vector.conditions().iter().copied());
        let mut columns = vec![number_column("row", rows.len())];
        columns.extend(self.value_columns(vectors, |row, id| !rows[row].partners[id].is_empty()));
        columns.push(outcome_column(rows.iter().map(|row| row.vector.outcome())));
        columns.extend(self.labels.names.iter().enumerate().map(|(id, label)| {
            Column::new(label, rows.iter().map(|row| Tone::Plain.on(numbers(&row.partners[id]))))
                .under("pairs with row")
        }));
        table("Truth table", columns)
    }

    /// Each condition's count, and a line for each pair that is listed. A truth table has shown those already.
    fn first_pairs(&self, listing: &Listing<'_>) -> Option<Block> {
        let mut lines: Vec<(usize, usize, Option<&[Vector; 2]>)> = Vec::new();
        for (id, pairs) in listing.conditions.iter().enumerate() {
            let listed = if listing.table.is_some() { &[] } else { &pairs.first[..] };
            lines.extend((0..listed.len().max(1)).map(|place| (id, place, listed.get(place))));
        }
        let mut columns = self.condition_columns(&lines.iter().map(|(id, ..)| Some(*id)).collect::<Vec<_>>());
        columns.push(Column::new("pairs", lines.iter().map(|(id, ..)| count(&listing.conditions[*id]))).numeric());
        for column in &mut columns {
            let repeats = column.cells.iter_mut().zip(&lines).filter(|(_, (_, place, _))| *place > 0);
            repeats.for_each(|(cell, _)| *cell = Span::default());
        }
        if lines.iter().any(|(.., pair)| pair.is_some()) {
            for (side, group) in ["condition true", "condition false"].into_iter().enumerate() {
                let cells = |show: fn(&Vector) -> String| {
                    lines
                        .iter()
                        .map(move |(.., pair)| Tone::Plain.on(pair.map(|it| show(&it[side])).unwrap_or_default()))
                };
                columns.push(Column::new("vector", cells(|it| packed(it.conditions().iter().copied()))).under(group));
                columns.push(Column::new("outcome", cells(|it| it.outcome().to_string())).under(group));
            }
        }
        table("Independence pairs", columns)
    }
}

fn count(pairs: &ConditionPairs) -> Span {
    match (&pairs.count, pairs.status()) {
        (Ok(count), Status::Feasible) => Tone::Plain.on(count.to_string()),
        (Ok(count), status) => Tone::Verdict(status).on(count.to_string()),
        (Err(_), status) => Tone::Verdict(status).on(status.name()),
    }
}
