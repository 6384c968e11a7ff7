//! Notes on operators that mean something else, or bind otherwise, in other languages and in Boolean algebra.
//!
//! For example, `A*B + C` is arithmetic here. A note is a warning for the user, and changes no meaning. A *bare* node
//! is one without brackets around it.

use smallvec::SmallVec;

use crate::frontend::expr::ast::{Access, Binary, Kind, NodeId, Unary};
use crate::frontend::expr::print::binary_symbol;
use crate::frontend::expr::typed_ast::{Binding, TypedAst};
use crate::frontend::expr::words::is_all_caps;
use crate::ir::ArithOp::{Add, BitAnd, BitOr, BitXor, Div, Mul};
use crate::ir::{Connective, Number, Origin, Sort};

/// A note on the operator, or on an operand that it takes as a truth value.
#[inline]
pub(super) fn operator(typed: &TypedAst, id: NodeId) -> Option<String> {
    match typed.ast[id].kind {
        Kind::Unary(Unary::Complement, a) if typed.is_boolean(a) => {
            Some(format!("`{}` is never zero, since `~` inverts every bit; a negation is written `!`", typed.quote(id)))
        }
        Kind::Unary(Unary::Not, a) if typed.semantics.is_rust() && may_be_integer(typed, a) => Some(format!(
            "`{}` asks whether a number is zero, as in C; to invert its bits, write `~` or choose Rust's syntax",
            typed.quote(id)
        )),
        Kind::Unary(Unary::Not, a) | Kind::Select(a, ..) => condition(typed, a),
        Kind::Binary(Binary::Logic(connective), a, b) => {
            logic(typed, id, connective, [a, b]).or_else(|| condition(typed, a)).or_else(|| condition(typed, b))
        }
        Kind::Binary(op @ Binary::Compare(_), a, b) => comparison(typed, id, op, [a, b]),
        Kind::Binary(op, a, b) => arithmetic(typed, id, op, [a, b]),
        _ => None,
    }
}

fn may_be_integer(typed: &TypedAst, id: NodeId) -> bool {
    match typed.binding_at(id) {
        Some(Binding::Variable(variable)) => matches!(variable.0.sort, Sort::Int(_)),
        _ => !typed.is_boolean(id),
    }
}

/// A note on a number that is used as a truth value, if it reads as a Boolean formula: `A*B + C`, `~a`, `a & ~b`.
#[inline]
pub(super) fn condition(typed: &TypedAst, id: NodeId) -> Option<String> {
    let is_complement = |id| matches!(typed.ast[id].kind, Kind::Unary(Unary::Complement, a) if !typed.is_boolean(a));
    let help = match typed.ast[id].kind {
        _ if typed.is_boolean(id) => return None,
        _ if is_complement(id) => "is true unless every bit is set; a negation is written `!`",
        Kind::Unary(Unary::Negate, a) if formula(typed, a).is_some() => {
            "is true whenever its operand is; a negation is written `!`"
        }
        Kind::Binary(Binary::Arith(Add | Mul), ..) if formula(typed, id).is_some() => {
            "is arithmetic, and so one condition; write `&&` and `||`, or `A.B + C` in the algebra syntax"
        }
        Kind::Binary(Binary::Arith(BitAnd | BitOr | BitXor), ..) => {
            let parts = formula(typed, id)?;
            let is_macro = |id| typed.undeclared_at(id).is_some_and(|it| it.origin() == Origin::Macro);
            (parts.iter().copied().any(is_complement) && !parts.into_iter().any(is_macro))
                .then_some("works on bits, and so is one condition; a negation is written `!`")?
        }
        _ => return None,
    };
    Some(format!("`{}` {help}", typed.quote(id)))
}

/// The nodes of an arithmetic expression that could be meant as Boolean algebra, down to its Boolean operands. There
/// are none if a literal, a declared number or another operator shows that it is meant as a number.
fn formula(typed: &TypedAst, root: NodeId) -> Option<SmallVec<[NodeId; 8]>> {
    let (mut parts, mut next) = (SmallVec::from_slice(&[root]), 0);
    while let Some(&id) = parts.get(next) {
        match typed.ast[id].kind {
            _ if typed.is_boolean(id) => {}
            Kind::Name(_) | Kind::Access(_, Access::Member, _) if typed.undeclared_at(id).is_some() => {}
            Kind::Unary(..) | Kind::Binary(Binary::Arith(Add | Mul | BitAnd | BitOr | BitXor), ..) => {
                parts.extend(typed.ast.operands(id));
            }
            _ => return None,
        }
        next += 1;
    }
    Some(parts)
}

