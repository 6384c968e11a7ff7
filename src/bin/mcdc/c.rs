//! What the commands share when their input is C files.

use std::collections::{HashMap, HashSet};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use clap::Args;
use mcdc::c::{Function, SourceFile, Span, TranslationUnit};
use mcdc::report::Driver;
use serde::Deserialize;

use crate::batch::Batch;
use crate::failure::{self, Failure};
use crate::files::{read_text_up_to, unreadable};
use crate::guard;
use crate::limits::DATA_BYTES;

#[derive(Args)]
#[command(next_help_heading = "C files")]
pub struct CFlags {
    /// Read the C files of a compilation database, with their flags; -f then picks among them
    #[arg(long, value_name = "FILE")]
    compile_commands: Option<PathBuf>,
    /// Work on these functions only; separate several by commas
    #[arg(long = "function", value_name = "NAME", value_delimiter = ',')]
    functions: Vec<String>,
    /// Seek headers in this folder too
    #[arg(short = 'I', long = "include", value_name = "FOLDER")]
    includes: Vec<PathBuf>,
    /// Take an enum object to hold nothing but its enumerators
    #[arg(long)]
    closed_enums: bool,
    /// The compiler that preprocesses, or `none` for the built-in preprocessor [default: the database's, else cc]
    #[arg(long, value_name = "PROGRAM")]
    cc: Option<PathBuf>,
}

/// The files that were read. They are never freed: they are needed until the process ends.
pub struct Code {
    pub units: ManuallyDrop<Vec<TranslationUnit>>,
    /// One that several files get from one header is here once.
    pub functions: Vec<Function>,
}

/// A compilation database.
pub struct Database<'p> {
    path: &'p Path,
    sources: Vec<SourceFile>,
    /// The first of the sources that has each canonical path.
    places: HashMap<PathBuf, usize>,
}

impl<'p> Database<'p> {
    fn read(path: &'p Path) -> Result<Self, Failure> {
        let text = read_text_up_to(path, DATA_BYTES)?;
        let sources = SourceFile::from_compile_commands(path, &text)?;
        guard::protect(listed_files(path, &text));
        let places = sources.iter().enumerate().rev().filter_map(|(at, it)| Some((it.path().canonicalize().ok()?, at)));
        Ok(Self { path, places: places.collect(), sources })
    }

    /// The file with its flags, or a message that it is not listed.
    pub fn find(&self, file: &Path) -> Result<SourceFile, String> {
        let place = file.canonicalize().ok().and_then(|it| self.places.get(&it));
        let source = place.map(|at| self.sources[*at].clone());
        source.ok_or_else(|| format!("{} does not list {}", self.path.display(), file.display()))
    }
}

