//! The part of a decision's pairs that a report shows.

use hashbrown::HashMap;

use crate::analysis::{Count, Pairs, Status, Vector};
use crate::ir::{Origin, Shape};
use crate::symbolic::Shortfall;

/// A truth table with more rows than this is of no use to a reader.
pub(super) const LONGEST_TABLE: u64 = 256;

pub(super) struct Listing<'a> {
    pub shape: &'a Shape,
    pub conditions: Vec<ConditionPairs>,
    /// How many condition vectors some test attains.
    pub vectors: Result<Count, Shortfall>,
    /// Present if it was asked for and is small.
    pub table: Option<Vec<Row>>,
}

pub(super) struct ConditionPairs {
    pub count: Result<Count, Shortfall>,
    pub first: Vec<[Vector; 2]>,
    /// The count holds for the macros' stand-ins, and may not for their real values.
    uses_stand_ins: bool,
}

/// A row of the truth table.
pub(super) struct Row {
    pub vector: Vector,
    /// For each condition, the rows with which this one makes a pair.
    pub partners: Vec<Vec<usize>>,
}

impl ConditionPairs {
    pub(super) fn status(&self) -> Status {
        match &self.count {
            Ok(count) if count.to_u64() != Some(0) => Status::Feasible,
            Ok(_) if !self.uses_stand_ins => Status::Infeasible,
            _ => Status::Unknown,
        }
    }

    /// Why the status is unknown.
    pub(super) fn doubt(&self) -> Option<String> {
        const STAND_INS: &str = "it has no pair with the macros' stand-ins, but other values might give one; \
                                 define them, as in -D NAME=VALUE";
        let text = || self.count.as_ref().map_or_else(Shortfall::to_string, |_| STAND_INS.to_owned());
        (self.status() == Status::Unknown).then(text)
    }
}

impl<'a> Listing<'a> {
    pub(super) fn new(pairs: &'a mut Pairs, limit: usize, with_table: bool) -> Self {
        let uses_stand_ins = pairs.decision().variables().iter().any(|it| it.origin() == Origin::Macro);
        let conditions = (0..pairs.shape.conditions.len()).map(|id| {
            let count = pairs.count(id);
            let first = if limit > 0 && count.is_ok() {
                pairs.iter(id).map(|all| all.take(limit).collect())
            } else {
                Ok(Vec::new())
            };
            ConditionPairs { count, first: first.unwrap_or_default(), uses_stand_ins }
        });
        let (conditions, vectors) = (conditions.collect(), pairs.vector_count());
        let is_small = vectors.as_ref().is_ok_and(|count| count.to_u64().is_some_and(|rows| rows <= LONGEST_TABLE));
        let table = if with_table && is_small { truth_table(pairs).ok() } else { None };
        Self { shape: &pairs.shape, conditions, vectors, table }
    }
}

fn truth_table(pairs: &mut Pairs) -> Result<Vec<Row>, Shortfall> {
    let conditions = pairs.conditions().len();
    let mut rows: Vec<Row> =
        pairs.vectors()?.map(|vector| Row { vector, partners: vec![Vec::new(); conditions] }).collect();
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
