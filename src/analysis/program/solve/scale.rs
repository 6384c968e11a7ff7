//! Encodes exact reals as integers: each is a multiple of `1 / unit`, for one unit that the whole run shares. With a
//! unit of 10, `x + 0.3 < 1.0` becomes `x + 3 < 10`.
//!
//! Sums and comparisons stay as they are, and a product is divided by the unit. Any finite run over the rationals has a
//! common denominator, so a proof for every unit holds of the rationals. Linear arithmetic cannot tell those from the
//! reals. With `x * y` it can, since `x * x = 2.0` has only an irrational solution. So where a proof is sought, such a
//! product is an uninterpreted value of which only the sign is known.

use num_bigint::BigInt;
use num_traits::{One, ToPrimitive, Zero};

use super::network::Network;
use crate::ir::program::Machine;
use crate::ir::program::real::{self, Real};
use crate::ir::{ArithOp, KeyRange, Number, Op, Relation, Sort, TermId};

/// A constant, as a multiple of the coarsest unit, has at most this many bits.
const CONSTANT_BITS: u64 = 85;

/// How many times finer than the coarsest unit `Grid::Fine` is.
const REFINEMENT: i128 = 1000;

/// The share of a budget that each grid gets.
pub(super) const GRID_SHARE: f64 = 0.2;

/// A choice of unit, and so of the values that reals can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Grid {
    /// The common denominator of the constants. Quotients are truncated. It is exact for a goal that depends on no real
    /// input and no quotient, such as a timer.
    Coarse,
    /// The run chooses any multiple of the coarse unit. This over-approximates the program, so it gives proofs.
    Every,
    /// One finer unit, with only the runs whose quotients fit it. This under-approximates the program, so it gives
    /// tests.
    Fine,
}

/// A grid in one network.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    grid: Grid,
    /// The unit is `denominator * multiple`.
    denominator: i128,
    multiple: TermId,
    /// What gives `multiple` its value in the first step: a constant, or an input.
    pub chosen_multiple: TermId,
}

impl Scale {
    /// There is none if the constants of these machines are too far apart in size.
    pub(super) fn new(network: &mut Network, grid: Grid, machines: &[&Machine]) -> Option<Self> {
        let constants = || machines.iter().flat_map(|machine| machine.reals.values());
        let mut denominator = BigInt::one();
        for constant in constants() {
            denominator *= (constant * &denominator).denom();
            if denominator.bits() > CONSTANT_BITS {
                return None;
            }
        }
        if constants().any(|constant| (constant * &denominator).numer().bits() > CONSTANT_BITS) {
            return None;
        }
        let chosen_multiple = match grid {
            Grid::Coarse => network.integer(1),
            Grid::Fine => network.integer(REFINEMENT),
            Grid::Every => network.input(Sort::Exact, KeyRange::at_least(1).into()),
        };
        let mut multiple = chosen_multiple;
        if grid == Grid::Every {
            let kept = network.register(Sort::Exact);
            multiple = network.term(Op::Select(network.first, chosen_multiple, kept), Sort::Exact);
            network.set_next(kept, multiple);
        }
        // Steps whose quotients do not fit are missing, whatever the goal.
        network.has_hidden_rounding |= grid == Grid::Fine;
        Some(Self { grid, denominator: denominator.to_i128()?, multiple, chosen_multiple })
    }

    /// Whether every run over the rationals is also one on this grid.
    pub(super) fn has_every_run(&self) -> bool {
        self.grid == Grid::Every
    }

    /// An input that may be any real.
    pub(super) fn input(&self, network: &mut Network) -> TermId {
        let input = network.input(Sort::Exact, KeyRange::ORDERED.into());
        self.approximate(network, input)
    }

    /// The real that an integer stands for, in a run that chose this multiple.
    pub(super) fn decode(&self, value: Number, multiple: Number) -> Number {
        let [value, multiple] = [value, multiple].map(|it| BigInt::from(it.key(Sort::Exact)));
        Number::Float(real::nearest(&Real::new(value, multiple * self.denominator)))
    }

