//! The constants of Rust's primitive types, such as `u8::MAX` and `f64::NAN`.

use super::types;
use crate::frontend::expr::ast::{Form, Literal};
use crate::frontend::expr::builtins;
use crate::ir::{IntType, Number, Semantics, Sort};

pub(in crate::frontend::expr) fn constant(name: &str, semantics: Semantics) -> Option<Literal> {
    if matches!(name, "true" | "false") {
        return builtins::constant(name, semantics);
    }
    let path = name.strip_prefix("std::").or(name.strip_prefix("core::")).unwrap_or(name);
    let (ty, item) = path.split_once("::")?;
    let (value, sort) = match ty {
        "f32" => (Number::Float(float(item, [f32::MAX, f32::MIN_POSITIVE, f32::EPSILON].map(f64::from))?), Sort::F32),
        "f64" => (Number::Float(float(item, [f64::MAX, f64::MIN_POSITIVE, f64::EPSILON])?), Sort::F64),
        "char" if item == "MIN" => return Some(Literal::of_char(char::MIN)),
        "char" if item == "MAX" => return Some(Literal::of_char(char::MAX)),
        _ => match (types::integer(ty, semantics)?, item) {
            (int, "MIN") => (Number::Int(int.min()), Sort::Int(int)),
            (int, "MAX") => (Number::Int(int.max()), Sort::Int(int)),
            (int, "BITS") => (Number::Int(int.bits.into()), Sort::Int(IntType::unsigned(32))),
            _ => return None,
        },
    };
    Some(Literal::new(value, sort, Form::Typed))
}

fn float(item: &str, [max, min_positive, epsilon]: [f64; 3]) -> Option<f64> {
    Some(match item {
        "MAX" => max,
        "MIN" => -max,
        "MIN_POSITIVE" => min_positive,
        "EPSILON" => epsilon,
        "INFINITY" => f64::INFINITY,
        "NEG_INFINITY" => f64::NEG_INFINITY,
        "NAN" => f64::NAN,
        _ => return None,
    })
}
