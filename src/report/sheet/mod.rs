//! Lays results out as documents.

mod goals;
mod measured;
mod mutants;
mod pairs;
mod points;
mod rewrites;
mod suite;

pub(super) use measured::{coverage_sentence, justification, measurement};
pub(super) use mutants::{kinds as score_kinds, listed_mutants, mutation, score_sentence, score_table};
pub(super) use pairs::pairs;
pub(super) use rewrites::{rewrite, simplification};

use super::document::{Block, Column, Document, Figure, Remark, Span, Table, Tone, counted, plural};
use super::labels::{self, Labels, Token};
use super::spelling::Speller;
use super::{Subject, Totals};
use crate::analysis::decision::{Analysis, Condition, Obligation, Status};
use crate::analysis::measure::Justifications;
use crate::ir::{Origin, Shape, Type, Variable};

/// With more conditions than this, their values share one column.
const MOST_COLUMNS: usize = 26;

/// That column has a gap after this many values.
const RUN: usize = 5;

/// What the parts of one decision's document share.
struct Sheet<'a> {
    shape: &'a Shape,
    labels: Labels,
    speller: Speller<'a>,
    /// The worst verdict on each condition, if it has any obligation.
    verdicts: Vec<Option<Status>>,
}

pub(super) fn analysis(analysis: &Analysis, justifications: &Justifications) -> Document {
    let obligations = analysis.obligations();
    let sheet = Sheet::new(&analysis.shape, obligations.iter().filter_map(|it| Some((it.condition()?, it.status()))));
    let mut blocks = sheet.preamble();
    blocks.extend(sheet.tests("Tests".to_owned(), analysis.tests(), obligations));
    blocks.extend(sheet.goals(obligations));
    blocks.extend(sheet.points(obligations, "test"));
    for (suite, number) in analysis.alternatives().iter().zip(1..) {
        blocks.extend(sheet.tests(format!("Alternative {number}"), suite, &[]));
    }
    blocks.extend([Status::Infeasible, Status::Unknown].into_iter().filter_map(|it| sheet.reasons(obligations, it)));
    blocks.extend(sheet.accepted(obligations, justifications));
    let findings = analysis.findings().iter().map(|it| (sheet.label(it.condition()).to_owned(), it.text().to_owned()));
    blocks.extend(remarks(Tone::Warning.on("Findings"), findings));

    let tests = counted(analysis.tests().len(), "test");
    let suite = if analysis.is_smallest() {
        format!(" {tests}, proved smallest.")
    } else {
        format!(" {tests}, not proved smallest: at least {} are needed.", analysis.lower_bound())
    };
    let mut outcome = verdict_counts(&Totals::of_analysis(analysis), "obligation");
    outcome.push(Tone::Plain.on(suite));
    sheet.document(blocks, outcome)
}

/// The figures that close a report.
pub(super) fn summary(subject: Subject, totals: &Totals) -> Vec<Figure> {
    if let Some(measured) = totals.measured {
        return measured::summary(totals.decisions, totals.tests, measured);
    }
    if let Some(score) = totals.score {
        return mutants::summary(totals, score);
    }
    if let Some(removed) = totals.removed {
        return rewrites::summary(totals, removed);
    }
    let noun = |value, noun| Figure { value, label: plural(value, noun), tone: Tone::Plain };
    let mut figures = vec![noun(totals.decisions, "decision"), noun(totals.conditions, "condition")];
    figures.extend((subject == Subject::Suites).then(|| noun(totals.obligations, "obligation")));
    figures.extend(verdicts(totals).map(|(status, value)| Figure {
        value,
        label: status.name().to_owned(),
        tone: if value > 0 { Tone::Verdict(status) } else { Tone::Plain },
    }));
    if subject == Subject::Suites {
        let proved = noun(totals.proved_smallest, "suite");
        let tone = if totals.findings > 0 { Tone::Warning } else { Tone::Plain };
        figures.push(noun(totals.tests, "test"));
        figures.push(Figure { label: proved.label + " proved smallest", ..proved });
        figures.push(Figure { tone, ..noun(totals.findings, "finding") });
    }
    figures
}

pub(super) fn verdicts(totals: &Totals) -> [(Status, usize); 3] {
    [(Status::Feasible, totals.feasible), (Status::Infeasible, totals.infeasible), (Status::Unknown, totals.unknown)]
}

