//! Turns terms into linear forms and rows that every solution of the problem satisfies.
//!
//! A term has a form only once it is known to be a number: defined, and not NaN. What no single set of rows can say
//! is left pending, and what is not linear at all is a free column within the term's bounds. A float's form is its key.

use smallvec::SmallVec;

use super::form::{Attempt, Column, Form, GaveUp};
use super::omega::Row;
use crate::ir::{ArithOp, KeyRange, KeySet, Number, Op, Overflow, Quantity, Sort, TermId};
use crate::solver::theory::bounds::{BoundsTable, shift_counts};
use crate::solver::theory::choice::{EMPTY, closest, hull, ordered};
use crate::solver::theory::problem::Problem;
use crate::solver::theory::ranges::{ENDLESS, corners, covers, is_bounded, magnitude, only_key, sum, truth_keys};

/// Something true of every solution that takes a split into cases to say.
#[derive(Clone, Debug)]
pub(super) enum Pending {
    /// The form lies in none of the set's gaps.
    Member(Form, KeySet),
    /// A remainder is not of the other sign than its dividend.
    Sign {
        dividend: Form,
        rest: Form,
    },
    /// A remainder is smaller in size than its divisor.
    Smaller {
        divisor: Form,
        rest: Form,
    },
    Absolute {
        of: Form,
        result: Form,
    },
    /// `result` is two to the power of `count`.
    Power {
        count: Form,
        result: Form,
    },
    /// `split` says whether the factors' signs have been told apart.
    Product {
        factors: [Column; 2],
        result: Column,
        split: bool,
    },
    /// The effect is zero, or has the sign of the cause.
    Follows {
        cause: Form,
        effect: Form,
    },
    /// The term's column has the value that its operands give it.
    Choice(TermId),
    /// The goal at this position holds, which allows NaN or "undefined".
    Goal(usize),
}

/// An operation whose result has a column, which all its uses share.
#[derive(Clone, Debug, PartialEq)]
enum Shared {
    Floor(Form, i128),
    Quotient(Form, Form),
    Power(Form),
    Product([Column; 2]),
}

#[derive(Clone, Debug)]
pub(super) enum Slot {
    Unread,
    Number(Form),
    Nan,
}

#[derive(Clone)]
pub(super) struct System<'a, 'p> {
    pub problem: &'a Problem<'p>,
    pub bounds: &'a BoundsTable,
    /// Whether to leave out the solutions in which something wraps.
    plain: bool,
    pub rows: Vec<Row>,
    pub pending: Vec<Pending>,
    /// For each column, the values it can have, and the one it should have.
    pub ranges: Vec<KeyRange>,
    pub preferred: Vec<i128>,
    /// For each term of the cone.
    slots: Vec<Slot>,
    shared: Vec<(Shared, Form)>,
}

impl<'a, 'p> System<'a, 'p> {
    pub(super) fn new(problem: &'a Problem<'p>, bounds: &'a BoundsTable, plain: bool) -> Attempt<Self> {
        let mut system = Self {
            problem,
            bounds,
            plain,
            rows: Vec::new(),
            pending: Vec::new(),
            ranges: Vec::new(),
            preferred: Vec::new(),
            slots: vec![Slot::Unread; problem.cone.len()],
            shared: Vec::new(),
        };
        for (position, goal) in problem.goals.iter().enumerate() {
            let reading = bounds.quantity_value(goal.quantity);
            let may_be = |possible, keys: KeyRange| possible && goal.allowed.contains(keys.low);
            if may_be(reading.nan, KeyRange::NAN) || may_be(reading.undefined, KeyRange::UNDEFINED) {
                system.pending.push(Pending::Goal(position));
            } else {
                system.assume_reading(goal.quantity, &goal.allowed)?;
            }
        }
        Ok(system)
    }

    /// About how many rows' worth of memory a copy takes.
    pub(super) fn size(&self) -> usize {
        self.rows.len() + self.slots.len()
    }

    pub(super) fn slot(&self, id: TermId) -> &Slot {
        &self.slots[self.place(id)]
    }

    fn place(&self, id: TermId) -> usize {
        self.problem.cone.partition_point(|&each| each < id)
    }

