//! Measures the tokens and comments that end elsewhere in Rust than in C.

use crate::frontend::expr::words::{line_length, word_length};

/// The length of the number that starts the text. The point of `1.max(x)` or `1..5` is no part of it.
pub(in crate::frontend::expr) fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut may_have_point = !text.starts_with("0x");
    let mut at = 1;
    while let Some(&byte) = bytes.get(at) {
        let belongs = match byte {
            b'.' => may_have_point && !text[at + 1..].starts_with(|c: char| c == '.' || c == '_' || c.is_alphabetic()),
            b'+' | b'-' => !text.starts_with("0x") && is_exponent(&text[..at]),
            _ => byte.is_ascii_alphanumeric() || byte == b'_',
        };
        if !belongs {
            break;
        }
        may_have_point &= byte.is_ascii_digit() || byte == b'_';
        at += 1;
    }
    at
}

/// Whether the number so far ends with the `e` of an exponent, and not with that of `usize`.
fn is_exponent(number: &str) -> bool {
    number.strip_suffix(['e', 'E']).is_some_and(|rest| !rest.ends_with(char::is_alphabetic))
}

/// The length of the block comment that starts the text, with those inside it, if it is closed.
pub(in crate::frontend::expr) fn comment_length(text: &str) -> Option<usize> {
    let (mut at, mut depth) = (2, 1usize);
    while depth > 0 {
        (at, depth) = match text.as_bytes().get(at..at + 2)? {
            b"/*" => (at + 2, depth + 1),
            b"*/" => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    Some(at)
}

/// The length of the raw string, such as `r#"…"#`, that starts the text. If it does not end on this line, the error is
/// the length of the line.
pub(in crate::frontend::expr) fn raw_string_length(text: &str) -> Option<Result<usize, usize>> {
    let fenced = text.strip_prefix(['b', 'c']).unwrap_or(text).strip_prefix('r')?;
    let body = fenced.trim_start_matches('#').strip_prefix('"')?;
    let end = format!("\"{}", &fenced[..fenced.len() - body.len() - 1]);
    let stop = body.char_indices().find(|&(at, c)| matches!(c, '\n' | '\r') || body[at..].starts_with(&end));
    Some(match stop {
        Some((at, '"')) => Ok(text.len() - body.len() + at + end.len()),
        _ => Err(line_length(text)),
    })
}

/// The length of the name that starts the text, which may be a raw one, or of the lifetime.
pub(in crate::frontend::expr) fn name_length(text: &str) -> Option<usize> {
    let word = text.strip_prefix("r#").or(text.strip_prefix('\'')).unwrap_or(text);
    let length = word.starts_with(|c: char| c.is_alphabetic() || c == '_').then(|| word_length(word))?;
    let is_quoted = text.starts_with('\'') && word[length..].starts_with('\'');
    (!is_quoted).then_some(text.len() - word.len() + length)
}
