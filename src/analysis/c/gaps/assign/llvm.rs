//! LLVM's records have columns, so they are matched by where their conditions lie. Inside one use of a macro, where all
//! lie in the same place, they are matched by their order.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::flow::{Flow, Values};
use super::{Assignment, Miss, branches};
use crate::analysis::c::gaps::files::{Files, Listing};
use crate::analysis::c::gaps::read::{Branch, Detail, Mcdc, Position, Record};
use crate::analysis::c::gaps::{Basis, Evidence};
use crate::analysis::c::{DecisionSite, Function, Operand, Span};
use crate::frontend::c::ast::{Expr, Node};
use crate::frontend::c::tokens::{Lexer, Names, one_line};

/// With more conditions than this in an order that their places do not settle, no other orders are tried.
const MOST_SHUFFLED: usize = 6;

const CONSTANT: &str = "all its conditions are constants";

/// A record, or the lone branches of a decision as if they were one.
pub(super) struct Subject<'r> {
    /// In the order of the report.
    pub branches: &'r [Branch],
    pub mcdc: Option<&'r Mcdc>,
}

pub(super) fn assign(function: &Function, records: &[Record], listing: &Listing, files: &Files) -> Assignment {
    let (decisions, mut assignment, mut lone) = (function.decisions(), Assignment::new(function), Vec::new());
    // The records that fit the same decisions.
    let mut groups: HashMap<Vec<usize>, Vec<(usize, Subject<'_>)>> = HashMap::new();
    for (at, record) in records.iter().enumerate() {
        match &record.detail {
            Detail::Mcdc(mcdc) if !mcdc.branches.is_empty() => {
                let subject = Subject { branches: &mcdc.branches, mcdc: Some(mcdc) };
                let places = subject.places(listing);
                let fitting = (0..decisions.len()).filter(|at| subject.fits(&decisions[*at], &places, listing));
                groups.entry(fitting.collect()).or_default().push((at, subject));
            }
            Detail::Branch(branch) => lone.push((at, branch)),
            _ => assignment.misses.push((at, Miss::Idle(CONSTANT))),
        }
    }
    // Those that fit few decisions come before those that fit more.
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(candidates, subjects)| (candidates.len(), subjects[0].0));
    for (mut candidates, mut subjects) in groups {
        if candidates.iter().filter(|at| !assignment.has_evidence(**at)).count() == subjects.len() {
            candidates.retain(|at| !assignment.has_evidence(*at));
        }
        candidates.sort_by_key(|at| function.parts().model.sites[*at].leaves[0].range.last);
        subjects.sort_by_cached_key(|(_, it)| ends(it.first()));
        // glibc's `assert` puts a copy of its argument under `sizeof` first, and clang counts that too.
        let is_hidden = |it: &Subject<'_>| it.branches.iter().any(|it| it.way.last().is_some_and(|it| it.0 == it.1));
        if (candidates.len(), subjects.len()) == (1, 2) && subjects.iter().all(|(_, it)| is_hidden(it)) {
            let miss = Miss::Idle("it is a copy that a macro of the system never evaluates");
            assignment.misses.push((subjects.remove(0).0, miss));
        }
        let range = |place: usize| function.parts().model.sites[candidates[place]].range;
        let is_in_doubt = |one: usize, other: usize| {
            let (early, late) = (one.min(other), one.max(other));
            let [a, b] = [early, late].map(|place| &subjects[place].1);
            let is_nested = b.first().way.len() < a.first().way.len() && range(late).contains(range(early).first);
            !is_nested && !are_in_order(a.first(), b.first()) && !a.says_the_same(b)
        };
        for (place, (at, subject)) in subjects.iter().enumerate() {
            let evidence = match candidates.len() {
                0 => Err(subject.absent(function, listing, files)),
                count if count == subjects.len() && !(0..count).any(|other| is_in_doubt(place, other)) => {
                    subject.evidence(&decisions[candidates[place]])
                }
                _ => Err(Miss::Unclear("the decisions in this macro cannot be told apart".to_owned())),
            };
            match evidence {
                Ok(evidence) => assignment.credit(candidates[place], evidence),
                Err(miss) => assignment.misses.push((*at, miss)),
            }
        }
    }
    branches::assign(&mut assignment, &lone, listing, files);
    assignment
}

