//! Results in the shape of the JSON report. Everything is written from borrowed data.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::analysis::decision::{Analysis, Condition, Count, Obligation, Status, Test, Vector, Verdict};
use crate::criteria::{Criterion, Goal};
use crate::explain::{Finding, FindingKind, Premise, Reason};
use crate::ir::{Decision, Origin, Shape, Type, Value, Variable};
use crate::solver::Shortfall;

/// The items of the iterator that a closure makes.
pub(crate) struct List<F>(pub F);

impl<F: Fn() -> I, I: IntoIterator<Item: Serialize>> Serialize for List<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

/// The keys and values of the iterator that a closure makes.
pub(crate) struct Map<F>(pub F);

impl<F: Fn() -> I, I: IntoIterator<Item = (K, V)>, K: Serialize, V: Serialize> Serialize for Map<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0())
    }
}

/// Implements `Serialize` as an object with these fields. One marked `if` is left out unless that holds.
macro_rules! object {
    ($ty:ty, |$it:ident| { $($key:literal $(if $present:expr)? => $value:expr),* $(,)? }) => {
        impl serde::Serialize for $ty {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeStruct;
                let $it = self;
                let count = [$(true $(&& $present)?),*].into_iter().filter(|is_present| *is_present).count();
                let mut object = serializer.serialize_struct(stringify!($ty), count)?;
                $(if true $(&& $present)? {
                    object.serialize_field($key, &$value)?;
                })*
                object.end()
            }
        }
    };
}

// They use the macro above.
mod faults;
mod measured;

macro_rules! by_name {
    ($($ty:ty),*) => {$(
        impl Serialize for $ty {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_unit_variant(stringify!($ty), *self as u32, self.name())
            }
        }
    )*};
}
by_name!(Criterion, Goal, Status, FindingKind);

impl Serialize for Type {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Serialize for Origin {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(match self {
            Self::Declared => "declared",
            Self::Inferred => "inferred",
            Self::Macro => "macro",
        })
    }
}

impl Serialize for Shortfall {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(match self {
            Self::Search => "search",
            Self::Nodes => "nodes",
            Self::Memory => "memory",
            Self::Time => "time",
            Self::Cancelled => "cancelled",
            Self::Replay => "replay",
            Self::Dnf => "dnf",
            Self::Width => "width",
            Self::Rounding => "rounding",
        })
    }
}

/// An `f32` is written as the `f64` that equals it, so readers of either width get the same number back.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Bool(value) => serializer.serialize_bool(value),
            Self::Int(value) => match (i64::try_from(value), u64::try_from(value)) {
                (Ok(value), _) => serializer.serialize_i64(value),
                (_, Ok(value)) => serializer.serialize_u64(value),
                _ => serializer.serialize_i128(value),
            },
            Self::Float(value) if value.is_finite() => serializer.serialize_f64(value),
            Self::Float(value) => serializer.collect_str(&value),
        }
    }
}

/// A value of a variable, which for an enum is the variant's name.
pub(crate) struct Input<'a>(pub &'a Variable, pub Value);

impl Serialize for Input<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.variant(self.1) {
            Some(name) => serializer.serialize_str(name),
            None => self.1.serialize(serializer),
        }
    }
}

