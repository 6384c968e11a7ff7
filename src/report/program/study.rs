//! The report on a study.

use serde::Serialize;
use serde_json::{Value, json};

use crate::analysis::program::Study;
use crate::analysis::program::study::{Hypothesis, Level, Profile, Row, Sample, Tally};
use crate::ir::program::Structure;
use crate::report::document::{Block, BoxPlot, Column, Figure, Span, Tone, counted};
use crate::report::sheet::{remarks, table};
use crate::report::{Format, Report};
use crate::support::error::Error;

const ORACLES: [&str; 3] = ["outputs", "common", "maximum"];
const STRUCTURES: [Structure; 2] = [Structure::Outlined, Structure::Inlined];
const DOMAINS: [&str; 3] = ["value", "variable", "operator"];

/// A hypothesis is supported below this p-value, as in the paper.
const ALPHA: f64 = 0.05;

impl Report {
    /// The tables of a study. HTML adds box plots, and JSON has each suite's figures.
    ///
    /// # Errors
    ///
    /// The format is CSV, SARIF or test code.
    pub fn study(&self, study: &Study) -> Result<String, Error> {
        if self.format == Format::Json {
            return Ok(self.json(&study.program, whole(study), None));
        }
        let mut blocks =
            Vec::from_iter([structures(study), mutants(study), sizes(study), findings(study)].into_iter().flatten());
        blocks.extend(plots(study));
        blocks.extend([levels(study), hypotheses(study), remarks(Tone::Strong.on("Key"), key())].into_iter().flatten());
        let tallies = || study.structures.iter().flat_map(|it| &it.mutants);
        let count = |of: fn(&Tally) -> usize| tallies().map(of).sum::<usize>();
        let counts = [
            (count(|it| it.distinct), "distinct"),
            (count(|it| it.equivalent), "equivalent"),
            (count(|it| it.undecided), "unknown"),
        ];
        let figures = counts.map(|(value, kind)| Figure { value, label: format!("{kind} mutants"), tone: Tone::Plain });
        let (suites, seed) = (counted(study.experiment.suites, "reduced suite"), study.experiment.seed);
        let mutants = counts.map(|(value, kind)| format!("{value} {kind}")).join(", ");
        let outcome =
            Tone::Plain.on(format!("Medians of {suites} for each row, from seed {seed}. Mutants: {mutants}."));
        self.page(&study.program, blocks, vec![outcome], &figures)
    }
}

fn key() -> impl Iterator<Item = (String, String)> {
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
    terms.into_iter().map(|(term, meaning)| (term.to_owned(), meaning.to_owned()))
}

fn label(row: &Row) -> String {
    format!("{}, {}{}", row.criterion, row.structure.name(), if row.is_matched { ", matched" } else { "" })
}

fn words<T>(heading: &str, items: &[T], word: impl Fn(&T) -> String) -> Column {
    Column::new(heading, items.iter().map(|item| Tone::Plain.on(word(item))))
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
    let verdicts = ["feasible", "infeasible", "unknown"];
    columns.extend((0..3).map(|at| counts(verdicts[at], rows, |it| it.verdicts[at]).under("obligations")));
    columns.push(counts("tests", rows, |it| it.unreduced).under("unreduced"));
    columns.extend(
        [medians("tests", rows, |it| &it.tests), medians("steps", rows, |it| &it.steps)].map(|it| it.under("reduced")),
    );
    table("Size", columns)
}

