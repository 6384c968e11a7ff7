//! A section that is laid out but not yet drawn. Its strings are plain text, which each format escapes in its own way.

use std::borrow::Cow;

pub(super) use super::plot::BoxPlot;
use crate::analysis::decision::Status;

/// What a piece of text means, from which a format chooses its look.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Tone {
    #[default]
    Plain,
    Strong,
    Faint,
    Verdict(Status),
    Warning,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Span {
    pub text: String,
    pub tone: Tone,
}

pub(super) struct Document {
    pub name: String,
    pub location: Option<String>,
    /// The decision as it was written.
    pub text: String,
    /// The decision as it was parsed, over the conditions' labels.
    pub formula: Vec<Span>,
    pub blocks: Vec<Block>,
    /// The closing sentences.
    pub outcome: Vec<Span>,
}

pub(super) enum Block {
    Table(Table),
    /// Only HTML draws it, so a table must give its figures too.
    Plot(BoxPlot),
    /// Sentences under a title. Backticks in them enclose code.
    Remarks {
        title: Span,
        items: Vec<Remark>,
    },
}

pub(super) struct Remark {
    /// What the sentence is about; it may be empty.
    pub subject: String,
    pub text: String,
}

pub(super) struct Table {
    pub title: String,
    pub columns: Vec<Column>,
}

pub(super) struct Column {
    /// A heading that neighbouring columns may share, or nothing.
    pub group: String,
    pub heading: String,
    pub is_numeric: bool,
    pub cells: Vec<Span>,
}

/// One of a report's totals.
pub(super) struct Figure {
    pub value: usize,
    pub label: String,
    pub tone: Tone,
}

impl Tone {
    pub(super) fn on(self, text: impl Into<String>) -> Span {
        Span { text: text.into(), tone: self }
    }
}

impl Column {
    pub(super) fn new(heading: impl Into<String>, cells: impl IntoIterator<Item = Span>) -> Self {
        Self { group: String::new(), heading: heading.into(), is_numeric: false, cells: cells.into_iter().collect() }
    }

    pub(super) fn numeric(self) -> Self {
        Self { is_numeric: true, ..self }
    }

    pub(super) fn under(self, group: impl Into<String>) -> Self {
        Self { group: group.into(), ..self }
    }
}

impl Table {
    pub(super) fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }

    /// The runs of columns that share a heading.
    pub(super) fn groups(&self) -> impl Iterator<Item = &[Column]> {
        self.columns.chunk_by(|left, right| left.group == right.group)
    }

    pub(super) fn has_groups(&self) -> bool {
        self.columns.iter().any(|column| !column.group.is_empty())
    }
}

/// Splits a sentence into its prose and its code, which is marked `true`.
pub(super) fn prose_and_code(sentence: &str) -> Vec<(bool, &str)> {
    let bytes = sentence.as_bytes();
    let (mut parts, mut start) = (Vec::new(), 0);
    let (mut is_code, mut is_string, mut is_escaped) = (false, false, false);
    for (at, &byte) in bytes.iter().enumerate() {
        // A backtick in a character or string literal belongs to the code.
        let is_character = at > 0 && bytes[at - 1] == b'\'' && bytes.get(at + 1) == Some(&b'\'');
        match byte {
            _ if std::mem::take(&mut is_escaped) || is_character && !is_string => {}
            b'\\' => is_escaped = is_code,
            b'"' => is_string = is_code && !is_string,
            b'`' if !is_string => {
                parts.push((is_code, &sentence[start..at]));
                (start, is_code) = (at + 1, !is_code);
            }
            _ => {}
        }
    }
    parts.push((is_code, &sentence[start..]));
    parts
}

/// Spells out the characters that would move a terminal's cursor, end a line, or reorder the text around them.
pub(super) fn harmless(text: &str) -> Cow<'_, str> {
    let acts = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(acts) {
        return text.into();
    }
    text.chars().map(|c| if acts(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// The number with its noun, as in "1 test" and "2 tests".
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {}", plural(count, noun))
}

pub(super) fn plural(count: usize, noun: &str) -> String {
    if count == 1 { noun.to_owned() } else { format!("{noun}s") }
}

/// Generated names differ at their ends, so more of the end is kept.
pub(super) fn abridged(text: &str, longest: usize) -> String {
    let characters: Vec<char> = text.chars().collect();
    if characters.len() <= longest {
        return text.to_owned();
    }
    let (start, end) = (&characters[..longest / 4], &characters[characters.len() + 1 + longest / 4 - longest..]);
    start.iter().chain(&['…']).chain(end).collect()
}
