//! The test of one decision, with every part already spelt in the target language.

pub(super) struct Unit<'a> {
    /// An identifier for the decision.
    pub name: &'a str,
    /// What a reader should know, already safe in a line comment.
    pub comments: Vec<String>,
    pub inputs: Vec<Binding>,
    /// Each macro that the decision reads, with the stand-in value that the tests assume for it.
    pub constants: Vec<(Binding, String)>,
    pub expression: String,
    pub cases: Vec<Case>,
}

/// A variable of the generated code.
pub(super) struct Binding {
    pub name: String,
    pub ty: &'static str,
    /// The expression reads it.
    pub is_used: bool,
}

/// One row of the table of tests.
pub(super) struct Case {
    /// A literal for each of the unit's inputs.
    pub inputs: Vec<String>,
    pub expected: bool,
    /// The test's number, and the values that read better by name, such as `mode = IDLE`.
    pub comment: String,
}
