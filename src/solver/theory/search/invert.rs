//! Inverse value propagation for the local search: proposes changes to single variables that would bring a term's value
//! into a range.
//!
//! A *target* is a term with the range of values that it should have. It is passed from the term to one operand at a
//! time, while the others keep their present values: the target `10..` for `x + y` at `y = 3` becomes `7..` for `x`. A
//! target that reaches a variable becomes a *move*. Nothing here has to be exact, since the evaluator judges every
//! move.
//!
//! A *quantity* is a term or the difference of two. Ranges are of keys, which are the integers themselves and for
//! floats their ranks. Two keys above `ENDLESS` stand for NaN and for "undefined".

use smallvec::SmallVec;

use super::random::{random_key, small_key};
use crate::ir::{ArithOp, Evaluator, Key, KeyRange, KeySet, Op, Overflow, Quantity, Sort, TermId, Val};
use crate::solver::theory::bounds::{float_result, shift_counts};
use crate::solver::theory::choice::{closest_range, readable};
use crate::solver::theory::problem::Problem;
use crate::solver::theory::ranges::{
    EMPTY, ENDLESS, KnownBits, ceiling, clamped, closest, differences, negated, ordered, sum, truth_keys,
};

use crate::support::rng::FastRng;

/// More proposals than this for one step cost more to judge than they gain.
const MOVES: usize = 12;

/// A change of one variable: its index among the problem's unknowns, and its new key.
pub(super) type Move = (usize, Key);

pub(super) struct Inverter<'a, 'p> {
    problem: &'a Problem<'p>,
    /// Holds the present value of each term.
    evaluator: &'a Evaluator<'a>,
    /// Without it, every choice is the greedy one.
    rng: Option<&'a mut FastRng>,
    /// The targets that have yet to be passed down. Each range holds some numbers, or NaN, or "undefined".
    targets: SmallVec<[(TermId, KeyRange); 8]>,
}

impl<'a, 'p> Inverter<'a, 'p> {
    pub(super) fn new(problem: &'a Problem<'p>, evaluator: &'a Evaluator<'a>, rng: Option<&'a mut FastRng>) -> Self {
        Self { problem, evaluator, rng, targets: SmallVec::new() }
    }

    /// Adds targets that would put the quantity in `keys`. For a difference, either side may move.
    pub(super) fn aim_quantity(&mut self, quantity: Quantity, keys: KeyRange) {
        let Some(right) = quantity.right else { return self.aim(quantity.left, keys) };
        let left = quantity.left;
        for (term, other, keys_less_other) in [(right, left, negated(keys)), (left, right, keys)] {
            match self.number(other) {
                _ if keys.low > ENDLESS => self.aim(term, keys),
                Some(other) => self.aim(term, sum(keys_less_other, KeyRange::point(other))),
                None if self.number(term).is_none() => self.aim(term, KeyRange::ORDERED),
                None => {}
            }
        }
    }

    /// Adds a target, unless it is empty or the term is constant.
    pub(super) fn aim(&mut self, term: TermId, keys: KeyRange) {
        if !keys.is_empty() && self.problem.terms[term].constant.is_none() {
            self.targets.push((term, keys));
        }
    }

    /// Passes the targets down to the variables, and appends the moves that result.
    pub(super) fn moves(&mut self, moves: &mut SmallVec<[Move; MOVES]>) {
        // Shared terms can make the number of paths exponential.
        for _ in 0..4 * self.problem.cone.len() + 16 {
            if self.targets.is_empty() || moves.len() == MOVES {
                break;
            }
            let last = self.targets.len() - 1;
            let (term, keys) = self.targets.swap_remove(self.rng.as_mut().map_or(last, |rng| rng.below(last + 1)));
            match self.problem.terms[term].op {
                Op::Var(_) => moves.extend(self.assign(term, keys).filter(|new| !moves.contains(new))),
                _ if keys == KeyRange::UNDEFINED => self.aim_undefined(term),
                op if keys == KeyRange::NAN => op.operands().into_iter().for_each(|operand| self.aim(operand, keys)),
                _ => self.pass_down(term, keys.intersect(self.problem.terms[term].sort.ordered_keys())),
            }
        }
    }

    /// The term's present key, unless it is NaN or undefined.
    fn number(&self, term: TermId) -> Option<Key> {
        Some(self.evaluator.quantity_value(Quantity::of(term))).filter(|&key| key <= ENDLESS)
    }

    fn truth(&self, term: TermId) -> Option<bool> {
        self.evaluator.value(term).truth()
    }

