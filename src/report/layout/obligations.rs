//! The table that says which tests meet each obligation, and the remarks below it, for every kind of subject.
//!
//! ```text
//! Independence pairs, by test number
//!   condition | masking
//!             | true  false
//!   a         | 3     1
//!   b         | 3     infeasible
//! ```

use hashbrown::HashMap;

use super::document::{Block, Column, Remark, Span, Tone, remarks, table};
use super::labels::Labels;
use super::style::Style;
use crate::analysis::decision::{Condition, Obligation, Status};
use crate::analysis::measure::Justifications;
use crate::analysis::view::{AnalysisView, DecisionView};
use crate::criteria::{Criterion, Goal};
use crate::report::words::{abridged, counted};

/// Lays out the obligations of one *subject*: a lone decision, a Lustre model or a C function. `style` has the wording
/// that differs between those.
pub(super) struct ObligationLayout<'a> {
    view: &'a AnalysisView<'a>,
    style: &'static Style,
    labels: Option<&'a Labels<'a>>,
}

/// What a row of the table is about: a condition of a decision, or for `None` the whole of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Row {
    decision: usize,
    condition: Option<usize>,
}

impl<'a> ObligationLayout<'a> {
    /// A decision that stands alone has `labels` for its conditions. Without any, conditions go by their text and
    /// place.
    pub(super) fn new(view: &'a AnalysisView<'a>, labels: Option<&'a Labels<'a>>) -> Self {
        Self { view, style: Style::of(view.kind), labels }
    }

    /// A row for each condition, and a column for each goal. Obligations on the terms of a DNF are left out.
    pub(super) fn table(&self) -> Option<Block> {
        let goals = self.goals();
        let (rows, mut columns) = match self.labels {
            Some(_) if goals.is_empty() => return None,
            Some(labels) => self.labelled_rows(labels),
            None => self.located_rows(),
        };
        let positions: HashMap<Row, usize> = rows.iter().copied().zip(0..).collect();
        let mut cells = HashMap::new();
        for (index, decision) in self.view.decisions().iter().enumerate() {
            for obligation in decision.obligations {
                // A condition that is the whole of its decision shares the decision's row.
                let row = |condition| positions.get(&Row { decision: index, condition });
                if let Some(&row) = row(obligation.condition()).or_else(|| row(None)) {
                    cells.insert((row, obligation.criterion(), obligation.goal()), (decision, obligation));
                }
            }
        }
        for &(criterion, goal) in &goals {
            let column = |heading: Goal, tests: fn(&[usize]) -> &[usize]| {
                let cell_of = |row| match cells.get(&(row, criterion, goal)) {
                    Some((decision, obligation)) => cell(decision, obligation, tests(obligation.tests())),
                    None => Span::default(),
                };
                Column::new(heading.name(), (0..rows.len()).map(cell_of)).under(criterion.name())
            };
            if self.style.splits_pairs && goals.iter().all(|other| other.0 != criterion || other.1 == Goal::Pair) {
                columns.push(column(Goal::True, |pair| pair.get(..1).unwrap_or_default()));
                columns.push(column(Goal::False, |pair| pair.get(1..).unwrap_or_default()));
            } else {
                columns.push(column(goal, |tests| tests));
            }
        }
        table(self.title(&goals), columns)
    }

    /// The goals that get columns, each with its criterion.
    fn goals(&self) -> Vec<(Criterion, Goal)> {
        let mut goals = Vec::new();
        let obligations = self.view.decisions().iter().flat_map(|decision| decision.obligations);
        for obligation in obligations.filter(|it| !it.criterion().needs_dnf()) {
            let goal = (obligation.criterion(), obligation.goal());
            if !goals.contains(&goal) {
                goals.push(goal);
            }
        }
        if self.style.sorts_goals {
            let criteria: Vec<Criterion> = goals.iter().map(|(criterion, _)| *criterion).collect();
            goals.sort_by_key(|(criterion, goal)| (criteria.iter().position(|it| it == criterion), *goal));
        }
        goals
    }

