//! Reads the bytes of string literals.

use std::sync::Arc;

use super::parser::Parser;
use crate::frontend::c::text::Range;

impl Parser {
    /// The bytes of adjacent string literals and their terminator, unless they are wide or in doubt.
    pub(super) fn string(&self, tokens: Range) -> Option<Arc<[u8]>> {
        let text = &self.unit.text;
        let is_utf8 =
            || *self.is_utf8.get_or_init(|| text.files.iter().all(|file| str::from_utf8(&file.bytes).is_ok()));
        let mut bytes = Vec::new();
        for word in (tokens.first..=tokens.last).map(|at| text.word(at)) {
            // In C23, the characters of `u8"…"` have a type of their own.
            let word = word.strip_prefix("u8").filter(|_| !self.unit.target.is_c23).unwrap_or(word);
            let has_trigraph = self.unit.fallback.is_some() && word.contains("??");
            (!has_trigraph && (word.is_ascii() || is_utf8())).then_some(())?;
            unescape(word.strip_prefix('"')?.strip_suffix('"')?, &mut bytes)?;
        }
        bytes.push(0);
        Some(bytes.into())
    }
}

/// Adds the bytes that the inside of a literal stands for.
fn unescape(mut text: &str, bytes: &mut Vec<u8>) -> Option<()> {
    while let Some((plain, escape)) = text.split_once('\\') {
        bytes.extend(plain.as_bytes());
        let first = escape.chars().next()?;
        let (digits, radix, most) = match first {
            '0'..='7' => (escape, 8, 3),
            'x' => (&escape[1..], 16, usize::MAX),
            'u' => (&escape[1..], 16, 4),
            'U' => (&escape[1..], 16, 8),
            _ => {
                bytes.push(b"\x07\x08\x1b\x0c\n\r\t\x0b\\'\"?"["abefnrtv\\'\"?".find(first)?]);
                text = &escape[1..];
                continue;
            }
        };
        let count = digits.chars().take(most).take_while(|it| it.is_digit(radix)).count();
        let value = u32::from_str_radix(&digits[..count], radix).ok()?;
        if matches!(first, 'u' | 'U') {
            bytes.extend(char::from_u32(value)?.encode_utf8(&mut [0; 4]).as_bytes());
        } else {
            bytes.push(value.try_into().ok()?);
        }
        text = &digits[count..];
    }
    bytes.extend(text.as_bytes());
    Some(())
}