    /// True one time in four if choices are random, and otherwise never.
    fn sometimes(&mut self) -> bool {
        self.rng.as_mut().is_some_and(|rng| rng.below(4) == 0)
    }

    /// The move that takes a variable into `keys`, or as near as its domain allows.
    fn assign(&mut self, term: TermId, keys: KeyRange) -> Option<Move> {
        let position = self.problem.position(term);
        let unknown = &self.problem.unknowns[position];
        if keys.low > ENDLESS {
            return unknown.keys.contains(keys.low).then_some((position, keys.low));
        }
        let now = self.number(term);
        let mut origin = now.unwrap_or(0);
        if self.sometimes() {
            origin = random_key(self.rng.as_mut()?, unknown, origin).min(ENDLESS);
        }
        let inside = ordered(&unknown.keys).map(|range| range.intersect(keys)).filter(|range| !range.is_empty());
        let key = match closest_range(inside, origin) {
            Some(range) if unknown.sort.is_float() => readable(unknown.sort, range, closest(range, origin), 2),
            Some(range) => closest(range, origin),
            // Going as far as the domain allows leaves less for the other variables to do.
            None => closest(closest_range(ordered(&unknown.keys), keys.low)?, keys.low),
        };
        (Some(key) != now).then_some((position, key))
    }

    fn aim_truth(&mut self, term: TermId, truth: bool) {
        if self.truth(term) != Some(truth) {
            truth_keys(truth).into_iter().rev().for_each(|keys| self.aim(term, keys));
        }
    }

    /// Adds targets that would make the term undefined.
    fn aim_undefined(&mut self, term: TermId) {
        let (op, sort) = (self.problem.terms[term].op, self.problem.terms[term].sort);
        op.operands().into_iter().for_each(|operand| self.aim(operand, KeyRange::UNDEFINED));
        match op {
            Op::Guarded(guard, _) => self.aim_truth(guard, false),
            Op::Select(first, ..) | Op::Connect(_, first, _) => self.aim_truth(first, self.truth(first) != Some(true)),
            _ if sort.is_float() => {}
            Op::Arith(ArithOp::Div | ArithOp::Rem, _, _, divisor) => self.aim_truth(divisor, false),
            Op::Arith(ArithOp::Shl | ArithOp::Shr, _, _, count) => {
                self.aim(count, KeyRange::at_most(-1));
                self.aim(count, KeyRange::at_least(shift_counts(sort).high + 1));
            }
            Op::Arith(_, Overflow::Undefined, ..)
            | Op::Neg(Overflow::Undefined, _)
            | Op::Abs(Overflow::Undefined, _)
            | Op::Convert(Overflow::Undefined, _) => {
                self.pass_down(term, KeyRange::at_most(sort.ordered_keys().low - 1));
                self.pass_down(term, KeyRange::at_least(sort.ordered_keys().high + 1));
            }
            _ => {}
        }
    }

