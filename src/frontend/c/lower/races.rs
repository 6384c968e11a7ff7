//! Works out what C's unspecified orders of evaluation leave uncertain.
//!
//! Two operands that write to one object, or of which one writes what the other reads, are undefined in C, and need no
//! care. But a call or a statement expression runs as a whole, before or after what is beside it, and that is defined.
//!
//! A *race* is a set of writes whose order is open. An operand's *exposure* lists those that it may or may not see, and
//! `afterwards` lists those whose results are uncertain once all the operands have run.

use super::lowerer::Lowerer;
use crate::frontend::c::ast::{self, Event};
use crate::procedure::{Exposure, Operands, Pair, Position, Race, Races, Range, Writes};

impl Lowerer<'_> {
    pub(super) fn pair(&mut self, left: ast::ExprId, right: ast::ExprId) -> Pair {
        Pair { exprs: [self.value(left), self.value(right)], races: self.races(&[left, right]) }
    }

    pub(super) fn operands(&mut self, ids: &[ast::ExprId]) -> Operands {
        Operands { exprs: ids.iter().map(|id| self.value(*id)).collect(), races: self.races(ids) }
    }

    /// The races of the items of an initialiser list. Each runs as a whole and in any order, so even their plain
    /// assignments race.
    pub(super) fn races_of_items(&mut self, list: &ast::Node, items: &[ast::ExprId]) -> Races {
        let mut races = self.races(items);
        if items.len() > 1 && list.assigns {
            let whole = list.range;
            for (exposure, item) in races.exposures.iter_mut().zip(items) {
                let own = self.body.node(*item).range;
                exposure.writes.push(self.race(Range { last: own.first - 1, ..whole }, whole.first));
                exposure.writes.push(self.race(Range { first: own.last + 1, ..whole }, whole.first));
            }
            races.afterwards.push(self.race(whole, whole.first));
        }
        races
    }

    /// The races between operands that are unsequenced.
    pub(super) fn races(&mut self, ids: &[ast::ExprId]) -> Races {
        let body = self.body;
        let nodes = || ids.iter().map(|id| body.node(*id));
        let callers = nodes().filter(|node| node.calls).count();
        let writers = nodes().filter(|node| node.assigns).count();
        if callers + writers == 0 {
            return Races::default();
        }
        // With a statement expression among the operands, each of them may see the writes of any other.
        let mut ordered_writes = Vec::new();
        if nodes().any(|node| node.has_statements) {
            ordered_writes.extend(nodes().filter(|it| it.assigns).map(|it| self.race(it.range, it.range.first)));
        }
        let exposure = |node: &ast::Node| Exposure {
            writes: ordered_writes.iter().filter(|race| race.at != node.range.first).cloned().collect(),
            is_beside_call: callers > usize::from(node.calls) || (node.calls && writers > 1),
        };
        let mut races = Races { exposures: nodes().map(exposure).collect(), afterwards: Vec::new() };
        if writers > 1 {
            races.afterwards = ordered_writes;
            if let Some(last) = nodes().next_back().filter(|_| callers > 0) {
                let writes = Writes { objects: Vec::new(), to_shared: true };
                races.afterwards.push(Race { writes, is_call: true, at: last.range.first });
            }
        }
        races
    }

    pub(super) fn race(&mut self, code: Range, at: Position) -> Race {
        Race { writes: self.writes(code), is_call: false, at }
    }

    /// What the code in the range may write.
    pub(super) fn writes(&mut self, range: Range) -> Writes {
        let mut symbols = Vec::new();
        let mut to_shared = false;
        for event in self.body.events_in(range) {
            match event {
                Event::Writes(symbol) => symbols.push(symbol),
                Event::WritesShared => to_shared = true,
                Event::Label(_) | Event::Case(_) => {}
            }
        }
        symbols.sort_unstable();
        symbols.dedup();
        Writes { objects: symbols.into_iter().map(|symbol| self.object(symbol)).collect(), to_shared }
    }
}
