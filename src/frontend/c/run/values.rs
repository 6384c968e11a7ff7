//! Variables, and the terms that are made of them.

use super::{Place, Run};
use crate::frontend::c::ast::ExprId;
use crate::frontend::c::text::Range;
use crate::frontend::c::types::{Kind, Ty};
use crate::ir::{
    ArithOp, Connective, IntType, Notation, Number, Op, Origin, Relation, Sort, TermId, VarId, VariableData,
};

/// A value that is made of more terms than this becomes an open variable.
const LARGEST: usize = 160;

/// The same, for one that reads open variables already, and so can only serve a proof.
const LARGEST_OPEN: usize = 40;

/// Why a value is not modelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cause {
    Loop,
    Jump,
    Call,
    Atomic,
    Alias,
    Whole,
    Volatile,
    Order,
    Unset,
    Static,
    Constant,
    Union,
    Index,
    Bounds,
    Address,
    Size,
    Unknown,
    Operation,
    Large,
}

#[derive(Clone, Debug)]
pub(crate) enum Source {
    /// What an object holds when the function is entered.
    Entry(Place),
    Call(ExprId),
    /// `text` is what has the value, unless it only chooses a path. The cause lies at the token `at`.
    Open {
        text: Option<Range>,
        cause: Cause,
        at: u32,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Var {
    pub ty: Ty,
    pub sort: Sort,
    pub source: Source,
    /// A bit-field's own type.
    pub bits: Option<IntType>,
    pub is_non_null: bool,
    /// If a loop has opened it, what it holds in the first round.
    pub first: Option<TermId>,
}

impl Var {
    pub(crate) fn is_open(&self) -> bool {
        matches!(self.source, Source::Open { .. })
    }
}

/// What a term is made of.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Info {
    /// With each shared term counted wherever it is used.
    size: u32,
    pub reads_input: bool,
    pub reads_open: bool,
    /// One of the inputs is the result of a call.
    pub reads_call: bool,
    /// The same two in a run in which each loop is in its first round.
    pub first_reads_input: bool,
    pub first_reads_open: bool,
}

impl Info {
    /// Whether it is open and no input bears on it: in any round of the loops, or in their first.
    pub(crate) fn is_adrift(self, in_first_round: bool) -> bool {
        if in_first_round {
            self.first_reads_open && !self.first_reads_input
        } else {
            self.reads_open && !self.reads_input
        }
    }
}

/// Something that has one value however often it is asked for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Slot(u32),
    Read(Place, u32),
    Address(Place),
    Call(ExprId),
    Arith(ArithOp, TermId, TermId, Option<u64>),
    Compare(Relation, TermId, TermId),
    Cast(TermId, Sort),
    Size(u32),
    Text(u32),
}

/// A value. It has a term if its type is a modelled scalar.
#[derive(Clone, Debug)]
pub(super) struct Value {
    pub term: Option<TermId>,
    pub ty: Ty,
}

impl Value {
    pub(super) const UNKNOWN: Self = Self { term: None, ty: Ty::UNKNOWN };
}

