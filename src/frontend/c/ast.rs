//! The syntax tree of a C function, with its names resolved and its declared types worked out.
//!
//! Expressions have no types yet. A bare `u32` is the position of a token in the preprocessed file.

use std::sync::Arc;

use super::target::Target;
use super::text::{Range, Text};
use super::tokens::Name;
use super::types::{Record, Ty};
use crate::ir::{ArithOp, Connective, Number, Relation, Sort, index_type};

index_type! {
    /// An object or a function of one translation unit.
    SymbolId
}

index_type! {
    /// An expression of one function.
    ExprId
}

index_type! {
    /// A statement of one function.
    StmtId
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    /// A parameter or an automatic variable, with its number in the function.
    Local(usize),
    Global,
    StaticLocal,
}

/// An object or a function, with all that its declarations say.
#[derive(Debug)]
pub(crate) struct Symbol {
    pub name: Name,
    pub ty: Ty,
    pub storage: Storage,
    /// It is declared `static`.
    pub is_static: bool,
    /// The value of a `const` scalar, if its initialiser is known and nothing can change it.
    pub value: Option<Number>,
    /// The token of the declaration that gives that value.
    pub valued_at: u32,
    /// Some declaration puts it at an address or in a section of its own, where a tool may give it another value.
    pub is_placed: bool,
    /// It is an array to which some declaration gives a length, even one that is not known.
    pub has_length: bool,
    /// What an attribute aligns it to, or else 1.
    pub alignment: u32,
    /// It is a local that a pointer may lead to.
    pub escapes: bool,
    /// The linker may make it another name for any object, or for none.
    pub may_be_alias: bool,
    pub never_returns: bool,
    pub returns_twice: bool,
    /// It is a function that runs before `main`.
    pub is_constructor: bool,
    /// It is a function that writes nothing.
    pub is_pure: bool,
    /// It is declared by the implementation, so its name tells what it does.
    pub is_system: bool,
    /// The unit defines it, even if by code that could not be read.
    pub is_defined: bool,
    /// It is defined by code that could not be read, or as an alias.
    pub is_unreadable: bool,
    /// Another definition may take the place of the unit's.
    pub is_replaceable: bool,
    /// Some code or initialiser in the unit names it.
    pub is_used: bool,
    /// Some code may take its address, or the linker or assembly may refer to it. It is not worked out for a local.
    pub is_address_taken: bool,
    /// Each use of its name is a declaration of it, or stands for it in the body of a function.
    pub is_plainly_named: bool,
    /// How often it is declared.
    pub declarations: usize,
    /// A bit for each parameter that must not be null.
    pub non_null_parameters: u64,
    pub returns_non_null: bool,
}

impl Symbol {
    /// One that is declared once, with no attribute.
    pub(crate) fn new(name: Name, ty: Ty, storage: Storage) -> Self {
        Self {
            name,
            ty,
            storage,
            is_static: false,
            value: None,
            valued_at: 0,
            is_placed: false,
            has_length: false,
            escapes: false,
            may_be_alias: false,
            never_returns: false,
            is_constructor: false,
            alignment: 1,
            returns_twice: false,
            is_pure: false,
            is_system: false,
            is_defined: false,
            is_unreadable: false,
            is_replaceable: false,
            is_used: false,
            is_address_taken: false,
            is_plainly_named: false,
            declarations: 1,
            non_null_parameters: 0,
            returns_non_null: false,
        }
    }
}

/// What the functions of a translation unit share.
#[derive(Debug)]
pub(crate) struct Unit {
    pub text: Text,
    pub target: Target,
    pub symbols: Vec<Symbol>,
    pub records: Vec<Record>,
    /// The braces of each function that is defined, whether it was read or not.
    pub bodies: Vec<Range>,
    /// The words that may name something of another file without being its declared name: those that nothing declares,
    /// and those in assembly, attributes, pragmas and unreadable code.
    pub loose_names: Vec<String>,
    /// The headers that could not be found.
    pub missing: Vec<String>,
    /// Why the built-in preprocessor was used, if it was.
    pub fallback: Option<String>,
    /// Its command in a compilation database.
    pub entry: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum Expr {
    Literal(Number, Sort),
    /// A string literal, with its bytes and its terminator if those are known.
    String(Option<Arc<[u8]>>),
    Name(SymbolId),
    /// A name that nothing declares, or a value that is not modelled. It has no effect.
    Unknown(Ty),
    /// Assembly or the like. It may write to anything that it names, and to all that is shared.
    Foreign,
    Not(ExprId),
    Plus(ExprId),
    Minus(ExprId),
    Complement(ExprId),
    Arith(ArithOp, ExprId, ExprId),
    Compare(Relation, ExprId, ExprId),
    Logical(Connective, ExprId, ExprId),
    /// The operator of a compound assignment, the target and the value.
    Assign(Option<ArithOp>, ExprId, ExprId),
    /// `++` or `--`.
    Increment {
        op: ArithOp,
        target: ExprId,
        is_postfix: bool,
    },
    /// `a ? b : c`. GNU C's `a ?: c` has no second operand.
    Conditional(ExprId, Option<ExprId>, ExprId),
    Comma(ExprId, ExprId),
    Cast(Ty, ExprId),
    SizeOfType(Ty),
    SizeOf(ExprId),
    Call(ExprId, Vec<ExprId>),
    /// `p->x` is a member of `*p`.
    Member(ExprId, Name),
    Index(ExprId, ExprId),
    Deref(ExprId),
    Address(ExprId),
    /// An initialiser list.
    List(Vec<Item>),
    /// A compound literal, with its list.
    Compound(Ty, ExprId),
    /// GNU C's statement expression, `({ … })`.
    Block(Vec<StmtId>),
}

/// An item of an initialiser list.
#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub designators: Vec<Designator>,
    pub value: ExprId,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Designator {
    Member(Name),
    /// The first and the last index, which differ only in GNU C's `[1 ... 5]`.
    Elements(Index, Index),
    Unknown,
}

/// A constant index in a designator.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Index {
    pub value: u64,
    pub range: Range,
}

