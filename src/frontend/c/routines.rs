//! The names and the prototypes of the library functions and builtins whose meaning is known.
//!
//! A prototype is written as a letter for the result and one for each parameter, which [`type_of`] reads. A last `.`
//! stands for `...`, and a last `?` for arguments of any types.

use std::sync::Arc;

use super::ast::Symbol;
use super::target::Target;
use super::types::{Kind, Parameters, Ty};
use crate::ir::{ArithOp, IntType, Sort};
use crate::procedure::{
    AtomicRoutine, BytesRoutine, CharacterClass, CharacterTable, HeapRoutine, IntegerRoutine, MathRoutine, Routine,
};

/// Whether the compiler itself declares the name.
pub(super) fn is_builtin(name: &str) -> bool {
    ["__builtin_", "__atomic_", "__sync_", "__c11_atomic_"].iter().any(|prefix| name.starts_with(prefix))
}

/// The routine that the symbol is, unless it is declared static or with an odd type.
pub(super) fn of(symbol: &Symbol, name: &str, target: Target) -> Option<Routine> {
    let Kind::Function(result, parameters) = &symbol.ty.kind else { return None };
    let (routine, letters) = find(name).filter(|_| !symbol.is_static && (symbol.is_system || !symbol.may_be_alias))?;
    if letters.ends_with('?') {
        return symbol.is_system.then_some(routine);
    }
    let declared = || std::iter::once(&**result).chain(&parameters.types);
    let agrees = |(own, letter): (&Ty, char)| match (&own.kind, type_of(letter, target).kind) {
        (Kind::Number(own), Kind::Number(usual)) => *own == usual,
        (own, usual) => std::mem::discriminant(own) == std::mem::discriminant(&usual),
    };
    let fixed = letters.trim_end_matches('.');
    (declared().count() == fixed.len() && declared().zip(fixed.chars()).all(agrees)).then_some(routine)
}

/// The type of a builtin or a standard function that is called without a declaration.
pub(super) fn implicit_type(name: &str, target: Target) -> Option<Ty> {
    let letters = match name.trim_start_matches("__builtin_") {
        "printf" => "iS.".to_owned(),
        "snprintf" => "iszS.".to_owned(),
        "fprintf" => "ipS.".to_owned(),
        "puts" => "iS".to_owned(),
        _ => {
            find(name).filter(|(_, letters)| is_builtin(name) || !(name.starts_with("__") || letters.ends_with('?')))?.1
        }
    };
    let mut types = letters.trim_end_matches(['.', '?']).chars().map(|letter| type_of(letter, target));
    let result = types.next()?;
    let types = (!letters.ends_with('?')).then(|| types.collect());
    let parameters = Parameters::new("()".to_owned(), types, letters.ends_with('.'));
    Some(Kind::Function(Arc::new(result), Arc::new(parameters)).into())
}

/// Whether it is a builtin that only computes a value from its arguments.
pub(super) fn is_pure_builtin(name: &str) -> bool {
    use MathRoutine::{Classify, Infinity, IsInfinite, IsNormal, IsUnordered, Nan, Signbit};
    is_builtin(name)
        && find(name).is_some_and(|(routine, _)| match routine {
            Routine::Math(it) => {
                matches!(it, Classify | Infinity | IsInfinite { .. } | IsNormal | IsUnordered | Nan | Signbit)
            }
            Routine::Integer(it) => !matches!(it, IntegerRoutine::Overflows(_)),
            _ => false,
        })
}

fn type_of(letter: char, target: Target) -> Ty {
    let int = |bits, signed| Kind::Number(Sort::Int(IntType { bits, signed })).into();
    let constant = |ty| Ty { is_const: true, ..ty };
    match letter {
        'v' => Kind::Void.into(),
        'b' => Kind::Number(Sort::Bool).into(),
        'i' | 'I' => int(target.model().int().bits, letter == 'i'),
        'l' | 'L' => int(target.long_bits, letter == 'l'),
        'q' | 'Q' => int(64, letter == 'q'),
        '2' => int(16, false),
        '4' => int(32, false),
        'z' => Kind::Number(target.size()).into(),
        'f' => Kind::Number(Sort::F32).into(),
        'd' => Kind::Number(Sort::F64).into(),
        'p' => Ty::from(Kind::Void).pointer_to(),
        'P' => constant(Kind::Void.into()).pointer_to(),
        's' => Ty::character(target).pointer_to(),
        'S' => constant(Ty::character(target)).pointer_to(),
        _ => Ty::UNKNOWN,
    }
}

