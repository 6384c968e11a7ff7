//! A word-level transition system: terms over inputs and registers, with a constraint that holds at every step.
//!
//! It holds a program and the monitors that watch it, before they are bit-blasted. Integers of the sort `Exact` are
//! unbounded here. A term may be undefined, as after a division by zero. The values of a sort are ordered by integer
//! *keys*, so a `KeyRange` is an interval of integers or of floats.

use hashbrown::{HashMap, HashSet};

use crate::ir::{
    ArithOp, Connective, KeyRange, KeySet, Number, Op, Overflow, Quantity, Relation, Sort, TermId, TermInterner, Terms,
    VarId,
};
use crate::solver::theory::is_bounded;

/// What a variable of the terms stands for.
#[derive(Clone, Debug)]
pub(super) enum VarKind {
    /// Any value with one of these keys, anew at each step.
    Input(KeySet),
    /// Whether this is the first step of a test.
    First,
    /// The value that this term had at the step before. It means nothing at the first step.
    Register(TermId),
    /// A Boolean register of a monitor. Unlike the program's registers, it starts false and keeps its value across a
    /// restart.
    Flag(TermId),
    /// Whether this term is defined.
    Defined(TermId),
    /// Whether the value of a comparison's operands, which are floats, lies in the range.
    InRange(Quantity, KeyRange),
}

pub(crate) struct Network {
    interner: TermInterner,
    /// By `VarId`.
    pub(super) var_kinds: Vec<VarKind>,
    /// For each term, whether it contains an operation that can be undefined.
    is_partial: Vec<bool>,
    /// True at the first step of a test.
    pub first: TermId,
    /// A step is allowed only if this is true.
    pub constraint: TermId,
    /// When it is true, the next step is the first of another test.
    pub restart: TermId,
    /// Hints for random simulation: a Boolean input, and the term whose value at the next step it should foretell.
    pub prophecies: Vec<(TermId, TermId)>,
    /// The inputs that stand for the results of uninterpreted operations.
    results: HashMap<Op, TermId>,
    /// The integers that stand for reals, but cannot take all their values.
    pub approximations: HashSet<TermId>,
    /// Whether reals were rounded in a way that may have left no trace in the terms.
    pub has_hidden_rounding: bool,
    /// Whether some product or quotient of reals is uninterpreted, so that a run may be spurious.
    pub has_uninterpreted: bool,
}

impl Network {
    pub(crate) fn new() -> Self {
        let mut interner = TermInterner::default();
        let [restart, constraint] = [0, 1].map(|value| interner.intern(Op::Int(value), Sort::Bool));
        let first = interner.intern(Op::Var(VarId::new(0)), Sort::Bool);
        Self {
            interner,
            var_kinds: vec![VarKind::First],
            is_partial: vec![false; 3],
            first,
            constraint,
            restart,
            prophecies: Vec::new(),
            results: HashMap::new(),
            approximations: HashSet::new(),
            has_hidden_rounding: false,
            has_uninterpreted: false,
        }
    }

    pub(crate) fn terms(&self) -> &Terms {
        self.interner.terms()
    }

    pub(crate) fn term(&mut self, op: Op, sort: Sort) -> TermId {
        let id = self.interner.intern(op, sort);
        if id.index() == self.is_partial.len() {
            let is_partial = self.can_fail(op, sort) || op.operands().iter().any(|it| self.is_partial[it.index()]);
            self.is_partial.push(is_partial && self.terms()[id].constant.is_none());
        }
        id
    }

    /// Whether the operation can be undefined on operands that are defined.
    fn can_fail(&self, op: Op, sort: Sort) -> bool {
        let is_unbounded = sort.int_type().is_none();
        match op {
            Op::Arith(ArithOp::Div | ArithOp::Rem, _, _, divisor) if sort == Sort::Exact => {
                self.truth(divisor) != Some(true)
            }
            Op::Arith(ArithOp::Shl | ArithOp::Shr, ..) | Op::Guarded(..) => true,
            Op::Arith(..) | Op::Neg(..) | Op::Abs(..) | Op::Convert(..) => !is_unbounded,
            _ => false,
        }
    }

    fn variable(&mut self, var_kind: VarKind, sort: Sort) -> TermId {
        self.var_kinds.push(var_kind);
        self.term(Op::Var(VarId::new(self.var_kinds.len() - 1)), sort)
    }

    pub(super) fn var_kind(&self, id: TermId) -> Option<&VarKind> {
        self.terms().variable(id).map(|var| &self.var_kinds[var.index()])
    }

