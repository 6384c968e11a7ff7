//! Splits an input of 128 bits into two of 64, since no value of a test has more.

use std::sync::Arc;

use crate::ir::{ArithOp, IntType, Number, Op, Overflow, Sort, TermId, Typer, VarId, Variable, VariableData};

/// The upper half, which has any sign, and the lower one. Each is named by the expression that gives it.
pub(in crate::frontend::expr) fn split(whole: &Variable) -> [Variable; 2] {
    let (name, signed) = (whole.name(), whole.0.sort.int_type().is_some_and(|int| int.signed));
    [(format!("({name} >> 64)"), signed), (name.to_owned(), false)].map(|(value, signed)| {
        let sort = Sort::Int(IntType { bits: 64, signed });
        Variable(Arc::new(VariableData {
            name: format!("{value} as {}", sort.name()),
            ty: sort.to_type(),
            sort,
            ..*whole.0
        }))
    })
}

/// The value of the input whose halves are the variable `upper` and the next one.
pub(in crate::frontend::expr) fn join(typer: &mut Typer, variables: &[Variable], upper: VarId, sort: Sort) -> TermId {
    let [upper, lower] = [upper.index(), upper.index() + 1].map(|at| {
        let half = typer.variable(VarId::new(at), &variables[at].0);
        typer.implicit(half, sort)
    });
    let scale = typer.literal(Number::Int(1 << 64), sort);
    let scaled = typer.intern(Op::Arith(ArithOp::Mul, Overflow::Wrap, upper, scale), sort);
    typer.intern(Op::Arith(ArithOp::Add, Overflow::Wrap, scaled, lower), sort)
}
