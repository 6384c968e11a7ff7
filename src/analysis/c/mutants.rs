//! The mutants of a C decision, as texts and as terms over the decision's own variables.

use hashbrown::HashMap;

use super::function::Function;
use super::site::DecisionSite;
use crate::frontend::c::ast::Expr;
use crate::frontend::expr::{Edit, FaultClass, Mutants};
use crate::ir::{
    ArithOp, Connective, Logic, LogicId, Number, OccurrenceId, Op, Relation, Sort, TermId, Terms, Typer, VarId,
};
use crate::procedure::prove::{Comparison, Leaf};

/// Each with whether it holds when the left side is less, equal and greater.
const RELATIONS: [(Relation, &str, [bool; 3]); 6] = [
    (Relation::Less, "<", [true, false, false]),
    (Relation::LessOrEqual, "<=", [true, true, false]),
    (Relation::Greater, ">", [false, false, true]),
    (Relation::GreaterOrEqual, ">=", [false, true, true]),
    (Relation::Equal, "==", [false, true, false]),
    (Relation::NotEqual, "!=", [true, false, true]),
];

/// A part of a decision. Its text needs brackets as an operand if it has an operator at its top.
#[derive(Clone)]
struct Piece {
    term: TermId,
    text: String,
    /// Empty for one that binds more tightly than `&&`.
    top: Option<&'static str>,
}

struct Maker<'a> {
    function: &'a Function,
    decision: &'a DecisionSite,
    typer: Typer,
    /// For each node of the decision as it is written.
    pieces: Vec<Piece>,
}

pub(super) fn of(function: &Function, decision: &DecisionSite, classes: &[FaultClass]) -> Mutants {
    let (data, site) = (&*decision.decision.0, &function.sites()[decision.site]);
    let mut maker = Maker { function, decision, typer: Typer::new(data.semantics), pieces: Vec::new() };
    let mut leaves = site.leaves.iter();
    let leaf_at: Vec<Option<&Leaf>> = data
        .logic
        .iter()
        .map(|it| matches!(it, Logic::Leaf(_) | Logic::Constant(_)).then(|| leaves.next()).flatten())
        .collect();
    for (node, leaf) in data.logic.iter().zip(&leaf_at) {
        let piece = match (*node, leaf) {
            (Logic::Leaf(at), _) => {
                let occurrence = &data.occurrences[at.index()];
                let term = maker.copy(&data.terms, occurrence.term, Some).expect("the variables are its own");
                let exposed = leaf.map(|it| function.0.unit.text.exposed(it.range)).unwrap_or_default();
                let has_operator = has_operator(&occurrence.text) || has_operator(&exposed);
                let top = if leaf.is_some_and(|it| is_loose(function, it)) { "," } else { "" };
                Piece { term, text: occurrence.text.clone(), top: has_operator.then_some(top) }
            }
            (Logic::Constant(value), _) => maker.constant(value),
            (node, _) => maker.combine(node, None),
        };
        maker.pieces.push(piece);
    }
    let (original, mut edits) = (maker.pieces[data.logic.len() - 1].text.clone(), Vec::<Edit>::new());
    // What an operand in the middle does would change the values of those after it.
    let has_effects_inside = site.leaves.iter().rev().skip(1).rev().skip(1).any(|leaf| leaf.has_effects);
    for &class in classes.iter().filter(|_| !has_effects_inside) {
        for (at, leaf) in leaf_at.iter().enumerate() {
            let occurrence: Option<OccurrenceId> = if let Logic::Leaf(id) = data.logic[at] { Some(id) } else { None };
            for (at, piece) in maker.changes(class, at, leaf.filter(|_| occurrence.is_some())) {
                let Piece { term, text, .. } = maker.replace(at, piece);
                let is_new = edits.iter().rev().take_while(|it| it.class == class).all(|it| it.text != text);
                edits.extend((is_new && text != original).then_some(Edit { class, text, occurrence, term }));
            }
        }
    }
    Mutants { terms: maker.typer.finish(), edits, original }
}

/// Whether the operand's operator binds less tightly than `||`.
fn is_loose(function: &Function, leaf: &Leaf) -> bool {
    let expr = &function.0.definition.body.node(function.syntax(leaf.formula).expr).expr;
    matches!(expr, Expr::Assign(..) | Expr::Comma(..) | Expr::Conditional(..))
}

