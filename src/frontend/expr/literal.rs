//! Reads number and character literals, in C's and Rust's spellings, to their values and their *sorts*, or machine
//! types.

use super::ast::{Form, Literal};
use super::builtins;
use super::problem::{Outcome, Problem, excerpt};
use super::text::Span;
use crate::ir::{Arithmetic, DataModel, IntType, Number, Semantics, Sort};
use crate::support::error::ErrorKind;

enum BadNumber {
    Malformed,
    NotOctal,
    LongDouble,
    /// It does not fit the sort that its suffix names, or else any integer type.
    TooLarge(Option<Sort>),
}

/// Reads a number. The least value of a signed type is written with a minus, so `negated` admits one more.
pub(super) fn number(text: &str, span: Span, negated: bool, semantics: Semantics) -> Outcome<Literal> {
    let read = if text.bytes().all(|byte| byte.is_ascii_digit()) {
        // Most numbers are small decimals, which are an `int` in every data model.
        if let (1..=4, Ok(value)) = (text.len(), text.parse::<u16>())
            && (text.len() == 1 || !text.starts_with('0'))
        {
            let int = if semantics.is_rust() { IntType::signed(32) } else { semantics.data_model().int() };
            return Ok(Literal::new(Number::Int(value.into()), Sort::Int(int), Form::Plain));
        }
        read_number(text, negated, semantics)
    } else {
        read_number(&text.replace(['_', '\''], "").to_ascii_lowercase(), negated, semantics)
    };
    read.map_err(|mistake| {
        let text = excerpt(text);
        match mistake {
            BadNumber::Malformed => Problem::syntax(span, format!("`{text}` is not a number")),
            BadNumber::NotOctal => Problem::syntax(span, format!("`{text}` is not an octal number"))
                .help("a leading 0 means octal; leave it out for a decimal number"),
            BadNumber::LongDouble => Problem::new(ErrorKind::Type, span, "`long double` is not supported")
                .help("leave out the suffix for a `double`"),
            BadNumber::TooLarge(sort) => {
                let ty = sort.map_or("any integer type".into(), |sort| format!("`{}`", sort.to_type()));
                Problem::new(ErrorKind::Value, span, format!("`{text}` is too large for {ty}"))
            }
        }
    })
}

/// Reads a number in lower case that has no separators between its digits.
fn read_number(text: &str, negated: bool, semantics: Semantics) -> Result<Literal, BadNumber> {
    let (radix, body) = match text.as_bytes() {
        [b'0', b'x', ..] => (16, &text[2..]),
        [b'0', b'o', ..] => (8, &text[2..]),
        [b'0', b'b', ..] => (2, &text[2..]),
        _ => (10, text),
    };
    let (digits, suffix) = body.split_at(body.find(|c: char| !c.is_digit(radix)).unwrap_or(body.len()));
    match radix {
        10 if suffix.starts_with(['.', 'e', 'f']) => return float(body, false),
        16 if suffix.starts_with(['.', 'p']) => return float(body, true),
        _ if digits.is_empty() => return Err(BadNumber::Malformed),
        _ => {}
    }
    let radix = if radix == 10 && digits.starts_with('0') { 8 } else { radix };
    if radix == 8 && digits.contains(['8', '9']) {
        return Err(BadNumber::NotOctal);
    }
    let value = u64::from_str_radix(digits, radix).map_err(|_| BadNumber::TooLarge(None))?.into();
    let model = semantics.data_model();
    if let Some(int) = builtins::rust_integer(suffix, model) {
        return match int.holds(value) {
            true => Ok(Literal::new(Number::Int(value), Sort::Int(int), Form::Typed)),
            false if negated && int.holds(-value) => {
                Ok(Literal::new(Number::Int(-value), Sort::Int(int), Form::Negated))
            }
            false => Err(BadNumber::TooLarge(Some(Sort::Int(int)))),
        };
    }
    let int = if semantics.is_rust() { IntType::signed(32) } else { model.int() };
    let int = c_type(value, radix == 10, suffix, int, model).ok_or(BadNumber::Malformed)?;
    if semantics.arithmetic() == Arithmetic::C && radix == 10 && !int.signed && !suffix.contains('u') {
        return Ok(match negated && -value == i64::MIN.into() {
            true => Literal::new(Number::Int(-value), Sort::Int(IntType::signed(64)), Form::Negated),
            false => Literal::new(Number::Int(value), Sort::Int(int), Form::Oversized),
        });
    }
    Ok(Literal::new(Number::Int(value), Sort::Int(int), if suffix.is_empty() { Form::Plain } else { Form::Suffixed }))
}

/// The first type on C's list for the suffix that holds the value.
fn c_type(value: i128, decimal: bool, suffix: &str, int: IntType, model: DataModel) -> Option<IntType> {
    let (unsigned, longs) = match suffix {
        "" | "l" | "ll" => (false, suffix.len()),
        "u" | "ul" | "lu" | "ull" | "llu" => (true, suffix.len() - 1),
        _ => return None,
    };
    let widths = [int.bits, model.long().bits, 64];
    let mut listed = widths[longs..].iter().flat_map(|&bits| [IntType::signed(bits), IntType::unsigned(bits)]);
    let allowed = |int: &IntType| if int.signed { !unsigned } else { unsigned || !decimal };
    Some(listed.find(|int| allowed(int) && int.holds(value)).unwrap_or(IntType::unsigned(64)))
}

