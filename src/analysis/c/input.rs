//! The variables of a function, as people and drivers see them.

use std::sync::Arc;

use hashbrown::HashMap;

use crate::frontend::c::ast::{Body, Expr, Storage, Unit};
use crate::frontend::c::run::{Cause, Model, Place, Root, Source, Step, Var};
use crate::frontend::c::text::Span;
use crate::frontend::c::types::Kind;
use crate::ir::{Enumeration, KeyRange, Notation, Origin, Sort, Type, Value, Variable, VariableData};

/// Where the value of a [`Input`] comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// The parameter at this position, a part of it, or something that it points to.
    Parameter(usize),
    /// An object outside the function, a part of it, or something that it points to.
    #[non_exhaustive]
    Global {
        /// The object's declaration, such as `struct config settings`.
        declaration: String,
        /// It is `static`, so only its own file can set it.
        is_static: bool,
    },
    /// What a call returns, the first time that control gets to it.
    #[non_exhaustive]
    Call {
        /// The text before the arguments.
        callee: String,
        /// The whole call.
        span: Span,
    },
    /// A value that is not modelled, and so may be anything. The text says why.
    Widened(String),
}

/// A value that a test of a C function gives or needs.
#[derive(Clone, Debug)]
pub struct Input {
    pub(super) variable: Variable,
    role: Role,
    c_type: String,
    enumeration: Option<Enumeration>,
    /// The number of the pointer that it is read through.
    pub(super) pointer: Option<usize>,
}

impl Input {
    /// Unique in its function. A parameter's or a global's is an lvalue, such as `p->limits[2]`; a call's is its text;
    /// a widened value's ends with the line of the cause, as in `n@12`.
    pub fn name(&self) -> &str {
        self.variable.name()
    }

    /// Where its value comes from.
    pub fn role(&self) -> &Role {
        &self.role
    }

    /// Its type as it was declared, such as `const uint8_t *`.
    pub fn c_type(&self) -> &str {
        &self.c_type
    }

    /// The variable that stands for it in decisions. A pointer's value only says whether it is null; any other stands
    /// for an object of its own.
    pub fn variable(&self) -> &Variable {
        &self.variable
    }

    /// Whether it is reached through a pointer.
    pub(crate) fn is_indirect(&self) -> bool {
        self.pointer.is_some()
    }

    /// The enumerator that has this value, if its type is an enum that has one.
    pub fn enumerator(&self, value: Value) -> Option<&str> {
        self.enumeration
            .as_ref()?
            .variants()
            .find(|(_, each)| Value::Int((*each).into()) == value)
            .map(|(name, _)| name)
    }

    pub(super) fn is_widened(&self) -> bool {
        matches!(self.role, Role::Widened(_))
    }
}

pub(super) struct Namer<'a> {
    pub unit: &'a Unit,
    pub body: &'a Body,
    pub model: &'a Model,
    pub taken: HashMap<String, usize>,
}

