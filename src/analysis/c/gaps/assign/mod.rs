//! Matches a report's functions with those of the sources, and lets the tool's module match their records.
//!
//! To guess wrongly would credit one decision with another's tests, so a record that is in doubt stays unmatched.
//! Nothing is dropped on either side: a record with no decision is listed, and a decision with no record is open.

mod branches;
mod flow;
mod fold;
mod gcov;
mod index;
mod llvm;
mod sections;
mod sense;
mod switches;

use std::path::{Path, PathBuf};

use hashbrown::{HashMap, HashSet};

use self::index::{Index, Key};
use super::files::{Files, Listing};
use super::labels::{Jump, labels};
use super::read::{Detail, FunctionRecords, Record};
use super::{CoverageData, Evidence, Observation, Recorded, Tool, Unmatched};
use crate::analysis::c::{Function, TranslationUnit};
use crate::frontend::c::text::normal;

const OTHER_FLAGS: &str = "give the build's macros and include folders, or its compilation database";

/// Why a record has no decision.
#[derive(Clone, Debug)]
enum Miss {
    /// The source differs from what was compiled, in this way.
    Stale(String),
    /// The source has nothing there, so it was read with other macros than it was compiled with.
    Absent(String),
    Unclear(String),
    /// The tool counts it, but it is no decision that can run.
    Idle(&'static str),
}

/// What the records of one compiled copy show of a function.
struct Assignment {
    observation: Observation,
    /// Each with its position among the records.
    misses: Vec<(usize, Miss)>,
}

impl Assignment {
    fn new(function: &Function) -> Self {
        Self { observation: Observation::new(function), misses: Vec::new() }
    }

    fn credit(&mut self, decision: usize, evidence: Evidence) {
        let none = || Evidence { basis: evidence.basis, ..Evidence::new(evidence.claimed.len()) };
        self.observation.evidence[decision].get_or_insert_with(none).absorb(evidence);
    }

    fn has_evidence(&self, decision: usize) -> bool {
        self.observation.evidence[decision].is_some()
    }

    /// The less, the better the function fits the records.
    fn misfit(&self) -> (bool, usize) {
        let misses = self.misses.iter().filter(|(_, miss)| !matches!(miss, Miss::Idle(_))).count();
        (self.observation.differs_at.is_some(), misses)
    }
}

impl Observation {
    fn new(function: &Function) -> Self {
        let (evidence, jumps) = (vec![None; function.decisions().len()], vec![Jump::default(); labels(function).len()]);
        Self { function: function.clone(), evidence, jumps, differs_at: None }
    }

    /// Adds what another run, or another copy of the same code, has shown.
    fn absorb(&mut self, other: Self) {
        for (ours, theirs) in self.evidence.iter_mut().zip(other.evidence) {
            match (ours.as_mut(), theirs) {
                (Some(ours), Some(theirs)) => ours.absorb(theirs),
                (None, theirs) => *ours = theirs,
                (Some(_), None) => {}
            }
        }
        self.jumps.iter_mut().zip(other.jumps).for_each(|(ours, theirs)| *ours = theirs.max(*ours));
        self.differs_at = self.differs_at.or(other.differs_at);
    }
}

struct Matcher<'a> {
    tool: Tool,
    data: &'a CoverageData,
    index: Index<'a>,
    recorded: Vec<Recorded>,
    /// Positions in `recorded`. A function has several if its copies were compiled in different ways.
    positions: HashMap<Key, Vec<usize>>,
    unmatched: Vec<Unmatched>,
}

pub(super) fn all(tool: Tool, data: &CoverageData, units: &[TranslationUnit]) -> (Vec<Recorded>, Vec<Unmatched>) {
    let (recorded, positions, unmatched) = Default::default();
    let mut matcher = Matcher { tool, data, index: Index::new(units), recorded, positions, unmatched };
    let (files, mut judged, mut seen) = (&data.files, HashSet::<PathBuf>::new(), HashSet::<Key>::new());
    let chosen: HashSet<PathBuf> = data.chosen.iter().map(|path| normal(path)).collect();
    let of_chosen = units.iter().filter(|unit| chosen.contains(&normal(&unit.path)));
    let chosen_with_headers: HashSet<PathBuf> = of_chosen.flat_map(TranslationUnit::files).map(normal).collect();
    // Functions that never ran come last, so that they yield to the copies that have records.
    let (compiled, unused): (Vec<_>, Vec<_>) = data.functions.iter().partition(|it| it.has_counts);
    for written in compiled.into_iter().chain(unused) {
        let path = files.path(written.file).unwrap_or(Path::new(files.written_name(written.file)));
        if written.is_left_out || !(chosen.is_empty() || chosen.contains(path) || chosen_with_headers.contains(path)) {
            continue;
        }
        judged.insert(path.to_owned());
        if data.wants(&written.name) && (seen.insert((path.to_owned(), written.name.clone())) || written.has_counts) {
            matcher.add(written);
        }
    }
    judged.extend(chosen);
    matcher.add_absent(|key| judged.contains(&key.0) && data.wants(&key.1) && !seen.contains(key));

    let Matcher { mut recorded, mut unmatched, .. } = matcher;
    recorded.retain(|it| it.builds.iter().any(|build| !build.evidence.is_empty() || !build.jumps.is_empty()));
    recorded.sort_by_cached_key(|it| {
        (it.listing.name().to_owned(), it.function().span().start(), it.function().name().to_owned())
    });
    unmatched.sort();
    (recorded, unmatched)
}

