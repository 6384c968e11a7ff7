//! gcov's records have a line and a number of conditions, and stand in the order of gcc's blocks. gcc folds the code
//! first, even at `-O0`: constants and what they skip are gone, and a `?:` may have vanished or had its arms swapped.

use std::ops::RangeInclusive;

use super::{Miss, Outcome};
use crate::c::ast::{Body, Expr, ExprId, Stmt};
use crate::c::gaps::Evidence;
use crate::c::gaps::read::{Detail, Record};
use crate::c::text::Range;
use crate::c::{Function, Operand};

struct Candidate {
    decision: usize,
    conditions: usize,
    range: Range,
    /// gcc may put it on the line of its keyword, or of any of its operators.
    lines: RangeInclusive<usize>,
    /// Where its first branch is made. A loop's test comes after the loop's body.
    block: (u32, u32),
    /// The arms, if it selects one.
    arms: Option<(Option<ExprId>, ExprId)>,
}

pub(super) fn assign(function: &Function, records: &[Record]) -> Vec<Outcome> {
    let (body, candidates) = (&function.0.definition.body, candidates(function));
    let flags = |at: usize| if let Detail::Conditions(flags) = &records[at].detail { &flags[..] } else { &[] };
    let fits = |at: usize, it: &Candidate| it.conditions == flags(at).len() && it.lines.contains(&records[at].line);
    let mut outcomes: Vec<Option<Outcome>> = vec![None; records.len()];
    for first in 0..records.len() {
        if outcomes[first].is_some() {
            continue;
        }
        // All the records and decisions that compete with each other.
        let (mut group, mut rivals, mut size) = (vec![first], Vec::new(), 0);
        while std::mem::replace(&mut size, group.len()) < group.len() {
            rivals = candidates.iter().filter(|it| group.iter().any(|at| fits(*at, it))).collect();
            group = (0..records.len()).filter(|at| *at == first || rivals.iter().any(|it| fits(*at, it))).collect();
        }
        if rivals.len() > group.len() {
            rivals.retain(|it| it.arms.is_none());
        }
        group.sort_by_key(|at| records[*at].line);
        let (mut from, is_even) = (0, group.len() == rivals.len());
        for line in group.chunk_by(|a, b| records[*a].line == records[*b].line).filter(|_| is_even) {
            rivals[from..from + line.len()].sort_by_key(|it| it.block);
            from += line.len();
        }
        let is_whole = is_even && group.iter().zip(&rivals).all(|(at, it)| fits(*at, it));
        for (place, at) in group.iter().copied().enumerate() {
            let is_in_doubt = |(other, rival): (&usize, &&Candidate)| {
                flags(*other) != flags(at) && fits(at, rival) && !are_in_order(body, rivals[place].range, rival.range)
            };
            outcomes[at] = Some(if rivals.is_empty() {
                let count = flags(at).len();
                let why = "gcc may have merged or folded some, or the source no longer matches the report";
                Err(Miss::Unclear(format!("no decision here has gcc's number of conditions, {count}; {why}")))
            } else if !is_whole || group.iter().zip(&rivals).any(is_in_doubt) {
                Err(Miss::Unclear("gcov has no columns, and the decisions here cannot be told apart".to_owned()))
            } else {
                evidence(function, rivals[place], flags(at))
            });
        }
    }
    outcomes.into_iter().flatten().collect()
}

