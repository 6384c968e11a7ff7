//! A program, and the monitors that watch it, as terms over inputs and registers.

mod encode;
mod ranges;
mod rough;
pub(super) mod unbounded;
mod widths;

use hashbrown::{HashMap, HashSet};

pub(super) use self::encode::{Encoded, encode};
use crate::ir::{
    ArithOp, Connective, KeyRange, KeySet, Number, Op, Overflow, Quantity, Relation, Sort, TermId, TermInterner, Terms,
    VarId,
};
use crate::solver::theory::is_bounded;

/// What a variable of the terms stands for.
#[derive(Clone, Debug)]
enum Source {
    /// Any value with one of these keys, anew at each step.
    Input(KeySet),
    /// Whether this is the first step of a test.
    First,
    /// The value that this term had at the step before. It means nothing at the first step.
    Register(TermId),
    /// A Boolean register that starts false, and outlasts a restart.
    Flag(TermId),
    Defined(TermId),
    /// Whether floats read within the range.
    Reads(Quantity, KeyRange),
}

pub(super) struct Network {
    interner: TermInterner,
    sources: Vec<Source>,
    /// For each term, whether it can be undefined for all that its operations show.
    is_partial: Vec<bool>,
    pub first: TermId,
    /// It is true at every step of a run.
    pub constraint: TermId,
    /// When it is true, the next step is the first of another test.
    pub restart: TermId,
    /// Hints for simulation: a choice, and the term whose next value is best for it.
    pub prophecies: Vec<(TermId, TermId)>,
    /// The inputs that stand for the results of operations.
    results: HashMap<Op, TermId>,
    /// The integers that stand for reals, but cannot take all their values.
    pub approximations: HashSet<TermId>,
    /// Whether reals were rounded in a way that may have left no trace in the terms.
    pub has_hidden_rounding: bool,
    /// Whether some product or quotient of reals is left open, so that a run need not be one of the program.
    pub has_open_results: bool,
}

impl Network {
    pub(super) fn new() -> Self {
        let mut interner = TermInterner::default();
        let [restart, constraint] = [0, 1].map(|value| interner.intern(Op::Int(value), Sort::Bool));
        let first = interner.intern(Op::Var(VarId::new(0)), Sort::Bool);
        Self {
            interner,
            sources: vec![Source::First],
            is_partial: vec![false; 3],
            first,
            constraint,
            restart,
            prophecies: Vec::new(),
            results: HashMap::new(),
            approximations: HashSet::new(),
            has_hidden_rounding: false,
            has_open_results: false,
        }
    }

    pub(super) fn terms(&self) -> &Terms {
        self.interner.terms()
    }