fn float(text: &str, hex: bool) -> Result<Literal, BadNumber> {
    if text.ends_with('l') {
        return Err(BadNumber::LongDouble);
    }
    let suffixes = [("f32", Sort::F32, Form::Typed), ("f64", Sort::F64, Form::Typed), ("f", Sort::F32, Form::Suffixed)];
    let (digits, sort, form) = suffixes
        .into_iter()
        .find_map(|(suffix, sort, form)| Some((text.strip_suffix(suffix)?, sort, form)))
        .unwrap_or((text, Sort::F64, Form::Plain));
    let (single, double) = match hex {
        true => (hex_float(digits, Sort::F32).map(|value| value as f32), hex_float(digits, Sort::F64)),
        false => (digits.parse().ok(), digits.parse().ok()),
    };
    let (single, double) = single.zip(double).ok_or(BadNumber::Malformed)?;
    let value = if sort == Sort::F32 { single.into() } else { double };
    let literal = Literal::new(Number::Float(value), sort, form).with_single(single);
    if value.is_finite() { Ok(literal) } else { Err(BadNumber::TooLarge(Some(sort))) }
}

/// Rounds once, to the nearest value of the sort, with ties to even.
fn hex_float(text: &str, sort: Sort) -> Option<f64> {
    let (digits, exponent) = text.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = 0u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if mantissa >> 100 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // This far below the last place, it only matters whether any digit is not zero.
            mantissa |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    let (precision, least_exponent) = if sort == Sort::F32 { (24, -149) } else { (53, -1074) };
    let excess = (i64::from(128 - mantissa.leading_zeros()) - precision).max(least_exponent - exponent);
    if excess > 0 {
        let shift = excess.min(120);
        mantissa = (mantissa + (1 << (shift - 1)) - 1 + (mantissa >> shift & 1)) >> shift;
        exponent += excess;
    }
    // Each step is exact, until one overflows.
    let step = if exponent < 0 { 0.5 } else { 2.0 };
    let value = (0..exponent.abs().min(2_200)).fold(mantissa as f64, |value, _| value * step);
    (whole.len() + fraction.len() > 0).then_some(if sort == Sort::F32 { (value as f32).into() } else { value })
}

/// Reads a character literal, with its prefix and quotes.
pub(super) fn character(text: &str, span: Span, semantics: Semantics) -> Outcome<Literal> {
    let (prefix, inner) = text[..text.len() - 1].split_once('\'').unwrap_or_default();
    let model = semantics.data_model();
    let int = match prefix {
        "L" => model.int(),
        "U" => IntType::unsigned(32),
        "u" => IntType::unsigned(16),
        _ => IntType { bits: 8, signed: prefix.is_empty() && semantics.signed_char() },
    };
    let is_wide = int.bits > 8;
    let digits = |text: &str, radix| u32::from_str_radix(text, radix).ok().filter(|_| !text.starts_with('+'));
    let code = match inner.as_bytes() {
        [b'\\', b'x', ..] => digits(&inner[2..], 16),
        [b'\\', b'u', _, _, _, _] | [b'\\', b'U', _, _, _, _, _, _, _, _] if is_wide => digits(&inner[2..], 16),
        [b'\\', b'0'..=b'7', ..] if inner.len() <= 4 => digits(&inner[1..], 8),
        [b'\\', letter] => {
            let at = b"abefnrtv\\'\"?".iter().position(|each| each == letter);
            at.map(|at| b"\x07\x08\x1b\x0c\n\r\t\x0b\\'\"?"[at].into())
        }
        _ => inner.parse::<char>().ok().filter(|c| is_wide || c.is_ascii()).map(u32::from),
    };
    let code = code.map(i128::from).filter(|&code| IntType::unsigned(int.bits).holds(code)).ok_or_else(|| {
        let unit = if is_wide { format!("character of {} bits", int.bits) } else { "byte".to_owned() };
        Problem::syntax(span, format!("{} is not one {unit}", excerpt(text)))
            .help(r"write one ASCII character, an escape such as '\n' or '\xff', or a number")
    })?;
    Ok(Literal::new(Number::Int(int.wrap(code)), Sort::Int(int).promoted(model), Form::Character))
}

/// The value and the sort of a number or a character in a C file, if all compilers agree on them.
#[cfg(feature = "c")]
pub(crate) fn c_literal(text: &str, semantics: Semantics) -> Option<(Number, Sort)> {
    let span = Span::default();
    let read =
        if text.ends_with('\'') { character(text, span, semantics) } else { number(text, span, false, semantics) };
    read.ok().filter(|it| !matches!(it.form, Form::Typed | Form::Oversized)).map(|it| (it.value(), it.sort))
}