/// The routine with this name, and its prototype.
fn find(name: &str) -> Option<(Routine, String)> {
    let plain = name.strip_prefix("__builtin_");
    let bare = plain.unwrap_or(name);
    let fixed = plain
        .and_then(builtin)
        .or_else(|| bytes(bare))
        .or_else(|| characters(bare))
        .or_else(|| other(bare))
        .or_else(|| atomic(name));
    let single = || {
        math(bare.strip_suffix('f')?, plain.is_some())
            .map(|(it, letters)| (Routine::Math(it), letters.replace('d', "f")))
    };
    fixed
        .or_else(|| math(bare, plain.is_some()).map(|(it, letters)| (Routine::Math(it), letters)))
        .map(|(routine, letters)| (routine, letters.to_owned()))
        .or_else(single)
        .or_else(|| is_builtin(name).then(|| (Routine::Unsupported, "x?".to_owned())))
}

/// The builtins that have no counterpart in the library, by their names without `__builtin_`.
fn builtin(name: &str) -> Option<(Routine, &'static str)> {
    use IntegerRoutine::{Bswap, Clz, Ctz, Ffs, Overflows, Parity, Popcount};
    let integer = |routine, letters| Some((Routine::Integer(routine), letters));
    let counting = |routine| {
        let letters = ["iI", "iL", "iQ"][name.len() - name.trim_end_matches('l').len()];
        integer(routine, letters)
    };
    match name {
        "bswap16" => integer(Bswap, "22"),
        "bswap32" => integer(Bswap, "44"),
        "bswap64" => integer(Bswap, "QQ"),
        "clz" | "clzl" | "clzll" => counting(Clz),
        "ctz" | "ctzl" | "ctzll" => counting(Ctz),
        "popcount" | "popcountl" | "popcountll" => counting(Popcount),
        "parity" | "parityl" | "parityll" => counting(Parity),
        "ffs" => integer(Ffs, "ii"),
        "ffsl" => integer(Ffs, "il"),
        "ffsll" => integer(Ffs, "iq"),
        "add_overflow" => integer(Overflows(ArithOp::Add), "b?"),
        "sub_overflow" => integer(Overflows(ArithOp::Sub), "b?"),
        "mul_overflow" => integer(Overflows(ArithOp::Mul), "b?"),
        "fpclassify" => Some((Routine::Math(MathRoutine::Classify), "i?")),
        "isinf_sign" => Some((Routine::Math(MathRoutine::IsInfinite { has_sign: true }), "i?")),
        "isinf" => Some((Routine::Math(MathRoutine::IsInfinite { has_sign: false }), "i?")),
        "isnormal" => Some((Routine::Math(MathRoutine::IsNormal), "i?")),
        "isunordered" => Some((Routine::Math(MathRoutine::IsUnordered), "i?")),
        "signbit" | "signbitf" => Some((Routine::Math(MathRoutine::Signbit), "i?")),
        "va_start" | "c23_va_start" => Some((Routine::VaStart, "vp")),
        "va_copy" => Some((Routine::VaCopy, "vpp")),
        "va_end" => Some((Routine::VaEnd, "vp")),
        "trap" => Some((Routine::Exit, "v")),
        "prefetch" => Some((Routine::Hint, "vP.")),
        "unreachable" => Some((Routine::Unsupported, "v")),
        _ => None,
    }
}

/// Whether it is an atomic builtin whose result has the type of the object that it acts on.
pub(super) fn yields_pointee(name: &str) -> bool {
    atomic(name).is_some_and(|(_, letters)| letters == "x?")
}

