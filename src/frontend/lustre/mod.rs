//! The Lustre front end: text to a flat [`Program`].
//!
//! `lexer`, `parser` and `expression` build the `ast`. `globals` resolves types and constants. `flatten`, with
//! `operators` and `streams`, checks types, expands every call, and splits records, arrays and tuples into scalars.

mod ast;
mod diagnostic;
mod expression;
mod flatten;
mod globals;
mod lexer;
mod operators;
mod parser;
mod reals;
mod size;
mod streams;
mod text;
mod types;

use std::sync::Arc;

use self::text::Text;
use crate::ir::program::Program;
use crate::support::error::Error;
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

    /// Chooses the main node. By default it is the one marked `--%MAIN`, or else the one called `main`, or else the
    /// last. If JKind or Kind 2 would choose another by default, proofs say that they rest on the choice.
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
        let text = Text::new(&self.file, &self.text);
        let file = parser::parse(&self.text).map_err(|diagnostic| text.error(vec![diagnostic]))?;
        let model =
            flatten::flatten(&text, &file, self.main.as_deref()).map_err(|diagnostics| text.error(diagnostics))?;
        size::refuse_large_decisions(&model)?;
        let program = Program::new(model);
        size::refuse_towers(&program)?;
        Ok(program)
    }
}
