//! The inputs of calls to C functions, in words.

use crate::analysis::c::{Input, TestCall};
use crate::ir::{Type, Value};

/// A list of inputs in a sentence is cut after this many.
const MOST_LISTED: usize = 32;

/// One call of the function in a test, or several that are alike.
pub(crate) struct Call<'t> {
    pub inputs: Vec<(&'t Input, Value)>,
    pub repeats: u32,
    pub result: Option<Value>,
}

/// The calls of a test. There are several only where static locals must first be brought to some state.
pub(crate) fn calls(test: &TestCall) -> Vec<Call<'_>> {
    let Some((last, earlier)) = test.steps().split_last() else {
        return vec![Call { inputs: test.inputs().collect(), repeats: 1, result: test.result() }];
    };
    let steps = earlier.iter().chain([last]);
    steps
        .map(|it| Call {
            inputs: it.inputs.iter().map(|(input, value)| (input, *value)).collect(),
            repeats: it.repeats,
            result: it.result,
        })
        .collect()
}

/// Whether the test calls its function itself, and just once.
pub(crate) fn is_single(test: &TestCall) -> bool {
    test.through().is_none() && test.steps().iter().map(|it| u64::from(it.repeats)).sum::<u64>() <= 1
}

/// An input's value as an enumerator, as `NULL` or `non-null`, or as a number.
pub(crate) fn spell(input: &Input, value: Value) -> String {
    match (input.enumerator(value), input.variable().ty()) {
        (Some(name), _) => name.to_owned(),
        (None, Type::Pointer) => if value == Value::Int(0) { "NULL" } else { "non-null" }.to_owned(),
        (None, _) => input.variable().spell(value),
    }
}

/// Such as "`speed = 3`, `p = NULL`", or for several calls "`up = 1`, 3 times; then `up = 0`".
pub(crate) fn assignments(test: &TestCall) -> String {
    let call = |call: &Call<'_>| {
        let values = if call.inputs.is_empty() { "any inputs".to_owned() } else { listed(&call.inputs) };
        values + &times(call)
    };
    let through = test.through().map(|name| format!("through `{name}`: ")).unwrap_or_default();
    through + &calls(test).iter().map(call).collect::<Vec<_>>().join("; then ")
}

/// Such as "`speed = 3`, `p = NULL`".
pub(crate) fn listed(inputs: &[(&Input, Value)]) -> String {
    let spelt = |(input, value): &(&Input, Value)| format!("`{} = {}`", input.name(), spell(input, *value));
    let more = (inputs.len() > MOST_LISTED).then(|| format!("and {} more", inputs.len() - MOST_LISTED));
    inputs.iter().take(MOST_LISTED).map(spelt).chain(more).collect::<Vec<_>>().join(", ")
}

/// Such as ", 3 times", or nothing for a call that is made once.
pub(crate) fn times(call: &Call<'_>) -> String {
    if call.repeats > 1 { format!(", {} times", call.repeats) } else { String::new() }
}
