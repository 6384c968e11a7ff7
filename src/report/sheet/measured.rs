//! The document on measured rows.

use super::{Sheet, numbers, remarks};
use crate::analysis::decision::{Obligation, Status, Test};
use crate::analysis::measure::{Coverage, Justifications, Measurement, Row};
use crate::ir::Origin;
use crate::report::document::{Block, Column, Document, Figure, Span, Tone, counted, plural};
use crate::report::measured::Measured;

/// With more rows than this, only those that the document refers to are shown.
const MOST_ROWS: usize = 50;

/// Further rows of one kind are only counted.
const MOST_NAMED: usize = 20;

/// Rows go by their number in the file, unless they have none or share one. Like all that `numbers` takes, these
/// count from 0.
struct Numbering<'m> {
    measurement: &'m Measurement,
    by_line: bool,
}

impl<'m> Numbering<'m> {
    fn new(measurement: &'m Measurement) -> Self {
        let lines = || measurement.rows().map(Row::line);
        Self { measurement, by_line: lines().all(|line| line.is_some()) && lines().is_sorted_by(|a, b| a < b) }
    }

    fn of(&self, row: usize) -> usize {
        self.measurement.row(row).and_then(Row::line).filter(|_| self.by_line).map_or(row, |line| line - 1)
    }

    fn list(&self, rows: &[usize]) -> String {
        numbers(&rows.iter().map(|row| self.of(*row)).collect::<Vec<_>>())
    }

    /// The first of `rows`, and how many more there are.
    fn some(&self, mut rows: impl Iterator<Item = Row<'m>>) -> String {
        let named = self.list(&rows.by_ref().take(MOST_NAMED).map(Row::index).collect::<Vec<_>>());
        match rows.count() {
            0 => named,
            more => format!("{named} and {more} more"),
        }
    }
}

pub(in crate::report) fn measurement(measurement: &Measurement, justifications: &Justifications) -> Document {
    let (obligations, numbering) = (measurement.obligations(), Numbering::new(measurement));
    let sheet =
        Sheet::new(&measurement.shape, obligations.iter().filter_map(|it| Some((it.condition()?, it.status()))));
    let mut blocks = sheet.preamble();
    blocks.extend(sheet.rows(&numbering));
    let renumbered: Vec<Obligation> = obligations.iter().map(|it| it.renumbered(|row| numbering.of(row))).collect();
    blocks.extend(sheet.goals(&renumbered).map(|block| retitled(block, "Obligations, by the rows that cover them")));
    blocks.extend(sheet.points(&renumbered, "row"));
    let missing = obligations.iter().filter(|it| it.status() != Status::Infeasible && !it.is_covered());
    let missing = missing.filter(|it| justifications.get(it).is_none());
    blocks.extend(remarks(
        Tone::Warning.on("Not covered"),
        missing.map(|it| (sheet.subject(it, obligations), format!("`{}`", it.id()))),
    ));
    blocks.extend(sheet.tests("Tests to add".to_owned(), measurement.to_add(), &[]));
    blocks.extend([Status::Infeasible, Status::Unknown].into_iter().filter_map(|it| sheet.reasons(obligations, it)));
    blocks.extend(sheet.accepted(obligations, justifications));
    blocks.extend(economy(&numbering));
    blocks.extend(stand_ins(measurement));
    blocks.extend(remarks(Tone::Warning.on("Unexpected outcomes"), mismatches(&numbering)));

    let mut outcome = coverage_sentence(Coverage::new(measurement.obligations(), justifications));
    let (tests, bound) = (counted(measurement.to_add().len(), "test"), measurement.lower_bound());
    outcome.push(Tone::Plain.on(match measurement.to_add().len() {
        0 => " No test to add.".to_owned(),
        count if count == bound => format!(" {tests} to add, proved fewest."),
        _ => format!(" {tests} to add, not proved fewest: the lower bound is {bound}."),
    }));
    sheet.document(blocks, outcome)
}

impl Sheet<'_> {
    pub(super) fn accepted(&self, obligations: &[Obligation], justifications: &Justifications) -> Option<Block> {
        let items = obligations
            .iter()
            .filter_map(|it| justification(it, justifications).map(|text| (self.subject(it, obligations), text)));
        remarks(Tone::Strong.on("Accepted"), items)
    }

    fn rows(&self, numbering: &Numbering<'_>) -> Option<Block> {
        let measurement = numbering.measurement;
        let all = measurement.rows().len();
        let mut shown: Vec<usize> = (0..all).take_while(|_| all <= MOST_ROWS).collect();
        shown.extend(measurement.obligations().iter().flat_map(Obligation::tests).chain(measurement.subset()));
        shown.extend(measurement.mismatches().take(MOST_NAMED).map(Row::index));
        shown.sort_unstable();
        shown.dedup();
        let rows: Vec<Row<'_>> = shown.iter().filter_map(|row| measurement.row(*row)).collect();
        let tests: Vec<Test> = rows.iter().map(|row| row.to_test()).collect::<Option<_>>()?;
        let place = |row: usize| shown.partition_point(|each| *each < row);
        let obligations: Vec<Obligation> = measurement.obligations().iter().map(|it| it.renumbered(place)).collect();
        let title = if shown.len() == all { "Rows".to_owned() } else { format!("Rows: {} of {all}", shown.len()) };
        let Block::Table(mut table) = self.tests(title, &tests, &obligations)? else { return None };
        let heading = if numbering.by_line { "row" } else { "test" };
        table.columns[0] =
            Column::new(heading, shown.iter().map(|row| Tone::Plain.on(numbering.list(&[*row])))).numeric();
        if rows.iter().any(|row| row.name().is_some()) {
            table
                .columns
                .insert(1, Column::new("name", rows.iter().map(|row| Tone::Plain.on(row.name().unwrap_or("")))));
        }
        Some(Block::Table(table))
    }
}

