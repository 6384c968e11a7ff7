//! The documents on a rewrite and on a simplified decision.

use super::{Sheet, remarks};
use crate::analysis::decision::{Obligation, Status};
use crate::analysis::rewrite::{Adequacy, Judgement, Simplification};
use crate::explain::Premise;
use crate::ir::Shape;
use crate::report::Totals;
use crate::report::document::{Block, Document, Figure, Span, Tone, counted, plural};
use crate::report::rewritten::Comparison;

const SIDES: [&str; 2] = ["original", "rewrite"];

pub(in crate::report) fn rewrite(comparison: &Comparison<'_>, shape: &Shape) -> Document {
    let (sheet, rewrite) = (Sheet::new(shape, std::iter::empty()), comparison.rewrite);
    let mut blocks = sheet.setting();
    let notes = rewrite.rewritten().notes().filter(|note| !rewrite.original().notes().any(|own| own == *note));
    let warnings = notes.map(str::to_owned).chain(comparison.warnings.iter().cloned());
    blocks.extend(remarks(Tone::Warning.on("Warnings"), warnings.map(|text| (String::new(), text))));
    match &comparison.adequacy {
        Some(both) => blocks.extend(both.iter().zip([0, 1]).filter_map(|(adequacy, from)| suites(adequacy, from))),
        None => {
            let items = comparison.implications.iter().zip([0, 1]).map(|(judgement, from)| {
                let answer = match judgement {
                    Judgement::Holds(_) => "yes".to_owned(),
                    Judgement::Fails(found) => format!("no: {}", found.sentence([SIDES[from], SIDES[1 - from]])),
                    Judgement::Unknown(reason) => format!("unknown: {reason}"),
                };
                (format!("{} => {}", SIDES[from], SIDES[1 - from]), answer)
            });
            blocks.extend(remarks(Tone::Strong.on("Implication"), items));
        }
    }
    let [yes, no] = if comparison.implies { ["Implied", "Not implied"] } else { ["Equivalent", "Not equivalent"] };
    let scope = if rewrite.0.are_numbers { " as a truth value" } else { "" };
    let outcome = match comparison.verdict() {
        Judgement::Holds(premises) => verdict(Status::Feasible, yes, format!("{scope}.{}", resting_on(premises))),
        Judgement::Fails(found) => verdict(Status::Infeasible, no, format!(": {found}.")),
        Judgement::Unknown(reason) => verdict(Status::Unknown, "Unknown", format!(": {reason}.")),
    };
    let text = format!("{}  →  {}", rewrite.original().text(), rewrite.rewritten().text());
    Document { name: "rewrite".to_owned(), location: None, formula: vec![Tone::Plain.on(&text)], text, blocks, outcome }
}

fn verdict(status: Status, word: &str, rest: String) -> Vec<Span> {
    vec![Tone::Verdict(status).on(word), Tone::Plain.on(rest)]
}

fn resting_on(premises: &[Premise]) -> String {
    if premises.is_empty() { String::new() } else { format!(" This rests on {}.", Premise::list(premises)) }
}

fn suites(adequacy: &Adequacy, from: usize) -> Option<Block> {
    let (analysis, [own, other]) = (adequacy.analysis(), [SIDES[from], SIDES[1 - from]]);
    let texts: Vec<&str> = analysis.conditions().map(|condition| condition.text()).collect();
    let name = |it: &Obligation| {
        let owner =
            it.condition().map_or("the decision".to_owned(), |id| format!("condition {}, `{}`", id + 1, texts[id]));
        format!("{owner}: {} {}", it.criterion(), it.goal())
    };
    let answer = match adequacy.is_kept() {
        Some(true) => format!("is adequate for the {other} too"),
        Some(false) => format!("can miss {} of the {other}", counted(adequacy.new_obligations().len(), "obligation")),
        None => format!("may or may not be adequate for the {other}; raise the effort"),
    };
    let new = adequacy.new_obligations().map(|it| format!("new: {}", name(it)));
    let undecided = adequacy.undecided_obligations().map(|it| format!("unknown: {}", name(it)));
    let title = Tone::Strong.on(format!("An adequate suite for the {own}"));
    remarks(title, [answer].into_iter().chain(new).chain(undecided).map(|text| (String::new(), text)))
}

pub(in crate::report) fn simplification(simplification: &Simplification, shape: &Shape) -> Document {
    let sheet = Sheet::new(shape, std::iter::empty());
    let mut blocks = sheet.preamble();
    let removed = simplification.removed().map(|(id, text)| (sheet.label(Some(id)).to_owned(), format!("`{text}`")));
    blocks.extend(remarks(Tone::Warning.on("Removed"), removed));
    let simpler = (String::new(), format!("`{}`", simplification.rewrite().rewritten().text()));
    blocks.extend(remarks(Tone::Strong.on("Simplified"), (simplification.removed().len() > 0).then_some(simpler)));
    let warnings = simplification.warnings.iter().map(|text| (String::new(), text.clone()));
    blocks.extend(remarks(Tone::Warning.on("Warnings"), warnings));
    let mut outcome = vec![Tone::Plain.on(match (simplification.removed().len(), simplification.shortfall()) {
        (0, None) => "No condition can be removed.".to_owned(),
        (0, Some(_)) => "No condition was removed.".to_owned(),
        (count, _) => {
            let premises = resting_on(simplification.premises());
            format!("{count} of {} removed; proved equivalent.{premises}", counted(shape.conditions.len(), "condition"))
        }
    })];
    let doubt = simplification.shortfall().map(|it| format!(" It is unknown whether more can go: {it}."));
    outcome.extend(doubt.map(|text| Tone::Verdict(Status::Unknown).on(text)));
    sheet.document(blocks, outcome)
}

pub(super) fn summary(totals: &Totals, removed: usize) -> Vec<Figure> {
    let figure = |value, label| Figure { value, label, tone: Tone::Plain };
    let noun = |value, noun| figure(value, plural(value, noun));
    vec![
        noun(totals.decisions, "decision"),
        noun(totals.conditions, "condition"),
        figure(removed, "removed".to_owned()),
    ]
}
