//! The meaning of Rust's methods and patterns, as terms that the engine already has.

use super::construct::{Method, Operation};
use super::patterns::Alternative;
use crate::ir::{ArithOp, Arithmetic, Connective, Function, IntType, Number, Relation, Sort, TermId, TypeError, Typer};

type Typed = Result<TermId, TypeError>;

/// `operands` starts with the receiver.
pub(in crate::frontend::expr) fn method(typer: &mut Typer, method: Method, operands: &[TermId]) -> Typed {
    let (a, b) = (operands[0], operands[operands.len() - 1]);
    let sort = typer.sort(a);
    if let Some(&other) = operands.iter().find(|it| typer.sort(**it) != sort && !method.is_shift()) {
        return Err(TypeError::Mixed(sort, typer.sort(other)));
    }
    let int = match sort {
        Sort::Int(int) => Ok(int),
        _ => Err(if sort.is_float() { TypeError::Float } else { TypeError::Boolean }),
    };
    match method {
        Method::Abs => typer.call(Function::Abs, a, a),
        Method::Min | Method::Max => match (method == Method::Min, sort) {
            (true, Sort::F32) => typer.call(Function::Fminf, a, b),
            (true, Sort::F64) => typer.call(Function::Fmin, a, b),
            (false, Sort::F32) => typer.call(Function::Fmaxf, a, b),
            (false, Sort::F64) => typer.call(Function::Fmax, a, b),
            (true, _) => limit(typer, a, Relation::Greater, b),
            (false, _) => limit(typer, a, Relation::Less, b),
        },
        Method::Clamp => {
            let clamped = clamp(typer, a, operands[1], b)?;
            let is_ordered = typer.compare(Relation::LessOrEqual, operands[1], b);
            let never_panics = typer.terms()[is_ordered].constant == Some(Number::Int(1));
            Ok(if never_panics { clamped } else { typer.guarded(is_ordered, clamped) })
        }
        Method::CountOnes => count_ones(typer, a, int?),
        Method::IsNan => typer.call(Function::IsNan, a, a),
        Method::IsInfinite => typer.call(Function::IsInf, a, a),
        Method::IsFinite => typer.call(Function::IsFinite, a, a),
        Method::Wrapping(operation) => int.and_then(|_| compute(typer, Arithmetic::Wrapping, operation, a, b)),
        Method::Saturating(operation) => {
            let int = int?;
            let exact = compute(typer, Arithmetic::Exact, operation, a, b)?;
            let [low, high] = [int.min(), int.max()].map(|end| typer.literal(Number::Int(end), sort));
            let clamped = typer.under(Arithmetic::Exact, |typer| clamp(typer, exact, low, high))?;
            typer.cast(clamped, sort)
        }
    }
}

fn compute(typer: &mut Typer, arithmetic: Arithmetic, operation: Operation, a: TermId, b: TermId) -> Typed {
    typer.under(arithmetic, |typer| match operation {
        Operation::Binary(op) => typer.arith(op, a, b),
        Operation::Neg => typer.negate(a),
        Operation::Abs => typer.call(Function::Abs, a, a),
    })
}

/// The bound if the value lies beyond it, and otherwise the value.
fn limit(typer: &mut Typer, value: TermId, beyond: Relation, bound: TermId) -> Typed {
    let is_beyond = typer.compare(beyond, value, bound);
    typer.select(is_beyond, bound, value)
}

fn clamp(typer: &mut Typer, value: TermId, low: TermId, high: TermId) -> Typed {
    let raised = limit(typer, value, Relation::Less, low)?;
    limit(typer, raised, Relation::Greater, high)
}

/// The bits are added as a balanced tree, which keeps the adders narrow.
fn count_ones(typer: &mut Typer, value: TermId, int: IntType) -> Typed {
    let count = Sort::Int(IntType::unsigned(32));
    if int.is_wide() {
        let (half, places) = (IntType::unsigned(64), typer.literal(Number::Int(64), count));
        let [upper, lower] = [typer.arith(ArithOp::Shr, value, places)?, value].map(|bits| {
            let bits = typer.cast(bits, Sort::Int(half))?;
            count_ones(typer, bits, half)
        });
        return typer.arith(ArithOp::Add, upper?, lower?);
    }
    let one = typer.literal(Number::Int(1), Sort::Int(int));
    let mut sums = Vec::new();
    for place in 0..int.bits {
        let place = typer.literal(Number::Int(place.into()), count);
        let shifted = typer.arith(ArithOp::Shr, value, place)?;
        let bit = typer.arith(ArithOp::BitAnd, shifted, one)?;
        sums.push(typer.cast(bit, count)?);
    }
    while sums.len() > 1 {
        sums = sums.chunks(2).map(|pair| typer.arith(ArithOp::Add, pair[0], pair[1])).collect::<Result<_, _>>()?;
    }
    Ok(sums[0])
}

/// Whether the subject passes some alternative. `bounds` has the terms of their right operands, in order.
pub(in crate::frontend::expr) fn test(
    typer: &mut Typer,
    subject: TermId,
    alternatives: &[Alternative],
    mut bounds: &[TermId],
) -> Typed {
    let mut any = None;
    for alternative in alternatives {
        let own;
        (own, bounds) = bounds.split_at(alternative.len());
        let mut all = None;
        for (&(relation, _), &bound) in alternative.iter().zip(own) {
            let passes = typer.compare(relation, subject, bound);
            all = Some(all.map_or(passes, |all| typer.connect(Connective::EagerAnd, all, passes)));
        }
        let passes = all.unwrap_or_else(|| anything(typer, subject));
        any = Some(any.map_or(passes, |any| typer.connect(Connective::EagerOr, any, passes)));
    }
    // The user wrote no comparison, so it must not get relational obligations.
    typer.cast(any.expect("a pattern has an alternative"), Sort::Bool)
}

/// True wherever the subject is defined.
fn anything(typer: &mut Typer, subject: TermId) -> TermId {
    let always = typer.literal(Number::Int(1), Sort::Bool);
    typer.connect(Connective::EagerOr, subject, always)
}

/// Whether an alternative is a range between constants that holds no value, which rustc refuses in a pattern.
pub(in crate::frontend::expr) fn has_empty_range(
    typer: &mut Typer,
    alternatives: &[Alternative],
    mut bounds: &[TermId],
) -> bool {
    alternatives.iter().any(|alternative| {
        let own;
        (own, bounds) = bounds.split_at(alternative.len());
        let [_, (below, _)] = alternative[..] else { return false };
        let is_ordered = typer.compare(below, own[0], own[1]);
        typer.terms()[is_ordered].constant == Some(Number::Int(0))
    })
}
