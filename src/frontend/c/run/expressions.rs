//! The values and the effects of expressions.

use super::places::Lvalue;
use super::values::{Key, Value};
use super::{Cause, Run, Told};
use crate::frontend::c::ast::{Expr, ExprId, Stmt};
use crate::frontend::c::text::Range;
use crate::frontend::c::types::{Kind, Ty};
use crate::ir::{ArithOp, Relation, Sort, TermId};

impl Run<'_> {
    pub(super) fn value(&mut self, id: ExprId) -> Value {
        let is_sum = matches!(
            self.body.node(id).expr,
            Expr::Arith(ArithOp::Add | ArithOp::Sub, ..) | Expr::Assign(Some(ArithOp::Add | ArithOp::Sub), ..)
        );
        self.sums += usize::from(is_sum);
        let value = self.evaluate(id);
        self.sums -= usize::from(is_sum);
        self.observe_value(id, &value);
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

    pub(super) fn operands(&mut self, ids: &[ExprId]) -> Vec<Value> {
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

    pub(super) fn compare(&mut self, relation: Relation, operands: [Value; 2], text: Range) -> TermId {
        let [left, right] = self.promote_both(operands, text);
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
        let is_null = |at: usize| is_constant[at] && arms[at].term.is_some_and(|it| self.known(it) == Some(false));
        let is_void = |ty: &Ty| matches!(ty.kind, Kind::Void);
        let ty = match arms.each_ref().map(|arm| (arm.ty.pointee(), arm.ty.promoted(self.unit.target))) {
            // `void *` wins, unless it is a null pointer constant.
            [(Some(one), _), (Some(other), _)] if (is_void(one) && is_null(0)) || (is_void(other) && !is_null(1)) => {
                other.within(one).pointer_to()
            }
            [(Some(one), _), (Some(other), _)] => one.within(other).pointer_to(),
            [(Some(one), _), _] | [_, (Some(one), _)] => one.clone().pointer_to(),
            [(_, Some(one)), (_, Some(other))] => Kind::Number(one.wider(other)).into(),
            _ => Ty::UNKNOWN,
        };
        let [one, other] = self.promote_both(arms, text).map(|arm| self.convert(arm, &ty, text).term);
        Value { term: one.zip(other).map(|(one, other)| self.select(outcome, one, other)), ty }
    }

    /// The type of an expression, which is not evaluated.
    fn type_of(&mut self, id: ExprId) -> Ty {
        let (state, sites, exits) = (self.state.clone(), self.sites.len(), self.exits.len());
        let (reads, departures, never) = (self.reads, self.departures, self.boolean(false));
        let observations = self.observations.take();
        self.assume(never, Told::Left(self.body.node(id).range.first));
        let ty = match self.body.node(id).expr {
            Expr::Text | Expr::Comma(..) | Expr::Assign(..) | Expr::Step { .. } => Ty::UNKNOWN,
            // `u'a'` has been promoted.
            Expr::Literal(..) if self.unit.text.word(self.body.node(id).range.first).contains("u'") => Ty::UNKNOWN,
            Expr::Literal(..) if self.unit.text.word(self.body.node(id).range.first).starts_with("u8'") => Ty::UNKNOWN,
            _ => self.lvalue(id).ty,
        };
        (self.state, self.reads, self.departures, self.observations) = (state, reads, departures, observations);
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
}
