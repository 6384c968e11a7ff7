//! Parses *fragments*: the types and expressions inside forms that tree-sitter's grammar is not shown, such as `typeof`,
//! `offsetof` and attributes. Each is parsed as if it were a declaration of its own, in the present scope.
//!
//! A `usize` is the index of a token in the chunk.

use tree_sitter::Node;

use super::outline::{AttributeUse, Chunk};
use super::parser::{Meaning, Parsed, Parser, Refusal};
use super::render;
use crate::frontend::c::ast::ExprId;
use crate::frontend::c::lower;
use crate::frontend::c::types::{Kind, Ty, member_path};
use crate::ir::Number;

/// A fragment is spelt again for each one around it, so no more than this many may be nested.
const MOST_NESTED: usize = 32;

pub(super) enum Fragment {
    Type(Ty),
    Expression(ExprId),
}

impl Parser {
    /// The opening bracket at `open`, each comma right inside it, and its partner.
    pub(super) fn delimiters(&self, open: usize) -> Vec<usize> {
        let mut delimiters = vec![open];
        let mut depth = 0;
        for at in open + 1..self.chunk.kept.len() {
            match self.kept_word(at) {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" if depth == 0 => {
                    delimiters.push(at);
                    break;
                }
                ")" | "]" | "}" => depth -= 1,
                "," if depth == 0 => delimiters.push(at),
                _ => {}
            }
        }
        delimiters
    }

    /// The tokens from one delimiter to another, as a chunk.
    pub(super) fn between(&self, open: usize, close: usize) -> Chunk {
        let inside = self.attributes_at(open..close).iter().filter(|it| it.at > open);
        let attributes = inside.map(|it| AttributeUse { at: it.at - open, is_outside: false, ..*it }).collect();
        Chunk { kept: self.chunk.kept[open..=close.max(open)].to_vec(), attributes, body: None }
    }

    /// Parses what lies between the first and the last token of the chunk, into the present body.
    pub(super) fn fragment(&mut self, chunk: Chunk) -> Parsed<Fragment> {
        let refusal = Refusal { at: chunk.kept[0], why: "this operand is not understood".to_owned() };
        if chunk.kept.len() < 3 || self.fragments == MOST_NESTED {
            return Err(refusal);
        }
        let is_type = |name| matches!(self.meaning(name), Some(Meaning::Type(_)));
        let rendering = render::fragment(&self.unit.text, &chunk, is_type);
        let tree = self.grammar.parse(&rendering.text, None).filter(|tree| !tree.root_node().has_error());
        let Some(declaration) = tree.as_ref().and_then(|tree| tree.root_node().named_child(0)) else {
            return Err(refusal);
        };
        let outer = (std::mem::replace(&mut self.chunk, chunk), std::mem::replace(&mut self.rendering, rendering));
        self.fragments += 1;
        let fragment = self.fragment_in(declaration);
        self.fragments -= 1;
        (self.chunk, self.rendering) = outer;
        fragment
    }

    fn fragment_in(&mut self, declaration: Node<'_>) -> Parsed<Fragment> {
        let value = self.field(self.field(declaration, "declarator")?, "value")?;
        if value.kind() == "sizeof_expression" {
            return Ok(Fragment::Type(self.type_name(self.field(value, "type")?)?));
        }
        let comma = value.named_child(0).unwrap_or(value);
        Ok(Fragment::Expression(self.expression(self.field(comma, "right")?)?))
    }

    /// The type that a fragment names or has. It is not evaluated.
    pub(super) fn type_of_fragment(&mut self, chunk: Chunk) -> Ty {
        match self.apart(|it| it.fragment(chunk)) {
            Ok((Fragment::Type(ty), _)) => ty,
            Ok((Fragment::Expression(id), body)) => lower::type_of(&self.unit, &body, id),
            Err(_) => Ty::UNKNOWN,
        }
    }

    /// The value of a fragment that is a constant, or the alignment of one that is a type.
    pub(super) fn value_of_fragment(&mut self, chunk: Chunk) -> Option<i128> {
        match self.apart(|it| it.fragment(chunk)).ok()? {
            (Fragment::Type(ty), _) => self.unit.alignment_of(&ty).map(i128::from),
            (Fragment::Expression(id), body) => match lower::constant(&self.unit, &body, id, None)? {
                Number::Int(value) if !body.node(id).assigns => Some(value),
                _ => None,
            },
        }
    }

    /// The value of `_Alignof (T)` or its kin, which starts at `first` and ends at `last`.
    pub(super) fn alignof(&mut self, first: usize, last: usize) -> Option<u64> {
        let operand = self.between(first + 1, last);
        // An object may have been given an alignment of its own.
        let (Fragment::Type(ty), _) = self.apart(|it| it.fragment(operand)).ok()? else { return None };
        let alignment = self.unit.alignment_of(&ty)?;
        // GNU C's form gives what is preferred, which can be more than a member gets.
        let abi = self.unit.target.abi;
        let may_prefer_more =
            self.kept_word(first).starts_with("__") && abi.caps_alignment && alignment >= abi.natural_up_to;
        (!may_prefer_more).then_some(alignment.into())
    }

    /// The value of `__builtin_offsetof (T, member)`, which starts at `first`.
    pub(super) fn offsetof(&mut self, first: usize) -> Option<u64> {
        let [open, mut at, close] = self.delimiters(first + 1)[..] else { return None };
        let mut ty = self.type_of_fragment(self.between(open, at));
        let mut offset = 0_u64;
        while at < close {
            if let ("[", Kind::Array(element, _)) = (self.kept_word(at), ty.kind.clone()) {
                let end = *self.delimiters(at).last()?;
                let index = u64::try_from(self.value_of_fragment(self.between(at, end))?).ok()?;
                offset = offset.checked_add(index.checked_mul(self.unit.size_of(&element)?)?)?;
                (ty, at) = (Ty::clone(&element), end + 1);
                continue;
            }
            matches!(self.kept_word(at), "," | ".").then_some(())?;
            for (record, index) in
                member_path(&self.unit.records, &ty, self.unit.text.token(self.chunk.kept[at + 1]).name)?
            {
                let field = &self.unit.records[record as usize].fields[index];
                offset = offset.checked_add(field.offset?)?;
                ty = field.ty.clone();
            }
            at += 2;
        }
        Some(offset)
    }
}
