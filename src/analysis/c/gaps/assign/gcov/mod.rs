//! Matches gcov's records with decisions. A record has only a line and a number of conditions, and the records stand in
//! the order of gcc's basic blocks. gcc folds the code first, even at `-O0`: constants and what they skip are gone,
//! and a `?:` may have vanished or had its arms swapped.

mod fold;
mod polarity;
mod statements;
mod switches;

use std::ops::RangeInclusive;

pub(super) use self::switches::unexplained_jumps;
use super::assignment::{Assignment, Miss, OTHER_FLAGS};
use super::graph::BranchGraph;
use crate::analysis::c::Function;
use crate::analysis::c::gaps::evidence::Evidence;
use crate::analysis::c::gaps::read::{Detail, FunctionRecords, Record};
use crate::frontend::c::ast::{Expr, Stmt};
use crate::frontend::c::text::Range;
use crate::ir::Number;

const ALIKE: &str = "gcov has no columns, and the decisions here cannot be told apart";

/// A decision, with what gcc can be expected to record of it.
struct Candidate {
    decision: usize,
    /// The conditions that no constant skips. gcc drops the others.
    conditions: Vec<usize>,
    range: Range,
    /// gcc may put it on the line of its keyword, or of any of its operators.
    lines: RangeInclusive<usize>,
    /// Where its first branch is made. A loop's test comes after the loop's body.
    block: (u32, u32),
    /// It is the `c` of `c ? t : e`, which gcc may compute without a branch.
    is_selector: bool,
    /// A constant keeps control from it.
    is_dead: bool,
    has_constants: bool,
}

/// Tries the function as gcc folds it and as it is written, and keeps the better fit.
pub(super) fn assign(function: &Function, written: &FunctionRecords) -> Assignment {
    let folded = fold::folded(function).map(|it| assign_records(&it, &written.records));
    let attempts = folded.into_iter().chain([assign_records(function, &written.records)]);
    let mut assignment = attempts.min_by_key(Assignment::misfit).expect("the function as written is among them");
    credit_merged(&mut assignment, &written.records);
    let expected = candidates(&assignment.observation.function).into_iter().filter(|it| !it.is_selector && !it.is_dead);
    assignment.unrecorded = expected.filter(|it| !assignment.has_evidence(it.decision)).count();
    assignment.observation.jumps = switches::jumps(function, &written.lines);
    assignment
}

fn flags_of(record: &Record) -> &[[bool; 2]] {
    if let Detail::Conditions(flags) = &record.detail { flags } else { &[] }
}

/// gcc can also merge and move the decisions of one expression in ways that are not known here. If the records on those
/// lines are fully covered, and have at least as many conditions as the decisions, then so are the decisions.
fn credit_merged(assignment: &mut Assignment, records: &[Record]) {
    let function = assignment.observation.function.clone();
    let (text, body) = (&function.0.unit.text, &function.0.definition.body);
    let mut lost = candidates(&function);
    lost.retain(|it| !assignment.has_evidence(it.decision) && !it.is_dead);
    for it in &mut lost {
        let whole =
            body.nodes.iter().rfind(|node| node.range.contains(it.range.first)).map_or(it.range, |node| node.range);
        it.lines = text.line(whole.first).min(*it.lines.start())..=text.line(whole.last).max(*it.lines.end());
    }
    lost.sort_by_key(|it| *it.lines.start());
    let mut rest = &lost[..];
    while let Some(first) = rest.first() {
        let (mut lines, mut count) = (first.lines.clone(), 1);
        while let Some(next) = rest.get(count).filter(|it| lines.contains(it.lines.start())) {
            (lines, count) = (*lines.start()..=*lines.end().max(next.lines.end()), count + 1);
        }
        let group = rest.split_off(..count).unwrap_or_default();
        let is_there = |(at, _): &(usize, Miss)| lines.contains(&records[*at].line);
        let there = || assignment.misses.iter().filter(|it| is_there(it)).flat_map(|(at, _)| flags_of(&records[*at]));
        if there().all(|flags| *flags == [true; 2])
            && there().count() >= group.iter().map(|it| it.conditions.len()).sum()
        {
            assignment.misses.retain(|it| !is_there(it));
            for it in group {
                assignment
                    .credit(it.decision, evidence(&function, it, Some(false), &vec![[true; 2]; it.conditions.len()]));
            }
        }
    }
}