fn has_operator(text: &str) -> bool {
    text.replace("->", "").contains(|c| " <>=&|^+-*/%?,".contains(c))
}

impl Maker<'_> {
    /// There is none if the term reads a variable that `variable` has no number for.
    fn copy(&mut self, terms: &Terms, root: TermId, variable: impl Fn(VarId) -> Option<VarId>) -> Option<TermId> {
        let mut copies = HashMap::new();
        for id in terms.cone([root]) {
            let op = match terms[id].op {
                Op::Var(id) => Op::Var(variable(id)?),
                op => op.map(|operand| copies[&operand]),
            };
            copies.insert(id, self.typer.intern(op, terms[id].sort));
        }
        Some(copies[&root])
    }

    fn constant(&mut self, value: bool) -> Piece {
        let term = self.typer.literal(Number::Int(value.into()), Sort::Bool);
        Piece { term, text: u8::from(value).to_string(), top: None }
    }

    fn negated(&mut self, piece: &Piece) -> Piece {
        let text = if piece.top.is_some() { format!("!({})", piece.text) } else { format!("!{}", piece.text) };
        Piece { term: self.typer.not(piece.term), text, top: None }
    }

    fn joined(&mut self, connective: Connective, left: &Piece, right: &Piece) -> Piece {
        let operand = |piece: &Piece, is_left: bool| {
            let is_bare = piece.top.is_none_or(|top| top.is_empty() || (is_left && top == connective.symbol()));
            if is_bare { piece.text.clone() } else { format!("({})", piece.text) }
        };
        let text = format!("{} {} {}", operand(left, true), connective.symbol(), operand(right, false));
        Piece { term: self.typer.connect(connective, left.term, right.term), text, top: Some(connective.symbol()) }
    }

    /// An operator of the decision, with one of its operands replaced if that is given.
    fn combine(&mut self, node: Logic, changed: Option<&(usize, Piece)>) -> Piece {
        let of = |id: LogicId| {
            changed.filter(|(at, _)| *at == id.index()).map_or(&self.pieces[id.index()], |(_, it)| it).clone()
        };
        match node {
            Logic::Not(inner) => {
                let inner = of(inner);
                self.negated(&inner)
            }
            Logic::Connect(connective, left, right) => {
                let (left, right) = (of(left), of(right));
                self.joined(connective, &left, &right)
            }
            _ => unreachable!("only `!`, `&&` and `||` join conditions"),
        }
    }

    fn parent(&self, at: usize) -> Option<usize> {
        self.decision.decision.0.logic.iter().position(|node| match *node {
            Logic::Not(inner) => inner.index() == at,
            Logic::Connect(_, left, right) => left.index() == at || right.index() == at,
            _ => false,
        })
    }

    fn replace(&mut self, at: usize, piece: Piece) -> Piece {
        let mut changed = (at, piece);
        while let Some(parent) = self.parent(changed.0) {
            changed = (parent, self.combine(self.decision.decision.0.logic[parent], Some(&changed)));
        }
        changed.1
    }

    /// Each a node, and what takes its place.
    fn changes(&mut self, class: FaultClass, at: usize, leaf: Option<&Leaf>) -> Vec<(usize, Piece)> {
        let (logic, own) = (&self.decision.decision.0.logic, self.pieces[at].clone());
        // To leave out an operand that has effects is more than a change to the decision.
        let can_go = leaf.is_some_and(|leaf| !leaf.has_effects);
        let pieces = match (class, logic[at]) {
            (FaultClass::Logical, Logic::Connect(connective, left, right)) => {
                let other = if connective == Connective::And { Connective::Or } else { Connective::And };
                vec![self.joined(other, &self.pieces[left.index()].clone(), &self.pieces[right.index()].clone())]
            }
            (FaultClass::Negation, Logic::Not(inner)) => vec![self.pieces[inner.index()].clone()],
            (FaultClass::Negation, _) if self.parent(at).is_none_or(|it| !matches!(logic[it], Logic::Not(_))) => {
                vec![self.negated(&own)]
            }
            (FaultClass::Stuck, _) if can_go => vec![self.constant(true), self.constant(false)],
            (FaultClass::Dropped, _) if can_go => {
                let above = std::iter::successors(Some((at, at)), |(_, at)| Some((*at, self.parent(*at)?))).skip(1);
                let sibling = |(child, parent): (usize, usize)| match logic[parent] {
                    Logic::Connect(_, left, right) => Some((parent, if left.index() == child { right } else { left })),
                    _ => None,
                };
                return above
                    .filter_map(sibling)
                    .take(1)
                    .map(|(parent, it)| (parent, self.pieces[it.index()].clone()))
                    .collect();
            }
            (FaultClass::Relational | FaultClass::RelationalCore | FaultClass::OffByOne, _) => {
                leaf.and_then(|leaf| self.comparisons(class, own.term, leaf)).unwrap_or_default()
            }
            _ => Vec::new(),
        };
        pieces.into_iter().map(|piece| (at, piece)).collect()
    }

    fn comparisons(&mut self, class: FaultClass, own: TermId, leaf: &Leaf) -> Option<Vec<Piece>> {
        let (Comparison { relation, sides }, decision) = (leaf.comparison?, self.decision);
        let (terms, text) = (&self.function.execution().terms, &self.function.0.unit.text);
        let variable = |id| decision.variables.iter().position(|each| *each == id).map(VarId::new);
        let (left, right) = (self.copy(terms, sides[0].0, variable)?, self.copy(terms, sides[1].0, variable)?);
        let [left_text, right_text] = sides.map(|(_, range)| {
            let (spelt, is_bracketed) =
                (text.spelling(range), text.word(range.first - 1) == "(" && text.word(range.last + 1) == ")");
            let is_compound = spelt.contains(|c: char| !c.is_alphanumeric() && c != '_');
            if is_bracketed && (is_compound || has_operator(&text.exposed(range))) {
                format!("({spelt})")
            } else {
                spelt
            }
        });
        let (_, symbol, holds) = RELATIONS.into_iter().find(|(each, ..)| *each == relation)?;
        let mut pieces = Vec::new();
        let mut compared = |it: &mut Self, relation, right, text| {
            pieces.push(Piece { term: it.typer.compare(relation, left, right), text, top: Some("") });
        };
        let is_wanted = |other: [bool; 3]| match (0..3).filter(|at| other[*at] != holds[*at]).count() {
            differences if class == FaultClass::RelationalCore => differences == 1,
            differences => differences > 0 && class == FaultClass::Relational,
        };
        for (other, symbol, _) in RELATIONS.into_iter().filter(|(.., holds)| is_wanted(*holds)) {
            compared(self, other, right, format!("{left_text} {symbol} {right_text}"));
        }
        let is_additive =
            ![&right_text, &text.exposed(sides[1].1)].iter().any(|it| it.replace("->", "").contains(['<', '>']));
        for (op, sign) in
            [(ArithOp::Add, '+'), (ArithOp::Sub, '-')].into_iter().filter(|_| class == FaultClass::OffByOne)
        {
            let one = self.typer.literal(Number::Int(1), self.function.0.unit.target.int());
            self.typer.remark = None;
            let moved = self.typer.arith(op, right, one).ok().filter(|_| self.typer.remark.is_none())?;
            let right_text = if is_additive { right_text.clone() } else { format!("({right_text})") };
            compared(self, relation, moved, format!("{left_text} {symbol} {right_text} {sign} 1"));
        }
        // The operands are still evaluated.
        let guards = std::iter::successors(Some(own), |term| {
            if let Op::Guarded(_, inner) = self.typer.terms()[*term].op { Some(inner) } else { None }
        });
        let guards: Vec<TermId> = guards
            .filter_map(|term| if let Op::Guarded(guard, _) = self.typer.terms()[term].op { Some(guard) } else { None })
            .collect();
        for piece in &mut pieces {
            piece.term = guards.iter().rev().fold(piece.term, |term, guard| self.typer.guarded(*guard, term));
        }
        let constants = [true, false].into_iter().filter(|value| is_wanted([*value; 3]) && !leaf.has_effects);
        pieces.extend(constants.map(|value| self.constant(value)));
        Some(pieces)
    }
}
