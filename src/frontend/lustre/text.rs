//! A model's text, which turns spans into line numbers, excerpts and the places of errors.

use std::sync::Arc;

use super::diagnostic::{Diagnostic, Span};
use super::lexer;
use crate::support::error::{Error, Place, line_starts};
use crate::support::limits;

pub(super) struct Text<'t> {
    pub(super) file: &'t Arc<str>,
    all: &'t Arc<str>,
    /// The offset of each line but the first.
    lines: Vec<usize>,
}

impl<'t> Text<'t> {
    pub(super) fn new(file: &'t Arc<str>, all: &'t Arc<str>) -> Self {
        Self { file, all, lines: line_starts(all).collect() }
    }

    /// The line on which the span starts, counted from 1.
    pub(super) fn line(&self, span: &Span) -> u32 {
        1 + self.lines.partition_point(|start| *start <= span.start) as u32
    }

    /// A stretch of the text, on one line and with no comments.
    pub(super) fn excerpt(&self, span: &Span) -> String {
        lexer::on_one_line(&self.all[span.clone()])
    }

    /// One error that lists the diagnostics in the order of the text. A node that is called twice reports its own only
    /// once.
    pub(super) fn error(&self, mut diagnostics: Vec<Diagnostic>) -> Error {
        diagnostics.sort_by_key(|diagnostic| diagnostic.place.as_ref().map(|span| span.start));
        diagnostics.dedup_by(|one, other| one.place == other.place && one.message == other.message);
        let place = |span| Some(Place::new(self.file.clone(), self.all.clone(), span));
        let diagnostics = diagnostics.into_iter().take(limits::DIAGNOSTICS).map(|diagnostic| diagnostic.locate(place));
        Error::of(diagnostics.collect())
    }
}
