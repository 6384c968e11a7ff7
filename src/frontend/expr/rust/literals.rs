//! Reads Rust's literals where they differ from C's: `010` is ten, `'é'` is a `char`, and `b'a'` is a `u8`.

use crate::frontend::expr::ast::{Form, Literal};
use crate::frontend::expr::literal;
use crate::frontend::expr::problem::{Outcome, Problem, excerpt};
use crate::frontend::expr::text::Span;
use crate::ir::{IntType, Number, Semantics, Sort};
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
    literal::number(text, span, negated, semantics)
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
