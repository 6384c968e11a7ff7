//! Describes a C decision to the generator of mutants, as a tree of *sites*: the nodes at which a fault can be made.
//!
//! An operator inside a condition gets sites for its operands only if applying it to their values gives just the term
//! that symbolic execution found for it. Anything else, such as a call or arithmetic on pointers, is one site that no
//! fault enters. So a mutant's term differs from the decision's only by its edit.

use hashbrown::HashMap;

use super::accesses::Accesses;
use super::operation::{self, Operation, Precedence};
use crate::analysis::c::function::Function;
use crate::analysis::c::site::DecisionSite;
use crate::frontend::c::ast::{Body, Expr, ExprId, Unit};
use crate::frontend::c::target::Fusing;
use crate::frontend::c::text::Range;
use crate::frontend::c::types::{Kind, Ty};
use crate::ir::mutation::{Numeral, Operator, Position, SiteId, SiteTree};
use crate::ir::{Connective, Logic, LogicId, Sort, TermId, Terms, Type, Typer};
use crate::procedure::prove::{Comparison, Leaf};

/// How far below a condition faults are sought. It also bounds the recursion.
const DEEPEST: usize = 24;

/// A decision's tree of sites, with the C that stands at each.
pub(super) struct View<'f> {
    pub unit: &'f Unit,
    pub body: &'f Body,
    /// The decision in that.
    pub root: ExprId,
    pub decision: &'f DecisionSite,
    /// The arena of the whole function, which the terms of `parts` lie in.
    pub terms: &'f Terms,
    pub sites: SiteTree,
    /// What stands under the decision's `&&`, `||` and `!`, from the left.
    pub leaves: Vec<LeafView>,
    /// The node of the decision's Boolean tree at each site that is not inside a condition.
    pub logic: HashMap<SiteId, Logic>,
    /// The expression at each site that is a condition or lies inside one.
    pub parts: HashMap<SiteId, Part>,
    /// A number for the text of each variable.
    names: HashMap<String, usize>,
    /// An arena in which operators are applied only to check their results.
    scratch: Typer,
}

/// What it takes to evaluate one condition or constant operand.
pub(super) struct LeafView {
    pub has_effects: bool,
    /// Whether a mutant may evaluate it, or a variable in it, once more or once less.
    pub is_repeatable: bool,
    pub accesses: Accesses,
}

/// A condition, or an expression inside one.
pub(super) struct Part {
    /// Its position in `View::leaves`.
    pub leaf: usize,
    pub expr: ExprId,
    pub range: Range,
    pub precedence: Precedence,
    /// Its value, if it is a number that is modelled.
    pub term: Option<TermId>,
    pub form: Form,
}

/// What kind of expression a part is, which decides how it can be changed.
pub(super) enum Form {
    /// Its operands are sites too.
    Operation(Operation),
    Numeral(Numeral),
    /// An enumerator, with the name and the value of each other one of its enum.
    Enumerator(Vec<(String, i64)>),
    /// An object that is read through a pointer or with an index, and so is not safe to read everywhere.
    Indirect,
    Other,
}

/// The condition whose parts are being added.
#[derive(Clone, Copy)]
struct Condition<'f> {
    /// Its position in `View::leaves`.
    index: usize,
    leaf: &'f Leaf,
    /// The position of its parts.
    inside: Position,
}

