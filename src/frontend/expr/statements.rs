//! Names the decisions of a run's statements and has each extracted, on several threads if there are many.

use std::sync::Arc;

use super::ast::{Named, NodeId, Statement};
use super::extract::{Extracted, Extractor};
use super::problem::{Problem, Problems, excerpt};
use super::text::Span;
use super::typed_ast::TypedAst;
use crate::support::error::ErrorKind;
use crate::support::parallel;

/// Fewer statements than this take less time than starting a thread for them.
const LEAST_PART: usize = 200;

/// A statement that may give decisions.
struct Head {
    name: Option<Named>,
    root: NodeId,
    is_stated: bool,
    /// If it has no name, the number in the one that is made up.
    number: usize,
}

pub(super) fn extract(
    typed: &Arc<TypedAst>,
    statements: &[Statement],
    threads: usize,
    problems: &mut Problems,
) -> Extracted {
    let (heads, has_namesakes) = heads(typed, statements);
    let parts = threads.min(heads.len() / LEAST_PART);
    if parts > 1
        && !has_namesakes
        && let Some(extracted) = in_parts(typed, statements, &heads, parts)
    {
        return extracted;
    }
    let mut extractor = Extractor::new(typed, statements, typed.steps_left(), problems);
    families(&mut extractor, typed, &heads, problems);
    extractor.check_unused(statements, problems);
    extractor.extracted
}

/// The parts share the run's steps. Any problem gives nothing, so that one pass can find them all in their order.
fn in_parts(typed: &Arc<TypedAst>, statements: &[Statement], heads: &[Head], parts: usize) -> Option<Extracted> {
    let shares: Vec<&[Head]> = heads.chunks(heads.len().div_ceil(parts)).collect();
    let extractors = parallel::map(parts, &shares, |heads| {
        let mut problems = Problems::default();
        let mut extractor = Extractor::new(typed, statements, typed.steps_left() / parts, &mut problems);
        families(&mut extractor, typed, heads, &mut problems);
        problems.is_empty().then_some(extractor)
    });
    let mut whole = extractors.into_iter().reduce(|earlier, later| Some(earlier?.followed_by(later?)))??;
    let mut problems = Problems::default();
    whole.check_unused(statements, &mut problems);
    problems.is_empty().then_some(whole.extracted)
}

/// Also says whether two statements have the same name.
fn heads(typed: &TypedAst, statements: &[Statement]) -> (Vec<Head>, bool) {
    let (mut is_label, mut has_namesakes) = (vec![false; typed.ast.symbols.len()], false);
    for statement in statements {
        if let Statement::Decision(Some(name), _) | Statement::Let(name, _) = statement {
            has_namesakes |= std::mem::replace(&mut is_label[name.symbol.index()], true);
        }
    }
    let is_free = |number: &usize| typed.ast.symbols.find(&made_up(*number)).is_none_or(|it| !is_label[it.index()]);
    let mut numbers = (1..).filter(is_free);
    let head = |statement: &Statement| match *statement {
        Statement::Decision(None, root) => Some(Head { name: None, root, is_stated: true, number: numbers.next()? }),
        Statement::Decision(name, root) => Some(Head { name, root, is_stated: true, number: 0 }),
        Statement::Let(name, root) if !typed.inline => {
            Some(Head { name: Some(name), root, is_stated: false, number: 0 })
        }
        _ => None,
    };
    (statements.iter().filter_map(head).collect(), has_namesakes)
}

fn made_up(number: usize) -> String {
    format!("d{number}")
}

fn families(extractor: &mut Extractor<'_>, typed: &TypedAst, heads: &[Head], problems: &mut Problems) {
    let mut claimed: Vec<Option<Span>> = vec![None; typed.ast.symbols.len()];
    for &Head { name, root, is_stated, number } in heads {
        if problems.is_full() {
            break;
        }
        let label = name.map_or_else(|| made_up(number), |name| typed.name(name.symbol).to_owned());
        let before = extractor.extracted.decisions.len();
        let outcome = extractor.family(label, root, name.map_or(typed.ast[root].span, |name| name.span), is_stated);
        if let Some(Named { symbol, span }) = name.filter(|_| is_stated || extractor.extracted.decisions.len() > before)
            && let Some(first) = claimed[symbol.index()].replace(span)
        {
            let message = format!("two decisions are named `{}`", excerpt(typed.name(symbol)));
            problems.add(Problem::new(ErrorKind::Name, span, message).related("the other is here", first));
        }
        if problems.keep(outcome).is_some() && is_stated {
            extractor.extracted.last_stated = Some(before);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::LEAST_PART;
    use crate::Source;

    fn read(last: &str, threads: usize) -> Result<Vec<String>, String> {
        let statement = |at: usize| match at % 4 {
            0 => format!("let e{at} = a || x > {at}"),
            1 => format!("e{} && (b ? x : y) < 3", at - 1),
            2 => format!("decision d{at} = f(a && c) || y > {at}"),
            _ => format!("const K{at} = {at}"),
        };
        let text: Vec<String> = (0..5 * LEAST_PART).map(statement).chain([last.to_owned()]).collect();
        let source = Source::new().file("long.mcdc", text.join("\n")).assume("x < y").threads(threads);
        let decisions = source.parse().map_err(|error| error.to_string())?;
        let data = decisions.iter().map(|it| &it.0);
        Ok(data.map(|it| format!("{:?}", (&it.name, &it.location, &it.terms, &it.logic, &it.assumptions))).collect())
    }

    #[test]
    fn threads_change_neither_decisions_nor_errors() {
        let endings = [("a", true), ("decision d2 = a", false), ("x / 0 > 1", false), ("const UNUSED = 1 / 0", false)];
        for (last, is_valid) in endings {
            let alone = read(last, 1);
            assert_eq!(alone.is_ok(), is_valid, "{last}");
            assert!(read(last, 3) == alone, "{last}");
        }
    }
}
