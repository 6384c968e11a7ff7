//! Interval analysis of integer terms, from their form and from the comparisons on a path.
//!
//! An interval never rests on the ban on undefined behaviour: an operation that may be undefined may give any value.
//! So a proof that uses one has no premise to name.

use hashbrown::HashMap;

use super::builder::TermBuilder;
use crate::ir::{ArithOp, Connective, KeyRange, Number, Op, Relation, Sort, TermId};
use crate::procedure::prove::facts::CONJUNCT_DEPTH;

/// How many levels of a term are taken apart at all.
const DEPTH: usize = 96;

/// How many levels of an arm of an if-then-else are looked at again in the light of its selector.
const ARM_DEPTH: usize = 3;

/// How many levels of if-then-else are searched for the arms that leave a variable as it is.
const UPDATE_DEPTH: usize = 8;

pub(super) const EMPTY: KeyRange = KeyRange::new(1, 0);

pub(super) struct Intervals<'t> {
    terms: &'t TermBuilder,
    /// What has been assumed of some terms.
    limits: HashMap<TermId, KeyRange>,
    /// What the selectors around the present arm add to that.
    arm_limits: Vec<(TermId, KeyRange)>,
    /// The intervals so far, which hold in every arm.
    cache: HashMap<TermId, KeyRange>,
    depth: usize,
}

impl<'t> Intervals<'t> {
    pub(super) fn new(terms: &'t TermBuilder) -> Self {
        Self { terms, limits: HashMap::new(), arm_limits: Vec::new(), cache: HashMap::new(), depth: 0 }
    }

    pub(super) fn limit(&mut self, term: TermId, range: KeyRange) {
        self.limits.entry(term).and_modify(|known| *known = known.intersect(range)).or_insert(range);
    }

    /// Takes these Boolean terms to be true.
    pub(super) fn assuming(mut self, facts: impl IntoIterator<Item = TermId>) -> Self {
        for fact in facts {
            self.narrow(fact, true, CONJUNCT_DEPTH);
            while let Some((term, range)) = self.arm_limits.pop() {
                self.limit(term, range);
            }
        }
        self.cache.clear();
        self
    }

    /// An interval that holds every value of the term. It is empty only if what is assumed cannot be.
    pub(super) fn of(&mut self, term: TermId) -> KeyRange {
        let range = match self.cache.get(&term) {
            Some(&range) => range,
            None if self.depth == DEPTH => self.terms.sort(term).ordered_keys(),
            None => {
                let outer = std::mem::take(&mut self.arm_limits);
                self.depth += 1;
                let range = self.derive(term, None);
                self.depth -= 1;
                self.arm_limits = outer;
                self.cache.insert(term, range);
                range
            }
        };
        let limits = self.arm_limits.iter().filter(|(limited, _)| *limited == term).map(|(_, limit)| limit);
        limits.chain(self.limits.get(&term)).fold(range, |range, limit| range.intersect(*limit))
    }

    /// The interval of `next`, leaving out the arms in which it is just `current`.
    pub(super) fn of_update(&mut self, next: TermId, current: TermId) -> KeyRange {
        self.update(next, current, UPDATE_DEPTH)
    }

    fn update(&mut self, next: TermId, current: TermId, depth: usize) -> KeyRange {
        match self.terms.op(self.terms.uncited(next)) {
            _ if self.terms.uncited(next) == current => EMPTY,
            Op::Select(selector, then, otherwise) if depth > 0 => {
                let arms = self.either(selector, [then, otherwise], |it, arm| it.update(arm, current, depth - 1));
                arms.intersect(self.of(next))
            }
            _ => self.in_arm(next, ARM_DEPTH),
        }
    }

    fn in_arm(&mut self, term: TermId, depth: usize) -> KeyRange {
        let range = self.of(term);
        if depth == 0 || self.arm_limits.is_empty() || range.low >= range.high {
            return range;
        }
        range.intersect(self.derive(term, Some(depth - 1)))
    }