/// A sentence such as "6 obligations: 5 feasible, 1 infeasible."
pub(super) fn verdict_counts(totals: &Totals, noun: &str) -> Vec<Span> {
    let mut spans = vec![Tone::Plain.on(counted(totals.obligations, noun))];
    for (status, count) in verdicts(totals).into_iter().filter(|(_, count)| *count > 0) {
        spans.push(Tone::Plain.on(if spans.len() == 1 { ": " } else { ", " }));
        spans.push(Tone::Verdict(status).on(format!("{count} {status}")));
    }
    spans.push(Tone::Plain.on("."));
    spans
}

pub(super) fn remarks(title: Span, items: impl IntoIterator<Item = (String, String)>) -> Option<Block> {
    let items: Vec<_> = items.into_iter().map(|(subject, text)| Remark { subject, text }).collect();
    (!items.is_empty()).then_some(Block::Remarks { title, items })
}

pub(super) fn table(title: impl Into<String>, columns: Vec<Column>) -> Option<Block> {
    let table = Table { title: title.into(), columns };
    (table.rows() > 0).then_some(Block::Table(table))
}

pub(super) fn truth(value: Option<bool>) -> char {
    value.map_or('-', |value| if value { 'T' } else { 'F' })
}

/// A condition vector in one string.
fn packed(values: impl IntoIterator<Item = Option<bool>>) -> String {
    let mut text = String::new();
    for (index, value) in values.into_iter().enumerate() {
        text.extend((index > 0 && index % RUN == 0).then_some(' '));
        text.push(truth(value));
    }
    text
}

fn outcome_column(outcomes: impl Iterator<Item = bool>) -> Column {
    Column::new("outcome", outcomes.map(|outcome| Tone::Plain.on(outcome.to_string())))
}

fn number_column(heading: &str, rows: usize) -> Column {
    Column::new(heading, (1..=rows).map(|number| Tone::Plain.on(number.to_string()))).numeric()
}

/// Rows are numbered from 1 for people.
fn numbers(rows: &[usize]) -> String {
    rows.iter().map(|row| (row + 1).to_string()).collect::<Vec<_>>().join(", ")
}

impl<'a> Sheet<'a> {
    fn new(shape: &'a Shape, statuses: impl Iterator<Item = (usize, Status)>) -> Self {
        let mut verdicts = vec![None; shape.conditions.len()];
        for (id, status) in statuses {
            if status == Status::Unknown || matches!(verdicts[id], None | Some(Status::Feasible)) {
                verdicts[id] = Some(status);
            }
        }
        Self { shape, labels: Labels::new(shape), speller: Speller::new(&shape.decision), verdicts }
    }

    fn label(&self, condition: Option<usize>) -> &str {
        condition.map_or("", |id| &self.labels.names[id])
    }

    fn tone(&self, condition: usize) -> Tone {
        self.verdicts[condition].map_or(Tone::Strong, Tone::Verdict)
    }

    fn is_wide(&self) -> bool {
        self.verdicts.len() > MOST_COLUMNS
    }

    fn document(&self, blocks: Vec<Block>, outcome: Vec<Span>) -> Document {
        let decision = &self.shape.decision;
        let formula = labels::formula(self.shape).into_iter().map(|token| match token {
            Token::Text(text) => Tone::Plain.on(text),
            Token::Condition(id) => self.tone(id.index()).on(self.label(Some(id.index()))),
        });
        Document {
            name: decision.name().to_owned(),
            location: decision.location().map(|(file, line)| format!("{file}:{line}")),
            text: decision.text().to_owned(),
            formula: formula.collect(),
            blocks,
            outcome,
        }
    }

    /// The columns that say which condition a row is about. `None` is the whole decision.
    fn condition_columns(&self, rows: &[Option<usize>]) -> Vec<Column> {
        let texts: Vec<&str> = Condition::all(self.shape).map(Condition::text).collect();
        let label = |row: &Option<usize>| row.map(|id| self.tone(id).on(self.label(*row)));
        let whole = || Tone::Faint.on("(decision)");
        if self.labels.are_own_names {
            return vec![Column::new("condition", rows.iter().map(|row| label(row).unwrap_or_else(whole)))];
        }
        let text = |row: &Option<usize>| row.map_or_else(whole, |id| Tone::Plain.on(texts[id]));
        let labels = Column::new("", rows.iter().map(|row| label(row).unwrap_or_default()));
        vec![labels, Column::new("condition", rows.iter().map(text))]
    }