/// An expression with its place, and with what it may write.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub expr: Expr,
    /// Without any brackets around the whole.
    pub range: Range,
    /// It has a call that may write to shared memory, or assembly.
    pub calls: bool,
    /// It may write to something, by an assignment or by such a call.
    pub assigns: bool,
    /// It assigns, and holds a statement expression, which like a call may run before or after what is beside it.
    pub has_statements: bool,
}

/// A statement. A label is one of its own, before the statement that it labels.
#[derive(Clone, Debug)]
pub(crate) enum Stmt {
    Expr(ExprId),
    /// The length of a variable-length array.
    ArrayLength(ExprId),
    /// A local comes to life, with its initialiser.
    Declare(SymbolId, Option<ExprId>, u32),
    Block(Vec<StmtId>),
    If(ExprId, StmtId, Option<StmtId>),
    Loop(Loop),
    Switch {
        value: ExprId,
        cases: Vec<Case>,
        body: StmtId,
    },
    /// The label of the case with this index in the innermost switch.
    Case(usize),
    Label(Name, u32),
    Goto(Name, u32),
    /// GNU C's `goto *address`.
    ComputedGoto(ExprId, u32),
    Break(u32),
    Continue(u32),
    Return(Option<ExprId>, u32),
}

/// A `while`, `do` or `for`. The first clause of a `for` is a statement before it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Loop {
    pub condition: Option<ExprId>,
    pub step: Option<ExprId>,
    pub body: StmtId,
    /// It is not a `do`.
    pub tests_first: bool,
    /// All that is repeated.
    pub range: Range,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Case {
    /// The least and the greatest value. `default` has none.
    pub values: Option<(ExprId, ExprId)>,
    pub range: Range,
}

/// Something in the code that a loop around it, or an operand beside it, must allow for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Event {
    /// An assignment to this object or a part of it.
    Writes(SymbolId),
    /// A call or a write through a pointer, which may change any object that is not a private local.
    WritesShared,
    Label(Name),
    /// A case label of the switch that starts at this token.
    Case(u32),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Body {
    /// By [`ExprId`]. Operands come before their users.
    pub nodes: Vec<Node>,
    pub statements: Vec<Stmt>,
    /// The statements right inside the braces.
    pub top: Vec<StmtId>,
    /// The blocks that end the lives of their locals, in the order of their ids.
    pub scopes: Vec<StmtId>,
    /// The parameters come first.
    pub locals: Vec<SymbolId>,
    /// How many of the locals are parameters.
    pub parameters: usize,
    /// Each after its token, in the order of those.
    pub events: Vec<(u32, Event)>,
    /// The label and the token of each `goto`.
    pub gotos: Vec<(Name, u32)>,
    /// Control may arrive at any label from anywhere, or come back to a call, as with a computed `goto` or `setjmp`.
    pub has_unknown_jumps: bool,
    pub has_calls: bool,
    /// The names that nothing declares.
    pub undeclared: Vec<Name>,
    /// How deeply the code is nested.
    pub depth: usize,
    /// The closing brace.
    pub end: u32,
}

impl Body {
    pub(crate) fn node(&self, id: ExprId) -> &Node {
        &self.nodes[id.index()]
    }

    pub(crate) fn events_in(&self, range: Range) -> impl Iterator<Item = Event> {
        let from = self.events.partition_point(|(at, _)| *at < range.first);
        self.events[from..].iter().take_while(move |(at, _)| *at <= range.last).map(|(_, event)| *event)
    }

    /// The token of each `goto` that leads to the label.
    pub(crate) fn gotos_to(&self, label: Name) -> impl Iterator<Item = u32> {
        self.gotos.iter().filter(move |(name, _)| *name == label).map(|(_, at)| *at)
    }
}

/// A function's definition.
#[derive(Clone, Debug)]
pub(crate) struct Definition {
    pub symbol: SymbolId,
    pub result: Ty,
    /// Its parameters are declared after the list, so a call passes them promoted.
    #[cfg_attr(not(feature = "report"), expect(dead_code, reason = "only a driver asks"))]
    pub is_old_style: bool,
    pub range: Range,
    pub body: Body,
}

/// The initial value of a variable with static storage.
#[derive(Debug)]
pub(crate) struct Initialiser {
    pub symbol: SymbolId,
    /// The token of its name.
    pub at: u32,
    pub value: ExprId,
    pub body: Body,
}

impl Unit {
    pub(crate) fn size_of(&self, ty: &Ty) -> Option<u64> {
        ty.size(self.target, &self.records)
    }

    pub(crate) fn alignment_of(&self, ty: &Ty) -> Option<u32> {
        ty.alignment(self.target, &self.records)
    }

    pub(crate) fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.index()]
    }

    pub(crate) fn name(&self, id: SymbolId) -> &str {
        self.text.names.text(self.symbol(id).name)
    }
}
