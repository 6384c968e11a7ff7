//! Prints a model's expression trees as Lustre text, with no more brackets than a reader needs.

use super::expr::zero;
use super::{Kind, Model, Tree};
use crate::ir::{ArithOp, Connective, Number, Relation, Type, VarId};

/// How tightly operators bind, from 0 for `if` up to `ATOM`. `not` and `pre` take an operand as tight as themselves.
const UNARY: u8 = 8;
const ATOM: u8 = 9;
const SUM: u8 = 6;

/// Whether Lustre reserves the word.
pub(crate) fn is_keyword(word: &str) -> bool {
    const KEYWORDS: &str = "and assert bool condact const div else enum false floor function if int let mod node not of \
                            or pre real returns struct subrange tel then true type var xor";
    word.len() <= 8 && KEYWORDS.split(' ').any(|keyword| keyword == word)
}

impl Kind {
    /// The spelling and the strength of a binary operator.
    pub(crate) fn infix(&self) -> Option<(&'static str, u8)> {
        Some(match self {
            Self::Arrow(_) => ("->", 1),
            Self::Connect(Connective::Implies) => ("=>", 2),
            Self::Connect(Connective::Or | Connective::EagerOr) => ("or", 3),
            Self::Connect(Connective::Xor) => ("xor", 3),
            Self::Connect(Connective::And | Connective::EagerAnd) => ("and", 4),
            Self::Connect(Connective::Iff) | Self::Compare(Relation::Equal) => ("=", 5),
            Self::Compare(Relation::NotEqual) => ("<>", 5),
            Self::Compare(Relation::Less) => ("<", 5),
            Self::Compare(Relation::LessOrEqual) => ("<=", 5),
            Self::Compare(Relation::Greater) => (">", 5),
            Self::Compare(Relation::GreaterOrEqual) => (">=", 5),
            Self::Arith(ArithOp::Add) => ("+", SUM),
            Self::Arith(ArithOp::Sub) => ("-", SUM),
            Self::Arith(ArithOp::Mul) => ("*", 7),
            Self::Arith(ArithOp::Div) => ("/", 7),
            Self::Div => ("div", 7),
            Self::Mod => ("mod", 7),
            _ => return None,
        })
    }
}

/// A literal. A real has a point and no exponent, which every dialect reads.
pub(crate) fn literal(value: Number, ty: &Type) -> String {
    match (value, ty) {
        (Number::Int(value), Type::Bool) => (value != 0).to_string(),
        (Number::Int(value), Type::Enum(listed)) => {
            let variant = listed.variants().find(|(_, each)| i128::from(*each) == value);
            variant.map_or_else(|| value.to_string(), |(name, _)| name.to_owned())
        }
        (Number::Int(value), _) => value.to_string(),
        (Number::Float(value), _) if value.fract() == 0.0 => format!("{value:.1}"),
        (Number::Float(value), _) => value.to_string(),
    }
}

/// What is still to be printed. The printer keeps a stack of these, since generated models nest deeply.
enum Piece {
    Text(&'static str),
    /// A node, in brackets unless it binds at least so tightly.
    Node(usize, u8),
}

impl Model {
    /// A subtree as reports show it.
    pub(crate) fn text(&self, tree: &Tree, at: usize) -> String {
        tree.print(at, false, &|id| self.variable(id).name())
    }
}

impl Tree {
    /// A subtree on one line. With `expand`, an opaque node, which the front end made up to stand for some text, is
    /// written as what it computes.
    pub(crate) fn print<'n>(&self, root: usize, expand: bool, name: &dyn Fn(VarId) -> &'n str) -> String {
        use Piece::{Node, Text};
        // Kind 2 reads `-a div b` as `-(a div b)`, so text that tools read brackets a minus sign under a product.
        let minus = if expand { SUM } else { UNARY };
        let mut text = String::new();
        let mut pending = vec![Node(root, 0)];
        while let Some(piece) = pending.pop() {
            let (at, least) = match piece {
                Text(piece) => {
                    text.push_str(piece);
                    continue;
                }
                Node(at, least) => (at, least),
            };
            let node = &self.nodes()[at];
            let operands = self.operands(at);
            let operand = |position: usize, least| Node(operands[position], least);
            let (word, strength, pieces) = match &node.kind {
                Kind::Literal(value) => {
                    let word = match value {
                        // Above 2^53, only the shortest digits are the decimal that the float stands for.
                        Number::Float(value) if expand && value.fract() == 0.0 => format!("{value}.0"),
                        _ => literal(*value, &node.ty),
                    };
                    let strength = if word.starts_with('-') { minus } else { ATOM };
                    (word, strength, vec![])
                }
                Kind::OutOfBounds => (literal(zero(&node.ty), &node.ty), ATOM, vec![]),
                Kind::Read(id) => (name(*id).to_owned(), if name(*id).contains(' ') { UNARY } else { ATOM }, vec![]),
                Kind::Opaque(_) if expand => (String::new(), ATOM, vec![operand(0, least)]),
                Kind::Opaque(label) => (label.to_string(), if label.contains(' ') { 0 } else { ATOM }, vec![]),
                Kind::Not => ("not ".to_owned(), UNARY, vec![operand(0, UNARY)]),
                // Two minus signs would start a comment.
                Kind::Neg => ("-".to_owned(), minus, vec![operand(0, ATOM)]),
                Kind::Real => ("real(".to_owned(), ATOM, vec![operand(0, 0), Text(")")]),
                Kind::Floor => ("floor(".to_owned(), ATOM, vec![operand(0, 0), Text(")")]),
                Kind::If => {
                    let arms = vec![operand(0, 1), Text(" then "), operand(1, 2), Text(" else "), operand(2, 0)];
                    ("if ".to_owned(), 0, arms)
                }
                kind => {
                    let (symbol, strength) = kind.infix().unwrap_or(("?", 0));
                    let same_on_left = self.nodes()[operands[0]].kind == *kind;
                    let (left, right) = match strength {
                        1 | 2 => (strength + 1, strength),
                        // `and` binds more tightly than `or` and `xor`, but a mix of them is bracketed for the reader.
                        3 => (if same_on_left { 3 } else { 5 }, 5),
                        // Dialects disagree on what `not a = b` means, so the `not` is bracketed.
                        5 if self.nodes()[operands[0]].kind == Kind::Not => (ATOM, 6),
                        5 => (6, 6),
                        _ => (strength, strength + 1),
                    };
                    let pieces = vec![operand(0, left), Text(" "), Text(symbol), Text(" "), operand(1, right)];
                    (String::new(), strength, pieces)
                }
            };
            if strength < least {
                text.push('(');
                pending.push(Text(")"));
            }
            text.push_str(&word);
            pending.extend(pieces.into_iter().rev());
        }
        text
    }
}