    pub(super) fn term(&mut self, op: Op, sort: Sort) -> TermId {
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

    fn variable(&mut self, source: Source, sort: Sort) -> TermId {
        self.sources.push(source);
        self.term(Op::Var(VarId::new(self.sources.len() - 1)), sort)
    }

    fn source(&self, id: TermId) -> Option<&Source> {
        self.terms().variable(id).map(|var| &self.sources[var.index()])
    }

    pub(super) fn input(&mut self, sort: Sort, keys: KeySet) -> TermId {
        self.variable(Source::Input(keys), sort)
    }

    /// An integer input in place of an operation's result. Equal operations share it.
    pub(super) fn any_result(&mut self, op: Op) -> TermId {
        if let Some(result) = self.results.get(&op) {
            return *result;
        }
        let result = self.input(Sort::Exact, KeyRange::ORDERED.into());
        self.results.insert(op, result);
        result
    }

    pub(super) fn integer(&mut self, value: i128) -> TermId {
        self.term(Op::Int(value), Sort::Exact)
    }

    pub(super) fn arith(&mut self, op: ArithOp, a: TermId, b: TermId) -> TermId {
        if matches!(op, ArithOp::Mul | ArithOp::Div) && self.terms()[b].constant == Some(Number::Int(1)) {
            return a;
        }
        self.term(Op::Arith(op, Overflow::Undefined, a, b), Sort::Exact)
    }

    pub(super) fn equal(&mut self, a: TermId, b: TermId) -> TermId {
        self.term(Op::Compare(Relation::Equal, a, b), Sort::Bool)
    }

    pub(super) fn is_zero(&mut self, term: TermId) -> TermId {
        let zero = self.integer(0);
        self.equal(term, zero)
    }

    /// A Boolean input.
    pub(super) fn choice(&mut self) -> TermId {
        self.input(Sort::Bool, KeyRange::new(0, 1).into())
    }

    /// A register, which must be [fed](Self::feed).
    pub(super) fn register(&mut self, sort: Sort) -> TermId {
        self.variable(Source::Register(self.first), sort)
    }

    /// A flag, which must be [fed](Self::feed).
    pub(super) fn flag(&mut self) -> TermId {
        self.variable(Source::Flag(self.first), Sort::Bool)
    }

    /// Says what a register or a flag holds at the next step.
    pub(super) fn feed(&mut self, register: TermId, value: TermId) {
        match self.terms().variable(register).map(|var| &mut self.sources[var.index()]) {
            Some(Source::Register(next) | Source::Flag(next)) => *next = value,
            _ => unreachable!("only registers and flags are fed"),
        }
    }

    /// Whether the term is true at this step or was at an earlier one.
    pub(super) fn once(&mut self, term: TermId) -> TermId {
        if self.truth(term) == Some(false) {
            return term;
        }
        let before = self.flag();
        let once = self.or(before, term);
        self.feed(before, once);
        once
    }

    pub(super) fn require(&mut self, term: TermId) {
        self.constraint = self.and(self.constraint, term);
    }

    pub(super) fn defined(&mut self, term: TermId) -> TermId {
        if self.is_partial[term.index()] {
            self.variable(Source::Defined(term), Sort::Bool)
        } else {
            self.constant(true)
        }
    }

    /// Whether the Boolean term is defined and has this value. It is always defined itself.
    pub(super) fn has(&mut self, term: TermId, value: bool) -> TermId {
        let (defined, has) = (self.defined(term), self.is(term, value));
        self.and(defined, has)
    }

    /// Whether the subject reads within the range.
    pub(super) fn reads(&mut self, subject: Quantity, range: KeyRange) -> TermId {
        if self.terms()[subject.left].sort.is_float() {
            return self.variable(Source::Reads(subject, range), Sort::Bool);
        }
        let difference = |right| Op::Arith(ArithOp::Sub, Overflow::Undefined, subject.left, right);
        let reading = subject.right.map_or(subject.left, |right| self.term(difference(right), Sort::Exact));
        let ends = [(Relation::GreaterOrEqual, range.low), (Relation::LessOrEqual, range.high)];
        let mut inside = self.constant(!range.is_empty());
        for (relation, end) in ends.into_iter().filter(|(_, end)| is_bounded(KeyRange::point(*end))) {
            let end = self.term(Op::Int(end), Sort::Exact);
            let holds = self.term(Op::Compare(relation, reading, end), Sort::Bool);
            inside = self.and(inside, holds);
        }
        inside
    }

    pub(super) fn constant(&mut self, value: bool) -> TermId {
        self.term(Op::Int(value.into()), Sort::Bool)
    }

    /// The value of a Boolean term, if it is a constant.
    pub(super) fn truth(&self, term: TermId) -> Option<bool> {
        self.terms()[term].constant.map(|value| value.key(Sort::Bool) != 0)
    }

    pub(super) fn not(&mut self, term: TermId) -> TermId {
        if let Op::Not(inner) = self.terms()[term].op { inner } else { self.term(Op::Not(term), Sort::Bool) }
    }

    /// The term that is true when this one has `value`.
    pub(super) fn is(&mut self, term: TermId, value: bool) -> TermId {
        if value { term } else { self.not(term) }
    }

    /// `a && b`, which skips, so that `b` may be undefined where `a` is false.
    pub(super) fn and(&mut self, a: TermId, b: TermId) -> TermId {
        self.junction(Connective::And, a, b)
    }

    pub(super) fn or(&mut self, a: TermId, b: TermId) -> TermId {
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

    pub(super) fn all(&mut self, terms: impl IntoIterator<Item = TermId>) -> TermId {
        terms.into_iter().fold(self.constant(true), |all, term| self.and(all, term))
    }

    pub(super) fn any(&mut self, terms: impl IntoIterator<Item = TermId>) -> TermId {
        terms.into_iter().fold(self.constant(false), |any, term| self.or(any, term))
    }

    pub(super) fn differ(&mut self, a: TermId, b: TermId) -> TermId {
        match self.terms()[a].sort {
            _ if a == b => self.constant(false),
            Sort::Bool => self.term(Op::Connect(Connective::Xor, a, b), Sort::Bool),
            sort if sort.is_float() => {
                // NaN is no change from NaN.
                let [unequal, a, b] = [(Relation::NotEqual, a, b), (Relation::Equal, a, a), (Relation::Equal, b, b)]
                    .map(|(relation, a, b)| self.term(Op::Compare(relation, a, b), Sort::Bool));
                let has_number = self.or(a, b);
                self.and(unequal, has_number)
            }
            _ => self.term(Op::Compare(Relation::NotEqual, a, b), Sort::Bool),
        }
    }

    /// As [`differ`](Self::differ), but the two zeros differ too, since a division tells them apart.
    pub(super) fn differ_in_any_way(&mut self, a: TermId, b: TermId) -> TermId {
        let (differ, sort) = (self.differ(a, b), self.terms()[a].sort);
        if !sort.is_float() || a == b {
            return differ;
        }
        let one = self.term(Op::Float(1_f64.to_bits()), sort);
        let [a, b] = [a, b].map(|it| self.term(Op::Arith(ArithOp::Div, Overflow::Undefined, one, it), sort));
        let inverses_differ = self.differ(a, b);
        self.or(differ, inverses_differ)
    }

    pub(super) fn is_partial(&self, term: TermId) -> bool {
        self.is_partial[term.index()]
    }

    /// Whether the term is an input or a register that holds an unbounded integer.
    pub(super) fn needs_width(&self, id: TermId) -> bool {
        self.terms()[id].sort == Sort::Exact && self.source(id).is_some()
    }

    /// Whether the goal depends on floats, or on anything else that only approximates reals.
    pub(super) fn is_approximate(&self, goal: TermId) -> bool {
        let is_approximate = |id: &TermId| self.terms()[*id].sort.is_float() || self.approximations.contains(id);
        self.has_hidden_rounding || self.cone([goal]).iter().any(is_approximate)
    }

    /// The terms that can bear on the roots at any step, operands first.
    pub(super) fn cone(&self, roots: impl IntoIterator<Item = TermId>) -> Vec<TermId> {
        let mut seen = vec![false; self.terms().len()];
        let mut pending: Vec<TermId> = roots.into_iter().chain([self.constraint, self.restart]).collect();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut seen[id.index()], true) {
                match self.source(id) {
                    Some(Source::Register(term) | Source::Flag(term) | Source::Defined(term)) => pending.push(*term),
                    Some(Source::Reads(subject, _)) => pending.extend(subject.terms()),
                    _ => pending.extend(self.terms()[id].op.operands()),
                }
            }
        }
        self.terms().ids().filter(|id| seen[id.index()]).collect()
    }
}
