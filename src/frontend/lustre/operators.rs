//! Checks the types of a Lustre expression and builds a tree for each of its scalar parts. An operator on a record, an
//! array or a tuple is applied to each part.

use std::ops::Range;
use std::rc::Rc;

use super::ast::{Expr, Item, Name};
use super::flatten::{Flattener, Variable};
use super::globals::within_limits;

use super::diagnostic::{Diagnostic, Fallible, Span};
use super::reals;
use super::types::{BOOL, INT, REAL, Ty, Value, literal, opaque, select};
use crate::ir::program::{Kind, Tree};
use crate::ir::{ArithOp, Connective, Number, Relation, Type};
use crate::support::error::ErrorKind;

/// The type error for a value that is not what is `wanted`.
fn misfit(value: &Value, wanted: &str) -> Diagnostic {
    Diagnostic::at(ErrorKind::Type, &value.span, format!("expected {wanted}, found `{}`", value.ty))
}

/// The value's type, which must be `int` or `real`.
fn numeric(value: &Value) -> Fallible<Ty> {
    [INT, REAL].into_iter().find(|ty| value.ty.agrees(ty)).ok_or_else(|| misfit(value, "a number"))
}

/// The type of a record's field, and which of the record's parts it has.
fn field(record: &Value, name: &Name<'_>) -> Fallible<(Ty, Range<usize>)> {
    let Ty::Record(record) = &record.ty else { return Err(misfit(record, "a record")) };
    let position = record.fields.iter().position(|(each, _)| each == name.text).ok_or_else(|| {
        Diagnostic::at(ErrorKind::Name, &name.span, format!("`{}` has no field `{}`", record.name, name.text))
    })?;
    let start = record.fields[..position].iter().map(|(_, ty)| ty.width()).sum();
    let ty = &record.fields[position].1;
    Ok((ty.clone(), start..start + ty.width()))
}

fn take<const N: usize>(operands: Vec<Value>) -> [Value; N] {
    operands.try_into().expect("the parser gave the item its arity")
}

impl<'t> Flattener<'_, '_, 't> {
    /// Checks and flattens an expression, by evaluating its postfix items on a stack of values.
    pub(super) fn expression(&mut self, expr: &Expr<'t>) -> Fallible<Value> {
        let mut stack: Vec<Value> = Vec::new();
        for (item, span) in &expr.0 {
            let operands = stack.split_off(stack.len() - item.arity());
            let before: usize = operands.iter().map(Value::size).sum();
            let value = self.item(item, operands, span)?;
            self.spend(value.size().saturating_sub(before), span)?;
            stack.push(value);
        }
        Ok(stack.swap_remove(0))
    }

    /// Applies one item to its operands.
    fn item(&mut self, item: &Item<'t>, mut operands: Vec<Value>, span: &Span) -> Fallible<Value> {
        let line = self.globals.text.line(span);
        let value = |ty, parts| Value { ty, parts, span: span.clone() };
        Ok(match item {
            Item::Bool(truth) => Value::scalar(literal((*truth).into(), &Type::Bool, line), span),
            Item::Integer(number) => Value::scalar(literal(*number, &Type::Integer, line), span),
            Item::Real(number) => Value::scalar(reals::constant(number, line, span)?, span),
            Item::Name(name) => match self.scope.variables.get(name) {
                Some((Variable { ty, ids }, _)) => {
                    value(ty.clone(), ids.iter().map(|id| self.read(*id, line)).collect())
                }
                None => self.globals.value(name, span)?,
            },
            Item::Unary("pre") => {
                let [Value { ty, parts, .. }] = take(operands);
                value(ty, parts.into_iter().map(|part| self.previous(part, span)).collect::<Fallible<_>>()?)
            }
            Item::Unary(symbol) => Value::scalar(unary(symbol, take(operands), line)?, span),
            Item::Binary("->") => {
                let [Value { ty, parts, .. }, later] = take(operands);
                let first = self.first(span)?;
                let arrow = |(a, b): (Tree, Tree)| Tree::new(Kind::Arrow(first), a.top().ty.clone(), line, [a, b]);
                let parts = parts.into_iter().zip(later.of(&ty)?).map(arrow).collect();
                value(ty, parts)
            }
            Item::Binary(symbol) => Value::scalar(self.binary(symbol, take(operands), span)?, span),
            Item::If => {
                let [selector, Value { ty, parts, .. }, otherwise] = take(operands);
                let selector = selector.one(&BOOL)?;
                self.spend(selector.nodes().len().saturating_mul(parts.len().saturating_sub(1)), span)?;
                let choice =
                    |(a, b): (Tree, Tree)| Tree::new(Kind::If, a.top().ty.clone(), line, [selector.clone(), a, b]);
                let parts = parts.into_iter().zip(otherwise.of(&ty)?).map(choice).collect();
                value(ty, parts)
            }
            Item::Tuple(_) => Value::tuple(operands, span),
            Item::Array(length) => {
                let element = operands[0].ty.clone();
                if matches!(element, Ty::Tuple(_)) {
                    return Err(misfit(&operands[0], "one value"));
                }
                let parts = operands.into_iter().map(|each| each.of(&element)).collect::<Fallible<Vec<_>>>()?;
                value(within_limits(Ty::Array(Rc::new(element), *length), span)?, parts.into_iter().flatten().collect())
            }
            Item::Record(name, fields) => self.record(name, fields, operands, span)?,
            Item::Field(name) => {
                let [mut record] = take(operands);
                let (ty, range) = field(&record, name)?;
                value(ty, record.parts.drain(range).collect())
            }
            Item::WithField(name) => {
                let [mut record, new] = take(operands);
                let (ty, range) = field(&record, name)?;
                record.parts.splice(range, new.of(&ty)?);
                value(record.ty, record.parts)
            }
            Item::Index | Item::WithIndex => {
                let new = operands.drain(2..).next();
                self.index(take(operands), new, span)?
            }
            Item::Call(name, _) => self.call(name, operands, span)?,
            Item::Condact { node, arguments, .. } => {
                let defaults = operands.split_off(1 + arguments);
                let clock = operands.remove(0);
                self.condact(node, operands, defaults, clock, span)?
            }
        })
    }

