//! Draws documents for a terminal.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::document::{Block, Column, Document, Figure, Remark, Span, Table, Tone, harmless, prose_and_code};
use super::settings::Settings;
use crate::analysis::decision::Status;

/// Prose is wrapped at a fixed width, so that the output does not depend on the terminal.
const WIDTH: usize = 110;
const INDENT: usize = 2;
const GAP: usize = 2;

/// A cell that is wider than this does not widen its column, and pushes the rest of its row to a line of its own.
const WIDEST_CELL: usize = 64;

pub(super) fn section(document: &Document, color: bool) -> String {
    let mut pen = Pen { out: String::new(), color, column: 0, owed: 0 };
    pen.put(&document.name, Tone::Strong);
    pen.put(":", Tone::Plain);
    pen.owed = 1;
    pen.wrap([(document.text.as_str(), Tone::Plain)], INDENT * 2);
    pen.end_line();
    if let Some(location) = &document.location {
        pen.tab(INDENT);
        pen.put(&format!("at {location}"), Tone::Faint);
        pen.end_line();
    }
    if document.formula.iter().map(|span| span.text.as_str()).collect::<String>() != document.text {
        pen.tab(INDENT);
        pen.put("read as", Tone::Faint);
        pen.owed = 1;
        pen.spans(&document.formula, pen.column + 1);
    }
    for block in &document.blocks {
        match block {
            Block::Table(table) => pen.after_gap().table(table),
            Block::Remarks { title, items } => pen.after_gap().remarks(title, items),
            Block::Plot(_) => {}
        }
    }
    pen.end_line();
    pen.spans(&document.outcome, 0);
    pen.end_line();
    pen.out
}

pub(super) fn footer(figures: &[Figure], settings: &Settings, color: bool) -> String {
    let mut pen = Pen { out: String::new(), color, column: 0, owed: 0 };
    if !figures.is_empty() {
        let values = Column::new("", figures.iter().map(|it| it.tone.on(it.value.to_string()))).numeric();
        let labels = Column::new("", figures.iter().map(|it| it.tone.on(&it.label)));
        pen.table(&Table { title: "Totals".to_owned(), columns: vec![values, labels] });
        pen.end_line();
    }
    pen.spans(&[Tone::Faint.on(settings.to_string())], INDENT);
    pen.out
}

pub(super) fn style(tone: Tone) -> Style {
    match tone {
        Tone::Plain => Style::new(),
        Tone::Strong => Style::new().bold(),
        Tone::Faint => Style::new().dimmed(),
        Tone::Verdict(Status::Feasible) => AnsiColor::Green.on_default().bold(),
        Tone::Verdict(Status::Infeasible) => AnsiColor::Red.on_default().bold(),
        Tone::Verdict(Status::Unknown) => AnsiColor::Yellow.on_default().bold(),
        Tone::Warning => AnsiColor::Magenta.on_default().bold(),
    }
}

fn width(text: &str) -> usize {
    harmless(text).width()
}

struct Pen {
    out: String,
    color: bool,
    column: usize,
    /// Spaces that are written only if more text follows on the line.
    owed: usize,
}

/// Where a column stands.
struct Slot {
    start: usize,
    width: usize,
    /// A rule stands before it, between two groups.
    is_ruled: bool,
}

impl Pen {
    fn put(&mut self, text: &str, tone: Tone) {
        if text.is_empty() {
            return;
        }
        let (text, style) = (harmless(text), if self.color { style(tone) } else { Style::new() });
        self.out.extend(std::iter::repeat_n(' ', self.owed));
        let _ = write!(self.out, "{style}{text}{style:#}");
        self.column += std::mem::take(&mut self.owed) + text.width();
    }

    /// Moves right to this column, on a new line if the pen is past it.
    fn tab(&mut self, column: usize) {
        if self.column > column {
            self.end_line();
        }
        self.owed = column - self.column;
    }

    fn end_line(&mut self) {
        self.out.push('\n');
        (self.column, self.owed) = (0, 0);
    }

    fn after_gap(&mut self) -> &mut Self {
        self.end_line();
        self
    }

    fn title(&mut self, text: &str, tone: Tone) {
        self.put(text, tone);
        self.end_line();
    }

    fn spans(&mut self, spans: &[Span], indent: usize) {
        self.wrap(spans.iter().map(|span| (span.text.as_str(), span.tone)), indent);
        self.end_line();
    }