    /// The columns of the conditions' values in each of `rows`, with `stressed` cells in bold.
    fn value_columns<V: Iterator<Item = Option<bool>>>(
        &self,
        rows: impl Iterator<Item = V>,
        stressed: impl Fn(usize, usize) -> bool,
    ) -> Vec<Column> {
        if self.is_wide() {
            let ruler: String = self.labels.names.iter().step_by(RUN).map(|name| format!("{name:RUN$} ")).collect();
            return vec![
                Column::new(ruler.trim_end(), rows.map(|row| Tone::Plain.on(packed(row)))).under("conditions"),
            ];
        }
        let mut columns: Vec<_> = self.labels.names.iter().map(|it| Column::new(it, []).under("conditions")).collect();
        for (row, values) in rows.enumerate() {
            for (id, value) in values.enumerate() {
                let tone = if stressed(row, id) { Tone::Strong } else { Tone::Plain };
                columns[id].cells.push(value.map_or(Tone::Faint, |_| tone).on(truth(value)));
            }
        }
        columns
    }

    /// What a reader must know before the tests: the conditions' letters, the types, the assumptions and the notes.
    fn preamble(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        // A long legend would only repeat the table of pairs.
        if !self.labels.are_own_names && !self.is_wide() {
            let mut columns = self.condition_columns(&(0..self.verdicts.len()).map(Some).collect::<Vec<_>>());
            columns.iter_mut().for_each(|column| column.heading.clear());
            blocks.extend(table("Conditions", columns));
        }
        blocks.extend(self.setting());
        blocks.extend(self.dnf());
        blocks
    }

    fn setting(&self) -> Vec<Block> {
        let decision = &self.shape.decision;
        let mut blocks = Vec::from_iter(remarks(Tone::Strong.on("Variables"), self.variables()));
        let assumptions = decision.assumptions().map(|text| (String::new(), format!("`{text}`")));
        blocks.extend(remarks(Tone::Strong.on("Assumptions"), assumptions));
        blocks.extend(remarks(Tone::Warning.on("Notes"), decision.notes().map(|it| (String::new(), it.to_owned()))));
        blocks
    }

    /// The variables by origin, with the names of those that have one type together.
    fn variables(&self) -> impl Iterator<Item = (String, String)> {
        let origins = [(Origin::Declared, "declared"), (Origin::Inferred, "inferred"), (Origin::Macro, "stand-ins")];
        origins.into_iter().filter_map(|(origin, subject)| {
            let mut groups: Vec<(String, Vec<&str>)> = Vec::new();
            let variables = self.shape.decision.variables().iter().enumerate();
            for (index, variable) in variables.filter(|(_, variable)| variable.origin() == origin) {
                let facts = self.facts(index, variable);
                match groups.iter_mut().find(|(each, _)| *each == facts) {
                    Some((_, names)) => names.push(variable.name()),
                    None => groups.push((facts, vec![variable.name()])),
                }
            }
            let groups: Vec<_> = groups.iter().map(|(facts, names)| format!("`{}{facts}`", names.join(", "))).collect();
            (!groups.is_empty()).then(|| (subject.to_owned(), groups.join("; ")))
        })
    }

    fn facts(&self, index: usize, variable: &Variable) -> String {
        let ty: &Type = variable.ty();
        match (variable.0.stand_in, variable.range()) {
            (Some(stand_in), _) => format!(": {ty} = {}", self.speller.spell(index, stand_in)),
            (None, Some((low, high))) => format!(": {ty} in {}..={}", variable.spell(low), variable.spell(high)),
            (None, None) => format!(": {ty}"),
        }
    }

    fn reasons(&self, obligations: &[Obligation], status: Status) -> Option<Block> {
        let items = obligations.iter().filter(|it| it.status() == status);
        let items = items.filter_map(|it| Some((self.subject(it, obligations), it.reason()?.text().to_owned())));
        remarks(verdict_title(status), items)
    }

    /// What a remark calls one of `all`, which come by criterion.
    fn subject(&self, obligation: &Obligation, all: &[Obligation]) -> String {
        let has_many_criteria = all.first().map(Obligation::criterion) != all.last().map(Obligation::criterion);
        let owner = obligation.condition().map_or("decision", |id| self.label(Some(id)));
        let criterion = if has_many_criteria { format!(" ({})", obligation.criterion()) } else { String::new() };
        self.point_subject(obligation).unwrap_or_else(|| format!("{owner} {}", obligation.goal())) + &criterion
    }
}

pub(super) fn verdict_title(status: Status) -> Span {
    Tone::Verdict(status).on(if status == Status::Unknown { "Unknown" } else { "Infeasible" })
}
