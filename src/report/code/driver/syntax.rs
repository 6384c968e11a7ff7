//! Comments, constants and identifiers in C.

use std::collections::BTreeSet;

use crate::frontend::c::tokens::{Lexer, Names};
use crate::ir::{Number, Sort};
use crate::report::words::escape_controls;

/// Text that can neither end nor nest a comment, nor change it by a trigraph.
fn harmless(text: &str) -> String {
    escape_controls(text).replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?").replace("??", "? ?")
}

pub(super) fn comment(text: &str) -> String {
    format!("/* {} */", harmless(text))
}

/// A comment of several lines.
pub(super) fn paragraph(lines: &[String]) -> String {
    let lines: Vec<String> = lines.iter().map(|line| harmless(line)).collect();
    format!("/* {} */", lines.join("\n   "))
}

/// The words of some code, those in its comments and strings aside.
pub(super) fn identifiers(code: &str) -> BTreeSet<String> {
    let mut names = Names::default();
    let tokens = Lexer::new(code.as_bytes(), 0).all(&mut names);
    let words: BTreeSet<&str> = tokens.iter().filter(|it| it.is_word()).map(|it| names.text(it.name)).collect();
    words.into_iter().map(str::to_owned).collect()
}

/// A constant. Unsigned values that are likelier to be patterns of bits than amounts are in hexadecimal.
pub(super) fn number(value: Number, sort: Sort) -> String {
    let sign = |value: f64| if value.is_sign_negative() { "-" } else { "" };
    match value {
        Number::Int(value) if value == i64::MIN.into() => format!("({} - 1)", value + 1),
        Number::Int(value) => match sort.int_type().filter(|int| !int.signed) {
            Some(int) if int.bits == 8 && value > 0x7f => format!("0x{value:02X}"),
            Some(_) if value > 0x7fff => format!("0x{value:X}u"),
            _ => value.to_string(),
        },
        Number::Float(value) if value.is_nan() => format!("{}MCDC_NAN", sign(value)),
        Number::Float(value) if value.is_infinite() => format!("{}MCDC_INFINITY", sign(value)),
        Number::Float(value) if sort == Sort::F32 => format!("{:?}f", value as f32),
        Number::Float(value) => format!("{value:?}"),
    }
}

pub(super) fn is_printable(byte: u8) -> bool {
    matches!(byte, b' '..=b'~' | b'\n' | b'\r' | b'\t')
}

/// A printable character as a constant.
pub(super) fn character(byte: u8) -> String {
    if byte == b'"' { "'\"'".to_owned() } else { format!("'{}'", byte.escape_ascii()) }
}

/// A string literal, which is all in hexadecimal unless it is mostly text.
pub(super) fn string(bytes: &[u8]) -> String {
    let is_text = 2 * bytes.iter().filter(|byte| is_printable(**byte)).count() > bytes.len();
    let mut text = String::new();
    for &byte in bytes {
        match byte {
            _ if !is_text => text += &format!("\\x{byte:02X}"),
            b'?' if text.ends_with('?') => text += "\\?",
            b'\'' => text.push('\''),
            _ if is_printable(byte) => text.extend(byte.escape_ascii().map(char::from)),
            // Unlike a hexadecimal escape, this cannot swallow a digit that follows.
            _ => text += &format!("\\{byte:03o}"),
        }
    }
    format!("\"{text}\"")
}

/// The lines as the inside of a block.
pub(super) fn indented(lines: &[String]) -> String {
    let each = lines.iter().flat_map(|line| line.split('\n'));
    each.map(|line| if line.is_empty() { "\n".to_owned() } else { format!("    {line}\n") }).collect()
}

pub(super) fn function(head: &str, body: &[String]) -> String {
    format!("{head}\n{{\n{}}}\n", indented(body))
}
