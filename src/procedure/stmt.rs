//! Statements. Control flow keeps the structure that it has in the source, with labels and jumps for the rest.

use super::ids::{ExprId, FormulaId, LabelId, PlaceId, StmtId};
use super::races::Writes;
use super::range::{Position, Range};

#[derive(Debug)]
pub(crate) enum Stmt {
    /// Evaluates the expression for its effects.
    Evaluate(ExprId),
    /// Only groups statements.
    Block(Vec<StmtId>),
    /// A block that ends the lives of the locals and temporaries in it.
    Scope(Vec<StmtId>),
    /// Starts the life of the local that `place` names. It is uninitialised until `initial`, of its type, is stored.
    Declare {
        place: PlaceId,
        initial: Option<ExprId>,
    },
    /// The length of a variable-length array type, which must be positive. An array that is declared next has it.
    Reserve(ExprId),
    If {
        decision: FormulaId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    Loop(Loop),
    Switch(Switch),
    /// Where the innermost switch sends control for the case with this index. Control can also fall into it.
    Case(usize),
    Label {
        label: LabelId,
        /// Control may also come from code further on, or by a jump whose target is not known.
        has_back_edge: bool,
        at: Position,
    },
    Goto(LabelId, Position),
    /// Jumps to the label whose address the expression gives.
    IndirectGoto(ExprId, Position),
    /// Leaves the innermost loop or switch.
    Break(Position),
    /// Goes on to the step of the innermost loop.
    Continue(Position),
    /// The value has the procedure's result type.
    Return(Option<ExprId>, Position),
}

/// Each round runs `body` and then `step`.
#[derive(Debug)]
pub(crate) struct Loop {
    /// The loop ends when this is false. Without it, only a jump ends the loop.
    pub decision: Option<FormulaId>,
    /// The decision comes before each round, and not after it.
    pub tests_first: bool,
    pub body: StmtId,
    pub step: Option<ExprId>,
    pub repetition: Repetition,
    /// All the code that is repeated.
    pub range: Range,
}

#[derive(Debug)]
pub(crate) enum Repetition {
    /// There is no second round, as in `do { … } while (0)`.
    Never,
    /// Control enters only at the head, and a round may make these writes.
    Natural(Writes),
    /// A jump from outside may lead into the body.
    Irreducible,
}

/// Sends control to the [`Stmt::Case`] in `body` that matches the value, or else to the default or past the body.
#[derive(Debug)]
pub(crate) struct Switch {
    pub value: ExprId,
    /// The value as it is written.
    pub subject: Range,
    pub cases: Vec<Case>,
    pub body: StmtId,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Case {
    pub values: CaseValues,
    /// The label, as in `case 3`.
    pub range: Range,
}

/// The values that a case matches. They have the type in which the switch compares.
#[derive(Clone, Copy, Debug)]
pub(crate) enum CaseValues {
    Default,
    One(ExprId),
    /// From the first to the second, both included.
    Between(ExprId, ExprId),
}