    pub(super) fn assume(&mut self, form: &Form, keys: KeyRange) -> Attempt<()> {
        let (low, high) =
            (Some(keys.low).filter(|&low| low > -ENDLESS), Some(keys.high).filter(|&high| high < ENDLESS));
        self.rows.push(Row::new(form.clone(), low, high)?);
        Ok(())
    }

    pub(super) fn assume_equal(&mut self, a: &Form, b: &Form) -> Attempt<()> {
        self.assume(&a.add(-1, b)?, KeyRange::point(0))
    }

    fn assume_member(&mut self, form: &Form, keys: &KeySet) -> Attempt<()> {
        if ordered(keys).nth(1).is_some() {
            self.pending.push(Pending::Member(form.clone(), keys.clone()));
        }
        self.assume(form, hull(keys))
    }

    /// Assumes that the reading is one of the set's numbers.
    pub(super) fn assume_reading(&mut self, quantity: Quantity, keys: &KeySet) -> Attempt<()> {
        let mut form = self.form(quantity.left)?;
        if let Some(right) = quantity.right {
            form = form.add(-1, &self.form(right)?)?;
        }
        self.assume_member(&form, keys)
    }

    pub(super) fn assume_truth(&mut self, id: TermId, truth: bool) -> Attempt<()> {
        // NaN is true, and has no form.
        if truth && self.bounds[id].nan {
            return Ok(());
        }
        self.assume_reading(Quantity::of(id), &truth_keys(truth).into_iter().collect())
    }

    pub(super) fn assume_nan(&mut self, id: TermId) -> Attempt<()> {
        let place = self.place(id);
        if matches!(self.slots[place], Slot::Number(_)) {
            return self.assume(&Form::default(), EMPTY);
        }
        self.slots[place] = Slot::Nan;
        Ok(())
    }

    /// Assumes that the term is a number, and gives its form.
    pub(super) fn form(&mut self, root: TermId) -> Attempt<Form> {
        let mut stack = SmallVec::<[TermId; 8]>::from_slice(&[root]);
        while let Some(&id) = stack.last() {
            let is_unread = |id| matches!(self.slot(id), Slot::Unread);
            if !is_unread(id) {
                stack.pop();
            } else if let Some(operand) = self.numeric_operands(id).find(|&operand| is_unread(operand)) {
                stack.push(operand);
            } else {
                let place = self.place(id);
                self.slots[place] = Slot::Number(self.build(id)?);
            }
        }
        match self.slot(root) {
            Slot::Number(form) => Ok(form.clone()),
            _ => self.assume(&Form::default(), EMPTY).map(|()| Form::default()),
        }
    }

    /// The operands that are certainly numbers when the term is one.
    fn numeric_operands(&self, id: TermId) -> impl Iterator<Item = TermId> {
        let term = &self.problem.terms[id];
        let evaluated = match term.op {
            _ if term.constant.is_some() => 0,
            Op::Select(..) => 1,
            Op::Connect(connective, ..) if connective.skips_at().is_some() => 1,
            _ => 2,
        };
        let operands = term.op.operands().into_iter().take(evaluated).enumerate();
        // Arithmetic passes NaN on, but a selector or a guard does not.
        let passes_nan =
            |position| term.sort.is_float() && (position > 0 || !matches!(term.op, Op::Select(..) | Op::Guarded(..)));
        operands.filter(move |&(position, id)| passes_nan(position) || !self.bounds[id].nan).map(|(_, id)| id)
    }

    fn fresh(&mut self, range: KeyRange, preferred: i128) -> Attempt<Form> {
        if let Some(value) = only_key(range) {
            return Form::constant(value);
        }
        let form = Form::column(self.ranges.len());
        self.ranges.push(range);
        self.preferred.push(closest(range, preferred));
        self.assume(&form, range)?;
        Ok(form)
    }