/// Records and decisions that could be confused form a group. If it has as many of each, they are paired in order.
fn assign_records(function: &Function, records: &[Record]) -> Assignment {
    let candidates = candidates(function);
    let flags = |at: usize| flags_of(&records[at]);
    let fits =
        |at: usize, it: &Candidate| it.conditions.len() == flags(at).len() && it.lines.contains(&records[at].line);
    let mut outcomes: Vec<Option<Result<&Candidate, Miss>>> = vec![None; records.len()];
    let mut has_record = vec![false; candidates.len()];
    for first in 0..records.len() {
        if outcomes[first].is_some() {
            continue;
        }
        // All the records and decisions that compete with each other.
        let (mut group, mut contenders, mut size) = (vec![first], Vec::new(), 0);
        while std::mem::replace(&mut size, group.len()) < group.len() {
            contenders = candidates.iter().filter(|it| group.iter().any(|at| fits(*at, it))).collect();
            group = (0..records.len()).filter(|at| *at == first || contenders.iter().any(|it| fits(*at, it))).collect();
        }
        // The missing records are those of selectors, unless a constant may have removed another.
        if contenders.len() > group.len()
            && contenders.iter().all(|it| it.is_selector || !(it.is_dead || it.has_constants))
        {
            contenders.retain(|it| !it.is_selector);
        }
        group.sort_by_key(|at| records[*at].line);
        let (mut from, is_even) = (0, group.len() == contenders.len());
        for line in group.chunk_by(|a, b| records[*a].line == records[*b].line).filter(|_| is_even) {
            contenders[from..from + line.len()].sort_by_key(|it| it.block);
            from += line.len();
        }
        let is_whole = is_even && group.iter().zip(&contenders).all(|(at, it)| fits(*at, it));
        contenders.iter().filter(|_| is_whole).for_each(|it| has_record[it.decision] = true);
        for (place, at) in group.iter().copied().enumerate() {
            let is_in_doubt = |(other, contender): (&usize, &&Candidate)| {
                flags(*other) != flags(at)
                    && fits(at, contender)
                    && !are_in_order(function, contenders[place].range, contender.range)
            };
            outcomes[at] = Some(if candidates.iter().all(|it| !it.lines.contains(&records[at].line)) {
                Err(Miss::Absent(format!(
                    "the report has a decision on this line, and the source has none; {OTHER_FLAGS}"
                )))
            } else if contenders.is_empty() {
                let count = flags(at).len();
                let why = "gcc may have merged or folded some, or the source no longer matches the report";
                Err(Miss::Unclear(format!("no decision here has gcc's number of conditions, {count}; {why}")))
            } else if !is_whole || group.iter().zip(&contenders).any(is_in_doubt) {
                Err(Miss::Unclear(ALIKE.to_owned()))
            } else {
                Ok(contenders[place])
            });
        }
    }
    let (sites, lost) = (function.sites(), || candidates.iter().filter(|it| !has_record[it.decision]));
    let outcome = |(at, found): (usize, Result<&Candidate, Miss>)| {
        let own = found?;
        // What is left of another decision, once gcc has folded or merged it, can pass for this one.
        let may_shrink = |it: &Candidate| sites[it.decision].leaves.len() >= own.conditions.len().max(2);
        let may_grow = |it: &Candidate| {
            let is_beside = !it.range.contains(own.range.first);
            is_beside
                && candidates.iter().any(|inner| inner.decision != it.decision && it.range.contains(inner.range.first))
        };
        if lost().any(|it| !it.is_dead && it.lines.contains(&records[at].line) && (may_shrink(it) || may_grow(it))) {
            return Err(Miss::Unclear(ALIKE.to_owned()));
        }
        // One that takes the place of the decision around it may be negated in doing so.
        let is_merged = lost().any(|it| it.range.contains(own.range.first) && it.range.contains(own.range.last));
        let is_negated = polarity::is_negated(function, &sites[own.decision]).filter(|_| !is_merged);
        Ok((own.decision, evidence(function, own, is_negated, flags(at))))
    };
    let mut assignment = Assignment::new(function);
    for (at, outcome) in outcomes.into_iter().flatten().enumerate().map(outcome).enumerate() {
        match outcome {
            Ok((decision, evidence)) => assignment.credit(decision, evidence),
            Err(miss) => assignment.misses.push((at, miss)),
        }
    }
    assignment
}

