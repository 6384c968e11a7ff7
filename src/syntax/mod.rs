//! Text to decisions.
//!
//! The passes run in this order: `parser` fills one arena for the whole run, `resolve` gives declared names their
//! meaning, `pointees` and `infer` type the rest, and `extract` splits each decision into conditions, which `lower`
//! turns into terms. Every pass is a loop, so no input can exhaust the stack.

mod ast;
mod builtins;
mod directive;
mod extract;
mod infer;
mod lexer;
mod literal;
mod lower;
mod notes;
mod parser;
mod pointees;
mod print;
mod problem;
mod program;
mod resolve;
mod stand_in;
#[cfg(test)]
mod tests;
mod text;
mod uses;

pub(crate) use ast::{Binary, Form, Kind, Literal, NodeId, Statement, Unary};
pub(crate) use extract::Extracted;
pub(crate) use program::{Binding, Program};
pub(crate) use text::{Content, Document};

use crate::error::{Error, ErrorKind};
use crate::ir::Semantics;
use crate::limits;
use problem::Problems;
use text::Texts;

/// How operators are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Syntax {
    /// C's operators, with `and`, `or`, `not`, `=>` and the symbols of logic beside them.
    #[default]
    C,
    /// Boolean algebra, as in `A.B + !C`. `.` and `&` are "and", `+` and `|` are "or", and none of them skips.
    Algebra,
}

/// Which operators join conditions, and which lie inside one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Counting {
    /// Every Boolean operator joins conditions.
    #[default]
    Standard,
    /// As in GCC and Clang: only `&&`, `||` and `!` do, and the parts of a `?:` are decisions of their own.
    Compiler,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    pub semantics: Semantics,
    pub syntax: Syntax,
    pub counting: Counting,
    pub inline: bool,
}

/// Reads the documents as one run.
pub(crate) fn read(documents: &[Document], options: Options) -> Result<Extracted, Error> {
    if documents.iter().map(|document| document.text.len() + 1).sum::<usize>() > limits::INPUT_BYTES {
        let message = format!("the input is larger than {} MiB", limits::INPUT_BYTES >> 20);
        return Err(Error::new(ErrorKind::Limit, message, None));
    }
    let texts = Texts::new(documents);
    let (ast, mut statements, mut problems) = parser::parse(&texts, options.semantics, options.syntax);
    let mut program = Program::of(texts, ast, options.semantics);
    resolve::resolve(&mut program, &mut statements, &mut problems);
    pointees::bind(&mut program);
    infer::infer(&mut program, &statements);
    let extracted = extract::statements(&program, &statements, options, &mut problems);
    problems.into_result(&program.texts).map(|()| extracted)
}

/// Lowers statements in which every name already has a type. It makes no decisions but the stated ones.
pub(crate) fn build(program: &Program, name: &str, root: NodeId, assumed: &[Statement]) -> Result<Extracted, Error> {
    let mut problems = Problems::default();
    let extracted = extract::single(program, name, root, assumed, &mut problems);
    problems.into_result(&program.texts).map(|()| extracted)
}
