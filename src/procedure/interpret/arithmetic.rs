//! Arithmetic and conversions, with the checks for what is undefined.

use super::loader::Liberties;
use super::machine::Machine;
use super::operation::{Operation, round, undefined, wrap};
use super::stop::{ADDRESS_AS_NUMBER, Cause, Fault, Outcome};
use super::value::{I64, Value, integer, object_of, offset_of, size_of};
use crate::ir::{ArithOp, IntType, Key, Relation, Sort};

impl Machine<'_, '_> {
    /// The value, unless it is an address, whose number no test can know.
    #[inline]
    pub(super) fn plain(&self, value: Value) -> Outcome<Value> {
        if value.is_address() { Err(ADDRESS_AS_NUMBER) } else { Ok(value) }
    }

    #[inline]
    pub(super) fn arithmetic(
        &mut self,
        op: ArithOp,
        sort: Sort,
        is_strict: bool,
        operands: [Value; 2],
    ) -> Outcome<Value> {
        let [left, right] = operands;
        if left.is_address() || right.is_address() {
            return self.arithmetic_on_address(op, sort, operands);
        }
        if let Sort::Int(int) = sort {
            if right.is_symbolic() {
                self.check_right_operand(op, int, right);
            }
            if let Some(fault) = undefined(op, int, is_strict, left.bits, right.bits) {
                return Err(self.fail_arithmetic(op, int, operands, fault));
            }
        }
        Ok(self.run.graph.apply(Operation::Arith(op), sort, left, right))
    }

    /// Records what a divisor or the count of a shift must be.
    fn check_right_operand(&mut self, op: ArithOp, int: IntType, right: Value) {
        let _ = match op {
            ArithOp::Div | ArithOp::Rem => {
                self.require(right, Relation::NotEqual, Value::number(0), Sort::Int(int), Cause::TooLong)
            }
            ArithOp::Shl | ArithOp::Shr => self.require_at_most(right, u64::from(int.bits) - 1, Cause::TooLong),
            _ => Ok(()),
        };
    }

    #[cold]
    fn fail_arithmetic(&mut self, op: ArithOp, int: IntType, [left, right]: [Value; 2], fault: Fault) -> Cause {
        let is_shift = matches!(op, ArithOp::Shl | ArithOp::Shr);
        if fault == Fault::DivisionByZero || (is_shift && right.bits >= int.bits.into()) {
            return fault.into();
        }
        let overflows = self.run.graph.apply(Operation::Overflows(op, int), Sort::Bool, left, right);
        self.fail(overflows, fault.into())
    }

    /// What can be computed from an address that has been made an integer, without knowing its number.
    #[cold]
    fn arithmetic_on_address(&mut self, op: ArithOp, sort: Sort, [left, right]: [Value; 2]) -> Outcome<Value> {
        let commutes = matches!(op, ArithOp::Add | ArithOp::BitAnd);
        let (address, other) = if commutes && right.is_address() { (right, left) } else { (left, right) };
        if op == ArithOp::Sub && address.is_address() && other.is_address() {
            return self.difference(address, other, sort, 1);
        }
        let bits =
            sort.int_type().filter(|_| address.is_address() && !other.is_address()).ok_or(ADDRESS_AS_NUMBER)?.bits;
        let step = IntType::signed(bits).wrap(other.bits.into()) as i64;
        let alignment = i64::from(self.alignment_to_rely_on(address));
        let offset = offset_of(address.bits);
        let moved = match op {
            ArithOp::Add => offset.saturating_add(step),
            ArithOp::Sub => offset.saturating_sub(step),
            ArithOp::BitAnd if (0..alignment).contains(&step) => return Ok(Value::number((offset & step) as u64)),
            ArithOp::BitAnd if (-alignment..0).contains(&step) => offset & step,
            ArithOp::Rem if (1..=alignment).contains(&step) && alignment % step == 0 => {
                return Ok(Value::number(offset.rem_euclid(step) as u64));
            }
            _ => return Err(ADDRESS_AS_NUMBER),
        };
        if moved.unsigned_abs() >= 1 << 24 {
            return Err(ADDRESS_AS_NUMBER);
        }
        let mut result = Value::address(object_of(address.bits), moved);
        if op == ArithOp::Add && other.bits == step as u64 {
            result.node = self.run.graph.apply(Operation::Arith(op), I64, address, other).node;
        }
        Ok(result)
    }

    #[inline]
    pub(super) fn convert(&mut self, value: Value, source: Sort, target: Sort) -> Outcome<Value> {
        if value.is_address() {
            return match target {
                Sort::Bool => Ok(self.run.graph.apply(
                    Operation::Compare(Relation::NotEqual, source),
                    target,
                    value,
                    Value::number(0),
                )),
                Sort::Int(_) | Sort::Pointer(_) if size_of(target) >= self.pointer_size => Ok(value),
                _ => Err(ADDRESS_AS_NUMBER),
            };
        }
        if let (true, Sort::Int(int)) = (source.is_float(), target) {
            let float = f64::from_bits(value.bits);
            if float.is_nan() || !int.holds(float as i128) {
                let (relation, bound) =
                    if float < 0.0 { (Relation::Greater, int.min() / 2 - 1) } else { (Relation::Less, int.max() / 2) };
                let _ = self.require(value, relation, Value::number((bound as f64).to_bits()), source, Cause::TooLong);
                return Err(Fault::Other("a conversion of a float that its integer type cannot hold").into());
            }
        }
        Ok(self.run.graph.apply_to(Operation::Convert(source), target, value))
    }

    /// Converts an integer, without a node where the bits cannot change.
    pub(super) fn resize(&mut self, value: Value, target: Sort) -> Value {
        let source = self.run.graph[value.node].sort;
        if !value.is_symbolic() {
            Value::number(wrap(target, value.bits))
        } else if target.includes(source) {
            value
        } else {
            self.run.graph.apply_to(Operation::Convert(source), target, value)
        }
    }

    /// A product as it might count in a fused multiply-add, in which it is not rounded.
    pub(super) fn fused(&self, product: Value, sort: Sort, operands: [Value; 2]) -> Value {
        let [left, right] = operands.map(|it| f64::from_bits(it.bits));
        let error = left.mul_add(right, -f64::from_bits(product.bits));
        let is_unchanged = self.liberties == Liberties::Usual || error == 0.0 || !error.is_finite();
        if is_unchanged { product } else { nudged(product, sort, if error > 0.0 { 1 } else { -1 }) }
    }

    /// A float whose bits are about to be seen. Those of a NaN depend on the processor and on what the compiler folds.
    pub(super) fn settled(&self, value: Value) -> Value {
        let bits = if self.liberties == Liberties::Usual { 0x7ff8 << 48 } else { u64::MAX };
        if f64::from_bits(value.bits).is_nan() { Value { bits, ..value } } else { value }
    }

    /// An argument of a library routine that counts bytes.
    pub(super) fn byte_count(&mut self, count: Value, most: u64) -> Outcome<u64> {
        self.require_at_most(self.plain(count)?, most, Cause::TooLarge)?;
        Ok(integer(count.bits, I64) as u64)
    }
}

/// The float that lies so many places up. It is no further than the largest that is finite.
pub(super) fn nudged(value: Value, sort: Sort, steps: Key) -> Value {
    let largest = sort.float_key(if sort == Sort::F32 { f32::MAX.into() } else { f64::MAX });
    let key = (sort.float_key(f64::from_bits(value.bits)) + steps).clamp(-largest, largest);
    Value { bits: round(sort, sort.float_of(key)), ..value }
}
