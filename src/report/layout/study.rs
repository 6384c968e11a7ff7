//! The document on a study, which compares the suites of a model in two structures: *outlined*, with one operator an
//! equation, and *inlined*, with local variables substituted.
//!
//! A `Row` has the random suites of one criterion on one structure. An *oracle* is the set of variables whose values a
//! test checks.

use super::document::{Block, BoxPlot, Column, Figure, Remark, Span, Table, Tone, remarks, table};
use super::model::ModelDocument;
use super::plot::box_plot;
use crate::analysis::program::Study;
use crate::analysis::program::study::{Hypothesis, Profile, Row, Sample, Tally};
use crate::report::content::study::{DOMAINS, ORACLES, STRUCTURES, VERDICTS, is_supported};
use crate::report::words::counted;

pub(crate) fn study(study: &Study) -> ModelDocument {
    let mut blocks = Vec::new();
    blocks.extend([structures(study), mutants(study), sizes(study)].into_iter().flatten());
    blocks.push(Block::Table(Table { plots: plots(study), ..faults_found(study) }));
    blocks.extend([levels(study), hypotheses(study), remarks(Tone::Strong.on("Key"), key())].into_iter().flatten());

    let count = |of: fn(&Tally) -> usize| study.structures.iter().flat_map(|it| &it.mutants).map(of).sum::<usize>();
    let counts = [
        (count(|it| it.distinct), "distinct"),
        (count(|it| it.equivalent), "equivalent"),
        (count(|it| it.undecided), "unknown"),
    ];
    let figures = counts.map(|(value, kind)| Figure::new(value, format!("{kind} mutants"), Tone::Plain));
    let mutants = counts.map(|(value, kind)| format!("{value} {kind}")).join(", ");
    let suites = counted(study.experiment.suites, "reduced suite");
    let outcome = format!("Medians of {suites} for each row, from seed {}. Mutants: {mutants}.", study.experiment.seed);
    ModelDocument::new(&study.program, blocks, vec![Tone::Plain.on(outcome)], figures.into())
}

/// What the words in the tables' headings mean.
fn key() -> impl Iterator<Item = Remark> {
    let terms = [
        (
            "found",
            "of the mutants that are known to differ at an output; Kandl's two classes count only in the table by coverage",
        ),
        ("common", "the oracle that checks every variable that both structures have; the maximum one checks all"),
        ("other", "the same suites against the other structure's mutants, at the outputs"),
        ("coverage", "of the masking obligations that one test can meet"),
        ("matched", "stopped, or filled up, at the size of an outlined masking suite"),
    ];
    terms.into_iter().map(|(term, meaning)| Remark::new(term, meaning))
}

/// Names the suites of a row by their criterion and structure.
fn label(row: &Row) -> String {
    format!("{}, {}{}", row.criterion, row.structure.name(), if row.is_matched { ", matched" } else { "" })
}

/// A column with a cell for each item. `counts` and `medians` make numeric ones.
fn words<T>(heading: &str, items: &[T], word: impl Fn(&T) -> String) -> Column {
    Column::plain(heading, items.iter().map(word))
}

fn counts<T>(heading: &str, items: &[T], count: impl Fn(&T) -> usize) -> Column {
    words(heading, items, |item| count(item).to_string()).numeric()
}

fn decimal(value: Option<f64>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| format!("{value:.1}"))
}

fn medians<T>(heading: &str, items: &[T], sample: impl Fn(&T) -> &Sample) -> Column {
    words(heading, items, |item| decimal(sample(item).median())).numeric()
}

fn structures(study: &Study) -> Option<Block> {
    let all = &study.structures;
    let mut columns =
        vec![words("structure", all, |it| it.structure.name().into()), counts("decisions", all, |it| it.decisions)];
    columns
        .extend((0..3).map(|at| counts(ORACLES[at], all, |it| it.oracle_sizes[at]).under("variables in the oracle")));
    table("Structures", columns)
}

