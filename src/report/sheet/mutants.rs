//! The document on a decision's mutants.

use super::measured::{breakdown, percent};
use super::{Sheet, remarks, table};
use crate::analysis::decision::{Status, Test};
use crate::analysis::faults::{Detection, FaultClass, Method, Mutant, MutantStatus, Mutation, Score, Suites};
use crate::explain::Premise;
use crate::ir::Origin;
use crate::report::Totals;
use crate::report::document::{Block, Column, Document, Figure, Span, Tone, counted, plural};

/// Unless all are asked for, further mutants in one list are only counted.
const MOST_LISTED: usize = 30;

/// A mutant that is longer than this is shown by its change, with `CONTEXT` characters on either side.
const LONGEST_WHOLE: usize = 60;
const CONTEXT: usize = 16;

struct Lister<'l> {
    sheet: &'l Sheet<'l>,
    mutation: &'l Mutation,
    lists_all: bool,
}

pub(in crate::report) fn mutation(mutation: &Mutation, lists_all: bool) -> Document {
    let sheet = Sheet::new(&mutation.shape, std::iter::empty());
    let lister = Lister { sheet: &sheet, mutation, lists_all };
    let (given, added) = mutation.tests().split_at(mutation.given());
    let mut blocks = sheet.preamble();
    if lists_all || given.len() <= MOST_LISTED {
        blocks.extend(sheet.tests("Tests".to_owned(), mutation.tests(), &[]));
    } else if let Some(Block::Table(mut table)) = sheet.tests("Tests to add".to_owned(), added, &[]) {
        (given.len() + 1..).zip(&mut table.columns[0].cells).for_each(|(number, cell)| cell.text = number.to_string());
        blocks.push(Block::Table(table));
    }
    blocks.extend(scores(mutation));

    let killing = |it: &Mutant| format!("test {}{}", it.killed_by().map_or(0, |test| test + 1), manner(it));
    let killer = |it: &Mutant| it.killer().map(|test| lister.inputs(test)).unwrap_or_default() + manner(it);
    let reason = |it: &Mutant| it.reason().map(ToString::to_string).unwrap_or_default();
    let with = |status| move |it: &Mutant| it.status() == status;
    blocks.extend(lister.list("Killed", with(MutantStatus::Killed), &[("by", &killing)]).filter(|_| lists_all));
    blocks.extend(lister.list("Alive", with(MutantStatus::Alive), &[("would be killed by", &killer)]));
    blocks.extend(lister.list("Equivalent", with(MutantStatus::Equivalent), &[]));
    let mut premises: Vec<Premise> = Vec::new();
    for premise in mutation.mutants().iter().flat_map(Mutant::premises) {
        premises.extend(premises.iter().all(|it| it.to_string() != premise.to_string()).then(|| premise.clone()));
    }
    let premises = (!premises.is_empty()).then(|| (String::new(), Premise::list(&premises)));
    blocks.extend(remarks(Tone::Strong.on("Equivalence may rest on"), premises));
    blocks.extend(lister.list("Unknown", with(MutantStatus::Unknown), &[("why", &reason)]));
    blocks.extend(mutation.suites().into_iter().flat_map(|suites| lister.detections(suites, lists_all)));

    let mut outcome = score_sentence(mutation.score());
    outcome.push(Tone::Plain.on(suite_sentence(mutation)));
    if let count @ 1.. = mutation.unmade.len() {
        let text = format!(" Of the unknown, {count} could not be made in time; raise the timeout.");
        outcome.push(Tone::Verdict(Status::Unknown).on(text));
    }
    if let count @ 1.. = mutation.unknown_obligations() {
        let text = format!(" {} unknown; see `mcdc analyze`.", counted(count, "obligation"));
        outcome.push(Tone::Verdict(Status::Unknown).on(text));
    }
    sheet.document(blocks, outcome)
}

fn suite_sentence(mutation: &Mutation) -> String {
    let (added, bound) = (mutation.tests().len() - mutation.given(), mutation.lower_bound() - mutation.given());
    let tests = counted(added, "test");
    match (mutation.given(), mutation.is_smallest()) {
        (0, true) => format!(" {tests}, proved smallest."),
        (0, false) => format!(" {tests}, not proved smallest: at least {bound} are needed."),
        (given, _) if added == 0 => format!(" {} given.", counted(given, "test")),
        (given, true) => format!(" {given} given and {tests} to add, proved fewest."),
        (given, false) => format!(" {given} given and {tests} to add, not proved fewest: the lower bound is {bound}."),
    }
}

fn manner(mutant: &Mutant) -> &'static str {
    if mutant.is_undefined() { " (undefined)" } else { "" }
}

