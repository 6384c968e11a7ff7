//! What is known of a function from its declaration, or from the C standard.

use super::ast::{Body, Expr, ExprId, Unit};
use super::routines;
use crate::ir::{Function, Relation};

/// What a call may be taken to do.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Callee {
    pub never_returns: bool,
    /// To get to the call is undefined, as with `__builtin_unreachable`.
    pub is_undefined: bool,
    /// It may return again later, as `setjmp` does.
    pub returns_twice: bool,
    /// It writes nothing.
    pub is_pure: bool,
    /// It takes numbers of any type as they are, with no promotion.
    pub is_generic: bool,
    /// This many of its first arguments are lists of variable arguments.
    pub lists: usize,
    pub builtin: Option<Builtin>,
}

/// A function whose value is known.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Builtin {
    Math(Function),
    /// `__builtin_expect`, which gives its first argument.
    Expect,
    /// `__builtin_isless` and its kin.
    Compare(Relation),
    VaArg,
}

/// Standard functions that never return.
const ENDING: [&str; 7] = ["abort", "exit", "_Exit", "_exit", "quick_exit", "longjmp", "siglongjmp"];
/// Standard functions that only read through their arguments.
const PURE: [&str; 8] = ["strlen", "strcmp", "strncmp", "memcmp", "strchr", "strrchr", "strstr", "memchr"];
/// Other standard functions that are often used.
const OTHERS: [&str; 12] = [
    "printf", "fprintf", "snprintf", "puts", "malloc", "calloc", "realloc", "free", "memcpy", "memmove", "memset",
    "strcpy",
];

/// Whether the standard says that the name is that of a function, whatever header is missing.
pub(crate) fn is_standard(name: &str) -> bool {
    [&ENDING[..], &PURE, &OTHERS].iter().any(|list| list.contains(&name))
}

/// What is known of the function that the expression `id` gives.
pub(crate) fn callee(unit: &Unit, body: &Body, id: ExprId) -> Callee {
    let node = body.node(id);
    let mut callee = Callee::default();
    let word = unit.text.word(node.range.first);
    let (is_builtin, name) = word.strip_prefix("__builtin_").map_or((false, word), |name| (true, name));
    callee.returns_twice = name.contains("setjmp")
        || matches!(name.trim_start_matches('_'), "savectx" | "vfork" | "getcontext" | "swapcontext");
    // A function of the user's own may have a standard name and do anything.
    let is_library = match node.expr {
        Expr::Name(symbol) => {
            let symbol = unit.symbol(symbol);
            callee.never_returns = symbol.never_returns;
            callee.is_pure = symbol.is_pure;
            callee.returns_twice |= symbol.returns_twice;
            symbol.is_system && !symbol.is_static
        }
        Expr::Unknown(_) => is_builtin || is_standard(name),
        _ => false,
    };
    if is_library {
        callee.builtin = builtin(name, is_builtin);
        callee.is_undefined = is_builtin && name == "unreachable";
        callee.never_returns |= ENDING.contains(&name) || (is_builtin && name == "trap");
        callee.is_pure |= PURE.contains(&name)
            || matches!(callee.builtin, Some(Builtin::Math(_) | Builtin::Expect | Builtin::Compare(_)))
            || routines::is_pure_builtin(word);
        callee.is_generic = is_builtin && matches!(name, "fpclassify" | "isnormal");
        callee.lists = match name {
            "va_start" | "c23_va_start" | "va_end" if is_builtin => 1,
            "va_copy" if is_builtin => 2,
            _ => 0,
        };
    }
    callee
}

fn builtin(name: &str, has_prefix: bool) -> Option<Builtin> {
    Some(Builtin::Math(match name {
        "expect" | "expect_with_probability" if has_prefix => return Some(Builtin::Expect),
        "va_arg" if has_prefix => return Some(Builtin::VaArg),
        "isless" if has_prefix => return Some(Builtin::Compare(Relation::Less)),
        "islessequal" if has_prefix => return Some(Builtin::Compare(Relation::LessOrEqual)),
        "isgreater" if has_prefix => return Some(Builtin::Compare(Relation::Greater)),
        "isgreaterequal" if has_prefix => return Some(Builtin::Compare(Relation::GreaterOrEqual)),
        "abs" => Function::Abs,
        "llabs" => Function::Llabs,
        "fabs" => Function::Fabs,
        "fabsf" => Function::Fabsf,
        "isnan" => Function::IsNan,
        "isfinite" => Function::IsFinite,
        _ => return None,
    }))
}