fn starts(branch: &Branch) -> Vec<Position> {
    branch.way.iter().map(|(start, _)| *start).collect()
}

/// In this order, a branch comes after those that lie within it.
pub(super) fn ends(branch: &Branch) -> Vec<(Position, Reverse<Position>)> {
    let last = ((usize::MAX, 0), Reverse((0, 0)));
    branch.way.iter().map(|(start, end)| (*end, Reverse(*start))).chain([last]).collect()
}

/// The macros in one argument all lie where the parameter is. What else lies there keeps its order in the report.
pub(super) fn are_in_order(a: &Branch, b: &Branch) -> bool {
    let mut steps = (0..a.way.len().min(b.way.len())).take_while(|at| a.expansions[*at] == b.expansions[*at]);
    a.expansions == b.expansions || steps.any(|at| a.way[at] != b.way[at])
}

pub(super) fn spelling(branch: &Branch, files: &Files) -> String {
    let own = branch.way.last().zip(files.listing(branch.file));
    own.and_then(|((start, end), listing)| listing.between(*start, *end)).map(one_line).unwrap_or_default()
}

/// Where a branch lies in the function's own text.
pub(super) struct Place {
    start: Position,
    end: Position,
    /// The end, or that of the arguments if the text ends with the name of a macro that has some.
    reach: Position,
    is_in_macro: bool,
}

impl Place {
    pub(super) fn new(branch: &Branch, listing: &Listing) -> Self {
        let (start, end) = branch.way[0];
        let (rest, mut names) = (listing.after(end), Names::default());
        let (mut lexer, mut depth, mut length) = (Lexer::new(rest, 0), 0, 0);
        // What a macro of the system gives has no width, and lies before its name.
        while let Some(token) = lexer.next(|text| names.intern(text)) {
            match names.text(token.name) {
                "(" => depth += 1,
                ")" if depth > 0 => depth -= 1,
                _ if depth > 0 || (token.is_word() && token.spot.start == 0) => {}
                _ => break,
            }
            length = token.spot.end;
        }
        let reach = listing.0.offset(end).map_or(end, |at| listing.0.position(at as u32 + length));
        Self { start, end, reach, is_in_macro: branch.way.len() > 1 || start == end }
    }

    /// Whether it may be the place of the operand that is written there.
    pub(super) fn holds(&self, operand: &Span, listing: &Listing) -> bool {
        let (start, end) = (operand.start(), operand.end());
        if self.reach <= start || end <= self.start {
            return false;
        }
        let has_only = |from, to, marks: &str| {
            listing.between(from, to).is_some_and(|text| one_line(text).chars().all(|c| marks.contains(c)))
        };
        // A span that ends or starts inside a macro's arguments leaves out the rest of that use.
        let opens_arguments = |text: String| {
            text.ends_with(['(', ','])
                && text.trim_start_matches(['!', '(', ' ']).starts_with(|c: char| c.is_alphabetic() || c == '_')
        };
        let is_argument = listing.between(self.start, start).map(one_line).is_some_and(opens_arguments);
        let is_loose = self.is_in_macro || operand.is_expanded() || is_argument;
        is_loose
            || (has_only(self.start, start, "!( ") || has_only(start, self.start, "("))
                && (has_only(end, self.end, ") ") || self.end < end && has_only(self.reach.min(end), end, ") "))
    }
}

