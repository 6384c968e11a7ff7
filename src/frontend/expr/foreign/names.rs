//! Notes on what is read as an input, although elsewhere it is a constant, a function or an operator.
//!
//! For example, `math.inf` and `sqrt(x)` are *accesses*: pieces of C that are not looked into, and stand for variables.
//! Each function gives the text of a note for the user, or `None` if there is nothing to say.

use super::constants::{NULLS, equated};

use crate::frontend::expr::ast::{Access, Kind, NodeId, Symbol};
use crate::frontend::expr::builtins;
use crate::frontend::expr::problem::excerpt;
use crate::frontend::expr::typed_ast::TypedAst;
use crate::frontend::expr::words::{is_all_caps, is_capitals};
use crate::ir::{Origin, Sort, Variable};

/// Words that other languages put before a condition or between two, in any letter case.
const KEYWORDS: [&str; 11] = ["not", "and", "or", "xor", "if", "elif", "elsif", "elseif", "while", "until", "when"];

const MATHEMATICS: &str = "pow sqrt exp log10 sin cos tan floor ceil round trunc fmod hypot mod";

const FORTRAN_OPERATORS: [&str; 10] = ["and", "or", "eqv", "neqv", "eq", "ne", "lt", "le", "gt", "ge"];

/// Goes through the names of each statement, and remembers what it has seen.
pub(super) struct NameChecker {
    /// The symbols that are known to need no note.
    is_plain: Vec<bool>,
    /// From the latest comparison such as `state == Idle` in this statement, `state` and `Idle`. A second such name
    /// beside the same variable suggests an enum that was not declared.
    last_variant: Option<[Symbol; 2]>,
}

impl NameChecker {
    pub(super) fn new(typed: &TypedAst) -> Self {
        Self { is_plain: vec![false; typed.ast.symbols.len()], last_variant: None }
    }

    pub(super) fn start_statement(&mut self) {
        self.last_variant = None;
    }

    /// A note on an undeclared name or access.
    #[inline]
    pub(super) fn name(&mut self, typed: &TypedAst, id: NodeId, symbol: Symbol) -> Option<String> {
        if self.is_plain[symbol.index()] {
            return None;
        }
        let remark = typed.undeclared_at(id).and_then(|variable| match typed.ast[id].kind {
            Kind::Access(_, access, _) => on_access(typed, id, access, variable),
            _ => on_name(variable),
        });
        // The note on `*p` depends on the text before it, so each use must be checked.
        self.is_plain[symbol.index()] =
            remark.is_none() && !matches!(typed.ast[id].kind, Kind::Access(_, Access::Target, _));
        remark
    }

    /// A note on a comparison with what is likely to be an enum's variant.
    pub(super) fn equality(&mut self, typed: &TypedAst, id: NodeId) -> Option<String> {
        let [a, b] = equated(typed, id)?;
        let qualified = [b, a].into_iter().find_map(|side| on_variant(typed, side));
        if qualified.is_some() {
            return qualified;
        }
        let (subject, Kind::Name(other)) = (typed.ast[a].kind.symbol()?, typed.ast[b].kind) else { return None };
        let name =
            typed.undeclared_at(b).filter(|it| it.origin() == Origin::Inferred && is_capitalised(it.name()))?.name();
        let [earlier_subject, earlier] = self.last_variant.replace([subject, other])?;
        (earlier_subject == subject && earlier != other).then(|| {
            let (earlier, name) = (excerpt(typed.name(earlier)), excerpt(name));
            format!("`{earlier}` and `{name}` are read as inputs; variants are declared as in `enum E {{ {earlier}, {name} }}`")
        })
    }
}

/// A note on a decision such as `brake.c`, which is a member of `brake` but was more likely meant as a file.
pub(super) fn file(typed: &TypedAst, root: NodeId) -> Option<String> {
    let Kind::Access(symbol, Access::Member, _) = typed.ast[root].kind else { return None };
    let name = typed.name(symbol);
    (typed.undeclared_at(root).is_some() && (name.ends_with(".c") || name.ends_with(".h")))
        .then(|| format!("`{}` is read as a variable, and not as a file", excerpt(name)))
}

/// True of `Idle`, but not of `IDLE` or `X1`.
fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && !is_capitals(name)
}

fn on_name(variable: &Variable) -> Option<String> {
    let name = variable.name();
    let is_number = variable.0.sort != Sort::Bool;
    let help = if name.contains(['²', '³']) {
        "write a power as a product"
    } else if is_number && (NULLS.contains(&name) || name == "undefined") {
        "the null pointer is `NULL`, and a number that may be missing needs a Boolean of its own"
    } else if is_number && name.strip_prefix('$').is_some_and(is_hexadecimal) {
        "a hexadecimal number starts with `0x`"
    } else {
        float_constant(name).filter(|_| is_number && name != "PI")?
    };
    Some(format!("`{}` is read as a name of its own; {help}", excerpt(name)))
}

fn is_hexadecimal(digits: &str) -> bool {
    digits.len() > 1 && digits.bytes().all(|byte| byte.is_ascii_digit() || matches!(byte, b'A'..=b'F'))
}

/// What follows the last `.` or `::`.
fn last_part(name: &str) -> &str {
    name.rsplit(['.', ':']).next().unwrap_or(name)
}

