//! Legalises Rust's `i128` and `u128`: turns their operations into ones on mathematical integers, which the solver has.
//!
//! Keys do not reach 128 bits, so no term may have such a sort. `a + b` becomes the exact sum, guarded by its fitting the
//! type or else cut down to 128 bits. Interval arithmetic leaves that out where the result always fits, as the product
//! of two `u64`s does.

use hashbrown::HashMap;
use num_bigint::BigInt;

use super::ArithOp::{Add, BitAnd, BitOr, BitXor, Div, Mul, Rem, Shl, Shr, Sub};
use super::{ArithOp, Connective, IntType, Number, Op, Overflow, Relation, Sort, TermId, TermInterner};

/// An exact term, and the least and the greatest value that it may have.
#[derive(Clone, Debug)]
struct Bounded {
    term: TermId,
    low: BigInt,
    high: BigInt,
}

/// The terms that stand for values of 128 bits.
///
/// Each is an exact term inside a conversion that changes nothing. The conversion's `Overflow`, which an exact result
/// ignores, keeps the `i128` and the `u128` of one value from being the same term.
#[derive(Debug, Default)]
pub(super) struct WideTerms(HashMap<TermId, (IntType, Bounded)>);

impl WideTerms {
    pub(super) fn int_type(&self, id: TermId) -> Option<IntType> {
        self.0.get(&id).map(|(int, _)| *int)
    }

    /// The term of an operation whose result has 128 bits. It reads no variable directly, and converts no float.
    pub(super) fn intern(&mut self, interner: &mut TermInterner, op: Op, int: IntType) -> TermId {
        let value = Legaliser { interner, known: self, int }.operation(op);
        let mark = if int.signed { Overflow::Undefined } else { Overflow::Wrap };
        let id = interner.intern(Op::Convert(mark, value.term), Sort::Exact);
        self.0.insert(id, (int, value));
        id
    }
}

struct Legaliser<'a> {
    interner: &'a mut TermInterner,
    known: &'a WideTerms,
    /// The type of the result.
    int: IntType,
}

