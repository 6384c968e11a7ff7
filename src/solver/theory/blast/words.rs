//! Circuits for mathematical integers: ripple-carry addition, shift-and-add multiplication, restoring division and a
//! barrel shifter. A word is as wide as its values need, so nothing here overflows.

use crate::ir::KeyRange;
use crate::solver::aig::{Circuit, Gate};

/// Two's complement, lowest bit first. The last bit is the sign, which repeats without end.
#[derive(Clone, Debug)]
pub(crate) struct Word(Vec<Gate>);

impl Word {
    /// The word with these bits, lowest first, of which the last is the sign. Repeats of the sign are dropped.
    pub(crate) fn signed(bits: impl IntoIterator<Item = Gate>) -> Self {
        let mut bits: Vec<Gate> = bits.into_iter().collect();
        while matches!(bits[..], [.., below, sign] if below == sign) {
            bits.pop();
        }
        if bits.is_empty() {
            bits.push(Gate::FALSE);
        }
        Self(bits)
    }

    /// The natural number with these bits, lowest first.
    pub(crate) fn unsigned(bits: impl IntoIterator<Item = Gate>) -> Self {
        Self::signed(bits.into_iter().chain([Gate::FALSE]))
    }

    pub(crate) fn constant(value: i128) -> Self {
        Self::signed((0..=bits_of(value)).map(|place| Gate::constant(value >> place & 1 == 1)))
    }

    /// How many bits hold a range.
    #[cfg(feature = "lustre")]
    pub(crate) fn bits_for(range: KeyRange) -> usize {
        layout(range).0
    }

    pub(crate) fn width(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn bit(&self, place: usize) -> Gate {
        self.0[place.min(self.0.len() - 1)]
    }

    pub(crate) fn bits(&self, places: std::ops::Range<usize>) -> impl DoubleEndedIterator<Item = Gate> {
        places.map(|place| self.bit(place))
    }

    pub(crate) fn sign(&self) -> Gate {
        self.bit(usize::MAX)
    }

    /// The lowest bits, read as a signed or an unsigned number.
    pub(super) fn wrapped(&self, count: usize, signed: bool) -> Self {
        if signed { Self::signed(self.bits(0..count)) } else { Self::unsigned(self.bits(0..count)) }
    }

    /// The same number in fewer bits, given that it lies in a bounded range.
    pub(crate) fn narrowed(&self, range: KeyRange) -> Self {
        let (count, signed) = layout(range);
        self.wrapped(count, signed)
    }

    pub(super) fn inverted(&self) -> Self {
        Self(self.0.iter().map(|&bit| !bit).collect())
    }

    pub(super) fn shifted_left(&self, count: usize) -> Self {
        Self::signed(std::iter::repeat_n(Gate::FALSE, count).chain(self.0.iter().copied()))
    }

    pub(super) fn shifted_right(&self, count: usize) -> Self {
        Self::signed(self.bits(count..self.width().max(count + 1)))
    }

    /// The number, if it fits, when the gates have these values.
    pub(super) fn value(&self, of: impl Fn(Gate) -> bool) -> i128 {
        self.0.iter().rev().fold(-i128::from(of(self.sign())), |value, &bit| value << 1 | i128::from(of(bit)))
    }

    fn constant_bits(&self) -> usize {
        self.0.iter().filter(|bit| bit.as_constant().is_some()).count()
    }
}

/// The bits that a number needs beside its sign.
fn bits_of(value: i128) -> usize {
    (128 - (value ^ (value >> 127)).leading_zeros()) as usize
}

/// How many bits hold a range, and whether the last is a sign.
pub(super) fn layout(range: KeyRange) -> (usize, bool) {
    let signed = range.low < 0;
    (bits_of(range.low).max(bits_of(range.high)) + usize::from(signed), signed)
}

impl Circuit {
    /// Applies `gate` to each two bits of the same place.
    pub(super) fn bitwise(&mut self, a: &Word, b: &Word, mut gate: impl FnMut(&mut Self, Gate, Gate) -> Gate) -> Word {
        Word::signed((0..a.width().max(b.width())).map(|place| gate(self, a.bit(place), b.bit(place))))
    }

    /// A multiplexer on words.
    pub(crate) fn choose(&mut self, selector: Gate, then: &Word, otherwise: &Word) -> Word {
        self.bitwise(then, otherwise, |circuit, a, b| circuit.mux(selector, a, b))
    }

    pub(super) fn nonzero(&mut self, a: &Word) -> Gate {
        self.any(a.bits(0..a.width()))
    }

    pub(crate) fn equal(&mut self, a: &Word, b: &Word) -> Gate {
        let differences = self.bitwise(a, b, Self::xor);
        !self.nonzero(&differences)
    }

    /// Whether `a < b`: the borrow out of `a - b`, with the sign bits inverted.
    pub(crate) fn less(&mut self, a: &Word, b: &Word) -> Gate {
        let width = a.width().max(b.width());
        (0..width).fold(Gate::FALSE, |less, place| {
            let is_sign = place + 1 == width;
            self.majority(a.bit(place).is(is_sign), b.bit(place).is(!is_sign), less).0
        })
    }

