//! Reads a cell of a table of tests that has a symbol in place of a number, as C and our own text tables write them:
//! `'0'`, `NULL`, `LIMIT + 1`, `READY | 0x4`, `~0x1`; or as Rust does: `'é'`, `!0x1`, `f32::NAN`.

use super::number;
use crate::ir::{Decision, Number, Op, Sort, TermId, Type, Variable};
use crate::support::escape::unescape_char;

/// The address that `non-null` stands for.
const SOME_ADDRESS: i128 = 0x100;

/// The value that the text stands for in the variable's sort, if it has one of those forms.
pub(super) fn value(text: &str, variable: &Variable, decision: &Decision) -> Option<Number> {
    let sort = variable.0.sort;
    let is_pointer = matches!(sort, Sort::Pointer(_));
    let number = match text.to_ascii_lowercase().as_str() {
        "null" | "nullptr" if is_pointer => Number::Int(0),
        "non-null" if is_pointer && is_only_tested_for_null(variable, decision) => Number::Int(SOME_ADDRESS),
        "f32::nan" | "f64::nan" => Number::Float(f64::NAN),
        "f32::infinity" | "f64::infinity" => Number::Float(f64::INFINITY),
        "f32::neg_infinity" | "f64::neg_infinity" => Number::Float(f64::NEG_INFINITY),
        _ if *variable.ty() == Type::Char && text.starts_with('\'') => Number::Int(u32::from(rust_char(text)?).into()),
        "false" => Number::Int(0),
        "true" => Number::Int(1),
        _ => (character(text).or_else(|| bits(text, decision)).map(Number::Int))
            .or_else(|| relative(text, decision))
            .or_else(|| neighbour(text, sort, decision))?,
    };
    converted(number, sort)
}

fn converted(number: Number, sort: Sort) -> Option<Number> {
    match (number, sort) {
        (Number::Int(value), Sort::F32) => Some(Number::Float((value as f32).into())),
        (Number::Int(value), Sort::F64) => Some(Number::Float(value as f64)),
        (Number::Float(value), Sort::F32) => Some(Number::Float((value as f32).into())),
        (Number::Float(_), Sort::F64) | (Number::Int(_), _) => Some(number),
        (Number::Float(_), _) => None,
    }
}

/// The value that the analysis chose for the decision's macro of this name.
fn stand_in(name: &str, decision: &Decision) -> Option<Number> {
    decision.variables().iter().find(|variable| variable.name() == name.trim())?.0.stand_in
}

/// `LIMIT`, `LIMIT + 1` or `LIMIT - 1`.
fn relative(text: &str, decision: &Decision) -> Option<Number> {
    stand_in(text, decision).or_else(|| {
        let (name, offset) = text.split_at(text.rfind(['+', '-'])?);
        let offset = offset.replace(' ', "");
        match stand_in(name, decision)? {
            Number::Int(stand_in) => stand_in.checked_add(number::integer(&offset).ok()?).map(Number::Int),
            Number::Float(stand_in) => Some(Number::Float(stand_in + offset.parse::<f64>().ok()?)),
        }
    })
}

/// `READY | ERROR | 0x4` or `~0x4`.
fn bits(text: &str, decision: &Decision) -> Option<i128> {
    let plain = |text: &str| match stand_in(text, decision) {
        Some(Number::Int(mask)) => Some(mask),
        _ => number::integer(text.trim()).ok(),
    };
    let part =
        |text: &str| text.trim().strip_prefix(['~', '!']).map_or_else(|| plain(text), |rest| plain(rest).map(|it| !it));
    text.split('|').try_fold(0, |bits, text| Some(bits | part(text)?))
}

/// `nextafter(LIMIT, INFINITY)`, `nextafterf(LIMIT, -INFINITY)` or `LIMIT.next_up()`.
fn neighbour(text: &str, sort: Sort, decision: &Decision) -> Option<Number> {
    let in_c = || text.strip_prefix("nextafter")?.trim_start_matches('f').strip_prefix('(')?.split_once(',');
    let (name, toward) = in_c().or_else(|| text.rsplit_once('.')).filter(|_| sort.is_float())?;
    let step = match toward.strip_suffix(')')?.trim() {
        "INFINITY" | "next_up(" => 1,
        "-INFINITY" | "next_down(" => -1,
        _ => return None,
    };
    Some(Number::of_key(converted(stand_in(name, decision)?, sort)?.key(sort) + step, sort))
}

pub(super) fn rust_char(text: &str) -> Option<char> {
    unescape_char(text.strip_prefix('\'')?.strip_suffix('\'')?)
}

/// The code of an ASCII character literal.
pub(super) fn character(text: &str) -> Option<i128> {
    let code = match text.strip_prefix('\'')?.strip_suffix('\'')?.as_bytes() {
        [plain] => *plain,
        [b'\\', b'x', high, low] => (char::from(*high).to_digit(8)? * 16 + char::from(*low).to_digit(16)?) as u8,
        [b'\\', escape] => b"\0\x07\x08\t\n\x0b\x0c\r\\'\""[b"0abtnvfr\\'\"".iter().position(|it| it == escape)?],
        _ => return None,
    };
    Some(code.into())
}

/// Whether every address but zero gives the decision the same values.
fn is_only_tested_for_null(pointer: &Variable, decision: &Decision) -> bool {
    let terms = &decision.0.terms;
    let is_pointer = |id: TermId| {
        let id = terms.unguarded(id);
        terms.variable(id).is_some_and(|variable| decision.variables()[variable.index()].name() == pointer.name())
    };
    terms.ids().map(|id| terms[id].op).filter(|op| op.operands().into_iter().any(is_pointer)).all(|op| match op {
        Op::Truth(_) | Op::Guarded(..) => true,
        Op::Compare(_, left, right) => [left, right].iter().any(|it| terms[*it].constant == Some(Number::Int(0))),
        _ => false,
    })
}
