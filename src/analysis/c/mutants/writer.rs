//! Applies an edit to a C decision, and builds the mutant's text, term and syntax tree together, from the changed site
//! upwards.
//!
//! An edit is passed over if the values that are known for the decision's parts would not be the mutant's. That is so
//! if it would leave out or repeat an operand that has effects, or read through a pointer before the test of that
//! pointer.
//!
//! A *site* is a node of the decision's syntax tree. The `View` has that tree, with the text and the term of each node.

use hashbrown::HashMap;

use super::operation::{self, Operation, Precedence};
use super::view::{Form, LeafView, View};
use crate::frontend::c::ast::{Expr, ExprId, Node};
use crate::frontend::c::parse::read_literal;
use crate::ir::mutation::{Change, Edit, FaultClass, Position, SiteId, ValueChange};
use crate::ir::{ArithOp, Connective, Logic, Number, Op, Sort, TermId, Terms, Typer, VarId};

/// What becomes of a condition with a read that may be invalid in a way that is not modelled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reads {
    AsWritten,
    /// It is undefined in each test in which the decision itself would skip it.
    Guarded,
}

/// A C expression, with its meaning.
#[derive(Clone)]
pub(super) struct Fragment {
    pub text: String,
    precedence: Precedence,
    pub term: TermId,
    /// One of the writer's nodes.
    pub node: ExprId,
}

impl Fragment {
    fn bracketed_if(self, is_needed: bool) -> Self {
        if is_needed {
            Self { text: format!("({})", self.text), precedence: Precedence::Primary, ..self }
        } else {
            self
        }
    }
}

pub(super) struct Writer<'v> {
    view: &'v View<'v>,
    typer: Typer,
    /// The mutants' syntax trees. Their nodes are numbered after those of the function.
    nodes: Vec<Node>,
    /// The truth value at each site of the unchanged Boolean tree.
    formulas: HashMap<SiteId, Fragment>,
}

impl<'v> Writer<'v> {
    pub(super) fn new(view: &'v View<'v>, reads: Reads) -> Self {
        let mut writer =
            Self { view, typer: Typer::new(view.unit.target.semantics), nodes: Vec::new(), formulas: HashMap::new() };
        for site in view.sites.postorder() {
            let formula = match view.logic.get(&site) {
                None => continue,
                Some(&Logic::Constant(value)) => writer.truth(value),
                Some(Logic::Leaf(occurrence)) => writer.written_condition(site, occurrence.index(), reads),
                Some(_) => writer.combine(site, writer.operand_formulas(site)),
            };
            writer.formulas.insert(site, formula);
        }
        writer
    }

    /// The decision, spaced as its mutants are.
    pub(super) fn original(&self) -> &str {
        &self.formulas[&self.view.sites.root()].text
    }

    /// The arenas of all the mutants' terms and nodes.
    pub(super) fn finish(mut self) -> (Terms, Vec<Node>) {
        (self.typer.finish(), self.nodes)
    }

    fn push(&mut self, node: Node) -> ExprId {
        self.nodes.push(node);
        ExprId::new(self.view.body.nodes.len() + self.nodes.len() - 1)
    }

    /// A copy of a node of the function. The node itself may be the decision, whose place a mutant takes.
    fn copy(&mut self, id: ExprId) -> ExprId {
        self.push(self.view.body.node(id).clone())
    }

    /// A new node, which has the place of the decision and the effects of its operands.
    fn node(&mut self, expr: Expr, operands: &[ExprId]) -> ExprId {
        let operands = || operands.iter().map(|id| &self.nodes[id.index() - self.view.body.nodes.len()]);
        self.push(Node {
            expr,
            range: self.view.body.node(self.view.root).range,
            calls: operands().any(|it| it.calls),
            assigns: operands().any(|it| it.assigns),
            has_statements: operands().any(|it| it.has_statements),
        })
    }

    fn constant(&mut self, text: String, value: Number, sort: Sort) -> Fragment {
        let (term, node) = (self.typer.literal(value, sort), self.node(Expr::Literal(value, sort), &[]));
        Fragment { text, precedence: Precedence::Primary, term, node }
    }

