//! Turns LLVM's branches and vectors for one decision into evidence about its conditions.
//!
//! A branch has the counts of one operand's two values. Its *trail* is its place in the function, and then in each
//! macro on the way. Macros can hide which operand a branch belongs to, so several orders may have to be tried.

use super::place::{Place, starts};
use crate::analysis::c::gaps::assign::assignment::Miss;
use crate::analysis::c::gaps::assign::graph::{BranchGraph, Values};
use crate::analysis::c::gaps::evidence::{Basis, Evidence};
use crate::analysis::c::gaps::files::{Files, Listing};
use crate::analysis::c::gaps::read::{Branch, Mcdc};
use crate::analysis::c::{DecisionSite, Function, Operand};
use crate::frontend::c::ast::{Expr, Node};

/// With more conditions than this in an order that their places do not settle, no other orders are tried.
const MOST_SHUFFLED: usize = 6;

pub(super) const CONSTANT: &str = "all its conditions are constants";

/// The branches of one decision, with their MC/DC record if clang made one.
pub(super) struct DecisionRecord<'r> {
    /// In the order of the report.
    pub branches: &'r [Branch],
    pub mcdc: Option<&'r Mcdc>,
}

impl DecisionRecord<'_> {
    /// The leftmost branch.
    pub(super) fn first(&self) -> &Branch {
        self.branches.iter().min_by_key(|it| starts(it)).expect("a decision has a branch")
    }

    pub(super) fn says_the_same(&self, other: &Self) -> bool {
        let facts = |it: &Self| {
            let counts: Vec<_> = it.branches.iter().map(|it| it.counts).collect();
            (counts, it.mcdc.map(|it| (it.covered.clone(), it.vectors.clone())))
        };
        facts(self) == facts(other)
    }

    /// Positions in `branches`, from the left as far as their places tell.
    fn sorted(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.branches.len()).collect();
        order.sort_by_cached_key(|at| starts(&self.branches[*at]));
        order
    }

    pub(super) fn places(&self, listing: &Listing) -> Vec<Place> {
        self.sorted().into_iter().map(|at| Place::new(&self.branches[at], listing)).collect()
    }

    /// The operands that have branches: all, or all but the constants.
    fn operands(&self, decision: &DecisionSite) -> Option<Vec<usize>> {
        let (all, count) = (decision.operands(), self.branches.len());
        self.mcdc.is_none_or(|it| it.covered.len() == all.len()).then_some(())?;
        let kept: Vec<usize> =
            (0..all.len()).filter(|at| count == all.len() || all[*at].condition().is_some()).collect();
        (kept.len() == count).then_some(kept)
    }

    /// Whether each branch lies on the operand of the same rank in this decision.
    pub(super) fn fits(&self, decision: &DecisionSite, places: &[Place], listing: &Listing) -> bool {
        let is_near =
            decision.span().start() < places[places.len() - 1].reach && places[0].start < decision.span().end();
        let operands = is_near.then(|| self.operands(decision)).flatten();
        operands.is_some_and(|all| {
            all.iter().zip(places).all(|(at, it)| it.holds(decision.operands()[*at].span(), listing))
        })
    }

    /// Why no decision fits.
    pub(super) fn absent(&self, function: &Function, listing: &Listing, files: &Files) -> Miss {
        let count = self.mcdc.map_or(1, |it| it.covered.len());
        let is_plain = |it: &Branch| {
            it.trail.len() == 1 && it.trail[0].0 != it.trail[0].1 && files.path(it.file) == Some(&listing.0.path)
        };
        let (text, sites) = (&function.0.unit.text, function.sites());
        let places = self.places(listing);
        let is_constant_logic = |node: &Node| {
            let span = || text.span(node.range);
            matches!(node.expr, Expr::Logical(..))
                && sites.iter().all(|site| site.conditions().all(|(_, own)| !node.range.contains(own.last)))
                && places.iter().all(|place| span().start() < place.reach && place.start < span().end())
        };
        if function.0.definition.body.nodes.iter().any(is_constant_logic) {
            return Miss::Idle(CONSTANT);
        }
        let has_folded = |it: &DecisionSite| {
            it.operands().len() == count
                && self.branches.len() < count
                && places.iter().all(|place| it.operands().iter().any(|operand| place.holds(operand.span(), listing)))
        };
        if function.decisions().iter().any(has_folded) {
            return Miss::Unclear("clang takes a condition here for a constant, whose value is not known".to_owned());
        }
        if self.branches.iter().all(is_plain) {
            return Miss::Stale(format!("no decision has {count} conditions in the places where the report has them"));
        }
        Miss::Absent(format!(
            "the macros here give no decision with {count} conditions; check the macros, include folders and compiler"
        ))
    }

    /// Each way of giving the operands their branches that the places allow. An order lists positions in `branches`.
    fn orders(&self, operands: &[usize], graph: &BranchGraph) -> Vec<Vec<usize>> {
        let (mut order, key) = (self.sorted(), |at: usize| starts(&self.branches[at]));
        let mut from = 0;
        for length in self.sorted().chunk_by(|a, b| key(*a) == key(*b)).map(<[usize]>::len) {
            let tied = order[from..from + length].to_vec();
            let slots = graph.by_operator.iter().filter_map(|it| operands[from..from + length].binary_search(it).ok());
            slots.zip(tied).for_each(|(slot, branch)| order[from + slot] = branch);
            from += length;
        }
        // All that is in an argument of a macro lies where the parameter is, so further macros there have no order.
        let is_tied = |a: usize, b: usize| {
            let (a, b) = (&self.branches[a].trail, &self.branches[b].trail);
            let shared = a.iter().zip(b).take_while(|(a, b)| a.0 == b.0).count();
            shared == a.len().min(b.len())
        };
        let is_mixed = |pair: &[usize]| is_tied(pair[0], pair[1]) && self.branches[pair[1]].trail.len() > 1;
        let differs = |pair: &[usize]| key(pair[0]) != key(pair[1]);
        if order.len() > MOST_SHUFFLED || !order.windows(2).any(|pair| is_mixed(pair) && differs(pair)) {
            return vec![order];
        }
        let mut orders: Vec<Vec<usize>> = vec![Vec::new()];
        for _ in 0..order.len() {
            let longer = |start: &Vec<usize>| {
                let is_next =
                    |at: &usize| start.iter().all(|it| it != at && (key(*it) < key(*at) || is_tied(*it, *at)));
                order.iter().copied().filter(is_next).map(|at| [&start[..], &[at]].concat()).collect::<Vec<_>>()
            };
            orders = orders.iter().flat_map(longer).collect();
        }
        orders
    }

    /// What the branches show of the decision. It fails unless every order of them that fits shows the same.
    pub(super) fn evidence(&self, decision: &DecisionSite) -> Result<Evidence, Miss> {
        let lacks_branch = || Miss::Unclear("the report has no branch for some conditions of this decision".to_owned());
        let (graph, operands) = (BranchGraph::new(decision), self.operands(decision).ok_or_else(lacks_branch)?);
        let orders = self.orders(&operands, &graph);
        let candidates: Vec<_> =
            orders.iter().filter_map(|order| self.evidence_in_order(decision, &graph, &operands, order)).collect();
        // A call that does not return, or a race, can unbalance the counts. Vectors are sure all the same.
        let has_vectors = self.mcdc.is_some_and(|it| it.vectors.is_some());
        let is_any_balanced = candidates.iter().any(|(_, is_balanced)| *is_balanced);
        let mut likely =
            candidates.into_iter().filter(|(_, is_balanced)| *is_balanced || has_vectors && !is_any_balanced);
        let is_plain = self.branches.iter().all(|it| it.trail.len() == 1);
        match likely.next() {
            Some((first, _)) if likely.all(|(other, _)| other == first) => Ok(first),
            Some(_) => {
                Err(Miss::Unclear("the report does not show the order of the conditions in this macro".to_owned()))
            }
            None if has_vectors && is_plain => {
                Err(Miss::Stale("the executed vectors do not fit the decision's operators and constants".to_owned()))
            }
            None => {
                Err(Miss::Unclear("the counts do not fit the decision's operators; the source may have changed".into()))
            }
        }
    }

    /// What the record says if its branches are in this order, and whether its counts then add up.
    fn evidence_in_order(
        &self,
        decision: &DecisionSite,
        graph: &BranchGraph,
        operands: &[usize],
        order: &[usize],
    ) -> Option<(Evidence, bool)> {
        let all = decision.operands();
        let mut counts = vec![[0; 2]; all.len()];
        for (operand, branch) in operands.iter().zip(order) {
            let [low, high] = self.branches[*branch].counts;
            counts[*operand] = if all[*operand].is_negated() { [high, low] } else { [low, high] };
        }
        let is_balanced = graph.balance(&mut counts);
        let mut columns: Vec<(usize, usize)> = order.iter().copied().zip(operands.iter().copied()).collect();
        columns.sort_by_key(|(branch, operand)| (*operand > 0, *branch));
        let columns: Vec<usize> = columns.into_iter().map(|(_, operand)| operand).collect();

        let mut evidence = Evidence::new(all.iter().filter_map(Operand::condition).count());
        let recorded = self.mcdc.and_then(|it| it.vectors.as_ref()).filter(|_| columns.len() == all.len());
        // clang 22 can lose all the vectors of a decision that stands under a `!`.
        let recorded = recorded.filter(|all| !all.is_empty() || !is_balanced || counts[0] == [0; 2]);
        evidence.is_partial = recorded.is_none() && all.len() > 1;
        evidence.basis = match (self.mcdc, recorded) {
            (None, _) if all.len() > 1 => Basis::Counts,
            (_, None) => Basis::Record,
            (_, Some(_)) => Basis::Vectors,
        };
        let arrange = |vector: &Values| {
            let mut values = vec![None; all.len()];
            columns
                .iter()
                .zip(vector)
                .for_each(|(at, value)| values[*at] = value.map(|it| it != all[*at].is_negated()));
            graph.admits(&values).then_some(values)
        };
        let vectors = recorded.map_or_else(|| Some(graph.deduce(&counts)), |all| all.iter().map(arrange).collect())?;
        let of_conditions =
            |values: Values| all.iter().zip(values).filter_map(|(it, value)| it.condition().map(|_| value)).collect();
        evidence.vectors = vectors.into_iter().map(of_conditions).collect();
        for column in self.mcdc.into_iter().flat_map(|it| covered_columns(&it.covered, columns.len())) {
            match (all[columns[column]].condition(), recorded) {
                (Some(id), Some(_)) => evidence.claimed[id] = true,
                (Some(id), None) => evidence.credited[id] = [true; 2],
                (None, _) => {}
            }
        }
        for (operand, counts) in all.iter().zip(counts).filter(|_| is_balanced) {
            operand.condition().into_iter().for_each(|id| evidence.counted[id] = counts.map(|count| count > 0));
        }
        Some((evidence, is_balanced))
    }
}

/// The positions of the flags that are set, once those of the constants that have no branch are taken out. A constant's
/// is never set, but its place is not known, so a flag that could land in several columns counts for none.
fn covered_columns(flags: &[bool], columns: usize) -> impl Iterator<Item = usize> {
    let constants = flags.len() - columns;
    let unset = |flags: &[bool]| flags.iter().filter(|flag| !**flag).count();
    (0..flags.len()).filter(|at| flags[*at]).filter_map(move |at| {
        let (least, most) = (constants.saturating_sub(unset(&flags[at..])), constants.min(unset(&flags[..at])));
        (least == most).then(|| at - least)
    })
}
