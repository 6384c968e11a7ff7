//! One thing that is wrong with a file of tests.

use crate::support::error::{ErrorKind, RawDiagnostic};

/// A diagnostic with no span, since a cell of a workbook lies in no text. Its row and column are put before its message
/// later.
pub(super) type Problem = RawDiagnostic<()>;

pub(super) fn problem(message: impl Into<String>) -> Problem {
    RawDiagnostic::new(ErrorKind::Value, message)
}

/// The start of a user's text, on one line.
pub(super) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    let start = text.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c });
    start.chain(text.chars().nth(LONGEST).map(|_| '…')).collect()
}
