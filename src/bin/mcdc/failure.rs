//! Why a command stops, and how that is shown.

use std::io::{self, Write};
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use mcdc::{Diagnostic, Place};

/// Past this many, problems are only counted.
const MOST_SHOWN: usize = 50;

/// How many characters of a long line are kept on each side of a fault, and of the fault itself.
const CONTEXT: usize = 60;

pub enum Failure {
    Input(mcdc::Error),
    Other {
        message: String,
        help: Option<String>,
    },
    /// The reader has seen all that it wants.
    ClosedPipe,
}

impl Failure {
    pub fn new(message: String) -> Self {
        Self::Other { message, help: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        match self {
            Self::Other { message, .. } => Self::Other { message, help: Some(help.into()) },
            other => other,
        }
    }

    pub fn print(&self) {
        match self {
            Self::Input(error) => {
                let diagnostics = error.diagnostics();
                diagnostics.iter().take(MOST_SHOWN).for_each(print_diagnostic);
                if diagnostics.len() > MOST_SHOWN {
                    complain(&format!("{} more errors are not shown", diagnostics.len() - MOST_SHOWN), []);
                }
            }
            Self::Other { message, help } => {
                let help = help.iter().map(|help| Level::HELP.message(harmless(help)));
                print(titled(message).elements(help));
            }
            Self::ClosedPipe => {}
        }
    }
}

impl From<mcdc::Error> for Failure {
    fn from(error: mcdc::Error) -> Self {
        Self::Input(error)
    }
}

/// Errors of reading are worded where they occur, so one that gets here is one of writing.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::new(format!("cannot write the output: {error}")),
        }
    }
}

/// Prints an error that has no place in the input.
pub fn complain(message: &str, notes: impl IntoIterator<Item = String>) {
    print(titled(message).elements(notes.into_iter().map(|note| Level::NOTE.no_name().message(harmless(&note)))));
}

pub fn warn(message: &str) {
    print(Group::with_title(Level::WARNING.primary_title(harmless(message))));
}

pub fn note(message: &str) {
    print(Group::with_title(Level::NOTE.primary_title(harmless(message))));
}

fn titled(message: &str) -> Group<'static> {
    Group::with_title(Level::ERROR.primary_title(harmless(message)))
}

fn print(group: Group<'_>) {
    // If standard error is closed too, there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{}", Renderer::styled().term_width(4 * CONTEXT).render(&[group]));
}

fn print_diagnostic(diagnostic: &Diagnostic) {
    let mut group = titled(diagnostic.message());
    let related = diagnostic.related().map(|(label, place)| (Some(harmless(label)), place));
    for (label, place) in diagnostic.place().map(|place| (None, place)).into_iter().chain(related) {
        let (line, span) = excerpt(place);
        let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
        // The origin is given apart, because a column in a trimmed line is not the column in the file.
        let origin = Origin::path(harmless(place.file())).line(place.line()).char_column(place.column());
        let snippet = Snippet::source(line).line_start(place.line()).annotation(kind.span(span).label(label));
        group = group.element(origin).element(snippet);
    }
    print(group.elements(diagnostic.help().map(|help| Level::HELP.message(harmless(help)))));
}

/// The line on which a place starts, trimmed if it is long, and the place's bytes in that.
fn excerpt(place: &Place) -> (String, Range<usize>) {
    let (text, span) = (place.text(), place.span());
    let is_break = |c| c == '\n' || c == '\r';
    let before = text[..span.start].rsplit(is_break).next().unwrap_or_default();
    let rest = text[span.start..].split(is_break).next().unwrap_or_default();
    let (fault, after) = rest.split_at(span.len().min(rest.len()));
    let head = |text: &str| match text.char_indices().nth(CONTEXT) {
        Some((end, _)) => harmless(&text[..end]) + "...",
        None => harmless(text),
    };
    let before = match before.char_indices().nth_back(CONTEXT) {
        Some((start, _)) => format!("...{}", harmless(&before[start..])),
        None => harmless(before),
    };
    let fault = head(fault);
    (format!("{before}{fault}{}", head(after)), before.len()..before.len() + fault.len())
}

/// Spells out the characters that a terminal would obey.
fn harmless(text: &str) -> String {
    let spell = |c: char| if c.is_control() && c != '\t' { c.escape_unicode().to_string() } else { c.to_string() };
    text.chars().map(spell).collect()
}