pub(in crate::report) fn kinds(score: Score) -> [(usize, &'static str, Tone); 4] {
    [
        (score.killed(), "killed", Tone::Verdict(Status::Feasible)),
        (score.alive(), "alive", Tone::Warning),
        (score.equivalent(), "equivalent", Tone::Strong),
        (score.unknown(), "unknown", Tone::Verdict(Status::Unknown)),
    ]
}

fn share(score: Score) -> String {
    percent(score.killed(), score.total() - score.equivalent())
}

fn scores(mutation: &Mutation) -> Option<Block> {
    score_table(&mutation.classes().map(|class| (class.name(), mutation.score_of(class))).collect::<Vec<_>>())
}

pub(in crate::report) fn score_table(classes: &[(&str, Score)]) -> Option<Block> {
    let scores: Vec<Score> = classes.iter().map(|(_, score)| *score).collect();
    let mut columns = vec![Column::new("class", classes.iter().map(|(name, _)| Tone::Plain.on(*name)))];
    for (at, (total, heading, tone)) in kinds(scores.iter().copied().sum()).into_iter().enumerate() {
        let cell = |score: &Score| match kinds(*score)[at].0 {
            0 => Tone::Faint.on("0"),
            count => tone.on(count.to_string()),
        };
        columns.extend(
            (total > 0 || heading != "unknown").then(|| Column::new(heading, scores.iter().map(cell)).numeric()),
        );
    }
    columns.push(Column::new("score", scores.iter().map(|score| Tone::Plain.on(share(*score)))).numeric());
    table("Mutants", columns)
}

pub(in crate::report) fn score_sentence(score: Score) -> Vec<Span> {
    breakdown(counted(score.total(), "mutant"), &kinds(score), &share(score))
}

pub(super) fn summary(totals: &Totals, score: Score) -> Vec<Figure> {
    let figure = |value, label, tone| Figure { value, label, tone: if value > 0 { tone } else { Tone::Plain } };
    let noun = |value, noun| figure(value, plural(value, noun), Tone::Plain);
    let mut figures = vec![noun(totals.decisions, "decision"), noun(score.total(), "mutant")];
    figures.extend(kinds(score).map(|(value, word, tone)| figure(value, word.to_owned(), tone)));
    figures[2].label += &format!(" ({})", share(score));
    let proved = plural(totals.proved_smallest, "suite") + " proved smallest";
    figures.extend([noun(totals.tests, "test"), figure(totals.proved_smallest, proved, Tone::Plain)]);
    figures
}

/// The mutants that a list has room for, and a title that says if others are left out.
pub(in crate::report) fn listed_mutants<M>(
    title: &str,
    mutants: Vec<M>,
    class: impl Fn(&M) -> FaultClass,
    lists_all: bool,
) -> (String, Vec<M>) {
    if lists_all || mutants.len() <= MOST_LISTED {
        return (title.to_owned(), mutants);
    }
    // Each class gets its turn, so that a large one does not crowd out the others.
    let runs = mutants.chunk_by(|a, b| class(a) == class(b));
    let turns: Vec<usize> = runs.flat_map(|run| 0..run.len()).collect();
    let title = format!("{title}: {MOST_LISTED} of {}", mutants.len());
    let mut queue: Vec<_> = mutants.into_iter().enumerate().collect();
    queue.sort_by_key(|(place, _)| turns[*place]);
    queue.truncate(MOST_LISTED);
    queue.sort_by_key(|(place, _)| *place);
    (title, queue.into_iter().map(|(_, mutant)| mutant).collect())
}

/// A heading, and the cell for a mutant.
type Detail<'d> = (&'d str, &'d dyn Fn(&Mutant) -> String);

impl Lister<'_> {
    fn list(&self, title: &str, is_listed: impl Fn(&Mutant) -> bool, details: &[Detail<'_>]) -> Option<Block> {
        let all = self.mutation.mutants().iter().filter(|it| is_listed(it)).collect();
        let (title, mutants) = listed_mutants(title, all, |it| it.class(), self.lists_all);
        let column =
            |(heading, cell): Detail<'_>| Column::new(heading, mutants.iter().map(|it| Tone::Plain.on(cell(it))));
        let first: [Detail<'_>; 2] =
            [("class", &|it| it.class().to_string()), ("mutant", &|it| self.shortened(it.text()))];
        table(title, first.into_iter().chain(details.iter().copied()).map(column).collect())
    }

    fn shortened(&self, text: &str) -> String {
        let [own, original]: [Vec<char>; 2] = [text, &self.mutation.original].map(|text| text.chars().collect());
        if own.len() <= LONGEST_WHOLE {
            return text.to_owned();
        }
        let same_start = own.iter().zip(&original).take_while(|(a, b)| a == b).count();
        let same_end =
            own[same_start..].iter().rev().zip(original[same_start..].iter().rev()).take_while(|(a, b)| a == b);
        let (start, end) = (same_start.saturating_sub(CONTEXT), own.len().min(own.len() - same_end.count() + CONTEXT));
        // An ellipsis is not worth a few characters.
        let (start, end) =
            (if start < CONTEXT / 2 { 0 } else { start }, if own.len() - end < CONTEXT / 2 { own.len() } else { end });
        let [before, after] = [start > 0, end < own.len()].map(|is_cut| is_cut.then_some('…'));
        before.into_iter().chain(own[start..end].iter().copied()).chain(after).collect()
    }

    fn inputs(&self, test: &Test) -> String {
        let variables = self.mutation.decision().variables().iter().enumerate();
        let inputs = variables.filter(|(_, variable)| variable.origin() != Origin::Macro);
        let spelt = inputs.map(|(at, it)| format!("{} = {}", it.name(), self.sheet.speller.spell(at, test.inputs[at])));
        spelt.collect::<Vec<_>>().join(", ")
    }

    fn detections(&self, suites: &Suites, lists_all: bool) -> impl Iterator<Item = Block> {
        let (count, size) = (suites.count(), counted(suites.size(), "test"));
        let method = match suites.method() {
            Method::Exact if count < WHOLE_NUMBERS => format!("exact, over all {count} smallest suites of {size}"),
            Method::Exact => format!("exact, over all {count:.3e} smallest suites of {size}"),
            Method::Sampled => format!("sampled: {count} smallest suites of {size}, weighted to stand for all"),
            Method::Drawn => format!("sampled roughly: {count} suites of {size}, drawn at random but not uniformly"),
        };
        let all = || self.mutation.mutants().iter().filter_map(Mutant::detection);
        let certain = all().filter(|it| it.is_certain() == Some(true)).count();
        let (conditions, theory) = (suites.conditions(), decimal(suites.chilenski_miller()));
        let items = [
            ("method", method),
            ("Chilenski and Miller", format!("P({conditions}, {}) = {theory}", suites.size())),
            ("certain", format!("every adequate suite kills {certain} of the {}", counted(all().count(), "mutant"))),
        ];

        let of = |cell: fn(&Detection, &Suites) -> Option<String>| {
            move |it: &Mutant| it.detection().and_then(|it| cell(it, suites)).unwrap_or_else(|| "unknown".to_owned())
        };
        let probability = of(|it, suites| {
            match <[f64; 2]>::from(it.probability()?.into_inner()).map(|share| fraction(share, suites)) {
                [least, most] if least == most => Some(least),
                [least, most] => Some(format!("{least} to {most}")),
            }
        });
        let rows = of(|it, suites| Some(format!("{} of {}", it.rows()?, suites.rows()?)));
        let always = of(|it, _| Some(if it.is_certain()? { "yes" } else { "no" }.to_owned()));
        let details: [Detail<'_>; 3] = [("probability", &probability), ("rows that kill", &rows), ("certain", &always)];
        let is_listed = |it: &Mutant| it.detection().is_some_and(|it| lists_all || it.is_certain() != Some(true));
        let title = if lists_all { "Detection by mutant" } else { "Mutants that an adequate suite can miss" };
        let remarks = remarks(Tone::Strong.on("Detection"), items.map(|(subject, text)| (subject.to_owned(), text)));
        remarks.into_iter().chain(self.list(title, is_listed, &details))
    }
}

/// Up to here a float holds every whole number, with room for rounding.
const WHOLE_NUMBERS: f64 = 1e14;

/// The largest denominator that a reader can take in.
const PLAIN_FRACTION: u32 = 100;

/// An exact share as a fraction, if it is a plain one.
fn fraction(share: f64, suites: &Suites) -> String {
    let is_whole = suites.method() == Method::Exact && suites.count() < WHOLE_NUMBERS;
    let (part, whole) = ((share * suites.count()).round() as u128, suites.count() as u128);
    match (1..=u128::from(PLAIN_FRACTION)).find(|below| is_whole && (part * below).is_multiple_of(whole)) {
        Some(1) => (part / whole).to_string(),
        Some(below) => format!("{}/{below}", part * below / whole),
        None => decimal(share),
    }
}

/// Nothing between 0 and 1 reads as either.
fn decimal(share: f64) -> String {
    format!("{:.3}", if share > 0.0 && share < 1.0 { share.clamp(0.001, 0.999) } else { share })
}
