//! Parses the specifiers of a declaration: basic types, typedef names and `typeof`.
//!
//! Where compilers differ on a type, or an attribute changes it in a way that is not modelled, the type is unknown.
//!
//! The nodes are tree-sitter's, for one *chunk*: a declaration or a function definition at file scope. A node's
//! `extent` is its first and last index among the chunk's *kept* tokens, those left when attributes are taken out.

use tree_sitter::Node;

use super::outline::Attribute;
use super::parser::{Meaning, Parsed, Parser};
use super::render::{is_qualifier, is_type_keyword, is_typeof};
use crate::frontend::c::types::{Kind, Rank, Shape, Ty};
use crate::ir::{IntType, Sort};

/// What a declaration says before its declarators.
#[derive(Clone, Debug)]
pub(super) struct Specifiers {
    pub ty: Ty,
    pub is_typedef: bool,
    pub is_static: bool,
    pub is_extern: bool,
    /// It is a plain integer type that says neither `signed` nor `unsigned`, or a name that may stand for one.
    pub is_signless: bool,
}

impl Parser {
    /// `node` is the type. The qualifiers and the storage class beside it were hidden from the grammar, and are read
    /// from the tokens.
    pub(super) fn specifiers(&mut self, node: Node<'_>) -> Parsed<Specifiers> {
        let (first, last) = self.extent(node);
        let mut ty = match node.kind() {
            "struct_specifier" | "union_specifier" => self.deeper(node, |it| it.record_type(node))?,
            "enum_specifier" => self.enum_type(node)?,
            "primitive_type" | "type_identifier" => self.named_type(node)?,
            _ => return Err(self.refuse(node, format!("`{}` is not a known type or macro", self.word(node)))),
        };
        let is_specifier = |at: &usize| is_qualifier(self.kept_word(*at)) || is_type_keyword(self.kept_word(*at));
        let around = (0..first).rev().take_while(is_specifier).chain((last + 1..).take_while(is_specifier));
        let words: Vec<&str> =
            around.chain((first..=last).take_while(is_specifier)).map(|at| self.kept_word(at)).collect();
        qualify(&mut ty, words.iter().copied());
        ty.is_restrict |= ty.pointee().is_some() && self.has_attribute(Attribute::Restrict, first..last + 1);
        let [is_typedef, is_static, is_extern] = ["typedef", "static", "extern"].map(|word| words.contains(&word));
        let is_signless = !words.iter().any(|word| word.contains("signed"));
        Ok(Specifiers { ty, is_typedef, is_static, is_extern, is_signless })
    }

    /// A type that is given by keywords, by a typedef's name, or by `typeof`.
    fn named_type(&mut self, node: Node<'_>) -> Parsed<Ty> {
        let (first, last) = self.extent(node);
        let word = self.word(node);
        if is_typeof(word) || (word, self.kept_word(first + 1)) == ("_Atomic", "(") {
            if self.may_evaluate(first + 2..last) {
                return Err(
                    self.refuse(node, "`typeof` may evaluate a variable-length array here, which is not supported")
                );
            }
            let (drops_qualifiers, is_atomic) = (word.contains("unqual"), word == "_Atomic");
            let ty = self.deeper(node, |it| Ok(it.type_of_fragment(it.between(first + 1, last))))?;
            return Ok(match ty.kind {
                Kind::Number(_) | Kind::Enum { .. } | Kind::Pointer(_) if is_atomic => {
                    Ty { is_atomic: true, is_volatile: true, ..ty }
                }
                // An atomic record may be larger than a plain one.
                _ if is_atomic => Ty { is_atomic: true, ..Ty::UNKNOWN },
                _ if !drops_qualifiers => ty,
                Kind::Array(..) => Ty::UNKNOWN,
                _ => Ty { name: None, ..ty.unqualified() },
            });
        }
        if is_type_keyword(word) || is_qualifier(word) {
            let words: Vec<&str> =
                (first..=last).map(|at| self.kept_word(at)).filter(|it| is_type_keyword(it)).collect();
            // Without a type, a declaration means `int`, or with `auto` or in C23 the type of its initialiser.
            if words.is_empty() && (self.unit.target.is_c23 || (first..=last).any(|at| self.kept_word(at) == "auto")) {
                return Ok(Ty::UNKNOWN);
            }
            let name = if words.is_empty() { "int".into() } else { words.join(" ").into() };
            return Ok(Ty {
                name: Some(name),
                shape: self.basic_shape(&words),
                rank: Some(rank(&words)),
                ..self.basic_type(&words).into()
            });
        }
        let name = Some(word.into());
        match self.meaning(self.name(node)) {
            Some(Meaning::Type(ty)) => Ok(Ty { name, ..ty.clone() }),
            Some(_) => Err(self.refuse(node, format!("`{word}` stands where a type must, but is not one"))),
            None => {
                if !word.starts_with("__") && !word.starts_with("_Float") {
                    self.note_undeclared(self.name(node));
                }
                Ok(Ty { name, ..Ty::UNKNOWN })
            }
        }
    }

