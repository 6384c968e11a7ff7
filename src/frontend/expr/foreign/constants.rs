//! Recognises constants that would otherwise be inputs with any value: `null`, strings, and the variants of an
//! undeclared enum.

use hashbrown::{HashMap, HashSet};

use crate::frontend::expr::ast::{Access, Binary, Kind, NodeId, Statement, Symbol, Unary};
use crate::frontend::expr::builtins;
use crate::frontend::expr::rust::construct::Construct;
use crate::frontend::expr::rust::patterns;
use crate::frontend::expr::typed_ast::{Binding, TypedAst};
use crate::ir::{Relation, Sort};

/// What other languages call the null pointer.
pub(super) const NULLS: [&str; 5] = ["null", "Null", "nil", "None", "Nothing"];

/// Only this many strings of a statement are told apart, since each two of them take an assumption.
const MOST_STRINGS: usize = 12;

/// The operands, if the node is `==` or `!=`.
pub(super) fn equated(typed: &TypedAst, id: NodeId) -> Option<[NodeId; 2]> {
    match typed.ast[id].kind {
        Kind::Binary(Binary::Compare(Relation::Equal | Relation::NotEqual), a, b) => Some([a, b]),
        _ => None,
    }
}

fn nodes(typed: &TypedAst) -> impl Iterator<Item = NodeId> {
    typed.roots.iter().flat_map(|root| typed.ast.tree(*root))
}

fn is_undeclared(typed: &TypedAst, symbol: Symbol) -> bool {
    matches!(typed.binding(symbol), Binding::Undeclared)
}

/// Makes `null` and its kin the null pointer, unless that would make a pointer of something that is used as a number:
/// where `x` may be a number or nothing, `x != null && x == 0` can be true.
pub(in crate::frontend::expr) fn bind_nulls(typed: &mut TypedAst) {
    for null in NULLS {
        let Some(null) = typed.ast.symbols.find(null).filter(|it| is_undeclared(typed, *it)) else { continue };
        if is_only_a_pointer(typed, null) {
            let literal = builtins::constant("NULL", typed.semantics).expect("it is built in");
            typed.bind(null, Binding::Literal(literal));
        }
    }
}

/// Whether `null` occurs only in `==` and `!=`, beside names that nothing uses as numbers.
fn is_only_a_pointer(typed: &TypedAst, null: Symbol) -> bool {
    let symbol = |id: NodeId| typed.ast[id].kind.symbol();
    let (mut partners, mut uses) = (Vec::new(), 0);
    // A definition may be another name for a number.
    let definitions = typed.ast.symbols.ids().filter_map(|it| match typed.binding(it) {
        Binding::Let(root) => symbol(*root),
        _ => None,
    });
    let mut numbers: HashSet<Symbol> = definitions.collect();
    for id in nodes(typed) {
        uses += usize::from(symbol(id) == Some(null));
        match (equated(typed, id), typed.ast[id].kind) {
            (Some([a, b]), _) if symbol(a) == Some(null) => partners.push(b),
            (Some([a, b]), _) if symbol(b) == Some(null) => partners.push(a),
            (_, Kind::Access(..) | Kind::Unary(Unary::Not, _) | Kind::Binary(Binary::Logic(_), ..)) => {}
            _ => numbers.extend(typed.ast.operands(id).into_iter().filter_map(symbol)),
        }
    }
    let is_pointer = |partner: &NodeId| match typed.binding_at(*partner) {
        Some(Binding::Variable(variable)) => matches!(variable.0.sort, Sort::Pointer(_)),
        Some(Binding::Undeclared) => symbol(*partner).is_some_and(|it| !numbers.contains(&it)),
        _ => false,
    };
    uses == partners.len() && partners.iter().all(is_pointer)
}

/// The undeclared names that are written as `Mode::Off` or `Mode::kOff`, and share their qualifier with another such.
pub(in crate::frontend::expr) fn likely_variants(typed: &TypedAst) -> Vec<Symbol> {
    if !typed.texts.all().contains("::") {
        return Vec::new();
    }
    let mut families = HashMap::<&str, HashSet<Symbol>>::new();
    for id in nodes(typed) {
        if let Kind::Name(symbol) = typed.ast[id].kind
            && let Some((owner, member)) = typed.name(symbol).rsplit_once("::")
            && member.strip_prefix('k').unwrap_or(member).starts_with(char::is_uppercase)
            && is_undeclared(typed, symbol)
        {
            families.entry(owner).or_default().insert(symbol);
        }
    }
    families.into_values().filter(|members| members.len() > 1).flatten().collect()
}

/// A string is an input that stands for its address. These assumptions say that the different strings which a
/// statement compares have different addresses.
pub(in crate::frontend::expr) fn distinct_strings(typed: &mut TypedAst) -> Vec<Statement> {
    if !typed.texts.all().contains('"') {
        return Vec::new();
    }
    let (mut seen, mut assumptions) = (HashSet::new(), Vec::new());
    for root in typed.roots.clone() {
        let mut strings: Vec<Symbol> = Vec::new();
        let compared = |id: NodeId| match typed.ast[id].kind {
            Kind::Rust(construct @ (Construct::Matches | Construct::Let), _) => {
                patterns::values(&typed.ast, id, construct)
            }
            _ => equated(typed, id).into_iter().flatten().collect(),
        };
        for operand in typed.ast.tree(root).flat_map(compared) {
            if let Kind::Access(symbol, Access::String, _) = typed.ast[operand].kind
                && is_plain(typed.name(symbol))
                && strings.len() < MOST_STRINGS
                && !strings.contains(&symbol)
            {
                strings.push(symbol);
            }
        }
        for (at, &first) in strings.iter().enumerate() {
            for &second in strings[at + 1..].iter().filter(|it| seen.insert((first.min(**it), first.max(**it)))) {
                let no_operands = typed.ast.new_list([]);
                let [a, b] = [first, second].map(|it| typed.add(Kind::Access(it, Access::String, no_operands)));
                assumptions.push(Statement::Assume(typed.add(Kind::Binary(Binary::Compare(Relation::NotEqual), a, b))));
            }
        }
    }
    assumptions
}

/// Whether no other spelling of a string gives the same characters, as an escape, a prefix or a string in two parts
/// could.
fn is_plain(string: &str) -> bool {
    string.starts_with('"') && !string[1..string.len() - 1].contains(['"', '\\'])
}
