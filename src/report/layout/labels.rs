//! Short labels for the conditions of a decision that stands alone, and the decision written over them.
//!
//! `speed > 120 && (door_open || fault)` reads as `A && (B || C)`. Short names, as in `a && (b || a)`, are their own
//! labels, and are numbered where they repeat: `a#1 && (b || a#2)`.

use hashbrown::{HashMap, HashSet};

use super::document::{Column, Span, Tone};
use crate::analysis::decision::{Condition, Obligation, Status};
use crate::ir::{Connective, Logic, LogicId, Shape};

/// A name that is no longer than this needs no letter to stand for it.
const SHORT_NAME: usize = 3;

pub(crate) struct Labels<'a> {
    shape: &'a Shape,
    /// One for each condition.
    pub names: Vec<String>,
    /// Every condition is a short name, and is its own label.
    pub are_own_names: bool,
    /// The worst verdict on each condition, if it has any obligation. It gives the label its tone.
    verdicts: Vec<Option<Status>>,
}

/// What is still to be written of a formula.
enum Pending {
    Text(&'static str),
    Node { id: LogicId, needs_brackets: bool },
}

impl<'a> Labels<'a> {
    pub(crate) fn new(shape: &'a Shape) -> Self {
        let texts = || Condition::all(shape).map(Condition::text);
        let is_short = |text: &str| text.chars().count() <= SHORT_NAME && text.chars().all(char::is_alphanumeric);
        let is_letter = |text: &str| text.len() == 1 && text.bytes().all(|byte| byte.is_ascii_uppercase());
        let are_own_names = texts().all(is_short);

        // No letter is used that names something else in the decision.
        let taken: HashSet<&str> = shape.decision.variables().iter().map(|it| it.name()).chain(texts()).collect();
        let mut free_letters = (0..).map(letters).filter(|name| !taken.contains(name.as_str()));
        let mut uses = HashMap::<&str, usize>::new();
        for text in texts() {
            *uses.entry(text).or_default() += 1;
        }
        let mut seen = HashMap::<&str, usize>::new();
        let names = texts().map(|text| {
            if !are_own_names && !is_letter(text) {
                free_letters.next().unwrap_or_default()
            } else if uses[text] == 1 {
                text.to_owned()
            } else {
                format!("{text}#{}", seen.entry(text).and_modify(|number| *number += 1).or_insert(1))
            }
        });
        Self { shape, names: names.collect(), are_own_names, verdicts: vec![None; shape.conditions.len()] }
    }

    /// Records a verdict on a condition. Unknown is worse than infeasible, which is worse than feasible.
    pub(super) fn mark(&mut self, condition: usize, status: Status) {
        let worst = &mut self.verdicts[condition];
        if status == Status::Unknown || matches!(worst, None | Some(Status::Feasible)) {
            *worst = Some(status);
        }
    }

    pub(super) fn name(&self, condition: usize) -> &str {
        &self.names[condition]
    }

    fn span(&self, condition: usize) -> Span {
        self.verdicts[condition].map_or(Tone::Strong, Tone::Verdict).on(self.name(condition))
    }

    /// The columns that say which condition each row of a table is about. `None` is the whole decision.
    pub(super) fn columns(&self, rows: &[Option<usize>]) -> Vec<Column> {
        let whole = || Tone::Faint.on("(decision)");
        let labels = rows.iter().map(|row| row.map(|id| self.span(id)));
        if self.are_own_names {
            return vec![Column::new("condition", labels.map(|label| label.unwrap_or_else(whole)))];
        }
        let texts: Vec<&str> = Condition::all(self.shape).map(Condition::text).collect();
        let texts = rows.iter().map(|row| row.map_or_else(whole, |id| Tone::Plain.on(texts[id])));
        vec![Column::new("", labels.map(Option::unwrap_or_default)), Column::new("condition", texts)]
    }

    /// The kind of test that an obligation on a term of the DNF asks for: `utp` for a unique true point, or such as
    /// `nfp of !B` for a near false point of a literal.
    pub(super) fn point_name(&self, obligation: &Obligation) -> String {
        let Some((id, value)) = obligation.literal() else { return obligation.goal().to_string() };
        format!("{} of {}{}", obligation.goal(), if value { "" } else { "!" }, self.name(id))
    }

    /// The decision's Boolean tree. Only a chain of one associative operator goes without brackets.
    pub(super) fn formula(&self) -> Vec<Span> {
        let logic = &self.shape.data().logic;
        let operand = |id| Pending::Node { id, needs_brackets: true };
        let mut spans = Vec::new();
        // This is a stack, so the parts of a node are pushed from the right.
        let mut pending = vec![Pending::Node { id: LogicId::new(logic.len() - 1), needs_brackets: false }];
        while let Some(next) = pending.pop() {
            let (node, needs_brackets) = match next {
                Pending::Text(text) => {
                    spans.push(Tone::Plain.on(text));
                    continue;
                }
                Pending::Node { id, needs_brackets } => (logic[id.index()], needs_brackets),
            };
            if needs_brackets && matches!(node, Logic::Connect(..) | Logic::Select(..)) {
                spans.push(Tone::Plain.on("("));
                pending.push(Pending::Text(")"));
            }
            match node {
                Logic::Constant(value) => spans.push(Tone::Plain.on(value.to_string())),
                Logic::Leaf(occurrence) => spans.push(self.span(self.shape.condition_of(occurrence).index())),
                Logic::Not(inner) => pending.extend([operand(inner), Pending::Text("!")]),
                Logic::Connect(connective, left, right) => {
                    let chains = !matches!(connective, Connective::Implies | Connective::Iff)
                        && matches!(logic[left.index()], Logic::Connect(below, ..) if below == connective);
                    pending.push(operand(right));
                    pending.extend([" ", connective.symbol(), " "].map(Pending::Text));
                    pending.push(Pending::Node { id: left, needs_brackets: !chains });
                }
                Logic::Select(selector, then, otherwise) if self.shape.data().has_rust_syntax() => {
                    let whole = |id| Pending::Node { id, needs_brackets: false };
                    pending.extend([Pending::Text(" }"), whole(otherwise), Pending::Text(" } else { "), whole(then)]);
                    pending.extend([Pending::Text(" { "), whole(selector), Pending::Text("if ")]);
                }
                Logic::Select(selector, then, otherwise) => {
                    pending.extend([operand(otherwise), Pending::Text(" : "), operand(then)]);
                    pending.extend([Pending::Text(" ? "), operand(selector)]);
                }
            }
        }
        spans
    }
}

/// Counts as a spreadsheet's columns do: `A` to `Z`, then `AA`.
fn letters(index: usize) -> String {
    let last = char::from(b'A' + (index % 26) as u8);
    if index < 26 { last.into() } else { format!("{}{last}", letters(index / 26 - 1)) }
}
