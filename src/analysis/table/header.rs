//! Matches the titles of a table's header to the inputs of the decisions, and to the columns that have a fixed meaning:
//! the test's name, its decision, its step, its condition vector and its expected outcome.
//!
//! An exact title wins. Otherwise a title is matched *loosely*, without regard to letter case, spaces and underscores,
//! if that fits only one input.

use hashbrown::{HashMap, HashSet};

use super::problem::{Problem, excerpt, problem};
use crate::analysis::measure;
use crate::ir::{Decision, DecisionKind, Origin};

/// The titles of a column of expected outcomes. Only the first that a table has counts.
const EXPECTED: [&str; 6] = ["expected", "expectedoutcome", "expectedresult", "expectedoutput", "outcome", "result"];

/// The titles of a column that names the rows.
const NAME: [&str; 6] = ["test", "testid", "testcase", "testname", "id", "name"];

/// The titles of a column of recorded condition vectors.
const VECTOR: [&str; 3] = ["conditions", "vector", "conditionvector"];

/// The titles of a column that says whether a vector was executed, or how often.
const EXECUTED: [&str; 3] = ["executed", "count", "hits"];

/// The titles of a column that numbers the steps of a program.
#[cfg(feature = "lustre")]
const STEP: [&str; 4] = ["step", "stepno", "cycle", "tick"];

/// A title without regard to letter case, spaces and underscores.
pub(super) fn loose(title: &str) -> String {
    title.chars().filter(|c| !c.is_whitespace() && *c != '_').flat_map(char::to_lowercase).collect()
}

/// Whether this may be the title of a column of condition vectors.
pub(super) fn is_vector_title(title: &str) -> bool {
    VECTOR.contains(&loose(title).as_str())
}

/// How much a row looks like the header. The greater score wins.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct HeaderScore {
    /// The inputs that it names.
    pub inputs: usize,
    /// Its other titles that mean something, such as `expected`.
    reserved: usize,
}

/// The names that a header may hold.
pub(super) struct Vocabulary<'d> {
    pub decisions: Vec<&'d Decision>,
    /// If the rows are the steps of a program, how many of the variables are its inputs. They come first.
    pub program_inputs: Option<usize>,
    inputs: HashSet<&'d str>,
    /// The inputs with each loose name.
    alike: HashMap<String, Vec<&'d str>>,
    /// The macros, by loose name. They are constants and not inputs, so they may not have a column.
    macros: HashMap<String, &'d str>,
}

/// What each column of one header is for. Columns are counted from 0.
#[derive(Debug, Default)]
pub(super) struct Layout {
    pub titles: Vec<String>,
    /// The column that says which decision a row is for.
    pub decision: Option<usize>,
    /// The column that names the tests.
    pub name: Option<usize>,
    /// The column that numbers the steps of a program.
    #[cfg(feature = "lustre")]
    pub step: Option<usize>,
    /// The column of condition vectors, which serves the rows that have no inputs.
    pub vector: Option<usize>,
    /// The column that says whether a vector was executed.
    pub executed: Option<usize>,
    /// One for each decision.
    pub bindings: Vec<Binding>,
    /// The columns that have a title and serve nothing.
    pub unused: Vec<usize>,
}

/// The columns of one decision.
#[derive(Debug)]
pub(super) struct Binding {
    /// The column of each variable. A macro has none.
    pub columns: Vec<Option<usize>>,
    pub expected: Option<usize>,
}

impl<'d> Vocabulary<'d> {
    pub(super) fn new(decisions: Vec<&'d Decision>) -> Self {
        let mut inputs = HashSet::new();
        let mut alike = HashMap::<_, Vec<_>>::new();
        let mut macros = HashMap::new();
        for variable in decisions.iter().flat_map(|decision| decision.variables()) {
            let name = variable.name();
            if variable.origin() == Origin::Macro {
                macros.insert(loose(name), name);
            } else if inputs.insert(name) {
                alike.entry(loose(name)).or_default().push(name);
            }
        }
        Self { decisions, program_inputs: None, inputs, alike, macros }
    }

