//! What the commands share when their input is C files.

use std::collections::HashSet;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use clap::Args;
use mcdc::c::{Function, SourceFile, TranslationUnit};
use mcdc::report::Report;

use crate::batch::Batch;
use crate::database::Database;
use crate::failure::{self, Failure, MOST_NAMED};
use crate::files::unreadable;
use crate::overwrite;

/// The value of `--cc` that chooses the built-in preprocessor.
const BUILT_IN: &str = "none";

#[derive(Args)]
#[command(next_help_heading = "C files")]
pub struct CFlags {
    /// Read the C files of a compilation database, with their flags; -f then picks among them
    #[arg(long, value_name = "FILE")]
    compile_commands: Option<PathBuf>,
    /// Of a file's several entries in the database, use only the one with this number, or those that hold this text
    #[arg(long, value_name = "NUMBER|TEXT", requires = "compile_commands", allow_hyphen_values = true)]
    configuration: Option<String>,
    /// Work on these functions only; separate several by commas
    #[arg(long = "function", value_name = "NAME", value_delimiter = ',')]
    functions: Vec<String>,
    /// Take only these functions to be called from outside; separate several by commas
    #[arg(long = "entry", value_name = "NAME", value_delimiter = ',')]
    entry_points: Vec<String>,
    /// Seek headers in this folder too
    #[arg(short = 'I', long = "include", value_name = "FOLDER")]
    includes: Vec<PathBuf>,
    /// Take an enum object to hold nothing but its enumerators
    #[arg(long)]
    closed_enums: bool,
    /// The compiler, with any arguments, or `none` for the built-in preprocessor [default: the database's, else cc]
    #[arg(long, value_name = "COMMAND")]
    cc: Option<String>,
}

/// The C files of a run.
pub struct CFiles {
    /// They are never freed: they are needed until the process ends.
    pub units: ManuallyDrop<Vec<TranslationUnit>>,
    /// The files that could not be read.
    unread: Vec<(PathBuf, mcdc::Error)>,
}

pub fn is_c_file(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "c" || it == "h")
}

impl CFlags {
    pub fn database(&self) -> Option<&PathBuf> {
        self.compile_commands.as_ref()
    }

    pub fn functions(&self) -> &[String] {
        &self.functions
    }

    /// Whether any flag is given that makes sense only for C files, other than the database.
    pub fn is_given(&self) -> bool {
        !self.functions.is_empty()
            || !self.entry_points.is_empty()
            || !self.includes.is_empty()
            || self.closed_enums
            || self.cc.is_some()
    }

    /// Reads the sources. `adjust` applies the flags that other inputs have too. A file that cannot be read does not
    /// stop the others.
    pub fn parse(
        &self,
        sources: Vec<SourceFile>,
        adjust: impl Fn(SourceFile) -> SourceFile,
        batch: &Batch,
    ) -> Result<CFiles, Failure> {
        let sources = sources.into_iter().map(|it| Ok(adjust(self.apply(it)?))).collect::<Result<Vec<_>, Failure>>()?;
        let mut read = Vec::new();
        let mut unread = Vec::new();
        let mut keep = |(path, result): (PathBuf, Result<TranslationUnit, mcdc::Error>)| {
            match result {
                Ok(unit) => read.push((path, unit)),
                Err(error) => unread.push((path, error)),
            }
            Ok(())
        };
        batch.run("files", &sources, &|source| Ok((source.path(), source.parse())), &mut keep)?;
        overwrite::protect(sources.iter().map(SourceFile::path));
        overwrite::protect(read.iter().flat_map(|(_, unit)| unit.files()));
        // A proof must hold under every entry that the database has for its file, so a file with a failed entry is
        // dropped.
        let failed: HashSet<PathBuf> = unread.iter().filter_map(|(path, _)| path.canonicalize().ok()).collect();
        read.retain(|(path, _)| failed.is_empty() || !path.canonicalize().is_ok_and(|it| failed.contains(&it)));
        if read.is_empty() && !unread.is_empty() {
            return Err(unread.swap_remove(0).1.into());
        }
        unread.iter().take(MOST_NAMED).for_each(|(_, error)| Failure::from(error.clone()).print());
        if let Some(name) = self.entry_points.iter().find(|name| !read.iter().any(|(_, unit)| unit.defines(name))) {
            return Err(Failure::new(format!("the entry point `{name}` is not defined in the input")));
        }
        let mut said = HashSet::new();
        for (path, unit) in &read {
            let is_built_in_chosen = self.cc.as_deref() == Some(BUILT_IN);
            for warning in warnings(unit, path, is_built_in_chosen) {
                if said.insert(warning.clone()) {
                    failure::warn(&warning);
                }
            }
        }
        Ok(CFiles { units: ManuallyDrop::new(read.into_iter().map(|(_, unit)| unit).collect()), unread })
    }

