//! Which functions of a report are judged, and which C files must be read to judge them.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use hashbrown::HashSet;

use super::files::{FileId, Files};
use super::read::FunctionRecords;
use crate::analysis::c::TranslationUnit;
use crate::frontend::c::text::normal;

/// What the user has chosen to judge. An empty list chooses everything.
#[derive(Debug, Default)]
pub(super) struct Scope {
    pub functions: Vec<String>,
    pub files: Vec<PathBuf>,
}

/// The chosen files with their headers, which are known once the sources are read.
pub(super) struct ChosenFiles<'u> {
    pub paths: HashSet<PathBuf>,
    with_headers: HashSet<PathBuf>,
    units: Vec<&'u TranslationUnit>,
}

impl Scope {
    pub(super) fn has_function(&self, name: &str) -> bool {
        self.functions.is_empty() || self.functions.iter().any(|it| it == name)
    }

    /// The files to read: those that are judged, and then the C files that include one of them. A test that includes
    /// the source under test may define its macros otherwise, so its copy must be read too.
    pub(super) fn sources(&self, functions: &[FunctionRecords], files: &Files) -> Vec<PathBuf> {
        let mut sources = self.files.clone();
        if sources.is_empty() {
            sources = compiled_files(functions, files, "c", |it| !it.is_left_out);
        } else {
            let chosen: Vec<PathBuf> = self.files.iter().map(|path| normal(path)).collect();
            let is_chosen = |path: &Path| chosen.iter().any(|it| it == path);
            let compiled = compiled_files(functions, files, "c", |it| files.path(it.file).is_some_and(is_chosen));
            sources.extend(compiled.into_iter().filter(|it| !is_chosen(it)));
        }
        if sources.is_empty() {
            return compiled_files(functions, files, "h", |it| !it.is_left_out);
        }
        let mut known: HashSet<PathBuf> = sources.iter().map(|path| normal(path)).collect();
        let c_names = known.iter().filter(|path| has_extension(path, "c")).filter_map(|path| path.file_name());
        let c_names: HashSet<String> = c_names.map(|name| name.to_string_lossy().into_owned()).collect();
        for function in functions {
            if let Some(path) = files.path(function.file)
                && has_extension(path, "c")
                && known.insert(path.to_owned())
                && files.listing(function.file).is_some_and(|listing| listing.includes_any(&c_names))
            {
                sources.push(path.to_owned());
            }
        }
        sources
    }

    pub(super) fn chosen_files<'u>(&self, units: &'u [TranslationUnit]) -> ChosenFiles<'u> {
        let paths: HashSet<PathBuf> = self.files.iter().map(|path| normal(path)).collect();
        let units: Vec<_> = units.iter().filter(|unit| paths.contains(&normal(&unit.path))).collect();
        let with_headers = units.iter().flat_map(|unit| unit.files()).map(normal).collect();
        ChosenFiles { paths, with_headers, units }
    }
}

impl ChosenFiles<'_> {
    /// Whether the function, which the report places in the file `path`, is judged.
    pub(super) fn has(&self, function: &FunctionRecords, path: &Path, files: &Files) -> bool {
        if self.paths.is_empty() || self.paths.contains(path) || self.with_headers.contains(path) {
            return true;
        }
        // The build may have included a header that is not found here, or is found in another folder.
        let compiled_in = function.unit.and_then(|unit| files.base_name(unit));
        let may_include = |unit: &&TranslationUnit| {
            unit.path.file_name() == compiled_in
                && (!unit.missing_headers().is_empty() || unit.files().any(|it| it.file_name() == path.file_name()))
        };
        path.file_name() != compiled_in && self.units.iter().any(may_include)
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it == extension)
}

/// The files with this extension that hold a wanted function, or were compiled to give one.
fn compiled_files(
    functions: &[FunctionRecords],
    files: &Files,
    extension: &str,
    is_wanted: impl Fn(&FunctionRecords) -> bool,
) -> Vec<PathBuf> {
    let wanted = || functions.iter().filter(|it| is_wanted(it));
    // llvm-cov gives only the name of the file that was compiled. Its path comes with its own functions.
    let unit_names: HashSet<&OsStr> = wanted().filter_map(|it| files.base_name(it.unit?)).collect();
    let is_unit = |file: &FileId| files.base_name(*file).is_some_and(|name| unit_names.contains(name));
    let units = functions.iter().map(|it| it.file).filter(is_unit);
    let ids = wanted().flat_map(|it| [Some(it.file), it.unit]).flatten().chain(units);
    let paths: BTreeSet<&Path> = ids.filter_map(|id| files.path(id)).collect();
    paths.into_iter().filter(|path| has_extension(path, extension)).map(Path::to_owned).collect()
}
