//! The Lustre front end: text to a flat [`Program`].

mod ast;
mod expression;
mod flatten;
mod globals;
mod lexer;
mod operators;
mod parser;
mod reals;
mod size;
mod streams;
mod types;

use std::ops::Range;
use std::sync::Arc;

use crate::ir::program::Program;
use crate::support::error::{Error, Place, RawDiagnostic, line_starts};
use crate::support::limits;

/// The text of a Lustre model, in the dialect of JKind.
///
/// ```
/// let text = "node alarm(smoke, test: bool) returns (bell: bool);
///             let bell = smoke and not test or (false -> pre bell); tel";
/// let program = mcdc::program::Lustre::new("alarm.lus", text).parse()?;
/// assert_eq!(program.name(), "alarm");
/// assert_eq!(program.inputs().len(), 2);
/// # Ok::<(), mcdc::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Lustre {
    file: Arc<str>,
    text: Arc<str>,
    main: Option<String>,
}

impl Lustre {
    /// The file's name is only used to say where things are.
    pub fn new(file: impl AsRef<str>, text: impl AsRef<str>) -> Self {
        Self { file: file.as_ref().into(), text: text.as_ref().into(), main: None }
    }

    /// Chooses the main node. By default it is the one marked `--%MAIN`, or else the one called `main`, or else the last.
    /// If JKind or Kind 2 would choose another by default, proofs say that they rest on the choice.
    pub fn main(self, name: impl Into<String>) -> Self {
        Self { main: Some(name.into()), ..self }
    }

    /// The main node, with every call flattened into it.
    ///
    /// # Errors
    ///
    /// Fails at the first syntax error or unsupported construct. Otherwise it lists the errors of names and types, or
    /// names a recursive node or a cycle that passes no `pre`.
    pub fn parse(&self) -> Result<Program, Error> {
        if self.text.len() > limits::SOURCE_BYTES {
            return Err(Error::too_large(&self.file, limits::SOURCE_BYTES));
        }
        let text = Text { file: &self.file, all: &self.text, lines: line_starts(&self.text).collect() };
        let file = parser::parse(&self.text).map_err(|diagnostic| text.error(vec![diagnostic]))?;
        let model =
            flatten::flatten(&text, &file, self.main.as_deref()).map_err(|diagnostics| text.error(diagnostics))?;
        size::refuse_large_decisions(&model)?;
        let program = Program::new(model);
        size::refuse_towers(&program)?;
        Ok(program)
    }
}

type Span = Range<usize>;

/// A diagnostic whose places are still spans of the model's text.
type Diagnostic = RawDiagnostic<Span>;

type Fallible<T> = Result<T, Diagnostic>;

struct Text<'t> {
    file: &'t Arc<str>,
    all: &'t Arc<str>,
    lines: Vec<usize>,
}

impl Text<'_> {
    fn line(&self, span: &Span) -> u32 {
        1 + self.lines.partition_point(|start| *start <= span.start) as u32
    }

    /// A stretch of the text, on one line and with no comments.
    fn excerpt(&self, span: &Span) -> String {
        lexer::on_one_line(&self.all[span.clone()])
    }

    fn error(&self, mut diagnostics: Vec<Diagnostic>) -> Error {
        diagnostics.sort_by_key(|diagnostic| diagnostic.place.as_ref().map(|span| span.start));
        diagnostics.dedup_by(|one, other| one.place == other.place && one.message == other.message);
        let place = |span| Some(Place::new(self.file.clone(), self.all.clone(), span));
        let diagnostics = diagnostics.into_iter().take(limits::DIAGNOSTICS).map(|diagnostic| diagnostic.locate(place));
        Error::of(diagnostics.collect())
    }
}
