//! Numbers as people and spreadsheets write them. Where a text has two readings, none is guessed.

/// The mark before a fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    Point,
    Comma,
}

/// The decimal mark of one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct DecimalMark {
    pub mark: Mark,
    /// Whether it could also be a thousands mark, as in `1.234`.
    pub could_group: bool,
}

/// Why a text is not read as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    Malformed,
    /// `1,234` or `1.234`
    GroupOrFraction,
    /// `010`
    OctalOrDecimal,
    /// `2.5`, where an integer is wanted.
    Fraction,
    /// `1.23457E+11`, as spreadsheets round long integers.
    Exponent,
    TooLarge,
}

/// A decimal number without its sign and its group marks.
struct Decimal {
    whole: String,
    fraction: Option<(Mark, String)>,
    exponent: Option<i32>,
    /// The mark could also group thousands.
    is_doubtful: bool,
}

/// Reads decimal with or without thousands marks, or C's `0x`, `0b` and suffixes, or `0o` for octal.
pub(super) fn integer(text: &str) -> Result<i128, Flaw> {
    let (is_negative, text) = sign(text);
    let text = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let radix = match text.get(..2) {
        Some("0x" | "0X") => Some(16),
        Some("0o" | "0O") => Some(8),
        Some("0b" | "0B") => Some(2),
        _ => None,
    };
    let magnitude = match radix {
        Some(radix) => digits(&text[2..].replace(['_', '\''], ""), radix)?,
        None => {
            let Decimal { whole, fraction, exponent, is_doubtful } = decimal(text)?;
            match fraction {
                _ if exponent.is_some() => return Err(Flaw::Exponent),
                Some(_) if is_doubtful => return Err(Flaw::GroupOrFraction),
                Some((_, fraction)) if fraction.bytes().any(|digit| digit != b'0') => return Err(Flaw::Fraction),
                None if whole.starts_with('0') && digits(&whole, 8).is_ok_and(|octal| octal > 7) => {
                    return Err(Flaw::OctalOrDecimal);
                }
                _ => digits(&whole, 10)?,
            }
        }
    };
    Ok(if is_negative { -magnitude } else { magnitude })
}

/// The number spelt as Rust parses it, and the decimal mark that it had.
pub(super) fn float(text: &str) -> Result<(String, Option<DecimalMark>), Flaw> {
    let (is_negative, magnitude) = sign(text);
    let minus = if is_negative { "-" } else { "" };
    match magnitude.to_lowercase().as_str() {
        "nan" => Ok(("NaN".to_owned(), None)),
        "inf" | "infinity" | "∞" => Ok((format!("{minus}inf"), None)),
        radix if radix.starts_with("0x") || radix.starts_with("0b") => Ok((integer(text)?.to_string(), None)),
        magnitude => {
            let Decimal { whole, fraction, exponent, is_doubtful } = decimal(magnitude.trim_end_matches('f'))?;
            let mark = fraction.as_ref().map(|(mark, _)| DecimalMark { mark: *mark, could_group: is_doubtful });
            let fraction = fraction.map(|(_, digits)| digits).unwrap_or_default();
            Ok((format!("{minus}0{whole}.{fraction}e{}", exponent.unwrap_or(0)), mark))
        }
    }
}

/// Whether the text is a number such as `1.234`, whose point could also group thousands.
pub(super) fn could_be_grouped(text: &str) -> bool {
    let Some((whole, fraction)) = sign(text).1.split_once(['.', ',']) else { return false };
    is_first_group(whole) && fraction.len() == 3 && fraction.bytes().all(|digit| digit.is_ascii_digit())
}