/// A decimal string, because few readers of JSON keep large numbers exact.
impl Serialize for Count {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

fn variants(variable: &Variable) -> Option<impl Serialize> {
    let Type::Enum(listed) = variable.ty() else { return None };
    Some(Map(|| listed.variants()))
}

fn names(variables: &[Variable]) -> impl Serialize {
    List(|| variables.iter().map(Variable::name))
}

object!(Variable, |it| {
    "name" => it.name(),
    "type" => it.ty(),
    "origin" => it.origin(),
    "variants" if variants(it).is_some() => variants(it),
    "range" if it.range().is_some() => it.range(),
    "stand_in" if it.stand_in().is_some() => it.stand_in(),
});

object!(Condition<'_>, |it| { "id" => it.id(), "text" => it.text(), "tag" if it.tag().is_some() => it.tag() });

object!(Vector, |it| { "conditions" => it.conditions(), "outcome" => it.outcome() });

object!(Finding, |it| { "kind" => it.kind(), "condition" => it.condition(), "text" => it.text() });

object!(Test, |it| {
    "inputs" => Map(|| it.inputs().map(|(variable, value)| (variable.name(), Input(variable, value)))),
    "unread" => List(|| it.unread().map(Variable::name)),
    "conditions" => List(|| it.conditions()),
    "outcome" => it.outcome(),
});

object!(Obligation, |it| {
    "id" => it.id(),
    "criterion" => it.criterion(),
    "condition" => it.condition(),
    "goal" => it.goal(),
    "term" if it.term().is_some() => it.term(),
    "outside" if it.outside().is_some() => it.outside().map(|(id, value)| Forced { id, value: Some(value) }),
    "status" => it.status(),
    "tests" if !it.tests().is_empty() => it.tests(),
    "nearest" if it.nearest().is_some() => it.nearest(),
    "because" if it.reason().is_some() => it.reason(),
});

fn premise_variable(premise: &Premise) -> Option<&str> {
    match premise {
        Premise::InferredType(variable) | Premise::ClosedEnum(variable) | Premise::UnchangedConstant(variable) => {
            Some(variable.name())
        }
        _ => None,
    }
}

fn premise_bits(premise: &Premise) -> Option<u32> {
    if let Premise::IntegerWidth(bits) = premise { Some(*bits) } else { None }
}

object!(Premise, |it| {
    "kind" => it.name(),
    "variable" if premise_variable(it).is_some() => premise_variable(it),
    "bits" if premise_bits(it).is_some() => premise_bits(it),
});

#[derive(Serialize)]
struct Forced {
    id: usize,
    value: Option<bool>,
}

object!(Reason, |it| {
    "text" => it.text(),
    "conditions" if it.is_proof() => List(|| it.conditions().iter().map(|&(id, value)| Forced { id, value })),
    "ranges" if it.is_proof() => names(it.ranges()),
    "assumptions" if it.is_proof() => it.assumptions(),
    "rests_on" if it.is_proof() => it.premises(),
    "minimal" if it.is_proof() => it.is_minimal(),
    "ran_out" if it.shortfall().is_some() => it.shortfall(),
    "macros" if !it.macros().is_empty() => names(it.macros()),
});

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(2))?;
        match self {
            Self::Feasible(tests) => {
                map.serialize_entry("status", &Status::Feasible)?;
                map.serialize_entry("tests", tests)?;
            }
            Self::Infeasible(reason) | Self::Unknown(reason) => {
                map.serialize_entry("status", if reason.is_proof() { &Status::Infeasible } else { &Status::Unknown })?;
                map.serialize_entry("because", reason)?;
            }
        }
        map.end()
    }
}

#[derive(Serialize)]
struct Location<'a> {
    file: &'a str,
    line: usize,
}

#[derive(Serialize)]
pub(crate) struct Minimum {
    pub lower_bound: usize,
    pub proved: bool,
}

/// The fields that every command's entry for a decision starts with.
pub(crate) fn describe<M: SerializeMap>(decision: &Decision, map: &mut M) -> Result<(), M::Error> {
    map.serialize_entry("name", decision.name())?;
    map.serialize_entry("text", decision.text())?;
    map.serialize_entry("location", &decision.location().map(|(file, line)| Location { file, line }))?;
    map.serialize_entry("variables", decision.variables())?;
    map.serialize_entry("assumptions", &List(|| decision.assumptions()))?;
    map.serialize_entry("notes", &List(|| decision.notes()))
}

#[derive(Serialize)]
struct Term {
    text: String,
    literals: Vec<Forced>,
}

/// The field `dnf`, if a criterion is about it.
fn describe_dnf<M: SerializeMap>(shape: &Shape, map: &mut M) -> Result<(), M::Error> {
    let Some(dnf) = &shape.dnf else { return Ok(()) };
    let terms = || {
        dnf.iter().map(|product| Term {
            text: product.text(shape),
            literals: product
                .literals()
                .iter()
                .map(|&(id, value)| Forced { id: id.index(), value: Some(value) })
                .collect(),
        })
    };
    map.serialize_entry("dnf", &List(terms))
}

impl Serialize for Decision {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        describe(self, &mut map)?;
        map.end()
    }
}

impl Serialize for Analysis {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        describe(self.decision(), &mut map)?;
        map.serialize_entry("conditions", &List(|| self.conditions()))?;
        describe_dnf(&self.shape, &mut map)?;
        map.serialize_entry("obligations", self.obligations())?;
        map.serialize_entry("tests", self.tests())?;
        map.serialize_entry("minimum", &Minimum { lower_bound: self.lower_bound(), proved: self.is_smallest() })?;
        map.serialize_entry("findings", self.findings())?;
        if self.options.choice.alternatives > 0 {
            map.serialize_entry("alternatives", self.alternatives())?;
        }
        map.end()
    }
}
