//! How C and Rust write types, literals, casts and operators.

use crate::ir::{DataModel, IntType, Number, Sort};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    C,
    Rust,
}

impl Language {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::C => "C",
            Self::Rust => "Rust",
        }
    }
}

/// A type of the target language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    Bool,
    Int(IntType),
    /// 128 bits with a sign, for exact arithmetic.
    Wide,
    F32,
    F64,
}

impl Scalar {
    pub(super) const I32: Self = Self::Int(IntType::signed(32));
    pub(super) const I64: Self = Self::Int(IntType::signed(64));

    pub(super) fn of(sort: Sort) -> Self {
        match sort {
            Sort::Bool => Self::Bool,
            Sort::Int(int) | Sort::Pointer(int) => Self::Int(int),
            Sort::Exact => Self::Wide,
            Sort::F32 => Self::F32,
            Sort::F64 => Self::F64,
        }
    }

    pub(super) fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub(super) fn is_unsigned(self) -> bool {
        matches!(self, Self::Int(int) if !int.signed)
    }

    /// The least and the greatest value of an integer type.
    pub(super) fn limits(self) -> (i128, i128) {
        match self {
            Self::Bool => (0, 1),
            Self::Int(int) => (int.min(), int.max()),
            _ => (i128::MIN, i128::MAX),
        }
    }

    /// Whether every integer from `low` to `high` is a value of this type.
    pub(super) fn holds(self, (low, high): (i128, i128)) -> bool {
        self.limits().0 <= low && high <= self.limits().1
    }
}

/// How loosely an expression binds, from the tightest. The levels are coarser than either language's, so both get
/// brackets where their compilers would ask for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Atom,
    Prefix,
    Arithmetic,
    Bits,
    Not,
    Comparison,
    Logic,
    Choice,
}

/// An expression in the target language. Its value is exact, and fits `ty`.
#[derive(Clone, Debug)]
pub(super) struct Expr {
    pub text: String,
    pub ty: Scalar,
    precedence: Precedence,
    /// The outermost operator, if it is a binary one.
    symbol: &'static str,
}

impl Expr {
    pub(super) fn atom(text: impl Into<String>, ty: Scalar) -> Self {
        Self::new(text.into(), ty, Precedence::Atom)
    }

    fn new(text: String, ty: Scalar, precedence: Precedence) -> Self {
        Self { text, ty, precedence, symbol: "" }
    }

    /// The text, in brackets if it binds more loosely than this.
    fn within(self, loosest: Precedence) -> String {
        if self.precedence <= loosest { self.text } else { format!("({})", self.text) }
    }

    pub(super) fn prefixed(self, symbol: &str, ty: Scalar) -> Self {
        let precedence = if ty == Scalar::Bool { Precedence::Not } else { Precedence::Prefix };
        Self::new(format!("{symbol}{}", self.within(Precedence::Atom)), ty, precedence)
    }

    pub(super) fn not(self) -> Self {
        self.prefixed("!", Scalar::Bool)
    }

    pub(super) fn binary(self, symbol: &'static str, right: Self, ty: Scalar) -> Self {
        let (precedence, loosest) = match symbol {
            "&&" | "||" => (Precedence::Logic, Precedence::Comparison),
            "<" | "<=" | ">" | ">=" | "==" | "!=" => (Precedence::Comparison, Precedence::Arithmetic),
            "+" | "-" | "*" | "/" | "%" => (Precedence::Arithmetic, Precedence::Prefix),
            _ => (Precedence::Bits, Precedence::Prefix),
        };
        // The left operand of `a + b + c` needs no brackets.
        let chains = self.symbol == symbol && precedence != Precedence::Comparison;
        let mut text = if chains { self.text } else { self.within(loosest) };
        text.extend([" ", symbol, " ", &right.within(loosest)]);
        Self { text, ty, precedence, symbol }
    }
}

/// A target language, with what may be assumed of its compiler.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    pub language: Language,
    /// The code may meet a C compiler whose `int` has 16 bits, so it cannot count on promotion.
    has_short_int: bool,
}

impl Dialect {
    pub(super) fn new(language: Language, model: DataModel) -> Self {
        Self { language, has_short_int: model == DataModel::Int16 }
    }

    pub(super) fn is_c(self) -> bool {
        self.language == Language::C
    }

