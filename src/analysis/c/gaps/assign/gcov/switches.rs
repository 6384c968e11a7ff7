//! What gcov shows of switches. With `-b` it counts each jump. Without, only the counts of lines tell.
//!
//! gcc has one jump for labels that stand together, so those are taken together.

use std::ops::RangeInclusive;

use crate::analysis::c::Function;
use crate::analysis::c::gaps::evidence::FunctionEvidence;
use crate::analysis::c::gaps::jump::Jump;
use crate::analysis::c::gaps::read::{Arc, Line};
use crate::analysis::c::labels::Label;
use crate::frontend::c::ast::{Body, Stmt, StmtId};
use crate::frontend::c::text::Text;

struct Switch<'a> {
    text: &'a Text,
    body: &'a Body,
    lines: &'a [Line],
    /// Its labels, with those that stand together in one group.
    groups: Vec<&'a [Label]>,
}

/// Whether each of the function's labels was jumped to.
pub(super) fn jumps(function: &Function, lines: &[Line]) -> Vec<Jump> {
    let (text, body, mut jumps) = (&function.0.unit.text, &function.0.definition.body, Vec::new());
    for labels in function.written_labels().chunk_by(|a, b| a.switch == b.switch) {
        let stand_together = |a: &Label, b: &Label| {
            a.written.zip(b.written).is_some_and(|(a, b)| (a.last + 1..b.first).all(|at| "):;".contains(text.word(at))))
        };
        let switch = Switch { text, body, lines, groups: labels.chunk_by(stand_together).collect() };
        // Of a switch on a constant, gcc keeps only the code that runs, and its lines show no label.
        let by_lines = || if labels[0].is_constant { vec![Jump::Unmeasured; labels.len()] } else { switch.by_lines() };
        let of_groups = switch.by_arcs().unwrap_or_else(by_lines);
        for (group, jump) in switch.groups.iter().zip(of_groups) {
            jumps.extend(vec![if group.len() > 1 { jump.min(Jump::Shared) } else { jump }; group.len()]);
        }
    }
    jumps
}

/// The lines with a multi-way jump that has an untaken arc, although no label of a switch there is known to be untaken.
/// The build then has a label that the source, as it was read, lacks.
pub(in crate::analysis::c::gaps::assign) fn unexplained_jumps(
    evidence: &FunctionEvidence,
    lines: &[Line],
) -> Vec<usize> {
    let text = &evidence.function.0.unit.text;
    let labels = evidence.function.written_labels();
    let has_untaken_arc = |line: &&Line| {
        let mut blocks = line.arcs.chunk_by(|a, b| a.source == b.source);
        blocks.any(|arcs| arcs.len() > 2 && arcs.iter().any(|arc| arc.count == 0))
    };
    let is_explained = |number: &usize| {
        let mut open = labels.iter().zip(&evidence.jumps).filter(|(_, jump)| !jump.is_covered());
        open.any(|(label, _)| head_lines(text, label).contains(number))
    };
    lines.iter().filter(has_untaken_arc).map(|line| line.number).filter(|number| !is_explained(number)).collect()
}

/// The lines from the keyword of the label's switch to the end of the expression that it tests.
fn head_lines(text: &Text, label: &Label) -> RangeInclusive<usize> {
    text.line(label.subject.first.saturating_sub(2))..=text.line(label.subject.last)
}

