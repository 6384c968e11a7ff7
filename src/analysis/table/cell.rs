//! Reads one cell of a table of tests as a value of a variable's type.

use super::number::{self, DecimalMark, Flaw, Mark};
use super::problem::{Problem, excerpt, problem};
use super::symbol::{self, character, rust_char};
use crate::ir::{Decision, Number, Origin, Sort, Type, Variable};

/// Past this, the `f64` that a spreadsheet keeps no longer holds every integer.
const LARGEST_EXACT: f64 = (1u64 << 53) as f64;

/// One cell of a table, from any format.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell<'c> {
    /// Text, without spaces around it.
    Text(&'c str),
    /// A number of JSON, in which a point never groups digits.
    Literal(&'c str),
    /// A number of a spreadsheet.
    Number(f64),
    /// Something that is no value of any variable, described in words such as "a date".
    Unusable(&'static str),
}

/// The value of a cell.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub number: Number,
    /// For a float that was written as text, its decimal mark, if it has one.
    pub mark: Option<DecimalMark>,
}

impl From<Number> for Reading {
    fn from(number: Number) -> Self {
        Self { number, mark: None }
    }
}

impl<'c> Cell<'c> {
    pub(super) const EMPTY: Self = Self::Text("");

    /// Takes off the spaces, and what keeps a spreadsheet from interpreting a cell: a leading apostrophe, or `="…"`.
    pub(super) fn text(text: &'c str) -> Self {
        let is_plain = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
        if is_plain(text.as_bytes().first()) && is_plain(text.as_bytes().last()) {
            return Self::Text(text);
        }
        let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
        let quoted = text.strip_prefix('=').unwrap_or(text).strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let defused = text.strip_prefix('\'').filter(|_| character(text).is_none() && rust_char(text).is_none());
        Self::Text(quoted.or(defused).unwrap_or(text).trim())
    }

    /// The cell as text, for a title or a message.
    pub(super) fn shown(self) -> std::borrow::Cow<'c, str> {
        match self {
            Self::Text(text) | Self::Literal(text) | Self::Unusable(text) => text.into(),
            Self::Number(number) => number.to_string().into(),
        }
    }

    /// Whether the cell says "no value", as a dash or the `x` of a don't-care does.
    pub(super) fn is_left_out(self) -> bool {
        matches!(self, Self::Text("" | "-" | "x" | "X" | "–" | "—"))
    }

    /// A fast path for the usual spellings of a truth value. It does not branch on the value, which no processor could
    /// predict.
    pub(super) fn plain_truth(self) -> Option<bool> {
        let Self::Text(text) = self else { return None };
        if let [letter] = *text.as_bytes() {
            let is_true = (letter == b'1') | (letter == b'T');
            let is_false = (letter == b'0') | (letter == b'F');
            return (is_true | is_false).then_some(is_true);
        }
        let start = *text.as_bytes().first_chunk::<4>()?;
        let end = text.as_bytes().last()?;
        let is_true = (text.len() == 4) & (start == *b"true");
        let is_false = (text.len() == 5) & (start == *b"fals") & (*end == b'e');
        (is_true | is_false).then_some(is_true)
    }

    /// Any spelling of a truth value.
    pub(super) fn truth(self) -> Option<bool> {
        // Spreadsheets save TRUE and FALSE in the user's language.
        const WORDS: [[&str; 9]; 2] = [
            ["false", "f", "no", "n", "off", "falsch", "faux", "falso", "onwaar"],
            ["true", "t", "yes", "y", "on", "wahr", "vrai", "verdadero", "waar"],
        ];
        match self {
            Self::Text(text) if text.starts_with(char::is_alphabetic) => [false, true]
                .into_iter()
                .find(|value| WORDS[usize::from(*value)].iter().any(|word| word.eq_ignore_ascii_case(text))),
            _ => self.integer().ok().filter(|value| matches!(value, 0 | 1)).map(|value| value == 1),
        }
    }

    /// The variable's value, unless the cell leaves it out. The decision's macros may be named.
    pub(super) fn value(self, variable: &Variable, decision: &Decision) -> Result<Option<Reading>, Flaw> {
        let sort = variable.0.sort;
        if let (Type::Enum(_), Self::Text(text)) = (variable.ty(), self)
            && let Some(value) = variant(variable, text)
        {
            return Ok(Some(Number::Int(value.into()).into()));
        }
        if self.is_left_out() {
            return Ok(None);
        }
        let reading = match sort {
            Sort::Bool => self.truth().map(|truth| Number::Int(truth.into()).into()).ok_or(Flaw::Malformed),
            Sort::F32 | Sort::F64 => self.float(sort),
            _ => self.integer().map(|value| Number::Int(value).into()),
        };
        match (reading, self) {
            (Err(Flaw::Malformed), Self::Text(text)) if sort != Sort::Bool => {
                symbol::value(text, variable, decision).map(|number| Some(number.into())).ok_or(Flaw::Malformed)
            }
            (reading, _) => reading.map(Some),
        }
    }

    pub(super) fn integer(self) -> Result<i128, Flaw> {
        match self {
            Self::Text(text) | Self::Literal(text) => match text.parse::<i64>() {
                Ok(value) if text.len() == 1 || !text.trim_start_matches(['-', '+']).starts_with('0') => {
                    Ok(value.into())
                }
                _ if matches!(self, Self::Text(_)) || !text.contains(['.', 'e', 'E']) => number::integer(text),
                _ => Self::Number(text.parse().map_err(|_| Flaw::Malformed)?).integer(),
            },
            Self::Number(number) if number.abs() >= LARGEST_EXACT => Err(Flaw::Exponent),
            Self::Number(number) if number.fract() == 0.0 => Ok(number as i128),
            Self::Number(_) => Err(Flaw::Fraction),
            Self::Unusable(_) => Err(Flaw::Malformed),
        }
    }

    fn float(self, sort: Sort) -> Result<Reading, Flaw> {
        // Parsing an f32 by way of an f64 would round twice.
        let parse = |text: &str| if sort == Sort::F32 { text.parse::<f32>().map(f64::from) } else { text.parse() }.ok();
        let (value, mark) = match self {
            Self::Number(number) => (parse(&format!("{number:e}")), None),
            Self::Literal(text) => (parse(text), None),
            Self::Text(text) => match parse(text) {
                Some(value) => {
                    let point = || DecimalMark { mark: Mark::Point, could_group: number::could_be_grouped(text) };
                    (Some(value), text.contains('.').then(point))
                }
                None => number::float(text).map(|(plain, mark)| (parse(&plain), mark))?,
            },
            Self::Unusable(_) => (None, None),
        };
        match value.ok_or(Flaw::Malformed)? {
            value if value.is_infinite() && self.shown().contains(|c: char| c.is_ascii_digit()) => Err(Flaw::TooLarge),
            value => Ok(Reading { number: Number::Float(value), mark }),
        }
    }

    /// Says why the cell is not a value of the variable, and what to write.
    pub(super) fn explain(self, flaw: Flaw, variable: &Variable) -> Problem {
        let text = excerpt(&self.shown());
        let name = variable.name();
        let ty = variable.ty();
        let is_inferred = variable.origin() == Origin::Inferred;
        let of_type = format!("{ty}, the {}type of `{name}`", if is_inferred { "inferred " } else { "" });
        // Where the type was only inferred, it may be the type that is wrong and not the cell.
        let or_declare = |message: String, help: &str| {
            if is_inferred {
                problem(message)
                    .help(format!("{help}, or declare another type, as in `var {name}: TYPE`"))
                    .settings(&["var"])
            } else {
                problem(message).help(help)
            }
        };
        match (flaw, self) {
            (_, Self::Unusable(what)) => problem(format!("the cell holds {what}"))
                .help(format!("enter a value of {of_type}, as a plain number or as text")),
            (Flaw::GroupOrFraction, _) => or_declare(
                format!("`{text}` could be a fraction or a number with a thousands mark"),
                "write the integer with digits only",
            ),
            (Flaw::OctalOrDecimal, _) => problem(format!("`{text}` could be decimal or, as in C, octal"))
                .help("drop the leading zero, or write `0o` for octal, `0b` for binary or `0x` for hex"),
            (Flaw::Exponent, _) => {
                problem(format!("`{text}` may have been rounded, as spreadsheets round long integers"))
                    .help("write all its digits; in a spreadsheet, format the cell as text first")
            }
            (Flaw::TooLarge, _) => or_declare(format!("`{text}` is outside {of_type}"), "correct the value"),
            (Flaw::Malformed | Flaw::Fraction, _) => {
                let forms = match ty {
                    Type::Bool => "T or F, 1 or 0, true or false, yes or no".to_owned(),
                    Type::Enum(listed) => {
                        format!("one of {}", listed.variants().map(|(name, _)| name).collect::<Vec<_>>().join(", "))
                    }
                    Type::F32 | Type::F64 => "a number such as 1.5".to_owned(),
                    Type::Char => "a character in quotes, such as 'a', or its code".to_owned(),
                    Type::Pointer => "NULL or an address".to_owned(),
                    _ => "an integer such as 42 or 0x2A".to_owned(),
                };
                or_declare(format!("`{text}` is not a value of {of_type}"), &format!("write {forms}"))
            }
        }
    }
}

/// `Off` or `Mode::Off`, in any letter case that only one variant has.
fn variant(variable: &Variable, text: &str) -> Option<i64> {
    let Type::Enum(listed) = variable.ty() else { return None };
    let qualified =
        text.strip_prefix(listed.name()).and_then(|rest| rest.strip_prefix("::").or(rest.strip_prefix('.')));
    let text = qualified.unwrap_or(text);
    let mut alike = listed.variants().filter(|(name, _)| name.eq_ignore_ascii_case(text));
    let found =
        listed.variants().find(|(name, _)| *name == text).or_else(|| alike.next().filter(|_| alike.next().is_none()));
    found.map(|(_, value)| value)
}
