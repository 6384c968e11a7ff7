//! The functions of `math.h`, and the builtins on integers.

use crate::ir::{ArithOp, Key, Relation, Sort};
use crate::procedure::interpret::arithmetic::nudged;
use crate::procedure::interpret::functions::math;
use crate::procedure::interpret::loader::Liberties;
use crate::procedure::interpret::machine::{Errno, Machine};
use crate::procedure::interpret::operation::Operation;
use crate::procedure::interpret::run::EventKind;
use crate::procedure::interpret::stop::{Fault, Outcome, UNKNOWN_TYPE};
use crate::procedure::interpret::value::{Value, integer, size_of, unsigned};
use crate::procedure::{IntegerRoutine, MathRoutine};

/// By how many units in the last place two libraries may differ.
const LIBRARY_ERROR: Key = 4;

/// Whether IEEE 754 fixes the result. Libraries differ in the last place of the others.
fn is_exact(routine: MathRoutine) -> bool {
    use MathRoutine::{Ceil, Copysign, Fabs, Floor, Fmax, Fmin, Fmod, Rint, Round, Sqrt, Trunc};
    matches!(routine, Ceil | Copysign | Fabs | Floor | Fmax | Fmin | Fmod | Rint | Round | Sqrt | Trunc)
}

/// Whether libraries agree on this result of these arguments, as they do on `pow(2, 10)`.
fn is_exact_at(routine: MathRoutine, numbers @ [x, _, _]: [f64; 3]) -> bool {
    use MathRoutine::{Exp2, Hypot, Log2, Log10, Pow};
    numbers.iter().all(|it| it.fract() == 0.0 && it.abs() <= 1e6)
        && (matches!(routine, Exp2 | Hypot | Log2 | Log10 | Pow) || x == 0.0 || x == 1.0)
}

fn least_normal(sort: Sort) -> Value {
    Value::number(if sort == Sort::F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE }.to_bits())
}

impl Machine<'_, '_> {
    pub(super) fn math(
        &mut self,
        routine: MathRoutine,
        argument: Option<Sort>,
        sort: Sort,
        [x, y]: [Value; 2],
    ) -> Outcome<Value> {
        if matches!(routine, MathRoutine::Infinity | MathRoutine::Nan) {
            return Ok(Value::number(math(routine, 0.0, 0.0).to_bits()));
        }
        let own = argument.filter(|it| it.is_float()).ok_or(UNKNOWN_TYPE)?;
        let y = if routine == MathRoutine::IsNormal { least_normal(own) } else { y };
        let [x, y] = [x, y].map(|it| self.settled(it));
        self.run.work += 8;
        let mut result = self.run.graph.apply(Operation::Math(routine), own, x, y);
        let [float, first, second] = [result, x, y].map(|it| f64::from_bits(it.bits));
        if !float.is_normal() && !matches!(routine, MathRoutine::Fabs) && (float != 0.0 || !is_exact(routine)) {
            self.state.errno = Errno::Unknown;
        }
        let is_opposite = self.liberties == Liberties::Opposite;
        // Which of two zeros is the greater depends on the library.
        if is_opposite
            && matches!(routine, MathRoutine::Fmax | MathRoutine::Fmin)
            && first == second
            && x.bits != y.bits
        {
            result.bits = (-float).to_bits();
        }
        if !sort.is_float() {
            result = self.convert(result, own, sort)?;
            // Any number but zero may stand for true.
            if is_opposite && matches!(routine, MathRoutine::Signbit | MathRoutine::IsInfinite { has_sign: false }) {
                result.bits <<= 1;
            }
        } else if !is_exact(routine) && !is_exact_at(routine, [first, second, float]) && float.is_normal() {
            // Any library's result lies between those of the two runs.
            let steps = if is_opposite == (float > 0.0) { LIBRARY_ERROR } else { -LIBRARY_ERROR };
            result = nudged(result, sort, steps);
        }
        Ok(result)
    }

