//! The part of a decision's independence pairs that a report shows: their counts, the first few, and the truth table.

use hashbrown::HashMap;

use crate::analysis::decision::{Count, Pairs, Status, Vector};
use crate::explain;
use crate::ir::Shape;
use crate::report::totals::Totals;
use crate::solver::Shortfall;
use crate::support::error::{Error, ErrorKind};
use crate::support::limits::{PAIR_CELLS, TRUTH_TABLE_ROWS};

pub(crate) struct PairListing<'a> {
    pub shape: &'a Shape,
    pub conditions: Vec<ConditionPairs>,
    /// How many condition vectors some test attains.
    pub vectors: Result<Count, Shortfall>,
    /// The truth table, if it was asked for and is small.
    pub table: Option<Vec<TruthRow>>,
}

pub(crate) struct ConditionPairs {
    pub count: Result<Count, Shortfall>,
    /// The first few pairs, each with the condition true and then false.
    pub first: Vec<[Vector; 2]>,
    /// Why it is unknown whether the condition has a pair.
    pub doubt: Option<String>,
}

/// A row of the truth table.
pub(crate) struct TruthRow {
    pub vector: Vector,
    /// For each condition, the rows with which this one makes a pair.
    pub partners: Vec<Vec<usize>>,
}

impl ConditionPairs {
    pub(crate) fn status(&self) -> Status {
        match self.doubt {
            Some(_) => Status::Unknown,
            None if is_zero(&self.count) => Status::Infeasible,
            None => Status::Feasible,
        }
    }
}

fn is_zero(count: &Result<Count, Shortfall>) -> bool {
    count.as_ref().is_ok_and(|count| count.to_u64() == Some(0))
}

/// A count holds for the values that stand in for undefined macros, so zero means "infeasible" only if no other values
/// would give a pair.
fn doubt_zero_counts(pairs: &Pairs, conditions: &mut [ConditionPairs]) {
    let zeros: Vec<usize> = (0..conditions.len()).filter(|id| is_zero(&conditions[*id].count)).collect();
    let objectives: Vec<_> = zeros.iter().map(|id| &pairs.objectives[*id]).collect();
    let budget = pairs.options().budget();
    for (id, reason) in zeros.into_iter().zip(explain::reasons(&pairs.shape, &objectives, &budget)) {
        conditions[id].doubt = (!reason.is_proof()).then(|| reason.to_string());
    }
}

impl<'a> PairListing<'a> {
    /// Lists up to `limit` pairs of each condition. It fails if that would make too many cells.
    pub(crate) fn new(pairs: &'a Pairs, limit: usize, with_table: bool) -> Result<Self, Error> {
        let counts: Vec<_> = (0..pairs.shape.conditions.len()).map(|id| pairs.count(id)).collect();
        let listed = counts.iter().flatten().map(|count| count.to_u64().unwrap_or(u64::MAX).min(limit as u64));
        if listed.map(u128::from).sum::<u128>() * 2 * counts.len() as u128 > PAIR_CELLS as u128 {
            let message =
                format!("the pairs of `{}` would list more than {PAIR_CELLS} values", pairs.decision().name());
            return Err(Error::of_settings(
                ErrorKind::Limit,
                message,
                "lower the limit; with 0 they are only counted",
                &["limit"],
            ));
        }
        let conditions = counts.into_iter().enumerate().map(|(id, count)| {
            let first = if limit > 0 && count.is_ok() {
                pairs.iter(id).map(|all| all.take(limit).collect())
            } else {
                Ok(Vec::new())
            };
            ConditionPairs {
                doubt: count.as_ref().err().map(Shortfall::to_string),
                count,
                first: first.unwrap_or_default(),
            }
        });
        let mut conditions: Vec<_> = conditions.collect();
        let vectors = pairs.vector_count();
        if pairs.shape.data().has_macros() {
            doubt_zero_counts(pairs, &mut conditions);
        }
        let is_small = vectors.as_ref().is_ok_and(|count| count.to_u64().is_some_and(|rows| rows <= TRUTH_TABLE_ROWS));
        let table = if with_table && is_small { truth_table(pairs).ok() } else { None };
        Ok(Self { shape: &pairs.shape, conditions, vectors, table })
    }

    /// Each condition counts as one obligation.
    pub(crate) fn totals(&self) -> Totals {
        let mut totals = Totals { decisions: 1, conditions: self.conditions.len(), ..Totals::default() };
        totals.count_verdicts(self.conditions.iter().map(ConditionPairs::status));
        totals
    }
}

fn truth_table(pairs: &Pairs) -> Result<Vec<TruthRow>, Shortfall> {
    let conditions = pairs.conditions().len();
    let mut rows: Vec<TruthRow> =
        pairs.vectors()?.map(|vector| TruthRow { vector, partners: vec![Vec::new(); conditions] }).collect();
    let numbers: HashMap<Vector, usize> = rows.iter().map(|row| row.vector.clone()).zip(0..).collect();
    for id in 0..conditions {
        // Pairs are made of attainable vectors, and each of those is a row.
        for [high, low] in pairs.iter(id)?.map(|pair| pair.map(|vector| numbers[&vector])) {
            rows[high].partners[id].push(low);
            rows[low].partners[id].push(high);
        }
    }
    rows.iter_mut().flat_map(|row| &mut row.partners).for_each(|partners| partners.sort_unstable());
    Ok(rows)
}
