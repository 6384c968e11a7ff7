//! The labels of a function's switches, as they are written.

use crate::frontend::c::ast::{Body, Expr, ExprId, Node, Stmt, StmtId, Unit};
use crate::frontend::c::lower;
use crate::frontend::c::text::Range;
use crate::ir::Number;

/// A `case`, or the default of a switch, whether or not that is written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Label {
    pub switch: StmtId,
    /// The number of that switch among the function's, from 1.
    pub number: usize,
    /// What the switch tests.
    pub subject: Range,
    /// That is a constant, so the switch decides nothing.
    pub is_constant: bool,
    /// The label's own tokens. A default that is not written has none.
    pub written: Option<Range>,
    pub is_default: bool,
}

/// The labels, switch by switch, in the order of the source. A default that is not written comes last.
pub(super) fn labels(unit: &Unit, body: &Body) -> Vec<Label> {
    let mut switches = Vec::new();
    for (at, statement) in body.statements.iter().enumerate() {
        if let Stmt::Switch { value, cases, .. } = statement {
            switches.push((StmtId::new(at), *value, cases));
        }
    }
    switches.sort_by_key(|(_, value, _)| body.node(*value).range.first);
    let mut labels = Vec::new();
    for ((switch, value, cases), number) in switches.into_iter().zip(1..) {
        let (subject, is_constant) = (body.node(value).range, constant(unit, body, value).is_some());
        let label = |written, is_default| Label { switch, number, subject, is_constant, written, is_default };
        labels.extend(cases.iter().map(|case| label(Some(case.range), case.values.is_none())));
        if cases.iter().all(|case| case.values.is_some()) {
            labels.push(label(None, true));
        }
    }
    labels
}

/// The value of an integer expression that a compiler is sure to fold.
pub(super) fn constant(unit: &Unit, body: &Body, id: ExprId) -> Option<i128> {
    let range = body.node(id).range;
    let mut parts = body.nodes[..=id.index()].iter().rev().take_while(|it| range.contains(it.range.first));
    let has_statements = parts.any(|it: &Node| matches!(it.expr, Expr::Block(_)));
    let value = if has_statements { None } else { lower::constant(unit, body, id, None) };
    if let Number::Int(value) = value? { Some(value) } else { None }
}