impl<'f> View<'f> {
    pub(super) fn new(function: &'f Function, decision: &'f DecisionSite) -> Self {
        let unit = &*function.0.unit;
        let body = &function.0.definition.body;
        let leaves = &function.sites()[decision.site].leaves;
        let accesses: Vec<Accesses> = leaves.iter().map(|leaf| Accesses::new(unit, body, leaf.range)).collect();
        // Across an atomic read, no object need keep its value.
        let may_synchronise = accesses.iter().any(|it| it.may_synchronise);
        let leaf_view = |(leaf, accesses): (&Leaf, Accesses)| LeafView {
            has_effects: leaf.has_effects,
            is_repeatable: !(leaf.has_effects || accesses.is_unrepeatable || may_synchronise),
            accesses,
        };
        let mut view = Self {
            unit,
            body,
            root: function.root(&function.sites()[decision.site]),
            decision,
            terms: &function.execution().terms,
            sites: SiteTree::default(),
            leaves: leaves.iter().zip(accesses).map(leaf_view).collect(),
            logic: HashMap::new(),
            parts: HashMap::new(),
            names: HashMap::new(),
            scratch: Typer::new(unit.target.semantics),
        };
        view.add_boolean_tree(function, leaves);
        view
    }

    fn add_boolean_tree(&mut self, function: &Function, leaves: &'f [Leaf]) {
        let data = &*self.decision.decision.0;
        let mut next_leaf = 0;
        let mut pending = vec![(LogicId::new(data.logic.len() - 1), None)];
        while let Some((id, parent)) = pending.pop() {
            let node = data.logic[id.index()];
            let site = match node {
                Logic::Not(inner) => {
                    let site = self.sites.push(parent, Position::Logic, Operator::Not);
                    pending.push((inner, Some(site)));
                    site
                }
                Logic::Connect(connective, left, right) => {
                    let operator = Operator::Connect { connective, symbol: connective.symbol() };
                    let site = self.sites.push(parent, Position::Logic, operator);
                    pending.extend([(right, Some(site)), (left, Some(site))]);
                    site
                }
                Logic::Constant(_) => {
                    next_leaf += 1;
                    self.sites.push(parent, Position::Constant, Operator::Other)
                }
                Logic::Leaf(occurrence) => {
                    let site = self.sites.push(parent, Position::Condition(occurrence), Operator::Other);
                    let (index, inside) = (next_leaf, Position::Inside(occurrence));
                    next_leaf += 1;
                    let root = function.syntax(&leaves[index]).expr;
                    self.add_condition(site, root, Condition { index, leaf: &leaves[index], inside });
                    if self.leaves[index].is_repeatable {
                        self.sites[site].repeatable_as = Some(data.occurrences[occurrence.index()].term.index());
                    }
                    site
                }
                Logic::Select(..) => unreachable!("only `!`, `&&` and `||` join the conditions of C"),
            };
            self.logic.insert(site, node);
        }
    }

    /// Fills in the site of a condition, which is a comparison or a number that is tested against zero.
    fn add_condition(&mut self, site: SiteId, root: ExprId, condition: Condition<'f>) {
        let (Some(Comparison { relation, sides }), &Expr::Compare(_, left, right)) =
            (condition.leaf.comparison, &self.body.node(root).expr)
        else {
            return self.describe(site, root, condition, None, 0);
        };
        self.sites[site].operator = Operator::Compare { relation, is_ordered: true, bound: Some(1) };
        self.set_part(site, root, condition, None, Form::Operation(Operation::Compare(relation)));
        for ((side, sibling), (term, _)) in [(left, right), (right, left)].into_iter().zip(sides) {
            let operand = self.sites.push(Some(site), condition.inside, Operator::Other);
            // The comparison may have promoted its operand, and then no fault enters that.
            if self.value(side, condition) == Some(term) {
                self.describe(operand, side, condition, Some(sibling), 1);
            } else {
                self.set_part(operand, side, condition, Some(term), Form::Other);
            }
        }
    }

