//! What a compiler's coverage report leaves open: which gaps no test can close, and calls that close the others.
//!
//! `read` gives a tool's records, `assign` finds each record's decision and turns it into evidence about the conditions
//! as we count them, and `judge` gives the verdicts.

mod assign;
mod close;
mod files;
mod judge;
mod labels;
mod read;

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use hashbrown::HashSet;

use self::files::Files;
pub(crate) use self::files::Listing;
pub use self::judge::Gaps;
#[cfg(feature = "report")]
pub(crate) use self::judge::{Closing, DecisionGaps};
#[cfg(feature = "report")]
pub(crate) use self::labels::CaseGap;
use self::labels::Jump;
use self::read::FunctionRecords;
use super::{Function, TranslationUnit};
use crate::analysis::measure::Coverage;
use crate::criteria::Criterion;
use crate::frontend::c::run::Site;
use crate::frontend::c::text::normal;
use crate::support::error::{Error, ErrorKind};

/// clang 18 makes no record of a decision with more conditions.
const MOST_IN_CLANG_18: usize = 6;

/// Reports of `llvm-cov export` (LLVM 18 to 22), or of `gcov --json-format` (gcc 14 and later), merged.
///
/// ```
/// use mcdc::c::{CoverageData, SourceFile};
/// use mcdc::Options;
///
/// let mut data = CoverageData::new();
/// let report = "tests/data/brake/llvm-cov.json";
/// data.read(report, &std::fs::read(report)?)?;
/// let units: Vec<_> = data.sources()?.iter().map(|path| SourceFile::new(path).parse()).collect::<Result<_, _>>()?;
///
/// let matching = data.assign(&units)?;
/// let pads = matching.functions().iter().find(|it| it.function().name() == "pad_needs_service").unwrap();
/// let coverage = pads.gaps(&Options::new()).coverage();
/// assert_eq!((coverage.covered(), coverage.infeasible()), (2, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct CoverageData {
    tool: Option<Tool>,
    reports: Vec<String>,
    notes: Vec<String>,
    files: Files,
    functions: Vec<FunctionRecords>,
    wanted: Vec<String>,
    chosen: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Llvm,
    Gcov,
}

/// The records of some coverage reports, each with its decision or with the reason why it has none.
#[derive(Debug)]
pub struct Matching {
    pub(crate) tool: Tool,
    pub(crate) reports: Vec<String>,
    notes: Vec<String>,
    functions: Vec<Recorded>,
    unmatched: Vec<Unmatched>,
}

/// A function, with what a coverage tool recorded of its decisions.
#[derive(Debug)]
pub struct Recorded {
    tool: Tool,
    listing: Listing,
    /// One for each way of compiling the function that fits the records. Nearly always there is just one.
    builds: Vec<Observation>,
}

/// What the records show of a function.
#[derive(Debug)]
struct Observation {
    function: Function,
    /// For each decision, if it was measured.
    evidence: Vec<Option<Evidence>>,
    /// For each label of its switches.
    jumps: Vec<Jump>,
    /// A line at which the report shows that other code was compiled than was read.
    differs_at: Option<usize>,
}

/// What a decision's coverage is known from. The later are the better.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Basis {
    Nothing,
    /// The counts of its conditions, as the tool has made no record of the decision.
    Counts,
    /// The tool's own verdicts.
    #[default]
    Record,
    /// The vectors that the tool has recorded.
    Vectors,
}

/// A record for which no decision was found. It displays as `file:line:column: …`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unmatched {
    pub(crate) file: String,
    pub(crate) line: usize,
    pub(crate) column: Option<usize>,
    pub(crate) function: String,
    pub(crate) reason: String,
    /// How many obligations the tool counts for it, and how many of those as covered.
    pub(crate) obligations: usize,
    pub(crate) covered: usize,
    is_stale: bool,
}

/// What was recorded of one decision. A pair of flags is for a condition being false, and true.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Evidence {
    basis: Basis,
    /// Vectors that were certainly executed.
    vectors: Vec<Vec<Option<bool>>>,
    /// Others may have been too.
    is_partial: bool,
    /// What the tool calls covered, where there are no vectors to check that.
    credited: Vec<[bool; 2]>,
    /// The same, where gcc may have negated the decision and so swapped the two flags.
    unoriented: Vec<[bool; 2]>,
    /// The pairs that it calls covered, where there are.
    claimed: Vec<bool>,
    /// The values with which its counts say that each condition was evaluated.
    counted: Vec<[bool; 2]>,
}

