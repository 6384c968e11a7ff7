//! Hands each row of a table to the decisions that it is for, and collects what is wrong.

use hashbrown::HashMap;

use super::cell::{Cell, Complaint, excerpt};
use super::header::{Layout, Vocabulary};
use super::marks::Marks;
use super::problems::{Problems, Spot};
use super::step_row::StepRow;
use crate::analysis::measure::{Provenance, Recorder};
use crate::ir::{Decision, DecisionKind, Number, Origin, Reach, Sort};
use crate::support::error::Error;

/// The rows that a header is sought in.
pub(super) const HEADER_WITHIN: usize = 100;

pub(super) struct Intake<'i, 'd> {
    pub vocabulary: Vocabulary<'d>,
    pub problems: Problems,
    pub notes: Vec<String>,
    recorders: &'i mut [Recorder<'d>],
    /// For each name, the recorders of the decisions that have it.
    routes: HashMap<&'d str, Vec<usize>>,
    /// For each decision that lies inside another that is measured, that one and when it evaluates this one.
    outers: Vec<Option<(usize, &'d Reach)>>,
    /// The decisions that have taken the current row.
    has_row: Vec<bool>,
    /// For each `let`, the rows in which it has no value.
    rows_without_value: Vec<usize>,
    /// The decisions that have been reported to lack a column.
    is_lacking: Vec<bool>,
    unused_titles: Vec<String>,
    pub marks: Marks,
    pub given: Vec<Option<Number>>,
    /// The rows of a program, which can be run only once all are there.
    pub steps: Vec<StepRow>,
}

