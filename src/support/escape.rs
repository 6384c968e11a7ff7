//! The escapes of Rust's character literals, which expressions and tables of tests share.

/// The character that stands between the quotes of a Rust literal. `\x` may give any of the first 256.
pub(crate) fn unescape_char(text: &str) -> Option<char> {
    let hex = |digits: &str| {
        let is_hex = digits.starts_with(|c: char| c.is_ascii_hexdigit());
        char::from_u32(u32::from_str_radix(&digits.replace('_', ""), 16).ok().filter(|_| is_hex)?)
    };
    match text.as_bytes() {
        [b'\\', b'x', _, _] => hex(&text[2..]),
        [b'\\', b'u', b'{', .., b'}'] => hex(&text[3..text.len() - 1]),
        [b'\\', letter] => b"0nrt\\'\"".iter().position(|it| it == letter).map(|at| b"\0\n\r\t\\'\""[at].into()),
        _ => text.parse().ok(),
    }
}
