//! The types, constants and nodes of a file. They may be declared in any order, so each type and constant is resolved
//! when it is first needed, and then remembered.

use std::rc::Rc;

use hashbrown::HashMap;

use super::ast::{Base, Declaration, Definition, Expr, File, Item, Name, Node, TypeExpr};

use super::lexer::negation_in_c;
use crate::support::limits;

use super::diagnostic::{Diagnostic, Fallible, Span};
use super::text::Text;
use super::types::{BOOL, INT, REAL, Record, Ty, Value, literal, opaque};
use crate::ir::program::{Kind, Tree};
use crate::ir::{Enumeration, KeyRange, Number, Type};
use crate::support::error::ErrorKind;

/// Evaluates a constant expression. The flattener supplies it, since that knows what each operator means.
pub(super) type Evaluate<'f, 't> = fn(&mut Globals<'f, 't>, &Expr<'t>) -> Fallible<Value>;

/// What a global name in an expression stands for.
#[derive(Clone, Copy)]
enum Named {
    Constant(usize),
    /// The position of the type, and the variant's in that.
    Variant(usize, usize),
}

pub(super) struct Globals<'f, 't> {
    pub text: &'f Text<'f>,
    file: &'f File<'t>,
    type_names: HashMap<&'t str, (usize, Span)>,
    value_names: HashMap<&'t str, (Named, Span)>,
    node_names: HashMap<&'t str, (usize, Span)>,
    /// For each of the file's types, the result of resolving it, once that has been done.
    types: Vec<Option<Fallible<Ty>>>,
    /// For each of the file's constants, the result of evaluating it, once that has been done.
    constants: Vec<Option<Fallible<Value>>>,
    /// The names that are being resolved, outermost first.
    resolving: Vec<Span>,
    evaluate: Evaluate<'f, 't>,
}

/// Adds a name to a table. It is an error if the name is there already.
pub(super) fn enter<'t, T>(names: &mut HashMap<&'t str, (T, Span)>, name: &Name<'t>, meaning: T) -> Fallible<()> {
    if let Some((_, first)) = names.get(name.text) {
        let diagnostic = Diagnostic::at(ErrorKind::Name, &name.span, format!("`{}` is declared twice", name.text));
        return Err(diagnostic.related("first declared here", first));
    }
    names.insert(name.text, (meaning, name.span.clone()));
    Ok(())
}

impl<'f, 't> Globals<'f, 't> {
    pub(super) fn new(text: &'f Text<'f>, file: &'f File<'t>, evaluate: Evaluate<'f, 't>) -> Fallible<Self> {
        let mut type_names = HashMap::new();
        let mut value_names = HashMap::new();
        let mut node_names = HashMap::new();
        for (at, (name, definition)) in file.types.iter().enumerate() {
            enter(&mut type_names, name, at)?;
            if let Definition::Enum(variants) = definition {
                for (index, variant) in variants.iter().enumerate() {
                    enter(&mut value_names, variant, Named::Variant(at, index))?;
                }
            }
        }
        for (at, constant) in file.constants.iter().enumerate() {
            enter(&mut value_names, &constant.name, Named::Constant(at))?;
        }
        for (at, node) in file.nodes.iter().enumerate() {
            enter(&mut node_names, &node.name, at)?;
        }
        let types = vec![None; file.types.len()];
        let constants = vec![None; file.constants.len()];
        Ok(Self { text, file, type_names, value_names, node_names, types, constants, resolving: Vec::new(), evaluate })
    }

    /// What is wrong with the types and the constants, used or not.
    pub(super) fn check(&mut self) -> impl Iterator<Item = Diagnostic> {
        let types: Vec<_> = (0..self.types.len()).filter_map(|at| self.defined_type(at).err()).collect();
        types.into_iter().chain((0..self.constants.len()).filter_map(|at| self.constant(at).err()))
    }

    pub(super) fn node(&self, name: &Name<'_>) -> Fallible<&'f Node<'t>> {
        let found = self.node_names.get(name.text).map(|(at, _)| &self.file.nodes[*at]);
        found.ok_or_else(|| match name.text {
            "current" | "merge" => Diagnostic::at(ErrorKind::Syntax, &name.span, "clocks are not supported"),
            text if text.starts_with('!') => negation_in_c(name.span.start),
            text => Diagnostic::at(ErrorKind::Name, &name.span, format!("there is no node called `{text}`")),
        })
    }

    /// The value of a constant or of an enum's variant. A numeric constant keeps its name in reports.
    pub(super) fn value(&mut self, name: &str, span: &Span) -> Fallible<Value> {
        let line = self.text.line(span);
        match self.value_names.get(name).map(|(named, _)| *named) {
            None if name.starts_with('!') => Err(negation_in_c(span.start)),
            None => Err(Diagnostic::at(ErrorKind::Name, span, format!("`{name}` is not declared"))),
            Some(Named::Variant(at, index)) => {
                let Ty::Scalar(ty, _) = self.defined_type(at)? else { unreachable!("a variant belongs to an enum") };
                Ok(Value::scalar(literal(index as i128, &ty, line), span))
            }
            Some(Named::Constant(at)) => {
                let Value { ty, parts, .. } = self.constant(at)?;
                let is_number = ty.agrees(&INT) || ty.agrees(&REAL);
                let parts = parts.iter().map(|part| {
                    let mut tree = Tree::default();
                    for node in part.nodes().iter() {
                        tree.push(node.kind.clone(), node.ty.clone(), line);
                    }
                    if is_number { opaque(name, tree) } else { tree }
                });
                Ok(Value { ty, parts: parts.collect(), span: span.clone() })
            }
        }
    }