    /// Adds targets for the operands that would put the term's result, before any wrapping, in `keys`.
    fn pass_down(&mut self, term: TermId, keys: KeyRange) {
        let terms = self.problem.terms;
        let (op, sort) = (terms[term].op, terms[term].sort);
        if keys.is_empty() {
            return;
        }
        let truth = !keys.contains(0);
        let key_of = move |value: f64| sort.float_key(value);
        match op {
            Op::Var(_) | Op::Int(_) | Op::Float(_) => {}
            Op::Truth(a) => self.aim_truth(a, truth),
            Op::Not(a) => self.aim_truth(a, !truth),
            Op::Compare(relation, left, right) => {
                for keys in differences(relation, truth).into_iter().filter(|keys| !keys.is_empty()) {
                    self.aim_quantity(Quantity { left, right: Some(right) }, keys);
                }
            }
            Op::Connect(connective, a, b) => {
                for (left, right) in [(false, false), (false, true), (true, false), (true, true)] {
                    if connective.apply(left, right) == truth {
                        if self.truth(a) == Some(left) { self.aim_truth(b, right) } else { self.aim_truth(a, left) }
                    }
                }
            }
            Op::Select(selector, a, b) => {
                let first = self.truth(selector) == Some(true);
                self.aim_truth(selector, !first);
                self.aim(if first { a } else { b }, keys);
            }
            Op::Guarded(guard, a) if self.truth(guard) == Some(true) => self.aim(a, keys),
            Op::Guarded(guard, _) => self.aim_truth(guard, true),
            Op::Arith(op, _, a, b) if sort.is_float() => {
                let float = |id| if let Val::Float(value) = self.evaluator.value(id) { *value } else { f64::NAN };
                let (left, right) = (float(a), float(b));
                self.aim_float(b, keys, |value| key_of(float_result(op, left, value)));
                self.aim_float(a, keys, |value| key_of(float_result(op, value, right)));
            }
            Op::Neg(_, a) if sort.is_float() => self.aim(a, negated(keys)),
            Op::Abs(_, a) => {
                let keys = keys.intersect(KeyRange::at_least(0));
                self.aim(a, negated(keys));
                self.aim(a, keys);
            }
            Op::Convert(_, a) if terms[a].sort.is_float() => {
                self.aim_float(a, keys, |value| if sort.is_float() { key_of(value) } else { value as Key });
            }
            Op::Convert(_, a) if sort.is_float() => {
                self.aim(a, preimage(terms[a].sort.ordered_keys(), keys, |key| key_of(key as f64)));
            }
            Op::Convert(overflow, a) => self.aim_wrapped(a, overflow, sort, keys, |keys| keys),
            Op::Neg(overflow, a) => self.aim_wrapped(a, overflow, sort, keys, negated),
            Op::BitNot(a) => self.aim_wrapped(a, Overflow::Wrap, sort, keys, |keys| clamped(!keys.high, !keys.low)),
            Op::Arith(op, overflow, a, b) => {
                let (left, right) = (self.number(a), self.number(b));
                if let Some(left) = left {
                    let now = right.unwrap_or(0);
                    self.aim_wrapped(b, overflow, sort, keys, |keys| right_operand(op, sort, keys, left, now));
                }
                match (left, right) {
                    (_, Some(right)) => {
                        let jump = if self.sometimes() { self.rng.as_mut().map_or(0, |rng| small_key(rng)) } else { 0 };
                        let now = left.unwrap_or(0).saturating_add(right.saturating_mul(jump)).clamp(-ENDLESS, ENDLESS);
                        self.aim_wrapped(a, overflow, sort, keys, |keys| left_operand(op, keys, now, right));
                    }
                    (None, None) => self.aim(a, KeyRange::ORDERED),
                    (Some(_), None) => {}
                }
            }
        }
    }

    /// Aims the operand at `invert(keys)`. If it cannot have such a value, and now and then at random, also aims it at
    /// values whose result wraps into `keys`.
    fn aim_wrapped(
        &mut self,
        operand: TermId,
        overflow: Overflow,
        sort: Sort,
        keys: KeyRange,
        invert: impl Fn(KeyRange) -> KeyRange,
    ) {
        let term = &self.problem.terms[operand];
        if term.constant.is_some() {
            return;
        }
        let (plain, possible) = (invert(keys), term.sort.ordered_keys());
        if let (Overflow::Wrap, Some(int)) = (overflow, sort.int_type())
            && (plain.intersect(possible).is_empty() || self.sometimes())
        {
            for turn in [1 << int.bits, -1 << int.bits] {
                self.aim(operand, invert(sum(keys, KeyRange::point(turn))).intersect(possible));
            }
        }
        self.aim(operand, plain);
    }

    /// Aims a float operand at the values for which `result`, which is monotone on each side of zero, lies in `keys`.
    fn aim_float(&mut self, operand: TermId, keys: KeyRange, result: impl Fn(f64) -> Key) {
        let term = &self.problem.terms[operand];
        if term.constant.is_some() {
            return;
        }
        let (sort, finite) = (term.sort, term.sort.ordered_keys().high - 1);
        let at = |key| result(sort.float_of(key));
        let [below, above] =
            [KeyRange::new(-finite, -1), KeyRange::new(1, finite)].map(|side| preimage(side, keys, at));
        let zero = if keys.contains(at(0)) { KeyRange::point(0) } else { EMPTY };
        let found: KeySet = [below, zero, above].into_iter().collect();
        found.ranges().iter().for_each(|&keys| self.aim(operand, keys));
        if found.is_empty() {
            // At 1, a factor or a divisor lets the other operand reach any result.
            self.aim(operand, KeyRange::point(sort.float_key(1.0)));
        }
    }
}

/// The part of `domain` on which a monotone function lies in `keys`, found by binary search.
fn preimage(domain: KeyRange, keys: KeyRange, function: impl Fn(Key) -> Key) -> KeyRange {
    let first = |reached: &dyn Fn(Key) -> bool| {
        let mut low = domain.low;
        let mut end = domain.high + 1;
        if reached(function(low)) {
            return low;
        }
        if !reached(function(domain.high)) {
            return end;
        }
        while low < end {
            let middle = low + ((end - low) >> 1);
            if reached(function(middle)) { end = middle } else { low = middle + 1 }
        }
        low
    };
    if function(domain.low) <= function(domain.high) {
        KeyRange::new(first(&|key| key >= keys.low), first(&|key| key > keys.high) - 1)
    } else {
        KeyRange::new(first(&|key| key <= keys.high), first(&|key| key < keys.low) - 1)
    }
}

