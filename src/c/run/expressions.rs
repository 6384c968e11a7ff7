//! The values and the effects of expressions.

use super::places::Lvalue;
use super::values::{Key, Value};
use super::{Cause, Run, Source, Told, Var};
use crate::c::ast::{Expr, ExprId, Stmt};
use crate::c::library::{self, Builtin};
use crate::c::text::Range;
use crate::c::types::{Kind, Ty};
use crate::ir::{ArithOp, Connective, Function, IntType, NoteKind, Number, Op, Overflow, Relation, Sort, TermId};

impl Run<'_> {
    pub(super) fn value(&mut self, id: ExprId) -> Value {
        let value = self.evaluate(id);
        match value.ty.kind {
            Kind::Number(Sort::Bool) => self.met.booleans += 1,
            Kind::Number(Sort::F32 | Sort::F64) | Kind::Unknown => self.met.floats += 1,
            _ => {}
        }
        value
    }

    fn evaluate(&mut self, id: ExprId) -> Value {
        let (body, text) = (self.body, self.body.node(id).range);
        match body.node(id).expr {
            _ if self.is_joined(id) => {
                let outcome = self.decision(id);
                self.number(outcome)
            }
            Expr::Literal(value, sort) => {
                Value { term: Some(self.typer.literal(value, sort)), ty: Kind::Number(sort).into() }
            }
            Expr::Text => {
                let value = self.open_once(Key::Text(text.first), &Ty::UNKNOWN.pointer_to(), text, Cause::Address);
                value.term.into_iter().for_each(|term| self.set_non_null(term));
                value
            }
            Expr::Unknown(ref ty) => self.open(ty, text, Cause::Unknown, text.first),
            Expr::Foreign => {
                self.record.is_partial = true;
                self.clobber(Cause::Call, text.first);
                self.open(&Ty::UNKNOWN, text, Cause::Unknown, text.first)
            }
            Expr::Name(_) | Expr::Member(..) | Expr::Index(..) | Expr::Deref(_) => {
                let lvalue = self.lvalue(id);
                self.load(lvalue)
            }
            Expr::Address(inner) => {
                let lvalue = self.lvalue(inner);
                self.address(Lvalue { text, ..lvalue }, false)
            }
            Expr::Not(inner) => {
                let value = self.value(inner);
                let truth = self.truth(&value, body.node(inner).range);
                let negated = self.not(truth);
                self.number(negated)
            }
            Expr::Plus(inner) | Expr::Minus(inner) | Expr::Complement(inner) => self.unary(id, inner),
            Expr::Arith(op, left, right) => self.element_count(op, left, right).unwrap_or_else(|| {
                let reads = self.reads;
                let [left, right] = self.pair(left, right);
                self.arith(op, left, right, text, self.reads == reads)
            }),
            Expr::Compare(relation, left, right) => {
                let operands = self.pair(left, right);
                let truth = self.compare(relation, operands, text);
                self.number(truth)
            }
            Expr::Logical(..) => unreachable!("it joins conditions"),
            Expr::Assign(op, target, source) => self.assign(op, target, source, text),
            Expr::Step { op, target, is_postfix } => {
                let (lvalue, one) = (self.lvalue(target), self.integer(1, self.unit.target.int()));
                let (old, one) = (self.load(lvalue.clone()), self.number(one));
                let new = self.arith(op, old.clone(), one, text, false);
                let new = self.store(&lvalue, new, text);
                match is_postfix {
                    // gcc promotes it as a bit-field, and clang does not.
                    true if self.is_narrowed(&lvalue) => Value::UNKNOWN,
                    true => old,
                    false => new,
                }
            }
            Expr::Conditional(selector, then, otherwise) => self.conditional(selector, then, otherwise, text),
            Expr::Comma(first, second) => {
                self.value(first);
                self.value(second)
            }
            Expr::Cast(ref ty, inner) => {
                let value = self.value(inner);
                self.convert(value, ty, text)
            }
            Expr::SizeOfType(ref ty) => self.size(ty, text),
            Expr::SizeOf(inner) => {
                let ty = self.type_of(inner);
                self.size(&ty, text)
            }
            Expr::Call(callee, ref arguments) => self.call(id, callee, arguments),
            Expr::List(ref ty, ref items, may_override) => {
                self.initialisers(id, items, may_override);
                self.open(ty, text, Cause::Whole, text.first)
            }
            Expr::Block(ref statements) => {
                let Some((&last, earlier)) = statements.split_last() else { return Value::UNKNOWN };
                earlier.iter().for_each(|statement| self.statement(*statement));
                if let Stmt::Expr(last) = body.statements[last.index()] {
                    let (narrowed, value) = (self.met.narrowed, self.value(last));
                    let is_computed =
                        matches!(body.node(last).expr, Expr::Arith(..) | Expr::Compare(..) | Expr::Cast(..));
                    // Compilers differ on the type that a bit-field has here.
                    return if is_computed || self.met.narrowed == narrowed { value } else { Value::UNKNOWN };
                }
                self.statement(last);
                Value::UNKNOWN
            }
        }
    }

    pub(super) fn pair(&mut self, left: ExprId, right: ExprId) -> [Value; 2] {
        let mut values = [Value::UNKNOWN; 2];
        self.in_any_order(&[left, right], |it, index, id| values[index] = it.value(id));
        values
    }

    fn operands(&mut self, ids: &[ExprId]) -> Vec<Value> {
        let mut values = Vec::new();
        self.in_any_order(ids, |it, _, id| values.push(it.value(id)));
        values
    }

    /// The items of a list run one after the other in any order, and one that is overridden need not run at all.
    fn initialisers(&mut self, list: ExprId, items: &[ExprId], may_override: bool) {
        let whole = self.body.node(list).range;
        let interfere = items.len() > 1 && self.body.node(list).assigns;
        self.in_any_order(items, |it, _, id| {
            let (own, path, hazards) = (it.body.node(id).range, it.state.path, it.state.hazards);
            if interfere {
                it.forget_writes(Range { last: own.first - 1, ..whole }, Cause::Order, whole.first);
                it.forget_writes(Range { first: own.last + 1, ..whole }, Cause::Order, whole.first);
            }
            it.value(id);
            if may_override && it.state.hazards != hazards {
                it.state.hazards = hazards;
                it.lose_track(path, Cause::Order, whole.first);
            }
        });
        if interfere {
            self.forget_writes(whole, Cause::Order, whole.first);
        }
    }

    /// Evaluates operands whose order C leaves to the compiler, so that the result holds for every order.
    fn in_any_order(&mut self, ids: &[ExprId], mut evaluate: impl FnMut(&mut Self, usize, ExprId)) {
        let nodes = || ids.iter().map(|id| self.body.node(*id));
        let (calls, writes) = (nodes().filter(|it| it.calls).count(), nodes().filter(|it| it.assigns).count());
        let has_statements = nodes().any(|it| it.has_statements);
        let writers: Vec<Range> = nodes().filter(|it| has_statements && it.assigns).map(|it| it.range).collect();
        for (index, &id) in ids.iter().enumerate() {
            let own = self.body.node(id).range;
            for other in writers.iter().filter(|other| other.first != own.first) {
                self.forget_writes(*other, Cause::Order, other.first);
            }
            let (node, path, departures) = (self.body.node(id), self.state.path, self.departures);
            let is_unordered = calls > usize::from(node.calls) || (node.calls && writes > 1);
            let was_dead = self.state.is_dead;
            self.unordered += usize::from(is_unordered);
            evaluate(self, index, id);
            self.unordered -= usize::from(is_unordered);
            // If this operand may not finish, the later ones may still have run.
            if self.departures != departures && index + 1 < ids.len() && !was_dead {
                self.lose_track(path, Cause::Order, node.range.first);
            }
        }
        for writer in writers.iter().filter(|_| writes > 1) {
            self.forget_writes(*writer, Cause::Order, writer.first);
        }
        if let (true, Some(&last)) = (calls > 0 && writes > 1, ids.last()) {
            self.clobber(Cause::Call, self.body.node(last).range.first);
        }
    }

    fn assign(&mut self, op: Option<ArithOp>, target: ExprId, source: ExprId, text: Range) -> Value {
        let (mut lvalue, mut old, mut value) = (None, None, Value::UNKNOWN);
        self.in_any_order(&[source, target], |it, index, id| {
            if index == 0 {
                value = it.value(id);
            } else {
                let found = lvalue.insert(it.lvalue(id));
                old = op.map(|op| (op, it.load(found.clone())));
            }
        });
        let lvalue = lvalue.expect("both operands are evaluated");
        let Some((op, old)) = old else { return self.store(&lvalue, value, self.body.node(source).range) };
        let new = self.arith(op, old, value, text, false);
        self.store(&lvalue, new, text)
    }

    /// Makes a term, and notes the hazard if it can be undefined. Nothing is made of what is sure to be.
    pub(super) fn checked(
        &mut self,
        text: Range,
        is_constant: bool,
        make: impl FnOnce(&mut Self) -> Option<TermId>,
    ) -> Option<TermId> {
        self.typer.remark = None;
        let term = make(self)?;
        // Compilers wrap a constant expression that overflows, but owe nothing to a variable that does.
        let overflows = matches!(self.typer.remark, Some((NoteKind::ConstantOverflow, _)));
        if overflows && (!is_constant || matches!(self.typer.terms()[term].op, Op::Convert(..))) {
            let never = self.boolean(false);
            self.require(never, Told::Defined(text));
            return None;
        }
        if self.constant(term).is_none() && self.may_fail(term) {
            let (truth, always) = (self.typer.truth(term), self.boolean(true));
            let is_defined = self.typer.connect(Connective::EagerOr, truth, always);
            self.require(is_defined, Told::Defined(text));
        }
        Some(self.folded(term))
    }

    fn may_fail(&self, term: TermId) -> bool {
        let terms = self.typer.terms();
        let Some(int) = terms[term].sort.int_type() else { return false };
        let value = |id: TermId| if let Some(Number::Int(value)) = terms[id].constant { Some(value) } else { None };
        let is_small = |id: TermId| {
            let bits = value(id).map(|it| 128 - it.unsigned_abs().leading_zeros());
            bits.or(terms[id].sort.int_type().map(|it| it.bits.into())).is_some_and(|bits| 2 * bits < int.bits.into())
        };
        match terms[term].op {
            Op::Arith(ArithOp::Div | ArithOp::Rem, _, _, divisor) => value(divisor).is_none_or(|it| it <= 0),
            Op::Arith(op @ (ArithOp::Shl | ArithOp::Shr), overflow, _, count) => {
                let is_within = value(count).is_some_and(|count| (0..int.bits.into()).contains(&count));
                !is_within || (op == ArithOp::Shl && overflow == Overflow::Undefined)
            }
            Op::Arith(ArithOp::Add | ArithOp::Sub | ArithOp::Mul, Overflow::Undefined, a, b) => {
                !is_small(a) || !is_small(b)
            }
            Op::Neg(Overflow::Undefined, a) | Op::Abs(Overflow::Undefined, a) => !is_small(a),
            Op::Convert(overflow, _) => overflow == Overflow::Undefined,
            _ => false,
        }
    }

    fn unary(&mut self, id: ExprId, inner: ExprId) -> Value {
        let (node, reads) = (self.body.node(id), self.reads);
        let value = self.value(inner);
        let Some(term) = value.term.filter(|_| value.ty.pointee().is_none()) else { return Value::UNKNOWN };
        let result = self.checked(node.range, self.reads == reads, |it| match node.expr {
            Expr::Minus(_) if it.unit.target.wraps && !it.typer.sort(term).is_float() => {
                let zero = it.integer(0, it.unit.target.int());
                it.operation(ArithOp::Sub, zero, term)
            }
            Expr::Minus(_) => it.typer.negate(term).ok(),
            Expr::Complement(_) => it.typer.complement(term).ok(),
            _ => Some(term),
        });
        result.map_or(Value::UNKNOWN, |term| self.number(term))
    }

    fn arith(&mut self, op: ArithOp, left: Value, right: Value, text: Range, is_constant: bool) -> Value {
        if left.ty.pointee().is_some() || right.ty.pointee().is_some() {
            return self.pointer_arith(op, left, right, text);
        }
        let (Some(a), Some(b)) = (left.term, right.term) else { return Value::UNKNOWN };
        if matches!(op, ArithOp::Div | ArithOp::Rem)
            && self.constant(b) == Some(Number::Int(0))
            && !self.typer.sort(a).is_float()
        {
            self.require(b, Told::Defined(text));
        }
        let Some(term) = self.checked(text, is_constant, |it| it.operation(op, a, b)) else {
            return Value::UNKNOWN;
        };
        let value = self.number(term);
        // These are slow to solve, and on open operands they would seldom prove anything.
        let is_product = op == ArithOp::Mul && self.constant(a).is_none() && self.constant(b).is_none();
        let is_quotient = matches!(op, ArithOp::Div | ArithOp::Rem) && self.constant(b).is_none();
        let is_float = self.typer.sort(term).is_float();
        // A sum that takes an open operand is open too, so it need not be that of any rounded product.
        let may_fuse = self.unit.target.fuses && is_float && op == ArithOp::Mul && !is_constant;
        if may_fuse || ((is_product || is_quotient || is_float) && self.info(term).reads_open) {
            return self.open_once(Key::Arith(op, a, b, None), &value.ty, text, Cause::Operation);
        }
        value
    }

    /// Where signed overflow wraps, the operation is done on unsigned numbers.
    fn operation(&mut self, op: ArithOp, a: TermId, b: TermId) -> Option<TermId> {
        let [left, right] = [a, b].map(|it| self.typer.sort(it).promoted(self.unit.target.model()));
        let sort = if op == ArithOp::Shl { left } else { left.wider(right) };
        let wraps = self.unit.target.wraps && matches!(op, ArithOp::Add | ArithOp::Sub | ArithOp::Mul | ArithOp::Shl);
        let Some(int) = sort.int_type().filter(|int| wraps && int.signed) else {
            return self.typer.arith(op, a, b).ok();
        };
        let unsigned = self.typer.cast(a, Sort::Int(IntType::unsigned(int.bits))).ok()?;
        let result = self.typer.arith(op, unsigned, b).ok()?;
        self.typer.cast(result, sort).ok()
    }

    fn pointer_arith(&mut self, op: ArithOp, left: Value, right: Value, text: Range) -> Value {
        let (pointer, other) = if left.ty.pointee().is_some() { (left, right) } else { (right, left) };
        let difference = Kind::Number(Sort::Int(IntType::signed(self.unit.target.model().pointer().bits)));
        let ty = match (&other.ty.kind, op) {
            (Kind::Pointer(_), _) => difference.into(),
            (Kind::Unknown, ArithOp::Sub) => Ty::UNKNOWN,
            _ => pointer.ty.clone(),
        };
        let size = pointer.ty.pointee().and_then(|pointee| pointee.size(self.unit.target));
        match pointer.term.zip(other.term) {
            Some((_, offset)) if self.known(offset) == Some(false) && ty.pointee().is_some() => pointer,
            Some((base, offset)) if size.is_some() => {
                self.open_once(Key::Arith(op, base, offset, size), &ty, text, Cause::Address)
            }
            _ => self.open(&ty, text, Cause::Address, text.first),
        }
    }

    pub(super) fn compare(&mut self, relation: Relation, [left, right]: [Value; 2], text: Range) -> TermId {
        let (Some(a), Some(b)) = (left.term, right.term) else {
            return self.open_truth(Some(text), Cause::Unknown, text.first);
        };
        if left.ty.pointee().is_none() && right.ty.pointee().is_none() {
            let term = self.typer.compare(relation, a, b);
            return self.folded(term);
        }
        let other = [(a, b), (b, a)].into_iter().find(|(null, _)| self.known(*null) == Some(false)).map(|(_, it)| it);
        let (key, holds) = match (relation, other) {
            (Relation::Equal | Relation::NotEqual, Some(other)) => {
                let is_set = self.typer.truth(other);
                let is_set = self.folded(is_set);
                return self.is(is_set, relation == Relation::NotEqual);
            }
            (Relation::Equal | Relation::NotEqual, _) => {
                ((Relation::Equal, a.min(b), a.max(b)), relation == Relation::Equal)
            }
            (Relation::Less | Relation::GreaterOrEqual, _) => ((Relation::Less, a, b), relation == Relation::Less),
            _ => ((Relation::Less, b, a), relation == Relation::Greater),
        };
        // The variable is named for the first comparison that asks, and has that one's value.
        let opposite = Key::Compare(
            if key.0 == Relation::Equal { Relation::NotEqual } else { Relation::GreaterOrEqual },
            key.1,
            key.2,
        );
        let [same, opposite] = if holds {
            [Key::Compare(key.0, key.1, key.2), opposite]
        } else {
            [opposite, Key::Compare(key.0, key.1, key.2)]
        };
        if let Some(&term) = self.keyed.get(&opposite) {
            return self.not(term);
        }
        let value = self.open_once(same, &Kind::Number(Sort::Bool).into(), text, Cause::Address);
        self.truth(&value, text)
    }

    fn conditional(&mut self, selector: ExprId, then: Option<ExprId>, otherwise: ExprId, text: Range) -> Value {
        let (outcome, first) = match then {
            Some(_) => (self.decision(selector), Value::UNKNOWN),
            None => self.decision_with_value(selector),
        };
        let mut is_constant = [false; 2];
        let (outcome, arms) = self.rejoining(|it| {
            let (outcome, other) = it.branch(outcome, it.body.node(selector).range);
            let mut arm = |it: &mut Self, index: usize, id| {
                let reads = it.reads;
                let value = it.value(id);
                is_constant[index] = it.reads == reads;
                value
            };
            let first = then.map_or(first, |then| arm(it, 0, then));
            let after = std::mem::replace(&mut it.state, other);
            let second = arm(it, 1, otherwise);
            it.join(after, text.last);
            (outcome, [first, second])
        });
        let model = self.unit.target.model();
        let is_null = |at: usize| is_constant[at] && arms[at].term.is_some_and(|it| self.known(it) == Some(false));
        let is_void = |ty: &Ty| matches!(ty.kind, Kind::Void);
        let ty = match arms.each_ref().map(|arm| (arm.ty.pointee(), arm.ty.sort(self.unit.target))) {
            // `void *` wins, unless it is a null pointer constant.
            [(Some(one), _), (Some(other), _)] if (is_void(one) && is_null(0)) || (is_void(other) && !is_null(1)) => {
                other.within(one).pointer_to()
            }
            [(Some(one), _), (Some(other), _)] => one.within(other).pointer_to(),
            [(Some(one), _), _] | [_, (Some(one), _)] => one.clone().pointer_to(),
            [(_, Some(one)), (_, Some(other))] => Kind::Number(one.promoted(model).wider(other.promoted(model))).into(),
            _ => Ty::UNKNOWN,
        };
        let [one, other] = arms.map(|arm| self.convert(arm, &ty, text).term);
        Value { term: one.zip(other).map(|(one, other)| self.select(outcome, one, other)), ty }
    }

    /// The type of an expression, which is not evaluated.
    fn type_of(&mut self, id: ExprId) -> Ty {
        let (state, sites, exits) = (self.state.clone(), self.sites.len(), self.exits.len());
        let (reads, departures, never) = (self.reads, self.departures, self.boolean(false));
        self.assume(never, Told::Left(self.body.node(id).range.first));
        let ty = match self.body.node(id).expr {
            Expr::Text | Expr::Comma(..) | Expr::Assign(..) | Expr::Step { .. } => Ty::UNKNOWN,
            // `u'a'` has been promoted.
            Expr::Literal(..) if self.unit.text.word(self.body.node(id).range.first).contains("u'") => Ty::UNKNOWN,
            Expr::Literal(..) if self.unit.text.word(self.body.node(id).range.first).starts_with("u8'") => Ty::UNKNOWN,
            _ => self.lvalue(id).ty,
        };
        (self.state, self.reads, self.departures) = (state, reads, departures);
        self.sites.truncate(sites);
        self.exits.truncate(exits);
        ty
    }

    fn size(&mut self, ty: &Ty, text: Range) -> Value {
        let sort = self.unit.target.size();
        let size_type = Kind::Number(sort).into();
        match (ty.size(self.unit.target).filter(|size| sort.ordered_keys().contains((*size).into())), &ty.kind) {
            (Some(size), _) => Value { term: Some(self.integer(size.into(), sort)), ty: size_type },
            (None, &Kind::Record(record)) => self.open_once(Key::Size(record), &size_type, text, Cause::Size),
            (None, _) => self.open(&size_type, text, Cause::Size, text.first),
        }
    }

    /// `sizeof a / sizeof a[0]` is known even if the size of an element is not.
    fn element_count(&mut self, op: ArithOp, whole: ExprId, part: ExprId) -> Option<Value> {
        let mut measured = |id: ExprId| match &self.body.node(id).expr {
            Expr::SizeOf(inner) if op == ArithOp::Div => Some(self.type_of(*inner).kind),
            Expr::SizeOfType(ty) if op == ArithOp::Div => Some(ty.kind.clone()),
            _ => None,
        };
        let (Kind::Array(element, Some(length)), Kind::Record(record)) = (measured(whole)?, measured(part)?) else {
            return None;
        };
        let sort = self.unit.target.size();
        let is_same =
            matches!(element.kind, Kind::Record(own) if own == record) && sort.ordered_keys().contains(length.into());
        is_same.then(|| Value { term: Some(self.integer(length.into(), sort)), ty: Kind::Number(sort).into() })
    }

    fn call(&mut self, id: ExprId, callee: ExprId, arguments: &[ExprId]) -> Value {
        let (known, text) = (library::callee(self.unit, self.body, callee), self.body.node(id).range);
        let ids: Vec<ExprId> = [callee].iter().chain(arguments).copied().collect();
        let reads = self.reads;
        let mut values = self.operands(&ids[usize::from(known.builtin.is_some())..]);
        match (known.builtin, &values[..], arguments) {
            (Some(Builtin::Expect), [_, _], _) => {
                let long = Sort::Int(IntType::signed(self.unit.target.long_bits));
                return self.convert(values.swap_remove(0), &Kind::Number(long).into(), text);
            }
            (Some(Builtin::Math(function)), [only], _) => {
                return self.math(function, only.clone(), text, self.reads == reads);
            }
            (Some(Builtin::VaArg), _, &[_, last]) => {
                self.record.is_partial = true;
                self.clobber(Cause::Call, text.first);
                let Expr::SizeOfType(ty) = &self.body.node(last).expr else { return Value::UNKNOWN };
                return self.open(ty, text, Cause::Unknown, text.first);
            }
            (Some(_), ..) => return Value::UNKNOWN,
            (None, ..) => self.reads += 1,
        }
        // Firmware jumps to address 0 on purpose.
        let is_cast = matches!(self.body.node(callee).expr, Expr::Cast(..) | Expr::Deref(_));
        if let Some(pointer) = values[0].term.filter(|it| !is_cast || self.constant(*it).is_none())
            && !self.info(pointer).is_adrift(true)
        {
            self.require_non_null(pointer, self.body.node(callee).range);
        }
        // The result is the same input whatever the arguments are.
        self.record.is_partial |= known.is_pure || values[1..].iter().any(|it| it.term.is_none());
        if !known.is_pure {
            let stand_in = self.boolean(false);
            let arguments = values.iter().map(|it| it.term.unwrap_or(stand_in)).collect();
            self.record.calls.extend((!self.state.is_dead).then_some((id, self.state.path, arguments)));
            self.clobber(Cause::Call, text.first);
        }
        if known.is_forbidden {
            let never = self.boolean(false);
            self.require(never, Told::Defined(text));
        } else if known.never_returns {
            self.leave(None, false, text.first);
        } else if known.returns_twice {
            self.forget_all(text.first);
        }
        let Some(Kind::Function(result, _)) = values[0].ty.pointee().map(|it| &it.kind) else { return Value::UNKNOWN };
        let ty = Ty::clone(result);
        let Some(sort) = ty.sort(self.unit.target) else { return Value { term: None, ty } };
        let term = self.keyed.get(&Key::Call(id)).copied().unwrap_or_else(|| {
            self.variable(Var {
                ty: ty.clone(),
                sort,
                source: Source::Call(id),
                bits: None,
                is_non_null: false,
                first: None,
            })
        });
        self.keyed.insert(Key::Call(id), term);
        Value { term: Some(term), ty }
    }

    fn math(&mut self, function: Function, argument: Value, text: Range, is_constant: bool) -> Value {
        if self.unit.target.wraps && matches!(function, Function::Abs | Function::Llabs) {
            return Value::UNKNOWN;
        }
        let parameter = match function {
            Function::Abs => Some(self.unit.target.int()),
            Function::Llabs => Some(Sort::Int(IntType::signed(64))),
            _ => function.float_sort(),
        };
        let argument =
            parameter.map_or(argument.clone(), |sort| self.convert(argument, &Kind::Number(sort).into(), text));
        let result =
            argument.term.and_then(|a| self.checked(text, is_constant, |it| it.typer.call(function, a, a).ok()));
        result.map_or(Value::UNKNOWN, |term| self.number(term))
    }
}