    /// Fills in the site of an expression, and adds those of its operands. `sibling` is the other operand of its
    /// parent.
    fn describe(&mut self, site: SiteId, id: ExprId, condition: Condition<'f>, sibling: Option<ExprId>, depth: usize) {
        let Some(term) = self.value(id, condition) else {
            return self.set_part(site, id, condition, None, Form::Other);
        };
        let (operator, form) = if self.is_constant(id, condition, term) {
            self.constant(id, condition, sibling)
        } else if let Some((operation, operands)) = self.operation(id, condition, term).filter(|_| depth < DEEPEST) {
            for &operand in &operands {
                let below = self.sites.push(Some(site), condition.inside, Operator::Other);
                self.describe(below, operand, condition, operands.iter().copied().find(|it| *it != operand), depth + 1);
            }
            let operator = match operation {
                Operation::Arith(op) => Operator::Arith(op),
                _ => Operator::Other,
            };
            (operator, Form::Operation(operation))
        } else {
            self.variable(id, condition).unwrap_or((Operator::Other, Form::Other))
        };
        self.sites[site].operator = operator;
        self.set_part(site, id, condition, Some(term), form);
    }

    fn set_part(&mut self, site: SiteId, id: ExprId, condition: Condition<'f>, term: Option<TermId>, form: Form) {
        let node = self.body.node(id);
        let precedence = precedence(&node.expr);
        self.parts.insert(site, Part { leaf: condition.index, expr: id, range: node.range, precedence, term, form });
    }

    /// The term of an expression, if it is a number whose sort alone tells how C converts it.
    fn value(&self, id: ExprId, condition: Condition<'f>) -> Option<TermId> {
        // clang promotes some short enums to an `int` that cannot hold them.
        if let Some(&Kind::Enum { int: own, promoted, .. }) = self.declared_type(id, condition).map(|ty| &ty.kind)
            && !promoted.includes(Sort::Int(own))
        {
            return None;
        }
        let range = self.body.node(id).range;
        // Where an expression is lowered to several with one range, the last to be evaluated is the whole.
        let &(_, term) = condition.leaf.values.iter().rfind(|(text, _)| *text == range)?;
        (!matches!(self.terms[term].sort, Sort::Pointer(_))).then_some(term)
    }

    fn declared_type(&self, id: ExprId, condition: Condition<'f>) -> Option<&Ty> {
        self.leaves[condition.index].accesses.types.get(&id)
    }

    /// The expression as an operator over its operands, if that gives its `term`.
    fn operation(&mut self, id: ExprId, condition: Condition<'f>, term: TermId) -> Option<(Operation, Vec<ExprId>)> {
        let target = self.unit.target;
        let (operation, operands) = match self.body.node(id).expr {
            // Another operator could make a product and a sum that the compiler fuses.
            Expr::Arith(..) if self.terms[term].sort.is_float() && target.fusing != Fusing::Never => return None,
            Expr::Arith(op, left, right) => (Operation::Arith(op), vec![left, right]),
            Expr::Compare(relation, left, right) => (Operation::Compare(relation), vec![left, right]),
            Expr::Minus(operand) => (Operation::Negate, vec![operand]),
            Expr::Complement(operand) => (Operation::Complement, vec![operand]),
            Expr::Cast(ref ty, operand) if matches!(ty.kind, Kind::Number(_)) => {
                (Operation::Cast(ty.sort(target)?, ty.declare("")), vec![operand])
            }
            _ => return None,
        };
        let mut values = Vec::new();
        for operand in &operands {
            let value = self.value(*operand, condition)?;
            values.push(operation::copy(&mut self.scratch, self.terms, value, Some)?);
        }
        let result = operation.term(&mut self.scratch, target, &values)?;
        let agrees = match self.terms[term].constant {
            Some(value) => self.scratch.terms()[result].constant == Some(value),
            None => operation::copy(&mut self.scratch, self.terms, term, Some)? == result,
        };
        agrees.then_some((operation, operands))
    }

    /// Whether a fault treats the expression as one constant: a literal with its sign, a `sizeof`, a `const` object
    /// with a known value, or a constant that a macro computes.
    fn is_constant(&self, id: ExprId, condition: Condition<'f>, term: TermId) -> bool {
        let is_in_macro = |operand: ExprId| self.unit.text.span(self.body.node(operand).range).is_expanded();
        self.terms[term].constant.is_some()
            && !self.body.node(id).assigns
            && match self.body.node(id).expr {
                Expr::Literal(..) | Expr::SizeOf(_) | Expr::SizeOfType(_) => true,
                Expr::Name(_) => self.declared_type(id, condition).is_some_and(|ty| ty.is_const),
                Expr::Minus(operand) if matches!(self.body.node(operand).expr, Expr::Literal(..)) => true,
                Expr::Minus(operand) | Expr::Complement(operand) | Expr::Cast(_, operand) => is_in_macro(operand),
                Expr::Arith(_, left, right) => is_in_macro(left) || is_in_macro(right),
                _ => false,
            }
    }