    /// How much a row with these cells looks like the header.
    pub(super) fn score<'t>(&self, titles: impl Iterator<Item = &'t str>) -> HeaderScore {
        let titles: HashSet<String> = titles.map(loose).collect();
        let own = if self.program_inputs.is_some() { "step" } else { "decision" };
        let is_reserved = |title: &&String| {
            let is_vector = self.program_inputs.is_none() && VECTOR.contains(&title.as_str());
            *title == own || EXPECTED.contains(&title.as_str()) || is_vector
        };
        HeaderScore {
            inputs: titles.iter().filter(|title| self.alike.contains_key(*title)).count(),
            reserved: titles.iter().filter(is_reserved).count(),
        }
    }

    /// Assigns the columns. It fails if two have one meaning, if a macro has one, or if an `expected` column could be
    /// for several decisions.
    pub(super) fn layout(&self, titles: Vec<String>) -> Result<Layout, Vec<Problem>> {
        let mut claims = Claims::new(&titles);
        let mut inputs: HashMap<&str, usize> = HashMap::new();
        for is_exact in [true, false] {
            for (column, title) in titles.iter().enumerate() {
                let name = match self.alike.get(&claims.loose[column]).map(Vec::as_slice) {
                    _ if is_exact => self.inputs.get(title.as_str()).copied(),
                    Some([only]) => Some(*only),
                    _ => None,
                };
                if let Some(name) = name.filter(|name| !inputs.contains_key(name)) {
                    inputs.insert(name, claims.input(column, is_exact));
                }
            }
        }
        let has_steps = self.program_inputs.is_some();
        let decision = if has_steps { None } else { claims.take("decision") };
        #[cfg(feature = "lustre")]
        let step = STEP.iter().filter(|_| has_steps).find_map(|title| claims.take(title));
        let own: Vec<_> = self.decisions.iter().map(|decision| claims.take_decision(decision.name())).collect();
        let expected = EXPECTED.iter().filter(|_| !has_steps).find_map(|title| claims.take(title));
        let name = NAME.iter().find_map(|title| claims.take_first(title));
        let vector = VECTOR.iter().filter(|_| !has_steps).find_map(|title| claims.take_first(title));
        let executed = vector.and_then(|_| EXECUTED.iter().find_map(|title| claims.take_first(title)));

        let Claims { mut problems, is_taken, loose, .. } = claims;
        let unused: Vec<usize> = (0..titles.len()).filter(|at| !is_taken[*at] && !titles[*at].is_empty()).collect();
        for name in unused.iter().chain(&executed).filter_map(|at| self.macros.get(&loose[*at])) {
            let mut problem = measure::of_macro(name);
            problem.message += ", so it cannot have a column";
            problems.push(problem);
        }
        let outermost = self.outermost();
        if let (Some(column), None, Some(first)) = (expected, decision, self.decisions.last())
            && outermost.len() != 1
        {
            let message = format!("it is not clear which decision the column `{}` is for", excerpt(&titles[column]));
            let example = first.name();
            problems.push(
                problem(message)
                    .help(format!("give it a decision's name, such as `{example}`, or add a `decision` column")),
            );
        }
        let bindings = self.decisions.iter().zip(own).enumerate().map(|(at, (each, own))| Binding {
            columns: each.variables().iter().map(|variable| inputs.get(variable.name()).copied()).collect(),
            expected: own.or(expected.filter(|_| decision.is_some() || outermost.contains(&at))),
        });
        let bindings = bindings.collect();
        if problems.is_empty() {
            Ok(Layout {
                titles,
                decision,
                name,
                #[cfg(feature = "lustre")]
                step,
                vector,
                executed,
                bindings,
                unused,
            })
        } else {
            Err(problems)
        }
    }

    /// The decisions that an `expected` column or a vector could be for: not a `let`, nor part of another.
    pub(super) fn outermost(&self) -> Vec<usize> {
        let stated = (0..self.decisions.len()).filter(|at| self.decisions[*at].0.kind == DecisionKind::Stated);
        if self.decisions.len() == 1 { vec![0] } else { stated.collect() }
    }
}

/// Hands out each column once.
struct Claims<'t> {
    titles: &'t [String],
    loose: Vec<String>,
    is_taken: Vec<bool>,
    problems: Vec<Problem>,
}

impl<'t> Claims<'t> {
    fn new(titles: &'t [String]) -> Self {
        let loose = titles.iter().map(|title| loose(title)).collect();
        Self { titles, loose, is_taken: vec![false; titles.len()], problems: Vec::new() }
    }

    /// Claims the column for the input whose title first comes at `first`.
    fn input(&mut self, first: usize, is_exact: bool) -> usize {
        let titles = if is_exact { self.titles } else { &self.loose };
        let mut columns: Vec<usize> = (first..titles.len()).filter(|at| titles[*at] == titles[first]).collect();
        // Our own tables have `decision` and `test` before the inputs and `expected` after, whatever those are called.
        match (titles[first].as_str(), columns.len()) {
            ("decision" | "test" | "step", 2) => drop(columns.remove(0)),
            ("expected", 2) => drop(columns.pop()),
            _ => {}
        }
        self.claim(&columns);
        columns[0]
    }

    /// The unclaimed columns with this loose title.
    fn free(&self, title: &str) -> Vec<usize> {
        (0..self.titles.len()).filter(|at| !self.is_taken[*at] && self.loose[*at] == title).collect()
    }

    fn take(&mut self, title: &str) -> Option<usize> {
        self.claim(&self.free(title))
    }

    fn take_first(&mut self, title: &str) -> Option<usize> {
        self.claim(&[*self.free(title).first()?])
    }

    /// Claims the column that is named after a decision, and so holds its expected outcomes.
    fn take_decision(&mut self, name: &str) -> Option<usize> {
        let title = loose(name);
        let mut columns = self.free(&title);
        if columns.iter().any(|at| self.titles[*at] == name) {
            columns.retain(|at| self.titles[*at] == name);
        }
        let is_reserved = title == "test" || title == "expected";
        if is_reserved || title.is_empty() { None } else { self.claim(&columns) }
    }

    /// Takes these columns, and returns the first. More than one is a problem.
    fn claim(&mut self, columns: &[usize]) -> Option<usize> {
        if let [first, second, ..] = *columns {
            let title = excerpt(&self.titles[first]);
            let message = format!("columns {} and {} are both called `{title}`", letters(first), letters(second));
            self.problems.push(problem(message).help("remove or rename one of them"));
        }
        for at in columns {
            self.is_taken[*at] = true;
        }
        columns.first().copied()
    }
}

/// A column's name in a spreadsheet: A to Z, then AA.
pub(super) fn letters(column: usize) -> String {
    let letter = char::from(b'A' + (column % 26) as u8);
    if column < 26 { letter.to_string() } else { format!("{}{letter}", letters(column / 26 - 1)) }
}