fn mutants(study: &Study) -> Option<Block> {
    let mut columns = vec![words("class", &study.structures.first()?.mutants, |it| it.class.to_string())];
    for Profile { structure, mutants, .. } in &study.structures {
        let kinds = [
            counts("distinct", mutants, |it| it.distinct),
            counts("equivalent", mutants, |it| it.equivalent),
            counts("unknown", mutants, |it| it.undecided),
        ];
        columns.extend(kinds.map(|column| column.under(structure.name())));
    }
    table("Mutants", columns)
}

fn sizes(study: &Study) -> Option<Block> {
    let rows = &study.rows;
    let mut columns = vec![words("suites", rows, label)];
    columns.extend((0..3).map(|at| counts(VERDICTS[at], rows, |it| it.verdicts[at]).under("obligations")));
    columns.push(counts("tests", rows, |it| it.unreduced).under("unreduced"));
    columns.extend(
        [medians("tests", rows, |it| &it.tests), medians("steps", rows, |it| &it.steps)].map(|it| it.under("reduced")),
    );
    table("Size", columns)
}

fn faults_found(study: &Study) -> Table {
    let rows = &study.rows;
    let mut columns = vec![words("suites", rows, label)];
    columns.extend((0..3).map(|at| medians(ORACLES[at], rows, |it| &it.found[at]).under("% found, by oracle")));
    columns.push(medians("other", rows, |it| &it.found_in_other).under("% found, by oracle"));
    columns.extend((0..2).map(|at| medians(STRUCTURES[at].name(), rows, |it| &it.coverage[at]).under("% coverage")));
    Table::new("Faults found, and coverage", columns)
}

/// The faults that suites find when they stop short of full coverage.
fn levels(study: &Study) -> Option<Block> {
    let rows: Vec<_> =
        study.structures.iter().flat_map(|it| it.levels.iter().map(|level| (it.structure, level))).collect();
    let mut columns = vec![
        words("structure", &rows, |it| it.0.name().into()),
        counts("sought", &rows, |it| it.1.percent).under("% coverage"),
        medians("reached", &rows, |it| &it.1.coverage).under("% coverage"),
        medians("tests", &rows, |it| &it.1.tests).under("size"),
    ];
    columns.extend((0..3).map(|at| medians(DOMAINS[at], &rows, |it| &it.1.found[at]).under("% found at the outputs")));
    table("Kandl's faults, by coverage", columns)
}

fn hypotheses(study: &Study) -> Option<Block> {
    let all = &study.hypotheses;
    let p = |it: &Hypothesis| match it.p {
        Some(p) if p < 0.0001 => "<0.0001".to_owned(),
        p => p.map_or_else(|| "-".to_owned(), |p| format!("{p:.4}")),
    };
    let verdict =
        |it: &Hypothesis| -> Span { if is_supported(it) { Tone::Strong.on("yes") } else { Tone::Plain.on("no") } };
    let columns = vec![
        words("", all, |it| it.name.into()),
        words("claim", all, |it| it.claim.into()),
        words("medians", all, |it| it.medians.map(decimal).join(" : ")).numeric(),
        words("p", all, p).numeric(),
        Column::new("supported", all.iter().map(verdict)),
    ];
    table("Hypotheses, by one-sided Mann-Whitney tests", columns)
}

fn plots(study: &Study) -> Vec<BoxPlot> {
    let plot = |title: String, is_percent, sample: &dyn Fn(&Row) -> &Sample| {
        let quartiles = |row| {
            [0.0, 0.25, 0.5, 0.75, 1.0].iter().map(|share| sample(row).quantile(*share)).collect::<Option<Vec<_>>>()
        };
        let boxes = study.rows.iter().filter_map(|row| Some((label(row), quartiles(row)?.try_into().ok()?))).collect();
        box_plot(title, boxes, is_percent)
    };
    let mut plots = vec![plot("Tests in a suite".into(), false, &|row| &row.tests)];
    plots.extend((0..3).map(|at| plot(format!("% found: {} oracle", ORACLES[at]), true, &|row| &row.found[at])));
    plots.extend(
        (0..2).map(|at| plot(format!("% coverage: {}", STRUCTURES[at].name()), true, &|row| &row.coverage[at])),
    );
    plots
}
