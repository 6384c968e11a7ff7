//! Parses the specifiers of a declaration: basic types, typedef names, structs, unions and enums.
//!
//! Where compilers differ on a type, or an attribute changes it in a way that is not modelled, the type is unknown.
//!
//! The nodes are tree-sitter's, for one *chunk*: a declaration or a function definition at file scope. A node's
//! `extent` is its first and last index among the chunk's *kept* tokens, those left when attributes are taken out.

use tree_sitter::Node;

use super::outline::Attribute;
use super::parser::{Meaning, Parsed, Parser, children};
use super::render::{is_qualifier, is_type_keyword, is_typeof};
use crate::frontend::c::target::Target;
use crate::frontend::c::text::Range;
use crate::frontend::c::tokens::Name;
use crate::frontend::c::types::{BitField, Field, Kind, Record, Ty};
use crate::ir::{Enumeration, IntType, Number, Sort};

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
            let only = (last == first + 3 && is_typeof(word)).then(|| self.chunk.kept[first + 2]);
            let ty = match only.and_then(|at| self.meaning(self.unit.text.token(at).name)) {
                Some(Meaning::Object(id)) => self.unit.symbol(*id).ty.clone(),
                Some(Meaning::Type(ty)) => ty.clone(),
                _ => Ty { is_atomic: word == "_Atomic", ..Ty::UNKNOWN },
            };
            return Ok(match ty.kind {
                _ if !word.contains("unqual") => ty,
                Kind::Array(..) => Ty::UNKNOWN,
                kind => kind.into(),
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
            return Ok(Ty { name: Some(name), ..self.basic_type(&words).into() });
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

    /// The type, spelt as `struct tag` or the like.
    fn tagged(&self, node: Node<'_>, kind: Kind) -> Ty {
        let tag = node.child_by_field_name("name").map_or("{…}", |tag| self.word(tag));
        Ty { name: Some(format!("{} {tag}", self.word(node)).into()), ..kind.into() }
    }

    /// Defines a struct or a union, or refers to one by its tag.
    fn record_type(&mut self, node: Node<'_>) -> Parsed<Ty> {
        let tag = node.child_by_field_name("name").map(|it| self.name(it));
        let body = node.child_by_field_name("body");
        // `struct s;` hides any outer `s`.
        let is_alone = self.kept_word(self.extent(node).1 + 1) == ";";
        let visible = if body.is_some() || is_alone { self.scopes.len() - 1 } else { 0 };
        let known = tag.and_then(|tag| self.scopes[visible..].iter().rev().find_map(|scope| scope.tags.get(&tag)));
        let id = match known.map(|ty| &ty.kind) {
            Some(&Kind::Record(id)) if body.is_none() || !self.unit.records[id as usize].is_defined => id,
            _ => {
                let id = self.unit.records.len() as u32;
                self.unit.records.push(Record { can_decay: true, ..Record::default() });
                self.scope().tags.extend(tag.map(|tag| (tag, Kind::Record(id).into())));
                id
            }
        };
        if let Some(body) = body {
            let mut fields = Vec::new();
            children(body).into_iter().try_for_each(|member| self.members(member, &mut fields))?;
            // A record that held itself would have no end.
            let is_open = |ty: &Ty| matches!(ty.kind, Kind::Record(id) if !self.unit.records[id as usize].is_defined);
            fields.iter_mut().filter(|field| is_open(&field.ty)).for_each(|field| field.ty = Ty::UNKNOWN);
            let can_decay = fields.iter().any(|field| self.can_decay(&field.ty));
            let is_union = node.kind() == "union_specifier";
            self.unit.records[id as usize] = Record { is_union, is_defined: true, can_decay, fields };
        }
        Ok(self.tagged(node, Kind::Record(id)))
    }

    /// Whether the type is or may hold an array, so that an address in it can be had without `&`.
    pub(super) fn can_decay(&self, ty: &Ty) -> bool {
        match ty.kind {
            Kind::Record(id) => self.unit.records[id as usize].can_decay,
            Kind::Array(..) | Kind::Unknown => true,
            _ => false,
        }
    }

    /// Adds the fields of one member declaration.
    fn members(&mut self, node: Node<'_>, fields: &mut Vec<Field>) -> Parsed<()> {
        let type_node = self.field(node, "type")?;
        let (first, last) = self.extent(node);
        let base = self.specifiers(type_node)?;
        let parts: Vec<Node<'_>> = children(node).into_iter().filter(|part| *part != type_node).collect();
        if parts.is_empty() {
            // It is an anonymous struct or union. Whether one with a tag is a member depends on the compiler's flags.
            let ty = if type_node.child_by_field_name("name").is_none() { base.ty.clone() } else { Ty::UNKNOWN };
            fields.push(Field { name: None, ty, bits: None, bit_field: None });
        }
        for (index, part) in parts.iter().enumerate().filter(|(_, part)| part.kind() != "bitfield_clause") {
            let declared = self.declarator(Some(*part), base.ty.clone())?;
            let ty = if self.has_attribute(Attribute::Opaque, first..last) { Ty::UNKNOWN } else { declared.ty };
            let mut field =
                Field { name: declared.name.map(|at| self.unit.text.token(at).name), ty, bits: None, bit_field: None };
            if let Some(width) = parts.get(index + 1).filter(|it| it.kind() == "bitfield_clause") {
                let width = children(*width).pop().ok_or_else(|| self.refuse(*width, "the width is missing"))?;
                let bits = self.integer(width)?;
                self.make_bit_field(&mut field, bits, self.range(width), base.is_signless);
            }
            fields.push(field);
        }
        Ok(())
    }

    /// Gives the field this many bits, if that is known. `width` is the expression for them.
    fn make_bit_field(&self, field: &mut Field, bits: Option<i128>, width: Range, is_signless: bool) {
        let target = self.unit.target;
        let int = field.ty.sort(target).and_then(Sort::int_type);
        let bits = bits.and_then(|it| u8::try_from(it).ok());
        field.bit_field = int.zip(bits).map(|(int, bits)| BitField { int: IntType { bits, ..int }, width });
        match int.zip(bits) {
            Some((int, _)) if int.signed && is_signless && target.unsigned_bit_fields => field.ty = Ty::UNKNOWN,
            Some((int, bits)) if bits == int.bits => {
                // It is promoted as a bit-field, whatever the rule for its enum is.
                if let Kind::Enum { promoted, .. } = &mut field.ty.kind {
                    *promoted = Sort::Int(int).promoted(target.model());
                }
            }
            Some((int, bits)) if bits > 0 && bits < int.bits.min(target.model().int().bits) => {
                field.bits = Some(IntType { bits, ..int });
            }
            // Compilers differ on the type in which a bit-field computes that is wider than `int`.
            _ => field.ty = Ty::UNKNOWN,
        }
    }

    /// Defines an enum, or refers to one by its tag.
    fn enum_type(&mut self, node: Node<'_>) -> Parsed<Ty> {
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
        self.tagged(node, known.map_or(Kind::Unknown, |ty| ty.kind.clone()))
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
        // If one value does not fit, newer compilers give the others the enum's own type too.
        let all_fit_int = values.iter().all(|it| it.as_ref().is_some_and(|(_, value)| int.holds((*value).into())));
        if !all_fit_int {
            for node in nodes {
                let name = self.name(node);
                self.scope().names.insert(name, Meaning::Constant(None));
            }
        }
        Ok(Enumerators { values: values.into_iter().collect(), all_fit_int })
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

/// Adds the qualifiers among these words to the type.
pub(super) fn qualify<'w>(ty: &mut Ty, words: impl Iterator<Item = &'w str>) {
    for word in words {
        ty.is_const |= word.contains("const");
        ty.is_volatile |= word.contains("volatile") || word == "_Atomic";
        ty.is_atomic |= word == "_Atomic";
    }
}
