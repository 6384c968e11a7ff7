//! Finds the function of each record, and lets the tool's module find the decision.
//!
//! To guess wrongly would credit one decision with another's tests, so a record that is in doubt stays unmatched.

mod flow;
mod gcov;
mod llvm;
mod sense;

use std::path::{Path, PathBuf};

use hashbrown::{HashMap, HashSet};

use super::files::{Files, Listing, normal};
use super::read::{FunctionRecords, Record};
use super::{CoverageData, Evidence, Recorded, Tool, Unmatched};
use crate::c::{Function, TranslationUnit};

/// A decision's number with what a record shows of it, or why the record has none.
type Outcome = Result<(usize, Evidence), Miss>;

#[derive(Clone, Debug)]
enum Miss {
    /// The source differs from what was compiled, in this way.
    Stale(String),
    Unclear(String),
    /// The tool counts it, but it is no decision that can run.
    Idle(&'static str),
}

/// The functions of the sources, by path and name.
struct Index<'u> {
    functions: HashMap<(PathBuf, &'u str), Vec<(PathBuf, &'u Function)>>,
    skipped: HashMap<(PathBuf, &'u str), &'u str>,
    files: HashSet<PathBuf>,
}

impl<'u> Index<'u> {
    fn new(units: &'u [TranslationUnit]) -> Self {
        let mut known: HashMap<PathBuf, PathBuf> = HashMap::new();
        let mut key = |path: &Path| known.entry(path.to_owned()).or_insert_with(|| normal(path)).clone();
        let mut index = Self { functions: HashMap::new(), skipped: HashMap::new(), files: HashSet::new() };
        for unit in units {
            let main = key(&unit.path);
            index.files.extend(unit.unit.text.files.iter().map(|file| key(&file.path)));
            for it in unit.functions() {
                index.functions.entry((key(it.span().path()), it.name())).or_default().push((main.clone(), it));
            }
            for it in unit.skipped() {
                index.skipped.extend(it.function().map(|name| ((key(it.span().path()), name), it.reason())));
            }
        }
        index
    }

    fn find<'f>(&self, files: &'f Files, wanted: &'u FunctionRecords) -> Result<(&'u Function, &'f Listing), Miss> {
        let (name, unclear) = (wanted.name.as_str(), |why: &str| Miss::Unclear(why.to_owned()));
        let found = files.path(wanted.file).zip(files.listing(wanted.file));
        let (path, listing) = found.ok_or(unclear("the source is not found; give its folder with --source-root"))?;
        let key = (path.to_owned(), name);
        let Some(copies) = self.functions.get(&key) else {
            return Err(match self.skipped.get(&key) {
                Some(why) => Miss::Unclear(format!("`{name}` cannot be read: {why}")),
                None if self.files.contains(&key.0) => Miss::Stale(format!("it does not define `{name}`")),
                None => unclear("it is not a C file, nor included by one that was read"),
            });
        };
        let unit = wanted.unit.and_then(|unit| files.path(unit)).and_then(Path::file_name);
        let is_own = |main: &PathBuf| main.file_name() == unit;
        let has_own = copies.iter().any(|(main, _)| is_own(main));
        let mut likely = copies.iter().filter(|(main, _)| !has_own || is_own(main)).map(|(_, it)| *it);
        let function = likely.next().expect("a list is made for its first entry");
        if !likely.all(|other| other.is_same(function)) {
            return Err(Miss::Unclear(format!("several files define `{name}` in different ways; pick one with -f")));
        }
        // A function that a macro defines ends in different places for different tools.
        let end = function.span().end();
        let is_written_out = listing.after((end.0, end.1.saturating_sub(1))).starts_with(b"}");
        match wanted.end {
            Some((line, _)) if is_written_out && line != end.0 => {
                Err(Miss::Stale(format!("`{name}` ends at line {}, but ended at line {line}", end.0)))
            }
            _ => Ok((function, listing)),
        }
    }
}

pub(super) fn all(tool: Tool, data: &CoverageData, units: &[TranslationUnit]) -> (Vec<Recorded>, Vec<Unmatched>) {
    let files = &data.files;
    let (index, mut recorded, mut unmatched) = (Index::new(units), Vec::<Recorded>::new(), Vec::new());
    let mut copies: HashMap<(&str, &str), Vec<usize>> = HashMap::new();
    let is_chosen = |it: &FunctionRecords| files.path(it.file).is_some_and(|path| index.files.contains(path));
    let is_wanted = |it: &&FunctionRecords| {
        (data.wanted.is_empty() || data.wanted.contains(&it.name)) && (data.chosen.is_empty() || is_chosen(it))
    };
    for written in data.functions.iter().filter(is_wanted) {
        let mut refuse = |record: &Record, miss| unmatched.extend(refusal(files, written, record, miss));
        let (function, listing) = match index.find(files, written) {
            Ok(found) => found,
            Err(miss) => {
                written.records.iter().for_each(|record| refuse(record, miss.clone()));
                continue;
            }
        };
        // One header can be spelt in several ways, so spans cannot be compared.
        let known = copies.entry((listing.name(), &written.name)).or_default();
        let at = known.iter().copied().find(|at| recorded[*at].function.has_same_code(function)).unwrap_or_else(|| {
            let evidence = vec![None; function.decisions().len()];
            recorded.push(Recorded { function: function.clone(), tool, listing: listing.clone(), evidence });
            known.push(recorded.len() - 1);
            recorded.len() - 1
        });
        let Recorded { function, evidence, .. } = &mut recorded[at];
        let outcomes = match tool {
            Tool::Llvm => llvm::assign(function, &written.records, listing, files),
            Tool::Gcov => gcov::assign(function, &written.records),
        };
        for (record, outcome) in written.records.iter().zip(outcomes) {
            match outcome {
                Ok((at, new)) => evidence[at].get_or_insert_with(|| Evidence::new(new.claimed.len())).absorb(new),
                Err(miss) => refuse(record, miss),
            }
        }
    }
    recorded.retain(|it| !it.evidence.is_empty());
    recorded.sort_by_cached_key(|it| (it.listing.name().to_owned(), it.function.span().start()));
    unmatched.sort();
    (recorded, unmatched)
}

/// A branch that is no decision's, as a `case` has, is not a record of MC/DC.
fn refusal(files: &Files, function: &FunctionRecords, record: &Record, miss: Miss) -> Option<Unmatched> {
    let is_stale = matches!(miss, Miss::Stale(_));
    let (reason, (obligations, covered)) = match miss {
        Miss::Stale(how) => (format!("the source no longer matches the report: {how}"), record.tally()),
        Miss::Unclear(why) => (why, record.tally()),
        Miss::Idle(why) => (why.to_owned(), (0, 0)),
    };
    let (file, function, line, column) = (files.name(function.file), function.name.clone(), record.line, record.column);
    record.is_mcdc().then_some(Unmatched { file, line, column, function, reason, obligations, covered, is_stale })
}
