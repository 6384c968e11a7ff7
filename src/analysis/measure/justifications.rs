//! Reviewed reasons why obligations may stay open.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::HashMap;

use crate::analysis::decision::{Obligation, is_obligation_id};
use crate::support::error::{Diagnostic, Error, ErrorKind, Place, RawDiagnostic, line_starts};
use crate::support::limits;

/// Justifications by [obligation id](Obligation::id), read from a text that people edit.
///
/// Each entry is an id at the start of a line, and then its justification, which may go on in indented lines. Lines
/// that start with `#` are comments. `FILE:` before an id limits it to the C files whose paths end so.
///
/// ```
/// use mcdc::measure::{Coverage, Justifications};
/// use mcdc::{Decision, Options};
///
/// let decision: Decision = "door && !locked".parse()?;
/// let mut recorder = decision.measure(&Options::new());
/// recorder.add_vector(&[Some(true), Some(false)])?;
/// recorder.add_vector(&[Some(false), None])?;
/// let measurement = recorder.finish();
///
/// let gap = measurement.obligations().iter().find(|obligation| !obligation.is_covered()).unwrap();
/// let accepted = Justifications::parse("accepted.txt", &format!("{} The rig has no lock.", gap.id()))?;
/// assert_eq!(accepted.get(gap), Some("The rig has no lock."));
/// assert_eq!(Coverage::new(measurement.obligations(), &accepted).percent_of_feasible(), 100.0);
/// # Ok::<(), mcdc::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Justifications {
    entries: Vec<Entry>,
    /// For each id, the positions of its entries, which differ in their files.
    positions: HashMap<String, Vec<usize>>,
}

#[derive(Clone, Debug)]
struct Entry {
    id: String,
    /// The end of a path that was written before the id.
    file: Option<PathBuf>,
    /// The files with an open obligation that it could be about, if there are several.
    ambiguous_files: Vec<PathBuf>,
    text: String,
    place: Place,
}

/// An entry of [`Justifications`] that excuses nothing.
#[derive(Clone, Copy, Debug)]
pub struct Stale<'j> {
    entry: &'j Entry,
    is_covered: bool,
}

impl Justifications {
    /// Reads the text of a file with this name.
    ///
    /// # Errors
    ///
    /// A line does not start with an id, an id comes twice, or one has no justification.
    pub fn parse(file: &str, text: &str) -> Result<Self, Error> {
        let file: Arc<str> = file.into();
        let whole: Arc<str> = text.into();
        let mut parsed = Self::default();
        let mut problems = Vec::new();
        let first = text.len() - text.trim_start_matches('\u{feff}').len();
        for start in std::iter::once(first).chain(line_starts(text)) {
            if problems.len() >= limits::DIAGNOSTICS {
                break;
            }
            let line = text[start..].split(['\n', '\r']).next().unwrap_or_default();
            let content = line.trim_start();
            let Some(word) = content.split_whitespace().next().filter(|_| !line.starts_with('#')) else { continue };
            let id = word.trim_end_matches(':');
            let offset = start + line.len() - content.len();
            let place = Place::new(file.clone(), whole.clone(), offset..offset + word.len());
            let (file, id) = match id.rsplit_once(':') {
                Some((file, id)) => (Some(PathBuf::from(file.trim_start_matches("./").replace("%20", " "))), id),
                None => (None, id),
            };
            if is_obligation_id(id) {
                let positions = parsed.positions.entry_ref(id).or_default();
                let earlier = positions.iter().copied().find(|at| parsed.entries[*at].file == file);
                positions.push(parsed.entries.len());
                if let Some(earlier) = earlier {
                    let twice = problem(ErrorKind::Name, format!("`{id}` has two entries"), "keep one", &place);
                    problems.push(twice.related("the first is here", &parsed.entries[earlier].place));
                }
                parsed.entries.push(Entry {
                    id: id.to_owned(),
                    file,
                    ambiguous_files: Vec::new(),
                    text: String::new(),
                    place,
                });
                parsed.continue_entry(&content[word.len()..]);
            } else if offset > start && !parsed.entries.is_empty() {
                parsed.continue_entry(content);
            } else if !word.starts_with('#') {
                let help = "copy the id from a report; indent a line that continues a justification";
                problems.push(problem(ErrorKind::Syntax, format!("`{word}` is not an obligation's id"), help, &place));
            }
        }
        problems.extend(parsed.entries.iter().filter(|entry| entry.text.is_empty()).map(
            |Entry { id, place, .. }| {
                let help = "say after the id why the obligation may stay open";
                problem(ErrorKind::Syntax, format!("`{id}` has no justification"), help, place)
            },
        ));
        problems.sort_by_key(|problem| problem.place.as_ref().map(|place| place.span().start));
        problems.truncate(limits::DIAGNOSTICS);
        if problems.is_empty() {
            Ok(parsed)
        } else {
            Err(Error::of(problems.into_iter().map(Diagnostic::from).collect()))
        }
    }