fn retitled(mut block: Block, title: &str) -> Block {
    if let Block::Table(table) = &mut block {
        title.clone_into(&mut table.title);
    }
    block
}

/// Which rows could go.
fn economy(numbering: &Numbering<'_>) -> Option<Block> {
    let measurement = numbering.measurement;
    let (subset, bound) = (measurement.subset(), measurement.subset_lower_bound());
    let redundant = numbering.some(measurement.rows().filter(|row| row.is_redundant()));
    let proof = if subset.len() == bound { "proved fewest".to_owned() } else { format!("the lower bound is {bound}") };
    let kept = if subset.is_empty() { "none".to_owned() } else { format!("{} ({proof})", numbering.list(subset)) };
    let items = [("redundant, each by itself", redundant), ("enough for the same coverage", kept)];
    let items = items.into_iter().filter(|_| subset.len() < measurement.rows().len());
    remarks(Tone::Strong.on("Rows to spare"), items.map(|(subject, text)| (subject.to_owned(), text)))
}

fn stand_ins(measurement: &Measurement) -> Option<Block> {
    let macros = measurement.decision().variables().iter().filter(|variable| variable.origin() == Origin::Macro);
    let items = macros.filter_map(|variable| {
        let (name, value) = (variable.name(), variable.spell(variable.stand_in()?));
        Some((
            String::new(),
            format!("the rows were run with `{name} = {value}`; define its real value, as in `const {name} = VALUE`"),
        ))
    });
    remarks(Tone::Warning.on("Stand-ins"), items)
}

fn mismatches(numbering: &Numbering<'_>) -> Vec<(String, String)> {
    let mut rows = numbering.measurement.mismatches();
    let noun = if numbering.by_line { "row" } else { "test" };
    let describe = |row: Row<'_>| {
        let text = format!("expected {}, but the decision is {}", !row.outcome(), row.outcome());
        (format!("{noun} {}", numbering.list(&[row.index()])), text)
    };
    let mut items: Vec<_> = rows.by_ref().take(MOST_NAMED).map(describe).collect();
    items.extend(Some(rows.count()).filter(|more| *more > 0).map(|more| (String::new(), format!("and {more} more"))));
    items
}

/// Rounded down, so that nothing short of all reads as 100%.
pub(super) fn percent(part: usize, whole: usize) -> String {
    let tenths = (1000 * part).checked_div(whole).unwrap_or(1000);
    if tenths.is_multiple_of(10) { format!("{}%", tenths / 10) } else { format!("{}.{}%", tenths / 10, tenths % 10) }
}

fn kinds(coverage: Coverage) -> [(usize, &'static str, Tone); 5] {
    [
        (coverage.covered(), "covered", Tone::Verdict(Status::Feasible)),
        (coverage.missing(), "missing", Tone::Warning),
        (coverage.infeasible(), "infeasible", Tone::Verdict(Status::Infeasible)),
        (coverage.unknown(), "unknown", Tone::Verdict(Status::Unknown)),
        (coverage.accepted(), "accepted", Tone::Strong),
    ]
}

fn shares(coverage: Coverage) -> String {
    let [of_feasible, of_all] = [coverage.feasible(), coverage.total()].map(|whole| percent(coverage.covered(), whole));
    format!("{of_feasible} of the feasible, {of_all} of all")
}

/// What a review says of the obligation, with its id.
pub(in crate::report) fn justification(obligation: &Obligation, justifications: &Justifications) -> Option<String> {
    // Backticks mark code in a remark, so an odd one would turn the rest inside out.
    let text = justifications.get(obligation)?;
    let text = if text.matches('`').count() % 2 == 0 { text.to_owned() } else { text.replace('`', "'") };
    Some(format!("{text} [`{}`]", obligation.id()))
}

pub(in crate::report) fn coverage_sentence(coverage: Coverage) -> Vec<Span> {
    breakdown(counted(coverage.total(), "obligation"), &kinds(coverage), &shares(coverage))
}

/// A sentence such as "6 obligations: 4 covered (80% of the feasible, 66.6% of all), 1 missing, 1 infeasible." The
/// first kind is always named, with `share`.
pub(super) fn breakdown(whole: String, kinds: &[(usize, &str, Tone)], share: &str) -> Vec<Span> {
    let mut spans = vec![Tone::Plain.on(whole)];
    for (at, (count, word, tone)) in kinds.iter().enumerate().filter(|(at, (count, ..))| *at == 0 || *count > 0) {
        spans.extend([Tone::Plain.on(if at == 0 { ": " } else { ", " }), tone.on(format!("{count} {word}"))]);
        spans.extend((at == 0).then(|| Tone::Plain.on(format!(" ({share})"))));
    }
    spans.push(Tone::Plain.on("."));
    spans
}

/// The figures that close a report.
pub(super) fn summary(decisions: usize, tests_to_add: usize, measured: Measured) -> Vec<Figure> {
    let Measured { coverage, mismatches, .. } = measured;
    let figure = |value, label, tone| Figure { value, label, tone: if value > 0 { tone } else { Tone::Plain } };
    let noun = |value, noun| figure(value, plural(value, noun), Tone::Plain);
    let mut figures = vec![noun(decisions, "decision"), noun(coverage.total(), "obligation")];
    figures.extend(kinds(coverage).map(|(value, word, tone)| figure(value, word.to_owned(), tone)));
    figures[2].label += &format!(" ({})", shares(coverage));
    figures.push(figure(tests_to_add, plural(tests_to_add, "test") + " to add", Tone::Plain));
    figures.push(figure(mismatches, plural(mismatches, "unexpected outcome"), Tone::Warning));
    figures
}