    /// Breaks lines at spaces, though not inside a short piece of code or a character literal.
    fn wrap<'a>(&mut self, pieces: impl IntoIterator<Item = (&'a str, Tone)>, indent: usize) {
        let mut words: Vec<Vec<(&str, Tone)>> = vec![Vec::new()];
        for (text, tone) in pieces {
            let is_whole = text.starts_with('`') && text.len() < WIDTH / 2;
            let is_literal = |at: usize| text[..at].ends_with('\'') && text[at + 1..].starts_with('\'');
            let mut start = 0;
            for (at, _) in text.match_indices(' ').filter(|(at, _)| !is_whole && !is_literal(*at)) {
                words.last_mut().into_iter().for_each(|word| word.push((&text[start..at], tone)));
                words.push(Vec::new());
                start = at + 1;
            }
            words.last_mut().into_iter().for_each(|word| word.push((&text[start..], tone)));
        }
        for (index, word) in words.iter().enumerate() {
            if index > 0 {
                self.owed += 1;
                if self.column + self.owed + word.iter().map(|(text, _)| width(text)).sum::<usize>() > WIDTH {
                    self.end_line();
                    self.owed = indent;
                }
            }
            word.iter().for_each(|(text, tone)| self.put(text, *tone));
        }
    }

    /// Writes from this column on, and breaks lines after commas.
    fn list(&mut self, text: &str, tone: Tone, indent: usize) {
        self.tab(indent);
        for item in text.split_inclusive(", ").map(str::trim_end) {
            if self.column > indent && self.column + self.owed + width(item) > WIDTH {
                self.tab(indent);
            }
            self.put(item, tone);
            self.owed = 1;
        }
    }

    fn remarks(&mut self, title: &Span, items: &[Remark]) {
        self.title(&title.text, title.tone);
        let widest = items.iter().map(|item| width(&item.subject)).max().unwrap_or(0);
        let start = INDENT + if widest > 0 { widest + GAP } else { 0 };
        for item in items {
            self.tab(INDENT);
            self.put(&item.subject, if title.tone == Tone::Strong { Tone::Faint } else { Tone::Strong });
            self.tab(start);
            let parts = prose_and_code(&item.text);
            // Backticks set code off from prose. A list of nothing but code is clearer without them.
            let has_prose = parts.iter().any(|(is_code, text)| !is_code && text.contains(char::is_alphabetic));
            let quote = |(is_code, text)| if is_code && has_prose { format!("`{text}`") } else { String::from(text) };
            let parts: Vec<String> = parts.into_iter().map(quote).collect();
            self.wrap(
                parts.iter().map(|part| (part.as_str(), Tone::Plain)),
                if widest > 0 { start } else { 2 * INDENT },
            );
            self.end_line();
        }
    }

    fn table(&mut self, table: &Table) {
        self.title(&table.title, Tone::Strong);
        let slots = slots(table);
        if table.has_groups() {
            let mut previous = "";
            let groups = table.columns.iter().map(|column| match std::mem::replace(&mut previous, &column.group) {
                previous if previous == column.group => ("", Tone::Faint, false),
                _ => (column.group.as_str(), Tone::Faint, false),
            });
            self.row(&slots, groups);
        }
        if table.columns.iter().any(|column| !column.heading.is_empty()) {
            self.row(&slots, table.columns.iter().map(|it| (it.heading.as_str(), Tone::Strong, it.is_numeric)));
        }
        for row in 0..table.rows() {
            let cells = table.columns.iter().map(|it| (it.cells[row].text.as_str(), it.cells[row].tone, it.is_numeric));
            self.row(&slots, cells);
        }
    }

    fn row<'a>(&mut self, slots: &[Slot], cells: impl Iterator<Item = (&'a str, Tone, bool)>) {
        for (index, (slot, (text, tone, is_numeric))) in slots.iter().zip(cells).enumerate() {
            if slot.is_ruled {
                if self.column >= slot.start - GAP {
                    self.end_line();
                }
                self.tab(slot.start - GAP);
                self.put("|", Tone::Faint);
            }
            if index + 1 == slots.len() && text.contains(" = ") && slot.start + width(text) > WIDTH {
                self.list(text, tone, if slot.start < WIDTH / 2 { slot.start } else { slots[0].start + 4 * INDENT });
            } else if !text.is_empty() {
                self.tab(slot.start + if is_numeric { slot.width.saturating_sub(width(text)) } else { 0 });
                self.put(text, tone);
            }
        }
        self.end_line();
    }
}

fn slots(table: &Table) -> Vec<Slot> {
    let (mut slots, mut start) = (Vec::new(), INDENT);
    for group in table.groups() {
        let is_ruled = !slots.is_empty();
        start += usize::from(is_ruled);
        let least_end = start + width(&group[0].group) + GAP;
        for (index, column) in group.iter().enumerate() {
            let is_prose = column.group.is_empty() && !column.is_numeric;
            let widths = column.cells.iter().map(|cell| width(&cell.text)).filter(|it| !is_prose || *it <= WIDEST_CELL);
            let width = widths.fold(width(&column.heading), usize::max);
            slots.push(Slot { start, width, is_ruled: is_ruled && index == 0 });
            start += width + GAP;
        }
        start = start.max(least_end);
    }
    slots
}