impl Matcher<'_> {
    fn add(&mut self, written: &FunctionRecords) {
        let files = &self.data.files;
        let (candidates, listing) = match self.index.find(files, written) {
            Ok(found) => found,
            Err(miss) => return self.add_unread(written, &miss),
        };
        let mut assignments: Vec<Assignment> = candidates.iter().map(|it| self.assign(it, written, listing)).collect();
        let best = assignments.iter().map(Assignment::misfit).min();
        assignments.retain(|it| Some(it.misfit()) == best);
        let Assignment { observation, misses } = &assignments[0];
        let before = self.unmatched.len();
        self.unmatched
            .extend(misses.iter().filter_map(|(at, miss)| refusal(files, written, &written.records[*at], miss)));
        if let Some(line) = observation.differs_at.filter(|_| self.unmatched.len() == before) {
            let reason = format!("this part of an `#if` was compiled and is not read, or the reverse; {OTHER_FLAGS}");
            self.unmatched.push(Unmatched::whole(files.name(written.file), &written.name, line, reason, 0));
        }
        self.record(listing, assignments.into_iter().map(|it| it.observation).collect());
    }

    fn assign(&self, function: &Function, written: &FunctionRecords, listing: &Listing) -> Assignment {
        let mut assignment = match self.tool {
            Tool::Llvm => llvm::assign(function, &written.records, listing, &self.data.files),
            Tool::Gcov => gcov::assign(function, written),
        };
        let absent = assignment.misses.iter().find(|(_, miss)| matches!(miss, Miss::Stale(_) | Miss::Absent(_)));
        let absent = absent.map(|(at, _)| written.records[*at].line);
        assignment.observation.differs_at =
            absent.or_else(|| sections::difference(function, written, self.tool, listing));
        assignment
    }

    fn record(&mut self, listing: &Listing, builds: Vec<Observation>) {
        let key = (listing.0.path.clone(), builds[0].function.name().to_owned());
        let is_same = |at: &usize| {
            let known = &self.recorded[*at].builds;
            known.len() == builds.len() && known.iter().zip(&builds).all(|(a, b)| a.function.has_same_code(&b.function))
        };
        let positions = self.positions.entry(key).or_default();
        match positions.iter().copied().find(is_same) {
            Some(at) => self.recorded[at].builds.iter_mut().zip(builds).for_each(|(ours, theirs)| ours.absorb(theirs)),
            None => {
                positions.push(self.recorded.len());
                self.recorded.push(Recorded { tool: self.tool, listing: listing.clone(), builds });
            }
        }
    }

    /// A function of the report that has no counterpart in the sources.
    fn add_unread(&mut self, written: &FunctionRecords, miss: &Miss) {
        let (files, before) = (&self.data.files, self.unmatched.len());
        self.unmatched.extend(written.records.iter().filter_map(|record| refusal(files, written, record, miss)));
        // Code that never ran may hold what no record shows: a `case` for gcov, and any decision for llvm-cov.
        let has_gap = self.unmatched[before..].iter().any(|it| it.covered < it.obligations);
        let has_idle_code = !written.has_counts || written.lines.iter().any(|line| line.has_unexecuted_block);
        let may_branch = files.listing(written.file).is_none_or(|listing| {
            let words =
                if written.has_counts { &["switch"][..] } else { &["switch", "if", "while", "for", "?", "&&", "||"] };
            listing.has_any(written.start..=written.end.map_or(written.start, |(line, _)| line), words)
        });
        if let Miss::Unclear(why) = miss
            && has_idle_code
            && may_branch
            && !has_gap
        {
            let reason = format!("some of `{}` has never run, and {why}", written.name);
            self.unmatched.push(Unmatched::whole(files.name(written.file), &written.name, written.start, reason, 1));
        }
    }

    /// The functions of the sources that the report lacks, as it lacks an inline function that is never called.
    fn add_absent(&mut self, is_absent: impl Fn(&Key) -> bool) {
        let mut listings: HashMap<PathBuf, Option<Listing>> = HashMap::new();
        let absent = std::mem::take(&mut self.index.functions).into_iter().filter(|(key, _)| is_absent(key));
        let mut found = HashSet::new();
        for (key, copies) in absent {
            if let Some(listing) = listings.entry_ref(&key.0).or_insert_with(|| Listing::read(&key.0)) {
                self.record(listing, index::distinct(&copies, None).iter().map(Observation::new).collect());
            }
            found.insert(key);
        }
        for (key, skipped) in &self.index.skipped {
            if is_absent(key) && !found.contains(key) && skipped.decisions() > 0 {
                let ((path, name), line) = (key, skipped.span().start().0);
                let reason =
                    format!("the report has no record of `{name}`, which cannot be read: {}", skipped.reason());
                self.unmatched.push(Unmatched::whole(path.display().to_string(), name, line, reason, 1));
            }
        }
    }
}

/// A lone branch is listed only if it has a gap, or shows that the source differs.
fn refusal(files: &Files, function: &FunctionRecords, record: &Record, miss: &Miss) -> Option<Unmatched> {
    let (obligations, covered) = match &record.detail {
        _ if matches!(miss, Miss::Idle(_)) => (0, 0),
        Detail::Branch(branch) => branches::tally(branch, files),
        _ => record.tally(),
    };
    let reason = match miss {
        Miss::Stale(how) => format!("the source no longer matches the report: {how}"),
        Miss::Absent(why) | Miss::Unclear(why) => why.clone(),
        Miss::Idle(why) => (*why).to_owned(),
    };
    let is_stale = matches!(miss, Miss::Stale(_));
    let is_listed = record.is_mcdc() || covered < obligations || matches!(miss, Miss::Absent(_));
    let (file, function, line, column) = (files.name(function.file), function.name.clone(), record.line, record.column);
    is_listed.then_some(Unmatched { file, line, column, function, reason, obligations, covered, is_stale })
}
