//! Reads Rust's literals where they differ from C's: `010` is ten, `'é'` is a `char`, and `b'a'` is a `u8`.

use crate::frontend::expr::ast::{Form, Literal};
use crate::frontend::expr::literal;
use crate::frontend::expr::problem::{Outcome, Problem, excerpt};
use crate::frontend::expr::text::Span;
use crate::ir::{IntType, Number, Semantics, Sort};
use crate::support::error::ErrorKind;
use crate::support::escape::unescape_char;

/// `negated` admits the least value of a signed type.
pub(in crate::frontend::expr) fn number(
    mut text: &str,
    span: Span,
    negated: bool,
    semantics: Semantics,
) -> Outcome<Literal> {
    while let Some(rest) = text.strip_prefix('0').map(|rest| rest.trim_start_matches('_'))
        && rest.starts_with(|c: char| c.is_ascii_digit())
    {
        text = rest;
    }
    match wide_number(&text.replace('_', ""), negated) {
        Some(literal) => literal.ok_or_else(|| {
            Problem::new(ErrorKind::Value, span, format!("`{}` is too large for its type", excerpt(text)))
        }),
        None => literal::number(text, span, negated, semantics),
    }
}

/// For an integer that has a suffix of 128 bits, or that has none and needs over 64, its literal if that fits.
fn wide_number(text: &str, negated: bool) -> Option<Option<Literal>> {
    let (digits, suffix) = text.split_at(text.find(['i', 'u']).unwrap_or(text.len()));
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find(|(prefix, _)| digits.starts_with(prefix));
    let (digits, radix) = radix.map_or((digits, 10), |(_, radix)| (&digits[2..], radix));
    let value = u128::from_str_radix(digits, radix).ok()?;
    let (signed, form) = match (suffix, i128::try_from(value).is_ok()) {
        ("", _) if value <= u64::MAX.into() => return None,
        ("", true) => (true, Form::Plain),
        ("i128", true) => (true, Form::Typed),
        ("" | "i128", false) if negated && value == i128::MIN.unsigned_abs() => (true, Form::Negated),
        ("i128", false) => return Some(None),
        ("" | "u128", _) => (false, Form::Typed),
        _ => return None,
    };
    Some(Some(Literal::new(Number::Int(value as i128), Sort::Int(IntType { bits: 128, signed }), form)))
}

/// The text has its quotes.
pub(in crate::frontend::expr) fn character(text: &str, span: Span) -> Outcome<Literal> {
    let (prefix, inner) = text[..text.len() - 1].split_once('\'').unwrap_or_default();
    let literal = match unescape_char(inner) {
        Some(c) if prefix.is_empty() && (c.is_ascii() || !inner.starts_with("\\x")) => Some(Literal::of_char(c)),
        Some(c) if prefix == "b" && inner.is_ascii() && !inner.starts_with("\\u") => {
            Some(Literal::new(Number::Int(u32::from(c).into()), Sort::Int(IntType::unsigned(8)), Form::Byte))
        }
        _ => None,
    };
    literal.ok_or_else(|| {
        let unit = if prefix.is_empty() { "character" } else { "byte" };
        Problem::syntax(span, format!("{} is not one {unit}", excerpt(text)))
            .help(r"write a literal such as 'a', '\n', '\u{e9}' or b'\xff'")
    })
}

/// Another value in the form of a literal that is a `char` or a byte, if it is one too.
pub(in crate::frontend::expr) fn spell_character(form: Form, value: i128) -> Option<String> {
    match form {
        Form::Byte => Some(format!("b'{}'", u8::try_from(value).ok()?.escape_ascii())),
        _ => Some(format!("{:?}", char::from_u32(value.try_into().ok()?)?)),
    }
}