    /// The network's term for a term of the machine that involves reals. `op` has the network's operands.
    pub(super) fn translate(&self, network: &mut Network, machine: &Machine, id: TermId, op: Op) -> TermId {
        let constant = |position: usize| machine.reals.get(machine.terms[id].op.operands().get(position)?);
        if let Some(value) = machine.reals.get(&id) {
            let steps = integer(network, (value * BigInt::from(self.denominator)).numer());
            return network.arith(ArithOp::Mul, steps, self.multiple);
        }
        let denominator = network.integer(self.denominator);
        let unit = network.arith(ArithOp::Mul, denominator, self.multiple);
        match (op, constant(0), constant(1)) {
            (Op::Arith(ArithOp::Mul, _, a, _), _, Some(factor))
            | (Op::Arith(ArithOp::Mul, _, _, a), Some(factor), _) => self.times(network, a, factor),
            (Op::Arith(ArithOp::Div, _, a, _), _, Some(divisor)) if !divisor.is_zero() => {
                self.times(network, a, &divisor.recip())
            }
            (Op::Arith(kind @ (ArithOp::Mul | ArithOp::Div), _, a, b), ..) if self.grid == Grid::Every => {
                uninterpreted(network, kind, op, [a, b])
            }
            (Op::Arith(ArithOp::Mul, _, a, b), ..) => {
                let product = network.arith(ArithOp::Mul, a, b);
                self.quotient(network, product, unit)
            }
            (Op::Arith(ArithOp::Div, _, a, b), ..) => {
                let dividend = network.arith(ArithOp::Mul, a, unit);
                let is_zero = network.is_zero(b);
                let divisor = network.term(Op::Select(is_zero, unit, b), Sort::Exact);
                self.quotient(network, dividend, divisor)
            }
            (Op::Convert(_, a), ..) if machine.terms[id].sort.is_float() => network.arith(ArithOp::Mul, a, unit),
            (Op::Convert(_, a), ..) => network.arith(ArithOp::Div, a, unit),
            (Op::Compare(..), ..) => network.term(op, Sort::Bool),
            _ => network.term(op, Sort::Exact),
        }
    }

    /// The product of a scaled value and a constant.
    fn times(&self, network: &mut Network, value: TermId, factor: &Real) -> TermId {
        let [numerator, denominator] = [factor.numer(), factor.denom()].map(|it| integer(network, it));
        let product = network.arith(ArithOp::Mul, value, numerator);
        if factor.is_integer() { product } else { self.quotient(network, product, denominator) }
    }

    /// The integer quotient, for a divisor that is not zero. Except on the coarse grid, only steps in which it leaves
    /// no remainder are allowed.
    fn quotient(&self, network: &mut Network, dividend: TermId, divisor: TermId) -> TermId {
        let mut quotient = network.arith(ArithOp::Div, dividend, divisor);
        if self.grid == Grid::Every {
            quotient = result_of(network, network.terms()[quotient].op, [dividend, divisor]);
        }
        if self.grid != Grid::Coarse {
            let product = network.arith(ArithOp::Mul, quotient, divisor);
            let fits = network.equal(product, dividend);
            require_where_defined(network, fits);
        }
        self.approximate(network, quotient)
    }

    /// Marks a term that cannot take all the values of the real that it stands for, so that no proof which reads it
    /// counts as exact.
    fn approximate(&self, network: &mut Network, term: TermId) -> TermId {
        if !self.has_every_run() {
            // A constant could be folded away before a goal's cone shows it.
            network.has_hidden_rounding |= network.terms()[term].constant.is_some();
            network.approximations.insert(term);
        }
        term
    }
}

fn integer(network: &mut Network, value: &BigInt) -> TermId {
    network.integer(value.to_i128().expect("a scale has only constants of at most `CONSTANT_BITS` bits"))
}

/// Any integer, which is defined where the operands are.
fn result_of(network: &mut Network, op: Op, operands: [TermId; 2]) -> TermId {
    let result = network.uninterpreted_result(op);
    let defined = operands.map(|operand| network.defined(operand));
    let defined = network.all(defined);
    if network.truth(defined) == Some(true) { result } else { network.term(Op::Guarded(defined, result), Sort::Exact) }
}

fn require_where_defined(network: &mut Network, claim: TermId) {
    let fails = network.has(claim, false);
    let holds = network.not(fails);
    network.require(holds);
}

/// A product or a quotient of two variables, of which only the sign is known. A quotient by zero may be anything.
fn uninterpreted(network: &mut Network, kind: ArithOp, op: Op, [a, b]: [TermId; 2]) -> TermId {
    let result = result_of(network, op, [a, b]);
    let zero = network.integer(0);
    let [a_is_zero, b_is_zero, is_zero] = [a, b, result].map(|it| network.is_zero(it));
    let [a_is_negative, b_is_negative, is_negative] =
        [a, b, result].map(|it| network.term(Op::Compare(Relation::Less, it, zero), Sort::Bool));
    let has_zero = network.or(a_is_zero, b_is_zero);
    let signs_differ = network.differ(a_is_negative, b_is_negative);
    let has_no_zero = network.not(has_zero);
    let must_be_negative = network.and(has_no_zero, signs_differ);
    let errors = [network.differ(is_zero, has_zero), network.differ(is_negative, must_be_negative)];
    let is_wrong = network.any(errors);
    let mut holds = network.not(is_wrong);
    if kind == ArithOp::Div {
        holds = network.or(b_is_zero, holds);
    }
    require_where_defined(network, holds);
    network.has_uninterpreted = true;
    result
}