/// The node's kind, unless it is in brackets.
fn bare(typed: &TypedAst, id: NodeId) -> Option<Kind> {
    (!typed.ast[id].bracketed).then_some(typed.ast[id].kind)
}

fn is_bare_comparison(typed: &TypedAst, id: NodeId) -> bool {
    matches!(bare(typed, id), Some(Kind::Binary(Binary::Compare(_), ..)))
}

/// Whether the node starts with the word `not`, which Python and SQL apply after arithmetic and comparisons.
fn is_word_not(typed: &TypedAst, id: NodeId) -> bool {
    matches!(bare(typed, id), Some(Kind::Unary(Unary::Not, _)))
        && typed.texts.get(typed.ast[id].span).starts_with("not")
}

/// The text between two operands.
fn between(typed: &TypedAst, [a, b]: [NodeId; 2]) -> &str {
    &typed.texts.all()[typed.ast[a].span.end as usize..typed.ast[b].span.start as usize]
}

fn logic(typed: &TypedAst, id: NodeId, connective: Connective, operands @ [a, b]: [NodeId; 2]) -> Option<String> {
    let is_xor = |id| matches!(bare(typed, id), Some(Kind::Binary(Binary::Logic(Connective::Xor), ..)));
    let help = match connective {
        // Structured Text and Boolean algebra apply "and" first.
        Connective::And | Connective::EagerAnd if is_xor(a) || is_xor(b) => {
            return Some(grouping(typed, id, Binary::Logic(connective), operands, is_xor(a)));
        }
        Connective::Implies if between(typed, operands).contains("=>") => {
            let [left, right] = [(a, true), (b, false)].map(|(side, is_left)| nearest_operand(typed, side, is_left));
            let is_capitals = |id| typed.undeclared_at(id).is_some_and(|it| is_all_caps(it.name()));
            let is_limit = is_capitals(right) && typed.undeclared_at(left).is_some() && !is_capitals(left);
            (is_number(typed, left) || is_number(typed, right) || is_limit)
                .then_some("is an implication; \"at least\" is written `>=`")?
        }
        Connective::EagerOr if between(typed, operands).contains('+') => {
            let is_sum = operands.iter().any(|it| is_bare_comparison(typed, *it));
            is_sum.then_some("has `+` for \"or\", which the algebra syntax applies after a comparison")?
        }
        _ => return None,
    };
    Some(format!("`{}` {help}", typed.quote(id)))
}

/// The operand that is written last in a left side, or first in a right one.
fn nearest_operand(typed: &TypedAst, mut id: NodeId, is_left: bool) -> NodeId {
    while let Some(Kind::Binary(Binary::Logic(_), a, b)) = bare(typed, id) {
        id = if is_left { b } else { a };
    }
    id
}

/// Whether the node is unlikely to be meant as a truth value. Pointers and masked bits often are.
fn is_number(typed: &TypedAst, id: NodeId) -> bool {
    match (typed.binding_at(id), typed.ast[id].kind) {
        (Some(Binding::Variable(variable)), _) if matches!(variable.0.sort, Sort::Pointer(_)) => false,
        (_, Kind::Binary(Binary::Arith(BitAnd), ..)) => false,
        _ => !typed.is_boolean(id),
    }
}

fn is_inferred_boolean(typed: &TypedAst, id: NodeId) -> bool {
    typed.is_boolean(id) && typed.undeclared_at(id).is_some()
}

/// A note that shows the expression with brackets around the operand that is applied first.
fn grouping(typed: &TypedAst, id: NodeId, op: Binary, [a, b]: [NodeId; 2], is_left_first: bool) -> String {
    let (whole, a, symbol, b) = (typed.quote(id), typed.quote(a), binary_symbol(op), typed.quote(b));
    if is_left_first {
        format!("`{whole}` means `({a}) {symbol} {b}`")
    } else {
        format!("`{whole}` means `{a} {symbol} ({b})`")
    }
}