    /// The form of a term whose numeric operands have theirs.
    fn build(&mut self, id: TermId) -> Attempt<Form> {
        let (problem, range) = (self.problem, self.bounds[id].range);
        let (op, sort) = (problem.terms[id].op, problem.terms[id].sort);
        let same_keys = |operand: TermId| sort == problem.terms[operand].sort || !sort.is_float();
        match (problem.terms[id].constant, op) {
            _ if range.is_empty() => self.fresh(EMPTY, 0),
            (Some(Number::Int(value)), _) => Form::constant(value),
            (Some(constant), _) => Form::constant(constant.key(sort)),
            (_, Op::Var(_)) => {
                let unknown = &problem.unknowns[problem.position(id)];
                let form = self.fresh(range, unknown.start)?;
                self.assume_member(&form, &unknown.keys)?;
                Ok(form)
            }
            (_, Op::Guarded(guard, a)) if same_keys(a) => self.assume_truth(guard, true).and_then(|()| self.form(a)),
            (_, Op::Select(_, a, b)) if !same_keys(a) || !same_keys(b) => self.fresh(range, 0),
            (_, Op::Truth(_) | Op::Not(_) | Op::Connect(..) | Op::Compare(..) | Op::Select(..)) => {
                self.pending.push(Pending::Choice(id));
                self.fresh(range, 0)
            }
            (_, Op::Neg(_, a) | Op::Abs(_, a)) if sort.is_float() && same_keys(a) => self.unwrapped(id),
            (_, Op::Arith(op, _, a, b)) if sort.is_float() && same_keys(a) && same_keys(b) => {
                self.rounded(id, op, a, b)
            }
            _ if sort.is_float() || op.operands().iter().any(|&a| problem.terms[a].sort.is_float()) => {
                self.fresh(range, 0)
            }
            (
                _,
                Op::Arith(_, overflow, ..) | Op::Neg(overflow, _) | Op::Abs(overflow, _) | Op::Convert(overflow, _),
            ) => self.fit(id, overflow == Overflow::Wrap && !self.plain),
            _ => self.fit(id, true),
        }
    }

    /// A column for the result of float arithmetic, with what follows from rounding being monotone.
    fn rounded(&mut self, id: TermId, op: ArithOp, left: TermId, right: TermId) -> Attempt<Form> {
        let (a, b, result) = (self.form(left)?, self.form(right)?, self.fresh(self.bounds[id].range, 0)?);
        let mut follows = |cause: &Form, effect| self.pending.push(Pending::Follows { cause: cause.clone(), effect });
        let (value, factor) = match (op, a.as_constant(), b.as_constant()) {
            (ArithOp::Add | ArithOp::Sub, ..) => {
                let b = b.scaled(if op == ArithOp::Sub { -1 } else { 1 })?;
                follows(&b, result.add(-1, &a)?);
                follows(&a, result.add(-1, &b)?);
                // Thanks to subnormals, a sum is zero only if it is exactly so.
                follows(&a.add(1, &b)?, result.clone());
                follows(&result, a.add(1, &b)?);
                return Ok(result);
            }
            (_, _, Some(factor)) if factor != 0 => (a, factor),
            (ArithOp::Mul, Some(factor), _) if factor != 0 => (b, factor),
            _ => return Ok(result),
        };
        let scaled = result.scaled(factor.signum())?;
        let grows = (factor.abs() >= self.problem.terms[id].sort.float_key(1.0)) == (op == ArithOp::Mul);
        follows(&value, scaled.add(-1, &value)?.scaled(if grows { 1 } else { -1 })?);
        follows(&value, scaled);
        Ok(result)
    }

    fn fit(&mut self, id: TermId, wraps: bool) -> Attempt<Form> {
        let (result, range) = (self.unwrapped(id)?, self.bounds.unwrapped(self.problem.terms, id));
        let all = self.problem.terms[id].sort.ordered_keys();
        if covers(all, range) {
            return Ok(result);
        }
        if !wraps {
            self.assume(&result, all)?;
            return Ok(result);
        }
        let period = all.high - all.low + 1;
        let turns = self.floor(&result.offset(-all.low)?, sum(range, KeyRange::point(-all.low)), period)?;
        result.add(-period, &turns)
    }

    /// Assumes that the operands are numbers fit for the operation, and gives its mathematical result.
    pub(super) fn unwrapped(&mut self, id: TermId) -> Attempt<Form> {
        let terms = self.problem.terms;
        match terms[id].op {
            Op::Arith(op, overflow, a, b) => {
                self.arith(id, op, overflow == Overflow::Undefined && terms[id].sort != Sort::Exact, a, b)
            }
            Op::Neg(_, a) => self.form(a)?.scaled(-1),
            Op::BitNot(a) => self.form(a)?.scaled(-1)?.offset(-1),
            Op::Convert(_, a) => self.form(a),
            Op::Abs(_, a) => {
                let (of, result) = (self.form(a)?, self.fresh(self.bounds.unwrapped(terms, id), 0)?);
                for sign in [1, -1] {
                    self.assume(&result.add(sign, &of)?, KeyRange::at_least(0))?;
                }
                self.pending.push(Pending::Absolute { of, result: result.clone() });
                Ok(result)
            }
            _ => Err(GaveUp),
        }
    }