fn atomic(name: &str) -> Option<(Routine, &'static str)> {
    let own = ["__atomic_", "__c11_atomic_", "__sync_"].iter().find_map(|prefix| name.strip_prefix(prefix))?;
    let is_indirect =
        name.starts_with("__atomic_") && matches!(own, "load" | "store" | "exchange" | "compare_exchange");
    let value = if is_indirect { "v?" } else { "x?" };
    let (routine, letters) = match own {
        "thread_fence" | "signal_fence" | "synchronize" => return Some((Routine::Hint, "v?")),
        "load" | "load_n" => (AtomicRoutine::Load, value),
        "store" | "store_n" | "init" => (AtomicRoutine::Store, "v?"),
        "lock_release" => (AtomicRoutine::Release, "v?"),
        "exchange" | "exchange_n" | "lock_test_and_set" => (AtomicRoutine::Exchange, value),
        "compare_exchange" | "compare_exchange_n" | "compare_exchange_strong" | "compare_exchange_weak" => {
            (AtomicRoutine::CompareExchange, "b?")
        }
        "bool_compare_and_swap" => (AtomicRoutine::CompareAndSwap { yields_old: false }, "b?"),
        "val_compare_and_swap" => (AtomicRoutine::CompareAndSwap { yields_old: true }, value),
        _ => {
            let before = own.strip_prefix("fetch_and_").or_else(|| own.strip_prefix("fetch_"));
            let op = match before.or_else(|| own.strip_suffix("_and_fetch")).or_else(|| own.strip_suffix("_fetch"))? {
                "add" => ArithOp::Add,
                "sub" => ArithOp::Sub,
                "and" => ArithOp::BitAnd,
                "or" => ArithOp::BitOr,
                "xor" => ArithOp::BitXor,
                _ => return None,
            };
            (AtomicRoutine::Update { op, yields_old: before.is_some() }, value)
        }
    };
    Some((Routine::Atomic { routine, is_indirect }, letters))
}

fn bytes(name: &str) -> Option<(Routine, &'static str)> {
    let (routine, letters) = match name {
        "memchr" => (BytesRoutine::Memchr, "pPiz"),
        "memcmp" => (BytesRoutine::Memcmp, "iPPz"),
        "memcpy" => (BytesRoutine::Memcpy, "ppPz"),
        "memmove" => (BytesRoutine::Memmove, "ppPz"),
        "memset" => (BytesRoutine::Memset, "ppiz"),
        "strcasecmp" => (BytesRoutine::Strcasecmp, "iSS"),
        "strcat" => (BytesRoutine::Strcat, "ssS"),
        "strchr" => (BytesRoutine::Strchr, "sSi"),
        "strcmp" => (BytesRoutine::Strcmp, "iSS"),
        "strcpy" => (BytesRoutine::Strcpy, "ssS"),
        "strcspn" => (BytesRoutine::Strcspn, "zSS"),
        "strlen" => (BytesRoutine::Strlen, "zS"),
        "strncasecmp" => (BytesRoutine::Strncasecmp, "iSSz"),
        "strncat" => (BytesRoutine::Strncat, "ssSz"),
        "strncmp" => (BytesRoutine::Strncmp, "iSSz"),
        "strncpy" => (BytesRoutine::Strncpy, "ssSz"),
        "strnlen" => (BytesRoutine::Strnlen, "zSz"),
        "strpbrk" => (BytesRoutine::Strpbrk, "sSS"),
        "strrchr" => (BytesRoutine::Strrchr, "sSi"),
        "strspn" => (BytesRoutine::Strspn, "zSS"),
        "strstr" => (BytesRoutine::Strstr, "sSS"),
        _ => return None,
    };
    Some((Routine::Bytes(routine), letters))
}

fn characters(name: &str) -> Option<(Routine, &'static str)> {
    let class = match name {
        "tolower" => return Some((Routine::ToLower, "ii")),
        "toupper" => return Some((Routine::ToUpper, "ii")),
        "__ctype_b_loc" => return Some((Routine::Table(CharacterTable::Classes), "p")),
        "__ctype_tolower_loc" => return Some((Routine::Table(CharacterTable::Lower), "p")),
        "__ctype_toupper_loc" => return Some((Routine::Table(CharacterTable::Upper), "p")),
        "isalnum" => CharacterClass::Alnum,
        "isalpha" => CharacterClass::Alpha,
        "isblank" => CharacterClass::Blank,
        "iscntrl" => CharacterClass::Cntrl,
        "isdigit" => CharacterClass::Digit,
        "isgraph" => CharacterClass::Graph,
        "islower" => CharacterClass::Lower,
        "isprint" => CharacterClass::Print,
        "ispunct" => CharacterClass::Punct,
        "isspace" => CharacterClass::Space,
        "isupper" => CharacterClass::Upper,
        "isxdigit" => CharacterClass::Xdigit,
        _ => return None,
    };
    Some((Routine::IsOfClass(class), "ii"))
}