impl<'i, 'd> Intake<'i, 'd> {
    pub(super) fn new(file: &str, recorders: &'i mut [Recorder<'d>]) -> Self {
        Self::with(file, recorders.iter().map(Recorder::decision).collect(), recorders)
    }

    /// For the steps of a program, whose variables `heading` lists with the inputs first.
    pub(super) fn of_steps(file: &str, heading: &'d Decision, inputs: usize) -> Self {
        let mut intake = Self::with(file, vec![heading], &mut []);
        intake.vocabulary.program_inputs = Some(inputs);
        intake
    }

    fn with(file: &str, decisions: Vec<&'d Decision>, recorders: &'i mut [Recorder<'d>]) -> Self {
        let mut routes: HashMap<_, Vec<_>> = HashMap::new();
        decisions.iter().enumerate().for_each(|(at, decision)| routes.entry(decision.name()).or_default().push(at));
        let outer = |(inner, decision): (usize, &&'d Decision)| {
            let DecisionKind::Inner(reach) = &decision.0.kind else { return None };
            Some((*routes.get(reach.outer.as_str())?.iter().rfind(|outer| **outer < inner)?, reach))
        };
        Self {
            outers: decisions.iter().enumerate().map(outer).collect(),
            has_row: vec![false; decisions.len()],
            rows_without_value: vec![0; decisions.len()],
            is_lacking: vec![false; decisions.len()],
            vocabulary: Vocabulary::new(decisions),
            problems: Problems::new(file),
            notes: Vec::new(),
            recorders,
            routes,
            unused_titles: Vec::new(),
            marks: Marks::default(),
            given: Vec::new(),
            steps: Vec::new(),
        }
    }

    /// The position of the row that looks most like a header, and its score. Failing that, the widest row.
    pub(super) fn find_header(&self, rows: &[Vec<String>]) -> Option<(usize, (usize, usize))> {
        let scored = rows.iter().enumerate().rev().filter_map(|(at, row)| {
            let (score, width) = (self.vocabulary.score(row.iter().map(String::as_str)), width(row));
            (width > 0).then_some((at, score, if score == (0, 0) { width } else { 0 }))
        });
        scored.max_by_key(|(_, score, width)| (*score, *width)).map(|(at, score, _)| (at, score))
    }

    /// Notes the rows above a header that are not empty, since they could be meant as tests.
    pub(super) fn skip_titles(&mut self, rows: &[Vec<String>]) {
        match rows.iter().filter(|row| width(row) > 0).count() {
            0 => {}
            1 => self.notes.push("1 row above the header is taken for a title".to_owned()),
            titles => self.notes.push(format!("{titles} rows above the header are taken for titles")),
        }
    }

    /// The layout of a table's header. Unless rows are routed, it must serve every decision.
    pub(super) fn header(&mut self, spot: Spot, titles: Vec<String>) -> Option<Layout> {
        let layout = self.layout(spot, titles)?;
        let everyone: Vec<usize> = (0..self.vocabulary.decisions.len()).collect();
        (layout.decision.is_some() || self.has_columns(spot, &layout, &everyone)).then_some(layout)
    }

    pub(super) fn layout(&mut self, spot: Spot, titles: Vec<String>) -> Option<Layout> {
        let complain =
            |complaints: Vec<Complaint>| complaints.into_iter().for_each(|it| self.problems.add(spot, None, it));
        let layout = self.vocabulary.layout(titles).map_err(complain).ok()?;
        layout.unused.iter().for_each(|column| self.ignore(&layout.titles[*column]));
        Some(layout)
    }

    /// Notes a column, or a key of JSON, that serves nothing.
    pub(super) fn ignore(&mut self, title: &str) {
        let title = excerpt(title);
        if self.unused_titles.len() <= TITLES_LISTED && !self.unused_titles.contains(&title) {
            self.unused_titles.push(title);
        }
    }

    /// Takes a row that is not empty. An input with no column is left out if `may_lack_columns`.
    pub(super) fn row(&mut self, spot: Spot, layout: &Layout, cells: &[Cell<'_>], may_lack_columns: bool) {
        if let Some(inputs) = self.vocabulary.program_inputs {
            return self.step(spot, layout, cells, inputs);
        }
        let name = layout.name.map(|column| cells[column].shown()).unwrap_or_default();
        let Some(column) = layout.decision else {
            for at in 0..self.recorders.len() {
                let reaches =
                    |(outer, reach): (usize, &Reach)| self.has_row[outer] && self.recorders[outer].reaches(reach);
                self.has_row[at] = self.outers[at].is_none_or(reaches) && self.record(at, spot, layout, cells, &name);
            }
            return;
        };
        let wanted = cells[column].shown();
        let Some(route) = self.route(&wanted) else {
            let names = list(self.vocabulary.decisions.iter().map(|decision| decision.name()));
            let message = if wanted.is_empty() {
                "the row names no decision".to_owned()
            } else {
                format!("no decision is called `{}`", excerpt(&wanted))
            };
            return self.problems.add(spot, Some((column, layout)), (message, format!("the decisions are {names}")));
        };
        if may_lack_columns || self.has_columns(spot, layout, &route) {
            for at in route {
                self.record(at, spot, layout, cells, &name);
            }
        }
    }

    /// The notes, unless something was wrong.
    pub(super) fn finish(mut self) -> Result<Vec<String>, Error> {
        self.marks.judge(&mut self.problems, &mut self.notes);
        if !self.unused_titles.is_empty() {
            self.notes.push(format!("ignored columns: {}", list(self.unused_titles.iter().map(String::as_str))));
        }
        for (decision, rows) in
            self.vocabulary.decisions.iter().zip(self.rows_without_value).filter(|(_, rows)| *rows > 0)
        {
            let name = decision.name();
            self.notes.push(format!("rows that do not count for `{name}`, which has no value in them: {rows}"));
        }
        self.problems.finish().map(|()| self.notes)
    }

    fn route(&self, name: &str) -> Option<smallvec::SmallVec<[usize; 2]>> {
        let route = self.routes.get(name).or_else(|| {
            let mut alike = self.routes.iter().filter(|(each, _)| each.eq_ignore_ascii_case(name));
            alike.next().filter(|_| alike.next().is_none()).map(|(_, route)| route)
        });
        route.map(|route| route[..].into())
    }

    /// Whether each input of these decisions has a column. A lack is reported once.
    pub(super) fn has_columns(&mut self, spot: Spot, layout: &Layout, decisions: &[usize]) -> bool {
        let mut missing: Vec<&str> = Vec::new();
        for &at in decisions {
            let columns = self.vocabulary.decisions[at].variables().iter().zip(&layout.bindings[at].columns);
            let columns = columns.take(self.vocabulary.program_inputs.unwrap_or(usize::MAX));
            let lacks = columns.filter(|(variable, column)| column.is_none() && variable.origin() != Origin::Macro);
            let is_reported = self.is_lacking[at];
            for name in lacks.map(|(variable, _)| variable.name()).take_while(|_| !is_reported) {
                self.is_lacking[at] = true;
                missing.extend((!missing.contains(&name)).then_some(name));
            }
        }
        if !missing.is_empty() {
            let titles = list(layout.titles.iter().map(String::as_str).filter(|title| !title.is_empty()));
            let help = format!("the header needs a column for each input, and has {titles}");
            self.problems.add(spot, None, (format!("there is no column for {}", list(missing.into_iter())), help));
        }
        !decisions.iter().any(|at| self.is_lacking[*at])
    }

    /// Puts the values of a decision's variables into `given`. Returns whether every cell could be read.
    pub(super) fn read_cells(&mut self, at: usize, spot: Spot, layout: &Layout, cells: &[Cell<'_>]) -> bool {
        let (binding, variables) = (&layout.bindings[at], self.vocabulary.decisions[at].variables());
        let mut is_sound = true;
        self.given.clear();
        for (variable, column) in variables.iter().zip(&binding.columns) {
            let Some(column) = column.filter(|_| variable.0.stand_in.is_none()) else {
                self.given.push(variable.0.stand_in);
                continue;
            };
            if variable.0.sort == Sort::Bool
                && let Some(truth) = cells[column].plain_truth()
            {
                self.given.push(Some(Number::Int(truth.into())));
                continue;
            }
            match cells[column].value(variable, self.vocabulary.decisions[at]) {
                Ok(reading) => {
                    if let (Some((Number::Float(_), mark)), Cell::Text(text)) = (reading, cells[column]) {
                        self.marks.see(text, mark, || self.problems.place(spot, Some((column, layout))));
                    }
                    self.given.push(reading.map(|(number, _)| number));
                }
                Err(complaint) => {
                    self.problems.add(spot, Some((column, layout)), complaint);
                    is_sound = false;
                }
            }
        }
        is_sound
    }

    /// Returns whether the decision took the row.
    fn record(&mut self, at: usize, spot: Spot, layout: &Layout, cells: &[Cell<'_>], name: &str) -> bool {
        let (is_sound, binding) = (self.read_cells(at, spot, layout, cells), &layout.bindings[at]);
        let mut expected = None;
        if let Some(column) = binding.expected.filter(|column| !cells[*column].is_left_out()) {
            expected = cells[column].truth();
            if expected.is_none() {
                let message = format!("`{}` is not an outcome", excerpt(&cells[column].shown()));
                let help = "write T or F, or rename the column if it holds something else".to_owned();
                self.problems.add(spot, Some((column, layout)), (message, help));
            }
        }
        let from = Provenance { line: u32::try_from(spot.line).unwrap_or(u32::MAX), name, expected };
        if !is_sound {
            return false;
        }
        let Err(refusal) = self.recorders[at].record(&self.given, from) else { return true };
        // A decision that does read the `let` refuses the row itself.
        let is_aside = self.vocabulary.decisions[at].0.kind != DecisionKind::Stated && layout.decision.is_none();
        if is_aside && refusal.lacks_value && expected.is_none() {
            self.rows_without_value[at] += 1;
        } else {
            let column = refusal.variable.and_then(|variable| binding.columns[variable]).map(|column| (column, layout));
            self.problems.add(spot, column, (refusal.message, refusal.help.unwrap_or_default()));
        }
        false
    }
}

/// The number of cells up to the last one that is not empty.
pub(super) fn width(row: &[String]) -> usize {
    row.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

const TITLES_LISTED: usize = 12;

fn list<'n>(mut names: impl Iterator<Item = &'n str>) -> String {
    let listed: Vec<String> = names.by_ref().take(TITLES_LISTED).map(|name| format!("`{}`", excerpt(name))).collect();
    listed.join(", ") + if names.next().is_some() { " and more" } else { "" }
}