    fn arith(&mut self, id: TermId, op: ArithOp, strict: bool, left: TermId, right: TermId) -> Attempt<Form> {
        let sort = self.problem.terms[id].sort;
        let (a, b) = ((self.form(left)?, self.bounds[left].range), (self.form(right)?, self.bounds[right].range));
        match op {
            ArithOp::Add => a.0.add(1, &b.0),
            ArithOp::Sub => a.0.add(-1, &b.0),
            ArithOp::Mul => self.multiply(&a, &b),
            ArithOp::Div | ArithOp::Rem => {
                let (quotient, rest) = self.divide(&a, &b)?;
                if strict && b.1.contains(-1) {
                    self.assume(&quotient, sort.ordered_keys())?;
                }
                Ok(if op == ArithOp::Div { quotient } else { rest })
            }
            ArithOp::Shl => {
                if strict {
                    self.assume(&a.0, KeyRange::at_least(0))?;
                }
                let power = self.power(&b, sort)?;
                self.multiply(&a, &power)
            }
            ArithOp::Shr => {
                let power = self.power(&b, sort)?;
                if let Some(power) = power.0.as_constant() {
                    return self.floor(&a.0, a.1, power);
                }
                let range = self.bounds[id].range;
                let result = self.fresh(range, 0)?;
                let rest = a.0.add(-1, &self.multiply(&(result.clone(), range), &power)?)?;
                self.assume(&rest, KeyRange::at_least(0))?;
                self.assume(&power.0.add(-1, &rest)?, KeyRange::at_least(1))?;
                Ok(result)
            }
            ArithOp::BitAnd | ArithOp::BitOr | ArithOp::BitXor => {
                let both = self.bit_and(&a, &b)?;
                match op {
                    ArithOp::BitAnd => Ok(both),
                    _ => a.0.add(1, &b.0)?.add(if op == ArithOp::BitOr { -1 } else { -2 }, &both),
                }
            }
        }
    }

    fn share(&mut self, operation: Shared, make: impl FnOnce(&mut Self) -> Attempt<Form>) -> Attempt<Form> {
        if let Some((_, form)) = self.shared.iter().find(|(each, _)| *each == operation) {
            return Ok(form.clone());
        }
        let form = make(self)?;
        self.shared.push((operation, form.clone()));
        Ok(form)
    }

    /// The quotient by a positive constant, rounded down, of a form that lies in `range`.
    fn floor(&mut self, form: &Form, range: KeyRange, divisor: i128) -> Attempt<Form> {
        if divisor == 1 {
            return Ok(form.clone());
        }
        self.share(Shared::Floor(form.clone(), divisor), |system| {
            let divided = KeyRange::new(range.low.div_euclid(divisor), range.high.div_euclid(divisor));
            let quotient = system.fresh(if is_bounded(range) { divided } else { KeyRange::ORDERED }, 0)?;
            system.rows.push(Row::new(form.add(-divisor, &quotient)?, Some(0), Some(divisor - 1))?);
            Ok(quotient)
        })
    }

    /// The truncated quotient, and the remainder.
    fn divide(&mut self, a: &Ranged, b: &Ranged) -> Attempt<(Form, Form)> {
        let (dividend, divisor) = (&a.0, &b.0);
        let size = divisor.as_constant().map(i128::abs).filter(|size| (1..ENDLESS).contains(size));
        if let Some(size) = size.filter(|&size| a.1.low >= 0 || size == 1) {
            let quotient = self.floor(dividend, a.1, size)?;
            return Ok((quotient.scaled(divisor.constant.signum())?, dividend.add(-size, &quotient)?));
        }
        let most = if is_bounded(a.1) { magnitude(a.1) / size.unwrap_or(1) } else { ENDLESS };
        let range = KeyRange::new(if a.1.low >= 0 && b.1.low >= 0 { 0 } else { -most }, most);
        let known = self.shared.len();
        let quotient =
            self.share(Shared::Quotient(dividend.clone(), divisor.clone()), |system| system.fresh(range, 0))?;
        let is_new = self.shared.len() > known;
        let rest = dividend.add(-1, &self.multiply(&(quotient.clone(), range), b)?)?;
        if is_new {
            self.pending.push(Pending::Sign { dividend: dividend.clone(), rest: rest.clone() });
            match size {
                Some(size) => self.assume(&rest, KeyRange::new(1 - size, size - 1))?,
                None => self.pending.push(Pending::Smaller { divisor: divisor.clone(), rest: rest.clone() }),
            }
        }
        Ok((quotient, rest))
    }

