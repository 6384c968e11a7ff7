//! Lowers a model to its transition function: one step, as hash-consed terms over the inputs and the state cells.
//!
//! Equal subexpressions become one term, and constants are folded, reals exactly. Lustre's Euclidean `div` and `mod`
//! and its `floor` are spelt in the truncating operations that terms have.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use hashbrown::HashMap;
use num_traits::Zero;

use super::expr::zero;
use super::real::{self, Exact, Real};
use super::{Equation, Kind, Model, Node, ProgramDecision, Purpose, Tree};
use crate::ir::{
    ArithOp, Connective, IntType, Number, Op, Overflow, Relation, Semantics, Sort, TermId, TermInterner, Terms, Val,
    VarId,
};

/// A variable that keeps a value from one step to the next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StateCell {
    pub id: VarId,
    /// With `None`, it starts at any value of its domain.
    pub initial: Option<Number>,
    /// Its value in the next step.
    pub next: TermId,
}

/// A model with the terms that compute one step of it.
#[derive(Debug)]
pub(crate) struct Machine {
    pub model: Model,
    /// Its `Op::Var`s are inputs and cells only, by their ids in the model: a local is the term that defines it.
    pub terms: Terms,
    pub inputs: Vec<VarId>,
    pub outputs: Vec<VarId>,
    pub cells: Vec<StateCell>,
    /// For each variable, its value in this step.
    pub values: Vec<TermId>,
    /// For each equation, the term of each node of its tree.
    pub sites: Vec<Vec<TermId>>,
    /// A term for each of the model's assertions.
    pub assertions: Vec<TermId>,
    /// A term for each of the model's properties.
    pub properties: Vec<TermId>,
    /// The exact value of each constant real. The term itself holds the nearest float.
    pub reals: HashMap<TermId, Real>,
    /// Whether some operation on constant reals has no exact value, as it divides by zero or passes the limit.
    pub has_unfolded_constant: bool,
    /// They are found on first use, since most mutants never need them.
    pub(super) decisions: OnceLock<Vec<ProgramDecision>>,
}

impl Machine {
    /// A `floor` is undefined if its result needs more bits than this, with its sign.
    pub(crate) const FLOOR_BITS: u8 = 64;

    /// The model's equations must be in order.
    pub(crate) fn new(model: Model) -> Self {
        let mut lowering = Lowering {
            model: &model,
            interner: TermInterner::default(),
            values: Vec::new(),
            reals: HashMap::new(),
            has_unfolded_constant: false,
        };
        let unset = lowering.intern(Op::Int(0), Sort::Bool);
        for id in model.ids() {
            let is_given = matches!(model.purpose(id), Purpose::Input | Purpose::State(_));
            let term = if is_given { lowering.intern(Op::Var(id), model.variable(id).0.sort) } else { unset };
            lowering.values.push(term);
        }
        let mut sites = Vec::new();
        let mut cells = Vec::new();
        for equation in &model.equations {
            let terms = lowering.tree(&equation.tree);
            let value = terms[equation.tree.root()];
            match model.purpose(equation.target) {
                Purpose::State(initial) => cells.push(StateCell { id: equation.target, initial, next: value }),
                _ => lowering.values[equation.target.index()] = value,
            }
            sites.push(terms);
        }
        cells.sort_by_key(|cell| cell.id);
        let [assertions, properties] = [&model.assertions, &model.properties]
            .map(|checks| checks.iter().map(|check| lowering.tree(&check.tree)[check.tree.root()]).collect());
        let [inputs, outputs] = [Purpose::Input, Purpose::Output]
            .map(|purpose| model.ids().filter(|id| model.purpose(*id) == purpose).collect());
        let Lowering { mut interner, values, reals, has_unfolded_constant, .. } = lowering;
        let terms = interner.finish();
        let decisions = OnceLock::new();
        Self {
            model,
            terms,
            inputs,
            outputs,
            cells,
            values,
            sites,
            assertions,
            properties,
            reals,
            has_unfolded_constant,
            decisions,
        }
    }

