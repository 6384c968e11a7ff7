//! What a test driver must know of a function, with declarations that it can use without the function's headers.

use super::function::Function;
use super::input::Input;
use super::unit::TranslationUnit;
use crate::frontend::c::types::{Kind, Ty};
use crate::ir::{Semantics, Sort};

const KEYWORDS: [&str; 10] = ["void", "_Bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double"];

/// Whether the type is spelt with keywords alone.
fn is_built_in(spelling: &str) -> bool {
    spelling.split(' ').all(|word| KEYWORDS.contains(&word) || word == "const" || word == "volatile")
}

/// A type that is passed in the same way and needs no typedef or tag. A struct has no such form.
fn bare(ty: &Ty) -> Option<Ty> {
    Some(match &ty.kind {
        Kind::Number(_) if ty.name.as_deref().is_some_and(is_built_in) => ty.clone(),
        Kind::Number(sort) => Kind::Number(*sort).into(),
        Kind::Enum { int, .. } => Kind::Number(Sort::Int(*int)).into(),
        Kind::Void => Kind::Void.into(),
        Kind::Pointer(_) => Ty::from(Kind::Void).pointer_to(),
        _ => return None,
    })
}

impl Function {
    /// A declaration by which another file can call it, if there is one that needs no header.
    pub(crate) fn prototype(&self) -> Option<String> {
        let unit = &self.0.unit;
        let definition = &self.0.definition;
        let is_variadic =
            matches!(&unit.symbol(definition.symbol).ty.kind, Kind::Function(_, list) if list.is_variadic);
        let is_in_header = self.span().path().extension().is_some_and(|it| it == "h");
        if self.is_static() || is_variadic || is_in_header || definition.is_old_style {
            return None;
        }
        let parameters = definition.body.locals[..definition.body.parameters].iter();
        let parameters: Vec<String> =
            parameters.map(|id| Some(bare(&unit.symbol(*id).ty)?.declare(unit.name(*id)))).collect::<Option<_>>()?;
        let list = if parameters.is_empty() { "void".to_owned() } else { parameters.join(", ") };
        Some(bare(&definition.result)?.declare(&format!("{}({list})", self.name())))
    }

    pub(crate) fn is_from(&self, unit: &TranslationUnit) -> bool {
        std::sync::Arc::ptr_eq(&self.0.unit, &unit.unit)
    }

    pub(crate) fn semantics(&self) -> Semantics {
        self.0.unit.target.semantics
    }

    /// Whether the built-in preprocessor read it, and not its compiler's.
    pub(crate) fn is_read_by_built_in(&self) -> bool {
        self.0.unit.fallback.is_some()
    }

    pub(crate) fn returns_pointer(&self) -> bool {
        self.0.definition.result.pointee().is_some()
    }
}

impl Input {
    /// The declaration of a global that is a number.
    pub(crate) fn external(&self) -> String {
        match self.c_type() {
            own if is_built_in(own) => format!("{own} {}", self.name()),
            own => {
                let qualifier = if own.contains("volatile") { "volatile " } else { "" };
                qualifier.to_owned() + &Ty::from(Kind::Number(self.variable.0.sort)).declare(self.name())
            }
        }
    }
}
