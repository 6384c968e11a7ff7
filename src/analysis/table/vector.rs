//! Reads a cell that holds a recorded condition vector, such as `TF-`, `1 0 x` or `[true, false, null]`.

use super::cell::Cell;
use super::problem::{Problem, excerpt, problem};

/// How a vector is written.
pub(super) const FORM: &str = "write T, F or - (skipped) for each condition from the left, as in `TF-`";

/// A spreadsheet keeps 15 digits of a number, and makes the rest zeros.
const LEAST_ROUNDED: f64 = 1e15;

/// Replaces `vector` by the value of each condition, or `None` where it is skipped.
pub(super) fn read(cell: Cell<'_>, vector: &mut Vec<Option<bool>>) -> Result<(), Problem> {
    let text = cell.shown();
    let malformed = || problem(format!("`{}` is not a condition vector", excerpt(&text))).help(FORM);
    match cell {
        Cell::Unusable(what) => return Err(problem(format!("the cell holds {what}")).help(FORM)),
        Cell::Number(number) if number >= LEAST_ROUNDED => {
            return Err(problem("the vector was taken for a number, and may have been rounded").help(FORM));
        }
        _ => {}
    }
    let brackets = [('[', ']'), ('{', '}'), ('(', ')')];
    let inner = brackets.iter().find_map(|(open, close)| text.strip_prefix(*open)?.strip_suffix(*close));
    vector.clear();
    for word in inner.unwrap_or(&text).split(|c: char| c.is_whitespace() || ",;|\"".contains(c)) {
        let is_word = word.len() > 1 && word.chars().all(char::is_alphabetic);
        match is_word.then(|| Cell::Text(word).truth()).flatten() {
            Some(value) => vector.push(Some(value)),
            None if ["null", "none"].iter().any(|it| it.eq_ignore_ascii_case(word)) => vector.push(None),
            None => {
                for letter in word.chars() {
                    vector.push(match letter {
                        'T' | 't' | '1' => Some(true),
                        'F' | 'f' | '0' => Some(false),
                        '-' | '–' | '—' | '−' | '_' | 'x' | 'X' => None,
                        _ => return Err(malformed()),
                    });
                }
            }
        }
    }
    Ok(())
}

/// Reads a truth value or a count. Only whether that is zero matters, so it may have been rounded, as in `1.2E+11`.
pub(super) fn was_executed(cell: Cell<'_>) -> Option<bool> {
    let count =
        || cell.integer().map(|count| count as f64).ok().or_else(|| cell.shown().replace(',', ".").parse().ok());
    cell.truth().or_else(|| count().filter(|count| count.is_finite() && *count >= 0.0).map(|count| count > 0.0))
}