    /// Reads these files, or with none all that the database lists, and gives the functions to work on.
    pub fn load(
        &self,
        files: &[PathBuf],
        adjust: impl Fn(SourceFile) -> SourceFile,
        batch: &Batch,
    ) -> Result<(CFiles, Vec<Function>), Failure> {
        let read = self.parse(self.sources(files)?, adjust, batch)?;
        let functions = TranslationUnit::functions_of(&read.units);
        let skipped = || read.units.iter().flat_map(TranslationUnit::skipped).filter_map(|it| it.function());
        let is_found = |name: &&String| functions.iter().map(Function::name).chain(skipped()).any(|it| it == *name);
        if let Some(name) = self.functions.iter().find(|name| !is_found(name)) {
            return Err(Failure::new(format!("no function `{name}` is defined in the input")));
        }
        if functions.is_empty() {
            return Err(Failure::new("the input has no function that can be read".to_owned()));
        }
        Ok((read, functions))
    }

    pub fn read_database(&self) -> Result<Option<Database<'_>>, Failure> {
        self.compile_commands.as_deref().map(|path| Database::read(path, self.configuration.as_deref())).transpose()
    }

    fn sources(&self, files: &[PathBuf]) -> Result<Vec<SourceFile>, Failure> {
        let Some(database) = self.read_database()? else { return Ok(files.iter().map(SourceFile::new).collect()) };
        if files.is_empty() {
            return Ok(database.into_sources());
        }
        let mut sources = Vec::new();
        for file in files {
            file.metadata().map_err(|error| unreadable(file, &error))?;
            sources.extend(database.find(file).map_err(Failure::new)?);
        }
        Ok(sources)
    }

    fn apply(&self, source: SourceFile) -> Result<SourceFile, Failure> {
        let source = match self.cc.as_deref() {
            None => source,
            Some(BUILT_IN) => source.compiler(None),
            Some(command) => source.compiler_command(command)?,
        };
        let source = self.includes.iter().fold(source, SourceFile::include);
        let source = self.entry_points.iter().fold(source, SourceFile::entry_point);
        Ok(self.functions.iter().fold(source, SourceFile::function).closed_enums(self.closed_enums))
    }
}

impl CFiles {
    /// Makes the report list the files that could not be read.
    pub fn annotate(&self, report: Report) -> Report {
        self.unread.iter().fold(report, |report, (path, error)| report.unread(path, error))
    }

    /// Whether the front end had to skip a function, whose verdicts are then unknown.
    pub fn has_skipped_function(&self) -> bool {
        self.units.iter().flat_map(TranslationUnit::skipped).any(|it| it.function().is_some())
    }

    /// Fails if a file could not be read. It is called once the results on the others are written.
    pub fn require_all(&self) -> Result<(), Failure> {
        let Some((first, _)) = self.unread.first() else { return Ok(()) };
        let others = if self.unread.len() > 1 { format!(" and {} more", self.unread.len() - 1) } else { String::new() };
        Err(Failure::new(format!("the results leave out {}{others}, which could not be read", first.display())))
    }
}

/// What the user should know of how a file was read: the built-in preprocessor, missing headers and skipped code.
fn warnings<'u>(
    unit: &'u TranslationUnit,
    path: &Path,
    is_built_in_chosen: bool,
) -> impl Iterator<Item = String> + use<'u> {
    let fallback = unit.fallback().filter(|_| !is_built_in_chosen);
    let fallback = fallback.map(|why| format!("{}: the built-in preprocessor is used: {why}", path.display()));
    let missing = unit
        .missing_headers()
        .iter()
        .map(|it| format!("{it} is missing, so what it declares is left open; add its folder with -I"));
    fallback.into_iter().chain(missing).chain(unit.skipped().iter().map(ToString::to_string))
}
