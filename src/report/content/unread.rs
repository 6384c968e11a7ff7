//! What a report on source files has to leave out.

use serde::Serialize;

use crate::analysis::view::SourceSpan;

#[derive(Debug)]
pub(crate) struct Unread {
    pub skipped: Vec<SkippedCode>,
    pub missing_headers: Vec<String>,
    pub files: Vec<UnreadFile>,
}

/// A function or a declaration that the front end could not read.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct SkippedCode {
    pub function: Option<String>,
    pub span: SourceSpan,
    pub reason: String,
    /// How many decisions it seems to have.
    pub decisions: usize,
}

#[derive(Debug, Serialize)]
pub(crate) struct UnreadFile {
    pub file: String,
    pub reason: String,
}
