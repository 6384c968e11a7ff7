//! Works out how the whole unit uses each function and static variable: whether at all, and whether for its address.

use hashbrown::HashSet;

use super::outline::closing;
use crate::frontend::c::ast::{Body, Expr, ExprId, Storage, SymbolId, Unit};
use crate::frontend::c::library::{self, Builtin};
use crate::frontend::c::text::{Range, Text};
use crate::frontend::c::tokens::Class;
use crate::frontend::c::types::{Kind, Ty, member_path};

/// By the index of the symbol.
#[derive(Clone, Copy, Default)]
struct Uses {
    is_used: bool,
    is_address_taken: bool,
    /// How often the bodies of functions name it.
    in_functions: usize,
}

/// An expression that designates a static object or a part of one.
#[derive(Clone, Copy)]
struct Part<'u> {
    symbol: SymbolId,
    /// There is none if it is not known.
    ty: Option<&'u Ty>,
}

/// Fills in the symbols. `unread` is the code that could not be parsed.
pub(super) fn note<'b>(
    unit: &mut Unit,
    functions: impl Iterator<Item = &'b Body>,
    initialisers: impl Iterator<Item = &'b Body>,
    mut unread: Vec<Range>,
) {
    let mut uses = vec![Uses::default(); unit.symbols.len()];
    let mut undeclared = HashSet::new();
    for (body, is_function) in functions.map(|it| (it, true)).chain(initialisers.map(|it| (it, false))) {
        follow(unit, body, is_function, &mut uses);
        undeclared.extend(body.undeclared.iter().copied());
        unread.extend(body.nodes.iter().filter(|node| matches!(node.expr, Expr::Foreign)).map(|node| node.range));
    }
    let text = &unit.text;
    unread.extend(brackets_after(text, &["asm", "__asm", "__asm__"]));
    let hidden = words_in(text, unread);
    let mut linked = words_in(text, brackets_after(text, &["__attribute__", "__attribute", "__declspec", "["]));
    linked.extend(text.pragmas.iter().flat_map(|(_, pragma)| words_within(pragma)));
    let undeclared = undeclared.into_iter().map(|name| text.names.text(name));
    unit.loose_names = hidden.iter().chain(&linked).copied().chain(undeclared).map(str::to_owned).collect();
    let counts = text.counts();
    for (symbol, uses) in unit.symbols.iter_mut().zip(uses).filter(|(it, _)| !matches!(it.storage, Storage::Local(_))) {
        let name = text.names.text(symbol.name);
        let is_hidden = hidden.contains(name);
        symbol.is_used = uses.is_used || is_hidden;
        symbol.is_address_taken |= uses.is_address_taken || is_hidden || linked.contains(name);
        symbol.is_plainly_named = counts[symbol.name.index()] == symbol.declarations + uses.in_functions;
    }
}

fn follow(unit: &Unit, body: &Body, is_function: bool, uses: &mut [Uses]) {
    // A user that cannot let a part decay takes it out of this list.
    let mut parts: Vec<Option<Part<'_>>> = Vec::with_capacity(body.nodes.len());
    for node in &body.nodes {
        let part = match node.expr {
            Expr::Name(symbol) if !matches!(unit.symbol(symbol).storage, Storage::Local(_)) => {
                uses[symbol.index()].is_used = true;
                uses[symbol.index()].in_functions += usize::from(is_function);
                Some(Part { symbol, ty: Some(&unit.symbol(symbol).ty) })
            }
            Expr::Member(whole, name) => parts[whole.index()].take().map(|part| {
                let last = part.ty.and_then(|ty| member_path(&unit.records, ty, name)?.pop());
                Part { ty: last.map(|(record, index)| &unit.records[record as usize].fields[index].ty), ..part }
            }),
            Expr::Index(array, _) | Expr::Deref(array) => take_element(&mut parts, array),
            Expr::SizeOf(operand) => parts[operand.index()].take().and(None),
            Expr::Address(operand) => {
                parts[operand.index()].iter().for_each(|part| uses[part.symbol.index()].is_address_taken = true);
                None
            }
            Expr::Call(callee, ref arguments) if takes_addresses(unit, body, callee) => {
                let passed = arguments.iter().filter_map(|id| parts[id.index()]);
                passed.for_each(|part| uses[part.symbol.index()].is_address_taken = true);
                None
            }
            Expr::Call(callee, _) => {
                parts[callee.index()].take_if(|part| matches!(part.ty.map(|ty| &ty.kind), Some(Kind::Function(..))));
                None
            }
            // `(T)&x` is read as an operation if `T` is a type from a missing header.
            Expr::Arith(_, left, right) if matches!(body.node(left).expr, Expr::Unknown(_)) => {
                parts[right.index()].iter().for_each(|part| uses[part.symbol.index()].is_address_taken = true);
                None
            }
            _ => None,
        };
        parts.push(part);
    }
    for part in parts.into_iter().flatten() {
        let decays = part.ty.is_none_or(|ty| matches!(ty.kind, Kind::Array(..) | Kind::Function(..) | Kind::Unknown));
        uses[part.symbol.index()].is_address_taken |= decays;
    }
}

/// Whether the callee may get the address of an argument without a `&`. An undeclared name may be a macro that does.
fn takes_addresses(unit: &Unit, body: &Body, callee: ExprId) -> bool {
    let known = library::callee(unit, body, callee);
    matches!(body.node(callee).expr, Expr::Unknown(_))
        || known.lists > 0
        || matches!(known.builtin, Some(Builtin::VaArg))
}

/// An element of the part, if that is an array.
fn take_element<'u>(parts: &mut [Option<Part<'u>>], array: ExprId) -> Option<Part<'u>> {
    let part = parts[array.index()]?;
    let Kind::Array(element, _) = &part.ty?.kind else { return None };
    parts[array.index()] = None;
    Some(Part { ty: Some(element), ..part })
}

/// The brackets that follow any of these words in the user's files. Of the word `[`, only `[[` counts.
fn brackets_after(text: &Text, words: &[&str]) -> Vec<Range> {
    let names: Vec<_> = words.iter().filter_map(|word| text.names.find(word)).collect();
    let mut found = Vec::new();
    let mut at = 0;
    while (at as usize) < text.tokens.len() {
        let is_index = || text.word(at) == "[" && text.word(at + 1) != "[";
        if names.contains(&text.token(at).name) && !is_index() && !text.file(at).is_system {
            let last = closing(text, at + 1);
            found.push(Range { first: at, last });
            // No later bracket is worth seeking once one is never closed.
            at = if last == at && matches!(text.word(at + 1), "(" | "[") { u32::MAX - 1 } else { last };
        }
        at += 1;
    }
    found
}

/// The words in the code, and in its strings.
fn words_in(text: &Text, code: Vec<Range>) -> HashSet<&str> {
    let mut words = HashSet::new();
    for at in code.into_iter().flat_map(|range| range.first..=range.last) {
        words.insert(text.word(at));
        if text.token(at).class == Class::String {
            words.extend(words_within(text.word(at)));
        }
    }
    words
}

/// The names that a string may stand for, where a word may follow an escape or have the `_` that some linkers add.
fn words_within(string: &str) -> impl Iterator<Item = &str> {
    let words = string.split(|it: char| !it.is_alphanumeric() && it != '_');
    words.flat_map(|word| [Some(word), word.strip_prefix(['_', 'n', 't'])]).flatten()
}