    /// The value of a tree that reads no variable, if it has one. With a real comes its exact value.
    pub(crate) fn fold(tree: &Tree) -> Option<(Number, Option<Real>)> {
        if tree.reads().next().is_some() {
            return None;
        }
        let mut model = Model::new("", "".into(), Semantics::new(), true);
        let target = model.declare(String::new(), tree.top().ty.clone(), None, Purpose::Output);
        model.equations.push(Equation { target, tree: tree.clone(), clock: None });
        let mut machine = Self::new(model);
        let term = machine.values[target.index()];
        Some((machine.terms[term].constant?, machine.reals.remove(&term)))
    }

    /// Whether the constant reals and zero round to finite floats that differ as they do. Otherwise a proof about
    /// floats is about another model.
    pub(crate) fn fits_floats(&self) -> bool {
        let zero = Real::zero();
        let constants: BTreeSet<&Real> = self.reals.values().chain([&zero]).collect();
        let floats: Vec<f64> = constants.into_iter().map(real::nearest).collect();
        floats.iter().all(|it| it.is_finite()) && floats.is_sorted_by(|a, b| a < b)
    }

    pub(crate) fn has_reals(&self) -> bool {
        self.terms.ids().any(|id| self.terms[id].sort.is_float())
    }

    /// The value of each equation.
    pub(crate) fn roots(&self) -> impl Iterator<Item = TermId> {
        self.sites.iter().filter_map(|terms| terms.last().copied())
    }

    /// The terms that must be defined for a step to be valid.
    pub(crate) fn must_be_defined(&self) -> impl Iterator<Item = TermId> {
        self.roots().chain(self.properties.iter().copied())
    }

    /// Whether the model takes a `floor`, and so has no step in which that needs more than `FLOOR_BITS`.
    pub(crate) fn has_floor(&self) -> bool {
        self.terms
            .ids()
            .map(|id| &self.terms[id])
            .any(|term| term.constant.is_none() && matches!(term.op, Op::Convert(Overflow::Undefined, _)))
    }
}

impl From<Number> for Op {
    fn from(number: Number) -> Self {
        match number {
            Number::Int(value) => Self::Int(value),
            Number::Float(value) => Self::Float(value.to_bits()),
        }
    }
}

struct Lowering<'m> {
    model: &'m Model,
    interner: TermInterner,
    values: Vec<TermId>,
    reals: HashMap<TermId, Real>,
    has_unfolded_constant: bool,
}

