//! Draws documents as GitHub-flavoured Markdown. Users' text goes in code spans, or has its punctuation escaped.

use crate::analysis::decision::Status;
use crate::report::layout::document::{Block, Column, Document, Figure, Span, Table, Tone};
use crate::report::settings::Settings;
use crate::report::words::{escape_controls, fragments};

pub(super) const HEADER: &str = "# MC/DC report\n\n";

pub(super) fn section(document: &Document) -> String {
    let location = document.location.as_ref().map(|it| format!(" ({})", code(it))).unwrap_or_default();
    let formula: String = document.formula.iter().map(|span| span.text.as_str()).collect();
    let mut paragraphs = vec![format!("## {}{location}", code(&document.name)), code(&document.text)];
    if formula != document.text {
        paragraphs.push(format!("Read as {}", code(&formula)));
    }
    for block in &document.blocks {
        paragraphs.extend(match block {
            Block::Table(table) => [format!("### {}", prose(&table.title)), grid(table)],
            Block::Remarks { title, items } => {
                let items = items.iter().map(|item| match item.subject.as_str() {
                    "" => format!("- {}", sentence(&item.text)),
                    subject => format!("- **{}**: {}", prose(subject), sentence(&item.text)),
                });
                [format!("### {}", prose(&title.text)), items.collect::<Vec<_>>().join("\n")]
            }
        });
    }
    paragraphs.push(document.outcome.iter().map(|span| stressed(span, prose(&span.text))).collect());
    paragraphs.join("\n\n") + "\n\n"
}

pub(super) fn footer(figures: &[Figure], settings: &Settings) -> String {
    let items: String = figures.iter().map(|figure| format!("- {} {}\n", figure.value, figure.label)).collect();
    format!("## Totals\n\n{items}\n{}\n", prose(&settings.to_string()))
}

/// Markdown has one row of headings, so a column's group goes before its heading.
fn grid(table: &Table) -> String {
    let line = |cell: &dyn Fn(&Column) -> String| {
        // A table is split into cells before code spans are found, so `|` needs its backslash even inside one.
        let cells: Vec<String> = table.columns.iter().map(|column| cell(column).replace('|', r"\|")).collect();
        format!("| {} |", cells.join(" | "))
    };
    let heading = |column: &Column| match column.group.as_str() {
        // The columns of these groups are headed by the user's own names.
        "inputs" | "conditions" | "outputs" | "observed" => code(&column.heading),
        group => prose(format!("{group} {}", column.heading).trim()),
    };
    let mut lines = vec![line(&heading), line(&|column| if column.is_numeric { "--:" } else { "---" }.to_owned())];
    lines.extend((0..table.rows()).map(|row| {
        line(&|column| {
            let cell = &column.cells[row];
            let is_word = cell.text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | ','));
            let is_list = cell.text.chars().all(|c| c.is_ascii_digit() || matches!(c, ',' | ' '));
            stressed(cell, if is_word || is_list { cell.text.clone() } else { code(&cell.text) })
        })
    }));
    lines.join("\n")
}

/// Makes the Markdown of a span bold if its tone calls for attention.
fn stressed(span: &Span, markdown: String) -> String {
    match span.tone {
        Tone::Strong | Tone::Verdict(Status::Infeasible | Status::Unknown) => format!("**{markdown}**"),
        _ => markdown,
    }
}

/// A sentence in which backticks enclose code.
pub(super) fn sentence(text: &str) -> String {
    fragments(text).into_iter().map(|it| if it.is_code { code(it.text) } else { prose(it.text) }).collect()
}

/// Text with a backslash before each character that Markdown could read as markup.
pub(super) fn prose(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in escape_controls(text).chars() {
        if r"\`*_[]<>&~#$!".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// A code span, with a fence that is longer than any run of backticks inside.
pub(super) fn code(text: &str) -> String {
    let text = escape_controls(text);
    match text.split(|c| c != '`').map(str::len).max() {
        _ if text.is_empty() => String::new(),
        // Renderers disagree on whether this would end a table's cell.
        _ if text.contains(r"\|") => prose(&text),
        None | Some(0) => format!("`{text}`"),
        Some(longest) => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}