/// What to write for another language's name of a float constant, such as `math.inf`.
fn float_constant(name: &str) -> Option<&'static str> {
    const CONSTANTS: [(&[&str], &str); 3] = [
        (&["nan"], "the constant is `NAN`, and `isnan(x)` tests for it"),
        (&["inf", "infinity"], "the constant is `INFINITY`"),
        (&["pi", "π"], "the constant is `M_PI`"),
    ];
    let last = last_part(name);
    CONSTANTS.iter().find(|(names, _)| names.iter().any(|it| it.eq_ignore_ascii_case(last))).map(|(_, help)| *help)
}

fn on_access(typed: &TypedAst, id: NodeId, access: Access, variable: &Variable) -> Option<String> {
    let (name, span) = (variable.name(), typed.ast[id].span);
    let help = match access {
        Access::Call(callee) => on_call(typed, typed.name(callee))?,
        Access::Member => on_member(typed, id, variable)?,
        Access::Target if typed.texts.all()[..span.start as usize].ends_with('*') && is_factor(typed, id) => {
            "`**` multiplies by what a pointer points to, and is not a power".to_owned()
        }
        Access::Address if name.strip_prefix("&H").is_some_and(is_hexadecimal) => {
            "a hexadecimal number starts with `0x`".to_owned()
        }
        _ => return None,
    };
    Some(format!("`{}` is read as an input of its own; {help}", excerpt(name)))
}

/// Whether the `*` before the node is a binary operator, as it is not in `**p`.
fn is_factor(typed: &TypedAst, id: NodeId) -> bool {
    let user = NodeId::new(id.index() + 1);
    user.index() < typed.ast.len() && matches!(typed.ast[user].kind, Kind::Binary(..))
}

fn on_call(typed: &TypedAst, callee: &str) -> Option<String> {
    let lower = callee.to_ascii_lowercase();
    let function = last_part(&lower).replace("is_", "is");
    if KEYWORDS.contains(&lower.as_str()) {
        Some("the operators are `not`, `and`, `or` and `xor`, and a condition needs no keyword".to_owned())
    } else if builtins::function(&function).is_some() {
        Some(format!("the built-in function is `{function}`, with all its arguments in the brackets"))
    } else if builtins::sort(callee, typed.semantics).is_some() {
        Some(format!("a cast is written `({callee})x`"))
    } else if MATHEMATICS.split(' ').any(|it| it == function || function.strip_suffix('f') == Some(it)) {
        Some("the function is not computed, so nothing ties its value to its arguments".to_owned())
    } else if callee.len() == 1 && is_capitals(callee) {
        Some(format!("an element is written `{callee}[i]`, and a conjunction `{callee} && (…)`"))
    } else {
        None
    }
}

fn on_member(typed: &TypedAst, id: NodeId, variable: &Variable) -> Option<String> {
    let name = variable.name();
    let parts: Vec<&str> = name.split('.').collect();
    let is_fortran = |part: &&str| FORTRAN_OPERATORS.iter().any(|it| it.eq_ignore_ascii_case(part));
    let is_letter = |part: &&str| part.len() == 1 && is_capitals(part);
    if parts.len() > 2 && parts[1..parts.len() - 1].iter().any(is_fortran) {
        Some("write operators such as `.and.` and `.gt.` as C does".to_owned())
    } else if parts.iter().all(is_letter) || typed.texts.get(typed.ast[id].span).contains('·') {
        Some("for a conjunction, write `&&` or choose the algebra syntax".to_owned())
    } else if variable.0.sort == Sort::Bool {
        None
    } else if let Some(help) = float_constant(name).filter(|_| parts.len() == 2 && is_library(parts[0])) {
        Some(help.to_owned())
    } else {
        let is_constant = is_capitalised(parts[0]) && is_all_caps(last_part(name));
        is_constant.then(|| format!("if it is a constant, define it, as in `const {} = 1`", excerpt(name)))
    }
}

fn is_library(name: &str) -> bool {
    matches!(name, "math" | "Math" | "np" | "numpy" | "Double" | "Float" | "double" | "float")
}

/// A note on `Mode::Off` or `Mode.Off`, where `Mode` is not declared.
fn on_variant(typed: &TypedAst, id: NodeId) -> Option<String> {
    let variable = typed.undeclared_at(id)?;
    let (name, kind) = (variable.name(), typed.ast[id].kind);
    let (owner, member) = match kind {
        Kind::Name(_) => name.rsplit_once("::")?,
        Kind::Access(_, Access::Member, _) => name.rsplit_once('.').filter(|(owner, member)| {
            // A member in capitals gets the note on constants instead.
            is_capitalised(last_part(owner)) && member.starts_with(char::is_uppercase) && !is_all_caps(member)
        })?,
        _ => return None,
    };
    let (owner, ty) = (excerpt(owner), excerpt(last_part(owner)));
    Some(match variable.origin() {
        Origin::Macro => format!(
            "`{owner}` is not declared, so its variants have stand-in values and may be equal; \
            declare it, as in `enum {ty} {{ … }}`"
        ),
        _ => format!(
            "`{}` is read as an input of its own; if it is a variant, declare `enum {ty} {{ {}, … }}`",
            excerpt(name),
            excerpt(member)
        ),
    })
}
