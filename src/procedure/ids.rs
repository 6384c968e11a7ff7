//! The indexes by which the parts of the procedure IR refer to each other.

use crate::ir::index_type;

index_type! {
    /// A type of one module. Two ids may stand for equal types, which the front end spells differently.
    TypeId
}

index_type! {
    /// A struct or a union of one module.
    RecordId
}

index_type! {
    /// A variable or a function of one module.
    ObjectId
}

index_type! {
    /// A function or a variable with static storage, static locals included. It is the same in every module of a program.
    GlobalId
}

index_type! {
    /// An expression of one procedure.
    ExprId
}

index_type! {
    /// An expression of one procedure that designates storage.
    PlaceId
}

index_type! {
    /// A node in the Boolean formula of a decision. The root stands for the decision.
    FormulaId
}

index_type! {
    /// A statement of one procedure.
    StmtId
}

/// A target of `goto` in one procedure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LabelId(pub usize);