    /// Two to the power of a shift count.
    fn power(&mut self, count: &Ranged, sort: Sort) -> Attempt<Ranged> {
        self.assume(&count.0, shift_counts(sort))?;
        let counts = count.1.intersect(shift_counts(sort));
        let range = corners(counts, counts, |count, _| 1 << count);
        let form = self.share(Shared::Power(count.0.clone()), |system| {
            let result = system.fresh(range, 0)?;
            system.pending.push(Pending::Power { count: count.0.clone(), result: result.clone() });
            Ok(result)
        })?;
        Ok((form, range))
    }

    /// Multiplies out, so that `(x + 1) * y` and `x * y` share a column.
    fn multiply(&mut self, a: &Ranged, b: &Ranged) -> Attempt<Form> {
        match (a.0.as_constant(), b.0.as_constant()) {
            (Some(factor), _) => return b.0.scaled(factor),
            (_, Some(factor)) => return a.0.scaled(factor),
            _ => {}
        }
        let (a, b) = (self.shortened(a)?, self.shortened(b)?);
        let mut result = a.offset(-a.constant)?.combine(b.constant, a.constant, &b)?;
        for &(x, own) in &a.summands {
            for &(y, other) in &b.summands {
                let factors = [x.min(y), x.max(y)];
                let product = self.share(Shared::Product(factors), |system| {
                    let (result, range) =
                        (system.ranges.len(), corners(system.ranges[x], system.ranges[y], i128::saturating_mul));
                    let form = system.fresh(if x == y { range.intersect(KeyRange::at_least(0)) } else { range }, 0)?;
                    system.pending.extend(form.as_constant().is_none().then_some(Pending::Product {
                        factors,
                        result,
                        split: false,
                    }));
                    Ok(form)
                })?;
                result = result.add(own, &product.scaled(other)?)?;
            }
        }
        Ok(result)
    }

    /// The form, or a column equal to it if multiplying it out would make many or large products.
    fn shortened(&mut self, (form, range): &Ranged) -> Attempt<Form> {
        if form.summands.len() <= 2 && form.summands.iter().all(|summand| summand.1.abs() < 1 << 8) {
            return Ok(form.clone());
        }
        let name = self.fresh(*range, 0)?;
        self.assume_equal(&name, form)?;
        Ok(name)
    }

    fn bit_and(&mut self, a: &Ranged, b: &Ranged) -> Attempt<Form> {
        let (value, mask) = match (a.0.as_constant(), b.0.as_constant()) {
            (_, Some(mask)) => (a, mask),
            (Some(mask), _) => (b, mask),
            _ if a.0 == b.0 => return Ok(a.0.clone()),
            _ => {
                let both = self.fresh(KeyRange::ORDERED, 0)?;
                for (form, _) in [a, b].into_iter().filter(|operand| operand.1.low >= 0) {
                    self.assume(&both, KeyRange::at_least(0))?;
                    self.assume(&form.add(-1, &both)?, KeyRange::at_least(0))?;
                }
                return Ok(both);
            }
        };
        // A run of ones keeps the bits from its start upward, less those from its end upward.
        let (mut result, mut edges) = (Form::default(), mask ^ (mask << 1));
        while edges != 0 {
            let weight = 1 << edges.trailing_zeros();
            let above = self.floor(&value.0, value.1, weight)?;
            result = result.add(if mask & weight == 0 { -weight } else { weight }, &above)?;
            edges ^= weight;
        }
        Ok(result)
    }
}

/// A form, and a range that it lies in.
type Ranged = (Form, KeyRange);
