//! The names of Rust's primitive types.

use crate::frontend::expr::builtins;
use crate::ir::{IntType, Semantics, Sort, Type};

pub(in crate::frontend::expr) fn integer(name: &str, semantics: Semantics) -> Option<IntType> {
    match name {
        "i128" => Some(IntType::signed(128)),
        "u128" => Some(IntType::unsigned(128)),
        _ => builtins::rust_integer(name, semantics.data_model()),
    }
}

pub(in crate::frontend::expr) fn primitive(name: &str, semantics: Semantics) -> Option<(Type, Sort)> {
    let sort = match name {
        "char" => return Some((Type::Char, Sort::Int(IntType::CHAR))),
        "bool" => Sort::Bool,
        "f32" => Sort::F32,
        "f64" => Sort::F64,
        _ => Sort::Int(integer(name, semantics)?),
    };
    Some((sort.to_type(), sort))
}