impl Switch<'_> {
    fn line_of(&self, token: u32) -> Option<&Line> {
        let number = self.text.line(token);
        self.lines.iter().find(|line| line.number == number)
    }

    /// Reads each group's jump from gcov's arcs, which leave one block, and whose targets are in source order.
    fn by_arcs(&self) -> Option<Vec<Jump>> {
        let head = head_lines(self.text, &self.groups[0][0]);
        let lines = self.lines.iter().filter(|line| head.contains(&line.number));
        let blocks = lines.flat_map(|line| line.arcs.chunk_by(|a, b| a.source == b.source));
        // A switch with two targets is made into an `if`.
        let fits = |arcs: &&[Arc]| {
            arcs.len() == self.groups.len() && (arcs.len() == 2 || arcs.iter().all(|it| !it.falls_through))
        };
        let jumps = |arcs: &[Arc]| {
            let mut arcs = arcs.to_vec();
            arcs.sort_by_key(|arc| arc.target);
            arcs.iter().map(|arc| Jump::of(arc.count > 0)).collect::<Vec<_>>()
        };
        // Where several blocks fit, a label counts as taken only if it is so for each.
        blocks.filter(fits).map(jumps).reduce(|a, b| a.into_iter().zip(b).map(|(a, b)| a.min(b)).collect())
    }

    /// Deduces each group's jump from the counts of lines, where those prove it.
    fn by_lines(&self) -> Vec<Jump> {
        let subject = self.groups[0][0].subject;
        let count = |token: u32| self.line_of(token).map(|line| line.count);
        let starts: Vec<Option<u32>> = self.groups.iter().map(|group| Some(group[0].written?.first)).collect();
        let jump = |(at, start): (usize, &Option<u32>)| {
            let Some(start) = *start else {
                // Each run of the switch that no label accounts for has matched no case.
                let keyword = (0..subject.first).rev().find(|at| self.text.word(*at) == "switch")?;
                let labels: Option<i64> =
                    starts.iter().flatten().try_fold(0_i64, |sum, start| sum.checked_add(count(*start)?));
                // A line is counted again when control comes back to it from the next.
                let is_one_line = self.text.line(keyword) == self.text.line(subject.last);
                return (is_one_line && self.counts_entries(keyword) && count(keyword)? > labels?)
                    .then_some(Jump::Taken);
            };
            // The line of a label with no code counts the runs that leave the switch, by whatever way.
            let end = self.groups[at].last()?.written?.last;
            let next =
                (end + 1..self.text.tokens.len() as u32).find(|at| !matches!(self.text.word(*at), ":" | ";" | "{"))?;
            let line = self.line_of(start).filter(|_| self.text.word(next) != "}")?;
            let is_taken = match at.checked_sub(1).filter(|_| self.can_fall_into(start)) {
                _ if line.count <= 0 => return Some(Jump::Never),
                None => self.counts_entries(start) || !line.has_unexecuted_block,
                Some(before) => self.counts_entries(start) && line.count > count(starts[before]?)?,
            };
            is_taken.then_some(Jump::Taken)
        };
        starts.iter().enumerate().map(|it| jump(it).unwrap_or(Jump::Unmeasured)).collect()
    }

    /// Whether the count of the token's line says how often control got to that token.
    fn counts_entries(&self, token: u32) -> bool {
        let number = self.text.line(token);
        let is_on_line = |at: &u32| (*at as usize) < self.text.tokens.len() && self.text.line(*at) == number;
        let is_first = (0..token).rev().take_while(is_on_line).all(|at| "{}".contains(self.text.word(at)));
        // Other labels lead into the line too, unless they stand with the first.
        let rest: Vec<&str> = (token..).take_while(is_on_line).map(|at| self.text.word(at)).collect();
        let is_entry = |at: usize| matches!(rest[at], "case" | "default") && rest[at - 1] != ":";
        is_first && !(1..rest.len()).any(|at| is_entry(at) || matches!(rest[at], "for" | "while" | "do"))
    }

    /// Whether control can get to the label that starts at this token in another way than by the switch's jump.
    fn can_fall_into(&self, start: u32) -> bool {
        let statement = |id: StmtId| &self.body.statements[id.index()];
        let Stmt::Switch { cases, body, .. } = statement(self.groups[0][0].switch) else { return true };
        let Stmt::Block(items) = statement(*body) else { return true };
        let is_labelled = |id: &StmtId| match statement(*id) {
            Stmt::Block(inner) => {
                matches!(inner.first().map(|id| statement(*id)), Some(Stmt::Case(at)) if cases[*at].range.first == start)
            }
            _ => false,
        };
        let before = items.iter().position(is_labelled).and_then(|at| at.checked_sub(1));
        before.is_none_or(|at| !self.always_leaves(items[at]))
    }

    fn always_leaves(&self, mut id: StmtId) -> bool {
        loop {
            match &self.body.statements[id.index()] {
                Stmt::Break(_) | Stmt::Continue(_) | Stmt::Goto(..) | Stmt::Return(..) => return true,
                Stmt::If(_, then, Some(otherwise)) if self.always_leaves(*then) => id = *otherwise,
                Stmt::Block(items) => {
                    let is_empty =
                        |id: &&StmtId| matches!(&self.body.statements[id.index()], Stmt::Block(it) if it.is_empty());
                    let Some(last) = items.iter().rfind(|id| !is_empty(id)) else { return false };
                    id = *last;
                }
                _ => return false,
            }
        }
    }
}