/// Whether the number is negative, and its text after the sign.
fn sign(text: &str) -> (bool, &str) {
    match text.strip_prefix(['-', '−']) {
        Some(magnitude) => (true, magnitude),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn digits(text: &str, radix: u32) -> Result<i128, Flaw> {
    if text.is_empty() || !text.chars().all(|digit| digit.is_digit(radix)) {
        return Err(Flaw::Malformed);
    }
    i128::from_str_radix(text, radix).map_err(|_| Flaw::TooLarge)
}

/// Whether these could be the digits before the first thousands mark.
fn is_first_group(digits: &str) -> bool {
    (1..=3).contains(&digits.len()) && !digits.starts_with('0')
}

fn decimal(text: &str) -> Result<Decimal, Flaw> {
    let (mantissa, exponent) = match text.split_once(['e', 'E']) {
        Some((mantissa, exponent)) => (mantissa, Some(exponent.parse().map_err(|_| Flaw::Malformed)?)),
        None => (text, None),
    };
    // A mark that comes twice groups digits.
    let mark = mantissa.rfind(['.', ',']).filter(|at| !mantissa[..*at].contains(&mantissa[*at..=*at]));
    let grouped = &mantissa[..mark.unwrap_or(mantissa.len())];
    let groups: Vec<&str> = grouped.split(['.', ',', ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let is_well_grouped =
        groups.len() == 1 || (is_first_group(groups[0]) && groups[1..].iter().all(|it| it.len() == 3));
    let whole = groups.concat().replace('_', "");
    let fraction = mark.map(|at| {
        (if mantissa[at..].starts_with('.') { Mark::Point } else { Mark::Comma }, mantissa[at + 1..].to_owned())
    });
    let mut all = whole.bytes().chain(fraction.iter().flat_map(|(_, digits)| digits.bytes())).peekable();
    if !is_well_grouped || all.peek().is_none() || !all.all(|digit| digit.is_ascii_digit()) {
        return Err(Flaw::Malformed);
    }
    drop(all);
    Ok(Decimal { whole, fraction, exponent, is_doubtful: could_be_grouped(text) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers() {
        let read = [("12", 12), ("+12", 12), ("−12", -12), ("0xFFu", 255), ("-0b11", -3), ("0o17", 15), ("007", 7)];
        let grouped = [("1_000", 1000), ("1 000", 1000), ("1,234,567", 1_234_567), ("1.234,00", 1234), ("5.0", 5)];
        for (text, value) in read.into_iter().chain(grouped).chain([("09", 9), ("0.000", 0)]) {
            assert_eq!(integer(text), Ok(value), "{text}");
        }
        for (text, flaw) in [
            ("1,234", Flaw::GroupOrFraction),
            ("-5.000", Flaw::GroupOrFraction),
            ("010", Flaw::OctalOrDecimal),
            ("2.5", Flaw::Fraction),
            ("1.23457E+11", Flaw::Exponent),
            ("1.2.3", Flaw::Malformed),
            ("1 2", Flaw::Malformed),
            ("--1", Flaw::Malformed),
            ("0x-1", Flaw::Malformed),
            ("", Flaw::Malformed),
        ] {
            assert_eq!(integer(text), Err(flaw), "{text}");
        }
    }

    #[test]
    fn floats() {
        for (text, value, mark) in [
            ("1,5", 1.5, Some(DecimalMark { mark: Mark::Comma, could_group: false })),
            ("-1.234,5", -1234.5, Some(DecimalMark { mark: Mark::Comma, could_group: false })),
            ("1,234.5", 1234.5, Some(DecimalMark { mark: Mark::Point, could_group: false })),
            ("1,234", 1.234, Some(DecimalMark { mark: Mark::Comma, could_group: true })),
            ("0,234", 0.234, Some(DecimalMark { mark: Mark::Comma, could_group: false })),
            ("1,5E-3", 0.0015, Some(DecimalMark { mark: Mark::Comma, could_group: false })),
            (".5f", 0.5, Some(DecimalMark { mark: Mark::Point, could_group: false })),
            ("-Infinity", f64::NEG_INFINITY, None),
        ] {
            let (plain, found) = float(text).unwrap();
            assert_eq!((plain.parse(), found), (Ok(value), mark), "{text}");
        }
        assert_eq!(float("."), Err(Flaw::Malformed));
    }
}
