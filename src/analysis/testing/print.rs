//! Writes an `Expression` in the input language, so that it reads back with the same types.

use std::fmt;

use super::Expression;
use crate::frontend::expr::builder::Builder;
use crate::ir::{Semantics, Type, Value};

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.alternate() {
            f.write_str(&declarations(&[self]))?;
        }
        let mut builder = Builder::new(Semantics::new());
        let root = self.add_to(&mut builder, |builder, leaf| match leaf {
            Self::Variable(name, _) => builder.placeholder(name),
            Self::Literal(value, ty) => builder.placeholder(&literal(*value, ty)),
            _ => unreachable!("no other node is a leaf"),
        });
        f.write_str(&builder.text(root))
    }
}

/// proptest shows a failing case in this form.
impl fmt::Debug for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:#}")
    }
}

/// The statements that declare the expressions' enums and variables, each followed by `; `.
pub(super) fn declarations(expressions: &[&Expression]) -> String {
    let mut statements = Vec::new();
    for node in expressions.iter().flat_map(|expression| expression.nodes()) {
        if let Some(Type::Enum(listed)) = node.named_type() {
            let variants: Vec<String> = listed.variants().map(|(name, value)| format!("{name} = {value}")).collect();
            statements.push(format!("enum {} {{ {} }}; ", listed.name(), variants.join(", ")));
        }
        if let Expression::Variable(name, ty) = node {
            statements.push(format!("var {name}: {ty}; "));
        }
    }
    statements.sort_unstable();
    statements.dedup();
    statements.concat()
}

/// A literal with its type spelt out, since that would otherwise depend on the arithmetic and the data model.
fn literal(value: Value, ty: &Type) -> String {
    match (value, ty) {
        (Value::Bool(value), _) => value.to_string(),
        (Value::Int(value), Type::Bool) => (value != 0).to_string(),
        (_, Type::Pointer) => format!("({ty}){value}u64"),
        (_, Type::Enum(_)) => format!("({ty}){value}i64"),
        (Value::Float(value), _) if value.is_nan() => format!("({ty})NAN"),
        (Value::Float(value), _) if value.is_infinite() => {
            format!("({ty}){}INFINITY", if value < 0.0 { "-" } else { "" })
        }
        (Value::Float(value), Type::F32) => format!("{:?}{ty}", value as f32),
        _ => format!("{value}{ty}"),
    }
}
