//! Finds text that is valid here, but that its writer may have meant as another language or Boolean algebra means it.
//!
//! Valid C keeps C's meaning, so most of this gets only a note. `constants` has the few things that get a meaning.

mod constants;
mod names;
mod operators;

pub(super) use constants::{bind_nulls, distinct_strings, likely_variants};

use super::ast::{Kind, Statement};
use super::typed_ast::TypedAst;
use crate::support::limits;

/// Finds the notes on each statement, and stores them under its root. From there they reach the decisions that use it.
pub(super) fn remark(typed: &mut TypedAst, statements: &[Statement]) {
    let mut names = names::NameChecker::new(typed);
    let mut remarks = Vec::new();
    for statement in statements {
        let (root, is_truth) = match *statement {
            Statement::Decision(_, root) | Statement::Assume(root) => (root, true),
            Statement::Let(_, root) | Statement::Const(_, root) => (root, false),
            _ => continue,
        };
        let start = remarks.len();
        let mut add = |remark: Option<String>| remarks.extend(remark.map(|text| (root, text)));
        if is_truth {
            add(operators::condition(typed, root));
            add(names::file(typed, root));
        }
        names.start_statement();
        for id in typed.ast.tree(root) {
            let remark = match typed.ast[id].kind {
                Kind::Literal(_) => None,
                Kind::Name(symbol) | Kind::Access(symbol, ..) => names.name(typed, id, symbol),
                _ => operators::operator(typed, id).or_else(|| names.equality(typed, id)),
            };
            remarks.extend(remark.map(|text| (root, text)));
            // Wording a note takes time in proportion to the expression.
            if remarks.len() - start >= limits::NOTES {
                break;
            }
        }
    }
    remarks.into_iter().for_each(|(root, text)| typed.ast.remark(root, text));
}