    /// The whole mutant, or `None` if the edit is passed over.
    pub(super) fn apply(&mut self, class: FaultClass, Edit { mut site, change }: Edit) -> Option<Fragment> {
        let sites = &self.view.sites;
        let changes_number = match change {
            Change::Relation(_) | Change::Arith(_) | Change::Value(_) | Change::Variant(_) | Change::Variable(_) => {
                true
            }
            Change::Regroup(_) => sites[site].position != Position::Logic,
            _ => false,
        };
        let mut fragment = match change {
            Change::Value(change) if class == FaultClass::OffByOne => self.moved_bound(site, change)?,
            _ if changes_number => self.changed_number(site, change)?,
            _ => self.changed_formula(site, change)?,
        };
        if changes_number {
            while let (Position::Inside(_), Some((parent, slot))) = (sites[site].position, sites.slot(site)) {
                let mut operands = self.operand_numbers(parent)?;
                let keeps_brackets = self.is_bracketed(site) && fragment.precedence < Precedence::Prefix;
                operands[slot] = fragment.bracketed_if(keeps_brackets && class != FaultClass::OffByOne);
                fragment = self.operate(self.operation(parent)?, operands)?;
                site = parent;
            }
            fragment.term = self.as_condition(site, fragment.term);
        }
        while let Some((parent, slot)) = sites.slot(site) {
            let mut operands = self.operand_formulas(parent);
            operands[slot] = fragment;
            fragment = self.combine(parent, operands);
            site = parent;
        }
        Some(fragment)
    }
}

/// The Boolean tree.
impl<'v> Writer<'v> {
    /// The truth value that takes the place of a site.
    fn changed_formula(&mut self, site: SiteId, change: Change) -> Option<Fragment> {
        let below = &self.view.sites[site].operands;
        Some(match change {
            Change::Truth(value) if !self.leaf_under(site)?.1.has_effects => self.truth(value),
            Change::KeepOperand(slot) if !self.leaf_under(below[1 - slot])?.1.has_effects => {
                self.formulas[&below[slot]].clone()
            }
            Change::Connective(connective) => {
                let [left, right] = [below[0], below[1]].map(|operand| self.formulas[&operand].clone());
                self.connect(connective, left, right)
            }
            Change::AddNot => self.not(self.formulas[&site].clone()),
            Change::RemoveNot => self.formulas[&below[0]].clone(),
            Change::NarrowNot => {
                let mut operands = self.operand_formulas(below[0]);
                operands[0] = self.not(operands[0].clone());
                self.combine(below[0], operands)
            }
            Change::Join { connective, other, is_negated } => {
                // The other conditions have the values from after the first operand's effects, and before the last
                // one's.
                let (index, leaf) = self.leaf_under(site)?;
                if leaf.has_effects && index > 0 {
                    return None;
                }
                let other = self.formulas[&other].clone();
                let other = if is_negated { self.not(other) } else { other };
                let joined = self.connect(connective, self.formulas[&site].clone(), other);
                joined.bracketed_if(true)
            }
            Change::Regroup(slot) => {
                let mut lower = self.operand_formulas(site);
                let mut upper = self.operand_formulas(below[slot]);
                lower[slot] = upper[1 - slot].clone();
                upper[1 - slot] = self.combine(site, lower);
                self.combine(below[slot], upper)
            }
            _ => return None,
        })
    }

    /// The condition that a site is, apart from any `!`, with its position among the leaves.
    fn leaf_under(&self, mut site: SiteId) -> Option<(usize, &'v LeafView)> {
        while let Some(Logic::Not(_)) = self.view.logic.get(&site) {
            site = self.view.sites[site].operands[0];
        }
        let index = self.view.parts.get(&site)?.leaf;
        Some((index, &self.view.leaves[index]))
    }

    /// A condition as the decision has it, with its term copied into the mutants' arena.
    fn written_condition(&mut self, site: SiteId, occurrence: usize, reads: Reads) -> Fragment {
        let data = &*self.view.decision.decision.0;
        let part = &self.view.parts[&site];
        let occurrence = &data.occurrences[occurrence];
        let mut term = operation::copy(&mut self.typer, &data.terms, occurrence.term, Some).expect("all are numbered");
        if reads == Reads::Guarded && self.view.leaves[part.leaf].accesses.may_be_invalid {
            let is_reached = self.reach(site);
            term = self.typer.guarded(is_reached, term);
        }
        // Whatever looks compound gets brackets after a `!`, as does a macro that hides an operator.
        let is_compound = has_operator(&occurrence.text) || has_operator(&self.view.unit.text.exposed(part.range));
        let precedence = if is_compound { part.precedence.min(Precedence::Product) } else { Precedence::Primary };
        Fragment { text: occurrence.text.clone(), precedence, term, node: self.copy(part.expr) }
    }

    /// The term that is true when the decision evaluates the site. The formulas to its left must have been built.
    fn reach(&mut self, mut site: SiteId) -> TermId {
        let mut reach = self.typer.literal(Number::Int(1), Sort::Bool);
        while let Some((parent, slot)) = self.view.sites.slot(site) {
            if let (Logic::Connect(connective, ..), 1) = (self.view.logic[&parent], slot) {
                let left = self.formulas[&self.view.sites[parent].operands[0]].term;
                let goes_on = if connective == Connective::And { left } else { self.typer.not(left) };
                reach = self.typer.connect(Connective::And, goes_on, reach);
            }
            site = parent;
        }
        reach
    }