    /// The justification of this obligation, if it has one and no whole test covers it.
    pub fn get(&self, obligation: &Obligation) -> Option<&str> {
        if self.entries.is_empty() || !obligation.is_open() {
            return None;
        }
        let entry = &self.entries[self.position(obligation)?];
        entry.applies_to(obligation).then_some(&entry.text)
    }

    /// The same for a run with these obligations. Functions of different C files can have the same ids, and an entry
    /// that could be about open obligations in several files then excuses none. [`Stale::files`] names them.
    #[must_use]
    pub fn within<'o>(mut self, obligations: impl IntoIterator<Item = &'o Obligation>) -> Self {
        let mut files: Vec<Vec<PathBuf>> = vec![Vec::new(); self.entries.len()];
        for obligation in obligations.into_iter().filter(|it| !self.entries.is_empty() && it.is_open()) {
            if let Some((at, path)) = self.position(obligation).zip(obligation.path())
                && !files[at].iter().any(|known| known == path)
            {
                files[at].push(path.to_owned());
            }
        }
        for (entry, files) in self.entries.iter_mut().zip(files) {
            entry.ambiguous_files = if files.len() > 1 { files } else { Vec::new() };
        }
        self
    }

    /// The entry for the obligation: of those with its id, the one that names the longest end of its path.
    fn position(&self, obligation: &Obligation) -> Option<usize> {
        let file = |at: &usize| self.entries[*at].file.as_deref();
        let fits = |at: &usize| file(at).is_none_or(|file| obligation.path().is_some_and(|it| it.ends_with(file)));
        let all = self.positions.get(&obligation.id())?.iter().copied();
        all.filter(fits).max_by_key(|at| file(at).map(|it| it.components().count()))
    }

    /// The entries that excuse none of these obligations, in the order of the text.
    pub fn stale<'o>(&self, obligations: impl IntoIterator<Item = &'o Obligation>) -> Vec<Stale<'_>> {
        // For each entry whose id is met with, whether all the obligations that have it are covered.
        let mut covered: Vec<Option<bool>> = vec![None; self.entries.len()];
        for obligation in obligations.into_iter().take_while(|_| !self.entries.is_empty()) {
            if let Some(at) = self.position(obligation).filter(|at| self.entries[*at].applies_to(obligation)) {
                *covered[at].get_or_insert(true) &= !obligation.is_open();
            }
        }
        let stale = self.entries.iter().zip(covered).filter(|(_, covered)| *covered != Some(false));
        stale.map(|(entry, covered)| Stale { entry, is_covered: covered.is_some() }).collect()
    }

    /// Adds words to the justification of the last entry. A comment does not start one.
    fn continue_entry(&mut self, words: &str) {
        let Some(Entry { text, .. }) = self.entries.last_mut() else { return };
        let words = words.trim();
        if !words.is_empty() && (!text.is_empty() || !words.starts_with("# ")) {
            text.extend([if text.is_empty() { "" } else { " " }, words]);
        }
    }
}

impl Entry {
    /// Whether the entry may excuse the obligation. One that could be about several files does so only if it gives the
    /// whole path.
    fn applies_to(&self, obligation: &Obligation) -> bool {
        self.ambiguous_files.is_empty() || (self.file.is_some() && self.file.as_deref() == obligation.path())
    }
}

fn problem(kind: ErrorKind, message: String, help: &str, place: &Place) -> RawDiagnostic {
    RawDiagnostic::at(kind, place, message).help(help)
}

impl<'j> Stale<'j> {
    /// The id that the entry gives.
    pub fn id(self) -> &'j str {
        &self.entry.id
    }

    /// Where it stands.
    pub fn place(self) -> &'j Place {
        &self.entry.place
    }

    /// The files with an open obligation of that id, if there are several and the entry does not say which it means.
    pub fn files(self) -> impl Iterator<Item = &'j Path> {
        self.entry.ambiguous_files.iter().map(PathBuf::as_path)
    }

    /// Whether a test now covers the obligation. Otherwise no obligation has the id, or [several](Self::files) do.
    pub fn is_covered(self) -> bool {
        self.is_covered
    }
}
