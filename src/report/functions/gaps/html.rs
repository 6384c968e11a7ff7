//! The sources, with each condition marked by its worst obligation and each gap under its line.

use std::collections::BTreeMap;

use askama::Template;

use super::GapReport;
use super::entries::Entry;
use super::tables::Row;
use crate::analysis::c::Listing;
use crate::analysis::decision::Status;
use crate::report::document::{Figure, harmless, prose_and_code};
use crate::report::html::HEADER;

/// From the best to the worst.
const MARKS: [&str; 5] = ["covered", "accepted", "infeasible", "missing", "unknown"];

#[derive(Template)]
#[template(path = "gaps.html", whitespace = "suppress")]
struct Page<'r> {
    settings: String,
    summary: Vec<String>,
    figures: Vec<Figure>,
    justified: Vec<Row>,
    files: Vec<File<'r>>,
    /// Those whose source cannot be shown.
    others: Vec<&'r Entry<'r>>,
}

struct File<'r> {
    name: &'r str,
    lines: Vec<Line<'r>>,
}

struct Line<'r> {
    /// Each with its class, which may be empty.
    pieces: Vec<(&'static str, String)>,
    entries: Vec<&'r Entry<'r>>,
}

/// The start and the end of a condition, and a position in [`MARKS`].
type Mark = ((usize, usize), (usize, usize), usize);

impl GapReport<'_> {
    /// One page that needs no other file: the totals, the table of justifications, and the annotated sources.
    pub(super) fn to_html(&self) -> String {
        let mut marks: BTreeMap<&str, (&Listing, Vec<Mark>)> = BTreeMap::new();
        for gaps in self.functions {
            let (_, marks) = marks.entry(gaps.listing.name()).or_insert((&gaps.listing, Vec::new()));
            for (own, it) in gaps.decisions.iter().flat_map(|own| own.obligations.iter().map(move |it| (own, it))) {
                let rank = match it.status() {
                    _ if it.is_covered() => 0,
                    Status::Infeasible => 2,
                    _ if self.justifications.get(it).is_some() => 1,
                    Status::Feasible => 3,
                    Status::Unknown => 4,
                };
                let span = gaps.function().decisions()[own.index].span_of(it.condition());
                marks.extend((span.path() == gaps.function().span().path()).then_some((
                    span.start(),
                    span.end(),
                    rank,
                )));
            }
        }
        let mut unplaced: BTreeMap<(&str, usize), Vec<&Entry<'_>>> = BTreeMap::new();
        self.entries.iter().for_each(|it| unplaced.entry((it.file, it.line)).or_default().push(it));
        let mut files = Vec::new();
        for (name, (listing, marks)) in marks {
            let line =
                |(pieces, number)| Line { pieces, entries: unplaced.remove(&(name, number)).unwrap_or_default() };
            files.push(File { name, lines: annotate(listing, &marks).into_iter().zip(1..).map(line).collect() });
        }
        let page = Page {
            settings: self.settings.to_string(),
            summary: self.summary(),
            figures: self.figures(),
            justified: self.justified().collect(),
            files,
            others: unplaced.into_values().flatten().collect(),
        };
        let header = HEADER.replace("</style>", concat!(include_str!("../../html/gaps.css"), "</style>"));
        header + &page.render().expect("a string takes any write") + "\n"
    }
}

fn annotate(listing: &Listing, marks: &[Mark]) -> Vec<Vec<(&'static str, String)>> {
    let lines: Vec<&[u8]> = (1..).map_while(|number| listing.line(number)).collect();
    let mut ranks: Vec<Vec<Option<usize>>> = lines.iter().map(|line| vec![None; line.len()]).collect();
    for &(start, end, rank) in marks {
        for (line, number) in ranks.iter_mut().zip(1..).take(end.0).skip(start.0 - 1) {
            let (from, to) =
                (if number == start.0 { start.1 - 1 } else { 0 }, if number == end.0 { end.1 - 1 } else { line.len() });
            line.iter_mut().take(to).skip(from).for_each(|it| *it = Some(rank).max(*it));
        }
    }
    let pieces = |(mut rest, ranks): (&[u8], Vec<Option<usize>>)| {
        let piece = |run: &[Option<usize>]| {
            let bytes = rest.split_off(..run.len()).unwrap_or_default();
            let text = crate::support::text::decode(bytes).into_owned();
            (run[0].map_or("", |rank| MARKS[rank]), text.split('\t').map(harmless).collect::<Vec<_>>().join("\t"))
        };
        ranks.chunk_by(|a, b| a == b).map(piece).collect()
    };
    lines.into_iter().zip(ranks).map(pieces).collect()
}