    fn operand_formulas(&self, site: SiteId) -> Vec<Fragment> {
        self.view.sites[site].operands.iter().map(|operand| self.formulas[operand].clone()).collect()
    }

    /// The `!`, `&&` or `||` of a site, over these operands.
    fn combine(&mut self, site: SiteId, mut operands: Vec<Fragment>) -> Fragment {
        let first = operands.remove(0);
        match self.view.logic[&site] {
            Logic::Connect(connective, ..) => self.connect(connective, first, operands.remove(0)),
            _ => self.not(first),
        }
    }

    fn truth(&mut self, value: bool) -> Fragment {
        self.constant(u8::from(value).to_string(), Number::Int(value.into()), Sort::Bool)
    }

    fn not(&mut self, operand: Fragment) -> Fragment {
        let needs_brackets = operand.precedence < Precedence::Prefix;
        let Fragment { text, term, node, .. } = operand.bracketed_if(needs_brackets);
        let node = self.node(Expr::Not(node), &[node]);
        Fragment { text: format!("!{text}"), precedence: Precedence::Prefix, term: self.typer.not(term), node }
    }

    /// An `&&` under an `||` gets brackets too, since compilers ask for them.
    fn connect(&mut self, connective: Connective, left: Fragment, right: Fragment) -> Fragment {
        let precedence = if connective == Connective::And { Precedence::And } else { Precedence::Or };
        let brackets_left = left.precedence <= Precedence::And && left.precedence != precedence;
        let brackets_right = right.precedence <= Precedence::And;
        let left = left.bracketed_if(brackets_left);
        let right = right.bracketed_if(brackets_right);
        let text = format!("{} {} {}", left.text, connective.symbol(), right.text);
        let node = self.node(Expr::Logical(connective, left.node, right.node), &[left.node, right.node]);
        Fragment { text, precedence, term: self.typer.connect(connective, left.term, right.term), node }
    }

    /// The truth of a number that replaces a condition. It is undefined wherever the condition's reads would fail.
    fn as_condition(&mut self, site: SiteId, number: TermId) -> TermId {
        let mut guards = Vec::new();
        let mut written = self.formulas[&site].term;
        while let Op::Guarded(guard, inner) = self.typer.terms()[written].op {
            guards.push(guard);
            written = inner;
        }
        let truth = self.typer.truth(number);
        guards.into_iter().rev().fold(truth, |term, guard| self.typer.guarded(guard, term))
    }
}

/// The numbers inside a condition.
impl<'v> Writer<'v> {
    /// The number that takes the place of a site.
    fn changed_number(&mut self, site: SiteId, change: Change) -> Option<Fragment> {
        let part = &self.view.parts[&site];
        match (change, &part.form) {
            (Change::Relation(relation), _) => {
                let operands = self.operand_numbers(site)?;
                self.operate(&Operation::Compare(relation), operands)
            }
            (Change::Arith(op), _) => {
                let operands = self.operand_numbers(site)?;
                self.operate(&Operation::Arith(op), operands)
            }
            (Change::Value(change), Form::Numeral(numeral)) => {
                let numeral = numeral.changed(change)?;
                let magnitude = self.literal(&numeral.token())?;
                if numeral.is_negative() { self.operate(&Operation::Negate, vec![magnitude]) } else { Some(magnitude) }
            }
            (Change::Value(ValueChange::Zero), _) => self.literal("0"),
            (Change::Value(change), _) => {
                let own = self.number(site)?;
                self.step(own, change)
            }
            (Change::Variant(index), Form::Enumerator(others)) => {
                let (name, value) = &others[index];
                let sort = self.view.terms[part.term?].sort;
                Some(self.constant(name.clone(), Number::Int((*value).into()), sort))
            }
            (Change::Variable(other), _) => {
                // A read through a pointer is known to be safe only where the decision makes it too.
                let source = &self.view.parts[&other];
                let is_safe = !matches!(source.form, Form::Indirect) || source.leaf == 0 || source.leaf == part.leaf;
                if is_safe { self.bare_number(other) } else { None }
            }
            (Change::Regroup(slot), _) => {
                let new_root = self.view.sites[site].operands[slot];
                let mut lower = self.operand_numbers(site)?;
                let mut upper = self.operand_numbers(new_root)?;
                lower[slot] = upper[1 - slot].clone();
                upper[1 - slot] = self.operate(self.operation(site)?, lower)?.bracketed_if(true);
                self.operate(self.operation(new_root)?, upper)
            }
            _ => None,
        }
    }