    fn binary(&mut self, symbol: &str, [left, right]: [Value; 2], span: &Span) -> Fallible<Tree> {
        let (kind, ty) = match symbol {
            "and" => (Kind::Connect(Connective::EagerAnd), BOOL),
            "or" => (Kind::Connect(Connective::EagerOr), BOOL),
            "xor" => (Kind::Connect(Connective::Xor), BOOL),
            "=>" => (Kind::Connect(Connective::Implies), BOOL),
            "=" | "<>" if !matches!(left.ty, Ty::Scalar(..)) => return self.equal(symbol == "=", [left, right], span),
            "=" => (Kind::Compare(Relation::Equal), left.ty.clone()),
            "<>" => (Kind::Compare(Relation::NotEqual), left.ty.clone()),
            "<" => (Kind::Compare(Relation::Less), numeric(&left)?),
            "<=" => (Kind::Compare(Relation::LessOrEqual), numeric(&left)?),
            ">" => (Kind::Compare(Relation::Greater), numeric(&left)?),
            ">=" => (Kind::Compare(Relation::GreaterOrEqual), numeric(&left)?),
            "+" => (Kind::Arith(ArithOp::Add), numeric(&left)?),
            "-" => (Kind::Arith(ArithOp::Sub), numeric(&left)?),
            "*" => (Kind::Arith(ArithOp::Mul), numeric(&left)?),
            "/" if left.ty.agrees(&INT) => return Err(misfit(&left, "`real`").help("integers are divided with `div`")),
            "/" => (Kind::Arith(ArithOp::Div), REAL),
            "div" => (Kind::Div, INT),
            _ => (Kind::Mod, INT),
        };
        let line = self.globals.text.line(span);
        let divisor_span = right.span.clone();
        let left = left.one(&ty)?;
        let mut right = right.one(&ty)?;
        if matches!(kind, Kind::Div | Kind::Mod | Kind::Arith(ArithOp::Div)) {
            match (right.literal(right.root()), self.scope.clock) {
                (Some(Number::Int(0) | Number::Float(0.0)), _) => {
                    return Err(Diagnostic::at(ErrorKind::Value, &divisor_span, "this divides by zero"));
                }
                // A node that does not run must not stop the step by dividing by zero.
                (None, Some(active)) => {
                    let one = literal(1, &right.top().ty, line);
                    let safe = select(self.read(active, line), self.leaf(right, span)?, one);
                    right = opaque(&self.globals.text.excerpt(&divisor_span), safe);
                }
                _ => {}
            }
        }
        let ty = if matches!(kind, Kind::Compare(_)) { Type::Bool } else { left.top().ty.clone() };
        Ok(Tree::new(kind, ty, line, [left, right]))
    }

    /// `=` if `wanted` and else `<>`, on whole records, arrays or tuples. It is one condition.
    fn equal(&mut self, wanted: bool, [left, right]: [Value; 2], span: &Span) -> Fallible<Tree> {
        let line = self.globals.text.line(span);
        let mut tree = literal(1, &Type::Bool, line);
        for (position, (one, other)) in left.parts.into_iter().zip(right.of(&left.ty)?).enumerate() {
            let sides = [self.leaf(one, span)?, self.leaf(other, span)?];
            let same = Tree::new(Kind::Compare(Relation::Equal), Type::Bool, line, sides);
            let both = |tree, same| Tree::new(Kind::Connect(Connective::EagerAnd), Type::Bool, line, [tree, same]);
            tree = if position == 0 { same } else { both(tree, same) };
        }
        if !wanted {
            tree.push(Kind::Not, Type::Bool, line);
        }
        Ok(opaque(&self.globals.text.excerpt(span), tree))
    }

