//! The values of the functions of `math.h` and `ctype.h`.

use crate::procedure::{CharacterClass, MathRoutine};

pub(super) fn math(routine: MathRoutine, x: f64, y: f64) -> f64 {
    match routine {
        MathRoutine::Acos => libm::acos(x),
        MathRoutine::Acosh => libm::acosh(x),
        MathRoutine::Asin => libm::asin(x),
        MathRoutine::Asinh => libm::asinh(x),
        MathRoutine::Atan => libm::atan(x),
        MathRoutine::Atan2 => libm::atan2(x, y),
        MathRoutine::Atanh => libm::atanh(x),
        MathRoutine::Cbrt => libm::cbrt(x),
        MathRoutine::Ceil => x.ceil(),
        MathRoutine::Copysign => x.copysign(y),
        MathRoutine::Cos => libm::cos(x),
        MathRoutine::Cosh => libm::cosh(x),
        MathRoutine::Erf => libm::erf(x),
        MathRoutine::Erfc => libm::erfc(x),
        MathRoutine::Exp => libm::exp(x),
        MathRoutine::Exp2 => libm::exp2(x),
        MathRoutine::Expm1 => libm::expm1(x),
        MathRoutine::Fabs => x.abs(),
        MathRoutine::Floor => x.floor(),
        MathRoutine::Fmax => libm::fmax(x, y),
        MathRoutine::Fmin => libm::fmin(x, y),
        MathRoutine::Fmod => libm::fmod(x, y),
        MathRoutine::Hypot => libm::hypot(x, y),
        MathRoutine::Infinity => f64::INFINITY,
        MathRoutine::IsInfinite { .. } if !x.is_infinite() => 0.0,
        MathRoutine::IsInfinite { has_sign } => {
            if has_sign {
                x.signum()
            } else {
                1.0
            }
        }
        MathRoutine::IsUnordered => u8::from(x.is_nan() || y.is_nan()).into(),
        // `y` is the least normal number.
        MathRoutine::IsNormal => u8::from(x.is_finite() && x.abs() >= y).into(),
        MathRoutine::Classify => {
            [x.is_nan(), x.is_infinite(), x.abs() >= y, x != 0.0].iter().take_while(|is| !**is).count() as f64
        }
        MathRoutine::Log => libm::log(x),
        MathRoutine::Log10 => libm::log10(x),
        MathRoutine::Log1p => libm::log1p(x),
        MathRoutine::Log2 => libm::log2(x),
        MathRoutine::Lround | MathRoutine::Round => x.round(),
        MathRoutine::Nan => f64::NAN,
        MathRoutine::Pow => libm::pow(x, y),
        MathRoutine::Rint => x.round_ties_even(),
        MathRoutine::Signbit => u8::from(x.is_sign_negative()).into(),
        MathRoutine::Sin => libm::sin(x),
        MathRoutine::Sinh => libm::sinh(x),
        MathRoutine::Sqrt => x.sqrt(),
        MathRoutine::Tan => libm::tan(x),
        MathRoutine::Tanh => libm::tanh(x),
        MathRoutine::Trunc => x.trunc(),
    }
}

pub(super) fn is_of_class(class: CharacterClass, character: u8) -> bool {
    match class {
        CharacterClass::Alnum => character.is_ascii_alphanumeric(),
        CharacterClass::Alpha => character.is_ascii_alphabetic(),
        CharacterClass::Blank => matches!(character, b' ' | b'\t'),
        CharacterClass::Cntrl => character.is_ascii_control(),
        CharacterClass::Digit => character.is_ascii_digit(),
        CharacterClass::Graph => character.is_ascii_graphic(),
        CharacterClass::Lower => character.is_ascii_lowercase(),
        CharacterClass::Print => matches!(character, b' '..=b'~'),
        CharacterClass::Punct => character.is_ascii_punctuation(),
        CharacterClass::Space => matches!(character, b' ' | b'\t'..=b'\r'),
        CharacterClass::Upper => character.is_ascii_uppercase(),
        CharacterClass::Xdigit => character.is_ascii_hexdigit(),
    }
}
