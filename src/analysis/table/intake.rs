//! Takes the rows of a table from the reader of any format, and hands each to the decisions that it is for.
//!
//! A row goes to every decision, unless a `decision` column *routes* it to those of one name. A row that has a
//! condition vector in place of inputs is for one decision. Problems are collected and reading goes on, so that one run
//! reports many. The rows of a program are only kept, since its steps can be run only once all are there.

use hashbrown::HashMap;

use super::cell::{Cell, Reading};
use super::header::{HeaderScore, Layout, Vocabulary, is_vector_title, loose};
use super::marks::Marks;
use super::problem::{excerpt, problem};
use super::problems::{Problems, RowPosition};
#[cfg(feature = "lustre")]
use super::step_row::StepRow;
use super::vector;
use crate::analysis::measure::{Provenance, Recorder};
use crate::ir::{Decision, DecisionKind, Number, Origin, Reach, Sort};
use crate::support::error::{Error, ErrorKind};

/// The header is sought among this many rows from the top.
pub(super) const HEADER_WITHIN: usize = 100;

pub(super) struct Intake<'i, 'd> {
    /// The decisions, and the titles that their columns may have.
    pub vocabulary: Vocabulary<'d>,
    pub problems: Problems,
    pub notes: Vec<String>,
    /// One for each decision, to measure the rows that it gets. There are none for a program.
    recorders: &'i mut [Recorder<'d>],
    /// For each name, the recorders of the decisions that have it.
    routes: HashMap<&'d str, Vec<usize>>,
    /// For each decision that lies inside a condition of another that is measured: that one's position, and when it
    /// evaluates this one.
    outers: Vec<Option<(usize, &'d Reach)>>,
    /// For each decision, whether it has taken the current row.
    has_row: Vec<bool>,
    /// For each decision that is a `let` or a part of another, how many rows leave it with no value.
    rows_without_value: Vec<usize>,
    /// For each decision, whether it has been reported to lack a column.
    is_lacking: Vec<bool>,
    unused_titles: Vec<String>,
    /// What the floats so far say about the file's decimal mark.
    pub marks: Marks,
    /// The values of one decision's variables in the current row.
    given: Vec<Option<Number>>,
    /// The condition vector of the current row.
    vector: Vec<Option<bool>>,
    /// How many vectors the file lists as not executed.
    not_executed: usize,
    /// Whether a row with inputs has had a vector too.
    has_idle_vector: bool,
    /// The rows of a program, which can be run only once all are there.
    #[cfg(feature = "lustre")]
    pub steps: Vec<StepRow>,
}

