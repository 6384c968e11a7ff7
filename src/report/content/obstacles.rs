//! What stands in the way of the unconfirmed obligations of a C function, with each obstacle listed once.

use hashbrown::HashMap;

use crate::analysis::decision::Obligation;
use crate::explain::{Obstacle, Remedy};
use crate::report::words::counted;

/// An obstacle, and the obligations that it leaves unconfirmed.
pub(crate) struct Blockage<'a> {
    pub obstacle: &'a Obstacle,
    /// Each by its place and its goal, as in "12:7 false".
    obligations: Vec<String>,
}

/// The obstacles of these obligations, by line. Each obligation comes with the line and column at which it starts.
pub(crate) fn blockages<'a>(all: impl Iterator<Item = (&'a Obligation, (usize, usize))>) -> Vec<Blockage<'a>> {
    let mut blockages: Vec<Blockage<'a>> = Vec::new();
    let mut positions = HashMap::new();
    for (obligation, (line, column)) in all {
        let Some(obstacle) = obligation.obstacle() else { continue };
        let position = *positions.entry(obstacle).or_insert_with(|| {
            blockages.push(Blockage { obstacle, obligations: Vec::new() });
            blockages.len() - 1
        });
        blockages[position].obligations.push(format!("{line}:{column} {}", obligation.goal()));
    }
    blockages.sort_by_key(|it| it.obstacle.line());
    blockages
}

impl Blockage<'_> {
    /// A clause on what it stands in the way of, and one on what to do.
    pub(crate) fn clauses(&self) -> [String; 2] {
        let remedy = self.obstacle.remedy();
        // Where no test was sought, a list would name every obligation that is not refuted.
        let which = match remedy {
            Remedy::Tests => counted(self.obligations.len(), "obligation"),
            _ => self.obligations.join(", "),
        };
        [format!("unconfirmed: {which}"), format!("what to do: {}", remedy.advice())]
    }
}