    /// Whether the operand of `typeof` may be a variable-length array, and do something when it is evaluated.
    fn may_evaluate(&self, tokens: std::ops::Range<usize>) -> bool {
        let has = |wanted| tokens.clone().any(|at| self.kept_word(at) == wanted);
        let names_type = tokens.clone().any(|at| {
            let (word, name) = (self.kept_word(at), self.unit.text.token(self.chunk.kept[at]).name);
            is_type_keyword(word)
                || is_typeof(word)
                || matches!(word, "struct" | "union" | "enum")
                || matches!(self.meaning(name), Some(Meaning::Type(_)))
        });
        let may_vary = if has("[") { self.may_have_vla || names_type } else { self.may_have_vla && has("*") };
        may_vary && self.may_act(tokens)
    }

    /// The type that keywords such as `unsigned long` give.
    fn basic_type(&self, words: &[&str]) -> Kind {
        let target = self.unit.target;
        let has = |word| words.contains(&word);
        let longs = words.iter().filter(|word| **word == "long").count();
        let is_unmodelled = ["_Complex", "__complex__", "__int128", "__auto_type"].into_iter().any(has);
        let bits = match longs {
            _ if is_unmodelled || (has("double") && longs > 0) => return Kind::Unknown,
            _ if has("void") => return Kind::Void,
            _ if has("_Bool") => return Kind::Number(Sort::Bool),
            _ if has("float") => return Kind::Number(Sort::F32),
            _ if has("double") => return Kind::Number(Sort::F64),
            _ if has("char") => 8,
            _ if has("short") => 16,
            0 => target.model().int().bits,
            1 => target.long_bits,
            _ => 64,
        };
        let signed = if words == ["char"] { target.semantics.signed_char() } else { !has("unsigned") };
        Kind::Number(Sort::Int(IntType { bits, signed }))
    }

    /// The size of a type that is given by keywords, if its values are not modelled.
    fn basic_shape(&self, words: &[&str]) -> Shape {
        let has = |word| words.contains(&word);
        match self.unit.target.abi.long_double_size {
            _ if has("_Complex") || has("__complex__") => Shape::Natural,
            _ if has("__int128") => Shape::Scalar(16),
            Some(size @ ..=16) if has("long") && has("double") => Shape::Scalar(size as u8),
            _ => Shape::Natural,
        }
    }

    /// The type, spelt as `struct tag` or the like.
    pub(super) fn tagged(&self, node: Node<'_>, kind: Kind) -> Ty {
        let tag = node.child_by_field_name("name").map_or("{…}", |tag| self.word(tag));
        Ty { name: Some(format!("{} {tag}", self.word(node)).into()), ..kind.into() }
    }
}

/// The integer type that keywords such as `unsigned long` give.
fn rank(words: &[&str]) -> Rank {
    match words.iter().filter(|word| **word == "long").count() {
        _ if words == ["char"] => Rank::PlainChar,
        _ if words.contains(&"char") => Rank::Char,
        _ if words.contains(&"short") => Rank::Short,
        0 => Rank::Int,
        1 => Rank::Long,
        _ => Rank::LongLong,
    }
}

/// Adds the qualifiers among these words to the type.
pub(super) fn qualify<'w>(ty: &mut Ty, words: impl Iterator<Item = &'w str>) {
    for word in words {
        ty.is_const |= word.contains("const");
        ty.is_volatile |= word.contains("volatile") || word == "_Atomic";
        ty.is_atomic |= word == "_Atomic";
    }
}