    /// The right side of a comparison with `+ 1` or `- 1` after it, provided that neither would overflow a constant.
    fn moved_bound(&mut self, site: SiteId, change: ValueChange) -> Option<Fragment> {
        let bound = self.number(site)?;
        let exposed = self.view.unit.text.exposed(self.view.parts[&site].range);
        let may_shift = [&bound.text, &exposed].iter().any(|text| text.replace("->", "").contains(['<', '>']));
        let bound = bound.bracketed_if(may_shift);
        let more = self.step(bound.clone(), ValueChange::Increment)?;
        let less = self.step(bound, ValueChange::Decrement)?;
        Some(if change == ValueChange::Increment { more } else { less })
    }

    /// `number + 1` or `number - 1`.
    fn step(&mut self, number: Fragment, change: ValueChange) -> Option<Fragment> {
        let op = match change {
            ValueChange::Increment => ArithOp::Add,
            ValueChange::Decrement => ArithOp::Sub,
            ValueChange::Zero | ValueChange::Negate => return None,
        };
        let one = self.literal("1")?;
        self.operate(&Operation::Arith(op), vec![number, one])
    }

    fn literal(&mut self, token: &str) -> Option<Fragment> {
        let (value, sort) = read_literal(token, self.view.unit.target)?;
        Some(self.constant(token.to_owned(), value, sort))
    }

    fn operation(&self, site: SiteId) -> Option<&'v Operation> {
        if let Form::Operation(operation) = &self.view.parts[&site].form { Some(operation) } else { None }
    }

    /// Applies an operator, and adds the brackets that its operands need.
    fn operate(&mut self, operation: &Operation, operands: Vec<Fragment>) -> Option<Fragment> {
        let terms: Vec<TermId> = operands.iter().map(|operand| operand.term).collect();
        let term = operation.term(&mut self.typer, self.view.unit.target, &terms)?;
        let nodes: Vec<ExprId> = operands.iter().map(|operand| operand.node).collect();
        let node = self.node(operation.expr(&nodes), &nodes);
        let (symbol, precedence) = (operation.symbol(), operation.precedence());
        let mut operands = operands.into_iter();
        let last = operands.next_back()?;
        // C's binary operators group to the left, and two signs in a row would read as `--`.
        let brackets_last = last.precedence <= precedence;
        let last = last.bracketed_if(brackets_last).text;
        let text = match operands.next() {
            Some(left) => {
                let brackets_left = left.precedence < precedence;
                format!("{} {symbol} {last}", left.bracketed_if(brackets_left).text)
            }
            None => symbol + &last,
        };
        Some(Fragment { text, precedence, term, node })
    }

    fn operand_numbers(&mut self, site: SiteId) -> Option<Vec<Fragment>> {
        self.view.sites[site].operands.iter().map(|operand| self.number(*operand)).collect()
    }

    /// An unchanged operand, in the brackets that it is written in unless it is a single word.
    fn number(&mut self, site: SiteId) -> Option<Fragment> {
        let number = self.bare_number(site)?;
        let is_word = number.text.chars().all(|c| c.is_alphanumeric() || c == '_');
        let hides_operator = has_operator(&self.view.unit.text.exposed(self.view.parts[&site].range));
        Some(number.bracketed_if(self.is_bracketed(site) && (!is_word || hides_operator)))
    }

    /// An unchanged operand without its brackets. There is none if it reads a variable that the decision's terms do
    /// not.
    fn bare_number(&mut self, site: SiteId) -> Option<Fragment> {
        let View { unit, decision, terms, parts, .. } = self.view;
        let part = &parts[&site];
        let renumber = |variable| decision.variables.iter().position(|each| *each == variable).map(VarId::new);
        let term = operation::copy(&mut self.typer, terms, part.term?, renumber)?;
        let brings_own_brackets = unit.text.exposed(part.range).is_empty();
        let precedence = if brings_own_brackets { Precedence::Primary } else { part.precedence };
        Some(Fragment { text: unit.text.spelling(part.range), precedence, term, node: self.copy(part.expr) })
    }

    fn is_bracketed(&self, site: SiteId) -> bool {
        let (text, range) = (&self.view.unit.text, self.view.parts[&site].range);
        text.word(range.first - 1) == "(" && text.word(range.last + 1) == ")"
    }
}

fn has_operator(text: &str) -> bool {
    text.replace("->", "").contains(|c| " <>=&|^+-*/%?,".contains(c))
}
