//! The library functions and builtins whose meaning is known. Each is named after the C function that defines it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Routine {
    Bytes(BytesRoutine),
    Heap(HeapRoutine),
    /// It computes in the type of its result, or of its argument if the result is an integer.
    Math(MathRoutine),
    Integer(IntegerRoutine),
    /// If it `is_indirect`, it takes and gives values through pointers, as `__atomic_load` does.
    Atomic {
        routine: AtomicRoutine,
        is_indirect: bool,
    },
    Alloca,
    /// It says whether a character is of this class in the "C" locale.
    IsOfClass(CharacterClass),
    ToLower,
    ToUpper,
    /// It gives the address of a pointer to a table of glibc's, which that library's `ctype.h` indexes.
    Table(CharacterTable),
    /// It gives the address of `errno`.
    ErrnoAddress,
    VaStart,
    VaCopy,
    VaEnd,
    /// What a failed `assert` calls.
    AssertionFailure,
    /// `abort`, `exit`, `__builtin_trap` and their kin.
    Exit,
    /// A hint such as `__builtin_prefetch`, or a fence. It does nothing in a program with one thread.
    Hint,
    /// It is part of the implementation, is not modelled, and cannot be stubbed: `longjmp`, or any other builtin.
    Unsupported,
}

/// The functions of `string.h` and `strings.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BytesRoutine {
    Memchr,
    Memcmp,
    Memcpy,
    Memmove,
    Memset,
    Strcasecmp,
    Strcat,
    Strchr,
    Strcmp,
    Strcpy,
    Strcspn,
    Strlen,
    Strncasecmp,
    Strncat,
    Strncmp,
    Strncpy,
    Strnlen,
    Strpbrk,
    Strrchr,
    Strspn,
    Strstr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HeapRoutine {
    Calloc,
    Free,
    Malloc,
    Realloc,
    Strdup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MathRoutine {
    Acos,
    Acosh,
    Asin,
    Asinh,
    Atan,
    Atan2,
    Atanh,
    Cbrt,
    Ceil,
    /// `__builtin_fpclassify`. It gives the first to fifth argument if the sixth is NaN, infinite, normal, subnormal or zero.
    Classify,
    Copysign,
    Cos,
    Cosh,
    Erf,
    Erfc,
    Exp,
    Exp2,
    Expm1,
    Fabs,
    Floor,
    Fmax,
    Fmin,
    Fmod,
    Hypot,
    /// `__builtin_inf` and `__builtin_huge_val`, which take no argument.
    Infinity,
    /// `isinf`. As `__builtin_isinf_sign` it gives -1 for the negative infinity.
    IsInfinite {
        has_sign: bool,
    },
    IsNormal,
    /// Whether either argument is NaN.
    IsUnordered,
    Log,
    Log10,
    Log1p,
    Log2,
    /// `lround` and `llround`.
    Lround,
    /// `__builtin_nan`, whose argument is a string.
    Nan,
    Pow,
    /// `rint`, `nearbyint`, `lrint` and `llrint`.
    Rint,
    Round,
    Signbit,
    Sin,
    Sinh,
    Sqrt,
    Tan,
    Tanh,
    Trunc,
}

/// Each acts on the object that its first argument leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AtomicRoutine {
    Load,
    Store,
    /// It stores 0.
    Release,
    Exchange,
    /// `__atomic_fetch_add` and its kin.
    Update {
        op: crate::ir::ArithOp,
        yields_old: bool,
    },
    /// The second argument leads to the value that is expected, and gets the one that is found.
    CompareExchange,
    /// The second argument is the value that is expected. Unless it `yields_old`, it says whether that was found.
    CompareAndSwap {
        yields_old: bool,
    },
}

/// Each computes in the type of its first argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IntegerRoutine {
    Abs,
    Bswap,
    Clz,
    Ctz,
    Ffs,
    /// `htons` and its kin.
    NetworkOrder,
    Parity,
    Popcount,
    /// `__builtin_add_overflow` and its kin. The arguments keep their types, and the third leads to the result.
    Overflows(crate::ir::ArithOp),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CharacterClass {
    Alnum,
    Alpha,
    Blank,
    Cntrl,
    Digit,
    Graph,
    Lower,
    Print,
    Punct,
    Space,
    Upper,
    Xdigit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CharacterTable {
    /// `__ctype_b_loc`
    Classes,
    /// `__ctype_tolower_loc`
    Lower,
    /// `__ctype_toupper_loc`
    Upper,
}
