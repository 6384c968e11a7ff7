//! Prints a syntax tree, with the brackets that its operators need. An explicit stack takes the place of recursion.

use super::ast::{Access, Ast, Binary, Kind, NodeId, Symbol, Unary, power};
use super::builtins;
use super::text::Texts;
use crate::ir::{ArithOp, Connective, Relation};

pub(super) fn binary_symbol(op: Binary) -> &'static str {
    match op {
        // `&`, `|` and `^` would mean something else on numbers.
        Binary::Logic(Connective::EagerAnd) => "∧",
        Binary::Logic(Connective::EagerOr) => "∨",
        Binary::Logic(Connective::Xor) => "xor",
        Binary::Logic(connective) => connective.symbol(),
        Binary::Compare(Relation::Less) => "<",
        Binary::Compare(Relation::LessOrEqual) => "<=",
        Binary::Compare(Relation::Greater) => ">",
        Binary::Compare(Relation::GreaterOrEqual) => ">=",
        Binary::Compare(Relation::Equal) => "==",
        Binary::Compare(Relation::NotEqual) => "!=",
        Binary::Arith(ArithOp::Add) => "+",
        Binary::Arith(ArithOp::Sub) => "-",
        Binary::Arith(ArithOp::Mul) => "*",
        Binary::Arith(ArithOp::Div) => "/",
        Binary::Arith(ArithOp::Rem) => "%",
        Binary::Arith(ArithOp::Shl) => "<<",
        Binary::Arith(ArithOp::Shr) => ">>",
        Binary::Arith(ArithOp::BitAnd) => "&",
        Binary::Arith(ArithOp::BitOr) => "|",
        Binary::Arith(ArithOp::BitXor) => "^",
    }
}

fn unary_symbol(op: Unary) -> &'static str {
    match op {
        Unary::Not => "!",
        Unary::Plus => "+",
        Unary::Negate => "-",
        Unary::Complement => "~",
    }
}

/// Something that is still to be written.
enum Piece<'a> {
    Text(&'a str),
    /// A node, in brackets unless it binds at least this tightly.
    Node(NodeId, u8),
}

pub(super) struct Printer<'a> {
    pub ast: &'a Ast,
    pub texts: &'a Texts,
    /// The expression to write in place of a name.
    pub substitute: &'a dyn Fn(Symbol) -> Option<NodeId>,
    /// Whether to keep brackets that the user wrote and the operators do not need.
    pub keeps_brackets: bool,
}

impl<'a> Printer<'a> {
    /// A printer that gives equal trees equal texts.
    pub(super) fn normalising(ast: &'a Ast, texts: &'a Texts) -> Self {
        Self { ast, texts, substitute: &|_| None, keeps_brackets: false }
    }

    /// The text of a node, in brackets if its precedence is below `least_power`. It stops soon after `limit` bytes.
    pub(super) fn print(&self, root: NodeId, least_power: u8, limit: usize) -> String {
        let mut text = String::new();
        let mut pending = vec![Piece::Node(root, least_power)];
        while text.len() <= limit
            && let Some(piece) = pending.pop()
        {
            match piece {
                Piece::Text(piece) => {
                    // Two signs in a row would read as `--` or `++`.
                    if ['-', '+'].iter().any(|&sign| text.ends_with(sign) && piece.starts_with(sign)) {
                        text.push(' ');
                    }
                    text.push_str(piece);
                }
                Piece::Node(written, least_power) => {
                    let id = self.substituted(written);
                    let kept = self.keeps_brackets && self.ast[written].bracketed && written != root;
                    let start = pending.len();
                    if kept || self.power(id) < least_power {
                        pending.push(Piece::Text("("));
                        self.split(id, &mut pending);
                        pending.push(Piece::Text(")"));
                    } else {
                        self.split(id, &mut pending);
                    }
                    pending[start..].reverse();
                }
            }
        }
        text
    }

    fn substituted(&self, mut id: NodeId) -> NodeId {
        while let Some(definition) = self.ast[id].kind.symbol().and_then(self.substitute) {
            id = definition;
        }
        id
    }

    fn power(&self, id: NodeId) -> u8 {
        match self.ast[id].kind {
            Kind::Select(..) => power::SELECT,
            Kind::Binary(op, ..) => op.power(),
            Kind::Unary(..) | Kind::Cast(..) => power::PREFIX,
            Kind::Access(_, Access::Target | Access::Address | Access::Cast, _) => power::PREFIX,
            // The builder's names can be any text.
            Kind::Name(symbol) if self.ast.symbols[symbol].contains([' ', '<', '>', '=', '&', '|', '?']) => 0,
            _ => power::POSTFIX,
        }
    }

    /// Adds the node's own text and its operands, from the left.
    fn split(&self, id: NodeId, pieces: &mut Vec<Piece<'a>>) {
        use Piece::{Node, Text};
        match self.ast[id].kind {
            Kind::Literal(_) => pieces.push(Text(self.texts.get(self.ast[id].span))),
            Kind::Name(symbol) | Kind::Access(symbol, ..) => pieces.push(Text(&self.ast.symbols[symbol])),
            Kind::Unary(op, a) => pieces.extend([Text(unary_symbol(op)), Node(a, power::PREFIX)]),
            Kind::Cast(ty, a) => {
                pieces.extend([Text("("), Text(&self.ast.symbols[ty]), Text(")"), Node(a, power::PREFIX)]);
            }
            Kind::Binary(op, a, b) => {
                let chains_left = !op.groups_right() && !op.is_ordering();
                let (left, right) = (op.power() + u8::from(!chains_left), op.power() + u8::from(!op.groups_right()));
                pieces.extend([Node(a, left), Text(" "), Text(binary_symbol(op)), Text(" "), Node(b, right)]);
            }
            Kind::Select(selector, a, b) => {
                let inner = power::SELECT + 1;
                pieces.extend([
                    Node(selector, inner),
                    Text(" ? "),
                    Node(a, inner),
                    Text(" : "),
                    Node(b, power::SELECT),
                ]);
            }
            Kind::Call(function, a, b) => {
                pieces.extend([Text(builtins::function_name(function)), Text("("), Node(a, 0)]);
                pieces.extend(b.into_iter().flat_map(|b| [Text(", "), Node(b, 0)]));
                pieces.push(Text(")"));
            }
        }
    }
}