impl Lowering<'_> {
    /// The interner folds constant reals as floats, so they are folded again here, exactly.
    fn intern(&mut self, op: Op, sort: Sort) -> TermId {
        let count = self.interner.terms().len();
        let id = self.interner.intern(op, sort);
        let terms = self.interner.terms();
        let is_constant = !matches!(op, Op::Var(_)) && op.operands().iter().all(|it| terms[*it].constant.is_some());
        if id.index() < count || !is_constant || !real::is_involved(terms, id) {
            return id;
        }
        let divides_by_zero = matches!(op, Op::Arith(ArithOp::Div, _, _, divisor) if self.reals[&divisor].is_zero());
        let other = |operand: TermId| terms[operand].constant.map_or(Val::Undefined, Val::from);
        let constant = match real::apply(op, sort, |operand| self.reals.get(&operand), other) {
            Some(Exact::Real(value)) if !divides_by_zero && real::is_within_limit(&value) => {
                let nearest = real::nearest(&value);
                self.reals.insert(id, value);
                Some(Number::Float(nearest))
            }
            Some(Exact::Other(Val::Int(value))) => Some(Number::Int(value)),
            _ => None,
        };
        self.has_unfolded_constant |= constant.is_none();
        self.interner.set_constant(id, constant);
        id
    }

    /// The term of each node of the tree.
    fn tree(&mut self, tree: &Tree) -> Vec<TermId> {
        let mut terms: Vec<TermId> = Vec::with_capacity(tree.nodes().len());
        for (at, node) in tree.nodes().iter().enumerate() {
            let operands = tree.operands(at);
            let term = self.node(node, |position| terms[operands[position]]);
            terms.push(term);
        }
        terms
    }

    fn node(&mut self, node: &Node, operand: impl Fn(usize) -> TermId) -> TermId {
        let sort = node.ty.sort(self.model.semantics.data_model());
        let op = match node.kind {
            Kind::Literal(value) => value.into(),
            Kind::OutOfBounds => zero(&node.ty).into(),
            Kind::Read(id) => return self.unmeasured(self.values[id.index()]),
            Kind::Opaque(_) => return self.unmeasured(operand(0)),
            Kind::Not => Op::Not(operand(0)),
            // A strict `=>` evaluates both sides, so every condition of a decision that a valid step reaches has a
            // value.
            Kind::Connect(Connective::Implies) if self.model.strict => {
                Op::Connect(Connective::EagerOr, self.intern(Op::Not(operand(0)), Sort::Bool), operand(1))
            }
            Kind::Connect(connective) => Op::Connect(connective, operand(0), operand(1)),
            Kind::Compare(relation) => Op::Compare(relation, operand(0), operand(1)),
            Kind::Arith(op) => Op::Arith(op, Overflow::Undefined, operand(0), operand(1)),
            Kind::Div => return self.euclidean(ArithOp::Div, operand(0), operand(1)),
            Kind::Mod => return self.euclidean(ArithOp::Rem, operand(0), operand(1)),
            Kind::Neg => Op::Neg(Overflow::Undefined, operand(0)),
            Kind::Real => Op::Convert(Overflow::Wrap, operand(0)),
            Kind::Floor => return self.floor(operand(0)),
            Kind::If => Op::Select(operand(0), operand(1), operand(2)),
            Kind::Arrow(first) => Op::Select(self.values[first.index()], operand(0), operand(1)),
        };
        self.intern(op, sort)
    }

    /// Wraps a comparison that is read through a variable or an opaque node, so that it gets no boundary or `ror`
    /// obligations there. It has them where it is written.
    fn unmeasured(&mut self, term: TermId) -> TermId {
        let compares = matches!(self.interner.terms()[term].op, Op::Compare(..));
        if compares { self.intern(Op::Truth(term), Sort::Bool) } else { term }
    }

    fn exact(&mut self, op: ArithOp, left: TermId, right: TermId) -> TermId {
        self.intern(Op::Arith(op, Overflow::Undefined, left, right), Sort::Exact)
    }

    fn less(&mut self, left: TermId, right: TermId) -> TermId {
        self.intern(Op::Compare(Relation::Less, left, right), Sort::Bool)
    }

    fn select(&mut self, selector: TermId, then: TermId, otherwise: TermId) -> TermId {
        match self.interner.terms()[selector].constant {
            Some(Number::Int(0)) => otherwise,
            Some(_) => then,
            None => self.intern(Op::Select(selector, then, otherwise), Sort::Exact),
        }
    }

    /// The Euclidean quotient or remainder: the truncated one, corrected where the truncated remainder is negative.
    fn euclidean(&mut self, op: ArithOp, dividend: TermId, divisor: TermId) -> TermId {
        let [zero, one] = [0, 1].map(|value| self.intern(Op::Int(value), Sort::Exact));
        let truncated = self.exact(op, dividend, divisor);
        let remainder = self.exact(ArithOp::Rem, dividend, divisor);
        let (with_positive, with_negative, amount) =
            if op == ArithOp::Div { (ArithOp::Sub, ArithOp::Add, one) } else { (ArithOp::Add, ArithOp::Sub, divisor) };
        let [positive, negative] = [with_positive, with_negative].map(|op| self.exact(op, truncated, amount));
        let is_positive = self.less(zero, divisor);
        let corrected = self.select(is_positive, positive, negative);
        let is_short = self.less(remainder, zero);
        self.select(is_short, corrected, truncated)
    }

    /// The truncated value, less one if truncation rounded it up.
    fn floor(&mut self, real: TermId) -> TermId {
        let truncated =
            self.intern(Op::Convert(Overflow::Undefined, real), Sort::Int(IntType::signed(Machine::FLOOR_BITS)));
        let back = self.intern(Op::Convert(Overflow::Wrap, truncated), Sort::F64);
        let is_above = self.less(real, back);
        self.exact(ArithOp::Sub, truncated, is_above)
    }
}
