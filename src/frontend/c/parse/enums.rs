//! Parses enums, and gives them and their enumerators the types that gcc and clang do.

use tree_sitter::Node;

use super::outline::Attribute;
use super::parser::{Meaning, Parsed, Parser, children};
use crate::frontend::c::target::Target;
use crate::frontend::c::tokens::Name;
use crate::frontend::c::types::{Kind, Shape, Ty};
use crate::ir::{Enumeration, IntType, Number, Sort};

impl Parser {
    /// Defines an enum, or refers to one by its tag.
    pub(super) fn enum_type(&mut self, node: Node<'_>) -> Parsed<Ty> {
        let tag = node.child_by_field_name("name").map(|tag| self.name(tag));
        let Some(body) = node.child_by_field_name("body") else { return Ok(self.declared_enum(node, tag)) };
        let target = self.unit.target;
        let (first, last) = self.extent(node);
        let [was_packed, was_opaque] = [Attribute::Packed, Attribute::Opaque]
            .map(|attribute| tag.is_some_and(|tag| self.scope().enum_attributes.contains(&(tag, attribute))));
        let is_opaque = was_opaque || self.has_attribute(Attribute::Opaque, first..last + 1);
        let is_plain = node.child_by_field_name("underlying_type").is_none() && !is_opaque;
        let Enumerators { values, all_fit_int } = self.enumerators(body, is_plain)?;
        // `packed` counts after the keyword and after the closing brace, and is ignored anywhere else.
        let is_packed =
            was_packed || [first + 1, last + 1].into_iter().any(|at| self.has_attribute(Attribute::Packed, at..at));
        let is_short = target.short_enums || is_packed;
        let is_modelled = is_plain && (!target.int_enums || (all_fit_int && !is_short));
        let mut ty = self.tagged(node, Kind::Unknown);
        if let Some(values) = values.filter(|values| is_modelled && !values.is_empty()) {
            ty.kind = enum_kind(Enumeration::new(ty.declare(""), values), is_short, target);
        }
        if self.own_attributes(node).iter().any(|it| *it != Attribute::Packed) {
            ty.shape = Shape::Aligned(None);
        }
        if !all_fit_int {
            self.retype_enumerators(body, &ty);
        }
        self.scope().tags.extend(tag.map(|tag| (tag, ty.clone())));
        Ok(ty)
    }

    /// The type that `enum tag` without braces refers to.
    fn declared_enum(&mut self, node: Node<'_>, tag: Option<Name>) -> Ty {
        let after_keyword = self.extent(node).0 + 1;
        for attribute in [Attribute::Packed, Attribute::Opaque] {
            if self.unit.target.is_clang && self.has_attribute(attribute, after_keyword..after_keyword) {
                self.scope().enum_attributes.extend(tag.map(|tag| (tag, attribute)));
            }
        }
        let known = tag.and_then(|tag| self.scopes.iter().rev().find_map(|scope| scope.tags.get(&tag)));
        known.cloned().unwrap_or_else(|| self.tagged(node, Kind::Unknown))
    }

    /// Declares the enumerators in the braces. They get values only if the enum `is_plain`, and so gives them the type
    /// `int`.
    fn enumerators(&mut self, body: Node<'_>, is_plain: bool) -> Parsed<Enumerators> {
        let int = self.unit.target.model().int();
        let nodes = children(body);
        let mut values = Vec::new();
        let mut next = Some(0);
        for &node in &nodes {
            let value = node.child_by_field_name("value").map_or(Ok(next), |value| self.integer(value))?;
            // A value that `int` cannot hold has a type that depends on the compiler.
            let constant =
                value.filter(|value| is_plain && int.holds(*value)).map(|it| (Number::Int(it), Sort::Int(int)));
            let name = self.name(node);
            self.scope().names.insert(name, Meaning::Constant(constant));
            values.push(value.and_then(|value| Some((self.word(node).to_owned(), i64::try_from(value).ok()?))));
            next = value.map(|value| value + 1);
        }
        let all_fit_int = values.iter().all(|it| it.as_ref().is_some_and(|(_, value)| int.holds((*value).into())));
        Ok(Enumerators { values: values.into_iter().collect(), all_fit_int })
    }

    /// An enumerator that does not fit `int` has the type of its enum. Newer compilers give the others that type too.
    fn retype_enumerators(&mut self, body: Node<'_>, ty: &Ty) {
        let target = self.unit.target;
        let int = target.model().int();
        let mut constants = Vec::new();
        if let (Kind::Enum { int: own, enumerators, promoted }, Some(widens_all)) =
            (&ty.kind, target.widens_all_enumerators)
            && *promoted == Sort::Int(*own)
        {
            constants.extend(enumerators.variants().map(|(_, value)| match i128::from(value) {
                value if int.holds(value) => Meaning::Disputed(value, Sort::Int(if widens_all { *own } else { int })),
                value => Meaning::Constant(Some((Number::Int(value), Sort::Int(*own)))),
            }));
        }
        for (index, node) in children(body).into_iter().enumerate() {
            let name = self.name(node);
            self.scope().names.insert(name, constants.get(index).cloned().unwrap_or(Meaning::Constant(None)));
        }
    }
}

/// Whether the code around an integer constant means the same for any type that holds its value.
pub(super) fn ignores_type(constant: Node<'_>, value: i128) -> bool {
    let mut around = std::iter::successors(constant.parent(), Node::parent).take(8);
    let Some(user) = around.find(|it| it.kind() != "parenthesized_expression") else { return false };
    match user.child_by_field_name("operator").map_or(user.kind(), |operator| operator.kind()) {
        "==" | "!=" => value >= 0,
        "="
        | "argument_list"
        | "array_declarator"
        | "enumerator"
        | "case_statement"
        | "cast_expression"
        | "init_declarator"
        | "initializer_list"
        | "initializer_pair"
        | "return_statement"
        | "subscript_designator"
        | "subscript_expression" => true,
        _ => false,
    }
}

struct Enumerators {
    /// The name and the value of each, if all the values are known.
    values: Option<Vec<(String, i64)>>,
    all_fit_int: bool,
}

/// The type that gcc and clang give an enum: the narrowest that holds its values, and unless it `is_short`, at least an
/// `int`.
fn enum_kind(enumerators: Enumeration, is_short: bool, target: Target) -> Kind {
    let values = || enumerators.variants().map(|(_, value)| value);
    let signed = target.int_enums || values().any(|value| value < 0);
    let widths = [8, 16, 32, 64].into_iter().filter(|bits| is_short || *bits >= target.model().int().bits);
    let holds_all = |int: &IntType| values().all(|value| int.holds(value.into()));
    let Some(int) = widths.map(|bits| IntType { bits, signed }).find(holds_all) else { return Kind::Unknown };
    // clang promotes a short enum of 16 bits to `int` even where that cannot hold all its values.
    let promotes_to_int = target.is_clang && is_short && int.bits == 16;
    let promoted = if promotes_to_int { target.int() } else { Sort::Int(int).promoted(target.model()) };
    Kind::Enum { int, enumerators, promoted }
}
