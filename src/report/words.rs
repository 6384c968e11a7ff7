//! Small pieces of wording that several formats share.

use std::borrow::Cow;

use crate::ir::Decision;
use crate::support::error::Error;

/// A part of a sentence: code if it stood between backticks, and otherwise prose.
#[derive(Clone, Copy)]
pub(super) struct Fragment<'a> {
    pub text: &'a str,
    pub is_code: bool,
}

/// Splits a sentence at its backticks, other than those in the character and string literals of its code.
pub(super) fn fragments(sentence: &str) -> Vec<Fragment<'_>> {
    let bytes = sentence.as_bytes();
    let mut fragments = Vec::new();
    let mut start = 0;
    let mut is_code = false;
    let mut is_string = false;
    let mut is_escaped = false;
    for (at, &byte) in bytes.iter().enumerate() {
        let is_character = at > 0 && bytes[at - 1] == b'\'' && bytes.get(at + 1) == Some(&b'\'');
        if std::mem::take(&mut is_escaped) || (is_character && !is_string) {
            continue;
        }
        match byte {
            b'\\' => is_escaped = is_code,
            b'"' => is_string = is_code && !is_string,
            b'`' if !is_string => {
                fragments.push(Fragment { text: &sentence[start..at], is_code });
                start = at + 1;
                is_code = !is_code;
            }
            _ => {}
        }
    }
    fragments.push(Fragment { text: &sentence[start..], is_code });
    fragments
}

/// Spells out the characters that would move a terminal's cursor, end a line, or reorder the text around them.
pub(super) fn escape_controls(text: &str) -> Cow<'_, str> {
    let is_control = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_control) {
        return text.into();
    }
    text.chars().map(|c| if is_control(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// The number with its noun, as in "1 test" and "2 tests".
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {}", plural(count, noun))
}

pub(super) fn plural(count: usize, noun: &str) -> String {
    if count == 1 { noun.to_owned() } else { format!("{noun}s") }
}

/// Cuts a text to `longest` characters with an ellipsis. Generated names differ at their ends, so more of the end is
/// kept.
pub(super) fn abridged(text: &str, longest: usize) -> String {
    let characters: Vec<char> = text.chars().collect();
    if characters.len() <= longest {
        return text.to_owned();
    }
    let (start, end) = (&characters[..longest / 4], &characters[characters.len() + 1 + longest / 4 - longest..]);
    start.iter().chain(&['…']).chain(end).collect()
}

/// `T`, `F`, or `-` for a condition that is skipped.
pub(super) fn truth(value: Option<bool>) -> char {
    match value {
        Some(true) => 'T',
        Some(false) => 'F',
        None => '-',
    }
}

/// A share in tenths of a percent. It is rounded down, so that nothing short of all reads as 100%. A share of nothing
/// is all.
pub(super) fn per_mille(part: usize, whole: usize) -> usize {
    (1000 * part).checked_div(whole).unwrap_or(1000)
}

/// Such as `80%` or `66.6%`, rounded down.
pub(super) fn percent(part: usize, whole: usize) -> String {
    let tenths = per_mille(part, whole);
    if tenths.is_multiple_of(10) { format!("{}%", tenths / 10) } else { format!("{}.{}%", tenths / 10, tenths % 10) }
}

/// The error of a format that must know all its decisions before it writes the first.
pub(super) fn unexpected_decision(decision: &Decision) -> Error {
    Error::usage(format!("`{}` is not one of the decisions that this report was made for", decision.name()))
}