    /// The one of the first five arguments that stands for the class of the sixth.
    pub(super) fn classify(&mut self, arguments: &[Value], sort: Sort) -> Outcome<Value> {
        let [results @ .., number] = arguments.first_chunk::<6>().ok_or(UNKNOWN_TYPE)?;
        let class =
            self.run.graph.apply(Operation::Math(MathRoutine::Classify), Sort::F64, *number, least_normal(sort));
        let is_of = |at: &usize| {
            self.record(
                EventKind::Library,
                *at as u64,
                Relation::Equal,
                Sort::F64,
                [class, Value::number((*at as f64).to_bits())],
            )
        };
        Ok(results[(0..4).find(is_of).unwrap_or(4)])
    }

    /// `sorts` are those of the first two arguments, and of what the third leads to.
    pub(super) fn integer(
        &mut self,
        routine: IntegerRoutine,
        arguments: [Value; 3],
        sorts: [Option<Sort>; 3],
        sort: Sort,
    ) -> Outcome<Value> {
        let (value, own) = (self.plain(arguments[0])?, sorts[0].ok_or(UNKNOWN_TYPE)?);
        let int = own.int_type().ok_or(UNKNOWN_TYPE)?;
        let operation = match routine {
            IntegerRoutine::Abs => {
                self.require(value, Relation::NotEqual, Value::number(int.min() as u64), own, Fault::Overflow.into())?;
                Operation::Abs
            }
            IntegerRoutine::NetworkOrder if self.is_big_endian => return Ok(value),
            IntegerRoutine::Bswap | IntegerRoutine::NetworkOrder => Operation::Swap,
            IntegerRoutine::Clz | IntegerRoutine::Ctz => {
                self.require(
                    value,
                    Relation::NotEqual,
                    Value::number(0),
                    own,
                    Fault::Other("a count of the zeros of 0").into(),
                )?;
                if routine == IntegerRoutine::Clz {
                    Operation::LeadingZeros(int.bits)
                } else {
                    Operation::TrailingZeros
                }
            }
            IntegerRoutine::Ffs => {
                if self.record(EventKind::Library, 0, Relation::Equal, own, [value, Value::number(0)]) {
                    return Ok(Value::number(0));
                }
                let zeros = self.run.graph.apply_to(Operation::TrailingZeros, sort, value);
                return Ok(self.run.graph.with_constant(ArithOp::Add, sort, zeros, 1));
            }
            IntegerRoutine::Parity => {
                let ones = self.integer(IntegerRoutine::Popcount, arguments, sorts, sort)?;
                return Ok(self.run.graph.with_constant(ArithOp::BitAnd, sort, ones, 1));
            }
            IntegerRoutine::Popcount => Operation::Popcount,
            IntegerRoutine::Overflows(op) => return self.checked(op, arguments, sorts),
        };
        let value = if operation == Operation::Popcount { self.resize(value, unsigned(size_of(own))) } else { value };
        Ok(self.run.graph.apply_to(operation, sort, value))
    }

    /// Stores the wrapped result, and says whether it differs from the exact one.
    fn checked(&mut self, op: ArithOp, [left, right, target]: [Value; 3], sorts: [Option<Sort>; 3]) -> Outcome<Value> {
        let [Some(first), Some(second), Some(sort @ Sort::Int(int))] = sorts else { return Err(UNKNOWN_TYPE) };
        let (a, b) = (integer(left.bits, first), integer(self.plain(right)?.bits, second));
        let exact = match op {
            ArithOp::Add => a.checked_add(b),
            ArithOp::Sub => a.checked_sub(b),
            _ => a.checked_mul(b),
        };
        let result = self.run.graph.apply(Operation::Arith(op), sort, left, right);
        self.store(target, 0, sort, result)?;
        let mut overflows = Value::number(exact.is_none_or(|exact| !int.holds(exact)).into());
        let traced = self.run.graph.apply(Operation::Overflows(op, int), Sort::Bool, left, right);
        if traced.bits == overflows.bits {
            overflows = traced;
        }
        Ok(overflows)
    }
}