fn candidates(function: &Function) -> Vec<Candidate> {
    let (text, body) = (&function.0.unit.text, &function.0.definition.body);
    let loops = body.statements.iter().filter_map(|it| if let Stmt::Loop(it) = it { Some(it) } else { None });
    let late =
        loops.flat_map(|it| [(it.step, 0), (it.condition.filter(|_| it.tests_first), 1)].map(|part| (it.range, part)));
    let late: Vec<(Range, u32)> =
        late.filter_map(|(all, (part, rank))| Some((body.node(part?).range, 2 * all.last + rank))).collect();
    let selections: Vec<_> = (body.nodes.iter())
        .filter_map(|it| {
            if let Expr::Conditional(test, a, b) = it.expr { Some((body.node(test).range, (a, b))) } else { None }
        })
        .collect();
    let candidate = |(decision, site): (usize, &crate::c::run::Site)| {
        let (range, branch) = (site.range, 2 * site.leaves[0].range.last);
        let before = (0..range.first).rev().find(|at| text.word(*at) != "(").unwrap_or(range.first);
        let is_own = !matches!(text.word(before), ";" | "{" | "}");
        let arms = selections.iter().find(|(test, _)| *test == range).map(|(_, arms)| *arms);
        let last = arms.map_or(range.last, |(_, otherwise)| body.node(otherwise).range.first);
        let lines = || (if is_own { before } else { range.first }..=last).map(|at| text.line(at));
        let lines = lines().min().unwrap_or(0)..=lines().max().unwrap_or(0);
        let block = (late.iter().find(|(part, _)| part.contains(range.first)).map_or(branch, |(_, at)| *at), branch);
        Candidate { decision, conditions: site.conditions().count(), range, lines, block, arms }
    };
    function.parts().model.sites.iter().enumerate().map(candidate).collect()
}

/// Whether C says which of the two is evaluated first, and no swap of arms can change their order.
fn are_in_order(body: &Body, a: Range, b: Range) -> bool {
    let covers = |outer: Range, inner: Range| outer.contains(inner.first) && outer.contains(inner.last);
    // Operands come before their users, so this is the smallest.
    let both = body.nodes.iter().find(|it| covers(it.range, a) && covers(it.range, b));
    both.is_none_or(|node| match node.expr {
        Expr::Conditional(test, ..) => covers(body.node(test).range, a) || covers(body.node(test).range, b),
        Expr::Logical(..) | Expr::Comma(..) | Expr::Block(_) => true,
        _ => node.range == a || node.range == b,
    })
}

/// gcc negates a selector to put the simpler arm last: a constant, or else a variable that needs no conversion. It does
/// not if that compares floats. Where this rests on the types of expressions, it is not known.
fn swaps_arms(function: &Function, candidate: &Candidate) -> Option<bool> {
    let (unit, body) = (&function.0.unit, &function.0.definition.body);
    let Some((Some(then), otherwise)) = candidate.arms else { return Some(false) };
    let is_constant = |id: ExprId| {
        let range = body.node(id).range;
        let mut parts = body.nodes[..=id.index()].iter().rev().take_while(|it| range.contains(it.range.first));
        let varies = |it: &Expr| matches!(it, Expr::Name(_) | Expr::Unknown(_) | Expr::Deref(_) | Expr::Foreign);
        matches!(body.node(id).expr, Expr::SizeOf(_)) || !parts.any(|it| varies(&it.expr))
    };
    let layout =
        |id| if let Expr::Name(it) = body.node(id).expr { unit.symbol(it).ty.layout(unit.target) } else { None };
    let mut uncast = then;
    while let Expr::Cast(_, inner) = body.node(uncast).expr {
        uncast = inner;
    }
    let terms = &function.decisions()[candidate.decision].decision().0.terms;
    if is_constant(otherwise) {
        Some(false)
    } else if is_constant(then) {
        terms.ids().all(|id| !terms[id].sort.is_float()).then_some(true)
    } else {
        let is_variable = matches!(body.node(uncast).expr, Expr::Name(_));
        (!is_variable || layout(then).is_some() && layout(then) == layout(otherwise)).then_some(false)
    }
}

fn evidence(function: &Function, candidate: &Candidate, flags: &[[bool; 2]]) -> Outcome {
    let is_even = flags.iter().all(|[low, high]| low == high);
    let doubt = || Miss::Unclear("gcc may have swapped the arms of this `?:`, and so its true and false".to_owned());
    let is_swapped = swaps_arms(function, candidate).or(is_even.then_some(false)).ok_or_else(doubt)?;
    let conditions = function.decisions()[candidate.decision].operands().iter().filter(|it| it.condition().is_some());
    let turned = |(operand, &[low, high]): (&Operand, &[bool; 2])| {
        if operand.is_inverted() == is_swapped { [low, high] } else { [high, low] }
    };
    let credited = conditions.zip(flags).map(turned).collect();
    Ok((candidate.decision, Evidence { credited, ..Evidence::new(flags.len()) }))
}
