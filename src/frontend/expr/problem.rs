//! Problems as the passes find them, before their spans become places.

use std::borrow::Cow;

use super::text::{Span, Texts};
use crate::support::error::{Diagnostic, Error, ErrorKind};
use crate::support::limits;

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    span: Span,
    message: String,
    help: Option<String>,
    related: Option<(&'static str, Span)>,
}

/// Why a statement is given up. It has no details if it only follows from another problem.
#[derive(Debug)]
pub(super) struct Problem(Option<Box<Details>>);

pub(super) type Outcome<T> = Result<T, Problem>;

impl Problem {
    pub(super) const FOLLOW_ON: Self = Self(None);

    pub(super) fn new(kind: ErrorKind, span: Span, message: impl Into<String>) -> Self {
        Self(Some(Box::new(Details { kind, span, message: message.into(), help: None, related: None })))
    }

    pub(super) fn syntax(span: Span, message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Syntax, span, message)
    }

    pub(super) fn help(mut self, help: impl Into<String>) -> Self {
        if let Some(details) = &mut self.0 {
            details.help = Some(help.into());
        }
        self
    }

    pub(super) fn related(mut self, label: &'static str, span: Span) -> Self {
        if let Some(details) = &mut self.0 {
            details.related = Some((label, span));
        }
        self
    }
}

/// The problems of a run.
#[derive(Debug, Default)]
pub(super) struct Problems {
    list: Vec<Details>,
    /// Whether any statement was given up.
    has_failed: bool,
}

impl Problems {
    /// A definition's problem is met once for each use, and kept once.
    pub(super) fn add(&mut self, problem: Problem) {
        self.has_failed = true;
        if let Some(new) = problem.0
            && !self.is_full()
            && !self.list.iter().any(|old| old.span == new.span && old.message == new.message)
        {
            self.list.push(*new);
        }
    }

    pub(super) fn keep<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        outcome.map_err(|problem| self.add(problem)).ok()
    }

    pub(super) fn is_empty(&self) -> bool {
        !self.has_failed
    }

    pub(super) fn is_full(&self) -> bool {
        self.list.len() > limits::DIAGNOSTICS
    }

    pub(super) fn into_result(mut self, texts: &Texts) -> Result<(), Error> {
        if !self.has_failed {
            return Ok(());
        }
        assert!(!self.list.is_empty(), "a statement is only given up silently after another is reported");
        let is_full = self.is_full();
        self.list.sort_by_key(|details| details.span);
        self.list.truncate(limits::DIAGNOSTICS);
        let placed = |Details { kind, span, message, help, related }| {
            let related = related.and_then(|(label, span)| Some((label.to_owned(), texts.place(span)?)));
            Diagnostic { kind, message, help, place: texts.place(span), related: related.into_iter().collect() }
        };
        let mut diagnostics: Vec<_> = self.list.into_iter().map(placed).collect();
        if is_full {
            let message = format!("stopped after {} errors", limits::DIAGNOSTICS);
            diagnostics.extend_from_slice(Error::new(ErrorKind::Limit, message, None).diagnostics());
        }
        Err(Error::of(diagnostics))
    }
}

/// As much of a text as a message can quote.
pub(super) fn excerpt(text: &str) -> Cow<'_, str> {
    text.char_indices().nth(60).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]).into())
}

/// The candidate that a name is most likely a misspelling of.
pub(super) fn nearest<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let allowed = ((name.len() + 1) / 3).clamp(1, 3);
    let close_in_length = |candidate: &&str| name.len() < 64 && candidate.len().abs_diff(name.len()) <= allowed;
    let scored = candidates.into_iter().filter(close_in_length).map(|each| (edit_distance(name, each), each));
    let near = scored.filter(|&(distance, _)| distance <= allowed);
    near.min_by_key(|&(distance, each)| (distance, !each.starts_with(name))).map(|(_, each)| each)
}

/// Levenshtein's distance, ignoring case.
fn edit_distance(from: &str, to: &str) -> usize {
    let mut row: Vec<usize> = (0..=to.len()).collect();
    for old in from.bytes() {
        let mut diagonal = row[0];
        row[0] += 1;
        for (at, new) in to.bytes().enumerate() {
            let replaced = diagonal + usize::from(!old.eq_ignore_ascii_case(&new));
            diagonal = row[at + 1];
            row[at + 1] = replaced.min(row[at] + 1).min(diagonal + 1);
        }
    }
    row[to.len()]
}