    pub(crate) fn input(&mut self, sort: Sort, keys: KeySet) -> TermId {
        self.variable(VarKind::Input(keys), sort)
    }

    /// Leaves an operation uninterpreted: its result is an integer input, which equal operations share.
    pub(crate) fn uninterpreted_result(&mut self, op: Op) -> TermId {
        if let Some(result) = self.results.get(&op) {
            return *result;
        }
        let result = self.input(Sort::Exact, KeyRange::ORDERED.into());
        self.results.insert(op, result);
        result
    }

    pub(crate) fn integer(&mut self, value: i128) -> TermId {
        self.term(Op::Int(value), Sort::Exact)
    }

    pub(crate) fn arith(&mut self, op: ArithOp, a: TermId, b: TermId) -> TermId {
        if matches!(op, ArithOp::Mul | ArithOp::Div) && self.terms()[b].constant == Some(Number::Int(1)) {
            return a;
        }
        self.term(Op::Arith(op, Overflow::Undefined, a, b), Sort::Exact)
    }

    pub(crate) fn equal(&mut self, a: TermId, b: TermId) -> TermId {
        self.term(Op::Compare(Relation::Equal, a, b), Sort::Bool)
    }

    pub(crate) fn is_zero(&mut self, term: TermId) -> TermId {
        let zero = self.integer(0);
        self.equal(term, zero)
    }

    /// A Boolean input.
    pub(crate) fn choice(&mut self) -> TermId {
        self.input(Sort::Bool, KeyRange::new(0, 1).into())
    }

    /// A register, whose next value must be given with [`set_next`](Self::set_next).
    pub(crate) fn register(&mut self, sort: Sort) -> TermId {
        self.variable(VarKind::Register(self.first), sort)
    }

    /// A monitor's flag, whose next value must be given with [`set_next`](Self::set_next).
    pub(crate) fn flag(&mut self) -> TermId {
        self.variable(VarKind::Flag(self.first), Sort::Bool)
    }

    /// Says what a register or a flag holds at the next step.
    pub(crate) fn set_next(&mut self, register: TermId, value: TermId) {
        match self.terms().variable(register).map(|var| &mut self.var_kinds[var.index()]) {
            Some(VarKind::Register(next) | VarKind::Flag(next)) => *next = value,
            _ => unreachable!("only registers and flags have a next value"),
        }
    }

    /// Whether the term is true at this step or was at an earlier one.
    pub(crate) fn once(&mut self, term: TermId) -> TermId {
        if self.truth(term) == Some(false) {
            return term;
        }
        let before = self.flag();
        let once = self.or(before, term);
        self.set_next(before, once);
        once
    }

    /// Adds a term to the constraint.
    pub(crate) fn require(&mut self, term: TermId) {
        self.constraint = self.and(self.constraint, term);
    }

    /// The term for "this term is defined".
    pub(crate) fn defined(&mut self, term: TermId) -> TermId {
        if self.is_partial[term.index()] {
            self.variable(VarKind::Defined(term), Sort::Bool)
        } else {
            self.constant(true)
        }
    }

    /// Whether the Boolean term is defined and has this value. It is always defined itself.
    pub(crate) fn has(&mut self, term: TermId, value: bool) -> TermId {
        let defined = self.defined(term);
        let has = self.is(term, value);
        self.and(defined, has)
    }

    /// The term for "the quantity lies in the range". A quantity is one term, or the difference of two.
    pub(crate) fn in_range(&mut self, quantity: Quantity, range: KeyRange) -> TermId {
        if self.terms()[quantity.left].sort.is_float() {
            return self.variable(VarKind::InRange(quantity, range), Sort::Bool);
        }
        let difference = |right| Op::Arith(ArithOp::Sub, Overflow::Undefined, quantity.left, right);
        let value = quantity.right.map_or(quantity.left, |right| self.term(difference(right), Sort::Exact));
        let ends = [(Relation::GreaterOrEqual, range.low), (Relation::LessOrEqual, range.high)];
        let mut inside = self.constant(!range.is_empty());
        for (relation, end) in ends.into_iter().filter(|(_, end)| is_bounded(KeyRange::point(*end))) {
            let end = self.term(Op::Int(end), Sort::Exact);
            let holds = self.term(Op::Compare(relation, value, end), Sort::Bool);
            inside = self.and(inside, holds);
        }
        inside
    }

    pub(crate) fn constant(&mut self, value: bool) -> TermId {
        self.term(Op::Int(value.into()), Sort::Bool)
    }

    /// The value of a Boolean term, if it is a constant.
    pub(crate) fn truth(&self, term: TermId) -> Option<bool> {
        self.terms()[term].constant.map(|value| value.key(Sort::Bool) != 0)
    }

