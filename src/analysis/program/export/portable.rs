//! Rewrites a model into the part of Lustre that JKind and Kind 2 both accept, with the same behaviour.

use hashbrown::HashMap;

use crate::ir::program::{Check, Equation, Kind, Machine, Model, Purpose, Tree, is_keyword};
use crate::ir::{ArithOp, Connective, Number, Relation, Type, VarId};

/// Whether JKind, or some release of Kind 2, reserves the word.
pub(super) fn is_reserved(word: &str) -> bool {
    const KIND_2: &str = "activate any assume assumption_vars at automaton check choose con cond contract current \
        datatype default elsif end ensure every exists fby fi forall frame from guarantee history import \
        imported in include initial int8 int16 int32 int64 invariant last lsh map match merge mode noc opaque \
        otherwise param provided reachable require restart resume rsh set sint state subtype transparent uint uint8 \
        uint16 uint32 uint64 unless until weakly when with within";
    is_keyword(word) || KIND_2.split(' ').any(|reserved| reserved == word)
}

/// The same behaviour, without the operations that either tool refuses.
pub(super) fn portable(model: &Model) -> Model {
    let mut rewriter =
        Rewriter { model: model.clone(), floors: HashMap::new(), equations: Vec::new(), assertions: Vec::new() };
    let trees: Vec<Tree> = model.trees().map(|tree| rewriter.tree(tree)).collect();
    let Rewriter { mut model, equations, assertions, .. } = rewriter;
    for (old, new) in model.trees_mut().zip(trees) {
        *old = new;
    }
    model.equations.extend(equations);
    model.assertions.extend(assertions);
    model
}

struct Rewriter {
    /// It gains the new variables at once, and their equations and assertions at the end.
    model: Model,
    /// The input that stands for each `floor`, by the operators of its operand.
    floors: HashMap<String, VarId>,
    equations: Vec<Equation>,
    assertions: Vec<Check>,
}

impl Rewriter {
    fn tree(&mut self, tree: &Tree) -> Tree {
        let mut stack: Vec<Tree> = Vec::new();
        for node in tree.nodes() {
            let operands = stack.split_off(stack.len() - node.kind.arity());
            let part = Tree::new(node.kind.clone(), node.ty.clone(), node.line, operands);
            stack.push(match node.kind {
                Kind::Div | Kind::Mod | Kind::Arith(ArithOp::Div) => self.division(part),
                Kind::Floor => self.floor(&part),
                _ => part,
            });
        }
        stack.swap_remove(0)
    }

    /// JKind refuses a constant divisor that is zero, even where it is not reached, or that is a negative integer.
    fn division(&mut self, division: Tree) -> Tree {
        let at = division.root() - 1;
        let top = division.top();
        let leaf = |kind| Tree::leaf(kind, top.ty.clone(), top.line);
        match Machine::fold(&division.copy(at)) {
            Some((Number::Int(0) | Number::Float(0.0), _)) => {
                let target = self.model.declare("divisor".to_owned(), top.ty.clone(), None, Purpose::Local);
                self.equations.push(Equation { target, tree: division.copy(at), clock: None });
                division.replacing(at, &leaf(Kind::Read(target)))
            }
            // The divisor's sign turns a Euclidean quotient round, and leaves the remainder as it is.
            Some((Number::Int(divisor @ ..0), _)) => {
                let mut tree = division.replacing(at, &leaf(Kind::Literal(Number::Int(divisor.saturating_neg()))));
                if top.kind == Kind::Div {
                    tree.push(Kind::Neg, Type::Integer, top.line);
                }
                tree
            }
            _ => division,
        }
    }

    /// The two tools spell `floor` differently. So `floor(x)` becomes an input `n` with the assertion
    /// `n <= x and x < n + 1`.
    fn floor(&mut self, floor: &Tree) -> Tree {
        let operand = floor.copy(floor.root() - 1);
        let line = floor.top().line;
        if let Some((value, _)) = Machine::fold(floor) {
            return Tree::leaf(Kind::Literal(value), Type::Integer, line);
        }
        // Only the operators say what the value is: lines do not, and names may repeat.
        let key = format!("{:?}", operand.nodes().iter().map(|node| &node.kind).collect::<Vec<_>>());
        let read = |id| Tree::leaf(Kind::Read(id), Type::Integer, line);
        if let Some(input) = self.floors.get(&key) {
            return read(*input);
        }
        let name = format!("floor_{}", self.floors.len() + 1);
        let input = self.model.declare(name.clone(), Type::Integer, None, Purpose::Input);
        self.floors.insert(key, input);
        let low = Tree::new(Kind::Real, Type::F64, line, [read(input)]);
        let one = Tree::leaf(Kind::Literal(Number::Float(1.0)), Type::F64, line);
        let high = Tree::new(Kind::Arith(ArithOp::Add), Type::F64, line, [low.clone(), one]);
        let bounds = [
            Tree::new(Kind::Compare(Relation::LessOrEqual), Type::Bool, line, [low, operand.clone()]),
            Tree::new(Kind::Compare(Relation::Less), Type::Bool, line, [operand, high]),
        ];
        let tree = Tree::new(Kind::Connect(Connective::EagerAnd), Type::Bool, line, bounds);
        self.assertions.push(Check { name, line, tree, is_in_subnode: false });
        read(input)
    }
}