fn findings(study: &Study) -> Option<Block> {
    let rows = &study.rows;
    let mut columns = vec![words("suites", rows, label)];
    columns.extend((0..3).map(|at| medians(ORACLES[at], rows, |it| &it.found[at]).under("% found, by oracle")));
    columns.push(medians("other", rows, |it| &it.found_in_other).under("% found, by oracle"));
    columns.extend((0..2).map(|at| medians(STRUCTURES[at].name(), rows, |it| &it.coverage[at]).under("% coverage")));
    table("Faults found, and coverage", columns)
}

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
    let verdict = |it: &Hypothesis| -> Span {
        if it.p.is_some_and(|p| p < ALPHA) { Tone::Strong.on("yes") } else { Tone::Plain.on("no") }
    };
    let columns = vec![
        words("", all, |it| it.name.into()),
        words("claim", all, |it| it.claim.into()),
        words("medians", all, |it| it.medians.map(decimal).join(" : ")).numeric(),
        words("p", all, p).numeric(),
        Column::new("supported", all.iter().map(verdict)),
    ];
    table("Hypotheses, by one-sided Mann-Whitney tests", columns)
}

fn plots(study: &Study) -> Vec<Block> {
    let plot = |title: String, is_percent, sample: &dyn Fn(&Row) -> &Sample| {
        let five = |row| {
            [0.0, 0.25, 0.5, 0.75, 1.0].iter().map(|share| sample(row).quantile(*share)).collect::<Option<Vec<_>>>()
        };
        let boxes = study.rows.iter().filter_map(|row| Some((label(row), five(row)?.try_into().ok()?))).collect();
        Block::Plot(BoxPlot::new(title, boxes, is_percent))
    };
    let mut plots = vec![plot("Tests in a suite".into(), false, &|row| &row.tests)];
    plots.extend((0..3).map(|at| plot(format!("% found: {} oracle", ORACLES[at]), true, &|row| &row.found[at])));
    plots.extend(
        (0..2).map(|at| plot(format!("% coverage: {}", STRUCTURES[at].name()), true, &|row| &row.coverage[at])),
    );
    plots
}

fn whole(study: &Study) -> impl Serialize {
    fn by<T>(names: &[&str], items: &[T], value: impl Fn(&T) -> Value) -> Value {
        names.iter().map(|name| (*name).to_owned()).zip(items.iter().map(value)).collect()
    }
    let sample = |it: &Sample| json!({"median": it.median(), "values": it.0});
    let tally = |it: &Tally| json!({"class": it.class.name(), "distinct": it.distinct, "equivalent": it.equivalent, "unknown": it.undecided});
    let level = |it: &Level| json!({"sought": it.percent, "coverage": sample(&it.coverage), "tests": sample(&it.tests), "found": by(&DOMAINS, &it.found, sample)});
    let profile = |it: &Profile| {
        json!({
            "structure": it.structure.name(),
            "decisions": it.decisions,
            "oracles": by(&ORACLES, &it.oracle_sizes, |size| json!(size)),
            "mutants": Value::from_iter(it.mutants.iter().map(tally)),
            "levels": Value::from_iter(it.levels.iter().map(level)),
        })
    };
    let row = |it: &Row| {
        json!({
            "criterion": it.criterion,
            "structure": it.structure.name(),
            "matched": it.is_matched,
            "obligations": by(&["feasible", "infeasible", "unknown"], &it.verdicts, |count| json!(count)),
            "unreduced": it.unreduced,
            "tests": sample(&it.tests),
            "steps": sample(&it.steps),
            "found": by(&ORACLES, &it.found, sample),
            "found_in_other": sample(&it.found_in_other),
            "coverage": by(&STRUCTURES.map(Structure::name), &it.coverage, sample),
        })
    };
    let hypothesis = |it: &Hypothesis| json!({"name": it.name, "claim": it.claim, "medians": it.medians, "p": it.p, "supported": it.p.is_some_and(|p| p < ALPHA)});
    json!({"study": {
        "mutants": study.experiment.mutants,
        "suites": study.experiment.suites,
        "seed": study.experiment.seed,
        "structures": Value::from_iter(study.structures.iter().map(profile)),
        "rows": Value::from_iter(study.rows.iter().map(row)),
        "hypotheses": Value::from_iter(study.hypotheses.iter().map(hypothesis)),
    }})
}