/// The source of each entry, in any language.
fn listed_files(database: &Path, text: &str) -> Vec<PathBuf> {
    #[derive(Deserialize)]
    struct Entry {
        directory: PathBuf,
        file: PathBuf,
    }
    let entries: Vec<Entry> = serde_json::from_str(text).unwrap_or_default();
    entries.into_iter().map(|it| database.with_file_name("").join(it.directory).join(it.file)).collect()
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

    pub fn is_given(&self) -> bool {
        !self.functions.is_empty() || !self.includes.is_empty() || self.closed_enums || self.cc.is_some()
    }

    /// `adjust` applies the flags that other inputs have too.
    pub fn parse(
        &self,
        sources: Vec<SourceFile>,
        adjust: impl Fn(SourceFile) -> SourceFile,
        batch: &Batch,
    ) -> Result<Vec<TranslationUnit>, Failure> {
        let sources: Vec<SourceFile> = sources.into_iter().map(|it| adjust(self.apply(it))).collect();
        let mut units = Vec::new();
        let keep = |unit| {
            units.push(unit);
            Ok(())
        };
        batch.run(&sources, |source| Ok(source.parse()?), keep)?;
        guard::protect(units.iter().flat_map(TranslationUnit::files));
        let mut said = HashSet::new();
        for (unit, source) in units.iter().zip(&sources) {
            remarks(unit, source, self.cc.as_deref())
                .filter(|it| said.insert(it.clone()))
                .for_each(|it| failure::warn(&it));
        }
        Ok(units)
    }

    pub fn load(
        &self,
        files: &[PathBuf],
        adjust: impl Fn(SourceFile) -> SourceFile,
        batch: &Batch,
    ) -> Result<Code, Failure> {
        let units = self.parse(self.sources(files)?, adjust, batch)?;
        let (mut functions, mut seen) = (Vec::new(), HashMap::<Span, Vec<&Function>>::new());
        for function in units.iter().flat_map(TranslationUnit::functions) {
            let known = seen.entry(function.span()).or_default();
            if !known.iter().any(|other| other.is_same(function)) {
                known.push(function);
                functions.push(function.clone());
            }
        }
        let skipped = || units.iter().flat_map(TranslationUnit::skipped).filter_map(|it| it.function());
        let is_found = |name: &&String| functions.iter().map(Function::name).chain(skipped()).any(|it| it == *name);
        if let Some(name) = self.functions.iter().find(|name| !is_found(name)) {
            return Err(Failure::new(format!("no function `{name}` is defined in the input")));
        }
        if functions.is_empty() {
            return Err(Failure::new("the input has no function that can be read".to_owned()));
        }
        Ok(Code { units: ManuallyDrop::new(units), functions })
    }

    pub fn read_database(&self) -> Result<Option<Database<'_>>, Failure> {
        self.compile_commands.as_deref().map(Database::read).transpose()
    }

    fn sources(&self, files: &[PathBuf]) -> Result<Vec<SourceFile>, Failure> {
        let Some(database) = self.read_database()? else { return Ok(files.iter().map(SourceFile::new).collect()) };
        let pick = |file: &PathBuf| {
            file.metadata().map_err(|error| unreadable(file, &error))?;
            database.find(file).map_err(Failure::new)
        };
        if files.is_empty() { Ok(database.sources) } else { files.iter().map(pick).collect() }
    }

    fn apply(&self, mut source: SourceFile) -> SourceFile {
        if let Some(compiler) = &self.cc {
            source = source.compiler(Some(&**compiler).filter(|it| !is_none(it)));
        }
        source = self.includes.iter().fold(source, SourceFile::include);
        self.functions.iter().fold(source, SourceFile::function).closed_enums(self.closed_enums)
    }
}

impl Code {
    pub fn skips_a_function(&self) -> bool {
        self.units.iter().flat_map(TranslationUnit::skipped).any(|it| it.function().is_some())
    }
}

/// The driver's text. It says so if that leaves tests out.
pub fn finish(driver: &Driver<'_>) -> String {
    if driver.omitted() > 0 {
        let (omitted, all) = (driver.omitted(), driver.omitted() + driver.calls());
        failure::note(&format!(
            "the driver leaves out {omitted} of {all} tests; its comments give their inputs, and why"
        ));
    }
    driver.to_c()
}

fn is_none(compiler: &Path) -> bool {
    compiler.as_os_str() == "none"
}

/// What had to be left open.
fn remarks<'u>(
    unit: &'u TranslationUnit,
    source: &SourceFile,
    cc: Option<&Path>,
) -> impl Iterator<Item = String> + use<'u> {
    let fallback = unit.fallback().filter(|_| !cc.is_some_and(is_none));
    let fallback = fallback.map(|why| format!("{}: the built-in preprocessor is used: {why}", source.path().display()));
    let missing = unit
        .missing_headers()
        .iter()
        .map(|it| format!("{it} is missing, so what it declares is left open; add its folder with -I"));
    fallback.into_iter().chain(missing).chain(unit.skipped().iter().map(ToString::to_string))
}
