//! A decision of a C function, and its operands.

use super::labels::Label;
use crate::frontend::c::text::Span;
use crate::ir::{Decision, VarId};

/// A decision of a C function. A label of a switch is one too, whose only condition says that the switch jumps there.
#[derive(Clone, Debug)]
pub struct DecisionSite {
    pub(super) decision: Decision,
    pub(super) span: Span,
    pub(super) operands: Vec<Operand>,
    /// Its number among the sites of the symbolic execution, where the function's decisions come first.
    pub(super) site: usize,
    /// For each of the decision's variables, the same variable in the symbolic execution.
    pub(super) variables: Vec<VarId>,
    pub(super) label: Option<LabelPlace>,
}

/// Where a label stands in its function.
#[derive(Clone, Debug)]
pub(super) struct LabelPlace {
    /// Its position among the labels that are written.
    pub position: usize,
    pub written: Label,
    /// The place of what its switch tests.
    pub subject: Span,
}

/// What stands under a decision's `&&`, `||` and `!`: a condition, or a constant.
#[derive(Clone, Debug)]
pub struct Operand {
    pub(super) span: Span,
    pub(super) condition: Option<usize>,
    pub(super) is_negated: bool,
    pub(super) is_inverted: bool,
}

impl DecisionSite {
    /// The decision, with what must hold for control to reach it as its assumptions. All that can be asked of a
    /// decision can be asked of it.
    pub fn decision(&self) -> &Decision {
        &self.decision
    }

    /// Where it is written, without any brackets around the whole.
    pub fn span(&self) -> &Span {
        &self.span
    }

    /// Its conditions and constants, from the left.
    pub fn operands(&self) -> &[Operand] {
        &self.operands
    }

    /// If it is a label, the place of what its switch tests.
    pub(crate) fn subject(&self) -> Option<&Span> {
        self.label.as_ref().map(|label| &label.subject)
    }

    /// Whether it is a label of a switch on a constant, which decides nothing.
    pub(super) fn is_constant_label(&self) -> bool {
        self.label.as_ref().is_some_and(|label| label.written.is_constant)
    }

    /// Where a condition is written, or with none the whole decision.
    pub(crate) fn span_of(&self, condition: Option<usize>) -> &Span {
        let operand = condition.and_then(|_| self.operands.iter().find(|it| it.condition == condition));
        operand.map_or(&self.span, |it| &it.span)
    }
}

impl Operand {
    /// Where it is written, without any `!` or brackets around it.
    pub fn span(&self) -> &Span {
        &self.span
    }

    /// Its number among the decision's conditions. A constant expression is no condition.
    pub fn condition(&self) -> Option<usize> {
        self.condition
    }

    /// Whether an odd number of `!` stand right before it. LLVM counts those as part of the condition.
    pub(crate) fn is_negated(&self) -> bool {
        self.is_negated
    }

    /// Whether an odd number of `!` stand anywhere above it. gcov then swaps its true and false.
    pub(crate) fn is_inverted(&self) -> bool {
        self.is_inverted
    }
}