impl CoverageData {
    /// No reports yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Seeks the sources in this folder, for reports that were made elsewhere. A file is found by the longest end of its
    /// path that exists there.
    #[must_use]
    pub fn source_root(mut self, folder: impl Into<PathBuf>) -> Self {
        self.files.root = Some(folder.into());
        self
    }

    /// Keeps only the records of this function, and of any others that are named so.
    #[must_use]
    pub fn function(mut self, name: impl Into<String>) -> Self {
        self.wanted.push(name.into());
        self
    }

    /// Keeps only the records of this C file with its headers, and of any others that are named so.
    #[must_use]
    pub fn file(mut self, path: impl Into<PathBuf>) -> Self {
        self.chosen.push(path.into());
        self
    }

    /// Adds a report, plain or gzipped. `path` is where the bytes came from; sources are also sought beside it.
    ///
    /// # Errors
    ///
    /// It is no such report, is cut short, has a format version that is not known, or is the other tool's.
    pub fn read(&mut self, path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), Error> {
        let path = path.as_ref();
        let (tool, functions) = read::report(path, bytes, self.tool, &mut self.files, &mut self.notes)?;
        self.tool = Some(tool);
        self.reports.push(path.display().to_string());
        self.functions.extend(functions);
        Ok(())
    }

    /// The C files that were compiled, as far as they are found. A header is among those only if no C file is. If files
    /// were [chosen](Self::file), it is those, with the C files that include them.
    ///
    /// # Errors
    ///
    /// No report has been read.
    pub fn sources(&self) -> Result<Vec<PathBuf>, Error> {
        self.tool()?;
        let with_extension = |extension: &str, is_wanted: &dyn Fn(&FunctionRecords) -> bool| {
            // llvm-cov gives only the name of the file that was compiled. Its path comes with its own functions.
            let name = |file: usize| Path::new(self.files.written_name(file)).file_name();
            let units: HashSet<_> =
                self.functions.iter().filter(|it| is_wanted(it)).filter_map(|it| name(it.unit?)).collect();
            let is_unit = |file: &usize| name(*file).is_some_and(|it| units.contains(it));
            let files = self.functions.iter().flat_map(|it| {
                [Some(it.file).filter(|file| is_wanted(it) || is_unit(file)), it.unit.filter(|_| is_wanted(it))]
            });
            let paths = files.flatten().filter_map(|at| self.files.path(at));
            let paths: BTreeSet<&Path> =
                paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect();
            paths.into_iter().map(Path::to_owned).collect::<Vec<_>>()
        };
        if self.chosen.is_empty() {
            let sources = with_extension("c", &|it| !it.is_left_out);
            return Ok(if sources.is_empty() { with_extension("h", &|it| !it.is_left_out) } else { sources });
        }
        let chosen: Vec<PathBuf> = self.chosen.iter().map(|path| normal(path)).collect();
        let is_chosen = |path: &Path| chosen.iter().any(|it| it == path);
        let includers = with_extension("c", &|it| self.files.path(it.file).is_some_and(is_chosen));
        Ok(self.chosen.iter().cloned().chain(includers.into_iter().filter(|it| !is_chosen(it))).collect())
    }

    /// Every file that the reports name and that is found, whether or not it is judged.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.paths()
    }

    fn tool(&self) -> Result<Tool, Error> {
        self.tool.ok_or_else(|| Error::usage("no coverage report has been read"))
    }

    fn wants(&self, function: &str) -> bool {
        self.wanted.is_empty() || self.wanted.iter().any(|it| it == function)
    }

    /// Finds the decision of each record in these files, which are the [`sources`](Self::sources) once parsed.
    ///
    /// # Errors
    ///
    /// The reports have no MC/DC data, although the sources have a decision that would give some. The help names the
    /// flags that are needed.
    pub fn assign(&self, units: &[TranslationUnit]) -> Result<Matching, Error> {
        let tool = self.tool()?;
        let (functions, unmatched) = assign::all(tool, self, units);
        let has_data = self.functions.iter().any(|function| function.records.iter().any(read::Record::is_mcdc));
        let is_empty = functions.is_empty() && unmatched.is_empty();
        if !has_data && (is_empty || functions.iter().any(|it| it.builds[0].lacks_a_record(tool))) {
            return Err(self.no_data(tool));
        }
        Ok(Matching { tool, reports: self.reports.clone(), notes: self.notes.clone(), functions, unmatched })
    }

    fn no_data(&self, tool: Tool) -> Error {
        let help = match tool {
            Tool::Llvm => "compile with `-fcoverage-mcdc` as well as `-fcoverage-mapping`; that needs clang 18",
            Tool::Gcov => "compile with `-fcondition-coverage`, and run `gcov --conditions`; that needs gcc 14",
        };
        let subject = match &self.reports[..] {
            [only] => format!("{only} has"),
            _ => "the reports have".to_owned(),
        };
        Error::new(ErrorKind::Empty, format!("{subject} no MC/DC data"), Some(help))
    }
}