    pub(super) fn type_name(self, ty: Scalar) -> &'static str {
        let (c, rust) = match ty {
            Scalar::Bool => ("bool", "bool"),
            Scalar::Int(IntType { bits: ..=8, signed: true }) => ("int8_t", "i8"),
            Scalar::Int(IntType { bits: ..=8, signed: false }) => ("uint8_t", "u8"),
            Scalar::Int(IntType { bits: ..=16, signed: true }) => ("int16_t", "i16"),
            Scalar::Int(IntType { bits: ..=16, signed: false }) => ("uint16_t", "u16"),
            Scalar::Int(IntType { bits: ..=32, signed: true }) => ("int32_t", "i32"),
            Scalar::Int(IntType { bits: ..=32, signed: false }) => ("uint32_t", "u32"),
            Scalar::Int(IntType { signed: true, .. }) => ("int64_t", "i64"),
            Scalar::Int(IntType { signed: false, .. }) => ("uint64_t", "u64"),
            Scalar::Wide => ("__int128_t", "i128"),
            Scalar::F32 => ("float", "f32"),
            Scalar::F64 => ("double", "f64"),
        };
        if self.is_c() { c } else { rust }
    }

    /// A literal must be `typed` unless it stands beside something that gives it its type.
    pub(super) fn literal(self, number: Number, ty: Scalar, typed: bool) -> Expr {
        let text = match (number, ty) {
            (Number::Int(value), Scalar::Bool) => (value != 0).to_string(),
            (Number::Int(value), Scalar::F32) => self.float((value as f32).into(), ty, typed),
            (Number::Int(value), Scalar::F64) => self.float(value as f64, ty, typed),
            (Number::Float(value), _) => self.float(value, ty, typed),
            (Number::Int(value), _) if self.is_c() => self.c_integer(value, ty, typed),
            (Number::Int(value), _) if typed => format!("{value}_{}", self.type_name(ty)),
            (Number::Int(value), _) => value.to_string(),
        };
        let precedence = if text.starts_with(['-', '(']) { Precedence::Prefix } else { Precedence::Atom };
        Expr::new(text, ty, precedence)
    }

    fn float(self, value: f64, ty: Scalar, typed: bool) -> String {
        let name = self.type_name(ty);
        if !value.is_finite() {
            let (sign, word) = (if value < 0.0 { "-" } else { "" }, if value.is_nan() { "NAN" } else { "INFINITY" });
            return if self.is_c() { format!("{sign}{word}") } else { format!("{sign}{name}::{word}") };
        }
        let digits = if ty == Scalar::F32 { format!("{:?}", value as f32) } else { format!("{value:?}") };
        match self.language {
            Language::C if ty == Scalar::F32 => digits + "f",
            Language::Rust if typed => format!("{digits}_{name}"),
            _ => digits,
        }
    }

    fn c_integer(self, value: i128, ty: Scalar, typed: bool) -> String {
        let is_small = i32::try_from(value).is_ok_and(|value| value != i32::MIN);
        match ty {
            Scalar::Int(IntType { bits: ..32, .. }) => value.to_string(),
            Scalar::Int(int) if int.signed && value == int.min() => format!("INT{}_MIN", int.bits),
            Scalar::Int(IntType { bits, signed }) => {
                let is_plain = if typed { bits == 32 && !self.has_short_int } else { is_small || bits == 32 };
                match (is_plain, signed) {
                    (true, true) => value.to_string(),
                    (true, false) => format!("{value}u"),
                    (false, true) => format!("INT{bits}_C({value})"),
                    (false, false) => format!("UINT{bits}_C({value})"),
                }
            }
            _ if is_small && !typed => value.to_string(),
            _ if Scalar::I64.holds((value, value)) => {
                format!("(__int128_t){}", self.c_integer(value, Scalar::I64, false))
            }
            // C has no literal of 128 bits, so the value is put together from its halves.
            _ => {
                let high = self.c_integer(value >> 64, Scalar::I64, false);
                format!("((__int128_t){high} * ((__int128_t)1 << 64) + UINT64_C({}))", value as u64)
            }
        }
    }

    /// A conversion that keeps an integer's low bits.
    pub(super) fn cast(self, expr: Expr, ty: Scalar) -> Expr {
        let name = self.type_name(ty);
        match self.language {
            _ if expr.ty == ty => expr,
            Language::C => Expr::new(format!("({name}){}", expr.within(Precedence::Prefix)), ty, Precedence::Prefix),
            Language::Rust if expr.ty == Scalar::Bool && ty.is_float() => self.cast(self.cast(expr, Scalar::I32), ty),
            Language::Rust => Expr::new(format!("{} as {name}", expr.within(Precedence::Prefix)), ty, Precedence::Bits),
        }
    }

    /// A conversion that keeps the value, and is left out where C's promotion to `int` makes it.
    pub(super) fn widen(self, expr: Expr, ty: Scalar) -> Expr {
        let is_promoted = |ty| matches!(ty, Scalar::Int(_)) && Scalar::I32.holds(ty.limits());
        if self.is_c() && !self.has_short_int && is_promoted(expr.ty) && is_promoted(ty) {
            return Expr { ty, ..expr };
        }
        self.cast(expr, ty)
    }

    /// A conditional expression.
    pub(super) fn choose(self, selector: Expr, then: Expr, otherwise: Expr) -> Expr {
        let ty = then.ty;
        let text = if self.is_c() {
            let [selector, then, otherwise] = [selector, then, otherwise].map(|it| it.within(Precedence::Comparison));
            format!("{selector} ? {then} : {otherwise}")
        } else {
            format!("if {} {{ {} }} else {{ {} }}", selector.within(Precedence::Logic), then.text, otherwise.text)
        };
        Expr::new(text, ty, Precedence::Choice)
    }

    /// A call of one of Rust's methods on numbers, in the form that gives its literals their type.
    pub(super) fn method(self, name: &str, ty: Scalar, arguments: impl IntoIterator<Item = Expr>) -> Expr {
        let arguments: Vec<String> = arguments.into_iter().map(|argument| argument.text).collect();
        Expr::atom(format!("{}::{name}({})", self.type_name(ty), arguments.join(", ")), ty)
    }
}