impl<'i, 'd> Intake<'i, 'd> {
    pub(super) fn new(file: &str, recorders: &'i mut [Recorder<'d>]) -> Self {
        Self::with(file, recorders.iter().map(Recorder::decision).collect(), recorders)
    }

    /// An intake for the steps of a program. `heading` is a decision that only lists its variables, of which the first
    /// `inputs` are its inputs.
    #[cfg(feature = "lustre")]
    pub(super) fn of_steps(file: &str, heading: &'d Decision, inputs: usize) -> Self {
        let mut intake = Self::with(file, vec![heading], &mut []);
        intake.vocabulary.program_inputs = Some(inputs);
        intake
    }

    fn with(file: &str, decisions: Vec<&'d Decision>, recorders: &'i mut [Recorder<'d>]) -> Self {
        let mut routes: HashMap<_, Vec<_>> = HashMap::new();
        for (at, decision) in decisions.iter().enumerate() {
            routes.entry(decision.name()).or_default().push(at);
        }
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
            vector: Vec::new(),
            not_executed: 0,
            has_idle_vector: false,
            #[cfg(feature = "lustre")]
            steps: Vec::new(),
        }
    }

    /// The position of the row that looks most like a header, and its score. Failing that, the widest row.
    pub(super) fn find_header(&self, rows: &[Vec<String>]) -> Option<(usize, HeaderScore)> {
        let vectors_from = rows.iter().position(|row| row.iter().any(|title| is_vector_title(title)));
        let scored = rows.iter().enumerate().rev().filter_map(|(at, row)| {
            // A header of vectors names no input, so an outcome `F` below it must not pass for an input `f`.
            let is_below = vectors_from.is_some_and(|header| header < at) && self.vocabulary.program_inputs.is_none();
            let titles = row.iter().map(String::as_str);
            let score =
                self.vocabulary.score(titles.filter(|it| !is_below || Cell::Text(&loose(it)).truth().is_none()));
            let width = width(row);
            (width > 0).then_some((at, score, if score == HeaderScore::default() { width } else { 0 }))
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

    /// The layout of a table's header. Unless rows are routed or may be vectors, it must serve every decision.
    pub(super) fn header(&mut self, position: RowPosition, titles: Vec<String>) -> Option<Layout> {
        let layout = self.layout(position, titles)?;
        let everyone: Vec<usize> = (0..self.vocabulary.decisions.len()).collect();
        (layout.decision.or(layout.vector).is_some() || self.has_columns(position, &layout, &everyone))
            .then_some(layout)
    }

    /// The layout of these titles, whether or not each input has a column. The titles that serve nothing are noted.
    pub(super) fn layout(&mut self, position: RowPosition, titles: Vec<String>) -> Option<Layout> {
        match self.vocabulary.layout(titles) {
            Ok(layout) => {
                for column in &layout.unused {
                    self.ignore(&layout.titles[*column]);
                }
                Some(layout)
            }
            Err(problems) => {
                for problem in problems {
                    self.problems.add(position, None, problem);
                }
                None
            }
        }
    }

    /// Notes a column, or a key of JSON, that serves nothing.
    pub(super) fn ignore(&mut self, title: &str) {
        let title = excerpt(title);
        if self.unused_titles.len() <= TITLES_LISTED && !self.unused_titles.contains(&title) {
            self.unused_titles.push(title);
        }
    }

    /// Takes a row that is not empty. An input with no column is left out if `may_lack_columns`.
    pub(super) fn row(&mut self, position: RowPosition, layout: &Layout, cells: &[Cell<'_>], may_lack_columns: bool) {
        #[cfg(feature = "lustre")]
        if let Some(inputs) = self.vocabulary.program_inputs {
            return self.step(position, layout, cells, inputs);
        }
        let name = layout.name.map(|column| cells[column].shown()).unwrap_or_default();
        let vector = layout.vector.filter(|column| cells[*column] != Cell::EMPTY);
        let Some(column) = layout.decision else {
            if layout.vector.is_some() {
                let everyone: Vec<usize> = (0..self.recorders.len()).collect();
                if let Some(column) = vector.filter(|_| self.lacks_inputs(layout, cells, &everyone)) {
                    return self.unrouted_vector(position, layout, cells, column, &name);
                }
                if !may_lack_columns && !self.has_columns(position, layout, &everyone) {
                    return;
                }
            }
            for at in 0..self.recorders.len() {
                let reaches =
                    |(outer, reach): (usize, &Reach)| self.has_row[outer] && self.recorders[outer].reaches(reach);
                self.has_row[at] =
                    self.outers[at].is_none_or(reaches) && self.record(at, position, layout, cells, &name);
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
            return self.problems.add(
                position,
                Some((column, layout)),
                problem(message).help(format!("the decisions are {names}")),
            );
        };
        if let Some(column) = vector.filter(|_| self.lacks_inputs(layout, cells, &route)) {
            for at in route {
                self.record_vector(at, position, layout, cells, column, &name);
            }
        } else if may_lack_columns || self.has_columns(position, layout, &route) {
            for at in route {
                self.record(at, position, layout, cells, &name);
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
        if self.not_executed > 0 {
            self.notes.push(format!("ignored vectors that were not executed: {}", self.not_executed));
        }
        for recorder in self.recorders.iter().filter(|recorder| recorder.unsettled > 0) {
            let (name, rows) = (recorder.decision().name(), recorder.unsettled);
            self.notes
                .push(format!("vectors that cover nothing of `{name}`, as no input is known to give them: {rows}"));
        }
        self.problems.finish().map(|()| self.notes)
    }

    /// The decisions with this name, or with the only name that differs from it just in letter case.
    fn route(&self, name: &str) -> Option<smallvec::SmallVec<[usize; 2]>> {
        let route = self.routes.get(name).or_else(|| {
            let mut alike = self.routes.iter().filter(|(each, _)| each.eq_ignore_ascii_case(name));
            alike.next().filter(|_| alike.next().is_none()).map(|(_, route)| route)
        });
        route.map(|route| route[..].into())
    }

    /// Whether each input of these decisions has a column. A lack is reported once.
    fn has_columns(&mut self, position: RowPosition, layout: &Layout, decisions: &[usize]) -> bool {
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
            let help = match layout.vector {
                Some(_) => "give each row either a condition vector and no inputs, or all its inputs".to_owned(),
                None => format!("the header needs a column for each input, and has {titles}"),
            };
            let message = format!("there is no column for {}", list(missing.into_iter()));
            self.problems.add(position, None, problem(message).help(help));
        }
        !decisions.iter().any(|at| self.is_lacking[*at])
    }

    /// Puts the values of a decision's variables into `given`. Returns whether every cell could be read.
    fn read_cells(&mut self, at: usize, position: RowPosition, layout: &Layout, cells: &[Cell<'_>]) -> bool {
        let binding = &layout.bindings[at];
        let variables = self.vocabulary.decisions[at].variables();
        let mut is_sound = true;
        self.given.clear();
        for (variable, column) in variables.iter().zip(&binding.columns) {
            // Only a macro has a stand-in, which is its value in every row.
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
                    if let (Some(Reading { number: Number::Float(_), mark }), Cell::Text(text)) =
                        (reading, cells[column])
                    {
                        self.marks.see(text, mark, || self.problems.place(position, Some((column, layout))));
                    }
                    self.given.push(reading.map(|it| it.number));
                }
                Err(flaw) => {
                    self.problems.add(position, Some((column, layout)), cells[column].explain(flaw, variable));
                    is_sound = false;
                }
            }
        }
        is_sound
    }

    /// Keeps a row as one step of a program, whose first `inputs` variables are its inputs.
    #[cfg(feature = "lustre")]
    fn step(&mut self, position: RowPosition, layout: &Layout, cells: &[Cell<'_>], inputs: usize) {
        if !self.has_columns(position, layout, &[0]) || !self.read_cells(0, position, layout, cells) {
            return;
        }
        let variables = self.vocabulary.decisions[0].variables();
        if let Some(at) = self.given[..inputs].iter().position(Option::is_none) {
            let column = layout.bindings[0].columns[at].map(|column| (column, layout));
            let message = format!("`{}` has no value", variables[at].name());
            return self.problems.add(position, column, problem(message).help("give each input in each step"));
        }
        let mut step = None;
        if let Some(column) = layout.step {
            step = cells[column].shown().parse().ok().or_else(|| cells[column].integer().ok());
            if step.is_none() {
                let message = format!("`{}` is not the number of a step", excerpt(&cells[column].shown()));
                return self.problems.add(
                    position,
                    Some((column, layout)),
                    problem(message).help("count from 1, or from 0"),
                );
            }
        }
        let others =
            self.given.iter().enumerate().skip(inputs).filter_map(|(at, value)| Some((at, (*value)?))).collect();
        let test = layout.name.map(|column| cells[column].shown().into_owned()).unwrap_or_default();
        let inputs = self.given[..inputs].iter().flatten().copied().collect();
        self.steps.push(StepRow { position, test, is_first: false, step, inputs, others });
    }

    /// Whether the row has a value for no input of these decisions, although they have some. Inputs say more than a
    /// vector does, so the vector of a row that has any is noted as unused.
    fn lacks_inputs(&mut self, layout: &Layout, cells: &[Cell<'_>], decisions: &[usize]) -> bool {
        let mut columns = decisions.iter().flat_map(|at| layout.bindings[*at].columns.iter().flatten());
        let lacks = decisions.iter().any(|at| !layout.bindings[*at].columns.is_empty())
            && columns.all(|column| matches!(cells[*column], Cell::Text("" | "-")));
        if !lacks && !std::mem::replace(&mut self.has_idle_vector, true) {
            layout.vector.iter().chain(&layout.executed).for_each(|column| self.ignore(&layout.titles[*column]));
        }
        lacks
    }

    /// Gives a vector that names no decision to the only one that it can be for.
    fn unrouted_vector(
        &mut self,
        position: RowPosition,
        layout: &Layout,
        cells: &[Cell<'_>],
        column: usize,
        name: &str,
    ) {
        match self.vocabulary.outermost()[..] {
            [only] => self.record_vector(only, position, layout, cells, column, name),
            _ => {
                let message = "it is not clear which decision the condition vectors are for";
                self.problems.fail(problem(message).help("add a `decision` column"));
            }
        }
    }

    /// Gives the vector in this column to the recorder of the decision at position `at`.
    fn record_vector(
        &mut self,
        at: usize,
        position: RowPosition,
        layout: &Layout,
        cells: &[Cell<'_>],
        column: usize,
        name: &str,
    ) {
        if let Some(column) = layout.executed {
            match vector::was_executed(cells[column]) {
                Some(true) => {}
                Some(false) => return self.not_executed += 1,
                None => {
                    let message = format!("`{}` does not say whether it was executed", excerpt(&cells[column].shown()));
                    let help = "write T, F or a count, or rename the column if it holds something else";
                    return self.problems.add(position, Some((column, layout)), problem(message).help(help));
                }
            }
        }
        let from = self.provenance(at, position, layout, cells, name);
        let recorded = vector::read(cells[column], &mut self.vector).and_then(|()| {
            self.recorders[at].record_vector(&self.vector, from).map_err(|error| {
                let refusal = problem(error.diagnostics()[0].message());
                if error.diagnostics()[0].kind() == ErrorKind::Usage { refusal.help(vector::FORM) } else { refusal }
            })
        });
        if let Err(refusal) = recorded {
            self.problems.add(position, Some((column, layout)), refusal);
        }
    }

    /// Where the row stands, and the outcome that it expects of the decision at position `at`.
    fn provenance<'n>(
        &mut self,
        at: usize,
        position: RowPosition,
        layout: &Layout,
        cells: &[Cell<'_>],
        name: &'n str,
    ) -> Provenance<'n> {
        let mut expected = None;
        if let Some(column) = layout.bindings[at].expected.filter(|column| !cells[*column].is_left_out()) {
            expected = cells[column].truth();
            if expected.is_none() {
                let message = format!("`{}` is not an outcome", excerpt(&cells[column].shown()));
                let help = "write T or F, or rename the column if it holds something else";
                self.problems.add(position, Some((column, layout)), problem(message).help(help));
            }
        }
        Provenance { line: u32::try_from(position.line).unwrap_or(u32::MAX), name, expected }
    }

    /// Gives the row to the recorder of the decision at position `at`, and returns whether that took it.
    fn record(&mut self, at: usize, position: RowPosition, layout: &Layout, cells: &[Cell<'_>], name: &str) -> bool {
        let is_sound = self.read_cells(at, position, layout, cells);
        let binding = &layout.bindings[at];
        let from = self.provenance(at, position, layout, cells, name);
        if !is_sound {
            return false;
        }
        let Err(refusal) = self.recorders[at].record(&self.given, from) else { return true };
        // A `let` may have no value in a row that never reads it. If a decision does read it, that decision refuses the
        // row.
        let is_aside = self.vocabulary.decisions[at].0.kind != DecisionKind::Stated && layout.decision.is_none();
        if is_aside && refusal.lacks_value && from.expected.is_none() {
            self.rows_without_value[at] += 1;
        } else {
            let column = refusal.variable.and_then(|variable| binding.columns[variable]).map(|column| (column, layout));
            self.problems.add(position, column, refusal.diagnostic);
        }
        false
    }
}

/// The number of cells up to the last one that is not empty.
pub(super) fn width(row: &[String]) -> usize {
    row.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

const TITLES_LISTED: usize = 12;

/// The first few names, each in backticks.
fn list<'n>(mut names: impl Iterator<Item = &'n str>) -> String {
    let listed: Vec<String> = names.by_ref().take(TITLES_LISTED).map(|name| format!("`{}`", excerpt(name))).collect();
    listed.join(", ") + if names.next().is_some() { " and more" } else { "" }
}