impl Observation {
    /// In a report with no MC/DC record, whether a decision would have one had the tool been asked for them.
    fn lacks_a_record(&self, tool: Tool) -> bool {
        let sites = &self.function.parts().model.sites;
        let joined = || sites.iter().enumerate().filter(|(_, site)| site.leaves.len() > 1);
        // clang skips a decision that is nested in another or has one in it, and some versions skip more.
        let is_plain = |(at, site): &(usize, &Site)| {
            let overlaps =
                |other: &Site| other.range.contains(site.range.first) || site.range.contains(other.range.first);
            let has_negated_group = site.leaves.iter().any(|leaf| leaf.is_negated != leaf.is_inverted);
            self.evidence[*at].is_some()
                && site.leaves.len() <= MOST_IN_CLANG_18
                && !has_negated_group
                && joined().all(|(other, it)| other == *at || !overlaps(it))
        };
        match tool {
            Tool::Llvm => joined().any(|it| is_plain(&it)),
            Tool::Gcov => !sites.is_empty(),
        }
    }
}

impl Tool {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Llvm => "llvm-cov",
            Self::Gcov => "gcov",
        }
    }

    pub(crate) fn criterion(self) -> Criterion {
        match self {
            Self::Llvm => Criterion::UniqueCause,
            Self::Gcov => Criterion::Masking,
        }
    }
}

impl Matching {
    /// Remarks on how the reports were read.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The functions of the reports' files that have decisions or switches, by file and line.
    pub fn functions(&self) -> &[Recorded] {
        &self.functions
    }

    /// The other records, by file and line.
    pub fn unmatched(&self) -> &[Unmatched] {
        &self.unmatched
    }

    /// Whether any record has found its decision.
    pub fn has_matches(&self) -> bool {
        let mut builds = self.functions.iter().flat_map(|it| &it.builds);
        builds.any(|it| it.evidence.iter().any(Option::is_some) || it.jumps.iter().any(|it| *it != Jump::Unmeasured))
    }
}

impl Recorded {
    /// The function.
    pub fn function(&self) -> &Function {
        &self.builds[0].function
    }
}

impl Unmatched {
    /// One that is about a whole function or a part of one, and not about a record.
    fn whole(file: String, function: &str, line: usize, reason: String, obligations: usize) -> Self {
        let function = function.to_owned();
        Self { file, line, column: None, function, reason, obligations, covered: 0, is_stale: false }
    }

    /// The name of the function that it is in.
    pub fn function(&self) -> &str {
        &self.function
    }

    /// Whether the source is not the one that was compiled, or was preprocessed in another way.
    pub fn is_stale(&self) -> bool {
        self.is_stale
    }

    /// Its obligations as the coverage tool counts them. Those that are not covered are unknown.
    pub fn coverage(&self) -> Coverage {
        Coverage::unjudged(self.covered, self.obligations)
    }
}

impl fmt::Display for Unmatched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let column = self.column.map(|column| format!(":{column}")).unwrap_or_default();
        write!(f, "{}:{}{column}: {}", self.file, self.line, self.reason)
    }
}

impl Evidence {
    fn new(conditions: usize) -> Self {
        let none = vec![[false; 2]; conditions];
        let claimed = vec![false; conditions];
        Self { credited: none.clone(), unoriented: none.clone(), claimed, counted: none, ..Self::default() }
    }

    /// Adds what another run, or another copy of the function, has shown.
    fn absorb(&mut self, other: Self) {
        self.vectors.extend(other.vectors);
        self.is_partial |= other.is_partial;
        self.basis = self.basis.max(other.basis);
        self.vectors.sort();
        self.vectors.dedup();
        let ours = [
            self.credited.as_flattened_mut(),
            self.unoriented.as_flattened_mut(),
            self.counted.as_flattened_mut(),
            &mut self.claimed,
        ];
        let theirs = [
            other.credited.as_flattened(),
            other.unoriented.as_flattened(),
            other.counted.as_flattened(),
            &other.claimed,
        ];
        for (ours, theirs) in ours.into_iter().flatten().zip(theirs.into_iter().flatten()) {
            *ours |= theirs;
        }
    }
}