fn other(name: &str) -> Option<(Routine, &'static str)> {
    Some(match name {
        "calloc" => (Routine::Heap(HeapRoutine::Calloc), "pzz"),
        "free" => (Routine::Heap(HeapRoutine::Free), "vp"),
        "malloc" => (Routine::Heap(HeapRoutine::Malloc), "pz"),
        "realloc" => (Routine::Heap(HeapRoutine::Realloc), "ppz"),
        "strdup" => (Routine::Heap(HeapRoutine::Strdup), "sS"),
        "abs" => (Routine::Integer(IntegerRoutine::Abs), "ii"),
        "htons" | "ntohs" => (Routine::Integer(IntegerRoutine::NetworkOrder), "22"),
        "htonl" | "ntohl" => (Routine::Integer(IntegerRoutine::NetworkOrder), "44"),
        "labs" => (Routine::Integer(IntegerRoutine::Abs), "ll"),
        "llabs" => (Routine::Integer(IntegerRoutine::Abs), "qq"),
        "__errno_location" | "__errno" | "__error" | "_errno" => (Routine::ErrnoAddress, "p"),
        "__assert_fail" | "__assert_func" | "__assert_rtn" | "__assert" | "_assert" | "_wassert" => {
            (Routine::AssertionFailure, "v?")
        }
        "abort" => (Routine::Exit, "v"),
        "exit" | "_Exit" | "_exit" | "quick_exit" => (Routine::Exit, "vi"),
        "alloca" => (Routine::Alloca, "pz"),
        "longjmp" | "_longjmp" | "siglongjmp" | "setjmp" | "_setjmp" | "sigsetjmp" | "__sigsetjmp" | "vfork"
        | "getcontext" | "setcontext" | "swapcontext" => (Routine::Unsupported, "x?"),
        _ => return None,
    })
}

/// The functions on `double`. Each has a twin on `float`, whose name ends in `f`.
fn math(name: &str, is_builtin: bool) -> Option<(MathRoutine, &'static str)> {
    Some(match name {
        "acos" => (MathRoutine::Acos, "dd"),
        "acosh" => (MathRoutine::Acosh, "dd"),
        "asin" => (MathRoutine::Asin, "dd"),
        "asinh" => (MathRoutine::Asinh, "dd"),
        "atan" => (MathRoutine::Atan, "dd"),
        "atan2" => (MathRoutine::Atan2, "ddd"),
        "atanh" => (MathRoutine::Atanh, "dd"),
        "cbrt" => (MathRoutine::Cbrt, "dd"),
        "ceil" => (MathRoutine::Ceil, "dd"),
        "copysign" => (MathRoutine::Copysign, "ddd"),
        "cos" => (MathRoutine::Cos, "dd"),
        "cosh" => (MathRoutine::Cosh, "dd"),
        "erf" => (MathRoutine::Erf, "dd"),
        "erfc" => (MathRoutine::Erfc, "dd"),
        "exp" => (MathRoutine::Exp, "dd"),
        "exp2" => (MathRoutine::Exp2, "dd"),
        "expm1" => (MathRoutine::Expm1, "dd"),
        "fabs" => (MathRoutine::Fabs, "dd"),
        "floor" => (MathRoutine::Floor, "dd"),
        "fmax" => (MathRoutine::Fmax, "ddd"),
        "fmin" => (MathRoutine::Fmin, "ddd"),
        "fmod" => (MathRoutine::Fmod, "ddd"),
        "hypot" => (MathRoutine::Hypot, "ddd"),
        "log" => (MathRoutine::Log, "dd"),
        "log10" => (MathRoutine::Log10, "dd"),
        "log1p" => (MathRoutine::Log1p, "dd"),
        "log2" => (MathRoutine::Log2, "dd"),
        "pow" => (MathRoutine::Pow, "ddd"),
        "round" => (MathRoutine::Round, "dd"),
        "sin" => (MathRoutine::Sin, "dd"),
        "sinh" => (MathRoutine::Sinh, "dd"),
        "sqrt" => (MathRoutine::Sqrt, "dd"),
        "tan" => (MathRoutine::Tan, "dd"),
        "tanh" => (MathRoutine::Tanh, "dd"),
        "trunc" => (MathRoutine::Trunc, "dd"),
        "rint" | "nearbyint" => (MathRoutine::Rint, "dd"),
        "lrint" => (MathRoutine::Rint, "ld"),
        "llrint" => (MathRoutine::Rint, "qd"),
        "lround" => (MathRoutine::Lround, "ld"),
        "llround" => (MathRoutine::Lround, "qd"),
        "inf" | "huge_val" if is_builtin => (MathRoutine::Infinity, "d"),
        "nan" if is_builtin => (MathRoutine::Nan, "dS"),
        _ => return None,
    })
}
