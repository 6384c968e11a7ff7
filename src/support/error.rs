//! What is wrong with an input, and where.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// One or more problems with an input. It displays each as `file:line:column: message`, followed by any help.
///
/// ```
/// let error = "0 < x < 10".parse::<mcdc::Decision>().unwrap_err();
/// let problem = &error.diagnostics()[0];
/// assert_eq!(problem.help(), Some("write `0 < x && x < 10`"));
/// assert_eq!(problem.place().map(|place| place.column()), Some(7));
/// ```
#[derive(Clone, Debug)]
pub struct Error(Vec<Diagnostic>);

/// The class of a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is not in the language.
    Syntax,
    /// A name is unknown, ambiguous, declared twice or defined by itself.
    Name,
    /// An operator does not apply to its operands.
    Type,
    /// A literal, a constant or a range has no valid value.
    Value,
    /// There is no decision.
    Empty,
    /// No input satisfies the assumptions.
    Contradiction,
    /// The input is too large.
    Limit,
    /// A call was given an argument that it cannot use.
    Usage,
}

/// One problem with an input.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub(crate) kind: ErrorKind,
    pub(crate) message: String,
    pub(crate) help: Option<String>,
    pub(crate) place: Option<Place>,
    pub(crate) related: Vec<(String, Place)>,
}

/// A stretch of an input text.
#[derive(Clone, PartialEq, Eq)]
pub struct Place {
    file: Arc<str>,
    text: Arc<str>,
    span: Range<usize>,
}

impl Error {
    /// An error that has no place in any text.
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>, help: Option<&str>) -> Self {
        let help = help.map(str::to_owned);
        Self(vec![Diagnostic { kind, message: message.into(), help, place: None, related: Vec::new() }])
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message, None)
    }

    pub(crate) fn too_large(name: &str, bytes: usize) -> Self {
        Self::new(ErrorKind::Limit, format!("{name} is larger than {} MiB", bytes >> 20), None)
    }

    pub(crate) fn of(diagnostics: Vec<Diagnostic>) -> Self {
        debug_assert!(!diagnostics.is_empty());
        Self(diagnostics)
    }

    /// The problems in the order of the input. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl Diagnostic {
    /// The class of the problem.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What is wrong, on one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it, where that is known.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The text at fault, if there is any.
    pub fn place(&self) -> Option<&Place> {
        self.place.as_ref()
    }

    /// Other places that bear on the problem, each with a label such as "first declared here".
    pub fn related(&self) -> impl ExactSizeIterator<Item = (&str, &Place)> {
        self.related.iter().map(|(label, place)| (label.as_str(), place))
    }
}

impl Place {
    /// The span must lie on character boundaries of the text.
    pub(crate) fn new(file: Arc<str>, text: Arc<str>, span: Range<usize>) -> Self {
        debug_assert!(text.get(span.clone()).is_some());
        Self { file, text, span }
    }

    /// The name of the file, or for other text a label such as `<expression>`.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The whole text of the file.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The bytes of [`text`](Self::text) that are meant.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The line on which the span starts, counted from 1.
    pub fn line(&self) -> usize {
        1 + line_starts(&self.text[..self.span.start]).count()
    }

    /// The character of that line at which the span starts, counted from 1.
    pub fn column(&self) -> usize {
        let before = self.text[..self.span.start].trim_start_matches('\u{feff}');
        1 + before.chars().rev().take_while(|c| !matches!(c, '\n' | '\r')).count()
    }
}

/// The offset of each line but the first. A line ends with LF, CRLF or CR.
pub(crate) fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let ends_line = move |at: &usize| bytes[*at] == b'\n' || (bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
    (0..bytes.len()).filter(ends_line).map(|at| at + 1)
}

impl std::error::Error for Error {}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, diagnostic) in self.0.iter().enumerate() {
            write!(f, "{}{diagnostic}", if index == 0 { "" } else { "\n" })?;
        }
        Ok(())
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.message)?;
        for (label, place) in &self.related {
            write!(f, "\n  {place}: {label}")?;
        }
        self.help.iter().try_for_each(|help| write!(f, "\n  help: {help}"))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line(), self.column())
    }
}

/// Leaves out the text, which may be a whole file.
impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