/// The number in `keys` that has these bits and is closest to `now`.
fn closest_with(bits: KnownBits, keys: KeyRange, now: Key) -> Option<Key> {
    let from = closest(keys, now);
    let found = [bits.next(from), bits.inverted().next(!from).map(|key| !key)];
    found.into_iter().flatten().filter(|&key| keys.contains(key)).min_by_key(|key| key.abs_diff(now))
}

fn point(key: Key) -> KeyRange {
    clamped(key, key)
}

/// Values near `now` for the left operand, at which the result lies in `keys`.
fn left_operand(op: ArithOp, keys: KeyRange, now: Key, right: Key) -> KeyRange {
    let signed = if right < 0 { negated(keys) } else { keys };
    let size = right.abs();
    match op {
        ArithOp::Add => sum(keys, point(-right)),
        ArithOp::Sub => sum(keys, point(right)),
        // At 1, this factor lets the other one reach any result.
        ArithOp::Mul if right == 0 => point(1),
        ArithOp::Mul => Some(KeyRange::new(ceiling(signed.low, size), signed.high.div_euclid(size)))
            .filter(|factors| !factors.is_empty())
            .unwrap_or(point(1)),
        ArithOp::Div | ArithOp::Rem if right == 0 => EMPTY,
        ArithOp::Div => clamped(
            signed.low.saturating_mul(size).saturating_sub(if signed.low <= 0 { size - 1 } else { 0 }),
            signed.high.saturating_mul(size).saturating_add(if signed.high >= 0 { size - 1 } else { 0 }),
        ),
        ArithOp::Rem => {
            let possible = keys.intersect(KeyRange::new(1 - size, size - 1));
            let rest = closest(if possible.is_empty() { keys } else { possible }, now % size);
            point(if rest.signum() * now.signum() < 0 { rest } else { now - now % size + rest })
        }
        ArithOp::Shl | ArithOp::Shr if !(0..64).contains(&right) => EMPTY,
        ArithOp::Shl => left_operand(ArithOp::Mul, keys, now, 1 << right),
        ArithOp::Shr => {
            clamped(keys.low.saturating_mul(1 << right), (keys.high + 1).saturating_mul(1 << right).saturating_sub(1))
        }
        ArithOp::BitAnd => point(
            closest_with(KnownBits { zeros: !right, ones: 0 }, keys, now & right)
                .map_or(now | closest(keys, 0), |result| (now & !right) | result),
        ),
        ArithOp::BitOr => point(
            closest_with(KnownBits { zeros: 0, ones: right }, keys, now | right)
                .map_or(now & closest(keys, 0), |result| (now & right) | (result & !right)),
        ),
        ArithOp::BitXor => point(closest(keys, now ^ right) ^ right),
    }
}

/// Values near `now` for the right operand, at which the result lies in `keys`.
fn right_operand(op: ArithOp, sort: Sort, keys: KeyRange, left: Key, now: Key) -> KeyRange {
    let first_of = |choices: &[KeyRange]| choices.iter().copied().find(|keys| !keys.is_empty()).unwrap_or(EMPTY);
    let counts = shift_counts(sort);
    match op {
        ArithOp::Sub => sum(negated(keys), point(left)),
        ArithOp::Div => {
            let divisors = KeyRange::new(1, left.abs() + 1);
            let by = |sign: Key| preimage(divisors, keys, |divisor| left / divisor * sign);
            first_of(&[by(1), negated(by(-1)), point(1)])
        }
        ArithOp::Rem => {
            let rest = closest(keys, left.checked_rem(now).unwrap_or(0));
            let leaves = |divisor: &Key| left.checked_rem(*divisor).is_some_and(|rest| keys.contains(rest));
            let divisor = (1..=8).chain([(left - rest).abs(), left.abs() + 1]).find(leaves);
            divisor.map_or(KeyRange::at_least(rest.abs() + 1), point)
        }
        ArithOp::Shl => first_of(&[preimage(counts, keys, |count| left.saturating_mul(1 << count)), point(0)]),
        ArithOp::Shr => first_of(&[preimage(counts, keys, |count| left >> count), point(0)]),
        _ => left_operand(op, keys, now, left),
    }
}