fn comparison(typed: &TypedAst, id: NodeId, op: Binary, operands @ [a, b]: [NodeId; 2]) -> Option<String> {
    let help = match operands.map(|it| typed.ast[it].kind) {
        [Kind::Access(_, Access::String, _), _] | [_, Kind::Access(_, Access::String, _)] => {
            "compares addresses, as in C, and not texts; an `enum` names a fixed set of values"
        }
        [Kind::Binary(Binary::Logic(Connective::Iff), ..), _] if !typed.is_boolean(b) => {
            "has `<=>` for \"if and only if\", and not for a three-way comparison"
        }
        // Python chains comparisons. `notes` has the chains whose last operand is a number.
        [Kind::Binary(..), _] if is_bare_comparison(typed, a) && is_inferred_boolean(typed, b) => {
            return Some(grouping(typed, id, op, operands, true));
        }
        [Kind::Unary(..), _] if is_word_not(typed, a) && is_inferred_boolean(typed, b) => {
            return Some(grouping(typed, id, op, operands, true));
        }
        [_, Kind::Binary(..)]
            if is_bare_comparison(typed, b) && (!typed.is_boolean(a) || is_inferred_boolean(typed, a)) =>
        {
            return Some(grouping(typed, id, op, operands, false));
        }
        _ => return None,
    };
    Some(format!("`{}` {help}", typed.quote(id)))
}

fn arithmetic(typed: &TypedAst, id: NodeId, op: Binary, operands @ [a, b]: [NodeId; 2]) -> Option<String> {
    let is_negation = |id| matches!(bare(typed, id), Some(Kind::Unary(Unary::Not, _)));
    let integer = |id: NodeId| match typed.ast[id].kind {
        Kind::Literal(literal) if literal.sort.int_type().is_some() => Some(literal.value()),
        _ => None,
    };
    match op {
        Binary::Arith(Div) => match operands.map(integer) {
            [Some(Number::Int(dividend)), Some(Number::Int(divisor @ 1..))] if dividend % divisor != 0 => {
                Some(format!("`{}` divides integers, and is {}", typed.quote(id), dividend / divisor))
            }
            _ => None,
        },
        // Python and Rust apply `flags & MASK` first. Here it makes `flags` Boolean, so `notes` sees no bits.
        Binary::Arith(BitAnd | BitOr | BitXor) if typed.is_boolean(id) => {
            let [left, right] = operands.map(|it| is_mask_test(typed, it));
            let is_misgrouped = (left && is_inferred_boolean(typed, b)) || (right && is_inferred_boolean(typed, a));
            let is_mask = matches!(typed.ast[b].kind, Kind::Unary(Unary::Not, mask)
                if typed.undeclared_at(mask).is_some_and(|it| is_all_caps(it.name()))
                    && typed.undeclared_at(a).is_some_and(|it| !is_all_caps(it.name())));
            if is_misgrouped {
                Some(grouping(typed, id, op, operands, left))
            } else {
                is_mask.then(|| inversion(typed, b))
            }
        }
        Binary::Arith(BitAnd | BitOr | BitXor) => is_negation(b).then(|| inversion(typed, b)),
        _ => None,
    }
    .or_else(|| {
        let on_numbers = !matches!(op, Binary::Arith(BitAnd | BitOr | BitXor));
        (on_numbers && is_word_not(typed, a)).then(|| grouping(typed, id, op, operands, true))
    })
}

/// A note on a `!` before a mask, since Rust writes `!` for `~`.
fn inversion(typed: &TypedAst, negation: NodeId) -> String {
    format!("`{}` is a truth value; the bits are inverted with `~`", typed.quote(negation))
}

/// Whether the node is a bare `==` or `!=`, or a bare comparison with 0.
fn is_mask_test(typed: &TypedAst, id: NodeId) -> bool {
    let Some(Kind::Binary(op @ Binary::Compare(_), _, b)) = bare(typed, id) else { return false };
    !op.is_ordering() || typed.literal_at(b).is_some_and(|it| it.value() == Number::Int(0))
}
