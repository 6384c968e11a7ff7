//! Functions from C files: their decisions, each with what must hold for control to reach it. It needs the feature `c`.
//!
//! A [`SourceFile`] gives the [`Function`]s to analyse. [`CoverageData`] reads a compiler's coverage report, and leads to
//! the [`Gaps`] of each function.

// `preprocess` gives tokens, `parse` a syntax tree with resolved names, `run` terms for the conditions and the paths,
// and `slice` an ordinary `Decision` for each. So the engine for single decisions gives the verdicts.

mod analysis;
mod ast;
mod build;
mod function;
mod gaps;
mod input;
mod library;
mod mutants;
mod mutation;
mod parse;
mod preprocess;
mod probe;
mod replay;
mod run;
#[cfg(feature = "report")]
mod signature;
mod slice;
mod suite;
mod test;
mod text;
mod tokens;
mod types;
mod variants;

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

pub use self::analysis::{DecisionAnalysis, FunctionAnalysis};
use self::build::Compiler;
pub use self::function::{DecisionSite, Function, Operand};
#[cfg(feature = "report")]
pub(crate) use self::gaps::{Basis, CaseGap, Closing, DecisionGaps, Listing};
pub use self::gaps::{CoverageData, Gaps, Matching, Recorded, Unmatched};
pub use self::input::{Input, Role};
pub use self::mutation::{FunctionMutant, FunctionMutation};
use self::preprocess::Preprocessed;
pub use self::replay::Ending;
pub use self::test::TestCall;
use self::text::Range;
pub use self::text::Span;
#[cfg(feature = "report")]
pub(crate) use self::text::normal;
use crate::ir::{DataModel, Floats, Semantics};
use crate::support::error::Error;

/// Enough for [`C_NESTING`](crate::limits::C_NESTING) levels without optimisation. Only what is used is ever mapped.
const LARGE_STACK: usize = 128 << 20;

/// A C file, and how it is compiled. Unlike the rest of the library, this reads files and runs the compiler.
///
/// ```
/// use mcdc::c::SourceFile;
/// use mcdc::{Options, Status};
///
/// # let folder = tempfile::tempdir()?;
/// # let file = folder.path().join("pad.c");
/// std::fs::write(&file, "int worn(int mm) { if (mm < LIMIT) return 0; return mm > 5 || mm == 99; }")?;
/// let unit = SourceFile::new(&file).define("LIMIT=10").parse()?;
/// let analysis = unit.functions()[0].analyze(&Options::new())?;
///
/// let impossible = analysis.obligations().find(|it| it.status() == Status::Infeasible).unwrap();
/// assert!(impossible.reason().unwrap().text().ends_with("given `mm < LIMIT` being false at line 1"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct SourceFile {
    file: PathBuf,
    /// Where the compiler runs.
    directory: Option<PathBuf>,
    compiler: Option<Compiler>,
    environment: Vec<(String, String)>,
    flags: Vec<String>,
    /// The files that some of the flags came from.
    response_files: Vec<PathBuf>,
    /// Its command in a compilation database.
    entry: Option<String>,
    /// A flag that bears on the meaning and cannot be honoured, with the reason.
    unsupported: Option<String>,
    /// The program that a database names, if it is not run and no other has been named.
    strange_compiler: Option<String>,
    functions: Vec<String>,
    data_model: Option<DataModel>,
    states_char: bool,
    floats: Option<Floats>,
    closed_enums: bool,
}

/// The functions of a C file and of the headers that it includes, those of the system aside.
#[derive(Clone, Debug)]
pub struct TranslationUnit {
    pub(crate) path: PathBuf,
    unit: Arc<ast::Unit>,
    functions: Vec<Function>,
    skipped: Vec<Skipped>,
    response_files: Vec<PathBuf>,
}

/// A function or a declaration that could not be read. It displays as `file:line:column: …`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    function: Option<String>,
    span: Span,
    reason: String,
    decisions: usize,
}

