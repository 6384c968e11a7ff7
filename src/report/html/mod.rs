//! Draws documents as one HTML page. The templates escape everything that they are given.

use askama::Template;

use super::document::{Block, Column, Document, Figure, Table, Tone, harmless, prose_and_code};
use super::settings::Settings;
use super::svg::Drawing;
use crate::analysis::decision::Status;

pub(super) const HEADER: &str = include_str!("header.html");

const INFALLIBLE: &str = "a string takes any write";

#[derive(Template)]
#[template(path = "section.html", whitespace = "suppress")]
struct SectionPage<'a> {
    document: &'a Document,
    drawing: Option<Result<Drawing, String>>,
}

#[derive(Template)]
#[template(path = "footer.html", whitespace = "suppress")]
struct FooterPage<'a> {
    figures: &'a [Figure],
    settings: String,
    /// The marks on conditions are for single decisions.
    has_legend: bool,
}

pub(super) fn section(document: &Document, drawing: Option<Result<Drawing, String>>) -> String {
    SectionPage { document, drawing }.render().expect(INFALLIBLE) + "\n"
}

pub(super) fn footer(figures: &[Figure], settings: &Settings) -> String {
    FooterPage { figures, settings: settings.to_string(), has_legend: !settings.is_of_model() }
        .render()
        .expect(INFALLIBLE)
        + "\n"
}

impl Tone {
    pub(super) fn class(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Strong => "strong",
            Self::Faint => "faint",
            Self::Verdict(status) => Status::name(status),
            Self::Warning => "warning",
        }
    }
}

impl Document {
    fn has_formula(&self) -> bool {
        self.formula.iter().any(|span| span.tone != Tone::Plain || span.text != self.text)
    }

    /// The place of the first table of results, which starts a new row of blocks.
    fn first_result(&self) -> usize {
        self.blocks.iter().take_while(|block| !matches!(block, Block::Table(table) if table.has_headings())).count()
    }
}

impl Table {
    fn has_headings(&self) -> bool {
        self.columns.iter().any(|column| !column.heading.is_empty())
    }

    /// Each column with its classes: whether it starts a group, and whether it is aligned to the right.
    fn classed(&self) -> impl Iterator<Item = (&Column, &'static str)> {
        self.columns.iter().enumerate().map(|(index, column)| {
            let starts_group = index > 0 && self.columns[index - 1].group != column.group;
            let classes = [["", " number"], [" ruled", " ruled number"]];
            (column, classes[usize::from(starts_group)][usize::from(column.is_numeric)])
        })
    }
}