fn power(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

impl Legaliser<'_> {
    fn operation(&mut self, op: Op) -> Bounded {
        match op {
            Op::Int(bits) => self.constant(if self.int.signed { bits.into() } else { (bits as u128).into() }),
            Op::Convert(_, a) => self.fitted(Overflow::Wrap, self.operand(a)),
            Op::Guarded(guard, a) => self.guarded(guard, self.operand(a)),
            Op::Select(selector, a, b) => {
                let (a, b) = (self.operand(a), self.operand(b));
                self.exact(Op::Select(selector, a.term, b.term), [a.low, a.high, b.low, b.high])
            }
            Op::Neg(overflow, a) => {
                let zero = self.constant(0.into());
                let negated = self.arith(Sub, &zero, &self.operand(a));
                self.fitted(overflow, negated)
            }
            Op::Abs(overflow, a) => {
                let a = self.operand(a);
                let size = self.exact(Op::Abs(overflow, a.term), [0.into(), a.high.max(-a.low)]);
                self.fitted(overflow, size)
            }
            Op::BitNot(a) => {
                let ones = self.operation(Op::Int(-1));
                self.arith(Sub, &ones, &self.operand(a))
            }
            Op::Arith(op @ (Shl | Shr), _, a, count) => {
                let shifted = self.shift(op, self.operand(a), count);
                self.fitted(Overflow::Wrap, shifted)
            }
            Op::Arith(op, overflow, a, b) => {
                let (a, b) = (self.operand(a), self.operand(b));
                let result = self.arith(op, &a, &b);
                if op != Rem || overflow == Overflow::Wrap {
                    return self.fitted(overflow, result);
                }
                // The remainder of `MIN` by -1 overflows, since their quotient does.
                let quotient = self.arith(Div, &a, &b);
                self.fits(&quotient).into_iter().fold(result, |result, guard| self.guarded(guard, result))
            }
            Op::Var(_) | Op::Float(_) | Op::Truth(_) | Op::Not(_) | Op::Connect(..) | Op::Compare(..) => {
                unreachable!("none of these has 128 bits")
            }
        }
    }

    /// The least and the greatest value of the result's type.
    fn ends(&self) -> [BigInt; 2] {
        if self.int.signed { [-power(127), power(127) - 1] } else { [0.into(), power(128) - 1] }
    }

    fn operand(&self, id: TermId) -> Bounded {
        let term = self.interner.terms()[id];
        let [low, high] = match (self.known.0.get(&id), term.constant, term.sort.int_type()) {
            (Some((_, known)), ..) => return known.clone(),
            (_, Some(Number::Int(value)), _) => [value.into(), value.into()],
            (_, _, Some(int)) => [int.min().into(), int.max().into()],
            // Only a saturating operation converts an exact integer, which it has clamped to the type.
            (_, _, None) => self.ends(),
        };
        Bounded { term: id, low, high }
    }

    /// A term whose value lies between the least and the greatest of these.
    fn exact<const N: usize>(&mut self, op: Op, mut values: [BigInt; N]) -> Bounded {
        values.sort();
        Bounded { term: self.interner.intern(op, Sort::Exact), low: values[0].clone(), high: values[N - 1].clone() }
    }

    fn constant(&mut self, value: BigInt) -> Bounded {
        if let Ok(small) = i128::try_from(&value) {
            return self.exact(Op::Int(small), [value]);
        }
        let [high, scale, low] = [&value >> 64, power(64), &value & (power(64) - 1)].map(|part| self.constant(part));
        let scaled = self.arith(Mul, &high, &scale);
        self.arith(Add, &scaled, &low)
    }

    fn guarded(&mut self, guard: TermId, value: Bounded) -> Bounded {
        self.exact(Op::Guarded(guard, value.term), [value.low, value.high])
    }

    /// The mathematical result of any operator but a shift.
    fn arith(&mut self, op: ArithOp, a: &Bounded, b: &Bounded) -> Bounded {
        let zero = BigInt::ZERO;
        let is_natural = a.low >= zero && b.low >= zero;
        let size = a.high.clone().max(-&a.low);
        let term = Op::Arith(op, Overflow::Undefined, a.term, b.term);
        let ends = match op {
            Add => [&a.low + &b.low, &a.high + &b.high],
            Sub => [&a.low - &b.high, &a.high - &b.low],
            Mul => return self.exact(term, [&a.low * &b.low, &a.low * &b.high, &a.high * &b.low, &a.high * &b.high]),
            Div | Rem if is_natural => [zero, size],
            Div => [-&size, size],
            Rem => [a.low.clone().min(zero.clone()), a.high.clone().max(zero)],
            BitAnd if b.low >= zero => [zero, b.high.clone()],
            BitAnd | BitOr | BitXor if is_natural => [zero, power(size.max(b.high.clone()).bits() as u32) - 1],
            BitAnd | BitOr | BitXor | Shl | Shr => self.ends(),
        };
        self.exact(term, ends)
    }

    /// An exact shift goes up to 63 places, so this one shifts twice by half the count, and then by its last bit. A
    /// count outside `0..128` has a half outside `0..64`, and so is undefined.
    fn shift(&mut self, op: ArithOp, a: Bounded, count: TermId) -> Bounded {
        let one = self.interner.intern(Op::Int(1), Sort::Exact);
        let mut exact = |op, a, b| self.interner.intern(Op::Arith(op, Overflow::Undefined, a, b), Sort::Exact);
        let (half, odd) = (exact(Shr, count, one), exact(BitAnd, count, one));
        let term = [half, half].into_iter().fold(a.term, |value, half| exact(op, value, half));
        let Bounded { low: least, high: most, .. } = self.operand(count);
        let [least, most] = [least, most].map(|it| u32::try_from(it.clamp(0.into(), 127.into())).unwrap_or(127));
        let by = |value: &BigInt, places: u32| if op == Shl { value << places } else { value >> places };
        let ends = [by(&a.low, least), by(&a.low, most), by(&a.high, least), by(&a.high, most)];
        self.exact(Op::Arith(op, Overflow::Undefined, term, odd), ends)
    }

    /// The condition under which the value fits the result's type, unless it always does.
    fn fits(&mut self, value: &Bounded) -> Option<TermId> {
        let [low, high] = self.ends();
        let sides =
            [(value.low < low, Relation::GreaterOrEqual, low), (value.high > high, Relation::LessOrEqual, high)];
        let mut all = None;
        for (_, relation, end) in sides.into_iter().filter(|(may_pass, ..)| *may_pass) {
            let end = self.constant(end).term;
            let within = self.interner.intern(Op::Compare(relation, value.term, end), Sort::Bool);
            let both = |other| self.interner.intern(Op::Connect(Connective::EagerAnd, other, within), Sort::Bool);
            all = Some(all.map_or(within, both));
        }
        all
    }

    /// The value in the result's type.
    fn fitted(&mut self, overflow: Overflow, value: Bounded) -> Bounded {
        let [low, high] = self.ends();
        if low <= value.low && value.high <= high {
            return value;
        }
        if overflow == Overflow::Undefined {
            let guard = self.fits(&value).expect("it passes an end");
            let ends = [value.low, value.high].map(|end| end.clamp(low.clone(), high.clone()));
            return self.exact(Op::Guarded(guard, value.term), ends);
        }
        let [offset, mask] = [low, power(128) - 1].map(|it| self.constant(it));
        if !self.int.signed {
            return self.arith(BitAnd, &value, &mask);
        }
        let raised = self.arith(Sub, &value, &offset);
        let cut = self.arith(BitAnd, &raised, &mask);
        self.arith(Add, &cut, &offset)
    }
}