    /// Classifies a constant as a numeral, an enumerator or neither.
    fn constant(&self, id: ExprId, condition: Condition<'f>, sibling: Option<ExprId>) -> (Operator, Form) {
        let text = &self.unit.text;
        let node = self.body.node(id);
        let (literal, is_negative) = match node.expr {
            Expr::Minus(operand) => (self.body.node(operand), true),
            _ => (node, false),
        };
        let Expr::Literal(value, sort) = literal.expr else { return (Operator::Number, Form::Other) };
        let token = text.word(literal.range.first);
        if sort == Sort::Bool {
            return (Operator::Other, Form::Other);
        }
        let is_written_out = text.spelling(node.range).trim_start_matches(['-', ' ']) == token;
        if is_written_out && token.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            return (Operator::Number, Form::Numeral(Numeral::new(token, value, sort, is_negative)));
        }
        // An enumerator is an `int`, so only the type of what it meets tells its enum.
        if let Some(Kind::Enum { enumerators: listed, .. }) =
            sibling.and_then(|it| self.declared_type(it, condition)).map(|it| &it.kind)
            && let Some((_, own)) = listed.variants().find(|(name, _)| *name == token && !is_negative)
        {
            let is_hidden = |name: &str| self.body.locals.iter().any(|local| self.unit.name(*local) == name);
            let others = listed.variants().filter(|(name, value)| *value != own && !is_hidden(name));
            let others: Vec<_> = others.map(|(name, value)| (name.to_owned(), value)).collect();
            return (Operator::Variant { others: others.len() }, Form::Enumerator(others));
        }
        (Operator::Number, Form::Other)
    }

    /// The expression as an object that a fault may swap for another, if it is one.
    fn variable(&mut self, id: ExprId, condition: Condition<'f>) -> Option<(Operator, Form)> {
        let node = self.body.node(id);
        let is_object = matches!(node.expr, Expr::Name(_) | Expr::Member(..) | Expr::Index(..) | Expr::Deref(_));
        if !is_object || !self.leaves[condition.index].is_repeatable {
            return None;
        }
        let ty = match &self.declared_type(id, condition)?.kind {
            Kind::Number(sort) => sort.to_type(),
            Kind::Enum { enumerators: listed, .. } => Type::Enum(listed.clone()),
            _ => return None,
        };
        let mut whole = id;
        while let Expr::Member(outer, _) = self.body.node(whole).expr {
            whole = outer;
        }
        let form = if matches!(self.body.node(whole).expr, Expr::Name(_)) { Form::Other } else { Form::Indirect };
        let next = self.names.len();
        let name = *self.names.entry(self.unit.text.expanded(node.range)).or_insert(next);
        Some((Operator::Variable { name, ty, is_repeatable: true }, form))
    }
}

fn precedence(expr: &Expr) -> Precedence {
    match *expr {
        Expr::Assign(..) | Expr::Comma(..) | Expr::Conditional(..) => Precedence::Loose,
        Expr::Logical(Connective::Or, ..) => Precedence::Or,
        Expr::Logical(..) => Precedence::And,
        Expr::Arith(op, ..) => Operation::Arith(op).precedence(),
        Expr::Compare(relation, ..) => Operation::Compare(relation).precedence(),
        Expr::Literal(..) | Expr::Name(_) | Expr::Member(..) | Expr::Index(..) | Expr::Call(..) => Precedence::Primary,
        _ => Precedence::Prefix,
    }
}