    fn title(&self, goals: &[(Criterion, Goal)]) -> String {
        let citation = self.style.citation;
        if self.style.names_decisions {
            format!("Obligations of {}, by {citation}", counted(self.view.decisions().len(), "decision"))
        } else if self.view.is_measured() {
            "Obligations, by the rows that cover them".to_owned()
        } else if self.style.splits_pairs && goals.iter().all(|(criterion, _)| has_pairs(*criterion)) {
            format!("Independence pairs, by {citation}")
        } else {
            format!("Obligations, by {citation}")
        }
    }

    /// The rows of a lone decision, and the columns that name them. The whole decision comes last, if it has
    /// obligations.
    fn labelled_rows(&self, labels: &Labels<'_>) -> (Vec<Row>, Vec<Column>) {
        let mut conditions: Vec<Option<usize>> = (0..labels.names.len()).map(Some).collect();
        if self.view.obligations().any(|it| it.condition().is_none() && !it.criterion().needs_dnf()) {
            conditions.push(None);
        }
        (conditions.iter().map(|&condition| Row { decision: 0, condition }).collect(), labels.columns(&conditions))
    }

    /// The rows of a model or a function, and the columns that name them. A decision's conditions are indented below
    /// it, unless they would repeat its text.
    fn located_rows(&self) -> (Vec<Row>, Vec<Column>) {
        let longest = self.style.longest_condition;
        let mut rows = Vec::new();
        let mut lines = Column::new("line", []).numeric();
        let mut names = Column::new("decision", []);
        let mut texts = Column::new("condition", []);
        for (index, decision) in self.view.decisions().iter().enumerate() {
            let text = decision.shape.decision.text();
            let is_simple = Condition::all(decision.shape).all(|condition| condition.text() == text);
            rows.push(Row { decision: index, condition: None });
            lines.cells.push(Tone::Faint.on(decision.line().to_string()));
            names.cells.push(Tone::Strong.on(abridged(decision.shape.decision.name(), longest / 2)));
            texts.cells.push(if is_simple { Tone::Plain } else { Tone::Faint }.on(abridged(text, longest)));
            for condition in Condition::all(decision.shape).filter(|_| !is_simple) {
                rows.push(Row { decision: index, condition: Some(condition.id()) });
                lines.cells.push(Span::default());
                names.cells.push(Span::default());
                texts.cells.push(Tone::Plain.on(format!("  {}", abridged(condition.text(), longest - 2))));
            }
        }
        (rows, if self.style.names_decisions { vec![lines, names, texts] } else { vec![lines, texts] })
    }

    /// The lists that follow the table: what is not covered, then `more_tests`, then the reasons, reviews and findings.
    pub(super) fn remarks(&self, more_tests: Vec<Block>, justifications: &Justifications) -> Vec<Block> {
        let mut blocks = Vec::new();
        if self.style.lists_optimistic {
            let title = Tone::Warning.on(format!("Met only optimistically ({})", self.style.optimistic_mark));
            let meaning = "negating the condition there changes nothing that is observed";
            blocks.extend(self.list(title, &|it| it.is_optimistic().then(|| meaning.to_owned())));
        }
        if self.view.is_measured() {
            blocks.extend(self.list(Tone::Warning.on("Not covered"), &|it| {
                let is_gap = it.status() != Status::Infeasible && !it.is_covered() && justifications.get(it).is_none();
                is_gap.then(|| format!("`{}`", it.id()))
            }));
        }
        blocks.extend(more_tests);
        for (status, title) in [(Status::Infeasible, "Infeasible"), (Status::Unknown, "Unknown")] {
            let reason = |it: &Obligation| it.reason().filter(|_| it.status() == status).map(ToString::to_string);
            blocks.extend(self.list(Tone::Verdict(status).on(title), &reason));
        }
        blocks.extend(self.list(Tone::Strong.on("Accepted"), &|it| justification(it, justifications)));
        let findings = self.view.decisions().iter().flat_map(|decision| {
            decision.findings.iter().map(|it| Remark::new(self.margin(decision, it.condition()), it.text()))
        });
        blocks.extend(remarks(Tone::Warning.on("Findings"), findings));
        blocks
    }

