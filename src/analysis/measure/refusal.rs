//! Says why a row is not a test.

use super::Refusal;
use super::runner::Fault;
use crate::ir::{Number, Origin, Shape, TermId, Type, Variable};

pub(crate) fn of_macro(name: &str) -> Refusal {
    Refusal {
        message: format!("`{name}` is taken for a macro, which has one value in all rows"),
        help: Some(format!("define it, as in `const {name} = VALUE`, or make it an input, as in `var {name}: TYPE`")),
        ..Refusal::default()
    }
}

pub(super) fn of_fault(fault: Fault, shape: &Shape, given: &[Option<Number>]) -> Refusal {
    let data = shape.data();
    let spell = |at: usize| given[at].map(|number| data.variables[at].spell(data.variables[at].0.value_of(number)));
    let values = |term: TermId| {
        let values = data.terms.variables([term]).map(|variable| variable.index());
        let values: Vec<_> =
            values.filter_map(|at| Some(format!("{} = {}", data.variables[at].name(), spell(at)?))).collect();
        if values.is_empty() { String::new() } else { format!(" with {}", values.join(", ")) }
    };
    let only_variable = |term: TermId| match data.terms.variables([term]).collect::<Vec<_>>()[..] {
        [only] => Some(only.index()),
        _ => None,
    };
    let (variable, message, help) = match fault {
        Fault::Outside(variable) => {
            let (limits, help) = limits(&data.variables[variable.index()], given[variable.index()]);
            (Some(variable.index()), format!("{} is {limits}", spell(variable.index()).unwrap_or_default()), Some(help))
        }
        Fault::Assumption(position) => {
            let assumption = &data.assumptions[position];
            let message = format!("the assumption `{}` does not hold{}", assumption.text, values(assumption.term));
            (only_variable(assumption.term), message, Some("correct the row or the assumption".to_owned()))
        }
        Fault::NoFiller(None) => {
            let message = "the assumptions do not hold, whatever the values that are left out".to_owned();
            (None, message, Some("correct the row or the assumptions".to_owned()))
        }
        Fault::NoFiller(Some(shortfall)) => {
            let message = format!("no values that satisfy the assumptions were found for those left out: {shortfall}");
            (None, message, Some("write the values out".to_owned()))
        }
        Fault::Undefined(id) => {
            let term = shape.condition(id).term;
            let message = format!("`{}` is undefined{}", shape.occurrence(id).text, values(term));
            let help = "a test may not overflow, divide by zero, shift too far or read through a null pointer";
            (only_variable(term), message, Some(help.to_owned()))
        }
        Fault::Read(variable, id) => {
            let (name, condition) = (data.variables[variable.index()].name(), &shape.occurrence(id).text);
            let message = format!("`{name}` has no value, but this row evaluates `{condition}`");
            (Some(variable.index()), message, Some("a value may be left out only where it is never read".to_owned()))
        }
    };
    Refusal { variable, message, help, lacks_value: matches!(fault, Fault::Undefined(_) | Fault::Read(..)) }
}

/// What the value lies outside of, and what to do.
fn limits(variable: &Variable, given: Option<Number>) -> (String, String) {
    let (name, ty) = (variable.name(), variable.ty());
    if let Some((low, high)) = variable.range() {
        let limits = format!("outside the range of `{name}`, {}..={}", variable.spell(low), variable.spell(high));
        return (limits, "correct the value, or widen the range".to_owned());
    }
    if matches!(given, Some(Number::Float(_))) {
        return (
            format!("not finite, as `{name}` must be"),
            "allow all floats, to admit NaN and the infinities".to_owned(),
        );
    }
    match (ty, variable.origin()) {
        (Type::Enum(listed), _) => {
            let variants: Vec<_> = listed.variants().map(|(name, value)| format!("{name} = {value}")).collect();
            (
                format!("not a variant of {ty}, the type of `{name}`"),
                format!("its variants are {}", variants.join(", ")),
            )
        }
        (_, Origin::Inferred) => {
            (format!("outside {ty}, the inferred type of `{name}`"), format!("declare it, as in `var {name}: TYPE`"))
        }
        _ => (format!("outside {ty}, the type of `{name}`"), "correct the value, or widen the type".to_owned()),
    }
}