impl SourceFile {
    /// The file, to be preprocessed by `cc`.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self {
            file: file.into(),
            directory: None,
            compiler: Some(Compiler::optional("cc")),
            environment: Vec::new(),
            flags: Vec::new(),
            response_files: Vec::new(),
            entry: None,
            unsupported: None,
            strange_compiler: None,
            functions: Vec::new(),
            data_model: None,
            states_char: false,
            floats: None,
            closed_enums: false,
        }
    }

    /// The path by which the file is read.
    pub fn path(&self) -> PathBuf {
        self.resolve(&self.file)
    }

    /// Names a compiler that takes gcc's flags. With none, or one that fails, the built-in preprocessor is used.
    pub fn compiler(self, compiler: Option<&Path>) -> Self {
        Self { compiler: compiler.map(Compiler::optional), strange_compiler: None, ..self }
    }

    /// Adds a folder in which headers are sought.
    pub fn include(mut self, folder: impl AsRef<Path>) -> Self {
        // The compiler may run somewhere else.
        let absolute = self.directory.as_ref().and_then(|_| std::path::absolute(&folder).ok());
        self.flags.extend(["-I".to_owned(), absolute.as_deref().unwrap_or(folder.as_ref()).display().to_string()]);
        self
    }

    /// Defines a macro, as in `LIMIT=120`. A name alone is defined as 1.
    pub fn define(mut self, definition: impl AsRef<str>) -> Self {
        self.flags.extend(["-D".to_owned(), definition.as_ref().to_owned()]);
        self
    }

    /// Reads only this function, and any others that are named so.
    pub fn function(mut self, name: impl Into<String>) -> Self {
        self.functions.push(name.into());
        self
    }

    /// Sets the widths of the types, which are otherwise the compiler's. If it has others, it is not used.
    pub fn data_model(self, data_model: DataModel) -> Self {
        Self { data_model: Some(data_model), ..self }
    }

    /// Sets whether plain `char` is signed, which otherwise the compiler says.
    pub fn signed_char(mut self, signed: bool) -> Self {
        self.flags.push(if signed { "-fsigned-char" } else { "-funsigned-char" }.to_owned());
        Self { states_char: true, ..self }
    }

    /// Sets the values that a float from outside may have. Unless this is called it may have any, as with
    /// [`Floats::All`], but `ror` does not ask for the goal `unordered`.
    pub fn floats(self, floats: Floats) -> Self {
        Self { floats: Some(floats), ..self }
    }

    /// Takes an enum object whose value is not known to hold one of its enumerators. In C it can hold others.
    pub fn closed_enums(self, closed_enums: bool) -> Self {
        Self { closed_enums, ..self }
    }

    /// Reads the file. A function that cannot be parsed is [skipped](TranslationUnit::skipped), and the rest go on.
    ///
    /// # Errors
    ///
    /// The file cannot be read or preprocessed, or the compiler that its build names cannot run.
    pub fn parse(&self) -> Result<TranslationUnit, Error> {
        on_large_stack(|| {
            let Preprocessed { text, target, missing, fallback } = preprocess::run(self)?;
            let entry = self.entry.clone();
            let unit = ast::Unit {
                text,
                target,
                symbols: Vec::new(),
                records: Vec::new(),
                bodies: Vec::new(),
                missing,
                fallback,
                entry,
            };
            let is_wanted = |name: &str| self.functions.is_empty() || self.functions.iter().any(|it| it == name);
            let (unit, definitions, omissions) = parse::run(unit, is_wanted);
            let unit = Arc::new(unit);
            let skipped = omissions.into_iter().map(|parse::Omission { function, refusal, decisions }| Skipped {
                function,
                span: unit.text.span(Range::at(refusal.at)),
                reason: refusal.why,
                decisions,
            });
            let definitions: Vec<_> = definitions.into_iter().map(Arc::new).collect();
            let mut probers = probe::probers(self, &unit, &definitions).into_iter().filter(|_| unit.fallback.is_none());
            let functions = definitions.into_iter().map(|it| Function::new(unit.clone(), it, probers.next())).collect();
            let response_files = self.response_files.clone();
            Ok(TranslationUnit { path: self.path(), functions, skipped: skipped.collect(), response_files, unit })
        })
    }

    /// The build's compiler with its flags and without warnings. The caller adds the mode and the input.
    fn command(&self) -> Option<Command> {
        let Compiler { program, subcommand, .. } = self.compiler.as_ref()?;
        let mut command = Command::new(program);
        command.args(subcommand).args(&self.flags).arg("-w").stdin(Stdio::null());
        command.envs(self.environment.iter().cloned()).env("LC_ALL", "C");
        if let Some(directory) = &self.directory {
            command.current_dir(directory);
        }
        Some(command)
    }

    /// Whether the user has said all that the built-in preprocessor must know of the target.
    fn states_target(&self) -> bool {
        self.data_model.is_some() && self.states_char
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        self.directory.as_deref().map_or_else(|| path.to_owned(), |directory| directory.join(path))
    }
}

impl TranslationUnit {
    /// In the order of the source.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// What could not be read.
    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }

    /// The files that it was read from: its own, each header, and any file of flags.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.unit.text.files.iter().map(|file| &file.path).chain(&self.response_files).map(PathBuf::as_path)
    }

    /// The headers that were not found. What they would declare is left open.
    pub fn missing_headers(&self) -> &[String] {
        &self.unit.missing
    }

    /// Why the built-in preprocessor was used, if it was.
    pub fn fallback(&self) -> Option<&str> {
        self.unit.fallback.as_deref()
    }

    /// How its numbers behave.
    pub(crate) fn semantics(&self) -> Semantics {
        self.unit.target.semantics
    }
}

impl Skipped {
    /// The function's name, unless it is a declaration outside any.
    pub fn function(&self) -> Option<&str> {
        self.function.as_deref()
    }

    /// The token at fault.
    pub fn span(&self) -> &Span {
        &self.span
    }

    /// What is wrong.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// About how many decisions it holds, by a count of its keywords and operators.
    pub fn decisions(&self) -> usize {
        self.decisions
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = self.function.as_ref().map_or("a declaration".to_owned(), |name| format!("`{name}`"));
        write!(f, "{}: {what} is skipped: {}", self.span, self.reason)
    }
}

/// Parsing and running recurse as deeply as the code is nested, which the caller's stack may not allow.
fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(LARGE_STACK).spawn_scoped(scope, work);
        thread.expect("a thread can be started").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
