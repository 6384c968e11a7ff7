//! A comparison in normal form: one quantity, and the range of its values at which the operands are equal.
//!
//! `x > 10` and `3 == x` both become questions about where `x` lies, and `a < b` and `b <= a` about where `a - b` lies.
//! That `x` or `a - b` is the *quantity*. So the solver can relate such comparisons, and their boundary goals, without
//! solving anything. Values are *keys*: integers themselves, or the ranks of floats, so that one *step* is 1 or one
//! representable float.

use super::{Key, KeyRange, Number, Op, Overflow, Quantity, Sort, TermId, Terms, Val, eval};

/// Where the values of a quantity lie when one operand of a comparison is less than, or equal to, the other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NormalisedComparison {
    pub quantity: Quantity,
    /// The values at which the operands are equal. It is empty for `n > 2.5`, and then lies between 2 and 3.
    pub equal: KeyRange,
    /// Whether the operands are compared as floats.
    pub floats: bool,
    /// Whether low values mean that the left operand is the greater one.
    mirrored: bool,
}

impl NormalisedComparison {
    pub(crate) fn new(terms: &Terms, left: TermId, right: TermId) -> Self {
        let (left, right) = (without_widening(terms, left), without_widening(terms, right));
        // All huge integers share one key, so a huge constant is treated as any other term.
        let as_constant = |id: TermId| {
            let is_moderate = |key: Key| key.abs() < KeyRange::ORDERED.high / 2;
            terms[id].constant.filter(|constant| is_moderate(constant.key(terms[id].sort)))
        };
        match (as_constant(left), as_constant(right)) {
            (_, Some(constant)) => Self::against(terms, left, constant, false),
            (Some(constant), None) => Self::against(terms, right, constant, true),
            (None, None) => Self {
                quantity: Quantity { left: left.min(right), right: Some(left.max(right)) },
                equal: KeyRange::point(0),
                floats: terms[left].sort.is_float(),
                mirrored: left > right,
            },
        }
    }

    /// A number used as a condition, which compares it with zero.
    pub(crate) fn truth(terms: &Terms, term: TermId) -> Self {
        let (quantity, floats) = (Quantity::of(without_widening(terms, term)), terms[term].sort.is_float());
        Self { quantity, equal: KeyRange::point(0), floats, mirrored: false }
    }

    /// A term against a constant. An integer or an `f32` that is widened to meet a float constant is measured in its
    /// own sort, whose values are the only neighbours that the constant can have.
    fn against(terms: &Terms, term: TermId, constant: Number, mirrored: bool) -> Self {
        let sort = terms[term].sort;
        if let (Op::Convert(_, inner), Number::Float(constant)) = (terms[term].op, constant)
            && let narrow = terms[inner].sort
            && narrow != Sort::F64
            && (narrow != Sort::Exact || constant.abs() < (KeyRange::ORDERED.high / 2) as f64)
        {
            let widened = |key| eval::convert(Overflow::Wrap, sort, &Number::of_key(key, narrow).into());
            let first = |reached: fn(&f64, &f64) -> bool| {
                first_key(
                    narrow.ordered_keys(),
                    |key| matches!(widened(key), Val::Float(at) if reached(&at, &constant)),
                )
            };
            let equal = KeyRange::new(first(f64::ge), first(f64::gt) - 1);
            return Self { quantity: Quantity::of(without_widening(terms, inner)), equal, floats: true, mirrored };
        }
        Self {
            quantity: Quantity::of(term),
            equal: KeyRange::point(constant.key(sort)),
            floats: sort.is_float(),
            mirrored,
        }
    }

    /// The values of the quantity at which the left operand is `nearest` to `farthest` steps above the right one, or
    /// below it if not `above`. No `farthest` means any distance.
    pub(crate) fn apart(self, above: bool, nearest: Key, farthest: Option<Key>) -> KeyRange {
        let KeyRange { low, high } = self.equal;
        let range = if above == self.mirrored {
            KeyRange::new(farthest.map_or(KeyRange::ORDERED.low, |steps| low - steps), low - nearest)
        } else {
            KeyRange::new(high + nearest, farthest.map_or(KeyRange::ORDERED.high, |steps| high + steps))
        };
        range.intersect(KeyRange::ORDERED)
    }

    /// The quantity's value when the operands have these values of the sort in which they are compared. There is none
    /// if that cannot be told from them.
    #[cfg(feature = "c")]
    pub(crate) fn value_at(self, terms: &Terms, mut operands: [Number; 2], sort: Sort) -> Option<Key> {
        if self.mirrored {
            operands.reverse();
        }
        let own = terms[self.quantity.left].sort;
        match operands {
            [Number::Float(first), Number::Float(second)] if first.is_nan() || second.is_nan() => {
                Some(KeyRange::NAN.low)
            }
            [first, second] if self.quantity.right.is_some() => Some(first.key(sort) - second.key(sort)),
            // The integer was rounded on its way to a float, unless it is small.
            [Number::Float(value), _] if !own.is_float() => (value.abs() < 16_777_216.0).then_some(value as Key),
            [value, _] => Some(value.key(own)),
        }
    }

    /// How many steps the left operand lies above the right one at this value.
    #[cfg(feature = "c")]
    pub(crate) fn difference_at(self, value: Key) -> Key {
        if (value > self.equal.high) == self.mirrored { -self.distance(value) } else { self.distance(value) }
    }

    /// How many steps apart the operands are at this value.
    pub(crate) fn distance(self, value: Key) -> Key {
        (self.equal.low - value).max(value - self.equal.high).max(0)
    }

    /// The values of the quantity at which `left < right`. The next three are the same for `>`, `<=` and `>=`.
    pub(crate) fn less(self) -> KeyRange {
        self.apart(false, 1, None)
    }

    pub(crate) fn greater(self) -> KeyRange {
        self.apart(true, 1, None)
    }

    pub(crate) fn less_or_equal(self) -> KeyRange {
        if self.mirrored { KeyRange::at_least(self.equal.low) } else { KeyRange::at_most(self.equal.high) }
    }

    pub(crate) fn greater_or_equal(self) -> KeyRange {
        if self.mirrored { KeyRange::at_most(self.equal.high) } else { KeyRange::at_least(self.equal.low) }
    }
}

/// The first key at which a monotone predicate holds, or the one past the range.
fn first_key(range: KeyRange, holds: impl Fn(Key) -> bool) -> Key {
    let mut low = range.low;
    let mut end = range.high + 1;
    while low < end {
        let middle = low + (end - low) / 2;
        if holds(middle) { end = middle } else { low = middle + 1 }
    }
    low
}

/// The term inside any conversions that keep every key.
fn without_widening(terms: &Terms, mut id: TermId) -> TermId {
    while let Op::Convert(_, inner) = terms[id].op
        && terms[id].sort.includes(terms[inner].sort)
    {
        id = inner;
    }
    id
}