    /// The hull of both arms, each under its value of the selector.
    fn either(&mut self, selector: TermId, arms: [TermId; 2], of: impl Fn(&mut Self, TermId) -> KeyRange) -> KeyRange {
        let mut hull = EMPTY;
        for (arm, holds) in arms.into_iter().zip([true, false]) {
            if self.of(selector) == KeyRange::point((!holds).into()) {
                continue;
            }
            let outer = self.arm_limits.len();
            self.narrow(selector, holds, CONJUNCT_DEPTH);
            if self.arm_limits[outer..].iter().all(|(_, limit)| !limit.is_empty()) {
                hull = hull_of(hull, of(self, arm));
            }
            self.arm_limits.truncate(outer);
        }
        hull
    }

    /// A term's interval from those of its operands. Within an arm, `depth` says how far down they are worked out again.
    fn derive(&mut self, term: TermId, depth: Option<usize>) -> KeyRange {
        let terms = self.terms;
        let sort = terms.sort(term);
        let whole = sort.ordered_keys();
        if sort.is_float() {
            return whole;
        }
        if let Some(Number::Int(value)) = terms.constant(term) {
            return KeyRange::point(value);
        }
        let is_float = |operand| terms.sort(operand).is_float();
        let mut of = |operand| self.in_arm(operand, depth.unwrap_or(0));
        let range = match terms.op(term) {
            Op::Var(_) => terms.as_variable(term).and_then(|it| it.range).unwrap_or(whole),
            Op::Convert(_, a) if !is_float(a) => of(a),
            Op::Guarded(..) if terms.uncited(term) != term => of(terms.uncited(term)),
            Op::Neg(_, a) => arithmetic(ArithOp::Sub, KeyRange::point(0), of(a), sort).unwrap_or(whole),
            Op::Arith(op, _, a, b) => arithmetic(op, of(a), of(b), sort).unwrap_or(whole),
            Op::Connect(Connective::And, a, b) => {
                let [a, b] = [of(a), of(b)];
                KeyRange::new(a.low.min(b.low), a.high.min(b.high))
            }
            Op::Compare(relation, a, b) if !is_float(a) && !is_float(b) => {
                let [a, b] = [of(a), of(b)];
                let can_be = |holds| !restrict(a, relation, holds, b).is_empty();
                KeyRange::new((!can_be(false)).into(), can_be(true).into())
            }
            Op::Select(selector, then, otherwise) => {
                self.either(selector, [then, otherwise], |it, arm| it.in_arm(arm, depth.unwrap_or(ARM_DEPTH)))
            }
            _ => whole,
        };
        if range.is_empty() {
            return EMPTY;
        }
        // A result that may wrap can be anything.
        if encloses(whole, range) { range } else { whole }
    }

    /// Adds to the arm's limits what follows if the fact has this truth value.
    fn narrow(&mut self, fact: TermId, holds: bool, depth: usize) {
        let terms = self.terms;
        let is_integer = |term| !terms.sort(term).is_float();
        match terms.op(terms.uncited(fact)) {
            Op::Not(inner) => self.narrow(inner, !holds, depth),
            // A true `&&` or a false `||` gives its value to both operands.
            Op::Connect(connective, left, right) if depth > 0 && connective.skips_at() == Some(!holds) => {
                self.narrow(left, holds, depth - 1);
                self.narrow(right, holds, depth - 1);
            }
            Op::Truth(value) if is_integer(value) => {
                let range = restrict(self.of(value), Relation::NotEqual, holds, KeyRange::point(0));
                self.confine(value, range);
            }
            Op::Compare(relation, left, right) if is_integer(left) && is_integer(right) => {
                let [a, b] = [self.of(left), self.of(right)];
                self.confine(left, restrict(a, relation, holds, b));
                self.confine(right, restrict(b, mirrored(relation), holds, a));
            }
            _ => {}
        }
    }

    /// Limits a term, and the operand of any conversion at its top that has kept the value.
    fn confine(&mut self, term: TermId, range: KeyRange) {
        let terms = self.terms;
        let term = terms.uncited(term);
        if terms.constant(term).is_none() || range.is_empty() {
            self.arm_limits.push((term, range));
        }
        if let Op::Convert(_, inner) = terms.op(term)
            && let (Sort::Int(from), Sort::Int(to)) = (terms.sort(inner), terms.sort(term))
        {
            let is_one_to_one = to.bits >= from.bits && encloses(Sort::Int(from).ordered_keys(), range);
            if is_one_to_one || encloses(Sort::Int(to).ordered_keys(), self.of(inner)) {
                self.confine(inner, range);
            }
        }
    }
}

