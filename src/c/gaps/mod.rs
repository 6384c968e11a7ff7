//! What a compiler's coverage report leaves open: which gaps no test can close, and calls that close the others.
//!
//! `read` gives a tool's records, `assign` finds each record's decision and turns it into evidence about the conditions
//! as we count them, and `judge` gives the verdicts.

mod assign;
mod close;
mod files;
mod judge;
mod read;

use std::fmt;
use std::path::{Path, PathBuf};

use self::files::Files;
pub(crate) use self::files::Listing;
pub use self::judge::Gaps;
#[cfg(feature = "report")]
pub(crate) use self::judge::{Closing, DecisionGaps};
use self::read::FunctionRecords;
use super::{Function, TranslationUnit};
use crate::criteria::Criterion;
use crate::error::{Error, ErrorKind};
use crate::measure::Coverage;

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
    functions: Vec<Recorded>,
    unmatched: Vec<Unmatched>,
}

/// A function, with what a coverage tool recorded of its decisions.
#[derive(Debug)]
pub struct Recorded {
    function: Function,
    tool: Tool,
    listing: Listing,
    /// For each decision, if it was measured.
    evidence: Vec<Option<Evidence>>,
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
    /// Vectors that were certainly executed.
    vectors: Vec<Vec<Option<bool>>>,
    /// Others may have been too.
    is_partial: bool,
    /// What the tool calls covered, where there are no vectors to check that.
    credited: Vec<[bool; 2]>,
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
        let (tool, functions) = read::report(path, bytes, self.tool, &mut self.files)?;
        self.tool = Some(tool);
        self.reports.push(path.display().to_string());
        self.functions.extend(functions);
        Ok(())
    }

    /// The files that were [chosen](Self::file), or else the C files that were compiled, as far as they are found. A
    /// header is among those only if no C file is.
    ///
    /// # Errors
    ///
    /// The reports have no MC/DC data. The help names the flags that give it.
    pub fn sources(&self) -> Result<Vec<PathBuf>, Error> {
        self.check()?;
        if !self.chosen.is_empty() {
            return Ok(self.chosen.clone());
        }
        let found = |is_wanted: &dyn Fn(&Path) -> bool| {
            let mut paths: Vec<PathBuf> = Vec::new();
            let files = self.functions.iter().flat_map(|it| [it.file].into_iter().chain(it.unit));
            paths.extend(files.filter_map(|at| self.files.path(at)).filter(|it| is_wanted(it)).map(Path::to_owned));
            paths.sort();
            paths.dedup();
            paths
        };
        let with = |extension: &str| found(&|path| path.extension().is_some_and(|it| it == extension));
        Ok(Some(with("c")).filter(|it| !it.is_empty()).unwrap_or_else(|| with("h")))
    }

    /// Every file that the reports name and that is found, whether or not it is judged.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.paths()
    }

    fn check(&self) -> Result<(), Error> {
        if self.functions.iter().any(|function| function.records.iter().any(read::Record::is_mcdc)) {
            return Ok(());
        }
        let help = match self.tool {
            Some(Tool::Llvm) => "compile with `-fcoverage-mcdc` as well as `-fcoverage-mapping`; that needs clang 18",
            Some(Tool::Gcov) => "compile with `-fcondition-coverage`, and run `gcov --conditions`; that needs gcc 14",
            None => return Err(Error::usage("no coverage report has been read")),
        };
        let subject = match &self.reports[..] {
            [only] => format!("{only} has"),
            _ => "the reports have".to_owned(),
        };
        Err(Error::new(ErrorKind::Empty, format!("{subject} no MC/DC data"), Some(help)))
    }

    /// Finds the decision of each record in these files, which are the [`sources`](Self::sources) once parsed.
    ///
    /// # Errors
    ///
    /// As for [`sources`](Self::sources).
    pub fn assign(&self, units: &[TranslationUnit]) -> Result<Matching, Error> {
        self.check()?;
        let tool = self.tool.expect("records come from a report");
        let (functions, unmatched) = assign::all(tool, self, units);
        Ok(Matching { tool, reports: self.reports.clone(), functions, unmatched })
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
    /// The functions that were measured and have decisions, by file and line.
    pub fn functions(&self) -> &[Recorded] {
        &self.functions
    }

    /// The other records, by file and line.
    pub fn unmatched(&self) -> &[Unmatched] {
        &self.unmatched
    }

    /// Whether any record has found its decision.
    pub fn has_matches(&self) -> bool {
        self.functions.iter().any(|it| it.evidence.iter().any(Option::is_some))
    }
}

impl Recorded {
    /// The function.
    pub fn function(&self) -> &Function {
        &self.function
    }
}

impl Unmatched {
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
        Self { credited: none.clone(), claimed: vec![false; conditions], counted: none, ..Self::default() }
    }

    /// Adds what another run, or another copy of the function, has shown.
    fn absorb(&mut self, other: Self) {
        self.vectors.extend(other.vectors);
        self.is_partial |= other.is_partial;
        self.vectors.sort();
        self.vectors.dedup();
        let ours = [self.credited.as_flattened_mut(), self.counted.as_flattened_mut(), &mut self.claimed];
        let theirs = [other.credited.as_flattened(), other.counted.as_flattened(), &other.claimed];
        for (ours, theirs) in ours.into_iter().flatten().zip(theirs.into_iter().flatten()) {
            *ours |= theirs;
        }
    }
}