impl Run<'_> {
    pub(super) fn variable(&mut self, var: Var) -> TermId {
        let (sort, origin, notation) = (var.sort, Origin::Declared, Notation::Decimal);
        let data = VariableData {
            name: String::new(),
            ty: sort.to_type(),
            sort,
            origin,
            range: None,
            stand_in: None,
            notation,
            is_computed: false,
        };
        self.variables.push(var);
        self.typer.variable(VarId::new(self.variables.len() - 1), &data)
    }

    pub(super) fn open(&mut self, ty: &Ty, text: Range, cause: Cause, at: u32) -> Value {
        self.reads += usize::from(cause != Cause::Size);
        let source = Source::Open { text: Some(text), cause, at };
        let var = ty.sort(self.unit.target).map(|sort| Var {
            ty: ty.clone(),
            sort,
            source,
            bits: None,
            is_non_null: false,
            first: None,
        });
        let term = var.map(|var| self.variable(var));
        if cause == Cause::Size {
            self.presume_not_zero(term);
        }
        Value { term, ty: ty.clone() }
    }

    /// The same open variable for the same key.
    pub(super) fn open_once(&mut self, key: Key, ty: &Ty, text: Range, cause: Cause) -> Value {
        if let Some(term) = self.keyed.get(&key) {
            self.reads += usize::from(cause != Cause::Size);
            return Value { term: Some(*term), ty: ty.clone() };
        }
        let value = self.open(ty, text, cause, text.first);
        self.keyed.extend(value.term.map(|term| (key, term)));
        value
    }

    pub(super) fn open_truth(&mut self, text: Option<Range>, cause: Cause, at: u32) -> TermId {
        self.reads += 1;
        let (ty, source) = (Kind::Number(Sort::Bool).into(), Source::Open { text, cause, at });
        self.variable(Var { ty, sort: Sort::Bool, source, bits: None, is_non_null: false, first: None })
    }

    pub(super) fn set_non_null(&mut self, address: TermId) {
        self.typer.terms().variable(address).into_iter().for_each(|id| self.variables[id.index()].is_non_null = true);
        self.presume_not_zero(Some(address));
    }

    pub(super) fn var_of(&self, term: TermId) -> Option<&Var> {
        self.typer.terms().variable(term).map(|id| &self.variables[id.index()])
    }

    pub(super) fn update_infos(&mut self) {
        let terms = self.typer.terms();
        for id in (self.infos.len()..terms.len()).map(TermId::new) {
            let is_open = terms.variable(id).map(|var| self.variables[var.index()].is_open());
            let mut info = Info {
                size: 1,
                reads_input: is_open == Some(false),
                reads_open: is_open == Some(true),
                reads_call: terms
                    .variable(id)
                    .is_some_and(|var| matches!(self.variables[var.index()].source, Source::Call(_))),
                ..Info::default()
            };
            let first =
                terms.variable(id).and_then(|var| self.variables[var.index()].first).map(|it| self.infos[it.index()]);
            (info.first_reads_input, info.first_reads_open) =
                first.map_or((info.reads_input, info.reads_open), |it| (it.first_reads_input, it.first_reads_open));
            for operand in terms[id].op.operands().into_iter().map(|operand| self.infos[operand.index()]) {
                info.size = info.size.saturating_add(operand.size);
                info.reads_input |= operand.reads_input;
                info.reads_open |= operand.reads_open;
                info.reads_call |= operand.reads_call;
                info.first_reads_input |= operand.first_reads_input;
                info.first_reads_open |= operand.first_reads_open;
            }
            self.infos.push(info);
        }
    }

    pub(super) fn info(&mut self, term: TermId) -> Info {
        self.update_infos();
        self.infos[term.index()]
    }

    pub(super) fn is_large(&mut self, term: TermId) -> bool {
        let info = self.info(term);
        let limit = if info.reads_open { LARGEST_OPEN } else { LARGEST };
        info.size as usize > limit && self.typer.terms().cone([term]).len() > limit
    }

    pub(super) fn constant(&self, term: TermId) -> Option<Number> {
        self.typer.terms()[term].constant
    }

    pub(super) fn known(&self, term: TermId) -> Option<bool> {
        self.constant(term).map(|value| value != Number::Int(0) && value != Number::Float(0.0))
    }

    /// A constant as a literal, so that it drags no operands along.
    pub(super) fn folded(&mut self, term: TermId) -> TermId {
        self.constant(term).map_or(term, |value| self.typer.literal(value, self.typer.sort(term)))
    }

    pub(super) fn integer(&mut self, value: i128, sort: Sort) -> TermId {
        self.typer.literal(Number::Int(value), sort)
    }

    pub(super) fn boolean(&mut self, value: bool) -> TermId {
        self.integer(value.into(), Sort::Bool)
    }

    pub(super) fn number(&mut self, term: TermId) -> Value {
        let ty = Kind::Number(self.typer.sort(term).promoted(self.unit.target.model())).into();
        Value { term: Some(self.folded(term)), ty }
    }

    pub(super) fn truth(&mut self, value: &Value, text: Range) -> TermId {
        let Some(term) = value.term else { return self.open_truth(Some(text), Cause::Unknown, text.first) };
        let truth = match self.typer.terms()[term].op {
            Op::Convert(_, inner) if self.typer.sort(inner) == Sort::Bool => inner,
            _ => self.typer.truth(term),
        };
        self.folded(truth)
    }

    pub(super) fn not(&mut self, term: TermId) -> TermId {
        match (self.known(term), self.typer.terms()[term].op) {
            (Some(value), _) => self.boolean(!value),
            (None, Op::Not(inner)) => inner,
            (None, _) => self.typer.not(term),
        }
    }

    pub(super) fn is(&mut self, term: TermId, value: bool) -> TermId {
        if value { term } else { self.not(term) }
    }

    /// `&&` or `||`.
    pub(super) fn connect(&mut self, connective: Connective, left: TermId, right: TermId) -> TermId {
        let settles = connective == Connective::Or;
        match (self.known(left), self.known(right)) {
            (Some(value), _) => [right, left][usize::from(value == settles)],
            (_, Some(value)) => [left, right][usize::from(value == settles)],
            _ if left == right => left,
            _ => self.typer.connect(connective, left, right),
        }
    }

    /// Both arms are values of one type.
    pub(super) fn select(&mut self, selector: TermId, then: TermId, otherwise: TermId) -> TermId {
        match self.known(selector) {
            Some(false) => otherwise,
            _ if then == otherwise => then,
            Some(true) => then,
            None => self.typer.select(selector, then, otherwise).expect("C converts any two numbers"),
        }
    }

    /// Applies the one promotion that can change a value: that of an enum to a type which does not hold all of it.
    pub(super) fn promote(&mut self, value: Value, text: Range) -> Value {
        match value.ty.kind {
            Kind::Enum(own, _, promoted) if !promoted.includes(Sort::Int(own)) => {
                self.convert(value, &Kind::Number(promoted).into(), text)
            }
            _ => value,
        }
    }

    /// The same for operands that are brought to one type. Beside a wider integer, clang converts the enum directly.
    pub(super) fn promote_both(&mut self, operands: [Value; 2], text: Range) -> [Value; 2] {
        let target = self.unit.target;
        let is_wide =
            |it: &Value| matches!(it.ty.sort(target), Some(Sort::Int(int)) if int.bits > target.model().int().bits);
        if operands.iter().any(is_wide) { operands } else { operands.map(|operand| self.promote(operand, text)) }
    }

    pub(super) fn convert(&mut self, value: Value, ty: &Ty, text: Range) -> Value {
        let Some(sort) = ty.sort(self.unit.target) else { return Value { term: None, ty: ty.clone() } };
        let Some(term) = value.term else { return self.open(ty, text, Cause::Unknown, text.first) };
        let (from, model) = (self.typer.sort(term), self.unit.target.model());
        let term = match (from, sort, self.constant(term)) {
            (_, Sort::Bool, _) => Some(self.truth(&value, text)),
            (Sort::Pointer(_), Sort::Pointer(_), _) => Some(term),
            (_, Sort::Pointer(int), Some(Number::Int(address))) if int.holds(address) => {
                Some(self.integer(address, sort))
            }
            (Sort::Pointer(_), Sort::Int(_), Some(Number::Int(0))) => Some(self.integer(0, sort)),
            (Sort::Pointer(_), ..) | (_, Sort::Pointer(_), _) => {
                return self.open_once(Key::Cast(term, sort), ty, text, Cause::Address);
            }
            _ if sort.includes(from) && sort.promoted(model) == from.promoted(model) => Some(term),
            _ => self.checked(text, true, |it| it.typer.cast(term, sort).ok()),
        };
        match term {
            Some(term) => Value { term: Some(term), ty: ty.clone() },
            None => self.open(ty, text, Cause::Operation, text.first),
        }
    }
}