/// Each decision, with the lines on which gcc may record it and its place in the order of gcc's blocks.
fn candidates(function: &Function) -> Vec<Candidate> {
    let (text, body, execution) = (&function.0.unit.text, &function.0.definition.body, function.execution());
    let loops = body.statements.iter().filter_map(|it| if let Stmt::Loop(it) = it { Some(it) } else { None });
    let late =
        loops.flat_map(|it| [(it.step, 0), (it.condition.filter(|_| it.tests_first), 1)].map(|part| (it.range, part)));
    let late: Vec<(Range, u32)> =
        late.filter_map(|(all, (part, rank))| Some((body.node(part?).range, 2 * all.last + rank))).collect();
    let selections: Vec<_> = (body.nodes.iter())
        .filter_map(|it| {
            if let Expr::Conditional(test, _, last) = it.expr { Some((body.node(test).range, last)) } else { None }
        })
        .collect();
    let candidate = |(decision, site): (usize, &crate::procedure::prove::Site)| {
        let (range, branch) = (site.range, 2 * site.leaves[0].range.last);
        let before = (0..range.first).rev().find(|at| text.word(*at) != "(").unwrap_or(range.first);
        let is_own = !matches!(text.word(before), ";" | "{" | "}");
        let otherwise = selections.iter().find(|(test, _)| *test == range).map(|(_, last)| *last);
        let last = otherwise.map_or(range.last, |otherwise| body.node(otherwise).range.first);
        let lines = || (if is_own { before } else { range.first }..=last).map(|at| text.line(at));
        let lines = lines().min().unwrap_or(0)..=lines().max().unwrap_or(0);
        let block = (late.iter().find(|(part, _)| part.contains(range.first)).map_or(branch, |(_, at)| *at), branch);
        let own = &function.decisions()[decision];
        let operands = own.operands().iter().zip(BranchGraph::new(own).reachable());
        let last_fact = site.path.map(|at| execution.facts[at].term);
        Candidate {
            is_dead: last_fact.is_some_and(|term| execution.terms[term].constant == Some(Number::Int(0))),
            has_constants: site.leaves.iter().any(|it| it.term.is_none()),
            decision,
            conditions: operands.filter(|(_, is_reached)| *is_reached).filter_map(|(it, _)| it.condition()).collect(),
            range,
            lines,
            block,
            is_selector: otherwise.is_some(),
        }
    };
    execution.sites.iter().enumerate().map(candidate).collect()
}

/// Whether C says which of the two is evaluated first, and no swap of arms can change their order.
fn are_in_order(function: &Function, a: Range, b: Range) -> bool {
    let body = &function.0.definition.body;
    let covers = |outer: Range, inner: Range| outer.contains(inner.first) && outer.contains(inner.last);
    // Operands come before their users, so this is the smallest.
    let both = body.nodes.iter().find(|it| covers(it.range, a) && covers(it.range, b));
    both.is_none_or(|node| match node.expr {
        Expr::Conditional(test, ..) => {
            let selector = function.sites().iter().find(|site| function.root(site) == test);
            covers(body.node(test).range, a)
                || covers(body.node(test).range, b)
                || selector.is_some_and(|it| polarity::keeps_arms(function, it))
        }
        Expr::Logical(..) | Expr::Comma(..) | Expr::Block(_) => true,
        _ => node.range == a || node.range == b,
    })
}

/// Turns a record's `flags` into evidence. `is_negated` says whether gcc has negated the decision, if that is known.
fn evidence(function: &Function, candidate: &Candidate, is_negated: Option<bool>, flags: &[[bool; 2]]) -> Evidence {
    let operands = function.decisions()[candidate.decision].operands();
    let conditions: Vec<_> = operands.iter().filter(|it| it.condition().is_some()).collect();
    let mut evidence = Evidence::new(conditions.len());
    for (&id, &[low, high]) in candidate.conditions.iter().zip(flags) {
        match is_negated {
            None => evidence.unoriented[id] = [low, high],
            Some(is_negated) if conditions[id].is_inverted() == is_negated => evidence.credited[id] = [low, high],
            Some(_) => evidence.credited[id] = [high, low],
        }
    }
    evidence
}
