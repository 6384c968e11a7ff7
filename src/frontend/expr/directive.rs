//! Tells the preprocessor's lines from comments, which also start with `#`.

use super::words::{is_capitals, line_length, word_length};

const WORDS: [&str; 12] =
    ["if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "else", "endif", "define", "undef", "include", "pragma"];

/// Whether the text after a `#` is a directive. After a space, it is one only if it does not read as prose.
pub(super) fn is_directive(text: &str, starts_line: bool) -> bool {
    if WORDS.contains(&&text[..word_length(text)]) {
        return true;
    }
    let (word, rest) = first_word(&text[..line_length(text)]);
    starts_line
        && match word {
            "ifdef" | "ifndef" | "elifdef" | "elifndef" => true,
            "else" | "endif" => rest.is_empty() || rest.starts_with("//") || rest.starts_with("/*"),
            "define" | "undef" => is_capitals(first_word(rest).0),
            "include" => rest.starts_with(['<', '"']),
            "if" | "elif" => is_condition(rest),
            _ => false,
        }
}

/// In prose, such as `RPM is high` or `3 sensors fail`, no operator follows the first operand.
fn is_condition(text: &str) -> bool {
    let (operand, mut rest) = first_word(text.trim_start_matches(['!', '(', ' ', '\t']));
    if operand == "defined" {
        rest = first_word(rest).1;
    } else if !is_capitals(operand) && !operand.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    rest.chars().next().is_none_or(|c| "()&|^=!<>+-*/%?\\".contains(c))
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let (word, rest) = text.split_at(word_length(text));
    (word, rest.trim_start())
}