    /// A remark on each obligation for which `text` has something to say.
    fn list(&self, title: Span, text: &dyn Fn(&Obligation) -> Option<String>) -> Option<Block> {
        let mut items: Vec<Remark> = Vec::new();
        for decision in self.view.decisions_and_labels() {
            for obligation in decision.obligations {
                let Some(text) = text(obligation) else { continue };
                let margin = self.margin(decision, obligation.condition());
                if let Some(labels) = self.labels {
                    items.push(Remark::new(labelled_name(labels, decision, obligation), text));
                } else if decision.spans.is_none() {
                    items.push(Remark::new(margin, format!("{}: {text}", self.spelt_name(decision, obligation))));
                } else if items.last().is_none_or(|last| last.subject != margin || last.text != text) {
                    // The goals of a condition share its place, so a reason that they also share is given once.
                    items.push(Remark::new(margin, text));
                }
            }
        }
        remarks(title, items)
    }

    /// How a remark points to a condition or a decision: by its label, its line and column, or its line.
    fn margin(&self, decision: &DecisionView<'_>, condition: Option<usize>) -> String {
        match (self.labels, decision.span_of(condition)) {
            (Some(labels), _) => condition.map_or("", |id| labels.name(id)).to_owned(),
            (None, Some(span)) => format!("{}:{}", span.start.0, span.start.1),
            (None, None) => format!("line {}", decision.line()),
        }
    }

    /// Such as "`alarm`, masking, `x > 3` false", for an obligation that its line does not identify.
    fn spelt_name(&self, decision: &DecisionView<'_>, obligation: &Obligation) -> String {
        let longest = self.style.longest_condition;
        let name = abridged(decision.shape.decision.name(), longest);
        let (criterion, goal) = (obligation.criterion(), obligation.goal());
        match obligation.condition().and_then(|id| Condition::all(decision.shape).nth(id)) {
            Some(condition) => format!("`{name}`, {criterion}, `{}` {goal}", abridged(condition.text(), longest)),
            None => format!("`{name}`, {criterion} {goal}"),
        }
    }
}

/// Such as `B false`, or `term 2 nfp of !B, C true` for a near false point of the DNF. The criterion follows if the
/// decision has several.
fn labelled_name(labels: &Labels<'_>, decision: &DecisionView<'_>, obligation: &Obligation) -> String {
    let mut name = match obligation.term() {
        Some(term) => format!("term {} {}", term + 1, labels.point_name(obligation)),
        None => format!("{} {}", obligation.condition().map_or("decision", |id| labels.name(id)), obligation.goal()),
    };
    if let Some((id, value)) = obligation.outside() {
        name += &format!(", {} {value}", labels.name(id));
    }
    let all = decision.obligations;
    if all.first().map(Obligation::criterion) != all.last().map(Obligation::criterion) {
        name += &format!(" ({})", obligation.criterion());
    }
    name
}

/// The names of `tests`, which are some or all of the obligation's; or else why there are none.
pub(super) fn cell(decision: &DecisionView<'_>, obligation: &Obligation, tests: &[usize]) -> Span {
    let style = Style::of(decision.kind);
    let mut names = decision.tests.list(tests, obligation.steps());
    if let Some(distance) = obligation.nearest().filter(|_| style.shows_distance) {
        names += &format!(" ({distance} apart)");
    }
    match obligation.status() {
        Status::Feasible if !obligation.is_confirmed() => Tone::Warning.on(format!("unconfirmed {names}").trim_end()),
        Status::Feasible if !obligation.is_covered() => Tone::Warning.on("missing"),
        Status::Feasible if obligation.is_optimistic() => Tone::Warning.on(names + style.optimistic_mark),
        Status::Feasible if decision.tests.any_is_marked(tests) => Tone::Warning.on(names),
        Status::Feasible => Tone::Plain.on(names),
        status => Tone::Verdict(status).on(status.name()),
    }
}

fn has_pairs(criterion: Criterion) -> bool {
    matches!(
        criterion,
        Criterion::Masking | Criterion::UniqueCause | Criterion::UniqueCauseMasking | Criterion::Cacc | Criterion::Racc
    )
}

/// What a review says of the obligation, with its id.
fn justification(obligation: &Obligation, justifications: &Justifications) -> Option<String> {
    // Backticks mark code in a remark, so an odd one would turn the rest inside out.
    let text = justifications.get(obligation)?;
    let text = if text.matches('`').count() % 2 == 0 { text.to_owned() } else { text.replace('`', "'") };
    Some(format!("{text} [`{}`]", obligation.id()))
}