    /// The carry of a full adder: whether at least two of the gates are true. It also gives `a ^ b` if that had to be
    /// built, for the sum to reuse.
    fn majority(&mut self, a: Gate, b: Gate, c: Gate) -> (Gate, Option<Gate>) {
        for (fixed, x, y) in [(a, b, c), (b, a, c), (c, a, b)] {
            if let Some(value) = fixed.as_constant() {
                return (if value { self.or(x, y) } else { self.and(x, y) }, None);
            }
        }
        let differ = self.xor(a, b);
        (self.mux(differ, c, a), Some(differ))
    }

    pub(super) fn add_with_carry(&mut self, a: &Word, b: &Word, mut carry: Gate) -> Word {
        let both_natural = a.sign() == Gate::FALSE && b.sign() == Gate::FALSE;
        let width = a.width().max(b.width()) + usize::from(!both_natural);
        let bits = (0..width).map(|place| {
            let (next, differ) = self.majority(a.bit(place), b.bit(place), carry);
            let differ = differ.unwrap_or_else(|| self.xor(a.bit(place), b.bit(place)));
            self.xor(differ, std::mem::replace(&mut carry, next))
        });
        if both_natural { Word::unsigned(bits) } else { Word::signed(bits) }
    }

    pub(super) fn add(&mut self, a: &Word, b: &Word) -> Word {
        self.add_with_carry(a, b, Gate::FALSE)
    }

    pub(super) fn subtract(&mut self, a: &Word, b: &Word) -> Word {
        self.add_with_carry(a, &b.inverted(), Gate::TRUE)
    }

    pub(super) fn negate_if(&mut self, negate: Gate, a: &Word) -> Word {
        // Negation flips every bit above the lowest that is set.
        let mut any_below = Gate::FALSE;
        Word::signed(a.bits(0..a.width() + 1).map(|bit| {
            let flips = self.and(negate, any_below);
            any_below = self.or(any_below, bit);
            self.xor(bit, flips)
        }))
    }

    pub(super) fn absolute(&mut self, a: &Word) -> Word {
        self.negate_if(a.sign(), a).wrapped(a.width(), false)
    }

    pub(super) fn multiply(&mut self, a: &Word, b: &Word) -> Word {
        let unknown_bits = |word: &Word| word.width() - word.constant_bits();
        let (a, b) = if unknown_bits(a) < unknown_bits(b) { (b, a) } else { (a, b) };
        // One row is added for each bit of `b`, and that of its sign is subtracted. Each row settles one low bit.
        let mut settled = Vec::new();
        let mut rest = Word::constant(0);
        for place in 0..b.width() {
            if b.bit(place) != Gate::FALSE {
                let row = Word::signed(a.bits(0..a.width()).map(|bit| self.and(bit, b.bit(place))));
                rest = if place + 1 == b.width() { self.subtract(&rest, &row) } else { self.add(&rest, &row) };
            }
            settled.push(rest.bit(0));
            rest = rest.shifted_right(1);
        }
        Word::signed(settled.into_iter().chain(rest.0))
    }

    /// The quotient and remainder of natural numbers, given that the quotient has at most `places` bits.
    pub(super) fn long_divide(&mut self, dividend: &Word, divisor: &Word, places: usize) -> (Word, Word) {
        let mut quotient = vec![Gate::FALSE; places];
        let mut rest = dividend.shifted_right(places);
        for place in (0..places).rev() {
            rest = Word::signed([dividend.bit(place)].into_iter().chain(rest.0));
            let reduced = self.subtract(&rest, divisor);
            quotient[place] = !reduced.sign();
            rest = self.choose(reduced.sign(), &rest, &reduced).wrapped(rest.width().min(divisor.width()) - 1, false);
        }
        (Word::unsigned(quotient), rest)
    }

    /// A barrel shifter: shifts with `by`, by the number in the lowest `places` bits of `count`.
    pub(super) fn shift(&mut self, a: &Word, count: &Word, places: usize, by: fn(&Word, usize) -> Word) -> Word {
        (0..places).fold(a.clone(), |word, place| match count.bit(place) {
            Gate::FALSE => word,
            bit => self.choose(bit, &by(&word, 1 << place), &word),
        })
    }

    /// Whether the number lies in a range, whose ends may be unbounded.
    pub(crate) fn within(&mut self, a: &Word, range: KeyRange) -> Gate {
        let (low, high) = (Word::constant(range.low), Word::constant(range.high));
        let (has_low, has_high) = (range.low > KeyRange::ORDERED.low, range.high < KeyRange::ORDERED.high);
        if has_low && has_high && range.low == range.high {
            return self.equal(a, &low);
        }
        let below = if has_low { self.less(a, &low) } else { Gate::FALSE };
        let above = if has_high { self.less(&high, a) } else { Gate::FALSE };
        self.and(!below, !above)
    }
}