/// The least interval that holds both.
pub(super) fn hull_of(a: KeyRange, b: KeyRange) -> KeyRange {
    match (a.is_empty(), b.is_empty()) {
        (true, _) => b,
        (_, true) => a,
        _ => KeyRange::new(a.low.min(b.low), a.high.max(b.high)),
    }
}

pub(super) fn encloses(outer: KeyRange, inner: KeyRange) -> bool {
    inner.is_empty() || (outer.contains(inner.low) && outer.contains(inner.high))
}

/// The relation with its sides swapped.
fn mirrored(relation: Relation) -> Relation {
    match relation {
        Relation::Less => Relation::Greater,
        Relation::LessOrEqual => Relation::GreaterOrEqual,
        Relation::Greater => Relation::Less,
        Relation::GreaterOrEqual => Relation::LessOrEqual,
        Relation::Equal | Relation::NotEqual => relation,
    }
}

/// The values in `left` for which the comparison with some value in `right` has this truth value.
fn restrict(left: KeyRange, relation: Relation, holds: bool, right: KeyRange) -> KeyRange {
    use Relation::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
    left.intersect(match (relation, holds) {
        (Less, true) | (GreaterOrEqual, false) => KeyRange::at_most(right.high - 1),
        (LessOrEqual, true) | (Greater, false) => KeyRange::at_most(right.high),
        (Greater, true) | (LessOrEqual, false) => KeyRange::at_least(right.low + 1),
        (GreaterOrEqual, true) | (Less, false) => KeyRange::at_least(right.low),
        (Equal, true) | (NotEqual, false) => right,
        (NotEqual, true) | (Equal, false) => {
            let is_excluded = |end| i128::from(right == KeyRange::point(end));
            KeyRange::new(left.low + is_excluded(left.low), left.high - is_excluded(left.high))
        }
    })
}

/// The interval of the mathematical result. There is none if the operation may be undefined, or little is known of it.
fn arithmetic(op: ArithOp, a: KeyRange, b: KeyRange, sort: Sort) -> Option<KeyRange> {
    if a.is_empty() || b.is_empty() {
        return Some(EMPTY);
    }
    let corners = |apply: fn(i128, i128) -> Option<i128>| {
        let values = [apply(a.low, b.low)?, apply(a.low, b.high)?, apply(a.high, b.low)?, apply(a.high, b.high)?];
        Some(values.into_iter().map(KeyRange::point).fold(EMPTY, hull_of))
    };
    let is_count = encloses(KeyRange::new(0, i128::from(sort.int_type()?.bits) - 1), b);
    let are_natural = a.low >= 0 && b.low >= 0;
    let all_ones = || (a.high.max(b.high) as u128 + 1).next_power_of_two() as i128 - 1;
    match op {
        ArithOp::Add => corners(i128::checked_add),
        ArithOp::Sub => corners(i128::checked_sub),
        ArithOp::Mul => corners(i128::checked_mul),
        ArithOp::Div if b.low > 0 => corners(i128::checked_div),
        ArithOp::Rem if b.low > 0 => Some(KeyRange::new(a.low.clamp(1 - b.high, 0), a.high.clamp(0, b.high - 1))),
        ArithOp::Shl if is_count && a.low >= 0 => corners(|value, count| value.checked_mul(1 << count)),
        ArithOp::Shr if is_count => corners(|value, count| Some(value >> count)),
        ArithOp::BitAnd if are_natural => Some(KeyRange::new(0, a.high.min(b.high))),
        ArithOp::BitAnd if a.low >= 0 => Some(KeyRange::new(0, a.high)),
        ArithOp::BitAnd if b.low >= 0 => Some(KeyRange::new(0, b.high)),
        ArithOp::BitOr if are_natural => Some(KeyRange::new(a.low.max(b.low), all_ones())),
        ArithOp::BitXor if are_natural => Some(KeyRange::new(0, all_ones())),
        _ => None,
    }
}