    fn record(&mut self, name: &Name<'_>, fields: &[Name<'_>], values: Vec<Value>, span: &Span) -> Fallible<Value> {
        let mut record = Value { ty: self.globals.named_type(name)?, parts: Vec::new(), span: name.span.clone() };
        record.parts.resize(record.ty.width(), Tree::default());
        for (name, value) in fields.iter().zip(values) {
            let (ty, range) = field(&record, name)?;
            if record.parts.splice(range, value.of(&ty)?).any(|earlier| !earlier.nodes().is_empty()) {
                return Err(Diagnostic::at(ErrorKind::Name, &name.span, format!("`{}` is given twice", name.text)));
            }
        }
        let Ty::Record(declared) = &record.ty else { return Err(misfit(&record, "a record")) };
        match declared.fields.iter().find(|(each, _)| fields.iter().all(|given| given.text != each)) {
            Some((lacking, _)) => {
                Err(Diagnostic::at(ErrorKind::Name, span, format!("the field `{lacking}` has no value")))
            }
            None => Ok(Value { span: span.clone(), ..record }),
        }
    }

    /// An element, or the array with a `new` one. An index that is not constant becomes an opaque chain of `if`s, in
    /// which an element out of bounds is zero and an update there changes nothing.
    fn index(&mut self, [mut array, index]: [Value; 2], new: Option<Value>, span: &Span) -> Fallible<Value> {
        let Ty::Array(element, length) = array.ty.clone() else { return Err(misfit(&array, "an array")) };
        let width = element.width();
        let line = self.globals.text.line(span);
        let index_span = index.span.clone();
        let index = index.one(&INT)?;
        let new = new.map(|new| new.of(&element)).transpose()?;
        let ty = if new.is_some() { array.ty } else { (*element).clone() };
        if let Some(Number::Int(at)) = index.literal(index.root()) {
            let Some(at) = usize::try_from(at).ok().filter(|at| *at < length) else {
                let message = format!("the array has indexes 0 to {}, but this is {at}", length - 1);
                return Err(Diagnostic::at(ErrorKind::Value, &index_span, message));
            };
            let is_update = new.is_some();
            let old = array.parts.splice(at * width..(at + 1) * width, new.unwrap_or_default()).collect();
            return Ok(Value { ty, parts: if is_update { array.parts } else { old }, span: span.clone() });
        }
        let index = self.leaf(index, span)?;
        let label = self.globals.text.excerpt(span);
        let is_at = |at: usize| {
            Tree::new(
                Kind::Compare(Relation::Equal),
                Type::Bool,
                line,
                [index.clone(), literal(at as i128, &Type::Integer, line)],
            )
        };
        let mut leaves =
            |parts: Vec<Tree>| parts.into_iter().map(|it| self.leaf(it, span)).collect::<Fallible<Vec<_>>>();
        let old = leaves(array.parts)?;
        let new = new.map(leaves).transpose()?;
        let label: std::sync::Arc<str> = label.into();
        let seal = |tree: Tree| Tree::new(Kind::Opaque(label.clone()), tree.top().ty.clone(), line, [tree]);
        let parts = match new {
            Some(new) => {
                let updated = |(at, old)| seal(select(is_at(at / width), Tree::clone(&new[at % width]), old));
                old.into_iter().enumerate().map(updated).collect()
            }
            None => {
                let chosen = |part: usize| {
                    let ty = &old[part].top().ty;
                    let mut tree = Tree::default();
                    for at in 0..length {
                        tree.extend(is_at(at).nodes());
                        tree.extend(old[at * width + part].nodes());
                    }
                    tree.push(Kind::OutOfBounds, ty.clone(), line);
                    for _ in 0..length {
                        tree.push(Kind::If, ty.clone(), line);
                    }
                    seal(tree)
                };
                (0..width).map(chosen).collect()
            }
        };
        Ok(Value { ty, parts, span: span.clone() })
    }
}

fn unary(symbol: &str, [operand]: [Value; 1], line: u32) -> Fallible<Tree> {
    let (kind, ty, tree) = match symbol {
        "not" => {
            let help = "`not` binds more tightly than a comparison: write `not (a < b)`";
            (Kind::Not, Type::Bool, operand.one(&BOOL).map_err(|diagnostic| diagnostic.help(help))?)
        }
        "real" => (Kind::Real, Type::F64, operand.one(&INT)?),
        "floor" => (Kind::Floor, Type::Integer, operand.one(&REAL)?),
        _ => {
            let ty = numeric(&operand)?;
            let tree = operand.one(&ty)?;
            let ty = tree.top().ty.clone();
            match tree.top().kind {
                Kind::Literal(Number::Int(value)) => return Ok(literal(-value, &ty, line)),
                Kind::Literal(Number::Float(value)) => {
                    return Ok(Tree::leaf(Kind::Literal(Number::Float(-value)), ty, line));
                }
                _ => (Kind::Neg, ty, tree),
            }
        }
    };
    Ok(Tree::new(kind, ty, line, [tree]))
}
