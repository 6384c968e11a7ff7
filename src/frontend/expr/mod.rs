//! Text to decisions.
//!
//! The passes run in this order: `parser` fills one arena for the whole run, `resolve` gives declared names their
//! meaning, `pointees` and `infer` type the rest, `foreign` notes what other languages would read otherwise, and
//! `extract` splits each decision into conditions, which `lower` turns into terms. Every pass is a loop, so no input can exhaust the stack.

mod accesses;
mod ast;
pub(crate) mod builder;
mod builtins;
mod directive;
mod edit;
mod excerpt;
mod extract;
mod foreign;
mod infer;
mod lexer;
mod literal;
mod lower;
mod notes;
mod parser;
mod pointees;
mod print;
mod problem;
mod resolve;
pub(crate) mod source;
mod stand_in;
mod statements;
mod suffixes;
#[cfg(test)]
mod tests;
mod text;
mod typed_ast;
mod uses;

pub(crate) use ast::{Binary, Form, Kind, Literal, NodeId, Statement, Unary};
pub(crate) use extract::{DecisionPair, Extracted};
#[cfg(feature = "c")]
pub(crate) use literal::c_literal;
pub(crate) use text::{Content, Document};
pub(crate) use typed_ast::{Binding, TypedAst};

use std::sync::Arc;

use crate::ir::{Decision, Semantics};
use crate::support::error::{Error, Place};
use crate::support::limits;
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
pub(crate) struct ReadOptions {
    pub semantics: Semantics,
    pub syntax: Syntax,
    pub counting: Counting,
    pub inline: bool,
    /// Whether the pointers and divisors inside an access are inputs even if nothing else reads them.
    pub reads_operands: bool,
    pub threads: usize,
}

/// Reads the documents as one run.
pub(crate) fn read(documents: &[Document], options: ReadOptions) -> Result<Extracted, Error> {
    Ok(Compilation::read(documents, options)?.1)
}

/// The typed statements of some documents.
pub(crate) struct Compilation {
    pub typed: Arc<TypedAst>,
    pub statements: Vec<Statement>,
}

impl Compilation {
    pub(crate) fn read(documents: &[Document], options: ReadOptions) -> Result<(Self, Extracted), Error> {
        if documents.iter().map(|document| document.text.len() + 1).sum::<usize>() > limits::SOURCE_BYTES {
            return Err(Error::too_large("the input", limits::SOURCE_BYTES));
        }
        let texts = Texts::new(documents);
        let (ast, mut statements, mut problems) = parser::parse(&texts, options.semantics, options.syntax);
        let mut typed = TypedAst::of(Arc::new(texts), ast, options);
        resolve::resolve(&mut typed, &mut statements, &mut problems);
        foreign::bind_nulls(&mut typed);
        pointees::bind(&mut typed);
        infer::infer(&mut typed, &statements);
        foreign::remark(&mut typed, &statements);
        statements.extend(foreign::distinct_strings(&mut typed));
        let typed = Arc::new(typed);
        let extracted = statements::extract(&typed, &statements, options.threads, &mut problems);
        problems.into_result(&typed.texts).map(|()| (Self { typed, statements }, extracted))
    }

    /// The position of the document in which one of this run's decisions is written, and its place there.
    pub(crate) fn place(&self, decision: &Decision) -> Option<(usize, Place)> {
        let span = self.typed.ast[root_of(decision)?].span;
        Some((self.typed.texts.position(span), self.typed.texts.place(span)?))
    }

    /// Lowers two of this run's decisions again, together.
    pub(crate) fn decision_pair(&self, decisions: [&Decision; 2]) -> Result<DecisionPair, Error> {
        let mut problems = Problems::default();
        let roots = decisions.map(|decision| root_of(decision).expect("a run's decisions are written in it"));
        let decision_pair = extract::decision_pair(&self.typed, &self.statements, decisions, roots, &mut problems);
        problems.into_result(&self.typed.texts)?;
        Ok(decision_pair.expect("without a problem, both were made"))
    }
}

fn root_of(decision: &Decision) -> Option<NodeId> {
    decision.0.written.as_ref().map(|written| NodeId::new(written.root))
}

/// Lowers statements in which every name already has a type. It makes no decisions but the stated ones.
pub(crate) fn build(typed: &TypedAst, name: &str, root: NodeId, assumed: &[Statement]) -> Result<Extracted, Error> {
    // The decision keeps its syntax tree, and the builder goes on with its own.
    let assumed = assumed.iter().filter_map(|it| if let Statement::Assume(root) = it { Some(*root) } else { None });
    let (mut typed, roots) = typed.excerpt(&std::iter::once(root).chain(assumed).collect::<Vec<_>>());
    suffixes::add(&mut typed);
    let assumed: Vec<Statement> = roots[1..].iter().copied().map(Statement::Assume).collect();
    let (typed, mut problems) = (Arc::new(typed), Problems::default());
    let extracted = extract::single(&typed, name, roots[0], &assumed, &mut problems);
    problems.into_result(&typed.texts).map(|()| extracted)
}
