//! Names the decisions of all the statements and has each extracted, on several threads if there are many.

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
struct Candidate {
    name: Option<Named>,
    root: NodeId,
    /// It is a decision. Otherwise it is a `let`, which is one only if it joins conditions.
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
    let (candidates, has_duplicate_names) = candidates(typed, statements);
    let parts = threads.min(candidates.len() / LEAST_PART);
    if parts > 1
        && !has_duplicate_names
        && let Some(extracted) = in_parts(typed, statements, &candidates, parts)
    {
        return extracted;
    }
    let mut extractor = Extractor::new(typed, statements, typed.steps_left(), problems);
    extract_all(&mut extractor, typed, &candidates, problems);
    extractor.check_unused(statements, problems);
    extractor.extracted
}

/// Extracts on one thread for each part, and the parts share the budget for lowering. After any problem it gives
/// nothing, so that a single pass can report all problems in their order.
fn in_parts(
    typed: &Arc<TypedAst>,
    statements: &[Statement],
    candidates: &[Candidate],
    parts: usize,
) -> Option<Extracted> {
    let shares: Vec<&[Candidate]> = candidates.chunks(candidates.len().div_ceil(parts)).collect();
    let extractors = parallel::map(parts, &shares, |candidates| {
        let mut problems = Problems::default();
        let mut extractor = Extractor::new(typed, statements, typed.steps_left() / parts, &mut problems);
        extract_all(&mut extractor, typed, candidates, &mut problems);
        problems.is_empty().then_some(extractor)
    });
    let mut whole = extractors.into_iter().reduce(|earlier, later| Some(earlier?.followed_by(later?)))??;
    let mut problems = Problems::default();
    whole.check_unused(statements, &mut problems);
    problems.is_empty().then_some(whole.extracted)
}

/// The statements that may give decisions, and whether two of them have the same name.
fn candidates(typed: &TypedAst, statements: &[Statement]) -> (Vec<Candidate>, bool) {
    let (mut is_label, mut has_duplicate_names) = (vec![false; typed.ast.symbols.len()], false);
    for statement in statements {
        if let Statement::Decision(Some(name), _) | Statement::Let(name, _) = statement {
            has_duplicate_names |= std::mem::replace(&mut is_label[name.symbol.index()], true);
        }
    }
    let is_free = |number: &usize| typed.ast.symbols.find(&made_up(*number)).is_none_or(|it| !is_label[it.index()]);
    let mut numbers = (1..).filter(is_free);
    let candidate = |statement: &Statement| match *statement {
        Statement::Decision(None, root) => {
            Some(Candidate { name: None, root, is_stated: true, number: numbers.next()? })
        }
        Statement::Decision(name, root) => Some(Candidate { name, root, is_stated: true, number: 0 }),
        Statement::Let(name, root) if !typed.inline => {
            Some(Candidate { name: Some(name), root, is_stated: false, number: 0 })
        }
        _ => None,
    };
    (statements.iter().filter_map(candidate).collect(), has_duplicate_names)
}

fn made_up(number: usize) -> String {
    format!("d{number}")
}

fn extract_all(extractor: &mut Extractor<'_>, typed: &TypedAst, candidates: &[Candidate], problems: &mut Problems) {
    let mut claimed: Vec<Option<Span>> = vec![None; typed.ast.symbols.len()];
    for &Candidate { name, root, is_stated, number } in candidates {
        if problems.is_full() {
            break;
        }
        let label = name.map_or_else(|| made_up(number), |name| typed.name(name.symbol).to_owned());
        let before = extractor.extracted.decisions.len();
        let outcome =
            extractor.extract_statement(label, root, name.map_or(typed.ast[root].span, |name| name.span), is_stated);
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