    pub(crate) fn not(&mut self, term: TermId) -> TermId {
        if let Op::Not(inner) = self.terms()[term].op { inner } else { self.term(Op::Not(term), Sort::Bool) }
    }

    /// The term that is true when this one has `value`.
    pub(crate) fn is(&mut self, term: TermId, value: bool) -> TermId {
        if value { term } else { self.not(term) }
    }

    /// `a && b`, which skips, so that `b` may be undefined where `a` is false.
    pub(crate) fn and(&mut self, a: TermId, b: TermId) -> TermId {
        self.junction(Connective::And, a, b)
    }

    pub(crate) fn or(&mut self, a: TermId, b: TermId) -> TermId {
        self.junction(Connective::Or, a, b)
    }

    fn junction(&mut self, connective: Connective, a: TermId, b: TermId) -> TermId {
        let settles = connective == Connective::Or;
        match (self.truth(a), self.truth(b)) {
            (Some(value), _) if value != settles => b,
            (_, Some(value)) if value == settles => b,
            (None, None) if a != b => self.term(Op::Connect(connective, a, b), Sort::Bool),
            _ => a,
        }
    }

    pub(crate) fn all(&mut self, terms: impl IntoIterator<Item = TermId>) -> TermId {
        terms.into_iter().fold(self.constant(true), |all, term| self.and(all, term))
    }

    pub(crate) fn any(&mut self, terms: impl IntoIterator<Item = TermId>) -> TermId {
        terms.into_iter().fold(self.constant(false), |any, term| self.or(any, term))
    }

    /// The term for "these two values differ".
    pub(crate) fn differ(&mut self, a: TermId, b: TermId) -> TermId {
        match self.terms()[a].sort {
            _ if a == b => self.constant(false),
            Sort::Bool => self.term(Op::Connect(Connective::Xor, a, b), Sort::Bool),
            sort if sort.is_float() => {
                // Two NaNs count as the same value.
                let [unequal, a, b] = [(Relation::NotEqual, a, b), (Relation::Equal, a, a), (Relation::Equal, b, b)]
                    .map(|(relation, a, b)| self.term(Op::Compare(relation, a, b), Sort::Bool));
                let has_number = self.or(a, b);
                self.and(unequal, has_number)
            }
            _ => self.term(Op::Compare(Relation::NotEqual, a, b), Sort::Bool),
        }
    }

    /// As [`differ`](Self::differ), but the two zeros differ too, since a division tells them apart.
    pub(crate) fn differ_in_any_way(&mut self, a: TermId, b: TermId) -> TermId {
        let differ = self.differ(a, b);
        let sort = self.terms()[a].sort;
        if !sort.is_float() || a == b {
            return differ;
        }
        let one = self.term(Op::Float(1_f64.to_bits()), sort);
        let [a, b] = [a, b].map(|it| self.term(Op::Arith(ArithOp::Div, Overflow::Undefined, one, it), sort));
        let inverses_differ = self.differ(a, b);
        self.or(differ, inverses_differ)
    }

    pub(crate) fn is_partial(&self, term: TermId) -> bool {
        self.is_partial[term.index()]
    }

    /// Whether the term is an input or a register that holds an unbounded integer.
    pub(crate) fn needs_width(&self, id: TermId) -> bool {
        self.terms()[id].sort == Sort::Exact && self.var_kind(id).is_some()
    }

    /// Whether the goal depends on floats, or on anything else that only approximates reals.
    pub(crate) fn is_approximate(&self, goal: TermId) -> bool {
        let is_approximate = |id: &TermId| self.terms()[*id].sort.is_float() || self.approximations.contains(id);
        self.has_hidden_rounding || self.cone([goal]).iter().any(is_approximate)
    }

    /// The cone of influence of the roots, the constraint and the restart, in ascending order, so operands come first.
    pub(crate) fn cone(&self, roots: impl IntoIterator<Item = TermId>) -> Vec<TermId> {
        let mut seen = vec![false; self.terms().len()];
        let mut pending: Vec<TermId> = roots.into_iter().chain([self.constraint, self.restart]).collect();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut seen[id.index()], true) {
                match self.var_kind(id) {
                    Some(VarKind::Register(term) | VarKind::Flag(term) | VarKind::Defined(term)) => pending.push(*term),
                    Some(VarKind::InRange(quantity, _)) => pending.extend(quantity.terms()),
                    _ => pending.extend(self.terms()[id].op.operands()),
                }
            }
        }
        self.terms().ids().filter(|id| seen[id.index()]).collect()
    }
}