impl Subject<'_> {
    fn first(&self) -> &Branch {
        self.branches.iter().min_by_key(|it| starts(it)).expect("a subject has a branch")
    }

    fn says_the_same(&self, other: &Self) -> bool {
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

    fn places(&self, listing: &Listing) -> Vec<Place> {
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

    fn fits(&self, decision: &DecisionSite, places: &[Place], listing: &Listing) -> bool {
        let is_near =
            decision.span().start() < places[places.len() - 1].reach && places[0].start < decision.span().end();
        let operands = is_near.then(|| self.operands(decision)).flatten();
        operands.is_some_and(|all| {
            all.iter().zip(places).all(|(at, it)| it.holds(decision.operands()[*at].span(), listing))
        })
    }

    /// Why no decision fits.
    fn absent(&self, function: &Function, listing: &Listing, files: &Files) -> Miss {
        let count = self.mcdc.map_or(1, |it| it.covered.len());
        let is_plain = |it: &Branch| {
            it.way.len() == 1 && it.way[0].0 != it.way[0].1 && files.path(it.file) == Some(&listing.0.path)
        };
        let (text, sites) = (&function.0.unit.text, &function.parts().model.sites);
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

    /// For each operand that has a branch, from the left, which it is. All that the places allow are given.
    fn orders(&self, operands: &[usize], flow: &Flow) -> Vec<Vec<usize>> {
        let (mut order, key) = (self.sorted(), |at: usize| starts(&self.branches[at]));
        let mut from = 0;
        for length in self.sorted().chunk_by(|a, b| key(*a) == key(*b)).map(<[usize]>::len) {
            let tied = order[from..from + length].to_vec();
            let slots = flow.by_operator.iter().filter_map(|it| operands[from..from + length].binary_search(it).ok());
            slots.zip(tied).for_each(|(slot, branch)| order[from + slot] = branch);
            from += length;
        }
        // All that is in an argument of a macro lies where the parameter is, so further macros there have no order.
        let is_tied = |a: usize, b: usize| {
            let (a, b) = (&self.branches[a].way, &self.branches[b].way);
            let shared = a.iter().zip(b).take_while(|(a, b)| a.0 == b.0).count();
            shared == a.len().min(b.len())
        };
        let is_mixed = |pair: &[usize]| is_tied(pair[0], pair[1]) && self.branches[pair[1]].way.len() > 1;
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

    pub(super) fn evidence(&self, decision: &DecisionSite) -> Result<Evidence, Miss> {
        let lacks_branch = || Miss::Unclear("the report has no branch for some conditions of this decision".to_owned());
        let (flow, operands) = (Flow::new(decision), self.operands(decision).ok_or_else(lacks_branch)?);
        let orders = self.orders(&operands, &flow);
        let readings: Vec<_> =
            orders.iter().filter_map(|order| self.reading(decision, &flow, &operands, order)).collect();
        // A call that does not return, or a race, can unbalance the counts. Vectors are sure all the same.
        let has_vectors = self.mcdc.is_some_and(|it| it.vectors.is_some());
        let is_any_balanced = readings.iter().any(|(_, is_balanced)| *is_balanced);
        let mut likely =
            readings.into_iter().filter(|(_, is_balanced)| *is_balanced || has_vectors && !is_any_balanced);
        let is_plain = self.branches.iter().all(|it| it.way.len() == 1);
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
    fn reading(
        &self,
        decision: &DecisionSite,
        flow: &Flow,
        operands: &[usize],
        order: &[usize],
    ) -> Option<(Evidence, bool)> {
        let all = decision.operands();
        let mut counts = vec![[0; 2]; all.len()];
        for (operand, branch) in operands.iter().zip(order) {
            let [low, high] = self.branches[*branch].counts;
            counts[*operand] = if all[*operand].is_negated() { [high, low] } else { [low, high] };
        }
        let is_balanced = flow.balance(&mut counts);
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
            flow.admits(&values).then_some(values)
        };
        let vectors = recorded.map_or_else(|| Some(flow.deduce(&counts)), |all| all.iter().map(arrange).collect())?;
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

/// Where the flags are set, once those of the constants that have no branch are taken out. A constant's is never set,
/// but its place is not known, so a flag that could land in several columns counts for none.
fn covered_columns(flags: &[bool], columns: usize) -> impl Iterator<Item = usize> {
    let constants = flags.len() - columns;
    let unset = |flags: &[bool]| flags.iter().filter(|flag| !**flag).count();
    (0..flags.len()).filter(|at| flags[*at]).filter_map(move |at| {
        let (least, most) = (constants.saturating_sub(unset(&flags[at..])), constants.min(unset(&flags[..at])));
        (least == most).then(|| at - least)
    })
}