    /// Does the `work` of resolving a name, unless that name is being resolved already and so is defined by itself.
    fn resolve<T>(&mut self, name: &Name<'_>, work: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        if self.resolving.contains(&name.span) {
            return Err(Diagnostic::at(ErrorKind::Name, &name.span, format!("`{}` is defined by itself", name.text)));
        }
        if self.resolving.len() >= limits::LUSTRE_TYPE_DEPTH {
            let message = format!("over {} definitions wait for `{}`", limits::LUSTRE_TYPE_DEPTH, name.text);
            return Err(Diagnostic::at(ErrorKind::Limit, &name.span, message).help("define it before them"));
        }
        self.resolving.push(name.span.clone());
        let result = work(self);
        self.resolving.pop();
        result
    }

    fn constant(&mut self, at: usize) -> Fallible<Value> {
        if let Some(known) = &self.constants[at] {
            return known.clone();
        }
        let constant = &self.file.constants[at];
        let value = self.resolve(&constant.name, |globals| {
            let value = globals.fold(&constant.value)?;
            if let Some(ty) = &constant.ty {
                value.clone().of(&globals.ty(ty)?)?;
            }
            Ok(value)
        });
        self.constants[at].insert(value).clone()
    }

    /// Evaluates an expression that must be constant.
    fn fold(&mut self, expr: &Expr<'t>) -> Fallible<Value> {
        let varies = |item: &Item<'_>| {
            matches!(item, Item::Call(..) | Item::Condact { .. } | Item::Unary("pre") | Item::Binary("->"))
        };
        if let Some((_, span)) = expr.0.iter().find(|(item, _)| varies(item)) {
            return Err(Diagnostic::at(ErrorKind::Value, span, "a constant cannot use `pre`, `->` or a node"));
        }
        (self.evaluate)(self, expr)
    }

    fn integer(&mut self, expr: &Expr<'t>) -> Fallible<i128> {
        let tree = self.fold(expr)?.one(&INT)?;
        let Kind::Literal(Number::Int(value)) = tree.top().kind else { unreachable!("folding gives literals") };
        Ok(value)
    }

    pub(super) fn named_type(&mut self, name: &Name<'_>) -> Fallible<Ty> {
        match (name.text, self.type_names.get(name.text)) {
            ("bool", _) => Ok(BOOL),
            ("int", _) => Ok(INT),
            ("real", _) => Ok(REAL),
            (_, Some((at, _))) => self.defined_type(*at),
            (text, None) => {
                Err(Diagnostic::at(ErrorKind::Name, &name.span, format!("there is no type called `{text}`")))
            }
        }
    }

    fn defined_type(&mut self, at: usize) -> Fallible<Ty> {
        if let Some(known) = &self.types[at] {
            return known.clone();
        }
        let (name, definition) = &self.file.types[at];
        let ty = self.resolve(name, |globals| match definition {
            Definition::Alias(written) => globals.ty(written),
            Definition::Enum(variants) => {
                let listed = Enumeration::new(name.text, variants.iter().map(|variant| variant.text).zip(0..));
                Ok(Ty::Scalar(Type::Enum(listed), None))
            }
            Definition::Struct(fields) => globals.record(name, fields),
        });
        self.types[at].insert(ty).clone()
    }

    fn record(&mut self, name: &Name<'t>, declarations: &[Declaration<'t>]) -> Fallible<Ty> {
        let mut seen = HashMap::new();
        let mut fields = Vec::new();
        for Declaration { name, ty } in declarations {
            enter(&mut seen, name, ())?;
            fields.push((name.text.to_owned(), self.ty(ty)?));
        }
        let width = fields.iter().map(|(_, ty)| ty.width()).sum();
        let depth = 1 + fields.iter().map(|(_, ty)| ty.depth()).max().unwrap_or(0);
        within_limits(Ty::Record(Rc::new(Record { name: name.text.to_owned(), fields, width, depth })), &name.span)
    }

    pub(super) fn ty(&mut self, written: &TypeExpr<'t>) -> Fallible<Ty> {
        let mut ty = match &written.base {
            Base::Named(name) => self.named_type(name)?,
            Base::Subrange(low, high) => {
                let range = KeyRange::new(self.integer(low)?, self.integer(high)?);
                if range.is_empty() {
                    return Err(Diagnostic::at(ErrorKind::Value, &written.span, "this subrange is empty"));
                }
                Ty::Scalar(Type::Integer, Some(range))
            }
        };
        for size in &written.sizes {
            let length = usize::try_from(self.integer(size)?.max(0)).unwrap_or(usize::MAX);
            ty = within_limits(Ty::Array(Rc::new(ty), length), &written.span)?;
        }
        Ok(ty)
    }
}

/// The type, unless it has no parts, too many, or too many levels.
pub(super) fn within_limits(ty: Ty, span: &Span) -> Fallible<Ty> {
    let (kind, message) = match ty.width() {
        0 => (ErrorKind::Value, "an array or a record needs at least one part".to_owned()),
        width if width > limits::LUSTRE_TYPE_WIDTH => {
            (ErrorKind::Limit, format!("this has over {} parts", limits::LUSTRE_TYPE_WIDTH))
        }
        _ if ty.depth() > limits::LUSTRE_TYPE_DEPTH => {
            (ErrorKind::Limit, format!("this has over {} levels", limits::LUSTRE_TYPE_DEPTH))
        }
        _ => return Ok(ty),
    };
    Err(Diagnostic::at(kind, span, message))
}