impl Namer<'_> {
    pub(super) fn input(&mut self, var: &Var) -> Input {
        let text = &self.unit.text;
        let (mut name, role) = match var.source {
            Source::Entry(ref place) => self.place(place),
            Source::Call(id) => {
                let node = self.body.node(id);
                let callee = if let Expr::Call(callee, _) = node.expr { self.body.node(callee) } else { node };
                let callee = text.expanded(callee.range);
                (text.spelling(node.range), Role::Call { callee, span: text.span(node.range) })
            }
            Source::Open { text: what, cause, at } => {
                let (what, line) = (what.map_or("path".to_owned(), |it| text.spelling(it)), text.line(at));
                let is_compound = what.contains(' ') && !what.ends_with(')');
                let name = if is_compound { format!("({what})@{line}") } else { format!("{what}@{line}") };
                (name, Role::Widened(explain(cause, line)))
            }
        };
        let count = self.taken.entry_ref(&name).or_default();
        *count += 1;
        if *count > 1 {
            name += &format!("#{count}");
        }
        let enumeration = if let Kind::Enum(_, listed, _) = &var.ty.kind { Some(listed.clone()) } else { None };
        let closed = enumeration.clone().filter(|_| self.unit.target.closed_enums && var.bits.is_none());
        let range = match (var.bits, var.sort) {
            (Some(bits), _) => Some(KeyRange::new(bits.min(), bits.max())),
            (None, Sort::Pointer(int)) if var.is_non_null => Some(KeyRange::new(1, int.max())),
            _ => None,
        };
        let (ty, sort) = (closed.map_or_else(|| var.sort.to_type(), Type::Enum), var.sort);
        let (origin, notation) = (Origin::Declared, Notation::Decimal);
        let is_computed = !matches!(var.source, Source::Entry(_));
        let data = VariableData { name, ty, sort, origin, range, stand_in: None, notation, is_computed };
        let variable = Variable(Arc::new(data));
        let pointer = match var.source {
            Source::Entry(Place { root: Root::Pointee(pointer, _), .. }) => self.model.terms.variable(pointer),
            _ => None,
        };
        Input { variable, role, c_type: var.ty.declare(""), enumeration, pointer: pointer.map(|id| id.index()) }
    }

    fn place(&self, place: &Place) -> (String, Role) {
        let (mut name, role) = match place.root {
            Root::Object(id) => {
                let (symbol, name) = (self.unit.symbol(id), self.unit.name(id));
                let role = match symbol.storage {
                    Storage::Local(position) => Role::Parameter(position),
                    _ => Role::Global { declaration: symbol.ty.declare(name), is_static: symbol.is_static },
                };
                (name.to_owned(), role)
            }
            Root::Pointee(pointer, _) => {
                let source = self.model.terms.variable(pointer).map(|id| &self.model.variables[id.index()].source);
                let Some(Source::Entry(outer)) = source else { unreachable!("only an input leads to an input") };
                let (name, role) = self.place(outer);
                (if name.starts_with('*') { format!("({name})") } else { name }, role)
            }
        };
        let is_pointee = matches!(place.root, Root::Pointee(..)) && place.steps[0] == Step::Element(0);
        let mut joint = if is_pointee { "->" } else { "." };
        for step in &place.steps[usize::from(is_pointee)..] {
            match *step {
                Step::Field(record, index) => {
                    if let Some(field) = self.unit.records[record as usize].fields[index as usize].name {
                        name.extend([std::mem::replace(&mut joint, "."), self.unit.text.names.text(field)]);
                    }
                }
                Step::Element(index) => name += &format!("[{index}]"),
                Step::At(_) => unreachable!("an element that varies is no input"),
            }
        }
        (if joint == "->" { format!("*{name}") } else { name }, role)
    }
}

fn explain(cause: Cause, line: usize) -> String {
    match cause {
        Cause::Loop => format!("the loop at line {line} may change it"),
        Cause::Jump => format!("a jump that is not followed may lead to line {line}"),
        Cause::Call => format!("the call at line {line} may change it"),
        Cause::Atomic => format!("another thread may change it at the atomic access at line {line}"),
        Cause::Alias => format!("the write at line {line} may reach it"),
        Cause::Whole => format!("it is part of what line {line} sets as a whole"),
        Cause::Order => format!("C leaves the order of evaluation at line {line} open"),
        Cause::Large => format!("too much bears on it at line {line} to be followed"),
        Cause::Volatile => "it is volatile".to_owned(),
        Cause::Unset => "it may not have been initialised".to_owned(),
        Cause::Static => "it keeps its value from earlier calls".to_owned(),
        Cause::Constant => "it is a constant whose value is not read".to_owned(),
        Cause::Union => "it lies in a union".to_owned(),
        Cause::Index => "its index varies".to_owned(),
        Cause::Bounds => "an index or a length is out of range, so the call may not get past it".to_owned(),
        Cause::Address => "it depends on an address".to_owned(),
        Cause::Size => "it depends on the layout of a type".to_owned(),
        Cause::Unknown => "its type or value is not known".to_owned(),
        Cause::Operation => "the operation is not followed".to_owned(),
    }
}
