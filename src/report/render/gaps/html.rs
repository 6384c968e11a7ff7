//! Gaps in coverage as an HTML page of the sources. A condition or a label is marked by its worst obligation, and messages follow
//! its line.

use std::collections::BTreeMap;

use askama::Template;

use crate::analysis::c::{Listing, Span};
use crate::analysis::decision::{Obligation, Status};
use crate::analysis::measure::Justifications;
use crate::report::content::gaps::message::Message;
use crate::report::content::gaps::report::{GapReport, JustifiedGap};
use crate::report::layout::document::Figure;
use crate::report::render::html::HEADER;
use crate::report::words::{escape_controls, fragments};
use crate::support::text::decode;

/// The CSS classes of marked conditions, from the best to the worst. A position in this list is a rank.
const MARKS: [&str; 6] = ["covered", "accepted", "infeasible", "missing", "unconfirmed", "unknown"];

#[derive(Template)]
#[template(path = "gaps.html", whitespace = "suppress")]
struct GapsPage<'r> {
    settings: String,
    summary: Vec<String>,
    figures: Vec<Figure>,
    justified: Vec<JustifiedGap<'r>>,
    files: Vec<AnnotatedFile<'r>>,
    /// The messages whose source cannot be shown.
    others: Vec<&'r Message<'r>>,
}

struct AnnotatedFile<'r> {
    name: &'r str,
    lines: Vec<AnnotatedLine<'r>>,
}

struct AnnotatedLine<'r> {
    pieces: Vec<Piece>,
    messages: Vec<&'r Message<'r>>,
}

/// A stretch of a line that is marked alike.
struct Piece {
    /// One of [`MARKS`], or empty.
    class: &'static str,
    text: String,
}

/// The place of a condition, with the rank of one of its obligations.
struct Mark<'r> {
    span: &'r Span,
    rank: usize,
}

pub(crate) fn report(report: &GapReport<'_>) -> String {
    let mut by_line: BTreeMap<(&str, usize), Vec<&Message<'_>>> = BTreeMap::new();
    for message in &report.messages {
        by_line.entry((message.file, message.line)).or_default().push(message);
    }
    let mut files = Vec::new();
    for (name, (listing, marks)) in marks_by_file(report) {
        let lines = annotate(listing, &marks).into_iter().zip(1..).map(|(pieces, number)| AnnotatedLine {
            pieces,
            messages: by_line.remove(&(name, number)).unwrap_or_default(),
        });
        files.push(AnnotatedFile { name, lines: lines.collect() });
    }
    let page = GapsPage {
        settings: report.settings.to_string(),
        summary: report.summary(),
        figures: report.figures(),
        justified: report.justified(),
        files,
        others: by_line.into_values().flatten().collect(),
    };
    let header = HEADER.replace("</style>", concat!(include_str!("../templates/gaps.css"), "</style>"));
    header + &page.render().expect("a string takes any write") + "\n"
}

/// The text of each file and a mark for each obligation in it, by the file's name.
fn marks_by_file<'r>(report: &GapReport<'r>) -> BTreeMap<&'r str, (&'r Listing, Vec<Mark<'r>>)> {
    let mut files = BTreeMap::new();
    for gaps in report.functions {
        let (_, marks) = files.entry(gaps.listing.name()).or_insert((&gaps.listing, Vec::new()));
        let function = gaps.function();
        for decision in gaps.all() {
            for obligation in &decision.obligations {
                let span = function.decision_at(decision.index).span_of(obligation.condition());
                // A function can include a part of its body from another file.
                if span.path() == function.span().path() {
                    marks.push(Mark { span, rank: rank(obligation, report.justifications) });
                }
            }
        }
    }
    files
}

fn rank(obligation: &Obligation, justifications: &Justifications) -> usize {
    match obligation.status() {
        _ if obligation.is_covered() => 0,
        Status::Infeasible => 2,
        _ if justifications.get(obligation).is_some() => 1,
        Status::Feasible if obligation.is_confirmed() => 3,
        Status::Feasible => 4,
        Status::Unknown => 5,
    }
}

/// Cuts each line into pieces. Where marks overlap, each byte takes the worst.
fn annotate(listing: &Listing, marks: &[Mark<'_>]) -> Vec<Vec<Piece>> {
    let lines: Vec<&[u8]> = (1..).map_while(|number| listing.line(number)).collect();
    let mut ranks: Vec<Vec<Option<usize>>> = lines.iter().map(|line| vec![None; line.len()]).collect();
    for mark in marks {
        let (first_line, first_column) = mark.span.start();
        let (last_line, end_column) = mark.span.end();
        for (line, number) in ranks.iter_mut().zip(1..).take(last_line).skip(first_line - 1) {
            let start = if number == first_line { first_column - 1 } else { 0 };
            let end = if number == last_line { end_column - 1 } else { line.len() };
            for rank in line.iter_mut().take(end).skip(start) {
                *rank = Some(mark.rank).max(*rank);
            }
        }
    }
    lines.into_iter().zip(&ranks).map(|(line, ranks)| pieces(line, ranks)).collect()
}

/// `ranks` has an item for each byte of the line.
fn pieces(mut line: &[u8], ranks: &[Option<usize>]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for run in ranks.chunk_by(|a, b| a == b) {
        let text = decode(line.split_off(..run.len()).unwrap_or_default());
        // Tabs are the only control characters that stay.
        let text = text.split('\t').map(escape_controls).collect::<Vec<_>>().join("\t");
        pieces.push(Piece { class: run[0].map_or("", |rank| MARKS[rank]), text });
    }
    pieces
}
